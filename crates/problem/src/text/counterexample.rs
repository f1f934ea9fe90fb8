use restab_core::{Counterexample, Failure, Trap};
use restab_graph::Names;

use super::{BAD, run, styled};

pub(super) fn counterexample(names: &Names, found: &Counterexample) -> String {
    let Story { title, sentence, schedule } = story(names, found);
    let run = run::trace(names, &found.trace, &[], false);
    format!("{} {sentence}\n\n{run}{schedule}", styled(BAD, &format!("{title}.")))
}

/// What a counterexample shows.
pub struct Story {
    pub title: &'static str,
    pub sentence: String,
    /// How the daemon keeps up a loop, if there is one.
    pub schedule: String,
}

pub fn story(names: &Names, Counterexample { failure, trace }: &Counterexample) -> Story {
    let steps = trace.steps.len();
    let this = if steps == 0 { "This start" } else { "The end of this run" };
    let mut schedule = String::new();
    let (title, sentence) = match failure {
        Failure::Invariant { invariant } => ("Invariant", format!("{this} breaks `{invariant}`.")),
        Failure::Ensures { ensures } => {
            ("Ensures", format!("{this} is in the target, but breaks `{ensures}`."))
        }
        Failure::Claim { claim, sure: true } => ("Claim", format!("This run breaks `{claim}`.")),
        Failure::Claim { claim, sure: false } => {
            ("Claim", format!("From this start, the worst expected cost breaks `{claim}`."))
        }
        Failure::Recurrence { recurs, loop_start: None, .. } => (
            "Recurs",
            format!(
                "{this} is legitimate, and no process is enabled, so none fires `{recurs}` again."
            ),
        ),
        Failure::Recurrence { recurs, process, loop_start: Some(loop_start), trap } => {
            let process = names.get(*process);
            schedule = staying(
                names,
                trap,
                &format!("away from `{recurs}` at process {process}"),
                &trace.variables,
            );
            (
                "Recurs",
                format!(
                    "Step {steps} is back at step {loop_start}, and process {process} does not fire `{recurs}` between them."
                ),
            )
        }
        Failure::Closure => {
            ("Closure", "The last step leaves the legitimate configurations.".to_owned())
        }
        Failure::Deadlock => {
            ("Deadlock", format!("{this} is outside the target, and no process is enabled."))
        }
        Failure::Divergence { loop_start, trap } => {
            schedule = staying(names, trap, "away from the target", &trace.variables);
            (
                "Divergence",
                format!(
                    "This run avoids the target, and step {steps} is back at step {loop_start}."
                ),
            )
        }
        Failure::Potential => (
            "Potential",
            "No outcome of the last step lowers the potential or reaches the target.".to_owned(),
        ),
        Failure::Exclusion => {
            ("Exclusion", format!("{this} is in the target, and has two critical processes."))
        }
        Failure::Starvation { process, loop_start: None, .. } => (
            "Starvation",
            format!(
                "{this} is legitimate, process {} is not critical, and no process is enabled.",
                names.get(*process)
            ),
        ),
        Failure::Starvation { process, loop_start: Some(loop_start), trap } => {
            let process = names.get(*process);
            schedule = staying(
                names,
                trap,
                &format!("away from a turn of process {process}"),
                &trace.variables,
            );
            (
                "Starvation",
                format!(
                    "Step {steps} is back at step {loop_start}, and process {process} is never critical between them."
                ),
            )
        }
    };
    Story { title, sentence, schedule }
}

fn staying(names: &Names, trap: &Trap, place: &str, variables: &[String]) -> String {
    match trap.strategy.as_deref() {
        _ if trap.sure => "\nThe daemon can repeat that for ever.\n".to_owned(),
        Some(strategy @ [_, ..]) => format!(
            "\nHowever the coins fall, this schedule stays {place}:\n\n{}",
            run::strategy(names, variables, strategy)
        ),
        _ => format!(
            "\nFrom there, with probability 1, some schedule of this daemon stays {place}.\n"
        ),
    }
}
