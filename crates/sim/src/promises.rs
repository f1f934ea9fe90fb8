//! What a run can show of a stable target, `ensures`, `recurs` and claims.

use restab_core::Algorithm;

use crate::{Cost, Ending, Error, Violation, runner::Runner};

/// A stable target counts as reached once it has held for as many rounds again, and at least so many.
const STABLE_ROUNDS: u64 = 100;

/// How long a run with `recurs` goes on, to see whether it gets stuck.
const RECURS_ROUNDS: u64 = 16;

#[derive(PartialEq)]
enum Stay {
    Lasted,
    Stuck,
    Left,
}

impl<A: Algorithm> Runner<'_, A> {
    /// Runs to the target, and gives the cost up to the last arrival there.
    pub(crate) fn settle(
        &mut self,
        max_steps: u64,
        mut observe: Option<&mut dyn FnMut(&Self)>,
    ) -> Result<(Ending, Cost), Error> {
        let stable = self.system.algorithm.specification().stable;
        loop {
            let (ending, cost) = (self.converge(max_steps, &mut observe)?, self.system.cost);
            if !stable
                || ending != Ending::Converged
                || self.stay(cost.rounds.max(STABLE_ROUNDS), &mut observe)? != Stay::Left
            {
                return Ok((ending, cost));
            }
        }
    }

    fn stay(
        &mut self,
        rounds: u64,
        observe: &mut Option<&mut dyn FnMut(&Self)>,
    ) -> Result<Stay, Error> {
        let end = self.system.cost.rounds + rounds;
        while self.system.cost.rounds <= end {
            self.watch.check()?;
            self.system.check_guards()?;
            if self.system.enabled.is_empty() {
                return Ok(Stay::Stuck);
            }
            self.step()?;
            observe.iter_mut().for_each(|observe| observe(self));
            if !self.inspect()? {
                return Ok(Stay::Left);
            }
        }
        Ok(Stay::Lasted)
    }

    /// Notes the first promise that a run has certainly broken, given how it ended.
    pub(crate) fn audit(&mut self, ending: Ending, cost: Cost) -> Result<(), Error> {
        let (algorithm, specification) =
            (self.system.algorithm, self.system.algorithm.specification());
        if let Some(claim) = cost.refutes(&specification.claims, self.sampler.daemon) {
            self.note(format!("claim {}", claim.label));
        }
        // Only silence proves that a run is in a stable target.
        if ending != Ending::Converged || specification.stable && !self.system.enabled.is_empty() {
            return Ok(());
        }
        for ensures in &specification.ensures {
            if !algorithm.holds(&ensures.predicate, &self.system.states)? {
                self.note(format!("ensures {}", ensures.label));
            }
        }
        if let Some(recurs) = specification.recurs.first().filter(|_| self.violation.is_none()) {
            // A strategy need not know what to do past the target.
            let chooser = self.chooser.take();
            match self.stay(RECURS_ROUNDS, &mut None)? {
                Stay::Stuck => self.note(format!("recurs {}", recurs.label)),
                Stay::Left => self.note("closure".to_owned()),
                Stay::Lasted => {}
            }
            self.chooser = chooser;
        }
        Ok(())
    }

    pub(crate) fn note(&mut self, broken: String) {
        self.violation.get_or_insert(Violation { step: self.system.cost.steps, broken });
    }
}
