//! A daemon as a table of decisions.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use serde::{Deserialize, Serialize};

use crate::{Action, Algorithm, Coin, Daemon, Evaluate, Fault, Strategy, Valuation};

/// What a daemon does in one configuration.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub configuration: Vec<Valuation>,
    #[serde(flatten)]
    pub history: History,
    /// Each process that moves, with its rule.
    pub moves: Vec<(usize, String)>,
}

/// What a decision depends on besides the configuration.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct History {
    /// For each process, how often each other has moved while it was enabled and passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited: Option<Vec<Vec<u32>>>,
    /// Those that are still to move in this round. Empty between two rounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<Vec<u32>>,
}

impl History {
    /// `before` and `after` are the enabled, in ascending order.
    fn after(&self, before: &[u32], movers: &[u32], after: &[u32]) -> Self {
        let waits = |p: &u32| before.contains(p) && !movers.contains(p) && after.contains(p);
        let row = |(p, row): (u32, &Vec<u32>)| {
            (0..)
                .zip(row)
                .map(
                    |(q, count)| if waits(&p) { count + u32::from(movers.contains(&q)) } else { 0 },
                )
                .collect()
        };
        let pending = |pending: &Vec<u32>| {
            (if pending.is_empty() { before } else { pending })
                .iter()
                .copied()
                .filter(waits)
                .collect()
        };
        Self {
            waited: self.waited.as_ref().map(|rows| (0..).zip(rows).map(row).collect()),
            pending: self.pending.as_ref().map(pending),
        }
    }
}

type Moves = Vec<(usize, Action)>;

/// Where it has no decision, every enabled process must have just one action, and they all move.
pub struct Schedule<State> {
    decisions: HashMap<(Vec<State>, History), Moves>,
    /// The history at the start, with the parts that the decisions have.
    blank: History,
}

impl<State: Clone + Eq + Hash + Send + Sync> Schedule<State> {
    pub fn new<A: Algorithm<State = State>>(
        algorithm: &A,
        decisions: &[Decision],
    ) -> Result<Self, Fault> {
        let resolve = |Decision { configuration, history, moves }: &Decision| {
            let configuration = algorithm.read_all(configuration).map_err(Fault::new)?;
            let action = |(p, rule): &(usize, String)| {
                Ok((*p, algorithm.action_named(&configuration, *p, rule)?))
            };
            let moves = moves.iter().map(action).collect::<Result<_, Fault>>()?;
            Ok(((configuration, history.clone()), moves))
        };
        let n = algorithm.network().nodes();
        let History { waited, pending } =
            decisions.first().map(|first| first.history.clone()).unwrap_or_default();
        let blank = History {
            waited: waited.map(|_| vec![vec![0; n]; n]),
            pending: pending.map(|_| Vec::new()),
        };
        Ok(Self { decisions: decisions.iter().map(resolve).collect::<Result<_, Fault>>()?, blank })
    }

    /// Follows every run from `start` until `stop` says so of a configuration. Fails if a decision
    /// is not the daemon's to make, or if a run leaves the table where there is a choice.
    pub fn follow<A: Algorithm<State = State>>(
        &self,
        algorithm: &A,
        daemon: Daemon,
        start: &[State],
        stop: impl FnMut(&[State]) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        self.follow_after(algorithm, daemon, &[], start, stop)
    }

    /// The same for a run that came to `start` by these steps, each with the enabled and the movers.
    pub(crate) fn follow_after<A: Algorithm<State = State>>(
        &self,
        algorithm: &A,
        daemon: Daemon,
        past: &[[Vec<u32>; 2]],
        start: &[State],
        mut stop: impl FnMut(&[State]) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut history = self.blank.clone();
        let now = algorithm.enabled_processes(start)?;
        for (step, [enabled, movers]) in past.iter().enumerate() {
            history =
                history.after(enabled, movers, past.get(step + 1).map_or(&now, |next| &next[0]));
        }
        let mut pending = vec![(start.to_vec(), history)];
        let mut reached = HashSet::from([pending[0].clone()]);
        while let Some(key) = pending.pop() {
            if stop(&key.0)? {
                continue;
            }
            let enabled = algorithm.enabled_processes(&key.0)?;
            let mut moves = self.moves(algorithm, &key, &enabled)?;
            daemon.validate(algorithm, None, &key.0, &enabled, &mut moves)?;
            let movers: Vec<_> = moves.iter().map(|entry| entry.0 as u32).collect();
            if let Some(bound) = daemon.bound() {
                let waited = |p: u32, q: u32| {
                    key.1.waited.as_ref().map_or(bound, |rows| rows[p as usize][q as usize])
                };
                if enabled
                    .iter()
                    .any(|p| !movers.contains(p) && movers.iter().any(|&q| waited(*p, q) >= bound))
                {
                    return Err(Fault::new(format!(
                        "the {daemon} daemon cannot choose the processes {}",
                        algorithm.network().names().list(&movers)
                    )));
                }
            }
            for (next, _) in algorithm.successors(&key.0, &moves)? {
                let history = key.1.after(
                    &enabled,
                    &movers,
                    &algorithm.enabled_processes(&next).unwrap_or_default(),
                );
                pending.extend(Some((next, history)).filter(|next| reached.insert(next.clone())));
            }
        }
        Ok(())
    }

    fn moves<A: Algorithm<State = State>>(
        &self,
        algorithm: &A,
        key: &(Vec<State>, History),
        enabled: &[u32],
    ) -> Result<Moves, Fault> {
        if let Some(moves) = self.decisions.get(key) {
            return Ok(moves.clone());
        }
        let forced = |&p: &u32| match algorithm.enabled(&key.0, p as usize)?[..] {
            [only] => Ok((p as usize, only)),
            _ => Err(Fault::new(
                "a run comes to a configuration that the saved schedule does not cover",
            )),
        };
        enabled.iter().map(forced).collect()
    }
}

impl<A: Algorithm> Strategy<A> for Schedule<A::State> {
    /// The history before the last step, with who was enabled then and who moved.
    type Memory = Option<(History, Vec<u32>, Vec<u32>)>;

    fn name(&self) -> String {
        "a saved schedule".to_owned()
    }

    fn choose(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        enabled: &[u32],
        memory: &mut Self::Memory,
        _: &mut impl Coin,
    ) -> Result<Moves, Fault> {
        let mut enabled = enabled.to_vec();
        enabled.sort_unstable();
        let history = memory
            .take()
            .map(|(history, before, movers)| history.after(&before, &movers, &enabled));
        let key = (configuration.to_vec(), history.unwrap_or_else(|| self.blank.clone()));
        let moves = self.moves(algorithm, &key, &enabled)?;
        *memory = Some((key.1, enabled, moves.iter().map(|entry| entry.0 as u32).collect()));
        Ok(moves)
    }
}
