//! Uniform starts on a ring or a path, by counting.
//!
//! Going along the line, all that matters about the processes so far is the last few states and the
//! counts that `initial` speaks of. Those make an automaton, whose paths are counted backward and
//! then drawn forward. Whatever it cannot see, such as the link that closes a ring, is left to
//! rejection, which keeps the result uniform.

use std::sync::Arc;

use hashbrown::HashMap;
use restab_core::{Algorithm, Predicate, Term, merged, outcomes_up_to};
use restab_graph::{Random, Shape};

const MAX_STATES: usize = 1024;

/// Of the automaton, over all positions.
const MAX_NODES: usize = 1 << 26;
const MAX_EDGES: usize = 1 << 29;

/// The states that one process may take, and from each node the ones allowed and where they lead.
#[derive(PartialEq)]
struct Layer<State> {
    states: Vec<(State, f64)>,
    edges: Vec<Vec<(u16, u32)>>,
}

pub(crate) struct Line<State> {
    order: Vec<usize>,
    /// Most layers are the same as the one before, and are shared.
    layers: Vec<Arc<Layer<State>>>,
    /// The weight of the ways on from each node after each layer, up to a factor per layer.
    /// The last layer comes first.
    weights: Vec<f64>,
    offsets: Vec<usize>,
}

/// The last states, and then the counts.
type Node = Vec<u32>;

impl<State: Clone + Eq + std::hash::Hash> Line<State> {
    pub fn new<A: Algorithm<State = State>>(algorithm: &A) -> Option<Self> {
        let network = algorithm.network();
        let specification = algorithm.specification();
        let line = network.orientation().map(|_| network.clone());
        let line = line
            .or_else(|| network.oriented(Shape::Ring))
            .or_else(|| network.oriented(Shape::Path))?;
        let sides = line.orientation()?;
        let n = network.nodes();
        let first = (0..n).find(|&p| sides.left(p).is_none()).unwrap_or(0);
        let order: Vec<_> =
            std::iter::successors(Some(first), |&p| sides.right(p)).take(n).collect();

        // Each count with how far its shares read to each side, and the value past which it is all one.
        let counts: Vec<_> = (specification.initial.terms().into_iter())
            .filter_map(|term| {
                let (Term::Count(reach) | Term::Sum(reach, 0..=0xFFFF, ..=0xFFFF)) =
                    specification.terms[term]
                else {
                    return None;
                };
                let (left, right) = match reach {
                    restab_core::Reach::Sides { left, right } => (left, right),
                    restab_core::Reach::Within(radius) => (radius, radius),
                };
                Some((
                    term,
                    left as usize,
                    right as usize,
                    ceiling(&specification.initial, term).min(1 << 30) as u32,
                ))
            })
            .collect();
        let memory = counts.iter().map(|count| count.1 + count.2).max()?;
        let bounds = |node: &Node, term: usize, last: bool| match counts
            .iter()
            .position(|count| count.0 == term)
        {
            Some(at) => {
                let known = node[memory + at];
                let (_, left, right, ceiling) = counts[at];
                let unknown = if last && known < ceiling { left + right } else { n };
                (known.into(), specification.terms[term].bounds(known.into(), unknown).1)
            }
            None => specification.terms[term].bounds(specification.terms[term].identity(), n),
        };

        let mut configuration: Vec<_> =
            (0..n).map(|p| algorithm.initial(p, &mut Random::new(0, 0))).collect();
        let mut nodes = vec![vec![0; memory + counts.len()]];
        let mut layers = Vec::<Arc<Layer<State>>>::new();
        let mut node_count = 0;
        let mut edge_count = 0;
        for (position, &p) in order.iter().enumerate() {
            let states =
                merged(outcomes_up_to(MAX_STATES, |coin| Ok(algorithm.initial(p, coin))).ok()??);
            let states: Vec<_> =
                states.into_iter().map(|(state, chance)| (state, chance.to_f64_fast())).collect();
            node_count += nodes.len();
            edge_count += nodes.len() * states.len();
            if node_count > MAX_NODES
                || edge_count + (n - position) * nodes.len() * states.len() > MAX_EDGES
            {
                return None;
            }
            let (mut numbers, mut next_nodes) = (HashMap::<Node, Option<u32>>::new(), Vec::new());
            let mut edges = Vec::new();
            let mut next = Node::new();
            for node in &nodes {
                for back in 1..=memory.min(position) {
                    let state = &layers[position - back].states[node[memory - back] as usize].0;
                    configuration[order[position - back]] = state.clone();
                }
                let edge = |(number, (state, _)): (u16, &(State, f64))| {
                    configuration[p] = state.clone();
                    next.clear();
                    next.extend(node[..memory].iter().copied().chain([number.into()]).skip(1));
                    next.extend(counts.iter().zip(&node[memory..]).map(
                        |(&(term, left, right, ceiling), &known)| {
                            let site = (position >= left + right).then(|| order[position - right]);
                            let share =
                                site.and_then(|q| algorithm.term(term, &configuration, q).ok());
                            ceiling.min(known + share.unwrap_or(0) as u32)
                        },
                    ));
                    let target = *numbers.entry_ref(&next).or_insert_with(|| {
                        let open = specification
                            .initial
                            .decided(&|term| bounds(&next, term, position + 1 == n))
                            != Some(false);
                        next_nodes.extend(open.then(|| next.clone()));
                        open.then(|| next_nodes.len() as u32 - 1)
                    });
                    Some((number, target?))
                };
                edges.push((0..).zip(&states).filter_map(edge).collect());
            }
            let layer = Layer { states, edges };
            let same = layers.iter().rev().take(2).find(|known| ***known == layer).cloned();
            if same.is_none() {
                node_count += layer.edges.iter().map(|own| own.len() + 3).sum::<usize>()
                    + 4 * layer.states.len();
            }
            layers.push(same.unwrap_or_else(|| layer.into()));
            nodes = next_nodes;
        }
        Self::weighed(order, layers, nodes.len())
    }

