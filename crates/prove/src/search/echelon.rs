//! Exact solutions of sparse homogeneous equations, close to a given point.

use hashbrown::HashMap;
use num_integer::Integer;

/// Unknowns by number, in ascending order, each with a factor that is not 0.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Row(pub Vec<(usize, i64)>);

impl Row {
    pub fn new(entries: impl IntoIterator<Item = (usize, i64)>) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        let sum = |same: &[(usize, i64)]| (same[0].0, same.iter().map(|entry| entry.1).sum());
        Self(
            entries
                .chunk_by(|a, b| a.0 == b.0)
                .map(sum)
                .filter(|entry: &(_, i64)| entry.1 != 0)
                .collect(),
        )
    }

    pub fn value(&self, unknowns: &[i64]) -> i128 {
        self.0.iter().map(|&(at, factor)| i128::from(factor) * i128::from(unknowns[at])).sum()
    }
}

/// Equations by their last unknown, which no two share.
pub(super) struct Echelon(HashMap<usize, Row>);

impl Echelon {
    /// `None` if the factors grow too large.
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<Self> {
        let mut pivots = HashMap::<_, Row>::new();
        for mut row in rows.into_iter().cloned() {
            while let Some(&(last, own)) = row.0.last() {
                let Some(pivot) = pivots.get(&last) else {
                    pivots.insert(last, row);
                    break;
                };
                let other = pivot.0[pivot.0.len() - 1].1;
                let scaled = row.0.iter().map(|&(at, factor)| (at, factor * other));
                row =
                    Row::new(scaled.chain(pivot.0.iter().map(|&(at, factor)| (at, -factor * own))));
                let divisor = row.0.iter().fold(0, |divisor, entry| entry.1.gcd(&divisor));
                for (_, factor) in &mut row.0 {
                    *factor = i32::try_from(*factor / divisor).ok()?.into();
                }
            }
        }
        Some(Self(pivots))
    }

    /// Whole numbers that are close to a multiple of `near`, by `scale` or more.
    pub fn solution(&self, near: &[f64], mut scale: f64) -> Option<Vec<i64>> {
        let mut whole = vec![0; near.len()];
        for at in 0..near.len() {
            whole[at] = match self.0.get(&at) {
                None => (near[at] * scale).round() as i64,
                Some(row) => {
                    let own = row.0[row.0.len() - 1].1;
                    let rest = i64::try_from(-row.value(&whole)).ok()?;
                    let stretch = own.abs() / own.gcd(&rest);
                    for earlier in &mut whole[..if stretch > 1 { at } else { 0 }] {
                        *earlier = earlier.checked_mul(stretch)?;
                    }
                    scale *= stretch as f64;
                    rest.checked_mul(stretch)? / own
                }
            };
            // Any reader of JSON keeps such a number exact.
            if whole[at].unsigned_abs() >> 50 != 0 {
                return None;
            }
        }
        Some(whole)
    }
}
