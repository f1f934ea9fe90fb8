//! The results of pieces, each once and in order, however they come back.

use std::{collections::HashMap, iter::Fuse};

use restab_core::Watch;

use super::{Piece, Workers};
use crate::Error;

/// So many pieces may be out even with few workers, since a long queue is what makes a cluster grow.
const QUEUE: usize = 1024;

/// Each piece holds its network, which may be large.
const MAX_BYTES_OUT: usize = 1 << 28;

type Pieces<'a, P> = Box<dyn Iterator<Item = Result<P, Error>> + 'a>;

pub struct Parts<'a, P: Piece> {
    pieces: Fuse<Pieces<'a, P>>,
    workers: Option<&'a dyn Workers>,
    taken: usize,
    given: usize,
    /// The length of each piece that has no reply yet, and their sum.
    out: HashMap<usize, usize>,
    bytes_out: usize,
    /// Replies that came before their turn. An error waits too, so that the first one is reported.
    early: HashMap<usize, Result<P::Part, Error>>,
}

impl<'a, P: Piece> Parts<'a, P> {
    pub fn new(
        pieces: impl Iterator<Item = Result<P, Error>> + 'a,
        workers: Option<&'a dyn Workers>,
    ) -> Self {
        let pieces = (Box::new(pieces) as Pieces<P>).fuse();
        let (out, early) = Default::default();
        Self { pieces, workers, taken: 0, given: 0, out, bytes_out: 0, early }
    }

    pub fn next(&mut self, watch: &Watch) -> Result<Option<P::Part>, Error> {
        self.next_with(watch, |_| Ok(()))
    }

    /// `arrived` sees each part as soon as it is known, which may be long before its turn.
    pub fn next_with(
        &mut self,
        watch: &Watch,
        mut arrived: impl FnMut(&P::Part) -> Result<(), Error>,
    ) -> Result<Option<P::Part>, Error> {
        watch.check()?;
        let Some(workers) = self.workers else {
            let part = self.pieces.next().map(|piece| piece?.run(watch)).transpose()?;
            return part.iter().try_for_each(arrived).map(|()| part);
        };
        loop {
            if let Some(part) = self.early.remove(&self.given) {
                self.given += 1;
                return part.map(Some);
            }
            self.send(workers, watch)?;
            if self.out.is_empty() && self.early.is_empty() {
                return Ok(None);
            }
            if self.early.contains_key(&self.given) {
                continue;
            }
            let (number, reply) = workers.receive()?;
            if let Some(length) = self.out.remove(&number) {
                self.bytes_out -= length;
                let part = P::decode(&reply);
                part.iter().try_for_each(&mut arrived)?;
                self.early.insert(number, part);
            }
        }
    }

    fn send(&mut self, workers: &dyn Workers, watch: &Watch) -> Result<(), Error> {
        let width = workers.width().max(1);
        while self.out.len() < width
            || self.out.len() < QUEUE.max(4 * width) && self.bytes_out < MAX_BYTES_OUT
        {
            watch.check()?;
            match self.pieces.next() {
                None => break,
                Some(Err(error)) => _ = self.early.insert(self.taken, Err(error)),
                Some(Ok(piece)) => {
                    let message = piece.message();
                    self.bytes_out += message.len();
                    self.out.insert(self.taken, message.len());
                    workers.submit(self.taken, message)?;
                }
            }
            self.taken += 1;
        }
        Ok(watch.check()?)
    }
}
