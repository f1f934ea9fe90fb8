//! Whether a hold on the lock lasts. It outlives the node that granted it and the client that asked.
//!
//! A hold has two signs, and ends when both are gone: flock(2) on an open file, which the node passes
//! to the client, and the [`Mark`] on a process. The client's descendants inherit both.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{
    Error, Mark,
    store::{is_at, private_file},
};

const FILE: &str = "hold";

/// The pause between searches that only serve to name the holder.
const NAMING: Duration = Duration::from_secs(1);

pub(crate) struct Holds {
    path: PathBuf,
    file: File,
    /// Files that were at the path before, and may still be locked.
    removed: Vec<File>,
    mark: Mark,
    /// Whether a process may bear the mark. Where none can, the costly search is skipped.
    is_marked: bool,
    bearer: Option<u32>,
    searched_at: Option<Instant>,
}

impl Holds {
    pub fn new(directory: &Path, mark: Mark) -> Result<Self, Error> {
        let path = Self::path(directory);
        Ok(Self {
            file: private_file(&path)?,
            path,
            removed: Vec::new(),
            mark,
            is_marked: true,
            bearer: None,
            searched_at: None,
        })
    }

    pub fn path(directory: &Path) -> PathBuf {
        directory.join(FILE)
    }

    /// A process of the hold, if the last look found one.
    pub fn bearer(&self) -> Option<u32> {
        self.bearer
    }

    /// Makes the file anew if it was removed or replaced, and tells whether it was.
    pub fn mend(&mut self) -> Result<bool, Error> {
        let is_lost = !is_at(&self.file, &self.path);
        if is_lost {
            self.removed.push(std::mem::replace(&mut self.file, private_file(&self.path)?));
        }
        Ok(is_lost)
    }

    /// Begins a hold and gives its descriptor, unless someone else has locked the file.
    pub fn begin(&mut self) -> Result<Option<File>, Error> {
        self.is_marked = true;
        self.searched_at = None;
        let file = private_file(&self.path)?;
        Ok(self.try_lock(&file)?.then_some(file))
    }

    /// Takes the client's word that every process of its command has ended.
    pub fn release(&mut self) {
        self.is_marked = false;
    }

    pub fn lasts(&mut self) -> Result<bool, Error> {
        let failed = |cause| Error::Io { doing: "search /proc for a hold".into(), cause };
        let is_locked = self.is_locked()?;
        if let Some(pid) = self.bearer
            && !self.mark.is_on(pid).map_err(failed)?
        {
            self.bearer = None;
        }
        let is_due = !is_locked || self.searched_at.is_none_or(|at| at.elapsed() >= NAMING);
        if self.is_marked && self.bearer.is_none() && is_due {
            self.bearer = self.mark.bearer().map_err(failed)?;
            self.searched_at = Some(Instant::now());
        }
        Ok(is_locked || self.bearer.is_some())
    }

    fn is_locked(&mut self) -> Result<bool, Error> {
        for file in self.removed.iter().chain([&self.file]) {
            if !self.try_lock(file)? {
                return Ok(true);
            }
            file.unlock().map_err(Error::at("unlock", &self.path))?;
        }
        self.removed.clear();
        Ok(false)
    }

    fn try_lock(&self, file: &File) -> Result<bool, Error> {
        match file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(cause)) => Err(Error::at("lock", &self.path)(cause)),
        }
    }
}
