//! The largest classes that some port labeling makes stable, found by backtracking.
//!
//! Such a labeling exists if all members of a class have equally many neighbors in each class, and each
//! class of odd inner degree has a perfect matching (Yamashita and Kameda).

use std::ops::Range;

use restab_core::Limit;
use restab_graph::Network;

use crate::{Bounds, Classes, budget::Budget, divisors, factor::perfect_matching};

/// How many nodes of the frontier compete for the next turn, at first.
const WINDOW: usize = 128;

/// The best partition found, unless none beats `known`. `cells` are those of color refinement.
pub(crate) fn largest(
    network: &Network,
    cells: &Classes,
    known: &Classes,
    central: bool,
    budget: Budget,
) -> Result<(Option<Classes>, Bounds), Limit> {
    let mut best = None;
    let mut lower = known.size();
    let mut open = sizes(network, cells, central);
    // Sizes take turns with growing patience, so that a hard one cannot hide an easy answer.
    let mut patience = 4 * network.nodes() + 1000;
    let mut window = WINDOW;
    loop {
        open.retain(|&size| size > lower);
        if open.is_empty() || budget.is_spent()? {
            return Ok((best, Bounds { lower, upper: open.first().copied().unwrap_or(lower) }));
        }
        for size in open.clone() {
            match Placement::new(network, cells, size, central)
                .complete(patience, window, budget)?
            {
                Outcome::Found(classes) => {
                    best = Some(classes);
                    lower = size;
                    break;
                }
                Outcome::Impossible => open.retain(|&other| other != size),
                Outcome::Unknown if budget.is_spent()? => break,
                Outcome::Unknown => {}
            }
        }
        patience = patience.saturating_mul(4);
        window = window.saturating_mul(8);
    }
}

/// The sizes that counting does not rule out, largest first.
fn sizes(network: &Network, cells: &Classes, central: bool) -> Vec<usize> {
    let mut divisor = cells.divisor();
    let mut most = network.nodes();
    if central && divisor > 1 {
        let mut degrees = vec![0; cells.count];
        for (p, &cell) in cells.of.iter().enumerate() {
            degrees[cell as usize] = cells.inner(network, p).count();
        }
        for (members, degree) in cells.sizes().into_iter().zip(degrees) {
            // The links inside a cell come in bijections between its classes.
            divisor = num_integer::gcd(divisor, members * degree / 2);
            most = most.min(members - degree);
        }
    }
    divisors(divisor).into_iter().filter(|&size| size <= most).collect()
}

enum Outcome {
    Found(Classes),
    Impossible,
    Unknown,
}

/// How many of something there are for each class. Changes are undone in reverse order.
#[derive(Clone, Default)]
struct Tally {
    counts: Vec<(u32, u32)>,
    total: usize,
}

impl Tally {
    fn get(&self, class: u32) -> u32 {
        self.counts.iter().rfind(|entry| entry.0 == class).map_or(0, |entry| entry.1)
    }

    fn add(&mut self, class: u32) {
        self.total += 1;
        match self.counts.iter_mut().rfind(|entry| entry.0 == class) {
            Some(entry) => entry.1 += 1,
            None => self.counts.push((class, 1)),
        }
    }

    fn remove(&mut self, class: u32) {
        self.total -= 1;
        self.counts
            .iter_mut()
            .rfind(|entry| entry.0 == class)
            .into_iter()
            .for_each(|entry| entry.1 -= 1);
        self.counts.pop_if(|entry| entry.1 == 0);
    }
}

struct Placement<'a> {
    network: &'a Network,
    cells: &'a Classes,
    size: usize,
    central: bool,
    /// The numbers of the classes of each cell. They come into use in this order.
    numbers: Vec<Range<u32>>,
    class: Vec<Option<u32>>,
    members: Vec<usize>,
    /// The placed neighbors of each node.
    seen: Vec<Tally>,
    /// For each class, the neighbors that each of its members must have. It is symmetric, because
    /// classes have one size. No row may exceed the degree, so all members end up with just these.
    needed: Vec<Tally>,
    /// The entries of `needed` that were raised.
    trail: Vec<(u32, u32)>,
    /// The nodes that are not placed and have a neighbor that is.
    frontier: Vec<u32>,
}

/// A node whose turn it is, and how to take the turn back.
struct Turn {
    node: usize,
    untried: Vec<u32>,
    place: usize,
    frontier: usize,
    trail: usize,
}

impl<'a> Placement<'a> {
    fn new(network: &'a Network, cells: &'a Classes, size: usize, central: bool) -> Self {
        let n = network.nodes();
        let mut end = 0;
        let numbers = cells.sizes().into_iter().map(|members| {
            end += (members / size) as u32;
            end - (members / size) as u32..end
        });
        Self {
            network,
            cells,
            size,
            central,
            numbers: numbers.collect(),
            class: vec![None; n],
            members: vec![0; n / size],
            seen: vec![Tally::default(); n],
            needed: vec![Tally::default(); n / size],
            trail: Vec::new(),
            frontier: vec![0],
        }
    }

