//! Glimpses of a run that is too long or too wide to write down.

use std::collections::BTreeSet;

use restab_core::{Action, Algorithm};

use crate::{Cost, system::System};

/// A run, just after one of its steps.
pub struct Moment<'a, A: Algorithm> {
    pub algorithm: &'a A,
    pub configuration: &'a [A::State],
    pub cost: Cost,
    /// Whether the target's predicate holds. `None` if it faults.
    pub at_target: Option<bool>,
    /// Who made the step, in any order, and by which actions.
    pub movers: &'a [u32],
    pub actions: &'a [Action],
}

type Look<'a, A> = Box<dyn FnMut(Moment<A>) + 'a>;

pub(crate) struct Observer<'a, A: Algorithm> {
    /// It is off while a run is on its way to the faults.
    pub is_on: bool,
    steps: BTreeSet<u64>,
    look: Look<'a, A>,
}

impl<'a, A: Algorithm> Observer<'a, A> {
    pub fn new(steps: BTreeSet<u64>, look: Look<'a, A>) -> Self {
        Self { is_on: false, steps, look }
    }

    /// The next step that it wants to see, which no quick loop may make.
    pub fn next(&self) -> Option<u64> {
        self.steps.first().copied().filter(|_| self.is_on)
    }

    pub fn offer(&mut self, system: &System<A>, movers: &[u32], actions: &[Action]) {
        if self.next() == Some(system.cost.steps) {
            self.steps.pop_first();
            let System { algorithm, states: configuration, cost, .. } = system;
            let at_target = system.holds(&algorithm.specification().target).ok();
            (self.look)(Moment {
                algorithm: *algorithm,
                configuration,
                cost: *cost,
                at_target,
                movers,
                actions,
            });
        }
    }
}
