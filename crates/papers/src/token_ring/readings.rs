//! The algorithms as they are printed or could be read, each made by an edit of the built-in text.

use restab_check::{Options, Report};
use restab_core::{Algorithm, Evaluate, Finite, Watch};
use restab_problem::{Error, Problem, Source};

use super::{CROSSED, SYNC, at_most, correct, fair_token};
use crate::claim::{Claim, check_each, list, ring};

/// Algorithm 4.3 with its three rules written out, as in the paper.
const WRITTEN_OUT: &str = "
network ring
const m = min(d in 2..n+1 where n % d != 0: d)
const top = 2*n - 1
var t: 0..m-1
var wait: 0..top
var f: 0..m-1
def privileged = t != (left.t + 1) % m
def fair = f != (left.f + 1) % m
rule linger: fair and privileged and wait < top -> {
    f := (left.f + 1) % m;
    choose { 1/2: wait := top | 1/2: wait := wait + 1 }
}
rule pass: fair and privileged and wait == top -> {
    f := (left.f + 1) % m;
    t := (left.t + 1) % m;
    choose { 1/2: skip | 1/2: wait := random 0..top }
}
rule turn: fair and not privileged -> f := (left.f + 1) % m
legitimate count(p in processes: p.privileged) == 1
";

pub(super) fn claims(watch: &Watch) -> Result<[Claim; 6], Error> {
    let sync = Source::find(SYNC)?.text;
    let plain = Options::default();
    let toss = "choose { 1/2: signal := go | 1/2: t := (left.t + 1) % m }";
    let never =
        check_each(2..=6, edited(&sync, toss, "signal := random {wait, go}"), &plain, watch)?;
    let never = never.iter().map(|report| report.service_steps);
    let always = "{ t := (left.t + 1) % m; signal := random {wait, go} }";
    let stabilizes = |name, says, largest, problem| {
        let reports = check_each(2..=largest, problem, &plain, watch)?;
        let outcome = |(n, report): (u64, &Report)| match report {
            report if report.closure == Some(false) => format!("not closed at {n}"),
            Report { converges: false, .. } => format!("diverges at {n}"),
            _ => format!("stabilizes at {n}"),
        };
        let computed = list((2..).zip(&reports).map(outcome));
        let sizes = format!("n = 2..{largest}");
        Ok::<_, Error>(Claim::new(name, says, computed, &sizes, reports.iter().all(correct)))
    };
    Ok([
        crossover()?,
        stabilizes(
            "Passing as printed",
            "4.1 stabilizes if a process passes by t := t + 1",
            6,
            edited(&sync, "t := (left.t + 1)", "t := (t + 1)"),
        )?,
        fair_token(
            "Fair token as printed",
            "it is (n-1)-bounded if a process passes by f := f + 1",
            edited(&Source::find("fair-token")?.text, "f := (left.f + 1)", "f := (f + 1)"),
            watch,
        )?,
        stabilizes(
            "Privilege as printed",
            "4.3 stabilizes if the privilege compares t with f",
            3,
            edited(WRITTEN_OUT, "t != (left.t + 1)", "t != (f + 1)"),
        )?,
        stabilizes(
            "Always passing",
            "(a reading) 4.1 stabilizes if its first rule always passes",
            6,
            edited(&sync, toss, always),
        )?,
        at_most(
            "Never passing",
            "(a reading) 4.1 serves within 2n steps if its first rule never passes",
            "n = 2..6",
            never,
            (2..).map(|n| 2 * n),
        ),
    ])
}

fn on_ring(text: &str, n: u64) -> Problem {
    Problem::new(Source::new("reading.stab", text), format!("ring:{n}"))
}

fn edited(text: &str, old: &str, new: &str) -> impl Fn(u64) -> Result<Problem, Error> + use<> {
    assert!(text.contains(old), "the algorithm no longer has `{old}`");
    let text = text.replace(old, new);
    move |n| Ok(on_ring(&text, n))
}

/// A move depends only on the states of the process and of its left neighbor.
fn crossover() -> Result<Claim, Error> {
    let mut pairs = 0;
    let mut differences = 0;
    for n in 2..=5 {
        let instances = [ring(CROSSED, n)?.instance()?, on_ring(WRITTEN_OUT, n).instance()?];
        let both = instances.each_ref().map(|instance| instance.roomy());
        let mut states = vec![Vec::new()];
        for domain in both[0].domains(0) {
            let with = |value| states.iter().map(move |state| [&state[..], &[value]].concat());
            states = (0..domain.size(2)).flat_map(with).collect();
        }
        for (left, own) in states.iter().flat_map(|left| states.iter().map(move |own| (left, own)))
        {
            let [crossed, written] = both.each_ref().map(|algorithm| {
                let state = |p| algorithm.pack(p, if p == 0 { left } else { own });
                let from: Vec<_> = (0..n as usize).map(state).collect();
                let fire = |action| algorithm.successors(&from, &[(1, action)]);
                algorithm.enabled(&from, 1)?.into_iter().map(fire).collect::<Result<Vec<_>, _>>()
            });
            pairs += 1;
            differences += u64::from(crossed? != written?);
        }
    }
    Ok(Claim::new(
        "Definition 4.1",
        "4.3 is the crossover of 4.2 and the fair token",
        format!(
            "their moves differ for {differences} of {pairs} states of a process and its neighbor"
        ),
        "n = 2..5",
        differences == 0,
    ))
}
