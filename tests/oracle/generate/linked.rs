//! Algorithms that read ports, ids and weights, on networks that have been given them, with
//! `ensures`, `recurs`, `stable` and `claim`.

use restab::{Graph, graph::Family};

use super::{Case, Generator};

/// The variables besides `x`, rules that use them, and a condition on a process.
const PARTS: [(&str, &str); 10] = [
("rule r(q in neighbors): x == 0 and key(q) > 0 and not any(o in neighbors: o.x > key(o)) and q.x == 1 -> x := q.x", "p.x == 1"),
    ("rule r: best != none and best.x > x -> x := best.x", "p.x == 1"),
    ("rule r: best != none and best.x == x -> x := random 0..1", "p.best == none or p.best.x != p.x"),
    (
        "rule a: best != none and best.x != x -> x := best.x  rule b: x == 0 -> x := random 0..1  priority a > b",
        "p.x == 1",
    ),
    (
        "var to: neighbor?  rule r: to != best -> to := best  rule s: to != none and to.to == self and x == 0 -> x := 1",
        "p.to == p.best",
    ),
    (
        "var a[neighbors]: bool  rule r(q in neighbors): a[q] and q.a[self] -> a[q] := random {false, true}",
        "not any(q in p.neighbors: p.a[q] and q.a[p])",
    ),
    (
        "var a[neighbors]: bool  rule r: any(q in neighbors: a[q] != (q == best)) -> a[q in neighbors] := q == best",
        "count(q in p.neighbors: p.a[q]) <= 1",
    ),
    (
        "var lead: id  def least = min(id, min(q in neighbors: q.lead))  rule r: lead != least -> lead := least",
        "p.lead <= p.id",
    ),
    (
        "var up: bool where degree > 1 else root  rule r: degree > 1 and up != (x == 1) -> up := x == 1
         rule s: x == 0 and any(q in neighbors: q.up) -> x := 1",
        "p.up == (p.x == 1)",
    ),
    (
        "rule r: all(q in neighbors: q.x == x or key(q) > 1) -> x := 1 - x  rule s: root and x == 0 -> skip",
        "p.enabled or p.x == 0",
    ),
];

impl Generator<'_> {
    pub(super) fn linked(mut self) -> Case {
        let (rules, good) = self.pick(&PARTS);
        let key =
            self.pick(&["q.x", "weight(q)", "port(q)", "q.id", "q.degree", "q.x + weight(q)"]);
        let best = self.pick(&[
            "first(q in neighbors where key(q) > 0)",
            "argmin(q in neighbors: key(q))",
            "argmax(q in neighbors where q.x >= x: key(q))",
        ]);
        let mut text = format!("var x: 0..1\ndef key(q) = {key}\ndef best = {best}\n{rules}\n");
        if self.one_in(2) {
            text += if rules.contains("rule r") { "recurs r\n" } else { "recurs a, b\n" };
        }
        if self.one_in(2) {
            let cost = self.pick(&["steps", "moves", "rounds"]);
            text +=
                &format!("claim {cost} <= {}\n", self.pick(&["1", "n - 1", "n", "2 * n + 1/2"]));
        }
        let everywhere = format!("all(p in processes: {good})");
        let near = "all(p in processes: all(q in processes where dist(p, q) == 2: p.x == q.x))";
        let sets = ["silent", &everywhere, &everywhere, "not silent", near];
        let keyword = self.pick(&["legitimate", "legitimate", "legitimate stable"]);
        let mut predicates = vec![(keyword, self.pick(&sets).to_owned())];
        if self.one_in(2) {
            predicates.push(("ensures", self.pick(&sets).to_owned()));
        }
        let name = self.pick(&["path:2", "path:3", "path:3", "ring:3", "star:4", "ring:4"]);
        let case = Case::of(&text, &predicates, name);
        case.on(self.furnished(name))
    }

    /// The network with some of ids, a root, port orders and weights drawn at random.
    pub(super) fn furnished(&mut self, name: &str) -> Graph {
        let mut network = name.parse::<Family>().unwrap().build().unwrap();
        let n = network.nodes();
        if self.one_in(2) {
            network = network.with_ids((0..n).map(|_| self.random.below(3) as i64).collect());
        }
        if self.one_in(2) {
            network = network.with_root(self.random.index(n)).with_random_ports(self.random);
        }
        if self.one_in(2) {
            let links =
                (0..n).flat_map(|p| network.neighbors(p).iter().map(move |&q| (p, q as usize)));
            let weighted =
                links.filter(|(p, q)| p < q).map(|(p, q)| (p, q, self.random.below(3) as i64));
            network = network.with_weights(Vec::from_iter(weighted));
        }
        Graph::new(format!("{name} as\n{}", network.to_dot()), network)
    }
}
