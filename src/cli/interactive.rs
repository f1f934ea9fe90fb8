//! A person as the daemon.

use std::io::{self, BufRead, Write};

use restab_core::{Action, Algorithm, Daemon, Trace, Watch};
use restab_graph::Printable;
use restab_sim::{self as sim, Session};

use crate::{
    Batch, Error, Problem,
    built::with_algorithm,
    start::{token, tokens, unquoted},
    text,
};

const HELP: &str =
    "Type the processes to move, as in `0 2`, or with a rule, as in `0:pass`. `all` moves everyone.
An empty line lets chance pick. `undo` takes a step back, and `quit` ends.";

/// Plays until the input ends, and gives the run.
pub(super) fn play(problem: &Problem, batch: &Batch) -> Result<(Daemon, Trace), Error> {
    let built = problem.build()?;
    Ok((
        built.daemon,
        with_algorithm!(built, |algorithm| converse(algorithm, built.daemon, batch))?,
    ))
}

fn converse(algorithm: &impl Algorithm, daemon: Daemon, batch: &Batch) -> Result<Trace, Error> {
    batch.with_simulation(algorithm, daemon, &Watch::default(), |simulation| {
        let mut session = simulation.session(batch.first)?;
        let mut out = anstream::stdout();
        _ = writeln!(
            out,
            "You are the {daemon} daemon, and the seed is {}.\n{HELP}",
            batch.options.seed
        );
        let mut lines = io::stdin().lock().lines();
        let mut reply = Ok(());
        loop {
            _ = match reply {
                Ok(()) => {
                    write!(out, "\n{}> ", text::situation(algorithm, &session, &session.choices()?))
                }
                Err(cause) => write!(out, "{cause}\n> "),
            };
            _ = out.flush();
            let line = lines
                .next()
                .transpose()
                .map_err(|error| Error::Input(format!("cannot read the input: {error}")))?;
            reply = match line.as_deref().map(str::trim) {
                None | Some("quit" | "q") => break,
                Some("help" | "h" | "?") => Err(HELP.to_owned()),
                Some("undo" | "u") => session
                    .undo()?
                    .then_some(())
                    .ok_or_else(|| "there is no step to take back".to_owned()),
                Some(line) => step(algorithm, &mut session, line)?,
            };
        }
        _ = writeln!(out);
        Ok(session.recording().trace.clone())
    })
}

/// The inner error is a mistake that the person can correct.
fn step<A: Algorithm>(
    algorithm: &A,
    session: &mut Session<A>,
    line: &str,
) -> Result<Result<(), String>, Error> {
    let choices = session.choices()?;
    let moves = match line {
        "all" => choices.iter().map(|(p, actions)| choice(algorithm, *p, actions, None)).collect(),
        _ => typed(algorithm, &choices, line),
    };
    let moves = match moves {
        Ok(moves) => moves,
        Err(cause) => return Ok(Err(cause)),
    };
    match session.step(Some(moves).filter(|moves| !moves.is_empty())) {
        Err(sim::Error::Choice(cause)) => Ok(Err(cause)),
        other => Ok(Ok(other?)),
    }
}

fn typed<A: Algorithm>(
    algorithm: &A,
    choices: &[(usize, Vec<Action>)],
    line: &str,
) -> Result<Vec<(usize, Action)>, String> {
    let (network, mut moves) = (algorithm.network(), Vec::new());
    let mut words = tokens(line).peekable();
    while let Some(name) = words.next().map(unquoted) {
        let p = network.names().find(name, 0..network.nodes()).ok_or_else(|| {
            format!("`{}` is not a process; `help` says what to type", Printable::new(name))
        })?;
        let disabled = || format!("process {} is not enabled", network.name(p));
        let (_, actions) = choices.iter().find(|choice| choice.0 == p).ok_or_else(disabled)?;
        let rule = words.next_if_eq(&":").map(|_| unquoted(words.next().unwrap_or_default()));
        moves.push(choice(algorithm, p, actions, rule)?);
    }
    Ok(moves)
}

fn choice<A: Algorithm>(
    algorithm: &A,
    p: usize,
    actions: &[Action],
    rule: Option<&str>,
) -> Result<(usize, Action), String> {
    let named = actions
        .iter()
        .filter(|&&action| rule.is_none_or(|rule| algorithm.action_name(action) == rule));
    match named.collect::<Vec<_>>()[..] {
        [&action] => Ok((p, action)),
        _ => {
            let name = token(&algorithm.network().names().raw(p));
            let option = |&action| format!("{name}:{}", token(&algorithm.action_name(action)));
            Err(format!("choose one of {}", Vec::from_iter(actions.iter().map(option)).join(", ")))
        }
    }
}
