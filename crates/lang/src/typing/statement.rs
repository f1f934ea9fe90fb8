use super::{
    Checker, Context, Meaning, Scope,
    expression::mismatch,
    types::{Place, Type},
};
use crate::{
    diagnostic::{Diagnostic, Result, Span},
    ir::{ARGUMENT, Expr, Rule, Statement},
    syntax::ast::{self, Name},
};

impl<'a> Checker<'a> {
    pub(super) fn rule(&mut self, keyword: Span, rule: &'a ast::Rule) -> Result<Rule> {
        let mut scope = Scope::at_process(Context::Rule);
        let mut choice = None;
        if let Some(binder) = &rule.binder {
            let (binder, member, inner) =
                self.binder(binder, &Scope { free_slot: ARGUMENT, ..scope })?;
            if member.place() == Place::Beyond {
                let title = "a neighbor's pointer may only be compared with `self` or `none`";
                return Err(self.misplaced(title, binder.set.span, "this hands it to the daemon"));
            }
            choice = Some((binder, member.sort()));
            scope = inner;
        }
        Ok(Rule {
            name: self.public(&rule.name),
            parts: vec![self.public(&rule.name)],
            span: keyword.to(rule.name.span),
            choice,
            guard: self.expect(&rule.guard, &Type::Bool, &scope)?,
            body: self.statement(&rule.body, &scope)?,
        })
    }

    fn statement(&mut self, statement: &'a ast::Statement, scope: &Scope<'a>) -> Result<Statement> {
        self.depth += 1;
        let typed = match statement {
            ast::Statement::Write(name, ports, source) => {
                let variable = self.assigned(name)?;
                self.indexed(variable, name, ports.is_some())?;
                match ports {
                    None => self.write(variable, source, scope)?,
                    Some(ports) => {
                        let (binder, member, inner) = self.binder(ports, scope)?;
                        self.toward(Place::Here, &member, binder.set.span, scope)?;
                        Statement::AtPorts(binder, self.write(variable, source, &inner)?.into())
                    }
                }
            }
            ast::Statement::Block(parts) => Statement::Block(
                parts.iter().map(|part| self.statement(part, scope)).collect::<Result<_>>()?,
            ),
            ast::Statement::If(condition, then, otherwise) => Statement::If(
                self.expect(condition, &Type::Bool, scope)?,
                [self.statement(then, scope)?, self.statement(otherwise, scope)?].into(),
            ),
            ast::Statement::Choose(span, branches) => {
                let branches = branches.iter().map(|(probability, branch)| {
                    Ok((
                        self.expect(probability, &Type::Number, scope)?,
                        self.statement(branch, scope)?,
                    ))
                });
                Statement::Choose(*span, branches.collect::<Result<_>>()?)
            }
        };
        self.depth -= 1;
        Ok(typed)
    }

    fn write(
        &mut self,
        variable: usize,
        source: &'a ast::Source,
        scope: &Scope<'a>,
    ) -> Result<Statement> {
        Ok(match source {
            ast::Source::Value(value) => {
                let (value, ty) = self.expression(value, scope)?;
                self.assignable(variable, &value, &ty)?;
                Statement::Assign(variable, value)
            }
            ast::Source::Draw(binder) => {
                let (binder, member, _) = self.binder(binder, scope)?;
                self.assignable(variable, &binder.set, &member)?;
                Statement::Draw(variable, binder)
            }
        })
    }

    fn assigned(&self, name @ Name { text, span }: &Name) -> Result<usize> {
        let error = || {
            Diagnostic::new(format!("`{text}` is not a variable")).at(*span, "cannot be assigned")
        };
        match self.lookup(name) {
            Some((declared, Meaning::Variable(variable))) if declared.source == span.source => {
                Ok(variable)
            }
            Some((declared, Meaning::Variable(_))) => {
                let error = Diagnostic::new(format!("`{text}` belongs to another file"))
                    .at(*span, "cannot be assigned");
                Err(error
                    .at(declared, "declared here")
                    .note("a layer reads the variables of those that it uses, and writes its own"))
            }
            Some((declared, _)) => Err(error().at(declared, "declared here")),
            None => {
                Err(error().suggest(text, self.variables.iter().map(|entry| &*entry.name.text)))
            }
        }
    }

    fn assignable(&self, variable: usize, value: &Expr, ty: &Type) -> Result<()> {
        let wanted = self.variable_type(variable, Place::Here);
        if wanted.join(ty).is_none() {
            let declared = &self.variables[variable].name;
            let reason = format!("`{}` holds {wanted}", declared.text);
            return Err(mismatch(value.span, &wanted, ty).at(declared.span, reason));
        }
        if ty.place() == Place::Beyond {
            let title = "a neighbor's pointer may only be compared with `self` or `none`";
            return Err(self.misplaced(title, value.span, "this copies it"));
        }
        self.within_domain(variable, value)
    }
}
