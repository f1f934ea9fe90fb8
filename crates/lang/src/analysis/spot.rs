//! Where a process may be, seen from the one that an expression is evaluated at.

use restab_core::Reach;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spot {
    /// Between so many hops to the right. Negative is to the left.
    Along(i32, i32),
    Within(u32),
    Anywhere,
}

impl Spot {
    pub const HERE: Self = Self::Along(0, 0);
    pub const NEAR: Self = Self::Within(1);

    /// `None` if it may be anywhere.
    pub fn reach(self) -> Option<Reach> {
        match self {
            Self::Along(low, high) => {
                Some(Reach::Sides { left: low.min(0).unsigned_abs(), right: high.max(0) as u32 })
            }
            Self::Within(radius) => Some(Reach::Within(radius)),
            Self::Anywhere => None,
        }
    }

    /// Where a process may be that is at either spot.
    pub fn or(self, other: Self) -> Self {
        match (self, other, self.reach().zip(other.reach())) {
            (Self::Along(a, b), Self::Along(low, high), _) => Self::Along(low.min(a), high.max(b)),
            (.., Some((a, b))) => Self::Within(a.union(b).radius()),
            _ => Self::Anywhere,
        }
    }

    /// Where a process may be that is at `offset` from this one.
    pub fn then(self, offset: Self) -> Self {
        match (self, offset, self.reach().zip(offset.reach())) {
            (Self::Along(a, b), Self::Along(low, high), _) => Self::Along(a + low, b + high),
            (.., Some((a, b))) => Self::Within(a.radius() + b.radius()),
            _ => Self::Anywhere,
        }
    }
}