    fn weighed(
        order: Vec<usize>,
        layers: Vec<Arc<Layer<State>>>,
        last_nodes: usize,
    ) -> Option<Self> {
        let mut weights = vec![1.0; last_nodes];
        let mut offsets = vec![0; layers.len()];
        let mut start = 0;
        for (layer, offset) in layers.iter().zip(&mut offsets).rev() {
            *offset = start;
            let ways = |edges: &Vec<_>| {
                edges.iter().map(|edge| layer.weight(*edge, &weights[start..])).sum()
            };
            let before: Vec<f64> = layer.edges.iter().map(ways).collect();
            let most = before.iter().copied().reduce(f64::max).filter(|&most| most > 0.0)?;
            start = weights.len();
            weights.extend(before.into_iter().map(|weight| weight / most));
        }
        Some(Self { order, layers, weights, offsets })
    }

    pub fn draw(&self, random: &mut Random, states: &mut Vec<State>) {
        states.resize(self.order.len(), self.layers[0].states[0].0.clone());
        let mut node = 0;
        for ((layer, &offset), &p) in self.layers.iter().zip(&self.offsets).zip(&self.order) {
            let edges = layer.edges[node]
                .iter()
                .map(|&edge| (edge, layer.weight(edge, &self.weights[offset..])));
            let mut left = random.unit() * edges.clone().map(|edge| edge.1).sum::<f64>();
            let mut chosen = (0, 0);
            for (edge, weight) in edges.filter(|edge| edge.1 > 0.0) {
                chosen = edge;
                left -= weight;
                if left < 0.0 {
                    break;
                }
            }
            states[p] = layer.states[usize::from(chosen.0)].0.clone();
            node = chosen.1 as usize;
        }
    }
}

impl<State> Layer<State> {
    fn weight(&self, (state, target): (u16, u32), after: &[f64]) -> f64 {
        self.states[usize::from(state)].1 * after[target as usize]
    }
}

/// A count past which the predicate compares the term with nothing.
fn ceiling(predicate: &Predicate, term: usize) -> i128 {
    match predicate {
        Predicate::All(parts) | Predicate::Any(parts) => {
            parts.iter().map(|part| ceiling(part, term)).max().unwrap_or(0)
        }
        Predicate::Not(part) => ceiling(part, term),
        Predicate::Between { sum, low, high } if sum.iter().any(|part| part.1 == term) => {
            let finite = [low, high].into_iter().map(|end| end.abs()).filter(|&end| end < 1 << 64);
            finite.max().unwrap_or(0) + 1
        }
        Predicate::Between { .. } => 0,
    }
}
