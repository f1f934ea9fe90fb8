//! Waiting for the lock, and saying what holds it up.

use std::{
    io::{self, ErrorKind},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use restab_core::Limit;
use restab_deploy::NodeFile;
use restab_graph::Printable;
use restab_net::{Answer, Control, Request};
use restab_problem::Error;

use crate::{
    console::notice,
    node::{RETRY, ask, down, is_down},
};

/// How often to find out why the lock has not come.
const INQUIRY: Duration = Duration::from_millis(500);

/// How long a node may take to answer an inquiry.
const PATIENCE: Duration = Duration::from_secs(2);

/// How often to look at the answers to inquiries.
const GLANCE: Duration = Duration::from_millis(100);

/// Even a free lock has to travel, so a timeout of zero allows this long while nobody is in the way.
const JOURNEY: Duration = Duration::from_secs(60);

/// Waits for a grant, also across restarts of the node.
pub(super) fn acquire(file: &NodeFile, timeout: Option<Duration>) -> Result<Control, Error> {
    let start = Instant::now();
    let only_if_free = timeout == Some(Duration::ZERO);
    let limit = if only_if_free { JOURNEY } else { timeout.unwrap_or(Duration::MAX) };
    let left = || limit.saturating_sub(start.elapsed());
    let obstacles = obstacles(file.clone());
    let mut connection = None;
    let mut said = None;
    let mut is_vetted = false;
    let cause = loop {
        match listen(file, connection.take(), left().clamp(RETRY, GLANCE)) {
            Ok((control, Some(Answer::Granted))) => return Ok(control),
            Ok((_, Some(Answer::Refused(cause)))) => return Err(Error::Input(cause)),
            Ok((control, _)) => connection = Some(control),
            Err(error) if error.kind() == ErrorKind::Other => {
                return Err(Error::Input(format!("cannot take the lock: {error}")));
            }
            Err(error) if !is_down(&error) => return Err(down(file)(error)),
            // There is no point in waiting for a node that will refuse.
            Err(_) if !std::mem::replace(&mut is_vetted, true) => {
                file.refusal()?.map_or(Ok(()), |cause| Err(Error::Input(cause)))?;
            }
            Err(_) => thread::sleep(RETRY),
        }
        match obstacles.try_recv() {
            Ok(Some(cause)) if only_if_free => break Some(cause),
            Ok(cause) if cause != said => {
                cause.iter().for_each(|cause| notice(&format!("waiting: {cause}")));
                said = cause;
            }
            _ => {}
        }
        if left().is_zero() {
            // An offer that comes too late must not hold up the others meanwhile.
            drop(connection);
            break obstacle(file);
        }
    };
    let timeout = humantime::format_duration(timeout.unwrap_or_default());
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    Err(Limit::TimedOut(format!("no lock within {timeout}{cause}")).into())
}

/// Asks for the lock if there is no connection, and waits for one answer. An offer is accepted.
fn listen(
    file: &NodeFile,
    connection: Option<Control>,
    patience: Duration,
) -> io::Result<(Control, Option<Answer>)> {
    let ask = || Control::ask(&file.directory(), Request::Lock);
    let mut control = connection.map_or_else(ask, Ok)?;
    let mut answer = control.answer(patience)?;
    if let Some(Answer::Offered(mark)) = answer {
        control.accept(mark)?;
        answer = control.answer(PATIENCE)?;
    }
    Ok((control, answer))
}

/// A thread inquires until nobody listens, so that a slow answer never makes the client miss an offer.
fn obstacles(file: NodeFile) -> Receiver<Option<String>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        thread::sleep(INQUIRY);
        while sender.send(obstacle(&file)).is_ok() {
            thread::sleep(INQUIRY);
        }
    });
    receiver
}

fn obstacle(file: &NodeFile) -> Option<String> {
    let status = match ask(file, Request::Status, PATIENCE) {
        Ok(status) => status,
        Err(error) => return Some(error.to_string()),
    };
    let silent = status.stalled_by.map(|name| format!("node {} is silent", Printable::new(&name)));
    silent.or(status.held_by.map(|holder| format!("the lock is {holder}")))
}
