//! Epochs, by which a cluster starts over when a node has lost its state.

use restab_core::{Algorithm, Fault};
use serde::{Deserialize, Serialize};

use super::{Demand, Node, Own, Role};
use crate::first_configuration;

/// Only a corrupt counter gets this far. It makes the root begin a new epoch.
pub(super) const LAST_ROUND: u64 = 1 << 62;

/// What a node knows of its epoch. A later phase spreads to all that are in the same epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The node is in no epoch.
    Lost,
    /// It has its first state, and waits for all to join and for every hold to end.
    Joined,
    /// Only in this phase does a node move or grant the lock.
    #[default]
    Open,
    /// Some node's state does not belong to this epoch's run, so the root must begin another.
    Void,
}

impl<A: Algorithm> Node<'_, A> {
    /// Epochs come down the tree.
    pub(super) fn follow_epoch(&mut self, demand: Demand) -> Result<(), Fault> {
        let from_parent = self.parent.and_then(|port| self.links[port].heard.as_ref());
        if let Some(note) = from_parent.filter(|note| note.phase != Phase::Lost)
            && (note.epoch != self.epoch || self.phase == Phase::Lost)
        {
            // A lost node may have been in the first epoch that it hears of, but not in a later one.
            let is_new = self.phase != Phase::Lost && note.phase == Phase::Joined;
            self.enter_epoch(note.epoch, if is_new { Phase::Joined } else { Phase::Void })?;
        }
        if self.phase != Phase::Lost {
            let phases = (0..self.links.len()).filter_map(|port| Some(self.note(port)?.phase));
            self.phase = phases.fold(self.phase, Phase::max);
        }
        if !self.role.may_lock() {
            self.phase = Phase::Open;
        }
        if self.parent.is_none() {
            if matches!(self.phase, Phase::Lost | Phase::Void) || self.round >= LAST_ROUND {
                let epoch = self.random.word();
                self.enter_epoch(epoch, Phase::Joined)?;
            }
            if self.is_ready(demand) {
                self.phase = Phase::Open;
            }
        }
        Ok(())
    }

    /// Whether the whole subtree has joined, and no hold from before lasts there.
    pub(super) fn is_ready(&self, demand: Demand) -> bool {
        self.phase == Phase::Joined
            && !demand.is_inside()
            && self.children.iter().all(|&port| self.note(port).is_some_and(|note| note.ready))
    }

    /// Where there is no lock, nothing is gained by starting over, and the states stay.
    fn enter_epoch(&mut self, epoch: u64, phase: Phase) -> Result<(), Fault> {
        self.epoch = epoch;
        self.phase = if self.role.may_lock() { phase } else { Phase::Open };
        self.round = 0;
        self.before = None;
        self.stored = None;
        if self.phase == Phase::Joined {
            let first = self.first.take().map_or_else(|| self.role.first_state(), Ok)?;
            self.own = Own::new(self.role.algorithm, self.role.process, first.clone())?;
            self.first = Some(first);
        }
        Ok(())
    }
}

impl<A: Algorithm> Role<'_, A> {
    /// It goes by the declarations alone, so that all nodes agree.
    fn may_lock(&self) -> bool {
        self.algorithm.specification().critical.is_some() && self.daemon.tolerates_delay()
    }

    pub(super) fn first_state(&self) -> Result<A::State, Fault> {
        Ok(first_configuration(self.algorithm, self.daemon)?.swap_remove(self.process))
    }
}
