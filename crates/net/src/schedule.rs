//! Who moves in a round, so that rounds are steps of the daemon.

use restab_core::{Action, Algorithm, Daemon, Fault, View};
use restab_graph::{Network, Random};

/// The rounds that a node may announce without writing them down.
const LEASE: u64 = 1 << 20;

pub(crate) struct Schedule {
    daemon: Daemon,
    /// Classes take turns. Under a central daemon, no class has two neighbors.
    classes: Vec<u64>,
    turns: u64,
}

impl Schedule {
    pub fn new(network: &Network, daemon: Daemon) -> Self {
        let mut classes = vec![0; network.nodes()];
        for p in (0..network.nodes()).filter(|_| daemon.parts_neighbors()) {
            let earlier = || network.neighbors(p).iter().map(|&q| q as usize).filter(|&q| q < p);
            let is_free = |class: &u64| earlier().all(|q| classes[q] != *class);
            classes[p] = (0..).find(is_free).expect("there are more numbers than neighbors");
        }
        Self { daemon, turns: classes.iter().max().map_or(1, |last| last + 1), classes }
    }

    /// A restarted node sits out the rest of its lease, so there is none where all must move.
    pub fn lease(&self) -> u64 {
        if self.daemon.tolerates_delay() { LEASE } else { 0 }
    }

    /// The move of `p` in this round, if it makes one.
    pub fn play<A: Algorithm>(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        p: usize,
        round: u64,
        random: &mut Random,
    ) -> Result<Option<(Action, A::State)>, Fault> {
        if round % self.turns != self.classes[p] || self.daemon.is_random() && random.below(2) == 0
        {
            return Ok(None);
        }
        let actions = algorithm.enabled(configuration, p)?;
        if actions.is_empty() {
            return Ok(None);
        }
        let action = actions[random.index(actions.len())];
        let view = View::new(algorithm.network(), configuration, p);
        Ok(Some((action, algorithm.fire(view, action, random)?)))
    }
}
