//! What a piece of work is, and what carries it.

use restab_core::Watch;
use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Carries pieces to processes that call `work`, and their replies back.
///
/// A piece needs no files, and may be done twice. Those that are still out when a call returns are
/// no longer wanted. Each call numbers its pieces from 0, so it needs a value of its own.
pub trait Workers {
    /// About how many pieces can run at once.
    fn width(&self) -> usize;

    /// Starts a piece, without waiting for it.
    fn submit(&self, number: usize, piece: Vec<u8>) -> Result<(), Error>;

    /// Waits for the reply to any piece, and gives it with that piece's number.
    fn receive(&self) -> Result<(usize, Vec<u8>), Error>;
}

pub fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("a message to or from a worker cannot be read: {cause}"))
}

/// Work that stands alone.
pub trait Piece: Serialize + DeserializeOwned {
    const KIND: &'static str;

    /// Its share of the result.
    type Part: Serialize + DeserializeOwned;

    fn run(&self, watch: &Watch) -> Result<Self::Part, Error>;

    /// The memory limit, if this is a check.
    fn memory(&mut self) -> Option<&mut Option<u64>> {
        None
    }

    fn message(&self) -> Vec<u8> {
        let mut message = format!("restab {VERSION} {} ", Self::KIND).into_bytes();
        serde_json::to_writer(&mut message, self).expect("a piece is plain data");
        message
    }

    fn encode(reply: &Result<Self::Part, Error>) -> Vec<u8> {
        serde_json::to_vec(reply).expect("a reply is plain data")
    }

    fn decode(reply: &[u8]) -> Result<Self::Part, Error> {
        serde_json::from_slice(reply).map_err(garbled)?
    }
}
