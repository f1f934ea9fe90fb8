//! The store is shared by the whole program, so this test has one to itself.

use restab_core::{Daemon, Watch};
use restab_graph::Family;
use restab_sim::{Options, Simulation};
use restab_universal::{Layer, Tree, Universal};

#[test]
fn runs_leave_nothing_in_the_store() {
    let network = "tree:9".parse::<Family>().unwrap().build().unwrap();
    let algorithm = Universal::new(&network, Layer::Mutex, Daemon::FairDistributed).unwrap();
    let (settled, mut options, watch) = (Tree::stored(), Options::default(), Watch::default());
    options.faults = Some(3);
    let simulation =
        Simulation::new(&algorithm, Daemon::FairDistributed, None, &options, &watch).unwrap();
    assert!(simulation.runs(0..50).unwrap().iter().all(|run| !run.fails()));
    assert_eq!(Tree::stored(), settled);
    drop(simulation);
    drop(algorithm);
    assert_eq!(Tree::stored(), 0);
}
