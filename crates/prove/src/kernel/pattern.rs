//! Sets of configurations and of steps, as a proof asks about them.

use restab_core::{Predicate, Sets};
use serde::{Deserialize, Serialize};

use super::{
    cells::{Cells, Kind, State},
    letter::Row,
};

#[derive(Clone)]
pub(crate) struct Pattern {
    pub before: Predicate,
    /// Without it, nobody moves.
    pub step: Option<Step>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub after: Predicate,
    pub sets: Sets,
    /// Whether coins are tossed. If not, the daemon picks their outcomes.
    pub tosses: bool,
    /// Of the coins of process 0, unless it says otherwise.
    pub loading: Option<Loading>,
    /// Makes process 0 a **mark**, which moves on to this side whenever it changes what that neighbor
    /// sees. The ring then turns, so that the mark is process 0 again. All other coins are loaded the other way.
    pub travel: Option<Side>,
    /// Loads the coins of all processes, and those of a random daemon: it makes a move that the loading
    /// [favors](Loading::favors) whenever there is one.
    pub steers: bool,
    /// Whether some processes are walls, which never move. If not, there is none.
    pub walls: bool,
    /// What befalls exactly one process.
    pub victim: Option<Victim>,
}

#[derive(Clone)]
pub(crate) enum Victim {
    /// It has no share in this term.
    Lacks(usize),
    /// It fires none of these rules.
    Neglects(Vec<u32>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Left,
    Right,
}

/// Which outcome a loaded coin always has. Any choice is sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Loading {
    /// The one that changes the least, first as the neighbors see it.
    Closest,
    Farthest,
    First,
    Last,
    /// The first after which the process is disabled, if there is one. It loads the coins of all
    /// processes, one after another from process 0 on.
    Calming,
}

impl Loading {
    pub const ALL: [Self; 5] =
        [Self::Calming, Self::Closest, Self::Farthest, Self::First, Self::Last];

    pub fn opposite(self) -> Self {
        match self {
            Self::Closest => Self::Farthest,
            Self::Farthest => Self::Closest,
            Self::First => Self::Last,
            Self::Last => Self::First,
            Self::Calming => Self::Calming,
        }
    }

    /// Any answer is sound.
    pub fn favors(self, cells: &Cells, kind: Kind, view: &[State], new: State) -> bool {
        let old = view[cells.choices.left];
        new != old && self.outcome(cells, kind, view, &[old.min(new), old.max(new)]) == new
    }

    /// `view` has the states that the rules of the process read.
    pub fn outcome(self, cells: &Cells, kind: Kind, view: &[State], support: &[State]) -> State {
        let at = cells.choices.left;
        let old = view[at];
        let is_enabled = |&&new: &&State| {
            let mut view = Row::from(view);
            view[at] = new;
            !cells.choices.at(kind, &view, at).is_empty()
        };
        let change = |&&new: &&State| {
            let pairs = cells.values(kind, old).into_iter().zip(cells.values(kind, new));
            (
                [Side::Left, Side::Right].iter().any(|&side| cells.shows(side, old, new)),
                pairs.map(|(old, new)| old.abs_diff(new)).sum::<u64>(),
            )
        };
        let outcome = match self {
            Self::Closest => support.iter().min_by_key(change),
            Self::Farthest => support.iter().max_by_key(change),
            Self::First => support.first(),
            Self::Last => support.last(),
            Self::Calming => support.iter().min_by_key(is_enabled),
        };
        *outcome.expect("a move has an outcome")
    }
}

impl Pattern {
    pub fn configurations(before: Predicate) -> Self {
        Self { before, step: None }
    }

    /// With any outcome of the coins.
    pub fn steps(before: Predicate, sets: Sets, after: Predicate) -> Self {
        let step = Step {
            after,
            sets,
            tosses: false,
            loading: None,
            travel: None,
            steers: false,
            walls: false,
            victim: None,
        };
        Self { before, step: Some(step) }
    }
}
