//! Memory limits, and scratch values for parallel work.

use std::sync::{Mutex, OnceLock, PoisonError};

use bytesize::ByteSize;
use restab_core::{Limit, Watch};

/// Holds the process under a memory limit by asking before each large allocation.
pub(crate) struct Budget<'a> {
    pub watch: &'a Watch,
    limit: OnceLock<u64>,
}

impl<'a> Budget<'a> {
    pub fn new(watch: &'a Watch, limit: Option<u64>) -> Self {
        Self { watch, limit: limit.map_or_else(OnceLock::new, OnceLock::from) }
    }

    pub fn limit(&self) -> u64 {
        *self.limit.get_or_init(default_memory)
    }

    /// Finding the default limit takes as long as a small check, so a few bytes are taken to fit it.
    pub fn holds(&self, bytes: u64) -> bool {
        const LEAST_DEFAULT: u64 = 32 << 20;
        bytes <= self.limit.get().copied().unwrap_or(LEAST_DEFAULT) || bytes <= self.limit()
    }

    /// Fails unless so many more bytes fit.
    pub fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        const NEGLIGIBLE: usize = 1 << 16;
        self.watch.check()?;
        if bytes < NEGLIGIBLE || self.holds(resident().saturating_add(bytes as u64)) {
            return Ok(());
        }
        Err(Limit::TooLarge(format!("the memory limit of {} is reached", ByteSize(self.limit()))))
    }
}

/// The most that a check lets the process hold: four fifths of what the machine and the container have left.
pub fn default_memory() -> u64 {
    // Only on a system that cannot be asked.
    let Ok(mut system) = sysinfo::System::new() else { return 1 << 30 };
    system.refresh_memory();
    let container =
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    resident() + system.available_memory().min(container.unwrap_or(u64::MAX)) / 5 * 4
}

fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

/// Scratch values that tasks borrow, so that caches outlive the task that filled them.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    pub fn give(&self, value: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(value);
    }
}
