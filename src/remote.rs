//! Sweeps, batches of runs and surveys on other machines.
//!
//! Such work is always cut into pieces, whose results are merged in order. Without [`Workers`] the
//! pieces run here, each on all cores. No result depends on where the cuts are or who does the work.

use restab_core::Watch;
pub use restab_problem::remote::Workers;
use restab_problem::{
    Error, Instances, Runs,
    remote::{Piece, VERSION, Whole, garbled},
};
use restab_sweep::Point;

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
