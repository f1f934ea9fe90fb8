//! Guesses the values, one component at a time, by policy iteration.

use super::{
    bellman::Bellman,
    chain::Chain,
    real::{Precision, Real},
};
use crate::{
    Error,
    budget::Budget,
    explicit::{
        arena::Choice,
        components::{Components, Tarjan},
    },
    space::StateId,
};

pub(super) struct Guess<R> {
    pub values: Vec<R>,
    /// The place of each state's choice in its row. Only those on cycles are kept.
    pub policy: Vec<u32>,
}

struct Solver<'a, R> {
    bellman: &'a Bellman<'a, R>,
    budget: &'a Budget<'a>,
    values: Vec<R>,
    policy: Vec<u32>,
    /// One more than a state's place in the chain being solved, or 0 if it is not in it.
    places: Vec<u32>,
    chain: Chain<R>,
    /// The residual to aim for.
    tolerance: f64,
    /// Values past this cannot be proved in this precision.
    ceiling: f64,
}

/// `None` if the numbers are too narrow. A given `policy` is evaluated first, as are the first
/// choices when the least value is wanted, because values must then come down from above.
pub(super) fn guess<R: Real>(
    bellman: &Bellman<R>,
    components: &Components,
    tolerance: f64,
    policy: Option<Vec<u32>>,
    budget: &Budget,
) -> Result<Option<Guess<R>>, Error> {
    let (states, precision) = (bellman.arena.states(), bellman.precision);
    let on_cycles = if components.cyclic.is_empty() { 0 } else { states };
    budget.reserve(states * precision.bytes() + 12 * on_cycles)?;
    budget.watch.begin("solving", Some(components.order.len() as u64));
    let (mut tarjan, given) = (Tarjan::new(on_cycles), policy.is_some() || bellman.least);
    let mut solver = Solver {
        bellman,
        budget,
        values: vec![R::ZERO; states],
        policy: policy.unwrap_or_else(|| vec![0; on_cycles]),
        places: vec![0; on_cycles],
        chain: Chain::new(),
        tolerance,
        ceiling: tolerance / precision.epsilon(),
    };
    let (order, mut done) = (&components.order, 0);
    for cycle in components.cyclic.iter().chain([&(order.len()..order.len())]) {
        for block in order[done..cycle.start].chunks(1 << 14) {
            budget.reserve(if precision == Precision::EXACT {
                block.len() * precision.bytes()
            } else {
                0
            })?;
            block.iter().for_each(|&state| {
                solver.values[state as usize] = bellman.best(state, &solver.values).0
            });
        }
        if !solver.iterate(&order[cycle.clone()], given, &mut tarjan)? {
            return Ok(None);
        }
        budget.watch.advance((cycle.end - std::mem::replace(&mut done, cycle.end)) as u64)?;
    }
    Ok(Some(Guess { values: solver.values, policy: solver.policy }))
}

