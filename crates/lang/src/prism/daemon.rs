//! Daemons and costs as action labels, on which the modules of the movers synchronize.

use restab_core::{Cost, Daemon};
use restab_graph::Network;

use super::{
    model::{Command, Module, Reward},
    term::{Sort, Term},
};
use crate::diagnostic::{Diagnostic, Result};

/// Where there is a label for each set of processes.
const MAX_PROCESSES: usize = 12;

enum Labels {
    /// One step for all, in which the disabled do nothing.
    Everyone,
    /// `from{j}` has j as its lowest mover. Higher ones may move, and lower ones take no part.
    Lowest,
    Sets(Vec<Vec<usize>>),
}

pub(super) struct Encoding {
    n: usize,
    labels: Labels,
    cost: Cost,
    bound: Option<u32>,
}

/// What the daemon and the cost remember.
pub(super) struct Monitor {
    /// Unless they remember nothing.
    pub module: Option<Module>,
    pub initial: Term,
    /// Whether the next step starts a round.
    pub is_fresh: Term,
}

fn label(set: &[usize]) -> String {
    format!("move{}", set.iter().map(usize::to_string).collect::<Vec<_>>().join("and"))
}

impl Encoding {
    pub fn new(network: &Network, daemon: Daemon, cost: Cost) -> Result<Self> {
        let n = network.nodes();
        let labels = match daemon {
            _ if daemon.is_fair() => {
                let error = Diagnostic::new(format!("the {daemon} daemon cannot be exported"));
                return Err(error
                    .note("neither tool computes expected costs under fairness")
                    .help("choose another with --daemon"));
            }
            Daemon::Bounded(bound) if bound >= i32::MAX as u32 => {
                return Err(Diagnostic::new("the daemon's bound is past PRISM's 32-bit integers"));
            }
            _ if daemon.is_central() => Labels::Sets((0..n).map(|p| vec![p]).collect()),
            Daemon::Synchronous | Daemon::Bounded(0) => Labels::Everyone,
            Daemon::Distributed if cost == Cost::Steps => Labels::Lowest,
            _ if n > MAX_PROCESSES => {
                return Err(Diagnostic::new(format!(
                    "this export lists every set of processes, and so takes up to {MAX_PROCESSES}"
                )));
            }
            _ => {
                let sets = (1..1u32 << n)
                    .map(|mask| (0..n as u32).filter(|p| mask >> p & 1 == 1).collect::<Vec<_>>());
                let permitted = sets.filter(|set| daemon.permits(network, None, set, set));
                Labels::Sets(
                    permitted.map(|set| set.into_iter().map(|p| p as usize).collect()).collect(),
                )
            }
        };
        Ok(Self {
            n,
            labels,
            cost,
            bound: if let Daemon::Bounded(bound @ 1..) = daemon { Some(bound) } else { None },
        })
    }

    /// The labels under which `p` moves.
    pub fn moving(&self, p: usize) -> Vec<String> {
        match &self.labels {
            Labels::Everyone => vec!["step".to_owned()],
            Labels::Lowest => (0..=p).map(|lowest| format!("from{lowest}")).collect(),
            Labels::Sets(sets) => {
                sets.iter().filter(|set| set.contains(&p)).map(|set| label(set)).collect()
            }
        }
    }

    /// The commands by which it takes part without moving.
    pub fn resting(&self, p: usize, enabled: &Term) -> Vec<Command> {
        let idle = |labels, guard| Command::certain(labels, guard, Vec::new());
        let mut labels = self.moving(p);
        // A module with no command for a label would not block it.
        match &self.labels {
            Labels::Everyone => vec![idle(labels, enabled.clone().not())],
            Labels::Lowest => {
                let own = labels.split_off(p);
                vec![idle(labels, Term::bool(true)), idle(own, Term::bool(false))]
            }
            Labels::Sets(_) => vec![idle(labels, Term::bool(false))],
        }
    }

    /// A command cannot see who is enabled after it, so what concerns a process that has become
    /// disabled is ignored, and cleared by the next step.
    pub fn monitor(&self, enabled: &[Term]) -> Monitor {
        let sets = if let Labels::Sets(sets) = &self.labels { &sets[..] } else { &[] };
        let bound = i64::from(self.bound.unwrap_or(0));
        let pairs = (0..self.n).flat_map(|p| (0..self.n).map(move |q| (p, q)));
        let waits = pairs.filter(|(p, q)| bound > 0 && p != q).map(|(p, q)| {
            (p, q, Term::variable(format!("waited{p}for{q}"), Sort::Int, vec![0..=bound]))
        });
        let waits = Vec::from_iter(waits);
        let in_round = (0..self.n).filter(|_| self.cost == Cost::Rounds && !sets.is_empty());
        let pending = Vec::from_iter(in_round.map(|p| Term::flag(format!("pending{p}"))));
        let owed = pending.iter().zip(enabled).map(|(a, b)| Term::all([a.clone(), b.clone()]));
        let is_fresh = Term::any(owed).not().named("fresh".into());

        let command = |set: &Vec<usize>| {
            let mut overdue = Vec::new();
            let mut writes = Vec::new();
            for (p, q, waited) in &waits {
                let mut next = Term::int(0);
                if !set.contains(p) {
                    next = waited.clone();
                    if set.contains(q) {
                        overdue.push(Term::all([
                            enabled[*p].clone(),
                            next.clone().equals(Term::int(bound)),
                        ]));
                        next = Term::sum([next, Term::int(1)]);
                    }
                }
                writes.push((waited.clone(), enabled[*p].clone().choose(next, Term::int(0))));
            }
            for (p, flag) in pending.iter().enumerate() {
                let is_owed = Term::any([is_fresh.clone(), flag.clone()]);
                let stays = [Term::bool(!set.contains(&p)), enabled[p].clone(), is_owed];
                writes.push((flag.clone(), Term::all(stays)));
            }
            Command::certain(vec![label(set)], Term::any(overdue).not(), writes)
        };
        let variables = Vec::from_iter(waits.iter().map(|wait| &wait.2).chain(&pending).cloned());
        let at_rest = waits.iter().map(|wait| wait.2.clone().equals(Term::int(0)));
        let initial = Term::all(at_rest.chain(pending.iter().cloned().map(Term::not)));
        let module = (!variables.is_empty()).then(|| Module {
            name: "daemon".into(),
            variables,
            commands: sets.iter().map(command).collect(),
        });
        Monitor { module, initial, is_fresh }
    }

    pub fn rewards(&self, enabled: &[Term], is_fresh: &Term) -> Vec<Reward> {
        let one = |guard: &Term| Reward { label: None, guard: guard.clone(), amount: 1 };
        let moves = |set: &Vec<_>| Reward {
            label: Some(label(set)),
            guard: Term::bool(true),
            amount: set.len(),
        };
        match (self.cost, &self.labels) {
            (Cost::Moves, Labels::Sets(sets)) => sets.iter().map(moves).collect(),
            (Cost::Moves, _) => enabled.iter().map(one).collect(),
            (Cost::Rounds, _) => vec![one(is_fresh)],
            (Cost::Steps, _) => vec![one(&Term::bool(true))],
        }
    }
}
