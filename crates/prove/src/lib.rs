//! Proofs for rings and paths of every size.
//!
//! A step is a cyclic word with a letter for each process, and a few letters in a row are a tile.
//! A verdict holds if the tiles make no word that would break it. `kernel` checks an [`Argument`] for
//! that in whole numbers. `search` finds one, and nothing rests on its being right.

mod kernel;
mod search;

pub use kernel::{Argument, Claim, Sizes, Theory, Verified};
use restab_core::Limit;
pub use search::{Obstacle, Search, Word};

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The algorithm is not of a kind that has such proofs.
    #[error("{0}")]
    Unsupported(String),
    /// An argument does not show what it says.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// Numbers its members in the order in which they come.
type Numbering<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;
