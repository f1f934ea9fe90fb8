//! The letters of a step, and which rows of them the rules and the daemon allow.

use restab_core::Sets;
use restab_graph::Shape;
use smallvec::{SmallVec, smallvec};

use super::{
    Tiles,
    cells::{Choice, State},
    pattern::{Loading, Step, Victim},
};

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

impl Letter {
    /// What it shows of the configuration before the step at time 0, and after it at time 1.
    pub fn at(self, time: usize) -> Self {
        let state = [self.old, self.new][time];
        Self { old: state, new: state, turn: Turn::Stays, ..self }
    }
}

impl Tiles<'_> {
    /// The letters that a process can have in some surroundings.
    pub(super) fn alphabet(&self, place: usize) -> Vec<Letter> {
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

    /// Tests what the last letter of a row brings into view.
    pub(super) fn fits(&self, is_special: bool, places: &[usize], row: &[Letter]) -> bool {
        self.step.as_ref().is_none_or(|step| {
            let states = Row::from_iter(row.iter().map(|letter| letter.old));
            let seen = Seen { step, is_special, places, row, states };
            self.fits_daemon(&seen) && self.fits_victim(&seen) && self.fits_rules(&seen)
        })
    }

    fn fits_daemon(&self, &Seen { step, is_special, places, row, .. }: &Seen) -> bool {
        let (last, before) = row.split_last().expect("a row has a letter");
        let is_first = places[before.len()] == 0;
        let moves = |letter: &Letter| letter.turn != Turn::Stays;
        let is_linked = self.theory.shape == Shape::Ring || !is_first;
        let is_alone = match step.sets {
            // A row is no longer than the ring.
            Sets::Single => !before.iter().any(moves),
            Sets::Independent => !(is_linked && before.last().is_some_and(moves)),
            Sets::Any | Sets::All => true,
        };
        let is_told = |side| self.theory.cells.shows(side, last.old, last.new) == is_special;
        (is_alone || !moves(last)) && step.travel.filter(|_| is_first).is_none_or(is_told)
    }

    fn fits_victim(&self, Seen { step, places, row, states, .. }: &Seen) -> bool {
        let Some(Victim::Lacks(term)) = step.victim else { return true };
        let shares = &self.theory.cells.terms[term].1;
        let at = shares.last_in_view(states).filter(|&at| row[at].role.victim);
        at.is_none_or(|at| *shares.at(self.kind(places[at]), states, at) == 0)
    }

    fn fits_rules(&self, &Seen { step, is_special, places, row, ref states }: &Seen) -> bool {
        let cells = &self.theory.cells;
        let Some(at) = cells.choices.last_in_view(states) else { return true };
        let Letter { new, turn, role, .. } = row[at];
        let kind = self.kind(places[at]);
        let choices = cells.choices.at(kind, states, at);
        let first = at - cells.choices.left;
        if let Some(loading) = step.loading.filter(|_| step.steers) {
            let view = &states[first..];
            let favors = |new| loading.favors(cells, kind, view, new);
            let mut moves = choices.iter().flat_map(|it| self.outcomes(places[at], Some(view), it));
            let is_wrong = match is_special {
                true => moves.any(|(_, new)| favors(new)),
                false => turn != Turn::Stays && !favors(new),
            };
            if is_wrong {
                return false;
            }
        }
        if turn == Turn::Stays {
            return step.sets != Sets::All || choices.is_empty();
        }
        // The coins fall in the order of the processes, so some neighbors are in their new state by now.
        let has_fallen = |q: usize| if q < at { places[at] != 0 } else { q > at && places[q] == 0 };
        let view = Row::from_iter((first..row.len()).map(|q| row[q].at(has_fallen(q).into()).old));
        let is_barred = |choice: &&Choice| match &step.victim {
            Some(Victim::Neglects(rules)) => role.victim && rules.contains(&choice.rule),
            Some(Victim::Lacks(_)) | None => false,
        };
        let shows = |choice| self.outcomes(places[at], Some(&view), choice).contains(&(turn, new));
        choices.iter().filter(|choice| !is_barred(choice)).any(shows)
    }
}

/// The first letters of a tile.
struct Seen<'a> {
    step: &'a Step,
    is_special: bool,
    places: &'a [usize],
    row: &'a [Letter],
    /// Before the step.
    states: Row<State>,
}
