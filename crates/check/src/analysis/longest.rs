use restab_core::Limit;

use crate::{Error, budget::Budget, explicit::components::Tarjan};

pub(super) const UNBOUNDED: u32 = u32::MAX;

/// The heaviest path from each node to an end, and the nodes that lie on cycles.
///
/// `edges` gives each successor with its weight, and `end` the weight of ending at a node, if a path
/// may. The result is `None` for a node from which no path ends or loops.
pub(super) fn longest<Edges: Iterator<Item = (usize, u32)>>(
    nodes: usize,
    edges: impl Fn(usize) -> Edges,
    end: impl Fn(usize) -> Option<u32>,
    budget: &Budget,
) -> Result<(Vec<Option<u32>>, Vec<u32>), Error> {
    if nodes >= 1 << 31 {
        return Err(
            Limit::TooLarge(format!("following single processes takes {nodes} states")).into()
        );
    }
    budget.reserve(48 * nodes)?;
    let mut lengths = vec![None; nodes];
    let mut cyclic = Vec::new();
    let mut inside = vec![false; nodes];
    let mut tarjan = Tarjan::new(nodes);
    tarjan.open(0..nodes as u32);
    let successors = |node: u32| edges(node as usize).map(|edge| edge.0 as u32);
    tarjan.run(0..nodes as u32, successors, |members| {
        members.iter().for_each(|&node| inside[node as usize] = true);
        let mut length = None;
        let mut loops = false;
        for node in members.iter().map(|&node| node as usize) {
            length = length.max(end(node));
            for (to, weight) in edges(node) {
                loops |= inside[to];
                let onward = lengths[to].map(|rest: u32| rest.saturating_add(weight));
                length =
                    length.max(if inside[to] { (weight > 0).then_some(UNBOUNDED) } else { onward });
            }
        }
        members
            .iter()
            .for_each(|&node| (lengths[node as usize], inside[node as usize]) = (length, false));
        cyclic.extend(members.iter().filter(|_| loops));
        Ok(budget.watch.check()?)
    })?;
    Ok((lengths, cyclic))
}
