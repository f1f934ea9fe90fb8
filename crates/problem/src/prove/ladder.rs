//! Checks of one size after another.

use restab_check::{Options, Report};
use restab_core::{Limit, Watch};
use restab_prove::Claim;

use super::family::Family;
use crate::Error;

pub(super) struct Ladder<'a> {
    family: &'a Family<'a>,
    options: Options,
    watch: &'a Watch,
    /// For each size that is allowed, in order.
    pub reports: Vec<(usize, Report)>,
    /// All sizes below this one are done.
    pub next: usize,
    /// Why the next size could not be checked.
    pub refusal: Option<Limit>,
}

impl<'a> Ladder<'a> {
    pub fn new(family: &'a Family, options: Options, watch: &'a Watch) -> Self {
        Self { family, options, watch, reports: Vec::new(), next: 0, refusal: None }
    }

    /// Checks each next size while it is wanted.
    pub fn climb(&mut self, is_wanted: impl Fn(&Self, usize) -> bool) -> Result<(), Error> {
        let next = self.next;
        for nodes in self.family.sizes.iter().filter(|&nodes| nodes >= next) {
            self.next = nodes;
            if self.refusal.is_some() || !is_wanted(self, nodes) {
                return Ok(());
            }
            match self.family.check(nodes, &self.options, self.watch) {
                Err(Error::Limit(limit @ Limit::TooLarge(_))) => {
                    self.refusal = Some(limit);
                    return Ok(());
                }
                report => self.reports.extend(report?.map(|report| (nodes, report))),
            }
        }
        self.next = usize::MAX;
        Ok(())
    }

    /// A rough count of the transitions of a size. It is no time, so that a result is the same anywhere.
    pub fn work(&self, nodes: usize) -> f64 {
        let daemon = self.family.daemon;
        let n = nodes as f64;
        let states = self.family.states.max(2.0);
        let steps = if daemon.is_central() { n } else { n.exp2() };
        let histories = daemon.bound().map_or(1.0, |bound| (f64::from(bound) + 1.0).powf(2.0 * n));
        states.powf(n) * steps * histories
    }

    /// The first size at which a claim is false.
    pub fn refuting(&self, claim: Claim) -> Option<&(usize, Report)> {
        self.reports.iter().find(|(_, report)| match claim {
            Claim::Certainty => !report.certain,
            Claim::Verdict(property) => report.truth(property) != Some(true),
        })
    }
}
