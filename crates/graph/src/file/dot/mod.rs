//! The language of Graphviz.

mod token;

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use logos::{Lexer, Logos};

pub(super) use self::token::Id;
use self::token::{Token, Token::Mark, unescape};
use super::{
    Flaw, MAX_NESTING, Parsed,
    attributes::{Edge, Node},
    draft::Draft,
    quoted,
};
use crate::{Error, MAX_EDGES};

pub(super) fn begins(text: &str) -> bool {
    let mut tokens = Token::lexer(text).skip_while(|token| *token == Ok(Token::Strict));
    matches!(tokens.next(), Some(Ok(Token::Graph | Token::Digraph)))
        && tokens.take(2).any(|token| token == Ok(Mark(b'{')))
}

/// The encoding that the text declares, if it is DOT.
pub(super) fn charset(text: &str) -> Option<String> {
    if !begins(text) || !text.contains("charset") {
        return None;
    }
    let mut words = Token::lexer(text).spanned().map(|(_, span)| text[span].trim_matches('"'));
    let mut before = ["", ""];
    let label = words.find(|word| {
        let follows = before == ["charset", "="];
        before = [before[1], word];
        follows
    })?;
    // Graphviz has names of its own, such as `latin-1` and `ISO8859-1`.
    Some(label.to_ascii_lowercase().replace("latin-", "latin").replace("big-", "big"))
}

pub(super) fn read(text: &str) -> Parsed<Vec<Draft>> {
    let mut parser = Parser::new(text)?;
    let mut drafts = Vec::new();
    while parser.token.is_some() {
        drafts.push(parser.graph()?);
        parser.take(Mark(b';'))?;
    }
    Ok(drafts)
}

struct Parser<'a> {
    lexer: Lexer<'a, Token>,
    token: Option<Token>,
    /// Of all the graphs so far, since a short text can make many.
    edges: usize,
    graph: Graph<'a>,
}

