use super::{
    Checker, Context, Scope,
    types::{Place, Type},
};
use crate::{
    diagnostic::{Diagnostic, Result},
    ids::FAKE_IDS,
    ir::{self, Binder, Expr, Kind, Property, Quantifier, SELF, Sort},
    syntax::ast,
};

impl<'a> Checker<'a> {
    /// Also gives the condition on the starts that an unbounded number brings.
    pub(super) fn variable(&mut self, index: usize) -> Result<(ir::Variable, Option<Expr>)> {
        let ast::Variable { name, per_port, domain, condition, default } = self.variables[index];
        let scope = Scope::at_process(Context::Fixed);
        let ty = self.variable_type(index, Place::Here);
        let is_plain = !matches!(domain, ast::Domain::Neighbor { .. } | ast::Domain::Unbounded(_));
        if *per_port && (!is_plain || condition.is_some()) {
            let note = "an array takes no `where`, and holds no pointers or unbounded numbers";
            return Err(Diagnostic::new(format!("`{}` cannot be an array", name.text))
                .at(name.span, "")
                .note(note));
        }
        let mut ends = |[low, high]: &'a [ast::Expr; 2]| -> Result<_> {
            Ok([
                self.expect(low, &Type::Number, &scope)?,
                self.expect(high, &Type::Number, &scope)?,
            ])
        };
        let domain = match domain {
            ast::Domain::Bool => ir::Domain::Bool,
            ast::Domain::Id => ir::Domain::Id,
            ast::Domain::Neighbor { optional } => ir::Domain::Neighbor { optional: *optional },
            ast::Domain::Range(range) => ir::Domain::Range(ends(range)?),
            ast::Domain::Unbounded(range) => ir::Domain::Unbounded(ends(range)?),
            ast::Domain::Symbols(names) => ir::Domain::Symbols(
                names.iter().map(|name| self.symbol_numbers[name.text.as_str()]).collect(),
            ),
        };
        let mut typed = |expr: &'a Option<ast::Expr>, ty| {
            expr.as_ref().map(|expr| self.expect(expr, ty, &scope)).transpose()
        };
        let condition = typed(condition, &Type::Bool)?;
        let default = typed(default, &ty)?;
        let variable = ir::Variable {
            name: self.public(name),
            span: name.span,
            per_port: *per_port,
            domain,
            condition,
            default,
        };
        let start = starts_within(index, &variable);
        Ok((variable, start))
    }

    /// Whether this is the parameter that an `id` variable brings along.
    pub(super) fn is_fake_ids(&self, name: &ast::Name) -> bool {
        name.text == FAKE_IDS
            && self.lookup(name).is_none()
            && self.variables.iter().any(|variable| matches!(variable.domain, ast::Domain::Id))
    }

    /// Makes a constant of that parameter, if it is given.
    pub(super) fn fake_ids(
        &mut self,
        given: &[&'a (ast::Name, ast::Expr)],
    ) -> Result<Option<usize>> {
        let value = match given {
            [] => return Ok(None),
            [(_, value)] => self.expect(value, &Type::Number, &Scope::global(Context::Fixed))?,
            _ => return Err(Diagnostic::new(format!("the parameter `{FAKE_IDS}` is given twice"))),
        };
        let name = FAKE_IDS.to_owned();
        self.constants.push(ir::Constant { name, value, sort: Sort::Number, parameter: true });
        Ok(Some(self.constants.len() - 1))
    }

    pub(super) fn variable_type(&self, variable: usize, owner: Place) -> Type {
        match self.variables[variable].domain {
            ast::Domain::Bool => Type::Bool,
            ast::Domain::Range(_) | ast::Domain::Unbounded(_) | ast::Domain::Id => Type::Number,
            ast::Domain::Symbols(_) => Type::Symbol,
            ast::Domain::Neighbor { optional } => {
                let place = if owner == Place::Here { Place::Neighbor } else { Place::Beyond };
                Type::Process { place, optional }
            }
        }
    }

    /// An array needs an index, and nothing else takes one.
    pub(super) fn indexed(&self, variable: usize, name: &ast::Name, has_index: bool) -> Result<()> {
        let ast::Name { text, span } = name;
        let declared = self.variables[variable];
        let error = match (declared.per_port, has_index) {
            (true, false) => Diagnostic::new(format!("`{text}` has an entry for each neighbor"))
                .help(format!("name the neighbor, as in `{text}[q]`")),
            (false, true) => Diagnostic::new(format!("`{text}` is not an array"))
                .help(format!("declare it as `var {text}[neighbors]: TYPE`")),
            _ => return Ok(()),
        };
        Err(error.at(*span, "").at(declared.name.span, "declared here"))
    }
}

/// Binding the slot of `self` lets the ends of the range stand as they are.
fn starts_within(index: usize, variable: &ir::Variable) -> Option<Expr> {
    let ir::Domain::Unbounded(ends) = &variable.domain else { return None };
    let expr = |kind| Expr { kind, span: variable.span };
    let own = expr(Kind::Read(Property::Variable(index), expr(Kind::Local(SELF)).into()));
    let within = expr(Kind::In([own, expr(Kind::Range(ends.clone().into()))].into()));
    let binder =
        Binder { slot: SELF, set: expr(Kind::Processes), filter: variable.condition.clone() };
    Some(expr(Kind::Fold(Quantifier::All, binder.into(), within.into())))
}
