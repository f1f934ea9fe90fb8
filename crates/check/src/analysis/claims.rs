//! `claim`: bounds on the worst expected cost.

use restab_core::{Claim, Counterexample};

use super::longest::longest;
use crate::{
    ClaimVerdict, Error, Interval,
    code::Code,
    counterexample::Concretizer,
    engine::Answer,
    explicit::expectation::expected,
    question::Question,
    solve::{Objective, first_greatest},
    space::StateId,
};

/// The verdicts on the claims about this cost. A run is given for those that fail though all converges.
pub(crate) fn judge<C: Code>(
    concretizer: &Concretizer<C>,
    question: &Question,
    Answer { findings, worst, .. }: &Answer<C>,
    counterexamples: &mut Vec<Counterexample>,
) -> Result<Vec<ClaimVerdict>, Error> {
    let budget = concretizer.space.budget;
    let claims = question.claims(concretizer.space.model.specification);
    let Some((mdp, components)) = findings.stored.as_ref().filter(|_| findings.converges) else {
        return Ok(claims.map(|claim| ClaimVerdict::new(claim, None)).collect());
    };
    let mut worst = worst.as_ref().map(|worst| worst.greatest.clone());
    let is_open = |worst: &Interval, claim: &Claim| {
        worst.contains(&claim.bound) && worst.ends()[1] != claim.bound
    };
    if claims.clone().any(|claim| worst.as_ref().is_some_and(|worst| is_open(worst, claim))) {
        let objective = Objective { exact: true, ..Objective::default() };
        worst = expected(mdp, components, objective, budget)?.map(|worst| worst.greatest);
    }
    let mut verdicts = Vec::new();
    for claim in claims {
        verdicts.push(ClaimVerdict::new(claim, worst.clone()));
        if verdicts[verdicts.len() - 1].holds {
            continue;
        }
        counterexamples.push(match &findings.worst {
            Some(worst) => concretizer.excess(claim, worst.start, &worst.values)?,
            None => {
                let onward = |state: usize| {
                    mdp.successors(state as StateId).filter(move |_| !mdp.target[state])
                };
                let lengths = longest(
                    mdp.states(),
                    |state| onward(state).map(|to| (to as usize, 1)),
                    |_| Some(0),
                    budget,
                )?
                .0;
                let values: Vec<_> =
                    lengths.into_iter().map(|length| f64::from(length.unwrap_or(0))).collect();
                concretizer.excess(
                    claim,
                    first_greatest(&values[..mdp.starts]) as StateId,
                    &values,
                )?
            }
        });
    }
    Ok(verdicts)
}
