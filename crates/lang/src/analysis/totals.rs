//! Forms of predicates that a proof for all sizes can read once they are written another way.

use crate::{
    ir::{Binder, Expr, Kind, Metric, Quantifier, SELF},
    value::{Arithmetic, Comparison, Value},
};

/// Writes a predicate with `and`, `or` and `not`, and with `n` as a total, so that it splits into terms.
pub(crate) fn spell_out(predicate: &mut Expr) {
    /// Past this, to copy a condition costs too much.
    const MOST_SIZE: usize = 2000;
    let span = predicate.span;
    let like = |kind| Expr { kind, span };
    let cases = |condition: &Expr, then: Expr, otherwise: Expr| {
        let both = |parts: [Expr; 2]| like(Kind::And(parts.into()));
        Kind::Or(vec![
            both([condition.clone(), then]),
            both([condition.clone().negated(), otherwise]),
        ])
    };
    // The parts come first, so that the limit is on what they have grown to.
    match &predicate.kind {
        Kind::Compare(_, parts) if !parts.iter().any(is_truth) => {
            return predicate.children_mut().into_iter().for_each(count_nodes);
        }
        Kind::And(_) | Kind::Or(_) | Kind::Not(_) | Kind::If(_) | Kind::Compare(..) => {
            predicate.children_mut().into_iter().for_each(spell_out);
        }
        _ => {}
    }
    match &predicate.kind {
        _ if predicate.size() > MOST_SIZE => {}
        Kind::If(parts) => predicate.kind = cases(&parts[0], parts[1].clone(), parts[2].clone()),
        Kind::Compare(comparison, parts) => {
            let equal = like(cases(&parts[0], parts[1].clone(), parts[1].clone().negated()));
            *predicate = if *comparison == Comparison::Equal { equal } else { equal.negated() };
        }
        _ => {}
    }
}

/// False where its form does not tell.
fn is_truth(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::If(parts) => parts[1..].iter().any(is_truth),
        Kind::Fold(quantifier, ..) => matches!(quantifier, Quantifier::All | Quantifier::Any),
        kind => matches!(kind, Kind::And(_) | Kind::Or(_) | Kind::Not(_) | Kind::Compare(..)),
    }
}

fn count_nodes(number: &mut Expr) {
    let span = number.span;
    match number.kind {
        Kind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _) => {
            number.children_mut().into_iter().for_each(count_nodes)
        }
        Kind::Metric(Metric::Nodes) => {
            let binder =
                Binder { slot: SELF + 1, set: Expr { kind: Kind::Processes, span }, filter: None };
            let everyone = Expr { kind: Kind::Value(Value::Bool(true)), span };
            number.kind = Kind::Fold(Quantifier::Count, binder.into(), everyone.into());
        }
        _ => {}
    }
}
