//! How alike the processes of an anonymous network can be made to stay.
//!
//! A partition is *stable* if the members of each class agree on their id, their degree and, port by
//! port, on the far port and the neighbor's class. Its classes all have one size, and a daemon can
//! keep each class in one state for ever. A central daemon can do so only if no link lies inside a
//! class. So election and mutual exclusion are solvable exactly when that size cannot exceed 1.

mod budget;
mod factor;
mod labeling;
mod placement;
mod ported;
mod refine;
mod view;

use std::time::Duration;

use restab_core::{Daemon, Limit, Watch};
use restab_graph::Network;
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
pub use crate::{labeling::Witness, view::Unfolding};

/// What is proved of a class size. The two are equal unless the time ran out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub lower: usize,
    pub upper: usize,
}

impl Bounds {
    pub fn exact(self) -> Option<usize> {
        (self.lower == self.upper).then_some(self.lower)
    }

    /// Whether election and mutual exclusion are solvable, if the bounds tell.
    pub fn solvable(self) -> Option<bool> {
        (self.lower > 1 || self.upper == 1).then_some(self.upper == 1)
    }
}

/// The greatest size of the classes that one kind of daemon can keep alike.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Symmetricity {
    /// With the ports that the network has: s_f, or s_f^c.
    pub given_ports: Bounds,
    /// Over all port labelings: sigma_d, or sigma_c.
    pub any_ports: Bounds,
    /// What attains `any_ports.lower`, if that is above 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Symmetry {
    /// For each node, the number of its class of equal views.
    pub view_classes: Vec<u32>,
    pub distributed: Symmetricity,
    pub central: Symmetricity,
}

impl Symmetry {
    /// The view classes and s_f take O(m log n). The rest is searched for, for up to `time`.
    pub fn of(network: &Network, time: Duration, watch: &Watch) -> Result<Self, Limit> {
        let budget = Budget::new(time, watch);
        let cells = refine::colors(network);
        let views = match cells.divisor() {
            1 => Classes::singletons(network.nodes()),
            _ => refine::views(network),
        };
        let (apart, upper) = ported::independent_classes(network, &views, budget.share(3))?;
        let symmetricity = |given: &Classes, upper, central, budget| {
            let (best, any_ports) = placement::largest(network, &cells, given, central, budget)?;
            let witness = best.as_ref().or(Some(given)).filter(|_| any_ports.lower > 1);
            Ok(Symmetricity {
                given_ports: Bounds { lower: given.size(), upper: any_ports.upper.min(upper) },
                any_ports,
                witness: witness.map(|best| Witness::new(network, best, central)),
            })
        };
        Ok(Self {
            distributed: symmetricity(&views, views.size(), false, budget.share(2))?,
            central: symmetricity(&apart, upper, true, budget)?,
            view_classes: views.of,
        })
    }

    /// A daemon that never moves two neighbors at once counts as central.
    pub fn under(&self, daemon: Daemon) -> &Symmetricity {
        if daemon.parts_neighbors() { &self.central } else { &self.distributed }
    }

    /// The members of each view class.
    pub fn classes(&self) -> Vec<Vec<u32>> {
        Classes::new(self.view_classes.clone()).members()
    }

    /// Whether the time sufficed.
    pub fn is_exact(&self) -> bool {
        let all = [self.distributed.any_ports, self.central.any_ports, self.central.given_ports];
        all.iter().all(|bounds| bounds.exact().is_some())
    }
}

/// A partition of the nodes, with classes numbered by their first members.
#[derive(Debug, Clone)]
struct Classes {
    of: Vec<u32>,
    count: usize,
}

impl Classes {
    /// From any number below `n` for each of `n` nodes.
    fn new(mut of: Vec<u32>) -> Self {
        let mut numbers = vec![None; of.len()];
        let mut count = 0;
        for class in &mut of {
            *class = *numbers[*class as usize].get_or_insert(count as u32);
            count = count.max(*class as usize + 1);
        }
        Self { of, count }
    }

    fn singletons(nodes: usize) -> Self {
        Self { of: (0..nodes as u32).collect(), count: nodes }
    }

    /// Of every class, where they are all alike.
    fn size(&self) -> usize {
        self.of.len() / self.count
    }

    fn members(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.count];
        (0..).zip(&self.of).for_each(|(p, &class)| members[class as usize].push(p));
        members
    }

    fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of.iter().for_each(|&class| sizes[class as usize] += 1);
        sizes
    }

    /// The greatest common divisor of the sizes.
    fn divisor(&self) -> usize {
        if self.size() == 1 { 1 } else { self.sizes().into_iter().fold(0, num_integer::gcd) }
    }

    /// The neighbors of `p` in its own class.
    fn inner<'a>(&'a self, network: &'a Network, p: usize) -> impl Iterator<Item = u32> + Clone {
        network.neighbors(p).iter().copied().filter(move |&q| self.of[q as usize] == self.of[p])
    }

    fn has_inner_link(&self, network: &Network) -> bool {
        self.count < self.of.len() && (0..self.of.len()).any(|p| self.inner(network, p).count() > 0)
    }
}

/// Largest first.
fn divisors(number: usize) -> Vec<usize> {
    let small = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor));
    let mut all: Vec<_> =
        small.clone().map(|divisor| number / divisor).chain(small.rev()).collect();
    all.dedup();
    all
}

/// The root of an item in a union-find forest.
fn find(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}
