use serde_json::json;

use crate::{Folder, restab, with_file};

const COUNTDOWN: &str = "daemon central\nvar x: 0..2\nrule down: x > 0 -> choose { 1/2: x := x - 1 | 1/2: x := 2 }\nlegitimate all(p in processes: p.x == 0)\n";

#[test]
fn figures_agree_with_independent_programs() {
    for (arguments, field, value) in [
        ("beauquier -g ring:7 --exact", "/worst/exact", json!("1314657/34780")),
        ("dining -g ring:2 -d random-central --exact", "/worst/exact", json!("1471/203")),
        ("dining -g ring:5 --init s=H --exact", "/worst/exact", json!("93/2")),
        ("dining -g ring:4 --best --exact", "/best/exact", json!("5")),
        ("dining -g ring:4 --within 0", "/local_convergence/least_steps", json!(31)),
        (
            "dining -g ring:3 --within 50 --exact",
            "/local_convergence/probabilities/50/exact",
            json!("1233/2048"),
        ),
        ("dijkstra -g ring:4 --cost moves --exact", "/worst/exact", json!("17")),
        ("dijkstra -g ring:4 --cost rounds --exact", "/worst/exact", json!("5")),
        ("token-mutex-bounded -g ring:2 --exact", "/worst/exact", json!("43/3")),
        ("token-mutex-bounded -g ring:2 -d bounded:3", "/converges", json!(false)),
        ("token-mutex -g ring:2 --exact", "/worst/exact", json!("567/110")),
        ("token-mutex -g ring:3", "/service_steps", json!(51)),
        ("token-mutex-weak -g ring:3", "/service_steps", json!(null)),
        (
            "token-mutex-sync -g ring:5 --mean-service --exact",
            "/mean_service/greatest/exact",
            json!("20/3"),
        ),
        ("fair-token -g ring:5 --boundedness", "/boundedness/while_idle", json!(4)),
        ("dining-original -g ring:3 -d fair-central", "/converges", json!(true)),
    ] {
        let found = restab(&format!("check {arguments} --json")).json();
        assert_eq!(found.pointer(field), Some(&value), "{arguments}");
    }
}

#[test]
fn a_lemma_has_its_own_starts_and_goal() {
    let lemma = "--from 'all(p in processes: p.x == 2)' --to 'any(p in processes: p.x == 1)'";
    let report =
        with_file(COUNTDOWN, &format!("check mine.stab -g ring:3 {lemma} --exact --json")).json();
    assert_eq!((&report["configurations"], &report["worst"]["exact"]), (&json!(1), &json!("2")));
    with_file(COUNTDOWN, "check mine.stab -g ring:3 --to 'y > 1'").refused(2, "`y`");
    with_file(COUNTDOWN, "check mine.stab -g ring:3 --from false").refused(2, "no configuration");
}

#[test]
fn a_rare_turn_has_a_tight_mean_service_time() {
    let text = "daemon synchronous\nparam e = 1/2\nvar x: 0..2\nrule up: x < 2 -> choose { e: x := x + 1 | 1 - e: x := 0 }\nrule down: x == 2 -> x := 0\nlegitimate true\ncritical x == 2\n";
    for wait in [1e2, 1e4, 1e8, 1e50] {
        let arguments = format!("check mine.stab -g path:2 -p e=1/{wait:e} --mean-service --json");
        let found = &with_file(text, &arguments).json()["mean_service"]["greatest"];
        let [lower, upper] = ["lower", "upper"].map(|end| found[end].as_f64().unwrap());
        let mean = wait * wait + wait + 1.0;
        assert!(lower <= mean && mean <= upper && upper - lower <= 1e-6 * lower, "{found}");
    }
}

#[test]
fn a_chain_that_is_singular_in_doubles_is_solved() {
    let text = "daemon synchronous\nvar t: bool\nvar w: bool\nrule go: w -> { t := not t; w := random {false, true} }\nrule toss: not w -> choose { 1e-30: w := true | 1 - 1e-30: t := not t }\nlegitimate true\ncritical not t\n";
    let arguments = "check mine.stab -g ring:2 --mean-service --timeout 30s --json";
    let mean = &with_file(text, arguments).json()["mean_service"]["greatest"];
    assert!((mean["upper"].as_f64().unwrap() - 2.0).abs() < 1e-6, "{mean}");
}

