//! When the worst daemon can do without most sets of movers.
//!
//! A set is *serializable* if part of it can move first and leave the rest with the same moves. Two
//! steps then do what the one did. They reach the same states, starve the same processes and cost
//! no less, unless the state between them is on the other side of the target's border. That goes for
//! rounds too: the extra state can only end a round sooner, and with it each later one.

use restab_core::{Cost, Counterexample, Daemon, Failure, Specification, Target};

use crate::Use;

/// Where serializable sets are left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Serializing {
    Nowhere,
    /// Not where one of the remaining sets can enter or leave the target, nor where the number of
    /// transitions has so `few` bits that listing them is quicker than finding that out.
    AwayFromBorder {
        few: u32,
    },
    /// For steps or rounds to a closed target. If the first part enters it, the whole would have too.
    Everywhere,
}

impl Serializing {
    /// The most that may suffice. That the target is closed is only hoped.
    pub fn first(specification: &Specification, daemon: Daemon, cost: Cost, usage: Use) -> Self {
        let is_free = daemon.tolerates_delay() && !daemon.is_central() && !daemon.is_random();
        match (cost, specification.kind) {
            _ if !is_free || usage == Use::Never => Self::Nowhere,
            (Cost::Steps | Cost::Rounds, Target::Legitimate) => Self::Everywhere,
            // The border of a stable target is not known until all is explored.
            _ if specification.stable => Self::Nowhere,
            _ => Self::away_from_border(usage),
        }
    }

    pub fn away_from_border(usage: Use) -> Self {
        Self::AwayFromBorder { few: if usage == Use::Always { 0 } else { 5 } }
    }

    /// Whether the target was hoped to be closed, and is not.
    pub fn is_refuted_by(self, found: &[Counterexample]) -> bool {
        self == Self::Everywhere && found.iter().any(|found| found.failure == Failure::Closure)
    }

    /// Whether a run that is promised to be a shortest one may not be.
    pub fn may_lengthen(self, found: &[Counterexample]) -> bool {
        use Failure::{Closure, Deadlock, Ensures, Invariant};
        self != Self::Nowhere
            && found.iter().any(|found| {
                matches!(found.failure, Invariant { .. } | Closure | Deadlock | Ensures { .. })
                    && found.trace.steps.len() > 1
            })
    }
}
