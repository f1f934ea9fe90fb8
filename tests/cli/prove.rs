//! Proofs for every size, and their certificates.

use restab::Value;
use serde_json::json;

use crate::{Folder, restab, with_file};

#[track_caller]
fn has(arguments: &str, status: i32, fields: Value) {
    let outcome = restab(&format!("prove {arguments} --json"));
    let found = outcome.json();
    assert_eq!(outcome.status, status, "{arguments}: {found}");
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(found[name], *value, "{name} of {arguments}");
    }
}

#[test]
fn the_published_algorithms_are_proved() {
    for name in ["dining", "dining-original"] {
        has(name, 0, json!({"converges": true, "invariant": true, "unknown": [], "nodes": null}));
    }
    let lucky = json!({"self_stabilizing": true, "starvation_free": true, "certain": false});
    for name in ["herman", "beauquier", "token-mutex-weak -p m=3", "token-mutex-sync -p m=2"] {
        has(name, 0, lucky.clone());
    }
    has("hoepman -g ring:3..+2", 0, json!({"self_stabilizing": true, "certain": true}));
    let quadratic = json!({"certain": true, "recurs": true, "exclusion": true, "worst_degree": 2});
    has("dijkstra-three-state -d distributed", 0, quadratic.clone());
    has("dijkstra-four-state", 0, quadratic);
    for graph in ["ring:3..", "path:2.."] {
        has(&format!("matching -g {graph}"), 0, json!({"ensures": true, "worst_degree": 1}));
        has(&format!("coloring -g {graph}"), 0, json!({"converges": true, "worst_degree": null}));
        has(&format!("independent-set -g {graph}"), 0, json!({"all_ids": true, "reads": null}));
    }
}

#[test]
fn a_lucky_run_shows_that_coins_get_there() {
    let voter = "var x: bool  rule copy(q in neighbors): q.x != x -> x := q.x  legitimate silent";
    assert_eq!(with_file(voter, "prove mine.stab -d random-central").status, 0);
    assert_eq!(with_file(voter, "prove mine.stab -d central").status, 1);
    let redraw =
        "var c: 0..2  rule r: any(q in neighbors: q.c == c) -> c := random 0..2  legitimate silent";
    assert_eq!(with_file(redraw, "prove mine.stab -d synchronous").status, 0);
}

#[test]
fn a_daemon_that_is_too_strong_is_refuted_at_the_smallest_size() {
    let fails = |nodes| json!({"converges": false, "nodes": nodes, "certain": false});
    has("dining-original -d central", 1, fails(2));
    has("token-mutex-weak -p m=2 -d central", 1, fails(5));
    has("hoepman", 1, fails(4));
    has("dijkstra -p k=3 -d central", 1, fails(5));
}

/// Some counter is out of step with its left neighbor's, unless they can all be in step.
fn counters(modulus: u32) -> String {
    format!(
        "network ring  daemon central  var c: 0..{modulus}-1
         def behind = c != (left.c + 1) % {modulus}
         rule catch_up: behind -> c := (left.c + 1) % {modulus}
         goal any(p in processes: p.behind)"
    )
}

#[test]
fn a_failure_far_past_any_check_is_found_and_replays() {
    for modulus in [14, 31] {
        let folder = Folder::new();
        folder.write("mine.stab", counters(modulus));
        let outcome = folder.run("prove mine.stab --witness run.json --json");
        let found = outcome.json();
        assert_eq!((outcome.status, &found["nodes"]), (1, &json!(modulus)));
        assert_eq!(found["deadlock"], true);
        let replayed = folder.run("replay run.json");
        assert!(replayed.status == 1 && replayed.out.contains("Deadlock"), "{}", replayed.err);
    }
    let spared = counters(14) + "\nrequire n % 7 != 0, \"a multiple of 7\"";
    assert_eq!(with_file(spared, "prove mine.stab").status, 0);
    assert_eq!(with_file(counters(14), "prove mine.stab -g ring:3..+2").status, 0);
}

