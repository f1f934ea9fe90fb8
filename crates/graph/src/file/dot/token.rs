//! The words of DOT, in both directions.

use std::{borrow::Cow, fmt};

use logos::{Lexer, Logos};

use crate::names::number;

#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}]+")]
#[logos(skip(r"(//|#)[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub(super) enum Token {
    #[token("strict", ignore(case))]
    Strict,
    #[token("graph", ignore(case))]
    Graph,
    #[token("digraph", ignore(case))]
    Digraph,
    #[token("subgraph", ignore(case))]
    Subgraph,
    #[token("node", ignore(case))]
    Node,
    #[token("edge", ignore(case))]
    Edge,
    #[regex(r"[a-zA-Z_[^\x00-\x7f\u{a0}\u{feff}“”]][a-zA-Z_0-9[^\x00-\x7f\u{a0}\u{feff}“”]]*")]
    #[regex(r"-?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", priority = 5)]
    Word,
    /// Graphviz warns about `1a` or `10.0.0.1`, and splits it into several nodes.
    #[regex(r"-?[0-9.]+[a-zA-Z_.][a-zA-Z_0-9.]*", priority = 1)]
    RunOn,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Quoted,
    #[token("<", html)]
    Html,
    #[token("--")]
    Line,
    #[token("->")]
    Arrow,
    #[regex(r"[{}\[\];,=:+]", |lexer| lexer.slice().as_bytes()[0])]
    Mark(u8),
}

/// Takes the rest of a string in angle brackets, which nest.
fn html(lexer: &mut Lexer<Token>) -> bool {
    let mut depth = 1usize;
    let end = lexer.remainder().bytes().position(|byte| {
        depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
        depth == 0
    });
    end.map(|end| lexer.bump(end + 1)).is_some()
}

/// The text between the quotes. A backslash escapes a quote or a line break, and otherwise stays.
///
/// Graphviz keeps both halves of `\\` until it draws them. Making one of them here is what lets any
/// name be written.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (kept, length) = match after.as_bytes() {
            [b'"' | b'\\', ..] => (&after[..1], 1),
            [b'\r', b'\n', ..] => ("", 2),
            [b'\n', ..] => ("", 1),
            _ => ("\\", 0),
        };
        plain.extend([before, kept]);
        rest = &after[length..];
    }
    (plain + rest).into()
}

/// Displays any text as one word of DOT.
pub(in crate::file) struct Id<'a>(pub Cow<'a, str>);

impl fmt::Display for Id<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match number(&self.0) {
            Some(_) => f.write_str(&self.0),
            None => write!(f, "\"{}\"", self.0.replace('\\', r"\\").replace('"', "\\\"")),
        }
    }
}
