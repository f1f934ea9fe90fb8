use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{
    Error, MAX_NODES,
    names::{Strings, number},
};

const ABSENT: u32 = u32::MAX;

/// The keys by which a file refers to its nodes, numbered by first appearance.
#[derive(Default)]
pub(super) struct Keys {
    pub all: Strings,
    /// Most large files use small numbers, which index this table and need no hash.
    by_number: Vec<u32>,
    numbers_below: usize,
    by_text: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Keys {
    /// The table of numbers stays within a few times the size of the text.
    pub fn for_text_of(bytes: usize) -> Self {
        Self { numbers_below: bytes, ..Self::default() }
    }

    #[inline]
    fn index(&self, key: &str) -> Option<usize> {
        number(key).filter(|&number| number < self.numbers_below)
    }

    #[inline]
    pub fn find(&self, key: &str) -> Option<u32> {
        match self.index(key) {
            Some(index) => self.by_number.get(index).copied().filter(|&p| p != ABSENT),
            None => {
                let is_key = |&p: &u32| self.all.get(p as usize) == key;
                self.by_text.find(self.hasher.hash_one(key), is_key).copied()
            }
        }
    }

    /// Draws what [`Self::find`] will read for these keys into the cache. One search misses it three
    /// times in a row, but in these short loops the misses of many overlap.
    pub fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a str>) {
        if !self.by_text.is_empty() {
            let hashes: Vec<_> = keys.map(|key| self.hasher.hash_one(key)).collect();
            let likely = hashes.into_iter().filter_map(|hash| self.by_text.find(hash, |_| true));
            let nodes: Vec<u32> = likely.collect::<Vec<_>>().into_iter().copied().collect();
            self.all.prefetch(&nodes);
        }
    }

    /// The node with this key, which is added if it is new.
    #[inline]
    pub fn node(&mut self, key: &str) -> Result<u32, Error> {
        self.find(key).map_or_else(|| self.add(key), Ok)
    }

    fn add(&mut self, key: &str) -> Result<u32, Error> {
        if self.all.len() == MAX_NODES {
            return Err(Error::TooLarge);
        }
        let p = self.all.len() as u32;
        self.all.push(key);
        if let Some(index) = self.index(key) {
            self.by_number.resize(self.by_number.len().max(index + 1), ABSENT);
            self.by_number[index] = p;
        } else {
            let hash = |&p: &u32| self.hasher.hash_one(self.all.get(p as usize));
            self.by_text.insert_unique(hash(&p), p, hash);
        }
        Ok(p)
    }
}
