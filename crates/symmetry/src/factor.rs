//! Perfect matchings and Euler orientations, by which a regular graph is taken apart.

use crate::find;

pub(crate) type Edge = [u32; 2];

const NONE: u32 = u32::MAX;

/// For each node, its edges as the other end and the edge's number.
struct Incidence {
    offsets: Vec<usize>,
    ends: Vec<(u32, u32)>,
}

impl Incidence {
    fn new(nodes: usize, edges: &[Edge]) -> Self {
        let mut offsets = vec![0; nodes + 1];
        edges.iter().flatten().for_each(|&p| offsets[p as usize] += 1);
        (0..nodes).for_each(|p| offsets[p + 1] += offsets[p]);
        let mut ends = vec![(0, 0); 2 * edges.len()];
        for (number, &[p, q]) in (0..).zip(edges) {
            for (from, to) in [(p, q), (q, p)] {
                offsets[from as usize] -= 1;
                ends[offsets[from as usize]] = (to, number);
            }
        }
        Self { offsets, ends }
    }

    fn at(&self, p: u32) -> &[(u32, u32)] {
        &self.ends[self.offsets[p as usize]..self.offsets[p as usize + 1]]
    }
}

/// Directs the edges so that as many leave each node as enter it. All degrees must be even.
pub(crate) fn orient(nodes: usize, edges: &[Edge]) -> Vec<Edge> {
    let incidence = Incidence::new(nodes, edges);
    let mut unread: Vec<_> = (0..nodes as u32).map(|p| incidence.at(p).iter()).collect();
    let mut used = vec![false; edges.len()];
    let mut arcs = Vec::with_capacity(edges.len());
    for mut p in 0..nodes as u32 {
        while let Some(&(q, edge)) = unread[p as usize].find(|end| !used[end.1 as usize]) {
            used[edge as usize] = true;
            arcs.push([p, q]);
            p = q;
        }
    }
    arcs
}

/// The mate of each node in a matching that covers every node with an edge, if there is one.
pub(crate) fn perfect_matching(nodes: usize, edges: &[Edge]) -> Option<Vec<u32>> {
    let incidence = Incidence::new(nodes, edges);
    let mut forest = Blossoms {
        mate: vec![NONE; nodes],
        parent: vec![NONE; nodes],
        base: (0..nodes as u32).collect(),
        is_even: vec![false; nodes],
        mark: vec![0; nodes],
        marks: 0,
        evens: Vec::new(),
    };
    for root in (0..nodes as u32).filter(|&p| !incidence.at(p).is_empty()) {
        if forest.mate[root as usize] == NONE && !forest.augment(&incidence, root) {
            return None;
        }
    }
    Some(forest.mate)
}

/// Edmonds' search for an augmenting path. It touches only the nodes that it reaches.
struct Blossoms {
    mate: Vec<u32>,
    /// The way back to the root from a node that the path leaves by an unmatched edge.
    parent: Vec<u32>,
    /// A union-find forest whose roots are the bases of the blossoms.
    base: Vec<u32>,
    is_even: Vec<bool>,
    mark: Vec<u64>,
    marks: u64,
    /// The nodes at an even distance from the root, in the order of the search.
    evens: Vec<u32>,
}

impl Blossoms {
    fn augment(&mut self, incidence: &Incidence, root: u32) -> bool {
        let Some(mut end) = self.search(incidence, root) else { return false };
        while end != NONE {
            let before = self.parent[end as usize];
            self.mate[end as usize] = before;
            end = std::mem::replace(&mut self.mate[before as usize], end);
        }
        // Every node that was reached is even or, also after the flip, the mate of an even one.
        for p in self.evens.drain(..).flat_map(|p| [p, self.mate[p as usize]]) {
            let at = p as usize;
            self.parent[at] = NONE;
            self.base[at] = p;
            self.is_even[at] = false;
        }
        true
    }

    /// An unmatched node at the end of an alternating path from the root.
    fn search(&mut self, incidence: &Incidence, root: u32) -> Option<u32> {
        self.make_even(root);
        for next in 0.. {
            let p = *self.evens.get(next)?;
            for &(q, _) in incidence.at(p) {
                if self.is_even[q as usize] {
                    if find(&mut self.base, p) != find(&mut self.base, q) {
                        let base = self.common_ancestor(p, q);
                        self.shrink(p, q, base);
                        self.shrink(q, p, base);
                    }
                } else if self.parent[q as usize] == NONE {
                    self.parent[q as usize] = p;
                    match self.mate[q as usize] {
                        NONE => return Some(q),
                        mate => self.make_even(mate),
                    }
                }
            }
        }
        None
    }

    fn make_even(&mut self, p: u32) {
        if !std::mem::replace(&mut self.is_even[p as usize], true) {
            self.evens.push(p);
        }
    }

    fn common_ancestor(&mut self, mut p: u32, mut q: u32) -> u32 {
        self.marks += 1;
        loop {
            if p != NONE {
                let base = find(&mut self.base, p);
                if std::mem::replace(&mut self.mark[base as usize], self.marks) == self.marks {
                    return base;
                }
                p = self.parent.get(self.mate[base as usize] as usize).copied().unwrap_or(NONE);
            }
            (p, q) = (q, p);
        }
    }

    /// Takes the path from `p` up to `base` into the blossom that the edge to `q` closes.
    fn shrink(&mut self, mut p: u32, mut q: u32, base: u32) {
        while find(&mut self.base, p) != base {
            self.parent[p as usize] = q;
            q = self.mate[p as usize];
            self.make_even(q);
            for node in [p, q] {
                if self.base[node as usize] == node {
                    self.base[node as usize] = base;
                }
            }
            p = self.parent[q as usize];
        }
    }
}
