//! `ensures`: what must hold in every reachable configuration of the target.

use restab_core::{Counterexample, Failure, in_order};

use crate::{Error, code::Code, counterexample::Concretizer, space::StateId};

pub(crate) fn refute<C: Code>(
    concretizer: &Concretizer<C>,
    target: &[bool],
) -> Result<Option<Counterexample>, Error> {
    const TASK: usize = 1 << 14;
    let space = concretizer.space;
    let ensures = &concretizer.space.model.specification.ensures;
    // States are numbered breadth first, so the first that fails is nearest to a start.
    let parts = in_order(target.len().div_ceil(TASK), |task| {
        space.budget.watch.check()?;
        space.with_stepper(|stepper| {
            for state in (task * TASK..target.len()).take(TASK).filter(|&state| target[state]) {
                stepper.load(space, concretizer.index.codes()[state]);
                if stepper.tables.broken(ensures, &stepper.digits)?.is_some() {
                    return Ok(Some(state as StateId));
                }
            }
            Ok::<_, Error>(None)
        })
    })?;
    let lift = |state| concretizer.breach(state, ensures, |ensures| Failure::Ensures { ensures });
    parts.into_iter().flatten().next().map(lift).transpose()
}
