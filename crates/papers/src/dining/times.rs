//! The paper's formulas for the malicious scheduler.

use restab_core::{Algorithm, Evaluate, Fraction, Watch};
use restab_problem::Error;

use super::{
    Alphabet,
    Letter::*,
    malicious::{is_line, line, mover, steps, steps_to_end},
    worst_from,
};
use crate::claim::{Claim, list, ring};

use std::collections::{BTreeSet, HashSet};

/// The expected steps to the end with a waiter at each place i, for its right or its left fork.
struct Times {
    n: usize,
    r: Vec<Fraction>,
    l: Vec<Fraction>,
}

impl Times {
    fn new(n: usize, watch: &Watch) -> Result<Self, Error> {
        let times = |waiter| {
            let inner = (1..n - 1).map(|i| steps_to_end(&line(n, i, waiter), watch));
            [Ok(Fraction::ZERO)].into_iter().chain(inner).collect::<Result<_, _>>()
        };
        Ok(Self { n, r: times(WR)?, l: times(WL)? })
    }
}

fn m(n: usize) -> i64 {
    (n as i64 - 1) / 2
}

fn c(n: usize) -> i64 {
    4 - n as i64 % 2
}

/// The paper's r(i) for i < m.
fn printed(m: i64, i: i64) -> Fraction {
    (8 * (3 * (1 << (m - 1)) + 5 * m - 6 - i)).into()
}

pub(super) fn claims(watch: &Watch) -> Result<Vec<Claim>, Error> {
    let mut first = Vec::new();
    let mut second = Vec::new();
    let mut whole = Vec::new();
    for n in 4..=40 {
        first.push(steps(&vec![SR; n], is_line(n - 2, WL), watch)?);
        second.push(steps_to_end(&line(n, n - 2, WL), watch)?);
        whole.push(steps_to_end(&vec![SR; n], watch)?);
    }
    first.dedup();
    let times = (4..=11).map(|n| Times::new(n, watch)).collect::<Result<Vec<_>, _>>()?;
    let wrong = (4..).zip(&second).filter(|&(n, steps)| *steps != printed(m(n), 1)).count();
    let ratios: Vec<_> = (4..)
        .zip(&whole)
        .map(|(n, steps)| steps.to_f64_fast() / (3i64 << (m(n) + 2)) as f64)
        .collect();
    let last = &ratios[ratios.len() - 2..];
    let corrected = (4..).zip(second.iter().zip(&whole)).filter(|&(n, (second, whole))| {
        let scale = c(n) << (m(n) + 2);
        *second == (scale - 24).into() && *whole == (scale - 9).into()
    });
    let corrected = corrected.count();
    let sizes = "n = 4..40";
    Ok(vec![
        Claim::new(
            "From x0 to x1",
            "15 expected steps",
            list(&first),
            sizes,
            first == [Fraction::from(15)],
        ),
        last_rule()?,
        linear_system(&times),
        for_each_line("Mirror symmetry", "r(i) = l(n-1-i)", &times, |t, i| {
            t.r[i] == t.l[t.n - 1 - i]
        }),
        for_each_line(
            "Solution below m",
            "r(i) = 8(3 2^(m-1) + 5m - 6 - i) for i < m",
            &times,
            |t, i| {
                let m = m(t.n);
                let at = i as i64;
                at >= m || t.r[i] == printed(m, at)
            },
        ),
        for_each_line(
            "Solution from m on",
            "r(i) = 8(3(2^(m-1) - 2^(i-m)) - 2m + i + 1) for i >= m",
            &times,
            |t, i| {
                let m = m(t.n);
                let at = i as i64;
                at < m
                    || t.r[i]
                        == (8 * (3 * ((1 << (m - 1)) - (1 << (at - m))) - 2 * m + at + 1)).into()
            },
        ),
        for_each_line(
            "Solution",
            "(our correction) r(i) = 8(c 2^(m-1) - 2 - i) up to h = floor(n/2), and then 8(c(2^(m-1) - 2^(i-h)) - n + 2 + i)",
            &times,
            |t, i| {
                let n = t.n as i64;
                let at = i as i64;
                let rest = if at <= n / 2 { 2 + at } else { (c(t.n) << (at - n / 2)) + n - 2 - at };
                t.r[i] == (8 * ((c(t.n) << (m(t.n) - 1)) - rest)).into()
            },
        ),
        Claim::new(
            "From x1 to the end",
            "8(3 2^(m-1) + 5m - 7) steps, with m = floor((n-1)/2)",
            format!("{}, ..., which differs for {wrong} sizes", list(&second[..6])),
            sizes,
            wrong == 0,
        ),
        Claim::new(
            "Growth from x0",
            "as 3 2^(m+2)",
            format!("that times about {:.3} and {:.3}", last[0], last[1]),
            "n = 39, 40",
            last.iter().all(|ratio| (ratio - 1.0).abs() < 0.01),
        )
        .asymptotic(),
        Claim::new(
            "Times to the end",
            "(our correction) c 2^(m+2) - 9 from x0 and 15 less from x1, with c = 4 - n mod 2",
            format!("true for {corrected} of {} sizes", whole.len()),
            sizes,
            corrected == whole.len(),
        ),
        Claim::new(
            "Lower bound",
            "the expected time is exponential",
            format!(
                "{}, ..., {}, compared with 2^(m+2)",
                list(&whole[..4]),
                whole[whole.len() - 1]
            ),
            sizes,
            ratios.iter().all(|ratio| 3.0 * ratio >= 1.0),
        ),
        worst_daemon(&whole[..3], watch)?,
    ])
}

