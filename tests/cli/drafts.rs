//! Wrong algorithms that a bare check of convergence would pass.

use crate::{Folder, restab, with_file};

/// The kinds of counterexample, each of which has been saved and replayed.
fn failures(source: &str, arguments: &str) -> Vec<String> {
    let folder = Folder::new();
    let outcome = folder
        .write("mine.stab", source)
        .run(&format!("check {arguments} --json --witness run.json"));
    assert_eq!(outcome.status, 1, "{}{}", outcome.out, outcome.err);
    let replayed = folder.run("replay run.json");
    assert!(replayed.status < 2 && replayed.err.is_empty(), "{}", replayed.err);
    let report = outcome.json();
    let found = report.get("failure").unwrap_or(&report)["counterexamples"].as_array().unwrap();
    found.iter().map(|each| each["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn doing_nothing_is_silent_but_ensures_nothing() {
    let idle = "var x: bool  rule never: x and not x -> skip  legitimate silent";
    let passed = with_file(idle, "check mine.stab --graph path:3");
    let said = passed.out + &passed.err;
    assert!(said.contains("vacuous") && said.contains("`never` is never enabled"), "{said}");
    let promised = format!("{idle}  ensures any(p in processes: p.x)");
    assert_eq!(failures(&promised, "mine.stab --graph path:3"), ["ensures"]);
}

#[test]
fn a_unison_that_converges_and_then_deadlocks_fails() {
    let arguments = "unison --graph ring:4 -p tail=2 -p k=4";
    assert_eq!(restab(&format!("check {arguments} --json")).json()["converges"], true);
    assert_eq!(failures("", arguments), ["recurrence"]);
}

#[test]
fn flooding_the_least_id_fails_on_a_fake_one() {
    let flood = |domain| {
        format!(
            "var lead: {domain}
             def least = min(min(id, lead), min(q in neighbors: q.lead))
             rule adopt: lead != least -> lead := least
             legitimate silent
             ensures all(p in processes: p.lead == 0)"
        )
    };
    assert_eq!(with_file(flood("0..n-1"), "check mine.stab --graph path:3").status, 0);
    assert_eq!(failures(&flood("id"), "mine.stab --graph path:3"), ["ensures"]);
}

#[test]
fn the_worst_ids_cost_more_than_the_default_ones() {
    let command = "check manne-matching --graph star:4 --cost moves";
    assert!(restab(command).out.lines().next().unwrap().contains("ids"));
    assert_eq!(restab(&format!("{command} --json")).json()["worst"]["upper"], 11.0);
    let survey = restab(&format!("{command} --ids all --json")).json();
    assert_eq!(survey["worst"]["upper"], 15.0);
    let again =
        survey["worst_instance"]["command"].as_str().unwrap().strip_prefix("restab ").unwrap();
    assert_eq!(restab(&format!("{again} --json")).json()["worst"]["upper"], 15.0);
}

#[test]
fn a_false_claim_fails_on_the_smallest_instance() {
    let source = "use independent-set  claim moves <= n + 1";
    assert_eq!(failures(source, "mine.stab --graph connected:2..5 --ids all"), ["claim"]);
    let survey =
        with_file(source, "check mine.stab --graph connected:2..5 --ids all --json").json();
    let smaller = survey["failure"]["nodes"].as_u64().unwrap() - 1;
    assert_eq!(
        with_file(source, &format!("check mine.stab --graph connected:2..{smaller} --ids all"))
            .status,
        0
    );
}

#[test]
fn instances_are_counted_up_to_isomorphism() {
    // Rooted connected graphs, labeled connected graphs, and trees.
    for (arguments, instances) in [
        ("distances --graph connected:4 --roots all", 11),
        ("independent-set --graph connected:4 --ids all", 38),
        ("matching --graph trees:2..7 --ids all", 24),
    ] {
        assert_eq!(restab(&format!("check {arguments} --json")).json()["instances"], instances);
    }
}

#[test]
fn limits_are_no_verdict() {
    let climbs = "var c: int init 0..1  rule up: true -> c := c + 1  goal false";
    with_file(climbs, "check mine.stab --graph path:1").refused(3, "`c`");
    let falls = "var c: int init 0..1  rule up: c < 50 -> c := c + 1  goal silent";
    assert_eq!(
        with_file(falls, "check mine.stab --graph path:2 --json").json()["worst"]["upper"],
        100.0
    );
    let wide = "var x: 0..9999  rule r: x > 0 -> x := 0  goal silent";
    let outcome = with_file(wide, "check mine.stab --graph connected:1..3 --memory 200MB --json");
    let survey = outcome.json();
    assert!(outcome.status == 3 && survey["holds"].is_null());
    assert_eq!(
        survey["too_large"].as_array().unwrap().len() as u64
            + survey["instances"].as_u64().unwrap(),
        4
    );
    with_file("var x: bool  initial false  goal true", "check mine.stab --graph path:2")
        .refused(2, "initial");
}
