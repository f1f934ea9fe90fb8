//! Functions of a neighborhood, as tables.

use restab_core::Reach;

use crate::{
    code::{LANES, Lanes},
    model::{Digit, Model},
};

/// The processes that an expression reads, as the digits of a table index.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Window {
    /// Each process with its stride. The last one varies fastest.
    pub slots: Vec<(u32, u32)>,
    /// Saturates, and then the strides mean nothing.
    pub entries: u32,
}

impl Window {
    /// Without a reach, the window is the whole network.
    pub fn new(model: &Model, reach: Option<Reach>, p: usize) -> Self {
        let everyone = || (0..model.processes()).collect();
        Self::over(model, reach.map_or_else(everyone, |reach| reach.around(model.network, p)))
    }

    pub fn over(model: &Model, processes: Vec<usize>) -> Self {
        let mut entries = 1u32;
        let mut slots: Vec<_> = (processes.into_iter().rev())
            .map(|q| {
                let stride = entries;
                entries = entries.saturating_mul(model.sizes[q]);
                (q as u32, stride)
            })
            .collect();
        slots.reverse();
        Self { slots, entries }
    }

    pub fn processes(&self) -> impl Iterator<Item = usize> + Clone {
        self.slots.iter().map(|slot| slot.0 as usize)
    }

    #[inline(always)]
    pub fn index(&self, digits: &[Digit]) -> usize {
        let part = |&(q, stride): &(u32, u32)| digits[q as usize] * stride;
        (match &self.slots[..] {
            [a] => part(a),
            [a, b] => part(a) + part(b),
            [a, b, c] => part(a) + part(b) + part(c),
            slots => slots.iter().map(part).sum(),
        }) as usize
    }

    /// Writes the digits of an entry into a configuration.
    pub fn place(&self, mut index: u32, digits: &mut [Digit]) {
        for &(q, stride) in &self.slots {
            digits[q as usize] = index / stride;
            index %= stride;
        }
    }
}

/// One function, for each process over its own window.
///
/// Zero marks an entry that is not filled, so untouched pages cost nothing.
pub(crate) struct Table {
    /// Each with where its entries begin. Those that are too large are empty, and share an entry that is never filled.
    windows: Vec<(Window, u32)>,
    /// For each block of processes: where their entries begin, and then the stride of each digit.
    strides: Vec<Lanes<u32>>,
    entries: Vec<u32>,
}

impl Table {
    /// Without a reach, only process 0 has a value, and it is never kept.
    pub fn new(model: &Model, reach: Option<Reach>, room: &mut usize) -> Self {
        let n = model.processes();
        let owners = if reach.is_some() { n } else { 1 };
        let mut strides = vec![Lanes::ZERO; owners.div_ceil(LANES) * (n + 1)];
        let mut used = 1;
        let mut place = |p: usize| {
            let window = Window::new(model, reach, p);
            let size = window.entries as usize;
            // Few entries over the whole network are ever asked for twice.
            if reach.is_none() || size > *room || size > 1 << 16 && window.slots.len() == n {
                return (Window::over(model, Vec::new()), 0);
            }
            let block = &mut strides[p / LANES * (n + 1)..];
            block[0].0[p % LANES] = used;
            window
                .slots
                .iter()
                .for_each(|&(q, stride)| block[q as usize + 1].0[p % LANES] = stride);
            *room -= size;
            used += window.entries;
            (window, block[0].0[p % LANES])
        };
        let windows = (0..owners).map(&mut place).collect();
        Self { windows, strides, entries: vec![0; used as usize] }
    }

    pub fn owners(&self) -> usize {
        self.windows.len()
    }

    /// Whether the entries of a process are kept.
    #[inline(always)]
    pub fn has(&self, p: usize) -> bool {
        self.windows[p].1 != 0
    }

    #[inline(always)]
    pub fn get(&self, p: usize, digits: &[Digit]) -> u32 {
        let (window, first) = &self.windows[p];
        self.entries[*first as usize + window.index(digits)]
    }

    pub fn set(&mut self, p: usize, digits: &[Digit], entry: u32) {
        if let (window, first @ 1..) = &self.windows[p] {
            self.entries[*first as usize + window.index(digits)] = entry;
        }
    }

    /// Visits the entry of each process. The indices are worked out a vector at a time.
    #[inline(always)]
    pub fn each(&self, digits: &[Digit], mut visit: impl FnMut(u32, u32)) {
        let mut strides = &self.strides[..];
        let mut p = 0;
        let entries = &self.entries[..];
        while let Some(([first, own @ ..], rest)) = strides.split_at_checked(digits.len() + 1) {
            let mut indices = *first;
            for (&stride, &digit) in own.iter().zip(digits) {
                indices = indices.zip(stride, |index, stride| index + stride * digit);
            }
            for &index in &indices.0[..LANES.min(self.windows.len() - p as usize)] {
                visit(p, entries[index as usize]);
                p += 1;
            }
            strides = rest;
        }
    }
}
