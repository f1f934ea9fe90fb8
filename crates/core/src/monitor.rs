use std::collections::VecDeque;

/// The memory of the daemon `bounded:K`: nobody may move more than K times while another waits.
///
/// The definition has a counter for each pair of processes. Keeping the times of each process's
/// last K moves, and since when each has waited, says the same in less space.
#[derive(Debug, Clone)]
pub struct Monitor {
    bound: usize,
    now: u64,
    /// Of each process that is enabled, the first step that it was passed over in, or else `now`.
    since: Vec<u64>,
    /// The step in which each process was last seen enabled, plus 1.
    seen: Vec<u64>,
    moves: Vec<VecDeque<u64>>,
}

impl Monitor {
    pub fn new(bound: u32, processes: usize) -> Self {
        let since = vec![0; processes];
        let seen = vec![0; processes];
        Self { bound: bound as usize, now: 0, since, seen, moves: vec![VecDeque::new(); processes] }
    }

    fn waiting_since(&self, p: usize) -> u64 {
        if self.seen[p] == self.now { self.since[p] } else { self.now }
    }

    /// The enabled processes that must move too, if all of `movers` do. It may repeat movers.
    pub fn overdue(&self, enabled: &[u32], movers: &[u32]) -> Vec<u32> {
        let kth_last = |&q: &u32| match self.bound {
            0 => Some(self.now),
            bound => self.moves[q as usize].get(bound - 1).copied(),
        };
        let Some(latest) = movers.iter().filter_map(kth_last).max() else { return Vec::new() };
        enabled.iter().copied().filter(|&p| self.waiting_since(p as usize) <= latest).collect()
    }

    /// Notes a step, given who was enabled before it.
    pub fn record(&mut self, enabled: &[u32], movers: &[u32]) {
        let mut oldest = self.now;
        for &p in enabled {
            self.since[p as usize] = self.waiting_since(p as usize);
            self.seen[p as usize] = self.now + 1;
            oldest = oldest.min(self.since[p as usize]);
        }
        for &q in movers {
            self.since[q as usize] = self.now + 1;
            let moves = &mut self.moves[q as usize];
            moves.push_front(self.now);
            moves.truncate(self.bound.min(moves.partition_point(|&time| time >= oldest)));
        }
        self.now += 1;
    }
}
