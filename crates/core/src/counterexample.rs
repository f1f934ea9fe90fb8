//! Runs that show a failure, and the plain check that they do.

use serde::{Deserialize, Serialize};

use crate::{
    Algorithm, Claim, Cost, Daemon, Decision, Evaluate, Fault, Invariant, Move, Replay, Schedule,
    Target, Trace, TraceError,
};

/// A run from an initial configuration that shows a failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    #[serde(flatten)]
    pub failure: Failure,
    pub trace: Trace,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Failure {
    /// The run ends in a configuration that breaks this invariant.
    Invariant { invariant: String },
    /// The run ends in the target, where this is false.
    Ensures { ensures: String },
    /// The run costs more than the claim allows before it meets the target. Unless it is `sure`,
    /// coins had a part in it or it was too long to list, and the proof is the checker's value.
    Claim { claim: String, sure: bool },
    /// The run ends legitimate, and is stuck or can loop without this process firing those rules.
    Recurrence {
        recurs: String,
        process: usize,
        loop_start: Option<usize>,
        #[serde(flatten)]
        trap: Trap,
    },
    /// The last step leaves the target.
    Closure,
    /// The run never meets the target, and ends with nobody enabled.
    Deadlock,
    /// The run never meets the target, and ends where it stood after `loop_start` steps.
    Divergence {
        loop_start: usize,
        #[serde(flatten)]
        trap: Trap,
    },
    /// No outcome of the last step's moves lowers the potential or reaches the target.
    Potential,
    /// The run ends in a configuration of the target with two critical processes.
    Exclusion,
    /// The run ends legitimate with this process not critical, and is stuck or can loop so.
    Starvation {
        process: usize,
        loop_start: Option<usize>,
        #[serde(flatten)]
        trap: Trap,
    },
}

/// Why a run can stay where it is for ever.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trap {
    /// No coin can lead off the loop, so the daemon only has to repeat it.
    pub sure: bool,
    /// Otherwise, what the daemon does in every configuration that the coins can lead to.
    /// `None` if that is too long to list, or if the daemon is fair or random.
    pub strategy: Option<Vec<Decision>>,
}

impl Failure {
    /// The step that the run comes back to, and why it can do so for ever.
    pub fn looping(&self) -> Option<(usize, &Trap)> {
        match self {
            Self::Divergence { loop_start, trap }
            | Self::Recurrence { loop_start: Some(loop_start), trap, .. }
            | Self::Starvation { loop_start: Some(loop_start), trap, .. } => {
                Some((*loop_start, trap))
            }
            _ => None,
        }
    }
}

fn require(holds: bool, claim: &str) -> Result<(), TraceError> {
    holds.then_some(()).ok_or_else(|| TraceError::Claim(claim.to_owned()))
}

