//! What a process concludes from its view alone.

use std::{collections::HashMap, fmt};

use crate::Tree;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Role {
    /// The view is that of no network of this size.
    Undecided,
    /// So many processes have this view, and so none can be singled out.
    Symmetric(usize),
    /// Every process has a view of its own.
    Elected {
        leads: bool,
        /// In ascending order, those in the spanning tree that all processes agree on.
        tree_ports: Box<[usize]>,
    },
}

/// A role, with the top of the view that it follows from. Views change at the bottom for long after
/// the top has settled, and the role need not be worked out again for that.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub role: Role,
    top: Tree,
    depth: usize,
}

impl Reading {
    /// Takes any tree, however corrupt. It looks twice as far each time that the map is not complete.
    pub fn new(view: &Tree, n: usize) -> Self {
        let mut radius = 2;
        loop {
            let top = view.cut(n - 1 + radius);
            let depth = n - 1 + radius;
            let role = match Map::read(top, n, radius) {
                Ok(map) if map.names.len() == n => map.elect(),
                Ok(map) if n.is_multiple_of(map.names.len()) => {
                    Role::Symmetric(n / map.names.len())
                }
                Ok(_) | Err(Unreadable::Wrong) => Role::Undecided,
                Err(Unreadable::Beyond) => {
                    radius *= 2;
                    continue;
                }
            };
            return Self { role, top: top.clone(), depth };
        }
    }

    pub fn fits(&self, view: &Tree) -> bool {
        *view.cut(self.depth) == self.top
    }
}

impl Role {
    pub fn leads(&self) -> bool {
        matches!(self, Self::Elected { leads: true, .. })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undecided => f.write_str("undecided"),
            Self::Symmetric(alike) => write!(f, "symmetric({alike})"),
            Self::Elected { leads, .. } => f.write_str(if *leads { "leader" } else { "follower" }),
        }
    }
}

/// The network up to equal views. A process's name is its view down to depth n - 1.
struct Map<'a> {
    /// The first is that of the process itself.
    names: Vec<&'a Tree>,
    /// For each name and port, the name and the port at the far end.
    links: Vec<Vec<(usize, usize)>>,
}

enum Unreadable {
    Wrong,
    /// The map goes on past the radius.
    Beyond,
}

impl<'a> Map<'a> {
    fn read(view: &'a Tree, n: usize, radius: usize) -> Result<Self, Unreadable> {
        let own = view.cut(n - 1);
        let mut numbers = HashMap::from([(own, 0)]);
        let mut names = vec![own];
        let mut found = vec![(view, 0)];
        let mut links = vec![vec![None; own.children().len()]];
        // Breadth first. Deeper than n - 1, a view is too short to hold a name.
        let mut near = 0;
        while let Some(&(tree, depth)) = found.get(near).filter(|entry| entry.1 < n - 1) {
            if depth == radius {
                return Err(Unreadable::Beyond);
            }
            for (port, (far_port, child)) in tree.children().iter().enumerate() {
                let name = child.cut(n - 1);
                let far = *numbers.entry(name).or_insert(names.len());
                if far == names.len() {
                    names.push(name);
                    found.push((child, depth + 1));
                    links.push(vec![None; name.children().len()]);
                }
                let ends = [(near, port), (far, *far_port as usize)];
                for [(name, port), other] in [ends, [ends[1], ends[0]]] {
                    let link = links[name].get_mut(port).filter(|_| far < n);
                    if link.is_none_or(|link| *link.get_or_insert(other) != other) {
                        return Err(Unreadable::Wrong);
                    }
                }
            }
            near += 1;
        }
        let links: Option<_> = links.into_iter().map(|row| row.into_iter().collect()).collect();
        Ok(Self { names, links: links.ok_or(Unreadable::Wrong)? })
    }

    /// The least name leads, and the tree is breadth first from it, by ascending ports.
    fn elect(&self) -> Role {
        let leader = (0..self.names.len()).min_by_key(|&name| self.names[name]).unwrap_or(0);
        let mut order = vec![leader];
        let mut reached = vec![false; self.names.len()];
        reached[leader] = true;
        let mut tree_ports = Vec::new();
        let mut next = 0;
        while let Some(&parent) = order.get(next) {
            next += 1;
            for (port, &(child, far_port)) in self.links[parent].iter().enumerate() {
                if !std::mem::replace(&mut reached[child], true) {
                    order.push(child);
                    tree_ports.extend((parent == 0).then_some(port));
                    tree_ports.extend((child == 0).then_some(far_port));
                }
            }
        }
        tree_ports.sort_unstable();
        Role::Elected { leads: leader == 0, tree_ports: tree_ports.into() }
    }
}
