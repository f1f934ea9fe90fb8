//! The sure and the mean service times.

use restab_check::{Options, Report};
use restab_core::{Daemon, Fraction, Watch};
use restab_problem::{Error, Problem};

use super::{BOUNDED_CASES, BOUNDED_SIZES, CROSSED, SYNC, WEAK, at_most, privileges, with_k};
use crate::claim::{Claim, check_each, exact, list, ring, value};

pub(super) fn claims(
    sync: &[Report],
    bounded: &[Report],
    watch: &Watch,
) -> Result<Vec<Claim>, Error> {
    let crossed =
        check_each(2..=4, |n| Ok(privileges(1, ring(CROSSED, n)?)), &Options::default(), watch)?;
    let weak = check_each(2..=7, |n| ring(WEAK, n), &Options::default(), watch)?;
    let mut claims = vec![
        Claim::of_all("Service of the weak ring", "it has no bound", "n = 2..7", &weak, |r| {
            r.starvation_free == Some(true) && r.service_steps.is_none()
        }),
        at_most(
            "Sure service of 4.1",
            "at most 2n steps",
            "n = 2..7",
            sure(sync),
            (2..).map(|n| 2 * n),
        ),
        at_most(
            "Sure service of 4.2",
            "at most (2k+2)n steps",
            BOUNDED_SIZES,
            sure(bounded),
            BOUNDED_CASES.map(|(n, k)| (2 * k + 2) * n),
        ),
        at_most(
            "Sure service of 4.3",
            "at most n^3 steps",
            "n = 2..4",
            sure(&crossed),
            (2..).map(|n| n * n * n),
        ),
        at_most(
            "Sure service of 4.3",
            "(our correction) at most 3n^3 - n^2 steps",
            "n = 2..4",
            sure(&crossed),
            (2..).map(|n| (3 * n - 1) * n * n),
        ),
    ];
    let formulas: [Formula; 2] =
        [("3n/2", |n| (3 * n, 2)), ("(our correction) 4n/3", |n| (4 * n, 3))];
    claims.extend(mean("4.1", |n| ring(SYNC, n), formulas, watch)?);
    let formulas: [Formula; 2] = [
        ("(2k+3)n/2, with k = 1", |n| (5 * n, 2)),
        ("(our correction) n(2 - (1 - 4^-(k+1))/(k+1)), with k = 1", |n| (49 * n, 32)),
    ];
    claims.extend(mean("4.2", |n| with_k((n, 1)), formulas, watch)?);
    let formulas: [Formula; 2] = [
        ("n^2 (n+1)/2", |n| (n * n * (n + 1), 2)),
        ("(our correction) n^2 + n/4^n", |n| (((n * n) << (2 * n)) + n, 1 << (2 * n))),
    ];
    claims.extend(mean("4.3", |n| ring(CROSSED, n), formulas, watch)?);
    Ok(claims)
}

fn sure(reports: &[Report]) -> impl Iterator<Item = Option<u64>> + Clone {
    reports.iter().map(|report| report.service_steps)
}

/// Its text, and its numerator and denominator for each n.
type Formula = (&'static str, fn(u64) -> (u64, u64));

fn mean(
    name: &str,
    problem: impl Fn(u64) -> Result<Problem, Error>,
    formulas: [Formula; 2],
    watch: &Watch,
) -> Result<[Claim; 2], Error> {
    let mut options = exact();
    options.mean_service = true;
    let reports =
        check_each(2..=3, |n| Ok(problem(n)?.with_daemon(Daemon::Synchronous)), &options, watch)?;
    let greatest = |report: &Report| {
        value(report.mean_service.iter().flatten().next().map(|mean| &mean.greatest))
    };
    let means = reports.iter().map(greatest).collect::<Result<Vec<_>, _>>()?;
    Ok(formulas.map(|(says, formula)| {
        let holds = (2..)
            .map(formula)
            .zip(&means)
            .all(|((above, below), mean)| mean * Fraction::from(below) == Fraction::from(above));
        Claim::new(
            &format!("Mean service of {name}"),
            says,
            list(&means),
            "n = 2, 3, synchronous",
            holds,
        )
    }))
}
