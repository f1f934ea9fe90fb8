//! The pages of a check, and of one over many networks.

use restab_check::{Options, Report, Warning, Witness};
use restab_core::{Limit, Watch};

use super::{
    Page,
    chart::Chart,
    markup::{Markup, Outcome},
    runs::Stage,
};
use crate::{
    Answer, Case, Error, Problem, Survey,
    text::{self, Block, STRONG, styled},
};

/// Up to so many states, the check is made again for the sake of its worst-case daemon.
const MOST_STATES: usize = 5_000_000;

/// With coins, that daemon may need a decision for each configuration, whatever the symmetry.
const MOST_DECISIONS: usize = 200_000;

/// Of the curve of the probability to have converged.
const MOST_POINTS: usize = 500;

impl Page {
    /// The verdicts of [`Problem::check`], with each counterexample or else a worst run.
    pub fn check(problem: &Problem, answer: &Answer<Report>, watch: &Watch) -> Result<Self, Error> {
        let mut body = Markup::new(Outcome::of(answer.result.holds()));
        instance(&mut body, Some(problem), answer, watch)?;
        Ok(Self::new(body, [problem.source.clone()]))
    }

    /// What [`Problem::survey`] found, with the instance that fails or else the slowest.
    pub fn survey(problem: &Problem, survey: &Survey, watch: &Watch) -> Result<Self, Error> {
        let mut body = Markup::new(survey.holds.map_or(Outcome::Open, Outcome::of));
        body.blocks(text::survey::findings(survey));
        body.blocks(text::survey::omissions(survey));
        warn(&mut body, &survey.warnings);
        let sizes = survey.sizes.iter().filter_map(|size| Some((size.nodes, size.worst.as_ref()?)));
        if survey.failure.is_none() && sizes.clone().count() > 1 {
            body.section("Growth");
            body.figure(
                "charts",
                &[Chart::proved("nodes", &format!("worst {}", survey.cost), sizes)],
            );
        }
        if let Some(Case { answer, problem, .. }) =
            survey.failure.as_ref().or(survey.worst_instance.as_ref())
        {
            instance(&mut body, problem.as_ref(), answer, watch)?;
        }
        Ok(Self::new(body, [problem.source.clone()]))
    }
}

fn warn(body: &mut Markup, warnings: &[Warning]) {
    for warning in warnings {
        body.paragraph(&format!("{} {warning}.", styled(STRONG, "Warning:")));
    }
}

/// Without the problem, which a case loses in JSON, no run can be played.
fn instance(
    body: &mut Markup,
    problem: Option<&Problem>,
    answer: &Answer<Report>,
    watch: &Watch,
) -> Result<(), Error> {
    let report = &answer.result;
    body.blocks(text::check::verdicts(answer));
    warn(body, &report.warnings);
    if let Some(problem) = problem {
        let stage = Stage::new(problem, watch)?;
        stage.counterexamples(body, &report.counterexamples)?;
        match &report.worst_start {
            _ if !report.holds() => {}
            Some(start) => {
                stage.worst(body, &report.variables, start, witness(problem, report, watch)?)?
            }
            None => {
                body.section("A sampled run");
                stage.example(body, problem.scope.init.clone(), None)?;
            }
        }
    } else {
        let story = |found| text::counterexample::story(&answer.setting.names, found).sentence;
        body.blocks(report.counterexamples.iter().map(story).map(Block::Paragraph));
    }
    if let Some(curve) = &report.local_convergence {
        let [sentence, table] = text::check::curve(curve);
        body.section("Convergence step by step");
        body.blocks([sentence]);
        let stride = curve.probabilities.len().div_ceil(MOST_POINTS).max(1);
        let points = curve.probabilities.iter().enumerate().step_by(stride);
        body.figure("charts", &[Chart::proved("steps", "least probability of the target", points)]);
        body.folded("The values", [table]);
    }
    Ok(())
}

/// The worst-case daemon, where one is to be had cheaply.
fn witness(problem: &Problem, report: &Report, watch: &Watch) -> Result<Option<Witness>, Error> {
    let cheap = match report.certain {
        true => report.states <= MOST_STATES,
        false => report.states.saturating_mul(report.symmetries) <= MOST_DECISIONS,
    };
    if report.witness.is_some() || report.daemon.is_random() || !cheap {
        return Ok(report.witness.clone());
    }
    let mut options = Options::default();
    (options.cost, options.witness) = (report.cost, true);
    match problem.check(&options, watch) {
        Err(error @ Error::Limit(Limit::Stopped)) => Err(error),
        again => Ok(again.ok().and_then(|answer| answer.result.witness)),
    }
}
