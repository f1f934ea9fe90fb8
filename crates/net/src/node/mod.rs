//! One process of the algorithm under a round synchronizer, with no I/O.

mod epoch;
mod fault;
mod obstacle;
mod state;
mod status;

use std::time::Duration;

use restab_core::{Action, Algorithm, Daemon, Fault, Target};
use restab_graph::Random;

use self::{epoch::LAST_ROUND, state::Own};
pub use self::{
    epoch::Phase,
    state::Record,
    status::{Holder, Status, Traffic},
};
use crate::{
    Error, Key,
    convergecast::{Convergecast, Tally, Verdict, parents},
    link::{Link, SILENCE, passed},
    schedule::Schedule,
    wire::{Note, Text},
};

/// The time between rounds that nobody is waiting for.
const STROLL: Duration = Duration::from_millis(100);

/// Audits are the further apart the more they decode, so that an idle node's load stays low.
const AUDIT_BYTES_PER_SECOND: usize = 32 << 10;

/// The part that a node plays.
pub struct Role<'a, A> {
    pub algorithm: &'a A,
    pub daemon: Daemon,
    pub process: usize,
    pub key: Key,
    /// The least time between two rounds.
    pub pace: Duration,
}

/// What local clients want of the lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    Nothing,
    Waiting,
    /// A client has been let in, and has yet to take the lock.
    Offering,
    Holding {
        /// Of a process that has the lock, if one is known.
        pid: Option<u32>,
    },
}

impl Demand {
    /// Whether a client may be in, so that the node must not move.
    fn is_inside(self) -> bool {
        matches!(self, Self::Offering | Self::Holding { .. })
    }
}

/// What the driver must do, each thing to its end before the next.
#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// Nothing: it tells of a move, which counts once the records that follow it are stored.
    Moved {
        round: u64,
        action: Action,
    },
    /// Put this on disk.
    Store(Record),
    Send {
        port: usize,
        datagram: Vec<u8>,
    },
    /// Let one waiting client in, and report [`Demand::Offering`] or [`Demand::Holding`] until it
    /// is done.
    Grant,
}

/// Call [`poll`](Self::poll) at first, after any other call that changes the node, when the demand
/// changes, and at the [`deadline`](Self::deadline). Times count from any fixed moment.
pub struct Node<'a, A: Algorithm> {
    role: Role<'a, A>,
    schedule: Schedule,
    convergecast: Option<Convergecast>,
    /// Ports in the spanning tree.
    parent: Option<usize>,
    children: Vec<usize>,
    random: Random,
    epoch: u64,
    phase: Phase,
    round: u64,
    own: Own<A::State>,
    /// The state in the round before, if that differs.
    before: Option<Own<A::State>>,
    /// Its part of the first configuration, once that has been needed.
    first: Option<A::State>,
    /// The epoch, the phase and the round on disk, unless the state there is out of date.
    stored: Option<(u64, Phase, u64)>,
    links: Vec<Link>,
    /// Only the neighborhood's entries mean anything.
    configuration: Vec<A::State>,
    /// What each neighbor's entry was read from.
    sources: Vec<Option<Text>>,
    sight: Option<Sight>,
    /// Whether the lock was granted in this round.
    spent: bool,
    held_since: Option<Duration>,
    advanced_at: Duration,
    audited_at: Duration,
    wake_at: Option<Duration>,
    traffic: Traffic,
}

/// What follows from the neighborhood's states in the node's round.
struct Sight {
    enabled: bool,
    critical: Option<bool>,
    tally: Option<Tally>,
    verdict: Option<Verdict>,
}

impl<'a, A: Algorithm> Node<'a, A> {
    /// Goes on from the last record that was stored. Without one, the node is lost. `random` must
    /// differ at each start.
    pub fn new(
        role: Role<'a, A>,
        record: Option<Record>,
        mut random: Random,
        now: Duration,
    ) -> Result<Self, Error> {
        let Role { algorithm, process: p, .. } = role;
        let mut first = None;
        let record = match record {
            Some(record) => record,
            None => Record::first(algorithm.show(p, first.insert(role.first_state()?))).lost(),
        };
        let network = algorithm.network();
        let read = |values| Own::read(algorithm, p, values).map_err(Error::Refused);
        let schedule = Schedule::new(network, role.daemon);
        let parents = parents(network);
        let is_child = |&port: &usize| parents[network.neighbors(p)[port] as usize] == Some(p);
        Ok(Self {
            convergecast: Convergecast::new(algorithm.specification()),
            parent: parents[p].and_then(|parent| network.port(p, parent)),
            children: (0..network.degree(p)).filter(is_child).collect(),
            epoch: record.epoch,
            phase: record.phase,
            round: record.round,
            own: read(&record.state)?,
            before: record.before.as_ref().map(read).transpose()?,
            first,
            stored: None,
            links: (0..network.degree(p)).map(|_| Link::new(&mut random, now)).collect(),
            configuration: (0..network.nodes())
                .map(|q| algorithm.initial(q, &mut random))
                .collect(),
            sources: vec![None; network.degree(p)],
            sight: None,
            spent: false,
            held_since: None,
            advanced_at: now,
            audited_at: now,
            wake_at: None,
            traffic: Traffic::default(),
            role,
            schedule,
            random,
        })
    }

