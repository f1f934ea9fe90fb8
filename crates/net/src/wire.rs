//! Datagrams: a packet in postcard's encoding, then its keyed BLAKE3 hash.

use blake3::{Hash, OUT_LEN};
use serde::{Deserialize, Serialize};

use crate::{
    Phase,
    convergecast::{Tally, Verdict},
};

/// With UDP and IPv6 headers, this is the size that every IPv6 link carries.
pub const MAX_DATAGRAM: usize = 1232;

/// Of one state as JSON.
pub const MAX_STATE_BYTES: usize = 16 << 20;

pub(crate) const PIECE_BYTES: usize = 1024;

/// A tail is shorter than two of these.
const BLOCK_BYTES: usize = 180;

/// What a cluster signs with. Nodes that differ in secret, setting or protocol share no key.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// `setting` stands for everything that the nodes must agree on.
    pub fn new(secret: &[u8; 32], setting: &str) -> Self {
        Self(blake3::derive_key("restab datagram 2", &[secret, setting.as_bytes()].concat()))
    }

    /// What stands for a node of this cluster, and gives nothing of the key away.
    pub(crate) fn name(&self, process: usize) -> Hash {
        let key = blake3::derive_key("restab node name 1", &self.0);
        blake3::keyed_hash(&key, &(process as u64).to_le_bytes())
    }

    pub(crate) fn seal(&self, ends: [usize; 2], packet: &Packet) -> Vec<u8> {
        let mut datagram = postcard::to_stdvec(&(ends, packet)).expect("it is plain data");
        datagram.extend(blake3::keyed_hash(&self.0, &datagram).as_bytes());
        datagram
    }

    /// The sender, the receiver and the packet. Nothing is parsed before it is authentic.
    pub(crate) fn open(&self, datagram: &[u8]) -> Option<([usize; 2], Packet)> {
        let (signed, tag) = datagram.split_last_chunk::<OUT_LEN>()?;
        // Hashes compare in constant time.
        let authentic = blake3::keyed_hash(&self.0, signed) == Hash::from_bytes(*tag);
        authentic.then(|| postcard::from_bytes(signed).ok())?
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Packet {
    /// Drawn when the sender started.
    pub incarnation: u64,
    /// The one that the sender wants to see echoed, and the one that it still honors.
    pub tickets: [u64; 2],
    /// The receiver's ticket, which shows that the packet was made after that was drawn.
    pub echo: u64,
    pub serial: u64,
    /// The last serial number that the sender accepted.
    pub seen: u64,
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Body {
    Hello,
    /// With the piece that the sender wants next.
    Note(Box<Note>, Option<Place>),
    Piece(Place, Vec<u8>),
}

/// What a node says of itself. Its rounds and states stay true however late it arrives.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub epoch: u64,
    pub phase: Phase,
    /// Whether the sender's subtree is ready for the epoch to open.
    pub ready: bool,
    pub round: u64,
    pub state: Text,
    /// The state in the round before, if that differs.
    pub before: Option<Text>,
    /// For the parent only.
    pub tally: Option<Tally>,
    /// For children only.
    pub verdict: Option<Verdict>,
    pub silent: Option<Report>,
    pub holder: Option<Report>,
}

/// Of a node that holds up the others. The nearest is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Report {
    pub hops: usize,
    pub node: usize,
    /// Of a process that holds the lock there.
    pub pid: Option<u32>,
}

/// A state as JSON. The receiver fetches the head of a long one, unless it has that already.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Text {
    pub head: Option<Head>,
    pub tail: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub digest: [u8; 16],
    pub length: usize,
}

/// A head, and an offset in it.
pub(crate) type Place = (Head, usize);

impl Head {
    pub fn of(bytes: &[u8]) -> Self {
        let digest = *blake3::hash(bytes).as_bytes().first_chunk().expect("a hash is longer");
        Self { digest, length: bytes.len() }
    }
}

impl Text {
    /// Cuts at a whole block, so that a change in the last variables mostly keeps the head.
    pub fn new(json: &[u8]) -> Self {
        let cut = (json.len() / BLOCK_BYTES).saturating_sub(1) * BLOCK_BYTES;
        let (head, tail) = json.split_at(cut);
        Self { head: (cut > 0).then(|| Head::of(head)), tail: tail.to_vec() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convergecast::MAX_TERMS;

    #[test]
    fn the_longest_packets_fit_a_datagram() {
        let most = u64::MAX;
        let node = u32::MAX as usize;
        let report = Report { hops: node, node, pid: Some(u32::MAX) };
        let head = Head { digest: [0; 16], length: MAX_STATE_BYTES };
        let text = Text { head: Some(head), tail: vec![0; 2 * BLOCK_BYTES - 1] };
        let note = Note {
            epoch: most,
            phase: Phase::Open,
            ready: true,
            round: most,
            state: text.clone(),
            before: Some(text),
            tally: Some(Tally { enabled: true, totals: vec![Some(i128::MIN); MAX_TERMS] }),
            verdict: Some(Verdict::Recovering),
            silent: Some(report),
            holder: Some(report),
        };
        let place = (head, MAX_STATE_BYTES);
        for body in [Body::Note(note.into(), Some(place)), Body::Piece(place, vec![0; PIECE_BYTES])]
        {
            let packet = Packet {
                incarnation: most,
                tickets: [most; 2],
                echo: most,
                serial: most,
                seen: most,
                body,
            };
            assert!(Key([0; 32]).seal([node; 2], &packet).len() <= MAX_DATAGRAM);
        }
    }
}
