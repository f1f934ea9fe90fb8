use std::fmt::{self, Write};

use super::dot::Id;
use crate::{Network, Shape};

impl Network {
    /// The network in the DOT language. Reading that gives the same network with the same numbers.
    pub fn to_dot(&self) -> String {
        let mut dot = String::new();
        self.write_dot(&mut dot).expect("a string takes any write");
        dot
    }

    fn write_dot(&self, dot: &mut String) -> fmt::Result {
        let line = self.direction().and_then(|_| {
            [Shape::Path, Shape::Ring].into_iter().find_map(|shape| self.oriented(shape))
        });
        let sides = line.as_ref().and_then(Network::orientation);
        let (kind, arrow) = if sides.is_some() { ("digraph", "->") } else { ("graph", "--") };
        let name = |p| Id(self.names().raw(p));
        writeln!(dot, "{kind} {{")?;
        for p in 0..self.nodes() {
            write!(dot, "  {}", name(p))?;
            let id = self.ids().map(|ids| format!("pid={}", ids[p]));
            let root = (p == self.root() && p != 0).then(|| "root=true".to_owned());
            let init = self.initial().get(&p).map(|text| format!("init={}", Id((**text).into())));
            end_statement(dot, [id, root, init])?;
        }
        let ascending = (0..self.nodes()).all(|p| self.neighbors(p).is_sorted());
        for p in 0..self.nodes() {
            for (port, &q) in self.neighbors(p).iter().enumerate() {
                let q = q as usize;
                if sides.map_or(p < q, |sides| sides.right(p) == Some(q)) {
                    write!(dot, "  {} {arrow} {}", name(p), name(q))?;
                    let weight = Some(self.given_weight(p, port)).filter(|&weight| weight != 1.0);
                    let weight = weight.map(|weight| format!("weight=\"{weight}\""));
                    let ports = (!ascending).then(|| {
                        format!("sourceport={port}, targetport={}", self.far_port(p, port))
                    });
                    end_statement(dot, [ports, weight])?;
                }
            }
        }
        writeln!(dot, "}}")
    }
}

fn end_statement<const N: usize>(dot: &mut String, attributes: [Option<String>; N]) -> fmt::Result {
    match Vec::from_iter(attributes.into_iter().flatten()).join(", ") {
        list if list.is_empty() => writeln!(dot, ";"),
        list => writeln!(dot, " [{list}];"),
    }
}
