use logos::Logos;

use crate::diagnostic::Span;

/// Only the words that could open an expression, or hide a missing one, are reserved.
/// The parser recognizes the other keywords by their place.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"\s+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub(super) enum Kind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""[^"\n]*""#)]
    Text,
    #[token("and")]
    #[token("or")]
    #[token("not")]
    #[token("if")]
    #[token("then")]
    #[token("else")]
    #[token("true")]
    #[token("false")]
    #[token("none")]
    #[token("random")]
    Reserved,
    #[regex(r"[-+*/%(){}\[\].,:;|?=<>]|//|\.\.|:=|->|[=!<>]=|&&|\|\|")]
    Punctuation,
    Unknown,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// The last token is always the end, which stands right after the one before it.
pub(super) fn tokens(source: u32, text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<_> = Kind::lexer(text)
        .spanned()
        .map(|(kind, range)| {
            let first = text[range.start..].chars().next().map_or(0, char::len_utf8);
            let range = if kind.is_ok() { range } else { range.start..range.start + first };
            let span = Span { source, start: range.start as u32, end: range.end as u32 };
            Token { kind: kind.unwrap_or(Kind::Unknown), text: &text[range], span }
        })
        .collect();
    let end = tokens.last().map_or(0, |token| token.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { source, start: end, end } });
    tokens
}

/// What somebody who wrote this token, in the notation of a paper or another language, needs.
pub(super) fn advice(token: &str) -> Option<&'static str> {
    Some(match token {
        "&&" | "&" | "∧" => "write `and`",
        "||" | "∨" => "write `or`",
        "!" | "¬" | "~" => "write `not`",
        "≠" => "write `!=`",
        "≤" => "write `<=`",
        "≥" => "write `>=`",
        "→" | "⟶" => "write `->`",
        "←" | "≔" => "write `:=`",
        "∈" => "write `in`",
        "−" | "–" | "—" => "write a plain `-`",
        "×" | "·" => "write `*`",
        "mod" => "write `%`",
        "//" | "/" => "a comment starts with `#`",
        "[" | "]" => "a range is written `lo..hi`, and a set `{a, b}`",
        "\"" | "“" | "”" | "'" | "‘" | "’" => {
            "a message stands on one line, between two plain `\"`"
        }
        _ => return None,
    })
}
