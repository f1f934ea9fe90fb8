//! The searches against the definitions: every partition, and every port labeling.

use std::time::Duration;

use restab_core::Watch;
use restab_graph::{Family, Network, Random};
use restab_symmetry::{Symmetricity, Symmetry};

fn network(name: &str) -> Network {
    name.parse::<Family>().unwrap().build().unwrap()
}

fn symmetry(network: &Network) -> Symmetry {
    let symmetry = Symmetry::of(network, Duration::MAX, &Watch::default()).unwrap();
    confirm(network, &symmetry.distributed, false);
    confirm(network, &symmetry.central, true);
    symmetry
}

fn sigmas(network: &Network) -> [usize; 2] {
    let Symmetry { distributed, central, .. } = symmetry(network);
    [distributed, central].map(|daemon| daemon.any_ports.exact().unwrap())
}

fn is_stable(network: &Network, class: &[u32], central: bool) -> bool {
    let look = |p: usize| {
        let ports = network.neighbors(p).iter().enumerate();
        let ports = ports.map(|(port, &q)| (network.far_port(p, port), class[q as usize]));
        (network.ids().map(|ids| ids[p]), Vec::from_iter(ports))
    };
    let mut looks = std::collections::HashMap::new();
    (0..class.len()).all(|p| {
        *looks.entry(class[p]).or_insert_with(|| look(p)) == look(p)
            && !(central && look(p).1.iter().any(|link| link.1 == class[p]))
    })
}

fn confirm(network: &Network, found: &Symmetricity, central: bool) {
    assert_eq!(found.witness.is_some(), found.any_ports.lower > 1);
    let Some(witness) = &found.witness else { return };
    let mut class = vec![0; network.nodes()];
    for (number, members) in (0..).zip(&witness.partition) {
        assert_eq!(members.len(), found.any_ports.lower);
        members.iter().for_each(|&p| class[p as usize] = number);
    }
    assert!(is_stable(&witness.apply(network), &class, central));
}

fn partitions(n: usize) -> Vec<Vec<u32>> {
    (1..n).fold(vec![vec![0]], |shorter, _| {
        let extend = |start: Vec<u32>| {
            (0..=start.iter().max().unwrap() + 1).map(move |class| [&start[..], &[class]].concat())
        };
        shorter.into_iter().flat_map(extend).collect()
    })
}

/// s_f and s_f^c.
fn by_definition(network: &Network, partitions: &[Vec<u32>]) -> [usize; 2] {
    let size = |class: &&Vec<u32>| class.iter().filter(|&&class| class == 0).count();
    [false, true].map(|central| {
        let even = partitions.iter().filter(|class| {
            size(class) * (*class.iter().max().unwrap() as usize + 1) == class.len()
        });
        even.filter(|class| is_stable(network, class, central)).map(|c| size(&c)).max().unwrap()
    })
}

fn given(network: &Network) -> [usize; 2] {
    let Symmetry { distributed, central, view_classes, .. } = symmetry(network);
    assert!(is_stable(network, &view_classes, false));
    [distributed, central].map(|daemon| daemon.given_ports.exact().unwrap())
}

fn orders(items: &[u32]) -> Vec<Vec<u32>> {
    let starting = |at: usize| {
        let rest = [&items[..at], &items[at + 1..]].concat();
        orders(&rest).into_iter().map(move |rest| [&[items[at]], &rest[..]].concat())
    };
    if items.is_empty() { vec![Vec::new()] } else { (0..items.len()).flat_map(starting).collect() }
}

/// A random cover of a small multigraph, whose ports make the fibers stable.
fn cover(base: usize, sheets: usize, random: &mut Random) -> Option<Network> {
    let mut ports = vec![Vec::new(); base * sheets];
    for _ in 0..base + random.index(3) {
        let [a, b] = [(); 2].map(|()| random.index(base) * sheets);
        let mut image: Vec<_> = (0..sheets).collect();
        random.shuffle(&mut image);
        let pairs = image.iter().enumerate().map(|(from, to)| (a + from, b + to));
        pairs.clone().for_each(|(p, q)| ports[p].push(q as u32));
        pairs.for_each(|(p, q)| ports[q].push(p as u32));
    }
    let edges = (0..).zip(&ports).flat_map(|(p, row)| row.iter().map(move |&q| (p, q)));
    let network = Network::new(ports.len(), edges).ok()?;
    (2 * network.edges() == ports.concat().len())
        .then(|| network.with_ports(ports.concat()).ok())?
}

