//! The measure against the moves of `dining.stab`.

use restab_check::{Checker, Options};
use restab_core::{Algorithm, Daemon, Evaluate, Watch};
use restab_problem::Error;

use super::{
    Alphabet, Annotated,
    Letter::{self, *},
    bond_lists, gaps, least_measure,
    measure::{COUNTED, occurrences},
};
use crate::claim::{Claim, list, ring};

/// What came of trying every move of every annotated configuration.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Descent {
    pub annotated: u64,
    pub moves: u64,
    /// The gaps, for any bond list, that have no anti-bond or two disjoint ones.
    pub odd_gaps: u64,
    /// The hungry processes that are in neither list.
    pub uncovered: u64,
    /// The moves with no lucky outcome, or after which the lists are not lists.
    pub broken: u64,
    /// The moves that neither reach a meal nor lower the measure.
    pub not_lower: u64,
}

/// The letters that process `i` may take next.
pub(super) fn outcomes<A: Algorithm>(
    algorithm: &A,
    alphabet: &Alphabet<A::State>,
    letters: &[Letter],
    i: usize,
) -> Result<Vec<Letter>, Error> {
    let states = alphabet.states(letters);
    let mut outcomes = Vec::new();
    for action in algorithm.enabled(&states, i)? {
        let next = algorithm.successors(&states, &[(i, action)])?;
        outcomes.extend(next.iter().map(|(next, _)| alphabet.letters(next)[i]));
    }
    Ok(outcomes)
}

pub(super) fn lucky(from: &Annotated, i: usize, outcomes: &[Letter]) -> Option<Letter> {
    if let [only] = outcomes {
        Some(*only)
    } else {
        from.lucky(i).filter(|letter| outcomes.contains(letter))
    }
}

/// Visits each start on a ring of `n`, with the letters that each process may take next.
fn each_start(
    n: usize,
    watch: &Watch,
    mut visit: impl FnMut(&[Letter], &[Vec<Letter>]),
) -> Result<(), Error> {
    let instance = ring("dining", n as u64)?.instance()?;
    let algorithm = &instance.roomy();
    let alphabet = Alphabet::new(algorithm)?;
    let mut letters = vec![H; n];
    watch.begin("measuring", None);
    loop {
        watch.advance(1)?;
        if algorithm.holds(&algorithm.specification().initial, &alphabet.states(&letters))? {
            let moves = (0..n).map(|i| outcomes(algorithm, &alphabet, &letters, i));
            visit(&letters, &moves.collect::<Result<Vec<_>, _>>()?);
        }
        let Some(carry) = letters.iter().position(|&letter| letter != DR) else { return Ok(()) };
        letters[..carry].fill(H);
        letters[carry] = Letter::ALL[letters[carry] as usize + 1];
    }
}

/// For each move that is no meal, the ways for the lists to follow its lucky outcome.
fn lucky_moves(from: &Annotated, moves: &[Vec<Letter>]) -> impl Iterator<Item = Vec<Annotated>> {
    let enabled = moves.iter().enumerate().filter(|entry| !entry.1.is_empty());
    enabled.filter_map(|(i, outcomes)| match lucky(from, i, outcomes) {
        Some(E) => None,
        letter => Some(letter.map(|letter| from.after(i, letter)).unwrap_or_default()),
    })
}

/// Checks Propositions 3 to 5 on a ring of `n`.
pub fn descent(n: usize, watch: &Watch) -> Result<Descent, Error> {
    let mut found = Descent::default();
    each_start(n, watch, |letters, moves| {
        for gap in bond_lists(letters).iter().flat_map(|bonds| gaps(letters, bonds)) {
            let single = gap.len() == 1 || matches!(gap[..], [j, k] if (j + 1) % n == k);
            found.odd_gaps += u64::from(!single);
        }
        Annotated::all(letters).iter().for_each(|from| found.add(from, moves));
    })?;
    Ok(found)
}

impl Descent {
    fn add(&mut self, from: &Annotated, moves: &[Vec<Letter>]) {
        let uncovered = |&i: &usize| from.letters[i] == H && !from.covers(i);
        self.annotated += 1;
        self.moves += moves.iter().filter(|outcomes| !outcomes.is_empty()).count() as u64;
        self.uncovered += (0..moves.len()).filter(uncovered).count() as u64;
        let measure = from.measure();
        for next in lucky_moves(from, moves) {
            self.broken += u64::from(next.is_empty() || !next.iter().all(Annotated::is_valid));
            self.not_lower += u64::from(next.iter().any(|next| next.measure() >= measure));
        }
    }
}

