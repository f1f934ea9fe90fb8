//! Where the labels and the entries of a matrix are.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::{columns::entry, rows::Rows};
use crate::file::{Flaw, Parsed};

pub(super) struct Frame {
    pub size: usize,
    /// The first cell of the header that labels a column.
    pub header: Option<usize>,
    /// The column with the labels of the rows.
    pub labels: Option<usize>,
    /// The first column with entries.
    pub entries: usize,
}

impl Frame {
    /// The dimensions tell whether there are labels. Empty columns on either side do not count.
    pub fn of(first: &Rows) -> Parsed<Self> {
        let is_filled = |cell: &Cow<str>| !cell.is_empty();
        let mut row = first.clone();
        let mut height = 0;
        let mut left = usize::MAX;
        let mut right = 0;
        loop {
            height += 1;
            left = left.min(row.cells.iter().position(is_filled).unwrap_or(left));
            right = right.max(row.cells.iter().rposition(is_filled).unwrap_or(0));
            // A long list of edges is not read to its end.
            if height > first.cells.len() + 1 {
                let cause = "an adjacency matrix is square, but this has more rows than columns";
                return Err(Flaw::at(row.at, cause));
            }
            if !row.advance()? {
                break;
            }
        }
        let width = right + 1 - left;
        let corner = &first.cells[left];
        let headings = &first.cells[left + 1..first.cells.len().min(right + 1)];
        let has_corner = are_labels(headings) && (corner.is_empty() || entry(corner).is_none());
        // R writes no cell above the labels of the rows.
        let lacks_corner = first.cells.len() == right && !corner.is_empty();
        let (header, labels) = match width as isize - height as isize {
            0 if lacks_corner => (Some(left), Some(left)),
            0 if has_corner && width > 1 => (Some(left + 1), Some(left)),
            0 => (None, None),
            -1 => (Some(left), None),
            1 => (None, Some(left)),
            _ => {
                let cause =
                    format!("an adjacency matrix is square, but this is {height} by {width}");
                return Err(Flaw::at(first.at, cause));
            }
        };
        let entries = left + usize::from(labels.is_some());
        Ok(Self { size: right + 1 - entries, header, labels, entries })
    }

    /// One cell for each node, from `start` on.
    pub fn cells<'a>(&self, row: &'a Rows, start: usize) -> Parsed<&'a [Cow<'a, str>]> {
        row.cells.get(start..start + self.size).ok_or_else(|| {
            let found = row.cells.len().saturating_sub(start);
            Flaw::at(
                row.at,
                format!("this row has {found} entries, and the matrix {} columns", self.size),
            )
        })
    }
}

/// Whether they differ, and none is empty.
pub(super) fn are_labels(labels: &[impl AsRef<str>]) -> bool {
    let mut seen = HashSet::new();
    labels.iter().all(|label| !label.as_ref().is_empty() && seen.insert(label.as_ref()))
}
