//! Values and their exact arithmetic.

use std::{cmp::Ordering, sync::Arc};

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use restab_core::Fraction;

use crate::{
    diagnostic::{Diagnostic, Result},
    limits,
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Bool(bool),
    Int(i64),
    /// A number that is not an `Int`, so that equal numbers are equal values.
    Big(Arc<Fraction>),
    Symbol(u32),
    Process(Option<u32>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Min,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Value {
    /// Reads digits with an optional decimal point and exponent.
    pub fn decimal(text: &str) -> Result<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.parse::<i16>().ok().filter(|_| text.len() < limits::NUMBER_BITS);
        let (Some(exponent), Ok(digits)) = (exponent, [whole, decimals].concat().parse::<IBig>())
        else {
            return Err(too_large());
        };
        let shift = isize::from(exponent) - decimals.len() as isize;
        let scale = UBig::from(10u8).pow(shift.unsigned_abs());
        Self::number(if shift < 0 {
            Fraction::from_parts(digits, scale)
        } else {
            (digits * scale).into()
        })
    }

    pub fn number(number: Fraction) -> Result<Self> {
        if number.numerator().bit_len().max(number.denominator().bit_len()) > limits::NUMBER_BITS {
            return Err(too_large());
        }
        Ok(match i64::try_from(number.numerator()) {
            Ok(whole) if number.is_int() => Self::Int(whole),
            _ => Self::Big(number.into()),
        })
    }

    pub fn fraction(&self) -> Fraction {
        match self {
            Self::Big(number) => Fraction::clone(number),
            other => other.word().into(),
        }
    }

    /// Any value but a `Big`, as a machine word. `none` is -1.
    pub fn word(&self) -> i64 {
        match *self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value,
            Self::Symbol(symbol) => symbol.into(),
            Self::Process(process) => process.map_or(-1, i64::from),
            Self::Big(_) => unreachable!("a fraction does not fit a word"),
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            _ => self.fraction().cmp(&other.fraction()),
        }
    }
}

fn too_large() -> Box<Diagnostic> {
    let limit = format!("numerators and denominators may have {} bits", limits::NUMBER_BITS);
    Diagnostic::new("this number is too long").note(limit)
}

impl Arithmetic {
    pub fn apply(self, a: &Value, b: &Value) -> Result<Value> {
        if matches!(self, Self::Divide | Self::FloorDivide | Self::Remainder) && *b == Value::Int(0)
        {
            return Err(Diagnostic::new("division by zero"));
        }
        if let (&Value::Int(a), &Value::Int(b)) = (a, b)
            && let Some(result) = self.on_words(a, b)
        {
            return Ok(Value::Int(result));
        }
        let a = a.fraction();
        let b = b.fraction();
        Value::number(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::FloorDivide => (a / b).floor().into(),
            Self::Remainder => &a - (&a / &b).floor() * b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        })
    }

    /// The result, if it is a word and quick to get.
    pub fn on_words(self, a: i64, b: i64) -> Option<i64> {
        let rounded_up = || a.checked_rem(b).map(|rest| rest != 0 && (rest < 0) != (b < 0));
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => None,
            Self::FloorDivide => rounded_up().map(|up| a / b - i64::from(up)),
            Self::Remainder => rounded_up().map(|up| a % b + if up { b } else { 0 }),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
        }
    }
}

impl Comparison {
    pub fn apply(self, a: &Value, b: &Value) -> bool {
        match self {
            Self::Equal => a == b,
            Self::Unequal => a != b,
            Self::Less => a.order(b).is_lt(),
            Self::AtMost => a.order(b).is_le(),
            Self::Greater => a.order(b).is_gt(),
            Self::AtLeast => a.order(b).is_ge(),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The same comparison with its operands swapped.
    pub fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }
}
