use std::time::Duration;

use restab_check::{Checker, Options};
use restab_core::{Algorithm, Daemon, Evaluate, Replay, Watch};
use restab_graph::{Family, Network, Random};
use restab_sim::{Ending, Simulation};
use restab_symmetry::Symmetry;
use restab_universal::{Layer, Role, State, TokenLayer, Tree, Universal};

fn network(name: &str) -> Network {
    name.parse::<Family>().unwrap().build().unwrap()
}

/// Where a run converges or falls silent, and after how many rounds.
fn finish(algorithm: &Universal, daemon: Daemon, seed: u64) -> (Vec<State>, u64) {
    let watch = Watch::default();
    let simulation = Simulation::new(algorithm, daemon, None, &Default::default(), &watch).unwrap();
    let mut session = simulation.session(seed).unwrap();
    while !session.at_target() && !session.choices().unwrap().is_empty() {
        session.step(None).unwrap();
    }
    (session.configuration().to_vec(), session.cost().rounds)
}

#[test]
fn views_settle_on_the_truth_within_2n_minus_1_rounds() {
    let mut random = Random::new(1, 0);
    for seed in 0..120 {
        let n = 1 + seed as usize % 7;
        let network =
            network(&format!("erdos-renyi:{n},0.5,seed={seed}")).with_random_ports(&mut random);
        let daemon = [Daemon::Synchronous, Daemon::FairDistributed][seed as usize % 2];
        let algorithm = Universal::new(&network, Layer::Views, daemon).unwrap();
        let (states, rounds) = finish(&algorithm, daemon, seed);
        assert!(states.iter().map(State::view).eq(&Tree::views(&network, 2 * (n - 1))));
        assert!(rounds < 2 * n as u64, "{rounds} rounds for {n}");
    }
}

#[test]
fn a_leader_emerges_unless_the_network_is_symmetric() {
    let (mut random, mut symmetric) = (Random::new(2, 0), [0; 2]);
    for seed in 0..600 {
        let name =
            ["ring:4", "path:4", "ring:6", "complete:3", &format!("erdos-renyi:6,0.4,seed={seed}")]
                [seed % 5]
                .to_owned();
        let mut network = network(&name).with_random_ports(&mut random);
        if seed % 7 == 0 {
            network =
                network.with_ids((0..network.nodes()).map(|_| random.below(2) as i64).collect());
        }
        let central = seed % 2 == 0;
        let daemon = if central { Daemon::FairCentral } else { Daemon::FairDistributed };
        let algorithm = Universal::new(&network, Layer::Leader, daemon).unwrap();
        let (states, _) = finish(&algorithm, daemon, seed as u64);
        let symmetry = Symmetry::of(&network, Duration::MAX, &Watch::default()).unwrap();
        let alike = if central { symmetry.central } else { symmetry.distributed }.given_ports.lower;
        match states[0].role() {
            role @ &Role::Symmetric(reported) => {
                assert!(reported == alike || central && reported < alike);
                assert!(states.iter().all(|state| state.role() == role));
                assert!(algorithm.explain_deadlock(&states).is_some());
                symmetric[usize::from(central)] += 1;
            }
            _ => {
                assert_eq!(states.iter().filter(|state| state.role().leads()).count(), 1);
                assert!(central || alike == 1);
            }
        }
    }
    assert!(symmetric[0] > 20 && symmetric[1] > 0, "{symmetric:?}");
}

#[test]
fn each_process_is_served_alone_once_in_3n_minus_2_steps() {
    let mut options = restab_sim::Options::default();
    options.service = Some(200);
    for (name, daemon) in [
        ("path:2", Daemon::Central),
        ("star:5", Daemon::Synchronous),
        ("ring:7", Daemon::RandomCentral),
        ("petersen", Daemon::FairDistributed),
        ("complete:4", Daemon::LocallyCentral),
    ] {
        let (network, watch) = (network(name), Watch::default());
        let algorithm = Universal::new(&network, Layer::Mutex, daemon).unwrap();
        for run in Simulation::new(&algorithm, daemon, None, &options, &watch)
            .unwrap()
            .runs(0..20)
            .unwrap()
        {
            let (service, lap) = (run.service.unwrap(), 3 * network.nodes() as u64 - 2);
            assert!(run.ending == Ending::Converged && !run.fails() && service.unserved == 0);
            assert_eq!((service.longest, service.total), (lap, lap * service.waits), "{name}");
        }
    }
}

