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
        let first = row.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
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

    /// With the attributes that a header names.
    pub fn under(header: &[Cow<str>], ends: [usize; 2]) -> Self {
        let find = |name| Some((name, header.iter().position(|cell| plain(cell) == name)?));
        Self { ends, attributes: Edge::ATTRIBUTES.into_iter().filter_map(find).collect() }
    }

    pub fn uses(&self, column: usize) -> bool {
        self.ends.contains(&column) || self.attributes.iter().any(|own| own.1 == column)
    }
}

fn plain(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(f64::is_finite)
}
