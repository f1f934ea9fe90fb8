//! On one machine, a point has all cores and all memory to itself. Small points cannot use them, so
//! a long run of those is done side by side, ahead of their turn.

use std::{
    collections::VecDeque,
    convert::Infallible,
    time::{Duration, Instant},
};

use restab_core::{Watch, in_order};
use restab_problem::limits::within;

use crate::{Job, Row};

/// After a point that took less than this, the next ones are taken to be small too.
const QUICK: Duration = Duration::from_millis(10);

/// What is not done by then waits for its turn, so a wrong guess costs no more than this.
const PASS: Duration = Duration::from_millis(100);

const FEWEST: usize = 32;
const MOST: usize = 256;

/// Building a network cannot be stopped, so large ones are left alone. Only a network that is
/// written out in its name does not tell its size.
const MAX_NODES: usize = 1000;

/// Gives each job in turn, with its row if that is known.
pub(super) struct Ahead<'a> {
    rest: VecDeque<(&'a Job, Attempt)>,
    time: Duration,
    last: Option<Instant>,
}

/// `None` until it is made. Only a row counts, since a limit may come from the sharing.
type Attempt = Option<Option<Row>>;

impl<'a> Ahead<'a> {
    pub fn new(jobs: Vec<&'a Job>, timeout: Option<Duration>) -> Self {
        let time = timeout.map_or(PASS, |timeout| timeout.min(PASS));
        Self { rest: jobs.into_iter().map(|job| (job, None)).collect(), time, last: None }
    }

    fn pass(&mut self) {
        let is_small = |job: &Job| job.problem.graph.nodes().is_none_or(|n| n <= MAX_NODES);
        let next = self.rest.iter_mut().take(MOST);
        let open = Vec::from_iter(next.filter(|(job, attempt)| attempt.is_none() && is_small(job)));
        if open.len() < FEWEST {
            return;
        }
        let attempt = |at: usize, watch: &Watch| {
            Ok::<_, Infallible>(watch.check().ok().map(|()| open[at].0.run(watch).ok()))
        };
        let all = |watch: &Watch| in_order(open.len(), |at| attempt(at, watch));
        let watch = Watch::default().with_memory(open[0].0.task.memory());
        let Ok((Ok(attempts), _)) = within(Some(self.time), &watch, all) else { return };
        open.into_iter().zip(attempts).for_each(|(entry, attempt)| entry.1 = attempt);
    }
}

impl<'a> Iterator for Ahead<'a> {
    type Item = (&'a Job, Option<Row>);

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.front()?.1.is_none() && self.last.is_some_and(|last| last.elapsed() < QUICK) {
            self.pass();
        }
        self.last = Some(Instant::now());
        self.rest.pop_front().map(|(job, attempt)| (job, attempt.flatten()))
    }
}
