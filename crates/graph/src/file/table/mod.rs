//! Text in rows: lists of edges, matrices, and lists of neighbors.

pub(super) mod adjacency;
mod arcs;
mod columns;
mod comments;
mod doubts;
mod edges;
mod frame;
mod list;
pub(super) mod market;
mod matrix;
mod rows;
mod slips;
pub(super) mod tgf;

use self::{matrix::Guess, rows::Rows};
use super::{Flaw, Format, Parsed, draft::Draft};

/// How many rows may stand above a header or a matrix.
const MAX_TITLES: usize = 10;

/// Reads a table as the one thing that its rows can mean, or else refuses it.
pub(super) fn guess(text: &str) -> Parsed<(Draft, Format)> {
    doubts::of_text(text)?;
    let top = Rows::new(text, comments::find(text, None)?);
    match matrix::guess(&top)? {
        Guess::Matrix(draft) => Ok((*draft, Format::Matrix)),
        Guess::Edges => Ok((list::read(&top, None)?, Format::EdgeList)),
        Guess::Either(at) => Err(match list::read(&top, None) {
            Ok(_) => ambiguous(at, "this", [("an adjacency matrix", Format::Matrix), AS_EDGES]),
            Err(flaw) => flaw
                .followed_by(&format!(". An adjacency matrix needs {}", Format::Matrix.option())),
        }),
    }
}

pub(super) fn read_list(text: &str, format: Format) -> Parsed<Draft> {
    list::read(&Rows::new(text, comments::find(text, Some(format))?), Some(format))
}

pub(super) fn read_matrix(text: &str) -> Parsed<Draft> {
    matrix::read(&Rows::new(text, comments::find(text, Some(Format::Matrix))?))
}

/// The refusal of a table with two meanings. Each has its words and the format that selects it.
fn ambiguous(at: usize, subject: &str, meanings: [(&str, Format); 2]) -> Flaw {
    let [one, other] = meanings.map(|(words, format)| format!("{words} ({})", format.option()));
    Flaw::at(at, format!("{subject} may be {one} or {other}"))
}

const AS_EDGES: (&str, Format) = ("a list of edges", Format::EdgeList);
