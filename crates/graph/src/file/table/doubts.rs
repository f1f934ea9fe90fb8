//! Tables that would pass for a list of edges, but that their author may have meant otherwise.
//!
//! Each test gives up at the first row that does not fit, so that a long list is read only once.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::{
    AS_EDGES, adjacency, ambiguous,
    arcs::{self, Arc},
    columns::{Columns, are_placeholders, entry, is_number, plain},
    rows::{BLANKS, Comments, Rows, lines},
    tgf,
};
use crate::file::{Flaw, Format, Parsed, foreign::looks_like, keys::Keys, quoted};

const AS_NEIGHBORS: (&str, Format) = ("a list of each node's neighbors", Format::Adjacency);
const AS_INDEX: (&str, Format) = ("the numbers of the rows", Format::IndexedEdgeList);

/// What the lines that look like comments give away.
pub(super) fn of_text(text: &str) -> Parsed<()> {
    let ends_line = |rest: &str| rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
    let mut dividers = text.match_indices('#').map(|found| found.0);
    if let Some(at) =
        dividers.find(|&at| text[..at].ends_with(['\n', '\r']) && ends_line(&text[at + 1..]))
        && !text.trim_start().starts_with('#')
        && !text[at + 1..].trim().is_empty()
        && tgf::read(text).is_ok()
    {
        return Err(ambiguous(at, "this", [("the Trivial Graph Format", Format::Tgf), AS_EDGES]));
    }
    if is_lgl(text) { Err(looks_like("LGL").into()) } else { Ok(()) }
}

/// In LGL a line `# a` names a node, and the lines below it have a neighbor and perhaps a weight.
fn is_lgl(text: &str) -> bool {
    let mut sections = HashSet::new();
    let mut neighbors = Vec::new();
    for (_, line) in lines(text) {
        match Vec::from_iter(line.split(' ').take(3))[..] {
            ["#", node] => _ = sections.insert(node),
            [node] if !sections.is_empty() && !node.contains([',', ';', '|', '\t']) => {
                neighbors.push(node)
            }
            [node, weight] if !sections.is_empty() && is_number(weight) => neighbors.push(node),
            _ => return false,
        }
    }
    sections.len() > 1 && neighbors.iter().any(|node| sections.contains(node))
}

/// For a table without a header, before it is read.
pub(super) fn of_shape(first: &Rows) -> Parsed<()> {
    if is_metis(first) {
        return Err(looks_like("METIS").into());
    }
    if has_counts(first) {
        let meanings = [
            ("the numbers of nodes and edges", Format::HeadedEdgeList),
            ("an edge", Format::EdgeList),
        ];
        return Err(ambiguous(first.at, "this line", meanings));
    }
    if first.all(|cells| adjacency::at_colon(&cells[0]).is_some()) {
        return Err(ambiguous(first.at, "this", [AS_NEIGHBORS, AS_EDGES]));
    }
    if let [_, arrow, _, ..] = &first.cells[..]
        && adjacency::is_arrow(arrow)
    {
        let subject = format!("{} would be a node, so this", quoted(arrow));
        return Err(ambiguous(first.at, &subject, [AS_NEIGHBORS, AS_EDGES]));
    }
    let second = first.followed();
    let is_data = |cell: &Cow<str>| cell == "{}" || cell.starts_with("{'");
    if second.as_ref().is_some_and(|row| row.cells.get(1).is_some_and(is_data)) {
        return Err(looks_like("a multiline adjacency list").into());
    }
    if second.is_some_and(|row| first.cells[0].is_empty() && !row.cells[0].is_empty()) {
        let meanings = [("a header", Format::HeadedEdgeList), ("an edge", Format::EdgeList)];
        return Err(ambiguous(first.at, "this line", meanings));
    }
    // A list from pandas may begin `0,1` too, but so do too many others for that to be a doubt.
    let is_default =
        first.cells.len() > 2 && first.cells[0] == "0" && are_placeholders(&first.cells);
    if is_default && first.separator == b',' && first.followed().is_some() {
        let meanings = [("pandas' header", Format::HeadedEdgeList), ("an edge", Format::EdgeList)];
        let index = format!(". Numbers of rows need {}", Format::IndexedEdgeList.option());
        let advice = if is_counted(first, |_| true) { &index } else { "" };
        return Err(ambiguous(first.at, "this line", meanings).followed_by(advice));
    }
    if has_index(first) {
        return Err(ambiguous(
            first.at,
            "the first column",
            [AS_INDEX, ("nodes", Format::EdgeList)],
        ));
    }
    if first.all(|cells| cells.len() > 2 && ["pp", "pd"].contains(&&*cells[1])) {
        return Err(looks_like("SIF").into());
    }
    of_commented_header(first)?;
    of_grid(first, Columns::by_position(&first.cells).ends[0])
}

