//! An instance as a model in the language of PRISM, which Storm reads too.
//!
//! Each process is a module whose commands are the rules, evaluated symbolically. So the other tool
//! shares nothing with restab's engines but the parser and the types.

mod daemon;
mod formula;
mod symbolic;

use restab_core::{Cost, Daemon, Target};

use self::{
    daemon::Encoding,
    formula::Formula,
    symbolic::{Branch, Symbolic},
};
use crate::{
    Error, Instance,
    diagnostic::{Diagnostic, Result},
    instance::Machine,
    layout::Values,
    value::{Arithmetic, Comparison, Value},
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
        export(&self.machine, daemon, cost)
            .map_err(|error| Error::new(&self.machine.sources, vec![*error]))
    }
}

fn export(machine: &Machine, daemon: Daemon, cost: Cost) -> Result<Prism> {
    let (program, n) = (&machine.program, machine.network.nodes());
    if n > MAX_PROCESSES {
        return Err(Diagnostic::new(format!("an export has at most {MAX_PROCESSES} processes")));
    }
    let encoding = Encoding::new(&machine.network, daemon, cost)?;
    let mut symbolic = Symbolic::new(machine);
    let operator = if daemon.is_random() { "R" } else { "Rmax" };
    let target = if program.stable { "(P>=1 [ G \"target\" ])" } else { "\"target\"" };
    let property = format!("filter(max, {operator}=? [ F {target} ], \"init\")");
    let mut lines = vec![format!("// The worst expected {cost}: {property}")];
    lines.extend(
        program
            .symbols
            .iter()
            .enumerate()
            .map(|(number, name)| format!("// {number} stands for {name}")),
    );
    lines.extend([
        String::new(),
        if daemon.is_random() { "dtmc" } else { "mdp" }.to_owned(),
        String::new(),
    ]);

    let actions: Vec<_> = (0..n).map(|p| symbolic.actions(p)).collect::<Result<_>>()?;
    for (p, own) in actions.iter().enumerate() {
        lines.push(format!(
            "formula enabled{p} = {};",
            Formula::any(own.iter().map(|action| action.guard.clone()))
        ));
    }
    lines.push(format!("formula reached = {};", symbolic.predicate(&program.target)?));
    let running = if program.kind == Target::Goal { "!reached & " } else { "" };
    let mut initial: Vec<_> =
        program.initial.iter().map(|expr| symbolic.predicate(expr)).collect::<Result<_>>()?;

    for (p, own) in actions.into_iter().enumerate() {
        lines.extend([String::new(), format!("module process{p}")]);
        let cells = symbolic.cells(p);
        let names: Vec<_> = cells.iter().map(|&cell| symbolic.name(cell, p)).collect();
        for (&(variable, _), name) in cells.iter().zip(&names) {
            let (declared, constraint) = declaration(machine, variable, p, name)?;
            lines.push(format!("  {name} : {declared};"));
            initial.push(constraint);
        }
        let mut commands: Vec<_> =
            own.into_iter().map(|action| (action.name, action.guard, action.branches)).collect();
        if daemon.is_random() && commands.len() > 1 {
            // The process comes first and then the rule, so its rules are one command.
            let count = Formula::sum(commands.iter().map(|command| command.1.clone().indicator()));
            let share = |(_, guard, branches): (_, Formula, Vec<Branch>)| {
                let weight = guard.choose(
                    Formula::int(1).apply(
                        Arithmetic::Divide,
                        count.clone().apply(Arithmetic::Max, Formula::int(1)),
                    ),
                    Formula::int(0),
                );
                branches.into_iter().map(move |branch| branch.weighted(&weight))
            };
            commands = vec![(
                "any rule".to_owned(),
                Formula::text(format!("enabled{p}")),
                commands.into_iter().flat_map(share).collect(),
            )];
        }
        for (name, guard, branches) in commands {
            let updates: Vec<_> = branches.iter().map(|branch| branch.update(&names)).collect();
            for label in encoding.moving(p) {
                lines.push(format!(
                    "  [{label}] {running}{guard} -> {}; // {name}",
                    updates.join(" + ")
                ));
                symbolic.spend(lines[lines.len() - 1].len())?;
            }
        }
        lines.extend(encoding.resting(p));
        lines.push("endmodule".to_owned());
    }
    lines.extend(encoding.module());
    initial.extend(encoding.initial());
    lines.extend([String::new(), format!("init {} endinit", Formula::all(initial))]);
    lines.extend(["label \"target\" = reached;".to_owned(), format!("rewards \"{cost}\"")]);
    lines.extend(encoding.rewards().into_iter().chain(["endrewards\n".to_owned()]));
    Ok(Prism { model: lines.join("\n"), property })
}

/// The type of a variable, and what rules out the gaps in it. A pointer is a node, or -1 for none.
fn declaration(
    machine: &Machine,
    variable: usize,
    p: usize,
    name: &str,
) -> Result<(String, Formula)> {
    let field = &machine.layout.fields[variable];
    if field.start.is_some() {
        return Err(Diagnostic::new(format!(
            "`{}` is unbounded, and a PRISM model is finite",
            field.name
        )));
    }
    let (decode, bits) =
        (|bits| field.decode(&machine.network, p, bits), field.bits(&machine.network, p));
    let size = bits.end - bits.start;
    let mut words: Vec<_> = match &field.values {
        Values::Bool => {
            let pinned =
                |bits| Formula::text(name).compare(Comparison::Equal, Formula::known(decode(bits)));
            return Ok(("bool".to_owned(), field.pin(p).map_or(Formula::bool(true), pinned)));
        }
        Values::Range { .. } => [bits.start, bits.end - 1].map(|bits| decode(bits).word()).into(),
        Values::Ids(ids) => bits.map(|bits| ids.scaled[bits as usize]).collect(),
        _ => bits.map(|bits| decode(bits).word()).collect(),
    };
    words.sort_unstable();
    let (low, high) = (words[0], words[words.len() - 1]);
    if i32::try_from(low).and(i32::try_from(high)).is_err() {
        return Err(Diagnostic::new(format!(
            "the range of `{}` is past PRISM's 32-bit integers",
            field.name
        )));
    }
    let is = |&word: &i64| {
        Formula::text(name).compare(Comparison::Equal, Formula::known(Value::Int(word)))
    };
    let gaps = high.abs_diff(low) + 1 > size;
    Ok((
        format!("[{low}..{high}]"),
        if gaps { Formula::any(words.iter().map(is)) } else { Formula::bool(true) },
    ))
}
