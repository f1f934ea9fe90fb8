//! One check over many networks, and over the ways to give each its root, ids and ports.

mod instances;

use std::ops::Deref;

use restab_check::{ClaimVerdict, Interval, Options, Report, Warning};
use restab_core::{Cost, Limit, Property, Verdicts, Watch};
use restab_graph::Landmarks;
use serde::{Deserialize, Serialize};

pub(crate) use self::instances::Instances;
use crate::{
    Answer, Error, Problem,
    remote::{Parts, Workers},
};

/// Which parts of each network to try in every way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Varied {
    pub roots: bool,
    pub ids: bool,
    pub ports: bool,
}

/// A verdict is true if it holds on every instance, false if it fails on one, and else `None`.
/// It has the fields of its [`Verdicts`] too, such as `closure`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Survey {
    pub algorithm: String,
    pub graph: String,
    pub varied: Varied,
    /// What the algorithm reads that was not varied.
    pub reads: Vec<String>,
    /// The fewest fake ids in a gap, of the instances that have too few to stand for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fake_ids: Option<usize>,
    pub holds: Option<bool>,
    pub converges: Option<bool>,
    #[serde(flatten)]
    pub verdicts: Verdicts,
    pub certain: Option<bool>,
    pub self_stabilizing: Option<bool>,
    /// The other way round: true if one instance has a deadlock, and false if none has.
    pub deadlock: Option<bool>,
    /// Those that were checked, and their initial configurations.
    pub instances: u64,
    pub configurations: u64,
    /// Those that `network` or `require` rules out.
    pub refused: u64,
    pub too_large: Vec<TooLarge>,
    /// If the work was stopped, the number of nodes that it had come to. `sizes` ends before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<usize>,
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

impl Deref for Survey {
    type Target = Verdicts;

    fn deref(&self) -> &Verdicts {
        &self.verdicts
    }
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

/// An instance that reached a limit.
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

/// A claim, on the instance where it has the least slack.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tightest {
    #[serde(flatten)]
    pub verdict: ClaimVerdict,
    pub graph: String,
    pub command: String,
}

impl Problem {
    /// Checks each network of the graph, smallest first, until one fails.
    pub fn survey(
        &self,
        varied: Varied,
        options: &Options,
        watch: &Watch,
    ) -> Result<Survey, Error> {
        self.survey_on(None, varied, options, watch)
    }

    /// Whether it takes a survey to check this, and not just one check.
    pub fn is_many(&self, varied: Varied) -> bool {
        self.graph.count() != 1 || varied != Varied::default()
    }

    /// A [survey](Self::survey), on other machines if there are `workers`.
    pub fn survey_on(
        &self,
        workers: Option<&dyn Workers>,
        varied: Varied,
        options: &Options,
        watch: &Watch,
    ) -> Result<Survey, Error> {
        let survey = self.survey_so_far(workers, varied, options, watch)?;
        if survey.stopped_at.is_some() { Err(Limit::Stopped.into()) } else { Ok(survey) }
    }

    /// The same, except that a stop gives the sizes that were finished, with no verdict.
    pub fn survey_so_far(
        &self,
        workers: Option<&dyn Workers>,
        varied: Varied,
        options: &Options,
        watch: &Watch,
    ) -> Result<Survey, Error> {
        let builder = self.builder()?;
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
        let mut survey = Survey {
            algorithm: self.source.name().to_owned(),
            graph: self.graph.name().to_owned(),
            varied,
            reads: crate::problem::assigned(fixed),
            cost: options.cost,
            ..Survey::default()
        };
        survey
            .reads
            .extend((free.ids && builder.reads_id_values()).then(|| Survey::ID_VALUES.to_owned()));
        watch.begin("instances checked", None);
        let order = self.graph.by_size()?;
        // For each network that was reached, the instances up to its last.
        let mut ends = Vec::new();
        let networks = order.iter().map(|&index| {
            watch.check()?;
            let instances = instances::of(&builder, self.graph.get(index)?, free, fixed)?;
            ends.push(ends.last().unwrap_or(&0) + instances.len() as u64);
            Ok(instances)
        });
        let pieces = Instances::cut(self, options, networks, workers.map(Workers::width));
        let mut parts = Parts::new(pieces, workers);
        while survey.failure.is_none() {
            match parts.next(watch) {
                Ok(Some(found)) => survey.extend(found.into_survey()),
                Ok(None) | Err(Error::Limit(Limit::Stopped)) => break,
                Err(error) => return Err(error),
            }
        }
        drop(parts);
        let done = survey.instances + survey.refused + survey.too_large.len() as u64;
        let unfinished = order.get(ends.partition_point(|&end| end <= done));
        if let Some(&index) = unfinished.filter(|_| survey.failure.is_none()) {
            let graph = self.graph.get(index)?;
            let nodes = graph.nodes().map_or_else(|| graph.network().map(|it| it.nodes()), Ok)?;
            survey.sizes.retain(|size| size.nodes < nodes);
            survey.stopped_at = Some(nodes);
        }
        survey.conclude()
    }
}

