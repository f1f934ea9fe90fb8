//! A predicate as a finite automaton that goes once round the ring.

use restab_core::{Limit, Predicate, Term};

use super::cells::{Cells, Kind, State, Table};
use crate::{Error, Numbering};

const MAX_STATES: usize = 1 << 14;

/// Past any total, and short of what stands for no bound.
const FAR: i128 = 1 << 100;

/// It starts in state 0, and has no two states that accept the same.
pub(crate) struct Automaton {
    /// What each process adds to the gauges, by number.
    symbols: Table<usize>,
    /// `None` where nothing that follows is accepted.
    next: Vec<Vec<Option<u16>>>,
    accepting: Vec<bool>,
}

/// A running total that takes finitely many values.
#[derive(PartialEq)]
enum Gauge {
    /// Weights times terms, which only rises, or only falls. It stops at the ends, past which all is alike.
    Sum(Vec<(i16, usize)>, [i128; 2]),
    /// A term that is the least or the greatest of its shares.
    Extreme(usize),
}

impl Automaton {
    pub fn new(cells: &Cells, predicate: &Predicate) -> Result<Self, Error> {
        let mut gauges = Vec::new();
        let terms = predicate.terms();
        let predicate = gauged(cells, predicate, &mut gauges)?;
        let left = terms.iter().map(|&term| cells.terms[term].1.left).max().unwrap_or(0);
        let right = terms.iter().map(|&term| cells.terms[term].1.right).max().unwrap_or(0);
        let mut alphabet = Numbering::default();
        let symbols = cells.tabulate(left, right, |kind, states| {
            let share = |term: usize| i128::from(*cells.terms[term].1.at(kind, states, left));
            let added = gauges.iter().map(|gauge| match gauge {
                Gauge::Sum(sum, _) => {
                    sum.iter().map(|&(weight, term)| i128::from(weight) * share(term)).sum()
                }
                Gauge::Extreme(term) => share(*term),
            });
            alphabet.insert_full(Vec::from_iter(added)).0
        })?;
        // Whether each gauge can fall, and whether it can rise.
        let mut ways = Vec::new();
        for (at, gauge) in gauges.iter().enumerate() {
            ways.push(match gauge {
                Gauge::Sum(..) => {
                    [-1, 1].map(|sign| alphabet.iter().any(|added| added[at].signum() == sign))
                }
                Gauge::Extreme(term) => {
                    let is_least = matches!(cells.terms[*term].0, Term::Min(_));
                    [is_least, !is_least]
                }
            });
            if ways[at] == [true; 2] {
                return Err(Error::Unsupported(
                    "it weighs totals against one another, and no finite automaton can".into(),
                ));
            }
        }
        // A state is the gauges, or the answer once nothing can change that.
        let settled = |totals: Vec<i128>| {
            let bounds = |at: usize| {
                let [falls, rises] = ways[at];
                (if falls { -FAR } else { totals[at] }, if rises { FAR } else { totals[at] })
            };
            predicate.decided(&bounds).map_or(Ok(totals), Err)
        };
        let start = gauges.iter().map(|gauge| match gauge {
            Gauge::Sum(..) => 0,
            Gauge::Extreme(term) => cells.terms[*term].0.identity(),
        });
        let mut states = Numbering::from_iter([settled(start.collect())]);
        let mut next = Vec::new();
        while let Some(state) = states.get_index(next.len()).cloned() {
            let after = |added: &Vec<i128>| {
                let totals = state.clone()?.into_iter().zip(added).zip(&gauges);
                settled(Vec::from_iter(totals.map(|((total, added), gauge)| match gauge {
                    Gauge::Sum(_, [floor, ceiling]) => (total + added).clamp(*floor, *ceiling),
                    Gauge::Extreme(term) => cells.terms[*term].0.merge(total, *added),
                })))
            };
            next.push(Vec::from_iter(
                alphabet.iter().map(|added| states.insert_full(after(added)).0),
            ));
            if states.len() > MAX_STATES {
                return Err(Limit::TooLarge(format!(
                    "a predicate needs an automaton of over {MAX_STATES} states"
                ))
                .into());
            }
        }
        let accepts = |state: &Result<Vec<i128>, bool>| match state {
            Ok(totals) => predicate.decided(&|at| (totals[at], totals[at])) == Some(true),
            Err(answer) => *answer,
        };
        Ok(Self::minimal(symbols, &next, &Vec::from_iter(states.iter().map(accepts))))
    }

