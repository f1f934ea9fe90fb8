//! An instance as a model in the language of PRISM, which Storm reads too.
//!
//! Each process is a module whose commands are the rules, evaluated symbolically. So the other tool
//! shares nothing with restab's engines but the parser and the types.

mod cells;
mod daemon;
mod model;
mod print;
mod symbolic;
mod term;

use restab_core::{Cost, Daemon, Target};

use self::{
    daemon::Encoding,
    model::{Command, Model, Module, Update},
    symbolic::{Action, Branch, Symbolic},
    term::Term,
};
use crate::{
    Error, Instance,
    diagnostic::{Diagnostic, Result},
    instance::Machine,
};

const MAX_PROCESSES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prism {
    pub model: String,
    /// The worst expected cost over the initial states.
    pub property: String,
}

impl Instance {
    pub fn prism(&self, daemon: Daemon, cost: Cost) -> std::result::Result<Prism, Error> {
        let model = model(&self.machine, daemon, cost)
            .map_err(|error| Error::new(&self.machine.sources, vec![*error]))?;
        Ok(Prism { model: model.to_string(), property: model.property() })
    }
}

fn model(machine: &Machine, daemon: Daemon, cost: Cost) -> Result<Model> {
    let program = &machine.program;
    let n = machine.network.nodes();
    if n > MAX_PROCESSES {
        return Err(Diagnostic::new(format!("an export has at most {MAX_PROCESSES} processes")));
    }
    if program.stable && matches!(daemon, Daemon::Bounded(1..)) {
        let cause = format!("what is stable under the {daemon} daemon depends on the past");
        return Err(Diagnostic::new(cause).help("choose another with --daemon"));
    }
    let encoding = Encoding::new(&machine.network, daemon, cost)?;
    let cells: Vec<_> = (0..n).map(|p| cells::cells(machine, p)).collect::<Result<_>>()?;
    let mut symbolic = Symbolic::new(machine, &cells);
    let actions = symbolic.actions()?;
    let enabled = symbolic.enabled().to_vec();
    let target = symbolic.test(&program.target)?.named("reached".into());
    let is_running =
        if program.kind == Target::Goal { target.clone().not() } else { Term::bool(true) };
    let mut initial: Vec<_> =
        program.initial.iter().map(|expr| symbolic.test(expr)).collect::<Result<_>>()?;

    let mut modules = Vec::new();
    for (p, (cells, mut actions)) in cells.iter().zip(actions).enumerate() {
        if daemon.is_random() && actions.len() > 1 {
            actions = vec![mixed(actions, enabled[p].clone())];
        }
        let update = |Branch { probability, state }| {
            let writes = cells.iter().map(|cell| cell.term.clone()).zip(state);
            Update { probability, writes: writes.filter(|(old, new)| old != new).collect() }
        };
        let mut commands = Vec::new();
        for Action { name, guard, branches } in actions {
            let command = Command {
                labels: encoding.moving(p),
                guard: Term::all([is_running.clone(), guard]),
                updates: branches.into_iter().map(update).collect(),
                comment: Some(name),
            };
            symbolic.admit(command.size(), command.overflows())?;
            commands.push(command);
        }
        commands.extend(encoding.resting(p, &enabled[p]));
        let variables =
            cells.iter().filter(|cell| cell.is_variable()).map(|cell| cell.term.clone());
        modules.push(Module {
            name: format!("process{p}"),
            variables: variables.collect(),
            commands,
        });
        initial.extend(cells.iter().map(|cell| cell.is_valid()));
    }

    let monitor = encoding.monitor(&enabled);
    let rewards = encoding.rewards(&enabled, &monitor.is_fresh);
    initial.push(monitor.initial);
    modules.extend(monitor.module);
    // Storm finds no initial state in a model without variables.
    if modules.iter().all(|module| module.variables.is_empty()) {
        let unused = Term::flag("unused".into());
        initial.push(unused.clone().not());
        modules[0].variables.push(unused);
    }
    let formulas = enabled.into_iter().chain([target.clone(), monitor.is_fresh]).collect();
    let initial = Term::all(initial);
    symbolic.admit(initial.plain_size(), initial.overflows() || target.overflows())?;
    Ok(Model {
        is_random: daemon.is_random(),
        symbols: program.symbols.clone(),
        formulas,
        modules,
        initial,
        target,
        is_stable: program.stable,
        cost,
        rewards,
    })
}

/// A random daemon picks the process first and then the rule, so its rules are one command.
fn mixed(actions: Vec<Action>, guard: Term) -> Action {
    let count = Term::sum(actions.iter().map(|action| action.guard.clone().indicator()));
    let each = Term::int(1).ratio(Term::max([count, Term::int(1)]));
    let share = |Action { guard, branches, .. }| {
        let weight = guard.choose(each.clone(), Term::int(0));
        branches.into_iter().map(move |branch: Branch| branch.weighted(&weight))
    };
    Action {
        name: "any rule".to_owned(),
        guard,
        branches: actions.into_iter().flat_map(share).collect(),
    }
}
