//! Lists of edges, as SNAP, KONECT, networkx, pandas, R and spreadsheets write them.
//!
//! `stated` is the format that the user gave. Without one, what has a second meaning is refused.

use std::borrow::Cow;

use super::{
    MAX_TITLES, ambiguous,
    columns::{Columns, are_placeholders, is_number},
    doubts,
    edges::Edges,
    rows::{BLANKS, Rows},
};
use crate::file::{Flaw, Format, Parsed, draft::Draft, line, quoted};

pub(super) fn read(top: &Rows, stated: Option<Format>) -> Parsed<Draft> {
    // KONECT says what it is.
    let konect = ["% sym ", "% asym ", "% bip "].into_iter().find(|it| top.text.starts_with(it));
    let list = List {
        stated: stated.or(konect.map(|_| Format::EdgeList)),
        is_bipartite: konect == Some("% bip "),
    };
    if let Some(draft) = list.under_named_header(top)? {
        return Ok(draft);
    }
    let mut first = top.clone();
    first.detect_separator();
    if !first.advance()? {
        return Err(Flaw::at(0, "the file holds no edges"));
    }
    if stated == Some(Format::HeadedEdgeList) {
        return list.under_any_header(&first);
    }
    match list.under_other_header(&first)? {
        Some(draft) => Ok(draft),
        None => list.without_header(&first),
    }
}

/// The header that names the ends, or else the first row.
pub(super) fn first_row<'a>(top: &Rows<'a>) -> Option<Rows<'a>> {
    leading(top).find(|row| Columns::by_name(&row.cells).is_some()).or_else(|| top.following())
}

/// The rows that could be a header, each parted by its own separator.
fn leading<'a>(top: &Rows<'a>) -> impl Iterator<Item = Rows<'a>> {
    std::iter::successors(top.following(), Rows::following).take(MAX_TITLES + 1)
}

struct List {
    stated: Option<Format>,
    /// Each column numbers its nodes by itself.
    is_bipartite: bool,
}

impl List {
    fn is_indexed(&self) -> bool {
        self.stated == Some(Format::IndexedEdgeList)
    }

    /// The column of the first node, in a table whose header does not name it.
    fn left(&self, row: &Rows) -> usize {
        Columns::by_position(&row.cells).ends[0].max(usize::from(self.is_indexed()))
    }

