//! Scripts that complete the command in a shell.

use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use restab_core::{Cost, Daemon};
use restab_problem::Source;

pub(super) fn script(command: Command, shell: Shell) -> String {
    let mut script = Vec::new();
    let mut command = with_values(command, shell);
    clap_complete::generate(shell, &mut command, "restab", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The parser cannot list these values itself, since it takes others too.
fn with_values(command: Command, shell: Shell) -> Command {
    let offer = |argument: Arg| {
        let values: Vec<String> = match argument.get_id().as_str() {
            "daemon" | "daemons" => Daemon::names().map(str::to_owned).collect(),
            "cost" => [Cost::Steps, Cost::Moves, Cost::Rounds].map(|it| it.to_string()).into(),
            // Only the script for Bash goes on to files where no name fits.
            "algorithm" | "algorithms" if shell == Shell::Bash => {
                Source::all().map(|source| source.name().to_owned()).collect()
            }
            "algorithm" | "algorithms" | "graph" | "graphs" => {
                return argument.value_hint(ValueHint::FilePath);
            }
            _ => return argument,
        };
        argument.value_parser(values)
    };
    command.mut_args(offer).mut_subcommands(|command| with_values(command, shell))
}
