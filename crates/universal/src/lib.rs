//! Election and mutual exclusion on every anonymous network that allows them, given only its size.
//!
//! Each process builds its view, reads a map of the network from it, and passes a token along the
//! Euler tour of a spanning tree. The states are richer than the language can say, so these
//! algorithms implement [`restab_core::Algorithm`], as any user's can.

mod algorithm;
mod corruption;
mod role;
mod state;
mod token;
mod tour;
mod tree;

pub use algorithm::{Layer, MAX_PROCESSES, Universal};
pub use role::Role;
pub use state::{Register, State};
pub use token::TokenLayer;
pub use tree::{Label, Tree};
