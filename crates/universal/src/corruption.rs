//! Trees as a fault might leave them.

use restab_core::Coin;
use restab_graph::Network;

use crate::{Label, Tree};

/// Noise soon gives itself away, so half of the trees are plausible: some process's true view, with
/// perhaps one wrong label or mark.
pub(crate) fn tree(network: &Network, truths: &[Tree], coin: &mut impl Coin) -> Tree {
    let truth = pick(truths, coin).clone();
    match coin.uniform(4) {
        0 => truth,
        1 => falsified(network, &truth, coin),
        _ => {
            // Every order of magnitude is as likely, up to taller than any view.
            let tallest = (truth.height() as u64 + 2) >> coin.uniform(8);
            noise(network, coin.uniform(tallest + 1), coin)
        }
    }
}

/// A port or a color, or one just out of range.
pub(crate) fn mark(network: &Network, coin: &mut impl Coin) -> u32 {
    coin.uniform(network.max_degree() as u64 + 2) as u32
}

fn label(network: &Network, coin: &mut impl Coin) -> Label {
    let Label { id, .. } = Label::of(network, coin.uniform(network.nodes() as u64) as usize, 0);
    Label { id: id.wrapping_sub((coin.uniform(4) == 0).into()), color: mark(network, coin) }
}

fn falsified(network: &Network, tree: &Tree, coin: &mut impl Coin) -> Tree {
    let mut children = tree.children().to_vec();
    let at = coin.uniform(children.len().max(1) as u64) as usize;
    match (children.get_mut(at), coin.uniform(8)) {
        (None, _) | (_, 0) => return Tree::new(label(network, coin), children),
        (Some((port, _)), 1) => *port = mark(network, coin),
        (Some((_, child)), _) => *child = falsified(network, child, coin),
    }
    Tree::new(tree.label(), children)
}

fn noise(network: &Network, height: u64, coin: &mut impl Coin) -> Tree {
    let mut trees = vec![Tree::new(label(network, coin), [])];
    for _ in 0..height {
        let mut children = vec![(mark(network, coin), trees[trees.len() - 1].clone())];
        for _ in 0..coin.uniform(3) {
            children.push((mark(network, coin), pick(&trees, coin).clone()));
        }
        trees.push(Tree::new(label(network, coin), children));
    }
    trees.swap_remove(height as usize)
}

fn pick<'a>(trees: &'a [Tree], coin: &mut impl Coin) -> &'a Tree {
    &trees[coin.uniform(trees.len() as u64) as usize]
}