/// Two tokens chase each other for ever, but only a ring of 14 has room for all that a start needs.
#[test]
fn a_loop_past_any_check_is_left_open_with_its_pattern() {
    let text = "network ring  daemon central  var x: bool  var stone: bool
        require n % 2 == 0, \"an odd ring\"
        rule pass: x == left.x -> x := not x
        legitimate count(p in processes: p.stone) < 14 or silent";
    let outcome = with_file(text, "prove mine.stab --json");
    let found = outcome.json();
    assert_eq!(outcome.status, 3, "{found}");
    assert_eq!((&found["unknown"], &found["converges"]), (&json!(["converges"]), &Value::Null));
    assert_eq!(found["doubts"][0]["graph"], "ring:14");
    let shown = with_file(text, "prove mine.stab").out;
    assert!(
        shown.contains("has no verdict on convergence") && shown.contains("each size up to"),
        "{shown}"
    );
}

#[test]
fn a_predicate_may_look_far_along_the_ring() {
    let far = |side: &str| format!("not p{}.root", side.repeat(130));
    let text = format!(
        "network ring  require n % 2 == 1, \"even\"  var x: bool  rule idle: false -> skip
         legitimate count(p in processes: not p.x and {} and {}) <= 3",
        far(".left"),
        far(".right")
    );
    assert_eq!(with_file(text, "prove mine.stab -g ring:3..+133 --json").json()["nodes"], 269);
}

#[test]
fn a_result_says_no_more_than_is_known_of_all_sizes() {
    let text = "param k = n  require k <= 7, \"large\"  var x: bool  rule r: x -> x := false
        legitimate count(p in processes: not p.x) >= n - 20";
    let outcome = with_file(text, "prove mine.stab");
    assert!(
        outcome.out.starts_with("mine on ring:3.. is") && outcome.out.contains("3, 4, 5, 6, 7\n"),
        "{}",
        outcome.out
    );
    outcome.refused(0, "at each size up to 7, the target holds everywhere");
}

#[test]
fn a_bad_order_of_ids_is_found() {
    let text = "network ring  daemon central  var x: bool
        rule fix: not x and (left.id < id or right.id < id or left.x or right.x) -> x := true
        rule undo: x and id < left.id and id < right.id and not root and not left.root and not right.root -> x := false
        legitimate silent";
    let folder = Folder::new();
    folder.write("mine.stab", text);
    assert_eq!(folder.run("check mine.stab -g ring:4").status, 0);
    let found = folder.run("prove mine.stab --witness run.json --json").json();
    assert_eq!(found["nodes"], 4);
    assert!(found["failing"][0].as_str().unwrap().starts_with("ring:4 (ids "), "{found}");
    assert_eq!(folder.run("replay run.json").status, 1);

    // The ids of the two neighbors are no direction of a link.
    let across = "network ring  var x: bool  rule r: x and left.id < right.id -> x := false  legitimate silent";
    assert!(with_file(across, "prove mine.stab").out.contains("for one choice of ids"));
}

#[test]
fn what_grows_with_the_size_is_refused() {
    restab("prove dijkstra").refused(2, "as in `-p k=3`");
    restab("prove leader").refused(2, "grow with the network");
    restab("prove universal-mutex").refused(2, "written in Rust");
    restab("prove herman -g ring:5").refused(2, "as in `ring:3..`");
    restab("prove herman -g ring:2..+2").refused(2, "allows none of these sizes");
    restab("prove herman -g path:2..").refused(2, "needs a ring");
    let refusals = [
        ("var y: int init 0..1  legitimate silent", "the values of `y` grow"),
        ("legitimate count(p in processes: p.x) < n / 2", "depends on the size"),
        (
            "const size = count(p in processes: true)  rule s: size == 40 -> skip  legitimate silent",
            "depends on the size",
        ),
        ("legitimate count(p in processes: p.x) % 2 == 0", "as a whole"),
        (
            "legitimate count(p in processes: p.x) <= count(p in processes: not p.x)",
            "cannot read the target",
        ),
        ("rule s: id == 40 -> skip  legitimate silent", "computes with ids"),
        (
            "network ring  legitimate all(p in processes where p.x: all(q in processes where q.x: p.right == q.right))",
            "no proof covers all sizes",
        ),
        ("daemon bounded(2)  legitimate stable silent", "depends on the past"),
        ("daemon bounded(n)  legitimate silent", "depends on the size"),
        (
            "initial any(p in processes: p.x and not p.x)  legitimate silent",
            "no configuration satisfies",
        ),
    ];
    for (rest, cause) in refusals {
        let text = format!("var x: bool  rule r: x -> x := false  {rest}");
        with_file(text, "prove mine.stab").refused(2, cause);
    }
}

