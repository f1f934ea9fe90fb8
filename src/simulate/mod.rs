//! Batches of sampled runs, and the search for bad ones.

mod claims;
mod runs;

use std::{ops::Deref, rc::Rc, time::Duration};

use restab_check::Witness;
use restab_core::{
    Algorithm, Counterexample, Daemon, Limit, Outcome, Property, Schedule, Verdicts, Watch,
};
use restab_graph::Random;
use restab_sim::{self as sim, MAX_RUNS, Recording, Run, Simulation, Summary};
use serde::{Deserialize, Serialize};

pub use self::claims::ClaimEstimate;
pub(crate) use self::runs::Runs;
use self::runs::Sampled;
use crate::{
    Answer, Error, Problem,
    built::{Built, with_algorithm},
    remote::{Parts, Workers},
    start,
};

/// Which runs to make.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Batch {
    pub runs: u64,
    /// The number of the first.
    pub first: u64,
    #[serde(flatten)]
    pub options: sim::Options,
    /// The start, as in `x=[0,1,0]`.
    pub init: Option<String>,
    /// Draw a random network anew for each run.
    pub redraw: bool,
    /// The daemon to follow, from its start unless `init` gives another.
    pub witness: Option<Witness>,
}

impl Batch {
    /// How many runs are made unless the user says.
    pub const USUAL_RUNS: u64 = 100;

    /// Runs number 0 to `runs - 1`, from random starts.
    pub fn new(runs: u64, seed: u64) -> Self {
        let mut batch = Self { runs, ..Self::default() };
        batch.options.seed = seed;
        batch
    }

    /// Whether all runs have the same bounds, and their costs are those that the bounds speak of.
    fn has_common_claims(&self) -> bool {
        !self.redraw && self.options.faults.is_none()
    }

    pub(crate) fn with_simulation<A: Algorithm, T>(
        &self,
        algorithm: &A,
        daemon: Daemon,
        watch: &Watch,
        work: impl FnOnce(&Simulation<A>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let unfit = |cause| {
            Error::Input(format!(
                "the saved daemon does not fit this algorithm and network: {cause}"
            ))
        };
        let witness = self.witness.as_ref();
        let start = match (&self.init, witness) {
            (Some(text), _) => Some(start::parse(algorithm, text)?),
            (None, witness) => witness
                .map(|witness| algorithm.read_all(&witness.start))
                .transpose()
                .map_err(unfit)?,
        };
        if witness.is_some() && algorithm.specification().stable {
            return Err(Error::Input("a saved daemon ends at a stable target, and a simulation cannot tell when it is there".into()));
        }
        let chooses = !daemon.is_random();
        let schedule =
            witness.filter(|_| chooses).map(|witness| Schedule::new(algorithm, &witness.decisions));
        let schedule = schedule.transpose().map_err(|fault| unfit(fault.to_string()))?;
        let simulation = Simulation::new(algorithm, daemon, start, &self.options, watch)?;
        work(&match &schedule {
            Some(schedule) => simulation.under(schedule),
            None => simulation,
        })
    }
}

/// What a batch of runs came to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Simulated {
    pub daemon: Daemon,
    /// Who made the daemon's choices.
    pub sampler: String,
    /// The distribution of the starts.
    pub starts: String,
    pub seed: u64,
    pub max_steps: u64,
    pub faults: Option<usize>,
    pub redraw: bool,
    /// Whether the target is stable, so that a run's arrival there is itself an estimate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stable: bool,
    #[serde(flatten)]
    pub summary: Summary,
    /// Not for redrawn networks, whose bounds differ, or after faults.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<ClaimEstimate>,
    /// The promises that these runs could not have refuted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untested: Vec<String>,
    /// Only from [`Problem::record`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Recording>,
    #[serde(skip)]
    pub samples: Vec<Run>,
}

impl Simulated {
    /// Whether every run converged and kept its promises. `None` if none failed but some were cut off.
    pub fn holds(&self) -> Option<bool> {
        let Summary { first_failure, first_cut_off, .. } = self.summary;
        let fails = first_failure.is_some() || self.claims.iter().any(|claim| claim.refuted);
        (fails || first_cut_off.is_none()).then_some(!fails)
    }
}

/// What a search found. A verdict is false or unknown, and never true.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Searched {
    pub daemon: Daemon,
    pub seed: u64,
    pub runs_tried: u64,
    pub converges: Option<bool>,
    #[serde(flatten)]
    pub verdicts: Verdicts,
    pub counterexamples: Vec<Counterexample>,
    pub longest_run: sim::Longest,
}

impl Deref for Searched {
    type Target = Verdicts;

    fn deref(&self) -> &Verdicts {
        &self.verdicts
    }
}

