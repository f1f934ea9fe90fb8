//! What to try after a check is refused. Each change that is named has been forecast to fit.

use std::time::Duration;

use bytesize::ByteSize;
use restab_check::{Options, Use, default_memory};
use restab_core::{Limit, Watch};
use restab_graph::Family;
use restab_problem::{Error, Graph, Problem, limits::within};
use restab_sim::MAX_TRACE;

/// For all forecasts together.
const PATIENCE: Duration = Duration::from_secs(2);

/// Past this, no family has a member that the checker takes.
const MOST_SIZE: u32 = 128;

pub(super) fn after_refusal(problem: &Problem, options: &Options) -> Vec<String> {
    if !problem.source.is_finite() {
        return Vec::new();
    }
    let forecasts =
        within(Some(PATIENCE), &Watch::default(), |watch| changes(problem, options, watch));
    let mut advice = forecasts.map_or_else(|_| Vec::new(), |(changes, _)| changes);
    let can_search = problem.scope.init.is_none()
        && problem.graph.nodes().is_none_or(|nodes| nodes as u64 <= MAX_TRACE);
    advice.push(match can_search {
        true => "at this size, `--search 30s` hunts for bad runs, and `restab simulate` samples typical ones",
        false => "at this size, `restab simulate` samples typical runs",
    }.to_owned());
    advice
}

fn changes(problem: &Problem, options: &Options, watch: &Watch) -> Vec<String> {
    let fits = |options: &Options| forecast(problem, options, watch) == Some(true);
    // A forecast that sees nothing wrong with this check says nothing about a change to it.
    if problem.scope.init.is_some() || forecast(problem, options, watch) != Some(false) {
        return Vec::new();
    }
    let mut changes = Vec::new();
    let mut symmetric = options.clone();
    symmetric.symmetry = Use::WhereItPays;
    if options.symmetry == Use::Never && fits(&symmetric) {
        changes.push("it should fit without --no-symmetry".to_owned());
    }
    let mut roomy = options.clone();
    if roomy.memory.take().is_some() && fits(&roomy) {
        let free = ByteSize(default_memory());
        changes.push(format!("it should fit without --memory, in the {free} that are free"));
    }
    let mut families = [problem.graph.origin().0, "ring:999", "path:999"].into_iter();
    let largest = families.find_map(|name| largest_that_fits(name, problem, options, watch));
    changes.extend(largest.map(|name| format!("a smaller network, such as {name}, should fit")));
    changes
}

/// Of the members of a family with fewer nodes than the problem has.
fn largest_that_fits(
    name: &str,
    problem: &Problem,
    options: &Options,
    watch: &Watch,
) -> Option<String> {
    name.parse::<Family>().ok()?;
    let nodes = problem.graph.nodes().or_else(|| Some(problem.graph.network().ok()?.nodes()))?;
    let mut largest = None;
    for size in 2..=MOST_SIZE {
        let graph = Graph::from(shrunk(name, size)?);
        if graph.nodes().is_some_and(|smaller| smaller >= nodes) || watch.check().is_err() {
            break;
        }
        let smaller = problem.clone().with_graph(graph);
        match forecast(&smaller, options, watch) {
            Some(true) => largest = Some(smaller.graph.name().to_owned()),
            Some(false) => break,
            None => {}
        }
    }
    largest
}

/// The name with no size above this. What follows a comma is no size.
fn shrunk(name: &str, most: u32) -> Option<String> {
    let (family, arguments) = name.split_once(':').filter(|parts| parts.0 != "graph6")?;
    let (sizes, rest) = arguments.split_at(arguments.find(',').unwrap_or(arguments.len()));
    let capped = |size: &str| Some(size.parse::<u32>().ok()?.min(most).to_string());
    let sizes: Vec<_> = sizes.split('x').map(capped).collect::<Option<_>>()?;
    Some(format!("{family}:{}{rest}", sizes.join("x")))
}

/// Whether the check fits. `None` if it is no valid problem, or if the time is up.
fn forecast(problem: &Problem, options: &Options, watch: &Watch) -> Option<bool> {
    let mut options = options.clone();
    options.only_forecast = true;
    match problem.check(&options, watch) {
        Err(Error::Limit(Limit::Stopped)) => watch.check().ok().map(|()| true),
        Err(Error::Limit(Limit::TooLarge(_))) => Some(false),
        _ => None,
    }
}
