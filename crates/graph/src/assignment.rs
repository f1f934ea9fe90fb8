//! The ways to give a network its root, ids and ports.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Serialize};

use crate::{Error, Landmarks, Network};

/// That are sorted into classes, for one network.
pub const MAX_ASSIGNMENTS: u64 = 1_000_000;

/// What is left out stays as the network has it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// By its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<i64>>,
    /// The numbers of each node's neighbors, in port order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ports: Option<Vec<Vec<u32>>>,
}

impl Assignment {
    /// With the parts of `other` that this leaves out.
    pub fn or(self, other: &Self) -> Self {
        let Self { root, ids, ports } = other;
        Self {
            root: self.root.or_else(|| root.clone()),
            ids: self.ids.or_else(|| ids.clone()),
            ports: self.ports.or_else(|| ports.clone()),
        }
    }

    /// Each part that is given, as the option that gives it: `ids 2,0,1` or `ports 1/2,0/1`.
    pub fn options(&self) -> Vec<(&'static str, String)> {
        fn list(items: &[impl ToString]) -> String {
            Vec::from_iter(items.iter().map(ToString::to_string)).join(",")
        }
        let ports = self
            .ports
            .as_ref()
            .map(|rows| Vec::from_iter(rows.iter().map(|row| list(row))).join("/"));
        let parts =
            [("root", self.root.clone()), ("ids", self.ids.as_deref().map(list)), ("ports", ports)];
        parts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &Vec::from_iter(self.options().iter().map(|(name, value)| format!("{name} {value}")))
                .join(", "),
        )
    }
}

impl Network {
    pub fn assigned(&self, Assignment { root, ids, ports }: &Assignment) -> Result<Self, Error> {
        let n = self.nodes();
        let mut network = self.clone();
        if let Some(name) = root {
            let unknown = || {
                Error::Assignment(format!(
                    "there is no node `{}` to be the root",
                    name.escape_debug()
                ))
            };
            network = network.with_root(self.node(name).ok_or_else(unknown)?);
        }
        let counted =
            [("ids", ids.as_ref().map(Vec::len)), ("lists of ports", ports.as_ref().map(Vec::len))];
        if let Some((what, Some(count))) =
            counted.into_iter().find(|entry| entry.1.is_some_and(|count| count != n))
        {
            return Err(Error::Assignment(format!("there are {count} {what} for {n} nodes")));
        }
        if let Some(ids) = ids {
            network = network.with_ids(ids.clone());
        }
        if let Some(rows) = ports {
            let uneven = (0..n).find(|&p| rows[p].len() != self.degree(p));
            network =
                uneven.map_or_else(|| network.with_ports(rows.concat()), Err).map_err(|p| {
                    Error::Assignment(format!(
                        "the ports of node {p} must list its neighbors, {:?}",
                        self.neighbors(p)
                    ))
                })?;
        }
        Ok(network)
    }

    /// The node with this name.
    pub fn node(&self, name: &str) -> Option<usize> {
        (0..self.nodes()).find(|&p| self.names().raw(p) == name)
    }

    /// Every root, every order of the ids and every order of the ports, as far as they are `varied`.
    /// Of those that an automorphism keeping the `fixed` landmarks makes alike, only the first is given.
    /// `None` if there are too many to go through.
    pub fn assignments(&self, varied: Landmarks, fixed: Landmarks) -> Option<Vec<Assignment>> {
        let n = self.nodes();
        let factorial = |count: usize| (1..=count).map(|factor| factor as f64).product::<f64>();
        let ways = [
            (varied.ids, factorial(n)),
            (varied.ports, (0..n).map(|p| factorial(self.degree(p))).product()),
        ];
        if ways.iter().filter(|way| way.0).map(|way| way.1).product::<f64>()
            > MAX_ASSIGNMENTS as f64
        {
            return None;
        }
        let mut found = vec![Assignment::default()];
        let mut kept = fixed;
        // Each part is chosen under the automorphisms that keep those before it.
        let mut choose = |part: fn(&Self, &[Vec<u32>]) -> Vec<Assignment>, kept| {
            let extend = |so_far: &Assignment| {
                let network = self.assigned(so_far).expect("it was made for this network");
                let so_far = so_far.clone();
                part(&network, &network.automorphisms(kept))
                    .into_iter()
                    .map(move |new| new.or(&so_far))
            };
            found = found.iter().flat_map(extend).collect();
        };
        if varied.root {
            choose(Self::roots, kept);
            kept.root = true;
        }
        if varied.ids {
            choose(Self::id_orders, kept);
            kept.ids = true;
        }
        if varied.ports {
            choose(Self::port_orders, kept);
        }
        Some(found)
    }

