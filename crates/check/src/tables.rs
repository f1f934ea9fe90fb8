//! Rules and terms as lookup tables over a neighborhood, filled on first use.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use restab_core::{Fraction, Invariant, Predicate, Reach};

use crate::{
    Error,
    budget::Budget,
    model::{Digit, Evaluator, Model},
    shapes::{KnownShapes, SURE, Shape, ShapeId, Shapes},
};

/// The entries of all tables of one thread. Neighborhoods past it are evaluated each time.
const MAX_ENTRIES: usize = 1 << 24;

/// The processes that an expression reads, as the digits of a table index.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Window {
    /// Each process with its stride. The last one varies fastest.
    pub slots: Vec<(u32, u32)>,
    /// Saturates, and then the strides mean nothing.
    pub entries: u32,
}

impl Window {
    /// Without a reach, the window is the whole network.
    pub fn new(model: &Model, reach: Option<Reach>, p: usize) -> Self {
        let everyone = || (0..model.processes()).collect();
        Self::over(model, reach.map_or_else(everyone, |reach| reach.around(model.network, p)))
    }

    pub fn over(model: &Model, processes: Vec<usize>) -> Self {
        let mut entries = 1u32;
        let mut slots: Vec<_> = (processes.into_iter().rev())
            .map(|q| {
                let stride = entries;
                entries = entries.saturating_mul(model.sizes[q]);
                (q as u32, stride)
            })
            .collect();
        slots.reverse();
        Self { slots, entries }
    }

    pub fn processes(&self) -> impl Iterator<Item = usize> + Clone {
        self.slots.iter().map(|slot| slot.0 as usize)
    }

    #[inline(always)]
    pub fn index(&self, digits: &[Digit]) -> usize {
        let part = |&(q, stride): &(u32, u32)| digits[q as usize] * stride;
        (match &self.slots[..] {
            [a] => part(a),
            [a, b] => part(a) + part(b),
            [a, b, c] => part(a) + part(b) + part(c),
            slots => slots.iter().map(part).sum(),
        }) as usize
    }

    /// Writes the digits of an entry into a configuration.
    pub fn place(&self, mut index: u32, digits: &mut [Digit]) {
        for &(q, stride) in &self.slots {
            digits[q as usize] = index / stride;
            index %= stride;
        }
    }
}

/// Zero marks an entry that is not filled, so untouched pages cost nothing.
struct Table {
    window: Window,
    /// Empty if the window is too large.
    entries: Vec<u32>,
}

impl Table {
    fn new(window: Window, room: &mut usize) -> Self {
        let size = Some(window.entries as usize).filter(|size| size <= room).unwrap_or(0);
        *room -= size;
        Self { window, entries: vec![0; size] }
    }

    #[inline(always)]
    fn get(&self, digits: &[Digit]) -> u32 {
        if self.entries.is_empty() { 0 } else { self.entries[self.window.index(digits)] }
    }

    fn set(&mut self, digits: &[Digit], entry: u32) {
        if !self.entries.is_empty() {
            self.entries[self.window.index(digits)] = entry;
        }
    }
}

/// What one process can do in one neighborhood. Equal menus of one thread are the same number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Menu(pub u32);

/// One enabled action, without its name.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Offer {
    pub shape: ShapeId,
    /// Where its outcomes are among [`Tables::outcomes`].
    pub start: u32,
    pub len: u32,
    /// A bit for each set of `recurs` that has its rule.
    pub marks: u8,
}

/// In a menu, the marks stand above the count of the outcomes.
const MARKS_SHIFT: u32 = 24;

/// One thread's view of the algorithm.
pub(crate) struct Tables<'a> {
    model: &'a Model<'a>,
    shapes: &'a Shapes,
    budget: &'a Budget<'a>,
    /// Outcomes evaluated since the budget was last asked.
    unbudgeted: usize,
    evaluator: Box<dyn Evaluator + 'a>,
    rules: Vec<Table>,
    /// By term and process. Shares are stored with the sign bit flipped, if they fit.
    shares: Vec<Vec<Table>>,
    /// Each menu is its length in words, then a shape, a count and the outcomes for each action.
    menus: Vec<u32>,
    known_menus: HashTable<u32>,
    hasher: DefaultHashBuilder,
    known_shapes: KnownShapes,
    products: HashMap<(ShapeId, ShapeId), ShapeId>,
}

impl<'a> Tables<'a> {
    pub fn new(model: &'a Model<'a>, shapes: &'a Shapes, budget: &'a Budget<'a>) -> Self {
        let mut room = MAX_ENTRIES;
        let mut tables = |reach: Option<Reach>| -> Vec<_> {
            match reach {
                Some(_) => (0..model.processes())
                    .map(|p| Table::new(Window::new(model, reach, p), &mut room))
                    .collect(),
                None => vec![Table::new(Window::new(model, None, 0), &mut 0)],
            }
        };
        Self {
            model,
            shapes,
            budget,
            unbudgeted: 0,
            evaluator: model.evaluator(),
            rules: tables(Some(model.reach)),
            shares: model.specification.terms.iter().map(|term| tables(term.reach())).collect(),
            menus: vec![0],
            known_menus: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            known_shapes: KnownShapes::default(),
            products: HashMap::new(),
        }
    }

