//! Signals, which go from the client through the keeper to the command.

use std::{fs, io, os::unix::process::ExitStatusExt, process::ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::{
    consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2},
    iterator::{Pending, SignalsInfo, exfiltrator::WithRawSiginfo},
};

const PASSED_ON: [i32; 7] = [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// On Linux, the `si_code` of a signal from the terminal's keys.
const SI_KERNEL: i32 = 0x80;

type Caught = <Pending<WithRawSiginfo> as Iterator>::Item;

/// Catches those that are passed on, and the end of a child.
pub(super) fn catch() -> io::Result<SignalsInfo<WithRawSiginfo>> {
    // To catch an ignored signal would make the command heed it, in spite of nohup.
    let ignored = ignored().unwrap_or(0);
    let heeded = PASSED_ON.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    SignalsInfo::new(heeded.chain([SIGCHLD]))
}

pub(super) fn pass_on(caught: &Caught, child: Pid) {
    // What is typed reaches the whole process group by itself.
    let typed = matches!(caught.si_signo, SIGINT | SIGQUIT) && caught.si_code == SI_KERNEL;
    if let Some(signal) = Signal::from_named_raw(caught.si_signo)
        && signal != Signal::CHILD
        && !typed
    {
        _ = kill_process(child, signal);
    }
}

/// As a shell has it: 128 plus the signal, if one ended the process.
pub(super) fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

/// A bit for each signal that this process ignores, on Linux. See proc_pid_status(5).
fn ignored() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
