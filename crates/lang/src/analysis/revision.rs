//! The constructs on which results that restab 0.1.0 stored may be wrong.

use restab_core::Target;

use crate::ir::{Domain, Expr, Kind, Program, Property, Sort};

impl Program {
    pub(crate) fn changed_since_release(&self) -> bool {
        let holds_process = self.constants.iter().any(|constant| constant.sort == Sort::Process);
        let holds_ids = self.variables.iter().any(|variable| matches!(variable.domain, Domain::Id));
        let excludes_at_goal = self.kind == Target::Goal && self.critical.is_some();
        let breaks_ties = |expr: &Expr| expr.contains(&|kind| matches!(kind, Kind::ByPort(_)));
        holds_process
            || holds_ids
            || excludes_at_goal
            || self.expressions().any(breaks_ties)
            || self.predicates().any(reads_enabled_around)
    }
}

/// Whether it reads `enabled`, and has a way to get from one process to another.
fn reads_enabled_around(expr: &Expr) -> bool {
    let steps = |kind: &Kind| {
        matches!(kind, Kind::Neighbors(_) | Kind::Read(Property::Left | Property::Right, _))
    };
    expr.contains(&|kind| matches!(kind, Kind::Read(Property::Enabled, _))) && expr.contains(&steps)
}
