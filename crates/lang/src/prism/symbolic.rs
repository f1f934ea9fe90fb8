//! Evaluates a program with the variables unknown, and the processes and sets spelled out.

use super::formula::Formula;
use crate::{
    analysis::Bounds,
    diagnostic::{Diagnostic, Result, Span},
    instance::Machine,
    ir::{Binder, Expr, Kind, Link, Property, Quantifier, SELF, Slot, Sort, Statement},
    layout::Values,
    value::{Arithmetic, Comparison, Value},
};

/// The characters that go into an export, counting each time that they are copied.
const MAX_WORK: usize = 1 << 28;

pub(super) struct Action {
    pub name: String,
    pub guard: Formula,
    pub branches: Vec<Branch>,
}

/// One way for the coins to fall, with the process's own variables after it.
#[derive(Clone)]
pub(super) struct Branch {
    probability: Formula,
    state: Vec<Formula>,
}

impl Branch {
    pub fn weighted(self, weight: &Formula) -> Self {
        Self { probability: self.probability.apply(Arithmetic::Multiply, weight.clone()), ..self }
    }

    pub fn update(&self, names: &[String]) -> String {
        let changed =
            names.iter().zip(&self.state).filter(|(name, value)| **value != Formula::text(*name));
        let writes: Vec<_> = changed.map(|(name, value)| format!("({name}' = {value})")).collect();
        format!(
            "{} : {}",
            self.probability,
            if writes.is_empty() { "true".to_owned() } else { writes.join(" & ") }
        )
    }
}

/// A member of a set, and when it is one.
type Member = (Formula, Formula);

pub(super) struct Symbolic<'a> {
    machine: &'a Machine,
    locals: Vec<Formula>,
    bounds: Vec<Option<Bounds>>,
    /// The process that moves, and its variables with the writes so far.
    moving: Option<(usize, Vec<Formula>)>,
    work: usize,
}