fn whole(cell: &str) -> Option<usize> {
    cell.parse().ok()
}

/// The numbers of nodes and edges, if the row could be those.
fn sizes(first: &Rows) -> Option<(usize, usize)> {
    let [nodes, edges] = &first.cells[..] else { return None };
    whole(nodes).zip(whole(edges))
}

/// Below the sizes, row i has the neighbors of node i, from 1.
fn is_metis(first: &Rows) -> bool {
    let Some(((nodes, edges), second)) = sizes(first).zip(first.followed()) else { return false };
    let mut arcs = Vec::new();
    let mut p = 0;
    let fits = second.all(|cells| {
        p += 1;
        let arc = |cell: &Cow<str>| {
            let q = cell.parse().ok().filter(|&q| q != p && q as usize <= nodes)?;
            Some(Arc { ends: [p, q], weight: 1.0, at: 0 })
        };
        p as usize <= nodes && cells.iter().all(|cell| arc(cell).map(|it| arcs.push(it)).is_some())
    });
    fits && p as usize == nodes && arcs.len() / 2 == edges && arcs::are_symmetric(&arcs)
}

/// Whether the first row has the numbers of nodes and edges of the others, and changes the graph.
fn has_counts(first: &Rows) -> bool {
    let Some(((nodes, edges), second)) = sizes(first).zip(first.followed()) else { return false };
    let mut seen = HashSet::new();
    let mut rows = 0;
    let fits = second.all(|cells| {
        rows += 1;
        let mut ends = cells.iter().take(2).map(|cell| whole(cell).filter(|&p| p <= nodes));
        rows <= edges && ends.all(|end| end.map(|p| seen.insert(p)).is_some())
    });
    let is_idle_loop = nodes == edges && seen.contains(&nodes);
    let is_numbered = seen.len() == nodes && !(seen.contains(&0) && seen.contains(&nodes));
    fits && rows == edges && is_numbered && !is_idle_loop
}

/// Whether the first cells of these rows count up from 0 or 1, and all rows pass the test.
fn is_counted(first: &Rows, mut test: impl FnMut(&[Cow<str>]) -> bool) -> bool {
    let Some(start) = whole(&first.cells[0]).filter(|&start| start <= 1) else { return false };
    let mut numbers = start..;
    first.all(|cells| whole(&cells[0]) == numbers.next() && test(cells))
}

/// A path or a tree with weights counts its rows too. So it takes more: a loop, a word for a weight,
/// the short header of pandas, or its commas and its start at 0 in what is no path.
fn has_index(first: &Rows) -> bool {
    let width = first.cells.len();
    let is_like_pandas =
        first.separator == b',' && first.cells[0] == "0" && first.followed().is_some();
    let mut is_odd = false;
    let note = |cells: &[Cow<str>]| {
        let [index, source, target, more @ ..] = cells else { return false };
        let is_step = whole(source).is_some_and(|q| q == 0 || Some(q - 1) == whole(index));
        is_odd |= index == source
            || !is_number(source) && !is_number(target) && !target.starts_with('{')
            || is_like_pandas && is_number(target) && (!is_step || !more.is_empty());
        true
    };
    let is_under_header = |second: Rows| {
        first.cells.iter().enumerate().all(|(column, cell)| whole(cell) == Some(column))
            && second.cells[0] == "0"
            && is_counted(&second, |cells| cells.len() == width + 1)
    };
    is_counted(first, note) && is_odd || first.followed().is_some_and(is_under_header)
}

/// NumPy writes a header as a comment. That matters if it has the nodes in other columns.
fn of_commented_header(first: &Rows) -> Parsed<()> {
    let Some((at, line)) = lines(&first.text[..first.at]).last() else { return Ok(()) };
    let Some(header) = Rows::new(line.trim_start_matches(['#', '%']), Comments::None).following()
    else {
        return Ok(());
    };
    let moves_nodes = |columns: Columns| columns.ends.iter().any(|&column| column > 1);
    if header.cells.len() == first.cells.len()
        && Columns::by_name(&header.cells).is_some_and(moves_nodes)
    {
        let cause = format!(
            "this comment puts the nodes in other columns than the first two; \
             remove its mark to make it a header, or give {}",
            Format::EdgeList.option()
        );
        return Err(Flaw::at(at, cause));
    }
    Ok(())
}

