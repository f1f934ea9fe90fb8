use super::{
    Checker, Context, Scope,
    types::{Place, Type},
};
use crate::{
    diagnostic::{Diagnostic, Result, Span},
    ir::{Binder, Expr, Kind, Link, Property, Quantifier, Slot, Sort},
    limits,
    syntax::ast,
    value::{Arithmetic, Value},
};

/// Those that pick a member get its sort once that is known.
pub(super) const QUANTIFIERS: [(&str, Quantifier); 9] = [
    ("all", Quantifier::All),
    ("any", Quantifier::Any),
    ("count", Quantifier::Count),
    ("sum", Quantifier::Sum),
    ("min", Quantifier::Min),
    ("max", Quantifier::Max),
    ("first", Quantifier::ArgMin(Sort::Process)),
    ("argmin", Quantifier::ArgMin(Sort::Process)),
    ("argmax", Quantifier::ArgMax(Sort::Process)),
];

pub(super) fn mismatch(span: Span, wanted: impl ToString, found: &Type) -> Box<Diagnostic> {
    let title = format!("expected {}, found {found}", wanted.to_string());
    Diagnostic::new(title).at(span, format!("this is {found}"))
}

impl<'a> Checker<'a> {
    pub(super) fn expect(
        &mut self,
        expr: &'a ast::Expr,
        wanted: &Type,
        scope: &Scope<'a>,
    ) -> Result<Expr> {
        let (typed, found) = self.expression(expr, scope)?;
        let error = || mismatch(expr.span, wanted, &found);
        match (wanted, &found) {
            _ if wanted.join(&found).is_some() => Ok(typed),
            (Type::Number, Type::Bool) => Err(error().help("write `if e then 1 else 0`")),
            (Type::Number, Type::Process { .. }) => Err(error().help("its number is `p.id`")),
            (Type::Bool, Type::Number) => Err(error().help("compare it, as in `e != 0`")),
            _ => Err(error()),
        }
    }

    /// An expression that is not a set.
    pub(super) fn value(&mut self, expr: &'a ast::Expr, scope: &Scope<'a>) -> Result<(Expr, Type)> {
        match self.expression(expr, scope)? {
            (_, found @ Type::Set(_)) => Err(mismatch(expr.span, "a value", &found)
                .note("a set can stand after `in` or `random`, or be a def")),
            typed => Ok(typed),
        }
    }

    /// A set, with the type of its members.
    fn set(&mut self, expr: &'a ast::Expr, scope: &Scope<'a>) -> Result<(Expr, Type)> {
        match self.expression(expr, scope)? {
            (set, Type::Set(member)) => Ok((set, *member)),
            (_, found) => Err(mismatch(expr.span, "a set", &found)
                .note("a set is `neighbors`, `processes`, `lo..hi` or `{a, b}`")),
        }
    }

    /// Also gives the type of the members, and the scope in which the name is bound.
    pub(super) fn binder(
        &mut self,
        binder: &'a ast::Binder,
        scope: &Scope<'a>,
    ) -> Result<(Binder, Type, Scope<'a>)> {
        let (set, member) = self.set(&binder.set, scope)?;
        if let Kind::List(members) = &set.kind
            && members.len() > 1
        {
            // Visiting a set compares its members, to drop repeats.
            self.comparable(scope, set.span, &member, &member)?;
        }
        let mut inner = scope.clone();
        let slot = inner.bind(&binder.name.text, member.clone());
        let filter = binder.filter.as_ref().map(|filter| self.expect(filter, &Type::Bool, &inner));
        Ok((Binder { slot, set, filter: filter.transpose()? }, member, inner))
    }

    pub(super) fn expression(
        &mut self,
        expr: &'a ast::Expr,
        scope: &Scope<'a>,
    ) -> Result<(Expr, Type)> {
        self.depth += 1;
        self.expressions += 1;
        if self.depth > limits::NESTING || self.expressions > limits::EXPRESSIONS {
            return Err(self.too_large(expr.span));
        }
        let (kind, ty) = self.kind(expr, scope)?;
        self.depth -= 1;
        Ok((Expr { kind, span: expr.span }, ty))
    }

    pub(super) fn too_large(&self, span: Span) -> Box<Diagnostic> {
        let (title, limit) = if self.depth > limits::NESTING {
            ("this is nested too deeply", format!("{} levels", limits::NESTING))
        } else {
            ("the algorithm is too large", format!("{} expressions", limits::EXPRESSIONS))
        };
        let span = self.uses.first().map_or(span, |used| used.0.span);
        Diagnostic::new(title)
            .at(span, "")
            .note(format!("the limit is {limit}, with defs written out"))
    }