    #[inline(always)]
    pub fn menu(&mut self, p: usize, digits: &[Digit]) -> Result<Menu, Error> {
        match self.rules[p].get(digits) {
            0 => self.fill_menu(p, digits),
            known => Ok(Menu(known)),
        }
    }

    #[inline(never)]
    fn fill_menu(&mut self, p: usize, digits: &[Digit]) -> Result<Menu, Error> {
        self.evaluator.load(digits);
        let mut words = vec![0];
        for action in self.evaluator.actions(p)? {
            let (outcomes, probabilities): (Vec<_>, Vec<_>) =
                self.evaluator.distribution(p, action)?.into_iter().unzip();
            let shape = match outcomes.len() {
                1 => SURE,
                _ => self.known_shapes.intern(self.shapes, Shape::of(probabilities)),
            };
            self.unbudgeted += outcomes.len();
            if self.unbudgeted > 1 << 14 {
                self.budget
                    .reserve(2 * size_of::<Fraction>() * std::mem::take(&mut self.unbudgeted))?;
            }
            let marks = self
                .model
                .specification
                .recurs
                .iter()
                .rfold(0, |marks, set| marks << 1 | u32::from(set.contains(action)));
            words.extend(
                [shape, marks << MARKS_SHIFT | outcomes.len() as u32].into_iter().chain(outcomes),
            );
        }
        words[0] = words.len() as u32;
        let stored = |&at: &u32| &self.menus[at as usize..][..self.menus[at as usize] as usize];
        let entry = self.known_menus.entry(
            self.hasher.hash_one(&words[..]),
            |at| stored(at) == words,
            |at| self.hasher.hash_one(stored(at)),
        );
        let menu = *entry.or_insert(self.menus.len() as u32).get();
        if menu as usize == self.menus.len() {
            self.menus.extend(words);
        }
        self.rules[p].set(digits, menu);
        Ok(Menu(menu))
    }

    /// The enabled actions, in the order in which the algorithm lists them.
    #[inline(always)]
    pub fn offers(&self, Menu(at): Menu) -> impl Iterator<Item = Offer> + Clone {
        let (mut next, end) = (at + 1, at + self.menus[at as usize]);
        std::iter::from_fn(move || {
            (next < end).then(|| {
                let (shape, word) = (self.menus[next as usize], self.menus[next as usize + 1]);
                let len = word % (1 << MARKS_SHIFT);
                next += 2 + len;
                Offer { shape, start: next - len, len, marks: (word >> MARKS_SHIFT) as u8 }
            })
        })
    }

    #[inline(always)]
    pub fn outcomes(&self, offer: Offer) -> &[Digit] {
        &self.menus[offer.start as usize..][..offer.len as usize]
    }

    #[inline(always)]
    pub fn product(&mut self, a: ShapeId, b: ShapeId) -> ShapeId {
        match (a, b) {
            (SURE, other) | (other, SURE) => other,
            _ => *self
                .products
                .entry((a, b))
                .or_insert_with(|| self.shapes.intern(Shape::Product(a, b))),
        }
    }

    #[inline(always)]
    pub fn share(&mut self, term: usize, p: usize, digits: &[Digit]) -> Result<i64, Error> {
        match self.shares[term][p].get(digits) {
            0 => self.fill_share(term, p, digits),
            known => Ok(i64::from(known as i32 ^ i32::MIN)),
        }
    }

    #[inline(never)]
    fn fill_share(&mut self, term: usize, p: usize, digits: &[Digit]) -> Result<i64, Error> {
        self.evaluator.load(digits);
        let share = self.evaluator.share(term, p)?;
        if let Ok(small) = i32::try_from(share) {
            self.shares[term][p].set(digits, (small ^ i32::MIN) as u32);
        }
        Ok(share)
    }

    pub fn holds(&mut self, predicate: &Predicate, digits: &[Digit]) -> Result<bool, Error> {
        predicate.holds(&mut |index| {
            let term = self.model.specification.terms[index];
            (0..self.shares[index].len()).try_fold(term.identity(), |total, p| {
                Ok(term.fold(total, self.share(index, p, digits)?))
            })
        })
    }

    /// The first of these that a configuration breaks.
    pub fn broken<'p>(
        &mut self,
        promises: &'p [Invariant],
        digits: &[Digit],
    ) -> Result<Option<&'p Invariant>, Error> {
        for promise in promises {
            if !self.holds(&promise.predicate, digits)? {
                return Ok(Some(promise));
            }
        }
        Ok(None)
    }
}
