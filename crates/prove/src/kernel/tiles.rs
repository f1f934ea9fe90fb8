//! The words of a pattern, as the closed walks of a graph whose edges are tiles.
//!
//! Each process has a tile, with the letters of `width` processes around it. Its **phase** is that
//! process's number near the start of the ring, a single one for the whole middle, and one for each
//! process near the end. So a word goes through the phases in order, with any number of tiles in the
//! middle, and comes back to the border that it began with.

use std::ops::Range;

use restab_core::{Limit, Watch};

use super::{
    Theory,
    automaton::Automaton,
    cells::Kind,
    letter::{Letter, Role, Row},
    pattern::{Pattern, Side, Step, Victim},
};
use crate::{Error, Numbering};

const MAX_TILES: usize = 1 << 21;
const MAX_WIDTH: usize = 8;

/// Where two tiles overlap, with all that is known of the word up to there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Border {
    /// Of the next tile. After the middle may also come the phase that follows it.
    phase: usize,
    letters: Row<Letter>,
    /// The states of the automata for the configurations before and after the step.
    pub automata: [u16; 2],
    /// The roles that have occurred.
    pub met: Role,
    /// Whether in this step the mark travels, or a daemon that is steered has no favored move.
    /// All borders of a word agree on it.
    pub is_special: bool,
}

impl Border {
    /// One at which a word may begin.
    fn anchor(letters: Row<Letter>, is_special: bool) -> Self {
        Self { phase: 0, letters, automata: [0; 2], met: Role::default(), is_special }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub phase: usize,
    pub from: usize,
    pub to: usize,
    pub last: Letter,
    /// Before and after the step, once [`Loops`](super::Loops) has numbered them.
    pub windows: [usize; 2],
}

pub(crate) struct Tiles<'a> {
    pub theory: &'a Theory,
    pub step: Option<Step>,
    automata: [Automaton; 2],
    pub width: usize,
    /// How many letters of a tile come after that of its own process.
    pub lookahead: usize,
    /// The phase of the middle, and the last one.
    pub middle: usize,
    pub end: usize,
    /// The anchors come first.
    pub borders: Numbering<Border>,
    pub anchors: usize,
    pub tiles: Vec<Tile>,
}

impl<'a> Tiles<'a> {
    /// The tiles have at least `width` letters, and more if a rule or a predicate must see more.
    pub fn new(
        theory: &'a Theory,
        pattern: &Pattern,
        width: usize,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let cells = &theory.cells;
        let step = pattern.step.clone();
        let after = step.as_ref().map_or(&pattern.before, |step| &step.after);
        let automata = [Automaton::new(cells, &pattern.before)?, Automaton::new(cells, after)?];
        let travel = step.as_ref().and_then(|step| step.travel);
        // Where the ring may turn, a tile has one letter more than it shows of each configuration.
        let mut width = width
            .max(automata[0].width())
            .max(automata[1].width())
            .saturating_add(travel.is_some().into());
        let mut head = cells.head;
        if let Some(step) = &step {
            width = width.max(cells.choices.left + cells.choices.right + 1).max(2);
            head = head.max(step.loading.is_some().into());
            if let Some(Victim::Lacks(term)) = step.victim {
                width = width.max(cells.terms[term].1.left + cells.terms[term].1.right + 1);
            }
        }
        if width > MAX_WIDTH {
            return Err(
                Limit::TooLarge(format!("a tile would have over {MAX_WIDTH} letters")).into()
            );
        }
        // A tile of the middle shows no process of the head or the tail.
        let lookahead = automata[0].lookahead() + usize::from(travel == Some(Side::Right));
        let middle = head + width - 1 - lookahead;
        let end = middle + lookahead + cells.tail.max(1);
        let borders = Numbering::default();
        let mut tiles = Self {
            theory,
            step,
            automata,
            width,
            lookahead,
            middle,
            end,
            borders,
            anchors: 0,
            tiles: Vec::new(),
        };
        tiles.lay(watch)?;
        tiles.tiles.sort_by_key(|tile| tile.phase);
        Ok(tiles)
    }

    /// The fewest processes that its words stand for.
    pub fn least(&self) -> usize {
        self.end.max(self.theory.cells.least())
    }

    /// The phases of the processes of a tile.
    pub fn places(&self, phase: usize) -> Row<usize> {
        (1..=self.width)
            .map(|at| (phase + self.lookahead + at + self.end + 1 - self.width) % (self.end + 1))
            .collect()
    }

    pub fn kind(&self, place: usize) -> Kind {
        self.theory.cells.kind(place, self.end + 1)
    }

