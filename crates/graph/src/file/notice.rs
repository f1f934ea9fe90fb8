use std::fmt;

/// Something that was left out or assumed in reading a file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    ParallelEdges(usize),
    Loops(usize),
    /// Directed edges that make neither a directed cycle nor a directed path.
    Directions,
    LargestComponent {
        kept: usize,
        nodes: usize,
    },
    /// Particular to a format.
    Reading(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        match *self {
            Self::ParallelEdges(count) => {
                write!(f, "dropped {count} parallel edge{}", plural(count))
            }
            Self::Loops(count) => write!(f, "dropped {count} self-loop{}", plural(count)),
            Self::Directions => f.write_str("directed edges are read as links that go both ways"),
            Self::LargestComponent { kept, nodes } => {
                write!(f, "kept the largest component, with {kept} of the {nodes} nodes")
            }
            Self::Reading(ref text) => f.write_str(text),
        }
    }
}
