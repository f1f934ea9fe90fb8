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

/// An earlier set, with one more mover.
#[derive(Clone, Copy)]
struct Set {
    parent: u32,
    mover: u32,
    shape: ShapeId,
}

pub(super) struct Sets<C> {
    /// The empty one is first.
    all: Vec<Set>,
    /// The movers that draw, each with the outcome that it shows, and the images up to each.
    wheels: Vec<(Mover, usize)>,
    turned: Vec<Lanes<C>>,
}

impl<C> Default for Sets<C> {
    fn default() -> Self {
        Self { all: Vec::new(), wheels: Vec::new(), turned: Vec::new() }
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

    /// Each process in turn joins all the sets so far, which takes one addition for each.
    #[inline(always)]
    pub(super) fn expand_sets<S: Sink<C>>(
        &mut self,
        space: &Space<C>,
        blocks: usize,
        sink: &mut S,
    ) {
        let Self {
            tables,
            digits,
            movers,
            leaders,
            images,
            sets: Sets { all, wheels, turned },
            ..
        } = self;
        let (everyone, apart) =
            (space.daemon == Daemon::Synchronous, space.daemon == Daemon::LocallyCentral);
        let (mut parents, mut count, movers) = (0..0, 1, &movers[..]);
        for (at, &Mover { process, offer }) in (0..).zip(movers) {
            if offer.action == 0 {
                parents = if everyone { parents.end..count } else { 0..count };
            }
            let room = count + parents.len();
            if all.len() < room || images.len() < room * blocks {
                all.resize(room, Set { parent: 0, mover: 0, shape: SURE });
                images.resize(room * blocks, Lanes::ZERO);
            }
            let (all, images) = (&mut all[..room], &mut images[..room * blocks]);
            if at == 0 {
                space.write_images(digits, &mut images[..blocks]);
            }
            let (p, twin) = (process as usize, leader(leaders, process));
            let row = |digit: Digit| &space.images[p][digit as usize * blocks..][..blocks];
            let (old, new) = (row(digits[p]), row(tables.outcomes(offer)[0]));
            let is_choice = !everyone || process == movers[movers.len() - 1].process;
            for parent in parents.clone() {
                let adjacent =
                    |other: Mover| space.model.network.port(p, other.process as usize).is_some();
                let lacks = |twin| members(all, movers, parent).all(|other| other.process != twin);
                if apart && members(all, movers, parent).any(adjacent) || twin.is_some_and(lacks) {
                    continue;
                }
                let shape = if S::WANTS_OUTCOMES {
                    tables.product(all[parent].shape, offer.shape)
                } else {
                    SURE
                };
                all[count] = Set { parent: parent as u32, mover: at, shape };
                let (before, own) = images[..(count + 1) * blocks].split_at_mut(count * blocks);
                let (code, least) =
                    replace(&before[parent * blocks..], old, new, |block, image| {
                        own[block] = image
                    });
                if is_choice {
                    sink.choice(members(all, movers, count), shape);
                    sink.outcome(code, least);
                    if shape != SURE {
                        wheels.clear();
                        for mover in members(all, movers, count) {
                            if mover.offer.len > 1 {
                                wheels.push((mover, 0));
                            }
                        }
                        wheels.reverse();
                        turn(space, tables, own, wheels, turned, sink);
                    }
                }
                count += 1;
            }
        }
    }

    /// A single configuration can have more successors than there is memory.
    pub(super) fn make_room<S: Sink<C>>(&self, space: &Space<C>) -> Result<(), Limit> {
        if self.movers.iter().map(|mover| mover.offer.len.ilog2() + 2).sum::<u32>() < 24 {
            return Ok(());
        }
        let (choices, outcomes) = self.fanout(space);
        let own = choices * (size_of::<Set>() + space.blocks * size_of::<Lanes<C>>()) as f64;
        match if S::WANTS_OUTCOMES { outcomes } else { choices } {
            transitions if transitions > MAX_TRANSITIONS => Err(Limit::TooLarge(format!(
                "a single configuration has {transitions:.1e} successors"
            ))),
            transitions => match (own + transitions * S::BYTES as f64) as usize {
                ..0x10_0000 => Ok(()),
                bytes => space.budget.reserve(bytes),
            },
        }
    }
}

/// From the last process to the first.
#[inline(always)]
fn members(all: &[Set], movers: &[Mover], mut set: usize) -> impl Iterator<Item = Mover> + Clone {
    std::iter::from_fn(move || {
        let Set { parent, mover, .. } = *all.get(set).filter(|_| set != 0)?;
        set = parent as usize;
        Some(movers[mover as usize])
    })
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
