use std::{fmt, sync::Arc};

use crate::{Family, Network};

/// The networks on which `left` and `right` mean something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Ring,
    Path,
}

impl Shape {
    /// The fewest nodes that it can have.
    pub fn least(self) -> usize {
        match self {
            Self::Ring => 2,
            Self::Path => 1,
        }
    }

    /// The network `ring:N` or `path:N`. There must be one.
    pub fn network(self, nodes: usize) -> Network {
        let family = format!("{self}:{nodes}").parse::<Family>();
        family.and_then(|family| family.build()).expect("there is a network of this size")
    }

    /// The same, with each node's left neighbor at a lower port than its right one.
    pub fn sided(self, nodes: usize) -> Network {
        let network = self.network(nodes);
        let links = (0..nodes).flat_map(|p| {
            let mut row = network.neighbors(p).to_vec();
            row.sort_by_key(|&q| (q as usize + 1) % nodes != p);
            row
        });
        network.with_ports(links.collect()).expect("these are its links")
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ring => "ring",
            Self::Path => "path",
        })
    }
}

/// A left and a right for every node of a ring or a path.
///
/// Unless the network has a direction, a ring runs to the right from node 0 through its lower
/// neighbor, and a path from its lower end. Ports play no part.
#[derive(Debug, Clone)]
pub struct Orientation {
    sides: Arc<[[u32; 2]]>,
}

impl Orientation {
    /// What lies past the end of a path.
    pub const NONE: u32 = u32::MAX;

    pub(crate) fn of(network: &Network, shape: Shape) -> Option<Self> {
        let n = network.nodes();
        let fits = match shape {
            Shape::Ring => n == 2 || network.edges() == n,
            Shape::Path => network.edges() == n - 1,
        };
        if !fits || network.max_degree() > 2 {
            return None;
        }
        let first = match shape {
            Shape::Ring => 0,
            Shape::Path => (0..n).find(|&p| network.degree(p) < 2)?,
        };
        let mut sides = vec![[Self::NONE; 2]; n];
        let mut p = first;
        for _ in 1..n {
            let next = *network.neighbors(p).iter().filter(|&&q| q != sides[p][0]).min()?;
            sides[p][1] = next;
            sides[next as usize][0] = p as u32;
            p = next as usize;
        }
        if shape == Shape::Ring {
            sides[p][1] = first as u32;
            sides[first][0] = p as u32;
        }
        if network.direction().is_some_and(|(p, q)| sides[p][1] != q as u32) {
            sides.iter_mut().for_each(|pair| pair.reverse());
        }
        Some(Self { sides: sides.into() })
    }

    /// The left and the right of each node.
    pub fn sides(&self) -> &[[u32; 2]] {
        &self.sides
    }

    #[inline]
    pub fn left(&self, p: usize) -> Option<usize> {
        Some(self.sides[p][0]).filter(|&q| q != Self::NONE).map(|q| q as usize)
    }

    #[inline]
    pub fn right(&self, p: usize) -> Option<usize> {
        Some(self.sides[p][1]).filter(|&q| q != Self::NONE).map(|q| q as usize)
    }
}
