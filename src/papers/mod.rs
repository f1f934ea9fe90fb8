//! The papers' own notions, and their claims computed anew. Only the public library is used here.

pub mod anonymous;
pub mod dining;
mod token_ring;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Fraction, Problem, Source, Watch,
    check::{Interval, Options, Report},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Paper {
    /// Duflot, Fribourg and Picaronny
    Dining,
    /// Datta, Gradinariu and Tixeuil
    TokenRing,
    /// Kakugawa and Yamashita
    Anonymous,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    pub claim: String,
    pub says: String,
    pub computed: String,
    pub sizes: String,
    pub verdict: Verdict,
}

/// For the sizes covered. No finite size settles an order of growth, so that gets one of the last two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    Fails,
    Supported,
    Doubtful,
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

impl Claim {
    fn new(claim: &str, says: &str, computed: String, sizes: &str, holds: bool) -> Self {
        let verdict = if holds { Verdict::Holds } else { Verdict::Fails };
        Self { claim: claim.into(), says: says.into(), computed, sizes: sizes.into(), verdict }
    }

    /// A claim that each report bears out or not.
    fn of_all(
        claim: &str,
        says: &str,
        sizes: &str,
        reports: &[Report],
        test: impl Fn(&Report) -> bool,
    ) -> Self {
        let passed = reports.iter().filter(|report| test(report)).count();
        let starts: u64 = reports.iter().map(|report| report.configurations).sum();
        let computed = format!("true in {passed} of {} cases, over {starts} starts", reports.len());
        Self::new(claim, says, computed, sizes, passed == reports.len())
    }

    fn asymptotic(self) -> Self {
        Self {
            verdict: if self.verdict == Verdict::Holds {
                Verdict::Supported
            } else {
                Verdict::Doubtful
            },
            ..self
        }
    }
}

fn ring(algorithm: &str, n: u64) -> Result<Problem, Error> {
    Ok(Problem::new(Source::find(algorithm)?, format!("ring:{n}")))
}

fn check_each<T>(
    cases: impl IntoIterator<Item = T>,
    problem: impl Fn(T) -> Result<Problem, Error>,
    options: &Options,
    watch: &Watch,
) -> Result<Vec<Report>, Error> {
    cases.into_iter().map(|case| Ok(problem(case)?.check(options, watch)?.result)).collect()
}

fn exact() -> Options {
    let mut options = Options::default();
    options.exact = true;
    options
}

fn value(interval: Option<&Interval>) -> Result<Fraction, Error> {
    let exact = interval.and_then(|interval| interval.exact.clone());
    exact.ok_or_else(|| Error::Input("a figure of the paper has no finite value".into()))
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
