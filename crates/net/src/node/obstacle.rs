//! Who holds up the cluster. Each node passes on the nearest report that it has.

use std::time::Duration;

use restab_core::Algorithm;

use super::{Demand, Node};
use crate::{
    link::passed,
    wire::{Note, Report},
};

/// A shorter hold is not reported to other nodes, which spares quick hand-overs the datagrams.
const BRIEF: Duration = Duration::from_millis(200);

impl<A: Algorithm> Node<'_, A> {
    /// The nearest node that a neighbor of it no longer hears.
    pub(super) fn silent(&self, now: Duration) -> Option<Report> {
        let neighbors = self.role.algorithm.network().neighbors(self.role.process);
        let silent = self.links.iter().zip(neighbors).filter(|(link, _)| link.is_silent(now));
        let own = silent.map(|(_, &q)| Report { hops: 1, node: q as usize, pid: None });
        own.chain(self.heard(|note| note.silent, now)).min()
    }

    /// The nearest node at which the lock is held.
    pub(super) fn holder(&self, demand: Demand, now: Duration) -> Option<Report> {
        match demand {
            Demand::Holding { pid } => Some(Report { hops: 0, node: self.role.process, pid }),
            _ => self.heard(|note| note.holder, now).min(),
        }
    }

    /// When the node's own hold is to be reported, unless that time has come.
    pub(super) fn brief_until(&self, now: Duration) -> Option<Duration> {
        self.held_since.filter(|&since| !passed(since, BRIEF, now)).map(|since| since + BRIEF)
    }

    /// The neighbors' reports, one hop on. A stale one dies out at n hops.
    fn heard(
        &self,
        report: fn(&Note) -> Option<Report>,
        now: Duration,
    ) -> impl Iterator<Item = Report> {
        let n = self.role.algorithm.network().nodes();
        self.links
            .iter()
            .filter(move |link| !link.is_silent(now))
            .filter_map(move |link| report(link.heard.as_ref()?))
            .map(|report| Report { hops: report.hops.saturating_add(1), ..report })
            .filter(move |report| report.hops < n && report.node < n)
    }
}
