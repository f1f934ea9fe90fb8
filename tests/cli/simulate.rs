use restab::Value;

use crate::{Folder, restab, with_file};

fn near(sample: &Value, expected: f64) -> bool {
    (sample["mean"].as_f64().unwrap() - expected).abs() < 4.0 * sample["stderr"].as_f64().unwrap()
}

/// These also pin the draws, which must be the same on every platform.
#[test]
fn reports_read_well() {
    for (name, status, arguments) in [
        ("batch", 0, "simulate herman -g ring:15 --runs 500 --seed 1"),
        ("trace", 0, "simulate dijkstra -g ring:4 --init x=[0,2,1,0] --trace --seed 1"),
        ("wide_trace", 3, "simulate coloring -g ring:25 -d central --trace --seed 1 --max-steps 3"),
        ("faults", 0, "simulate distances -g grid:6x6 --faults 2 --runs 50 --seed 1"),
        ("violations", 1, "simulate dining -g ring:4 -d distributed --runs 20 --seed 1"),
    ] {
        let outcome = restab(arguments);
        assert_eq!((outcome.status, &*outcome.err), (status, ""));
        insta::assert_snapshot!(name, outcome.out, arguments);
    }
}

#[test]
fn means_agree_with_exact_values() {
    assert!(near(
        &restab("simulate herman -g ring:9 --runs 20000 --seed 1 --json").json()["steps"],
        7.921608
    ));
    let all_hungry =
        "simulate dining -g ring:2 -d random-central --init s=H --runs 20000 --seed 1 --json";
    assert!(near(&restab(all_hungry).json()["steps"], 1020.0 / 203.0));
}

#[test]
fn a_stated_seed_gives_the_same_result_on_any_threads() {
    let arguments = "simulate coloring -g erdos-renyi:30,0.2 --redraw --runs 40 --json";
    let first = restab(&format!("{arguments} --threads 1")).json();
    assert_eq!(restab(&format!("{arguments} --threads 4 --seed {}", first["seed"])).json(), first);
}

#[test]
fn a_row_of_the_csv_can_be_repeated_alone() {
    let folder = Folder::new();
    folder.run("simulate matching -g tree:12 --redraw --runs 5 --seed 7 --csv runs.csv");
    let csv = folder.read("runs.csv");
    assert_eq!(csv.lines().next(), Some("run,seed,graph,ending,steps,moves,rounds,violation_step"));
    let alone =
        folder.run("simulate matching -g tree:12 --redraw --seed 7 --run 3 --trace --json").json();
    let [steps, rounds] = ["steps", "rounds"].map(|cost| &alone[cost]["max"]);
    assert_eq!(
        csv.lines().nth(4).unwrap(),
        format!("3,7,{},converged,{steps},{steps},{rounds},", alone["graph"])
    );

    assert!(folder.run("simulate herman -g ring:5 --csv runs.csv").err.contains("runs.csv.~1~"));
    assert_eq!(folder.read("runs.csv.~1~"), csv);
}