    fn kind(&mut self, expr: &'a ast::Expr, scope: &Scope<'a>) -> Result<(Kind, Type)> {
        let mut all = |parts: &'a [ast::Expr], wanted: Type| -> Result<Vec<Expr>> {
            parts.iter().map(|part| self.expect(part, &wanted, scope)).collect()
        };
        let two = |parts: Vec<Expr>| parts.try_into().expect("there are two operands");
        Ok(match &expr.kind {
            ast::Kind::Literal(value) => {
                let ty = match value {
                    Value::Bool(_) => Type::Bool,
                    Value::Process(_) => Type::NONE,
                    _ => Type::Number,
                };
                (Kind::Value(value.clone()), ty)
            }
            ast::Kind::And(parts) => (Kind::And(all(parts, Type::Bool)?), Type::Bool),
            ast::Kind::Or(parts) => (Kind::Or(all(parts, Type::Bool)?), Type::Bool),
            ast::Kind::Arithmetic(operator, operands) => {
                (Kind::Arithmetic(*operator, two(all(&**operands, Type::Number)?)), Type::Number)
            }
            ast::Kind::Range(ends) => {
                (Kind::Range(two(all(&**ends, Type::Number)?)), Type::Set(Type::Number.into()))
            }
            ast::Kind::Compare(comparison, operands) if !comparison.is_equality() => {
                (Kind::Compare(*comparison, two(all(&**operands, Type::Number)?)), Type::Bool)
            }
            ast::Kind::Compare(comparison, operands) => {
                let a = self.value(&operands[0], scope)?;
                let b = self.value(&operands[1], scope)?;
                (Kind::Compare(*comparison, self.equatable(scope, a, b)?), Type::Bool)
            }
            ast::Kind::In(operands) => {
                let a = self.value(&operands[0], scope)?;
                let b = self.set(&operands[1], scope)?;
                (Kind::In(self.equatable(scope, a, b)?), Type::Bool)
            }
            ast::Kind::Not(operand) => {
                (Kind::Not(self.expect(operand, &Type::Bool, scope)?.into()), Type::Bool)
            }
            ast::Kind::Negate(operand) => {
                let zero = Expr { kind: Kind::Value(Value::Int(0)), span: expr.span };
                let operands = [zero, self.expect(operand, &Type::Number, scope)?];
                (Kind::Arithmetic(Arithmetic::Subtract, operands.into()), Type::Number)
            }
            ast::Kind::If(parts) => self.conditional(parts, scope)?,
            ast::Kind::List(members) => self.list(members, scope)?,
            ast::Kind::Quantified { name, binder, body } => {
                self.fold(name, binder, body.as_deref(), scope)?
            }
            ast::Kind::Entry { owner, name, index } => {
                self.entry(owner.as_deref(), name, index, scope)?
            }
            ast::Kind::Name { owner, name, arguments } => {
                self.name(owner.as_deref(), name, arguments.as_deref(), scope)?
            }
        })
    }

    fn conditional(
        &mut self,
        parts: &'a [ast::Expr; 3],
        scope: &Scope<'a>,
    ) -> Result<(Kind, Type)> {
        let condition = self.expect(&parts[0], &Type::Bool, scope)?;
        let (then, first) = self.expression(&parts[1], scope)?;
        let (otherwise, second) = self.expression(&parts[2], scope)?;
        let ty = first.join(&second).ok_or_else(|| {
            mismatch(otherwise.span, &first, &second)
                .at(then.span, format!("because this is {first}"))
        })?;
        Ok((Kind::If([condition, then, otherwise].into()), ty))
    }

    fn list(&mut self, members: &'a [ast::Expr], scope: &Scope<'a>) -> Result<(Kind, Type)> {
        let mut typed = Vec::new();
        let mut common = Type::Unknown;
        for member in members {
            let (member, ty) = self.value(member, scope)?;
            common = common.join(&ty).ok_or_else(|| mismatch(member.span, &common, &ty))?;
            typed.push(member);
        }
        Ok((Kind::List(typed), Type::Set(common.into())))
    }

    fn fold(
        &mut self,
        name: &ast::Name,
        binder: &'a ast::Binder,
        body: Option<&'a ast::Expr>,
        scope: &Scope<'a>,
    ) -> Result<(Kind, Type)> {
        let Some(&(_, quantifier)) = QUANTIFIERS.iter().find(|entry| entry.0 == name.text) else {
            return Err(Diagnostic::new(format!("`{}` is not a quantifier", name.text))
                .at(name.span, "")
                .note("the quantifiers are `all`, `any`, `count`, `sum`, `min`, `max`, `first`, `argmin` and `argmax`")
                .suggest(&name.text, QUANTIFIERS.map(|entry| entry.0)));
        };
        let (mut binder, member, inner) = self.binder(binder, scope)?;
        let is_first = name.text == "first";
        let tests =
            is_first || matches!(quantifier, Quantifier::All | Quantifier::Any | Quantifier::Count);
        let wanted = if tests { Type::Bool } else { Type::Number };
        let mut body = body.map(|body| self.expect(body, &wanted, &inner)).transpose()?;
        let expr = |kind| Expr { kind, span: name.span };
        if is_first {
            // Its condition is one more filter, and the members that pass are all as good.
            let conditions = binder.filter.take().into_iter().chain(body.take());
            binder.filter = conditions.reduce(|a, b| expr(Kind::And(vec![a, b])));
        }
        let picked =
            member.join(&Type::NONE).filter(|_| member != Type::Unknown).unwrap_or(member.clone());
        let (quantifier, result) = match quantifier {
            Quantifier::All | Quantifier::Any => (quantifier, Type::Bool),
            Quantifier::ArgMin(_) => (Quantifier::ArgMin(member.sort()), picked),
            Quantifier::ArgMax(_) => (Quantifier::ArgMax(member.sort()), picked),
            _ => (quantifier, Type::Number),
        };
        if quantifier.picks() && member.sort() == Sort::Process {
            order_by_port(&mut binder.set, scope.here.map(|(slot, _)| slot));
        }
        let body = body.unwrap_or(expr(Kind::Value(Value::Int(0))));
        Ok((Kind::Fold(quantifier, binder.into(), body.into()), result))
    }

    /// The operands of `==`, `!=` or `in`. For `in`, the second type is that of the members.
    fn equatable(
        &self,
        scope: &Scope<'a>,
        (a, first): (Expr, Type),
        (b, second): (Expr, Type),
    ) -> Result<Box<[Expr; 2]>> {
        if first.join(&second).is_none() {
            return Err(Diagnostic::new(format!("cannot compare {first} with {second}"))
                .at(a.span, first.to_string())
                .at(b.span, second.to_string()));
        }
        self.comparable(scope, a.span.to(b.span), &first, &second)?;
        for (read, other) in [(&a, &b), (&b, &a)] {
            if let Kind::Read(Property::Variable(variable), _)
            | Kind::Link(Link::Entry(variable), _) = read.kind
            {
                self.within_domain(variable, other)?;
            }
        }
        Ok([a, b].into())
    }

    /// A neighbor's pointer names a port of the neighbor, and only the port back means anything here.
    fn comparable(&self, scope: &Scope<'a>, span: Span, a: &Type, b: &Type) -> Result<()> {
        let near = a.place().min(b.place());
        let far = a.place().max(b.place());
        if scope.context == Context::Rule && far == Place::Beyond && near != Place::Here {
            let title = "a neighbor's pointer may only be compared with `self` or `none`";
            return Err(self.misplaced(title, span, "this compares it with another process"));
        }
        Ok(())
    }

    /// Refuses named values, alone or in a set, that the variable can never have.
    pub(super) fn within_domain(&self, variable: usize, value: &Expr) -> Result<()> {
        let ast::Variable { name, domain: ast::Domain::Symbols(symbols), .. } =
            self.variables[variable]
        else {
            return Ok(());
        };
        match &value.kind {
            Kind::List(members) => members.iter().try_for_each(|e| self.within_domain(variable, e)),
            Kind::Value(Value::Symbol(symbol)) => {
                let symbol = &self.symbols[*symbol as usize];
                if symbols.iter().any(|own| own.text == *symbol) {
                    return Ok(());
                }
                Err(Diagnostic::new(format!("`{symbol}` is not a value of `{}`", name.text))
                    .at(value.span, "")
                    .at(name.span, "declared here"))
            }
            _ => Ok(()),
        }
    }
}

/// Makes the ties among listed processes go to the lowest port. The ports are those of the process
/// whose `left`, `right` or pointers they are, or else of the one in slot `here`.
fn order_by_port(set: &mut Expr, here: Option<Slot>) {
    match &mut set.kind {
        Kind::Let(_, parts) => order_by_port(&mut parts[1], here),
        Kind::If(parts) => parts[1..].iter_mut().for_each(|arm| order_by_port(arm, here)),
        Kind::List(members) if members.len() > 1 => {
            let mut owners = members.iter().filter_map(|member| match &member.kind {
                Kind::Read(_, owner) => match &owner.kind {
                    Kind::Present(process, Some(_)) => Some(&**process),
                    _ => Some(&**owner),
                },
                _ => None,
            });
            let common = owners.next().filter(|&first| owners.all(|other| other == first));
            let here = here.map(|slot| Expr { kind: Kind::Local(slot), span: set.span });
            if let Some(center) = common.cloned().or(here) {
                set.kind = Kind::ByPort([center, set.clone()].into());
            }
        }
        _ => {}
    }
}
