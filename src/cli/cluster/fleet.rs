//! The nodes' processes.

use std::{
    env,
    ffi::OsString,
    io,
    process::{Child, Command, Stdio},
    time::Duration,
};

use restab_graph::Printable;
use restab_net::{Request, Status};

use super::{ORDERS, failed};
use crate::{Error, cli::node::ask, deploy::NodeFile};

const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Fleet(Vec<Member>);

struct Member {
    file: NodeFile,
    launcher: Vec<OsString>,
    process: Option<Child>,
    was_up: bool,
}

impl Fleet {
    pub fn start(files: Vec<NodeFile>, launcher: &[OsString]) -> Result<Self, Error> {
        let launcher = match launcher {
            [] => vec![env::current_exe().map_err(failed("start a node"))?.into()],
            given => given.to_vec(),
        };
        let member = |file| {
            let mut member =
                Member { file, launcher: launcher.clone(), process: None, was_up: false };
            member.start().map(|()| member)
        };
        files.into_iter().map(member).collect::<Result<_, _>>().map(Self)
    }

    /// Each node's name, and its status if it is up.
    pub fn survey(&mut self) -> Vec<(String, Option<Status>)> {
        let survey = |member: &mut Member| {
            let status = ask(&member.file, Request::Status, PATIENCE).ok();
            let pid = member.process.as_ref().map(Child::id);
            member.was_up |= status.as_ref().is_some_and(|status| Some(status.pid) == pid);
            (member.file.name().to_owned(), status)
        };
        self.0.iter_mut().map(survey).collect()
    }

    /// What the nodes that gave up said. It is an error that one never came up.
    pub fn reap(&mut self) -> Result<Vec<String>, Error> {
        let mut complaints = Vec::new();
        for member in &mut self.0 {
            let has_ended = |process: &mut Child| process.try_wait().is_ok_and(|end| end.is_some());
            let Some(mut process) = member.process.take_if(has_ended) else { continue };
            let said = process.stderr.take().and_then(|pipe| io::read_to_string(pipe).ok());
            if process.wait().is_ok_and(|end| end.code().is_some()) {
                let (name, said) = (Printable::new(member.file.name()), said.unwrap_or_default());
                let cause = said.trim().trim_start_matches("error: ");
                complaints.push(format!("node {name} gave up: {cause}"));
                if !member.was_up {
                    return Err(Error::Input(complaints.join("\n")));
                }
            }
        }
        Ok(complaints)
    }

    /// Carries out a line such as `kill 2`, and says what was done.
    pub fn obey(&mut self, order: &str) -> Result<String, Error> {
        let (verb, name) = order.split_once(char::is_whitespace).unwrap_or((order, ""));
        let (name, shown) = (name.trim(), Printable::new(name.trim()));
        let refuse = |cause: String| Err(Error::Input(cause));
        let is_it = |member: &&mut Member| {
            member.file.name() == name || Printable::new(member.file.name()).to_string() == name
        };
        let done = match (verb, self.0.iter_mut().find(is_it)) {
            ("corrupt", Some(member)) => {
                ask(&member.file, Request::Corrupt, PATIENCE).map(|_| "corrupted")?
            }
            ("scramble", Some(member)) => {
                ask(&member.file, Request::Scramble, PATIENCE).map(|_| "scrambled")?
            }
            ("kill", Some(Member { process: None, .. })) => {
                return refuse(format!("node {shown} is down, or was started elsewhere"));
            }
            ("kill", Some(member)) => {
                member.kill();
                "killed"
            }
            ("restart", Some(member)) => member.start().map(|()| "restarted")?,
            ("corrupt" | "scramble" | "kill" | "restart", None) if !name.is_empty() => {
                return refuse(format!("there is no node `{shown}`"));
            }
            _ => return refuse(format!("type {ORDERS}")),
        };
        Ok(format!("{done} node {shown}"))
    }
}

impl Member {
    /// The node watches a pipe from this process, and so ends even if this one is killed.
    fn start(&mut self) -> Result<(), Error> {
        self.kill();
        let mut command = Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]).args(["node", "--attached", "--"]).arg(self.file.path());
        let process =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        self.process = Some(process.map_err(failed("start a node"))?);
        Ok(())
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            _ = process.kill();
            _ = process.wait();
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.kill();
    }
}