/// Unbounded is the greatest. The interval that reaches highest holds the greater value too.
fn exceeds(value: &Option<Interval>, other: &Option<Interval>) -> bool {
    other
        .as_ref()
        .is_some_and(|other| value.as_ref().is_none_or(|value| value.ends()[1] > other.ends()[1]))
}

impl Survey {
    /// What an algorithm still reads when all orders of the ids are tried, if it computes with them.
    pub(crate) const ID_VALUES: &str = "id values";

    fn of(case: Case) -> Self {
        let Answer { setting, result: report } = &case.answer;
        let counted = Self {
            instances: 1,
            configurations: report.configurations,
            fake_ids: setting.fake_ids,
            verdicts: report.verdicts.clone(),
            certain: Some(report.certain),
            self_stabilizing: Some(report.self_stabilizing),
            deadlock: Some(report.deadlock),
            ..Self::default()
        };
        if !report.holds() {
            return Self { failure: Some(case), ..counted };
        }
        let (graph, worst) = (|| setting.graph.clone(), || report.worst.clone());
        let tightest = |verdict: &ClaimVerdict| Tightest {
            verdict: verdict.clone(),
            graph: graph(),
            command: case.command.clone(),
        };
        Self {
            worst: worst(),
            sizes: vec![Size {
                nodes: setting.nodes,
                instances: 1,
                worst: worst(),
                graph: graph(),
            }],
            claims: report.claims.iter().map(tightest).collect(),
            warnings: report.warnings.clone(),
            worst_instance: Some(case),
            ..counted
        }
    }

    /// Adds the instances that come next. Ties go to the earlier, so any grouping gives the same.
    fn extend(&mut self, later: Self) {
        let both = |a: Option<bool>, b| a.into_iter().chain(b).min();
        self.certain = both(self.certain, later.certain);
        self.self_stabilizing = both(self.self_stabilizing, later.self_stabilizing);
        // Only the last instance can fail, so its verdicts are those of all.
        if later.instances > 0 {
            self.verdicts = later.verdicts;
        }
        self.deadlock = self.deadlock.max(later.deadlock);
        self.instances += later.instances;
        self.configurations += later.configurations;
        self.refused += later.refused;
        self.fake_ids = self.fake_ids.into_iter().chain(later.fake_ids).min();
        self.too_large.extend(later.too_large);
        self.failure = later.failure;
        for mut size in later.sizes {
            if let Some(known) = self.sizes.pop_if(|known| known.nodes == size.nodes) {
                let instances = known.instances + size.instances;
                size = if exceeds(&size.worst, &known.worst) { size } else { known };
                size.instances = instances;
            }
            self.sizes.push(size);
        }
        let least = |claim: &Tightest| Some(claim.verdict.slack.as_ref()?.ends()[0].clone());
        for (at, claim) in later.claims.into_iter().enumerate() {
            if self.claims.get(at).is_none_or(|known| least(&claim) < least(known)) {
                self.claims.splice(at..self.claims.len().min(at + 1), [claim]);
            }
        }
        if later.worst_instance.is_none() {
            return;
        }
        let is_first = self.worst_instance.is_none();
        if is_first {
            self.warnings.clone_from(&later.warnings);
        }
        self.warnings.retain(|warning| later.warnings.contains(warning));
        if is_first || exceeds(&later.worst, &self.worst) {
            (self.worst, self.worst_instance) = (later.worst, later.worst_instance);
        }
    }

    fn cases(&mut self) -> impl Iterator<Item = &mut Case> {
        self.failure.iter_mut().chain(&mut self.worst_instance)
    }

    fn conclude(mut self) -> Result<Self, Error> {
        let is_whole = self.too_large.is_empty() && self.stopped_at.is_none();
        if self.instances == 0 && is_whole {
            return Err(Error::Input(format!(
                "the algorithm refuses every network of {}",
                self.graph
            )));
        }
        if self.failure.is_some() {
            (self.worst, self.worst_instance, self.claims, self.warnings) = Default::default();
        }
        let doubt = match (&self.failure, self.stopped_at) {
            (Some(_), _) => Some("the survey ended at the first instance that fails"),
            (_, Some(_)) => Some("the survey was stopped"),
            _ => (!is_whole).then_some("some instances are too large"),
        };
        if let Some(reason) = doubt {
            self.verdicts = self.verdicts.doubted(reason);
            self.certain.take_if(|holds| *holds);
            self.self_stabilizing.take_if(|holds| *holds);
            self.deadlock.take_if(|found| !*found);
        }
        self.converges = self.truth(Property::Convergence);
        self.holds = if self.failure.is_some() { Some(false) } else { is_whole.then_some(true) };
        Ok(self)
    }
}
