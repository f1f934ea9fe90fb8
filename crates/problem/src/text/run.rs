//! Configurations and runs, with a column for each process.

use restab_core::{Decision, Move, Trace, Valuation, Value, text};
use restab_graph::Names;

use super::{counted, table};
use crate::start::token;

/// Of a longer run, only the ends are shown.
const MOST_ROWS: usize = 60;

/// With more processes, a step shows only the states that it wrote.
const MOST_COLUMNS: usize = 24;

/// `x=[0,1,0] y=[A,B,A]`.
pub fn configuration(variables: &[String], states: &[Valuation]) -> String {
    let list = |(index, name): (usize, &String)| {
        let values: Vec<_> = states.iter().map(|state| value(&state[index])).collect();
        format!("{name}=[{}]", values.join(","))
    };
    variables.iter().enumerate().map(list).collect::<Vec<_>>().join(" ")
}

/// A row that says whose values a configuration lists, unless that goes without saying.
pub(super) fn order(names: &Names, processes: usize) -> Option<Vec<String>> {
    let listed = || Vec::from_iter((0..processes).map(|p| token(&names.raw(p)))).join(",");
    (!names.are_numbers()).then(|| vec!["processes".to_owned(), format!("[{}]", listed())])
}

/// As `--init` takes it.
pub(super) fn value(value: &Value) -> String {
    value.as_str().map_or_else(|| text(value), token)
}

fn cell(state: &Valuation) -> String {
    state.iter().map(value).collect::<Vec<_>>().join(",")
}

fn row(first: String, states: &[Valuation], last: String) -> Vec<String> {
    [first].into_iter().chain(states.iter().map(cell)).chain([last]).collect()
}

fn header(
    first: &str,
    variables: &[String],
    names: &Names,
    processes: usize,
    last: &str,
) -> Vec<String> {
    let columns = (0..processes).map(|p| format!("{}[{}]", variables.join(","), names.get(p)));
    [first.to_owned()].into_iter().chain(columns).chain([last.to_owned()]).collect()
}

fn moves<'a>(names: &Names, moves: impl Iterator<Item = (usize, &'a String)>) -> String {
    moves.map(|(p, rule)| format!("{}: {rule}", names.get(p))).collect::<Vec<_>>().join(", ")
}

/// One row for each step, with the moves that it made. Unless `whole`, a long run is cut short.
pub(super) fn trace(names: &Names, trace: &Trace, round_ends: &[usize], whole: bool) -> String {
    let hidden = if whole {
        0..0
    } else {
        MOST_ROWS / 2..(trace.steps.len() + 1).saturating_sub(MOST_ROWS / 2)
    };
    let wide = trace.start.len() > MOST_COLUMNS;
    let mut states = trace.start.clone();
    let mut rows = match wide {
        true => order(names, states.len())
            .into_iter()
            .chain([vec!["start".to_owned(), configuration(&trace.variables, &states)]])
            .collect(),
        false => vec![
            header("step", &trace.variables, names, states.len(), "after"),
            row("0".into(), &states, String::new()),
        ],
    };
    let mut rounds = (1..).zip(round_ends).peekable();
    for (step, made) in (1..).zip(&trace.steps) {
        made.iter().for_each(|Move { process, to, .. }| states[*process].clone_from(to));
        let round = rounds
            .next_if(|round| *round.1 == step)
            .map(|round| format!("  (round {} ends)", round.0));
        let round = round.unwrap_or_default();
        if step == hidden.start && !hidden.is_empty() {
            rows.push(vec![format!(
                "... {}, which --json lists",
                counted(hidden.len() as u64, "more step")
            )]);
        } else if wide && !hidden.contains(&step) {
            let described: Vec<_> =
                made.iter().map(|m| format!("{} -> {}", m.rule, cell(&m.to))).collect();
            rows.push(vec![
                step.to_string(),
                moves(names, made.iter().map(|m| m.process).zip(&described)) + &round,
            ]);
        } else if !hidden.contains(&step) {
            rows.push(row(
                step.to_string(),
                &states,
                moves(names, made.iter().map(|m| (m.process, &m.rule))) + &round,
            ));
        }
    }
    table(&rows)
}

pub(super) fn strategy(names: &Names, variables: &[String], decisions: &[Decision]) -> String {
    let shown = &decisions[..decisions.len().min(MOST_ROWS / 2)];
    let mut rows = vec![header("in", variables, names, shown[0].configuration.len(), "move")];
    for Decision { configuration, history, moves: chosen } in shown {
        let waited = history.waited.iter().map(|counts| format!("  (having waited {counts:?})"));
        let pending = history
            .pending
            .iter()
            .filter(|rest| !rest.is_empty())
            .map(|rest| format!("  (the round awaits {})", names.list(rest)));
        rows.push(row(
            String::new(),
            configuration,
            moves(names, chosen.iter().map(|(p, rule)| (*p, rule)))
                + &waited.chain(pending).collect::<String>(),
        ));
    }
    if shown.len() < decisions.len() {
        rows.push(vec![format!("... {} more, which --json lists", decisions.len() - shown.len())]);
    }
    table(&rows)
}
