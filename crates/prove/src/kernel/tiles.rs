//! The words of a pattern, as the closed walks of a graph whose edges are tiles.
//!
//! Each process has a tile, with the letters of `width` processes around it. Its **phase** is that
//! process's number near the start of the ring, a single one for the whole middle, and one for each
//! process near the end. So a word goes through the phases in order, with any number of tiles in the
//! middle, and comes back to the border that it began with.

use std::ops::Range;

use restab_core::{Limit, Sets, Watch};
use restab_graph::Shape;
use smallvec::{SmallVec, smallvec};

use super::{
    Theory,
    automaton::Automaton,
    cells::{Choice, Kind, State},
    pattern::{Loading, Pattern, Side, Step, Victim},
};
use crate::{Error, Numbering};

const MAX_TILES: usize = 1 << 21;
const MAX_WIDTH: usize = 8;

pub(crate) type Row<T> = SmallVec<[T; 4]>;

/// What one process is and does in a step.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Letter {
    pub old: State,
    pub new: State,
    pub turn: Turn,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Turn {
    Stays,
    /// No coin could have given another state.
    Moves,
    /// With the number of its outcomes among the supports.
    Tosses(u32),
}

/// It is the same all through a loop.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Role {
    pub wall: bool,
    pub victim: bool,
}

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

