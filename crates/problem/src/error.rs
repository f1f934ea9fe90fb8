use std::time::Duration;

use restab_core::{Fault, Limit, TraceError};
use serde::{Deserialize, Serialize};

/// Why there is no answer.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
#[serde(into = "Sent", from = "Sent")]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the algorithm's text, or with what it did.
    #[error(transparent)]
    Source(#[from] restab_lang::Error),
    /// The same, as another process worded it.
    #[error("{message}")]
    Reported { title: String, message: String, is_refusal: bool },
    /// Something is wrong with a network, an option or a file.
    #[error("{0}")]
    Input(String),
    /// The work was too large, or was stopped.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl Error {
    /// That the time was up.
    pub fn timed_out(timeout: Duration) -> Self {
        timed_out(timeout).into()
    }

    /// The cause, without the lines of the source.
    pub fn title(&self) -> String {
        match self {
            Self::Source(error) => error.title().to_owned(),
            Self::Reported { title, .. } => title.clone(),
            other => other.to_string(),
        }
    }

    /// Whether `require` or `network` rules the problem out, and nothing is wrong with the text.
    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Source(error) => error.is_refusal(),
            other => matches!(other, Self::Reported { is_refusal: true, .. }),
        }
    }
}

/// An error on its way to another process.
#[derive(Serialize, Deserialize)]
enum Sent {
    Source(String, String, bool),
    Input(String),
    Limit(Limit),
}

impl From<Error> for Sent {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(cause) => Self::Input(cause),
            Error::Limit(limit) => Self::Limit(limit),
            _ => Self::Source(error.title(), error.to_string(), error.is_refusal()),
        }
    }
}

impl From<Sent> for Error {
    fn from(sent: Sent) -> Self {
        match sent {
            Sent::Source(title, message, is_refusal) => {
                Self::Reported { title, message, is_refusal }
            }
            Sent::Input(cause) => Self::Input(cause),
            Sent::Limit(limit) => Self::Limit(limit),
        }
    }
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

impl From<restab_prove::Error> for Error {
    fn from(error: restab_prove::Error) -> Self {
        match error {
            restab_prove::Error::Limit(limit) => limit.into(),
            restab_prove::Error::Invalid(cause) => {
                Self::Input(format!("the certificate is not valid: {cause}"))
            }
            restab_prove::Error::Unsupported(cause) => Self::Input(cause),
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

#[cfg(feature = "net")]
impl From<restab_net::Error> for Error {
    fn from(error: restab_net::Error) -> Self {
        match error {
            restab_net::Error::Fault(fault) => fault.into(),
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

pub(crate) fn timed_out(timeout: Duration) -> Limit {
    let timeout = humantime::format_duration(timeout);
    Limit::TimedOut(format!("no answer within the timeout of {timeout}"))
}
