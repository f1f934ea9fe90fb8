//! One end of a link: it keeps the neighbor's latest note, and repeats its own until that changes.

use std::time::Duration;

use restab_graph::Random;

use crate::wire::{Body, Head, MAX_STATE_BYTES, Note, PIECE_BYTES, Packet, Place, Text};

/// The pause between repeats doubles from the first of these to the second.
const RETRY: Duration = Duration::from_millis(20);
const HEARTBEAT: Duration = Duration::from_millis(500);

/// After so long without a fresh packet, a neighbor counts as silent and gets a new ticket.
pub(crate) const SILENCE: Duration = Duration::from_secs(2);

/// A ticket is handed out for so long, and then honored for as long again. That bounds the age of
/// any packet that is accepted, even where serial numbers were corrupt.
const TICKET_LIFE: Duration = Duration::from_secs(4);

/// Whether so long has passed. A time in the future is corrupt, and must not hold anything up.
pub(crate) fn passed(since: Duration, pause: Duration, now: Duration) -> bool {
    now.checked_sub(since).is_none_or(|gone| gone >= pause)
}

#[derive(Default)]
pub(crate) struct Link {
    pub incarnation: u64,
    /// The neighbor's, as of the last packet that was accepted.
    pub met: u64,
    /// The current one, and the one before.
    pub tickets: [u64; 2],
    pub echo: u64,
    pub serial: u64,
    pub seen: u64,
    pub heard_at: Duration,
    pub drawn_at: Duration,
    /// When a packet was last accepted, or the link last started over.
    pub renewed_at: Duration,
    pub sent_at: Duration,
    pub pause: Duration,
    pub heard: Option<Note>,
    pub told: Option<(Note, Option<Place>)>,
    /// The head that is being fetched or was last, with the bytes so far.
    pub fetched: Option<(Head, Vec<u8>)>,
    /// The piece that the neighbor asked for.
    pub asked: Option<Place>,
    /// The ticket of a packet that had the wrong echo.
    pub stranger: Option<u64>,
}

impl Link {
    pub fn new(random: &mut Random, now: Duration) -> Self {
        Self {
            incarnation: random.word(),
            tickets: [random.word(); 2],
            heard_at: now,
            drawn_at: now,
            renewed_at: now,
            ..Self::default()
        }
    }

    /// Tells whether the packet was fresh. A stale one earns a greeting at most.
    pub fn receive(&mut self, packet: Packet, random: &mut Random, now: Duration) -> bool {
        if !self.tickets.contains(&packet.echo) {
            self.stranger = Some(packet.tickets[0]);
            return false;
        }
        if packet.serial <= self.seen {
            return false;
        }
        // What the neighbor sent before it restarted must not overtake what it has sent since.
        if std::mem::replace(&mut self.met, packet.incarnation) != packet.incarnation {
            self.draw_tickets(random, now);
        }
        if !packet.tickets.contains(&self.echo) {
            self.told = None;
        }
        self.echo = packet.tickets[0];
        // A restarted node learns here where its serial numbers left off.
        self.serial = self.serial.max(packet.seen);
        self.seen = packet.serial;
        self.heard_at = now;
        self.renewed_at = now;
        match (packet.body, &mut self.fetched) {
            (Body::Note(note, asked), _) => {
                self.heard = Some(*note);
                self.asked = asked;
            }
            (Body::Piece(place, piece), Some((head, bytes))) if place == (*head, bytes.len()) => {
                bytes.extend(piece);
            }
            _ => {}
        }
        true
    }

    pub fn is_silent(&self, now: Duration) -> bool {
        passed(self.heard_at, SILENCE, now)
    }

    /// The whole of a text. If its head is missing, this starts to fetch it.
    pub fn complete(&mut self, text: &Text) -> Option<Vec<u8>> {
        let Some(head) = text.head else {
            self.fetched = None;
            return Some(text.tail.clone());
        };
        match &self.fetched {
            Some((known, bytes)) if *known == head && bytes.len() < head.length => {}
            Some((_, bytes)) if Head::of(bytes) == head => {
                return Some([&bytes[..], &text.tail].concat());
            }
            _ => self.fetched = (head.length <= MAX_STATE_BYTES).then(|| (head, Vec::new())),
        }
        None
    }

