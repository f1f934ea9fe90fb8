//! The parts of `initial` that fix or bound one variable, such as `p.x == 0`.
//!
//! Without them, a start would be found by trying values, however wide the range.

use std::ops::Range;

use restab_core::{Specification, Term};

use crate::{
    instance::Machine,
    interpret::Interpreter,
    ir::{Expr, Kind, Property},
    layout::Values,
    value::{Comparison, Value},
};

/// Wherever all the conditions hold, the variable compares so with the bound.
/// Neither those nor the bound read a state.
pub(crate) struct Restriction {
    pub variable: usize,
    conditions: Vec<Expr>,
    comparison: Comparison,
    bound: Expr,
}

pub(crate) fn restrictions(specification: &Specification, shares: &[Expr]) -> Vec<Restriction> {
    let forbidden = specification.initial.zeros().into_iter();
    let counts = forbidden.filter(|&term| matches!(specification.terms[term], Term::Count(_)));
    counts.flat_map(|term| forbidding(&shares[term])).collect()
}

fn is_fixed(expr: &Expr) -> bool {
    !expr.contains(&Kind::reads_state)
}

fn own_variable(expr: &Expr) -> Option<usize> {
    match &expr.kind {
        Kind::Read(Property::Variable(variable), at) if at.is_self() => Some(*variable),
        _ => None,
    }
}

/// What follows from `share` being false at every process.
fn forbidding(share: &Expr) -> Vec<Restriction> {
    let parts =
        if let Kind::And(parts) = &share.kind { parts.clone() } else { vec![share.clone()] };
    let (conditions, stateful): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_fixed);
    let Ok([forbidden]) = <[_; 1]>::try_from(stateful) else { return Vec::new() };
    let required = forbidden.negated();
    let (holds, test) =
        if let Kind::Not(test) = &required.kind { (false, &**test) } else { (true, &required) };
    let constant = Expr { kind: Kind::Value(Value::Bool(holds)), span: test.span };
    let comparisons = match &test.kind {
        Kind::Compare(comparison, operands) => {
            let comparison = if holds { *comparison } else { comparison.negated() };
            vec![
                (&operands[0], comparison, &operands[1]),
                (&operands[1], comparison.flipped(), &operands[0]),
            ]
        }
        Kind::In(operands) => match &operands[1].kind {
            Kind::Range(ends) if holds => {
                vec![
                    (&operands[0], Comparison::AtLeast, &ends[0]),
                    (&operands[0], Comparison::AtMost, &ends[1]),
                ]
            }
            _ => Vec::new(),
        },
        _ => vec![(test, Comparison::Equal, &constant)],
    };
    let restriction = |(read, comparison, bound): (&Expr, _, &Expr)| {
        let variable = own_variable(read).filter(|_| is_fixed(bound))?;
        Some(Restriction {
            variable,
            conditions: conditions.clone(),
            comparison,
            bound: bound.clone(),
        })
    };
    comparisons.into_iter().filter_map(restriction).collect()
}

impl Restriction {
    /// The part of a range of a field's bits that is allowed at `p`. In doubt, all of it.
    pub fn narrow(&self, machine: &Machine, p: usize, bits: Range<u64>) -> Range<u64> {
        let allowed = self.allowed(machine, p).unwrap_or(0..u64::MAX);
        let common = bits.start.max(allowed.start)..bits.end.min(allowed.end);
        if common.is_empty() { bits } else { common }
    }

    fn allowed(&self, machine: &Machine, p: usize) -> Option<Range<u64>> {
        let value = |expr: &Expr| {
            expr.constant()
                .cloned()
                .or_else(|| Interpreter::new(machine, &[], 0, p).value(expr).ok())
        };
        self.conditions
            .iter()
            .try_for_each(|condition| value(condition)?.is_true().then_some(()))?;
        let field = &machine.layout.fields[self.variable];
        let bits = field.encode(&machine.network, p, &value(&self.bound)?)?;
        let ordered = matches!(field.values, Values::Range { .. });
        match self.comparison {
            Comparison::Equal => Some(bits..bits + 1),
            Comparison::Less if ordered => Some(0..bits),
            Comparison::AtMost if ordered => Some(0..bits + 1),
            Comparison::Greater if ordered => Some(bits + 1..u64::MAX),
            Comparison::AtLeast if ordered => Some(bits..u64::MAX),
            _ => None,
        }
    }
}