#[derive(Default)]
struct Graph<'a> {
    draft: Draft,
    directed: bool,
    root: Option<(Cow<'a, str>, usize)>,
    /// Each mention of a node in a subgraph.
    mentions: Vec<u32>,
    /// The graph itself is the first.
    subgraphs: Vec<Subgraph>,
    /// A subgraph can be opened again, by its name, in the same parent.
    named: HashMap<(usize, Cow<'a, str>), usize>,
}

#[derive(Default)]
struct Subgraph {
    /// Those that it sets itself.
    defaults: Defaults,
    members: BTreeSet<u32>,
    /// Mentions that are not among the members yet. Only an edge needs them there.
    pending: Vec<Range<usize>>,
}

#[derive(Clone, Default)]
struct Defaults {
    node: Node,
    edge: Edge,
}

impl Defaults {
    fn or(&self, outer: &Self) -> Self {
        Self { node: self.node.or(&outer.node), edge: self.edge.or(&outer.edge) }
    }
}

/// Where a statement stands.
struct Scope {
    subgraph: usize,
    depth: usize,
    defaults: Defaults,
}

/// What stands on one side of an edge.
enum Side {
    Nodes(BTreeSet<u32>),
    Subgraph(usize),
}

/// A name, a value, and where they stand.
type Attribute<'a> = (Cow<'a, str>, Cow<'a, str>, usize);

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Parsed<Self> {
        let mut parser =
            Self { lexer: Token::lexer(text), token: None, edges: 0, graph: Graph::default() };
        parser.advance().map(|()| parser)
    }

    fn at(&self) -> usize {
        self.lexer.span().start
    }

    fn advance(&mut self) -> Parsed<()> {
        let token = self.lexer.next();
        let rest = &self.lexer.source()[self.at()..];
        let cause = match token {
            Some(Ok(Token::RunOn)) => format!("{} needs quotes", quoted(self.lexer.slice())),
            Some(Err(())) if rest.starts_with(['"', '<']) => "this string never ends".to_owned(),
            Some(Err(())) if rest.starts_with("/*") => "this comment never ends".to_owned(),
            Some(Err(())) => format!(
                "unexpected {}; a name that has it goes in plain double quotes",
                quoted(&rest[..rest.ceil_char_boundary(1)])
            ),
            _ => {
                self.token = token.and_then(Result::ok);
                return Ok(());
            }
        };
        Err(Flaw::at(self.at(), cause))
    }

    fn take(&mut self, token: Token) -> Parsed<bool> {
        if self.token == Some(token) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(Flaw::expected(self.at(), what, self.lexer.slice()))
    }

    fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.take(Mark(mark))? { Ok(()) } else { self.expected(&format!("`{}`", mark as char)) }
    }

    fn piece(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        let slice = self.lexer.slice();
        let text = match self.token {
            Some(Token::Word) => slice.into(),
            Some(Token::Quoted) => unescape(&slice[1..slice.len() - 1]),
            Some(Token::Html) => slice[1..slice.len() - 1].into(),
            _ => return Ok(None),
        };
        self.advance().map(|()| Some(text))
    }

    fn word(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        let Some(mut text) = self.piece()? else { return self.expected(what) };
        while self.take(Mark(b'+'))? {
            let Some(more) = self.piece()? else { return self.expected("a string") };
            text.to_mut().push_str(&more);
        }
        Ok(text)
    }

    /// The name of a graph or a subgraph, if it has one, and the brace.
    fn opening(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        let name = (self.token != Some(Mark(b'{'))).then(|| self.word("`{`")).transpose()?;
        self.expect(b'{').map(|()| name)
    }

    fn graph(&mut self) -> Parsed<Draft> {
        let is_strict = self.take(Token::Strict)?;
        self.graph.directed = self.take(Token::Digraph)?;
        if !self.graph.directed && !self.take(Token::Graph)? {
            return self.expected("`graph` or `digraph`");
        }
        // In a strict graph, to repeat an edge is to change it.
        self.graph.draft.last_weight_counts = is_strict && !self.graph.directed;
        self.opening()?;
        self.graph.subgraphs.push(Subgraph::default());
        self.statements(Scope { subgraph: 0, depth: 0, defaults: Defaults::default() })?;
        let Graph { mut draft, root, .. } = std::mem::take(&mut self.graph);
        if let Some((key, at)) = root {
            draft.mark_root(&key, at)?;
        }
        Ok(draft)
    }

    fn statements(&mut self, mut scope: Scope) -> Parsed<()> {
        while !self.take(Mark(b'}'))? {
            let mut set = Defaults::default();
            if self.take(Token::Graph)? {
                self.required_attributes()?.into_iter().for_each(|own| self.set(&scope, own));
            } else if self.take(Token::Node)? {
                set.node = self.required_attributes().and_then(|list| self.node(&list))?;
            } else if self.take(Token::Edge)? {
                set.edge = edge(&self.required_attributes()?)?;
            } else if !self.take(Mark(b';'))? {
                self.chain(&scope)?;
                continue;
            }
            let own = &mut self.graph.subgraphs[scope.subgraph].defaults;
            *own = set.or(own);
            scope.defaults = set.or(&scope.defaults);
        }
        Ok(())
    }

    /// Takes an attribute of the graph.
    fn set(&mut self, scope: &Scope, (name, value, at): Attribute<'a>) {
        if name == "root" && scope.depth == 0 {
            self.graph.root = (!value.is_empty()).then_some((value, at));
        }
    }

    fn required_attributes(&mut self) -> Parsed<Vec<Attribute<'a>>> {
        if self.token == Some(Mark(b'[')) { self.attributes() } else { self.expected("`[`") }
    }

    fn attributes(&mut self) -> Parsed<Vec<Attribute<'a>>> {
        let mut list = Vec::new();
        while self.take(Mark(b'['))? {
            while !self.take(Mark(b']'))? {
                let at = self.at();
                let name = self.word("an attribute or `]`")?;
                self.expect(b'=')?;
                list.push((name, self.word("a value")?, at));
                _ = self.take(Mark(b','))? || self.take(Mark(b';'))?;
            }
        }
        Ok(list)
    }

    fn node(&mut self, attributes: &[Attribute]) -> Parsed<Node> {
        let mut node = Node::default();
        let draft = &mut self.graph.draft;
        for (name, value, at) in attributes {
            match &**name {
                // A label is for drawing, and the node has a name already.
                "label" | "name" => {}
                "id" if value.parse::<i64>().is_ok() => node.set("pid", value, *at)?,
                "id" => draft.note("an `id` that is not a whole number is ignored"),
                "algo" => draft.note("`algo` is ignored; `root=true` on a node makes it the root"),
                _ => node.set(name, value, *at)?,
            }
        }
        Ok(node)
    }

    /// A statement about nodes, a subgraph, a chain of edges, or `name = value`.
    fn chain(&mut self, scope: &Scope) -> Parsed<()> {
        let at = self.at();
        let first = if matches!(self.token, Some(Token::Subgraph | Mark(b'{'))) {
            self.side(scope)?
        } else {
            let word = self.word("a statement or `}`")?;
            if self.take(Mark(b'='))? {
                return self.word("a value").map(|value| self.set(scope, (word, value, at)));
            }
            self.nodes(scope, word)?
        };
        let mut sides = vec![first];
        while let Some(token @ (Token::Line | Token::Arrow)) = self.token {
            match (self.graph.directed, token) {
                (true, Token::Line) => return self.expected("`->` in a `digraph`"),
                (false, Token::Arrow) => return self.expected("`--` in a `graph`"),
                _ => self.advance()?,
            }
            sides.push(self.side(scope)?);
        }
        let attributes = self.attributes()?;
        if let [Side::Nodes(nodes)] = &sides[..] {
            let node = self.node(&attributes)?;
            nodes.iter().for_each(|&p| self.graph.draft.describe(p, &node, at));
            return Ok(());
        }
        let edge = edge(&attributes)?.or(&scope.defaults.edge);
        sides.windows(2).try_for_each(|pair| self.join(pair, &edge, at))
    }

    fn side(&mut self, scope: &Scope) -> Parsed<Side> {
        let at = self.at();
        if !self.take(Token::Subgraph)? && self.token != Some(Mark(b'{')) {
            return self.word("a node").and_then(|key| self.nodes(scope, key));
        }
        if scope.depth == MAX_NESTING {
            return Err(Flaw::too_deep(at));
        }
        let name = self.opening()?;
        let Graph { subgraphs, named, mentions, .. } = &mut self.graph;
        let fresh = subgraphs.len();
        let first = mentions.len();
        let subgraph =
            name.map_or(fresh, |name| *named.entry((scope.subgraph, name)).or_insert(fresh));
        subgraphs.resize_with(fresh.max(subgraph + 1), Subgraph::default);
        let defaults = subgraphs[subgraph].defaults.or(&scope.defaults);
        self.statements(Scope { subgraph, depth: scope.depth + 1, defaults })?;
        self.graph.subgraphs[subgraph].pending.push(first..self.graph.mentions.len());
        Ok(Side::Subgraph(subgraph))
    }

    /// The rest of a list such as `a:port:n, b`.
    fn nodes(&mut self, scope: &Scope, mut key: Cow<'a, str>) -> Parsed<Side> {
        let mut nodes = BTreeSet::new();
        loop {
            let at = self.at();
            let Graph { draft, mentions, .. } = &mut self.graph;
            let known = draft.keys.all.len();
            let p = draft.keys.node(&key)?;
            if p as usize == known {
                draft.describe(p, &scope.defaults.node, at);
            }
            nodes.insert(p);
            mentions.extend((scope.depth > 0).then_some(p));
            while self.take(Mark(b':'))? {
                if self.word("a port")?.parse::<u64>().is_ok() {
                    self.graph.draft.note(
                        "a port after `:` is only for drawing; \
                         `sourceport` and `targetport` on an edge number its ports",
                    );
                }
            }
            if !self.take(Mark(b','))? {
                return Ok(Side::Nodes(nodes));
            }
            key = self.word("a node")?;
        }
    }

    /// Joins each node on one side to each on the other.
    fn join(&mut self, sides: &[Side], edge: &Edge, at: usize) -> Parsed<()> {
        let Graph { draft, directed, mentions, subgraphs, .. } = &mut self.graph;
        for side in sides {
            let Side::Subgraph(subgraph) = side else { continue };
            let Subgraph { members, pending, .. } = &mut subgraphs[*subgraph];
            members.extend(pending.drain(..).flat_map(|range| &mentions[range]));
        }
        let [sources, targets] = [&sides[0], &sides[1]].map(|side| match side {
            Side::Nodes(nodes) => nodes,
            Side::Subgraph(subgraph) => &subgraphs[*subgraph].members,
        });
        self.edges += sources.len() * targets.len();
        if self.edges > MAX_EDGES {
            return Err(Error::TooLarge.into());
        }
        let sources = sources.iter().take_while(|_| !targets.is_empty());
        let mut pairs = sources.flat_map(|&p| targets.iter().map(move |&q| [p, q]));
        pairs.try_for_each(|ends| draft.join(ends, *directed, edge, at))
    }
}

fn edge(attributes: &[Attribute]) -> Parsed<Edge> {
    let mut edge = Edge::default();
    attributes.iter().try_for_each(|(name, value, at)| edge.set(name, value, *at))?;
    Ok(edge)
}
