//! One check over many networks, and over the ways to give each its root, ids and ports.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use restab_check::{ClaimVerdict, Interval, Options, Report, Warning};
use restab_core::{Cost, Limit, Watch, in_order};
use restab_graph::{Assignment, Landmarks, MAX_ASSIGNMENTS};
use serde::{Deserialize, Serialize};

use crate::{Answer, Error, Graph, Problem, built::Builder};

/// Instances are checked in parallel, so many at a time.
const BATCH: usize = 256;

/// Which parts of each network to try in every way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Varied {
    pub roots: bool,
    pub ids: bool,
    pub ports: bool,
}

/// A verdict is true if it holds on every instance, false if it fails on one, and else `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Survey {
    pub algorithm: String,
    pub graph: String,
    pub varied: Varied,
    /// What the algorithm reads that was not varied.
    pub reads: Vec<String>,
    pub holds: Option<bool>,
    pub converges: Option<bool>,
    pub closure: Option<bool>,
    pub invariant: Option<bool>,
    pub ensures: Option<bool>,
    pub recurs: Option<bool>,
    pub exclusion: Option<bool>,
    pub starvation_free: Option<bool>,
    /// Those that were checked, and their initial configurations.
    pub instances: u64,
    pub configurations: u64,
    /// Those that `network` or `require` rules out.
    pub refused: u64,
    pub too_large: Vec<TooLarge>,
    /// The smallest instance that fails. None after it is counted.
    pub failure: Option<Case>,
    pub cost: Cost,
    /// Over the instances that were checked. `None` if it is unbounded.
    pub worst: Option<Interval>,
    pub worst_instance: Option<Case>,
    pub sizes: Vec<Size>,
    /// Each where it has the least slack.
    pub claims: Vec<Tightest>,
    /// Those that every instance gave.
    pub warnings: Vec<Warning>,
}

/// One instance with its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    pub command: String,
    #[serde(flatten)]
    pub answer: Answer<Report>,
    #[serde(skip)]
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TooLarge {
    pub graph: String,
    pub cause: String,
}

/// The instances with one number of nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub nodes: usize,
    pub instances: u64,
    pub worst: Option<Interval>,
    pub graph: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tightest {
    #[serde(flatten)]
    pub verdict: ClaimVerdict,
    pub graph: String,
    pub command: String,
}

struct Surveyor<'a> {
    builder: Builder<'a>,
    options: &'a Options,
    watch: &'a Watch,
    queue: Vec<(Graph, Assignment)>,
    survey: Survey,
}

impl Problem {
    /// Checks each network of the graph, smallest first, until one fails.
    pub fn survey(
        &self,
        varied: Varied,
        options: &Options,
        watch: &Watch,
    ) -> Result<Survey, Error> {
        let (builder, mut options) = (self.builder()?, options.clone());
        options.memory.get_or_insert_with(restab_check::default_memory);
        let reads = builder.reads();
        let free = Landmarks {
            root: reads.root && varied.roots,
            ids: reads.ids && varied.ids,
            ports: reads.ports && varied.ports,
            ..Landmarks::default()
        };
        let fixed = Landmarks {
            root: reads.root && !free.root,
            ids: reads.ids && !free.ids,
            ports: reads.ports && !free.ports,
            ..reads
        };
        let survey = Survey {
            algorithm: self.source.name().to_owned(),
            graph: self.graph.name().to_owned(),
            varied,
            reads: crate::problem::assigned(fixed),
            cost: options.cost,
            ..Survey::default()
        };
        let mut surveyor =
            Surveyor { builder, options: &options, watch, queue: Vec::new(), survey };
        watch.begin("instances checked", None);
        for index in self.graph.by_size()? {
            surveyor.enqueue(self.graph.get(index)?, free, fixed)?;
            if surveyor.survey.failure.is_some() {
                break;
            }
        }
        surveyor.flush()?;
        surveyor.survey.conclude()
    }
}

