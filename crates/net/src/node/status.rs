//! What a node tells people and scripts.

use std::time::Duration;

use restab_core::{Algorithm, Value};
use serde::{Deserialize, Serialize};

use super::{Demand, Node, Role};
use crate::census::Verdict;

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
    /// The nearest node that a neighbor of it no longer hears.
    pub stalled_by: Option<String>,
    pub traffic: Traffic,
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
        let (Role { algorithm, process: p, .. }, sight) = (&self.role, self.sight.as_ref());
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
            waiting: demand == Demand::Waiting,
            held: demand == Demand::Holding,
            stalled_by: self.silent(now).map(|(_, q)| name(q)),
            traffic: self.traffic,
        }
    }
}
