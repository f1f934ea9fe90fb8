//! The last resort for a start: redraw one process after another, and keep what does no harm.

use restab_core::{Algorithm, Predicate};
use restab_graph::Random;

use crate::totals::Total;

/// Leaves the configuration initial if it can.
pub(super) fn repair<A: Algorithm>(algorithm: &A, random: &mut Random, states: &mut [A::State]) {
    let initial = &algorithm.specification().initial;
    let n = states.len();
    let mut totals: Vec<_> =
        initial.terms().into_iter().map(|term| Total::new(algorithm, term, states)).collect();
    let distance = |totals: &[Total], states: &[A::State]| {
        let total =
            |term| totals.iter().find(|total| total.index == term)?.value(algorithm, states).ok();
        distance(initial, true, &total)
    };
    let mut now = distance(&totals, states);
    let mut best = now;
    let mut improved_at = 0;
    for attempt in 0usize.. {
        if now == 0 || attempt > improved_at + 100 * n + 200_000 {
            return;
        }
        let p = attempt % n;
        let mut put = |states: &mut [A::State], state| {
            let old = std::mem::replace(&mut states[p], state);
            for total in &mut totals {
                let readers = total.term.reach().map(|reach| reach.reversed());
                readers.into_iter().for_each(|readers| {
                    readers.visit(algorithm.network(), p, |q| total.refresh(algorithm, states, q));
                });
            }
            (old, distance(&totals, states))
        };
        let (old, after) = put(states, algorithm.initial(p, random));
        now = if after <= now { after } else { put(states, old).1 };
        if now < best {
            best = now;
            improved_at = attempt;
        }
    }
}

/// How far the totals are from making the predicate come out as `wanted`.
fn distance(predicate: &Predicate, wanted: bool, total: &impl Fn(usize) -> Option<i128>) -> i128 {
    const FAULTY: i128 = 1 << 90;
    match predicate {
        Predicate::All(parts) | Predicate::Any(parts) => {
            let distances = parts.iter().map(|part| distance(part, wanted, total));
            if wanted == matches!(predicate, Predicate::All(_)) {
                distances.sum()
            } else {
                distances.min().unwrap_or(1)
            }
        }
        Predicate::Not(part) => distance(part, !wanted, total),
        Predicate::Between { sum, low, high } => {
            let value = sum
                .iter()
                .map(|&(weight, term)| Some(i128::from(weight) * total(term)?))
                .sum::<Option<i128>>();
            value.map_or(FAULTY, |value| {
                let outside = (low - value).max(value - high);
                (if wanted { outside } else { 1 - outside }).max(0)
            })
        }
    }
}
