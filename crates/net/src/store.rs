//! A node's directory, and its record there.
//!
//! Records go to two files in turn, so a write that is cut short leaves the one before. Each file
//! has a line of JSON, a line with its BLAKE3 hash, and padding. Since the length seldom changes,
//! a sync seldom involves the file system's journal.

use std::{
    fs::{DirBuilder, File, TryLockError},
    io::Read,
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_STATE_BYTES, Record, shown};

const VERSION: u64 = 1;
const FILES: [&str; 2] = ["even", "odd"];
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

/// While it is open, no other process can open the same.
pub struct Store {
    directory: PathBuf,
    files: [File; 2],
    owner: String,
    /// Of the next record, whose file goes by its parity.
    serial: u64,
}

impl Store {
    /// Makes the directory if need be, and gives the latest record that is intact.
    pub fn open(directory: &Path, owner: &str) -> Result<(Self, Option<Record>), Error> {
        let refuse = |cause: String| Error::Refused(format!("{} {cause}", shown(directory)));
        let made = DirBuilder::new().recursive(true).mode(0o700).create(directory);
        let found =
            made.and_then(|()| directory.metadata()).map_err(Error::at("make", directory))?;
        if found.mode() & 0o077 != 0 {
            return Err(refuse("is open to other users; `chmod 700` closes it".into()));
        }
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
        for file in &files {
            let mut bytes = Vec::new();
            let mut bounded = file.take(3 * MAX_STATE_BYTES as u64);
            bounded.read_to_end(&mut bytes).map_err(Error::at("read", directory))?;
            // After a kill, the record may have got no further than the page cache.
            file.sync_data().map_err(Error::at("sync", directory))?;
            let Some(entry) = decode(&bytes, owner).map_err(refuse)? else { continue };
            if latest.as_ref().is_none_or(|other| other.serial.wrapping_add(1) == entry.serial) {
                latest = Some(entry);
            }
        }
        let serial = latest.as_ref().map_or(0, |entry| entry.serial.wrapping_add(1));
        let store = Self { directory: directory.into(), files, owner: owner.into(), serial };
        Ok((store, latest.map(|entry| entry.record)))
    }

    /// Whether anything was ever written, intact or not.
    pub fn is_used(&self) -> bool {
        self.files.iter().any(|file| file.metadata().is_ok_and(|found| found.len() > 0))
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Returns once the record is on the disk.
    pub fn write(&mut self, record: &Record) -> Result<(), Error> {
        let (owner, serial) = (self.owner.clone(), self.serial);
        let entry = Entry { version: VERSION, owner, serial, record };
        let mut bytes = serde_json::to_vec(&entry).expect("it is plain data");
        bytes.extend(format!("\n{}\n", blake3::hash(&bytes)).bytes());
        bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), b' ');
        let file = &self.files[(serial % 2) as usize];
        let written = file.write_all_at(&bytes, 0).and_then(|()| file.sync_data());
        self.serial = serial.wrapping_add(1);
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

pub(crate) fn private_file(path: &Path) -> Result<File, Error> {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options.open(path).map_err(Error::at("open", path))
}
