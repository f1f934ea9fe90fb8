//! What can be reached, found by going backward from the target.

use super::mdp::{Choice, Mdp};
use crate::{Error, budget::Budget, space::StateId};

pub(crate) const NEVER: u32 = u32::MAX;

pub(crate) struct Attractor<'a> {
    mdp: &'a Mdp,
    /// The choices that can lead to each state, as a state and a place in its row.
    offsets: Vec<usize>,
    sources: Vec<(StateId, u32)>,
}

impl<'a> Attractor<'a> {
    pub fn new(mdp: &'a Mdp, states: &[StateId], budget: &Budget) -> Result<Self, Error> {
        budget.reserve(9 * mdp.offset(mdp.states() as StateId) + 24 * mdp.states())?;
        let mut offsets = vec![0; mdp.states() + 1];
        states
            .iter()
            .flat_map(|&state| mdp.successors(state))
            .for_each(|to| offsets[to as usize] += 1);
        (0..mdp.states()).for_each(|state| offsets[state + 1] += offsets[state]);
        let mut sources = vec![(0, 0); offsets[mdp.states()]];
        for &state in states {
            for Choice { at, outcomes, .. } in mdp.choices(state) {
                for &to in outcomes {
                    offsets[to as usize] -= 1;
                    sources[offsets[to as usize]] = (state, at);
                }
            }
        }
        Ok(Self { mdp, offsets, sources })
    }

    /// For each state, the fewest steps in which the target has a positive probability.
    /// `admits` hears of each choice that has come to have one, and tells whether the state has.
    fn levels(&self, mut admits: impl FnMut(StateId, u32) -> bool) -> Vec<u32> {
        let mut levels: Vec<_> =
            self.mdp.target.iter().map(|&reached| if reached { 0 } else { NEVER }).collect();
        let mut queue: std::collections::VecDeque<_> =
            (0..levels.len()).filter(|&state| levels[state] == 0).collect();
        while let Some(to) = queue.pop_front() {
            for &(state, at) in &self.sources[self.offsets[to]..self.offsets[to + 1]] {
                if levels[state as usize] == NEVER && admits(state, at) {
                    levels[state as usize] = levels[to] + 1;
                    queue.push_back(state as usize);
                }
            }
        }
        levels
    }

    /// The levels when the daemon is against it.
    pub fn under_every_daemon(&self) -> Vec<u32> {
        let mdp = self.mdp;
        let mut open: Vec<_> =
            (0..mdp.states() as StateId).map(|state| mdp.choices(state).count()).collect();
        let mut heard = vec![false; mdp.offset(mdp.states() as StateId)];
        self.levels(|state, at| {
            let new = !std::mem::replace(&mut heard[mdp.offset(state) + at as usize], true);
            open[state as usize] -= usize::from(new);
            open[state as usize] == 0
        })
    }

    /// The states from which some daemon reaches the target with probability 1, and its choice in each.
    pub fn under_some_daemon(&self, budget: &Budget) -> Result<(Vec<bool>, Vec<u32>), Error> {
        let mut inside = vec![true; self.mdp.states()];
        let mut chosen = vec![0; self.mdp.states()];
        loop {
            budget.watch.check()?;
            let levels = self.levels(|state, at| {
                chosen[state as usize] = at;
                self.mdp.choice(state, at).outcomes.iter().all(|&to| inside[to as usize])
            });
            let next: Vec<_> = levels.into_iter().map(|level| level != NEVER).collect();
            if next == inside {
                return Ok((inside, chosen));
            }
            inside = next;
        }
    }
}
