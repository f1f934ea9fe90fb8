//! What each declared variable comes to on one network.

use crate::{
    diagnostic::{Diagnostic, Result},
    instance::Machine,
    interpret::Interpreter,
    ir::{Domain, Expr, Kind, SELF, Variable},
    layout::{Field, Values},
};

impl Machine {
    /// An unbounded number gets `room` on each side of where it starts.
    pub(crate) fn field(&self, variable: &Variable, room: i64) -> Result<Field> {
        let network = &self.network;
        let mut start = None;
        let at = |p| Interpreter::new(self, &[], 0, p);
        let has = variable
            .condition
            .iter()
            .flat_map(|test| (0..network.nodes()).map(|p| at(p).test(test)));
        let has: Vec<_> = has.collect::<Result<_>>()?;
        let values = match &variable.domain {
            Domain::Bool => Values::Bool,
            Domain::Symbols(symbols) => Values::Symbols(symbols.clone()),
            Domain::Neighbor { optional: false } if network.nodes() == 1 && has != [false] => {
                return Err(
                    empty(variable, "the only process has no neighbor").help("use `neighbor?`")
                );
            }
            Domain::Neighbor { optional } => Values::Port { optional: *optional },
            Domain::Id => Values::Ids(self.ids(variable)?),
            Domain::Range(ends) => {
                let ([low, high], own) = self.ranges(variable, ends, &has)?;
                Values::Range { low, high, own }
            }
            Domain::Unbounded(ends) => {
                let ([low, high], _) = self.ranges(variable, ends, &has)?;
                start = Some(room as u64..(room + high - low + 1) as u64);
                Values::Range { low: low - room, high: high + room, own: Vec::new() }
            }
        };
        let field = Field::new(&variable.name, values, network);
        let pin = |(p, &has): (usize, &bool)| match &variable.default {
            _ if has => Ok(Field::FREE),
            None => Ok(start.as_ref().map_or(0, |start| start.start)),
            Some(default) => {
                let value = at(p).value(default)?;
                field
                    .encode(network, p, &value)
                    .ok_or_else(|| self.out_of_range(&field, p, &value, default.span))
            }
        };
        Ok(Field {
            pinned: has.iter().enumerate().map(pin).collect::<Result<_>>()?,
            has_default: variable.default.is_some(),
            entries: variable.per_port.then(|| network.max_degree().max(1)),
            start,
            ..field
        })
    }

    /// The bounds that cover all processes, and each one's own unless they are all the same.
    /// The range of a process that lacks the variable is not evaluated.
    fn ranges(
        &self,
        variable: &Variable,
        ends: &[Expr; 2],
        has: &[bool],
    ) -> Result<([i64; 2], Vec<[i64; 2]>)> {
        let varies = ends.iter().any(|end| end.contains(&|kind| *kind == Kind::Local(SELF)));
        let at = |p: usize| {
            if varies && has.get(p) == Some(&false) {
                return Ok(None);
            }
            let mut interpreter = Interpreter::new(self, &[], 0, p);
            match (interpreter.end(&ends[0])?, interpreter.end(&ends[1])?) {
                (low, high) if low <= high => Ok(Some([low, high])),
                (low, high) => Err(empty(variable, &format!("its range is {low}..{high}"))),
            }
        };
        let own: Vec<_> =
            (0..if varies { self.network.nodes() } else { 1 }).map(at).collect::<Result<_>>()?;
        let hull = own.iter().flatten().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let hull = hull.unwrap_or_default();
        let differs = own.iter().flatten().any(|&bounds| bounds != hull);
        Ok((
            hull,
            own.into_iter().filter(|_| differs).map(|bounds| bounds.unwrap_or(hull)).collect(),
        ))
    }
}

fn empty(variable: &Variable, label: &str) -> Box<Diagnostic> {
    Diagnostic::new(format!("`{}` has no values", variable.name)).at(variable.span, label)
}