    fn complete(
        mut self,
        patience: usize,
        window: usize,
        budget: Budget,
    ) -> Result<Outcome, Limit> {
        let mut turns = vec![self.next_turn(window)];
        for attempt in 1..=patience {
            if attempt % 64 == 0 && budget.is_spent()? {
                break;
            }
            let Some(turn) = turns.last_mut() else { return Ok(Outcome::Impossible) };
            self.unplace(turn.node, turn.trail);
            self.frontier.truncate(turn.frontier);
            let Some(class) = turn.untried.pop() else {
                self.frontier.push(turn.node as u32);
                self.frontier.swap(turn.place, turn.frontier);
                turns.pop();
                continue;
            };
            if !self.place(turn.node, class) {
                continue;
            }
            let is_new =
                |&&q: &&u32| self.seen[q as usize].total == 1 && self.class[q as usize].is_none();
            self.frontier.extend(self.network.neighbors(turn.node).iter().filter(is_new));
            if self.frontier.is_empty() {
                let classes = Classes::new(self.class.iter().flatten().copied().collect());
                if has_matchings(self.network, &classes) {
                    return Ok(Outcome::Found(classes));
                }
            } else {
                turns.push(self.next_turn(window));
            }
        }
        Ok(Outcome::Unknown)
    }

    /// Takes the most constrained node off the frontier.
    fn next_turn(&mut self, window: usize) -> Turn {
        let mut best = (0, None);
        let mut rank = (usize::MAX, 0);
        for place in (0..self.frontier.len()).rev().take(window) {
            let p = self.frontier[place] as usize;
            let options = self.narrowed(p);
            let count = options.as_ref().map_or(usize::MAX - 1, Vec::len);
            if (count, !self.seen[p].total) < rank {
                best = (place, options);
                rank = (count, !self.seen[p].total);
            }
            if count <= 1 {
                break;
            }
        }
        let place = best.0;
        let node = self.frontier.swap_remove(best.0) as usize;
        let untried = best.1.unwrap_or_else(|| self.with_room(node));
        Turn { node, untried, place, frontier: self.frontier.len(), trail: self.trail.len() }
    }

    /// The classes of the node's cell that have room, with at most one that is empty.
    fn with_room(&self, p: usize) -> Vec<u32> {
        let numbers = self.numbers[self.cells.of[p] as usize].clone();
        let members = &self.members[numbers.start as usize..numbers.end as usize];
        let used = members.partition_point(|&members| members > 0);
        let has_room = |&class: &u32| self.members[class as usize] < self.size;
        numbers.take(used + 1).filter(has_room).rev().collect()
    }

    /// The classes that a node fits in, if a neighbor's class already needs all that it can have.
    fn narrowed(&mut self, p: usize) -> Option<Vec<u32>> {
        let full = self.network.neighbors(p).iter().find_map(|&q| {
            let needed = &self.needed[self.class[q as usize]? as usize];
            (needed.total == self.network.degree(q as usize)).then_some(needed)
        })?;
        let numbers = &self.numbers[self.cells.of[p] as usize];
        let mut options: Vec<_> = full.counts.iter().map(|entry| entry.0).collect();
        options
            .retain(|class| numbers.contains(class) && self.members[*class as usize] < self.size);
        options.retain(|&class| {
            let trail = self.trail.len();
            let fits = self.place(p, class);
            self.unplace(p, trail);
            fits
        });
        Some(options)
    }

    /// Tells whether the placement can still be completed, as far as counting shows.
    fn place(&mut self, p: usize, class: u32) -> bool {
        let network = self.network;
        self.class[p] = Some(class);
        self.members[class as usize] += 1;
        let mut fits = true;
        for q in network.neighbors(p).iter().map(|&q| q as usize) {
            self.seen[q].add(class);
            let Some(other) = self.class[q].filter(|_| fits) else { continue };
            let count = self.seen[q].get(class).max(self.seen[p].get(other));
            for _ in self.needed[class as usize].get(other)..count {
                self.need(class, other);
                if class != other {
                    self.need(other, class);
                }
            }
            fits = !(self.central && class == other)
                && self.needed[class as usize].total <= network.degree(p)
                && self.needed[other as usize].total <= network.degree(q);
        }
        fits
    }

    fn need(&mut self, row: u32, class: u32) {
        self.needed[row as usize].add(class);
        self.trail.push((row, class));
    }

    fn unplace(&mut self, p: usize, trail: usize) {
        let Some(class) = self.class[p].take() else { return };
        self.members[class as usize] -= 1;
        self.network.neighbors(p).iter().for_each(|&q| self.seen[q as usize].remove(class));
        for (row, class) in self.trail.drain(trail..).rev() {
            self.needed[row as usize].remove(class);
        }
    }
}

/// Whether each class of odd inner degree has a perfect matching.
fn has_matchings(network: &Network, classes: &Classes) -> bool {
    let odd = (0..network.nodes()).filter(|&p| classes.inner(network, p).count() % 2 == 1);
    let links = odd.flat_map(|p| classes.inner(network, p).map(move |q| [p as u32, q]));
    perfect_matching(network.nodes(), &Vec::from_iter(links.filter(|[p, q]| p < q))).is_some()
}
