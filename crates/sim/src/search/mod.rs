//! A hunt for bad runs, where there are too many to enumerate.
//!
//! A plan is a start and the temperament of a greedy daemon, which avoids the target and keeps as
//! many processes enabled as it can. Simulated annealing changes the plan to make its run longer.

mod attempt;
mod greedy;

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use restab_core::{Algorithm, Counterexample, Daemon, Evaluate, Trace, Watch, in_order, parallel};
use restab_graph::Random;
use serde::{Deserialize, Serialize};

use self::{attempt::Attempt, greedy::Greedy};
use crate::{Error, start::Starts};

/// What a search found. It never shows that anything holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hunt {
    pub runs: u64,
    pub counterexample: Option<Counterexample>,
    pub longest: Longest,
}

/// The longest run that was seen before the target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Longest {
    pub steps: u64,
    /// No coin was tossed, so the worst expected steps are at least as many.
    pub sure: bool,
    pub trace: Trace,
}

#[derive(Clone)]
struct Plan<State> {
    start: Vec<State>,
    /// Breaks ties between processes.
    ranks: Vec<u32>,
    /// Whether moving everyone is considered too, where the daemon may.
    crowd: bool,
    /// Whether those that are still to move in this round come first, as a fair daemon needs.
    fair: bool,
    seed: u64,
}

/// Searches on all cores for this long, or until a failure is found.
pub fn search<A: Algorithm>(
    algorithm: &A,
    daemon: Daemon,
    time: Duration,
    seed: u64,
    watch: &Watch,
) -> Result<Hunt, Error> {
    if daemon.is_random() {
        return Err(Error::Options(format!(
            "the {daemon} daemon has no choices to search over; simulate it"
        )));
    }
    let starts = Starts::new(algorithm)?;
    let found = AtomicBool::new(false);
    watch.begin("searching, runs tried", None);
    let begun = Instant::now();
    let over = || found.load(Relaxed) || begun.elapsed() >= time || watch.check().is_err();
    let results = in_order(parallel::threads(), |thread| {
        let result = anneal(
            &mut Greedy::new(algorithm, daemon),
            &starts,
            &mut Random::new(seed, thread as u64),
            &over,
            watch,
        );
        found.store(true, Relaxed);
        result
    })?;
    watch.check()?;
    let runs = results.iter().map(|result| result.1).sum();
    let best = results
        .into_iter()
        .map(|result| result.0)
        .max_by_key(Attempt::merit)
        .expect("a thread ran");
    let mut trace = best.trace(algorithm)?;
    let counterexample =
        best.failure.map(|failure| Counterexample { failure, trace: trace.clone() });
    trace.steps.truncate(best.length);
    Ok(Hunt {
        runs,
        counterexample,
        longest: Longest { steps: best.length as u64, sure: best.sure, trace },
    })
}

/// The best attempt, and how many were made.
fn anneal<A: Algorithm>(
    greedy: &mut Greedy<A>,
    starts: &Starts<A::State>,
    random: &mut Random,
    over: &dyn Fn() -> bool,
    watch: &Watch,
) -> Result<(Attempt<A::State>, u64), Error> {
    let algorithm = greedy.system.algorithm;
    let n = greedy.system.network.nodes();
    let mut best = None::<Attempt<_>>;
    let mut runs = 0;
    // Each cooling is longer than the last, since nobody knows how long a good one must be.
    for cooling in 0.. {
        let mut start = Vec::new();
        starts.draw(algorithm, random, &mut start)?;
        let ranks = (0..n).map(|_| random.word() as u32).collect();
        let mut plan = Plan {
            start,
            ranks,
            crowd: cooling % 4 == 1,
            fair: cooling % 2 == 0,
            seed: random.word(),
        };
        let trials = (10 * n) << cooling.min(30);
        let mut length = 0.0;
        for trial in 0..trials {
            let changed = if trial == 0 { plan.clone() } else { change(algorithm, &plan, random)? };
            let attempt = Attempt::new(greedy, &changed, over)?;
            runs += 1;
            _ = watch.advance(1);
            let temperature = 0.1 * length / n as f64 * (1.0 - trial as f64 / trials as f64);
            if attempt.length as f64 >= length + temperature * random.unit().ln() {
                plan = changed;
                length = attempt.length as f64;
            }
            let better =
                best.take().filter(|best| best.merit() >= attempt.merit()).unwrap_or(attempt);
            if better.failure.is_some() || over() {
                return Ok((better, runs));
            }
            best = Some(better);
        }
    }
    unreachable!("the time runs out")
}

fn change<A: Algorithm>(
    algorithm: &A,
    plan: &Plan<A::State>,
    random: &mut Random,
) -> Result<Plan<A::State>, Error> {
    let network = algorithm.network();
    let mut changed = plan.clone();
    let p = random.index(network.nodes());
    let q = random.index(network.nodes());
    // A state may not fit another process, so it is copied by its values.
    let mut copy = |from: usize, to: usize| {
        let state = algorithm.read(to, &algorithm.show(from, &plan.start[from]));
        state.into_iter().for_each(|state| changed.start[to] = state);
    };
    match random.below(32) {
        0..4 => [(p, q), (q, p)].into_iter().for_each(|(from, to)| copy(from, to)),
        // The states along a shortest path move up by one, which keeps the patterns among them.
        4..10 => {
            let distances = network.distances(&[q]);
            let mut at = p;
            while let Some(&next) =
                network.neighbors(at).iter().find(|&&r| distances[r as usize] < distances[at])
            {
                copy(next as usize, at);
                at = next as usize;
            }
            changed.start[q] = algorithm.initial(q, random);
        }
        10..13 => changed.ranks[p] = random.word() as u32,
        13 => (changed.seed, changed.crowd) = (random.word(), random.below(2) == 0),
        _ => changed.start[p] = algorithm.initial(p, random),
    }
    if !algorithm.holds(&algorithm.specification().initial, &changed.start)? {
        changed.start.clone_from(&plan.start);
    }
    Ok(changed)
}