    fn roots(&self, generators: &[Vec<u32>]) -> Vec<Assignment> {
        let firsts =
            representatives(0..self.nodes() as u32, generators, |&p, image| image[p as usize]);
        firsts
            .map(|p| Assignment {
                root: Some(self.names().raw(p as usize).into()),
                ..Assignment::default()
            })
            .collect()
    }

    fn id_orders(&self, generators: &[Vec<u32>]) -> Vec<Assignment> {
        let mut ids: Vec<_> = (0..self.nodes()).map(|p| self.id(p)).collect();
        ids.sort_unstable();
        let all = std::iter::successors(Some(ids), |ids| {
            Some(ids.clone()).and_then(|mut ids| advance(&mut ids).then_some(ids))
        });
        let firsts = representatives(all, generators, |ids, image| {
            image.iter().map(|&q| ids[q as usize]).collect()
        });
        firsts.map(|ids| Assignment { ids: Some(ids), ..Assignment::default() }).collect()
    }

    fn port_orders(&self, generators: &[Vec<u32>]) -> Vec<Assignment> {
        let nodes = 0..self.nodes();
        let mut links = self.adjacency().1.to_vec();
        nodes.clone().for_each(|p| links[self.row(p)].sort_unstable());
        let all = std::iter::successors(Some(links), |links| {
            let mut links = links.clone();
            nodes.clone().rev().any(|p| advance(&mut links[self.row(p)])).then_some(links)
        });
        let moved = |links: &Vec<u32>, image: &[u32]| {
            let mut moved = links.clone();
            for p in nodes.clone() {
                let there = &mut moved[self.row(image[p] as usize)];
                there
                    .iter_mut()
                    .zip(&links[self.row(p)])
                    .for_each(|(link, &q)| *link = image[q as usize]);
            }
            moved
        };
        let rows = |links: Vec<u32>| nodes.clone().map(|p| links[self.row(p)].to_vec()).collect();
        representatives(all, generators, moved)
            .map(|links| Assignment { ports: Some(rows(links)), ..Assignment::default() })
            .collect()
    }
}

/// The first of each orbit.
fn representatives<T: Clone + Eq + std::hash::Hash>(
    all: impl Iterator<Item = T>,
    generators: &[Vec<u32>],
    act: impl Fn(&T, &[u32]) -> T,
) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    all.filter(move |item| {
        let mut pending = Vec::from_iter(seen.insert(item.clone()).then(|| item.clone()));
        let is_first = !pending.is_empty();
        while let Some(item) = pending.pop() {
            pending.extend(
                generators
                    .iter()
                    .map(|image| act(&item, image))
                    .filter(|image| seen.insert(image.clone())),
            );
        }
        is_first
    })
}

/// Goes on to the next permutation. From the last it goes back to the first, and says false.
fn advance<T: Ord>(items: &mut [T]) -> bool {
    let pivot = items.windows(2).rposition(|pair| pair[0] < pair[1]);
    let tail = pivot.map_or(0, |pivot| pivot + 1);
    items[tail..].reverse();
    if let Some(pivot) = pivot {
        let larger = tail + items[tail..].partition_point(|item| *item <= items[pivot]);
        items.swap(pivot, larger);
    }
    pivot.is_some()
}
