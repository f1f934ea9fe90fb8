//! Networks in files. Each format has a reader that fills in a `Draft`, which becomes a network.

mod attributes;
mod dot;
mod draft;
mod encoding;
mod foreign;
mod format;
mod gml;
mod graph6;
mod graphml;
mod keys;
mod listing;
mod notice;
mod table;
mod write;

use std::path::Path;

use self::draft::Draft;
pub use self::{
    format::Format,
    listing::{Attributes, Listing},
    notice::Notice,
};
use crate::{Error, Network, Printable};

pub const MAX_FILE_BYTES: u64 = 1 << 31;

/// Of subgraphs and lists.
pub const MAX_NESTING: usize = 100;

/// A short line of sparse6 or Matrix Market can claim any number of nodes. Past this, the file must
/// be long enough to mention them.
const MAX_FREE_NODES: usize = 1000;

/// What a user says about how to read a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reading {
    /// Without one, the file must show its format, and have only one meaning.
    pub format: Option<Format>,
    pub disconnected: Disconnected,
}

impl From<Disconnected> for Reading {
    fn from(disconnected: Disconnected) -> Self {
        Self { format: None, disconnected }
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
    Lines(graph6::Lines),
}

impl GraphFile {
    /// The graphs in the contents of a file. Without a format, the path and the contents tell it.
    pub fn read(bytes: Vec<u8>, path: &Path, format: Option<Format>) -> Result<Self, Error> {
        foreign::refuse_binary(&bytes)?;
        let text = encoding::decode(bytes)?;
        if let Some(format) = format {
            return Self::parse(text, format);
        }
        if let Some(format) = Format::of(path, &text) {
            return Self::of_text(text, format);
        }
        foreign::refuse_text(path, &text)?;
        let (draft, format) = table::guess(&text).map_err(|flaw| flaw.locate(&text))?;
        Ok(Self { graphs: Graphs::Drafts(vec![draft]), text, format: Some(format) })
    }

    /// To state the format settles every doubt: of two weights for an edge, the last counts.
    pub fn parse(text: String, format: Format) -> Result<Self, Error> {
        Self::of_text(text, format).map(Self::with_last_weights)
    }

    fn of_text(text: String, format: Format) -> Result<Self, Error> {
        let one = |draft| Graphs::Drafts(vec![draft]);
        let graphs = match format {
            Format::Dot => dot::read(&text).map(Graphs::Drafts),
            Format::GraphMl => graphml::read(&text).map(Graphs::Drafts),
            Format::Gml => gml::read(&text).map(Graphs::Drafts),
            Format::Graph6 => graph6::Lines::new(&text).map(Graphs::Lines),
            Format::Tgf => table::tgf::read(&text).map(one),
            Format::MatrixMarket => table::market::read(&text).map(one),
            Format::Matrix => table::read_matrix(&text).map(one),
            Format::Adjacency => table::adjacency::read(&text).map(one),
            Format::EdgeList
            | Format::HeadedEdgeList
            | Format::IndexedEdgeList
            | Format::LiteralEdgeList => table::read_list(&text, format).map(one),
        };
        let graphs = graphs.map_err(|flaw| flaw.locate(&text))?;
        let file = Self { graphs, text, format: Some(format) };
        match file.count() {
            0 => Err(Flaw::at(0, "the file holds no graph").locate(&file.text)),
            _ => Ok(file),
        }
    }

    /// As if a list of edges held these graphs, and `format` were stated for it.
    pub fn of(listings: &[Listing], format: Option<Format>) -> Result<Self, Error> {
        if listings.is_empty() {
            return Err(Error::Listing("there is no graph".into()));
        }
        let drafts = listings.iter().map(Listing::read).collect::<Parsed<_>>();
        let graphs = Graphs::Drafts(drafts.map_err(Flaw::unlocated)?);
        let file = Self { graphs, text: String::new(), format: None };
        Ok(if format == Some(Format::EdgeList) { file.with_last_weights() } else { file })
    }

    fn with_last_weights(mut self) -> Self {
        if let Graphs::Drafts(drafts) = &mut self.graphs {
            drafts.iter_mut().for_each(|draft| draft.last_weight_counts = true);
        }
        self
    }

    pub fn format(&self) -> Option<Format> {
        self.format
    }

    pub fn count(&self) -> usize {
        match &self.graphs {
            Graphs::Drafts(drafts) => drafts.len(),
            Graphs::Lines(lines) => lines.count(),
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
            Graphs::Lines(lines) => {
                lines.read(&self.text, index).and_then(|draft| draft.finish(disconnected))
            }
        };
        result.map_err(|flaw| {
            let flaw = flaw.advised(self.format.unwrap_or(Format::EdgeList));
            if self.format.is_some() { flaw.locate(&self.text) } else { flaw.unlocated() }
        })
    }
}

/// An error whose line has not been counted yet.
#[derive(Debug)]
enum Flaw {
    At(usize, String),
    /// Of one edge. Which `--format` settles that depends on the file.
    TwoWeights(usize, String),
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

    fn followed_by(self, advice: &str) -> Self {
        match self {
            Self::At(offset, cause) => Self::At(offset, cause + advice),
            other => other,
        }
    }

    fn advised(self, format: Format) -> Self {
        let Self::TwoWeights(offset, cause) = self else { return self };
        Self::at(
            offset,
            format!("{cause}; with {} the last weight of an edge counts", format.option()),
        )
    }

    fn unlocated(self) -> Error {
        match self {
            Self::At(_, cause) | Self::TwoWeights(_, cause) => Error::Listing(cause),
            Self::Whole(error) => error,
        }
    }

    fn locate(self, text: &str) -> Error {
        match self {
            Self::At(offset, cause) | Self::TwoWeights(offset, cause) => {
                Error::Malformed { line: line(text, offset), cause }
            }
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
