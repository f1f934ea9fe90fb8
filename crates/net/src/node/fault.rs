//! Transient faults, on purpose.

use std::time::Duration;

use restab_core::{Algorithm, Fault};
use restab_graph::Random;

use super::{LAST_ROUND, Node, Output, Own, Phase, Role};
use crate::{
    convergecast::{Tally, Verdict},
    link::Link,
    wire::{Body, Head, Note, Report, Text},
};

impl<A: Algorithm> Node<'_, A> {
    /// Gives the process an arbitrary state, from the next round on.
    pub fn corrupt(&mut self) -> Result<(), Fault> {
        let state = self.role.algorithm.arbitrary(self.role.process, &mut self.random);
        self.enter_next_round(Some(state))
    }

    /// Corrupts the synchronizer too: its counters, timers and caches. The outputs are authentic
    /// datagrams with arbitrary contents.
    pub fn scramble(&mut self) -> Result<Vec<Output>, Fault> {
        self.corrupt()?;
        let Role { algorithm, process: p, .. } = self.role;
        let random = &mut Random::new(self.random.word(), 0);
        let arbitrary =
            |q, random: &mut Random| Own::new(algorithm, q, algorithm.arbitrary(q, random));
        let mut outputs = Vec::new();
        for (port, &q) in algorithm.network().neighbors(p).iter().enumerate() {
            let q = q as usize;
            let forged = self.arbitrary_note(arbitrary(p, random)?.text, random);
            let heard = self.arbitrary_note(arbitrary(q, random)?.text, random);
            let link = &mut self.links[port];
            let packet = link.packet(Body::Note(forged.clone().into(), None));
            outputs.push(Output::Send { port, datagram: self.role.key.seal([p, q], &packet) });
            let known = link.heard.as_ref().map(|note| note.state.clone());
            let head = known.as_ref().and_then(|text| text.head).unwrap_or(Head::of(b"head"));
            *link = Link {
                incarnation: number(link.incarnation, random),
                met: number(link.met, random),
                tickets: link.tickets.map(|ticket| number(ticket, random)),
                echo: number(link.echo, random),
                serial: number(link.serial, random),
                seen: number(link.seen, random),
                heard_at: time(random),
                drawn_at: time(random),
                renewed_at: time(random),
                sent_at: time(random),
                pause: time(random),
                heard: Some(heard),
                told: Some((forged, None)),
                fetched: Some((head, vec![0; random.index(2 * head.length.min(1 << 16))])),
                asked: Some((head, random.word() as usize)),
                stranger: Some(random.word()),
            };
            self.sources[port] = known;
            self.configuration[q] = algorithm.arbitrary(q, random);
        }
        self.before = Some(arbitrary(p, random)?);
        self.own.text = arbitrary(p, random)?.text;
        self.epoch = number(self.epoch, random);
        self.phase = phase(random);
        self.round = number(self.round, random);
        self.advanced_at = time(random);
        self.audited_at = time(random);
        self.held_since = Some(time(random));
        Ok(outputs)
    }

    fn arbitrary_note(&self, state: Text, random: &mut Random) -> Note {
        let totals = (0..random.below(4)).map(|_| Some(number(1, random).into())).collect();
        Note {
            epoch: number(self.epoch, random),
            phase: phase(random),
            ready: random.below(2) == 0,
            round: number(self.round, random),
            state,
            before: Some(Text::new(b"not JSON")).filter(|_| random.below(2) == 0),
            tally: Some(Tally { enabled: random.below(2) == 0, totals }),
            verdict: Some([Verdict::InTarget, Verdict::Recovering][random.index(2)]),
            silent: Some(report(random)),
            holder: Some(report(random)),
        }
    }
}

/// Uniform numbers would miss the cases that are hard.
fn number(true_value: u64, random: &mut Random) -> u64 {
    let near =
        |value: u64, random: &mut Random| value.wrapping_add(random.below(7)).wrapping_sub(3);
    match random.below(8) {
        0..3 => true_value,
        3 | 4 => near(true_value, random),
        5 => near(LAST_ROUND, random),
        6 => near(0, random),
        _ => random.word() >> random.below(64),
    }
}

/// It is mostly open, since a cluster that starts over leaves the algorithm nothing to heal.
fn phase(random: &mut Random) -> Phase {
    *[Phase::Lost, Phase::Joined, Phase::Void].get(random.index(16)).unwrap_or(&Phase::Open)
}

fn report(random: &mut Random) -> Report {
    Report { hops: random.index(4), node: number(0, random) as usize, pid: None }
}

fn time(random: &mut Random) -> Duration {
    Duration::from_millis(random.word() >> random.below(64))
}
