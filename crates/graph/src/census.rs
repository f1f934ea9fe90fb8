//! All connected graphs, or all trees, of some sizes, up to isomorphism.

use std::ops::ControlFlow;

use canonaut::enumerate::{EnumerateOptions, GraphEnumerator};

use crate::{Error, interrupt::checkpoint, names::Strings};

/// Each kind with the most nodes that it is listed for.
const KINDS: [(&str, usize); 2] = [("connected", 10), ("trees", 18)];

/// The graphs come by their number of nodes, and then of edges.
#[derive(Debug, Clone)]
pub struct Census(Strings);

impl Census {
    /// Whether this has the form of a census, as `connected:2..6` and `trees:8` have.
    pub fn is_named(name: &str) -> bool {
        KINDS.iter().any(|kind| name.trim().split(':').next() == Some(kind.0))
    }

    pub fn new(name: &str) -> Result<Self, Error> {
        let (kind, sizes) = name.trim().split_once(':').unwrap_or((name.trim(), ""));
        let most = KINDS.iter().find(|known| known.0 == kind).map_or(0, |known| known.1);
        let (low, high) = sizes.split_once("..").unwrap_or((sizes, sizes));
        let sizes = low.parse().ok().zip(high.parse().ok());
        let Some((low, high)) =
            sizes.filter(|&(low, high)| 1 <= low && low <= high && high <= most)
        else {
            return Err(Error::Family(format!(
                "`{name}` is not a set of networks: write {kind}:N or {kind}:M..N, with sizes from 1 to {most}"
            )));
        };
        let mut codes = Strings::default();
        let mut code = Vec::new();
        for n in low..=high {
            let mut options = EnumerateOptions::new(n);
            options.connected = true;
            options.max_edges = (kind == "trees").then_some(n - 1);
            let mut by_edges = vec![Strings::default(); n * (n - 1) / 2 + 1];
            let listed = GraphEnumerator::new(options).and_then(|mut graphs| {
                graphs.generate(|graph| {
                    checkpoint();
                    code.clear();
                    graph.write_graph6(&mut code).expect("memory takes any write");
                    let ends: u32 = graph.adjacency().iter().map(|row| row.count_ones()).sum();
                    by_edges[ends as usize / 2].push(String::from_utf8_lossy(&code).trim_end());
                    ControlFlow::Continue(())
                })
            });
            listed.map_err(|error| Error::Family(error.to_string()))?;
            by_edges.iter().flat_map(Strings::iter).for_each(|code| codes.push(code));
        }
        Ok(Self(codes))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The family that names one of the graphs, such as `graph6:Cl`.
    pub fn name(&self, index: usize) -> String {
        ["graph6:", self.0.get(index)].concat()
    }
}
