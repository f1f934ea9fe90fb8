//! Compares the tuned paths with a plain reference, on generated algorithms and networks.
//!
//! `RESTAB_CASES=20000 cargo test --release --test oracle` tries more seeds.

mod analyses;
mod check;
mod counterexample;
mod generate;
mod reference;
mod serializing;
mod simulate;

use rayon::prelude::*;

/// Runs a property on the seeds `0..cases`, and counts the labels that the cases report.
/// Each label in `wanted` must occur, so that the generator cannot drift into easy cases.
fn for_seeds(cases: u64, wanted: &[&str], property: impl Fn(u64) -> Vec<&'static str> + Sync) {
    let cases = std::env::var("RESTAB_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let labels: Vec<_> = (0..cases).into_par_iter().flat_map_iter(&property).collect();
    for label in wanted {
        let count = labels.iter().filter(|found| *found == label).count();
        println!("{label}: {count}");
        assert!(count >= 3, "only {count} of {cases} cases had `{label}`");
    }
}
