//! Matrix Market, the format of SuiteSparse and of `scipy.io.mmwrite`.

use super::{
    arcs::{self, Arc},
    rows::lines,
};
use crate::file::{Flaw, MAX_FREE_NODES, Parsed, draft::Draft, keys::Keys};

/// Some collections write the banner with one `%`.
pub(in crate::file) fn begins(text: &str) -> bool {
    let word = text.trim_start().strip_prefix('%').map(|rest| rest.trim_start_matches('%'));
    word.and_then(|rest| rest.get(..12)).is_some_and(|it| it.eq_ignore_ascii_case("MatrixMarket"))
}

/// What the first line says.
struct Banner {
    /// Each entry has its row and column. Otherwise all are listed, column by column.
    is_sparse: bool,
    has_values: bool,
    /// Only one triangle is listed.
    is_symmetric: bool,
}

impl Banner {
    fn read(at: usize, line: &str) -> Parsed<Self> {
        match Vec::from_iter(line.to_ascii_lowercase().split_whitespace())[..] {
            [
                _,
                "matrix",
                layout @ ("coordinate" | "array"),
                field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric"),
            ] if layout == "coordinate" || field != "pattern" => Ok(Self {
                is_sparse: layout == "coordinate",
                has_values: field != "pattern",
                is_symmetric: symmetry == "symmetric",
            }),
            _ => {
                let what = "the banner of a real, integer or pattern matrix, general or symmetric";
                Err(Flaw::expected(at, what, line.split_once(' ').map_or(line, |it| it.1)))
            }
        }
    }
}

pub(in crate::file) fn read(text: &str) -> Parsed<Draft> {
    let mut lines = lines(text);
    let (at, line) = lines.next().unwrap_or_default();
    let banner = Banner::read(at, line)?;
    let mut lines = lines.filter(|(_, line)| !line.starts_with('%'));
    let (at, line) = lines.next().unwrap_or((text.len(), ""));
    let (nodes, entries) = sizes(&banner, at, line)?;
    if nodes > text.len().max(MAX_FREE_NODES) {
        return Err(Flaw::at(at, format!("the file is too short for a network of {nodes} nodes")));
    }

    let first_row = |column| if banner.is_symmetric { column } else { 0 };
    let size = nodes as u32;
    let mut places =
        (0..size).flat_map(|column| (first_row(column)..size).map(move |p| [p, column]));
    let mut arcs = Vec::new();
    let mut found = 0;
    for (at, line) in lines {
        found += 1;
        if found <= entries {
            let place = if banner.is_sparse { None } else { places.next() };
            arcs.extend(
                Some(entry(&banner, nodes, place, at, line)?).filter(|it| it.weight != 0.0),
            );
        }
    }
    if found != entries {
        return Err(Flaw::at(at, format!("this promises {entries} entries, but {found} follow")));
    }

    let mut draft = Draft::new(Keys::for_text_of(nodes + 1));
    (1..=nodes).try_for_each(|p| draft.keys.node(&p.to_string()).map(drop))?;
    arcs::join(&mut draft, &arcs, !banner.is_symmetric)?;
    Ok(draft)
}

/// The numbers of nodes and of entries.
fn sizes(banner: &Banner, at: usize, line: &str) -> Parsed<(usize, u64)> {
    let numbers: Option<Vec<u32>> = line.split_whitespace().map(|it| it.parse().ok()).collect();
    let (rows, columns, entries) = match (banner.is_sparse, numbers.as_deref()) {
        (true, Some(&[rows, columns, entries])) => (rows, columns, u64::from(entries)),
        (false, Some(&[rows, columns])) => {
            let n = u64::from(rows);
            (rows, columns, if banner.is_symmetric { n * (n + 1) / 2 } else { n * n })
        }
        _ => return Err(Flaw::expected(at, "the sizes of the matrix", line)),
    };
    if rows != columns {
        let cause = format!("an adjacency matrix is square, but this is {rows} by {columns}");
        return Err(Flaw::at(at, cause));
    }
    Ok((rows as usize, entries))
}

/// Reads the row and the column too, unless `place` has them.
fn entry(
    banner: &Banner,
    nodes: usize,
    place: Option<[u32; 2]>,
    at: usize,
    line: &str,
) -> Parsed<Arc> {
    let mut words = line.split_whitespace();
    let mut index = || {
        let index = words.next()?.parse::<u32>().ok()?.checked_sub(1)?;
        Some(index).filter(|&index| (index as usize) < nodes)
    };
    let ends = place.or_else(|| Some([index()?, index()?]));
    let what = || format!("a row and a column from 1 to {nodes}");
    let ends = ends.ok_or_else(|| Flaw::expected(at, &what(), line))?;
    let weight =
        if banner.has_values { words.next().and_then(|it| it.parse().ok()) } else { Some(1.0) };
    match (weight, words.next()) {
        (Some(weight), None) => Ok(Arc { ends, weight, at }),
        _ if banner.has_values => Err(Flaw::expected(at, "an entry with one value", line)),
        _ => Err(Flaw::expected(at, "an entry without a value, as the banner says", line)),
    }
}
