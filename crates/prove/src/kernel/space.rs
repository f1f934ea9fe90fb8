//! Space: a tile stays only if it is part of a whole word, of an allowed size and with enough movers.

use restab_core::{Limit, Sets, Watch};

use super::{
    letter::Turn,
    tiles::{Tile, Tiles},
};

/// A set of the borders at which a word may begin. They are followed a batch at a time.
type Anchors = u128;

const MAX_EDGES: usize = 1 << 25;

impl Tiles<'_> {
    /// A tally is the class of the size that the word will have if its middle ends now, and
    /// whether anyone has moved.
    pub fn tallies(&self) -> usize {
        2 * self.theory.sizes.classes_from(self.end).len()
    }

    fn tally(&self, size: usize, moved: bool) -> usize {
        let sizes = &self.theory.sizes;
        2 * (sizes.class(size) - sizes.classes_from(self.end).start) + usize::from(moved)
    }

    fn size(&self, tally: usize) -> usize {
        self.theory.sizes.classes_from(self.end).start + tally / 2
    }

    pub fn first_tally(&self) -> usize {
        self.tally(self.end, false)
    }

    /// The tally after a tile. After the last one, there is one only if the word is in the pattern.
    pub fn count(&self, tile: &Tile, tally: usize) -> Option<usize> {
        let moves = tile.last.turn != Turn::Stays;
        let moved = tally % 2 == 1;
        let size = self.size(tally) + usize::from(tile.phase == self.middle);
        let is_second =
            moves && moved && self.step.as_ref().is_some_and(|step| step.sets == Sets::Single);
        let is_whole =
            || self.theory.sizes.contains(size) && (moves || moved) == self.step.is_some();
        (!is_second && (tile.phase != self.end || is_whole()))
            .then(|| self.tally(size, moves || moved))
    }

    /// How many times a strike in space follows a tile, in one of its sweeps.
    pub fn work(&self) -> usize {
        self.tiles.len() * self.tallies() * self.anchors.div_ceil(Anchors::BITS as usize)
    }

    /// Strikes out the tiles that are in no word.
    pub fn strike_in_space(&mut self, watch: &Watch) -> Result<(), Limit> {
        self.strike_dead_ends();
        let tallies = self.tallies();
        if tallies * self.tiles.len() > MAX_EDGES {
            return Err(Limit::TooLarge("the sizes repeat too slowly for so many tiles".into()));
        }
        // Each tile at each tally, as the places that it leads from and to, and its number.
        let mut inner = Vec::new();
        let mut closing = Vec::new();
        let mut places = crate::Numbering::default();
        let mut anchors = crate::Numbering::default();
        for (number, tile) in self.tiles.iter().enumerate() {
            anchors.extend((tile.from < self.anchors).then_some(tile.from));
            let from = places.insert_full(tile.from).0 * tallies;
            let to = places.insert_full(tile.to).0 * tallies;
            for (tally, next) in
                (0..tallies).filter_map(|tally| Some((tally, self.count(tile, tally)?)))
            {
                match tile.phase == self.end {
                    true => closing.push((from + tally, tile.to, number)),
                    false => inner.push([from + tally, to + next, number].map(|it| it as u32)),
                }
            }
        }
        let mut used = vec![false; self.tiles.len()];
        for first in (0..anchors.len()).step_by(Anchors::BITS as usize) {
            let bit = |border: &usize| {
                let place = anchors.get_index_of(border).and_then(|at| at.checked_sub(first));
                place.and_then(|at| Anchors::checked_shl(1, at as u32)).unwrap_or(0)
            };
            let mut reached: Vec<Anchors> = vec![0; places.len() * tallies];
            let mut returning = reached.clone();
            for (place, border) in places.iter().enumerate() {
                reached[place * tallies + self.first_tally()] = bit(border);
            }
            for (from, anchor, _) in &closing {
                returning[*from] |= bit(anchor);
            }
            spread(&mut reached, inner.iter().map(|&[from, to, _]| (from, to)), watch)?;
            spread(&mut returning, inner.iter().rev().map(|&[from, to, _]| (to, from)), watch)?;
            for [from, to, number] in inner.iter().map(|edge| edge.map(|it| it as usize)) {
                used[number] |= reached[from] & returning[to] != 0;
            }
            for (from, anchor, number) in &closing {
                used[*number] |= reached[*from] & bit(anchor) != 0;
            }
        }
        self.keep(&used);
        Ok(())
    }

    /// Follows from the rule, and is far quicker.
    pub fn strike_dead_ends(&mut self) {
        loop {
            let mut sides = vec![[false; 2]; self.borders.len()];
            for tile in &self.tiles {
                sides[tile.from][0] = true;
                sides[tile.to][1] = true;
            }
            let before = self.tiles.len();
            self.tiles.retain(|tile| sides[tile.from][1] && sides[tile.to][0]);
            if self.tiles.len() == before {
                return;
            }
        }
    }

    pub fn keep(&mut self, kept: &[bool]) {
        let mut kept = kept.iter();
        self.tiles.retain(|_| kept.next() == Some(&true));
    }
}

fn spread(
    sets: &mut [Anchors],
    edges: impl Iterator<Item = (u32, u32)> + Clone,
    watch: &Watch,
) -> Result<(), Limit> {
    loop {
        let mut news = 0;
        for (from, to) in edges.clone() {
            news |= sets[from as usize] & !sets[to as usize];
            sets[to as usize] |= sets[from as usize];
        }
        watch.check()?;
        if news == 0 {
            return Ok(());
        }
    }
}
