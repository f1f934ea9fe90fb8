//! The entries of a matrix or of lists of neighbors, where an edge may stand once for each end.

use crate::file::{Parsed, attributes::Edge, draft::Draft};

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub ends: [u32; 2],
    pub weight: f64,
    pub at: usize,
}

impl Arc {
    fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], ..self }
    }
}

/// Whether each arc has its reverse, with the same weight.
pub(super) fn are_symmetric(arcs: &[Arc]) -> bool {
    let sorted = |turn: fn(Arc) -> Arc| {
        let key = |&arc: &Arc| (turn(arc).ends, arc.weight.to_bits());
        let mut keys = Vec::from_iter(arcs.iter().map(key));
        keys.sort_unstable();
        keys
    };
    sorted(Arc::reversed) == sorted(|arc| arc)
}

/// Symmetric arcs make one edge of each pair. Others are each an edge, which is directed if `directs`.
pub(super) fn join(draft: &mut Draft, arcs: &[Arc], directs: bool) -> Parsed<()> {
    let symmetric = are_symmetric(arcs);
    for arc in arcs.iter().filter(|arc| !symmetric || arc.ends[0] <= arc.ends[1]) {
        let edge = Edge { weight: Some(arc.weight), ..Edge::default() };
        draft.join(arc.ends, directs && !symmetric, &edge, arc.at)?;
    }
    Ok(())
}
