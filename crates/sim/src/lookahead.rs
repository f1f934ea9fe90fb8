//! A uniform enabled process, drawn some steps before it is needed.
//!
//! On a large network, a central step is a chain of cache misses. Drawing places in the list of the
//! enabled in advance lets each link of the chain be fetched while earlier steps are made. The
//! places are uniform below a bound that is never less than the length of the list, and one past
//! its end is passed over, so the choice stays exactly uniform.

use prefetch_index::prefetch_index;
use restab_core::Algorithm;
use restab_graph::Random;

use crate::system::System;

/// Smaller networks fit the cache.
const SMALLEST: usize = 1 << 14;
const DEPTH: usize = 16;

#[derive(Clone)]
pub(crate) struct Lookahead {
    places: [u32; DEPTH],
    next: usize,
    bound: usize,
}

impl Lookahead {
    pub fn new(processes: usize) -> Option<Self> {
        (processes >= SMALLEST).then_some(Self { places: [0; DEPTH], next: 0, bound: 0 })
    }

    #[inline]
    pub fn pick<A: Algorithm>(&mut self, system: &System<A>, random: &mut Random) -> usize {
        let enabled = &system.enabled;
        let network = system.network;
        if enabled.len() < 4 * DEPTH {
            return system.any_enabled(random);
        }
        if enabled.len() > self.bound || 8 * enabled.len() < 7 * self.bound {
            self.bound = enabled.len() + enabled.len() / 16;
            self.places = self.places.map(|_| random.index(self.bound) as u32);
        }
        let (offsets, links) = network.adjacency();
        let prefetch_row = |p: usize| match network.common_degree() {
            Some(degree) => prefetch_index(links, p * degree),
            None => prefetch_index(offsets, p),
        };
        let few_neighbors = |p: usize| network.neighbors(p).iter().take(8).map(|&q| q as usize);
        loop {
            let fresh = random.index(self.bound);
            let place = std::mem::replace(&mut self.places[self.next], fresh as u32);
            self.next = (self.next + 1) % DEPTH;
            let coming = |steps: usize| {
                enabled.get(self.places[(self.next + steps) % DEPTH] as usize).map(|&p| p as usize)
            };
            prefetch_index(enabled, fresh);
            if let Some(p) = coming(11) {
                system.prefetch(p);
                prefetch_row(p);
            }
            for q in coming(7).into_iter().flat_map(few_neighbors) {
                system.prefetch(q);
                prefetch_row(q);
            }
            for q in coming(3).into_iter().flat_map(few_neighbors) {
                prefetch_index(enabled, system.place(q));
                few_neighbors(q).for_each(|r| prefetch_index(&system.states, r));
            }
            // Whoever is last in the list takes the place of a process that leaves it.
            system.prefetch(enabled[enabled.len() - DEPTH] as usize);
            if let Some(&p) = enabled.get(place as usize) {
                return p as usize;
            }
        }
    }
}
