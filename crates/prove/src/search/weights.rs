//! Finds weights for a strike by flow, with a linear program.

use clarabel::{
    algebra::CscMatrix,
    solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT},
};
use restab_core::{Limit, Watch};

use super::echelon::{Echelon, Row};
use crate::{
    Numbering,
    kernel::{Loops, Weights, is_slope},
};

/// A drop below this is taken to be 0.
const TIGHT: f64 = 1e-4;

/// Weights that fall at as many tiles as any can, unless that is none. Without `slopes`, they do not
/// change along the ring. A program of over `most` rows is not tried.
pub(super) fn find(
    loops: &Loops,
    slopes: bool,
    most: usize,
    watch: &Watch,
) -> Result<Option<Weights>, Limit> {
    let mut numbers = Numbering::default();
    // No row may be negative. Beside each is whether it should be positive.
    let mut rows = Numbering::default();
    for tile in &loops.tiles.tiles {
        for (part, form) in loops.drop(tile).into_iter().enumerate() {
            let kept = form.into_iter().filter(|&(number, _)| slopes || !is_slope(number));
            let row = Row::new(
                kept.map(|(number, factor)| (numbers.insert_full(number).0, factor.into())),
            );
            rows.extend(
                (!row.0.is_empty())
                    .then_some((row, part == 0 && tile.windows[0] != tile.windows[1])),
            );
        }
    }
    if rows.len() > most || !rows.iter().any(|row| row.1) {
        return Ok(None);
    }
    let near = solve(&rows, numbers.len(), watch);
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
    Ok(whole.map(|whole| numbers.into_iter().zip(whole).filter(|entry| entry.1 != 0).collect()))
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
