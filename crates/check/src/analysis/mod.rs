//! The questions beyond convergence, each on what an engine has explored.

pub(crate) mod boundedness;
pub(crate) mod claims;
pub(crate) mod ensures;
pub(crate) mod exclusion;
pub(crate) mod horizon;
mod longest;
pub(crate) mod potential;
pub(crate) mod recurrence;
pub(crate) mod service;
pub(crate) mod strategy;
pub(crate) mod vacuity;
