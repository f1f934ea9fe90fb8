use std::{
    fmt,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};

/// Work was cut short. This is never a verdict.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Limit {
    #[error("the work was stopped before it had an answer")]
    Stopped,
    /// The cause names the size of the problem.
    #[error("{0}")]
    TooLarge(String),
    /// The cause names the time that was allowed.
    #[error("{0}")]
    TimedOut(String),
}

/// How far the current stage has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    /// Absent where the amount of work is not known beforehand.
    pub total: Option<u64>,
}

/// Lets another thread follow long work, and stop it.
#[derive(Default)]
pub struct Watch {
    stopped: Arc<AtomicBool>,
    meter: Arc<Meter>,
    memory: Option<u64>,
}

#[derive(Default)]
struct Meter {
    done: AtomicU64,
    stage: Mutex<(&'static str, Option<u64>)>,
}

impl Watch {
    /// For work during which the process may hold so many bytes, unless its options say otherwise.
    pub fn with_memory(self, memory: Option<u64>) -> Self {
        Self { memory, ..self }
    }

    pub fn memory(&self) -> Option<u64> {
        self.memory
    }

    /// Runs `work` so that a stop also ends the stages that take no watch, such as finding a
    /// diameter. This must not be a thread of a pool that other work shares.
    pub fn interrupting<T>(&self, work: impl FnOnce() -> T) -> Result<T, Limit> {
        restab_graph::interruptible(self.stopped.clone(), work).ok_or(Limit::Stopped)
    }

    /// Makes the work end soon with [`Limit::Stopped`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// A watch for a part of the work, which stops with this one but reports no progress to it.
    pub fn quiet(&self) -> Self {
        Self { stopped: self.stopped.clone(), memory: self.memory, ..Self::default() }
    }

    /// A watch for a part of the work, which reports to this one but is stopped by itself.
    pub fn apart(&self) -> Self {
        Self { meter: self.meter.clone(), memory: self.memory, ..Self::default() }
    }

    pub fn progress(&self) -> Progress {
        let (stage, total) = *self.meter.stage.lock().unwrap_or_else(PoisonError::into_inner);
        Progress { stage, done: self.meter.done.load(Relaxed), total }
    }

    pub fn begin(&self, stage: &'static str, total: Option<u64>) {
        *self.meter.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage, total);
        self.meter.done.store(0, Relaxed);
    }

    /// Counts some work as done, and fails if the rest is not wanted.
    #[inline]
    pub fn advance(&self, work: u64) -> Result<(), Limit> {
        self.meter.done.fetch_add(work, Relaxed);
        self.check()
    }

    /// Fails if the work is no longer wanted.
    #[inline]
    pub fn check(&self) -> Result<(), Limit> {
        if self.stopped.load(Relaxed) { Err(Limit::Stopped) } else { Ok(()) }
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.progress().fmt(f)
    }
}
