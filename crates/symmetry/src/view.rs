use restab_core::Limit;
use restab_graph::Network;
use serde::{Deserialize, Serialize};

/// Of a view that is written out.
const MAX_NODES: usize = 100_000;
const MAX_DEPTH: usize = 50;

/// All that a process can learn in so many rounds: the tree of the walks from it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unfolding {
    /// Where the walk ends. The process cannot see this.
    pub node: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
    /// In port order, each with its far port.
    pub children: Vec<(usize, Unfolding)>,
}

impl Unfolding {
    pub fn new(network: &Network, p: usize, depth: usize) -> Result<Self, Limit> {
        let mut room = MAX_NODES;
        let view = (depth <= MAX_DEPTH).then(|| Self::grow(network, p, depth, &mut room)).flatten();
        view.ok_or_else(|| {
            Limit::TooLarge(format!(
                "a view is written out up to depth {MAX_DEPTH} and {MAX_NODES} nodes"
            ))
        })
    }

    fn grow(network: &Network, p: usize, depth: usize, room: &mut usize) -> Option<Self> {
        *room = room.checked_sub(1)?;
        let links = network.neighbors(p).iter().enumerate().filter(|_| depth > 0);
        let children = links.map(|(port, &q)| {
            Some((network.far_port(p, port), Self::grow(network, q as usize, depth - 1, room)?))
        });
        let id = network.ids().map(|ids| ids[p]);
        Some(Self { node: p as u32, id, children: children.collect::<Option<_>>()? })
    }
}