    pub fn handle_datagram(&mut self, datagram: &[u8], now: Duration) {
        let network = self.role.algorithm.network();
        let p = self.role.process;
        let ours = self.role.key.open(datagram).and_then(|([from, to], packet)| {
            let port = network.neighbors(p).iter().position(|&q| q as usize == from)?;
            (to == p).then_some((port, packet))
        });
        *match ours.map(|(port, packet)| self.links[port].receive(packet, &mut self.random, now)) {
            Some(true) => &mut self.traffic.accepted,
            Some(false) => &mut self.traffic.stale,
            None => &mut self.traffic.garbage,
        } += 1;
    }

    pub fn poll(&mut self, demand: Demand, now: Duration) -> Result<Vec<Output>, Fault> {
        let mut outputs = Vec::new();
        self.audit(now)?;
        self.follow_epoch(demand)?;
        self.catch_up();
        self.look()?;
        let is_held = matches!(demand, Demand::Holding { .. });
        self.held_since = self.held_since.or(Some(now)).filter(|_| is_held);
        self.wake_at = self.brief_until(now);
        let grants = demand == Demand::Waiting && self.may_grant(now);
        if !grants && let Some(pause) = self.pause(demand) {
            if passed(self.advanced_at, pause, now) {
                outputs.extend(self.advance()?);
                self.look()?;
                self.advanced_at = now;
                self.wake_at = Some(now);
            } else {
                self.wake_at = Some(self.advanced_at.saturating_add(pause));
            }
        }
        outputs.extend(self.record().map(Output::Store));
        if grants {
            self.spent = true;
            outputs.push(Output::Grant);
        }
        self.announce(demand, &mut outputs, now);
        Ok(outputs)
    }

    pub fn deadline(&self) -> Duration {
        let timers = self.links.iter().map(Link::deadline).chain(self.wake_at);
        timers.fold(self.audited_at + self.audit_pause(), Duration::min)
    }

    pub fn state(&self) -> &A::State {
        &self.own.state
    }

    /// Makes the next poll store a record, for a disk that has lost the last one.
    pub fn store_again(&mut self) {
        self.stored = None;
    }

    fn audit_pause(&self) -> Duration {
        let bytes = self.own.json.len() * (self.links.len() + 2);
        SILENCE.max(Duration::from_secs((bytes / AUDIT_BYTES_PER_SECOND) as u64))
    }

    /// Forgets, now and then, whatever was derived from something else and so could disagree with it.
    fn audit(&mut self, now: Duration) -> Result<(), Fault> {
        if passed(self.audited_at, self.audit_pause(), now) {
            self.audited_at = now;
            self.sources.fill(None);
            for own in self.before.iter_mut().chain([&mut self.own]) {
                *own = Own::new(self.role.algorithm, self.role.process, own.state.clone())?;
            }
        }
        Ok(())
    }

    /// The latest note from a port, if its rounds are counted like ours.
    fn note(&self, port: usize) -> Option<&Note> {
        let note = self.links[port].heard.as_ref();
        note.filter(|note| note.epoch == self.epoch && note.phase != Phase::Lost)
    }

    fn latest_round(&self) -> u64 {
        (0..self.links.len()).filter_map(|port| Some(self.note(port)?.round)).max().unwrap_or(0)
    }

    /// Sits out rounds until no neighbor is two ahead.
    fn catch_up(&mut self) {
        if self.latest_round().saturating_sub(self.round) > 1 {
            self.round = self.latest_round();
            self.before = None;
        }
    }

    /// Enters the neighbor's state of this round in the configuration, if it is known.
    fn read_neighbor(&mut self, port: usize) -> Option<()> {
        let algorithm = self.role.algorithm;
        let note = self.note(port)?;
        let text = match note.round.checked_sub(self.round)? {
            0 => &note.state,
            1 => note.before.as_ref().unwrap_or(&note.state),
            _ => return None,
        };
        if self.sources[port].as_ref() != Some(text) {
            let q = algorithm.network().neighbors(self.role.process)[port] as usize;
            let text = text.clone();
            let values: Vec<_> = serde_json::from_slice(&self.links[port].complete(&text)?).ok()?;
            self.configuration[q] = algorithm.read(q, &values).ok()?;
            self.sources[port] = Some(text);
        }
        Some(())
    }

