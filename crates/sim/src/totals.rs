//! The total of one term, kept up to date share by share.

use std::collections::BTreeMap;

use restab_core::{Algorithm, Evaluate, Fault, Term};

#[derive(Clone)]
pub(crate) struct Total {
    pub index: usize,
    pub term: Term,
    /// `None` where the share faults. Empty for a term that has no shares.
    shares: Vec<Option<i64>>,
    faults: usize,
    sum: i128,
    /// For a minimum or maximum, how many processes have each share.
    counts: BTreeMap<i64, u32>,
}

impl Total {
    pub fn new<A: Algorithm>(algorithm: &A, index: usize, configuration: &[A::State]) -> Self {
        let term = algorithm.specification().terms[index];
        let sites = if term == Term::Whole { 0 } else { configuration.len() };
        let mut total = Self {
            index,
            term,
            shares: vec![None; sites],
            faults: sites,
            sum: 0,
            counts: BTreeMap::new(),
        };
        (0..sites).for_each(|p| total.refresh(algorithm, configuration, p));
        total
    }

    pub fn refresh<A: Algorithm>(&mut self, algorithm: &A, configuration: &[A::State], p: usize) {
        let Some(share) = self.shares.get_mut(p) else { return };
        let new = algorithm.term(self.index, configuration, p).ok();
        let old = std::mem::replace(share, new);
        if old == new {
            return;
        }
        self.faults = self.faults + usize::from(new.is_none()) - usize::from(old.is_none());
        self.sum += i128::from(new.unwrap_or(0)) - i128::from(old.unwrap_or(0));
        if matches!(self.term, Term::Min(_) | Term::Max(_)) {
            new.into_iter().for_each(|new| *self.counts.entry(new).or_default() += 1);
            if let Some((old, count)) = old.and_then(|old| Some((old, self.counts.get_mut(&old)?)))
            {
                *count -= 1;
                if *count == 0 {
                    self.counts.remove(&old);
                }
            }
        }
    }

    pub fn value<A: Algorithm>(
        &self,
        algorithm: &A,
        configuration: &[A::State],
    ) -> Result<i128, Fault> {
        let extreme = |share: Option<&i64>| share.map_or(0, |&share| share.into());
        match self.term {
            _ if self.faults > 0 || self.term == Term::Whole => {
                algorithm.total(self.index, configuration)
            }
            Term::Min(_) => Ok(extreme(self.counts.keys().next())),
            Term::Max(_) => Ok(extreme(self.counts.keys().next_back())),
            _ => Ok(self.sum),
        }
    }
}
