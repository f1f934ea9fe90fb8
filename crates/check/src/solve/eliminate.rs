//! Solves a chain by removing its states one after another.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    chain::Chain,
    real::{Precision, Real},
};
use crate::{Error, budget::Budget};

impl<R: Real> Chain<R> {
    /// Removes one state after another, those with the fewest edges first, unless that takes more
    /// than `work` updates. This is the method of Grassmann, Taksar and Heyman, which only adds,
    /// multiplies and divides.
    pub(super) fn eliminate(
        &self,
        values: &mut [R],
        mut work: usize,
        precision: Precision,
        budget: &Budget,
    ) -> Result<bool, Error> {
        let entry_bytes = 2 * (precision.bytes() + 12);
        let mut entries = self.columns.len() + 2 * values.len();
        if budget.reserve(entry_bytes * entries).is_err() {
            return Ok(false);
        }
        let mut rows: Vec<_> = (0..values.len()).map(|state| self.row(state)).collect();
        // A state stays in these lists after it is removed, and `degrees` counts the others.
        let mut sources = vec![Vec::new(); values.len()];
        for (state, row) in rows.iter().enumerate() {
            row.entries.iter().for_each(|entry| sources[entry.0 as usize].push(state));
        }
        let mut degrees: Vec<_> = sources.iter().map(Vec::len).collect();
        let mut queue: BinaryHeap<_> = (0..values.len()).map(|state| Reverse((0, state))).collect();
        let mut removed = Vec::new();
        let mut spare = Vec::new();
        while let Some(Reverse((promised, state))) = queue.pop() {
            let fill = rows[state].entries.len() * degrees[state];
            if fill > promised {
                queue.push(Reverse((fill, state)));
                continue;
            }
            budget.watch.check()?;
            entries += fill;
            // Later states are hardly ever cheaper, so give up as soon as the rest cannot fit.
            let too_long = fill * (queue.len() / 4 + 1) > work;
            if too_long
                || entries > 1 << 16
                    && budget.reserve(entry_bytes * std::mem::take(&mut entries)).is_err()
            {
                return Ok(false);
            }
            let pivot = std::mem::replace(&mut rows[state], Row::empty()).normalized();
            pivot.entries.iter().for_each(|entry| degrees[entry.0 as usize] -= 1);
            for source in std::mem::take(&mut sources[state]) {
                work = work.saturating_sub(rows[source].entries.len());
                rows[source].substitute(source as u32, state as u32, &pivot, &mut spare, |next| {
                    sources[next as usize].push(source);
                    degrees[next as usize] += 1;
                });
            }
            removed.push((state, pivot));
        }
        for (state, row) in removed.into_iter().rev() {
            let terms =
                row.entries.into_iter().map(|(next, chance)| chance * &values[next as usize]);
            values[state] = terms.fold(row.constant, |sum, term| sum + &term);
        }
        Ok(true)
    }

    fn row(&self, state: usize) -> Row<R> {
        let range = self.ends[state]..self.ends[state + 1];
        let mut entries: Vec<_> =
            range.map(|at| (self.columns[at], self.probabilities[at].clone())).collect();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = kept.1.clone() + &next.1;
            }
            next.0 == kept.0
        });
        Row { entries, constant: self.constants[state].clone(), exit: self.exits[state].clone() }
    }
}

/// One equation during elimination, with its entries sorted by column.
struct Row<R> {
    entries: Vec<(u32, R)>,
    constant: R,
    exit: R,
}

impl<R: Real> Row<R> {
    fn empty() -> Self {
        Self { entries: Vec::new(), constant: R::ZERO, exit: R::ZERO }
    }

    /// Divides out the self-loops that substitution dropped.
    fn normalized(mut self) -> Self {
        let onward = self.entries.iter().fold(self.exit.clone(), |sum, entry| sum + &entry.1);
        let parts = self.entries.iter_mut().map(|entry| &mut entry.1);
        parts
            .chain([&mut self.constant, &mut self.exit])
            .for_each(|part| *part = part.over(&onward));
        self
    }

    /// Replaces `state` by its equation in the row of `own`, and reports each new column.
    fn substitute(
        &mut self,
        own: u32,
        state: u32,
        pivot: &Self,
        spare: &mut Vec<(u32, R)>,
        mut filled: impl FnMut(u32),
    ) {
        let Ok(at) = self.entries.binary_search_by_key(&state, |entry| entry.0) else { return };
        let weight = self.entries.remove(at).1;
        self.constant = weight.clone() * &pivot.constant + &self.constant;
        self.exit = weight.clone() * &pivot.exit + &self.exit;
        std::mem::swap(&mut self.entries, spare);
        let mut old = spare.drain(..).peekable();
        for (column, chance) in pivot.entries.iter().filter(|entry| entry.0 != own) {
            while let Some(entry) = old.next_if(|entry| entry.0 < *column) {
                self.entries.push(entry);
            }
            let added = weight.clone() * chance;
            self.entries.push(match old.next_if(|entry| entry.0 == *column) {
                Some((_, known)) => (*column, added + &known),
                None => {
                    filled(*column);
                    (*column, added)
                }
            });
        }
        self.entries.extend(old);
    }
}
