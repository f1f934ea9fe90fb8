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
//! An algorithm that the language cannot express implements [`Algorithm`] and [`Finite`], and goes
//! straight to [`check::Checker`].

mod built;
pub mod cli;
#[cfg(unix)]
pub mod deploy;
mod error;
mod files;
pub mod html;
mod native;
mod network;
pub mod papers;
mod problem;
mod saved;
mod simulate;
mod source;
mod start;
mod survey;
pub mod sweep;
mod symmetries;
mod text;

pub use error::Error;
pub use native::Native;
pub use network::Graph;
pub use problem::{Answer, Problem, Scope, Setting};
pub use restab_check as check;
pub use restab_core::*;
pub use restab_graph as graph;
pub use restab_lang as lang;
pub use restab_net as net;
pub use restab_sim as sim;
pub use restab_symmetry as symmetry;
pub use restab_universal as universal;
pub use saved::{Replayed, Saved};
pub use simulate::{Batch, ClaimEstimate, Searched, Simulated};
pub use source::Source;
pub use survey::{Case, Size, Survey, Tightest, TooLarge, Varied};
pub use symmetries::Symmetries;
