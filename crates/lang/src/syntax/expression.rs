//! Expressions, by precedence climbing.

use super::{
    ast::{Binder, Expr, Kind},
    declaration::KEYWORDS,
    lexer,
    parser::Parser,
};
use crate::{
    diagnostic::{Diagnostic, Result},
    value::{Arithmetic, Comparison, Value},
};

/// Loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Any,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Sign,
}

#[derive(Clone, Copy)]
enum Infix {
    Or,
    And,
    Compare(Comparison),
    In,
    Range,
    Arithmetic(Arithmetic),
}

fn infix(token: &str) -> Option<(Infix, Level)> {
    let compare = |comparison| (Infix::Compare(comparison), Level::Comparison);
    Some(match token {
        "or" => (Infix::Or, Level::Or),
        "and" => (Infix::And, Level::And),
        "==" => compare(Comparison::Equal),
        "!=" => compare(Comparison::Unequal),
        "<" => compare(Comparison::Less),
        "<=" => compare(Comparison::AtMost),
        ">" => compare(Comparison::Greater),
        ">=" => compare(Comparison::AtLeast),
        "in" => (Infix::In, Level::Comparison),
        ".." => (Infix::Range, Level::Range),
        "+" => (Infix::Arithmetic(Arithmetic::Add), Level::Sum),
        "-" => (Infix::Arithmetic(Arithmetic::Subtract), Level::Sum),
        "*" => (Infix::Arithmetic(Arithmetic::Multiply), Level::Product),
        "/" => (Infix::Arithmetic(Arithmetic::Divide), Level::Product),
        "//" => (Infix::Arithmetic(Arithmetic::FloorDivide), Level::Product),
        "%" => (Infix::Arithmetic(Arithmetic::Remainder), Level::Product),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let expr = self.above(Level::Any)?;
        match (self.peek().text, self.ahead(1).text) {
            ("=", _) => Err(self.expected("an operator").help("equality is written `==`")),
            ("not", "in") => Err(self.expected("an operator").help("write `not x in SET`")),
            _ => Ok(expr),
        }
    }

    /// An expression that may be a range, but not a comparison.
    pub(super) fn range(&mut self) -> Result<Expr> {
        self.above(Level::Comparison)
    }

    pub(super) fn binder(&mut self) -> Result<Binder> {
        let name = self.name("a name")?;
        self.expect("in")?;
        let set = self.range()?;
        let filter = if self.eat("where") { Some(self.expression()?) } else { None };
        Ok(Binder { name, set, filter })
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn above(&mut self, floor: Level) -> Result<Expr> {
        let depth = self.depth;
        self.descend()?;
        let start = self.peek().span;
        let mut left = self.prefixed()?;
        let mut last = None;
        while let Some((operator, level)) = infix(self.peek().text).filter(|op| op.1 > floor) {
            let repeated = last.replace(level) == Some(level);
            if repeated && matches!(level, Level::Comparison | Level::Range) {
                return Err(Diagnostic::new("comparisons and ranges cannot be chained")
                    .at(self.peek().span, "a second one")
                    .help("write `a < b and b < c`"));
            }
            self.next();
            let right = self.above(level)?;
            let kind = match (operator, left) {
                (Infix::Or, Expr { kind: Kind::Or(mut parts), .. }) => {
                    parts.push(right);
                    Kind::Or(parts)
                }
                (Infix::And, Expr { kind: Kind::And(mut parts), .. }) => {
                    parts.push(right);
                    Kind::And(parts)
                }
                (operator, left) => {
                    self.descend()?;
                    operator.join([left, right])
                }
            };
            left = Expr { kind, span: self.since(start) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let kind = if self.eat("not") {
            Kind::Not(self.above(Level::Not)?.into())
        } else if self.eat("-") {
            Kind::Negate(self.above(Level::Sign)?.into())
        } else if self.eat("if") {
            let condition = self.expression()?;
            self.expect("then")?;
            let then = self.expression()?;
            self.expect("else")?;
            Kind::If([condition, then, self.expression()?].into())
        } else {
            let mut expr = self.operand()?;
            while self.eat(".") {
                self.descend()?;
                expr = Expr { kind: self.named(Some(expr.into()))?, span: self.since(start) };
            }
            return Ok(expr);
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn operand(&mut self) -> Result<Expr> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (lexer::Kind::Name, _) if !self.opens_declaration() => self.named(None)?,
            (lexer::Kind::Number, digits) => {
                self.next();
                let value = Value::decimal(digits).map_err(|error| error.at(token.span, ""))?;
                Kind::Literal(value)
            }
            (_, "true" | "false") => Kind::Literal(Value::Bool(self.next().text == "true")),
            _ if self.eat("none") => Kind::Literal(Value::Process(None)),
            _ if self.eat("{") => Kind::List(self.list("}", Self::expression)?),
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.close(")", token.span)?;
                inner.kind
            }
            (_, "random") => {
                let help = "`random` is the whole right side of an assignment: `x := random SET`";
                return Err(self.expected("an expression").help(help));
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { kind, span: self.since(token.span) })
    }

    /// A keyword may serve as a name, but a name is never followed by an operand.
    fn opens_declaration(&self) -> bool {
        let next = self.ahead(1);
        let continues = KEYWORDS.contains(&next.text) || matches!(next.text, "in" | "where");
        let operand = next.kind == lexer::Kind::Name && !continues || next.text == "not";
        self.ends_declaration() && operand
    }

    /// Whether the name here is a word that an expression follows, as `stable` may be.
    pub(super) fn is_modifier(&self) -> bool {
        let next = self.ahead(1);
        match next.kind {
            lexer::Kind::Name => !KEYWORDS.contains(&next.text) && next.text != "in",
            lexer::Kind::Punctuation => next.text == "(" && next.span.start > self.peek().span.end,
            lexer::Kind::Reserved => !matches!(next.text, "and" | "or"),
            kind => kind == lexer::Kind::Number,
        }
    }

    fn named(&mut self, owner: Option<Box<Expr>>) -> Result<Kind> {
        let name = self.name("a name")?;
        let open = self.peek().span;
        if self.eat("[") {
            let index = self.expression()?.into();
            self.close("]", open)?;
            return Ok(Kind::Entry { owner, name, index });
        }
        if !self.eat("(") {
            return Ok(Kind::Name { owner, name, arguments: None });
        }
        let is_first = name.text == "first" && self.ahead(1).text == "in";
        if owner.is_none() && (is_first || self.opens_binder()) {
            let binder = self.binder()?.into();
            let has_body = !is_first || self.at(":");
            let body = has_body
                .then(|| self.expect(":").and_then(|()| self.expression()))
                .transpose()?
                .map(Box::new);
            self.close(")", open)?;
            return Ok(Kind::Quantified { name, binder, body });
        }
        let arguments = Some(self.list(")", Self::expression)?);
        Ok(Kind::Name { owner, name, arguments })
    }

    /// Tells `min(v in SET: e)` from `f(v in SET)` by a `:` or `where` outside further brackets.
    fn opens_binder(&self) -> bool {
        if self.ahead(1).text != "in" {
            return false;
        }
        let mut open = 0;
        for token in (2..).map(|distance| self.ahead(distance)) {
            match token.text {
                ":" | "where" if open == 0 => return true,
                ")" | "," if open == 0 => break,
                "(" | "{" => open += 1,
                ")" | "}" => open -= 1,
                "" => break,
                _ => {}
            }
        }
        false
    }
}

impl Infix {
    fn join(self, operands: [Expr; 2]) -> Kind {
        match self {
            Self::Or => Kind::Or(operands.into()),
            Self::And => Kind::And(operands.into()),
            Self::Compare(comparison) => Kind::Compare(comparison, operands.into()),
            Self::In => Kind::In(operands.into()),
            Self::Range => Kind::Range(operands.into()),
            Self::Arithmetic(operator) => Kind::Arithmetic(operator, operands.into()),
        }
    }
}