impl<'a> Symbolic<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self { machine, locals: Vec::new(), bounds: Vec::new(), moving: None, work: 0 }
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work <= MAX_WORK {
            Ok(())
        } else {
            Err(Diagnostic::new("the exported model would be too large"))
        }
    }

    /// Each variable of a process, with an entry for each port if it is an array.
    pub fn cells(&self, p: usize) -> Vec<(usize, usize)> {
        let fields = self.machine.layout.fields.iter().enumerate();
        fields
            .flat_map(|(variable, field)| {
                field.used(self.machine.network.degree(p)).map(move |entry| (variable, entry))
            })
            .collect()
    }

    /// The underscore keeps it apart from every keyword, and from the names that the export adds.
    pub fn name(&self, (variable, entry): (usize, usize), p: usize) -> String {
        let field = &self.machine.layout.fields[variable];
        let port = field.entries.map(|_| format!("port{entry}")).unwrap_or_default();
        if field.name.is_ascii() {
            format!("{}_{p}{port}", field.name)
        } else {
            format!("v{variable}_p{p}{port}")
        }
    }

    fn place(&self, cell: (usize, usize), p: usize) -> usize {
        self.cells(p).partition_point(|other| *other < cell)
    }

    /// An id is kept as its numerator, so that the fake ones are whole too.
    fn cell(&self, cell: (usize, usize), p: usize) -> Formula {
        let kept = match &self.moving {
            Some((mover, state)) if *mover == p => state[self.place(cell, p)].clone(),
            _ => Formula::text(self.name(cell, p)),
        };
        match &self.machine.layout.fields[cell.0].values {
            Values::Ids(ids) => kept.apply(Arithmetic::Divide, Formula::int(ids.scale)),
            _ => kept,
        }
    }

    fn bind(&mut self, slot: Slot, value: Formula, bounds: Option<Bounds>) {
        self.locals.resize(slot, value.clone());
        self.bounds.resize(slot, None);
        self.locals.push(value);
        self.bounds.push(bounds);
    }

    fn bounds_of(&self, expr: &Expr) -> Option<Bounds> {
        self.machine.bounds(expr, &mut self.bounds.clone())
    }

    pub fn predicate(&mut self, expr: &Expr) -> Result<Formula> {
        self.moving = None;
        self.value(expr)
    }

    pub fn actions(&mut self, p: usize) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        let state: Vec<_> =
            self.cells(p).into_iter().map(|cell| Formula::text(self.name(cell, p))).collect();
        for rule in &self.machine.program.rules {
            self.bind(SELF, Formula::int(p as i64), None);
            let mut add = |this: &mut Self, name: String, offered: Formula| {
                let guard = Formula::all([offered, this.value(&rule.guard)?]);
                if !guard.is(false) {
                    let branches = this.run(
                        &rule.body,
                        p,
                        Branch { probability: Formula::int(1), state: state.clone() },
                    )?;
                    actions.push(Action { name, guard, branches });
                }
                this.moving = None;
                Ok(())
            };
            match &rule.choice {
                Some((binder, _)) => self.visit(binder, |this, (member, offered)| {
                    add(this, format!("{}({member})", rule.name), offered)
                })?,
                None => add(self, rule.name.clone(), Formula::bool(true))?,
            }
        }
        Ok(actions)
    }

    fn run(&mut self, statement: &Statement, p: usize, before: Branch) -> Result<Vec<Branch>> {
        self.run_at(statement, (p, 0), before)
    }

    /// Each port in turn, with the statement reading what was there before any of them.
    fn at_ports(
        &mut self,
        binder: &Binder,
        each: &Statement,
        p: usize,
        before: &Branch,
    ) -> Result<Vec<Branch>> {
        let mut members = Vec::new();
        self.visit(binder, |_, member| {
            members.push(member);
            Ok(())
        })?;
        let (unweighted, mut branches) =
            (Branch { probability: Formula::int(1), ..before.clone() }, vec![before.clone()]);
        for (port, &q) in self.machine.network.neighbors(p).iter().enumerate() {
            let is_it = |(member, counts): &Member| {
                Formula::all([
                    counts.clone(),
                    member.clone().compare(Comparison::Equal, Formula::int(q.into())),
                ])
            };
            let written = Formula::any(members.iter().map(is_it));
            if written.is(false) {
                continue;
            }
            self.bind(binder.slot, Formula::int(q.into()), None);
            let mut longer = Vec::new();
            for (number, own) in
                self.run_at(each, (p, port), unweighted.clone())?.into_iter().enumerate()
            {
                let weight =
                    written.clone().choose(own.probability, Formula::int((number == 0).into()));
                for mut branch in branches.iter().cloned() {
                    self.spend(64 + branch.state.iter().map(Formula::len).sum::<usize>())?;
                    for (at, new) in
                        own.state.iter().enumerate().filter(|&(at, new)| *new != before.state[at])
                    {
                        branch.state[at] =
                            written.clone().choose(new.clone(), before.state[at].clone());
                    }
                    longer.push(branch.weighted(&weight));
                }
            }
            branches = longer;
        }
        Ok(branches)
    }

    fn run_at(
        &mut self,
        statement: &Statement,
        (p, port): (usize, usize),
        before: Branch,
    ) -> Result<Vec<Branch>> {
        self.spend(64 + before.state.iter().map(Formula::len).sum::<usize>())?;
        self.moving = Some((p, before.state.clone()));
        let assigned = |this: &Self, variable: usize, value: Formula, expr: &Expr| {
            let field = &this.machine.layout.fields[variable];
            let mut after = before.clone();
            after.state[this.place((variable, port), p)] = match &field.values {
                Values::Ids(ids) => Formula::text(format!("floor({} * {value} + 0.5)", ids.scale)),
                _ if field.sort() == Sort::Number && this.bounds_of(expr).is_none() => {
                    Formula::text(format!("floor({value})"))
                }
                _ => value,
            };
            after
        };
        let arms: Vec<(Formula, &Statement)> = match statement {
            Statement::Assign(variable, expr) => {
                let value = self.value(expr)?;
                return Ok(vec![assigned(self, *variable, value, expr)]);
            }
            Statement::Draw(variable, binder) => {
                let mut members = Vec::new();
                self.visit(binder, |_, member| {
                    members.push(member);
                    Ok(())
                })?;
                let count = Formula::sum(members.iter().map(|member| member.1.clone().indicator()));
                self.spend(members.len() * count.len())?;
                let each = Formula::int(1)
                    .apply(Arithmetic::Divide, count.apply(Arithmetic::Max, Formula::int(1)));
                let branch = |(value, drawn): Member| {
                    assigned(self, *variable, value, &binder.set)
                        .weighted(&drawn.choose(each.clone(), Formula::int(0)))
                };
                return Ok(if members.is_empty() {
                    vec![before]
                } else {
                    members.into_iter().map(branch).collect()
                });
            }
            Statement::AtPorts(binder, each) => return self.at_ports(binder, each, p, &before),
            Statement::Block(parts) => {
                return parts.iter().try_fold(vec![before], |branches, part| {
                    let after = branches.into_iter().map(|branch| self.run(part, p, branch));
                    Ok(after.collect::<Result<Vec<_>>>()?.concat())
                });
            }
            Statement::If(condition, arms) => {
                let condition = self.value(condition)?;
                vec![
                    (condition.clone().indicator(), &arms[0]),
                    (condition.not().indicator(), &arms[1]),
                ]
            }
            Statement::Choose(_, arms) => arms
                .iter()
                .map(|(chance, arm)| Ok((self.value(chance)?, arm)))
                .collect::<Result<_>>()?,
            Statement::Toss(odds, arms) => {
                let known = |chance: &restab_core::Fraction| {
                    Value::number(chance.clone()).map(Formula::known)
                };
                odds.probabilities()
                    .iter()
                    .zip(arms)
                    .map(|(chance, arm)| Ok((known(chance)?, arm)))
                    .collect::<Result<_>>()?
            }
        };
        let possible = arms.into_iter().filter(|arm| arm.0 != Formula::int(0));
        let after =
            possible.map(|(weight, arm)| self.run(arm, p, before.clone().weighted(&weight)));
        Ok(after.collect::<Result<Vec<_>>>()?.concat())
    }

    fn value(&mut self, expr: &Expr) -> Result<Formula> {
        let formula = match &expr.kind {
            Kind::Value(value) => Formula::known(value.clone()),
            Kind::Local(slot) => self.locals[*slot].clone(),
            Kind::Let(slot, parts) => {
                let (value, bounds) = (self.value(&parts[0])?, self.bounds_of(&parts[0]));
                self.bind(*slot, value, bounds);
                self.value(&parts[1])?
            }
            Kind::Present(process, _) => self.value(process)?,
            Kind::Read(property, process) => self
                .by_cases(process, |this, p| this.read(*property, p).map(Some))?
                .unwrap_or(self.read(*property, 0)?),
            Kind::Link(link, ends) => {
                let at = |this: &mut Self, p| {
                    this.by_cases(&ends[1], |this, q| Ok(this.link(*link, p, q)))
                };
                self.by_cases(&ends[0], at)?.unwrap_or_else(|| self.unreached(*link))
            }
            Kind::If(parts) => {
                self.value(&parts[0])?.choose(self.value(&parts[1])?, self.value(&parts[2])?)
            }
            Kind::And(parts) => Formula::all(self.values(parts)?),
            Kind::Or(parts) => Formula::any(self.values(parts)?),
            Kind::Not(operand) => self.value(operand)?.not(),
            Kind::Abs(operand) => {
                let value = self.value(operand)?;
                Formula::int(0)
                    .apply(Arithmetic::Subtract, value.clone())
                    .apply(Arithmetic::Max, value)
            }
            Kind::Arithmetic(operator, operands) => {
                let natural = |at: usize| {
                    self.bounds_of(&operands[at]).is_some_and(|bounds| bounds.low >= at as i64)
                };
                let plain = *operator == Arithmetic::Remainder && natural(0) && natural(1);
                match (self.value(&operands[0])?, self.value(&operands[1])?) {
                    (a @ Formula::Text(_), b) if plain => Formula::text(format!("mod({a}, {b})")),
                    (a, b) => a.apply(*operator, b),
                }
            }
            Kind::Compare(comparison, operands) => {
                self.value(&operands[0])?.compare(*comparison, self.value(&operands[1])?)
            }
            Kind::In(operands) => {
                let value = self.value(&operands[0])?;
                let is = |(member, counts): Member| {
                    Formula::all([counts, value.clone().compare(Comparison::Equal, member)])
                };
                Formula::any(self.members(&operands[1], false)?.into_iter().map(is))
            }
            Kind::Fold(quantifier, binder, body) => self.fold(*quantifier, binder, body)?,
            _ => return Err(unsupported(expr.span)),
        };
        self.spend(formula.len())?;
        Ok(formula)
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Formula>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// What `at` gives for the node that a process is. Nodes for which it gives nothing are left out.
    fn by_cases(
        &mut self,
        process: &Expr,
        mut at: impl FnMut(&mut Self, usize) -> Result<Option<Formula>>,
    ) -> Result<Option<Formula>> {
        self.cases(process)?.into_iter().try_rfold(None, |rest: Option<Formula>, (p, here)| {
            Ok(match (at(self, p)?, rest) {
                (Some(value), Some(rest)) => Some(here.choose(value, rest)),
                (value, rest) => value.or(rest),
            })
        })
    }

    fn link(&self, link: Link, p: usize, q: usize) -> Option<Formula> {
        let number = self.machine.link(link, p, q)?;
        Some(if let Link::Entry(variable) = link {
            self.cell((variable, number as usize), p)
        } else {
            Formula::int(number)
        })
    }

    /// Any value of the right type, for a link that no run without a fault can read.
    fn unreached(&self, link: Link) -> Formula {
        match link {
            Link::Entry(variable) if self.machine.layout.fields[variable].sort() == Sort::Bool => {
                Formula::bool(false)
            }
            _ => Formula::int(0),
        }
    }

    /// The nodes that a process may be, each with when it is.
    fn cases(&mut self, process: &Expr) -> Result<Vec<(usize, Formula)>> {
        let (formula, network) = (self.value(process)?, &self.machine.network);
        let nodes: Vec<_> = match (&formula, &self.moving) {
            (Formula::Known(node), _) => usize::try_from(node.word()).into_iter().collect(),
            (_, Some((p, _))) => restab_core::Reach::Within(1).around(network, *p),
            _ => (0..network.nodes()).collect(),
        };
        self.spend(nodes.len() * formula.len())?;
        Ok(nodes
            .into_iter()
            .map(|q| (q, formula.clone().compare(Comparison::Equal, Formula::int(q as i64))))
            .collect())
    }

    fn read(&mut self, property: Property, p: usize) -> Result<Formula> {
        Ok(match property {
            Property::Variable(variable) => self.cell((variable, 0), p),
            Property::Enabled => Formula::text(format!("enabled{p}")),
            _ => Formula::known(self.machine.fixed().read(property, p)?),
        })
    }

    fn fold(&mut self, quantifier: Quantifier, binder: &Binder, body: &Expr) -> Result<Formula> {
        let (mut members, mut shares) = (Vec::new(), Vec::new());
        self.visit(binder, |this, (member, counts)| {
            members.push(member);
            this.value(body).map(|share| shares.push((counts, share)))
        })?;
        let shares = shares.into_iter();
        let extreme = |operator, never: i32, shares: std::vec::IntoIter<Member>| {
            let shares =
                shares.map(|(counts, share)| counts.choose(share, Formula::int(never.into())));
            shares.reduce(|a, b| a.apply(operator, b)).unwrap_or(Formula::int(0))
        };
        Ok(match quantifier {
            Quantifier::All => {
                Formula::all(shares.map(|(counts, share)| Formula::any([counts.not(), share])))
            }
            Quantifier::Any => {
                Formula::any(shares.map(|(counts, share)| Formula::all([counts, share])))
            }
            Quantifier::Count => Formula::sum(
                shares.map(|(counts, share)| Formula::all([counts, share]).indicator()),
            ),
            Quantifier::Sum => {
                Formula::sum(shares.map(|(counts, share)| counts.choose(share, Formula::int(0))))
            }
            Quantifier::Min => extreme(Arithmetic::Min, i32::MAX, shares),
            Quantifier::Max => extreme(Arithmetic::Max, -i32::MAX, shares),
            Quantifier::ArgMin(sort) | Quantifier::ArgMax(sort) => {
                let best = match quantifier {
                    Quantifier::ArgMin(_) => extreme(Arithmetic::Min, i32::MAX, shares.clone()),
                    _ => extreme(Arithmetic::Max, -i32::MAX, shares.clone()),
                };
                self.spend(members.len() * best.len())?;
                let nobody =
                    if sort == Sort::Bool { Formula::bool(false) } else { Formula::int(-1) };
                let constant = body.constant().is_some();
                members.into_iter().zip(shares).rfold(nobody, |rest, (member, (counts, share))| {
                    let is_best = if constant {
                        Formula::bool(true)
                    } else {
                        share.compare(Comparison::Equal, best.clone())
                    };
                    Formula::all([counts, is_best]).choose(member, rest)
                })
            }
        })
    }

    fn visit(
        &mut self,
        binder: &Binder,
        mut each: impl FnMut(&mut Self, Member) -> Result<()>,
    ) -> Result<()> {
        let bounds = self.bounds_of(&binder.set);
        for (member, counts) in self.members(&binder.set, true)? {
            self.bind(binder.slot, member.clone(), bounds);
            let passes = binder.filter.as_ref().map(|filter| self.value(filter)).transpose()?;
            let counts = Formula::all([counts].into_iter().chain(passes));
            if !counts.is(false) {
                each(self, (member, counts))?;
            }
        }
        Ok(())
    }

    fn members(&mut self, set: &Expr, distinct: bool) -> Result<Vec<Member>> {
        let network = &self.machine.network;
        let members: Vec<Member> = match &set.kind {
            Kind::Processes => (0..network.nodes())
                .map(|p| (Formula::int(p as i64), Formula::bool(true)))
                .collect(),
            Kind::Neighbors(process) => {
                let around = |(p, here): (usize, Formula)| {
                    network
                        .neighbors(p)
                        .iter()
                        .map(move |&q| (Formula::int(q.into()), here.clone()))
                };
                self.cases(process)?.into_iter().flat_map(around).collect()
            }
            Kind::Range(ends) => {
                let (low, high) = (self.value(&ends[0])?, self.value(&ends[1])?);
                let bounds = match (&low, &high) {
                    (Formula::Known(Value::Int(low)), Formula::Known(Value::Int(high))) => {
                        Bounds { low: *low, high: *high }
                    }
                    _ => self.bounds_of(set).ok_or_else(|| unsupported(set.span))?,
                };
                self.spend(
                    (bounds.size().unwrap_or(i64::MAX) as usize)
                        .saturating_mul(256 + low.len() + high.len()),
                )?;
                let within = |value: Formula| {
                    let ends = [(Comparison::AtLeast, &low), (Comparison::AtMost, &high)];
                    (
                        value.clone(),
                        Formula::all(ends.map(|(comparison, end)| {
                            value.clone().compare(comparison, end.clone())
                        })),
                    )
                };
                (bounds.low..=bounds.high).map(Formula::int).map(within).collect()
            }
            Kind::List(exprs) => {
                let values = self.values(exprs)?;
                let fresh = |(at, value): (usize, &Formula)| {
                    let earlier = values[..at].iter().filter(|_| distinct);
                    (
                        value.clone(),
                        Formula::all(earlier.map(|other| {
                            value.clone().compare(Comparison::Unequal, other.clone())
                        })),
                    )
                };
                values.iter().enumerate().map(fresh).collect()
            }
            // Only a pick goes through these, and it does not mind meeting a member again.
            Kind::ByPort(parts) => {
                let listed = self.members(&parts[1], distinct)?;
                let mut members = Vec::new();
                for (p, here) in self.cases(&parts[0])? {
                    for &q in [p as u32].iter().chain(network.neighbors(p)) {
                        let q = Formula::int(q.into());
                        let is_q = |(member, _): &Member| {
                            member.clone().compare(Comparison::Equal, q.clone())
                        };
                        let is_listed = Formula::any(listed.iter().map(is_q));
                        members.push((q, Formula::all([here.clone(), is_listed])));
                    }
                }
                members.into_iter().chain(listed).collect()
            }
            Kind::Let(slot, parts) => {
                let (value, bounds) = (self.value(&parts[0])?, self.bounds_of(&parts[0]));
                self.bind(*slot, value, bounds);
                self.members(&parts[1], distinct)?
            }
            Kind::If(parts) => {
                let condition = self.value(&parts[0])?;
                let arms = [
                    (condition.clone(), self.members(&parts[1], distinct)?),
                    (condition.not(), self.members(&parts[2], distinct)?),
                ];
                let guarded = |(taken, members): (Formula, Vec<Member>)| {
                    members.into_iter().map(move |(member, counts)| {
                        (member, Formula::all([taken.clone(), counts]))
                    })
                };
                arms.into_iter().flat_map(guarded).collect()
            }
            _ => return Err(unsupported(set.span)),
        };
        self.spend(members.iter().map(|member| 16 + member.1.len()).sum())?;
        Ok(members)
    }
}

fn unsupported(span: Span) -> Box<Diagnostic> {
    Diagnostic::new("this cannot be exported").at(span, "its bounds are not known")
}
