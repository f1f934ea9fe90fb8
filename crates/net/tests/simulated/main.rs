//! The protocol on virtual time. Every run is replayed by the plain semantics.

mod world;

use std::fs;

use restab_core::{Algorithm, Daemon, Evaluate};
use restab_graph::{Family, Network, Random};
use restab_lang::{Import, Instance, Overrides, Program};
use restab_net::{Demand, MAX_DATAGRAM, Output, Phase, Record, first_configuration};
use restab_universal::{Layer, Universal};

use crate::world::{SECOND, Weather, World};

fn network(graph: &str) -> Network {
    graph.parse::<Family>().unwrap().build().unwrap()
}

fn instance(name: &str, graph: &str) -> Instance {
    let text = |name: &str| fs::read_to_string(format!("../../algorithms/{name}.stab")).unwrap();
    let program = Program::compile(name, &text(name), Overrides::default(), &mut |_, import| {
        let (Import::BuiltIn(name) | Import::File(name)) = import;
        Ok((name.to_string(), text(name)))
    });
    program.unwrap().on(&network(graph)).unwrap()
}

fn arbitrary<A: Algorithm>(algorithm: &A, seed: u64) -> Vec<A::State> {
    let random = &mut Random::new(seed, 2);
    (0..algorithm.network().nodes()).map(|p| algorithm.arbitrary(p, random)).collect()
}

/// Calls `run` with each seed, and names the one that fails.
fn for_seeds(case: &str, seeds: u64, run: impl Fn(u64)) {
    for seed in 0..seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(seed)));
        assert!(outcome.is_ok(), "{case} fails with seed {seed}");
    }
}

/// Until all nodes are in one round and know it to be legitimate, which must then be true.
fn settle<A: Algorithm>(algorithm: &A, world: &mut World<A>) {
    world.weather = Weather { lossy: true, ..Weather::default() };
    world.run_until("legitimate", |world| {
        let round = world.status(0).map(|status| status.round);
        world.all(|it| it.legitimate == Some(true) && Some(it.round) == round && !it.held)
    });
    assert!(algorithm.holds(&algorithm.specification().target, &world.configuration()).unwrap());
}

fn storm<A: Algorithm>(world: &mut World<A>, clients: bool) {
    world.weather = Weather { lossy: true, hostile: true, clients, greedy: false };
    world.run_for(2 * SECOND);
}

/// Corrupts some nodes through and through, and gives others a wrong disk.
fn ravage<A: Algorithm>(algorithm: &A, world: &mut World<A>, seed: u64) {
    storm(world, false);
    for (p, state) in arbitrary(algorithm, seed).iter().enumerate() {
        match world.random.below(4) {
            0 => {}
            1 => {
                world.crash(p, SECOND / 10);
                let round = [0, u64::MAX, world.random.word()][world.random.index(3)];
                world.hosts[p].disk = Record { round, ..Record::first(algorithm.show(p, state)) };
            }
            _ => world.scramble(p),
        }
    }
    // Nothing that a node says counts until the synchronizer has had time to recover.
    world.weather = Weather { lossy: true, ..Weather::default() };
    world.run_for(20 * SECOND);
    settle(algorithm, world);
    // A counter that was left just short of its limit has yet to start over.
    let end = world.now + 10_000 * SECOND;
    while world.status(0).unwrap().round.abs_diff(1 << 62) < 1 << 27 {
        assert!(world.now < end, "the rounds never start over");
        storm(world, true);
        settle(algorithm, world);
    }
    world.restart_history();
}

