//! Decides from an estimate which engine to use, or that none can fit.

use bytesize::ByteSize;
use restab_core::{Daemon, Limit};

use crate::{
    Cost, Error, Options,
    analysis::horizon::curve_bytes,
    descent, factored,
    space::{Code, Estimate, Partition, Space},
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

/// What the engines would have to do for one instance.
pub(crate) struct Plan<'a, 'm, C> {
    space: &'a Space<'m, C>,
    estimate: &'a Estimate,
    options: &'a Options,
    orbits: f64,
    transitions: f64,
    /// The bytes of the explicit engine.
    stored: f64,
}

impl<'a, 'm, C: Code> Plan<'a, 'm, C> {
    pub fn new(
        space: &'a Space<'m, C>,
        estimate: &'a Estimate,
        options: &'a Options,
    ) -> Result<Self, Limit> {
        let orbits = estimate.configurations / space.reduction();
        let transitions = orbits * estimate.transitions;
        if estimate.branches / space.reduction() > MAX_BRANCHES {
            return Err(Limit::TooLarge(format!(
                "finding the starts means trying about {:.0e} configurations",
                estimate.branches
            )));
        }
        let stored = orbits * (33 + size_of::<C>()) as f64 + 4.0 * transitions;
        Ok(Self { space, estimate, options, orbits, transitions, stored })
    }

    fn fits(&self, bytes: f64) -> bool {
        bytes < 1e5 || self.space.budget.holds(bytes as u64)
    }

    /// Whether more is asked of the transitions before the target than convergence and its worst cost.
    fn needs_arena(&self) -> bool {
        let (model, options) = (self.space.model, self.options);
        options.best
            || options.within.is_some()
            || model.has_potential
            || model.specification.stable
    }

    /// Whether to try the descent first.
    pub fn descends(&self, partition: &Partition<C>) -> bool {
        let (space, bytes) = (self.space, 2.0 * descent::entries(self.space, partition));
        // A state with memory comes in many more forms than the estimate has seen.
        let stored = self.stored * if space.memory.is_some() { 8.0 } else { 1.0 };
        space.model.starts_anywhere()
            && !space.daemon.is_random()
            && !self.needs_arena()
            && !self.options.boundedness
            && self.options.descent.given(
                self.estimate.transitions == self.estimate.choices
                    && self.transitions > 1e4
                    && bytes < stored
                    && self.transitions < MAX_BRANCHES,
            )
            && self.fits(bytes)
    }

    /// What [`Options::only_forecast`] ends with.
    pub fn forecast(&self, partition: &Partition<C>) -> Limit {
        /// For the analyses, and for the error of the estimate.
        const MARGIN: f64 = 2.0;
        let (space, model) = (self.space, self.space.model);
        let processes = model.processes();
        let has_history = space.memory.is_some()
            || model.specification.claims.iter().any(|claim| claim.cost == Cost::Rounds);
        // Runs may reach every configuration, and each with many histories.
        let states = space.configurations as f64 / self.estimate.configurations.max(1.0)
            * if has_history { (processes as f64).exp2() } else { 1.0 };
        let bytes = match self.engine() {
            _ if self.descends(partition) && !has_history => {
                2.0 * descent::entries(space, partition)
            }
            Err(refusal) => return refusal,
            Ok(Engine::Explicit) => self.stored * states,
            Ok(Engine::Factored { .. }) => {
                let choices = self.orbits * self.estimate.choices;
                factored::bytes(space.configurations as f64, choices, processes)
            }
        };
        let bytes = MARGIN * bytes + self.options.within.map_or(0, curve_bytes) as f64;
        space.budget.reserve(bytes as usize).err().unwrap_or(Limit::Stopped)
    }

    pub fn engine(&self) -> Result<Engine, Limit> {
        let Self { space, estimate, options, transitions, stored, .. } = *self;
        let (all, choices) = (space.configurations as f64, self.orbits * estimate.choices);
        // A pass goes over all configurations, and over each choice's processes.
        let pass = all + choices;
        let factor = matches!(
            space.daemon,
            Daemon::Synchronous | Daemon::Distributed | Daemon::LocallyCentral
        ) && space.cost == Cost::Steps
            && !self.needs_arena()
            && !options.exact
            && space.model.specification.claims.is_empty()
            && estimate.configurations > 0.999 * all
            && options.factoring.given(
                transitions > 20.0 * pass && transitions > 1e5
                    || transitions > 4.0 * pass && !self.fits(stored),
            );
        let bytes =
            if factor { factored::bytes(all, choices, space.model.processes()) } else { stored };
        // The factored engine's need is known well. The other's may be overestimated.
        if !self.fits(bytes / if factor { 1.0 } else { 1.25 }) {
            let need = if bytes < 1e18 {
                ByteSize(bytes as u64).to_string()
            } else {
                format!("{bytes:.0e} bytes")
            };
            let limit = ByteSize(space.budget.limit());
            return Err(Limit::TooLarge(format!(
                "it needs about {need}, and the memory limit is {limit}"
            )));
        }
        Ok(match factor {
            true if self.fits(4.0 * stored) => {
                Engine::Factored { passes: (4.0 * transitions / pass).max(50.0) as usize }
            }
            true => Engine::Factored { passes: usize::MAX },
            false => Engine::Explicit,
        })
    }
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
