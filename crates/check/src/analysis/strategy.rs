//! The exact expected steps under one daemon written in Rust.

use hashbrown::HashMap;
use restab_core::{
    Algorithm, Daemon, Evaluate, Fraction, Limit, Strategy, Watch, merged, outcomes,
};

use crate::{
    Error, Interval, Options,
    budget::Budget,
    distributions::{Distribution, Distributions},
    explicit::{
        components::Components,
        graph,
        mdp::{Choice, Mdp},
    },
    solve::Objective,
};

/// The expected steps from `start` to the target under a strategy for `daemon`, or `None` if the
/// target may be missed. It visits only what the strategy can reach, so the network may be large.
/// Of the options, `exact` and `memory` count.
pub fn steps_under<A: Algorithm, S: Strategy<A>>(
    algorithm: &A,
    daemon: Daemon,
    strategy: &S,
    start: &[A::State],
    options: &Options,
    watch: &Watch,
) -> Result<Option<Interval>, Error> {
    let budget = Budget::new(watch, options.memory);
    let distributions = Distributions::default();
    let mut states = vec![(start.to_vec(), S::Memory::default())];
    let mut numbers = HashMap::<_, u32>::from_iter([(states[0].clone(), 0)]);
    let mut offsets = vec![0];
    let mut words = Vec::new();
    let mut target = Vec::new();
    watch.begin("exploring", None);
    while let Some((from, memory)) = states.get(target.len()).cloned() {
        watch.advance(1)?;
        budget.reserve(if target.len() % 1024 == 0 {
            4096 * (size_of_val(start) + 128)
        } else {
            0
        })?;
        target.push(algorithm.holds(&algorithm.specification().target, &from)?);
        let enabled = if target[target.len() - 1] {
            Vec::new()
        } else {
            algorithm.enabled_processes(&from)?
        };
        if !enabled.is_empty() {
            let choices = outcomes(|coin| {
                let mut memory = memory.clone();
                Ok((strategy.choose(algorithm, &from, &enabled, &mut memory, coin)?, memory))
            })?;
            let mut successors = Vec::new();
            for ((mut moves, memory), chance) in
                choices.ok_or(Limit::TooLarge("the strategy draws too much".into()))?
            {
                daemon.validate(algorithm, None, &from, &enabled, &mut moves)?;
                let after = algorithm.successors(&from, &moves)?.into_iter();
                successors
                    .extend(after.map(|(next, probability)| {
                        ((next, memory.clone()), probability * &chance)
                    }));
            }
            let number = |(state, probability): (_, Fraction)| {
                let fresh = |state: &(_, _)| {
                    states.push(Clone::clone(state));
                    states.len() as u32 - 1
                };
                (*numbers.entry(state).or_insert_with_key(fresh), probability)
            };
            let (outcomes, probabilities): (Vec<_>, Vec<_>) =
                merged(successors).into_iter().map(number).unzip();
            Choice {
                at: 0,
                distribution: distributions.intern(Distribution::of(probabilities)),
                outcomes: &outcomes,
            }
            .write(&mut words);
        }
        offsets.push(words.len());
    }
    let mdp = Mdp::new(offsets, words, distributions.list(), 1, target);
    let components = Components::before_target(&mdp, &budget)?;
    let stuck = components.order.iter().any(|&state| mdp.row(state).is_empty());
    if stuck || graph::trap(&mdp, components.on_cycles(), |_, _| true, &budget)?.is_some() {
        return Ok(None);
    }
    Ok(Some(
        Objective { exact: options.exact, ..Objective::default() }
            .solve(&mdp, &components, &budget)?
            .greatest,
    ))
}