impl Surveyor<'_> {
    fn enqueue(&mut self, graph: Graph, free: Landmarks, fixed: Landmarks) -> Result<(), Error> {
        if let Err(limit) = restab_check::admit(graph.nodes().unwrap_or(0)) {
            return self.pass_over(&graph, limit.to_string());
        }
        let Some(network) = self.builder.orient(&graph.network()?) else {
            self.survey.refused += 1;
            return Ok(());
        };
        let Some(assignments) = network.assignments(free, fixed) else {
            return self.pass_over(
                &graph,
                format!("it has over {MAX_ASSIGNMENTS} orders of ids and ports"),
            );
        };
        for assignment in assignments {
            self.queue.push((graph.clone(), assignment));
            if self.queue.len() == BATCH {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn pass_over(&mut self, graph: &Graph, cause: String) -> Result<(), Error> {
        self.flush()?;
        let skipped = TooLarge { graph: graph.name().to_owned(), cause };
        self.survey.too_large.extend(self.survey.failure.is_none().then_some(skipped));
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        let queue = std::mem::take(&mut self.queue);
        let check = |graph: &Graph| self.builder.check(graph, self.options, &self.watch.quiet());
        let failed = AtomicUsize::new(if self.survey.failure.is_some() { 0 } else { usize::MAX });
        let results = in_order(queue.len(), |at| {
            if at >= failed.load(Relaxed) {
                return Ok(None);
            }
            self.watch.advance(1)?;
            let graph = queue[at].0.assigned(&queue[at].1)?;
            let result = check(&graph);
            if result.as_ref().is_ok_and(|answer| !answer.result.holds()) {
                failed.fetch_min(at, Relaxed);
            }
            Ok::<_, Error>(Some((graph, result)))
        })?;
        for (graph, mut result) in results.into_iter().map_while(|result| result) {
            // Alone, it may fit in the memory that it had to share.
            if let Err(Error::Limit(Limit::TooLarge(_))) = result {
                result = check(&graph);
            }
            let problem = || Problem { graph: graph.clone(), ..self.builder.problem.clone() };
            let command = || self.builder.problem.command(&graph, self.options);
            match result {
                Ok(answer) if !answer.result.holds() => {
                    self.survey.instances += 1;
                    self.survey.configurations += answer.result.configurations;
                    self.survey.failure =
                        Some(Case { command: command(), answer, problem: Some(problem()) });
                    break;
                }
                Ok(answer) => self.survey.add(answer, command, problem),
                Err(Error::Source(error)) if error.is_refusal() => self.survey.refused += 1,
                Err(Error::Limit(Limit::TooLarge(cause))) => {
                    self.survey.too_large.push(TooLarge { graph: graph.name().to_owned(), cause })
                }
                Err(Error::Source(error)) => {
                    return Err(error.noting(format!("to repeat this: {}", command())).into());
                }
                Err(Error::Input(cause)) => {
                    return Err(Error::Input(format!("on {graph}: {cause}")));
                }
                Err(other) => return Err(other),
            }
        }
        Ok(())
    }
}

/// Unbounded is the greatest. The interval that reaches highest holds the greater value too.
fn exceeds(value: &Option<Interval>, other: &Option<Interval>) -> bool {
    other
        .as_ref()
        .is_some_and(|other| value.as_ref().is_none_or(|value| value.ends()[1] > other.ends()[1]))
}

impl Survey {
    fn add(
        &mut self,
        answer: Answer<Report>,
        command: impl Fn() -> String,
        problem: impl Fn() -> Problem,
    ) {
        let (Answer { setting, result: report }, is_first) = (&answer, self.instances == 0);
        self.instances += 1;
        self.configurations += report.configurations;
        if is_first {
            self.warnings.clone_from(&report.warnings);
        }
        self.warnings.retain(|warning| report.warnings.contains(warning));
        let own = || Size {
            nodes: setting.nodes,
            instances: 0,
            worst: report.worst.clone(),
            graph: setting.graph.clone(),
        };
        let mut size = self.sizes.pop_if(|size| size.nodes == setting.nodes).unwrap_or_else(own);
        if exceeds(&report.worst, &size.worst) {
            size = Size { instances: size.instances, ..own() };
        }
        self.sizes.push(Size { instances: size.instances + 1, ..size });
        for (at, verdict) in report.claims.iter().enumerate() {
            let least = |verdict: &ClaimVerdict| {
                verdict.slack.as_ref().map(|slack| slack.ends()[0].clone())
            };
            if self.claims.get(at).is_none_or(|known| least(verdict) < least(&known.verdict)) {
                let tightest = Tightest {
                    verdict: verdict.clone(),
                    graph: setting.graph.clone(),
                    command: command(),
                };
                self.claims.splice(at..self.claims.len().min(at + 1), [tightest]);
            }
        }
        if is_first || exceeds(&report.worst, &self.worst) {
            self.worst.clone_from(&report.worst);
            self.worst_instance =
                Some(Case { command: command(), answer, problem: Some(problem()) });
        }
    }

    fn conclude(mut self) -> Result<Self, Error> {
        if self.instances == 0 && self.too_large.is_empty() {
            return Err(Error::Input(format!(
                "the algorithm refuses every network of {}",
                self.graph
            )));
        }
        if self.failure.is_some() {
            (self.worst, self.worst_instance, self.claims, self.warnings) = Default::default();
        }
        let complete = self.failure.is_none() && self.too_large.is_empty();
        if let Some(Case { answer: Answer { result: report, .. }, .. }) =
            self.failure.as_ref().or(self.worst_instance.as_ref())
        {
            let overall = |verdict: Option<bool>| verdict.filter(|&holds| complete || !holds);
            [self.holds, self.converges, self.closure, self.invariant] =
                [Some(report.holds()), Some(report.converges), report.closure, report.invariant]
                    .map(overall);
            [self.ensures, self.recurs, self.exclusion, self.starvation_free] =
                [report.ensures, report.recurs, report.exclusion, report.starvation_free]
                    .map(overall);
        }
        Ok(self)
    }
}
