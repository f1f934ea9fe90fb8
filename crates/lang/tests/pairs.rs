//! Predicates over pairs of processes are split into totals, and keep their meaning.

use restab_core::{Algorithm, Evaluate, Term};
use restab_graph::{Family, Random};
use restab_lang::{Instance, Program};

fn instance(predicate: &str, graph: &str) -> Instance {
    let source = format!(
        "var x: -1..1  var b: bool  var s: {{A, B, C}}  var to: neighbor?  rule r: b -> skip  goal {predicate}"
    );
    let network = graph.parse::<Family>().unwrap().build().unwrap();
    Program::new("test.stab", &source, &[]).unwrap().on(&network).unwrap()
}

fn is_split(instance: &Instance) -> bool {
    !instance.roomy().specification().terms.contains(&Term::Whole)
}

fn pick<'a>(random: &mut Random, options: &[&'a str]) -> &'a str {
    options[random.index(options.len())]
}

fn condition(random: &mut Random, depth: u32) -> String {
    let order = pick(random, &["==", "!=", "<", "<=", ">", ">="]);
    let equality = pick(random, &["==", "!="]);
    match depth {
        0 => {
            let atoms = [
                "p.x ORDER q.x",
                "p.x ORDER q.x",
                "q.x - p.x ORDER 1",
                "p.x + p.id ORDER 1 - q.degree * q.x",
                "abs(p.x - q.x) ORDER 1",
                "p.x * q.x ORDER 0",
                "p.s SAME q.s",
                "p.b SAME q.b",
                "p.to SAME q.to",
                "p.to SAME q",
                "p SAME q",
                "q SAME p",
                "p.b",
                "q.b",
                "q.root",
                "q.enabled",
                "p.s == A",
                "any(r in q.neighbors: r.x > q.x)",
                "p.x ORDER max(r in processes: r.x)",
                "q.x * 2 ORDER count(r in processes: r.b)",
                "any(r in processes: r.x > p.x and r.b)",
                "any(c in 0..1: q.x == c and all(r in processes: r.x <= c))",
            ];
            pick(random, &atoms).replace("ORDER", order).replace("SAME", equality)
        }
        _ => {
            let [a, b, c] = [(); 3].map(|()| condition(random, depth - 1));
            let forms = [
                a.clone(),
                a.clone(),
                format!("not ({a})"),
                format!("({a} and {b})"),
                format!("({a} or {b})"),
                format!("(if {a} then {b} else {c})"),
            ];
            forms[random.index(forms.len())].clone()
        }
    }
}

#[test]
fn splitting_keeps_the_meaning() {
    let (mut split, mut varied) = (0, 0);
    for seed in 0..1500 {
        let random = &mut Random::new(seed, 0);
        let [outer, inner] = [(); 2].map(|()| pick(random, &["all", "any"]));
        let filter = pick(random, &["", "", " where q != p", " where q.b"]);
        let predicate = format!(
            "{outer}(p in processes: {inner}(q in processes{filter}: {}))",
            condition(random, 2)
        );
        // On the largest, the interpreter stops at the first process that decides.
        let graph =
            pick(random, &["path:1", "path:2", "path:3", "path:3", "star:4", "ring:5", "ring:33"]);
        let counted = predicate
            .replace("all(p in processes: ", "n == count(p in processes: ")
            .replace("any(p in processes: ", "0 < count(p in processes: ");
        let [own, plain] = [predicate.clone(), format!("if {counted} then true else false")]
            .map(|text| instance(&text, graph));
        let [quick, slow] = [&own, &plain].map(|instance| instance.packed::<8>().unwrap());
        if seed % 8 == 0 {
            quick.compile();
        }
        let (n, mut seen) = (own.network().nodes(), [false; 2]);
        for _ in 0..if n > 5 { 2 } else { 30 } {
            let now = Vec::from_iter((0..n).map(|p| quick.arbitrary(p, random)));
            let same =
                Vec::from_iter((0..n).map(|p| slow.read(p, &quick.show(p, &now[p])).unwrap()));
            let holds = slow.holds(&slow.specification().target, &same).unwrap();
            assert_eq!(
                quick.holds(&quick.specification().target, &now).unwrap(),
                holds,
                "{predicate} on {graph}, in {:?}",
                quick.show_all(&now)
            );
            seen[usize::from(holds)] = true;
        }
        split += usize::from(is_split(&own));
        varied += usize::from(is_split(&own) && seen == [true; 2]);
    }
    assert!(split > 500 && varied > 200, "{split} were split, and {varied} of those varied");
}

#[test]
fn the_usual_forms_are_split() {
    for predicate in [
        "all(p in processes: all(q in processes: p.x == q.x))",
        "all(p in processes: all(q in processes where q != p: p.s == q.s and p.b == q.b))",
        "all(p in processes: all(q in processes: abs(p.x - q.x) <= 1))",
        "all(p in processes: all(q in processes: p == q or not (p.b and q.b)))",
        "any(p in processes: p.b and all(q in processes: q == p or not q.b))",
        "all(p in processes: all(q in processes where q.root: p.x == q.x))",
        "all(p in processes: p.x == min(q in processes: q.x))",
        "any(c in -1..1: all(p in processes: p.x == c))",
    ] {
        assert!(is_split(&instance(predicate, "ring:5")), "{predicate}");
    }
}

#[test]
fn what_would_grow_too_large_stays_whole() {
    let ranges = "any(c in 0..30: any(d in 0..30: all(p in processes: p.x == c - d)))";
    let sum = (0..12).fold("(p.x - q.x)".to_owned(), |half, _| format!("({half} + {half})"));
    for predicate in [ranges, &format!("all(p in processes: all(q in processes: {sum} < 1))")] {
        assert_eq!(instance(predicate, "ring:5").roomy().specification().terms, [Term::Whole]);
    }
}
