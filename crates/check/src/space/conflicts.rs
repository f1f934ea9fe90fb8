//! Which sets of movers are [serializable](super::serializing).
//!
//! A set is if it falls into parts that do not read each other, or if it has a member whose move
//! *disturbs* no other: it leaves them with the same moves. On a ring that is read in one direction,
//! that leaves the single processes and the whole ring.

use std::hint::select_unpredictable;

use restab_core::{Daemon, Reach};

use super::{Mover, Space, Stepper};
use crate::{
    code::{Code, members},
    model::Model,
    window::Window,
};

/// How one process stands to the others in a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Conflicts<C> {
    /// Those that some move of it disturbs, and those that disturb it.
    pub disturbed: C,
    pub disturbers: C,
    /// Those that it could disturb or be disturbed by, in any state. A set that these do not connect falls apart.
    pub near: C,
}

/// What the network fixes about one process.
#[derive(Clone, Copy, Default)]
pub(super) struct Ties<C> {
    /// Those that the daemon never picks with it.
    pub rivals: C,
    /// The conflicts that it can have by the rules, and by those and `critical`.
    reads: [Conflicts<C>; 2],
    /// Those whose `critical` reads it, and those that its own reads.
    watchers: C,
    watched: C,
}

impl<C: Code> Ties<C> {
    /// Of each process. A central daemon picks no sets, and needs none.
    pub fn all(model: &Model, daemon: Daemon) -> Vec<Self> {
        if daemon.is_central() {
            return Vec::new();
        }
        let n = model.processes();
        let specification = model.specification;
        let around = |reach, p| {
            Window::new(model, reach, p).processes().fold(C::ZERO, |mask, q| mask | C::only(q))
        };
        let mut all = vec![Self::default(); n];
        for p in 0..n {
            if daemon.parts_neighbors() {
                all[p].rivals = around(Some(Reach::Within(1)), p);
            }
            if let Some(term) = specification.critical {
                all[p].watched = around(specification.terms[term].reach(), p);
                members(all[p].watched).for_each(|q| all[q].watchers |= C::only(p));
            }
        }
        for q in 0..n {
            let by_rules = around(Some(model.reach), q);
            let by_critical =
                members(all[q].watchers).fold(C::ZERO, |mask, r| mask | all[r].watched);
            for (observation, read) in [by_rules, by_rules | by_critical].into_iter().enumerate() {
                for p in members(read & !all[q].rivals & !C::only(q)) {
                    all[p].reads[observation].disturbed |= C::only(q);
                    all[p].reads[observation].near |= C::only(q);
                    all[q].reads[observation].disturbers |= C::only(p);
                    all[q].reads[observation].near |= C::only(p);
                }
            }
        }
        all
    }
}

impl<C: Code> Stepper<'_, C> {
    /// The enabled processes that can be in a set of two or more. If there are any, it lists the movers.
    #[inline(always)]
    pub(super) fn together(&mut self, space: &Space<C>) -> C {
        let enabled = self.enabled();
        if !self.serializes {
            self.list_movers();
            return enabled;
        }
        // Who reads whom often settles it, and costs less than trying the moves.
        let suspects =
            core(enabled, |p| &space.ties[p].reads[usize::from(self.critical.is_some())]);
        if suspects == C::ZERO {
            return suspects;
        }
        self.list_movers();
        self.find_conflicts(space, suspects);
        core(suspects, |p| &self.conflicts[p])
    }

    /// A fault counts as a disturbance, and is reported when its state is expanded.
    #[inline(always)]
    fn find_conflicts(&mut self, space: &Space<C>, suspects: C) {
        let Self { tables, digits, movers, conflicts, disturbed_by, critical, .. } = self;
        for &Mover { process, .. } in &*movers {
            let near = space.ties[process as usize].reads[usize::from(critical.is_some())].near;
            conflicts[process as usize] = Conflicts { near, ..Conflicts::default() };
        }
        disturbed_by.clear();
        for &Mover { process, action } in &*movers {
            let p = process as usize;
            let mut disturbed = C::ZERO;
            if suspects & C::only(p) == C::ZERO {
                disturbed_by.push(disturbed);
                continue;
            }
            let ties = &space.ties[p];
            for q in members(ties.reads[0].disturbed & suspects) {
                // Without a table, it is not worth finding out.
                let changes = !tables.keeps_action_sets(q)
                    || tables.may_change(
                        p,
                        action,
                        digits,
                        #[inline(always)]
                        |tables, digits| tables.action_set(q, digits).ok(),
                    );
                disturbed |= select_unpredictable(changes, C::only(q), C::ZERO);
            }
            // Between the two steps, nobody may be seen to enter or leave who otherwise would not.
            if let Some(term) = *critical {
                for r in members(ties.watchers) {
                    if tables.may_change(p, action, digits, |tables, digits| {
                        tables.share(term, r, digits).ok()
                    }) {
                        disturbed |= space.ties[r].watched & ties.reads[1].disturbed & suspects;
                    }
                }
            }
            disturbed_by.push(disturbed);
            conflicts[p].disturbed |= disturbed;
            members(disturbed).for_each(|q| conflicts[q].disturbers |= C::only(p));
        }
    }
}

/// The most of these processes among which each disturbs another.
#[inline(always)]
fn core<'a, C: Code>(mut kept: C, conflicts: impl Fn(usize) -> &'a Conflicts<C>) -> C {
    let mut doubtful = kept;
    while let Some(p) = doubtful.first() {
        let others = !doubtful.only_first();
        let conflicts = conflicts(p);
        let without = (kept & others, (doubtful | conflicts.disturbers) & kept & others);
        (kept, doubtful) = select_unpredictable(
            conflicts.disturbed & kept == C::ZERO,
            without,
            (kept, doubtful & others),
        );
    }
    kept
}
