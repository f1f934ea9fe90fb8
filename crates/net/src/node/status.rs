//! What a node tells people and scripts.

use std::{fmt, time::Duration};

use restab_core::{Algorithm, Value};
use restab_graph::Printable;
use serde::{Deserialize, Serialize};

use super::{Demand, Node, Phase, Role};
use crate::convergecast::Verdict;

/// A Boolean is `None` while it is not known for this round.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    pub node: String,
    pub pid: u32,
    pub round: u64,
    /// Each variable with its value, or with a digest of a large one.
    pub state: serde_json::Map<String, Value>,
    pub enabled: Option<bool>,
    pub critical: Option<bool>,
    /// Whether the whole configuration is in the target.
    pub legitimate: Option<bool>,
    pub waiting: bool,
    pub held: bool,
    /// Where the lock is held, here or at another node.
    pub held_by: Option<Holder>,
    /// Whether the node waits for the cluster to start over.
    #[serde(default)]
    pub resetting: bool,
    /// The nearest node that a neighbor of it no longer hears.
    pub stalled_by: Option<String>,
    pub traffic: Traffic,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holder {
    pub node: String,
    /// The client, or after its end a process of the command.
    pub pid: Option<u32>,
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "held at node {}", Printable::new(&self.node))?;
        self.pid.map_or(Ok(()), |pid| write!(f, " by process {pid}"))
    }
}

impl Status {
    /// Whether it differs in nothing but traffic.
    pub fn is_like(&self, other: &Self) -> bool {
        *other == Self { traffic: other.traffic, ..self.clone() }
    }
}

/// Datagrams since the node started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traffic {
    pub sent: u64,
    pub sent_bytes: u64,
    pub accepted: u64,
    /// Authentic, but repeated, overtaken, or from before a restart.
    pub stale: u64,
    /// Not signed for this link, key and setting.
    pub garbage: u64,
}

impl<A: Algorithm> Node<'_, A> {
    /// As of the last poll.
    pub fn status(&self, demand: Demand, now: Duration) -> Status {
        let Role { algorithm, process: p, .. } = &self.role;
        let sight = self.sight.as_ref();
        let name = |q| algorithm.network().names().raw(q).into_owned();
        let values = algorithm.summarize(*p, self.state());
        Status {
            node: name(*p),
            pid: std::process::id(),
            round: self.round,
            state: algorithm.variables().into_iter().zip(values).collect(),
            enabled: sight.map(|sight| sight.enabled),
            critical: sight.and_then(|sight| sight.critical),
            legitimate: sight.and_then(|sight| Some(sight.verdict? == Verdict::InTarget)),
            waiting: matches!(demand, Demand::Waiting | Demand::Offering),
            held: matches!(demand, Demand::Holding { .. }),
            held_by: self.holder(demand, now).map(|it| Holder { node: name(it.node), pid: it.pid }),
            resetting: self.phase != Phase::Open,
            stalled_by: self.silent(now).map(|report| name(report.node)),
            traffic: self.traffic,
        }
    }
}
