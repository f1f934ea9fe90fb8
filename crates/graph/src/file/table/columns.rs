//! Which columns of a list hold what.

use std::borrow::Cow;

use crate::file::attributes::Edge;

/// What a header calls the two ends, in lower case and without punctuation. Each may be followed by
/// one of `SUFFIXES`.
const ENDS: [[&str; 2]; 11] = [
    ["source", "target"],
    ["source", "destination"],
    ["source", "dest"],
    ["src", "dst"],
    ["src", "dest"],
    ["from", "to"],
    ["origin", "destination"],
    ["tail", "head"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["id1", "id2"],
];
const SUFFIXES: [&str; 5] = ["", "id", "node", "nodeid", "name"];

pub(super) struct Columns {
    pub ends: [usize; 2],
    /// The column of each attribute that has one.
    pub attributes: Vec<(&'static str, usize)>,
}

impl Columns {
    /// Two nodes and a weight, from the first column that is in use.
    pub fn by_position(row: &[Cow<str>]) -> Self {
        Self::from(row.iter().position(|cell| !cell.is_empty()).unwrap_or(0))
    }

    /// Two nodes and a weight, from this column on.
    pub fn from(first: usize) -> Self {
        Self { ends: [first, first + 1], attributes: vec![("weight", first + 2)] }
    }

    /// If the row names both ends as headers do.
    pub fn by_name(row: &[Cow<str>]) -> Option<Self> {
        let find = |end: &str| {
            let is_end =
                |name: String| name.strip_prefix(end).is_some_and(|s| SUFFIXES.contains(&s));
            row.iter().map(|cell| plain(cell)).position(is_end)
        };
        let ends = ENDS.iter().find_map(|[source, target]| Some([find(source)?, find(target)?]))?;
        (!row.iter().any(|cell| is_number(cell))).then(|| Self::under(row, ends))
    }

    /// With the attributes that a header names. One that only numbers its columns is as good as none.
    pub fn under(header: &[Cow<str>], ends: [usize; 2]) -> Self {
        if ends[1] == ends[0] + 1 && are_placeholders(&header[ends[0]..]) {
            return Self::from(ends[0]);
        }
        let find = |name| Some((name, header.iter().position(|cell| plain(cell) == name)?));
        Self { ends, attributes: Edge::ATTRIBUTES.into_iter().filter_map(find).collect() }
    }

    pub fn uses(&self, column: usize) -> bool {
        self.ends.contains(&column) || self.attributes.iter().any(|own| own.1 == column)
    }
}

/// Whether the headings only count, as `0,1,2` and `V1,V2,V3` do.
pub(super) fn are_placeholders(headings: &[Cow<str>]) -> bool {
    let stem = headings.first().map_or("", |first| first.trim_end_matches(['0', '1']));
    let filled = headings.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let numbers: Option<Vec<_>> =
        headings[..filled].iter().map(|cell| cell.strip_prefix(stem)).collect();
    numbers.is_some_and(|numbers| counts(&numbers))
}

/// Whether these count up from 0 or from 1.
pub(super) fn counts(cells: &[impl AsRef<str>]) -> bool {
    let from =
        |start: usize| cells.iter().zip(start..).all(|(cell, n)| cell.as_ref().parse() == Ok(n));
    from(0) || from(1)
}

/// In lower case, and without punctuation.
pub(super) fn plain(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(f64::is_finite)
}

/// The weight that a cell of a matrix gives, which is 0 for each way of saying that there is no edge.
pub(super) fn entry(cell: &str) -> Option<f64> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    if let Ok(number) = cell.parse::<f64>() {
        return Some(if number.is_finite() { number } else { 0.0 });
    }
    if let Some((whole, rest)) = cell.split_once(',') {
        // `1,000` is an edge, but whether its comma is a decimal one cannot be told.
        let number: f64 = format!("{whole}.{rest}").parse().ok()?;
        return Some(if rest.len() == 3 && number.abs() >= 1.0 { f64::NAN } else { number });
    }
    if is("true") { Some(1.0) } else { ["", "-", "na", "false"].into_iter().any(is).then_some(0.0) }
}
