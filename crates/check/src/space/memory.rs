//! What a state holds besides the configuration: the monitor of a bounded daemon, and the processes
//! that are still to move in this round. A symmetry permutes both with the processes.

use restab_core::{Daemon, History};

use super::Code;

/// A set of processes.
pub(crate) type Mask = u128;

#[inline(always)]
pub(crate) fn members<C: Code>(mut set: C) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let p = set.first()?;
        set &= set.minus(C::only(0));
        Some(p)
    })
}

/// The layout of a word: the pending set, and above it a counter for each ordered pair.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Memory {
    n: usize,
    pending_bits: usize,
    bound: u128,
    counter_bits: usize,
}

impl Memory {
    /// `None` if there is nothing to remember.
    pub fn new(n: usize, daemon: Daemon, rounds: bool) -> Option<Self> {
        let bound = if let Daemon::Bounded(bound) = daemon { bound } else { 0 };
        let counter_bits = (u32::BITS - bound.leading_zeros()) as usize;
        let memory =
            Self { n, pending_bits: if rounds { n } else { 0 }, bound: bound.into(), counter_bits };
        (memory.bits() > 0).then_some(memory)
    }

    pub fn bits(self) -> usize {
        self.pending_bits + self.n * (self.n - 1) * self.counter_bits
    }

    /// Empty between two rounds.
    pub fn pending(self, word: u128) -> Mask {
        word & ((1 << self.pending_bits) - 1)
    }

    fn shift(self, waiter: usize, mover: usize) -> usize {
        self.pending_bits
            + (waiter * (self.n - 1) + mover - usize::from(mover > waiter)) * self.counter_bits
    }

    fn counter(self, word: u128, waiter: usize, mover: usize) -> u128 {
        word >> self.shift(waiter, mover) & ((1 << self.counter_bits) - 1)
    }

    fn pairs(self, waiters: Mask) -> impl Iterator<Item = (usize, usize)> {
        let waiters = members(if self.bound > 0 { waiters } else { 0 });
        waiters.flat_map(move |p| (0..self.n).filter(move |&q| q != p).map(move |q| (p, q)))
    }

    #[inline]
    pub fn allows(self, word: u128, enabled: Mask, movers: Mask) -> bool {
        !self
            .pairs(enabled & !movers)
            .any(|(p, q)| movers >> q & 1 == 1 && self.counter(word, p, q) == self.bound)
    }

    /// Of those that a step passed over, the ones for which it matters whether they are still enabled.
    #[inline]
    pub fn watched(self, word: u128, passed: Mask) -> Mask {
        if self.bound > 0 || word == 0 { passed } else { passed & word }
    }

    /// `waiting` are those of the watched that are.
    #[inline]
    pub fn after(self, word: u128, movers: Mask, waiting: Mask) -> u128 {
        let pending = self.pending(if self.pending(word) == 0 { waiting } else { word & waiting });
        let raised = |(p, q)| (self.counter(word, p, q) + (movers >> q & 1)) << self.shift(p, q);
        self.pairs(waiting).map(raised).fold(pending, |word, counter| word | counter)
    }

    pub fn permuted(self, word: u128, image: &[u32]) -> u128 {
        let to = |p: usize| image[p] as usize;
        let pending = members(self.pending(word)).map(|p| 1 << to(p));
        let counters = self
            .pairs(Mask::MAX >> (128 - self.n))
            .map(|(p, q)| self.counter(word, p, q) << self.shift(to(p), to(q)));
        pending.chain(counters).fold(0, |word, part| word | part)
    }

    pub fn history(self, word: u128) -> History {
        let row = |p| {
            (0..self.n).map(|q| if p == q { 0 } else { self.counter(word, p, q) as u32 }).collect()
        };
        History {
            waited: (self.bound > 0).then(|| (0..self.n).map(row).collect()),
            pending: (self.pending_bits > 0)
                .then(|| members(self.pending(word)).map(|p| p as u32).collect()),
        }
    }
}
