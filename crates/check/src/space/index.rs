use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use restab_core::Limit;

use crate::{budget::Budget, code::Code};

/// The number of an orbit. The top bit is free for marks.
pub(crate) type StateId = u32;

const MAX_STATES: usize = (1 << 31) - 1;

/// Numbers orbits by their codes: first the starts in ascending order, then the others as found.
pub(crate) struct Index<C> {
    codes: Vec<C>,
    /// If the starts are dense, a word for every 32 codes: which are starts, and above that, how
    /// many come before.
    ranks: Vec<u64>,
    others: HashTable<StateId>,
    hasher: DefaultHashBuilder,
}

impl<C: Code> Index<C> {
    pub fn new(starts: Vec<C>, budget: &Budget) -> Result<Self, Limit> {
        let others = HashTable::new();
        let hasher = DefaultHashBuilder::default();
        let mut index = Self { codes: Vec::new(), ranks: Vec::new(), others, hasher };
        let words = starts.last().map_or(0, |last| last.as_index() / 32 + 1);
        if words > 16 * starts.len() || starts.len() > MAX_STATES {
            index.reserve(starts.len(), budget)?;
            starts.into_iter().for_each(|code| _ = index.insert(code));
            return Ok(index);
        }
        budget.reserve(words * 8)?;
        index.ranks = vec![0; words];
        let mut before = 0;
        for run in starts.chunk_by(|a, b| a.as_index() / 32 == b.as_index() / 32) {
            let bits = run.iter().fold(0, |bits, code| bits | 1 << (code.as_index() % 32));
            index.ranks[run[0].as_index() / 32] = before << 32 | bits;
            before += run.len() as u64;
        }
        Ok(Self { codes: starts, ..index })
    }

    pub fn codes(&self) -> &[C] {
        &self.codes
    }

    #[inline(always)]
    pub fn get(&self, code: C) -> Option<StateId> {
        let bit = 1u32 << (code.as_index() % 32);
        match self.ranks.get(code.as_index() / 32) {
            Some(&word) if word as u32 & bit != 0 => {
                Some((word >> 32) as u32 + (word as u32 & (bit - 1)).count_ones())
            }
            _ => self
                .others
                .find(self.hasher.hash_one(code), |&id| self.codes[id as usize] == code)
                .copied(),
        }
    }

    /// Makes sure that so many insertions fit.
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        if self.codes.len() + more > MAX_STATES {
            return Err(Limit::TooLarge(format!(
                "the checker numbers at most {MAX_STATES} states"
            )));
        }
        let needed = self.others.len() + more;
        let regrown = if needed > self.others.capacity() { 12 * needed } else { 0 };
        budget.reserve(regrown + more * size_of::<C>())?;
        self.others.reserve(more, |&id| self.hasher.hash_one(self.codes[id as usize]));
        Ok(())
    }

    pub fn insert(&mut self, code: C) -> StateId {
        let Self { codes, others, hasher, .. } = self;
        let found = |&id: &StateId| codes[id as usize] == code;
        let entry =
            others.entry(hasher.hash_one(code), found, |&id| hasher.hash_one(codes[id as usize]));
        let id = *entry.or_insert(codes.len() as StateId).get();
        if id as usize == codes.len() {
            codes.push(code);
        }
        id
    }
}
