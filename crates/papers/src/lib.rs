//! The papers' own notions, and their claims computed anew.

pub mod anonymous;
mod claim;
pub mod dining;
#[doc(hidden)]
pub mod text;
mod token_ring;

use restab_core::Watch;
use restab_problem::Error;
use serde::{Deserialize, Serialize};

pub use self::claim::{Claim, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Paper {
    /// Duflot, Fribourg and Picaronny
    Dining,
    /// Datta, Gradinariu and Tixeuil
    TokenRing,
    /// Kakugawa and Yamashita
    Anonymous,
}

impl Paper {
    pub const ALL: [Self; 3] = [Self::Dining, Self::TokenRing, Self::Anonymous];

    pub fn title(self) -> &'static str {
        match self {
            Self::Dining => "Randomized dining philosophers without fairness assumption",
            Self::TokenRing => "Self-stabilizing mutual exclusion under arbitrary scheduler",
            Self::Anonymous => "A universal self-stabilizing mutual exclusion algorithm",
        }
    }

    /// The built-in algorithms that it presents.
    pub fn algorithms(self) -> &'static [&'static str] {
        match self {
            Self::Dining => &["dining", "dining-original"],
            Self::TokenRing => &["token-mutex-weak", "token-mutex-sync", "token-mutex"],
            Self::Anonymous => &["universal-mutex"],
        }
    }

    pub fn reproduce(self, watch: &Watch) -> Result<Vec<Claim>, Error> {
        match self {
            Self::Dining => dining::claims(watch),
            Self::TokenRing => token_ring::claims(watch),
            Self::Anonymous => anonymous::claims(watch),
        }
    }
}
