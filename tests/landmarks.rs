//! Every engine reads a network's own ids, root, ports and direction.
//!
//! Each algorithm calls these `me`, `boss` and `before`. Its twin runs on the plain family, and
//! computes the same from the node's number.

use restab::{
    Algorithm, Cost, Daemon, FastPaths, Plain, Problem, Source, Status, Watch,
    check::{Options, Use},
    graph::{Family, Network, Random},
    lang::Packed,
};

const ALGORITHMS: [&str; 5] = [
    // Ids in guards, statements and the target.
    "network any var x: 0..2
     def want = if all(q in neighbors: q.me <= me) then (me % 3 + me // 5) % 3 else 0
     rule fix: x != want -> x := want
     rule shake: x != want and any(q in neighbors: q.x == 2 and q.me < me) -> x := random 0..2
     goal all(p in processes: p.x == p.want or p.x == 2)",
    // Pointers, and ids as the arguments of a rule.
    "network any var to: neighbor?
     def fit = to != none and all(q in neighbors: q.me <= to.me)
     rule point(q in neighbors): not fit and (to == none or q.me > to.me) -> to := q
     rule wait(v in {me, 0}): to == none and v < 0 -> to := random neighbors
     goal all(p in processes: p.fit)",
    // Ids in a range.
    "network any var x: 0..1 + me % 2
     rule down: x > 0 and all(q in neighbors: q.x <= x) -> x := x - 1
     goal sum(p in processes: p.x * (p.me % 4)) == 0",
    // Only the root stands out, so a table serves the others.
    "network any var x: 0..2
     def want = if boss then 0 else min(2, 1 + min(q in neighbors: q.x))
     rule fix: x != want -> x := want
     goal silent",
    "network ring var x: 0..2
     rule copy: not boss and x != before.x -> x := before.x
     rule reset: boss and x != 0 -> x := 0
     goal silent and any(p in processes: p.boss and p.x == 0)",
];

/// Ids that repeat, lie outside `0..n`, or would overflow a word in a sum.
const IDS: [(i64, i64); 4] = [(-7, 3), (1, 0), (0, 40), (-1 << 58, i64::MIN / 2)];

fn twins(algorithm: &str, graph: &str, seed: u64) -> [Problem; 2] {
    let plain = graph.parse::<Family>().unwrap().build().unwrap();
    let (n, (factor, offset)) = (plain.nodes(), IDS[seed as usize % IDS.len()]);
    let (root, mut random) = (1 + seed as usize % (n - 1), Random::new(seed, 0));
    let mut links = plain.adjacency().1.to_vec();
    (0..n).for_each(|p| links[plain.row(p)].sort_by_cached_key(|_| random.word()));
    let ids = (0..n as i64).map(|p| p / 2 * factor + offset).collect();
    let names = Vec::from_iter((0..n).map(|p| format!("{}", n - p)));
    let own: Network = plain.with_ids(ids).with_root(root).with_ports(links).unwrap();
    let own = own.with_names(&names).unwrap().with_direction(1, 0);
    let source = |me: &str, boss: &str, side: &str| {
        let before = algorithm.contains("before").then(|| format!("def before = {side}"));
        let text =
            format!("{algorithm} def me = {me} def boss = {boss} {}", before.unwrap_or_default());
        Source::new("a.stab", text)
    };
    let computed =
        source(&format!("id // 2 * {factor} + {offset}"), &format!("id == {root}"), "right");
    [Problem::new(source("id", "root", "left"), own), Problem::new(computed, graph)]
}

fn cases(graphs: &[&'static str]) -> Vec<(&'static str, &'static str, u64)> {
    let pairs = ALGORITHMS.iter().flat_map(|text| graphs.iter().map(move |graph| (*text, *graph)));
    let fitting =
        pairs.filter(|(text, graph)| text.contains("network any") || graph.contains("ring"));
    fitting.flat_map(|(text, graph)| (0..4).map(move |seed| (text, graph, seed))).collect()
}

#[test]
fn the_checker_gives_twins_the_same_values() {
    for (algorithm, graph, seed) in cases(&["ring:4", "complete:4", "star:5"]) {
        let [own, twin] = twins(algorithm, graph, seed);
        for daemon in [Daemon::Distributed, Daemon::Synchronous] {
            let values = |problem: &Problem, shortcuts| {
                let mut options = Options::default();
                (options.exact, options.symmetry, options.factoring) = (true, shortcuts, shortcuts);
                let problem = problem.clone().with_daemon(daemon);
                let report = problem.check(&options, &Watch::default()).unwrap().result;
                (
                    report.configurations,
                    [report.worst, report.mean].map(|it| it.expect(algorithm).exact),
                )
            };
            let expected = values(&twin, Use::Never);
            for shortcuts in [Use::Never, Use::Always] {
                assert_eq!(values(&own, shortcuts), expected, "{graph}, {seed}: {algorithm}");
            }
        }
    }
}

#[test]
fn tables_and_machine_code_agree_with_the_interpreter() {
    for (algorithm, graph, seed) in cases(&["ring:9", "torus:3x3", "star:7"]) {
        let instance = twins(algorithm, graph, seed)[0].instance().unwrap();
        let quick: Packed<2> = instance.packed().unwrap();
        // Machine code leaves the longest arguments of rules to the interpreter.
        assert!(quick.compile() || seed == 3 && algorithm == ALGORITHMS[1], "{algorithm}");
        let (mut plain, mut random) = (Plain::new(quick.specification()), Random::new(seed, 1));
        let answers = (1 << Status::share(quick.specification().watched_terms().len())) - 1;
        let processes = 0..instance.network().nodes();
        for _ in 0..30 {
            let now = Vec::from_iter(processes.clone().map(|p| quick.arbitrary(p, &mut random)));
            for p in processes.clone() {
                // A fresh one has not yet been used enough to be compiled.
                let slow: Packed<2> = instance.packed().unwrap();
                let status = quick.fast_paths().status(&mut plain, &now, p);
                assert_eq!(status.0 & answers, plain.status(&slow, &now, p).0, "{algorithm}");
                if status.has(Status::ENABLED) {
                    let next = quick.fast_paths().advance(
                        &mut plain,
                        &now,
                        p,
                        status,
                        &mut random.clone(),
                    );
                    assert_eq!(next.ok(), plain.advance(&slow, &now, p, &mut random).ok());
                }
            }
        }
    }
}

#[test]
fn twins_export_the_same_model() {
    let [own, twin] = twins(ALGORITHMS[4], "ring:4", 1).map(|problem| {
        let model = problem.instance().unwrap().prism(Daemon::Central, Cost::Steps).unwrap().model;
        Vec::from_iter(model.lines().filter(|line| !line.starts_with("//")).map(str::to_owned))
    });
    assert_eq!(own, twin);
}
