//! `claim`: bounds on the worst expected cost.

use restab_core::{Claim, Counterexample};

use super::longest::longest;
use crate::{
    ClaimVerdict, Cost, Error, Interval,
    counterexample::Lifter,
    explicit::expectation::expected,
    report::Findings,
    solve::{Question, first_greatest},
    space::{Code, StateId},
};

/// The verdicts on the claims about this cost. A run is given for those that fail though all converges.
pub(crate) fn judge<C: Code>(
    lifter: &Lifter<C>,
    findings: &Findings,
    cost: Cost,
    counterexamples: &mut Vec<Counterexample>,
) -> Result<Vec<ClaimVerdict>, Error> {
    let (budget, claims) = (lifter.space.budget, &lifter.space.model.specification.claims);
    let claims = claims.iter().filter(|claim| claim.cost == cost);
    let Some((arena, components)) = findings.stored.as_ref().filter(|_| findings.converges) else {
        return Ok(claims.map(|claim| ClaimVerdict::new(claim, None)).collect());
    };
    let mut worst = findings.worst.as_ref().map(|worst| worst.greatest.clone());
    let is_open = |worst: &Interval, claim: &Claim| {
        worst.contains(&claim.bound) && worst.ends()[1] != claim.bound
    };
    if claims.clone().any(|claim| worst.as_ref().is_some_and(|worst| is_open(worst, claim))) {
        let question = Question { exact: true, ..Question::default() };
        worst = expected(arena, components, question, budget)?.map(|worst| worst.greatest);
    }
    let mut verdicts = Vec::new();
    for claim in claims {
        verdicts.push(ClaimVerdict::new(claim, worst.clone()));
        if verdicts[verdicts.len() - 1].holds {
            continue;
        }
        counterexamples.push(match &findings.worst {
            Some(worst) => lifter.excess(claim, worst.start, &worst.values)?,
            None => {
                let onward = |state: usize| {
                    arena.successors(state as StateId).filter(move |_| !arena.target[state])
                };
                let lengths = longest(
                    arena.states(),
                    |state| onward(state).map(|to| (to as usize, 1)),
                    |_| Some(0),
                    budget,
                )?
                .0;
                let values: Vec<_> =
                    lengths.into_iter().map(|length| f64::from(length.unwrap_or(0))).collect();
                lifter.excess(claim, first_greatest(&values[..arena.starts]) as StateId, &values)?
            }
        });
    }
    Ok(verdicts)
}