    fn look(&mut self) -> Result<(), Fault> {
        let Role { algorithm, process: p, .. } = self.role;
        let specification = algorithm.specification();
        let degree = self.links.len();
        self.sight = None;
        if self.phase != Phase::Open
            || (0..degree).filter_map(|port| self.read_neighbor(port)).count() < degree
        {
            return Ok(());
        }
        self.configuration[p] = self.own.state.clone();
        let enabled = !algorithm.enabled(&self.configuration, p)?.is_empty();
        let critical = specification.critical.filter(|&term| specification.terms[term].is_local());
        let critical = critical.map(|term| algorithm.term(term, &self.configuration, p));
        let level = |port| self.note(port).filter(|note| note.round == self.round);
        let below = self.children.iter().map(|&port| level(port)?.tally.as_ref());
        let tally = self.convergecast.as_ref().zip(below.collect::<Option<Vec<_>>>()).map(
            |(convergecast, below)| {
                convergecast.tally(algorithm, &self.configuration, p, enabled, &below)
            },
        );
        let verdict = match (self.parent, &self.convergecast, &tally) {
            (Some(port), ..) => level(port).and_then(|note| note.verdict),
            (None, Some(convergecast), Some(all)) => Some(convergecast.verdict(specification, all)),
            _ => None,
        };
        let critical = critical.transpose()?.map(|share| share != 0);
        self.sight = Some(Sight { enabled, critical, tally, verdict });
        Ok(())
    }

    /// A neighbor that is ahead shows that someone else wants rounds, so it gets one between grants.
    fn may_grant(&self, now: Duration) -> bool {
        self.sight.as_ref().is_some_and(|sight| sight.critical == Some(true))
            && !(self.spent && self.latest_round() > self.round)
            && self.silent(now).is_none()
    }

    /// How long after the last round the next is due, if there is a reason for one.
    fn pause(&self, demand: Demand) -> Option<Duration> {
        let is_free = !demand.is_inside() && self.round < LAST_ROUND;
        let sight = self.sight.as_ref().filter(|_| is_free)?;
        let specification = self.role.algorithm.specification();
        let parks = self.convergecast.is_some()
            && (specification.critical.is_some() || specification.kind == Target::Goal);
        let is_urgent = demand == Demand::Waiting && sight.critical == Some(false)
            || self.latest_round() > self.round
            || self.parent.is_none() && sight.verdict == Some(Verdict::Recovering);
        match is_urgent {
            true => Some(self.role.pace),
            false => (sight.enabled && !parks).then(|| self.role.pace.max(STROLL)),
        }
    }

    fn advance(&mut self) -> Result<Option<Output>, Fault> {
        let algorithm = self.role.algorithm;
        let p = self.role.process;
        let round = self.round;
        let moved =
            self.schedule.play(algorithm, &self.configuration, p, round, &mut self.random)?;
        let (action, state) = moved.unzip();
        self.enter_next_round(state)?;
        Ok(action.map(|action| Output::Moved { round, action }))
    }

    fn enter_next_round(&mut self, state: Option<A::State>) -> Result<(), Fault> {
        self.round = self.round.saturating_add(1);
        self.before = None;
        self.spent = false;
        if let Some(state) = state.filter(|state| *state != self.own.state) {
            let own = Own::new(self.role.algorithm, self.role.process, state)?;
            self.before = Some(std::mem::replace(&mut self.own, own));
            self.stored = None;
        }
        Ok(())
    }

    /// A new record, unless a restart from the old one would contradict nothing that is now said.
    fn record(&mut self) -> Option<Record> {
        let Self { epoch, phase, .. } = *self;
        let lease = self.schedule.lease();
        let round = self.round.saturating_add(lease);
        if let Some((old_epoch, old_phase, end)) = self.stored
            && old_epoch == epoch
            && old_phase == phase
            && (self.round..=round).contains(&end)
        {
            return None;
        }
        self.stored = Some((epoch, phase, round));
        let before = self.before.as_ref().filter(|_| lease == 0).map(|own| own.values.clone());
        Some(Record { epoch, phase, round, state: self.own.values.clone(), before })
    }

    fn announce(&mut self, demand: Demand, outputs: &mut Vec<Output>, now: Duration) {
        let Role { algorithm, process: p, .. } = self.role;
        let network = algorithm.network();
        let sight = self.sight.as_ref();
        let ready = self.is_ready(demand);
        let silent = self.silent(now);
        let holder = self.holder(demand, now).filter(|_| self.brief_until(now).is_none());
        let json = |head| {
            let mut states = self.before.iter().chain([&self.own]);
            states.find(|own| own.text.head == Some(head)).map(|own| &own.json[..])
        };
        for (port, link) in self.links.iter_mut().enumerate() {
            let note = Note {
                epoch: self.epoch,
                phase: self.phase,
                ready,
                round: self.round,
                state: self.own.text.clone(),
                before: self.before.as_ref().map(|own| own.text.clone()),
                tally: sight.filter(|_| self.parent == Some(port)).and_then(|s| s.tally.clone()),
                verdict: sight.filter(|_| self.children.contains(&port)).and_then(|s| s.verdict),
                silent,
                holder,
            };
            for packet in link.poll(note, json, &mut self.random, now) {
                let datagram =
                    self.role.key.seal([p, network.neighbors(p)[port] as usize], &packet);
                self.traffic.sent += 1;
                self.traffic.sent_bytes += datagram.len() as u64;
                outputs.push(Output::Send { port, datagram });
            }
        }
    }
}
