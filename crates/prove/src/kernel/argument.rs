//! The part of a certificate that covers the large sizes, and its check.

use restab_core::{Predicate, Property, Watch};
use serde::{Deserialize, Serialize};

use super::{Approach, Duty, Language, Pattern, Theory, Trap, all, is_slope};
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// The target is reached whatever the coins do.
    Certainty,
    #[serde(untagged)]
    Verdict(Property),
}

/// All that was hard to find. The rest of a proof follows from it by fixed rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub claims: Vec<Claim>,
    /// The candidates that no run breaks, by number.
    pub(crate) invariant: Vec<usize>,
    /// No run leaves this either.
    pub(crate) reachable: Option<Language>,
    pub(crate) lemmas: Vec<Lemma>,
    pub(crate) ranking: Option<Ranking>,
}

/// Weights whose sum falls at every step outside the target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ranking {
    pub width: usize,
    pub weights: Weights,
}

/// What an argument shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verified {
    /// Each claim holds at every size from this one on.
    pub least: usize,
    /// No run makes more steps outside the target, one after another, than a constant times `n` to this power.
    pub degree: Option<u32>,
}

/// Why a trap has no loop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lemma {
    #[serde(flatten)]
    pub approach: Approach,
    /// What stands for a stable target, if not its predicate.
    pub haven: Option<Language>,
    /// The strikes by flow, for each of its cases.
    pub strikes: Vec<Vec<Weights>>,
}

/// The numbers of the weights that are not 0, each with its value.
pub(crate) type Weights = Vec<(usize, i64)>;

impl Theory {
    pub(crate) fn invariant(&self, numbers: &[usize]) -> Option<Predicate> {
        let candidates = self.candidates();
        let parts = numbers.iter().map(|&number| candidates.get(number).copied().cloned());
        parts.collect::<Option<_>>().map(Predicate::All)
    }

    /// Fails unless the argument shows all that it claims.
    pub fn verify(&self, argument: &Argument, watch: &Watch) -> Result<Verified, Error> {
        let Argument { claims, invariant, reachable, lemmas, ranking } = argument;
        let mut within = self
            .invariant(invariant)
            .ok_or_else(|| invalid("its invariant has an unknown part"))?;
        let mut theory = self.clone();
        if let Some(language) = reachable {
            within = all([&within, &theory.adopt(language)?]);
        }
        let mut it = Verifier { least: theory.cells.least(), theory, within, watch };
        if it.within != Predicate::TRUE {
            it.never(self.escapes(&it.within, &it.within), "a run can leave its invariant")?;
        }
        it.never(Vec::from_iter(self.faults(&it.within)), "a run may end in an error")?;
        lemmas.iter().try_for_each(|lemma| it.lemma(lemma))?;
        for &claim in claims {
            for duty in self
                .duties(claim, &it.within)
                .ok_or_else(|| invalid("it claims what no argument shows"))?
            {
                match duty {
                    Duty::Never(pattern, _) => {
                        it.never([pattern], "a configuration or a step breaks a claim")?
                    }
                    Duty::NoLoop(trap) if lemmas.iter().any(|it| it.approach.trap.covers(trap)) => {
                    }
                    Duty::NoLoop(_) => {
                        return Err(invalid(
                            "no lemma rules out the loops that would break a claim",
                        ));
                    }
                }
            }
        }
        let degree = ranking.as_ref().map(|ranking| it.degree(ranking)).transpose()?;
        Ok(Verified { least: it.least, degree })
    }
}

fn invalid(cause: &str) -> Error {
    Error::Invalid(cause.to_owned())
}

struct Verifier<'a> {
    theory: Theory,
    within: Predicate,
    /// Some tiles say nothing of the sizes below this.
    least: usize,
    watch: &'a Watch,
}

impl Verifier<'_> {
    fn never(
        &mut self,
        patterns: impl IntoIterator<Item = Pattern>,
        cause: &str,
    ) -> Result<(), Error> {
        for pattern in patterns {
            let words = self.theory.words(&pattern, 1, self.watch)?;
            if !words.tiles.is_empty() {
                return Err(invalid(cause));
            }
            self.least = self.least.max(words.least());
        }
        Ok(())
    }

    /// What a trap is inside or outside of.
    fn target(&mut self, trap: Trap, haven: Option<&Language>) -> Result<Predicate, Error> {
        let target = match haven {
            Some(language) => self.theory.adopt(language)?,
            None => self.theory.specification.target.clone(),
        };
        let leaks = self.theory.leaks(trap, &self.within, &target);
        if haven.is_some() && leaks.is_empty() {
            return Err(invalid("it has a haven where there is no stable target"));
        }
        self.never(leaks, "a run can leave what it takes for the stable target")?;
        Ok(target)
    }

    fn lemma(&mut self, Lemma { approach, haven, strikes }: &Lemma) -> Result<(), Error> {
        let target = self.target(approach.trap, haven.as_ref())?;
        for (case, &walls) in approach.cases().iter().enumerate() {
            let mut loops =
                self.theory.loops(&self.within, &target, *approach, walls, self.watch)?;
            loops.settle(self.watch)?;
            for weights in strikes.get(case).into_iter().flatten() {
                loops.strike_by_flow(weights)?;
                loops.settle(self.watch)?;
            }
            if !loops.are_ruled_out() {
                return Err(invalid("its strikes leave tiles that a loop may use"));
            }
            self.least = self.least.max(loops.tiles.least());
        }
        Ok(())
    }

    /// The sum of `n` weights lies within a constant times `n` of 0, and with slopes times `n^2`.
    fn degree(&mut self, Ranking { width, weights }: &Ranking) -> Result<u32, Error> {
        let target = self.target(Trap::Wandering, None)?;
        let approach = Approach::plain(Trap::Wandering, *width);
        let mut steps = self.theory.loops(&self.within, &target, approach, false, self.watch)?;
        steps.tiles.strike_in_space(self.watch)?;
        steps.strike_by_flow(weights)?;
        steps.tiles.strike_in_space(self.watch)?;
        match steps.are_ruled_out() {
            true => Ok(1 + u32::from(weights.iter().any(|weight| is_slope(weight.0)))),
            false => Err(invalid("a step does not lower its ranking")),
        }
    }
}
