use std::cell::Cell;

/// The work that is left for one trap. It is counted and not timed, so that a result is the same anywhere.
///
/// A linear program takes its rows times its unknowns.
pub(super) struct Effort {
    whole: usize,
    left: Cell<usize>,
}

impl Effort {
    /// About ten seconds.
    pub const USUAL: usize = 400_000_000;

    /// What it takes to lay a tile and strike it.
    pub const TILE: usize = 200;

    pub fn new(whole: usize) -> Self {
        Self { whole, left: whole.into() }
    }

    pub fn renew(&self) {
        self.left.set(self.whole);
    }

    pub fn spend(&self, work: usize) {
        self.left.set(self.left.get().saturating_sub(work));
    }

    /// Spends it, unless that would leave too little for other ways.
    pub fn grants(&self, work: usize) -> bool {
        let is_granted = work <= self.left.get().min(self.whole / 4);
        self.spend(if is_granted { work } else { 0 });
        is_granted
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
