//! How a figure grows with the number of nodes, by least squares on its logarithm.

use serde::{Deserialize, Serialize};

use crate::{Job, Row};

/// An estimate, from the sizes of one sweep.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// What the points have in common.
    pub series: String,
    pub of: String,
    pub points: usize,
    pub factor: f64,
    #[serde(flatten)]
    pub growth: Growth,
    pub r_squared: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "growth", rename_all = "snake_case")]
pub enum Growth {
    /// `factor * n^exponent`.
    Polynomial { exponent: f64 },
    /// `factor * base^n`.
    Exponential { base: f64 },
}

impl Job {
    /// What the points have in common along which this parameter varies, or else the size.
    #[doc(hidden)]
    pub fn series(&self, varied: Option<&str>) -> String {
        let problem = &self.problem;
        let graph = if varied.is_some() {
            problem.graph.to_string()
        } else {
            problem.graph.kind().to_string()
        };
        let daemon = problem.daemon.map(|daemon| format!(", {daemon}")).unwrap_or_default();
        let others = problem.parameters.iter().filter(|(name, _)| Some(&**name) != varied);
        let parameters: String = others.map(|(name, value)| format!(", {name}={value}")).collect();
        format!("{} on {graph}{daemon}{parameters}", problem.source.name())
    }
}

/// The better of the two forms, for each series with at least three sizes.
pub fn fits(results: &[(&Job, Row)]) -> Vec<Fit> {
    let series = |job: &Job| job.series(None);
    let fit = |rows: &[(&Job, Row)]| {
        let of = rows[0].0.task.measure();
        // A mean that leaves out the runs that were cut off is too low.
        let complete = rows
            .iter()
            .filter(|(_, row)| row.get("status").is_some_and(|status| status != "cut off"));
        let point = |(_, row): &(&Job, Row)| {
            Some((row.get("nodes")?.as_f64()?, row.get(of)?.as_f64().filter(|&y| y > 0.0)?.ln()))
        };
        let points: Vec<_> = complete.filter_map(point).collect();
        let mut sizes: Vec<_> = points.iter().map(|point| point.0 as u64).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes.get(2)?;
        let power = line(&points, f64::ln);
        let exponential = line(&points, |n| n);
        let ([intercept, _, r_squared], growth) = match power[2] >= exponential[2] {
            true => (power, Growth::Polynomial { exponent: power[1] }),
            false => (exponential, Growth::Exponential { base: exponential[1].exp() }),
        };
        Some(Fit {
            series: series(rows[0].0),
            of: of.to_owned(),
            points: points.len(),
            factor: intercept.exp(),
            growth,
            r_squared,
        })
    };
    results.chunk_by(|a, b| series(a.0) == series(b.0)).filter_map(fit).collect()
}

/// The intercept, the slope, and the share of the variance that they explain.
fn line(points: &[(f64, f64)], scale: fn(f64) -> f64) -> [f64; 3] {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(n, y)| of(scale(n), y)).sum::<f64>() / points.len() as f64
    };
    let mid_x = mean(&|x, _| x);
    let mid_y = mean(&|_, y| y);
    let xx = mean(&|x, _| (x - mid_x).powi(2));
    let yy = mean(&|_, y| (y - mid_y).powi(2));
    let xy = mean(&|x, y| (x - mid_x) * (y - mid_y));
    [mid_y - xy / xx * mid_x, xy / xx, if yy > 1e-12 { xy * xy / (xx * yy) } else { 1.0 }]
}
