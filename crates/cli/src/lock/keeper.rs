//! The process between the client and the command. It adopts every orphan among the command's
//! descendants, and keeps the hold until the last has ended, whatever becomes of the client.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::{
        fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd},
        unix::process::ExitStatusExt,
    },
    process::{Command, ExitStatus},
};

use restab_graph::Printable;
use restab_problem::Error;
use rustix::{
    io::{Errno, FdFlags, fcntl_getfd, fcntl_setfd},
    process::{Pid, WaitOptions, setsid, wait},
};

use super::signals::{self, exit_code};
use crate::exit::complain;

/// What the client is told when the command has ended.
pub(super) struct Report {
    pub code: u8,
    /// Whether it is certain that no descendant is left.
    pub is_last: bool,
}

impl From<[u8; 2]> for Report {
    fn from([code, is_last]: [u8; 2]) -> Self {
        Self { code, is_last: is_last == 1 }
    }
}

pub(super) fn keep(command: &[OsString], hold: RawFd, report: RawFd) -> io::Result<u8> {
    let mut inherited = inherited()?;
    let mut take = |fd| inherited.remove(&fd).ok_or(Errno::BADF);
    let hold = take(hold)?;
    let mut pipe = File::from(take(report)?);
    fcntl_setfd(&pipe, FdFlags::CLOEXEC)?;
    let adopts = adopt_orphans();
    let mut signals = signals::catch()?;
    let started = start(command).map_err(|error| cannot_run(command, &error));

    // The command stays in the client's job, and what kills that job spares the keeper. Nor does
    // the keeper hold on to a pipe or a folder that a daemon has let go of.
    _ = setsid();
    _ = env::set_current_dir("/");
    drop(inherited);

    let Report { code, is_last } = match started {
        Err(code) => Report { code, is_last: true },
        Ok(child) => loop {
            if let Some(report) = reap(child)? {
                break report;
            }
            signals.wait().for_each(|signal| signals::pass_on(&signal, child));
        },
    };
    // The node looks at the hold as soon as the client has the report.
    let _hold = (!is_last).then_some(hold);
    _ = pipe.write_all(&[code, (is_last && adopts).into()]);
    while matches!(wait(WaitOptions::empty()), Ok(_) | Err(Errno::INTR)) {}
    Ok(code)
}

/// As with execvp(3), a file that the system cannot execute is a script for the shell.
fn start(command: &[OsString]) -> io::Result<Pid> {
    let child = match Command::new(&command[0]).args(&command[1..]).spawn() {
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
            Command::new("/bin/sh").args(["-c", r#"exec "$0" "$@""#]).args(command).spawn()
        }
        other => other,
    };
    Ok(Pid::from_child(&child?))
}

/// Says why, and gives the exit status that a shell would.
fn cannot_run(command: &[OsString], error: &io::Error) -> u8 {
    let name = command[0].to_string_lossy();
    complain(&Error::Input(format!("cannot run `{}`: {error}", Printable::new(&name))));
    if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
}

/// Collects all children that have ended, and reports if the command is among them.
fn reap(command: Pid) -> io::Result<Option<Report>> {
    let mut code = None;
    let is_last = loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) if pid == command => {
                code = Some(exit_code(ExitStatus::from_raw(status.as_raw())));
            }
            Ok(Some(_)) => {}
            Ok(None) => break false,
            Err(Errno::CHILD) => break true,
            Err(error) => return Err(error.into()),
        }
    };
    Ok(code.map(|code| Report { code, is_last }))
}

/// Tells whether the system allows it. See PR_SET_CHILD_SUBREAPER(2const).
fn adopt_orphans() -> bool {
    cfg_select! {
        target_os = "linux" => {
            _ = fs::write("/proc/self/comm", restab_net::KEEPER);
            rustix::process::set_child_subreaper(Some(rustix::process::getpid())).is_ok()
        }
        _ => false,
    }
}

/// The descriptors that this process was started with.
#[allow(unsafe_code)]
fn inherited() -> io::Result<BTreeMap<RawFd, OwnedFd>> {
    let mut inherited = BTreeMap::new();
    for entry in fs::read_dir("/dev/fd")? {
        let Ok(fd) = entry?.file_name().to_string_lossy().parse() else { continue };
        // SAFETY: it is listed as open, and no other thread opens or closes files.
        let flags = fcntl_getfd(unsafe { BorrowedFd::borrow_raw(fd) })?;
        if !flags.contains(FdFlags::CLOEXEC) {
            // SAFETY: all that this process opens is closed on exec, so nothing owns this one. The
            // keeper neither uses the standard streams nor opens a file once it has closed them.
            inherited.insert(fd, unsafe { OwnedFd::from_raw_fd(fd) });
        }
    }
    Ok(inherited)
}