#[test]
fn a_claim_is_never_proved_but_may_be_refuted() {
    let text = |bound| {
        format!("var x: bool  rule r: x -> x := false  legitimate silent  claim steps <= {bound}")
    };
    let open = with_file(text("n"), "prove mine.stab -d central --json");
    assert_eq!((open.status, &open.json()["unknown"]), (3, &json!(["claims"])));
    assert_eq!(with_file(text("6"), "prove mine.stab -d central --json").json()["nodes"], 7);
}

#[test]
fn a_damaged_certificate_is_refused() {
    let folder = Folder::new();
    let proved = folder.run("prove dijkstra-three-state --certificate proof.json");
    let verified = folder.run("prove --verify proof.json");
    assert_eq!((proved.status, verified.status, &proved.out), (0, 0, &verified.out));
    let mut whole: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
    // The lemma that has weights comes first.
    whole["argument"]["lemmas"].as_array_mut().unwrap().sort_by_key(|it| it["trap"] != "wandering");
    let text = whole["problem"]["source"]["text"].as_str().unwrap();
    let weight = "/argument/lemmas/0/strikes/0/0/0/1";
    let damages = [
        (weight, json!(i64::MAX), "can raise the sum"),
        (weight, json!(i64::MIN), "can raise the sum"),
        (weight, json!(0.5), "is not a certificate"),
        ("/argument/lemmas/0/strikes", json!([]), "leave tiles"),
        ("/argument/lemmas/0/strikes/1", json!([]), "leave tiles"),
        ("/argument/lemmas/0/trap", json!({"neglect": 9}), "does not make"),
        ("/argument/lemmas/0/travel", json!("left"), "travel where none can"),
        ("/argument/lemmas/0/haven", json!({"width": 1, "views": []}), "no stable target"),
        ("/argument/reachable", json!({"width": 1, "views": [[0, [0]]]}), "leave its invariant"),
        ("/argument/lemmas/0/width", json!(u64::MAX), "letters"),
        ("/argument/lemmas/0/steers", json!(true), "steers a daemon"),
        ("/argument/lemmas", json!([]), "no lemma rules out"),
        ("/argument/invariant", json!([3]), "unknown part"),
        ("/argument/claims", json!(["claims"]), "what no argument shows"),
        ("/argument/ranking/weights", json!([]), "does not lower its ranking"),
        ("/problem/source/text", json!(text.replace("(s - 1) % 3", "(s + 1) % 3")), "not valid"),
        ("/problem/source/text", json!(text.replace("== 1\n", "== 2\n")), "not valid"),
        (
            "/problem/source/text",
            json!(format!("{text}initial false")),
            "no configuration satisfies",
        ),
        ("/version", json!(2), "format version 2"),
    ];
    for (pointer, value, cause) in damages {
        let mut damaged = whole.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        folder.write("damaged.json", damaged.to_string());
        let status = if cause == "letters" { 3 } else { 2 };
        folder.run("prove --verify damaged.json").refused(status, cause);
    }
    let mut partial = whole;
    partial["argument"]["claims"] = json!(["closure"]);
    let outcome =
        folder.write("partial.json", partial.to_string()).run("prove --verify partial.json --json");
    assert_eq!((outcome.status, &outcome.json()["worst_degree"]), (3, &Value::Null));
}

#[test]
fn a_certificate_does_not_stretch_to_other_sizes_or_daemons() {
    let folder = Folder::new();
    folder.write("mine.stab", "network ring  var x: bool  rule r: x and left != right -> x := false  goal all(p in processes: not p.x)");
    let edited = |arguments: &str, pointer: &str, value: &str| {
        assert_eq!(folder.run(&format!("prove {arguments} --certificate proof.json")).status, 0);
        let mut certificate: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
        *certificate.pointer_mut(pointer).unwrap() = value.into();
        folder.write("edited.json", certificate.to_string()).run("prove --verify edited.json")
    };
    edited("mine.stab -g ring:3..", "/problem/graph", "ring:2..").refused(2, "false on ring:2");
    edited("token-mutex-weak -p m=2", "/problem/daemon", "central").refused(2, "not valid");
}

#[test]
fn a_page_has_the_verdicts_and_the_failing_run() {
    let folder = Folder::new();
    assert_eq!(folder.run("prove dijkstra -p k=3 -d central --html page.html").status, 1);
    let page = folder.read("page.html");
    assert!(page.contains("on ring:5") && page.contains("Counterexample: divergence"));
}
