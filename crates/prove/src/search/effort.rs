use std::cell::Cell;

/// The work that is left for one trap. It is counted and not timed, so that a result is the same anywhere.
///
/// A linear program takes its rows times its unknowns.
pub(super) struct Effort {
    whole: usize,
    left: Cell<usize>,
    has_refused: Cell<bool>,
}

impl Effort {
    /// What it takes to lay a tile and strike it.
    pub const TILE: usize = 200;

    /// With this share of the usual, which takes five to ten seconds.
    pub fn new(share: f64) -> Self {
        let whole = (share * 2.4e8) as usize;
        Self { whole, left: whole.into(), has_refused: false.into() }
    }

    pub fn spend(&self, work: usize) {
        self.left.set(self.left.get().saturating_sub(work));
    }

    /// Spends it, unless that would leave too little for other ways.
    pub fn grants(&self, work: usize) -> bool {
        let is_granted = work <= self.left.get().min(self.whole / 4);
        self.spend(if is_granted { work } else { 0 });
        self.has_refused.set(self.has_refused.get() || !is_granted);
        is_granted
    }

    pub fn fell_short(&self) -> bool {
        self.is_spent() || self.has_refused.get()
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
