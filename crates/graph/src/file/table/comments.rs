//! A line such as `#1,a` may be a comment, or a row whose first name starts with `#`.

use hashbrown::HashSet;

use super::{
    ambiguous,
    columns::is_number,
    list,
    rows::{BLANKS, Comments, MARKS, Rows},
};
use crate::file::{Format, Parsed};

/// Which lines of a table are comments. Where nothing tells, a stated format keeps them all.
pub(super) fn find(text: &str, stated: Option<Format>) -> Parsed<Comments> {
    if stated == Some(Format::LiteralEdgeList) {
        return Ok(Comments::None);
    }
    let has_tight_line = MARKS.iter().any(|mark| {
        text.match_indices(mark).any(|(at, _)| {
            let starts_line = text[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
            (at == 0 || starts_line) && text[at + mark.len()..].starts_with(char::is_alphanumeric)
        })
    });
    if !has_tight_line {
        return Ok(Comments::All);
    }
    let first = |comments| list::first_row(&Rows::new(text, comments));
    let Some(first) = first(Comments::All).or_else(|| first(Comments::Spaced)) else {
        return Ok(Comments::All);
    };

    let mut rows = Rows::new(text, Comments::Spaced);
    rows.separator = first.separator;
    let mut suspects = Vec::new();
    // All cells but the first of each suspect.
    let mut names = HashSet::new();
    while rows.advance().unwrap_or(false) {
        let is_marked = unmarked(&rows.cells[0]).is_some();
        let fits = rows.cells.len() == first.cells.len() || stated == Some(Format::Adjacency);
        match (is_marked, fits && rows.cells.len() > 1) {
            (true, true) => suspects.push((rows.at, rows.cells.clone())),
            (true, false) => {}
            (false, _) => names.extend(rows.cells.iter().cloned()),
        }
    }

    let meaning = |at: usize, cells: &[std::borrow::Cow<str>]| {
        let bare = unmarked(&cells[0]).unwrap_or_default();
        let is_known = |name: &str| names.contains(name);
        if is_known(&cells[0]) || unmarked(&cells[1]).is_some() {
            Meaning::Row
        } else if is_known(bare) || is_number(bare) && is_number(&cells[1]) {
            Meaning::Comment
        } else if first.separator != BLANKS && (is_known(&cells[1]) || at > first.at) {
            Meaning::Either
        } else {
            Meaning::Comment
        }
    };
    let with = |wanted| suspects.iter().find(|(at, cells)| meaning(*at, cells) == wanted);
    match (with(Meaning::Row), with(Meaning::Comment), with(Meaning::Either)) {
        (Some(_), None, _) => Ok(Comments::Spaced),
        (Some((at, _)), Some(_), _) | (None, _, Some((at, _))) if stated.is_none() => {
            let meanings = [("a comment", Format::EdgeList), ("an edge", Format::LiteralEdgeList)];
            Err(ambiguous(*at, "this line", meanings))
        }
        _ => Ok(Comments::All),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Row,
    Comment,
    Either,
}

/// What follows the mark of a comment, if the cell starts with one.
fn unmarked(cell: &str) -> Option<&str> {
    MARKS.iter().find_map(|mark| cell.strip_prefix(mark))
}
