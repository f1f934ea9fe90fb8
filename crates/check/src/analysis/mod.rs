//! The questions beyond convergence, each on what an engine has explored.

mod boundedness;
mod claims;
mod ensures;
mod exclusion;
pub(crate) mod horizon;
mod longest;
mod potential;
mod recurrence;
mod service;
pub(crate) mod strategy;
mod vacuity;

use restab_core::{Counterexample, Failure, Outcome, Property, Verdicts};

use self::{exclusion::Critical, service::Service};
use crate::{
    Best, Error, MeanService, Report,
    code::Code,
    counterexample::Concretizer,
    engine::Answer,
    explicit::{Findings, expectation::expected},
    question::{Figure, Question},
    solve::{Objective, Solution},
    space::Space,
};

/// Decides the rest of the question on the states of an answer. `engines` tells how that was found.
pub(crate) fn report<C: Code>(
    space: &Space<C>,
    question: &Question,
    mut answer: Answer<C>,
    engines: Vec<String>,
) -> Result<Report, Error> {
    let mut counterexamples = std::mem::take(&mut answer.findings.counterexamples);
    let Answer { index, findings, worst, .. } = &answer;
    let model = space.model;
    let mdp = findings.stored.as_ref().map(|stored| &stored.0);
    let concretizer = Concretizer { space, index, mdp };

    counterexamples.extend(broken_promises(&concretizer, question, findings)?);
    let claims = claims::judge(&concretizer, question, &answer, &mut counterexamples)?;
    let service = service(&concretizer, question, findings, &mut counterexamples)?;
    let verdicts = Verdicts::new(question.properties.clone(), &counterexamples, &Outcome::Holds);

    let curve =
        question.within().zip(findings.stored.as_ref()).map(|(steps, (mdp, components))| {
            horizon::local_convergence(mdp, components, steps, question.exact, space.budget)
        });
    let boundedness = question.wants(Figure::Boundedness);
    let from_anywhere = u128::from(answer.configurations) == space.configurations;
    let local_states = model.sizes.iter().copied().max().filter(|_| !model.is_truncated);
    let mut report = Report {
        daemon: question.daemon,
        target: model.specification.kind,
        configurations: answer.configurations,
        from_anywhere,
        converges: findings.converges,
        certain: findings.certain,
        deadlock: counterexamples.iter().any(|found| found.failure == Failure::Deadlock),
        self_stabilizing: from_anywhere && findings.converges && verdicts.closure == Some(true),
        verdicts,
        claims,
        cost: question.cost,
        worst: worst.as_ref().map(|worst| worst.greatest.clone()),
        variables: model.variables(),
        worst_start: worst.as_ref().map(|worst| model.show_all(&worst.start)),
        mean: worst.as_ref().map(|worst| worst.mean.clone()),
        best: best(&concretizer, question, &answer)?,
        service_steps: service.steps,
        mean_service: service.mean,
        local_convergence: curve.transpose()?,
        boundedness: boundedness
            .then(|| boundedness::boundedness(space, index, &findings.target))
            .transpose()?,
        local_states,
        bits_per_process: local_states.map(|states| states.next_power_of_two().ilog2()),
        warnings: vacuity::warnings(space, &answer)?,
        witness: None,
        counterexamples,
        states: answer.states,
        symmetries: space.symmetries,
        engines,
    };
    if let Some(worst) = &findings.worst {
        let witness = || concretizer.witness(findings, worst, question.cost);
        if question.wants(Figure::Witness) {
            report.witness = Some(witness()?);
        } else if question.wants(Figure::CheapWitness) && report.lacks_cheap_witness() {
            // The report is whole without it, so only a stop is an error.
            report.witness = witness().ok();
            space.budget.watch.check()?;
        }
    }
    Ok(report)
}

/// The counterexamples to the properties that come with no figure.
fn broken_promises<C: Code>(
    concretizer: &Concretizer<C>,
    question: &Question,
    Findings { target, stored, .. }: &Findings,
) -> Result<Vec<Counterexample>, Error> {
    let mut found = Vec::new();
    if question.asks(Property::Ensures) {
        found.extend(ensures::refute(concretizer, target)?);
    }
    if question.asks(Property::Recurrence) {
        for set in 0..concretizer.space.model.specification.recurs.len() {
            found.extend(recurrence::refute(concretizer, target, set)?);
        }
    }
    if question.asks(Property::Potential) {
        let (mdp, components) = stored.as_ref().expect("the question needs the transitions");
        found.extend(potential::refute(concretizer, mdp, components)?);
    }
    Ok(found)
}

#[derive(Default)]
struct ServiceTimes {
    steps: Option<u64>,
    mean: Option<Option<MeanService>>,
}

/// Exclusion and starvation, with the figures that come along.
fn service<C: Code>(
    concretizer: &Concretizer<C>,
    question: &Question,
    Findings { target, .. }: &Findings,
    counterexamples: &mut Vec<Counterexample>,
) -> Result<ServiceTimes, Error> {
    let critical = concretizer.space.model.specification.critical;
    let Some(term) = critical.filter(|_| question.asks(Property::Exclusion)) else {
        return Ok(ServiceTimes::default());
    };
    let critical = Critical::new(concretizer, target, term)?;
    counterexamples.extend(critical.crowding(concretizer)?);
    if !question.asks(Property::NoStarvation) {
        return Ok(ServiceTimes::default());
    }
    let service = Service::new(concretizer, target, critical)?;
    let (steps, starvation) = service.sure()?;
    counterexamples.extend(starvation);
    let mean = question.wants(Figure::MeanService).then(|| service.mean(question.exact));
    Ok(ServiceTimes { steps, mean: mean.transpose()? })
}

fn best<C: Code>(
    concretizer: &Concretizer<C>,
    question: &Question,
    Answer { findings, weights, .. }: &Answer<C>,
) -> Result<Option<Best>, Error> {
    let Some((mdp, components)) = findings.stored.as_ref().filter(|_| question.wants(Figure::Best))
    else {
        return Ok(None);
    };
    let space = concretizer.space;
    let objective =
        Objective { least: true, exact: question.exact, weights, ..Objective::default() };
    let found = |solution: Solution| Best {
        best_start: Some(space.model.show_all(&space.digits(concretizer.start(solution.start)))),
        best: Some(solution.greatest),
        best_mean: Some(solution.mean),
    };
    Ok(Some(expected(mdp, components, objective, space.budget)?.map(found).unwrap_or_default()))
}
