//! Networks in files. Each format has a reader that fills in a `Draft`, which becomes a network.

mod attributes;
mod dot;
mod draft;
mod gml;
mod graph6;
mod graphml;
mod keys;
mod list;
mod listing;
mod notice;
mod write;

use std::{ops::Range, path::Path};

use self::draft::Draft;
pub use self::{
    listing::{Attributes, Listing},
    notice::Notice,
};
use crate::{Error, Network, Printable};

pub const MAX_FILE_BYTES: u64 = 1 << 31;

/// Of subgraphs and lists.
pub const MAX_NESTING: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Dot,
    GraphMl,
    Gml,
    /// Also sparse6 and digraph6.
    Graph6,
    EdgeList,
}

impl Format {
    /// The format that the extension names, or else the one that the text begins like.
    pub fn of(path: &Path, text: &str) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "dot" | "gv" => Self::Dot,
            "g6" | "s6" | "d6" | "graph6" => Self::Graph6,
            "graphml" => Self::GraphMl,
            "gml" => Self::Gml,
            "csv" | "tsv" | "edges" | "edgelist" => Self::EdgeList,
            _ if ["<?xml", "<!", "<graphml"]
                .iter()
                .any(|tag| text.trim_start().starts_with(tag)) =>
            {
                Self::GraphMl
            }
            _ if dot::begins(text) => Self::Dot,
            _ if gml::begins(text) => Self::Gml,
            _ if graph6::begins(text) => Self::Graph6,
            _ => Self::EdgeList,
        }
    }
}

/// What to do with a graph that is not connected.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Disconnected {
    #[default]
    Refuse,
    /// Of several as large, the one with the earliest node.
    KeepLargest,
}

/// The graphs in one file. There is at least one.
pub struct GraphFile {
    text: String,
    /// `None` for listings, which have no text.
    format: Option<Format>,
    graphs: Graphs,
}

enum Graphs {
    Drafts(Vec<Draft>),
    /// Lines of graph6 stay as they are until asked for, since there may be millions.
    Lines(Vec<Range<usize>>),
}

impl GraphFile {
    pub fn parse(text: String, format: Format) -> Result<Self, Error> {
        let graphs = match format {
            Format::Dot => dot::read(&text).map(Graphs::Drafts),
            Format::GraphMl => graphml::read(&text).map(Graphs::Drafts),
            Format::Gml => gml::read(&text).map(Graphs::Drafts),
            Format::EdgeList => list::read(&text).map(|draft| Graphs::Drafts(vec![draft])),
            Format::Graph6 => graph6::lines(&text).map(Graphs::Lines),
        };
        let graphs = graphs.map_err(|flaw| flaw.locate(&text))?;
        let file = Self { graphs, text, format: Some(format) };
        match file.count() {
            0 => Err(Flaw::at(0, "the file holds no graph").locate(&file.text)),
            _ => Ok(file),
        }
    }

    /// As if a file held these graphs.
    pub fn of(listings: &[Listing]) -> Result<Self, Error> {
        if listings.is_empty() {
            return Err(Error::Listing("there is no graph".into()));
        }
        let drafts = listings.iter().map(Listing::read).collect::<Parsed<_>>();
        let graphs = Graphs::Drafts(drafts.map_err(Flaw::unlocated)?);
        Ok(Self { graphs, text: String::new(), format: None })
    }

    pub fn format(&self) -> Option<Format> {
        self.format
    }

    pub fn count(&self) -> usize {
        match &self.graphs {
            Graphs::Drafts(drafts) => drafts.len(),
            Graphs::Lines(lines) => lines.len(),
        }
    }

    /// The graph at this index, from 0, with what its user should know about how it was read.
    pub fn network(
        &self,
        index: usize,
        disconnected: Disconnected,
    ) -> Result<(Network, Vec<Notice>), Error> {
        let result = match &self.graphs {
            Graphs::Drafts(drafts) => drafts[index].finish(disconnected),
            Graphs::Lines(lines) => graph6::read(&self.text, lines[index].clone())
                .and_then(|draft| draft.finish(disconnected)),
        };
        result.map_err(|flaw| match self.format {
            Some(_) => flaw.locate(&self.text),
            None => flaw.unlocated(),
        })
    }
}

/// An error whose line has not been counted yet.
#[derive(Debug)]
enum Flaw {
    At(usize, String),
    Whole(Error),
}

type Parsed<T> = Result<T, Flaw>;

impl Flaw {
    fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self::At(offset, cause.into())
    }

    fn expected(offset: usize, what: &str, found: &str) -> Self {
        let found = if found.is_empty() { "the end of the file".to_owned() } else { quoted(found) };
        Self::at(offset, format!("expected {what}, found {found}"))
    }

    fn too_deep(offset: usize) -> Self {
        Self::at(offset, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
    }

    fn unlocated(self) -> Error {
        match self {
            Self::At(_, cause) => Error::Listing(cause),
            Self::Whole(error) => error,
        }
    }

    fn locate(self, text: &str) -> Error {
        match self {
            Self::At(offset, cause) => Error::Malformed { line: line(text, offset), cause },
            Self::Whole(error) => error,
        }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self::Whole(error)
    }
}

/// The line of an offset, from 1. What lies past the last word counts as on its line.
fn line(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.trim_end().len())];
    let count = |end| before.iter().filter(|&&byte| byte == end).count();
    1 + count(b'\n').max(count(b'\r'))
}

/// A piece of the file, for a message.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("`{}...`", Printable::new(&text[..cut])),
        None => format!("`{}`", Printable::new(text)),
    }
}