impl Counterexample {
    /// Confirms that this is a run of the algorithm, and that it shows what it claims.
    /// Whether its start is initial is left to the caller, who may have chosen it.
    pub fn confirm<A: Algorithm>(&self, algorithm: &A, daemon: Daemon) -> Result<(), TraceError> {
        let specification = algorithm.specification();
        let steps = &self.trace.steps;
        let target = |configuration: &[A::State]| daemon.finds_target(algorithm, configuration);
        let critical = |configuration: &[A::State], p: usize| match specification.critical {
            Some(term) if p < configuration.len() => {
                algorithm.term(term, configuration, p).map(|share| share != 0)
            }
            _ => Err(Fault::new(format!(
                "nothing says when process {} is critical",
                algorithm.network().name(p)
            ))),
        };
        // Where the run must stay: all along if it is to avoid the target, and else in its loop.
        let trapped = |configuration: &[A::State]| match self.failure {
            Failure::Starvation { process, .. } => {
                Ok(target(configuration)? && !critical(configuration, process)?)
            }
            Failure::Recurrence { .. } => target(configuration),
            _ => Ok::<_, Fault>(!target(configuration)?),
        };
        let trapped_from = match self.failure {
            Failure::Deadlock | Failure::Divergence { .. } | Failure::Potential => 0,
            Failure::Starvation { loop_start, .. } | Failure::Recurrence { loop_start, .. } => {
                loop_start.unwrap_or(steps.len())
            }
            Failure::Closure => steps.len(),
            _ => usize::MAX,
        };
        let neglects = |configuration: &[A::State], p: usize, rule: &str| {
            let Failure::Recurrence { recurs, process, .. } = &self.failure else { return Ok(()) };
            let action = algorithm.action_named(configuration, p, rule)?;
            let set = specification.recurs.iter().find(|set| set.label == *recurs);
            require(
                set.is_some_and(|set| p != *process || !set.contains(action)),
                "the process fires none of the rules",
            )
        };
        let ends_at_target =
            specification.kind == Target::Goal || matches!(self.failure, Failure::Claim { .. });
        let mut replay = Replay::new(algorithm, daemon, &self.trace)?;
        let mut entry = None;
        let mut previous = None;
        let mut past = Vec::new();
        let scheduled = self.failure.looping().is_some_and(|looping| looping.1.strategy.is_some());
        for step in 0..=steps.len() {
            let now = replay.configuration();
            require(step < trapped_from || trapped(now)?, "the run stays where it claims to")?;
            let Some(moves) = steps.get(step) else { break };
            require(!ends_at_target || !target(now)?, "the run ends at the target")?;
            if step >= trapped_from {
                moves.iter().try_for_each(|entry| neglects(now, entry.process, &entry.rule))?;
            }
            entry = entry.or(self
                .failure
                .looping()
                .filter(|looping| looping.0 == step)
                .map(|_| now.to_vec()));
            previous = (step + 1 == steps.len()).then(|| now.to_vec());
            if scheduled {
                past.push([
                    algorithm.enabled_processes(now)?,
                    moves.iter().map(|entry| entry.process as u32).collect(),
                ]);
            }
            replay.step(moves)?;
        }

        let last = replay.configuration();
        let breaks = |promises: &[Invariant], label: &str| {
            let named = promises.iter().find(|known| known.label == label);
            named.map_or(Ok(false), |named| {
                algorithm.holds(&named.predicate, last).map(|holds| !holds)
            })
        };
        let no_step = || TraceError::Claim("the run has a step".to_owned());
        match (&self.failure, self.failure.looping()) {
            (_, Some((loop_start, trap))) => {
                require(
                    entry.as_deref() == Some(last),
                    "the run comes back to the start of its loop",
                )?;
                if let Some(decisions) = &trap.strategy {
                    for Decision { configuration, moves, .. } in decisions {
                        let configuration =
                            algorithm.read_all(configuration).map_err(Fault::new)?;
                        moves
                            .iter()
                            .try_for_each(|(p, rule)| neglects(&configuration, *p, rule))?;
                    }
                    let mut escapes = false;
                    let stop = |next: &[A::State]| {
                        trapped(next).map(|inside| !inside).inspect(|&out| escapes |= out)
                    };
                    Schedule::new(algorithm, decisions)?
                        .follow_after(algorithm, daemon, &past, last, stop)?;
                    require(!escapes, "the strategy keeps the run there")?;
                }
                require(
                    !trap.sure || replay.can_repeat(&steps[loop_start..])?,
                    "the daemon can repeat the loop",
                )
            }
            (Failure::Invariant { invariant }, _) => require(
                breaks(&specification.invariants, invariant)?,
                "the last configuration breaks the invariant",
            ),
            (Failure::Ensures { ensures }, _) => require(
                target(last)? && breaks(&specification.ensures, ensures)?,
                "the run ends in the target, and breaks what that ensures",
            ),
            (Failure::Claim { claim, sure }, _) => {
                let cost = |cost| match cost {
                    Cost::Steps => steps.len(),
                    Cost::Moves => steps.iter().map(Vec::len).sum(),
                    Cost::Rounds => replay.rounds(),
                };
                let refuted = |named: &Claim| {
                    named.binds_each_run
                        && !daemon.is_random()
                        && named.is_exceeded_by(cost(named.cost) as u64)
                };
                let named = specification.claims.iter().find(|known| known.label == *claim);
                require(
                    named.is_some_and(|named| !sure || refuted(named)),
                    "the run costs more than the claim allows",
                )
            }
            (Failure::Closure, _) => {
                require(target(&previous.ok_or_else(no_step)?)?, "the last step leaves the target")
            }
            (Failure::Exclusion, _) => {
                let inside = (0..last.len())
                    .map(|p| critical(last, p).map(usize::from))
                    .sum::<Result<usize, _>>()?;
                require(target(last)? && inside > 1, "two processes are critical in the target")
            }
            (Failure::Potential, _) => {
                let from = previous.ok_or_else(no_step)?;
                let action = |entry: &Move| {
                    Ok((entry.process, algorithm.action_named(&from, entry.process, &entry.rule)?))
                };
                let moves =
                    steps[steps.len() - 1].iter().map(action).collect::<Result<Vec<_>, Fault>>()?;
                algorithm.successors(&from, &moves)?.into_iter().try_for_each(|(next, _)| {
                    require(
                        trapped(&next)?
                            && algorithm.potential(&next)? >= algorithm.potential(&from)?,
                        "no outcome is lower",
                    )
                })
            }
            _ => require(algorithm.enabled_processes(last)?.is_empty(), "the run is stuck"),
        }
    }
}
