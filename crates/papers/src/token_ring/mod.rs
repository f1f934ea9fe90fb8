//! The claims of Datta, Gradinariu and Tixeuil.

mod growth;
mod readings;
mod service;

use restab_check::{Options, Report};
use restab_core::{Daemon, Watch};
use restab_problem::{Error, Problem};

use crate::claim::{Claim, check_each, list, ring, rings};

const WEAK: &str = "token-mutex-weak";
const SYNC: &str = "token-mutex-sync";
const BOUNDED: &str = "token-mutex-bounded";
const CROSSED: &str = "token-mutex";

/// Each is n and k.
const BOUNDED_CASES: [(u64, u64); 6] = [(2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (4, 1)];
const BOUNDED_SIZES: &str = "n = 2 (k <= 3), 3 (k <= 2), 4 (k = 1)";

pub(super) fn claims(watch: &Watch) -> Result<Vec<Claim>, Error> {
    let mut options = Options::default();
    options.within = Some(0);
    let sync = &check_each(2..=7, |n| ring(SYNC, n), &options, watch)?;
    let bounded = &check_each(BOUNDED_CASES, with_k, &options, watch)?;
    let crossed = &check_each(2..=3, |n| ring(CROSSED, n), &options, watch)?;
    let mut claims = vec![
        Claim::of_all(
            "Theorem 4.1",
            "4.1 stabilizes under the synchronous daemon",
            "n = 2..7",
            sync,
            correct,
        ),
        Claim::for_every_size(
            "Theorem 4.1 at fixed m",
            "the same, wherever m does not divide n",
            "for every n, with m = 2 or 3",
            [rings(SYNC)?.with_parameter("m", 2), rings(SYNC)?.with_parameter("m", 3)],
            watch,
        )?,
        Claim::of_all(
            "Theorem 4.2",
            "4.2 stabilizes under a k-bounded daemon",
            BOUNDED_SIZES,
            bounded,
            correct,
        ),
        Claim::of_all(
            "Theorem 4.3",
            "4.3 stabilizes under the distributed daemon",
            "n = 2, 3",
            crossed,
            correct,
        ),
        at_most(
            "Local convergence of 4.1",
            "it has a chance within 5n^2 steps",
            "n = 2..7",
            sync.iter().map(least_steps),
            (2..).map(|n| 5 * n * n),
        ),
        at_most(
            "Local convergence of 4.2",
            "it has a chance within (2k+2)^2 n^2 steps",
            BOUNDED_SIZES,
            bounded.iter().map(least_steps),
            BOUNDED_CASES.map(|(n, k)| ((2 * k + 2) * n).pow(2)),
        ),
        fair_token("Fair token", "it is (n-1)-bounded", |n| ring("fair-token", n), watch)?,
    ];
    claims.extend(other_daemons(watch)?);
    claims.extend(service::claims(sync, bounded, watch)?);
    claims.extend(growth::claims(bounded, watch)?);
    claims.extend(readings::claims(watch)?);
    Ok(claims)
}

fn correct(report: &Report) -> bool {
    report.self_stabilizing && report.holds()
}

fn least_steps(report: &Report) -> Option<u64> {
    report.local_convergence.as_ref()?.least_steps
}

fn privileges(count: u64, mut problem: Problem) -> Problem {
    problem.scope.from = Some(format!("count(p in processes: p.privileged) == {count}"));
    problem
}

fn with_k((n, k): (u64, u64)) -> Result<Problem, Error> {
    Ok(ring(BOUNDED, n)?.with_parameter("k", k))
}

fn at_most(
    name: &str,
    says: &str,
    sizes: &str,
    figures: impl Iterator<Item = Option<u64>> + Clone,
    bounds: impl IntoIterator<Item = u64>,
) -> Claim {
    let holds =
        figures.clone().zip(bounds).all(|(figure, bound)| figure.is_some_and(|f| f <= bound));
    let show =
        |figure: Option<u64>| figure.map_or_else(|| "unbounded".to_owned(), |f| f.to_string());
    Claim::new(name, says, list(figures.map(show)), sizes, holds)
}

fn fair_token(
    name: &str,
    says: &str,
    problem: impl Fn(u64) -> Result<Problem, Error>,
    watch: &Watch,
) -> Result<Claim, Error> {
    let mut options = Options::default();
    options.boundedness = true;
    let reports = check_each(2..=6, problem, &options, watch)?;
    let moves = reports.iter().map(|report| report.boundedness?.while_idle.map(u64::from));
    Ok(at_most(name, says, "n = 2..6", moves, 1..))
}

/// What the paper's assumptions on the daemon and on k are needed for.
fn other_daemons(watch: &Watch) -> Result<[Claim; 3], Error> {
    let plain = Options::default();
    let from_two = |(name, n, daemon)| Ok(privileges(2, ring(name, n)?.with_daemon(daemon)));
    let unfair = [WEAK, SYNC, BOUNDED].map(|name| (name, 4, Daemon::Central));
    let unfair = unfair.into_iter().chain([(BOUNDED, 2, Daemon::Distributed)]);
    let looser = [(SYNC, 4, Daemon::Bounded(1)), (BOUNDED, 4, Daemon::Bounded(2))];
    let one_bit =
        check_each(2..=5, |n| Ok(ring(CROSSED, n)?.with_parameter("k", 0)), &plain, watch)?;
    let mut without_k = Claim::of_all(
        "4.3 with k = 0",
        "(not in the paper) it stabilizes all the same",
        "n = 2..5",
        &one_bit,
        correct,
    );
    without_k.computed +=
        &format!(", with sure service {}", list(one_bit.iter().flat_map(|r| r.service_steps)));
    Ok([
        Claim::of_all(
            "Without the fair token",
            "an unfair daemon can keep two privileges apart",
            "n = 4 (weak, 4.1 and 4.2, central), 2 (4.2, distributed)",
            &check_each(unfair, from_two, &plain, watch)?,
            |report| !report.converges,
        ),
        Claim::of_all(
            "A looser daemon",
            "(not in the paper) 1-bounded defeats 4.1, and (k+1)-bounded defeats 4.2",
            "n = 4, k = 1",
            &check_each(looser, from_two, &plain, watch)?,
            |report| !report.converges,
        ),
        without_k,
    ])
}
