//! Runs an algorithm between real processes, so that together they make a run of its daemon.
//!
//! [`Node`] is the protocol, with no I/O. [`Driver`] gives it a socket, a disk and a clock, and
//! [`Control`] talks to a driver from another process. `docs/protocol.md` has the argument.

#[cfg(unix)]
mod control;
mod convergecast;
#[cfg(unix)]
mod driver;
mod first;
#[cfg(unix)]
mod hold;
mod link;
#[cfg(unix)]
mod mark;
mod node;
mod schedule;
#[cfg(unix)]
mod store;
mod wire;

use std::{io, path::Path};

#[cfg(unix)]
pub use control::{Answer, Control, Request};
#[cfg(unix)]
pub use driver::{Driver, Site};
pub use first::first_configuration;
#[cfg(unix)]
pub use mark::{KEEPER, Mark};
pub use node::{Demand, Holder, Node, Output, Phase, Record, Role, Status, Traffic};
use restab_core::Fault;
use restab_graph::Printable;
#[cfg(unix)]
pub use store::{Loss, Store};
pub use wire::{Key, MAX_DATAGRAM, MAX_STATE_BYTES};

/// Why a node cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error("cannot {doing}: {cause}")]
    Io { doing: String, cause: io::Error },
    #[error("{0}")]
    Refused(String),
}

impl Error {
    fn at<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Self + 'a {
        move |cause| Self::Io { doing: format!("{verb} {}", shown(path)), cause }
    }
}

/// A path fit for a terminal.
pub fn shown(path: &Path) -> String {
    Printable::new(&path.to_string_lossy()).to_string()
}
