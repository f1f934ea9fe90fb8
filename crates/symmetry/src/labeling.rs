//! A port labeling that makes a given partition stable.

use restab_graph::Network;
use serde::{Deserialize, Serialize};

use crate::{
    Classes,
    factor::{Edge, orient, perfect_matching},
};

/// What defeats every deterministic algorithm, if the members of each class start in one state.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Witness {
    pub partition: Vec<Vec<u32>>,
    /// The neighbors of each node, in port order.
    pub ports: Vec<Vec<u32>>,
    /// Who moves in each step. It repeats for ever, and skips those that are disabled.
    pub schedule: Vec<Vec<u32>>,
}

impl Witness {
    pub(crate) fn new(network: &Network, classes: &Classes, central: bool) -> Self {
        let n = network.nodes();
        let partition = classes.members();
        let mut place = vec![0; n];
        partition
            .iter()
            .flat_map(|members| members.iter().zip(0..))
            .for_each(|(&p, at)| place[p as usize] = at);
        let mut ports = vec![Vec::new(); n];
        for (class, members) in (0..).zip(&partition) {
            let arcs = members.iter().flat_map(|&p| {
                network.neighbors(p as usize).iter().map(move |&q| [p as usize, q as usize])
            });
            let mut links: Vec<_> = arcs
                .filter(|&[p, q]| (class, p) < (classes.of[q], q))
                .map(|[p, q]| (classes.of[q], [place[p], place[q]]))
                .collect();
            links.sort_by_key(|link| link.0);
            for bundle in links.chunk_by(|a, b| a.0 == b.0) {
                let edges = bundle.iter().map(|link| link.1).collect();
                label(members, &partition[bundle[0].0 as usize], edges, &mut ports);
            }
        }
        let alone = || partition.iter().flatten().map(|&p| vec![p]).collect();
        Self { schedule: if central { alone() } else { partition.clone() }, partition, ports }
    }

    /// The network that this is a witness for, with its ports.
    pub fn apply(&self, network: &Network) -> Network {
        network.with_ports(self.ports.concat()).expect("a witness has its network's links")
    }
}

/// Gives ports to the edges between two classes, or inside one. Edges name members by their places.
fn label(tails: &[u32], heads: &[u32], mut edges: Vec<Edge>, ports: &mut [Vec<u32>]) {
    let size = tails.len();
    let mut give = |from: &[u32], to: &[u32], [p, q]: Edge| {
        ports[from[p as usize] as usize].push(to[q as usize]);
    };
    if tails[0] == heads[0] {
        if 2 * edges.len() / size % 2 == 1 {
            for [p, q] in take_matching(size, &mut edges) {
                give(tails, tails, [p, q]);
                give(tails, tails, [q, p]);
            }
        }
        edges = orient(size, &edges);
    }
    bijections(size, edges, &mut |arcs| {
        arcs.iter().for_each(|&arc| give(tails, heads, arc));
        arcs.iter().for_each(|&[p, q]| give(heads, tails, [q, p]));
    });
}

/// Splits arcs, of which equally many leave and enter each of `size` places, into bijections.
fn bijections(size: usize, arcs: Vec<Edge>, found: &mut impl FnMut(&[Edge])) {
    if arcs.len() <= size {
        return found(&arcs);
    }
    let shift = size as u32;
    let mut edges: Vec<_> = arcs.into_iter().map(|[p, q]| [p, q + shift]).collect();
    let back =
        |edges: Vec<Edge>| Vec::from_iter(edges.iter().map(|&[p, q]| [p.min(q), p.max(q) - shift]));
    if edges.len() / size % 2 == 1 {
        found(&back(take_matching(2 * size, &mut edges)));
    }
    let (outward, inward) = orient(2 * size, &edges).into_iter().partition(|arc| arc[0] < shift);
    bijections(size, back(outward), found);
    bijections(size, back(inward), found);
}

fn take_matching(nodes: usize, edges: &mut Vec<Edge>) -> Vec<Edge> {
    let mate = perfect_matching(nodes, edges).expect("the partition is stable for some ports");
    edges.extract_if(.., |[p, q]| mate[*p as usize] == *q).collect()
}
