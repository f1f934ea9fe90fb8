//! The plain meaning of a program: a tree walk with exact numbers.
//!
//! Everything faster is built from it or tested against it, and it words every fault.

use std::ops::RangeInclusive;

use restab_core::{Action, Coin, Fraction, Odds};

use crate::{
    diagnostic::{Diagnostic, Result, Span},
    instance::Machine,
    ir::{Binder, Expr, Kind, Metric, Property, Quantifier, Rule, SELF, Slot, Statement},
    limits,
    value::{Arithmetic, Value},
};

pub(crate) struct Interpreter<'a> {
    machine: &'a Machine,
    /// The states of all processes, `stride` bytes each.
    states: &'a [u8],
    stride: usize,
    /// The process that is moving, and its state with the writes so far.
    moving: Option<(usize, &'a mut [u8])>,
    locals: Vec<Value>,
    iterations_left: u64,
    /// The rule under evaluation and its process, which a fault is blamed on.
    pub rule: Option<(&'a Rule, usize)>,
}

/// The members of a set, without repeats.
enum Members<'a> {
    Numbers(RangeInclusive<i64>),
    Processes(usize),
    Neighbors(&'a [u32]),
    Listed(Vec<Value>),
}

impl Members<'_> {
    fn len(&self) -> u64 {
        match self {
            Self::Numbers(range) if range.is_empty() => 0,
            Self::Numbers(range) => range.end().abs_diff(*range.start()).saturating_add(1),
            Self::Processes(n) => *n as u64,
            Self::Neighbors(neighbors) => neighbors.len() as u64,
            Self::Listed(values) => values.len() as u64,
        }
    }

    fn get(&self, at: u64) -> Value {
        match self {
            Self::Numbers(range) => Value::Int(range.start().wrapping_add_unsigned(at)),
            Self::Processes(_) => Value::Process(Some(at as u32)),
            Self::Neighbors(neighbors) => Value::Process(Some(neighbors[at as usize])),
            Self::Listed(values) => values[at as usize].clone(),
        }
    }

    fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Numbers(range), Value::Int(number)) => range.contains(number),
            (Self::Processes(_), Value::Process(process)) => process.is_some(),
            (Self::Neighbors(neighbors), Value::Process(Some(q))) => neighbors.contains(q),
            (Self::Listed(values), _) => values.contains(value),
            _ => false,
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(machine: &'a Machine, states: &'a [u8], stride: usize, p: usize) -> Self {
        let network = &machine.network;
        let mut locals = Vec::with_capacity(8);
        locals.push(Value::Process(Some(p as u32)));
        let iterations_left = limits::ITERATIONS + 64 * (network.nodes() + network.edges()) as u64;
        Self { machine, states, stride, moving: None, locals, iterations_left, rule: None }
    }

    fn process(&self) -> usize {
        self.locals[SELF].word() as usize
    }

    fn bind(&mut self, slot: Slot, value: Value) {
        if self.locals.len() <= slot {
            self.locals.resize(slot + 1, Value::Int(0));
        }
        self.locals[slot] = value;
    }

    pub fn actions(&mut self, mut found: impl FnMut(Action)) -> Result<()> {
        let mut offered = 0;
        for (index, rule) in (0..).zip(&self.machine.program.rules) {
            self.rule = Some((rule, self.process()));
            match &rule.choice {
                None if self.test(&rule.guard)? => found(Action { rule: index, argument: 0 }),
                None => {}
                Some((binder, _)) => self.visit(binder, |this, member| {
                    if this.test(&rule.guard)? {
                        found(Action { rule: index, argument: this.machine.argument(member) });
                        offered += 1;
                    }
                    let refusal = || {
                        Diagnostic::new(format!("this offers over {} actions", limits::ACTIONS))
                            .at(binder.set.span, "")
                    };
                    if offered <= limits::ACTIONS { Ok(()) } else { Err(refusal()) }
                })?,
            }
        }
        self.rule = None;
        Ok(())
    }

    /// Applies an action to `state`, which starts as a copy of the process's own.
    pub fn fire(&mut self, action: Action, state: &'a mut [u8], coin: &mut dyn Coin) -> Result<()> {
        let rule = &self.machine.program.rules[action.rule as usize];
        self.rule = Some((rule, self.process()));
        self.moving = Some((self.process(), state));
        if let Some((binder, sort)) = &rule.choice {
            self.bind(binder.slot, self.machine.argument_value(*sort, action.argument));
        }
        self.run(&rule.body, coin)
    }

    fn run(&mut self, statement: &Statement, coin: &mut dyn Coin) -> Result<()> {
        match statement {
            Statement::Assign(variable, expr) => {
                let value = self.value(expr)?;
                self.assign(*variable, &value, expr.span)
            }
            Statement::Draw(variable, binder) => {
                let members = self.filtered(binder)?;
                let drawn = match members.len() {
                    0 => {
                        return Err(Diagnostic::new("`random` of nothing")
                            .at(binder.set.span, "no member is left to draw"));
                    }
                    1 => 0,
                    sides => coin.uniform(sides),
                };
                self.assign(*variable, &members.get(drawn), binder.set.span)
            }
            Statement::Block(parts) => parts.iter().try_for_each(|part| self.run(part, coin)),
            Statement::If(condition, arms) => {
                let arm = usize::from(!self.test(condition)?);
                self.run(&arms[arm], coin)
            }
            Statement::Choose(span, branches) => {
                let (odds, possible) = self.odds(*span, branches)?;
                self.run(&branches[possible[coin.weighted(&odds)]].1, coin)
            }
            Statement::Toss(odds, branches) => self.run(&branches[coin.weighted(odds)], coin),
        }
    }

    /// The odds of the possible branches, and the indices of those branches.
    pub fn odds(
        &mut self,
        span: Span,
        branches: &[(Expr, Statement)],
    ) -> Result<(Odds, Vec<usize>)> {
        let (mut probabilities, mut possible) = (Vec::new(), Vec::new());
        for (index, (expr, _)) in branches.iter().enumerate() {
            let probability = self.value(expr)?.fraction();
            if probability < Fraction::ZERO {
                let error = Diagnostic::new("a probability is negative");
                return Err(error.at(expr.span, format!("this is {probability}")));
            }
            if !probability.is_zero() {
                probabilities.push(probability);
                possible.push(index);
            }
        }
        let total = probabilities.iter().fold(Fraction::ZERO, |total, part| total + part);
        if !total.is_one() {
            let parts: Vec<_> = probabilities.iter().map(Fraction::to_string).collect();
            let label = if parts.is_empty() { "all are 0".to_owned() } else { parts.join(" + ") };
            return Err(
                Diagnostic::new(format!("the probabilities sum to {total}, not 1")).at(span, label)
            );
        }
        Ok((Odds::new(probabilities).expect("they were just checked"), possible))
    }

    fn assign(&mut self, variable: usize, value: &Value, span: Span) -> Result<()> {
        let Machine { layout, network, program, .. } = self.machine;
        let field = &layout.fields[variable];
        let (p, state) = self.moving.as_mut().expect("statements run only in a move");
        let Some(bits) = field.encode(network, *p, value) else {
            let value = restab_core::text(&self.machine.shown(value));
            let holds = field.describe(*p, &program.symbols);
            return Err(Diagnostic::new(format!(
                "the value {value} is out of range for `{}`",
                field.name
            ))
            .at(span, format!("this gave {value}"))
            .note(format!("`{}` holds {holds}", field.name)));
        };
        field.set(state, bits);
        Ok(())
    }

    pub fn test(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.value(expr)?.is_true())
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        let network = &self.machine.network;
        Ok(match &expr.kind {
            Kind::Value(value) => value.clone(),
            Kind::Local(slot) => self.locals[*slot].clone(),
            Kind::Constant(index) => self.machine.constants[*index].clone()?,
            Kind::Metric(metric) => Value::Int(match metric {
                Metric::Nodes => network.nodes(),
                Metric::Edges => network.edges(),
                Metric::Diameter => network.diameter(),
                Metric::MaxDegree => network.max_degree(),
            } as i64),
            Kind::Let(slot, parts) => {
                let value = self.value(&parts[0])?;
                self.bind(*slot, value);
                self.value(&parts[1])?
            }
            Kind::Present(process) => match self.value(process)? {
                Value::Process(None) => {
                    return Err(
                        Diagnostic::new("a read through `none`").at(expr.span, "this is none")
                    );
                }
                process => process,
            },
            Kind::Read(property, process) => {
                let p = self.value(process)?.word() as usize;
                self.read(*property, p)?
            }
            Kind::If(parts) => {
                let arm = if self.test(&parts[0])? { 1 } else { 2 };
                self.value(&parts[arm])?
            }
            Kind::And(parts) => Value::Bool(!self.some_is(false, parts)?),
            Kind::Or(parts) => Value::Bool(self.some_is(true, parts)?),
            Kind::Not(operand) => Value::Bool(!self.test(operand)?),
            Kind::Abs(operand) => {
                let value = self.value(operand)?;
                Arithmetic::Max
                    .apply(&Arithmetic::Subtract.apply(&Value::Int(0), &value)?, &value)?
            }
            Kind::Arithmetic(operator, operands) => {
                let (a, b) = (self.value(&operands[0])?, self.value(&operands[1])?);
                operator.apply(&a, &b).map_err(|error| error.at(expr.span, ""))?
            }
            Kind::Compare(comparison, operands) => Value::Bool(
                comparison.apply(&self.value(&operands[0])?, &self.value(&operands[1])?),
            ),
            Kind::In(operands) => {
                let value = self.value(&operands[0])?;
                Value::Bool(self.members(&operands[1])?.contains(&value))
            }
            Kind::Fold(quantifier, binder, body) => {
                self.fold(*quantifier, binder, body, expr.span)?
            }
            Kind::Neighbors(_) | Kind::Processes | Kind::Range(_) | Kind::List(_) => {
                unreachable!("the types keep sets apart from values")
            }
        })
    }

    fn some_is(&mut self, wanted: bool, parts: &[Expr]) -> Result<bool> {
        for part in parts {
            if self.test(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn read(&mut self, property: Property, p: usize) -> Result<Value> {
        let network = &self.machine.network;
        let side = |q: Option<usize>| Value::Process(q.map(|q| q as u32));
        Ok(match property {
            Property::Variable(variable) => {
                let state = match &self.moving {
                    Some((mover, state)) if *mover == p => state,
                    _ => &self.states[p * self.stride..][..self.stride],
                };
                let field = &self.machine.layout.fields[variable];
                field.decode(network, p, field.get(state))
            }
            Property::Id => Value::Int(network.id(p)),
            Property::Root => Value::Bool(p == network.root()),
            Property::Degree => Value::Int(network.degree(p) as i64),
            Property::Left => side(network.orientation().and_then(|sides| sides.left(p))),
            Property::Right => side(network.orientation().and_then(|sides| sides.right(p))),
            Property::Enabled => {
                let outer = std::mem::replace(&mut self.locals, vec![side(Some(p))]);
                let mut enabled = false;
                self.actions(|_| enabled = true)?;
                self.locals = outer;
                Value::Bool(enabled)
            }
        })
    }

    fn fold(
        &mut self,
        quantifier: Quantifier,
        binder: &Binder,
        body: &Expr,
        span: Span,
    ) -> Result<Value> {
        let (operator, mut total) = match quantifier {
            Quantifier::All => (Arithmetic::Min, Some(Value::Int(1))),
            Quantifier::Any => (Arithmetic::Max, Some(Value::Int(0))),
            Quantifier::Count | Quantifier::Sum => (Arithmetic::Add, Some(Value::Int(0))),
            Quantifier::Min => (Arithmetic::Min, None),
            Quantifier::Max => (Arithmetic::Max, None),
        };
        self.visit(binder, |this, _| {
            let share = match this.value(body)? {
                Value::Bool(value) => Value::Int(value.into()),
                number => number,
            };
            total = Some(match &total {
                Some(total) => operator.apply(total, &share).map_err(|error| error.at(span, ""))?,
                None => share,
            });
            Ok(())
        })?;
        let name = if quantifier == Quantifier::Min { "min" } else { "max" };
        let empty =
            || Diagnostic::new(format!("`{name}` of nothing")).at(span, "no member qualifies");
        match quantifier {
            Quantifier::All | Quantifier::Any => Ok(Value::Bool(total == Some(Value::Int(1)))),
            _ => total.ok_or_else(empty),
        }
    }

    /// Binds each member that passes the filter in turn.
    fn visit(
        &mut self,
        binder: &Binder,
        mut each: impl FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        let members = self.members(&binder.set)?;
        self.iterations_left =
            self.iterations_left.checked_sub(members.len()).ok_or_else(|| {
                Diagnostic::new("this visits too many values")
                    .at(binder.set.span, format!("this has {} members", members.len()))
                    .note(format!("one evaluation may visit about {} in all", limits::ITERATIONS))
            })?;
        for member in (0..members.len()).map(|at| members.get(at)) {
            self.bind(binder.slot, member.clone());
            if binder.filter.as_ref().map_or(Ok(true), |filter| self.test(filter))? {
                each(self, member)?;
            }
        }
        Ok(())
    }

    fn filtered(&mut self, binder: &Binder) -> Result<Members<'a>> {
        if binder.filter.is_none() {
            return self.members(&binder.set);
        }
        let mut kept = Vec::new();
        self.visit(binder, |_, member| {
            kept.push(member);
            Ok(())
        })?;
        Ok(Members::Listed(kept))
    }

    fn members(&mut self, set: &Expr) -> Result<Members<'a>> {
        Ok(match &set.kind {
            Kind::Processes => Members::Processes(self.machine.network.nodes()),
            Kind::Neighbors(process) => {
                let p = self.value(process)?.word() as usize;
                Members::Neighbors(self.machine.network.neighbors(p))
            }
            Kind::Range(ends) => Members::Numbers(self.end(&ends[0])?..=self.end(&ends[1])?),
            Kind::List(exprs) => {
                let mut values = Vec::with_capacity(exprs.len());
                for expr in exprs {
                    let value = self.value(expr)?;
                    if !values.contains(&value) {
                        values.push(value);
                    }
                }
                Members::Listed(values)
            }
            Kind::Let(slot, parts) => {
                let value = self.value(&parts[0])?;
                self.bind(*slot, value);
                self.members(&parts[1])?
            }
            Kind::If(parts) => {
                let arm = if self.test(&parts[0])? { 1 } else { 2 };
                self.members(&parts[arm])?
            }
            _ => unreachable!("the types keep values apart from sets"),
        })
    }

    /// One end of a range.
    pub fn end(&mut self, expr: &Expr) -> Result<i64> {
        let value = self.value(expr)?;
        self.whole(value, expr.span)
    }

    pub fn share(&mut self, expr: &Expr) -> Result<i64> {
        match self.value(expr)? {
            Value::Int(word) => Ok(word),
            other => self.whole(other, expr.span),
        }
    }

    fn whole(&self, value: Value, span: Span) -> Result<i64> {
        let error =
            |title: &str| Diagnostic::new(title).at(span, format!("this gave {}", value.text(&[])));
        match &value {
            Value::Big(number) if !number.is_int() => {
                Err(error("expected a whole number").help("`/` is exact, and `//` rounds down"))
            }
            Value::Int(number) if number.unsigned_abs() <= limits::BOUND as u64 => Ok(*number),
            Value::Int(_) | Value::Big(_) => {
                Err(error("this number is too large here").note("ranges lie within -2^61..2^61"))
            }
            other => Ok(other.word()),
        }
    }
}
