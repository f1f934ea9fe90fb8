//! What can be known about a specialized program without running it.

mod bounds;
mod reach;
mod restriction;
mod safety;
mod separate;
mod terms;

pub(crate) use bounds::Bounds;
pub(crate) use reach::{landmarks, rule_reach};
pub(crate) use restriction::{Restriction, restrictions};
pub(crate) use terms::specification;