/// Numbers that fill a block like a matrix, but not a square one. They start in the column `left`.
pub(super) fn of_grid(first: &Rows, left: usize) -> Parsed<()> {
    let width = first.cells.len().saturating_sub(left);
    let mut height = 0;
    let mut has_loop = false;
    let mut are_units = true;
    let are_numbers = width >= 3
        && first.all(|cells| {
            height += 1;
            has_loop |= cells.get(left) == cells.get(left + 1);
            let mut entries = cells.iter().skip(left).map(|cell| entry(cell));
            let are_numbers = entries.all(|entry| {
                are_units &= entry.is_some_and(|it| it == 0.0 || it.abs() == 1.0);
                entry.is_some()
            });
            are_numbers && (are_units || height <= width + 1)
        });
    if are_numbers && height > 1 && (are_units && has_loop || width >= 5) {
        let cause = format!(
            "these {height} rows of {width} numbers look like a matrix, but no adjacency matrix \
             ({} tells why); give {} if the first two columns are edges",
            Format::Matrix.option(),
            Format::EdgeList.option()
        );
        return Err(Flaw::at(first.at, cause));
    }
    Ok(())
}

/// For a header that does not name the ends.
pub(super) fn of_header(header: &Rows, second: &Rows, columns: &Columns) -> Parsed<()> {
    const INDEXES: [&str; 9] =
        ["id", "index", "idx", "row", "no", "nr", "edge", "edgeid", "unnamed0"];
    if INDEXES.contains(&&*plain(&header.cells[0]))
        && header.cells.len() > 2
        && !columns.uses(2)
        && is_counted(second, |_| true)
    {
        let meanings = [AS_INDEX, ("nodes", Format::HeadedEdgeList)];
        return Err(ambiguous(header.at, "the first column", meanings));
    }
    of_grid(second, columns.ends[0])
}

/// For a table without a header, whose edges have these nodes. `widest` counts the cells of a row.
pub(super) fn of_nodes(first: &Rows, nodes: &Keys, widest: usize) -> Parsed<()> {
    let left = Columns::by_position(&first.cells).ends[0];
    let is_node = |cell: &Cow<str>| nodes.find(cell).is_some();
    let is_named_node = |cell: &Cow<str>| !is_number(cell) && is_node(cell);
    let has_words =
        first.cells.iter().skip(left + 2).any(|it| !is_number(it) && !it.starts_with('{'));
    if widest > left + 2
        && (has_words && !first.all(|cells| !cells.iter().skip(left + 2).any(is_named_node))
            || lists_neighbors(first, nodes))
    {
        return Err(ambiguous(first.at, "this", [AS_NEIGHBORS, AS_EDGES]));
    }
    of_remarks(first, nodes)
}

/// Whether each node has one row at most, of different nodes. Rows that are all as long must be one
/// for each node, since weights are often as small as nodes.
fn lists_neighbors(first: &Rows, nodes: &Keys) -> bool {
    let mut heads = HashSet::new();
    let mut widths = HashSet::new();
    let fits = first.all(|cells| {
        let filled = cells.iter().filter(|cell| !cell.is_empty());
        let row: Option<Vec<u32>> = filled.map(|cell| nodes.find(cell)).collect();
        row.is_some_and(|row| {
            widths.insert(row.len());
            heads.insert(row[0]) && HashSet::<_>::from_iter(&row).len() == row.len()
        })
    });
    fits && widths.iter().any(|&width| width > 2)
        && (widths.len() > 1 || heads.len() == nodes.all.len())
}

/// ` # ` is part of a name in the first column, and starts a comment in the others.
pub(super) fn of_remarks(first: &Rows, nodes: &Keys) -> Parsed<()> {
    if first.separator == BLANKS || !first.text.contains(" # ") {
        return Ok(());
    }
    let mut rows = first.clone();
    rows.comments = Comments::None;
    rows.rewind();
    while rows.advance().unwrap_or(false) {
        for cell in &rows.cells[1..] {
            let Some((name, _)) = cell.split_once(" # ") else { continue };
            if nodes.find(cell).is_some() && nodes.find(name.trim()).is_some() {
                let meanings =
                    [("a comment", Format::EdgeList), ("part of a name", Format::LiteralEdgeList)];
                return Err(ambiguous(rows.at, "what follows `#`", meanings));
            }
        }
    }
    Ok(())
}
