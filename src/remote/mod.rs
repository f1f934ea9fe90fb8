//! Sweeps, batches of runs and surveys on other machines.
//!
//! Such work is always cut into pieces, whose results are merged in order. Without [`Workers`] the
//! pieces run here, each on all cores. No result depends on where the cuts are or who does the work.

mod parts;
mod whole;

pub(crate) use parts::Parts;
use restab_core::Watch;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) use whole::Rest;
use whole::Whole;

use crate::{Error, simulate::Runs, survey::Instances, sweep::Point};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Carries pieces to processes that call [`work`], and their replies back.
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

/// Does a piece, and gives the reply. An error in the problem is a reply too.
///
/// `memory` limits the bytes of the process in a check that sets no limit itself.
pub fn work(piece: &[u8], memory: Option<u64>, watch: &Watch) -> Result<Vec<u8>, Error> {
    let text = str::from_utf8(piece).ok().and_then(|text| text.strip_prefix("restab "));
    let words = Vec::from_iter(text.unwrap_or_default().splitn(3, ' '));
    match words[..] {
        [VERSION, Instances::KIND, json] => reply::<Instances>(json, memory, watch),
        [VERSION, Point::KIND, json] => reply::<Point>(json, memory, watch),
        [VERSION, Runs::KIND, json] => reply::<Runs>(json, memory, watch),
        [VERSION, Whole::KIND, json] => reply::<Whole>(json, memory, watch),
        [version, _, _] if version != VERSION => Err(Error::Input(format!(
            "a worker has restab {VERSION}, and the work is from restab {}; install the same everywhere",
            version.escape_debug()
        ))),
        _ => Err(garbled("it is no piece of work")),
    }
}

fn reply<P: Piece>(json: &str, memory: Option<u64>, watch: &Watch) -> Result<Vec<u8>, Error> {
    let mut piece: P = serde_json::from_str(json).map_err(garbled)?;
    if let Some(limit) = piece.memory() {
        *limit = limit.or(memory.map(|bytes| bytes.min(restab_check::default_memory())));
    }
    let part = piece.run(watch);
    watch.check()?;
    Ok(P::encode(&part))
}

pub(crate) fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("a message to or from a worker cannot be read: {cause}"))
}

/// Work that stands alone.
pub(crate) trait Piece: Serialize + DeserializeOwned {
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
