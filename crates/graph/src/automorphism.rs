use canonaut::structs::{SparseCanonautManager, SparseGraph};

use crate::Network;

/// The features of a network by which an algorithm can tell processes apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Landmarks {
    pub ids: bool,
    pub root: bool,
    /// `left` and `right`.
    pub orientation: bool,
    /// The order of the ports.
    pub ports: bool,
    /// The weights of the edges.
    pub weights: bool,
    /// The order of the nodes themselves.
    pub numbers: bool,
}

impl Landmarks {
    pub const ALL: Self = Self {
        ids: true,
        root: true,
        orientation: true,
        ports: true,
        weights: true,
        numbers: true,
    };

    pub fn union(self, other: Self) -> Self {
        Self {
            ids: self.ids || other.ids,
            root: self.root || other.root,
            orientation: self.orientation || other.orientation,
            ports: self.ports || other.ports,
            weights: self.weights || other.weights,
            numbers: self.numbers || other.numbers,
        }
    }
}

impl Network {
    /// Generators of the automorphisms that keep the landmarks. Each maps a node to its image.
    pub fn automorphisms(&self, landmarks: Landmarks) -> Vec<Vec<u32>> {
        let n = self.nodes();
        let rigid = landmarks.ports || (landmarks.orientation && self.orientation().is_some());
        let mut candidates = Vec::new();
        if rigid {
            candidates.extend((1..n).filter_map(|image| self.translation(image, landmarks)));
        } else {
            let (graph, colors) = self.colored(landmarks);
            SparseCanonautManager::new(colors.len()).canonize_graph_with_generators(
                &graph,
                Some(&colors),
                |generator| candidates.push(generator[..n].to_vec()),
            );
        }
        candidates.retain(|candidate| self.is_automorphism(candidate, landmarks));
        candidates
    }

    /// The graph with the landmarks as colors. A weight colors a new node in the middle of its edge.
    fn colored(&self, landmarks: Landmarks) -> (SparseGraph, Vec<u32>) {
        let mut marks: Vec<_> = (0..self.nodes()).map(|p| Ok(self.color(p, landmarks))).collect();
        let mut edges = Vec::new();
        for p in 0..self.nodes() {
            for (port, &q) in self.neighbors(p).iter().enumerate() {
                let q = q as usize;
                if !(landmarks.weights && self.is_weighted()) {
                    edges.push((p, q));
                } else if p < q {
                    edges.extend([(p, marks.len()), (q, marks.len())]);
                    marks.push(Err(self.given_weight(p, port).to_bits()));
                }
            }
        }
        let mut palette = marks.clone();
        palette.sort_unstable();
        let color = |mark| palette.partition_point(|other| other < mark) as u32;
        (SparseGraph::from_edges(marks.len(), &edges), marks.iter().map(color).collect())
    }

    /// Whether `image` permutes the nodes and keeps the edges and the landmarks.
    pub fn is_automorphism(&self, image: &[u32], landmarks: Landmarks) -> bool {
        let mut sorted = image.to_vec();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..self.nodes() as u32) {
            return false;
        }
        let map = |p: usize| image[p] as usize;
        let orientation = self.orientation().filter(|_| landmarks.orientation);
        (0..self.nodes()).all(|p| {
            let links_kept = self.neighbors(p).iter().enumerate().all(|(port, &q)| {
                let weight = |p, port| self.given_weight(p, port).to_bits();
                self.port(map(p), map(q as usize)).is_some_and(|found| {
                    (!landmarks.ports || found == port)
                        && (!landmarks.weights || weight(map(p), found) == weight(p, port))
                })
            });
            links_kept
                && self.color(p, landmarks) == self.color(map(p), landmarks)
                && orientation.is_none_or(|sides| sides.right(p).map(map) == sides.right(map(p)))
        })
    }

    fn color(&self, p: usize, landmarks: Landmarks) -> (bool, Option<i64>, Option<usize>) {
        (
            landmarks.root && p == self.root(),
            landmarks.ids.then(|| self.id(p)),
            landmarks.numbers.then_some(p),
        )
    }

    /// With ports or an orientation to keep, the image of node 0 determines all the others.
    fn translation(&self, first: usize, landmarks: Landmarks) -> Option<Vec<u32>> {
        let onward = |p: usize| -> Vec<usize> {
            match self.orientation().filter(|_| landmarks.orientation) {
                Some(sides) => sides.left(p).into_iter().chain(sides.right(p)).collect(),
                None => self.neighbors(p).iter().map(|&q| q as usize).collect(),
            }
        };
        let mut image = vec![None; self.nodes()];
        image[0] = Some(first as u32);
        let mut pending = vec![(0, first)];
        while let Some((p, mapped)) = pending.pop() {
            for (q, target) in onward(p).into_iter().zip(onward(mapped)) {
                if image[q].is_none() {
                    image[q] = Some(target as u32);
                    pending.push((q, target));
                }
            }
        }
        image.into_iter().collect()
    }
}
