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
    /// How many processes made the step.
    pub movers: usize,
    /// The moves of at least those that are followed, in any order.
    pub moves: &'a [(usize, Action)],
    /// For the observer to fill in, in ascending order. Naming a move is slow, so it starts empty.
    pub followed: &'a mut Vec<usize>,
}

type Look<'a, A> = Box<dyn FnMut(Moment<A>) + 'a>;

pub(crate) struct Observer<'a, A: Algorithm> {
    /// It is off while a run is on its way to the faults.
    pub is_on: bool,
    steps: BTreeSet<u64>,
    followed: Vec<usize>,
    look: Look<'a, A>,
}

impl<'a, A: Algorithm> Observer<'a, A> {
    pub fn new(steps: BTreeSet<u64>, look: Look<'a, A>) -> Self {
        Self { is_on: false, steps, followed: Vec::new(), look }
    }

    /// The next step that it wants to see, which no quick loop may make.
    pub fn next(&self) -> Option<u64> {
        self.steps.first().copied().filter(|_| self.is_on)
    }

    pub fn follows(&self, p: usize) -> bool {
        self.followed.binary_search(&p).is_ok()
    }

    pub fn offer(&mut self, system: &System<A>, movers: usize, moves: &[(usize, Action)]) {
        if self.next() == Some(system.cost.steps) {
            self.steps.pop_first();
            let algorithm = system.algorithm;
            let configuration = &system.states;
            let cost = system.cost;
            let at_target = system.holds(&algorithm.specification().target).ok();
            let followed = &mut self.followed;
            (self.look)(Moment {
                algorithm,
                configuration,
                cost,
                at_target,
                movers,
                moves,
                followed,
            });
        }
    }
}
