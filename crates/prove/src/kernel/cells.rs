//! The rules and the terms of an algorithm, as tables over the states around a process.

use restab_core::{Fault, Finite, Limit, Reach, Term, View, outcomes};

use super::pattern::Side;
use crate::{Error, Numbering};

/// The values of a process's variables as the digits of a number, the first the least significant.
pub(crate) type State = u8;

const MAX_ENTRIES: usize = 1 << 20;

/// A position in the sample, which stands for all processes that are like it.
pub(crate) type Kind = usize;

/// A value for each kind of process, and for all states that it can see.
#[derive(Clone)]
pub(crate) struct Table<T> {
    pub left: usize,
    pub right: usize,
    radix: usize,
    rows: Vec<Vec<T>>,
}

impl<T> Table<T> {
    /// For the process whose state is `states[center]`.
    pub fn at(&self, kind: Kind, states: &[State], center: usize) -> &T {
        let seen = &states[center - self.left..=center + self.right];
        &self.rows[kind][seen.iter().fold(0, |at, &state| at * self.radix + usize::from(state))]
    }

    /// The last process of a row that sees no more than the row.
    pub fn last_in_view(&self, states: &[State]) -> Option<usize> {
        (states.len() - 1).checked_sub(self.right).filter(|&at| at >= self.left)
    }

    pub fn sees(&self, states: &[State], center: usize) -> bool {
        center >= self.left && center + self.right < states.len()
    }

    /// Each entry of a kind, with the process's own state. Those for states that are not there too.
    pub fn row(&self, kind: Kind) -> impl Iterator<Item = (State, &T)> {
        let own = |at: usize| (at / self.radix.pow(self.right as u32) % self.radix) as State;
        self.rows[kind].iter().enumerate().map(move |(at, entry)| (own(at), entry))
    }

    fn map<U>(&self, change: impl Fn(&T) -> U) -> Table<U> {
        let rows = self.rows.iter().map(|row| row.iter().map(&change).collect()).collect();
        Table { left: self.left, right: self.right, radix: self.radix, rows }
    }
}

/// An enabled action.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    pub rule: u32,
    /// Its outcomes, by their number in [`Cells::supports`].
    pub support: usize,
}

#[derive(Clone)]
pub(crate) struct Cells {
    /// For each kind, how many values each variable has.
    radices: Vec<Vec<u64>>,
    /// How many processes at the start and at the end are unlike those in the middle.
    pub head: usize,
    pub tail: usize,
    pub choices: Table<Vec<Choice>>,
    pub supports: Numbering<Vec<State>>,
    /// For each side, a number for each state. The neighbor there acts alike on states with one number.
    faces: [Vec<usize>; 2],
    /// The terms of the specification, and then those that are named below.
    pub terms: Vec<(Term, Table<i64>)>,
    /// Counts the enabled processes.
    pub enabled: usize,
    /// Counts those that are not critical.
    pub waiting: Option<usize>,
    /// Each counts the processes at which the rules, or else the given term, end in an error.
    /// The tables have no action and a share of 0 there.
    pub faults: Vec<(Option<usize>, usize)>,
}

impl Cells {
    /// See [`Theory::new`](super::Theory::new) for what `sample` must be.
    pub fn new(sample: &impl Finite) -> Result<Self, Error> {
        let network = sample.network();
        let radices = |p| sample.domains(p).iter().map(|it| it.size(network.degree(p))).collect();
        let mut cells = Self {
            radices: (0..network.nodes()).map(radices).collect(),
            head: 0,
            tail: 0,
            choices: Table { left: 0, right: 0, radix: 0, rows: Vec::new() },
            supports: Numbering::default(),
            faces: Default::default(),
            terms: Vec::new(),
            enabled: 0,
            waiting: None,
            faults: Vec::new(),
        };
        let mut supports = Numbering::default();
        let rules = cells.sampled(sample, sample.reach(), |configuration, p| {
            let choice = |action: restab_core::Action| {
                let fire =
                    |coin: &mut _| sample.fire(View::new(network, configuration, p), action, coin);
                let outcomes = outcomes(fire)?.ok_or_else(|| Fault::new("too many outcomes"))?;
                let mut support =
                    Vec::from_iter(outcomes.iter().map(|it| cells.number(sample, p, &it.0)));
                support.sort_unstable();
                support.dedup();
                Ok(Choice { rule: action.rule, support: supports.insert_full(support).0 })
            };
            let mut choices: Vec<_> = sample
                .enabled(configuration, p)?
                .into_iter()
                .map(choice)
                .collect::<Result<_, Fault>>()?;
            choices.sort_unstable_by_key(|choice| (choice.rule, choice.support));
            Ok(choices)
        })?;
        cells.supports = supports;
        cells.choices = rules.map(|entry| entry.0.clone());
        cells.faces = [Side::Left, Side::Right].map(|side| cells.faces(side));
        let mut faults = vec![(None, rules.map(|entry| entry.1.into()))];
        for (index, &term) in sample.specification().terms.iter().enumerate() {
            let global = || Error::Unsupported("a predicate reads the whole network".into());
            let share = |configuration: &[_], p| sample.term(index, configuration, p);
            let shares = cells.sampled(sample, term.reach().ok_or_else(global)?, share)?;
            cells.terms.push((term, shares.map(|entry| entry.0)));
            faults.push((Some(index), shares.map(|entry| entry.1.into())));
        }
        cells.enabled = cells.count(cells.choices.map(|choices| (!choices.is_empty()).into()));
        if let Some(critical) = sample.specification().critical {
            cells.waiting = Some(cells.count(cells.terms[critical].1.map(|share| 1 - share)));
        }
        for (source, table) in faults {
            if table.rows.iter().flatten().any(|&faults: &i64| faults > 0) {
                let term = cells.count(table);
                cells.faults.push((source, term));
            }
        }
        let middle = cells.middle();
        let differs = |&kind: &Kind| {
            cells.radices[kind] != cells.radices[middle]
                || cells.choices.rows[kind] != cells.choices.rows[middle]
                || cells.terms.iter().any(|(_, shares)| shares.rows[kind] != shares.rows[middle])
        };
        if [middle - 1, middle + 1].iter().any(differs) {
            return Err(Error::Unsupported(
                "a predicate compares processes that may be far apart, so no proof covers all sizes; compare their variables instead".into(),
            ));
        }
        let head = (0..middle).rfind(differs).map_or(0, |kind| kind + 1);
        let tail = (middle..cells.kinds()).find(differs).map_or(0, |kind| cells.kinds() - kind);
        Ok(Self { head, tail, ..cells })
    }

