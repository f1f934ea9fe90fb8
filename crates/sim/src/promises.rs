//! What a run can show of the promises that an algorithm makes about its target.

use restab_core::{Algorithm, Evaluate, Fault, Target, View, outcomes_up_to};

use crate::{Cost, Ending, Error, Violation, runner::Runner};

/// A stable target counts as reached once it has held for as many rounds again, and at least so many.
const STABLE_ROUNDS: u64 = 100;

/// How many times as long it must hold before a promise that fails there counts as broken.
const STABLE_DOUBT: u64 = 64;

/// How long a run goes on in the target, and at the ends of how many rounds its promises are tested.
const TESTED_ROUNDS: u64 = 16;

/// The first steps of a run, in which its potential is watched.
const POTENTIAL_STEPS: u64 = 64;

type Observe<'o, 'r, R> = &'o mut Option<&'r mut dyn FnMut(&R)>;

/// How a stay in the target ended.
enum Stay {
    /// With a promise that failed there.
    Lasted(Option<String>),
    Stuck,
    Left,
}

impl<A: Algorithm> Runner<'_, A> {
    /// Makes the first steps, and notes one without coins that fails to lower the potential.
    pub(crate) fn watch_potential(&mut self, max_steps: u64) -> Result<(), Error> {
        let algorithm = self.system.algorithm;
        let mut last: Option<(Vec<A::State>, _)> = None;
        while !self.inspect()? {
            let potential = algorithm.potential(&self.system.states)?;
            if let Some((states, old)) = last.take()
                && potential >= old
                && self.was_sure(&states)?
            {
                self.note("potential".to_owned());
            }
            self.system.check_guards()?;
            if self.system.enabled.is_empty()
                || self.system.cost.steps >= max_steps.min(POTENTIAL_STEPS)
            {
                break;
            }
            last = Some((self.system.states.clone(), potential));
            self.step()?;
        }
        Ok(())
    }

    /// Whether the movers of the last step, which left these states, had no coin to toss.
    fn was_sure(&self, states: &[A::State]) -> Result<bool, Fault> {
        let algorithm = self.system.algorithm;
        for p in self.movers.iter().map(|&p| p as usize) {
            let view = View::new(self.system.network, states, p);
            for action in algorithm.enabled(states, p)? {
                let listed = outcomes_up_to(1, |coin| algorithm.fire(view, action, coin))?;
                if listed.is_none_or(|listed| listed.len() > 1) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Runs to the target, and gives the cost up to the last arrival there.
    pub(crate) fn settle(
        &mut self,
        max_steps: u64,
        mut observe: Option<&mut dyn FnMut(&Self)>,
    ) -> Result<(Ending, Cost), Error> {
        let stable = self.system.algorithm.specification().stable;
        loop {
            let ending = self.converge(max_steps, &mut observe)?;
            let cost = self.system.cost;
            if !stable
                || ending != Ending::Converged
                || self.is_stable(cost.rounds.max(STABLE_ROUNDS), &mut observe)?
            {
                return Ok((ending, cost));
            }
        }
    }

    /// Whether the predicate lasts. Where a promise fails, the run may only seem to be in the target,
    /// so it goes on for much longer, and the promise is broken if it still fails then.
    fn is_stable(&mut self, rounds: u64, observe: Observe<Self>) -> Result<bool, Error> {
        for stretch in 1..=STABLE_DOUBT {
            match self.stay(rounds, observe)? {
                Stay::Left => return Ok(false),
                Stay::Lasted(None) => break,
                Stay::Lasted(Some(broken)) if stretch == STABLE_DOUBT => self.note(broken),
                Stay::Lasted(Some(_)) => {}
                Stay::Stuck => {
                    self.note_at_rest()?;
                    break;
                }
            }
        }
        Ok(true)
    }

    /// Goes on for so many rounds, and tests the promises after each of the last of them.
    fn stay(&mut self, rounds: u64, observe: Observe<Self>) -> Result<Stay, Error> {
        let stable = self.system.algorithm.specification().stable;
        let end = self.system.cost.rounds + rounds;
        let mut broken = None;
        while self.system.cost.rounds <= end && (stable || broken.is_none()) {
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
            if self.system.round_is_over() && self.system.cost.rounds + TESTED_ROUNDS > end {
                broken = self.broken_here()?.or(broken);
            }
        }
        Ok(Stay::Lasted(broken))
    }

    /// A promise about each configuration of the target that fails in this one.
    fn broken_here(&self) -> Result<Option<String>, Fault> {
        let algorithm = self.system.algorithm;
        let specification = algorithm.specification();
        if !self.is_reachable {
            return Ok(None);
        }
        for ensures in &specification.ensures {
            if !algorithm.holds(&ensures.predicate, &self.system.states)? {
                return Ok(Some(format!("ensures {}", ensures.label)));
            }
        }
        Ok((self.critical()? > Some(1)).then(|| "exclusion".to_owned()))
    }

    /// How many processes are critical, if the algorithm says when they are.
    fn critical(&self) -> Result<Option<i128>, Fault> {
        let algorithm = self.system.algorithm;
        let term = algorithm.specification().critical;
        term.map(|term| algorithm.total(term, &self.system.states)).transpose()
    }

    /// Notes what is broken by a legitimate configuration in which nobody will move again.
    fn note_at_rest(&mut self) -> Result<(), Fault> {
        let recurs = self.system.algorithm.specification().recurs.first();
        let everyone = self.system.states.len() as i128;
        let starves = self.critical()?.is_some_and(|critical| critical < everyone);
        let broken = (self.broken_here()?)
            .or(recurs.map(|recurs| format!("recurs {}", recurs.label)))
            .or(starves.then(|| "no starvation".to_owned()));
        broken.filter(|_| self.is_reachable).into_iter().for_each(|broken| self.note(broken));
        Ok(())
    }

    /// Notes the first promise that a run has broken, given how it ended. If it is `thorough`, a
    /// legitimate run goes on for some rounds.
    pub(crate) fn audit(
        &mut self,
        ending: Ending,
        cost: Cost,
        thorough: bool,
    ) -> Result<(), Error> {
        let specification = self.system.algorithm.specification();
        if let Some(claim) = cost.refutes(&specification.claims, self.sampler.daemon) {
            self.note(format!("claim {}", claim.label));
        }
        if ending != Ending::Converged || specification.stable {
            return Ok(());
        }
        if let Some(broken) = self.broken_here()? {
            self.note(broken);
        }
        if specification.kind == Target::Goal || self.violation.is_some() || !thorough {
            return Ok(());
        }
        // A strategy need not know what to do past the target.
        let chooser = self.chooser.take();
        match self.stay(TESTED_ROUNDS, &mut None)? {
            Stay::Stuck => self.note_at_rest()?,
            Stay::Left => self.note("closure".to_owned()),
            Stay::Lasted(broken) => broken.into_iter().for_each(|broken| self.note(broken)),
        }
        self.chooser = chooser;
        Ok(())
    }

    pub(crate) fn note(&mut self, broken: String) {
        self.violation.get_or_insert(Violation { step: self.system.cost.steps, broken });
    }
}
