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
            tickets: [random.word(); 2],
            heard_at: now,
            drawn_at: now,
            renewed_at: now,
            ..Self::default()
        }
    }

    /// Tells whether the packet was fresh. A stale one earns a greeting at most.
    pub fn receive(&mut self, packet: Packet, now: Duration) -> bool {
        if !self.tickets.contains(&packet.echo) {
            self.stranger = Some(packet.tickets[0]);
            return false;
        }
        if packet.serial <= self.seen {
            return false;
        }
        if !packet.tickets.contains(&self.echo) {
            self.told = None;
        }
        self.echo = packet.tickets[0];
        // A restarted node learns here where its serial numbers left off.
        self.serial = self.serial.max(packet.seen);
        (self.seen, self.heard_at, self.renewed_at) = (packet.serial, now, now);
        match (packet.body, &mut self.fetched) {
            (Body::Note(note, asked), _) => (self.heard, self.asked) = (Some(*note), asked),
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
            (self.tickets, self.seen, self.told) = ([random.word(); 2], 0, None);
            (self.drawn_at, self.renewed_at) = (now, now);
        } else if passed(self.drawn_at, TICKET_LIFE, now) {
            (self.tickets, self.drawn_at) = ([random.word(), self.tickets[0]], now);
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
            (self.told, self.sent_at) = (Some(news), now);
        }
        packets
    }

    pub fn deadline(&self) -> Duration {
        self.sent_at + self.pause
    }

    pub fn packet(&mut self, body: Body) -> Packet {
        self.serial = self.serial.wrapping_add(1);
        let Self { tickets, echo, serial, seen, .. } = *self;
        Packet { tickets, echo, serial, seen, body }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_packet_is_stale_whatever_its_serial_number() {
        let random = &mut Random::new(0, 0);
        let mut link = Link::new(random, Duration::ZERO);
        let (state, first) = (Text::new(b"[]"), link.tickets[0]);
        let (before, tally, verdict, silent) = (None, None, None, None);
        let note = Note { epoch: 0, round: 0, state, before, tally, verdict, silent };
        let hello =
            |echo, serial| Packet { tickets: [1; 2], echo, serial, seen: 0, body: Body::Hello };
        for second in 1..=8 {
            let now = Duration::from_secs(second);
            assert!(link.receive(hello(link.tickets[0], 2 * second), now));
            link.poll(note.clone(), |_| None, random, now);
            assert_eq!(link.receive(hello(first, 2 * second + 1), now), second < 8);
        }
    }
}
