//! Who is critical in the target, and whether two ever are at once.

use restab_core::{Counterexample, in_order};

use crate::{
    Error,
    code::{Code, Mask},
    counterexample::Concretizer,
    space::StateId,
};

pub(crate) struct Critical {
    /// Those of the target, in ascending order.
    pub states: Vec<StateId>,
    /// The critical processes of each.
    pub processes: Vec<Mask>,
}

impl Critical {
    pub fn new<C: Code>(
        concretizer: &Concretizer<C>,
        target: &[bool],
        term: usize,
    ) -> Result<Self, Error> {
        const TASK: usize = 4096;
        let space = concretizer.space;
        let states: Vec<_> =
            (0..target.len() as StateId).filter(|&state| target[state as usize]).collect();
        let parts = in_order(states.len().div_ceil(TASK), |task| {
            space.with_stepper(|stepper| {
                let critical = |&state: &StateId| {
                    stepper.load(space, concretizer.index.codes()[state as usize]);
                    (0..space.model.processes()).try_fold(0, |mask, p| {
                        let is_critical = stepper.tables.share(term, p, &stepper.digits)? != 0;
                        Ok(mask | Mask::from(is_critical) << p)
                    })
                };
                states[task * TASK..]
                    .iter()
                    .take(TASK)
                    .map(critical)
                    .collect::<Result<Vec<_>, Error>>()
            })
        })?;
        Ok(Self { states, processes: parts.concat() })
    }

    /// A run to a state with two critical processes.
    pub fn crowding<C: Code>(
        &self,
        concretizer: &Concretizer<C>,
    ) -> Result<Option<Counterexample>, Error> {
        let is_crowd = |mask: &Mask| mask.count_ones() > 1;
        let crowded =
            |state| self.states.binary_search(&state).is_ok_and(|at| is_crowd(&self.processes[at]));
        self.processes.iter().any(is_crowd).then(|| concretizer.crowding(&crowded)).transpose()
    }
}
