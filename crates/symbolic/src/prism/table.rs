//! A formula as a table of its values, which needs no arithmetic and so cannot overflow.

use std::{collections::HashMap, ops::RangeInclusive};

use crate::{Bounds, Comparison, Formula, Operator, Sort};

/// The operators that may be evaluated for one table.
const MAX_STEPS: usize = 1 << 18;

/// Halves the ranges of its variables until the bounds leave one value, unless that takes too long.
pub(super) fn tabulated(formula: &Formula) -> Option<Formula> {
    Table { ranges: HashMap::new(), open: None, steps_left: MAX_STEPS }.of(formula)
}

struct Table<'a> {
    /// Of the variables that have been narrowed, by name.
    ranges: HashMap<&'a str, RangeInclusive<i64>>,
    /// The first variable with several values that the last evaluation met.
    open: Option<(&'a Formula, &'a str, RangeInclusive<i64>)>,
    steps_left: usize,
}

impl<'a> Table<'a> {
    fn of(&mut self, formula: &'a Formula) -> Option<Formula> {
        self.open = None;
        if let Some(value) = self.bounds(formula)?.only() {
            return Some(Formula::constant(formula.sort(), value.clone()));
        }
        let (variable, name, range) = self.open.take().expect("single values give a single value");
        let middle = (range.start() + range.end()).div_euclid(2);
        let mut half = |range| {
            self.ranges.insert(name, range);
            self.of(formula)
        };
        let lower = half(*range.start()..=middle)?;
        let upper = half(middle + 1..=*range.end())?;
        self.ranges.insert(name, range);
        let is_lower = match variable.sort() {
            Sort::Bool => variable.clone().not(),
            _ => variable.clone().compare(Comparison::AtMost, Formula::int(middle)),
        };
        Some(is_lower.choose(lower, upper))
    }

    fn bounds(&mut self, formula: &'a Formula) -> Option<Bounds> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match formula.operator() {
            Operator::Constant => Some(formula.bounds().clone()),
            Operator::Variable(name, _) => {
                let range =
                    self.ranges.get(&**name).cloned().or_else(|| formula.bounds().words())?;
                if range.start() < range.end() {
                    self.open.get_or_insert((formula, name, range.clone()));
                }
                Some(Bounds { low: (*range.start()).into(), high: (*range.end()).into() })
            }
            operator => {
                let operands = formula.operands().iter().map(|operand| self.bounds(operand));
                let operands: Vec<_> = operands.collect::<Option<_>>()?;
                Some(operator.bounds(&Vec::from_iter(&operands)))
            }
        }
    }
}
