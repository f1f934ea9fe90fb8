//! A daemon written in Rust, for an algorithm written in the language.
//!
//! Its exact expected cost is found from one start, and then estimated from runs.

use restab::{
    Action, Algorithm, Coin, Daemon, Error, Fault, Problem, Source, Strategy, Watch,
    check::{Options, steps_under},
    sim::{self, Simulation, Summary},
};

/// Goes round the processes, and moves the next one that is enabled.
struct RoundRobin;

impl<A: Algorithm> Strategy<A> for RoundRobin {
    /// Whose turn it is.
    type Memory = usize;

    fn name(&self) -> String {
        "round robin".into()
    }

    fn choose(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        enabled: &[u32],
        turn: &mut usize,
        _: &mut impl Coin,
    ) -> Result<Vec<(usize, Action)>, Fault> {
        let n = configuration.len();
        let next = enabled.iter().map(|&p| p as usize).min_by_key(|p| (p + n - *turn) % n);
        let p = next.expect("some process is enabled");
        *turn = (p + 1) % n;
        Ok(vec![(p, algorithm.enabled(configuration, p)?[0])])
    }
}

const COLORING: &str = "
    var color: 0..2
    def conflict = any(q in neighbors: q.color == color)
    rule redraw: conflict -> color := random 0..2
    legitimate all(p in processes: not p.conflict)
";

fn main() -> Result<(), Error> {
    let (watch, daemon) = (Watch::default(), Daemon::Central);
    let problem = Problem::new(Source::new("mine.stab", COLORING), "ring:5").with_daemon(daemon);
    let mut options = Options::default();
    options.exact = true;

    let instance = problem.instance()?;
    let algorithm = instance.roomy();
    let start = algorithm.read_all(&vec![vec![0.into()]; 5]).map_err(Error::Input)?;
    let steps = steps_under(&algorithm, daemon, &RoundRobin, &start, &options, &watch)?;
    let steps = steps.expect("it converges");
    let worst = problem.check(&options, &watch)?.result.worst.expect("it converges");
    let [exact, bound] = [&steps, &worst].map(|steps| steps.exact.clone().expect("it is exact"));
    println!("Round robin takes {exact} steps, and the worst central daemon {bound}.");
    assert!(exact < bound);

    let simulation =
        Simulation::new(&algorithm, daemon, Some(start), &sim::Options::default(), &watch)?;
    let runs = simulation.under(&RoundRobin).runs(0..10_000)?;
    let sample = Summary::new(&runs).steps.expect("they converged");
    let stderr = sample.stderr.expect("there are many runs");
    println!("10,000 runs take {:.2} steps, with a standard error of {stderr:.2}.", sample.mean);
    assert!((sample.mean - steps.upper).abs() < 5.0 * stderr);
    Ok(())
}