pub(super) fn claims(watch: &Watch) -> Result<Vec<Claim>, Error> {
    let found = (2..=7).map(|n| descent(n, watch)).collect::<Result<Vec<_>, _>>()?;
    let total = |part: fn(&Descent) -> u64| found.iter().map(part).sum::<u64>();
    let starts = format!("{} annotated configurations", total(|d| d.annotated));
    let moves = format!("{} moves from {starts}", total(|d| d.moves));
    let exhaustive = |name, says, part, cases: &str| {
        let computed = format!("{} exceptions in {cases}", total(part));
        Claim::new(name, says, computed, "n = 2..7", total(part) == 0)
    };
    let [arrows, parts, update] = alternatives(watch)?;
    Ok(vec![
        exhaustive(
            "Proposition 3",
            "an anti-bond list has one member in each gap",
            |d| d.odd_gaps,
            &starts,
        ),
        exhaustive(
            "Proposition 4",
            "every H is in a bond or an anti-bond",
            |d| d.uncovered,
            &starts,
        ),
        exhaustive(
            "Bonds and anti-bonds",
            "a lucky move keeps both lists valid",
            |d| d.broken,
            &moves,
        ),
        exhaustive(
            "Proposition 5",
            "a lucky move reaches a meal or lowers Delta",
            |d| d.not_lower,
            &moves,
        ),
        arrows,
        parts,
        update,
        potential(watch)?,
    ])
}

/// Proposition 5 with other measures, and with another way to update the lists.
fn alternatives(watch: &Watch) -> Result<[Claim; 3], Error> {
    let mut steps = Vec::new();
    for n in 2..=5 {
        each_start(n, watch, |letters, moves| {
            for from in Annotated::all(letters) {
                steps.extend(lucky_moves(&from, moves).flatten().map(|next| (from.clone(), next)));
            }
        })?;
    }
    let falls_with = |part: usize, value: &dyn Fn(&Annotated) -> i64| {
        let measure = |x: &Annotated| {
            let mut delta = x.measure();
            delta[part] = value(x);
            delta
        };
        steps.iter().all(|(from, next)| measure(next) < measure(from))
    };

    let reading = |arrows: usize| {
        let [d, w] = [[DL, DR], [WL, WR]].map(|both| move |bit: usize| both[arrows >> bit & 1]);
        [(d(0), H), (d(1), w(2)), (H, d(3)), (w(4), d(5))]
    };
    let works = |pairs: &[_; 4]| falls_with(2, &|x| occurrences(&x.letters, pairs));
    let readings: Vec<_> = (0..64).map(reading).filter(works).collect();
    let show = |pairs: &[_; 4]| format!("{{{}}}", list(pairs.map(|(a, b)| format!("{a:?} {b:?}"))));

    let needed: Vec<_> = (1..=7).filter(|part| !falls_with(part - 1, &|_| 0)).collect();

    let stalls = |(from, next): &&(Annotated, Annotated)| {
        let kept = Annotated { letters: next.letters.clone(), ..from.clone() };
        next.bonds == from.bonds && kept.measure() >= from.measure()
    };
    let stalled = steps.iter().filter(stalls).count();
    let claim = |name, says, computed, holds| Claim::new(name, says, computed, "n = 2..5", holds);
    Ok([
        claim(
            "Arrows in Delta3",
            "(our reading) only one way to put arrows on DH, DW, HD and WD works",
            format!("{} of 64: {}", readings.len(), list(readings.iter().map(show))),
            readings == [COUNTED],
        ),
        claim(
            "Parts of Delta",
            "(not in the paper) none can be left out",
            format!("Proposition 5 fails without any one of {}", list(&needed)),
            needed.len() == 7,
        ),
        claim(
            "Moving anti-bonds",
            "(our repair) Proposition 5 fails if they stay where they are",
            format!("{stalled} moves would not lower Delta"),
            stalled > 0,
        ),
    ])
}

fn potential(watch: &Watch) -> Result<Claim, Error> {
    let check = |n| {
        let instance = ring("dining", n)?.instance()?;
        let algorithm = instance.packed::<8>().expect("a letter fits in a word");
        let alphabet = Alphabet::new(&algorithm)?;
        let measure = |states: &[_]| least_measure(&alphabet.letters(states));
        Ok(Checker::new(&algorithm, Daemon::Central)
            .with_potential(&measure)
            .run(&Options::default(), watch)?)
    };
    let reports = (2..=6).map(check).collect::<Result<Vec<_>, Error>>()?;
    Ok(Claim::of_all(
        "Theorem 2",
        "its premise holds of Delta (repaired: the least over all lists)",
        "n = 2..6",
        &reports,
        |r| r.potential == Some(true) && !r.deadlock,
    ))
}
