//! Flow: strikes out the tiles at which a sum of weights falls, if no step makes it rise.
//!
//! Each window and each border has a weight `a + b x + c y`, where `x` tiles of the middle come before
//! it and `y` after it. The **drop** of a tile is the weight of its old window and its first border, less
//! that of its new window and its second border. Round the ring the borders cancel, so the drops of a
//! step add up to what the sum over the windows loses. If none is negative, all are 0 in a loop.

use hashbrown::HashMap;

use super::{Loops, Weights, tiles::Tile};
use crate::Error;

/// A sum of coefficients times the numbers `a`, `b` and `c` of weights, as `(number, coefficient)`.
type Form = Vec<(usize, i8)>;

/// The place of `a`, which `b` and `c` follow.
fn window(number: usize) -> usize {
    6 * number
}

fn border(number: usize) -> usize {
    6 * number + 3
}

/// Whether the number is that of a `b` or a `c`.
pub(crate) fn is_slope(number: usize) -> bool {
    !number.is_multiple_of(3)
}

impl Loops<'_> {
    /// The drop of a tile, as its constant and its factors of `x` and of `y`.
    pub fn drop(&self, tile: &Tile) -> [Form; 3] {
        let [old, new, from, to] = self.weights(tile);
        let plain =
            |part| vec![(old + part, 1), (new + part, -1), (from + part, 1), (to + part, -1)];
        let [mut constant, mut before, mut after] = [0, 1, 2].map(plain);
        if tile.phase < self.tiles.middle {
            before.clear();
        } else if tile.phase > self.tiles.middle {
            after.clear();
        } else {
            // The tile itself comes after its first border, and before its second.
            constant.extend([(from + 2, 1), (to + 1, -1)]);
        }
        if tile.phase == self.tiles.end {
            // At the first border of the word, the whole middle is still to come.
            before[3] = (to + 2, -1);
        }
        [constant, before, after]
    }

    /// The numbers of the weights at a tile: of its two windows, and then of its two borders.
    pub fn weights(&self, tile: &Tile) -> [usize; 4] {
        let [old, new] = tile.windows.map(window);
        [old, new, border(tile.from), border(tile.to)]
    }

    pub fn strike_by_flow(&mut self, weights: &Weights) -> Result<(), Error> {
        let weights: HashMap<_, _> = weights.iter().copied().collect();
        let value = |form: Form| -> i128 {
            let weight = |number| i128::from(weights.get(&number).copied().unwrap_or(0));
            form.into_iter()
                .map(|(number, coefficient)| i128::from(coefficient) * weight(number))
                .sum()
        };
        let drops = Vec::from_iter(self.tiles.tiles.iter().map(|tile| self.drop(tile).map(value)));
        if drops.iter().flatten().any(|&part| part < 0) {
            return Err(Error::Invalid("a step can raise the sum of its weights".into()));
        }
        self.tiles.keep(&Vec::from_iter(drops.iter().map(|drop| drop[0] == 0)));
        Ok(())
    }
}