#[test]
fn a_potential_is_proved_or_refuted() {
    let folder = Folder::new();
    for (potential, holds) in
        [("sum(p in processes: p.x)", true), ("count(p in processes: p.x > 0)", false)]
    {
        folder.write("mine.stab", format!("{COUNTDOWN}potential {potential}\n"));
        let report = folder.run("check mine.stab -g ring:3 --json --witness saved.json").json();
        assert_eq!(report["potential"], holds);
        assert_eq!(folder.run("replay saved.json").status, i32::from(!holds));
    }
}

#[test]
fn a_daemon_with_memory_is_saved_and_followed() {
    for (problem, figure) in [
        ("token-mutex-bounded -g ring:2", "steps"),
        ("dijkstra -g ring:4", "rounds"),
        ("herman -g ring:5 -d random-central", "steps"),
    ] {
        let folder = Folder::new();
        let report =
            folder.run(&format!("check {problem} --cost {figure} --witness w.json --json")).json();
        let Some(worst) = report["worst"]["lower"].as_f64() else { continue };
        assert!(folder.run("replay w.json").status < 2);
        let runs = folder
            .run(&format!("simulate {problem} --witness w.json --runs 20000 --seed 1 --json"))
            .json();
        assert!((runs[figure]["mean"].as_f64().unwrap() / worst - 1.0).abs() < 0.03, "{problem}");
    }
}

#[test]
fn a_bounded_daemon_shows_how_it_wins() {
    let folder = Folder::new();
    let report =
        folder.run("check token-mutex-sync -g ring:4 -d bounded:1 --witness w.json --json").json();
    assert!(report["counterexamples"][0]["strategy"][0]["waited"].is_array());
    assert_eq!(folder.run("replay w.json").status, 1);
    folder.write("w.json", folder.read("w.json").replace("bounded:1", "bounded:0"));
    folder.run("replay w.json").refused(2, "daemon");
}

#[test]
fn an_export_has_a_model_and_a_property() {
    let folder = Folder::new();
    assert_eq!(folder.run("export herman -g ring:3 --format prism --out ring.prism").status, 0);
    insta::assert_snapshot!("export", folder.read("ring.prism") + &folder.read("ring.props"));
    folder.run("export herman -g ring:3 -d fair-central").refused(2, "fair");
}

#[test]
fn a_network_past_the_limit_is_refused_before_it_is_built() {
    restab("check herman -g ring:40000000").refused(3, "processes");
}

#[test]
fn an_analysis_that_does_not_apply_is_refused() {
    restab("check herman -g ring:5 --within 100000 --exact").refused(2, "2000 in fractions");
    restab("check dijkstra -g ring:4 --mean-service").refused(2, "synchronous daemon or a random");
    restab("check dining -g ring:3 -d synchronous --mean-service").refused(2, "needs `critical`");
}

#[test]
fn few_starts_in_a_vast_space_are_found_and_followed() {
    let text = "daemon central\nvar x: 0..9\nrule up: x < 9 -> x := x + 1\ninitial sum(p in processes: p.x) <= 1\ngoal sum(p in processes: p.x) >= 2\n";
    let report = with_file(text, "check mine.stab -g ring:20 --exact --json --timeout 20s").json();
    assert_eq!((&report["configurations"], &report["worst"]["exact"]), (&json!(21), &json!("2")));
}

#[test]
fn an_error_in_initial_is_not_passed_over() {
    let text = "var x: 0..2\nrule down: x > 0 -> x := 0\ninitial all(p in processes: 2 / p.x >= 1)\nlegitimate silent\n";
    with_file(text, "check mine.stab -g ring:3").refused(2, "zero");
}

#[test]
fn a_deep_synchronous_chain_is_solved() {
    let text = "daemon synchronous\nvar x: 0..300\nrule down: x > 0 -> choose { 1/2: x := x - 1 | 1/2: skip }\nlegitimate any(p in processes: p.x == 0)\n";
    let report = with_file(text, "check mine.stab -g path:2 --json --timeout 30s").json();
    assert!((550.0..600.0).contains(&report["worst"]["lower"].as_f64().unwrap()));
}

#[test]
fn the_papers_are_reproduced() {
    let outcome = restab("reproduce");
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    insta::assert_snapshot!("reproduce", outcome.out);
}
