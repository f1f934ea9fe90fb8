//! A hold on the lock, which outlives both the node that granted it and the client that asked.
//!
//! It is an open file with flock(2) on it. The node locks the file and passes the descriptor to the
//! client, and the command inherits it, so the kernel ends the hold when the last of them is gone.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read},
    os::unix::fs::FileExt,
    path::Path,
    process::{Child, Command},
};

use rustix::io::{FdFlags, fcntl_setfd};

use crate::{Error, store::private_file};

/// The file names a command's process in so many bytes.
const NAME_BYTES: usize = 64;

#[derive(Debug)]
pub struct Hold(pub(crate) File);

impl Hold {
    /// A new hold, unless an earlier one lasts.
    pub(crate) fn take(directory: &Path) -> Result<Option<Self>, Error> {
        let path = directory.join("hold");
        let file = private_file(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other.map_err(|error| Error::at("lock", &path)(error.into()))?,
        }
        let mut name = Vec::new();
        (&file).take(NAME_BYTES as u64).read_to_end(&mut name).map_err(Error::at("read", &path))?;
        let name = String::from_utf8_lossy(&name);
        let living = name.split(' ').next().and_then(|pid| living(pid.parse().ok()?));
        Ok(living.is_none_or(|living| living != name.trim_end()).then_some(Self(file)))
    }

    /// Starts a command that shares the hold.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        fcntl_setfd(&self.0, FdFlags::empty())?;
        let child = command.spawn()?;
        // Some commands, such as ssh, close what they inherit. The command runs whether or not this
        // second guard can be written.
        if let Some(name) = living(child.id()) {
            _ = self.0.write_all_at(format!("{name:NAME_BYTES$}").as_bytes(), 0);
        }
        Ok(child)
    }
}

/// A process's id and start time, unless it has ended or this is not Linux. See proc_pid_stat(5).
fn living(pid: u32) -> Option<String> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let (state, started) = (fields.next()?, fields.nth(18)?);
    (!matches!(state, "Z" | "X")).then(|| format!("{pid} {started}"))
}
