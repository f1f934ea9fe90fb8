//! Results display as the command prints them, without styles.

use std::fmt;

use restab_check::Report;

use super::SweepTable;
use crate::{
    Answer, Searched, Simulated, Survey, Symmetries,
    sweep::{Job, Row, fits},
};

macro_rules! display {
    ($($result:ty => $text:path),*) => {$(
        impl fmt::Display for $result {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                anstream::adapter::strip_str($text(self).trim_end()).fmt(f)
            }
        }
    )*};
}

display! {
    Answer<Report> => super::check,
    Answer<Searched> => super::search,
    Answer<Simulated> => super::simulation,
    Survey => super::survey,
    Symmetries => super::symmetry
}

/// The rows of a sweep and their growth, as the command prints them.
pub fn sweep_table(results: &[(&Job, Row)]) -> String {
    if results.is_empty() {
        return String::new();
    }
    let table = SweepTable::new(&Vec::from_iter(results.iter().map(|result| result.0)));
    let mut lines = vec![table.header()];
    lines.extend(results.iter().map(|(job, row)| table.row(job, row)));
    lines.extend(fits(results).iter().map(super::fit));
    lines.join("\n")
}