/// A third of the runs start legitimate, a third anywhere, and a third after total corruption.
fn exercise<A: Algorithm>(case: &str, algorithm: &A, daemon: Daemon, locks: bool, seeds: u64) {
    let first = first_configuration(algorithm, daemon).unwrap();
    for_seeds(case, seeds, |seed| {
        let start = if seed % 3 == 1 { arbitrary(algorithm, seed) } else { first.clone() };
        let world = &mut World::new(algorithm, daemon, start, seed);
        match seed % 3 {
            0 => {}
            1 => {
                storm(world, locks);
                settle(algorithm, world);
                world.overlaps = 0;
            }
            _ => ravage(algorithm, world, seed),
        }
        world.hosts.iter_mut().for_each(|host| host.grants = 0);
        storm(world, locks);
        if locks {
            world.run_until("all served", |world| world.hosts.iter().all(|host| host.grants > 0));
        }
        world.validate();
        assert_eq!(world.overlaps, 0, "two held the lock at once");
    });
}

fn exercise_rules(name: &str, graphs: &[&str], daemon: Option<&str>, locks: bool, seeds: u64) {
    for graph in graphs {
        let instance = instance(name, graph);
        let daemon = daemon.map_or(instance.daemon(), |name| name.parse().unwrap());
        let case = format!("{name} on {graph} under {daemon}");
        exercise(&case, &instance.packed::<4>().unwrap(), daemon, locks, seeds);
    }
}

#[test]
fn token_mutex_keeps_the_promise() {
    exercise_rules("token-mutex", &["ring:2", "ring:3", "ring:4"], None, true, 200);
    exercise_rules("token-mutex", &["ring:5"], None, true, 60);
}

#[test]
fn other_locks_keep_it_under_their_daemons() {
    exercise_rules("dijkstra", &["ring:3", "ring:4"], None, true, 150);
    exercise_rules("dijkstra", &["ring:4"], Some("random-distributed"), true, 60);
    exercise_rules("beauquier", &["ring:3"], None, true, 150);
}

#[test]
fn universal_mutex_keeps_it() {
    for (graph, seeds) in [("path:1", 3), ("path:3", 45), ("tree:5,seed=1", 15)] {
        let algorithm = Universal::new(&network(graph), Layer::Mutex, Daemon::FairDistributed);
        exercise(graph, &algorithm.unwrap(), Daemon::FairDistributed, true, seeds);
    }
}

#[test]
fn crashes_leave_nobody_out_of_a_synchronous_step() {
    exercise_rules("herman", &["ring:3", "ring:5"], None, false, 150);
    exercise_rules("token-mutex-bounded", &["ring:4"], None, false, 150);
}

#[test]
fn neighbors_take_turns_under_a_central_daemon() {
    exercise_rules("matching", &["complete:4", "grid:2x3"], None, false, 90);
    exercise_rules("matching", &["ring:5"], Some("locally-central"), false, 90);
    exercise_rules("coloring", &["complete:3"], Some("random-central"), false, 90);
    exercise_rules("distances", &["petersen"], None, false, 30);
}

#[test]
fn views_longer_than_a_datagram_arrive() {
    let daemon = Daemon::FairDistributed;
    let algorithm = Universal::new(&network("tree:9,seed=1"), Layer::Leader, daemon).unwrap();
    for_seeds("tree:9", 3, |seed| {
        let world = &mut World::new(&algorithm, daemon, arbitrary(&algorithm, seed), seed);
        storm(world, false);
        settle(&algorithm, world);
        world.validate();
        assert!(serde_json::to_vec(&world.hosts[0].disk.state).unwrap().len() > MAX_DATAGRAM);
    });
}

/// It shows that the checks above can fail: left alone, a second token is a second holder.
#[test]
fn corruption_can_break_exclusion() {
    let instance = instance("dijkstra", "ring:5");
    let algorithm = instance.packed::<4>().unwrap();
    let start = algorithm.read_all(&[0, 1, 2, 3, 4].map(|x| vec![x.into()])).unwrap();
    let world = &mut World::new(&algorithm, instance.daemon(), start, 0);
    world.hosts.iter_mut().for_each(|host| host.demand = Demand::Waiting);
    world.run_for(SECOND);
    assert!(world.overlaps > 0);
}

