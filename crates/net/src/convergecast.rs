//! How nodes at rest find out whether they are in the target: the totals of its terms are added up
//! a spanning tree, and the root's verdict comes back down.

use restab_core::{Algorithm, Specification};
use restab_graph::Network;
use serde::{Deserialize, Serialize};

/// So many totals fit a datagram.
pub(crate) const MAX_TERMS: usize = 12;

/// The part of one round's configuration that lies in a subtree.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub enabled: bool,
    /// `None` where a share faults, which matters only if the target asks for that total.
    pub totals: Vec<Option<i128>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    InTarget,
    Recovering,
    Stuck,
}

pub(crate) struct Convergecast {
    terms: Vec<usize>,
}

impl Convergecast {
    /// There is none unless neighborhoods decide the target.
    pub fn new(specification: &Specification) -> Option<Self> {
        let terms = specification.target.terms();
        let is_local = |&term: &usize| specification.terms[term].is_local();
        (!specification.stable && terms.len() <= MAX_TERMS && terms.iter().all(is_local))
            .then_some(Self { terms })
    }

    /// The tally of the subtree of `p`.
    pub fn tally<A: Algorithm>(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        p: usize,
        enabled: bool,
        children: &[&Tally],
    ) -> Tally {
        let total = |(place, &term): (usize, &usize)| {
            let own = algorithm.term(term, configuration, p).ok()?.into();
            let merge = |total, child: &&Tally| {
                Some(
                    algorithm.specification().terms[term]
                        .merge(total, (*child.totals.get(place)?)?),
                )
            };
            children.iter().try_fold(own, merge)
        };
        Tally {
            enabled: enabled || children.iter().any(|child| child.enabled),
            totals: self.terms.iter().enumerate().map(total).collect(),
        }
    }

    pub fn verdict(&self, specification: &Specification, all: &Tally) -> Verdict {
        // No true total is this large, and the predicate's arithmetic has no room for one that is.
        let is_sane = |total: &i128| total.unsigned_abs() < 1 << 96;
        let mut total = |term| {
            let place = self.terms.binary_search(&term).map_err(drop)?;
            all.totals[place].filter(is_sane).ok_or(())
        };
        match specification.target.holds(&mut total) {
            Ok(true) => Verdict::InTarget,
            _ if all.enabled => Verdict::Recovering,
            _ => Verdict::Stuck,
        }
    }
}

/// The parent of each node in the breadth-first tree from the root.
pub(crate) fn parents(network: &Network) -> Vec<Option<usize>> {
    let mut parents = vec![None; network.nodes()];
    let mut order = vec![network.root()];
    for next in 0..network.nodes() {
        let p = order[next];
        for q in network.neighbors(p).iter().map(|&q| q as usize) {
            if q != network.root() && parents[q].is_none() {
                parents[q] = Some(p);
                order.push(q);
            }
        }
    }
    parents
}