fn for_each_line(
    name: &str,
    says: &str,
    times: &[Times],
    holds: impl Fn(&Times, usize) -> bool,
) -> Claim {
    let breaks = |t: &&Times| !(1..t.n - 1).all(|i| holds(t, i));
    let wrong: Vec<_> = times.iter().filter(breaks).map(|t| t.n).collect();
    let computed = match wrong[..] {
        [] => "true for every n and i".to_owned(),
        _ => format!("false for n = {}", list(&wrong)),
    };
    Claim::new(name, says, computed, &format!("n = 4..{}", times.len() + 3), wrong.is_empty())
}

/// Puts the true times into the equations as printed.
fn linear_system(times: &[Times]) -> Claim {
    let says = "the times r(i) and l(i) satisfy it, with cases that switch at n - 2";
    let toss = |a: &Fraction, b: &Fraction| Fraction::from(4) + (a + b) / Fraction::from(2);
    for_each_line("Linear system", says, times, |&Times { n, ref r, ref l }, i| {
        let right = || toss(&r[i + 1], if 2 * i >= n - 2 { &l[i + 1] } else { &r[i] });
        let left = || toss(&l[i - 1], if 2 * i <= n - 2 { &r[i - 1] } else { &l[i] });
        (i == n - 2 || r[i] == right()) && (i == 1 || l[i] == left())
    })
}

/// Follows the scheduler in R, where R1 is `take_left` and R2 is `wait_left`.
fn last_rule() -> Result<Claim, Error> {
    let mut rules = BTreeSet::new();
    for n in 4..=11 {
        let instance = ring("dining-original", n as u64)?.instance()?;
        let algorithm = &instance.roomy();
        let alphabet = Alphabet::new(algorithm)?;
        let mut open = vec![vec![SR; n]];
        let mut seen = HashSet::new();
        while let Some(letters) = open.pop() {
            let (Some(p), states) = (mover(&letters), alphabet.states(&letters)) else { continue };
            for action in algorithm.enabled(&states, p)? {
                for (next, _) in algorithm.successors(&states, &[(p, action)])? {
                    let next = alphabet.letters(&next);
                    if next == line(n, n - 2, WL) {
                        rules.insert(algorithm.action_name(action));
                    } else if seen.insert(next.clone()) {
                        open.push(next);
                    }
                }
            }
        }
    }
    let holds = rules.iter().eq(["wait_left"]);
    let says = "it is R2 (wait_left), and not R1 (take_left)";
    Ok(Claim::new("The last move to x1", says, list(rules), "n = 4..11", holds))
}

/// `secured` has the scheduler's times from x0, for n = 4 and on.
fn worst_daemon(secured: &[Fraction], watch: &Watch) -> Result<Claim, Error> {
    let sizes = 4..=secured.len() as u64 + 3;
    let worst = sizes.clone().map(|n| worst_from("SR", ring("dining", n)?, watch));
    let worst = worst.collect::<Result<Vec<_>, _>>()?;
    Ok(Claim::new(
        "The worst daemon",
        "(not in the paper) it delays a meal longer than the malicious one",
        format!("{} steps from x0, against {}", list(&worst), list(secured)),
        &format!("n = 4..{}", sizes.end()),
        worst.iter().zip(secured).all(|(worst, secured)| worst > secured),
    ))
}
