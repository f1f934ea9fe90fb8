//! Finds weights for a strike by flow, with a linear program.

use std::collections::BTreeMap;

use clarabel::{
    algebra::CscMatrix,
    solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT},
};
use hashbrown::HashMap;
use restab_core::{Limit, Watch};

use super::{
    Effort,
    echelon::{Echelon, Row},
};
use crate::{
    Numbering,
    kernel::{Letter, Loops, Weights, is_slope},
};

/// A drop below this is taken to be 0.
const TIGHT: f64 = 1e-4;

/// How much the weights may tell apart. Less makes a smaller program.
#[derive(Debug, Clone, Copy)]
pub(super) struct Detail {
    /// Whether they may depend on more than the letters and the kinds of their processes.
    pub context: bool,
    /// Whether they may change along the ring.
    pub slopes: bool,
}

impl Detail {
    /// The least first.
    pub fn all() -> impl Iterator<Item = Self> {
        [false, true]
            .into_iter()
            .flat_map(|slopes| [false, true].map(|context| Self { context, slopes }))
    }
}

/// For each weight, the first that has the same letters.
fn ties(loops: &Loops) -> HashMap<usize, usize> {
    let tiles = &loops.tiles;
    let mut first = HashMap::new();
    let mut ties = HashMap::new();
    for tile in &tiles.tiles {
        let border = &tiles.borders[tile.from];
        let is_loaded = tiles.step.as_ref().is_some_and(|step| step.loading.is_some());
        let kinds = tiles
            .places(tile.phase)
            .into_iter()
            .map(|place| (tiles.kind(place), is_loaded && place == 0));
        let row = Vec::from_iter(kinds.zip(tiles.letters(tile)));
        let window = |time| {
            let still = |&(kind, letter): &(_, Letter)| (kind, letter.at(time));
            (None, Vec::from_iter(row[tiles.window(border, time)].iter().map(still)))
        };
        let edge = |letters: &[_]| (Some(border.is_special), letters.to_vec());
        let keys = [window(0), window(1), edge(&row[..row.len() - 1]), edge(&row[1..])];
        for (number, key) in loops.weights(tile).into_iter().zip(keys) {
            let first = *first.entry(key).or_insert(number);
            ties.extend((0..3).map(|part| (number + part, first + part)));
        }
    }
    ties
}

/// Weights that fall at as many tiles as any can, unless that is none. A program that would take too much effort is not tried.
pub(super) fn find(
    loops: &Loops,
    detail: Detail,
    effort: &Effort,
    watch: &Watch,
) -> Result<Option<Weights>, Limit> {
    let ties = if detail.context { HashMap::new() } else { ties(loops) };
    let mut unknowns = Numbering::default();
    let mut numbers = BTreeMap::new();
    let mut unknown = |number| {
        *numbers
            .entry(number)
            .or_insert_with(|| unknowns.insert_full(*ties.get(&number).unwrap_or(&number)).0)
    };
    // No row may be negative. Beside each is whether it should be positive.
    let mut rows = Numbering::default();
    for tile in &loops.tiles.tiles {
        for (part, form) in loops.drop(tile).into_iter().enumerate() {
            let kept = form.into_iter().filter(|&(number, _)| detail.slopes || !is_slope(number));
            let row = Row::new(kept.map(|(number, factor)| (unknown(number), factor.into())));
            rows.extend(
                (!row.0.is_empty())
                    .then_some((row, part == 0 && tile.windows[0] != tile.windows[1])),
            );
        }
    }
    if !rows.iter().any(|row| row.1) || !effort.grants(rows.len() * unknowns.len()) {
        return Ok(None);
    }
    let near = solve(&rows, unknowns.len(), watch);
    watch.check()?;
    let drop = |row: &Row| row.0.iter().map(|&(at, factor)| factor as f64 * near[at]).sum::<f64>();
    if !rows.iter().any(|(row, is_wanted)| *is_wanted && drop(row) > 0.5) {
        return Ok(None);
    }
    // Rounding alone would make half of the drops that are 0 negative, so those are solved for exactly.
    let Some(tight) = Echelon::new(rows.iter().map(|row| &row.0).filter(|row| drop(row) < TIGHT))
    else {
        return Ok(None);
    };
    let fits = |whole: &Vec<i64>| {
        rows.iter()
            .all(|(row, is_wanted)| row.value(whole) >= (*is_wanted && drop(row) > 0.5).into())
    };
    let whole = (0..8).filter_map(|power| tight.solution(&near, 8f64.powi(power))).find(fits);
    let weights = |whole: Vec<i64>| {
        numbers.into_iter().map(|(number, at)| (number, whole[at])).filter(|it| it.1 != 0).collect()
    };
    Ok(whole.map(weights))
}

/// Maximizes a sum of gains between 0 and 1, each at most its row. The result is only close.
fn solve(rows: &Numbering<(Row, bool)>, weights: usize, watch: &Watch) -> Vec<f64> {
    /// A slight cost on the square of each weight, so that there is one optimum.
    const DAMPING: f64 = 1e-7;
    let mut entries = Vec::new();
    let mut bounds = Vec::new();
    let mut costs = vec![0.0; weights];
    for (row, is_wanted) in rows {
        let at = bounds.len();
        entries.extend(row.0.iter().map(|&(weight, factor)| (at, weight, -factor as f64)));
        bounds.push(0.0);
        if *is_wanted {
            let gain = costs.len();
            entries.extend([(at, gain, 1.0), (at + 1, gain, 1.0), (at + 2, gain, -1.0)]);
            bounds.extend([1.0, 0.0]);
            costs.push(-1.0);
        }
    }
    let matrix = |height, entries: Vec<(usize, usize, f64)>| {
        let (rows, columns, values) = entries.into_iter().collect();
        CscMatrix::new_from_triplets(height, costs.len(), rows, columns, values)
    };
    let squares = matrix(costs.len(), (0..weights).map(|at| (at, at, DAMPING)).collect());
    let cones = [NonnegativeConeT(bounds.len())];
    let settings = DefaultSettings { verbose: false, max_iter: 60, ..DefaultSettings::default() };
    let mut solver = DefaultSolver::new(
        &squares,
        &costs,
        &matrix(bounds.len(), entries),
        &bounds,
        &cones,
        settings,
    )
    .expect("the sizes agree");
    let watch = watch.quiet();
    solver.set_termination_callback(move |_: &DefaultInfo<f64>| watch.check().is_err());
    solver.solve();
    solver.solution.x[..weights].to_vec()
}
