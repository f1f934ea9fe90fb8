//! Signs that a verdict says less than it seems to.

use hashbrown::HashSet;
use restab_core::{RuleSet, Target};

use crate::{
    Error, Warning,
    code::Code,
    engine::Answer,
    space::{Index, Space},
    window::Window,
};

/// Of the neighborhoods that are remembered as looked at.
const MAX_SEEN: usize = 1 << 22;

pub(crate) fn warnings<C: Code>(
    space: &Space<C>,
    Answer { index, findings, worst, .. }: &Answer<C>,
) -> Result<Vec<Warning>, Error> {
    let target = &findings.target;
    // An engine need not keep the states before the target, but then their cost shows them.
    let is_free = worst.as_ref().is_some_and(|worst| worst.greatest.upper == 0.0);
    let empty = (!target.contains(&true)).then_some(Warning::EmptyTarget);
    let full = (is_free && !target.contains(&false)).then_some(Warning::FullTarget);
    let extreme = empty.into_iter().chain(full);
    let model = space.model;
    let rules = &space.model.specification.rules;
    // The tables have met every neighborhood of a run, and where not all are starts, maybe others too.
    let met = (0..rules.len()).filter(|&rule| model.was_enabled(rule) && !model.starts_anywhere());
    let unreachable = never_enabled(space, index, target, met.map(|rule| &rules[rule]).collect())?;
    let is_unused =
        |&rule: &usize| !model.was_enabled(rule) || unreachable.contains(&rules[rule].label);
    let unused = (0..rules.len())
        .filter(is_unused)
        .map(|rule| Warning::NeverEnabled { rule: rules[rule].label.clone() });
    Ok(extreme.chain(unused).collect())
}

/// It looks at the states in a scattered order, so that it mostly ends after a few.
fn never_enabled<C: Code>(
    space: &Space<C>,
    index: &Index<C>,
    target: &[bool],
    mut unused: Vec<&RuleSet>,
) -> Result<Vec<String>, Error> {
    const PRIME: u64 = 2_654_435_761;
    let model = space.model;
    let mut evaluator = space.model.evaluator();
    let windows: Vec<_> =
        (0..model.processes()).map(|p| Window::new(model, Some(model.reach), p)).collect();
    // A renaming can turn one rule into another, and is looked for only where tables are this small.
    let is_renamed =
        windows.iter().map(|window| window.entries as usize).sum::<usize>() <= MAX_SEEN;
    let mut seen = HashSet::new();
    let mut actions = Vec::new();
    let mut look = |digits: &[u32], unused: &mut Vec<&RuleSet>| {
        let mut is_new = false;
        for (p, window) in windows.iter().enumerate() {
            let key = (window.entries < u32::MAX).then(|| (p, window.index(digits)));
            if key.is_none_or(|key| {
                if seen.len() < MAX_SEEN { seen.insert(key) } else { !seen.contains(&key) }
            }) {
                evaluator.load(digits);
                _ = evaluator.actions(p, &mut actions);
                unused.retain(|set| !actions.iter().any(|&action| set.contains(action)));
                is_new = true;
            }
        }
        is_new
    };
    let mut digits = vec![0; model.processes()];
    for state in (0..target.len() as u64).map(|at| (at * PRIME % target.len() as u64) as usize) {
        space.budget.watch.check()?;
        if unused.is_empty() {
            break;
        } else if target[state] && model.specification.kind == Target::Goal {
            continue;
        }
        space.decode(index.codes()[state], &mut digits);
        if look(&digits, &mut unused) && is_renamed && !unused.is_empty() {
            for image in space.orbit(&digits) {
                space.decode(image, &mut digits);
                look(&digits, &mut unused);
            }
        }
    }
    Ok(unused.into_iter().map(|set| set.label.clone()).collect())
}
