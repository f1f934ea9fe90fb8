//! The engine that stores every transition between orbits.

pub(crate) mod arena;
pub(crate) mod attractor;
pub(crate) mod components;
pub(crate) mod end_components;
pub(crate) mod expectation;
mod explore;
pub(crate) mod graph;
pub(crate) mod labeled;
mod row;

use self::{
    arena::{Arena, Choice},
    components::Components,
    end_components::Classes,
    labeled::{Keep, Labeled},
};
use crate::{
    Cost, Error,
    counterexample::Lifter,
    report::Findings,
    solve::Question,
    space::{Code, Index, Space, StateId},
};

pub(crate) fn analyze<C: Code>(
    space: &Space<C>,
    index: &mut Index<C>,
    question: Question,
) -> Result<Findings, Error> {
    let budget = space.budget;
    let (mut arena, violation) = explore::explore(space, index)?;
    if space.model.specification.stable {
        arena.target = graph::largest_closed(&arena, budget)?;
    }
    let lifter = Lifter { space, index, arena: Some(&arena) };
    let target = |state: StateId| arena.target[state as usize];
    let mut findings = Findings::default();

    if let Some(violation) = violation {
        findings.counterexamples.push(lifter.violation(violation)?);
    }
    let leaks = |state| target(state) && !arena.successors(state).all(target);
    if (0..arena.states() as StateId).any(leaks) {
        findings.counterexamples.push(lifter.escape(&leaks, &target)?);
    }
    if space.serializing.is_refuted_by(&findings.counterexamples) {
        return Ok(findings);
    }

    let components = Components::before_target(&arena, budget)?;
    let stuck = |state| !target(state) && arena.row(state).is_empty();
    findings.converges = !components.order.iter().copied().any(stuck);
    if !findings.converges {
        findings.counterexamples.push(lifter.deadlock(&stuck)?);
    }
    findings.certain = components.cyclic.is_empty();
    let mut trap = None;
    if graph::has_trap(&arena, &components, budget)? {
        trap = graph::trap(&arena, components.on_cycles(), |_, _| true, budget)?;
    }
    // An unfair daemon's trap only delays a fair one, and for as long as it likes.
    let bounded = trap.is_none() || space.cost == Cost::Rounds;
    if space.daemon.is_fair() && !findings.certain {
        (trap, findings.certain) = fair_trap(space, index, &arena, &components)?;
    } else if trap.is_some() {
        // A loop that needs no luck is the easier one to read.
        let sure = |_, choice: &Choice| choice.outcomes.len() == 1;
        trap = graph::trap(&arena, components.on_cycles(), sure, budget)?.or(trap);
    }
    if let Some(trap) = trap {
        findings.converges = false;
        findings.counterexamples.push(lifter.divergence(&|state| trap[state as usize])?);
    }
    findings.certain &= findings.converges;
    if findings.converges && bounded {
        findings.chooses = !space.twins.is_empty()
            || components.order.iter().any(|&state| arena.choices(state).nth(1).is_some());
        findings.worst = expectation::expected(&arena, &components, question, budget)?;
    }
    Ok(Findings { target: arena.target.clone(), stored: Some((arena, components)), ..findings })
}

/// A fair end component, and whether there is not even a fair cycle that needs luck.
fn fair_trap<C: Code>(
    space: &Space<C>,
    index: &Index<C>,
    arena: &Arena,
    components: &Components,
) -> Result<(Option<Vec<bool>>, bool), Error> {
    let labeled =
        Labeled::new(space, index, &arena.target, components.on_cycles().collect(), Keep::Movers)?;
    let states = Vec::from_iter(0..labeled.states.len() as StateId);
    if labeled
        .fair_class(&Classes::connected(&labeled.arena, &states, |_, _| true)?, true)
        .is_none()
    {
        return Ok((None, true));
    }
    let classes = Classes::end_components(&labeled.arena, states, |_| true, space.budget)?;
    let members = labeled.fair_class(&classes, false).map(|class| {
        let mut inside = vec![false; arena.states()];
        labeled
            .states
            .iter()
            .zip(&classes.of)
            .for_each(|(&state, &own)| inside[state as usize] = own == class);
        inside
    });
    Ok((members, false))
}
