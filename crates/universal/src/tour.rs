//! Dijkstra's token ring along the Euler tour of a tree.
//!
//! A process has one slot for each of its tree ports. Slot i reads the counter that comes in at the
//! port before its own, and writes the one that goes out at its own. Slot 0 of the leader is the bottom.

use restab_core::{Predicate, Reach, Term};

/// The terms of the token layer, which come first in a specification.
pub(crate) const TERMS: [Term; 3] = [
    Term::Count(Reach::OWN),
    Term::Sum(Reach::Within(1), 0, u32::MAX as i64),
    Term::Count(Reach::Within(1)),
];
pub(crate) const CRITICAL: usize = 0;
const TOKENS: usize = 1;
const TRESPASSERS: usize = 2;

/// One token, and nobody critical without it.
pub(crate) fn legitimate() -> Predicate {
    Predicate::All(vec![Predicate::equals(TOKENS, 1), Predicate::equals(TRESPASSERS, 0)])
}

/// One more value than there are slots.
pub(crate) fn modulus(processes: usize) -> u32 {
    2 * processes as u32 - 1
}

/// One process's part of the tour.
pub(crate) struct Slots<Counters> {
    pub leads: bool,
    pub critical: bool,
    pub count: usize,
    /// The counters that go out and come in at a slot's own port.
    pub counters: Counters,
}

impl<Counters: Fn(usize) -> (u32, u32)> Slots<Counters> {
    /// A leader without neighbors has the token for good.
    fn is_alone(&self) -> bool {
        self.leads && self.count == 0
    }

    /// The slots that hold a token, with the counter that each reads.
    fn tokens(&self) -> impl Iterator<Item = (usize, u32)> {
        let reads = |slot| (slot, (self.counters)((slot + self.count - 1) % self.count).1);
        (0..self.count)
            .map(reads)
            .filter(|&(slot, got)| ((self.counters)(slot).0 == got) == (self.leads && slot == 0))
    }

    fn may_enter(&self) -> bool {
        self.is_alone() || self.tokens().next().is_some_and(|(slot, _)| slot == 0)
    }

    pub fn is_enabled(&self) -> bool {
        self.critical || self.is_alone() || self.tokens().next().is_some()
    }

    /// Passes every token on, but keeps the one at slot 0 for a turn at being critical.
    /// Tells whether that turn begins now.
    pub fn pass(&self, modulus: u32, mut write: impl FnMut(usize, u32)) -> bool {
        let enters = self.may_enter() && !self.critical;
        for (slot, got) in self.tokens().skip(enters.into()) {
            write(slot, if self.leads && slot == 0 { (got + 1) % modulus } else { got });
        }
        enters
    }

    pub fn share(&self, term: usize) -> i64 {
        match term {
            CRITICAL => self.critical.into(),
            TOKENS => self.tokens().count() as i64 + i64::from(self.is_alone()),
            _ => (self.critical && !self.may_enter()).into(),
        }
    }
}
