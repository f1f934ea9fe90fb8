//! How the time to stabilize and the space grow with the ring.

use restab_check::{Options, Report};
use restab_core::{Algorithm, Finite, Watch};
use restab_problem::{Batch, Error};

use super::{BOUNDED, BOUNDED_CASES, CROSSED, SYNC, privileges};
use crate::claim::{Claim, list, ring};

pub(super) fn claims(bounded: &[Report], watch: &Watch) -> Result<[Claim; 7], Error> {
    let log_log = |n: f64| n.log2().log2();
    Ok([
        growth("4.1", SYNC, 2, watch)?,
        two_privileges(watch)?,
        growth("4.3", CROSSED, 3, watch)?,
        bounded_growth(bounded),
        space("4.1", SYNC, "O(log log n)", log_log)?,
        space("4.2", BOUNDED, "O(log k + log log n)", log_log)?,
        space("4.3", CROSSED, "O(log n + 2 log log n)", |n| n.log2() + 2.0 * log_log(n))?,
    ])
}

fn growth(name: &str, algorithm: &str, degree: i32, watch: &Watch) -> Result<Claim, Error> {
    let mean = |n| {
        let steps = ring(algorithm, n)?.simulate(&Batch::new(400, 1), watch)?.result.summary.steps;
        Ok::<_, Error>(steps.map_or(f64::INFINITY, |steps| steps.mean))
    };
    let exponent = (mean(101)? / mean(31)?).ln() / (101.0f64 / 31.0).ln();
    let computed = format!("the sampled mean grows as n^{exponent:.1} (an estimate)");
    let holds = exponent < f64::from(degree) + 0.25;
    Ok(Claim::new(
        &format!("Stabilization of {name}"),
        &format!("O(n^{degree}) steps"),
        computed,
        "n = 31, 101, with 400 runs each",
        holds,
    )
    .asymptotic())
}

fn two_privileges(watch: &Watch) -> Result<Claim, Error> {
    let worst = privileges(2, ring(SYNC, 8)?).check(&Options::default(), watch)?.result.worst;
    let steps = worst.map_or(f64::INFINITY, |worst| worst.lower);
    let computed = format!("about {steps:.2} expected steps from 2 privileges, against 64");
    Ok(Claim::new(
        "Merging in 4.1",
        "i privileges take at most i+2 rounds of 2n steps",
        computed,
        "n = 8",
        steps <= 64.0,
    ))
}

fn bounded_growth(reports: &[Report]) -> Claim {
    let scaled = |(&(n, _), report): (&(u64, u64), &Report)| {
        report.worst.as_ref().map_or(f64::INFINITY, |worst| worst.upper) / n.pow(3) as f64
    };
    let ratios: Vec<_> =
        BOUNDED_CASES.iter().zip(reports).filter(|case| case.0.1 == 1).map(scaled).collect();
    let computed = format!(
        "the worst steps over n^3 are about {}",
        list(ratios.iter().map(|ratio| format!("{ratio:.1}")))
    );
    let level = ratios.iter().all(|&ratio| ratio < 10.0 * ratios[0]);
    Claim::new("Stabilization of 4.2", "O(n^3) steps", computed, "n = 2..4, k = 1", level)
        .asymptotic()
}

/// The sizes are the first at which the counters need 5, 7, 9 and 11 values.
fn space(
    name: &str,
    algorithm: &str,
    formula: &str,
    bound: impl Fn(f64) -> f64,
) -> Result<Claim, Error> {
    let mut bits = Vec::new();
    let mut ratios = Vec::new();
    for n in [12, 60, 840, 2520] {
        let instance = ring(algorithm, n)?.instance()?;
        let algorithm = instance.packed::<8>().expect("three small counters fit in a word");
        let degree = algorithm.network().degree(0);
        let states: f64 =
            algorithm.domains(0).iter().map(|domain| domain.size(degree) as f64).product();
        bits.push(states.log2().ceil());
        ratios.push(states.log2().ceil() / bound(n as f64));
    }
    let level = ratios.iter().all(|&ratio| ratio < 1.5 * ratios[0]);
    Ok(Claim::new(
        &format!("Space of {name}"),
        &format!("{formula} bits"),
        format!("{} bits", list(bits)),
        "n = 12, 60, 840, 2520",
        level,
    )
    .asymptotic())
}
