//! Keeping work to a time and to an amount of memory, by watching it from another thread.
//!
//! The checker asks before it takes much memory. Watching catches all that does not ask.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use restab_check::{memory_reached, resident};
use restab_core::{Limit, Watch};

use crate::{Error, error::timed_out};

/// The longest that a stop or a timeout goes unnoticed.
pub const TICK: Duration = Duration::from_millis(20);

/// A limit on the bytes that the process holds.
#[derive(Clone, Copy)]
pub struct Ceiling {
    limit: u64,
    /// Small work is let through whatever the limit, since the program itself takes some room.
    least: u64,
}

impl Ceiling {
    pub fn new(limit: u64) -> Self {
        const SMALL: u64 = 8 << 20;
        Self { limit, least: resident() + SMALL }
    }

    /// Fails if the process is over the limit, and else tells how soon to look again.
    pub fn check(self) -> Result<Duration, Limit> {
        self.check_with_slack(0)
    }

    /// The same, if the process may pass the limit by so many percent.
    pub fn check_with_slack(self, percent: u64) -> Result<Duration, Limit> {
        /// About the fastest that a process grows.
        const BYTES_PER_MICROSECOND: u64 = 10_000;
        let most = self.limit.max(self.least);
        let most = most.saturating_add(most / 100 * percent);
        let room = most.checked_sub(resident()).ok_or_else(|| memory_reached(self.limit))?;
        Ok(Duration::from_micros((room / BYTES_PER_MICROSECOND).max(500)).min(TICK))
    }
}

/// Stops `work` at the timeout, at the memory limit of `watch`, or with `watch`. Beside the result
/// is the limit that stopped it, if one did.
pub fn within<T>(
    timeout: Option<Duration>,
    watch: &Watch,
    work: impl FnOnce(&Watch) -> T,
) -> Result<(T, Option<Limit>), Error> {
    let ceiling = watch.memory().map(Ceiling::new);
    if timeout.is_none() && ceiling.is_none() {
        return Ok((work(watch), None));
    }
    let own = &watch.apart();
    let start = Instant::now();
    let look = || {
        watch.check()?;
        let pause = ceiling.map_or(Ok(TICK), Ceiling::check)?;
        let Some(timeout) = timeout else { return Ok(pause) };
        let left = timeout.checked_sub(start.elapsed()).ok_or_else(|| timed_out(timeout))?;
        Ok(pause.min(left))
    };
    beside(|| look().inspect_err(|_| own.stop()), || work(own))
}

/// Runs `work`, while another thread calls `look` until that fails. `look` tells how long to wait
/// before its next call.
pub fn beside<T, E: Send>(
    mut look: impl FnMut() -> Result<Duration, E> + Send,
    work: impl FnOnce() -> T,
) -> Result<(T, Option<E>), Error> {
    let (running, finished) = mpsc::channel::<()>();
    let keep_looking = move || {
        while finished.recv_timeout(look()?) == Err(RecvTimeoutError::Timeout) {}
        Ok(())
    };
    thread::scope(|scope| {
        let looker =
            thread::Builder::new().spawn_scoped(scope, keep_looking).map_err(no_threads)?;
        let result = {
            let _running = running;
            work()
        };
        Ok((result, looker.join().expect("looking does not panic").err()))
    })
}

pub fn no_threads(cause: impl std::fmt::Display) -> Limit {
    Limit::TooLarge(format!("cannot start threads: {cause}"))
}
