//! The variables of a system: one for each variable of each process, and for each entry of an array.

use std::ops::RangeInclusive;

use dashu_base::Gcd;
use dashu_int::UBig;
use restab_core::Fraction;
use restab_symbolic::{Cell, Formula, Sort};

use crate::{
    instance::Machine,
    ir,
    layout::{Field, Values},
};

/// Those of process `p`, by variable and then by entry.
pub(super) fn cells(machine: &Machine, p: usize) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (variable, field) in machine.layout.fields.iter().enumerate() {
        let (runs, scale) = domain(machine, field, p);
        let sort = if field.sort() == ir::Sort::Bool { Sort::Bool } else { Sort::Int };
        for entry in field.used(machine.network.degree(p)) {
            // The underscore keeps it apart from every keyword, and from the names that the export adds.
            let port = field.entries.map(|_| format!("port{entry}")).unwrap_or_default();
            let name = match field.name.is_ascii() {
                true => format!("{}_{p}{port}", field.name),
                false => format!("v{variable}_p{p}{port}"),
            };
            let formula = Formula::variable(name, sort, runs.clone());
            cells.push(Cell { formula, scale: scale.clone() });
        }
    }
    cells
}

/// The values in ascending runs, after multiplying by the least number that makes them whole.
fn domain(machine: &Machine, field: &Field, p: usize) -> (Vec<RangeInclusive<i64>>, Fraction) {
    let bits = field.bits(&machine.network, p);
    let decode = |bits| field.decode(&machine.network, p, bits);
    if let Values::Range { .. } = field.values {
        return (vec![decode(bits.start).word()..=decode(bits.end - 1).word()], Fraction::ONE);
    }
    let mut values = Vec::from_iter(bits.map(|bits| decode(bits).fraction()));
    values.sort_unstable();
    let multiple = |all: UBig, own: &UBig| own / (&all).gcd(own) * all;
    let scale = Fraction::from(values.iter().map(Fraction::denominator).fold(UBig::ONE, multiple));
    let words = values.iter().map(|value| (value * &scale).floor().try_into().ok());
    let words: Vec<i64> = words.collect::<Option<_>>().expect("the numerators of ids are words");
    let runs = words.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]);
    (runs.collect(), scale)
}
