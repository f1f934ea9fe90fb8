//! The variables of the model: one for each variable of each process, and for each entry of an array.

use std::ops::RangeInclusive;

use dashu_base::Gcd;
use dashu_int::UBig;
use restab_core::Fraction;

use super::term::{Exact, Operator, Sort, Term};
use crate::{
    diagnostic::{Diagnostic, Result},
    instance::Machine,
    ir,
    layout::{Field, Values},
    value::{Arithmetic, Comparison},
};

/// A pointer holds a node, or -1 for none.
pub(super) struct Cell {
    pub variable: usize,
    pub entry: usize,
    /// A constant where there is only one value, since PRISM refuses such a range.
    pub term: Term,
    /// It holds the value times this, so that fake ids are whole too.
    scale: Fraction,
}

/// Those of process `p`, by variable and then by entry.
pub(super) fn cells(machine: &Machine, p: usize) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for (variable, field) in machine.layout.fields.iter().enumerate() {
        let refuse = |cause: &str| {
            let span = machine.program.variables[variable].span;
            Diagnostic::new(format!("`{}` {cause}", field.name)).at(span, "")
        };
        if field.start.is_some() {
            return Err(refuse("is unbounded, and a PRISM model is finite"));
        }
        let too_wide = || refuse("has a range past PRISM's 32-bit integers");
        let (runs, scale) = domain(machine, field, p).ok_or_else(too_wide)?;
        let sort = if field.sort() == ir::Sort::Bool { Sort::Bool } else { Sort::Int };
        for entry in field.used(machine.network.degree(p)) {
            // The underscore keeps it apart from every keyword, and from the names that the export adds.
            let port = field.entries.map(|_| format!("port{entry}")).unwrap_or_default();
            let name = match field.name.is_ascii() {
                true => format!("{}_{p}{port}", field.name),
                false => format!("v{variable}_p{p}{port}"),
            };
            let term = Term::variable(name, sort, runs.clone());
            if term.overflows() {
                return Err(too_wide());
            }
            cells.push(Cell { variable, entry, term, scale: scale.clone() });
        }
    }
    Ok(cells)
}

/// The values in ascending runs, after multiplying by the least number that makes them whole.
fn domain(
    machine: &Machine,
    field: &Field,
    p: usize,
) -> Option<(Vec<RangeInclusive<i64>>, Fraction)> {
    let bits = field.bits(&machine.network, p);
    let decode = |bits| field.decode(&machine.network, p, bits);
    if let Values::Range { .. } = field.values {
        return Some((
            vec![decode(bits.start).word()..=decode(bits.end - 1).word()],
            Fraction::ONE,
        ));
    }
    let mut values = Vec::from_iter(bits.map(|bits| decode(bits).fraction()));
    values.sort_unstable();
    let multiple = |all: UBig, own: &UBig| own / (&all).gcd(own) * all;
    let scale = Fraction::from(values.iter().map(Fraction::denominator).fold(UBig::ONE, multiple));
    let words = values.iter().map(|value| (value * &scale).floor().try_into().ok());
    let words: Vec<i64> = words.collect::<Option<_>>()?;
    let runs = words.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]);
    Some((runs.collect(), scale))
}

impl Cell {
    /// The value that a term in this cell stands for.
    pub fn value(&self, held: Term) -> Exact {
        match self.scale.is_one() {
            true => held.into(),
            false => Exact::from(held).apply(Arithmetic::Divide, self.scale.clone().into()),
        }
    }

    /// What it holds for a value. A value out of range is a fault, so no run makes use of the clamp.
    /// But tools also look at states that no run reaches, and at branches of probability 0.
    pub fn held(&self, value: Exact) -> Term {
        if self.term.sort() == Sort::Bool {
            return if self.is_variable() { value.numerator } else { self.term.clone() };
        }
        let whole = value.apply(Arithmetic::Multiply, self.scale.clone().into()).floor();
        let [low, high] =
            [&self.term.bounds().low, &self.term.bounds().high].map(|end| Term::int(end.clone()));
        Term::min([high, Term::max([low, whole])])
    }

    pub fn is_variable(&self) -> bool {
        self.term.known().is_none()
    }

    /// What rules out the gaps in its range.
    pub fn is_valid(&self) -> Term {
        let Operator::Variable(_, runs) = self.term.operator() else { return Term::bool(true) };
        let is = |comparison, end: &i64| self.term.clone().compare(comparison, Term::int(*end));
        let within = |run: &RangeInclusive<i64>| match run.start() == run.end() {
            true => is(Comparison::Equal, run.start()),
            false => {
                Term::all([is(Comparison::AtLeast, run.start()), is(Comparison::AtMost, run.end())])
            }
        };
        Term::any(runs.iter().map(within))
    }
}
