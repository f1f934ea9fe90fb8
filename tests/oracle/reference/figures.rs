//! Probabilities and expected costs.

use std::collections::BTreeMap;

use restab::Fraction;

use super::{Choice, Game, Set};

pub(super) fn mean(choice: &Choice, values: &[Fraction]) -> Fraction {
    choice.outcomes.iter().fold(Fraction::ZERO, |sum, (&to, p)| sum + p * &values[to])
}

impl Choice {
    fn stays_in(&self, set: &Set) -> bool {
        self.outcomes.keys().all(|to| set.contains(to))
    }
}

impl Game {
    /// The least probability of having met the target, after 0, 1, ... `steps` steps.
    pub fn curve(&self, steps: usize) -> Vec<Fraction> {
        let states = || 0..self.choices.len();
        let first: Vec<_> =
            states().map(|s| Fraction::from(u8::from(self.target.contains(&s)))).collect();
        let later = |values: &Vec<Fraction>| {
            let least = |s: usize| {
                self.choices[s].iter().map(|choice| mean(choice, values)).min().unwrap_or_default()
            };
            Some(
                states()
                    .map(|s| if self.target.contains(&s) { Fraction::ONE } else { least(s) })
                    .collect(),
            )
        };
        std::iter::successors(Some(first), later)
            .take(steps + 1)
            .map(|values| values[..self.starts].iter().min().unwrap().clone())
            .collect()
    }

    /// The states from which some daemon reaches the target with probability 1, and such a daemon.
    fn winning(&self) -> (Set, BTreeMap<usize, &Choice>) {
        let mut winning = &self.before_target() | &self.target;
        loop {
            let (mut reached, mut policy) = (self.target.clone(), BTreeMap::new());
            let advance = |state: usize, reached: &Set| {
                let nears = |c: &&Choice| {
                    c.stays_in(&winning) && c.outcomes.keys().any(|to| reached.contains(to))
                };
                Some((state, self.choices[state].iter().find(nears)?))
            };
            while let Some((state, choice)) =
                winning.difference(&reached).find_map(|&state| advance(state, &reached))
            {
                reached.insert(state);
                policy.insert(state, choice);
            }
            if reached == winning {
                return (winning, policy);
            }
            winning = reached;
        }
    }

    /// The greatest expected cost from each state, or with sign -1 the least, over the daemons that
    /// reach the target with probability 1. `None` if some start has no such daemon.
    ///
    /// Policy iteration stays among those daemons, since it only switches for a strict gain. For the
    /// greatest cost, that needs stalling to be free, as it is in rounds where fair daemons converge.
    pub fn extreme(&self, sign: i8) -> Option<Vec<Fraction>> {
        let (winning, mut policy) = self.winning();
        if !(0..self.starts).all(|start| winning.contains(&start)) {
            return None;
        }
        loop {
            let values = self.evaluate(&policy);
            let expected =
                |choice: &Choice| (&choice.cost + mean(choice, &values)) * Fraction::from(sign);
            let mut improved = false;
            for (&state, chosen) in &mut policy {
                let safe = self.choices[state].iter().filter(|choice| choice.stays_in(&winning));
                let best = safe.max_by_key(|choice| expected(choice)).unwrap();
                if expected(best) > expected(chosen) {
                    (*chosen, improved) = (best, true);
                }
            }
            if !improved {
                return Some(values);
            }
        }
    }

    /// Gaussian elimination. An equation is a constant plus a coefficient for each unknown.
    pub(super) fn evaluate(&self, policy: &BTreeMap<usize, &Choice>) -> Vec<Fraction> {
        let mut pending: Vec<_> = policy
            .iter()
            .map(|(&s, choice)| (s, choice.cost.clone(), choice.outcomes.clone()))
            .collect();
        let mut solved = Vec::new();
        while let Some(shortest) = (0..pending.len()).min_by_key(|&at| pending[at].2.len()) {
            let (state, mut constant, mut row) = pending.swap_remove(shortest);
            let onward = Fraction::ONE - row.remove(&state).unwrap_or_default();
            row.values_mut().chain([&mut constant]).for_each(|part| *part /= &onward);
            for (_, other_constant, other) in &mut pending {
                let Some(weight) = other.remove(&state) else { continue };
                *other_constant += &weight * &constant;
                row.iter().for_each(|(&to, p)| *other.entry(to).or_default() += &weight * p);
            }
            solved.push((state, constant, row));
        }
        let mut values = vec![Fraction::ZERO; self.choices.len()];
        for (state, constant, row) in solved.into_iter().rev() {
            values[state] = row.iter().fold(constant, |sum, (&to, p)| sum + p * &values[to]);
        }
        values
    }
}
