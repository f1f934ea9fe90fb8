//! A person as the daemon.

use std::{
    io::{self, Write},
    sync::mpsc::{self, SyncSender},
    thread,
};

use restab_core::{Action, Algorithm, Daemon, Trace, Watch};
use restab_graph::Printable;
use restab_problem::{
    Batch, Error, Problem,
    limits::no_threads,
    start::{token, tokens, unquoted},
    text, with_algorithm,
};
use restab_sim::{self as sim, Session};

const HELP: &str =
    "Type the processes to move, as in `0 2`, or with a rule, as in `0:pass`. `all` moves everyone.
An empty line lets chance pick. `undo` takes a step back, and `quit` ends.";

/// A run, as far as it came.
pub(super) struct Played {
    pub daemon: Daemon,
    pub trace: Trace,
    /// An error ends the run, and takes nothing away from the steps before it.
    pub ending: Result<(), Error>,
}

/// A line that was typed, or `None` for the end.
type Typed = Option<io::Result<String>>;

/// Plays until the input ends or Ctrl-C is pressed.
pub(super) fn play(problem: &Problem, batch: &Batch) -> Result<Played, Error> {
    let built = problem.build()?;
    let daemon = built.daemon;
    with_algorithm!(built, |algorithm| {
        batch.with_simulation(algorithm, daemon, &Watch::default(), |simulation| {
            let mut session = simulation.session(batch.first)?;
            let lines = listen().map_err(no_threads)?;
            let mut out = anstream::stdout();
            let seed = batch.options.seed;
            _ = writeln!(out, "You are the {daemon} daemon, and the seed is {seed}.\n{HELP}");
            let ending = converse(algorithm, &mut session, lines);
            _ = writeln!(out);
            Ok(Played { daemon, trace: session.recording().trace.clone(), ending })
        })
    })
}

/// The lines of the input. They are read on another thread, so that a signal can end them.
fn listen() -> io::Result<impl Iterator<Item = io::Result<String>>> {
    let (sender, lines) = mpsc::sync_channel(0);
    end_on_signals(sender.clone())?;
    let typed = || io::stdin().lines().map(Some).chain([None]);
    thread::Builder::new().spawn(move || typed().try_for_each(|line| sender.send(line)))?;
    Ok(lines.into_iter().map_while(|line: Typed| line))
}

/// The first signal is a `quit`. A second one ends the process.
#[cfg(unix)]
fn end_on_signals(lines: SyncSender<Typed>) -> io::Result<()> {
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGTERM},
        iterator::Signals,
        low_level,
    };
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    thread::Builder::new().spawn(move || {
        for (earlier, signal) in signals.forever().enumerate() {
            if earlier > 0 || lines.send(None).is_err() {
                _ = low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn end_on_signals(_: SyncSender<Typed>) -> io::Result<()> {
    Ok(())
}

fn converse<A: Algorithm>(
    algorithm: &A,
    session: &mut Session<A>,
    mut lines: impl Iterator<Item = io::Result<String>>,
) -> Result<(), Error> {
    let mut out = anstream::stdout();
    let mut reply = Ok(());
    loop {
        _ = match reply {
            Ok(()) => {
                write!(out, "\n{}> ", text::situation(algorithm, session, &session.choices()?))
            }
            Err(cause) => write!(out, "{cause}\n> "),
        };
        _ = out.flush();
        let line = lines
            .next()
            .transpose()
            .map_err(|error| Error::Input(format!("cannot read the input: {error}")))?;
        reply = match line.as_deref().map(str::trim) {
            None | Some("quit" | "q") => return Ok(()),
            Some("help" | "h" | "?") => Err(HELP.to_owned()),
            Some("undo" | "u") => session
                .undo()?
                .then_some(())
                .ok_or_else(|| "there is no step to take back".to_owned()),
            Some(line) => step(algorithm, session, line)?,
        };
    }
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
    let network = algorithm.network();
    let mut moves = Vec::new();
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
