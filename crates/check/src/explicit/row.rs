//! Writes the choices of a state as a row of an arena.

use super::arena::HEADER;
use crate::{
    Cost,
    shapes::{KnownShapes, SURE, Shape, ShapeId, Shapes},
    space::Mover,
};

pub(crate) struct RowWriter<'a> {
    pub words: Vec<u32>,
    shapes: &'a Shapes,
    known: KnownShapes,
    cost: Cost,
    /// Whether the step starts a round.
    fresh: bool,
    /// A random daemon's choices become one. These are its parts so far, and where its header is.
    mixture: Option<(Vec<(ShapeId, u64)>, usize)>,
}

impl<'a> RowWriter<'a> {
    pub fn new(shapes: &'a Shapes, cost: Cost, mixes: bool) -> Self {
        let mixture = mixes.then(Default::default);
        Self {
            words: Vec::new(),
            shapes,
            known: KnownShapes::default(),
            cost,
            fresh: true,
            mixture,
        }
    }

    #[inline(always)]
    pub fn begin(&mut self, starts_round: bool) {
        self.fresh = starts_round;
    }

    /// The outcomes are pushed to `words` next.
    #[inline(always)]
    pub fn choice(&mut self, movers: impl Iterator<Item = Mover> + Clone, mut shape: ShapeId) {
        let price = Mover::price(movers.clone(), self.cost, self.fresh);
        if price != 1 {
            shape = self.known.intern(self.shapes, Shape::Priced(shape, price));
        }
        match &mut self.mixture {
            None if shape == SURE => {}
            None => self.words.push(HEADER | shape),
            Some((parts, header)) => {
                if parts.is_empty() {
                    *header = self.words.len();
                    self.words.push(HEADER);
                }
                parts.push((shape, movers.map(|mover| u64::from(mover.offer.actions)).product()));
            }
        }
    }

    /// Gives the end of the row.
    #[inline(always)]
    pub fn end(&mut self) -> usize {
        if let Some((parts, header)) = self.mixture.as_mut().filter(|mixture| !mixture.0.is_empty())
        {
            self.words[*header] |=
                self.known.intern(self.shapes, Shape::Mixture(parts.drain(..).collect()));
        }
        self.words.len()
    }
}