    /// Splits classes of states until those of one class go to the same classes.
    fn minimal(symbols: Table<usize>, next: &[Vec<usize>], accepting: &[bool]) -> Self {
        let mut class = vec![0; next.len()];
        loop {
            let mut classes = Numbering::default();
            let split = |(next, &accepts): (&Vec<usize>, _)| {
                classes.insert_full((accepts, Vec::from_iter(next.iter().map(|&to| class[to])))).0
            };
            let finer = Vec::from_iter(next.iter().zip(accepting).map(split));
            if std::mem::replace(&mut class, finer) == class {
                let is_dead =
                    |at: usize| !classes[at].0 && classes[at].1.iter().all(|&to| to == at);
                let alive = |&to: &usize| (!is_dead(to)).then_some(to as u16);
                let next =
                    classes.iter().map(|class| class.1.iter().map(alive).collect()).collect();
                return Self {
                    symbols,
                    next,
                    accepting: classes.iter().map(|class| class.0).collect(),
                };
            }
        }
    }

    /// How many processes in a row it must see.
    pub fn width(&self) -> usize {
        self.symbols.left + self.symbols.right + 1
    }

    /// How far past a process it must see to read it.
    pub fn lookahead(&self) -> usize {
        self.symbols.right
    }

    /// Reads the last process that has all its surroundings among `states`.
    pub fn read(&self, state: u16, kinds: &[Kind], states: &[State]) -> Option<u16> {
        let center = states.len() - 1 - self.symbols.right;
        self.next[usize::from(state)][*self.symbols.at(kinds[center], states, center)]
    }

    pub fn accepts(&self, state: u16) -> bool {
        self.accepting[usize::from(state)]
    }
}

/// The same predicate, on gauges in place of terms.
fn gauged(
    cells: &Cells,
    predicate: &Predicate,
    gauges: &mut Vec<Gauge>,
) -> Result<Predicate, Error> {
    let mut each = |parts: &[Predicate]| {
        parts.iter().map(|part| gauged(cells, part, gauges)).collect::<Result<_, _>>()
    };
    Ok(match *predicate {
        Predicate::All(ref parts) => Predicate::All(each(parts)?),
        Predicate::Any(ref parts) => Predicate::Any(each(parts)?),
        Predicate::Not(ref part) => Predicate::Not(gauged(cells, part, gauges)?.into()),
        Predicate::Between { ref sum, low, high } => {
            let mut number = |gauge| {
                gauges.iter().position(|known| *known == gauge).unwrap_or_else(|| {
                    gauges.push(gauge);
                    gauges.len() - 1
                })
            };
            let is_extreme = |&(_, term): &(i16, usize)| {
                matches!(cells.terms[term].0, Term::Min(_) | Term::Max(_))
            };
            let sum = if sum.iter().all(is_extreme) {
                sum.iter().map(|&(weight, term)| (weight, number(Gauge::Extreme(term)))).collect()
            } else if sum.iter().any(is_extreme) {
                return Err(Error::Unsupported(
                    "it weighs a total against a `min` or a `max`".into(),
                ));
            } else {
                let bounds = [0, low, high].into_iter().filter(|bound| bound.abs() < FAR);
                let ends = bounds.fold([0, 0], |[floor, ceiling], bound| {
                    [floor.min(bound - 1), ceiling.max(bound + 1)]
                });
                vec![(1, number(Gauge::Sum(sum.clone(), ends)))]
            };
            Predicate::Between { sum, low, high }
        }
    })
}
