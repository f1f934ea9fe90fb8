use super::{STRONG, check::interval, counted, counterexample, run, styled, subject};
use crate::{Answer, Replayed};

pub(crate) fn replay(Answer { setting, result }: &Answer<Replayed>) -> String {
    let headline =
        format!("This is valid for {} under the {} daemon.", subject(setting), result.daemon);
    let names = &setting.names;
    let mut parts = vec![styled(STRONG, &headline) + "\n"];
    if let Some(recording) = &result.run {
        let steps = counted(recording.trace.steps.len() as u64, "step");
        let place =
            result.at_target.map_or("in or near", |inside| if inside { "in" } else { "outside" });
        let trace = run::trace(names, &recording.trace, &recording.round_ends, true);
        parts.push(format!("A run of {steps}, which ends {place} the target:\n\n{trace}"));
    }
    parts.extend(result.counterexamples.iter().map(|found| counterexample(names, found)));
    if let Some(witness) = &result.witness {
        let start = run::configuration(&result.variables, &witness.start);
        parts.push(format!(
            "A worst-case daemon from {start}.\nThe checker's value for it, in {}, was {}.\n",
            witness.cost,
            interval(&witness.worst)
        ));
        parts.push(match witness.decisions.is_empty() {
            true => "It never has a choice to make.\n".to_owned(),
            false => run::strategy(names, &result.variables, &witness.decisions),
        });
    }
    parts.join("\n")
}
