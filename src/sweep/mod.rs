//! Checks or simulations over many networks, parameters and daemons.
//!
//! [`points`] lists the problems, each of which makes a [`Job`], and a [`Sweep`] goes through those.

mod ahead;
mod expand;
mod fit;
mod revision;
mod run;
mod sheet;
mod store;

pub use expand::{MAX_POINTS, graphs, points};
pub use fit::{Fit, Growth, fits};
use restab_check::Options;
use restab_core::{Property, Value, Watch};
pub(crate) use run::Point;
pub use run::{Finished, Sweep};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
pub use store::Store;

pub use crate::text::sweep_table as table;
use crate::{Batch, Error, Problem, Scope, text::notes};

/// Of the rows of a file.
const VERSION: u64 = 1;

/// The result of a job, as flat columns. All rows of a sweep have the same.
pub type Row = Map<String, Value>;

/// What to do at each point.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Check(Options),
    Simulate(Batch),
}

/// One point of a sweep.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub problem: Problem,
    pub task: Task,
}

impl Task {
    /// A job for each problem, with this scope.
    pub fn at(&self, problems: Vec<Problem>, scope: &Scope) -> Vec<Job> {
        let job = |problem| Job {
            problem: Problem { scope: scope.clone(), ..problem },
            task: self.clone(),
        };
        problems.into_iter().map(job).collect()
    }

    /// The start of every run, if it is given.
    pub fn init(&self) -> Option<&str> {
        if let Self::Simulate(batch) = self { batch.init.as_deref() } else { None }
    }

    fn memory(&self) -> Option<u64> {
        if let Self::Check(options) = self { options.memory } else { None }
    }

    /// The columns of a result, as paths into its JSON.
    fn figures(&self) -> Vec<&'static str> {
        match self {
            Self::Check(options) => {
                let mut figures = vec!["configurations"];
                figures.extend(Property::ALL.iter().filter_map(|property| property.field()));
                figures.push("service_steps");
                figures.extend(["cost", "worst/lower", "worst/upper", "mean/lower", "mean/upper"]);
                let asked: [(bool, &[_]); 5] = [
                    (options.exact, &["worst/exact", "mean/exact"]),
                    (options.best, &["best/lower", "best/upper"]),
                    (options.within.is_some(), &["local_convergence/least_steps"]),
                    (
                        options.mean_service,
                        &["mean_service/least/lower", "mean_service/greatest/upper"],
                    ),
                    (options.boundedness, &["boundedness/while_idle", "boundedness/while_enabled"]),
                ];
                figures.extend(asked.iter().filter(|entry| entry.0).flat_map(|entry| entry.1));
                figures
            }
            Self::Simulate(batch) => {
                let mut figures =
                    vec!["seed", "runs", "converged", "deadlocked", "cut_off", "violations"];
                figures.extend([
                    "steps/mean",
                    "steps/stderr",
                    "steps/max",
                    "moves/mean",
                    "moves/stderr",
                    "moves/max",
                ]);
                figures.extend(["rounds/mean", "rounds/stderr", "rounds/max"]);
                figures.extend(
                    batch
                        .options
                        .faults
                        .iter()
                        .flat_map(|_| ["disturbed/mean", "radius/mean", "radius/max"]),
                );
                figures.extend(
                    batch.options.service.iter().flat_map(|_| ["service/mean", "service/max"]),
                );
                figures
            }
        }
    }

    /// The column whose growth is fitted.
    pub fn measure(&self) -> &'static str {
        if let Self::Check(_) = self { "worst_upper" } else { "steps_mean" }
    }
}

impl Job {
    /// The same for jobs that must give the same result, in this release and in later ones.
    pub fn id(&self) -> String {
        let mut task = self.task.clone();
        if let Task::Check(options) = &mut task {
            (options.memory, options.symmetry, options.factoring) = Default::default();
        }
        let Problem { source, graph, daemon, parameters, scope } = &self.problem;
        let lines: Vec<_> = [&source.text]
            .into_iter()
            .chain(source.imports.values())
            .flat_map(|text| text.lines())
            .collect();
        let mut key = json!([
            source.name(),
            lines,
            graph.identity(),
            daemon,
            parameters,
            scope,
            changed(&task)
        ]);
        key.sort_all_objects();
        format!("j{}", &blake3::hash(key.to_string().as_bytes()).to_hex()[..16])
    }

