//! The transitions between orbits, stored as a Markov decision process, and the questions on its graph.

pub(crate) mod attractor;
pub(crate) mod components;
pub(crate) mod end_components;
pub(crate) mod expectation;
mod explore;
pub(crate) mod graph;
pub(crate) mod labeled;
pub(crate) mod mdp;
mod row;

use restab_core::Counterexample;

use self::{
    components::Components,
    end_components::Classes,
    labeled::{Keep, Labeled},
    mdp::{Choice, Mdp},
};
use crate::{
    Cost, Error,
    code::Code,
    counterexample::Concretizer,
    solve::{Objective, Solution},
    space::{Index, Space, StateId},
};

/// What the graph says about convergence, closure and invariants.
#[derive(Default)]
pub(crate) struct Findings {
    /// Of each state.
    pub target: Vec<bool>,
    pub stored: Option<(Mdp, Components)>,
    pub counterexamples: Vec<Counterexample>,
    pub converges: bool,
    pub certain: bool,
    pub worst: Option<Solution>,
    /// Whether the daemon may ever have a choice before the target.
    pub chooses: bool,
}

pub(crate) fn analyze<C: Code>(
    space: &Space<C>,
    index: &mut Index<C>,
    objective: Objective,
) -> Result<Findings, Error> {
    let budget = space.budget;
    let (mut mdp, violation) = explore::explore(space, index)?;
    if space.model.specification.stable {
        mdp.target = graph::largest_closed(&mdp, budget)?;
    }
    let concretizer = Concretizer { space, index, mdp: Some(&mdp) };
    let target = |state: StateId| mdp.target[state as usize];
    let mut findings = Findings::default();

    if let Some(violation) = violation {
        findings.counterexamples.push(concretizer.violation(violation)?);
    }
    let leaks = |state| target(state) && !mdp.successors(state).all(target);
    if (0..mdp.states() as StateId).any(leaks) {
        findings.counterexamples.push(concretizer.escape(&leaks, &target)?);
    }
    if space.serializing.is_refuted_by(&findings.counterexamples) {
        return Ok(findings);
    }

    let components = Components::before_target(&mdp, budget)?;
    let stuck = |state| !target(state) && mdp.row(state).is_empty();
    findings.converges = !components.order.iter().copied().any(stuck);
    if !findings.converges {
        findings.counterexamples.push(concretizer.deadlock(&stuck)?);
    }
    findings.certain = components.cyclic.is_empty();
    let mut trap = None;
    if graph::has_trap(&mdp, &components, budget)? {
        trap = graph::trap(&mdp, components.on_cycles(), |_, _| true, budget)?;
    }
    // An unfair daemon's trap only delays a fair one, and for as long as it likes.
    let bounded = trap.is_none() || space.cost == Cost::Rounds;
    if space.daemon.is_fair() && !findings.certain {
        (trap, findings.certain) = fair_trap(space, index, &mdp, &components)?;
    } else if trap.is_some() {
        // A loop that needs no luck is the easier one to read.
        let sure = |_, choice: &Choice| choice.outcomes.len() == 1;
        trap = graph::trap(&mdp, components.on_cycles(), sure, budget)?.or(trap);
    }
    if let Some(trap) = trap {
        findings.converges = false;
        findings.counterexamples.push(concretizer.divergence(&|state| trap[state as usize])?);
    }
    findings.certain &= findings.converges;
    if findings.converges && bounded {
        findings.chooses = !space.twins.is_empty()
            || components.order.iter().any(|&state| mdp.choices(state).nth(1).is_some());
        findings.worst = expectation::expected(&mdp, &components, objective, budget)?;
    }
    Ok(Findings { target: mdp.target.clone(), stored: Some((mdp, components)), ..findings })
}

/// A fair end component, and whether there is not even a fair cycle that needs luck.
fn fair_trap<C: Code>(
    space: &Space<C>,
    index: &Index<C>,
    mdp: &Mdp,
    components: &Components,
) -> Result<(Option<Vec<bool>>, bool), Error> {
    let labeled =
        Labeled::new(space, index, &mdp.target, components.on_cycles().collect(), Keep::Movers)?;
    let states = Vec::from_iter(0..labeled.states.len() as StateId);
    if labeled.fair_class(&Classes::connected(&labeled.mdp, &states, |_, _| true)?, true).is_none()
    {
        return Ok((None, true));
    }
    let classes = Classes::end_components(&labeled.mdp, states, |_| true, space.budget)?;
    let members = labeled.fair_class(&classes, false).map(|class| {
        let mut inside = vec![false; mdp.states()];
        labeled
            .states
            .iter()
            .zip(&classes.of)
            .for_each(|(&state, &own)| inside[state as usize] = own == class);
        inside
    });
    Ok((members, false))
}
