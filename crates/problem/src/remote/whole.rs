//! One check, which cannot be cut, on one worker.

use restab_check::{Options, Report};
use restab_core::Watch;
use serde::{Deserialize, Serialize};

use super::{Parts, Piece, Workers};
use crate::{Answer, Error, Problem};

#[derive(Serialize, Deserialize)]
pub struct Whole(Problem, Options);

/// What a report loses on its way through its own JSON.
#[derive(Serialize, Deserialize)]
pub struct Rest {
    /// A mean service time that does not exist would read as one that nobody asked for.
    seeks_mean_service: bool,
    witness: Option<restab_check::Witness>,
}

impl Rest {
    pub fn take(report: &mut Report) -> Self {
        Self { seeks_mean_service: report.mean_service.is_some(), witness: report.witness.take() }
    }

    pub fn restore(self, report: &mut Report) {
        report.witness = self.witness;
        if self.seeks_mean_service {
            report.mean_service.get_or_insert(None);
        }
    }
}

impl Piece for Whole {
    const KIND: &'static str = "check";
    type Part = (Rest, Answer<Report>);

    fn run(&self, watch: &Watch) -> Result<Self::Part, Error> {
        let mut answer = self.0.check(&self.1, watch)?;
        Ok((Rest::take(&mut answer.result), answer))
    }

    fn memory(&mut self) -> Option<&mut Option<u64>> {
        Some(&mut self.1.memory)
    }
}

impl Problem {
    /// A [check](Self::check), on one of the `workers` if there are any.
    pub fn check_on(
        &self,
        workers: Option<&dyn Workers>,
        options: &Options,
        watch: &Watch,
    ) -> Result<Answer<Report>, Error> {
        let piece = [Ok(Whole(self.clone(), options.clone()))].into_iter();
        let (rest, mut answer) = Parts::new(piece, workers).next(watch)?.expect("there is a piece");
        rest.restore(&mut answer.result);
        Ok(answer)
    }
}
