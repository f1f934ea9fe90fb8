//! A claim of a paper beside what was computed, and the steps that the papers share.

use restab_check::{Interval, Options, Report};
use restab_core::{Fraction, Watch};
use restab_problem::{Error, Problem, Source};
use serde::{Deserialize, Serialize};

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

impl Claim {
    pub(crate) fn new(claim: &str, says: &str, computed: String, sizes: &str, holds: bool) -> Self {
        let verdict = if holds { Verdict::Holds } else { Verdict::Fails };
        Self { claim: claim.into(), says: says.into(), computed, sizes: sizes.into(), verdict }
    }

    /// A claim that each report bears out or not.
    pub(crate) fn of_all(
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

    /// A claim that all verdicts of each problem hold at every size. What stays unknown is doubtful.
    pub(crate) fn for_every_size(
        claim: &str,
        says: &str,
        sizes: &str,
        problems: impl IntoIterator<Item = Problem>,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let proofs: Vec<_> =
            problems.into_iter().map(|it| it.prove(watch)).collect::<Result<_, _>>()?;
        let (computed, verdict) = match proofs.iter().filter_map(|proof| proof.nodes).min() {
            Some(nodes) => (format!("refuted at n = {nodes}"), Verdict::Fails),
            None if proofs.iter().all(|proof| proof.holds() == Some(true)) => {
                ("proved".into(), Verdict::Holds)
            }
            None => ("neither proved nor refuted".into(), Verdict::Doubtful),
        };
        Ok(Self { verdict, ..Self::new(claim, says, computed, sizes, true) })
    }

    pub(crate) fn asymptotic(self) -> Self {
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

pub(crate) fn ring(algorithm: &str, n: u64) -> Result<Problem, Error> {
    Ok(Problem::new(Source::find(algorithm)?, format!("ring:{n}")))
}

pub(crate) fn rings(algorithm: &str) -> Result<Problem, Error> {
    Ok(Problem::new(Source::find(algorithm)?, "ring:2.."))
}

pub(crate) fn check_each<T>(
    cases: impl IntoIterator<Item = T>,
    problem: impl Fn(T) -> Result<Problem, Error>,
    options: &Options,
    watch: &Watch,
) -> Result<Vec<Report>, Error> {
    cases.into_iter().map(|case| Ok(problem(case)?.check(options, watch)?.result)).collect()
}

pub(crate) fn exact() -> Options {
    let mut options = Options::default();
    options.exact = true;
    options
}

pub(crate) fn value(interval: Option<&Interval>) -> Result<Fraction, Error> {
    let exact = interval.and_then(|interval| interval.exact.clone());
    exact.ok_or_else(|| Error::Input("a figure of the paper has no finite value".into()))
}

pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
