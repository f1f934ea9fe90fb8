//! Algorithms with two or three states, for rings and paths of any size.

use restab::{Problem, Source, graph::Random};

const DAEMONS: [&str; 14] = [
    "central",
    "central",
    "central",
    "distributed",
    "distributed",
    "synchronous",
    "synchronous",
    "locally-central",
    "fair-central",
    "fair-distributed",
    "random-central",
    "random-distributed",
    "bounded(0)",
    "bounded(1)",
];

struct Writer {
    random: Random,
    states: u64,
    /// What tells some processes from the others.
    landmark: Option<&'static str>,
    /// The names for the states of the neighbors that are read.
    sides: &'static [&'static str],
    defs: Vec<String>,
}

pub fn ring_algorithm(seed: u64) -> Problem {
    let mut it = Writer {
        random: Random::new(seed, 0),
        states: 2,
        landmark: None,
        sides: &[],
        defs: Vec::new(),
    };
    let daemon = it.pick(&DAEMONS);
    let is_slow_to_check = ["random-distributed", "bounded(1)"].contains(&daemon);
    it.states += u64::from(it.chance(if is_slow_to_check { 5 } else { 40 }));
    it.sides = it.pick(&[&["l"][..], &["r"], &["l", "r"], &["l", "r"]]);
    let is_path = it.chance(25);
    let landmarks = ["root", "right != none and right.root", "any(q in neighbors: q.id < id)"];
    it.landmark = it.chance(30).then(|| it.pick(&landmarks));
    let shape = if is_path { "path" } else { "ring" };
    let mut lines = vec![
        format!("network {shape}"),
        format!("daemon {daemon}"),
        format!("var x: 0..{}", it.states - 1),
    ];
    for (name, side) in [("l", "left"), ("r", "right")] {
        let end = if is_path {
            format!("if {side} == none then {} else ", it.state())
        } else {
            String::new()
        };
        lines.push(format!("def {name} = {end}{side}.x"));
    }
    if it.landmark == Some("root") && it.chance(50) {
        // The root has more states than the others.
        lines.push("var y: bool where root else false".to_owned());
        lines.push(format!("rule s: root and y != ({}) -> y := not y", it.guard()));
        it.landmark = Some("any(q in neighbors: q.y)");
    }
    if it.chance(20) {
        let sizes = ["n % 2 == 1", "n % 3 != 0", "n >= 4", "n % 2 == 0 or n < 5", "n * n != 16"];
        lines.push(format!("require {}, \"not this size\"", it.pick(&sizes)));
    }
    let rules = 1 + it.random.below(3);
    lines.extend((0..rules).map(|number| it.rule(number)));
    let target = match it.random.below(12) {
        0..6 => "legitimate silent".to_owned(),
        6 | 7 => {
            format!("legitimate count(p in processes: p.enabled) {} 1", it.pick(&["==", "<="]))
        }
        8 | 9 => format!("legitimate {}", it.predicate()),
        10 if daemon != "bounded(1)" => format!("legitimate stable {}", it.predicate()),
        _ => format!("goal {}", it.predicate()),
    };
    if !target.starts_with("goal") && !target.ends_with("silent") && it.chance(30) {
        lines.push(format!("recurs r{}", it.random.below(rules)));
    }
    if !target.ends_with("silent") && it.chance(40) {
        lines.push(format!(
            "critical {}",
            if it.chance(60) { "enabled".to_owned() } else { it.guard() }
        ));
    }
    lines.push(target);
    if it.chance(15) {
        let start = it.predicate();
        lines.extend(it.chance(50).then(|| format!("invariant {start}")));
        lines.push(format!("initial {start}"));
    }
    lines.extend(it.chance(10).then(|| format!("ensures {}", it.predicate())));
    lines.extend(std::mem::take(&mut it.defs));
    let sizes = if is_path {
        "path:2.."
    } else {
        it.pick(&["ring:2..", "ring:3..", "ring:3..", "ring:3..+2"])
    };
    Problem::new(Source::new("ring.stab", lines.join("\n") + "\n"), sizes)
}

impl Writer {
    fn chance(&mut self, percent: u64) -> bool {
        self.random.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.index(items.len())]
    }

    fn state(&mut self) -> u64 {
        self.random.below(self.states)
    }

    fn value(&mut self) -> String {
        let side = self.pick(self.sides);
        match self.random.below(6) {
            0 | 1 => self.state().to_string(),
            2 | 3 => side.to_owned(),
            _ => format!("({} + 1) % {}", self.pick(&["x", side]), self.states),
        }
    }

    fn guard(&mut self) -> String {
        let atoms = 1 + self.random.below(3);
        let atom = |_| {
            let side = self.pick(self.sides);
            let landmark = self.landmark;
            match landmark {
                Some(landmark) if self.chance(25) => {
                    format!("{}({landmark})", self.pick(&["", "not "]))
                }
                _ => format!(
                    "{} {} {}",
                    self.pick(&["x", side]),
                    self.pick(&["==", "==", "!=", "<"]),
                    self.value()
                ),
            }
        };
        Vec::from_iter((0..atoms).map(atom)).join(" and ")
    }

    fn rule(&mut self, number: u64) -> String {
        let guard = self.guard();
        let value = self.value();
        let body = match self.random.below(10) {
            0 => format!("x := random 0..{}", self.states - 1),
            1 | 2 => {
                format!("choose {{ 1/3: x := {value} | 2/3: x := {} }}", self.pick(&["x", "0"]))
            }
            _ => format!("x := {value}"),
        };
        let changes = if self.chance(90) { format!(" and x != {value}") } else { String::new() };
        format!("rule r{number}: {guard}{changes} -> {body}")
    }

    fn predicate(&mut self) -> String {
        let name = format!("d{}", self.defs.len());
        let guard = self.guard();
        self.defs.push(format!("def {name} = {guard}"));
        let bound = self.random.below(4);
        // A predicate that nests deeply is refused.
        match self.random.below(if self.defs.len() < 6 { 13 } else { 9 }) {
            10 => format!("count(p in processes: p.{name}) >= n - {bound}"),
            11 => format!("(({}) == ({}))", self.predicate(), self.predicate()),
            12 => format!(
                "(if any(p in processes: p.{name}) then {} else n > {bound})",
                self.predicate()
            ),
            0..3 => format!("all(p in processes: not p.{name})"),
            3 | 4 => format!("any(p in processes: p.{name})"),
            5 | 6 => format!(
                "count(p in processes: p.{name}) {} {bound}",
                self.pick(&["==", "<=", "!="])
            ),
            7 => format!("sum(p in processes: p.x) + count(p in processes: p.{name}) <= {bound}"),
            8 => "all(p in processes: all(q in processes: p.x == q.x))".to_owned(),
            _ => format!("(max(p in processes: p.x) < {} or {})", self.state(), self.predicate()),
        }
    }
}
