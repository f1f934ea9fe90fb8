//! The choices of a daemon that picks sets of processes.

use restab_core::{Daemon, Limit};

use super::{
    Code, Lanes, Mover, Sink, Space, Stepper,
    step::{leader, replace},
};
use crate::{
    model::Digit,
    shapes::{SURE, ShapeId},
    tables::Tables,
};

/// Of one configuration.
const MAX_TRANSITIONS: f64 = (1u64 << 30) as f64;

/// A set of movers that later ones may join.
struct Frame {
    /// The movers that are still to be tried as the next.
    next: u32,
    end: u32,
    shape: ShapeId,
}

pub(super) struct Sets<C> {
    frames: Vec<Frame>,
    /// The movers that draw, each with the outcome that it shows, and the images up to each.
    wheels: Vec<(Mover, usize)>,
    turned: Vec<Lanes<C>>,
}

impl<C> Default for Sets<C> {
    fn default() -> Self {
        Self { frames: Vec::new(), wheels: Vec::new(), turned: Vec::new() }
    }
}

impl<C: Code> Stepper<'_, C> {
    /// Upper bounds on the choices and on the transitions of the gathered movers.
    pub fn fanout(&self, space: &Space<C>) -> (f64, f64) {
        let count = |weight: fn(&Mover) -> f64| {
            let by_process = self.movers.chunk_by(|a, b| a.process == b.process);
            let heads = by_process.filter(|own| leader(&self.leaders, own[0].process).is_none());
            let ways = heads.map(|own| {
                let (p, ways) = (own[0].process as usize, own.iter().map(weight).sum::<f64>());
                let next =
                    |&p: &usize| self.leaders.iter().position(|&leader| leader == Some(p as u32));
                let prefixes =
                    std::iter::successors(Some(p), next).zip(1..).map(|twin| ways.powi(twin.1));
                match space.daemon {
                    daemon if daemon.is_central() => (p, ways),
                    Daemon::Synchronous => (p, prefixes.fold(0.0, f64::max)),
                    _ => (p, prefixes.sum()),
                }
            });
            // The sets so far that lack the last process, and those that have it.
            let (mut without, mut with, mut last) = (1.0, 0.0, None);
            for (p, ways) in ways {
                let excludes = |q| {
                    space.daemon == Daemon::LocallyCentral
                        && space.model.network.port(p, q).is_some()
                };
                (without, with) = match space.daemon {
                    daemon if daemon.is_central() => (without, with + ways),
                    Daemon::Synchronous => (1.0, ways * if last.is_some() { with } else { 1.0 }),
                    _ => (
                        without + with,
                        ways * (without + if last.is_some_and(excludes) { 0.0 } else { with }),
                    ),
                };
                last = Some(p);
            }
            without + with - 1.0
        };
        (count(|_| 1.0), count(|mover| mover.offer.len.into()))
    }

    /// Walks the tree of sets in which each set adds one mover to its parent.
    #[inline(always)]
    pub(super) fn expand_sets<S: Sink<C>>(&mut self, space: &Space<C>, sink: &mut S) {
        let Self {
            tables,
            digits,
            movers,
            leaders,
            images,
            sets: Sets { frames, wheels, turned },
            ..
        } = self;
        let blocks = space.blocks;
        images.resize((digits.len() + 1) * blocks, Lanes::ZERO);
        space.write_images(digits, &mut images[..blocks]);
        let (all, movers, digits) = (movers.len() as u32, &movers[..], &digits[..]);
        let row = |p: usize, digit: Digit| &space.images[p][digit as usize * blocks..][..blocks];
        // Where the movers of the later processes begin.
        let later =
            |at: u32| at + movers[at as usize].offer.actions - movers[at as usize].offer.action;
        let (everyone, apart) =
            (space.daemon == Daemon::Synchronous, space.daemon == Daemon::LocallyCentral);
        let open =
            |next: u32, shape| Frame { next, end: if everyone { later(next) } else { all }, shape };
        let taken = |frame: &Frame| movers[frame.next as usize - 1];
        frames.clear();
        frames.extend((all > 0).then(|| open(0, SURE)));
        while let Some(frame) = frames.last_mut() {
            if frame.next == frame.end {
                frames.pop();
                continue;
            }
            let onward = later(frame.next);
            frame.next += 1;
            let (mover, before, depth) = (taken(frame), frame.shape, frames.len());
            let p = mover.process as usize;
            let adjacent =
                |frame| space.model.network.port(p, taken(frame).process as usize).is_some();
            let lacks = |twin| frames.iter().all(|frame| taken(frame).process != twin);
            if apart && frames[..depth - 1].iter().any(adjacent)
                || leader(leaders, mover.process).is_some_and(lacks)
            {
                continue;
            }
            let shape =
                if S::WANTS_OUTCOMES { tables.product(before, mover.offer.shape) } else { SURE };
            let (parent, own) = images[(depth - 1) * blocks..][..2 * blocks].split_at_mut(blocks);
            let first = row(p, tables.outcomes(mover.offer)[0]);
            let (code, least) =
                replace(parent, row(p, digits[p]), first, |block, image| own[block] = image);
            if !everyone || onward == all {
                sink.choice(frames.iter().map(taken), shape);
                sink.outcome(code, least);
                if shape != SURE {
                    wheels.clear();
                    for mover in frames.iter().map(taken) {
                        if mover.offer.len > 1 {
                            wheels.push((mover, 0));
                        }
                    }
                    turn(space, tables, own, wheels, turned, sink);
                }
            }
            if onward < all {
                frames.push(open(onward, shape));
            }
        }
    }

    /// A single configuration can have more successors than there is memory.
    pub(super) fn make_room<S: Sink<C>>(&self, space: &Space<C>) -> Result<(), Limit> {
        if self.movers.iter().map(|mover| mover.offer.len.ilog2() + 2).sum::<u32>() < 24 {
            return Ok(());
        }
        let ((choices, outcomes), bytes) = (self.fanout(space), S::BYTES);
        match if S::WANTS_OUTCOMES { outcomes } else { choices } {
            transitions if transitions > MAX_TRANSITIONS => Err(Limit::TooLarge(format!(
                "a single configuration has {transitions:.1e} successors"
            ))),
            transitions if transitions as usize * bytes < 1 << 20 => Ok(()),
            transitions => space.budget.reserve(transitions as usize * bytes),
        }
    }
}

