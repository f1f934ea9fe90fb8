//! Views as hash-consed trees. A node leaves the store with the last tree that holds it.

use std::{
    cmp::Ordering,
    collections::HashMap,
    fmt,
    hash::{Hash, Hasher},
    sync::OnceLock,
};

use internment::ArcIntern;
use restab_graph::Network;
use serde::{Deserialize, Serialize};

use crate::MAX_PROCESSES;

/// Above every view, and low enough to recurse on.
const MAX_HEIGHT: usize = 2 * MAX_PROCESSES;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub id: i64,
    pub color: u32,
}

impl Label {
    /// Without given ids, all processes have the same.
    pub fn of(network: &Network, p: usize, color: u32) -> Self {
        Self { id: network.ids().map_or(0, |ids| ids[p]), color }
    }
}

/// A label and, port by port, the far port and a subtree. Equal trees are one object.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Flat", try_from = "Flat")]
pub struct Tree(ArcIntern<Node>);

struct Node {
    digest: u64,
    label: Label,
    height: u32,
    children: Box<[(u32, Tree)]>,
    /// The same without its last level.
    shorter: OnceLock<Tree>,
}

impl Tree {
    pub fn new(label: Label, children: impl IntoIterator<Item = (u32, Tree)>) -> Self {
        let children: Box<[_]> = children.into_iter().collect();
        let height = children.iter().map(|(_, child)| child.0.height + 1).max().unwrap_or(0);
        let words = children.iter().flat_map(|(port, child)| [u64::from(*port), child.0.digest]);
        // Saved runs hold digests, so this must never change.
        let mix = |digest: u64, word: u64| {
            let product = u128::from(digest ^ word) * 0x9e37_79b9_7f4a_7c15;
            (product ^ product >> 64) as u64 ^ 1
        };
        let digest = [label.id as u64, label.color.into()].into_iter().chain(words).fold(1, mix);
        Self(ArcIntern::new(Node { digest, label, height, children, shorter: OnceLock::new() }))
    }

    /// The true view of each process, with no colors.
    pub fn views(network: &Network, depth: usize) -> Vec<Self> {
        let level = |below: &[Self]| {
            let view = |p: usize| {
                let links = network.neighbors(p).iter().enumerate();
                let children = links.filter_map(|(port, &q)| {
                    Some((network.far_port(p, port) as u32, below.get(q as usize)?.clone()))
                });
                Self::new(Label::of(network, p, 0), children)
            };
            (0..network.nodes()).map(view).collect::<Vec<_>>()
        };
        (0..=depth).fold(Vec::new(), |below, _| level(&below))
    }

    pub fn label(&self) -> Label {
        self.0.label
    }

    pub fn children(&self) -> &[(u32, Tree)] {
        &self.0.children
    }

    pub fn height(&self) -> usize {
        self.0.height as usize
    }

    /// The top of the tree, down to this depth.
    pub fn cut(&self, depth: usize) -> &Self {
        (depth..self.height()).fold(self, |tree, _| tree.shorter())
    }

    fn shorter(&self) -> &Self {
        self.0.shorter.get_or_init(|| {
            let below = self.height().checked_sub(2);
            let children = self.children().iter();
            Self::new(
                self.label(),
                children.filter_map(|(port, child)| Some((*port, child.cut(below?).clone()))),
            )
        })
    }

    /// The number of different subtrees.
    pub fn size(&self) -> usize {
        Flat::from(self.clone()).nodes.len()
    }

    /// The number of nodes in the store, of all trees in this program.
    pub fn stored() -> usize {
        ArcIntern::<Node>::num_objects_interned()
    }
}

/// Labels first, then the numbers of children, then child by child with the far port first.
impl Ord for Tree {
    fn cmp(&self, other: &Self) -> Ordering {
        let head = |tree: &Self| (tree.label(), tree.children().len());
        if self == other {
            return Ordering::Equal;
        }
        head(self).cmp(&head(other)).then_with(|| self.children().cmp(other.children()))
    }
}

impl PartialOrd for Tree {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Tree {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.digest.hash(hasher);
    }
}

/// A short digest, by which a reader can tell trees apart.
impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{:06x}", self.0.digest >> 40)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.digest, self.label) == (other.digest, other.label) && self.children == other.children
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

/// Each different subtree once, after its children, as an id, a color, and ports with positions.
#[derive(Serialize, Deserialize)]
struct Flat {
    #[serde(default)]
    digest: String,
    nodes: Vec<(i64, u32, Children)>,
}

type Children = Vec<(u32, usize)>;

impl From<Tree> for Flat {
    fn from(tree: Tree) -> Self {
        fn add<'a>(
            tree: &'a Tree,
            places: &mut HashMap<&'a Tree, usize>,
            flat: &mut Flat,
        ) -> usize {
            if let Some(&place) = places.get(tree) {
                return place;
            }
            let children = tree
                .children()
                .iter()
                .map(|(port, child)| (*port, add(child, places, flat)))
                .collect();
            flat.nodes.push((tree.label().id, tree.label().color, children));
            *places.entry(tree).or_insert(flat.nodes.len() - 1)
        }
        let mut flat = Self { digest: format!("{tree:?}"), nodes: Vec::new() };
        add(&tree, &mut HashMap::new(), &mut flat);
        flat
    }
}

impl TryFrom<Flat> for Tree {
    type Error = String;

    fn try_from(flat: Flat) -> Result<Self, String> {
        let mut trees: Vec<Self> = Vec::new();
        for (id, color, children) in flat.nodes {
            let child = |(port, place): (u32, usize)| match trees.get(place) {
                Some(child) if child.height() < MAX_HEIGHT => Ok((port, child.clone())),
                Some(_) => Err(format!("a view is deeper than the limit of {MAX_HEIGHT}")),
                None => Err("a node of a view comes before its child".to_owned()),
            };
            let children = children.into_iter().map(child).collect::<Result<Vec<_>, _>>()?;
            trees.push(Self::new(Label { id, color }, children));
        }
        trees.pop().ok_or("a view has no node".to_owned())
    }
}
