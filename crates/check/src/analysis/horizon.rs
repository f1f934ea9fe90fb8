//! Local convergence: the least probability of reaching the target within so many steps.

use restab_core::{Fraction, in_order};

use crate::{
    Error, Interval, LocalConvergence,
    budget::Budget,
    explicit::{
        attractor::{Attractor, NEVER},
        components::Components,
        mdp::Mdp,
    },
    solve::{
        bellman::Bellman,
        real::{Precision, Real},
    },
};

const MAX_STEPS: u64 = 1_000_000;

/// Each fraction is longer than the one before, so an exact curve grows with the square of its steps.
const MAX_EXACT_STEPS: u64 = 2000;

/// The memory that the points of a curve take, before and after they are made intervals.
pub(crate) fn curve_bytes(steps: u64) -> usize {
    steps.min(MAX_STEPS) as usize * (size_of::<f64>() + size_of::<Interval>())
}

pub(crate) fn local_convergence(
    mdp: &Mdp,
    components: &Components,
    steps: u64,
    exact: bool,
    budget: &Budget,
) -> Result<LocalConvergence, Error> {
    if steps > if exact { MAX_EXACT_STEPS } else { MAX_STEPS } {
        return Err(Error::Options(format!(
            "a curve has at most {MAX_STEPS} steps, or {MAX_EXACT_STEPS} in fractions"
        )));
    }
    budget.reserve(curve_bytes(steps))?;
    let levels = Attractor::new(mdp, &components.order, budget)?.under_every_daemon();
    let least_steps = levels[..mdp.starts]
        .iter()
        .max()
        .filter(|&&level| level != NEVER)
        .map(|&level| u64::from(level));
    let probabilities = if exact {
        curve::<Fraction>(mdp, components, steps, Precision::EXACT, budget)?
            .iter()
            .map(Interval::exactly)
            .collect()
    } else {
        let enclose = |(step, value): (u64, f64)| {
            // Nothing is subtracted, so relative errors only add up. Underflow loses next to nothing.
            let error = value * (step as f64 * mdp.roundings()) * f64::EPSILON * 1.01;
            let lost = if least_steps.is_some_and(|least| step >= least) && mdp.roundings() > 0.0 {
                1e-290
            } else {
                0.0
            };
            Interval::between((value - error - lost).max(0.0), (value + error + lost).min(1.0))
        };
        (0..)
            .zip(curve::<f64>(mdp, components, steps, Precision::DOUBLE, budget)?)
            .map(enclose)
            .collect()
    };
    Ok(LocalConvergence { least_steps, probabilities })
}

/// The least over the starts, for each number of steps from 0 on.
fn curve<R: Real>(
    mdp: &Mdp,
    components: &Components,
    steps: u64,
    precision: Precision,
    budget: &Budget,
) -> Result<Vec<R>, Error> {
    const TASK: usize = 1 << 13;
    let bellman = Bellman::<R>::new(mdp, precision, true, true, budget)?;
    let order = &components.order;
    let least = |a: R, b: R| if b < a { b } else { a };
    let one = R::of(&Fraction::ONE, precision);
    let mut values: Vec<_> =
        mdp.target.iter().map(|&reached| if reached { one.clone() } else { R::ZERO }).collect();
    let mut curve = Vec::new();
    budget.watch.begin("following the curve", Some(steps));
    loop {
        curve.extend(values[..mdp.starts].iter().cloned().reduce(least));
        if curve.len() as u64 > steps {
            return Ok(curve);
        }
        budget.watch.advance(1)?;
        budget.reserve(order.len() * precision.bytes())?;
        let parts = in_order(order.len().div_ceil(TASK), |task| {
            let worst = |&state| {
                mdp.choices(state).map(|choice| bellman.expected(choice, &values)).reduce(least)
            };
            Ok::<Vec<_>, Error>(order[task * TASK..].iter().take(TASK).map(worst).collect())
        })?;
        order
            .iter()
            .zip(parts.into_iter().flatten())
            .for_each(|(&state, value)| values[state as usize] = value.unwrap_or(R::ZERO));
    }
}
