//! Lets the interpreter take over a move that machine code gave up half way.

use restab_core::{Coin, Odds};
use smallvec::SmallVec;

/// A coin that can show its draws once more.
pub(crate) struct Rewindable<'a, C> {
    coin: &'a mut C,
    drawn: SmallVec<[u64; 4]>,
    shown: usize,
}

impl<'a, C: Coin> Rewindable<'a, C> {
    pub fn new(coin: &'a mut C) -> Self {
        Self { coin, drawn: SmallVec::new(), shown: 0 }
    }

    pub fn rewound(self) -> Self {
        Self { shown: 0, ..self }
    }

    fn next(&mut self, draw: impl FnOnce(&mut C) -> u64) -> u64 {
        if self.shown == self.drawn.len() {
            self.drawn.push(draw(self.coin));
        }
        self.shown += 1;
        self.drawn[self.shown - 1]
    }
}

impl<C: Coin> Coin for Rewindable<'_, C> {
    fn uniform(&mut self, sides: u64) -> u64 {
        self.next(|coin| coin.uniform(sides))
    }

    fn weighted(&mut self, odds: &Odds) -> usize {
        self.next(|coin| coin.weighted(odds) as u64) as usize
    }
}