    /// The packets that are due. `json` finds the own state that has a head.
    pub fn poll<'a>(
        &mut self,
        note: Note,
        json: impl Fn(Head) -> Option<&'a [u8]>,
        random: &mut Random,
        now: Duration,
    ) -> Vec<Packet> {
        if passed(self.renewed_at, SILENCE, now) {
            self.draw_tickets(random, now);
            self.seen = 0;
            self.renewed_at = now;
        } else if passed(self.drawn_at, TICKET_LIFE, now) {
            self.tickets = [random.word(), self.tickets[0]];
            self.drawn_at = now;
        }
        let mut packets = Vec::new();
        if let Some(ticket) = self.stranger.take() {
            packets.push(Packet { echo: ticket, ..self.packet(Body::Hello) });
        }
        if let Some(place @ (head, offset)) = self.asked.take()
            && let Some(rest) = json(head).and_then(|json| json.get(offset..head.length))
        {
            let piece = rest[..rest.len().min(PIECE_BYTES)].to_vec();
            packets.push(self.packet(Body::Piece(place, piece)));
        }
        let missing = self.fetched.as_ref().filter(|(head, bytes)| bytes.len() < head.length);
        let news = (note, missing.map(|(head, bytes)| (*head, bytes.len())));
        self.pause = self.pause.clamp(RETRY, HEARTBEAT);
        let is_new = self.told.as_ref() != Some(&news);
        if is_new || passed(self.sent_at, self.pause, now) {
            self.pause = if is_new { RETRY } else { HEARTBEAT.min(2 * self.pause) };
            packets.push(self.packet(Body::Note(news.0.clone().into(), news.1)));
            self.told = Some(news);
            self.sent_at = now;
        }
        packets
    }

    pub fn deadline(&self) -> Duration {
        self.sent_at + self.pause
    }

    pub fn packet(&mut self, body: Body) -> Packet {
        self.serial = self.serial.wrapping_add(1);
        let Self { incarnation, tickets, echo, serial, seen, .. } = *self;
        Packet { incarnation, tickets, echo, serial, seen, body }
    }

    /// No packet that has been made so far is accepted afterward.
    fn draw_tickets(&mut self, random: &mut Random, now: Duration) {
        self.tickets = [random.word(); 2];
        self.drawn_at = now;
        self.told = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Phase;

    fn hello(incarnation: u64, echo: u64, serial: u64) -> Packet {
        Packet { incarnation, tickets: [1; 2], echo, serial, seen: 0, body: Body::Hello }
    }

    #[test]
    fn an_old_packet_is_stale_whatever_its_serial_number() {
        let random = &mut Random::new(0, 0);
        let mut link = Link::new(random, Duration::ZERO);
        let first = link.tickets[0];
        let note = Note {
            epoch: 0,
            phase: Phase::Open,
            ready: false,
            round: 0,
            state: Text::new(b"[]"),
            before: None,
            tally: None,
            verdict: None,
            silent: None,
            holder: None,
        };
        for second in 1..=8 {
            let now = Duration::from_secs(second);
            assert!(link.receive(hello(0, link.tickets[0], 2 * second), random, now));
            link.poll(note.clone(), |_| None, random, now);
            assert_eq!(link.receive(hello(0, first, 2 * second + 1), random, now), second < 8);
        }
    }

    #[test]
    fn a_packet_from_before_a_restart_does_not_follow_one_from_after() {
        let random = &mut Random::new(0, 0);
        let now = Duration::ZERO;
        let mut link = Link::new(random, now);
        assert!(link.receive(hello(7, link.tickets[0], 1), random, now));
        let delayed = hello(7, link.tickets[0], 9);
        assert!(link.receive(hello(8, link.tickets[0], 2), random, now));
        assert!(!link.receive(delayed, random, now));
    }
}