/// Replaces the disks of one node or of all, time and again, in the middle of holds and of resets.
/// It gives the overlaps.
fn lose_disks<A: Algorithm>(
    algorithm: &A,
    daemon: Daemon,
    seed: u64,
    disk: fn(Record) -> Record,
) -> usize {
    let first = first_configuration(algorithm, daemon).unwrap();
    let n = first.len();
    let world = &mut World::new(algorithm, daemon, first, seed);
    let is_rough = seed.is_multiple_of(2);
    world.weather = Weather { lossy: is_rough, hostile: is_rough, clients: true, greedy: false };
    for _ in 0..12 {
        let longest = [SECOND / 50, SECOND / 5, 2 * SECOND][world.random.index(3)];
        let pause = world.up_to(longest);
        world.run_for(pause);
        let victim = world.random.index(n + 1);
        for p in (0..n).filter(|&p| victim == p || victim == n) {
            let state = algorithm.arbitrary(p, &mut world.random);
            world.replace_disk(p, disk(Record::first(algorithm.show(p, &state))));
        }
    }
    world.hosts.iter_mut().for_each(|host| host.grants = 0);
    world.run_until("all served", |world| world.hosts.iter().all(|host| host.grants > 0));
    world.overlaps
}

#[test]
fn nodes_that_know_of_their_loss_keep_the_promise() {
    for (name, graph) in [("dijkstra", "ring:2"), ("dijkstra", "ring:5"), ("token-mutex", "ring:4")]
    {
        let instance = instance(name, graph);
        let algorithm = instance.packed::<4>().unwrap();
        for_seeds(graph, 200, |seed| {
            assert_eq!(lose_disks(&algorithm, instance.daemon(), seed, Record::lost), 0);
        });
    }
    let daemon = Daemon::FairDistributed;
    for graph in ["path:1", "tree:5,seed=1"] {
        let algorithm = Universal::new(&network(graph), Layer::Mutex, daemon).unwrap();
        for_seeds(graph, 8, |seed| {
            assert_eq!(lose_disks(&algorithm, daemon, seed, Record::lost), 0)
        });
    }
}

/// It shows that the test above can fail.
#[test]
fn nodes_that_do_not_know_of_their_loss_break_it() {
    let instance = instance("dijkstra", "ring:5");
    let algorithm = instance.packed::<4>().unwrap();
    assert!((0..20).any(|seed| lose_disks(&algorithm, instance.daemon(), seed, |disk| disk) > 0));
}

#[test]
fn a_reset_waits_for_a_hold_and_all_see_where_it_is() {
    parked(|world| {
        world.hosts[3].demand = Demand::Holding { pid: Some(77) };
        for p in 0..5 {
            world.replace_disk(p, world.hosts[p].disk.clone().lost());
        }
        world.run_for(30 * SECOND);
        assert!(world.all(|status| {
            let holder = status.held_by.map(|holder| holder.to_string());
            status.resetting && holder.as_deref() == Some("held at node 3 by process 77")
        }));
        world.hosts[3].demand = Demand::Nothing;
        world.run_for(2 * SECOND);
        assert!(
            world.all(|it| it.legitimate == Some(true) && !it.resetting && it.held_by.is_none())
        );
    });
}

/// Its old self may have seen the epoch open, even if its parent has not.
#[test]
fn a_node_that_is_lost_during_a_reset_does_not_join_the_same_epoch_again() {
    parked(|world| {
        world.hosts[3].demand = Demand::Holding { pid: Some(77) };
        for _ in 0..2 {
            let epoch = world.hosts[1].disk.epoch;
            world.replace_disk(1, world.hosts[1].disk.clone().lost());
            world.run_for(5 * SECOND);
            let mut disks = world.hosts.iter().map(|host| &host.disk);
            assert!(disks.all(|disk| disk.phase == Phase::Joined && disk.epoch != epoch));
        }
    });
}

fn parked(test: impl Fn(&mut World<restab_lang::Packed<4>>)) {
    let instance = instance("token-mutex", "ring:5");
    let algorithm = instance.packed::<4>().unwrap();
    let world = &mut World::new(&algorithm, instance.daemon(), arbitrary(&algorithm, 0), 0);
    storm(world, true);
    settle(&algorithm, world);
    world.weather = Weather::default();
    world.run_for(10 * SECOND);
    test(world);
}

