//! The mark by which a node finds the processes of its holds, even if it has lost all its files.
//!
//! It is a value of the soft limit on file locks. Linux does not enforce that limit, keeps it across
//! fork and exec, and shows it to every user; see getrlimit(2). Other systems have no marks.

use std::{
    collections::HashSet,
    fs,
    io::{self, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::Path,
};

use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use crate::Key;

/// The process name of the keeper that `restab lock` puts above a command.
pub const KEEPER: &str = "lock-keeper";

/// A limit is one machine word. A mark has its second highest bit set, and two halves below that.
const HALF_BITS: u32 = usize::BITS / 2 - 1;
const HALF: u64 = (1 << HALF_BITS) - 1;
const TAG: u64 = 1 << (2 * HALF_BITS);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mark(u64);

impl Mark {
    /// One half stands for the node in its cluster, and one for its directory. Either is enough to
    /// match, so a mark outlasts both a move of the folder and a new cluster in the same place.
    pub fn new(key: &Key, process: usize, directory: &Path) -> io::Result<Self> {
        let half = |hash: blake3::Hash| {
            u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer")) & HALF
        };
        let place = blake3::hash(directory.canonicalize()?.as_os_str().as_bytes());
        Ok(Self(TAG | half(key.name(process)) << HALF_BITS | half(place)))
    }

    /// A living process that bears the mark, and a keeper only if there is no other.
    pub(crate) fn bearer(self) -> io::Result<Option<u32>> {
        if !cfg!(target_os = "linux") {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        let mut keeper = None;
        // A process that ends during a pass may leave a child that was not listed. The first pass
        // can even miss both, if process ids wrap around while they are being listed.
        for pass in 0.. {
            let mut is_sure = pass > 0;
            for pid in processes()?.into_iter().filter(|&pid| seen.insert(pid)) {
                match self.inspect(pid)? {
                    Found::Bearer => return Ok(Some(pid)),
                    Found::Keeper => keeper = Some(pid),
                    Found::Ended => is_sure = false,
                    Found::Other => {}
                }
            }
            if is_sure {
                break;
            }
        }
        Ok(keeper)
    }

    pub(crate) fn is_on(self, pid: u32) -> io::Result<bool> {
        Ok(matches!(self.inspect(pid)?, Found::Bearer | Found::Keeper))
    }

    fn matches(self, limit: u64) -> bool {
        let difference = self.0 ^ limit;
        difference < TAG && (difference & HALF == 0 || difference >> HALF_BITS == 0)
    }

    fn inspect(self, pid: u32) -> io::Result<Found> {
        let inspect = || {
            // The limits of a process that is just being reaped are an empty file.
            let limits = fs::read_to_string(format!("/proc/{pid}/limits"))?;
            let Some(limit) = field(&limits, "Max file locks") else { return Ok(Found::Ended) };
            if !limit.parse().is_ok_and(|limit| self.matches(limit)) {
                return Ok(Found::Other);
            }
            let status = fs::read(format!("/proc/{pid}/status"))?;
            let status = String::from_utf8_lossy(&status);
            // A process also looks like a zombie when only its first thread has ended.
            let has_ended = matches!(field(&status, "State:"), Some("Z" | "X"))
                && matches!(field(&status, "Threads:"), Some("0" | "1"));
            Ok(match field(&status, "Name:") {
                _ if has_ended => Found::Ended,
                Some(KEEPER) => Found::Keeper,
                _ => Found::Bearer,
            })
        };
        inspect().or_else(|error: io::Error| match Errno::from_io_error(&error) {
            Some(Errno::NOENT | Errno::SRCH) => Ok(Found::Ended),
            _ if error.kind() == ErrorKind::PermissionDenied => Ok(Found::Other),
            _ => Err(error),
        })
    }
}

enum Found {
    Bearer,
    Keeper,
    Other,
    Ended,
}

fn processes() -> io::Result<Vec<u32>> {
    let mut pids = Vec::new();
    for entry in fs::read_dir("/proc")? {
        pids.extend(entry?.file_name().to_str().and_then(|name| name.parse::<u32>().ok()));
    }
    Ok(pids)
}

/// The first word after a label that starts a line.
fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()
}

/// While it lasts, this process bears a mark, and so does each child that it starts.
pub(crate) struct Marked {
    #[cfg(target_os = "linux")]
    before: rustix::process::Rlimit,
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io;

    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    use super::{Mark, Marked};

    impl Marked {
        pub fn new(mark: Mark) -> io::Result<Self> {
            let before = getrlimit(Resource::Locks);
            setrlimit(Resource::Locks, Rlimit { current: Some(mark.0), ..before }).map_err(
                |_| {
                    io::Error::other(
                        "the hard limit on file locks (`ulimit -Hx`) must be unlimited",
                    )
                },
            )?;
            Ok(Self { before })
        }
    }

    impl Drop for Marked {
        fn drop(&mut self) {
            _ = setrlimit(Resource::Locks, self.before);
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Marked {
    pub fn new(_: Mark) -> io::Result<Self> {
        Ok(Self {})
    }
}
