//! A potential function: every choice of the daemon has an outcome that lowers it or ends the run.

use restab_core::{Counterexample, in_order};

use crate::{
    Error,
    code::Code,
    counterexample::Concretizer,
    explicit::{components::Components, mdp::Mdp},
    space::StateId,
};

pub(crate) fn refute<C: Code>(
    concretizer: &Concretizer<C>,
    mdp: &Mdp,
    components: &Components,
) -> Result<Option<Counterexample>, Error> {
    const TASK: usize = 1024;
    let space = concretizer.space;
    let order = &components.order;
    space.budget.reserve(24 * mdp.states() + 120 * order.len())?;
    space.budget.watch.begin("measuring the potential", Some(order.len() as u64));
    let parts = in_order(order.len().div_ceil(TASK), |task| {
        space.budget.watch.advance(TASK as u64)?;
        let mut evaluator = space.model.evaluator();
        let measure = |&state: &StateId| {
            evaluator.load(&space.digits(concretizer.index.codes()[state as usize]));
            evaluator.potential()
        };
        order[task * TASK..].iter().take(TASK).map(measure).collect::<Result<Vec<_>, _>>()
    })?;
    // The target has none, which is lower than any.
    let mut potentials = vec![None; mdp.states()];
    order
        .iter()
        .zip(parts.into_iter().flatten())
        .for_each(|(&state, value)| potentials[state as usize] = Some(value));
    let no_lower =
        |from: StateId, to: StateId| potentials[to as usize] >= potentials[from as usize];
    let fails = |state: StateId| {
        let stalls = |outcomes: &[StateId]| outcomes.iter().all(|&to| no_lower(state, to));
        potentials[state as usize].is_some()
            && mdp.choices(state).any(|choice| stalls(choice.outcomes))
    };
    order.iter().copied().any(fails).then(|| concretizer.stall(&fails, &no_lower)).transpose()
}
