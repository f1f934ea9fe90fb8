//! The configuration that a new cluster starts in.

use restab_core::{Algorithm, Daemon, Evaluate, Fault, Target};
use restab_graph::Random;

use crate::schedule::Schedule;

const REDRAWS: usize = 100_000;

/// Where a run with fixed coins becomes legitimate, so that every node finds the same by itself.
/// It is an initial configuration if there is a goal, and else not legitimate only if the run gets
/// stuck or takes over 1000 + 20 n^2 rounds.
pub fn first_configuration<A: Algorithm>(
    algorithm: &A,
    daemon: Daemon,
) -> Result<Vec<A::State>, Fault> {
    let specification = algorithm.specification();
    let network = algorithm.network();
    let schedule = Schedule::new(network, daemon);
    let random = &mut Random::new(0, 0);
    let mut configuration = initial(algorithm, random)?;
    for round in 0..1000 + 20 * (network.nodes() as u64).pow(2) {
        if specification.kind == Target::Goal
            || algorithm.holds(&specification.target, &configuration)?
            || algorithm.enabled_processes(&configuration)?.is_empty()
        {
            break;
        }
        let next = |p| {
            let moved = schedule.play(algorithm, &configuration, p, round, random)?;
            Ok(moved.map_or_else(|| configuration[p].clone(), |(_, state)| state))
        };
        configuration = (0..network.nodes()).map(next).collect::<Result<_, Fault>>()?;
    }
    Ok(configuration)
}

/// Redraws one process at a time, and keeps what does not add to the violations of `initial`.
fn initial<A: Algorithm>(algorithm: &A, random: &mut Random) -> Result<Vec<A::State>, Fault> {
    let predicate = &algorithm.specification().initial;
    let n = algorithm.network().nodes();
    let violations = |configuration: &[A::State]| -> Result<i128, Fault> {
        predicate.zeros().iter().map(|&term| Ok(algorithm.total(term, configuration)?.abs())).sum()
    };
    let mut configuration: Vec<_> = (0..n).map(|p| algorithm.initial(p, random)).collect();
    for _ in 0..REDRAWS {
        if algorithm.holds(predicate, &configuration)? {
            return Ok(configuration);
        }
        let p = random.index(n);
        let mut other = configuration.clone();
        other[p] = algorithm.initial(p, random);
        if violations(&other)? <= violations(&configuration)? {
            configuration = other;
        }
    }
    Err(Fault::new("a search found no configuration that satisfies `initial`; there may be none"))
}
