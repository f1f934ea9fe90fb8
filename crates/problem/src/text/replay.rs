use super::{Block, check::interval, counted, counterexample, join, run, subject};
use crate::{Answer, Replayed};

pub fn replay(answer @ Answer { setting, result }: &Answer<Replayed>) -> String {
    let names = &setting.names;
    let mut parts = vec![headline(answer)];
    if let Some((recording, ending)) = result.run.as_ref().zip(ending(result)) {
        let trace = run::trace(names, &recording.trace, &recording.round_ends, true);
        parts.extend([Block::Paragraph(ending + ":"), Block::Lines(trace)]);
    }
    let shown = |found| Block::Lines(counterexample(names, found));
    parts.extend(result.counterexamples.iter().map(shown));
    join(parts.into_iter().chain(witness(answer)))
}

pub fn headline(Answer { setting, result }: &Answer<Replayed>) -> Block {
    let subject = subject(setting);
    Block::Headline(format!("This is valid for {subject} under the {} daemon.", result.daemon))
}

/// Of the run, if there is one.
pub fn ending(result: &Replayed) -> Option<String> {
    let steps = counted(result.run.as_ref()?.trace.steps.len() as u64, "step");
    let place =
        result.at_target.map_or("in or near", |inside| if inside { "in" } else { "outside" });
    Some(format!("A run of {steps}, which ends {place} the target"))
}

pub fn witness(Answer { setting, result }: &Answer<Replayed>) -> Vec<Block> {
    let Some(witness) = &result.witness else { return Vec::new() };
    let start = run::configuration(&result.variables, &witness.start);
    let value = format!(
        "A worst-case daemon from {start}.\nThe checker's value for it, in {}, was {}.",
        witness.cost,
        interval(&witness.worst)
    );
    let decisions = match witness.decisions.is_empty() {
        true => Block::Paragraph("It never has a choice to make.".to_owned()),
        false => Block::Lines(run::strategy(&setting.names, &result.variables, &witness.decisions)),
    };
    vec![Block::Paragraph(value), decisions]
}
