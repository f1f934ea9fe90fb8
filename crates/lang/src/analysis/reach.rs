//! What a program reads: whose states, and which features of the network.

use restab_core::Reach;
use restab_graph::Landmarks;

use crate::ir::{DefaultDaemon, Domain, Expr, Kind, Link, Program, Property, Rule, Slot};

/// Where a process may be, seen from the one that the expression is evaluated at.
#[derive(Clone, Copy)]
enum Spot {
    /// Between so many hops to the right. Negative is to the left.
    Along(i32, i32),
    Within(u32),
    Anywhere,
}

impl Spot {
    const HERE: Self = Self::Along(0, 0);

    fn reach(self) -> Option<Reach> {
        match self {
            Self::Along(low, high) => {
                Some(Reach::Sides { left: low.min(0).unsigned_abs(), right: high.max(0) as u32 })
            }
            Self::Within(radius) => Some(Reach::Within(radius)),
            Self::Anywhere => None,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other, self.reach().zip(other.reach())) {
            (Self::Along(a, b), Self::Along(low, high), _) => Self::Along(low.min(a), high.max(b)),
            (.., Some((a, b))) => Self::Within(a.union(b).radius()),
            _ => Self::Anywhere,
        }
    }

    /// Where a process may be that is at `offset` from this one.
    fn then(self, offset: Self) -> Self {
        match (self, offset, self.reach().zip(offset.reach())) {
            (Self::Along(a, b), Self::Along(low, high), _) => Self::Along(a + low, b + high),
            (.., Some((a, b))) => Self::Within(a.radius() + b.radius()),
            _ => Self::Anywhere,
        }
    }
}

struct Walk<'a> {
    program: &'a Program,
    /// What the guards read, for `enabled`.
    guards: Spot,
    locals: Vec<Spot>,
    read: Spot,
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program, guards: Spot) -> Self {
        Self { program, guards, locals: vec![Spot::HERE], read: Spot::HERE }
    }

    fn bind(&mut self, slot: Slot, spot: Spot) {
        self.locals.resize(slot, Spot::Anywhere);
        self.locals.push(spot);
    }

    /// Notes what `expr` reads. If it is a process or a set of them, tells where.
    fn spot(&mut self, expr: &Expr) -> Spot {
        match &expr.kind {
            // A rule's slots that nothing here bound are its argument or a draw, which are near.
            Kind::Local(slot) => self.locals.get(*slot).copied().unwrap_or(Spot::Within(1)),
            Kind::Let(slot, parts) => {
                let spot = self.spot(&parts[0]);
                self.bind(*slot, spot);
                self.spot(&parts[1])
            }
            Kind::Fold(quantifier, binder, body) => {
                let members = self.spot(&binder.set);
                self.bind(binder.slot, members);
                binder.filter.iter().chain([&**body]).for_each(|part| _ = self.spot(part));
                if quantifier.picks() { members } else { Spot::HERE }
            }
            Kind::Link(Link::Entry(variable), ends) => {
                let [at, _] = ends.each_ref().map(|end| self.spot(end));
                self.property(Property::Variable(*variable), at)
            }
            Kind::Processes => Spot::Anywhere,
            Kind::Neighbors(process) => self.spot(process).then(Spot::Within(1)),
            Kind::Read(property, process) => {
                let at = self.spot(process);
                self.property(*property, at)
            }
            _ => {
                let parts = expr.children().into_iter().map(|child| self.spot(child));
                let joined = parts.reduce(Spot::join);
                let yields_process =
                    matches!(expr.kind, Kind::Present(..) | Kind::If(_) | Kind::List(_));
                joined.filter(|_| yields_process).unwrap_or(Spot::HERE)
            }
        }
    }

    fn property(&mut self, property: Property, at: Spot) -> Spot {
        match property {
            Property::Left => at.then(Spot::Along(-1, -1)),
            Property::Right => at.then(Spot::Along(1, 1)),
            Property::Variable(variable) => {
                self.read = self.read.join(at);
                match self.program.variables[variable].domain {
                    Domain::Neighbor { .. } => at.then(Spot::Within(1)),
                    _ => Spot::HERE,
                }
            }
            Property::Enabled => {
                self.read = self.read.join(at.then(self.guards));
                Spot::HERE
            }
            Property::Id | Property::Root | Property::Degree => Spot::HERE,
        }
    }
}

fn rule_spot(program: &Program) -> Spot {
    let mut walk = Walk::new(program, Spot::HERE);
    for expr in program.rules.iter().flat_map(Rule::expressions) {
        walk.locals = vec![Spot::HERE, Spot::Within(1), Spot::Within(1)];
        walk.spot(expr);
    }
    walk.read
}

pub(crate) fn rule_reach(program: &Program) -> Reach {
    // The locality check has proved the radius, even where this coarser walk loses track.
    rule_spot(program).reach().filter(|reach| reach.radius() <= 1).unwrap_or(Reach::Within(1))
}

/// The reach of an expression at a process, unless it may read anyone.
pub(super) fn reach(program: &Program, rules: Reach, expr: &Expr) -> Option<Reach> {
    let guards = match rules {
        Reach::Sides { left, right } => Spot::Along(-(left as i32), right as i32),
        Reach::Within(radius) => Spot::Within(radius),
    };
    let mut walk = Walk::new(program, guards);
    walk.spot(expr);
    walk.read.reach()
}

pub(crate) fn landmarks<'a>(expressions: impl Iterator<Item = &'a Expr>) -> Landmarks {
    let (mut found, mut pending) = (Landmarks::default(), Vec::from_iter(expressions));
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            Kind::Read(Property::Id, _) => found.ids = true,
            Kind::Read(Property::Root, _) => found.root = true,
            Kind::Read(Property::Left | Property::Right, _) => found.orientation = true,
            Kind::Link(Link::Port, _) => found.ports = true,
            Kind::Link(Link::Weight, _) => found.weights = true,
            Kind::Fold(quantifier, binder, _) if quantifier.picks() => {
                found.ports |= binder.set.contains(&|kind| matches!(kind, Kind::Neighbors(_)));
                found.numbers |= binder.set.contains(&|kind| *kind == Kind::Processes);
            }
            _ => {}
        }
        pending.extend(expr.children());
    }
    found
}

impl Program {
    /// The landmarks, with those that only go into a constant or a condition on the network.
    pub(crate) fn reads(&self) -> Landmarks {
        let constants = self.constants.iter().map(|constant| &constant.value);
        let requirements = self.requirements.iter().map(|requirement| &requirement.0);
        let bound =
            if let DefaultDaemon::Bounded(bound) = &self.daemon { Some(bound) } else { None };
        let fixed = constants
            .chain(requirements)
            .chain(self.claims.iter().map(|claim| &claim.1))
            .chain(bound);
        landmarks(self.expressions().chain(fixed))
    }
}