#[test]
fn a_start_reads_the_same_however_it_is_written() {
    let folder = Folder::new();
    folder.write("start.txt", "\u{feff}# mine\r\nt = [0, 1, 0];\r\nsignal = wait\r\n");
    folder.write("start.json", r#"{"signal": ["wait", "wait", "wait"], "t": [0, 1, 0]}"#);
    let from = |start: &str| {
        folder.run(&format!(
            "simulate token-mutex-sync -g ring:3 --seed 1 --trace --json --init '{start}'"
        ))
    };
    let clean = from("t=[0,1,0] signal=[wait,wait,wait]").json();
    for start in ["start.txt", "@start.json", "signal=wait, t=[0 1 0]"] {
        assert_eq!(from(start).json(), clean);
    }
    for (start, cause) in [
        ("t=[0,1,0]", "`signal` has no values"),
        ("t=[0,1] signal=go", "2 values for 3 processes"),
        ("t=[0,1,2] signal=go", "`t` at process 2 is 2"),
        ("t=0 singal=go", "did you mean `signal`"),
        ("t=0 t=1", "given twice"),
        ("missing.txt", "cannot read"),
    ] {
        from(start).refused(2, cause);
    }
}

#[test]
fn a_person_can_be_the_daemon_and_undo() {
    let folder = Folder::new();
    let typed = "1 2\n9\nundo\nundo\n2:bump\n2\nall\nquit\n";
    let outcome = folder.typing(
        "simulate dijkstra -g ring:3 --init x=[0,1,0] --interactive --seed 1 --save run.json",
        typed,
    );
    insta::assert_snapshot!("interactive", outcome.out + &folder.run("replay run.json").out, typed);
    let central = folder
        .typing("simulate dijkstra -g ring:3 -d central --init x=[0,1,0] --interactive", "all\n");
    assert!(central.out.contains("the central daemon cannot choose"));
}

#[test]
fn replay_confirms_what_was_saved_and_nothing_else() {
    let folder = Folder::new();
    assert_eq!(folder.run("simulate beauquier -g ring:11 --seed 3 --save run.json").status, 0);
    assert_eq!(
        folder.run("check token-mutex-weak -g ring:4 -d central --witness trap.json").status,
        1
    );
    assert_eq!(folder.run("check dining -g ring:3 --witness worst.json").status, 0);
    for (file, status) in [("run.json", 0), ("trap.json", 1), ("worst.json", 0)] {
        let outcome = folder.run(&format!("replay {file}"));
        assert_eq!((outcome.status, &*outcome.err), (status, ""));
    }
    let altered = |file: &str, change: &dyn Fn(&mut Value)| {
        let mut saved = serde_json::from_str(&folder.read(file)).unwrap();
        change(&mut saved);
        folder.write("altered.json", saved.to_string()).run("replay altered.json")
    };
    let pop = |list: &mut Value| _ = list.as_array_mut().unwrap().pop();
    altered("run.json", &|saved| saved["run"]["steps"][0][0]["rule"] = "pull".into())
        .refused(2, "step 1 is not valid");
    altered("run.json", &|saved| saved["run"]["steps"][0][0]["process"] = 99.into())
        .refused(2, "process 99");
    altered("run.json", &|saved| saved["problem"]["daemon"] = "synchronous".into())
        .refused(2, "cannot choose");
    altered("run.json", &|saved| saved["version"] = 2.into()).refused(2, "format version 2");
    altered("trap.json", &|saved| pop(&mut saved["counterexamples"][0]["strategy"]))
        .refused(2, "cannot choose");
    altered("trap.json", &|saved| saved["counterexamples"][0]["sure"] = true.into())
        .refused(2, "repeat the loop");
    altered("worst.json", &|saved| pop(&mut saved["witness"]["decisions"]))
        .refused(2, "cannot choose");
    folder
        .write("other.json", "{}")
        .run("replay other.json")
        .refused(2, "not a file saved by restab");

    let worst = folder
        .run("simulate dining -g ring:3 --witness worst.json --runs 5000 --seed 1 --json")
        .json();
    assert!(near(&worst["steps"], 51.0));
    folder.run("simulate dining -g ring:4 --witness worst.json").refused(2, "does not fit");
}

#[test]
fn faults_spread_as_far_as_they_must() {
    // Only the corrupted process and those to its right ever differ from their left.
    let source = "network path var x: 0..1 rule r: x != (if root then 0 else left.x) -> x := if root then 0 else left.x legitimate silent";
    let json = with_file(
        source,
        "simulate mine.stab -g path:6 -d synchronous --faults 1 --runs 200 --seed 1 --json",
    )
    .json();
    assert_eq!(
        [
            &json["radius"]["min"],
            &json["radius"]["max"],
            &json["disturbed"]["max"],
            &json["steps"]["max"]
        ],
        [0, 5, 5, 6]
    );
}

#[test]
fn service_times_match_the_formulas() {
    let service =
        restab("simulate token-mutex-sync -g ring:9 --service 20000 --runs 4 --seed 1 --json")
            .json()["service"]
            .clone();
    assert!(
        (service["mean"].as_f64().unwrap() - 12.0).abs() < 0.1
            && service["max"].as_u64().unwrap() <= 18
    );
    let service = restab("simulate dijkstra -g ring:6 --service 100 --runs 4 --seed 1 --json")
        .json()["service"]
        .clone();
    assert_eq!((service["mean"].as_f64(), service["max"].as_u64()), (Some(6.0), Some(6)));
}

#[test]
fn a_search_finds_loops_and_never_says_that_anything_holds() {
    let folder = Folder::new();
    for daemon in ["central", "fair-distributed", "bounded:2"] {
        let found = folder.run(&format!("check dijkstra -g ring:7 -p k=4 -d {daemon} --search 60s --seed 1 --witness loop.json --json"));
        assert_eq!((found.status, &found.json()["converges"]), (1, &false.into()));
        assert_eq!(folder.run("replay loop.json").status, 1);
    }
    // A loop that needs luck, or an unfair one under a fair daemon, is no failure.
    for arguments in ["herman -g ring:9", "dining-original -g ring:3", "dijkstra -g ring:5"] {
        let outcome = folder.run(&format!("check {arguments} --search 200ms --json"));
        let json = outcome.json();
        assert_eq!((outcome.status, &json["converges"]), (3, &Value::Null));
        assert!(
            !arguments.starts_with("dijkstra")
                || json["longest_run"]["steps"].as_u64().unwrap() <= 24
        );
    }
    restab("check dining -g ring:40").refused(3, "--search");
}

#[test]
fn agreement_of_all_pairs_runs_and_replays_on_a_large_network() {
    let folder = Folder::new();
    let rules = "var v: 0..3  rule copy(q in neighbors): q.v > v -> v := q.v";
    let target = "legitimate all(p in processes: all(q in processes: p.v == q.v))";
    folder.write("agree.stab", format!("{rules}  {target}"));
    // The pairs are more than one evaluation may visit.
    let outcome = folder
        .run("simulate agree.stab -g ring:20000 -d random-central --runs 1 --save run.json --json");
    assert_eq!((outcome.status, &outcome.json()["converged"]), (0, &1.into()));
    assert_eq!(folder.run("replay run.json").status, 0);
}

#[test]
fn bad_options_name_their_cause() {
    for (arguments, cause) in [
        ("herman -g ring:5 --runs 0", "between 1 and"),
        ("herman -g ring:5 --faults 6", "between 1 and 5"),
        ("dining -g ring:5 --faults 1", "`legitimate`"),
        ("coloring -g ring:5 --service 10", "`critical`"),
        ("herman -g ring:5 --redraw", "not a random family"),
        ("herman -g ring:5 --runs 5 --trace", "--run"),
        ("herman -g ring:5 --csv no/such/folder.csv", "cannot write"),
        ("herman -g ring:5001 -p bias=2", "negative"),
    ] {
        restab(&format!("simulate {arguments}")).refused(2, cause);
    }
}