    pub fn letters(&self, tile: &Tile) -> Row<Letter> {
        self.borders[tile.from].letters.iter().copied().chain([tile.last]).collect()
    }

    /// The letters that show the configuration before the step at time 0, and after it at time 1.
    pub fn window(&self, border: &Border, time: usize) -> Range<usize> {
        let has_turned = time == 1 && border.is_special;
        match self.step.as_ref().and_then(|step| step.travel) {
            None => 0..self.width,
            Some(side) if has_turned == (side == Side::Right) => 1..self.width,
            Some(_) => 0..self.width - 1,
        }
    }

    /// Finds all tiles that can follow one another from the start of a word.
    fn lay(&mut self, watch: &Watch) -> Result<(), Limit> {
        let alphabets = Vec::from_iter((0..=self.end).map(|place| self.alphabet(place)));
        self.lay_anchors(false, &alphabets)?;
        if self.step.as_ref().is_some_and(|step| step.travel.is_some() || step.steers) {
            self.lay_anchors(true, &alphabets)?;
        }
        for from in 0.. {
            let Some(border) = self.borders.get_index(from).cloned() else { break };
            for phase in border.phase..=border.phase + usize::from(border.phase == self.middle) {
                for row in self.extensions(&border, phase, &alphabets) {
                    let last = row[self.width - 1];
                    let to = self.follow(&border, phase, &row).and_then(|it| self.number(it));
                    self.tiles.extend(to.map(|to| Tile { phase, from, to, last, windows: [0; 2] }));
                }
            }
            watch.check()?;
            admit(self.tiles.len())?;
        }
        Ok(())
    }

    fn lay_anchors(&mut self, is_special: bool, alphabets: &[Vec<Letter>]) -> Result<(), Limit> {
        let mut anchors = vec![Border::anchor(Row::new(), is_special)];
        for &place in &self.places(0)[..self.width - 1] {
            admit(anchors.len() * alphabets[place].len() / 4)?;
            let rows = anchors.iter().flat_map(|anchor| self.extensions(anchor, 0, alphabets));
            anchors = rows.map(|row| Border::anchor(row, is_special)).collect();
        }
        self.borders.extend(anchors);
        self.anchors = self.borders.len();
        Ok(())
    }

    /// The last border of a word is an anchor.
    fn number(&mut self, border: Border) -> Option<usize> {
        match border.phase > self.end {
            true => self.borders.get_index_of(&Border::anchor(border.letters, border.is_special)),
            false => Some(self.borders.insert_full(border).0),
        }
    }

    /// The letters of a border, with each next one that fits.
    fn extensions(
        &self,
        border: &Border,
        phase: usize,
        alphabets: &[Vec<Letter>],
    ) -> Vec<Row<Letter>> {
        let places = self.places(phase);
        let longer = |&letter| Row::from_iter(border.letters.iter().copied().chain([letter]));
        let rows = alphabets[places[border.letters.len()]].iter().map(longer);
        rows.filter(|row| self.fits(border.is_special, &places, row)).collect()
    }

    /// The border after a tile, unless the word cannot be in the pattern.
    fn follow(&self, border: &Border, phase: usize, row: &[Letter]) -> Option<Border> {
        let kinds: Row<_> = self.places(phase).into_iter().map(|place| self.kind(place)).collect();
        let read = |time: usize| {
            let window = self.window(border, time);
            let states: Row<_> =
                row[window.clone()].iter().map(|letter| letter.at(time).old).collect();
            self.automata[time].read(border.automata[time], &kinds[window], &states)
        };
        let automata = [read(0)?, read(1)?];
        let [before, after] = &self.automata;
        let role = row[self.width - 1].role;
        let met =
            Role { wall: border.met.wall || role.wall, victim: border.met.victim || role.victim };
        let wanted =
            self.step.as_ref().map(|step| Role { wall: step.walls, victim: step.victim.is_some() });
        let is_whole = before.accepts(automata[0])
            && after.accepts(automata[1])
            && met == wanted.unwrap_or_default();
        let next = phase + usize::from(phase != self.middle);
        (!(border.met.victim && role.victim) && (phase != self.end || is_whole)).then(|| Border {
            phase: next,
            letters: row[1..].into(),
            automata,
            met,
            is_special: border.is_special,
        })
    }
}

fn admit(tiles: usize) -> Result<(), Limit> {
    let too_many = || Limit::TooLarge(format!("a proof would need over {MAX_TILES} tiles"));
    (tiles <= MAX_TILES).then_some(()).ok_or_else(too_many)
}
