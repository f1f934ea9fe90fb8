//! Adjacency matrices, with labels above them, beside them, both or neither.

use hashbrown::{HashMap, HashSet};

use super::{
    MAX_TITLES,
    arcs::{self, Arc},
    columns::{Columns, counts, entry, is_number, plain},
    frame::{Frame, are_labels},
    rows::Rows,
};
use crate::file::{Flaw, Format, Parsed, attributes::Node, draft::Draft, line, quoted};

/// What a table is, by the look of it.
pub(super) enum Guess {
    Matrix(Box<Draft>),
    Edges,
    /// A matrix could start at this offset.
    Either(usize),
}

pub(super) fn guess(top: &Rows) -> Parsed<Guess> {
    for (titles, first) in starts(top).enumerate() {
        let names_ends = Columns::by_name(&first.cells).is_some();
        let Ok(matrix) = Matrix::read(&first) else {
            if names_ends {
                return Ok(Guess::Edges);
            }
            continue;
        };
        // Above two rows, a title is likelier to be a header.
        let is_doubtful = names_ends || titles > 0 && matrix.names.len() < 3;
        return Ok(match matrix.is_meant() {
            _ if is_doubtful && matrix.labels != Labels::Names => Guess::Edges,
            Some(true) => Guess::Matrix(matrix.into_draft(&first, titles)?.into()),
            Some(false) => Guess::Edges,
            None => Guess::Either(first.at),
        });
    }
    match top.following().filter(is_damaged).map(|_| read(top)) {
        Some(Err(flaw)) => {
            let [edges, neighbors] = [Format::EdgeList, Format::Adjacency].map(Format::option);
            Err(flaw.followed_by(&format!(". If this is no matrix, give {edges} or {neighbors}")))
        }
        _ => Ok(Guess::Edges),
    }
}

/// Whether a table is about square and mostly numbers, with zeros enough for a diagonal.
fn is_damaged(first: &Rows) -> bool {
    let width = first.cells.len();
    let mut height = 0;
    let mut numbers = 0;
    let mut zeros = 0;
    let is_short = first.all(|cells| {
        height += 1;
        let entries = cells.iter().filter(|cell| !cell.is_empty()).filter_map(|cell| entry(cell));
        numbers += entries.clone().count();
        zeros += entries.filter(|&weight| weight == 0.0).count();
        height <= width + 2
    });
    let side = width.min(height);
    is_short && side >= 4 && 5 * numbers >= 2 * width * height && zeros + 2 >= side.max(5)
}

pub(super) fn read(top: &Rows) -> Parsed<Draft> {
    let mut flaw = None;
    for (titles, first) in starts(top).enumerate() {
        match Matrix::read(&first) {
            Ok(matrix) => return matrix.into_draft(&first, titles),
            Err(own) => _ = flaw.get_or_insert(own),
        }
    }
    Err(flaw.unwrap_or_else(|| Flaw::at(0, "the file holds no matrix")))
}

/// The first row, and each that has only titles above it. A title has words, or is one number.
fn starts<'a>(top: &Rows<'a>) -> impl Iterator<Item = Rows<'a>> {
    let is_title = |row: &Rows| {
        let mut filled = row.cells.iter().filter(|cell| !cell.is_empty());
        // The header of a matrix is no title, even if its labels are wrong.
        let is_header =
            row.followed().is_some_and(|next| next.cells.len() > 2 && Frame::of(row).is_ok());
        filled.clone().count() == 1 || !is_header && !filled.all(|cell| entry(cell).is_some())
    };
    let below = move |row: &Rows<'a>| if is_title(row) { row.following() } else { None };
    std::iter::successors(top.following(), below).take(MAX_TITLES + 1)
}

struct Matrix {
    names: Vec<String>,
    labels: Labels,
    /// The entries other than 0.
    arcs: Vec<Arc>,
    has_blank_diagonal: bool,
}

/// What the labels of a matrix say about whether it is one.
#[derive(Clone, Copy, PartialEq)]
enum Labels {
    /// There are none, or a list of edges could have them as its header and its index.
    Neutral,
    /// Words above, and the same words beside.
    Names,
    /// Numbers that do not just count, above and beside.
    Numbers,
    /// Such numbers on one side alone, which are likelier to belong to edges.
    Stray,
    /// Only the rows have labels, which could be the first nodes of edges.
    OfRows,
}

