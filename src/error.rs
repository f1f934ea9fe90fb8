use restab_core::{Fault, Limit, TraceError};

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the algorithm's text, or with what it did.
    #[error(transparent)]
    Source(#[from] restab_lang::Error),
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl From<restab_graph::Error> for Error {
    fn from(error: restab_graph::Error) -> Self {
        match error {
            restab_graph::Error::TooLarge => Limit::TooLarge(error.to_string()).into(),
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        if let Some(error) = outgrown(&fault) {
            return Limit::TooLarge(error.title().to_owned()).into();
        }
        let in_source = fault.cause().downcast_ref().cloned();
        in_source.map_or_else(|| Self::Input(fault.to_string()), Self::Source)
    }
}

impl From<restab_check::Error> for Error {
    fn from(error: restab_check::Error) -> Self {
        match error {
            restab_check::Error::Fault(fault) => fault.into(),
            restab_check::Error::Limit(limit) => limit.into(),
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<restab_sim::Error> for Error {
    fn from(error: restab_sim::Error) -> Self {
        match error {
            restab_sim::Error::Fault(fault) => fault.into(),
            restab_sim::Error::Limit(limit) => limit.into(),
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<TraceError> for Error {
    fn from(error: TraceError) -> Self {
        match error {
            TraceError::Fault(fault) => fault.into(),
            _ => Self::Input(error.to_string()),
        }
    }
}

/// The error, if it is only that an unbounded number has left its room.
pub(crate) fn outgrown(fault: &Fault) -> Option<&restab_lang::Error> {
    fault.cause().downcast_ref().filter(|error: &&restab_lang::Error| error.is_outgrown())
}