#[test]
fn sigmas_are_the_worst_over_all_labelings() {
    let (mut random, mut symmetric) = (Random::new(1, 0), [0; 2]);
    for seed in 0..400 {
        let n = [4, 5, 6, 6][seed % 4];
        let mut network = network(&format!("erdos-renyi:{n},0.4,seed={seed}"));
        if seed % 3 == 0 {
            network = network.with_ids((0..n).map(|_| random.below(2) as i64).collect());
        }
        let rows: Vec<_> = (0..n).map(|p| orders(network.neighbors(p))).collect();
        let (labelings, all) = (rows.iter().map(Vec::len).product::<usize>(), partitions(n));
        if labelings > 600 {
            continue;
        }
        let mut worst = [1; 2];
        for mut number in 0..labelings {
            let links = rows.iter().flat_map(|row| {
                let order = &row[number % row.len()];
                number /= row.len();
                order.clone()
            });
            let labeled = network.with_ports(links.collect()).unwrap();
            let sizes = by_definition(&labeled, &all);
            assert_eq!(given(&labeled), sizes, "{labeled:?}");
            worst = [0, 1].map(|daemon| worst[daemon].max(sizes[daemon]));
        }
        assert_eq!(sigmas(&network), worst, "{network:?}");
        (0..2).for_each(|daemon| symmetric[daemon] += usize::from(worst[daemon] > 1));
    }
    assert!(symmetric[0] > 30 && symmetric[1] > 3, "{symmetric:?}");
}

#[test]
fn covers_have_the_classes_that_the_definition_gives() {
    let (mut random, all, mut between) = (Random::new(2, 0), partitions(8), 0);
    for case in 0..6000 {
        let Some(network) = cover(1 + case % 2, 8 / (1 + case % 2), &mut random) else { continue };
        let sizes = by_definition(&network, &all);
        assert_eq!(given(&network), sizes, "{network:?}");
        between += usize::from(1 < sizes[1] && sizes[1] < sizes[0]);
    }
    assert!(between > 10, "{between}");
}

#[test]
fn a_planted_cover_is_found_without_its_ports() {
    let (mut random, mut found) = (Random::new(3, 0), 0);
    while found < 100 {
        let (base, sheets) = (2 + random.index(6), 2 + random.index(4));
        let Some(ported) = cover(base, sheets, &mut random) else { continue };
        let edges = (0..base * sheets)
            .flat_map(|p| ported.neighbors(p).iter().map(move |&q| (p as u32, q)));
        let plain = Network::new(base * sheets, edges).unwrap();
        assert_eq!(sigmas(&plain), sigmas(&ported), "{ported:?}");
        assert!(sigmas(&plain)[0] >= sheets);
        found += 1;
    }
}

/// Tutte's condition, which is what sigma_d = n comes to on a graph of odd degree.
#[test]
fn a_regular_graph_is_one_class_if_it_has_a_perfect_matching() {
    for seed in 0..60 {
        let (n, degree) = (10 + 2 * seed, 3 + seed % 4);
        let network = network(&format!("regular:{n},{degree},seed={seed}"));
        let found = Symmetry::of(&network, Duration::from_millis(30), &Watch::default()).unwrap();
        confirm(&network, &found.distributed, false);
        assert_eq!(found.distributed.any_ports.upper, n);
    }
    assert_eq!(sigmas(&network("graph6:OiK{?CA?WBo??@?@??W?F")), [1, 1]);
}

#[test]
fn families_have_their_known_values() {
    for n in (3..40).chain([1001]) {
        let least_factor = (2..=n).find(|factor| n % factor == 0).unwrap();
        assert_eq!(sigmas(&network(&format!("ring:{n}"))), [n, n / least_factor]);
        assert_eq!(sigmas(&network(&format!("path:{n}"))), [2 - n % 2, 1]);
    }
    let frucht = "graph6:KhCKM?_EGK?L";
    for (name, expected) in [
        ("path:1", [1, 1]),
        ("complete:30", [30, 1]),
        ("hypercube:7", [128, 64]),
        ("torus:3x5", [15, 1]),
        ("torus:4x5", [20, 2]),
        ("torus:5x5", [25, 5]),
        ("petersen", [10, 1]),
        (frucht, [12, 1]),
    ] {
        assert_eq!(sigmas(&network(name)), expected, "{name}");
    }
    for (ids, expected) in
        [("010101", [3, 3]), ("001001", [2, 2]), ("000011", [2, 1]), ("000111", [1, 1])]
    {
        let ring = network("ring:6").with_ids(ids.bytes().map(i64::from).collect());
        assert_eq!(sigmas(&ring), expected, "{ids}");
    }
}

#[test]
fn a_search_without_time_gives_bounds_and_no_verdict() {
    let found = Symmetry::of(&network("petersen"), Duration::ZERO, &Watch::default()).unwrap();
    let bounds = found.distributed.any_ports;
    assert!(!found.is_exact());
    assert_eq!((bounds.lower, bounds.upper, bounds.solvable()), (1, 10, None));
}
