//! Cutting a batch into ranges of runs, making one range, and joining them.

use std::{ops::Range, rc::Rc};

use restab_core::{Watch, in_order};
use restab_sim::Run;
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Error, Problem,
    built::Built,
    remote::{Piece, garbled},
    with_algorithm,
};

/// The most runs in a reply.
const MOST: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Runs {
    problem: Problem,
    batch: Batch,
    numbers: Range<u64>,
    /// Where it is at hand, since a large network takes long to build.
    #[serde(skip)]
    built: Option<Rc<Built>>,
}

/// Some runs, with who made their choices and the distribution of their starts.
#[derive(Serialize, Deserialize)]
pub struct Sampled {
    pub runs: Vec<Run>,
    pub sampler: String,
    pub starts: String,
}

impl Sampled {
    pub(super) fn then(mut self, later: Self) -> Self {
        self.runs.extend(later.runs);
        if self.starts != later.starts {
            "uniform on some networks only".clone_into(&mut self.starts);
        }
        self
    }
}

impl Runs {
    /// One piece for this machine, or a few for each of `width` workers.
    pub(super) fn cut(
        problem: &Problem,
        batch: &Batch,
        built: Rc<Built>,
        width: Option<usize>,
    ) -> impl Iterator<Item = Result<Self, Error>> {
        let share = |width: usize| batch.runs.div_ceil(4 * width.max(1) as u64).min(MOST);
        let size = width.map_or(batch.runs, share);
        let end = batch.first + batch.runs;
        (batch.first..end).step_by(size as usize).map(move |first| {
            let numbers = first..end.min(first.saturating_add(size));
            let built = built.clone();
            Ok(Self { problem: problem.clone(), batch: batch.clone(), numbers, built: Some(built) })
        })
    }
}

impl Piece for Runs {
    const KIND: &'static str = "runs";
    type Part = Sampled;

    fn run(&self, watch: &Watch) -> Result<Sampled, Error> {
        let Self { problem, batch, numbers, built } = self;
        if !batch.redraw {
            let built = built.clone().map_or_else(|| problem.build().map(Rc::new), Ok)?;
            return sample(batch, &built, numbers.clone(), watch);
        }
        let builder = problem.builder()?;
        let count = numbers.end.saturating_sub(numbers.start);
        watch.begin("simulating", Some(count));
        let parts = in_order(count as usize, |offset| {
            let index = numbers.start + offset as u64;
            let built = builder.on(&problem.of_run(batch, index)?.graph.network()?)?;
            watch.advance(1)?;
            sample(batch, &built, index..index + 1, &watch.quiet())
        })?;
        parts.into_iter().reduce(Sampled::then).ok_or_else(|| garbled("it asks for no runs"))
    }

    // Millions of runs take ten times the room in JSON.
    fn encode(reply: &Result<Sampled, Error>) -> Vec<u8> {
        postcard::to_stdvec(reply).expect("runs are plain data")
    }

    fn decode(reply: &[u8]) -> Result<Sampled, Error> {
        postcard::from_bytes(reply).map_err(garbled)?
    }
}

fn sample(
    batch: &Batch,
    built: &Built,
    numbers: Range<u64>,
    watch: &Watch,
) -> Result<Sampled, Error> {
    with_algorithm!(
        built,
        |algorithm| batch.with_simulation(algorithm, built.daemon, watch, |simulation| {
            let sampler = simulation.sampler().into();
            let starts = simulation.starts().into();
            Ok(Sampled { runs: simulation.runs(numbers)?, sampler, starts })
        }),
        1,
        2,
        4,
        8,
        16
    )
}
