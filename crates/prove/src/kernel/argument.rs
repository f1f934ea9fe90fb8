//! The part of a certificate that covers the large sizes, and its check.

use restab_core::{Predicate, Property, Watch};
use serde::{Deserialize, Serialize};

use super::{Approach, Duty, Pattern, Theory, Trap, is_slope};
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
    /// The strikes by flow, for each of its cases.
    pub strikes: Vec<Vec<Weights>>,
}

/// The numbers of the weights that are not 0, each with its value.
pub(crate) type Weights = Vec<(usize, i64)>;

impl Trap {
    /// Whether to rule out this one is to rule out the other.
    pub fn covers(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Wandering, Self::Divergence)
    }
}

impl Theory {
    pub(crate) fn invariant(&self, numbers: &[usize]) -> Option<Predicate> {
        let candidates = self.candidates();
        let parts = numbers.iter().map(|&number| candidates.get(number).copied().cloned());
        parts.collect::<Option<_>>().map(Predicate::All)
    }

    /// Fails unless the argument shows all that it claims.
    pub fn verify(&self, argument: &Argument, watch: &Watch) -> Result<Verified, Error> {
        let Argument { claims, invariant, lemmas, ranking } = argument;
        let invalid = |cause: &str| Error::Invalid(cause.to_owned());
        let within = self
            .invariant(invariant)
            .ok_or_else(|| invalid("its invariant has an unknown part"))?;
        let never = |pattern: &Pattern, cause: &str| {
            let words = self.words(pattern, watch)?;
            if words.tiles.is_empty() { Ok(words.least()) } else { Err(invalid(cause)) }
        };
        let mut least = self.cells.least();
        for pattern in self.escapes(&within, &within).iter().filter(|_| !invariant.is_empty()) {
            least = least.max(never(pattern, "a run can leave its invariant")?);
        }
        for pattern in self.faults(&within) {
            least = least.max(never(&pattern, "a run may end in an error")?);
        }
        for Lemma { approach, strikes } in lemmas {
            for (case, &walls) in approach.cases().iter().enumerate() {
                let mut loops = self.loops(&within, *approach, walls, watch)?;
                loops.settle(watch)?;
                for weights in strikes.get(case).into_iter().flatten() {
                    loops.strike_by_flow(weights)?;
                    loops.settle(watch)?;
                }
                if !loops.are_ruled_out() {
                    return Err(invalid("its strikes leave tiles that a loop may use"));
                }
                least = least.max(loops.tiles.least());
            }
        }
        for &claim in claims {
            for duty in self
                .duties(claim, &within)
                .ok_or_else(|| invalid("it claims what no argument shows"))?
            {
                match duty {
                    Duty::Never(pattern, _) => {
                        least =
                            least.max(never(&pattern, "a configuration or a step breaks a claim")?)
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
        if let Some(Ranking { width, weights }) = ranking {
            let mut steps =
                self.loops(&within, Approach::plain(Trap::Wandering, *width), false, watch)?;
            steps.strike_by_flow(weights)?;
            steps.tiles.strike_in_space(watch)?;
            if !steps.are_ruled_out() {
                return Err(invalid("a step does not lower its ranking"));
            }
        }
        let degree =
            ranking.as_ref().map(|it| 1 + u32::from(it.weights.iter().any(|it| is_slope(it.0))));
        Ok(Verified { least, degree })
    }
}
