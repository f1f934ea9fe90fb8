//! Real processes on loopback. Each ends when its standard input closes, so none outlives a test.

mod cluster;
#[cfg(target_os = "linux")]
mod hold;
mod lock;
mod node;
mod stored;

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use restab::Value;

use crate::Folder;

/// A `restab` that is killed with SIGKILL when it is dropped.
struct Process(Child);

impl Process {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        Self::logging(folder, arguments, Stdio::inherit())
    }

    fn logging(folder: &Folder, arguments: &[&str], log: impl Into<Stdio>) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_restab"));
        command.current_dir(&folder.0).args(arguments).stderr(log);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn lines(&mut self) -> impl Iterator<Item = String> + use<> {
        BufReader::new(self.0.stdout.take().unwrap()).lines().map(Result::unwrap)
    }

    fn say(&mut self, line: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A folder with a cluster's files in `c`.
fn set_up(problem: &str) -> Folder {
    let folder = Folder::new();
    let outcome = folder.run(&format!("cluster {problem} --dir c --no-start"));
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    folder
}

/// Its standard error goes to `{p}.log`.
fn node(folder: &Folder, p: usize) -> Process {
    let log = File::create(folder.path(&format!("{p}.log"))).unwrap();
    Process::logging(folder, &["node", "--attached", &format!("c/{p}.toml")], log)
}

/// Whether the node has logged that it lost anything.
fn logs_a_loss(folder: &Folder, p: usize) -> bool {
    folder.read(&format!("{p}.log")).contains(&format!("c/{p}.state"))
}

fn nodes(folder: &Folder, n: usize) -> Vec<Process> {
    (0..n).map(|p| node(folder, p)).collect()
}

#[track_caller]
fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(300), "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn await_status(folder: &Folder, p: usize, wanted: impl Fn(&Value) -> bool) -> Value {
    eventually(|| {
        let outcome = folder.run(&format!("status c/{p}.toml --json"));
        (outcome.status == 0).then(|| outcome.json()).filter(&wanted)
    })
}

fn is_legitimate(status: &Value) -> bool {
    status["legitimate"] == true
}
