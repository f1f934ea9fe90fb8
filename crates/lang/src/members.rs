use std::ops::RangeInclusive;

use crate::value::Value;

/// The members of a set, without repeats.
pub(crate) enum Members<'a> {
    Numbers(RangeInclusive<i64>),
    Processes(usize),
    Neighbors(&'a [u32]),
    Listed(Vec<Value>),
}

impl Members<'_> {
    pub fn len(&self) -> u64 {
        match self {
            Self::Numbers(range) if range.is_empty() => 0,
            Self::Numbers(range) => range.end().abs_diff(*range.start()).saturating_add(1),
            Self::Processes(n) => *n as u64,
            Self::Neighbors(neighbors) => neighbors.len() as u64,
            Self::Listed(values) => values.len() as u64,
        }
    }

    pub fn get(&self, at: u64) -> Value {
        match self {
            Self::Numbers(range) => Value::Int(range.start().wrapping_add_unsigned(at)),
            Self::Processes(_) => Value::Process(Some(at as u32)),
            Self::Neighbors(neighbors) => Value::Process(Some(neighbors[at as usize])),
            Self::Listed(values) => values[at as usize].clone(),
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Numbers(range), Value::Int(number)) => range.contains(number),
            (Self::Processes(_), Value::Process(process)) => process.is_some(),
            (Self::Neighbors(neighbors), Value::Process(Some(q))) => neighbors.contains(q),
            (Self::Listed(values), _) => values.contains(value),
            _ => false,
        }
    }
}
