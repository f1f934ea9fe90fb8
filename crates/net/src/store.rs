//! A node's directory, and its record there.
//!
//! Records go to two files in turn, so a write that is cut short leaves the one before. Each file
//! has a line of JSON, a line with its BLAKE3 hash, and padding. Since the length seldom changes,
//! a sync seldom involves the file system's journal.

use std::{
    fmt,
    fs::{self, DirBuilder, File, TryLockError},
    io::Read,
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_STATE_BYTES, Record, shown};

const VERSION: u64 = 1;
const FILES: [&str; 2] = ["even", "odd"];
/// Its presence shows that a directory has no record because the node has never run.
const NEW: &str = "new";
const PAGE_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Entry<R> {
    version: u64,
    /// The setting and the node that the record belongs to.
    owner: String,
    serial: u64,
    record: R,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// Why the latest record in a directory may not be the last that was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Missing,
    Damaged,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Damaged => "damaged",
        })
    }
}

/// While it is open, no other process can open the same.
pub struct Store {
    directory: PathBuf,
    files: [File; 2],
    owner: String,
    /// Of the next record, whose file goes by its parity.
    serial: u64,
    loss: Option<Loss>,
}

impl Store {
    /// Makes the directory of a node that has never run.
    pub fn create(directory: &Path) -> Result<(), Error> {
        make(directory)?;
        private_file(&directory.join(NEW)).map(drop)
    }

    /// Makes the directory if need be, and gives the latest record that is intact.
    pub fn open(directory: &Path, owner: &str) -> Result<(Self, Option<Record>), Error> {
        let refuse = |cause: String| Error::Refused(format!("{} {cause}", shown(directory)));
        make(directory)?;
        if directory.metadata().map_err(Error::at("read", directory))?.mode() & 0o077 != 0 {
            return Err(refuse("is open to other users; `chmod 700` closes it".into()));
        }
        let is_whole = FILES.iter().all(|name| directory.join(name).exists());
        let [even, odd] = FILES.map(|name| private_file(&directory.join(name)));
        let files = [even?, odd?];
        files[0].try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => refuse("is in use: this node is running already".into()),
            TryLockError::Error(cause) => Error::at("lock", directory)(cause),
        })?;
        for named in [directory, &directory.join("..")] {
            File::open(named).and_then(|it| it.sync_all()).map_err(Error::at("sync", named))?;
        }
        let mut latest: Option<Entry<Record>> = None;
        let mut used = 0;
        let mut intact = 0;
        for file in &files {
            let mut bytes = Vec::new();
            let mut bounded = file.take(3 * MAX_STATE_BYTES as u64);
            bounded.read_to_end(&mut bytes).map_err(Error::at("read", directory))?;
            // After a kill, the record may have got no further than the page cache.
            file.sync_data().map_err(Error::at("sync", directory))?;
            used += u64::from(!bytes.is_empty());
            let Some(entry) = decode(&bytes, owner).map_err(refuse)? else { continue };
            intact += 1;
            if latest.as_ref().is_none_or(|other| other.serial.wrapping_add(1) == entry.serial) {
                latest = Some(entry);
            }
        }
        let serial = latest.as_ref().map_or(0, |entry| entry.serial.wrapping_add(1));
        let loss = match used {
            0 if directory.join(NEW).exists() => None,
            0 => Some(Loss::Missing),
            // Only the very first record has no other beside it.
            _ if !is_whole || intact < used || intact < serial.min(2) => Some(Loss::Damaged),
            _ => None,
        };
        let store = Self { directory: directory.into(), files, owner: owner.into(), serial, loss };
        Ok((store, latest.map(|entry| entry.record)))
    }

    /// As of when it was opened.
    pub fn loss(&self) -> Option<Loss> {
        self.loss
    }

    /// Whether the node has never run, or has lost its whole directory.
    pub(crate) fn is_empty(&self) -> bool {
        self.serial == 0
    }

    /// Makes the files anew if they were removed or replaced, and tells whether they were. A
    /// cluster's folder that is gone stays gone.
    pub(crate) fn mend(&mut self) -> Result<bool, Error> {
        let Self { directory, files, owner, .. } = self;
        if files.iter().zip(FILES).all(|(file, name)| is_at(file, &directory.join(name))) {
            return Ok(false);
        }
        if directory.parent().is_some_and(|folder| !folder.exists()) {
            return Err(Error::Refused(format!("the folder of {} is gone", shown(directory))));
        }
        files[0].unlock().map_err(Error::at("unlock", directory))?;
        *self = Self::open(directory, owner)?.0;
        Ok(true)
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Returns once the record is on the disk.
    pub fn write(&mut self, record: &Record) -> Result<(), Error> {
        let owner = self.owner.clone();
        let serial = self.serial;
        let entry = Entry { version: VERSION, owner, serial, record };
        let mut bytes = serde_json::to_vec(&entry).expect("it is plain data");
        bytes.extend(format!("\n{}\n", blake3::hash(&bytes)).bytes());
        bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), b' ');
        let file = &self.files[(serial % 2) as usize];
        let written = file.write_all_at(&bytes, 0).and_then(|()| file.sync_data());
        self.serial = serial.wrapping_add(1);
        if serial == 0 {
            _ = fs::remove_file(self.directory.join(NEW));
        }
        written.map_err(Error::at("write to", &self.directory))
    }
}

/// Damage gives `None`, since a node recovers from that. An intact entry that is not ours is an error.
fn decode(bytes: &[u8], owner: &str) -> Result<Option<Entry<Record>>, String> {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let json = lines.next().unwrap_or_default();
    if lines.next() != Some(blake3::hash(json).to_hex().as_bytes()) {
        return Ok(None);
    }
    match (serde_json::from_slice(json), serde_json::from_slice::<Entry<Record>>(json)) {
        (Ok(Versioned { version }), _) if version != VERSION => {
            Err(format!("has format version {version}, and this restab reads version {VERSION}"))
        }
        (_, Ok(entry)) if entry.owner != owner => {
            Err("holds the state of another node, algorithm, network or set of parameters; \
                 to start anew, stop all nodes and remove their state"
                .into())
        }
        (_, entry) => Ok(entry.ok()),
    }
}

fn make(directory: &Path) -> Result<(), Error> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(directory);
    made.map_err(Error::at("make", directory))
}

/// Whether the path still leads to this open file.
pub(crate) fn is_at(file: &File, path: &Path) -> bool {
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    path.metadata().is_ok_and(|found| file.metadata().ok().map(identity) == Some(identity(found)))
}

pub(crate) fn private_file(path: &Path) -> Result<File, Error> {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options.open(path).map_err(Error::at("open", path))
}
