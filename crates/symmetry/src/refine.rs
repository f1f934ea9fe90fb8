//! Partition refinement in O(m log n): of a cell that splits, only the smaller part need split others.
//!
//! One node that stands alone rules out all symmetry, so refinement gives up there.

use std::{cmp::Ordering, ops::Range};

use restab_graph::Network;

use crate::Classes;

/// The classes of equal views.
pub(crate) fn views(network: &Network) -> Classes {
    let ports = |p| (0..network.degree(p)).map(move |port| network.far_port(p, port) as u32);
    let far: Vec<_> = (0..network.nodes()).flat_map(ports).collect();
    let key = |p| (id(network, p), &far[network.row(p)]);
    refine(network, |p, q| key(p).cmp(&key(q)), Some(&far))
}

/// The cells of color refinement, which ignores ports. No stable partition joins two of them.
pub(crate) fn colors(network: &Network) -> Classes {
    let key = |p| (id(network, p), network.degree(p));
    refine(network, |p, q| key(p).cmp(&key(q)), None)
}

fn id(network: &Network, p: usize) -> i64 {
    network.ids().map_or(0, |ids| ids[p])
}

fn refine(
    network: &Network,
    compare: impl Fn(usize, usize) -> Ordering,
    far_ports: Option<&[u32]>,
) -> Classes {
    let n = network.nodes();
    let Some(mut partition) = Partition::sorted(n, compare) else { return Classes::singletons(n) };
    let mut counts = vec![0; n];
    let mut sets = vec![Vec::new(); network.max_degree()];
    let mut labels = Vec::new();
    while let Some(splitter) = partition.pending.pop() {
        // Set i has the nodes whose port i leads into the splitter, or that have over i links into it.
        for &p in &partition.order[partition.cells[splitter].range.clone()] {
            for (link, &q) in network.row(p as usize).zip(network.neighbors(p as usize)) {
                let label = far_ports.map_or(counts[q as usize], |far| far[link]) as usize;
                counts[q as usize] += 1;
                labels.extend(sets[label].is_empty().then_some(label));
                sets[label].push(q);
            }
        }
        for label in labels.drain(..) {
            if !partition.split(&sets[label]) {
                return Classes::singletons(n);
            }
            sets[label].drain(..).for_each(|q| counts[q as usize] = 0);
        }
    }
    Classes::new(partition.cell)
}

struct Partition {
    /// The nodes, cell after cell.
    order: Vec<u32>,
    place: Vec<u32>,
    cell: Vec<u32>,
    cells: Vec<Cell>,
    /// The cells that are still to split others.
    pending: Vec<usize>,
    touched: Vec<usize>,
}

struct Cell {
    range: Range<usize>,
    /// How many at its front are in the set that is splitting it.
    marked: usize,
}

impl Partition {
    /// `None` if a node stands alone.
    fn sorted(n: usize, compare: impl Fn(usize, usize) -> Ordering) -> Option<Self> {
        let mut order: Vec<_> = (0..n as u32).collect();
        order.sort_unstable_by(|&p, &q| compare(p as usize, q as usize));
        let mut cells = Vec::new();
        let mut end = 0;
        for members in order.chunk_by(|&p, &q| compare(p as usize, q as usize).is_eq()) {
            if members.len() == 1 {
                return None;
            }
            cells.push(Cell { range: end..end + members.len(), marked: 0 });
            end += members.len();
        }
        let mut place = vec![0; n];
        let mut cell = vec![0; n];
        for (number, Cell { range, .. }) in (0..).zip(&cells) {
            for at in range.clone() {
                place[order[at] as usize] = at as u32;
                cell[order[at] as usize] = number;
            }
        }
        let pending = (0..cells.len()).collect();
        Some(Self { order, place, cell, cells, pending, touched: Vec::new() })
    }

    /// Parts the nodes of the set from the others in each cell. False if one then stands alone.
    fn split(&mut self, set: &[u32]) -> bool {
        for &p in set {
            let number = self.cell[p as usize] as usize;
            let cell = &mut self.cells[number];
            self.touched.extend((cell.marked == 0).then_some(number));
            let from = self.place[p as usize] as usize;
            let to = cell.range.start + cell.marked;
            cell.marked += 1;
            self.place.swap(p as usize, self.order[to] as usize);
            self.order.swap(from, to);
        }
        while let Some(number) = self.touched.pop() {
            let new = self.cells.len();
            let Cell { range, marked, .. } = &mut self.cells[number];
            let middle = range.start + std::mem::take(marked);
            let mut parts = [range.start..middle, middle..range.end];
            parts.sort_by_key(Range::len);
            let [smaller, larger] = parts;
            match smaller.len() {
                0 => continue,
                1 => return false,
                _ => *range = larger,
            }
            self.order[smaller.clone()].iter().for_each(|&p| self.cell[p as usize] = new as u32);
            self.cells.push(Cell { range: smaller, marked: 0 });
            self.pending.push(new);
        }
        true
    }
}
