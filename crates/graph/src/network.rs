use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{Error, Orientation, Shape, distance};

pub const MAX_NODES: usize = 50_000_000;
pub const MAX_EDGES: usize = 200_000_000;

/// A connected simple graph on the nodes `0..n`. Cloning one is cheap.
#[derive(Debug, Clone)]
pub struct Network {
    /// The neighbors of `p`, in port order, are `links[offsets[p]..offsets[p + 1]]`.
    offsets: Arc<[u32]>,
    links: Arc<[u32]>,
    /// Where ports are not in ascending order: the ports of each row, sorted by their neighbor.
    ascending: Option<Arc<[u32]>>,
    ids: Option<Arc<[i64]>>,
    root: usize,
    orientation: Option<Orientation>,
    diameter: Arc<OnceLock<usize>>,
    max_degree: usize,
    regular: bool,
}

impl Network {
    /// Builds a network whose ports list the neighbors in ascending order.
    /// Parallel edges and self-loops are dropped.
    pub fn new(
        nodes: usize,
        edges: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Result<Self, Error> {
        if nodes == 0 {
            return Err(Error::Empty);
        }
        if nodes > MAX_NODES {
            return Err(Error::TooLarge);
        }
        let (offsets, links) = adjacency(nodes, edges.filter(|(p, q)| p != q))?;
        let max_degree = offsets.windows(2).map(|row| row[1] - row[0]).max().unwrap_or(0) as usize;
        let network = Self {
            max_degree,
            regular: max_degree * nodes == links.len(),
            offsets: offsets.into(),
            links: links.into(),
            ascending: None,
            ids: None,
            root: 0,
            orientation: None,
            diameter: Arc::default(),
        };
        match distance::component_sizes(&network) {
            sizes if sizes.len() == 1 => Ok(network),
            sizes => Err(Error::Disconnected { sizes }),
        }
    }

    /// The same network with a left and a right at every node, if it has this shape.
    pub fn oriented(&self, shape: Shape) -> Option<Self> {
        Some(Self { orientation: Some(Orientation::of(self, shape)?), ..self.clone() })
    }

    /// The same network with an id for each node. Ids may repeat.
    pub fn with_ids(&self, ids: Vec<i64>) -> Self {
        assert_eq!(ids.len(), self.nodes(), "each node needs one id");
        Self { ids: Some(ids.into()), ..self.clone() }
    }

    pub fn with_root(&self, root: usize) -> Self {
        assert!(root < self.nodes(), "the root must be a node");
        Self { root, ..self.clone() }
    }

    /// The same network with other ports. `links` lists the neighbors of node 0 in port order, then
    /// those of node 1, and so on. The error is a node whose neighbors are not the ones listed.
    pub fn with_ports(&self, links: Vec<u32>) -> Result<Self, usize> {
        assert_eq!(links.len(), self.links.len(), "each link needs one port at each end");
        let mut ascending = vec![0; links.len()];
        for p in 0..self.nodes() {
            let (row, ports) = (&links[self.row(p)], &mut ascending[self.row(p)]);
            ports.iter_mut().zip(0..).for_each(|(port, number)| *port = number);
            ports.sort_unstable_by_key(|&port| row[port as usize]);
            let distinct = ports.is_sorted_by(|&a, &b| row[a as usize] < row[b as usize]);
            if !distinct || row.iter().any(|&q| self.port(p, q as usize).is_none()) {
                return Err(p);
            }
        }
        Ok(Self { links: links.into(), ascending: Some(ascending.into()), ..self.clone() })
    }

    #[inline]
    pub fn orientation(&self) -> Option<&Orientation> {
        self.orientation.as_ref()
    }

    #[inline]
    pub fn nodes(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.links.len() / 2
    }

    /// The neighbors of `p`, indexed by port.
    #[inline]
    pub fn neighbors(&self, p: usize) -> &[u32] {
        // Computing where a row is saves a cache miss.
        match self.common_degree() {
            Some(degree) => &self.links[p * degree..][..degree],
            None => &self.links[self.row(p)],
        }
    }

    /// Where the ports of `p` are in a list that has the ports of all nodes, one node after another.
    #[inline]
    pub fn row(&self, p: usize) -> Range<usize> {
        self.offsets[p] as usize..self.offsets[p + 1] as usize
    }

    /// The degree of every node, if they all have the same.
    #[inline]
    pub fn common_degree(&self) -> Option<usize> {
        self.regular.then_some(self.max_degree)
    }

    #[inline]
    pub fn degree(&self, p: usize) -> usize {
        self.neighbors(p).len()
    }

    /// All rows of neighbors in one slice, with the offset of each and of the end.
    pub fn adjacency(&self) -> (&[u32], &[u32]) {
        (&self.offsets, &self.links)
    }

    pub fn max_degree(&self) -> usize {
        self.max_degree
    }

    /// The port of `p` that leads to `q`, if they are neighbors.
    pub fn port(&self, p: usize, q: usize) -> Option<usize> {
        let (neighbors, q) = (self.neighbors(p), q as u32);
        let Some(ascending) = &self.ascending else { return neighbors.binary_search(&q).ok() };
        let ports = &ascending[self.row(p)];
        let found = ports.binary_search_by_key(&q, |&port| neighbors[port as usize]);
        found.ok().map(|at| ports[at] as usize)
    }

    /// The number that the neighbor behind `port` gives to the same link.
    pub fn far_port(&self, p: usize, port: usize) -> usize {
        self.port(self.neighbors(p)[port] as usize, p).expect("links go both ways")
    }

    pub fn root(&self) -> usize {
        self.root
    }

    /// The node's number, unless ids were given.
    #[inline]
    pub fn id(&self, p: usize) -> i64 {
        self.ids.as_ref().map_or(p as i64, |ids| ids[p])
    }

    /// The ids, if they were given. An anonymous network has none.
    pub fn ids(&self) -> Option<&[i64]> {
        self.ids.as_deref()
    }

    /// The greatest distance between two nodes, computed on first use.
    pub fn diameter(&self) -> usize {
        *self.diameter.get_or_init(|| distance::diameter(self))
    }

    /// Spares the search where a formula gives the diameter.
    pub(crate) fn with_diameter(self, diameter: usize) -> Self {
        Self { diameter: Arc::new(diameter.into()), ..self }
    }
}

/// Sorts the edges into rows, in two passes so that they are never held as a list.
fn adjacency(
    nodes: usize,
    edges: impl Iterator<Item = (u32, u32)> + Clone,
) -> Result<(Vec<u32>, Vec<u32>), Error> {
    let mut offsets = vec![0u32; nodes + 1];
    for (count, (p, q)) in edges.clone().enumerate() {
        if p.max(q) as usize >= nodes {
            return Err(Error::NoSuchNode { node: p.max(q), nodes });
        }
        if count == MAX_EDGES {
            return Err(Error::TooLarge);
        }
        offsets[p as usize] += 1;
        offsets[q as usize] += 1;
    }
    for p in 0..nodes {
        offsets[p + 1] += offsets[p];
    }
    // Filling each row from its end leaves `offsets` at the starts.
    let mut links = vec![0; offsets[nodes] as usize];
    edges.for_each(|(p, q)| {
        for (from, to) in [(p, q), (q, p)] {
            offsets[from as usize] -= 1;
            links[offsets[from as usize] as usize] = to;
        }
    });
    let mut kept = 0;
    for p in 0..nodes {
        let row = offsets[p] as usize..offsets[p + 1] as usize;
        links[row.clone()].sort_unstable();
        offsets[p] = kept as u32;
        let mut previous = None;
        for at in row {
            if previous.replace(links[at]) != Some(links[at]) {
                links[kept] = links[at];
                kept += 1;
            }
        }
    }
    offsets[nodes] = kept as u32;
    links.truncate(kept);
    Ok((offsets, links))
}
