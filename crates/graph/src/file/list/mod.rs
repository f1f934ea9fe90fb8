//! Lists of edges, as SNAP, networkx and spreadsheets write them.

mod columns;
mod edges;
mod rows;
mod slips;

use std::borrow::Cow;

use self::{
    columns::{Columns, is_number},
    edges::Edges,
    rows::{BLANKS, Rows},
};
use super::{Flaw, Parsed, draft::Draft, line, quoted};

/// How many rows may stand above a header.
const MAX_TITLES: usize = 10;

pub(super) fn read(text: &str) -> Parsed<Draft> {
    if text.starts_with("%%MatrixMarket") {
        let cause = "this is a Matrix Market file; without its first line and its line of sizes, \
                     it is a list of edges";
        return Err(Flaw::at(0, cause));
    }
    let mut first = Rows::new(text);
    first.detect_separator();
    if let Some(draft) = under_named_header(text)? {
        return Ok(draft);
    }
    if !first.advance()? {
        return Err(Flaw::at(0, "the file holds no edges"));
    }
    match under_other_header(text, &first)? {
        Some(draft) => Ok(draft),
        None => without_header(text, first),
    }
}

/// If one of the first rows is a header such as `source,target`, and those above it are no edges.
fn under_named_header(text: &str) -> Parsed<Option<Draft>> {
    let (mut header, mut titles) = (Rows::new(text), Vec::new());
    let columns = loop {
        header.detect_separator();
        if titles.len() > MAX_TITLES || !header.advance().unwrap_or(false) {
            return Ok(None);
        }
        match Columns::by_name(&header.cells) {
            Some(columns) => break columns,
            None => titles.push(header.cells.clone()),
        }
    };
    let mut draft = under(text, &header, &columns)?;
    let is_edge = |title: &Vec<Cow<str>>| {
        let ends = columns.ends.iter().filter_map(|&column| title.get(column));
        title.len() == header.cells.len() && node_among(&draft, ends).is_some()
    };
    if titles.iter().any(is_edge) {
        return Ok(None);
    }
    if let Some(name) = node_among(&draft, &header.cells).filter(|_| header.cells.len() == 2) {
        let cause = format!(
            "this may be a header or an edge, since {name} is also a node; \
             put `#` before a header, or a header with other words above an edge"
        );
        return Err(Flaw::at(header.at, cause));
    }
    if !titles.is_empty() {
        draft.note(&format!(
            "what is above the header on line {} is ignored",
            line(text, header.at)
        ));
    }
    Ok(Some(draft))
}

/// If the first row has words where the second has numbers, and names no node of another row.
fn under_other_header(text: &str, header: &Rows) -> Parsed<Option<Draft>> {
    let (ends, mut second) = (Columns::by_position(&header.cells).ends, header.clone());
    if header.cells.len() <= ends[1]
        || header.cells.iter().any(|cell| is_number(cell) || cell.starts_with('{'))
        || !second.advance()?
    {
        return Ok(None);
    }
    // The rows of pandas are numbered, in a column without a heading.
    let mut pairs = header.cells.iter().zip(&second.cells);
    if !pairs.any(|(above, below)| !above.is_empty() && is_number(below)) {
        return Ok(None);
    }
    let mut draft = under(text, header, &Columns::under(&header.cells, ends))?;
    let [source, target] = ends.map(|column| &header.cells[column]);
    if node_among(&draft, [source, target]).is_some() {
        return Ok(None);
    }
    let (line, source, target) = (line(text, header.at), quoted(source), quoted(target));
    draft.note(&format!("line {line} is read as a header, with nodes under {source} and {target}"));
    Ok(Some(draft))
}

fn node_among<'a>(
    draft: &Draft,
    cells: impl IntoIterator<Item = &'a Cow<'a, str>>,
) -> Option<String> {
    cells.into_iter().find(|cell| draft.keys.find(cell).is_some()).map(|cell| quoted(cell))
}

fn under(text: &str, header: &Rows, columns: &Columns) -> Parsed<Draft> {
    const MOST_SHOWN: usize = 8;
    let (mut rows, mut edges) = (header.clone(), Edges::new(text, columns));
    while rows.advance()? {
        // Files that were joined repeat their header.
        if rows.cells != header.cells {
            same_width(text, header, &rows)?;
            edges.add(&rows)?;
        }
    }
    let mut draft = edges.finish(&rows)?;
    if draft.keys.all.len() == 0 {
        return Err(Flaw::at(header.at, "no edges follow this header"));
    }
    let unused = header.cells.iter().enumerate().filter(|(at, _)| !columns.uses(*at));
    let unused = unused.filter(|(_, name)| !name.is_empty()).map(|(_, name)| quoted(name));
    let mut unused: Vec<_> = unused.take(MOST_SHOWN + 1).collect();
    unused.get_mut(MOST_SHOWN).into_iter().for_each(|more| *more = "...".to_owned());
    if !unused.is_empty() {
        draft.note(&format!("columns that are ignored: {}", unused.join(", ")));
    }
    Ok(draft)
}

fn without_header(text: &str, first: Rows) -> Parsed<Draft> {
    let columns = Columns::by_position(&first.cells);
    let (mut rows, mut edges) = (first.clone(), Edges::new(text, &columns));
    edges.add(&first)?;
    let [source, target] = columns.ends.map(|column| &*first.cells[column]);
    let is_torn =
        |name: &&str| name.matches(['(', '[']).count() != name.matches([')', ']']).count();
    if let Some(name) = [source, target].into_iter().find(is_torn) {
        let cause = format!("{} is part of a name; put the whole in double quotes", quoted(name));
        return Err(Flaw::at(first.at, cause));
    }
    let mut others = 0;
    while rows.advance()? {
        same_width(text, &first, &rows)?;
        edges.add(&rows)?;
        others += 1;
    }
    let mut draft = edges.finish(&rows)?;
    let (line, nodes) = (line(text, first.at), draft.keys.all.len());
    let edge =
        format!("line {line} is read as an edge from {} to {}", quoted(source), quoted(target));
    let more = first.cells[columns.ends[1] + 1..].iter().filter(|cell| !cell.is_empty());
    match more.take(2).collect::<Vec<_>>()[..] {
        [data] if data.starts_with('{') => {}
        [weight] => draft.note(&format!("{edge} with the weight {}", quoted(weight))),
        [_, _] => draft.note(&format!("{edge} with a weight; further columns are ignored")),
        _ if target.parse() == Ok(others)
            && source.parse().is_ok_and(|n: usize| n <= nodes && nodes - n <= 2) =>
        {
            draft.note(&format!("{edge}; if it counts the nodes and edges, put `#` before it"));
        }
        _ => {}
    }
    Ok(draft)
}

/// A row of another width is likely to have the separator inside a name.
#[inline]
fn same_width(text: &str, first: &Rows, row: &Rows) -> Parsed<()> {
    let (width, cells) = (first.cells.len(), &row.cells);
    let has_weight = |cells: &[Cow<str>]| matches!(cells, [_, _, third] if is_number(third) || third.starts_with('{'));
    let fits = cells.len() == width
        || cells.len() < 2
        || row.separator != BLANKS && cells.iter().skip(width).all(|cell| cell.is_empty())
        || width == 2 && has_weight(cells)
        || cells.len() == 2 && has_weight(&first.cells);
    if fits {
        return Ok(());
    }
    let cause = format!(
        "this row has {} columns and line {} has {width}; a name with {} in it goes in double quotes",
        cells.len(),
        line(text, first.at),
        row.separator_name(),
    );
    Err(Flaw::at(row.at, cause))
}