impl<R: Real> Solver<'_, R> {
    fn iterate(
        &mut self,
        component: &[StateId],
        given: bool,
        tarjan: &mut Tarjan,
    ) -> Result<bool, Error> {
        /// Exact values only improve. Rounding is to blame when they fail to for so many policies.
        const PATIENCE: usize = 20;
        // The first policies are soon replaced, so they are solved loosely.
        let (mut tolerance, finest) = (self.tolerance * 1e5, self.tolerance / 4.0);
        let (mut record, mut idle) = (None, 0);
        if given && !self.evaluate(component, tarjan, tolerance)? {
            return Ok(false);
        }
        while idle < PATIENCE {
            let (change, largest) = self.improve(component);
            let enough = match self.bellman.precision {
                Precision::EXACT => 0.0,
                precision => self.tolerance.max(64.0 * precision.epsilon() * largest),
            };
            if change <= enough {
                return Ok(true);
            }
            tolerance = (tolerance / 2.0).min(change / 1000.0).max(finest);
            if largest > self.ceiling || !self.evaluate(component, tarjan, tolerance)? {
                break;
            }
            if self.bellman.precision != Precision::EXACT {
                let total =
                    component.iter().fold(R::ZERO, |sum, &s| sum + &self.values[s as usize]);
                let gain = Some(if self.bellman.least { R::ZERO - &total } else { total });
                (record, idle) = if gain > record { (gain, 0) } else { (record, idle + 1) };
            }
        }
        Ok(false)
    }

    /// Gives each state its best choice in turn. Returns the largest change and the largest value.
    fn improve(&mut self, component: &[StateId]) -> (f64, f64) {
        let (mut change, mut largest) = (0.0f64, 0.0f64);
        for &state in component {
            let ((value, choice), old) =
                (self.bellman.best(state, &self.values), &self.values[state as usize]);
            // A change too small for a double is still one.
            if value != *old {
                change = change.max((value.clone() - old).float().abs().max(f64::MIN_POSITIVE));
            }
            largest = largest.max(value.float().abs());
            (self.values[state as usize], self.policy[state as usize]) = (value, choice);
        }
        (change, largest)
    }

    /// Solves the chain that the policy leaves. Most of it is usually free of cycles.
    fn evaluate(
        &mut self,
        component: &[StateId],
        tarjan: &mut Tarjan,
        tolerance: f64,
    ) -> Result<bool, Error> {
        let (bellman, policy) = (self.bellman, std::mem::take(&mut self.policy));
        let chosen = |state: StateId| bellman.arena.choice(state, policy[state as usize]);
        let mut solved = true;
        tarjan.open(component.iter().copied());
        let successors = |state| chosen(state).outcomes.iter().copied();
        tarjan.run(component.iter().copied(), successors, |states| {
            match *states {
                [state] if !chosen(state).outcomes.contains(&state) => {
                    self.values[state as usize] = bellman.value(chosen(state), &self.values);
                }
                _ => solved = solved && self.solve_cycle(states, chosen, tolerance)?,
            }
            Ok(())
        })?;
        self.policy = policy;
        self.budget.watch.check()?;
        Ok(solved)
    }

    fn solve_cycle<'c>(
        &mut self,
        states: &[StateId],
        chosen: impl Fn(StateId) -> Choice<'c>,
        tolerance: f64,
    ) -> Result<bool, Error> {
        let entries: usize = states.iter().map(|&state| chosen(state).outcomes.len() + 4).sum();
        self.budget.reserve(entries * (4 + self.bellman.precision.bytes()))?;
        (1..).zip(states).for_each(|(place, &state)| self.places[state as usize] = place);
        // Only rounding can make a policy that never leaves.
        if !states
            .iter()
            .any(|&state| chosen(state).outcomes.iter().any(|&to| self.places[to as usize] == 0))
        {
            return Ok(false);
        }
        self.chain.clear();
        for &state in states {
            let choice = chosen(state);
            let (mut constant, mut exit) = (self.bellman.cost(choice).clone(), R::ZERO);
            for (chance, &to) in self.bellman.probabilities(choice).iter().zip(choice.outcomes) {
                match self.places[to as usize] {
                    0 => {
                        constant = chance.clone() * &self.values[to as usize] + &constant;
                        exit = exit + chance;
                    }
                    place => self.chain.push(place - 1, chance),
                }
            }
            self.chain.end_row(constant, exit);
        }
        let mut values: Vec<_> =
            states.iter().map(|&state| self.values[state as usize].clone()).collect();
        let solved =
            self.chain.solve(&mut values, tolerance, self.bellman.precision, self.budget)?;
        // On a chain that is singular in this precision, a guess can run off in either direction.
        let sane = values.iter().all(|value| value.float().abs() <= self.ceiling);
        for (&state, value) in states.iter().zip(values) {
            (self.values[state as usize], self.places[state as usize]) = (value, 0);
        }
        Ok(solved && sane)
    }
}
