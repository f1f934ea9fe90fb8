//! The formats, their names, and how a file shows which one it has.

use std::{fmt, path::Path, str::FromStr};

use super::{dot, gml, graph6, table};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Dot,
    GraphMl,
    Gml,
    /// Also sparse6 and digraph6.
    Graph6,
    /// The Trivial Graph Format.
    Tgf,
    MatrixMarket,
    /// An adjacency matrix, with or without labels.
    Matrix,
    /// Each row is a node and its neighbors.
    Adjacency,
    EdgeList,
    /// A list of edges whose first row is a header, whatever it says.
    HeadedEdgeList,
    /// A list of edges whose first column labels the rows.
    IndexedEdgeList,
    /// A list of edges that has no comments.
    LiteralEdgeList,
}

impl Format {
    pub const ALL: [Self; 12] = [
        Self::Dot,
        Self::GraphMl,
        Self::Gml,
        Self::Graph6,
        Self::Tgf,
        Self::MatrixMarket,
        Self::Matrix,
        Self::Adjacency,
        Self::EdgeList,
        Self::HeadedEdgeList,
        Self::IndexedEdgeList,
        Self::LiteralEdgeList,
    ];

    /// What `--format` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dot => "dot",
            Self::GraphMl => "graphml",
            Self::Gml => "gml",
            Self::Graph6 => "graph6",
            Self::Tgf => "tgf",
            Self::MatrixMarket => "matrix-market",
            Self::Matrix => "matrix",
            Self::Adjacency => "adjacency",
            Self::EdgeList => "edges",
            Self::HeadedEdgeList => "headed-edges",
            Self::IndexedEdgeList => "indexed-edges",
            Self::LiteralEdgeList => "literal-edges",
        }
    }

    /// The format that the extension names, or else the one that the text begins like. What has
    /// neither is taken for a table, whose rows must tell.
    pub(super) fn of(path: &Path, text: &str) -> Option<Self> {
        let is_xml =
            ["<?xml", "<!", "<graphml"].iter().any(|tag| text.trim_start().starts_with(tag));
        Some(match &*extension(path) {
            "dot" | "gv" => Self::Dot,
            "g6" | "s6" | "d6" | "graph6" => Self::Graph6,
            "graphml" => Self::GraphMl,
            "gml" => Self::Gml,
            "tgf" => Self::Tgf,
            "adjlist" => Self::Adjacency,
            _ if table::market::begins(text) => Self::MatrixMarket,
            "csv" | "tsv" | "edges" | "edgelist" => return None,
            _ if is_xml => Self::GraphMl,
            _ if dot::begins(text) => Self::Dot,
            _ if gml::begins(text) => Self::Gml,
            _ if graph6::begins(text) => Self::Graph6,
            _ => return None,
        })
    }

    /// The option that names it, for a message.
    pub(super) fn option(self) -> String {
        format!("`--format {self}`")
    }
}

/// In lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("the formats are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(unknown)
    }
}
