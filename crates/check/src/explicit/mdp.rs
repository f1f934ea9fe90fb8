use std::{ops::Deref, sync::Arc};

use prefetch_index::prefetch_index;

use crate::{
    Error,
    budget::Budget,
    distributions::{self, Distribution, DistributionId, SURE},
    space::StateId,
};

/// Marks a word of a row that is not a state.
pub(crate) const HEADER: u32 = 1 << 31;

/// The Markov decision process of an instance.
pub(crate) struct Mdp {
    rows: Rows,
    pub distributions: Vec<Distribution>,
    /// The states `0..starts` are initial.
    pub starts: usize,
    pub target: Vec<bool>,
}

/// A row of words for each state.
///
/// A choice with one outcome is just that state. Any other is a header with its distribution, and then
/// its outcomes.
pub(crate) struct Rows {
    offsets: Vec<usize>,
    words: Vec<u32>,
    /// The outcomes of each distribution.
    lengths: Arc<[u32]>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice<'a> {
    /// Where it begins in its row.
    pub at: u32,
    pub distribution: DistributionId,
    pub outcomes: &'a [StateId],
}

impl Choice<'_> {
    /// Where the next begins.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.at + self.outcomes.len() as u32 + u32::from(self.distribution != SURE)
    }

    pub fn write(self, row: &mut Vec<u32>) {
        row.extend((self.distribution != SURE).then_some(HEADER | self.distribution));
        row.extend(self.outcomes);
    }
}

impl Mdp {
    pub fn new(
        offsets: Vec<usize>,
        words: Vec<u32>,
        distributions: Vec<Distribution>,
        starts: usize,
        target: Vec<bool>,
    ) -> Self {
        Self {
            rows: Rows { offsets, words, lengths: distributions::lengths(&distributions).into() },
            distributions,
            starts,
            target,
        }
    }

    /// The same states, with the rows that `write` appends.
    pub fn rebuilt(
        &self,
        distributions: Vec<Distribution>,
        budget: &Budget,
        mut write: impl FnMut(StateId, &mut Vec<u32>),
    ) -> Result<Self, Error> {
        budget.reserve(4 * self.words.len() + 17 * self.states())?;
        let mut offsets = vec![0];
        let mut words = Vec::new();
        for state in 0..self.states() as StateId {
            write(state, &mut words);
            offsets.push(words.len());
        }
        Ok(Self::new(offsets, words, distributions, self.starts, self.target.clone()))
    }

    /// A bound on the roundings that go into the value of one choice. A sum of w terms rounds w
    /// times, and a probability is a weight and a product of at most log2(w) factors.
    /// Without coins, every value is a small whole number.
    pub fn roundings(&self) -> f64 {
        match f64::from(self.lengths.iter().copied().max().unwrap_or(1)) {
            1.0 => 0.0,
            widest => widest + 2.0 * widest.log2() + 8.0,
        }
    }
}

impl Deref for Mdp {
    type Target = Rows;

    fn deref(&self) -> &Rows {
        &self.rows
    }
}

impl Rows {
    pub fn states(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Becomes one choice of each row of `whole`.
    pub fn choose(&mut self, whole: &Self, policy: &[u32]) {
        self.offsets.truncate(1);
        self.words.clear();
        for (state, &at) in (0..).zip(policy) {
            for word in at..whole.choice(state, at).end() {
                self.words.push(whole.row(state)[word as usize]);
            }
            self.offsets.push(self.words.len());
        }
    }

    /// No rows yet, for the same distributions.
    pub fn emptied(&self) -> Self {
        Self { offsets: vec![0], words: Vec::new(), lengths: self.lengths.clone() }
    }

    /// Becomes the rows of some states of `whole`, with their outcomes renumbered.
    #[inline]
    pub fn extract(
        &mut self,
        whole: &Self,
        states: &[StateId],
        mut number: impl FnMut(StateId) -> StateId,
    ) {
        self.offsets.truncate(1);
        self.words.clear();
        for state in whole.ahead(states) {
            self.words.extend(whole.row(state));
            self.offsets.push(self.words.len());
        }
        self.words.iter_mut().filter(|word| **word < HEADER).for_each(|word| *word = number(*word));
    }

    /// Goes through states that lie far apart, and fetches each row before it is due.
    #[inline(always)]
    pub fn ahead(&self, states: &[StateId]) -> impl Iterator<Item = StateId> {
        states.iter().enumerate().map(move |(at, &state)| {
            if let Some([soon, .., later]) = states[at..].get(8..24) {
                prefetch_index(&self.offsets, *later as usize);
                prefetch_index(&self.words, self.offset(*soon));
                prefetch_index(&self.words, self.offset(*soon) + 16);
            }
            state
        })
    }

    /// Where a row begins among all words.
    #[inline(always)]
    pub fn offset(&self, state: StateId) -> usize {
        self.offsets[state as usize]
    }

    #[inline(always)]
    pub fn row(&self, state: StateId) -> &[u32] {
        &self.words[self.offsets[state as usize]..self.offsets[state as usize + 1]]
    }

    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.row(state).iter().copied().filter(|&word| word < HEADER)
    }

    #[inline(always)]
    pub fn choice(&self, state: StateId, at: u32) -> Choice<'_> {
        self.decode(self.row(state), at)
    }

    #[inline(always)]
    fn decode<'a>(&self, row: &'a [u32], at: u32) -> Choice<'a> {
        let first = &row[at as usize];
        if *first < HEADER {
            return Choice { at, distribution: SURE, outcomes: std::slice::from_ref(first) };
        }
        let distribution = first - HEADER;
        Choice {
            at,
            distribution,
            outcomes: &row[at as usize + 1..][..self.lengths[distribution as usize] as usize],
        }
    }

    #[inline(always)]
    pub fn choices(&self, state: StateId) -> Choices<'_> {
        self.choices_from(state, 0)
    }

    #[inline(always)]
    pub fn choices_from(&self, state: StateId, at: u32) -> Choices<'_> {
        Choices { rows: self, row: self.row(state), at }
    }
}

pub(crate) struct Choices<'a> {
    rows: &'a Rows,
    row: &'a [u32],
    at: u32,
}

impl<'a> Iterator for Choices<'a> {
    type Item = Choice<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Choice<'a>> {
        if self.at as usize >= self.row.len() {
            return None;
        }
        let choice = self.rows.decode(self.row, self.at);
        self.at = choice.end();
        Some(choice)
    }
}
