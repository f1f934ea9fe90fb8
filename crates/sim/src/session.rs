use restab_core::{Action, Algorithm, Target};
use restab_graph::Random;

use crate::{Cost, Error, Recording, Violation, runner::Runner, sampler::Sampler, system::System};

/// A run in which the caller is the daemon, and can take steps back.
pub struct Session<'a, A: Algorithm> {
    runner: Runner<'a, A>,
    /// The generator goes back too, so that undoing a step is no way to toss its coins again.
    history: Vec<(System<'a, A>, Sampler, Random, Option<Violation>)>,
    at_target: bool,
}

impl<'a, A: Algorithm> Session<'a, A> {
    pub(crate) fn new(mut runner: Runner<'a, A>) -> Result<Self, Error> {
        Ok(Self { at_target: runner.inspect()?, runner, history: Vec::new() })
    }

    pub fn configuration(&self) -> &[A::State] {
        &self.runner.system.states
    }

    pub fn cost(&self) -> Cost {
        self.runner.system.cost
    }

    pub fn at_target(&self) -> bool {
        self.at_target
    }

    pub fn violation(&self) -> Option<&Violation> {
        self.runner.violation.as_ref()
    }

    pub fn recording(&self) -> &Recording {
        self.runner.recording.as_ref().expect("a session records")
    }

    /// The enabled actions of each enabled process. There are none at a goal.
    pub fn choices(&self) -> Result<Vec<(usize, Vec<Action>)>, Error> {
        let system = &self.runner.system;
        if self.at_target && system.algorithm.specification().kind == Target::Goal {
            return Ok(Vec::new());
        }
        system.check_guards()?;
        let enabled = (0..system.states.len()).filter(|&p| system.is_enabled(p));
        enabled.map(|p| Ok((p, system.algorithm.enabled(&system.states, p)?))).collect()
    }

    /// Makes these moves, or without any, those that the sampler picks.
    pub fn step(&mut self, moves: Option<Vec<(usize, Action)>>) -> Result<(), Error> {
        if self.choices()?.is_empty() {
            return Err(Error::Choice("the run is over".to_owned()));
        }
        let runner = &mut self.runner;
        let before = (
            runner.system.clone(),
            runner.sampler.clone(),
            runner.random.clone(),
            runner.violation.clone(),
        );
        match moves {
            Some(moves) => runner.step_by(moves)?,
            None => runner.step()?,
        }
        self.history.push(before);
        self.at_target = runner.inspect()?;
        Ok(())
    }

    /// Tells whether there was a step to take back.
    pub fn undo(&mut self) -> Result<bool, Error> {
        let (Some(before), runner) = (self.history.pop(), &mut self.runner) else {
            return Ok(false);
        };
        (runner.system, runner.sampler, runner.random, runner.violation) = before;
        runner.recording.iter_mut().for_each(|recording| recording.truncate(self.history.len()));
        self.at_target = runner.inspect()?;
        Ok(true)
    }
}