    /// The row's `status` is `holds`, `fails`, or for a simulation with runs cut off, `cut off`.
    pub fn run(&self, watch: &Watch) -> Result<Row, Error> {
        let (status, notes, answer) = match &self.task {
            Task::Check(options) => {
                let answer = self.problem.check(options, watch)?;
                (
                    if answer.result.holds() { "holds" } else { "fails" },
                    notes::of_check(&answer),
                    json!(answer),
                )
            }
            Task::Simulate(batch) => {
                let answer = self.problem.simulate(batch, watch)?;
                let word = |holds| if holds { "holds" } else { "fails" };
                (
                    answer.result.holds().map_or("cut off", word),
                    notes::of_simulation(&answer),
                    json!(answer),
                )
            }
        };
        let field = |path: &str| {
            (
                path.replace('/', "_"),
                answer.pointer(&format!("/{path}")).cloned().unwrap_or_default(),
            )
        };
        let mut row = Row::from_iter([
            ("format".to_owned(), VERSION.into()),
            ("job".to_owned(), self.id().into()),
        ]);
        row.extend(["algorithm", "graph", "nodes", "edges", "daemon"].map(field));
        let given = |name: &String| (format!("param_{name}"), answer["parameters"][name].clone());
        row.extend(self.problem.parameters.iter().map(|(name, _)| given(name)));
        row.insert("status".to_owned(), status.into());
        row.extend(self.task.figures().into_iter().map(field));
        row.insert("notes".to_owned(), notes);
        // It comes last, so that a row which has it is known to be whole.
        row.insert("revision".to_owned(), revision::REVISION.into());
        Ok(row)
    }

    /// What stands for the row of a job that has none. Its `status` is `refused`, `limit` or `error`.
    fn unfinished(&self, error: &Error) -> Row {
        let Problem { source, graph, daemon, parameters, .. } = &self.problem;
        let status = match error {
            Error::Limit(_) => "limit",
            _ if error.is_refusal() => "refused",
            _ => "error",
        };
        let mut cells = vec![
            ("job".to_owned(), self.id().into()),
            ("algorithm".to_owned(), source.name().into()),
            ("graph".to_owned(), graph.name().into()),
        ];
        cells.extend(daemon.map(|daemon| ("daemon".to_owned(), json!(daemon))));
        cells.extend(parameters.iter().map(|(name, text)| {
            let plain = text.parse().ok().filter(|it: &Value| it.is_i64() || it.is_boolean());
            (format!("param_{name}"), plain.unwrap_or_else(|| json!(text)))
        }));
        cells.extend([("status".into(), status.into()), ("cause".into(), error.title().into())]);
        Row::from_iter(cells)
    }
}

/// The gravest status of the points: `error`, `fails`, `limit`, `cut off` or `holds`.
pub fn status<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Result<&'static str, Error> {
    if rows.clone().next().is_none() {
        return Err(Error::Input("the sweep has no points".into()));
    }
    let occurs = |status: &&str| rows.clone().any(|row| row.get("status") == Some(&json!(status)));
    let gravest = ["error", "fails", "limit", "cut off", "holds"].into_iter().find(occurs);
    gravest.ok_or_else(|| Error::Input("the algorithm refuses every point".into()))
}

/// A task without the options that have their defaults, so that a new option changes no id.
fn changed(task: &Task) -> Value {
    let defaults = json!([Task::Check(Options::default()), Task::Simulate(Batch::default())]);
    let mut value = json!(task);
    for (kind, options) in value.as_object_mut().into_iter().flatten() {
        let is_default = |name: &str, option: &Value| {
            (0..2).any(|at| defaults[at][kind].get(name) == Some(option))
        };
        options
            .as_object_mut()
            .into_iter()
            .for_each(|options| options.retain(|name, option| !is_default(name, option)));
    }
    value
}