#[test]
fn ranks_and_turns_follow_the_order_of_views() {
    for (name, ranks, turns, size) in [
        ("path:3", &[0, 2, 1][..], &[0, 2, 1][..], 6),
        ("path:4", &[0, 2, 3, 1], &[0, 3, 2, 1], 11),
        ("ring:5", &[1, 0, 3, 4, 2], &[1, 4, 0, 3, 2], 29),
        ("complete:4", &[0, 1, 2, 3], &[0, 1, 2, 3], 21),
        ("petersen", &[0, 1, 2, 4, 3, 6, 5, 8, 9, 7], &[0, 2, 6, 1, 3, 9, 4, 7, 8, 5], 158),
    ] {
        let (network, n) = (network(name), ranks.len());
        let names = Tree::views(&network, n - 1);
        let rank = |name| names.iter().filter(|&other| other < name).count();
        assert_eq!(names.iter().map(rank).collect::<Vec<_>>(), ranks);

        let algorithm = Universal::new(&network, Layer::Mutex, Daemon::Distributed).unwrap();
        let views = Tree::views(&network, 2 * (n - 1));
        assert_eq!(views[0].size(), size);
        let mut states: Vec<_> = (0..n).map(|p| algorithm.holding(p, &views[p])).collect();
        let mut served = Vec::new();
        for _ in 0..3 * n - 2 {
            let [p] = algorithm.enabled_processes(&states).unwrap()[..] else {
                panic!("one moves")
            };
            states = algorithm
                .successors(&states, &[(p as usize, Default::default())])
                .unwrap()
                .remove(0)
                .0;
            served.extend(states[p as usize].is_critical().then_some(p));
        }
        assert_eq!(served, turns, "{name}");
    }
}

#[test]
fn a_recorded_run_replays_from_its_text() {
    for daemon in [Daemon::FairCentral, Daemon::FairDistributed] {
        let algorithm = Universal::new(&network("star:4"), Layer::Mutex, daemon).unwrap();
        let watch = Watch::default();
        let simulation =
            Simulation::new(&algorithm, daemon, None, &Default::default(), &watch).unwrap();
        let mut trace = simulation.record(5).unwrap().1.trace;
        let mut replay = Replay::new(&algorithm, daemon, &trace).unwrap();
        trace.steps.iter().for_each(|moves| replay.step(moves).unwrap());
        assert!(
            algorithm.holds(&algorithm.specification().target, replay.configuration()).unwrap()
        );
        trace.steps[0][0].to[1] = "t000000".into();
        assert!(Replay::new(&algorithm, daemon, &trace).unwrap().step(&trace.steps[0]).is_err());
    }
}

#[test]
fn the_token_layer_is_right_under_an_unfair_daemon() {
    let check = |network: &Network, modulus| {
        let layer = TokenLayer::new(network, modulus).unwrap();
        Checker::new(&layer, Daemon::Distributed)
            .run(&Options::default(), &Watch::default())
            .unwrap()
    };
    for (name, recovery) in [("path:2", 2.0), ("path:3", 17.0)] {
        let network = network(name);
        let reports = (0..network.nodes()).map(|root| check(&network.with_root(root), None));
        let longest = reports.map(|report| {
            assert!(report.holds() && report.self_stabilizing);
            assert_eq!(report.service_steps, Some(3 * network.nodes() as u64 - 2));
            report.worst.unwrap().upper
        });
        assert_eq!(longest.fold(0.0, f64::max), recovery);
    }
    assert!(!check(&network("path:3"), Some(2)).converges);
    assert!(TokenLayer::new(&network("ring:3"), None).is_err());
}
