//! Adjacency lists: each row is a node, perhaps with a colon, and then its neighbors.

use super::{
    arcs::{self, Arc},
    comments,
    rows::Rows,
    slips::slips,
};
use crate::file::{Flaw, Format, Parsed, draft::Draft, keys::Keys};

pub(in crate::file) fn read(text: &str) -> Parsed<Draft> {
    let mut top = Rows::new(text, comments::find(text, Some(Format::Adjacency))?);
    // The first node may have too few neighbors to show the separator.
    top.detect_separator_of_all();
    let mut draft = Draft::new(Keys::for_text_of(text.len()));

    // Nodes are numbered in the order of their rows.
    let mut rows = top.clone();
    while rows.advance()? {
        draft.keys.node(names(&rows).next().unwrap_or_default())?;
    }
    if draft.keys.all.len() == 0 {
        return Err(Flaw::at(0, "the file holds no nodes"));
    }

    let mut rows = top;
    let mut arcs = Vec::new();
    while rows.advance()? {
        let mut nodes = names(&rows).map(|name| draft.keys.node(name));
        let Some(p) = nodes.next().transpose()? else { continue };
        for q in nodes {
            arcs.push(Arc { ends: [p, q?], weight: 1.0, at: rows.at });
        }
    }
    arcs::join(&mut draft, &arcs, false)?;
    Vec::from_iter(slips(&draft.keys)).iter().for_each(|notice| draft.note(notice));
    Ok(draft)
}

/// The node of a row, and its neighbors.
fn names<'a>(row: &'a Rows) -> impl Iterator<Item = &'a str> {
    let mut cells = row.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty());
    let first = cells.next().unwrap_or_default();
    let (node, neighbor) = at_colon(first).unwrap_or((first, ""));
    let neighbors = [neighbor].into_iter().chain(cells);
    [node].into_iter().chain(neighbors.filter(|name| !name.is_empty() && !is_arrow(name)))
}

/// What may stand between a node and its neighbors.
pub(super) fn is_arrow(cell: &str) -> bool {
    !cell.is_empty() && cell.chars().all(|c| "-<>=:–—→↔".contains(c))
}

/// The parts of `a:` or `a: b`.
pub(super) fn at_colon(cell: &str) -> Option<(&str, &str)> {
    let parts = cell.split_once(": ").or_else(|| Some((cell.strip_suffix(':')?, "")))?;
    Some((parts.0.trim(), parts.1.trim())).filter(|parts| !parts.0.ends_with(':'))
}
