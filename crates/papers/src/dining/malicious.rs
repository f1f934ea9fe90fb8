//! The scheduler that makes a meal take exponential time.

use restab_check::steps_under;
use restab_core::{Action, Algorithm, Coin, Daemon, Fault, Fraction, Strategy, Watch};
use restab_problem::Error;

use super::{
    Alphabet,
    Letter::{self, *},
};
use crate::claim::{exact, ring, value};

/// A central daemon for `dining`, from the start in which all hold their right fork up to one of
/// the paper's two end configurations.
pub struct Malicious<State>(pub Alphabet<State>);

impl<A: Algorithm> Strategy<A> for Malicious<A::State> {
    type Memory = ();

    fn name(&self) -> String {
        "the malicious scheduler".to_owned()
    }

    fn choose(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        _: &[u32],
        _: &mut (),
        _: &mut impl Coin,
    ) -> Result<Vec<(usize, Action)>, Fault> {
        let undefined = || Fault::new("the malicious scheduler has no move in this configuration");
        let p = mover(&self.0.letters(configuration)).ok_or_else(undefined)?;
        Ok(vec![(p, *algorithm.enabled(configuration, p)?.first().ok_or_else(undefined)?)])
    }
}

pub(super) fn mover(letters: &[Letter]) -> Option<usize> {
    let last = letters.len() - 1;
    if let Some(p) = letters.iter().position(|letter| matches!(letter, DL | DR | H)) {
        return Some(p);
    }
    let Some(p) = letters.iter().position(|letter| matches!(letter, WL | WR)) else {
        return Some(last);
    };
    match (letters[p], letters.get(p + 1)) {
        (WL, Some(WL)) => Some(p + 1),
        (WR, Some(WR) | None) => Some(p),
        (WR, Some(WL)) if 2 * p + 1 >= last => Some(p),
        (WR, _) => Some(p + 1),
        _ => p.checked_sub(1),
    }
}

/// `i` holders of a right fork, one waiter, and then holders of a left fork.
pub(super) fn line(n: usize, i: usize, waiter: Letter) -> Vec<Letter> {
    [vec![SR; i], vec![waiter], vec![SL; n - 1 - i]].concat()
}

pub(super) fn is_line(i: usize, waiter: Letter) -> String {
    format!(
        "all(p in processes: p.s == (if p.id < {i} then SR else if p.id == {i} then {waiter:?} else SL))"
    )
}

pub(super) fn steps(start: &[Letter], goal: String, watch: &Watch) -> Result<Fraction, Error> {
    let mut problem = ring("dining", start.len() as u64)?;
    problem.scope.to = Some(goal);
    let instance = problem.instance()?;
    let algorithm = &instance.roomy();
    let daemon = Malicious(Alphabet::new(algorithm)?);
    value(
        steps_under(algorithm, Daemon::Central, &daemon, &daemon.0.states(start), &exact(), watch)?
            .as_ref(),
    )
}

/// The exact expected steps of the scheduler to an end configuration, on a ring of four or more.
pub fn steps_to_end(start: &[Letter], watch: &Watch) -> Result<Fraction, Error> {
    if start.len() < 4 {
        return Err(Error::Input("the malicious scheduler needs at least 4 philosophers".into()));
    }
    steps(start, format!("{} or {}", is_line(start.len() - 2, WR), is_line(1, WL)), watch)
}
