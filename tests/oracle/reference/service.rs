//! What runs do for single processes. `critical` has the states in which one process is so.

use std::collections::BTreeMap;

use restab::Fraction;

use super::{Choice, Game, Set, figures::mean, reachable};

impl Game {
    pub fn starves(&self, critical: &Set) -> bool {
        let waits = &self.target - critical;
        waits.iter().any(|&state| self.choices[state].is_empty()) || self.can_stay_in(&waits)
    }

    /// Each number of steps that a legitimate run can take from one arrival to the next.
    /// `None` if the next can be put off for any time.
    pub fn service_times(&self, critical: &Set) -> Option<Set> {
        let after = |states: &Set, arriving: bool| -> Set {
            let steps = states.iter().flat_map(|&s| self.successors(s).map(move |to| (s, to)));
            let arrives = |from, to| !critical.contains(&from) && critical.contains(&to);
            let chosen = steps.filter(|&(from, to)| arrives(from, to) == arriving);
            &Set::from_iter(chosen.map(|step| step.1)) & &self.target
        };
        let (mut waiting, mut times) = (after(&self.target, true), Set::new());
        for steps in 1..=self.target.len() + 1 {
            if waiting.iter().any(|&state| self.choices[state].is_empty()) {
                return None;
            }
            times.extend((!after(&waiting, true).is_empty()).then_some(steps));
            waiting = after(&waiting, false);
        }
        waiting.is_empty().then_some(times)
    }

    /// The closed classes of legitimate states. `None` unless each legitimate state has one choice.
    pub fn settled(&self) -> Option<Vec<Set>> {
        let from = |&state: &usize| (state, reachable(Set::from([state]), |s| self.successors(s)));
        let reach: BTreeMap<_, _> = self.target.iter().map(from).collect();
        let closed = |(state, class): &(&usize, &Set)| {
            class.first() == Some(state) && class.iter().all(|s| reach.get(s) == Some(class))
        };
        let classes = reach.iter().filter(closed).map(|entry| entry.1.clone()).collect();
        self.target.iter().all(|&state| self.choices[state].len() == 1).then_some(classes)
    }

    /// The steps of a return to one state of a closed class, over its arrivals, if there are any.
    pub fn mean_service(&self, class: &Set, critical: &Set) -> Option<Fraction> {
        let per_return = |counts: &dyn Fn(usize, usize) -> bool| {
            let priced = |&state: &usize| {
                let choice = self.choices[state][0].clone();
                let counted = choice.outcomes.iter().filter(|(to, _)| counts(state, **to));
                (state, Choice { cost: counted.fold(Fraction::ZERO, |sum, o| sum + o.1), ..choice })
            };
            let mut choices: BTreeMap<_, _> = class.iter().map(priced).collect();
            let home = choices.pop_first().unwrap().1;
            &home.cost
                + mean(&home, &self.evaluate(&choices.iter().map(|(&s, c)| (s, c)).collect()))
        };
        let arrivals = per_return(&|from, to| !critical.contains(&from) && critical.contains(&to));
        (arrivals != Fraction::ZERO).then(|| per_return(&|_, _| true) / arrivals)
    }

    /// The most moves of one process while another does not move. The daemon must not be random.
    pub fn most_moves(&self, while_enabled: bool) -> Option<u32> {
        let most = |idle: usize, mover: usize| {
            let after = |state: usize, moves: bool| {
                let choices = self.choices[state].iter();
                let enabled = choices.clone().any(|c| c.movers.contains(&idle));
                let counts = move |c: &&Choice| {
                    (enabled || !while_enabled)
                        && !c.movers.contains(&idle)
                        && c.movers.contains(&mover) == moves
                };
                choices.filter(counts).flat_map(|c| c.outcomes.keys().copied())
            };
            // Where a run can be after so many moves. The sets shrink.
            let (mut states, mut moves) = (Set::from_iter(0..self.choices.len()), 0);
            loop {
                let moved = states.iter().flat_map(|&state| after(state, true)).collect();
                let next = reachable(moved, |state| after(state, false));
                if next.is_empty() || next == states {
                    return next.is_empty().then_some(moves);
                }
                (states, moves) = (next, moves + 1);
            }
        };
        let mut pairs = self.processes().flat_map(|p| self.processes().map(move |q| (p, q)));
        pairs.try_fold(0, |bound, (idle, mover)| Some(most(idle, mover)?.max(bound)))
    }
}
