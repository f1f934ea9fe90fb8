use restab_graph::Shape;

use super::{
    ast::{Declaration, Def, Domain, Expr, Item, Kind, Name, Rule, Use, Variable},
    lexer,
    parser::Parser,
};
use crate::{
    Import,
    diagnostic::{Diagnostic, Result},
};

pub(super) const KEYWORDS: [&str; 20] = [
    "network",
    "daemon",
    "param",
    "const",
    "require",
    "var",
    "def",
    "rule",
    "initial",
    "legitimate",
    "goal",
    "invariant",
    "ensures",
    "recurs",
    "claim",
    "priority",
    "critical",
    "potential",
    "use",
    "crossover",
];

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if !self.ends_declaration() {
            return Err(self.stray());
        }
        let keyword = self.name("a declaration")?;
        let item = match keyword.text.as_str() {
            "network" => self.network()?,
            "daemon" => self.daemon()?,
            "param" | "const" => {
                let name = self.name("a name")?;
                self.expect("=")?;
                Item::Constant {
                    name,
                    value: self.expression()?,
                    parameter: keyword.text == "param",
                }
            }
            "require" => self.require()?,
            "var" => Item::Variable(self.variable()?.into()),
            "def" => self.def()?,
            "rule" => self.rule()?,
            "initial" => Item::Initial(self.expression()?),
            "legitimate" => {
                let stable = self.at("stable") && self.is_modifier() && self.eat("stable");
                Item::Legitimate { stable, condition: self.expression()? }
            }
            "ensures" => Item::Ensures(self.expression()?),
            "recurs" => Item::Recurs(self.rule_names()?),
            "claim" => self.claim()?,
            "priority" => self.priority()?,
            "goal" => Item::Goal(self.expression()?),
            "invariant" => Item::Invariant(self.expression()?),
            "potential" => self.potential()?,
            "use" | "crossover" => self.import(keyword.text == "crossover")?,
            _ => Item::Critical(self.expression()?),
        };
        Ok(Declaration { keyword, item })
    }

    /// A token that neither continues the last declaration nor opens a new one.
    fn stray(&self) -> Box<Diagnostic> {
        let what = if self.starts_line() { "a declaration" } else { "the end of the declaration" };
        match self.peek().text {
            ";" => self.expected(what).help("`;` only separates statements in braces: `{ a; b }`"),
            word => self.expected(what).suggest(word, KEYWORDS),
        }
    }

    fn network(&mut self) -> Result<Item> {
        let shapes = [("ring", Some(Shape::Ring)), ("path", Some(Shape::Path)), ("any", None)];
        match shapes.iter().find(|(name, _)| self.eat(name)) {
            Some((_, shape)) => Ok(Item::Network(*shape)),
            None => Err(self
                .expected("`ring`, `path` or `any`")
                .suggest(self.peek().text, shapes.map(|(name, _)| name))),
        }
    }

    fn daemon(&mut self) -> Result<Item> {
        let start = self.peek().span;
        if self.eat("bounded") {
            self.expect("(").map_err(|error| error.help("write `daemon bounded(k)`"))?;
            let bound = self.expression()?;
            self.expect(")")?;
            return Ok(Item::BoundedDaemon(bound));
        }
        let mut name =
            if self.eat("random") { "random".into() } else { self.name("a daemon")?.text };
        while self.eat("-") {
            name = name + "-" + self.next().text;
        }
        let unknown = |cause| Diagnostic::new(cause).at(self.since(start), "");
        name.parse().map(Item::Daemon).map_err(unknown)
    }

    /// A parenthesis opens the list of components, unless it is part of the only one.
    fn potential(&mut self) -> Result<Item> {
        let start = self.position;
        if self.eat("(") {
            let components = self.list(")", Self::expression)?;
            if components.len() > 1 {
                return Ok(Item::Potential(components));
            }
            self.position = start;
        }
        Ok(Item::Potential(vec![self.expression()?]))
    }

    fn import(&mut self, crossover: bool) -> Result<Item> {
        let start = self.peek();
        let import = if start.kind == lexer::Kind::Text {
            Import::File(self.next().text.trim_matches('"').to_owned())
        } else {
            let mut name = self.name("a built-in algorithm, or a file in quotes")?.text;
            while self.eat("-") {
                name = name + "-" + self.next().text;
            }
            if self.at(".") || self.at("/") {
                return Err(self
                    .expected("the end of the name")
                    .help("a file is named in quotes: `use \"lower.stab\"`"));
            }
            Import::BuiltIn(name)
        };
        let span = self.since(start.span);
        let argument = |parser: &mut Self| {
            let name = parser.name("a parameter")?;
            parser.expect("=")?;
            Ok((name, parser.expression()?))
        };
        let arguments = if self.eat("(") { self.list(")", argument)? } else { Vec::new() };
        let prefix = self.eat("as").then(|| self.name("a prefix")).transpose()?;
        Ok(Item::Use(Use { import, span, crossover, arguments, prefix }))
    }

    fn require(&mut self) -> Result<Item> {
        let condition = self.expression()?;
        let example = "say what is refused: `require n > 2, \"the ring needs three processes\"`";
        self.expect(",").map_err(|error| error.help(example))?;
        if self.peek().kind != lexer::Kind::Text {
            return Err(self.expected("a message"));
        }
        Ok(Item::Require { condition, message: self.next().text.trim_matches('"').to_owned() })
    }

    fn rule_names(&mut self) -> Result<Vec<Name>> {
        let mut names = vec![self.name("a rule")?];
        while self.eat(",") {
            names.push(self.name("a rule")?);
        }
        Ok(names)
    }

    fn priority(&mut self) -> Result<Item> {
        let mut groups = vec![self.rule_names()?];
        while groups.len() == 1 || self.at(">") {
            self.expect(">")
                .map_err(|error| error.help("write `priority a > b`, the higher first"))?;
            groups.push(self.rule_names()?);
        }
        Ok(Item::Priority(groups))
    }

    fn claim(&mut self) -> Result<Item> {
        let form = "write `claim rounds <= 2 * n`";
        let cost = self.peek().text.parse();
        let cost = cost.map_err(|_| self.expected("`steps`, `moves` or `rounds`").help(form))?;
        self.next();
        self.expect("<=").map_err(|error| error.help(form))?;
        Ok(Item::Claim(cost, self.expression()?))
    }

    fn variable(&mut self) -> Result<Variable> {
        let name = self.name("a name")?;
        let per_port = self.eat("[");
        for word in ["neighbors", "]"].into_iter().filter(|_| per_port) {
            self.expect(word).map_err(|error| error.help("write `var seen[neighbors]: bool`"))?;
        }
        self.expect(":")?;
        let domain = self.domain()?;
        let condition = self.eat("where").then(|| self.expression()).transpose()?;
        let default =
            (condition.is_some() && self.eat("else")).then(|| self.expression()).transpose()?;
        Ok(Variable { name, per_port, domain, condition, default })
    }

    fn domain(&mut self) -> Result<Domain> {
        // `id..n` is a range.
        let alone = self.ahead(1).kind != lexer::Kind::Punctuation;
        if alone && self.eat("id") {
            return Ok(Domain::Id);
        }
        if alone && self.eat("int") {
            self.expect("init")
                .map_err(|error| error.help("say where it starts: `int init 0..n`"))?;
            return self.ends().map(Domain::Unbounded);
        }
        if self.eat("bool") {
            return Ok(Domain::Bool);
        }
        if self.eat("neighbor") {
            return Ok(Domain::Neighbor { optional: self.eat("?") });
        }
        let start = self.peek();
        if self.eat("{") {
            let symbols = self.list("}", |parser| parser.name("the name of a value"))?;
            if symbols.is_empty() {
                return Err(
                    Diagnostic::new("a type needs a value").at(self.since(start.span), "empty")
                );
            }
            return Ok(Domain::Symbols(symbols));
        }
        self.ends().map(Domain::Range)
    }

    fn ends(&mut self) -> Result<Box<[Expr; 2]>> {
        let start = self.peek();
        let Kind::Range(ends) = self.range()?.kind else {
            return Err(Diagnostic::new("expected a type")
                .at(self.since(start.span), "not a type")
                .note("the types are `bool`, `lo..hi`, `{A, B}`, `neighbor`, `neighbor?`, `id` and `int init lo..hi`")
                .suggest(start.text, ["bool", "neighbor"]));
        };
        Ok(ends)
    }

    fn def(&mut self) -> Result<Item> {
        let name = self.name("a name")?;
        let parameters = if self.eat("(") {
            self.list(")", |parser| parser.name("a name"))?
        } else {
            Vec::new()
        };
        self.expect("=")?;
        Ok(Item::Def(Def { name, parameters, body: self.expression()? }))
    }

    fn rule(&mut self) -> Result<Item> {
        let form = "a rule is written `rule name: guard -> statement`";
        let name = self.name("the name of the rule").map_err(|error| error.help(form))?;
        let binder = if self.at("(") { Some(self.enclosed_binder()?) } else { None };
        self.expect(":").map_err(|error| error.help(form))?;
        let guard = self.expression()?;
        self.expect("->")?;
        Ok(Item::Rule(Rule { name, binder, guard, body: self.statement()? }.into()))
    }
}
