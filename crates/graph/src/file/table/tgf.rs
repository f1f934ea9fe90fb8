//! The Trivial Graph Format: nodes with their labels, a line `#`, and edges with theirs.

use super::{columns::is_number, rows::lines};
use crate::file::{
    Flaw, Parsed,
    attributes::{Edge, Node},
    draft::Draft,
};

pub(in crate::file) fn read(text: &str) -> Parsed<Draft> {
    let mut draft = Draft::default();
    let mut lines = lines(text);
    for (at, line) in lines.by_ref().take_while(|(_, line)| *line != "#") {
        let (key, label) = first_word(line);
        draft.declare(key, &Node { label: Some(label.into()), ..Node::default() }, at)?;
    }
    for (at, line) in lines {
        let (source, rest) = first_word(line);
        let (target, label) = first_word(rest);
        if target.is_empty() {
            return Err(Flaw::expected(at, "the ids of two nodes", line));
        }
        // The format has no other place for a weight.
        let mut edge = Edge::default();
        if is_number(label) {
            edge.set("weight", label, at)?;
        }
        draft.join_declared([source, target], false, &edge, at)?;
    }
    Ok(draft)
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}
