//! The largest stable classes with no link inside, for the ports that a network has.
//!
//! The class of node 0 determines a stable partition, so the search is over subsets of its view class.

use restab_core::Limit;
use restab_graph::Network;

use crate::{Classes, budget::Budget, divisors, find};

/// The best partition found, and a proved bound on the size of its classes.
pub(crate) fn independent_classes(
    network: &Network,
    views: &Classes,
    budget: Budget,
) -> Result<(Classes, usize), Limit> {
    if !views.has_inner_link(network) {
        return Ok((views.clone(), views.size()));
    }
    let n = network.nodes();
    let mut search = Search {
        network,
        alike: (1..n).filter(|&p| views.of[p] == 0).collect(),
        best: Classes::singletons(n),
        most: divisors(views.size())[1],
        budget,
    };
    let finished = search.grow(&Classes::singletons(n), 0)?;
    let upper = if finished { search.best.size() } else { search.most };
    Ok((search.best, upper))
}

struct Search<'a> {
    network: &'a Network,
    /// The others that have the view of node 0.
    alike: Vec<usize>,
    best: Classes,
    most: usize,
    budget: Budget<'a>,
}

impl Search<'_> {
    /// Adds each of `alike[from..]` in turn to the class of node 0. False if the time ran out.
    fn grow(&mut self, classes: &Classes, from: usize) -> Result<bool, Limit> {
        for at in from..self.alike.len() {
            if self.best.size() == self.most || 2 * classes.size() > self.most {
                break;
            }
            if classes.of[self.alike[at]] == 0 {
                continue;
            }
            if self.budget.is_spent()? {
                return Ok(false);
            }
            let joined = join(self.network, classes, self.alike[at]);
            // A class that gains an earlier node is also reached by adding that one.
            let repeated =
                self.alike[..at].iter().any(|&p| joined.of[p] == 0 && classes.of[p] != 0);
            if repeated || joined.has_inner_link(self.network) {
                continue;
            }
            if joined.size() > self.best.size() {
                self.best = joined.clone();
            }
            if !self.grow(&joined, at + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The finest stable partition that keeps the classes together, and puts `other` with node 0.
fn join(network: &Network, classes: &Classes, other: usize) -> Classes {
    let mut parents: Vec<_> = (0..classes.count as u32).collect();
    let mut pairs = vec![(0, other as u32)];
    while let Some((p, q)) = pairs.pop() {
        let [a, b] = [p, q].map(|node| find(&mut parents, classes.of[node as usize]));
        if a != b {
            parents[a.max(b) as usize] = a.min(b);
            let [ours, theirs] =
                [p, q].map(|node| network.neighbors(node as usize).iter().copied());
            pairs.extend(ours.zip(theirs));
        }
    }
    Classes::new(classes.of.iter().map(|&class| find(&mut parents, class)).collect())
}
