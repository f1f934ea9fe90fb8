//! A workbench for self-stabilizing and randomized distributed algorithms.
//!
//! ```
//! use restab::{Problem, Source, Watch, check::Options};
//!
//! let problem = Problem::new(Source::find("herman")?, "ring:7");
//! let report = problem.check(&Options::default(), &Watch::default())?.result;
//! let worst = report.worst.expect("Herman's ring converges");
//! assert!(report.self_stabilizing && worst.lower <= 48.0 / 7.0 && 48.0 / 7.0 <= worst.upper);
//! # Ok::<(), restab::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Check, search or simulate | [`Problem`] |
//! | Do so over many networks, parameters and daemons | [`sweep`] |
//! | Ask where election is solvable | [`Graph::symmetry`] |
//! | Make a web page of a result | [`html::Page`] |
//! | Follow or stop long work | [`Watch`] |
//! | Share work between machines | [`remote`] |
//! | Write an algorithm in Rust | [`Algorithm`] and [`Finite`], for [`check::Checker`] and [`sim::Simulation`] |
//! | Write a daemon in Rust | [`Strategy`], for [`check::steps_under`] and [`sim::Simulation::under`] |
//!
//! The examples `custom_algorithm` and `custom_daemon` show the last two.

mod allocator;
mod built;
#[doc(hidden)]
pub mod cli;
#[cfg(unix)]
#[doc(hidden)]
pub mod deploy;
mod error;
mod files;
pub mod html;
#[doc(hidden)]
pub mod limits;
mod native;
mod network;
pub mod papers;
mod problem;
pub mod remote;
mod saved;
mod simulate;
mod source;
mod start;
mod survey;
pub mod sweep;
mod symmetries;
mod text;

pub use allocator::Allocator;
pub use error::Error;
pub use native::Native;
pub use network::Graph;
pub use problem::{Answer, Problem, Scope, Setting};
pub use restab_check as check;
pub use restab_core::{
    Action, Algorithm, Claim, Coin, Cost, Counterexample, Daemon, Decision, Domain, Evaluate,
    Failure, Fairness, FastPaths, Fault, Finite, Fraction, History, Invariant, Limit, Move, Odds,
    Outcome, Plain, Predicate, Progress, Property, Reach, Replay, Resolver, RuleSet, Sets,
    Specification, Status, Strategy, Target, Term, Trace, TraceError, Trap, Valuation, Value,
    Verdict, Verdicts, View, Watch, in_order, outcomes, outcomes_up_to,
};
pub use restab_graph as graph;
pub use restab_lang as lang;
pub use restab_sim as sim;
pub use restab_symmetry as symmetry;
pub use restab_universal as universal;
pub use saved::{Replayed, Saved};
pub use simulate::{Batch, ClaimEstimate, Searched, Simulated};
pub use source::Source;
pub use survey::{Case, Size, Survey, Tightest, TooLarge, Varied};
pub use symmetries::Symmetries;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
