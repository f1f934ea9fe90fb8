use crate::{Folder, restab};

#[test]
fn symmetry_is_explained() {
    let commands = ["ring:6", "star:4", "connected:2..4", "path:3 --view 1", "petersen --budget 0"];
    insta::assert_snapshot!(
        commands.map(|each| restab(&format!("symmetry {each}")).out).join("\n")
    );
}

#[test]
fn an_open_search_is_no_answer() {
    let outcome = restab("symmetry petersen --budget 0 --json");
    assert!(outcome.status == 3 && outcome.json()["sigma_distributed"].is_null());
}

#[test]
fn a_wide_frontier_hides_no_forced_move() {
    let json = restab("symmetry grid:140x140 --budget 10min --json").json();
    assert_eq!([&json["sigma_distributed"], &json["sigma_central"]], [4, 2]);
}

#[test]
fn the_small_graphs_have_their_known_counts() {
    let outcome = restab("symmetry connected:1..7 --json");
    let graphs: Vec<restab::Symmetries> =
        outcome.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let counts = (1..=7).map(|n| {
        let these = graphs.iter().filter(|graph| graph.nodes == n);
        let distributed = these.clone().filter(|graph| graph.sigma_distributed != Some(1)).count();
        (
            these.clone().count(),
            distributed,
            these.filter(|graph| graph.sigma_central != Some(1)).count(),
        )
    });
    let known = [(1, 0, 0), (1, 1, 0), (2, 1, 0), (6, 4, 1), (21, 2, 0), (112, 37, 7), (853, 4, 0)];
    assert_eq!(counts.collect::<Vec<_>>(), known);
    assert_eq!(restab("symmetry trees:8 --json").out.lines().count(), 23);
    restab("symmetry connected:11").refused(2, "sizes from 1 to 10");
}

#[test]
fn saved_ports_attain_the_sigma_and_defeat_the_algorithm() {
    let folder = Folder::new();
    folder.write("ring.txt", "a b\nb c\nc d\nd e\ne f\nf a\n");
    for (daemon, size) in [("central", 3), ("distributed", 6)] {
        folder.run(&format!("symmetry ring.txt --witness ports.dot --daemon {daemon}"));
        let again = folder.run("symmetry ports.dot --json").json();
        assert!(again[daemon]["given_ports"]["lower"] == size && again["names"][5] == "f");
    }
    let outcome = folder.run("simulate universal-mutex --graph ports.dot --runs 5");
    assert!(outcome.status == 1 && outcome.out.contains("6 share its view"), "{}", outcome.out);
}

#[test]
fn the_universal_algorithms_work_wherever_a_simulation_does() {
    let folder = Folder::new();
    let subject = "universal-mutex --graph tree:6 --seed 1";
    assert_eq!(
        folder.run(&format!("simulate {subject} --faults 2 --json")).json()["converged"],
        100
    );
    assert_eq!(folder.run(&format!("simulate {subject} --save run.json")).status, 0);
    assert_eq!(folder.run("replay run.json --json").json()["at_target"], true);
    let start = "--init 'view=none registers=current role=none critical=true counters=1'";
    assert_eq!(folder.run(&format!("simulate {subject} {start}")).status, 0);
    assert_eq!(
        folder.run("sweep simulate universal-views universal-leader -g path:3..7+2").status,
        0
    );
    assert_eq!(folder.run(&format!("check {subject} --search 0.1")).status, 3);
    folder.run("check universal-mutex --graph path:3").refused(3, "`restab simulate` runs it");
    folder.run("export universal-token --graph path:3").refused(2, "written in Rust");
    folder.run("simulate universal-views --graph ring:1000").refused(3, "up to 200 processes");
    folder.run(&format!("simulate {subject} -p k=3")).refused(2, "has no parameters");
}