/// Sends the outcomes after the first, as an odometer shows them.
#[inline(always)]
fn turn<C: Code>(
    space: &Space<C>,
    tables: &Tables,
    first: &[Lanes<C>],
    wheels: &mut [(Mover, usize)],
    turned: &mut Vec<Lanes<C>>,
    sink: &mut impl Sink<C>,
) {
    let blocks = first.len();
    turned.clear();
    for _ in 0..wheels.len() {
        for &image in first {
            turned.push(image);
        }
    }
    while let Some(at) =
        wheels.iter().rposition(|(mover, shown)| shown + 1 < mover.offer.len as usize)
    {
        let (mover, shown) = wheels[at];
        let (p, outcomes) = (mover.process as usize, tables.outcomes(mover.offer));
        let (own, later) = turned[at * blocks..].split_at_mut(blocks);
        let row = |digit: Digit| &space.images[p][digit as usize * blocks..][..blocks];
        let (old, new) = (row(outcomes[shown]), row(outcomes[shown + 1]));
        let mut least = Lanes::MAX;
        for ((image, &old), &new) in own.iter_mut().zip(old).zip(new) {
            *image = image.zip(old, C::minus).zip(new, C::plus);
            least = least.zip(*image, C::min);
        }
        sink.outcome(own[0].0[0], least.least());
        wheels[at].1 += 1;
        for (wheel, images) in wheels[at + 1..].iter_mut().zip(later.chunks_mut(blocks)) {
            wheel.1 = 0;
            images.iter_mut().zip(&*own).for_each(|(image, own)| *image = *own);
        }
    }
}
