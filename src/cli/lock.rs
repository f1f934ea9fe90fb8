//! Running a command under the cluster's lock.

use std::{
    ffi::OsString,
    fs, io,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{Command, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use restab_core::Limit;
use restab_graph::Printable;
use restab_net::{Answer, Control, Hold, Request};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::{
    consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2},
    iterator::{SignalsInfo, exfiltrator::WithRawSiginfo},
};

use super::{
    console::{Console, complain, notice},
    node::{RETRY, ask, down, is_down},
};
use crate::{Error, deploy::NodeFile};

/// How often to find out why the lock has not come.
const INQUIRY: Duration = Duration::from_secs(1);

const PASSED_ON: [i32; 7] = [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// On Linux, the `si_code` of a signal from the terminal's keys.
const SI_KERNEL: i32 = 0x80;

#[derive(Args)]
#[command(after_help = "The exit status is the command's, or 128 plus the signal that ended it. \
    It is 126 or 127 if the command cannot be run or found, 2 if the lock is refused, and 3 at the \
    --timeout, which limits the wait and not the command.")]
pub(super) struct Lock {
    /// The file of the node on this host
    file: PathBuf,

    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Lock {
    pub fn run(&self, console: &Console) -> Result<u8, Error> {
        let control = acquire(&NodeFile::open(&self.file)?, console.timeout)?;
        let hold = control.hold().ok_or(Error::Input("too many files are open to lock".into()))?;
        Ok(match self.supervise(hold) {
            Ok(status) => status.code().or(status.signal().map(|n| 128 + n)).unwrap_or(1) as u8,
            Err(error) => {
                let name = self.command[0].to_string_lossy();
                let cause = format!("cannot run `{}`: {error}", Printable::new(&name));
                complain(&Error::Input(cause), &[]);
                if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
            }
        })
    }

    fn supervise(&self, hold: &Hold) -> io::Result<ExitStatus> {
        // To catch an ignored signal would make the command heed it, in spite of nohup.
        let ignored = ignored_signals().unwrap_or(0);
        let heeded = PASSED_ON.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(heeded.chain([SIGCHLD]))?;
        let mut child = hold.spawn(Command::new(&self.command[0]).args(&self.command[1..]))?;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for info in signals.wait() {
                // What is typed reaches the whole process group by itself.
                let typed = matches!(info.si_signo, SIGINT | SIGQUIT) && info.si_code == SI_KERNEL;
                if let Some(signal) = Signal::from_named_raw(info.si_signo)
                    && signal != Signal::CHILD
                    && !typed
                {
                    _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }
}

/// Waits for a grant, also across restarts of the node, and says what holds it up.
fn acquire(file: &NodeFile, timeout: Option<Duration>) -> Result<Control, Error> {
    let (start, mut inquired) = (Instant::now(), Instant::now());
    let left = || timeout.unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
    let (mut connection, mut said, mut vetted) = (None, None, false);
    loop {
        let asking = connection.take();
        let answer = asking.map_or_else(|| Control::ask(&file.directory(), Request::Lock), Ok);
        let answer = answer
            .and_then(|mut control| Ok((control.answer(left().clamp(RETRY, INQUIRY))?, control)));
        match answer {
            Ok((Some(Answer::Granted), control)) => return Ok(control),
            Ok((Some(Answer::Refused(cause)), _)) => return Err(Error::Input(cause)),
            Ok((_, control)) => connection = Some(control),
            Err(error) if !is_down(&error) => return Err(down(file)(error)),
            // There is no point in waiting for a node that will refuse.
            Err(_) if !std::mem::replace(&mut vetted, true) => {
                file.refusal()?.map_or(Ok(()), |cause| Err(Error::Input(cause)))?;
            }
            Err(_) => thread::sleep(RETRY),
        }
        if left().is_zero() {
            // A grant that comes too late must not hold up the others meanwhile.
            drop(connection);
            let timeout = humantime::format_duration(timeout.unwrap_or_default());
            let cause = obstacle(file).map(|cause| format!(": {cause}")).unwrap_or_default();
            return Err(Limit::TooLarge(format!("no lock within {timeout}{cause}")).into());
        }
        if inquired.elapsed() >= INQUIRY {
            let cause = obstacle(file);
            cause.iter().filter(|_| cause != said).for_each(|it| notice(&format!("waiting: {it}")));
            (said, inquired) = (cause, Instant::now());
        }
    }
}

fn obstacle(file: &NodeFile) -> Option<String> {
    match ask(file, Request::Status, INQUIRY) {
        Ok(status) => Some(format!("node {} is silent", Printable::new(&status.stalled_by?))),
        Err(error) => Some(error.to_string()),
    }
}

/// A bit for each signal that this process ignores, on Linux. See proc_pid_status(5).
fn ignored_signals() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
