//! How the command ends.

use std::{
    io::Write,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use restab_problem::{Error, text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Holds = 0,
    Fails = 1,
    BadInput = 2,
    Limit = 3,
}

impl Status {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

pub(super) fn complain(error: &Error) -> Status {
    let mut stderr = anstream::stderr();
    _ = match error {
        Error::Source(error) => writeln!(stderr, "{}", error.styled()),
        Error::Reported { message, .. } => writeln!(stderr, "{message}"),
        other => writeln!(stderr, "{}: {other}", text::styled(text::BAD, "error")),
    };
    if let Error::Limit(_) = error { Status::Limit } else { Status::BadInput }
}

/// Ends the process from any thread. Of several that do so at once, only the first says why.
pub(super) fn end_once(last_words: impl FnOnce() -> Status) -> ! {
    static ENDING: AtomicBool = AtomicBool::new(false);
    if ENDING.swap(true, Relaxed) {
        // The first may be this very thread, if it has run out of memory for its words.
        std::thread::sleep(Duration::from_secs(1));
        std::process::exit(Status::Limit as i32);
    }
    std::process::exit(last_words() as i32)
}
