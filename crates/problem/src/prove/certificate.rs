//! A proof as a file, and its check.

use std::path::Path;

use restab_check::{Options, Use};
use restab_core::Watch;
use restab_prove::{Argument, Verified};
use serde::{Deserialize, Serialize};

use super::{Proof, family::Family, ladder::Ladder};
use crate::{Error, Problem, files::Header};

const FORMAT: &str = "restab-certificate";
const VERSION: u64 = 1;

/// A file of `prove --certificate`. Only [`Self::verify`] tells whether it is true.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Certificate {
    #[serde(flatten)]
    header: Header,
    pub problem: Problem,
    pub argument: Argument,
}

impl Certificate {
    pub(super) fn new(problem: &Problem, argument: Argument) -> Self {
        Self { header: Header::new(FORMAT, VERSION), problem: problem.clone(), argument }
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        Header::new(FORMAT, VERSION).open(path, "a certificate of restab")
    }

    /// The contents of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data") + "\n"
    }

    /// Fails unless all that it claims is so. The verdicts that it says nothing of are unknown.
    pub fn verify(&self, watch: &Watch) -> Result<Proof, Error> {
        let family = Family::new(&self.problem)?;
        let (verified, ladder) = self.verify_in(&family, watch)?;
        Proof::new(&family, &ladder, Some((self.clone(), verified)), Vec::new(), Vec::new())
    }

    pub(super) fn verify_in<'a>(
        &self,
        family: &'a Family,
        watch: &'a Watch,
    ) -> Result<(Verified, Ladder<'a>), Error> {
        watch.begin("verifying", None);
        let theory = family.theory.as_ref().map_err(Clone::clone)?;
        let verified = theory.verify(&self.argument, watch)?;
        let mut plain = Options::default();
        let Options { symmetry, sorting, serializing, factoring, descent, .. } = &mut plain;
        [symmetry, sorting, serializing, factoring, descent]
            .into_iter()
            .for_each(|it| *it = Use::Never);
        let mut ladder = Ladder::new(family, plain, watch);
        ladder.climb(|_, nodes| nodes < verified.least)?;
        if let Some(limit) = ladder.refusal {
            return Err(limit.into());
        }
        if ladder.reports.is_empty() && !theory.may_start(watch) {
            return Err(restab_check::Error::NoStart.into());
        }
        if let Some((nodes, _)) =
            self.argument.claims.iter().find_map(|&claim| ladder.refuting(claim))
        {
            let cause = format!("a claim is false on {}", family.graph(*nodes));
            return Err(restab_prove::Error::Invalid(cause).into());
        }
        Ok((verified, ladder))
    }
}
