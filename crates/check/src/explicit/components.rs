//! Strongly connected components, by Pearce's form of Tarjan's algorithm.

use super::mdp::Mdp;
use crate::{Error, budget::Budget, space::StateId};

const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// A search that stays inside the states that were opened for it.
#[derive(Default)]
pub(crate) struct Tarjan {
    /// The least number that a state is known to reach. The last stands for every word that is no state.
    low: Vec<u32>,
    /// Finished states whose component is not.
    waiting: Vec<StateId>,
}

struct Frame<Rest> {
    state: StateId,
    number: u32,
    low: u32,
    rest: Rest,
}

impl Tarjan {
    pub fn new(states: usize) -> Self {
        Self { low: vec![CLOSED; states + 1], waiting: Vec::new() }
    }

    pub fn open(&mut self, states: impl IntoIterator<Item = StateId>) {
        states.into_iter().for_each(|state| self.low[state as usize] = UNSEEN);
    }

    /// Reports each component that the roots reach, after all those that it reaches, and closes it.
    /// Its states come in the order in which they were finished. Words that are past its states,
    /// as headers are, are skipped.
    #[inline]
    pub fn run<Rest: Iterator<Item = u32>>(
        &mut self,
        roots: impl IntoIterator<Item = StateId>,
        row: impl Fn(StateId) -> Rest,
        mut component: impl FnMut(&[StateId]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut frames = Vec::new();
        let last = self.low.len() - 1;
        for root in roots {
            if self.low[root as usize] != UNSEEN {
                continue;
            }
            let mut number = 1;
            self.low[root as usize] = number;
            let mut top = Frame { state: root, number, low: number, rest: row(root) };
            loop {
                while let Some(next) = top.rest.next() {
                    match self.low[last.min(next as usize)] {
                        UNSEEN => {
                            number += 1;
                            self.low[next as usize] = number;
                            let child = Frame { state: next, number, low: number, rest: row(next) };
                            frames.push(std::mem::replace(&mut top, child));
                        }
                        low => top.low = top.low.min(low),
                    }
                }
                self.low[top.state as usize] = top.low;
                self.waiting.push(top.state);
                if top.low == top.number {
                    let outside = |&state: &StateId| self.low[state as usize] < top.number;
                    let first = self.waiting.iter().rposition(outside).map_or(0, |at| at + 1);
                    component(&self.waiting[first..])?;
                    self.waiting.drain(first..).for_each(|state| self.low[state as usize] = CLOSED);
                }
                let Some(parent) = frames.pop() else { break };
                top = Frame { low: parent.low.min(top.low), ..parent };
            }
        }
        Ok(())
    }
}

/// The states that a run can be in before it meets the target, sorted so that edges lead backward
/// or stay in a component.
pub(crate) struct Components {
    pub order: Vec<StateId>,
    /// The parts of `order` that are components with a cycle. Every other state is its own.
    pub cyclic: Vec<std::ops::Range<usize>>,
}

impl Components {
    pub fn before_target(mdp: &Mdp, budget: &Budget) -> Result<Self, Error> {
        Self::before(mdp, &mdp.target, 0..mdp.starts as StateId, budget)
    }

    /// The same for another target and other starts.
    pub fn before(
        mdp: &Mdp,
        target: &[bool],
        starts: impl Iterator<Item = StateId>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.reserve(mdp.states() * (12 + 16))?;
        budget.watch.begin("finding components", Some(mdp.states() as u64));
        let mut tarjan = Tarjan::new(mdp.states());
        tarjan.open((0..mdp.states() as StateId).filter(|&state| !target[state as usize]));
        let mut order = Vec::with_capacity(mdp.states());
        let mut cyclic = Vec::new();
        let mut reported = 0;
        let record = |states: &[StateId]| {
            if states.len() > 1 || mdp.row(states[0]).contains(&states[0]) {
                cyclic.push(order.len()..order.len() + states.len());
            }
            order.extend(states.iter().copied());
            if order.len() > reported + (1 << 16) {
                budget.watch.advance(
                    (order.len() - std::mem::replace(&mut reported, order.len())) as u64,
                )?;
            }
            Ok(())
        };
        tarjan.run(starts, |state| mdp.row(state).iter().copied(), record)?;
        Ok(Self { order, cyclic })
    }

    pub fn on_cycles(&self) -> impl Iterator<Item = StateId> + Clone {
        self.cyclic.iter().flat_map(|range| &self.order[range.clone()]).copied()
    }
}
