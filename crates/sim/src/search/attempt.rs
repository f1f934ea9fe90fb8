//! The run of one plan.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};
use restab_core::{
    Algorithm, Counterexample, Evaluate, Failure, Fault, Move, RuleSet, Target, Trace, Trap,
};

use super::{
    Plan,
    greedy::{Greedy, Played},
};

/// A run is given up after so many moves, or so many loops that the daemon may not repeat.
const MAX_MOVES: u64 = 1_000_000;
const MAX_LOOPS: usize = 3;

pub(super) struct Attempt<State> {
    start: Vec<State>,
    steps: Vec<Vec<Played<State>>>,
    /// The steps before the target.
    pub length: usize,
    pub sure: bool,
    pub failure: Option<Failure>,
}

impl<State: Clone + std::hash::Hash> Attempt<State> {
    /// It goes a little past a legitimate configuration, in case the daemon can leave it.
    pub fn new<A: Algorithm<State = State>>(
        greedy: &mut Greedy<A>,
        plan: &Plan<State>,
        over: &dyn Fn() -> bool,
    ) -> Result<Self, Fault> {
        let algorithm = greedy.system.algorithm;
        let specification = algorithm.specification();
        greedy.restart(plan);
        let mut attempt = Self {
            start: plan.start.clone(),
            steps: Vec::new(),
            length: 0,
            sure: true,
            failure: None,
        };
        // The configurations since the last toss, by a hash that a move updates.
        let mut seen = HashMap::new();
        let mut hash = 0u64;
        let hasher = DefaultHashBuilder::default();
        let mut reached = false;
        let mut loops = 0;
        let failure = 'run: loop {
            let system = &greedy.system;
            let steps = attempt.steps.len();
            attempt.length = if reached { attempt.length } else { steps };
            for invariant in &specification.invariants {
                if !system.holds(&invariant.predicate)? {
                    break 'run Some(Failure::Invariant { invariant: invariant.label.clone() });
                }
            }
            if let Some(claim) = system
                .cost
                .refutes(&specification.claims, greedy.sampler.daemon)
                .filter(|_| !reached)
            {
                break Some(Failure::Claim { claim: claim.label.clone(), sure: true });
            }
            let left =
                std::mem::replace(&mut reached, system.holds(&specification.target)?) && !reached;
            if left && !specification.stable {
                break Some(Failure::Closure);
            }
            // Only silence proves that a run is in a stable target.
            let arrived = reached
                && if specification.stable {
                    system.enabled.is_empty()
                } else {
                    steps == attempt.length
                };
            for ensures in specification.ensures.iter().filter(|_| arrived) {
                if !algorithm.holds(&ensures.predicate, &system.states)? {
                    break 'run Some(Failure::Ensures { ensures: ensures.label.clone() });
                }
            }
            if reached
                && (specification.kind == Target::Goal
                    || steps >= attempt.length + plan.start.len())
            {
                break None;
            }
            system.check_guards()?;
            if system.enabled.is_empty() {
                let stopped = |recurs: &RuleSet| Failure::Recurrence {
                    recurs: recurs.label.clone(),
                    process: 0,
                    loop_start: None,
                    trap: Trap::default(),
                };
                break if reached {
                    specification.recurs.first().map(stopped)
                } else {
                    Some(Failure::Deadlock)
                };
            }
            if let Some(loop_start) = seen.insert(hash, steps).filter(|_| !reached) {
                let failure =
                    Failure::Divergence { loop_start, trap: Trap { sure: true, strategy: None } };
                let claim = Counterexample { failure, trace: attempt.trace(algorithm)? };
                if claim.confirm(algorithm, greedy.sampler.daemon).is_ok() {
                    break Some(claim.failure);
                }
                loops += 1;
            }
            if loops > MAX_LOOPS || system.cost.moves > MAX_MOVES || over() {
                break None;
            }
            let moves = greedy.play(plan)?;
            if moves.iter().any(|played| played.tossed) {
                attempt.sure &= reached;
                seen.clear();
            }
            for Played { process, state, .. } in &moves {
                let old = hasher.hash_one((process, &greedy.system.states[*process]));
                hash = hash.wrapping_sub(old).wrapping_add(hasher.hash_one((process, state)));
            }
            greedy.commit(&moves);
            attempt.steps.push(moves);
        };
        Ok(Self { failure, ..attempt })
    }

    pub fn merit(&self) -> (bool, usize) {
        (self.failure.is_some(), self.length)
    }

    pub fn trace<A: Algorithm<State = State>>(&self, algorithm: &A) -> Result<Trace, Fault> {
        let mut configuration = self.start.clone();
        let mut steps = Vec::new();
        for moves in &self.steps {
            let name = |&Played { process, action, ref state, .. }: &Played<State>| {
                let action = action.map_or_else(
                    || algorithm.enabled(&configuration, process).map(|own| own[0]),
                    Ok,
                )?;
                Ok::<_, Fault>(Move {
                    process,
                    rule: algorithm.action_name(action),
                    to: algorithm.summarize(process, state),
                })
            };
            // Collecting results would leave room for four in each step.
            let mut step = Vec::with_capacity(moves.len());
            for played in moves {
                step.push(name(played)?);
            }
            steps.push(step);
            moves.iter().for_each(|played| configuration[played.process] = played.state.clone());
        }
        Ok(Trace {
            variables: algorithm.variables(),
            start: algorithm.show_all(&self.start),
            steps,
        })
    }
}
