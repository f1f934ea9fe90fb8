//! Workers may answer in any order, and twice, and no result changes.

use std::cell::RefCell;

use restab::{
    Batch, Error, Graph, Problem, Scope, Source, Varied, Watch,
    check::Options,
    graph::{Disconnected, Random},
    remote::{Workers, work},
    sweep::{self, Store, Sweep, Task},
};

use crate::Folder;

/// Does a random piece of those that are out, and leaves every third one out to be done again.
struct Unruly {
    width: usize,
    out: RefCell<Vec<(usize, Vec<u8>)>>,
    random: RefCell<Random>,
}

impl Unruly {
    fn new(width: usize) -> Self {
        Self { width, out: RefCell::default(), random: Random::new(1, width as u64).into() }
    }
}

impl Workers for Unruly {
    fn width(&self) -> usize {
        self.width
    }

    fn submit(&self, number: usize, piece: Vec<u8>) -> Result<(), Error> {
        self.out.borrow_mut().push((number, piece));
        Ok(())
    }

    fn receive(&self) -> Result<(usize, Vec<u8>), Error> {
        let (mut out, mut random) = (self.out.borrow_mut(), self.random.borrow_mut());
        let at = random.index(out.len());
        let (number, piece) = if random.index(3) == 0 { out[at].clone() } else { out.remove(at) };
        Ok((number, work(&piece, None, &Watch::default())?))
    }
}

fn problem(algorithm: &str, graph: &str) -> Problem {
    let source = Source::find(algorithm).unwrap_or_else(|_| Source::new("mine.stab", algorithm));
    Problem::new(source, Graph::find(graph, Disconnected::Refuse).unwrap())
}

#[test]
fn a_survey_is_the_same() {
    let (watch, all) = (Watch::default(), Varied { roots: true, ids: true, ports: false });
    let mut options = Options::default();
    options.exact = true;
    let countdown = "var x: 0..3 rule r: x > 0 and id < degree -> x := x - 1 goal silent";
    for (algorithm, graphs) in [
        (format!("{countdown} claim moves <= 3 * n"), "connected:1..4"),
        (format!("{countdown} require edges != 5, \"no\" invariant edges < 7"), "connected:2..5"),
        (format!("{countdown} invariant x // (6 - edges) < 9"), "connected:2..5"),
    ] {
        let problem = problem(&algorithm, graphs);
        let survey = |workers| {
            problem.survey_on(workers, all, &options, &watch).map_err(|error| error.to_string())
        };
        let workers = [Unruly::new(1), Unruly::new(50)];
        let here = survey(None);
        workers.iter().for_each(|workers| assert_eq!(survey(Some(workers)), here));
    }
}

#[test]
fn a_check_keeps_what_its_json_leaves_out() {
    let (watch, mut options) = (Watch::default(), Options::default());
    (options.witness, options.mean_service) = (true, true);
    let stuck =
        "daemon synchronous var x: bool rule r: x -> x := false legitimate silent critical x";
    let problem = problem(stuck, "ring:3");
    let there = problem.check_on(Some(&Unruly::new(1)), &options, &watch).unwrap();
    assert!(there.result.mean_service == Some(None) && there.result.witness.is_some());
    assert_eq!(there, problem.check(&options, &watch).unwrap());
}

#[test]
fn a_batch_is_the_same() {
    let (watch, problem) = (Watch::default(), problem("coloring", "tree:12"));
    for (runs, redraw) in [(1, false), (103, false), (103, true)] {
        let mut batch = Batch::new(runs, 9);
        (batch.first, batch.redraw) = (5, redraw);
        let there = problem.simulate_on(Some(&Unruly::new(3)), &batch, &watch).unwrap();
        assert!(there.result.samples.iter().map(|run| run.index).eq(5..5 + runs));
        assert_eq!(there, problem.simulate(&batch, &watch).unwrap());
    }
}

#[test]
fn a_sweep_keeps_its_order_and_stores_each_row_once_as_it_comes() {
    let (watch, folder) = (Watch::default(), Folder::new());
    let graphs = sweep::graphs(&["ring:3..41".into(), "ring:5".into()], Disconnected::Refuse);
    let problems = sweep::points(&[Source::find("herman").unwrap()], &graphs.unwrap(), &[], &[]);
    let jobs = Task::Simulate(Batch::new(3, 0)).at(problems.unwrap(), &Scope::default());
    let rows = |file, workers| {
        let store = Store::open(&folder.path(file), &jobs, false).unwrap();
        let mut sweep = Sweep::new(&jobs, Some(store), None, workers);
        Vec::from_iter(std::iter::from_fn(|| Some(sweep.next(&watch).unwrap()?.row)))
    };
    let workers = Unruly::new(2);
    assert_eq!(rows("there", Some(&workers)), rows("here", None));
    let [here, there] = ["here", "there"].map(|file| folder.read(file));
    assert_ne!(here, there);
    assert!(there.lines().count() == 20 && here.lines().all(|line| there.contains(line)));
}

#[test]
fn small_points_side_by_side_give_the_rows_that_they_give_alone() {
    let text = "require edges != 6, \"no\" goal 9 // (edges - 7) > 0";
    let (watch, source) = (Watch::default(), Source::new("mine.stab", text));
    let graphs = sweep::graphs(&["connected:2..6".into()], Disconnected::Refuse).unwrap();
    let problems = sweep::points(&[source], &graphs, &[], &[]).unwrap();
    let jobs = Task::Check(Options::default()).at(problems, &Scope::default());
    let rows = |workers| {
        let mut sweep = Sweep::new(&jobs, None, None, workers);
        Vec::from_iter(std::iter::from_fn(|| Some(sweep.next(&watch).unwrap()?.row)))
    };
    let (workers, here) = (Unruly::new(2), rows(None));
    assert_eq!(here, rows(Some(&workers)));
    for status in ["holds", "fails", "refused", "error"] {
        assert!(here.iter().any(|row| row["status"] == status), "{status}");
    }
}

#[test]
fn a_worker_refuses_what_it_cannot_trust() {
    for (piece, cause) in [
        ("restab 0.0.0 runs {}", "install the same everywhere"),
        (concat!("restab ", env!("CARGO_PKG_VERSION"), " runs {"), "cannot be read"),
        ("", "no piece of work"),
    ] {
        let error = work(piece.as_bytes(), None, &Watch::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
