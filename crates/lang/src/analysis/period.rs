//! Finds that a condition on the number of nodes, such as `n % 2 == 1`, repeats itself.

use num_integer::lcm;

use super::Analysis;
use crate::{
    instance::Machine,
    ir::{Expr, Kind, Metric, Program},
    value::{Arithmetic, Value},
};

/// From `threshold` nodes on, a value is the same for `length` more.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Period {
    pub threshold: usize,
    pub length: usize,
}

impl Period {
    /// From three nodes on, the greatest degree is 2.
    pub const CONSTANT: Self = Self { threshold: 3, length: 1 };

    /// Of the threshold and the length together.
    const MOST: usize = 256;

    /// The period of two values together, unless that is too long.
    pub fn and(self, other: Self) -> Option<Self> {
        let threshold = self.threshold.max(other.threshold);
        let length = lcm(self.length, other.length);
        (threshold + length <= Self::MOST).then_some(Self { threshold, length })
    }
}

/// How a value changes with the number of nodes.
#[derive(Clone, Copy)]
enum Growth {
    /// A slope and an offset.
    Line(i32, i32),
    Repeats(Period),
}

impl Growth {
    fn period(self) -> Option<Period> {
        match self {
            Self::Line(slope, _) => (slope == 0).then_some(Period::CONSTANT),
            Self::Repeats(period) => Some(period),
        }
    }
}

pub(crate) struct Periods<'a> {
    analysis: &'a Analysis<'a>,
    /// Gives the values that are the same for all sizes.
    machine: &'a Machine,
    constants: Vec<Option<Growth>>,
}

impl<'a> Periods<'a> {
    pub fn new(program: &Program, analysis: &'a Analysis<'a>, machine: &'a Machine) -> Self {
        let mut periods = Self { analysis, machine, constants: Vec::new() };
        for constant in &program.constants {
            periods.constants.push(periods.growth(&constant.value));
        }
        periods
    }

    pub fn of(&self, condition: &Expr) -> Option<Period> {
        self.growth(condition)?.period()
    }

    /// It enters no binder, so `expr` has no free names.
    fn growth(&self, expr: &Expr) -> Option<Growth> {
        use Growth::{Line, Repeats};
        if self.analysis.expression(expr).extent().is_some() {
            return Some(match self.machine.fixed().value(expr) {
                Ok(Value::Int(value)) => Line(0, value.try_into().ok()?),
                _ => Repeats(Period::CONSTANT),
            });
        }
        let parts = match &expr.kind {
            Kind::Metric(Metric::Nodes) => return Some(Line(1, 0)),
            Kind::Constant(index) => return self.constants[*index],
            Kind::If(_)
            | Kind::And(_)
            | Kind::Or(_)
            | Kind::Not(_)
            | Kind::Arithmetic(..)
            | Kind::Compare(..) => expr.children(),
            Kind::In(parts) if self.analysis.expression(&parts[1]).extent().is_some() => {
                return self.of(&parts[0]).map(Repeats);
            }
            _ => return None,
        };
        let parts: Vec<_> =
            parts.into_iter().map(|part| self.growth(part)).collect::<Option<_>>()?;
        let repeats = |threshold: u32, length: u32| {
            let period = Period { threshold: threshold as usize, length: length as usize };
            Period::CONSTANT.and(period).map(Repeats)
        };
        match (&expr.kind, &parts[..]) {
            (Kind::Arithmetic(Arithmetic::Add, _), &[Line(a, b), Line(c, d)]) => {
                Some(Line(a.checked_add(c)?, b.checked_add(d)?))
            }
            (Kind::Arithmetic(Arithmetic::Subtract, _), &[Line(a, b), Line(c, d)]) => {
                Some(Line(a.checked_sub(c)?, b.checked_sub(d)?))
            }
            (
                Kind::Arithmetic(Arithmetic::Multiply, _),
                &[Line(0, factor), Line(a, b)] | &[Line(a, b), Line(0, factor)],
            ) => Some(Line(a.checked_mul(factor)?, b.checked_mul(factor)?)),
            (Kind::Arithmetic(Arithmetic::Remainder, _), &[Line(..), Line(0, divisor @ 1..)]) => {
                repeats(0, divisor.unsigned_abs())
            }
            // Two lines with whole slopes have crossed by then, or never do.
            (Kind::Compare(..), &[Line(_, b), Line(_, d)]) => {
                repeats(b.abs_diff(d).checked_add(1)?, 1)
            }
            _ => parts
                .iter()
                .try_fold(Period::CONSTANT, |all, part| all.and(part.period()?))
                .map(Repeats),
        }
    }
}
