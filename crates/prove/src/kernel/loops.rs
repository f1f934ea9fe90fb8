//! Strikes out the tiles that no loop can use.
//!
//! A loop is a set of steps that is strongly connected and, where coins are tossed, has each of
//! their outcomes. What it does to the processes of one tile is then strongly connected too.

use hashbrown::{HashMap, HashSet};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use restab_core::{Limit, Watch};

use super::{
    cells::{Choice, State},
    letter::{Letter, Role, Row, Turn},
    tiles::{Tile, Tiles},
};
use crate::Numbering;

/// All that a tile shows of one configuration.
#[derive(PartialEq, Eq, Hash)]
struct Window {
    phase: usize,
    states: Row<State>,
    roles: Row<Role>,
    automaton: u16,
    met: Role,
}

/// What a loop is known to have, beyond the steps of its pattern.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Schedule {
    /// Nothing, since the ring turns.
    Unknown,
    /// All but the walls move.
    Any,
    /// Besides, each wall is disabled at some time.
    Fair,
    /// All but the walls move, and each enabled action is taken by itself.
    Every,
}

pub(crate) struct Loops<'a> {
    pub tiles: Tiles<'a>,
    schedule: Schedule,
    windows: Numbering<Window>,
}

impl<'a> Loops<'a> {
    /// The pattern must have one predicate before and after its steps.
    pub fn new(mut tiles: Tiles<'a>, schedule: Schedule) -> Self {
        tiles.strike_dead_ends();
        let mut windows = Numbering::default();
        for at in 0..tiles.tiles.len() {
            let tile = tiles.tiles[at];
            let letters = tiles.letters(&tile);
            let border = &tiles.borders[tile.from];
            tiles.tiles[at].windows = [0, 1].map(|time| {
                let letters = &letters[tiles.window(border, time)];
                let window = Window {
                    phase: tile.phase,
                    states: letters.iter().map(|letter| letter.at(time).old).collect(),
                    roles: letters.iter().map(|letter| letter.role).collect(),
                    automaton: border.automata[time],
                    met: border.met,
                };
                windows.insert_full(window).0
            });
        }
        Self { tiles, schedule, windows }
    }

    pub fn are_ruled_out(&self) -> bool {
        self.tiles.tiles.is_empty()
    }

    /// Applies the rules that need no weights, until they strike no more.
    pub fn settle(&mut self, watch: &Watch) -> Result<(), Limit> {
        loop {
            let before = self.tiles.tiles.len();
            self.strike_in_time();
            self.strike_by_coins();
            if self.schedule == Schedule::Every {
                self.strike_by_choices();
            }
            self.tiles.strike_in_space(watch)?;
            if self.tiles.tiles.len() == before {
                return Ok(());
            }
        }
    }

    /// Time: a tile stays within one component of windows, in which all but the walls move.
    fn strike_in_time(&mut self) {
        let edges =
            self.tiles.tiles.iter().map(|tile| (tile.windows[0] as u32, tile.windows[1] as u32));
        let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
        let mut component = vec![0; self.windows.len()];
        for (number, members) in components.iter().enumerate() {
            members.iter().for_each(|window| component[window.index()] = number);
        }
        let inside = |tile: &Tile| {
            let [old, new] = tile.windows.map(|window| component[window]);
            (old == new).then_some(old)
        };
        // For each component, the processes that do there what their role asks.
        let mut served = vec![0; components.len()];
        for tile in &self.tiles.tiles {
            let Some(component) = inside(tile) else { continue };
            for (at, letter) in self.tiles.letters(tile).iter().enumerate() {
                let is_served = match letter.role.wall {
                    true => {
                        self.schedule != Schedule::Fair
                            || self.choices(tile.windows[0], at).is_empty()
                    }
                    false => self.schedule == Schedule::Unknown || letter.turn != Turn::Stays,
                };
                served[component] |= u32::from(is_served) << at;
            }
        }
        let everyone = (1 << self.tiles.width) - 1;
        self.tiles
            .tiles
            .retain(|tile| inside(tile).is_some_and(|component| served[component] == everyone));
    }

    /// Coins: a tile stays only with those for all other outcomes of its coins.
    fn strike_by_coins(&mut self) {
        let supports = &self.tiles.theory.cells.supports;
        let is_toss = |letter: &Letter| matches!(letter.turn, Turn::Tosses(_));
        let choice = |tile: &Tile| {
            let letters = self.tiles.letters(tile);
            let blind = |letter: &Letter| Letter {
                new: if is_toss(letter) { 0 } else { letter.new },
                ..*letter
            };
            letters
                .iter()
                .any(is_toss)
                .then(|| (tile.windows[0], Row::from_iter(letters.iter().map(blind))))
        };
        let mut results = HashMap::<_, HashSet<_>>::new();
        for tile in &self.tiles.tiles {
            if let Some(choice) = choice(tile) {
                results.entry(choice).or_default().insert(&self.windows[tile.windows[1]].states);
            }
        }
        let outcomes = |letter: &Letter| match letter.turn {
            Turn::Tosses(support) => supports[support as usize].len(),
            Turn::Stays | Turn::Moves => 1,
        };
        let is_whole = |tile| {
            choice(tile).is_none_or(|choice| {
                results[&choice].len() == choice.1.iter().map(outcomes).product::<usize>()
            })
        };
        let kept = Vec::from_iter(self.tiles.tiles.iter().map(is_whole));
        self.tiles.keep(&kept);
    }

    /// Choices: a window stays only with a tile for each move that is enabled in it.
    fn strike_by_choices(&mut self) {
        let mut taken = HashSet::new();
        for tile in &self.tiles.tiles {
            let letters = self.tiles.letters(tile).into_iter().enumerate();
            taken.extend(
                letters.map(|(at, letter)| (tile.windows[0], at, (letter.turn, letter.new))),
            );
        }
        let is_whole = |tile: &Tile| {
            let window = tile.windows[0];
            self.tiles.places(tile.phase).into_iter().enumerate().all(|(at, place)| {
                let outcomes = |choice| {
                    let view =
                        &self.windows[window].states[at - self.tiles.theory.cells.choices.left..];
                    self.tiles.outcomes(place, Some(view), choice)
                };
                self.choices(window, at)
                    .iter()
                    .flat_map(outcomes)
                    .all(|outcome| taken.contains(&(window, at, outcome)))
            })
        };
        let kept = Vec::from_iter(self.tiles.tiles.iter().map(is_whole));
        self.tiles.keep(&kept);
    }

    /// What is enabled at a process of a window. Nothing, if the window shows too little to tell.
    fn choices(&self, window: usize, at: usize) -> &'a [Choice] {
        let Window { phase, states, .. } = &self.windows[window];
        let choices = &self.tiles.theory.cells.choices;
        match choices.sees(states, at) {
            true => choices.at(self.tiles.kind(self.tiles.places(*phase)[at]), states, at),
            false => &[],
        }
    }
}
