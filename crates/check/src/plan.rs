//! Decides from an estimate which engine to use, or that neither can fit.

use bytesize::ByteSize;
use restab_core::{Daemon, Limit};

use crate::{
    Cost, Error, Options, factored,
    space::{Code, Estimate, Space},
};

/// Days of work, even on many cores.
const MAX_BRANCHES: f64 = 1e13;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Engine {
    Explicit,
    /// It makes a pass over all configurations for each step of the deepest run. After so many,
    /// the explicit engine takes over.
    Factored {
        passes: usize,
    },
}

pub(crate) fn plan<C: Code>(
    space: &Space<C>,
    estimate: &Estimate,
    options: &Options,
) -> Result<Engine, Error> {
    let (all, orbits) =
        (space.configurations as f64, estimate.configurations / space.group.len() as f64);
    let transitions = orbits * estimate.transitions;
    let stored = orbits * (27 + size_of::<C>()) as f64 + 4.0 * transitions;
    let fits = |bytes: f64| bytes < 1e5 || bytes < space.budget.limit() as f64;
    let needs_arena = options.exact
        || options.best
        || options.within.is_some()
        || space.model.has_potential
        || space.model.specification.stable
        || !space.model.specification.claims.is_empty();
    let factor = space.daemon == Daemon::Synchronous
        && space.cost == Cost::Steps
        && space.given.is_none()
        && !needs_arena
        && estimate.configurations > 0.999 * all
        && options.factoring.given(
            transitions > 20.0 * all && transitions > 1e5
                || transitions > 4.0 * all && !fits(stored),
        );
    let bytes = if factor {
        factored::bytes(all, orbits * estimate.choices, space.model.processes())
    } else {
        stored
    };
    // The factored engine's need is known well. The other's may be overestimated.
    let cause = if !fits(bytes / if factor { 1.0 } else { 1.25 }) {
        let need = if bytes < 1e18 {
            ByteSize(bytes as u64).to_string()
        } else {
            format!("{bytes:.0e} bytes")
        };
        format!("it needs about {need}, and the memory limit is {}", ByteSize(space.budget.limit()))
    } else if estimate.branches / space.group.len() as f64 > MAX_BRANCHES {
        format!("finding the starts means trying about {:.0e} configurations", estimate.branches)
    } else if factor {
        return Ok(Engine::Factored {
            passes: if fits(4.0 * stored) {
                (4.0 * transitions / all).max(50.0) as usize
            } else {
                usize::MAX
            },
        });
    } else {
        return Ok(Engine::Explicit);
    };
    Err(with_size(Limit::TooLarge(cause).into(), estimate))
}

pub(crate) fn with_size(error: Error, estimate: &Estimate) -> Error {
    match error {
        Error::Limit(Limit::TooLarge(cause)) if estimate.configurations >= 1000.0 => {
            let size = estimate.configurations;
            Limit::TooLarge(format!(
                "the instance has about {size:.1e} initial configurations: {cause}"
            ))
            .into()
        }
        other => other,
    }
}
