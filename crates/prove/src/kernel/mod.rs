//! All that a proof asks its reader to trust.

mod argument;
mod automaton;
mod cells;
mod flow;
mod language;
mod letter;
mod loops;
mod pattern;
mod sizes;
mod space;
mod theory;
mod tiles;
mod trap;

pub use argument::{Argument, Claim, Verified};
pub(crate) use argument::{Lemma, Ranking, Weights};
pub(crate) use cells::Cells;
pub(crate) use flow::is_slope;
pub(crate) use language::Language;
pub(crate) use letter::{Letter, Turn};
pub(crate) use loops::Loops;
pub(crate) use pattern::{Loading, Pattern, Side};
pub use sizes::Sizes;
pub use theory::Theory;
pub(crate) use theory::{Duty, all};
pub(crate) use tiles::Tiles;
pub(crate) use trap::{Approach, Trap};
