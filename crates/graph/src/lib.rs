//! Networks: connected simple graphs with ports, ids and a root, from families and from files.

mod assignment;
mod automorphism;
mod census;
mod distance;
mod family;
mod file;
mod generate;
mod interrupt;
mod names;
mod network;
mod orientation;
mod random;

pub use assignment::{Assignment, MAX_ASSIGNMENTS};
pub use automorphism::Landmarks;
pub use census::Census;
pub use family::Family;
pub use file::{
    Attributes, Disconnected, Format, GraphFile, Listing, MAX_FILE_BYTES, MAX_NESTING, Notice,
    Reading,
};
pub use interrupt::interruptible;
pub use names::{Names, Printable};
pub use network::{MAX_EDGES, MAX_NODES, Network};
pub use orientation::{Orientation, Shape};
pub use random::Random;

/// Why a network could not be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Family(String),
    #[error("{0}")]
    Assignment(String),
    #[error("{0}")]
    Listing(String),
    /// A file in a format that is not read.
    #[error("{0}")]
    Foreign(String),
    #[error("a network needs at least one node")]
    Empty,
    #[error("an edge names node {node}, but the network has only {nodes} nodes")]
    NoSuchNode { node: u32, nodes: usize },
    #[error("the network is not connected: its components have {} nodes", list(.sizes))]
    Disconnected { sizes: Vec<usize> },
    #[error("the network is too large: the limits are {MAX_NODES} nodes and {MAX_EDGES} edges")]
    TooLarge,
    #[error("line {line}: {cause}")]
    Malformed { line: usize, cause: String },
    #[error("two nodes are named `{}`", Printable::new(.0))]
    SameName(String),
    #[error("the edge between {} and {} has the weight {weight}, which is not a whole number below 2^53", .ends[0], .ends[1])]
    Weight { ends: [String; 2], weight: String },
}

fn list(sizes: &[usize]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = sizes.iter().take(SHOWN).map(usize::to_string).collect();
    let more = if sizes.len() > SHOWN { ", ..." } else { "" };
    shown.join(", ") + more
}

/// The candidate that `word` most likely misspells, if any is close.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    let folded = word.to_lowercase();
    let allowed = if length < 3 { 0 } else { (length / 3).clamp(1, 4) };
    candidates
        .into_iter()
        .filter(|name| *name != word && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}
