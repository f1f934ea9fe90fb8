//! Rewrites formulas so that a tool with 32-bit integers and doubles evaluates them exactly.

use std::collections::HashMap;

use dashu_base::BitTest;
use restab_core::Fraction;

use super::table::tabulated;
use crate::{Bounds, Formula, Operator, Sort};

/// So long a number is still a double.
const REAL_BITS: usize = 1000;

/// Each formula that was met, with its rewriting and whether evaluating that still overflows.
#[derive(Default)]
pub(super) struct Narrower(HashMap<Formula, (Formula, bool)>);

impl Narrower {
    /// `None` if it takes wider numbers, and has too many cases for a table.
    pub fn narrow(&mut self, formula: &Formula) -> Option<Formula> {
        let (narrowed, overflows) = self.rewrite(formula)?;
        (!overflows).then_some(narrowed)
    }

    /// A value that is too wide may yet be compared or divided, and so become part of a table.
    fn rewrite(&mut self, formula: &Formula) -> Option<(Formula, bool)> {
        if formula.operands().is_empty() {
            return Some((formula.clone(), is_wide(formula)));
        } else if let Some(known) = self.0.get(formula) {
            return Some(known.clone());
        }
        let operands = formula.operands().iter().map(|operand| self.rewrite(operand));
        let (operands, overflows): (Vec<_>, Vec<_>) = operands.collect::<Option<_>>()?;
        let rebuilt = Formula::new(formula.sort(), formula.operator().clone(), operands);
        let overflows = is_wide(&rebuilt) || rebuilt.known().is_none() && overflows.contains(&true);
        let result = match overflows && (rebuilt.sort() == Sort::Real || fits(rebuilt.bounds())) {
            true => (tabulated(&rebuilt).filter(is_narrow)?, false),
            false => (rebuilt, overflows),
        };
        self.0.insert(formula.clone(), result.clone());
        Some(result)
    }
}

fn is_narrow(formula: &Formula) -> bool {
    !is_wide(formula) && formula.operands().iter().all(is_narrow)
}

/// The least integer is left out, since it cannot be written as a negated literal.
fn fits(bounds: &Bounds) -> bool {
    bounds.low >= Fraction::from(-i32::MAX) && bounds.high <= Fraction::from(i32::MAX)
}

/// Whether its own operator overflows, whatever its operands do.
fn is_wide(formula: &Formula) -> bool {
    let bounds @ Bounds { low, high } = formula.bounds();
    match (formula.operator(), formula.sort()) {
        (Operator::Constant, Sort::Real) => {
            low.numerator().bit_len().max(low.denominator().bit_len()) > REAL_BITS
        }
        (Operator::Variable(..), _) => !fits(bounds) || high - low >= i32::MAX.into(),
        // A partial sum can leave the bounds of the whole.
        (Operator::Sum, _) => {
            let parts =
                formula.operands().iter().map(|it| it.bounds().hull(&Bounds::exactly(0.into())));
            parts.reduce(|a, b| a.plus(&b)).is_some_and(|all| !fits(&all))
        }
        (_, sort) => sort == Sort::Int && !fits(bounds),
    }
}
