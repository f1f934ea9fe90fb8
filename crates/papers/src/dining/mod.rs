//! The notions and the claims of Duflot, Fribourg and Picaronny.

mod descent;
mod examples;
mod malicious;
mod measure;
mod times;

pub use descent::{Descent, descent};
pub use malicious::{Malicious, steps_to_end};
pub use measure::{Annotated, Letter, anti_bond_lists, bond_lists, bonds, gaps, least_measure};

use restab_check::{Checker, Options, Report};
use restab_core::{Algorithm, Daemon, Evaluate, Fault, Finite, Fraction, Watch};
use restab_problem::{Error, Problem, Source};

use crate::claim::{Claim, check_each, exact, list, ring, rings, value};

/// The state that each letter is in `dining.stab`.
pub struct Alphabet<State>(Vec<State>);

impl<State: Clone + PartialEq> Alphabet<State> {
    pub fn new<A: Algorithm<State = State>>(algorithm: &A) -> Result<Self, Fault> {
        let states =
            Letter::ALL.iter().map(|letter| algorithm.read(0, &[format!("{letter:?}").into()]));
        states.collect::<Result<_, _>>().map(Self).map_err(Fault::new)
    }

    pub fn states(&self, letters: &[Letter]) -> Vec<State> {
        letters.iter().map(|&letter| self.0[letter as usize].clone()).collect()
    }

    /// A state that is no letter of the paper counts as eating, which ends its analysis.
    pub fn letters(&self, states: &[State]) -> Vec<Letter> {
        let letter = |state| {
            self.0.iter().position(|known| known == state).map_or(Letter::E, |at| Letter::ALL[at])
        };
        states.iter().map(letter).collect()
    }
}

pub(super) fn claims(watch: &Watch) -> Result<Vec<Claim>, Error> {
    let reports = |algorithm: &str, daemon, largest| {
        check_each(
            2..=largest,
            |n| Ok(ring(algorithm, n)?.with_daemon(daemon)),
            &Options::default(),
            watch,
        )
    };
    let claim = |name, says, algorithm, daemon, largest: u64, test: fn(&Report) -> bool| {
        Ok::<_, Error>(Claim::of_all(
            name,
            says,
            &format!("n = 2..{largest}"),
            &reports(algorithm, daemon, largest)?,
            test,
        ))
    };
    let theorem = |name, says, algorithm, daemon| {
        let problem = rings(algorithm)?.with_daemon(daemon);
        Claim::for_every_size(name, says, "for every n", [problem], watch)
    };
    let mut claims = vec![
        theorem(
            "Theorem 1",
            "R' reaches a meal under every central daemon",
            "dining",
            Daemon::Central,
        )?,
        claim(
            "R without fairness",
            "a daemon can prevent every meal",
            "dining-original",
            Daemon::Central,
            5,
            |r| !r.converges,
        )?,
        from_every_start(watch)?,
        theorem(
            "R with fairness",
            "R reaches a meal under every fair daemon",
            "dining-original",
            Daemon::FairCentral,
        )?,
        claim(
            "Simultaneous moves",
            "(not in the paper) they reach a meal, but can duplicate a fork",
            "dining",
            Daemon::Distributed,
            5,
            |r| r.converges && r.invariant == Some(false),
        )?,
        lockstep(watch)?,
        theorem(
            "Moves of non-neighbors",
            "(not in the paper) they are safe, and reach a meal",
            "dining",
            Daemon::LocallyCentral,
        )?,
        theorem(
            "After a meal",
            "(not in the paper) neighbors never eat together",
            "dining-forever",
            Daemon::Central,
        )?,
        starvation(watch)?,
    ];
    claims.extend(descent::claims(watch)?);
    claims.extend(examples::claims()?);
    claims.extend(times::claims(watch)?);
    Ok(claims)
}

/// The worst expected steps from the start in which all have this letter.
fn worst_from(letter: &str, mut problem: Problem, watch: &Watch) -> Result<Fraction, Error> {
    problem.scope.from = Some(format!("all(p in processes: p.s == {letter})"));
    value(problem.check(&exact(), watch)?.result.worst.as_ref())
}

fn from_every_start(watch: &Watch) -> Result<Claim, Error> {
    let mut options = Options::default();
    let mut reports = Vec::new();
    options.within = Some(0);
    for n in 2..=3 {
        let instance = ring("dining-original", n)?.instance()?;
        let algorithm = instance.packed::<8>().expect("a letter fits in a word");
        let letters = algorithm.domains(0)[0].size(2);
        for number in 0..letters.pow(n as u32) {
            let state = |p| algorithm.pack(p, &[number / letters.pow(p as u32) % letters]);
            let start: Vec<_> = (0..n as usize).map(state).collect();
            if algorithm.holds(&algorithm.specification().initial, &start)? {
                let checker = Checker::new(&algorithm, Daemon::Central).starting_at(start);
                reports.push(checker.run(&options, watch)?);
            }
        }
    }
    let says = "(not in the paper) from each, a daemon gives a meal probability 0";
    Ok(Claim::of_all("R from every start", says, "n = 2, 3", &reports, |r| {
        r.local_convergence.as_ref().is_some_and(|local| local.least_steps.is_none())
    }))
}

/// Neighbors that eat together are a meal, so equal expected times mean that the two coincide.
fn lockstep(watch: &Watch) -> Result<Claim, Error> {
    let mut times = Vec::new();
    let mut holds = true;
    for n in 2..=8 {
        let mut problem = ring("dining", n)?.with_daemon(Daemon::Synchronous);
        let meal = worst_from("H", problem.clone(), watch)?;
        problem.scope.to = Some("any(p in processes: p.s == E and p.right.s == E)".into());
        let formula = Fraction::from(3) + Fraction::from(4) / Fraction::from((1 << (n - 1)) - 1);
        holds &= meal == formula && meal == worst_from("H", problem, watch)?;
        times.push(meal);
    }
    let says = "(not in the paper) neighbors share the first meal, after 3 + 4/(2^(n-1) - 1) steps";
    Ok(Claim::new("Synchronous moves", says, list(times), "n = 2..8, all hungry", holds))
}

fn starvation(watch: &Watch) -> Result<Claim, Error> {
    let source = Source::new("starving.stab", "use dining-forever\ncritical eats\n");
    let problem =
        |n| Ok(Problem::new(source.clone(), format!("ring:{n}")).with_daemon(Daemon::FairCentral));
    let reports = check_each(2..=4, problem, &Options::default(), watch)?;
    Ok(Claim::of_all(
        "Starvation",
        "(not in the paper) a fair daemon can starve one philosopher",
        "n = 2..4",
        &reports,
        |r| r.starvation_free == Some(false),
    ))
}
