//! A node's own state, in the forms that the disk and the wire take.

use restab_core::{Algorithm, Fault, Valuation};
use serde::{Deserialize, Serialize};

use super::Phase;
use crate::wire::{MAX_STATE_BYTES, Text};

/// All that a node must remember across a crash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub epoch: u64,
    #[serde(default)]
    pub phase: Phase,
    /// Where to go on after a restart. No later round has been announced.
    pub round: u64,
    pub state: Valuation,
    /// The state in the round before, where a neighbor may still need it after a restart.
    pub before: Option<Valuation>,
}

impl Record {
    /// Of a node whose state is known to be part of a run that starts here.
    pub fn first(state: Valuation) -> Self {
        Self { epoch: 0, phase: Phase::Open, round: 0, state, before: None }
    }

    /// Of a node that may have said or granted more than this record shows.
    pub fn lost(self) -> Self {
        Self { phase: Phase::Lost, ..self }
    }
}

pub(super) struct Own<State> {
    pub state: State,
    pub values: Valuation,
    pub json: Vec<u8>,
    pub text: Text,
}

impl<State> Own<State> {
    pub fn new(
        algorithm: &impl Algorithm<State = State>,
        p: usize,
        state: State,
    ) -> Result<Self, Fault> {
        let values = algorithm.show(p, &state);
        let json = serde_json::to_vec(&values).expect("it is plain data");
        if json.len() > MAX_STATE_BYTES {
            return Err(Fault::new(format!(
                "a state of process {} takes {} bytes as JSON, and the limit is {MAX_STATE_BYTES}",
                algorithm.network().name(p),
                json.len()
            )));
        }
        Ok(Self { state, values, text: Text::new(&json), json })
    }

    pub fn read(
        algorithm: &impl Algorithm<State = State>,
        p: usize,
        values: &Valuation,
    ) -> Result<Self, String> {
        Self::new(algorithm, p, algorithm.read(p, values)?).map_err(|fault| fault.to_string())
    }
}
