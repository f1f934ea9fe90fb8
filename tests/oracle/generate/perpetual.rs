//! Tokens and clocks, with random ways to dawdle.

use super::{Case, Generator};

/// The kind of network, when a process is ready, and the next value of its counter modulo `m`.
const PACES: [(&str, &str, &str); 6] = [
    ("ring", "t != (left.t + 1) % m", "(left.t + 1) % m"),
    ("ring", "t != (left.t + 1) % m", "(t + 1) % m"),
    ("ring", "root == (t == left.t)", "if root then (t + 1) % m else left.t"),
    ("any", "all(q in neighbors: q.t in {t, (t + 1) % m})", "(t + 1) % m"),
    ("any", "t == 0 or any(q in neighbors: q.t != 0)", "(t + 1) % m"),
    ("any", "true", "(t + 1 + count(q in neighbors: q.t == t) // 2) % m"),
];

impl Generator<'_> {
    pub(super) fn perpetual(mut self) -> Case {
        let (shape, ready, next) = self.pick(&PACES);
        let chance =
            self.pick(&["1/2", "1/3", "1/(degree + 2)", "(t + 1)/(m + 1)", "1e-30", "1e-30"]);
        let graph = match shape {
            // The reference's fractions grow too long on more processes.
            _ if chance == "1e-30" => "ring:2",
            "ring" => self.pick(&["ring:2", "ring:3", "ring:3", "ring:4"]),
            _ => self.pick(&["path:1", "path:2", "path:3", "ring:3", "ring:4", "star:4"]),
        };
        let m = self.pick(&[2, 3, 3, 4]);
        let mut text = format!(
            "network {shape}\nconst m = {m}\nvar t: 0..m-1\ndef ready = {ready}\ndef chance = {chance}\n"
        );
        let rules = self.pick(&[
            "rule go: ready -> PASS",
            "rule go: ready -> PASS",
            "rule go: ready -> choose { chance: PASS | 1 - chance: skip }",
            "rule go: ready -> choose { chance: PASS | 1 - chance: t := 0 }",
            "rule go: ready -> PASS  rule leap: ready and t == 0 -> t := random 0..m-1",
            "var w: bool  rule go: ready -> { if w { PASS }; w := not w or t == 0 }",
            "var w: bool  rule go: ready -> { PASS; if w { PASS } }",
            "var w: bool  rule go: ready -> { PASS; w := false }  rule wait: ready and not w -> w := true",
            "var w: bool  rule go: ready and w -> { PASS; w := random {false, true} }
             rule toss: ready and not w -> choose { chance: w := true | 1 - chance: PASS }",
        ]);
        text += &rules.replace("PASS", &format!("t := {next}"));
        let critical = self.pick(&["ready", "ready", "t == 0", "ready and t == 0", "t == id % m"]);
        text += &format!("\ncritical {critical}\n");
        if self.one_in(3) {
            text += "recurs go\n";
        }
        let sets = [
            "count(p in processes: p.ready) == 1",
            "not silent",
            "all(p in processes: all(q in p.neighbors: (p.t - q.t + 1) % m <= 2))",
            "count(p in processes: p.t == 0) < n",
        ];
        let mut predicates = vec![("legitimate", self.pick(&sets).to_owned())];
        if self.one_in(3) {
            let start = self.pick(&[&predicates[0].1, "all(p in processes: p.t == 0)"]);
            predicates.push(("initial", start.to_owned()));
        }
        Case::of(&text, &predicates, graph)
    }
}
