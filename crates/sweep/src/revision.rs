//! Which stored rows still hold.
//!
//! A row carries the revision of the results that it belongs to. After a fix that changes a result,
//! raise [`REVISION`], and make [`Review::keeps`] drop the older rows that the fault could have touched.

use std::collections::HashMap;

use restab_core::{Algorithm, Value, text};
use restab_problem::{Error, Graph, assigned, with_algorithm};

use crate::{Job, Row, Task, notes};

/// The rows of restab 0.1.0 have none.
pub(super) const REVISION: u64 = 1;

/// Judges stored rows for one sweep.
pub(super) struct Review<'a> {
    jobs: HashMap<String, &'a Job>,
    /// The jobs whose network is read from a file, by the names of the algorithm and of that file.
    on_files: HashMap<[String; 2], &'a Job>,
    append: bool,
    /// Jobs that differ only in their network come in a row, and get the same judgment.
    last: Option<(&'a Job, Judgment)>,
}

/// Of the rows that restab 0.1.0 stored for an algorithm.
#[derive(Clone)]
enum Judgment {
    Stale,
    Sound { reads: Vec<String> },
}

impl<'a> Review<'a> {
    pub fn new(jobs: &'a [Job], append: bool) -> Self {
        let names = |Job { problem, .. }: &Job| {
            [problem.source.name(), problem.graph.name()].map(str::to_owned)
        };
        let on_files = jobs.iter().filter(|job| Graph::is_file(job.problem.graph.name()));
        Self {
            jobs: jobs.iter().map(|job| (job.id(), job)).collect(),
            on_files: on_files.map(|job| (names(job), job)).collect(),
            append,
            last: None,
        }
    }

    /// Whether the row is the result of one of the sweep's jobs.
    pub fn is_own(&self, row: &Row) -> bool {
        self.jobs.contains_key(&text(&row["job"]))
    }

    /// Whether the row may stay. One that has no notes gets those that its job can tell.
    pub fn keeps(&mut self, row: &mut Row) -> bool {
        if row.get("revision").is_some_and(Value::is_u64) {
            return true;
        }
        let Some(&job) = self.jobs.get(&text(&row["job"])) else { return !self.is_misread(row) };
        let Judgment::Sound { reads } = self.judge(job) else { return false };
        row.insert(
            "notes".to_owned(),
            notes::of_release(&reads, matches!(job.task, Task::Simulate(_))),
        );
        row.insert("revision".to_owned(), Value::Null);
        true
    }

    /// A file that is read as another network gives its jobs other ids, so the names must tell.
    /// Where the sizes agree too, the row may be of another sweep, and `append` then keeps it.
    fn is_misread(&self, row: &Row) -> bool {
        let cell = |column: &str| row.get(column).map(text).unwrap_or_default();
        let job = self.on_files.get(&["algorithm", "graph"].map(cell));
        job.and_then(|job| job.problem.graph.network().ok()).is_some_and(|network| {
            let sizes = [network.nodes(), network.edges()].map(|size| size.to_string());
            !self.append || sizes != ["nodes", "edges"].map(cell)
        })
    }

    fn judge(&mut self, job: &'a Job) -> Judgment {
        let is_alike = |other: &Job| {
            let this = &job.problem;
            let that = &other.problem;
            this.source == that.source
                && this.parameters == that.parameters
                && this.scope == that.scope
                && job.task == other.task
        };
        self.last.take_if(|(last, _)| !is_alike(last));
        let judged = || (job, judge(job).unwrap_or(Judgment::Stale));
        self.last.get_or_insert_with(judged).1.clone()
    }
}

fn judge(Job { problem, task }: &Job) -> Result<Judgment, Error> {
    // In restab 0.1.0, a comment runs on past these.
    const LINE_ENDS: [char; 5] = ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let source = &problem.source;
    let mut texts = source.imports.values().chain([&source.text]);
    let mut is_stale = texts.any(|text| text.contains(LINE_ENDS))
        || source.native.is_none() && problem.program()?.changed_since_release();
    if let Task::Simulate(_) = task {
        is_stale |= with_algorithm!(problem.build()?, |algorithm| {
            let promised = algorithm.specification();
            promised.stable || !promised.claims.is_empty()
        });
    }
    Ok(match is_stale {
        true => Judgment::Stale,
        false => Judgment::Sound { reads: assigned(problem.builder()?.reads()) },
    })
}