impl Matrix {
    fn read(first: &Rows) -> Parsed<Self> {
        let frame = Frame::of(first)?;
        let mut row = first.clone();
        let mut above = Vec::new();
        if let Some(start) = frame.header {
            above.extend(frame.cells(first, start)?.iter().map(|cell| cell.to_string()));
            row.advance()?;
        }
        let mut beside = Vec::new();
        let mut arcs = Vec::new();
        let mut has_blank_diagonal = true;
        for p in 0..frame.size as u32 {
            let cells = frame.cells(&row, frame.entries)?;
            for (cell, q) in cells.iter().zip(0..) {
                let weight = entry(cell).ok_or_else(|| Flaw::expected(row.at, "a number", cell))?;
                arcs.extend((weight != 0.0).then_some(Arc { ends: [p, q], weight, at: row.at }));
            }
            has_blank_diagonal &= cells[p as usize].is_empty();
            beside.extend(frame.labels.map(|column| row.cells[column].to_string()));
            row.advance()?;
        }
        if !are_labels(&above) || !are_labels(&beside) {
            let cause = "this matrix is not square, or has labels that repeat or are empty";
            return Err(Flaw::at(first.at, cause));
        }

        let are_numbers = |labels: &[String]| labels.iter().all(|label| is_number(label));
        let are_stray =
            |labels: &[String]| labels.iter().any(|it| is_number(it)) && !counts(labels);
        let (names, labels) = match (above.is_empty(), beside.is_empty()) {
            (true, true) => ((0..frame.size).map(|p| p.to_string()).collect(), Labels::Neutral),
            (true, false) if are_stray(&beside) => (beside, Labels::Stray),
            (true, false) => (beside, Labels::OfRows),
            (false, true) if are_stray(&above) => (above, Labels::Stray),
            (false, true) => (above, Labels::Neutral),
            (false, false) if let Some(rows) = rows_of(&above, &beside) => {
                arcs.iter_mut().for_each(|arc| arc.ends[1] = rows[arc.ends[1] as usize]);
                let mut sorted = Vec::from_iter(&beside);
                sorted.sort_by_key(|label| (label.len(), *label));
                match (are_numbers(&beside), counts(&sorted)) {
                    (false, _) => (beside, Labels::Names),
                    (true, false) => (beside, Labels::Numbers),
                    (true, true) => (beside, Labels::Neutral),
                }
            }
            (false, false) if counts(&beside) && !are_numbers(&above) => (above, Labels::Neutral),
            (false, false) => {
                let rows: HashSet<_> = beside.iter().collect();
                let stray = above.iter().find(|label| !rows.contains(label)).unwrap_or(&above[0]);
                return Err(Flaw::at(first.at, format!("the column {} has no row", quoted(stray))));
            }
        };
        Ok(Self { names, labels, arcs, has_blank_diagonal })
    }

    /// Whether the author meant a matrix rather than a list of edges, if that can be told.
    fn is_meant(&self) -> Option<bool> {
        let size = self.names.len();
        let is_hollow = self.arcs.iter().all(|arc| arc.ends[0] != arc.ends[1]);
        let is_binary = self.arcs.iter().all(|arc| arc.weight == 1.0);
        let is_symmetric = arcs::are_symmetric(&self.arcs);

        // Read as edges, the first two columns of most matrices give loops, or an edge twice.
        let mut pairs = vec![[0.0; 2]; size];
        for arc in self.arcs.iter().filter(|arc| arc.ends[1] < 2) {
            pairs[arc.ends[0] as usize][arc.ends[1] as usize] = arc.weight;
        }
        let are_whole = pairs.iter().flatten().all(|it: &f64| it.fract() == 0.0);
        let mut seen = HashSet::new();
        let is_new =
            |&[p, q]: &[f64; 2]| p != q && seen.insert([p.min(q), p.max(q)].map(f64::to_bits));
        let is_list = are_whole && pairs.iter().all(is_new);

        match (self.labels, size) {
            (Labels::Names, _) => Some(true),
            (Labels::Numbers, _) if is_hollow => Some(true),
            (Labels::Stray, _) if !is_hollow || size < 3 => Some(false),
            (Labels::Stray, _) if !is_symmetric => None,
            (_, ..3) if !is_hollow || is_list || self.arcs.is_empty() => Some(false),
            // Two nodes and the weight 1 give the same graph either way.
            (labels, ..3) => (is_binary && labels != Labels::OfRows).then_some(true),
            _ if is_list => (!is_hollow).then_some(false),
            _ if is_hollow || is_symmetric => Some(true),
            (_, 3) if are_whole && !is_binary => Some(false),
            _ => None,
        }
    }

    fn into_draft(self, first: &Rows, titles: usize) -> Parsed<Draft> {
        if self.labels == Labels::Numbers && self.has_blank_diagonal {
            let cause =
                "these numbers may be labels, or the weights of a node; write 0 on the diagonal";
            return Err(Flaw::at(first.at, cause));
        }
        let mut draft = Draft::default();
        self.names.iter().try_for_each(|name| draft.declare(name, &Node::default(), first.at))?;
        arcs::join(&mut draft, &self.arcs, true)?;
        if titles > 0 {
            let line = line(first.text, first.at);
            draft.note(&format!("what is above the matrix on line {line} is ignored"));
        }
        Ok(draft)
    }
}

/// For each column, the row with its label. R writes `New York` above as `New.York`, and `7` as `X7`.
fn rows_of(above: &[String], beside: &[String]) -> Option<Vec<u32>> {
    let rows: HashMap<_, _> = beside.iter().zip(0..).collect();
    let is_respelled = |(column, row): (&String, &String)| {
        [plain(row), format!("x{}", plain(row))].contains(&plain(column)) && !is_number(column)
    };
    let exact: Option<Vec<u32>> = above.iter().map(|label| rows.get(label).copied()).collect();
    let in_order = || (0..).take(above.len()).collect();
    exact.or_else(|| above.iter().zip(beside).all(is_respelled).then(in_order))
}
