//! What all subcommands share: where results, notices and errors go.

use std::{
    ffi::OsString,
    io::{self, Write},
    num::NonZeroUsize,
    path::Path,
    time::Duration,
};

use clap::Args;
use restab_check::Warning;
use restab_core::Watch;
use serde::Serialize;

use super::{
    progress,
    values::{MAX_THREADS, duration},
};
use crate::{Error, files, text};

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

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(super) struct Console {
    /// Print each result as one line of JSON
    #[arg(long, global = true)]
    pub json: bool,

    /// Give up with exit status 3 after this long, such as 90s or 5min. In a sweep, for each point
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,

    /// Threads to use. No result depends on it [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// The whole command line.
    #[arg(skip)]
    pub words: Vec<OsString>,

    /// See [`super::run`].
    #[arg(skip)]
    pub launcher: Vec<OsString>,
}

impl Console {
    pub fn start_threads(&self) -> Result<(), Error> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(MAX_THREADS));
        pool.build_global().map_err(|error| Error::Input(format!("cannot start threads: {error}")))
    }

    /// Runs `work` with a progress bar. At the timeout the process exits, whatever it is doing.
    pub fn watched<T>(&self, work: impl FnOnce(&Watch) -> T) -> T {
        let exit = || std::process::exit(complain(&self.timed_out(), &[]) as i32);
        progress::watched(self.timeout, exit, work)
    }

    /// The same for work that keeps to the timeout by itself.
    pub fn with_bar<T>(&self, work: impl FnOnce(&Watch) -> T) -> T {
        progress::watched(None, || (), work)
    }

    /// For work that has no progress to show, and must not wake up while it is idle.
    pub fn exit_at_timeout(&self) {
        if let Some((timeout, limit)) = self.timeout.map(|timeout| (timeout, self.timed_out())) {
            std::thread::spawn(move || {
                std::thread::sleep(timeout);
                std::process::exit(complain(&limit, &[]) as i32)
            });
        }
    }

    pub fn timed_out(&self) -> Error {
        Error::timed_out(self.timeout.unwrap_or_default())
    }

    /// Writes one result.
    pub fn print<T: Serialize>(
        &self,
        result: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<(), Error> {
        self.write(&self.render(result, for_people))
    }

    pub fn render<T: Serialize>(
        &self,
        result: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> String {
        let mut text = if self.json {
            serde_json::to_string(result).expect("results are plain data")
        } else {
            for_people(result)
        };
        text.truncate(text.trim_end().len());
        text + "\n"
    }

    /// A reader that has gone away does not change the verdict.
    pub fn write(&self, text: &str) -> Result<(), Error> {
        // Stripping styles writes line by line, and JSON has none.
        let written = match self.json {
            true => io::stdout().write_all(text.as_bytes()),
            false => anstream::stdout().write_all(text.as_bytes()),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::Input(format!("cannot write the result: {error}")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn notice(text: &str) {
    _ = writeln!(anstream::stderr(), "{}: {text}", text::styled(text::STRONG, "note"));
}

pub(super) fn warn(warnings: &[Warning]) {
    for warning in warnings {
        _ = writeln!(anstream::stderr(), "{}: {warning}", text::styled(text::STRONG, "warning"));
    }
}

/// `advice` says what to try if a limit was reached.
pub(super) fn complain(error: &Error, advice: &[&str]) -> Status {
    let mut stderr = anstream::stderr();
    _ = match error {
        Error::Source(error) => writeln!(stderr, "{}", error.styled()),
        Error::Reported { message, .. } => writeln!(stderr, "{message}"),
        other => writeln!(stderr, "{}: {other}", text::styled(text::BAD, "error")),
    };
    let Error::Limit(_) = error else { return Status::BadInput };
    advice.iter().for_each(|advice| {
        _ = writeln!(stderr, "{}: {advice}", text::styled(text::STRONG, "help"))
    });
    Status::Limit
}

pub(super) fn save(path: &Path, contents: &[u8]) -> Result<(), Error> {
    if let Some(backup) = files::write(path, contents)? {
        notice(&format!("what {} held before is now in {}", path.display(), backup.display()));
    }
    Ok(())
}
