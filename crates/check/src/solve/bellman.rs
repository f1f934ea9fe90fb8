use restab_core::Fraction;

use super::real::{Precision, Real, probabilities};
use crate::{
    Error,
    budget::Budget,
    distributions::{self, SURE},
    explicit::mdp::{Choice, Mdp, Rows},
    space::StateId,
};

/// The Bellman operator of an MDP, in one type of number.
pub(crate) struct Bellman<'a, R> {
    pub mdp: &'a Mdp,
    pub precision: Precision,
    /// Whether the daemon wants the least value.
    pub least: bool,
    probabilities: Vec<Vec<R>>,
    costs: Vec<R>,
    one: R,
}

impl<'a, R: Real> Bellman<'a, R> {
    /// With `unit`, every step costs 1 whatever its distribution says.
    pub fn new(
        mdp: &'a Mdp,
        precision: Precision,
        least: bool,
        unit: bool,
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.reserve(
            distributions::lengths(&mdp.distributions)
                .iter()
                .map(|&len| len as usize * precision.bytes())
                .sum(),
        )?;
        let one = R::of(&Fraction::ONE, precision);
        let costs = distributions::costs(&mdp.distributions)
            .iter()
            .map(|cost| if unit { one.clone() } else { R::of(cost, precision) })
            .collect();
        Ok(Self {
            mdp,
            precision,
            least,
            probabilities: probabilities(&mdp.distributions, precision),
            costs,
            one,
        })
    }

    pub fn probabilities(&self, choice: Choice) -> &[R] {
        &self.probabilities[choice.distribution as usize]
    }

    pub fn cost(&self, choice: Choice) -> &R {
        &self.costs[choice.distribution as usize]
    }

    #[inline(always)]
    pub fn expected(&self, choice: Choice, values: &[R]) -> R {
        let mut sum = R::ZERO;
        for (chance, &to) in self.probabilities(choice).iter().zip(choice.outcomes) {
            sum = chance.clone() * &values[to as usize] + &sum;
        }
        sum
    }

    #[inline(always)]
    pub fn value(&self, choice: Choice, values: &[R]) -> R {
        match choice.distribution {
            SURE => values[choice.outcomes[0] as usize].clone() + &self.one,
            _ => self.expected(choice, values) + self.cost(choice),
        }
    }

    /// The value of the best choice, and the first choice that attains it.
    #[inline(always)]
    pub fn best(&self, rows: &Rows, state: StateId, values: &[R]) -> (R, u32) {
        let mut choices = rows.choices(state);
        let first = choices.next().expect("the solver meets no deadlock");
        let mut best = (self.value(first, values), first.at);
        for choice in choices {
            let value = self.value(choice, values);
            let better = if self.least { value < best.0 } else { value > best.0 };
            best = std::hint::select_unpredictable(better, (value, choice.at), best);
        }
        best
    }
}
