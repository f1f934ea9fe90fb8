//! A run that costs more than a claim allows.

use hashbrown::HashMap;
use restab_core::{Claim, Counterexample, Failure};

use super::{Concretizer, Run, Step};
use crate::{Cost, Error, code::Code, space::StateId};

/// Past this cost, only the start is given.
const MAX_COST: u64 = 100_000;

impl<C: Code> Concretizer<'_, '_, C> {
    /// Depth first, toward the states with the greatest `values`. An expected cost above the bound
    /// means that some run from the start is above it too.
    pub fn excess(
        &self,
        claim: &Claim,
        start: StateId,
        values: &[f64],
    ) -> Result<Counterexample, Error> {
        let mut run = Run { start: (self.start(start), start), steps: Vec::new() };
        let listed = claim.is_exceeded_by(MAX_COST);
        // For each configuration of the run, the cost so far and the steps not yet tried.
        let mut frames = Vec::new();
        let mut cost = 0;
        let mut dearest = HashMap::new();
        while listed && !claim.is_exceeded_by(cost) {
            frames.push((cost, self.onward(&run, values)?));
            loop {
                let (before, untried) = frames.last_mut().expect("some run exceeds the bound");
                let Some((price, step)) = untried.pop() else {
                    frames.pop();
                    continue;
                };
                cost = *before + price;
                if dearest.get(&step.to.1).is_none_or(|&known| cost > known) {
                    dearest.insert(step.to.1, cost);
                    run.steps.truncate(frames.len() - 1);
                    run.steps.push(step);
                    break;
                }
            }
        }
        let sure = listed && claim.binds_each_run && !self.space.daemon.is_random();
        self.shown(Failure::Claim { claim: claim.label.clone(), sure }, &run)
    }

    /// The steps after a run with their prices, the most promising last. There are none in the target.
    fn onward(&self, run: &Run<C>, values: &[f64]) -> Result<Vec<(u64, Step<C>)>, Error> {
        let space = self.space;
        let (code, state) = run.last();
        if self.mdp.is_some_and(|mdp| mdp.target[state as usize]) {
            return Ok(Vec::new());
        }
        let word = space.decode(code, &mut vec![0; space.model.processes()]);
        let choices = self.choices(code, &|_| true)?;
        let priced = choices.steps().map(|(choice, to)| {
            let price = match space.cost {
                Cost::Steps => 1,
                Cost::Moves => choice.movers.len() as u64,
                Cost::Rounds => {
                    space.memory.as_ref().is_none_or(|memory| memory.pending(word) == 0).into()
                }
            };
            (price, choices.step(choice, to))
        });
        let mut steps: Vec<_> = priced.collect();
        space.budget.reserve(200 * steps.len())?;
        let promise = |(price, step): &(u64, Step<C>)| *price as f64 + values[step.to.1 as usize];
        steps.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        steps.reverse();
        Ok(steps)
    }
}
