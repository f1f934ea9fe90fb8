//! An algorithm written in Rust, checked exactly and then simulated.
//!
//! It is a randomized coloring: a process that shares its color with a neighbor draws a new one.

use restab::{
    Action, Algorithm, Coin, Daemon, Domain, Fault, Finite, Fraction, Graph, Predicate, Reach,
    Specification, Term, Valuation, Value, View, Watch,
    check::{Checker, Options},
    graph::{Landmarks, Network},
    sim::{self, Simulation, Summary},
};

struct Coloring {
    network: Network,
    colors: u64,
    specification: Specification,
}

impl Coloring {
    fn new(network: Network) -> Self {
        // Term 0 counts the processes in conflict, and the target is that there are none.
        let conflicts = Term::Count(Reach::Within(1));
        let specification = Specification::new(vec![conflicts], Predicate::equals(0, 0));
        Self { colors: network.max_degree() as u64 + 1, network, specification }
    }
}

fn is_in_conflict(view: View<'_, u64>) -> bool {
    view.neighbors().any(|color| color == view.own())
}

impl Algorithm for Coloring {
    type State = u64;

    fn network(&self) -> &Network {
        &self.network
    }

    fn specification(&self) -> &Specification {
        &self.specification
    }

    fn actions(&self, view: View<'_, u64>, into: &mut Vec<Action>) -> Result<(), Fault> {
        into.extend(is_in_conflict(view).then(Action::default));
        Ok(())
    }

    fn fire(&self, _: View<'_, u64>, _: Action, coin: &mut impl Coin) -> Result<u64, Fault> {
        Ok(coin.uniform(self.colors))
    }

    fn term(&self, _: usize, configuration: &[u64], p: usize) -> Result<i64, Fault> {
        Ok(is_in_conflict(View::new(&self.network, configuration, p)).into())
    }

    fn arbitrary(&self, _: usize, coin: &mut impl Coin) -> u64 {
        coin.uniform(self.colors)
    }

    fn action_name(&self, _: Action) -> String {
        "redraw".into()
    }

    fn variables(&self) -> Vec<String> {
        vec!["color".into()]
    }

    fn show(&self, _: usize, &color: &u64) -> Valuation {
        vec![color.into()]
    }

    fn read(&self, _: usize, values: &[Value]) -> Result<u64, String> {
        let color = values.first().and_then(Value::as_u64).filter(|&color| color < self.colors);
        color.ok_or_else(|| format!("a color is a number below {}", self.colors))
    }
}

/// Only the checker needs this.
impl Finite for Coloring {
    fn domains(&self, _: usize) -> Vec<Domain> {
        vec![Domain::Values(self.colors)]
    }

    fn pack(&self, _: usize, values: &[u64]) -> u64 {
        values[0]
    }

    fn unpack(&self, _: usize, &color: &u64, values: &mut [u64]) {
        values[0] = color;
    }

    /// It reads no id, root or port, so every automorphism is a symmetry.
    fn landmarks(&self) -> Landmarks {
        Landmarks::default()
    }
}

fn main() -> Result<(), restab::Error> {
    let watch = Watch::default();
    let mut options = Options::default();
    options.exact = true;

    let pair = Coloring::new(Graph::from("path:2").network()?);
    let report = Checker::new(&pair, Daemon::Distributed).run(&options, &watch)?;
    let worst = report.worst.and_then(|worst| worst.exact).expect("it converges");
    println!("Two processes take {worst} steps under the worst daemon.");
    // Whoever moves, the two colors then differ with probability 1/2.
    assert!(report.self_stabilizing && worst == Fraction::from(2));

    let torus = Coloring::new(Graph::from("torus:30x30").network()?);
    let options = sim::Options::default();
    let simulation = Simulation::new(&torus, Daemon::RandomCentral, None, &options, &watch)?;
    let summary = Summary::new(&simulation.runs(0..100)?);
    assert_eq!(summary.converged, 100);
    println!("900 processes take about {:.0} steps.", summary.steps.expect("they converged").mean);
    Ok(())
}
