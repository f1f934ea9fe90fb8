//! The Graph Modelling Language: nested lists of keys and values.

use std::borrow::Cow;

use html_escape::decode_html_entities;
use logos::{Lexer, Logos};

use super::{
    Flaw, MAX_NESTING, Parsed,
    attributes::{Edge, Node, truth},
    draft::{Draft, Drawn},
    quoted,
};

#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
enum Token {
    #[regex(r#"[^\s\[\]"\#][^\s\[\]"]*"#)]
    Word,
    #[regex(r#""[^"]*""#)]
    Quoted,
    #[token("[")]
    Open,
    #[token("]")]
    Close,
}

/// A few keys such as `Creator` may come before the graph.
pub(super) fn begins(text: &str) -> bool {
    let tokens: Vec<_> = Token::lexer(text).spanned().take(20).collect();
    tokens
        .windows(2)
        .any(|pair| &text[pair[0].1.clone()] == "graph" && pair[1].0 == Ok(Token::Open))
}

pub(super) fn read(text: &str) -> Parsed<Vec<Draft>> {
    let mut parser = Parser { lexer: Token::lexer(text), depth: 0 };
    let mut drafts = Vec::new();
    while let Some(entry) = parser.entry()? {
        match entry {
            Entry { key: "graph", value: None, .. } => drafts.push(parser.graph()?),
            other => parser.skip(&other)?,
        }
    }
    Ok(drafts)
}

struct Parser<'a> {
    lexer: Lexer<'a, Token>,
    depth: usize,
}

struct Entry<'a> {
    key: &'a str,
    /// Without one, a list has just been opened.
    value: Option<Cow<'a, str>>,
    at: usize,
}

impl<'a> Parser<'a> {
    fn token(&mut self) -> Parsed<Option<Token>> {
        let token = self.lexer.next().transpose();
        token.map_err(|()| Flaw::at(self.lexer.span().start, "this string never ends"))
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(Flaw::expected(self.lexer.span().start, what, self.lexer.slice()))
    }

    /// The next entry of the current list, or none at its end.
    fn entry(&mut self) -> Parsed<Option<Entry<'a>>> {
        let token = self.token()?;
        let key = self.lexer.slice();
        let at = self.lexer.span().start;
        match (token, self.depth) {
            (Some(Token::Word), _) if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => {}
            (None, 0) => return Ok(None),
            (Some(Token::Close), 1..) => {
                self.depth -= 1;
                return Ok(None);
            }
            (_, 0) => return self.expected("a key such as `graph`"),
            _ => return self.expected("a key or `]`"),
        }
        let value = match (self.token()?, self.lexer.slice()) {
            // A number that stands for a node is the same however it is written.
            (Some(Token::Word), word)
                if ["id", "source", "target", "root"].contains(&key)
                    && word.starts_with(['+', '-', '0'])
                    && let Ok(number) = word.parse::<i128>() =>
            {
                Some(number.to_string().into())
            }
            (Some(Token::Word), word) => Some(word.into()),
            (Some(Token::Quoted), text) => Some(decode_html_entities(&text[1..text.len() - 1])),
            (Some(Token::Open), _) if self.depth == MAX_NESTING => return Err(Flaw::too_deep(at)),
            (Some(Token::Open), _) => None,
            _ => return self.expected(&format!("a value for {}", quoted(key))),
        };
        self.depth += usize::from(value.is_none());
        Ok(Some(Entry { key, value, at }))
    }

    fn skip(&mut self, entry: &Entry) -> Parsed<()> {
        let depth = self.depth;
        while entry.value.is_none() && self.depth >= depth {
            self.entry()?;
        }
        Ok(())
    }

    /// Reads the rest of a node or an edge. Gives the values of `required`, and passes on the others.
    fn record<const N: usize>(
        &mut self,
        Entry { key: kind, at: start, .. }: Entry,
        required: [&str; N],
        mut other: impl FnMut(&str, &str, usize) -> Parsed<()>,
    ) -> Parsed<[Cow<'a, str>; N]> {
        let mut values = [const { None }; N];
        while let Some(entry) = self.entry()? {
            self.skip(&entry)?;
            let Entry { key, value: Some(value), at } = entry else { continue };
            match required.iter().position(|name| *name == key) {
                Some(index) if values[index].is_some() => {
                    return Err(Flaw::at(at, format!("this {kind} has a second `{key}`")));
                }
                Some(index) => values[index] = Some(value),
                None => other(key, &value, at)?,
            }
        }
        match values.iter().position(Option::is_none) {
            Some(index) => {
                Err(Flaw::at(start, format!("this {kind} has no `{}`", required[index])))
            }
            None => Ok(values.map(Option::unwrap_or_default)),
        }
    }

    fn graph(&mut self) -> Parsed<Draft> {
        let mut draft = Draft::default();
        let mut directed = false;
        let mut root = None;
        let mut nodes = Vec::new();
        // An edge may come before its nodes.
        let mut edges = Vec::new();
        while let Some(entry) = self.entry()? {
            let at = entry.at;
            match (entry.key, &entry.value) {
                ("node", None) => {
                    let mut node = Node::default();
                    let mut is_box = false;
                    let [key] = self.record(entry, ["id"], |name, value, at| {
                        is_box |= name == "isGroup" && value == "1";
                        node.set(name, value, at)
                    })?;
                    nodes.push(Drawn { key, node, is_box, at });
                }
                ("edge", None) => {
                    let mut edge = Edge::default();
                    // Gephi and older files call the weight `value`.
                    let mut valued = Edge::default();
                    let ends = self.record(entry, ["source", "target"], |name, value, at| {
                        match name == "value" && value.trim().parse::<f64>().is_ok() {
                            true => valued.set("weight", value, at),
                            false => edge.set(name, value, at),
                        }
                    })?;
                    edges.push((ends, edge.or(&valued), at));
                }
                ("node" | "edge", Some(_)) => return self.expected("`[`"),
                ("directed", Some(value)) => directed = truth("directed", value, at)?,
                ("root", Some(_)) => root = entry.value.map(|key| (key, at)),
                _ => self.skip(&entry)?,
            }
        }
        draft.declare_drawn(&nodes, edges.iter().flat_map(|edge| &edge.0).map(|end| &**end))?;
        for ([source, target], edge, at) in edges {
            draft.join_declared([&source, &target], directed, &edge, at)?;
        }
        root.iter().try_for_each(|(key, at)| draft.mark_root(key, *at))?;
        Ok(draft)
    }
}