#[test]
fn an_idle_cluster_only_sends_heartbeats() {
    parked(|world| {
        let stores = world.stores;
        let sent = world.recorded.len();
        let before = world.status(0).unwrap();
        world.run_for(100 * SECOND);
        assert!(world.stores == stores && world.status(0).unwrap().is_like(&before));
        let per_link = (world.recorded.len() - sent) / 10;
        assert!((199..=201).contains(&per_link), "{per_link}");
    });
}

#[test]
fn recorded_datagrams_change_nothing() {
    parked(|world| {
        let recorded = world.recorded.clone();
        (0..5).for_each(|p| world.crash(p, SECOND / 10));
        world.run_for(10 * SECOND);
        let stores = world.stores;
        let before = Vec::from_iter((0..5).flat_map(|p| world.status(p)));
        let since = world.recorded[recorded.len()..].to_vec();
        let delivered = since.len() - 20;
        for (to, datagram) in recorded.iter().chain(&since[..delivered]) {
            world.deliver(*to, datagram);
        }
        for (p, before) in before.iter().enumerate() {
            assert_eq!(world.status(p).unwrap().traffic.accepted, before.traffic.accepted);
        }
        world.run_for(10 * SECOND);
        assert!((0..5).all(|p| world.status(p).unwrap().is_like(&before[p])));
        assert_eq!(world.stores, stores);
    });
}

#[test]
fn what_is_not_signed_for_the_link_is_garbage() {
    parked(|world| {
        let latest = |p| world.recorded.iter().rfind(|(to, _)| *to == p).unwrap().1.clone();
        let ours = latest(0);
        let others = [latest(1), latest(2)];
        let mut garbage = Vec::from(others);
        for at in 0..ours.len() {
            let mut flipped = ours.clone();
            flipped[at] ^= 1;
            garbage.extend([flipped, ours[..at].to_vec()]);
        }
        let outputs = world.boot(1, "another setting").poll(Demand::Nothing, world.now).unwrap();
        garbage.extend(outputs.into_iter().filter_map(|output| match output {
            Output::Send { datagram, .. } => Some(datagram),
            _ => None,
        }));
        let sent = world.recorded.len();
        garbage.iter().for_each(|datagram| world.deliver(0, datagram));
        assert_eq!(world.status(0).unwrap().traffic.garbage, garbage.len() as u64);
        assert_eq!(world.recorded.len(), sent);
    });
}

#[test]
fn a_node_with_endless_clients_starves_no_other() {
    parked(|world| {
        world.weather.greedy = true;
        world.hosts.iter_mut().for_each(|host| host.grants = 0);
        world.run_until("all served", |world| world.hosts.iter().all(|host| host.grants > 10));
    });
}

#[test]
fn all_see_which_node_is_down() {
    parked(|world| {
        world.crash(3, 20 * SECOND);
        world.run_for(5 * SECOND);
        world.weather.clients = true;
        world.hosts.iter_mut().for_each(|host| host.grants = 0);
        world.run_for(5 * SECOND);
        for p in [0, 1, 2, 4] {
            assert_eq!(world.status(p).unwrap().stalled_by.as_deref(), Some("3"));
            assert_eq!(world.hosts[p].grants, 0);
        }
        world.run_until("all served", |world| world.hosts.iter().all(|host| host.grants > 0));
        assert!(world.all(|status| status.stalled_by.is_none()));
    });
}

#[test]
fn an_algorithm_with_no_token_to_park_runs_on() {
    let instance = instance("dining-forever", "ring:5");
    let algorithm = instance.packed::<4>().unwrap();
    let daemon = instance.daemon();
    for_seeds("dining-forever", 30, |seed| {
        let start = first_configuration(&algorithm, daemon).unwrap();
        let world = &mut World::new(&algorithm, daemon, start, seed);
        storm(world, false);
        world.run_until("40 rounds with moves", |world| world.moves.len() >= 40);
        world.validate();
    });
}
