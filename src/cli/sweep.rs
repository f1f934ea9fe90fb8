use std::path::PathBuf;

use clap::{Args, Subcommand};
use restab_core::{Daemon, Limit, Watch};
use serde_json::json;

use super::{
    arguments::{Lemma, Reading, assignment, note_unused_values, print_notices},
    check,
    console::{Console, Status, complain, notice},
    page::Html,
    progress, simulate,
};
use crate::{
    Error, Source,
    html::Page,
    sweep::{self, Job, Row, Store, Task},
    text,
};

#[derive(Subcommand)]
pub(super) enum Sweep {
    /// Check each point
    Check {
        #[command(flatten)]
        grid: Grid,
        #[command(flatten)]
        lemma: Lemma,
        #[command(flatten)]
        settings: check::Settings,
    },
    /// Simulate each point
    Simulate {
        #[command(flatten)]
        grid: Grid,
        #[command(flatten)]
        settings: simulate::Settings,
    },
}

#[derive(Args)]
pub(super) struct Grid {
    /// Built-in names or .stab files
    #[arg(required = true, value_name = "ALGORITHM")]
    algorithms: Vec<String>,

    /// Files, or families such as ring:3..9, ring:3..15+2, ring:10..1000*10 or torus:4x4,8x8
    #[arg(long = "graph", short, required = true, num_args = 1.., value_name = "GRAPHS")]
    graphs: Vec<String>,

    #[command(flatten)]
    reading: Reading,

    /// Daemons, such as central,distributed [default: the algorithm's own]
    #[arg(long = "daemon", short, value_delimiter = ',', value_name = "DAEMONS")]
    daemons: Vec<Daemon>,

    /// Values of a parameter, such as k=2..5, k=n-1,n or bias=0.3,0.5
    #[arg(long = "param", short, value_name = "NAME=VALUES", value_parser = assignment)]
    parameters: Vec<(String, String)>,

    /// Add each result to this file as soon as it is known, and skip those that it has. A name that
    /// ends in .csv gives CSV, and any other JSON lines
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Allow the file to hold results of other sweeps
    #[arg(long, requires = "out")]
    append: bool,

    #[command(flatten)]
    html: Html,
}

impl Sweep {
    pub fn run(&self, console: &Console) -> Result<Status, Error> {
        let (grid, task) = match self {
            Self::Check { grid, settings, .. } => (grid, Task::Check(settings.options())),
            Self::Simulate { grid, settings } => (grid, Task::Simulate(settings.batch(0))),
        };
        let sources: Vec<_> =
            grid.algorithms.iter().map(|name| Source::find(name)).collect::<Result<_, _>>()?;
        let graphs = sweep::graphs(&grid.graphs, grid.reading.disconnected())?;
        let init = if let Task::Simulate(batch) = &task { batch.init.as_deref() } else { None };
        for graph in &graphs {
            print_notices(graph);
            note_unused_values(graph, init);
        }
        let problems = sweep::points(&sources, &graphs, &grid.daemons, &grid.parameters)?;
        let scoped = |problem| {
            if let Self::Check { lemma, .. } = self { lemma.on(problem) } else { problem }
        };
        let jobs: Vec<_> = problems
            .into_iter()
            .map(scoped)
            .map(|problem| Job { problem, task: task.clone() })
            .collect();
        grid.html.probe()?;
        let mut store =
            grid.out.as_ref().map(|path| Store::open(path, &jobs, grid.append)).transpose()?;
        let known = jobs
            .iter()
            .filter(|job| store.as_ref().is_some_and(|store| store.get(job).is_some()))
            .count();
        if known > 0 {
            notice(&format!("{known} of {} points are already in the file", jobs.len()));
        }

        let table = text::SweepTable::new(&jobs);
        if !console.json {
            console.print(&(), |()| table.header())?;
        }
        let (mut results, mut statuses) = (Vec::new(), Vec::new());
        for job in &jobs {
            let stored = store.as_ref().and_then(|store| store.get(job)).cloned();
            let fresh = stored.is_none();
            match stored.map_or_else(
                || progress::watched(console.timeout, Watch::stop, |watch| job.run(watch)),
                Ok,
            ) {
                Ok(row) => {
                    store.iter_mut().filter(|_| fresh).try_for_each(|store| store.add(&row))?;
                    console.print(&row, |row| table.row(job, row))?;
                    statuses.push(match row.get("status").and_then(|status| status.as_str()) {
                        Some("holds") => Status::Holds,
                        Some("fails") => Status::Fails,
                        _ => Status::Limit,
                    });
                    results.push((job, row));
                }
                Err(error) => {
                    let (row, status) = unfinished(console, &table, job, error)?;
                    statuses.extend(status);
                    results.push((job, row));
                }
            }
        }
        for fit in sweep::fits(&results) {
            console.print(&json!({"fit": fit}), |_| text::fit(&fit))?;
        }
        grid.html.save(console, None, |_| Ok(Page::sweep(&results)))?;
        let worst = [Status::BadInput, Status::Fails, Status::Limit, Status::Holds];
        worst
            .into_iter()
            .find(|status| statuses.contains(status))
            .ok_or(Error::Input("the algorithm refuses every point".into()))
    }
}

/// Reports a point that has no result. One that `require` rules out is no error.
fn unfinished(
    console: &Console,
    table: &text::SweepTable,
    job: &Job,
    error: Error,
) -> Result<(Row, Option<Status>), Error> {
    let error =
        if let Error::Limit(Limit::Stopped) = error { console.timed_out().into() } else { error };
    let (status, cause) = match &error {
        Error::Source(error) => {
            (if error.is_refusal() { "refused" } else { "error" }, error.title().to_owned())
        }
        Error::Limit(limit) => ("limit", limit.to_string()),
        other => ("error", other.to_string()),
    };
    let row = json!({"job": job.id(), "algorithm": job.problem.source.name(), "graph": job.problem.graph.name(), "status": status, "cause": cause});
    console.print(&row, |_| table.unfinished(job, status, &cause))?;
    let status = match status {
        "refused" => None,
        "limit" => Some(Status::Limit),
        _ => Some(complain(&error, &[])),
    };
    Ok((row.as_object().cloned().unwrap_or_default(), status))
}
