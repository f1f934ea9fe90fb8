use std::time::{Duration, Instant};

use restab_core::{Limit, Watch};

/// The time that a search may still take.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    start: Instant,
    time: Duration,
    watch: &'a Watch,
}

impl<'a> Budget<'a> {
    pub fn new(time: Duration, watch: &'a Watch) -> Self {
        Self { start: Instant::now(), time, watch }
    }

    /// One of so many equal parts of what is left.
    pub fn share(self, parts: u32) -> Self {
        let spent = self.start.elapsed().min(self.time);
        Self { time: spent + (self.time - spent) / parts, ..self }
    }

    pub fn is_spent(self) -> Result<bool, Limit> {
        self.watch.check().map(|()| self.start.elapsed() > self.time)
    }
}
