//! Nodes that run.

use restab_core::text;
use restab_graph::Printable;
use restab_net::Status;
use restab_problem::{
    Setting,
    text::{counted, subject, table},
};

pub fn cluster_title(setting: &Setting, folder: &str) -> String {
    format!("{} has {} in {folder}", subject(setting), counted(setting.nodes as u64, "node"))
}

pub fn node_status(status: &Status) -> String {
    let name = Printable::new(&status.node);
    let round = status.round;
    format!("node {name}  round {round}  {}  {}", state(status), remarks(status))
}

pub fn cluster(nodes: &[(String, Option<Status>)]) -> String {
    let row = |(name, status): &(String, Option<Status>)| {
        let cells = match status {
            Some(up) => [up.pid.to_string(), up.round.to_string(), remarks(up), state(up)],
            None => ["", "", "down", ""].map(str::to_owned),
        };
        [Printable::new(name).to_string()].into_iter().chain(cells).collect()
    };
    let heading = ["node", "pid", "round", "status", "state"].map(str::to_owned).into();
    table(&Vec::from_iter([heading].into_iter().chain(nodes.iter().map(row))))
}

fn state(status: &Status) -> String {
    let values = status.state.iter().map(|(name, value)| format!("{name}={}", text(value)));
    values.collect::<Vec<_>>().join(" ")
}

fn remarks(status: &Status) -> String {
    let words = [
        (status.legitimate == Some(true), "legitimate"),
        (status.legitimate == Some(false), "not legitimate"),
        (status.critical == Some(true), "critical"),
        (status.resetting, "resetting"),
        (status.waiting, "waiting"),
    ];
    let words = words.into_iter().filter(|word| word.0).map(|word| word.1.to_owned());
    let stall = status.stalled_by.iter().map(|name| format!("stalled by {}", Printable::new(name)));
    let holder = status.held_by.iter().map(ToString::to_string);
    words.chain(holder).chain(stall).collect::<Vec<_>>().join(", ")
}