    fn faces(&self, side: Side) -> Vec<usize> {
        let Table { left, right, radix, ref rows } = self.choices;
        let place = match side {
            Side::Left => right.checked_sub(1),
            Side::Right => (left > 0).then_some(right + 1),
        };
        let mut faces = Numbering::default();
        let face = |state| {
            let is_it = |at: usize| {
                place.is_some_and(|place| at / radix.pow(place as u32) % radix == state)
            };
            let entries = rows[self.middle()].iter().enumerate().filter(|entry| is_it(entry.0));
            faces.insert_full(Vec::from_iter(entries.map(|entry| entry.1))).0
        };
        (0..radix).map(face).collect()
    }

    /// Whether the neighbor on a side can tell two states apart. It only guides a proof.
    pub fn shows(&self, side: Side, old: State, new: State) -> bool {
        let faces = &self.faces[side as usize];
        faces[usize::from(old)] != faces[usize::from(new)]
    }

    /// Adds a term that counts, and gives its number.
    pub fn count(&mut self, table: Table<i64>) -> usize {
        let reach = Reach::Sides { left: table.left as u32, right: table.right as u32 };
        self.terms.push((Term::Count(reach), table));
        self.terms.len() - 1
    }

    /// Beside each value is whether it stands in for a fault.
    fn sampled<A: Finite, T: Default>(
        &self,
        sample: &A,
        reach: Reach,
        mut value: impl FnMut(&[A::State], usize) -> Result<T, Fault>,
    ) -> Result<Table<(T, bool)>, Limit> {
        let [left, right] = match reach {
            Reach::Sides { left, right } => [left as usize, right as usize],
            Reach::Within(radius) => [radius as usize; 2],
        };
        let n = self.kinds();
        let state = |p, state| sample.pack(p, &self.values(p, state));
        let mut configuration = Vec::from_iter((0..n).map(|p| state(p, 0)));
        self.tabulate(left, right, |kind, states| {
            for (p, &own) in (kind + n - left..).map(|p| p % n).zip(states) {
                if usize::from(own) >= self.states(p) {
                    return (T::default(), false);
                }
                configuration[p] = state(p, own);
            }
            value(&configuration, kind).map_or((T::default(), true), |value| (value, false))
        })
    }

    /// `value` is given the states from `left` before the process to `right` after it. It is given
    /// states that the sample lacks there too, since a process of one kind may have other neighbors.
    pub fn tabulate<T>(
        &self,
        left: usize,
        right: usize,
        mut value: impl FnMut(Kind, &[State]) -> T,
    ) -> Result<Table<T>, Limit> {
        let n = self.kinds();
        let width = left + right + 1;
        let radix = (0..n).map(|kind| self.states(kind)).max().unwrap_or(1);
        let entries = radix.saturating_pow(width as u32);
        if radix > State::MAX.into() || entries > MAX_ENTRIES.min(16 * MAX_ENTRIES / n) {
            return Err(Limit::TooLarge(format!(
                "a process has {radix} states and reads {width} processes, which is too much to tabulate"
            )));
        }
        let mut entry = |kind: Kind, at: usize| {
            let digit = |place| (at / radix.pow((width - 1 - place) as u32) % radix) as State;
            value(kind, &Vec::from_iter((0..width).map(digit)))
        };
        let rows = (0..n).map(|kind| (0..entries).map(|at| entry(kind, at)).collect()).collect();
        Ok(Table { left, right, radix, rows })
    }

    pub fn kinds(&self) -> usize {
        self.radices.len()
    }

    fn middle(&self) -> Kind {
        self.kinds() / 2
    }

    /// The fewest processes for which the tables hold.
    pub fn least(&self) -> usize {
        self.kinds() - 3
    }

    /// Of process `p` among `n`.
    pub fn kind(&self, p: usize, n: usize) -> Kind {
        match n - p {
            _ if p < self.head => p,
            rest if rest <= self.tail => self.kinds() - rest,
            _ => self.middle(),
        }
    }

    pub fn states(&self, kind: Kind) -> usize {
        self.radices[kind].iter().fold(1, |states, &radix| states.saturating_mul(radix as usize))
    }

    pub fn values(&self, kind: Kind, state: State) -> Vec<u64> {
        let digit =
            |rest: &mut u64, radix: &u64| Some(std::mem::replace(rest, *rest / radix) % radix);
        self.radices[kind].iter().scan(state.into(), digit).collect()
    }

    fn number<A: Finite>(&self, sample: &A, kind: Kind, state: &A::State) -> State {
        let mut values = vec![0; self.radices[kind].len()];
        sample.unpack(kind, state, &mut values);
        values.iter().zip(&self.radices[kind]).rfold(0, |rest, (value, radix)| rest * radix + value)
            as State
    }

    pub fn has_coins(&self) -> bool {
        self.supports.iter().any(|support| support.len() > 1)
    }
}
