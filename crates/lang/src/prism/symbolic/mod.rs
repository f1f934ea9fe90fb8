//! Evaluates a program with the variables unknown, and the processes and sets spelled out.
//!
//! What would be a fault gives some value of the right type. No run without a fault uses it.

mod expression;
mod sets;
mod statement;

use dashu_base::BitTest;

use super::{
    cells::Cell,
    term::{Exact, Term},
};
use crate::{
    diagnostic::{Diagnostic, Result, Span},
    instance::Machine,
    ir::{SELF, Slot},
    limits,
};

/// The operators that go into an export, counting each time that they are copied.
const MAX_WORK: usize = 1 << 25;

pub(super) struct Action {
    pub name: String,
    pub guard: Term,
    pub branches: Vec<Branch>,
}

/// One way for the coins to fall, with what the process's own cells hold after it.
#[derive(Clone)]
pub(super) struct Branch {
    pub probability: Term,
    pub state: Vec<Term>,
}

impl Branch {
    pub fn weighted(self, weight: &Term) -> Self {
        Self { probability: self.probability.times(weight.clone()), ..self }
    }

    fn size(&self) -> usize {
        self.state.iter().fold(self.probability.size(), |size, it| size.saturating_add(it.size()))
    }
}

pub(super) struct Symbolic<'a> {
    machine: &'a Machine,
    /// Of each process.
    cells: &'a [Vec<Cell>],
    /// Whether each process is enabled, once its actions are known. No rule reads this.
    enabled: Vec<Term>,
    locals: Vec<Exact>,
    /// The process that moves, and its cells with the writes so far.
    moving: Option<(usize, Vec<Term>)>,
    work: usize,
}

impl<'a> Symbolic<'a> {
    pub fn new(machine: &'a Machine, cells: &'a [Vec<Cell>]) -> Self {
        Self { machine, cells, enabled: Vec::new(), locals: Vec::new(), moving: None, work: 0 }
    }

    /// Those of each process. They come before any predicate.
    pub fn actions(&mut self) -> Result<Vec<Vec<Action>>> {
        let all: Vec<_> =
            (0..self.cells.len()).map(|p| self.actions_of(p)).collect::<Result<_>>()?;
        for (p, own) in all.iter().enumerate() {
            let guards = own.iter().map(|action| action.guard.clone());
            self.enabled.push(Term::any(guards).named(format!("enabled{p}")));
        }
        Ok(all)
    }

    fn actions_of(&mut self, p: usize) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        let state = self.cells[p].iter().map(|cell| cell.term.clone()).collect();
        let before = Branch { probability: Term::int(1), state };
        for rule in &self.machine.program.rules {
            self.bind(SELF, Term::int(p).into());
            let mut add = |this: &mut Self, name: String, offered: Term| {
                let guard = Term::all([offered, this.test(&rule.guard)?]);
                if !guard.is(false) {
                    let branches = this.run(&rule.body, p, before.clone())?;
                    actions.push(Action { name, guard, branches });
                }
                this.moving = None;
                Ok(())
            };
            match &rule.choice {
                Some((binder, _)) => self.visit(binder, |this, (offered, member)| {
                    add(this, format!("{}({})", rule.name, member.real()), offered)
                })?,
                None => add(self, rule.name.clone(), Term::bool(true))?,
            }
        }
        Ok(actions)
    }

    pub fn enabled(&self) -> &[Term] {
        &self.enabled
    }

    /// Refuses a part of the model that a tool would get wrong, or that is too large.
    pub fn admit(&mut self, size: usize, overflows: bool) -> Result<()> {
        self.spend(size)?;
        if overflows { Err(overflow()) } else { Ok(()) }
    }

    /// Refuses a value where it is clear that an overflow inside it is there to stay. One whose own
    /// bounds are wide may yet be compared or divided, and so become part of a table.
    fn vet(&mut self, value: &Exact, span: Span) -> Result<()> {
        self.spend(value.size())?;
        let is_hopeless = |term: &Term| {
            let ends = [&term.bounds().low, &term.bounds().high];
            let is_long = ends.iter().any(|end| end.numerator().bit_len() > limits::NUMBER_BITS);
            term.overflows() && (term.fits() || is_long)
        };
        if value.terms().any(is_hopeless) { Err(overflow().at(span, "")) } else { Ok(()) }
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work <= MAX_WORK {
            Ok(())
        } else {
            Err(Diagnostic::new("the exported model would be too large"))
        }
    }

    fn bind(&mut self, slot: Slot, value: Exact) {
        if self.locals.len() <= slot {
            self.locals.resize(slot + 1, value.clone());
        }
        self.locals[slot] = value;
    }

    /// Where an entry of a variable is among the cells of `p`.
    fn place(&self, p: usize, variable: usize, entry: usize) -> usize {
        self.cells[p].partition_point(|cell| (cell.variable, cell.entry) < (variable, entry))
    }

    fn cell(&self, p: usize, variable: usize, entry: usize) -> Exact {
        let place = self.place(p, variable, entry);
        let cell = &self.cells[p][place];
        cell.value(match &self.moving {
            Some((mover, state)) if *mover == p => state[place].clone(),
            _ => cell.term.clone(),
        })
    }
}

fn overflow() -> Box<Diagnostic> {
    Diagnostic::new("this cannot be exported exactly")
        .note("it takes numbers past PRISM's 32-bit integers and doubles, and has too many cases for a table")
}
