//! Modules of guarded commands that synchronize on labels.

use restab_core::Cost;

use super::term::Term;

pub(super) struct Model {
    /// The commands that are enabled have equal chances. Otherwise an adversary picks one.
    pub is_random: bool,
    /// What the numbers of named values stand for.
    pub symbols: Vec<String>,
    /// The named terms.
    pub formulas: Vec<Term>,
    pub modules: Vec<Module>,
    pub initial: Term,
    pub target: Term,
    /// The real target is where no run can leave `target`.
    pub is_stable: bool,
    pub cost: Cost,
    pub rewards: Vec<Reward>,
}

pub(super) struct Module {
    pub name: String,
    pub variables: Vec<Term>,
    pub commands: Vec<Command>,
}

/// It stands once for each of its labels.
pub(super) struct Command {
    pub labels: Vec<String>,
    pub guard: Term,
    pub updates: Vec<Update>,
    pub comment: Option<String>,
}

pub(super) struct Update {
    pub probability: Term,
    /// Each is a variable and its new value.
    pub writes: Vec<(Term, Term)>,
}

/// Of a step with this label, or without one of any step, from a state in which the guard holds.
pub(super) struct Reward {
    pub label: Option<String>,
    pub guard: Term,
    pub amount: usize,
}

impl Command {
    /// One without a coin.
    pub fn certain(labels: Vec<String>, guard: Term, writes: Vec<(Term, Term)>) -> Self {
        let updates = vec![Update { probability: Term::int(1), writes }];
        Self { labels, guard, updates, comment: None }
    }

    pub fn overflows(&self) -> bool {
        let mut values =
            self.updates.iter().flat_map(|update| &update.writes).map(|write| &write.1);
        self.guard.overflows()
            || values.any(Term::overflows)
            || self.updates.iter().any(|update| update.probability.overflows())
    }

    /// Of all its copies.
    pub fn size(&self) -> usize {
        let sizes = self.updates.iter().flat_map(|update| {
            update
                .writes
                .iter()
                .map(|write| write.1.size())
                .chain([update.probability.plain_size()])
        });
        sizes.fold(self.guard.size(), usize::saturating_add).saturating_mul(self.labels.len())
    }
}