impl Letter {
    /// What it shows of the configuration before the step at time 0, and after it at time 1.
    pub fn at(self, time: usize) -> Self {
        let state = [self.old, self.new][time];
        Self { old: state, new: state, turn: Turn::Stays, ..self }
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
    /// Those at which a word may begin come first.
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

    fn lay(&mut self, watch: &Watch) -> Result<(), Limit> {
        let too_many = || Limit::TooLarge(format!("a proof would need over {MAX_TILES} tiles"));
        let alphabets = Vec::from_iter((0..=self.end).map(|place| self.alphabet(place)));
        let places = self.places(0);
        let anchor = |letters, is_special| Border {
            phase: 0,
            letters,
            automata: [0; 2],
            met: Role::default(),
            is_special,
        };
        let may_be_special =
            self.step.as_ref().is_some_and(|step| step.travel.is_some() || step.steers);
        for is_special in
            [false, true].into_iter().filter(|&is_special| may_be_special || !is_special)
        {
            let mut rows = vec![Row::new()];
            for &place in &places[..self.width - 1] {
                if rows.len() * alphabets[place].len() > 4 * MAX_TILES {
                    return Err(too_many());
                }
                let longer =
                    |row: &Row<_>| self.extensions(is_special, &places, row, &alphabets[place]);
                rows = rows.iter().flat_map(longer).collect();
            }
            self.borders.extend(rows.into_iter().map(|letters| anchor(letters, is_special)));
        }
        self.anchors = self.borders.len();
        for from in 0.. {
            let Some(border) = self.borders.get_index(from).cloned() else { break };
            let first = border.phase;
            for phase in first..=first + usize::from(first == self.middle) {
                let places = self.places(phase);
                for row in self.extensions(
                    border.is_special,
                    &places,
                    &border.letters,
                    &alphabets[places[self.width - 1]],
                ) {
                    let to = self.follow(&border, phase, &row).and_then(|next| {
                        match phase == self.end {
                            true => {
                                self.borders.get_index_of(&anchor(next.letters, next.is_special))
                            }
                            false => Some(self.borders.insert_full(next).0),
                        }
                    });
                    self.tiles.extend(to.map(|to| Tile {
                        phase,
                        from,
                        to,
                        last: row[self.width - 1],
                        windows: [0; 2],
                    }));
                }
            }
            watch.check()?;
            if self.tiles.len() > MAX_TILES {
                return Err(too_many());
            }
        }
        Ok(())
    }

    /// The letters that a process can have in some surroundings.
    fn alphabet(&self, place: usize) -> Vec<Letter> {
        let cells = &self.theory.cells;
        let role = Role::default();
        let stays = |old| Letter { old, new: old, turn: Turn::Stays, role };
        let mut letters = Vec::from_iter((0..cells.states(self.kind(place)) as State).map(stays));
        let Some(step) = &self.step else { return letters };
        if step.walls {
            let role = Role { wall: true, ..role };
            letters.extend(letters.clone().into_iter().map(|letter| Letter { role, ..letter }));
        }
        for (old, choices) in cells.choices.row(self.kind(place)) {
            let outcomes = choices.iter().flat_map(|choice| self.outcomes(place, None, choice));
            letters.extend(outcomes.map(|(turn, new)| Letter { new, turn, ..stays(old) }));
        }
        letters.sort_unstable();
        letters.dedup();
        if step.victim.is_some() {
            let victim =
                |letter: Letter| Letter { role: Role { victim: true, ..letter.role }, ..letter };
            letters.extend(letters.clone().into_iter().map(victim));
        }
        letters
    }

    /// The turn and the new state of each letter that shows this choice. A loaded coin goes by the
    /// states in `view`, and without them may have any outcome.
    pub fn outcomes(
        &self,
        place: usize,
        view: Option<&[State]>,
        choice: &Choice,
    ) -> Row<(Turn, State)> {
        let cells = &self.theory.cells;
        let support = &cells.supports[choice.support];
        let all = |turn| support.iter().map(|&new| (turn, new)).collect();
        let Some(step) = self.step.as_ref().filter(|step| step.tosses && support.len() > 1) else {
            return all(Turn::Moves);
        };
        let loading = match step.loading {
            own if place == 0 || step.steers || own == Some(Loading::Calming) => own,
            own => step.travel.and(own).map(Loading::opposite),
        };
        match (loading, view) {
            (Some(loading), Some(view)) => {
                smallvec![(Turn::Moves, loading.outcome(cells, self.kind(place), view, support))]
            }
            (Some(_), None) => all(Turn::Moves),
            (None, _) => all(Turn::Tosses(choice.support as u32)),
        }
    }

    /// The rows with one more letter that the rules and the daemon allow.
    fn extensions(
        &self,
        is_special: bool,
        places: &[usize],
        row: &[Letter],
        alphabet: &[Letter],
    ) -> Vec<Row<Letter>> {
        let longer =
            alphabet.iter().map(|&letter| row.iter().copied().chain([letter]).collect::<Row<_>>());
        longer
            .filter(|row| {
                self.step.as_ref().is_none_or(|step| self.fits(step, is_special, places, row))
            })
            .collect()
    }

    /// Tests what the last letter of a row brings into view.
    fn fits(&self, step: &Step, is_special: bool, places: &[usize], row: &[Letter]) -> bool {
        let cells = &self.theory.cells;
        let states: Row<_> = row.iter().map(|letter| letter.old).collect();
        let last = row.len() - 1;
        let moves = |letter: &Letter| letter.turn != Turn::Stays;
        let is_linked = last > 0 && (self.theory.shape == Shape::Ring || places[last] != 0);
        let is_alone = match step.sets {
            // The row is no longer than the ring.
            Sets::Single => !row[..last].iter().any(moves),
            Sets::Independent => !(is_linked && moves(&row[last - 1])),
            Sets::Any | Sets::All => true,
        };
        if moves(&row[last]) && !is_alone {
            return false;
        }
        if let Some(side) = step.travel.filter(|_| places[last] == 0)
            && cells.shows(side, row[last].old, row[last].new) != is_special
        {
            return false;
        }
        if let Some(Victim::Lacks(term)) = step.victim
            && let shares = &cells.terms[term].1
            && let Some(at) = last.checked_sub(shares.right).filter(|&at| at >= shares.left)
            && row[at].role.victim
            && *shares.at(self.kind(places[at]), &states, at) != 0
        {
            return false;
        }
        let in_view = last.checked_sub(cells.choices.right).filter(|&at| at >= cells.choices.left);
        let Some(at) = in_view else { return true };
        let Letter { new, turn, role, .. } = row[at];
        // The coins fall in the order of the processes, so some neighbors are in their new state by now.
        let has_fallen = |other: usize| {
            if other < at { places[at] != 0 } else { other > at && places[other] == 0 }
        };
        let fallen = |other: usize| if has_fallen(other) { row[other].new } else { row[other].old };
        let view = Row::from_iter((at - cells.choices.left..=last).map(fallen));
        let choices = cells.choices.at(self.kind(places[at]), &states, at);
        if let Some(loading) = step.loading.filter(|_| step.steers) {
            let favors = |new| {
                loading.favors(
                    cells,
                    self.kind(places[at]),
                    &states[at - cells.choices.left..],
                    new,
                )
            };
            let mut moves = choices.iter().flat_map(|choice| {
                self.outcomes(places[at], Some(&states[at - cells.choices.left..]), choice)
            });
            let is_wrong = match is_special {
                true => moves.any(|(_, new)| favors(new)),
                false => turn != Turn::Stays && !favors(new),
            };
            if is_wrong {
                return false;
            }
        }
        let is_barred = |choice: &Choice| {
            role.victim
                && matches!(&step.victim, Some(Victim::Neglects(rules)) if rules.contains(&choice.rule))
        };
        match turn {
            Turn::Stays => step.sets != Sets::All || choices.is_empty(),
            _ => choices.iter().any(|choice| {
                !is_barred(choice)
                    && self.outcomes(places[at], Some(&view), choice).contains(&(turn, new))
            }),
        }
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
