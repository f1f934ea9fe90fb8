use std::{collections::HashMap, hash::Hash};

use dashu_int::UBig;
use restab_graph::Random;

use crate::{Fault, Fraction};

/// Where a rule gets its chance from. A simulator samples it, and [`outcomes`] enumerates it.
pub trait Coin {
    /// Uniform in `0..sides`, where `sides` is at least 1.
    fn uniform(&mut self, sides: u64) -> u64;

    /// The index of a branch, drawn by its probability.
    fn weighted(&mut self, odds: &Odds) -> usize;
}

/// Positive probabilities that sum to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Odds {
    probabilities: Vec<Fraction>,
    thresholds: Vec<u64>,
}

impl Odds {
    pub fn new(probabilities: Vec<Fraction>) -> Option<Self> {
        let mut total = Fraction::ZERO;
        let mut thresholds = Vec::new();
        for probability in &probabilities {
            total += probability;
            let scaled = (&total * (UBig::ONE << 64)).floor();
            thresholds.push(u64::try_from(scaled).unwrap_or(u64::MAX));
        }
        thresholds.pop();
        let valid = total.is_one() && probabilities.iter().all(|p| *p > Fraction::ZERO);
        valid.then_some(Self { probabilities, thresholds })
    }

    pub fn probabilities(&self) -> &[Fraction] {
        &self.probabilities
    }

    /// A uniform word selects the branch whose index counts the thresholds that it reaches.
    /// Each probability is thus met to within 2^-64.
    pub fn thresholds(&self) -> &[u64] {
        &self.thresholds
    }
}

impl Coin for Random {
    #[inline]
    fn uniform(&mut self, sides: u64) -> u64 {
        self.below(sides)
    }

    #[inline]
    fn weighted(&mut self, odds: &Odds) -> usize {
        let word = self.word();
        odds.thresholds.iter().filter(|&&threshold| word >= threshold).count()
    }
}

/// The most ways in which the coins of one move may fall, when they are enumerated.
pub const MAX_DRAWS: usize = 1 << 22;

/// A coin that walks through every sequence of draws, one per run of the rule.
#[derive(Default)]
pub struct Odometer {
    /// The face shown and the number of sides, for each draw.
    wheels: Vec<(u64, u64)>,
    drawn: usize,
    chance: Chance,
}

/// A probability, which takes no fractions to work out while all draws are uniform.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chance {
    /// It is `weight / sides`, and without a weight `1 / sides`.
    sides: u64,
    weight: Option<Fraction>,
}

impl Chance {
    pub fn fraction(&self) -> Fraction {
        self.weight.clone().unwrap_or(Fraction::ONE) / Fraction::from(self.sides)
    }

    /// Makes this the chance of either of two draws.
    pub fn add(&mut self, other: &Self) {
        let weight = |chance: &Self| chance.weight.clone().unwrap_or(Fraction::ONE);
        *self = match self.sides == other.sides {
            true => Self { sides: self.sides, weight: Some(weight(self) + weight(other)) },
            false => Self { sides: 1, weight: Some(self.fraction() + other.fraction()) },
        };
    }

    fn scale(&mut self, factor: &Fraction) {
        self.weight =
            Some(self.weight.take().map_or_else(|| factor.clone(), |weight| weight * factor));
    }
}

impl Odometer {
    /// Runs `rule` once for each way that its coins can fall, and hands each result to `visit`.
    /// Tells whether there were at most `limit`.
    pub fn each<T, E: From<Fault>>(
        &mut self,
        limit: usize,
        mut rule: impl FnMut(&mut Self) -> Result<T, Fault>,
        mut visit: impl FnMut(T, Chance) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.wheels.clear();
        for _ in 0..limit {
            self.drawn = 0;
            self.chance = Chance { sides: 1, weight: None };
            visit(rule(self)?, std::mem::take(&mut self.chance))?;
            if !self.advance() {
                return Ok(true);
            } else if self.wheels.iter().any(|wheel| wheel.1 > limit as u64) {
                break;
            }
        }
        Ok(false)
    }

    fn draw(&mut self, sides: u64) -> u64 {
        if self.drawn == self.wheels.len() {
            self.wheels.push((0, sides));
        }
        self.drawn += 1;
        self.wheels[self.drawn - 1].0
    }

    fn advance(&mut self) -> bool {
        while let Some((face, sides)) = self.wheels.pop() {
            if face + 1 < sides {
                self.wheels.push((face + 1, sides));
                return true;
            }
        }
        false
    }
}

impl Coin for Odometer {
    fn uniform(&mut self, sides: u64) -> u64 {
        match self.chance.sides.checked_mul(sides) {
            Some(product) => self.chance.sides = product,
            None => self.chance.scale(&(Fraction::ONE / Fraction::from(sides))),
        }
        self.draw(sides)
    }

    fn weighted(&mut self, odds: &Odds) -> usize {
        let branch = self.draw(odds.probabilities.len() as u64) as usize;
        self.chance.scale(&odds.probabilities[branch]);
        branch
    }
}

/// Runs `rule` once for each way that its coins can fall, and lists the results with their
/// probabilities. Equal results are not merged. Gives `None` past [`MAX_DRAWS`].
pub fn outcomes<T>(
    rule: impl FnMut(&mut Odometer) -> Result<T, Fault>,
) -> Result<Option<Vec<(T, Fraction)>>, Fault> {
    outcomes_up_to(MAX_DRAWS, rule)
}

/// The same, with a limit of one's own.
pub fn outcomes_up_to<T>(
    limit: usize,
    rule: impl FnMut(&mut Odometer) -> Result<T, Fault>,
) -> Result<Option<Vec<(T, Fraction)>>, Fault> {
    let mut results = Vec::new();
    let complete = Odometer::default().each(limit, rule, |result, chance| {
        results.push((result, chance.fraction()));
        Ok::<_, Fault>(())
    })?;
    Ok(complete.then_some(results))
}

/// Adds up the probabilities of equal results, and keeps the order in which they first came.
pub fn merged<T: Clone + Eq + Hash>(results: Vec<(T, Fraction)>) -> Vec<(T, Fraction)> {
    let mut places = HashMap::new();
    let mut distinct = Vec::new();
    for (result, probability) in results {
        let place = *places.entry(result.clone()).or_insert(distinct.len());
        match distinct.get_mut(place) {
            Some((_, total)) => *total += probability,
            None => distinct.push((result, probability)),
        }
    }
    distinct
}
