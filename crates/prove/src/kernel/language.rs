//! Sets of configurations that are given by what each process may see.

use std::collections::BTreeSet;

use restab_core::{Limit, Predicate};
use serde::{Deserialize, Serialize};

use super::{
    Theory, Tiles,
    cells::{Kind, State},
};

/// The configurations in which each process, with those around it, is one of these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Language {
    pub width: u8,
    /// Each is the kind of a process, and the states of which its own is the middle one.
    pub views: BTreeSet<(Kind, Vec<State>)>,
}

impl Language {
    pub fn empty(width: usize) -> Self {
        Self { width: width as u8, views: BTreeSet::new() }
    }

    /// How many of the states come before a process's own, and how many after.
    fn sides(&self) -> [usize; 2] {
        [self.width / 2, self.width.saturating_sub(1) / 2].map(usize::from)
    }

    /// Takes in the configurations after the steps of some tiles, which are no narrower than it.
    pub fn extend(&mut self, tiles: &Tiles) {
        let first = tiles.width - usize::from(self.width);
        for tile in &tiles.tiles {
            let kind = tiles.kind(tiles.places(tile.phase)[first + self.sides()[0]]);
            self.views.insert((
                kind,
                tiles.letters(tile)[first..].iter().map(|letter| letter.new).collect(),
            ));
        }
    }
}

impl Theory {
    /// Gives a language a term, so that patterns can speak of it.
    pub(crate) fn adopt(&mut self, language: &Language) -> Result<Predicate, Limit> {
        let [left, right] = language.sides();
        let is_foreign =
            |kind, states: &[State]| (!language.views.contains(&(kind, states.to_vec()))).into();
        let table = self.cells.tabulate(left, right, is_foreign)?;
        Ok(Predicate::equals(self.cells.count(table), 0))
    }
}
