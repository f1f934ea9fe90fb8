//! Memory, time and readers that run out.

use std::process::Stdio;

use restab::{Problem, Source, Varied, Watch, check::Options};

use crate::{Folder, restab, with_file};

const ENDLESS: &str = "var x: bool rule flip: true -> x := not x goal false";

#[test]
fn the_memory_limit_holds_for_every_command() {
    let folder = Folder::new();
    let toss = "x := random {false, true};".repeat(20);
    folder.write("coins.stab", format!("var x: bool rule r: x -> {{ {toss} }} goal silent"));
    let run = r#"{"variables": ["x"], "start": [[true]],
        "steps": [[{"process": 0, "rule": "r", "to": [false]}]]}"#;
    folder.run("simulate coins.stab -g path:1 --init x=false --save saved");
    let mut saved: restab::Value = folder.read("saved").parse().unwrap();
    saved["run"] = run.parse().unwrap();
    folder.write("saved", saved.to_string());
    for command in [
        "replay saved",
        "check herman -g ring:3 --within 1000000",
        "check coloring -g ring:4000000 --search 1year",
        "simulate coloring -g ring:20000000",
        "sweep simulate coloring -g ring:20000000",
        "symmetry ring:20000000",
    ] {
        let outcome = folder.run(&format!("{command} --memory 50MB"));
        let said = outcome.out + &outcome.err;
        assert!(outcome.status == 3 && said.contains("memory limit of 47.7"), "{command}: {said}");
    }
    // The ways for the coins to fall are many, but their outcomes are two.
    let report = folder.run("check coins.stab -g path:1 --exact --json --memory 50MB").json();
    assert_eq!(report["worst"]["exact"], "2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_address_space_is_a_limit_too() {
    for (command, status, cause) in [
        ("check dining -g ring:10", 3, "memory limit"),
        ("simulate coloring -g ring:45000000", 3, "`ulimit -v`"),
        ("check herman -g ring:3 --threads 1000", 3, ""),
        ("check herman -g ring:5 --threads 2", 0, ""),
    ] {
        Folder::new().shell(&format!("ulimit -v 400000; restab {command}")).refused(status, cause);
    }
}

#[test]
fn a_refusal_names_only_what_helps() {
    let help = |arguments: &str| {
        let outcome = restab(&format!("check {arguments}"));
        outcome.refused(3, "help: ");
        outcome.err
    };
    for (algorithm, graph, family) in [
        ("dining", "ring:40", "ring:"),
        ("dijkstra", "ring:500", "ring:"),
        ("coloring", "grid:9x9", "grid:"),
        ("dining", "graph6:KhCGGC@?G?o@", "ring:"),
    ] {
        let said = help(&format!("{algorithm} -g {graph} --memory 60MB"));
        let named = said.split("such as ").nth(1).and_then(|rest| rest.split(',').next());
        let named = named.filter(|name| name.starts_with(family)).expect(&said);
        assert_eq!(restab(&format!("check {algorithm} -g {named} --memory 60MB")).status, 0);
        assert!(graph.starts_with("graph6") || !said.contains("--memory"), "{said}");
    }
    let curve = help("herman -g ring:5 --within 1000000 --memory 50MB");
    assert!(curve.contains("without --memory") && !curve.contains("smaller"), "{curve}");
    assert!(!help("herman -g ring:9000001").contains("--search"));
    let wide = with_file("var x: 0..1e9 goal true", "check mine.stab -g ring:9").err;
    assert!(!wide.contains("smaller") && !wide.contains("memory"), "{wide}");
}

#[test]
fn work_ends_once_its_reader_has_gone() {
    let folder = Folder::new();
    folder.write("endless.stab", ENDLESS);
    let status = |arguments: &str| {
        let mut child = folder.command(arguments).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        child.wait().unwrap().code()
    };
    assert_eq!(status("simulate endless.stab -g ring:3 --max-steps 1e18"), Some(3));
    assert_eq!(status("sweep simulate endless.stab -g ring:3..9 --max-steps 1e18"), Some(3));
    // A result that goes to a file is still wanted.
    assert_eq!(status("check herman -g ring:9 --search 1s --witness saved"), Some(3));
    assert!(folder.read("saved").contains("restab-trace"));
}

/// It passes at once on up to three nodes, and takes hours on four.
const SLOW_FROM_FOUR: &str = "var x: 0..(if n < 4 then 1 else 60)
    rule r: x > 0 and (n < 4 or sum(i in 1..500000: i % (x + sum(q in neighbors: q.x))) >= 0) -> x := 0
    goal silent";

#[test]
fn a_timeout_keeps_the_finished_sizes_of_a_survey() {
    let arguments = "check mine.stab -g connected:2..5 --timeout 2s --json";
    let outcome = with_file(SLOW_FROM_FOUR, arguments);
    outcome.refused(3, "timeout of 2s");
    let survey = outcome.json();
    let sizes = survey["sizes"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(sizes.map(|size| &size["instances"])), [1, 2]);
    assert!(survey["stopped_at"] == 4 && survey["holds"].is_null());
    assert!(survey["converges"].is_null() && survey["deadlock"].is_null());
}

#[test]
fn a_survey_that_is_stopped_at_once_has_no_verdict() {
    let problem = Problem::new(Source::find("coloring").unwrap(), "connected:2..3");
    let watch = Watch::default();
    watch.stop();
    let varied = Varied::default();
    let options = Options::default();
    let survey = problem.survey_so_far(None, varied, &options, &watch).unwrap();
    assert_eq!((survey.holds, survey.stopped_at, survey.instances), (None, Some(2), 0));
    assert!(problem.survey(varied, &options, &watch).is_err());
}

#[test]
fn a_survey_has_every_verdict_of_a_check() {
    let text = "var x: bool rule r: x -> x := false legitimate silent
        invariant true ensures true critical false potential n * count(p in processes: p.x) % 3";
    let single = with_file(text, "check mine.stab -g path:2 --json").json();
    let survey = with_file(text, "check mine.stab -g connected:2 --roots all --json").json();
    let verdicts = single.as_object().unwrap().iter().filter(|(_, value)| value.is_boolean());
    for (name, verdict) in verdicts.filter(|(name, _)| *name != "from_anywhere") {
        // One failure leaves open what held on that instance.
        let is_failure = *verdict == (name == "deadlock");
        let expected = if is_failure { verdict } else { &restab::Value::Null };
        assert_eq!(survey.get(name), Some(expected), "{name}");
    }
    assert_eq!(survey["potential"], false);
    let passed = restab("check coloring -g connected:2..3 --json").json();
    assert!(passed["self_stabilizing"] == true && passed["certain"] == false);
}