impl Searched {
    /// False if the search found a failure, and else unknown.
    pub fn holds(&self) -> Option<bool> {
        self.counterexamples.first().map(|_| false)
    }
}

impl Problem {
    /// Makes the runs of a batch on all cores. Run i of a seed is the same wherever it is made.
    pub fn simulate(&self, batch: &Batch, watch: &Watch) -> Result<Answer<Simulated>, Error> {
        self.simulate_on(None, batch, watch)
    }

    /// The same, on other machines if there are `workers`.
    pub fn simulate_on(
        &self,
        workers: Option<&dyn Workers>,
        batch: &Batch,
        watch: &Watch,
    ) -> Result<Answer<Simulated>, Error> {
        if !(1..=MAX_RUNS).contains(&batch.runs) || batch.first.checked_add(batch.runs).is_none() {
            return Err(Error::Input(format!(
                "the number of runs must lie between 1 and {MAX_RUNS}"
            )));
        }
        let built = Rc::new(self.of_run(batch, batch.first)?.build()?);
        let pieces = Runs::cut(self, batch, built.clone(), workers.map(Workers::width));
        let mut parts = Parts::new(pieces, workers);
        let mut sampled = parts.next(watch)?.expect("a batch has a run");
        while let Some(later) = parts.next(watch)? {
            sampled = sampled.then(later);
        }
        Ok(self.answer(&built, batch, sampled, None))
    }

    /// The first run of a batch, with every step written down.
    pub fn record(&self, batch: &Batch, watch: &Watch) -> Result<Answer<Simulated>, Error> {
        let problem = self.of_run(batch, batch.first)?;
        let built = problem.build()?;
        with_algorithm!(built, |algorithm| batch.with_simulation(
            algorithm,
            built.daemon,
            watch,
            |simulation| {
                let (run, recording) = simulation.record(batch.first)?;
                let (sampler, starts) = (simulation.sampler().into(), simulation.starts().into());
                let part = Sampled { runs: vec![run], sampler, starts };
                Ok(problem.answer(&built, batch, part, Some(recording)))
            }
        ))
    }

    /// Hunts for a failure, or else a long run, without enumerating anything.
    pub fn search(
        &self,
        time: Duration,
        seed: u64,
        watch: &Watch,
    ) -> Result<Answer<Searched>, Error> {
        let built = self.build()?;
        if built.network.nodes() as u64 > sim::MAX_TRACE {
            return Err(Limit::TooLarge(format!(
                "a search takes up to {} processes",
                sim::MAX_TRACE
            ))
            .into());
        }
        let daemon = built.daemon;
        let hunt = with_algorithm!(
            built,
            |algorithm| sim::search(algorithm, daemon, time, seed, watch),
            8
        )?;
        let counterexamples = Vec::from_iter(hunt.counterexample);
        let specification = with_algorithm!(built, |algorithm| algorithm.specification().clone());
        let unknown = Outcome::Unknown { reason: "a search proves nothing".to_owned() };
        let verdicts = Verdicts::new(specification.properties(), &counterexamples, &unknown);
        let result = Searched {
            daemon,
            seed,
            runs_tried: hunt.runs,
            converges: verdicts.truth(Property::Convergence),
            verdicts,
            counterexamples,
            longest_run: hunt.longest,
        };
        Ok(Answer { setting: self.setting(&built), result })
    }

    /// The problem of one run, whose network has a seed of its own if the batch redraws.
    pub fn of_run(&self, batch: &Batch, index: u64) -> Result<Self, Error> {
        if !batch.redraw {
            return Ok(self.clone());
        }
        let seed = Random::new(batch.options.seed, !index).word() >> 16;
        Ok(Self { graph: self.graph.reseeded(seed)?, ..self.clone() })
    }

    fn answer(
        &self,
        built: &Built,
        batch: &Batch,
        Sampled { runs: samples, sampler, starts }: Sampled,
        run: Option<Recording>,
    ) -> Answer<Simulated> {
        let summary = Summary::new(&samples);
        let specification = with_algorithm!(built, |algorithm| algorithm.specification().clone());
        let claims = specification.claims.iter().filter(|_| batch.has_common_claims());
        let result = Simulated {
            claims: claims.map(|claim| ClaimEstimate::new(claim, built.daemon, &samples)).collect(),
            untested: claims::untested(&specification, built.daemon, batch, summary.converged),
            stable: specification.stable,
            daemon: built.daemon,
            sampler,
            starts,
            seed: batch.options.seed,
            max_steps: batch.options.max_steps(built.network.nodes()),
            faults: batch.options.faults,
            redraw: batch.redraw,
            summary,
            run,
            samples,
        };
        Answer { setting: self.setting(built), result }
    }
}