    /// The header with an empty heading for the labels of the rows, if it lacks one as in R.
    fn aligned<'a>(&self, header: &Rows<'a>) -> Rows<'a> {
        let is_labeled = |row: Rows| {
            let is_quoted_number = row.text[row.at..].starts_with('"') && is_number(&row.cells[0]);
            row.cells.len() == header.cells.len() + 1 && (is_quoted_number || self.is_indexed())
        };
        let mut aligned = header.clone();
        if header.followed().is_some_and(is_labeled) {
            aligned.cells.insert(0, "".into());
        }
        aligned
    }

    /// If one of the first rows is a header such as `source,target`, and those above it are no edges.
    fn under_named_header(&self, top: &Rows) -> Parsed<Option<Draft>> {
        let rows = Vec::from_iter(leading(top));
        let named = |(index, row)| {
            let header = self.aligned(row);
            Some((&rows[..index], Columns::by_name(&header.cells)?, header))
        };
        let Some((titles, columns, header)) = rows.iter().enumerate().find_map(named) else {
            return Ok(None);
        };
        let mut draft = self.under(&header, &columns)?;
        let is_edge = |title: &Rows| {
            let ends = columns.ends.iter().filter_map(|&column| title.cells.get(column));
            title.cells.len() == header.cells.len() && node_among(&draft, ends).is_some()
        };
        if titles.iter().any(is_edge) {
            return Ok(None);
        }
        if let Some(name) = node_among(&draft, &header.cells).filter(|_| header.cells.len() == 2) {
            match self.stated {
                Some(Format::HeadedEdgeList) => {}
                Some(_) => return Ok(None),
                None => {
                    let subject = format!("{name} is also a node, so this line");
                    let meanings =
                        [("a header", Format::HeadedEdgeList), ("an edge", Format::EdgeList)];
                    return Err(ambiguous(header.at, &subject, meanings));
                }
            }
        }
        if !titles.is_empty() {
            let line = line(top.text, header.at);
            draft.note(&format!("what is above the header on line {line} is ignored"));
        }
        Ok(Some(draft))
    }

    /// A first row that is no table's header, such as a line of sizes, is only skipped.
    fn under_any_header(&self, first: &Rows) -> Parsed<Draft> {
        let header = self.aligned(first);
        let left = self.left(&header);
        if left > 0 || header.cells.len() > 1 && !header.cells.iter().any(|cell| is_number(cell)) {
            return self.under(&header, &Columns::under(&header.cells, [left, left + 1]));
        }
        self.without_header(&first.following().ok_or_else(|| no_edges(first))?)
    }

    /// If the first row differs in kind from the second, and names no node of another row.
    fn under_other_header(&self, first: &Rows) -> Parsed<Option<Draft>> {
        let header = self.aligned(first);
        let left = self.left(&header);
        let Some(second) = header.followed().filter(|_| header.cells.len() > left + 1) else {
            return Ok(None);
        };
        let headings = &header.cells[left..];
        let has_corner = header.cells[0].is_empty() && !second.cells[0].is_empty();
        let are_words = !header.cells.iter().any(|cell| is_number(cell) || cell.starts_with('{'));
        let mut pairs = header.cells.iter().zip(&second.cells);
        let is_over_number = pairs.any(|(above, below)| !above.is_empty() && is_number(below));
        let is_over_words = !second.cells.iter().skip(left).take(2).any(|cell| is_number(cell));
        // By default, pandas numbers its columns, and its rows in a column without a heading.
        let is_default = has_corner && are_placeholders(headings) && is_number(&headings[0]);
        let differs = match are_words {
            true => is_over_number || has_corner,
            false => {
                is_default || is_over_words && headings[0] == "0" && are_placeholders(headings)
            }
        };
        if !differs {
            return Ok(None);
        }
        let columns = Columns::under(&header.cells, [left, left + 1]);
        if self.stated.is_none() {
            doubts::of_header(&header, &second, &columns)?;
        }
        let mut draft = match self.under(&header, &columns) {
            // The rows may differ in width as those of a list without a header can.
            Err(_) if !has_corner && names_node_below(&header, &headings[..2]) => return Ok(None),
            other => other?,
        };
        if !is_default && node_among(&draft, &headings[..2]).is_some() {
            return Ok(None);
        }
        let line = line(header.text, header.at);
        let [source, target] = [0, 1].map(|end| quoted(&headings[end]));
        draft.note(&format!(
            "line {line} is read as a header, with nodes under {source} and {target}"
        ));
        Ok(Some(draft))
    }

    fn under(&self, header: &Rows, columns: &Columns) -> Parsed<Draft> {
        const MOST_SHOWN: usize = 8;
        let mut rows = header.clone();
        rows.width = header.cells.len();
        let mut edges = Edges::new(header.text, columns, self.is_bipartite);
        while rows.advance()? {
            // Files that were joined repeat their header.
            if rows.cells == header.cells {
                continue;
            }
            if !is_as_wide(header, &rows) {
                let advice = match rows.cells.len() == header.cells.len() + 1 {
                    true => format!(
                        ". A weight needs the heading `weight`, and labels of rows need {}",
                        Format::IndexedEdgeList.option()
                    ),
                    false => String::new(),
                };
                return Err(other_width(header, &rows).followed_by(&advice));
            }
            edges.add(&rows)?;
        }
        let mut draft = edges.finish(&rows)?;
        if draft.keys.all.len() == 0 {
            return Err(no_edges(header));
        }
        if self.stated.is_none() {
            doubts::of_remarks(header, &draft.keys)?;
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

    fn without_header(&self, first: &Rows) -> Parsed<Draft> {
        if self.stated.is_none() {
            doubts::of_shape(first)?;
        }
        let columns = Columns::from(self.left(first));
        let advised = |flaw: Flaw| match self.stated {
            Some(_) => flaw,
            None => flaw.followed_by(&format!(
                ". If each row is a node and its neighbors, give {}",
                Format::Adjacency.option()
            )),
        };
        let mut edges = Edges::new(first.text, &columns, self.is_bipartite);
        edges.add(first).map_err(advised)?;
        let [source, target] = columns.ends.map(|column| &*first.cells[column]);
        let is_torn =
            |name: &&str| name.matches(['(', '[']).count() != name.matches([')', ']']).count();
        if let Some(name) = [source, target].into_iter().find(is_torn) {
            let cause =
                format!("{} is part of a name; put the whole in double quotes", quoted(name));
            return Err(Flaw::at(first.at, cause));
        }
        let mut rows = first.clone();
        let mut widest = first.cells.len();
        while rows.advance()? {
            if !is_as_wide(first, &rows) && !differ_by_weight(&first.cells, &rows.cells) {
                return Err(advised(other_width(first, &rows)));
            }
            widest = widest.max(rows.cells.len());
            edges.add(&rows).map_err(advised)?;
        }
        let mut draft = edges.finish(&rows)?;
        if self.stated.is_none() {
            doubts::of_nodes(first, &draft.keys, widest)?;
        }
        let line = line(first.text, first.at);
        let edge =
            format!("line {line} is read as an edge from {} to {}", quoted(source), quoted(target));
        let more = first.cells[columns.ends[1] + 1..].iter().filter(|cell| !cell.is_empty());
        match more.take(2).collect::<Vec<_>>()[..] {
            [] => {}
            [data] if data.starts_with('{') => {}
            [weight] => draft.note(&format!("{edge} with the weight {}", quoted(weight))),
            _ => draft.note(&format!("{edge} with a weight; further columns are ignored")),
        }
        Ok(draft)
    }
}

fn no_edges(header: &Rows) -> Flaw {
    Flaw::at(header.at, "no edges follow this header")
}

fn node_among<'a>(
    draft: &Draft,
    cells: impl IntoIterator<Item = &'a Cow<'a, str>>,
) -> Option<String> {
    cells.into_iter().find(|cell| draft.keys.find(cell).is_some()).map(|cell| quoted(cell))
}

fn names_node_below(header: &Rows, names: &[Cow<str>]) -> bool {
    let lacks = |cells: &[Cow<str>]| !cells.iter().any(|cell| names.contains(cell));
    header.followed().is_some_and(|second| !second.all(lacks))
}

/// A row of another width is likely to have the separator inside a name.
#[inline]
fn is_as_wide(first: &Rows, row: &Rows) -> bool {
    let width = first.cells.len();
    let cells = &row.cells;
    cells.len() == width
        || cells.len() < 2
        || row.separator != BLANKS && cells.iter().skip(width).all(|cell| cell.is_empty())
}

fn differ_by_weight(one: &[Cow<str>], other: &[Cow<str>]) -> bool {
    match (one, other) {
        ([_, _], [_, _, third]) | ([_, _, third], [_, _]) => {
            is_number(third) || third.starts_with('{')
        }
        _ => false,
    }
}

fn other_width(first: &Rows, row: &Rows) -> Flaw {
    let cause = format!(
        "this row has {} columns and line {} has {}; a name with {} in it goes in double quotes",
        row.cells.len(),
        line(first.text, first.at),
        first.cells.len(),
        row.separator_name(),
    );
    Flaw::at(row.at, cause)
}
