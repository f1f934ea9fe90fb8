//! Networks from files.

use serde_json::json;

use crate::Folder;

const CITIES: &str = "\u{feff}from;to\r\nNew York;東京\r\n東京;none\r\nnone;\"\u{1b}[2J\"\r\n";

const RING: &str = "digraph { a [init=\"x=2\"] b [init=\"x=1\"] c; a -> c -> b -> a }";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("cities.csv", CITIES).write("ring.dot", RING).write("many.g6", "Bw\nCl\nC~\n");
    folder
}

#[test]
fn a_file_gives_what_its_family_gives() {
    let folder = folder();
    let worst = |arguments| {
        folder.run(&format!("check {arguments} --exact --json")).json()["worst"]["exact"].clone()
    };
    for (file, family) in [
        ("matching -g cities.csv", "matching -g path:4"),
        ("dijkstra -g ring.dot", "dijkstra -g ring:3"),
        ("coloring -g many.g6#3", "coloring -g complete:4"),
    ] {
        assert!(worst(file).is_string());
        assert_eq!(worst(file), worst(family));
    }
}

#[test]
fn bad_files_are_refused_with_advice() {
    let folder = folder();
    folder.write("bad.dot", "graph {\n a -> b }").write("two.txt", "here there\na b\nb c\nc b\n");
    for (graph, cause) in [
        ("many.g6#0", "numbered from 1 to 3"),
        ("ring.dot#2", "numbered from 1 to 1"),
        ("bad.dot", "bad.dot:2: expected `--`"),
        ("absent.gml", "cannot read absent.gml"),
        ("rnig:5", "did you mean `ring`"),
        ("two.txt", "components have 3, 2 nodes; --largest-component takes the largest. If the"),
    ] {
        folder.run(&format!("check coloring -g {graph}")).refused(2, cause);
    }
    folder
        .run("simulate coloring -g many.g6")
        .refused(2, "holds 3 graphs; pick one, from `many.g6#1`");
    folder.run("simulate coloring -g ring.dot --redraw").refused(2, "not a random family");

    for command in ["check", "simulate", "export", "sweep check"] {
        let kept = folder.run(&format!("{command} coloring -g two.txt --largest-component"));
        kept.refused(0, "two.txt: kept the largest component, with 3 of the 5 nodes");
        kept.refused(0, "two.txt: dropped 1 parallel edge");
    }
    let kept = folder.run("check coloring -g graph6:Cg --largest-component");
    assert!(kept.out.starts_with("coloring on the largest component of graph6:Cg"), "{}", kept.err);
}

#[test]
fn a_stated_format_settles_a_doubt_in_every_command() {
    let folder = folder();
    folder.write("ring.txt", "5 6 8\n6 5 7\n7 6 8\n8 7 5\n");
    for command in
        ["check coloring", "simulate coloring", "export coloring", "sweep check coloring"]
    {
        folder.run(&format!("{command} -g ring.txt")).refused(2, "`--format adjacency`");
        assert_eq!(folder.run(&format!("{command} -g ring.txt --format adjacency")).status, 0);
    }
    let ring = folder.run("symmetry ring.txt --format adjacency --json").json();
    assert_eq!((&ring["nodes"], &ring["edges"]), (&json!(4), &json!(4)));
    assert_eq!(
        folder.run("export coloring -g ring.txt --format adjacency --format prism").status,
        0
    );
    folder.run("check coloring -g ring.txt --format prism").refused(2, "possible values");
    let survey = folder.run("check dijkstra -p k=2 -g ring.txt --format adjacency --root all");
    assert!(survey.out.contains("--graph ring.txt --format adjacency"), "{}", survey.out);
}

#[test]
fn nodes_keep_their_names() {
    let folder = folder();
    let source = "network any var to: neighbor?
                  rule point(q in neighbors): to != q -> to := q
                  goal all(p in processes: p.to != none and p.to.to == p)";
    folder.write("point.stab", source);
    folder.write("far.stab", "network any var x: 0..1 rule r: true -> x := id goal false");
    let start = r#"to=[東京,"none",none,"none"]"#;
    let outputs = [
        folder.run("check point.stab -g cities.csv -d central --witness saved.json").out,
        folder.run("check matching -g cities.csv").out,
        folder
            .typing(
                &format!(
                    "simulate point.stab -g cities.csv --seed 1 --interactive --init '{start}'"
                ),
                "0\n\"none\"\n\"none\":\"point(\\u{1b}[2J)\" 東京\n\"New York\"\n",
            )
            .out,
        folder.run("check far.stab -g cities.csv").err,
    ];
    assert!(!outputs.concat().contains('\u{1b}'));
    insta::assert_snapshot!(outputs.join("\n"));
    let names = &folder.run("replay saved.json --json").json()["names"];
    assert_eq!(*names, json!(["New York", "東京", "none", "\u{1b}[2J"]));
    assert_eq!(folder.run("check herman -g ring:3 --json").json().get("names"), None);
}

#[test]
fn initial_values_count_only_when_asked_for() {
    let folder = folder();
    let all = folder.run("check dijkstra -g ring.dot --json");
    all.refused(0, "used only with `--init graph`");
    assert_eq!(all.json()["configurations"], 27);

    let one = folder.run("check dijkstra -g ring.dot --init 'graph x=0' --json");
    assert_eq!((&*one.err, &one.json()["worst_start"]), ("", &json!([[2], [1], [0]])));
    assert_eq!(one.json()["self_stabilizing"], false);
    let run = folder.run("simulate dijkstra -g ring.dot --init 'graph x=[0,0,1]' --trace --json");
    assert_eq!(run.json()["run"]["trace"]["start"], json!([[2], [1], [1]]));

    for (arguments, cause) in [
        ("dijkstra -g ring.dot", "`x` has no value at process c"),
        ("coloring -g ring.dot", "in the `init` of process a, there is no variable `x`"),
        ("dijkstra -g ring:3", "the network has no initial values"),
    ] {
        folder.run(&format!("simulate {arguments} --init graph")).refused(2, cause);
    }
}

#[test]
fn a_saved_run_outlives_its_network_file() {
    let folder = folder();
    folder.run("simulate dijkstra -g ring.dot --init 'graph x=0' --save run.json").refused(0, "");
    let before = folder.run("replay run.json").out;
    assert!(before.contains("x[a]  x[b]  x[c]"), "{before}");
    std::fs::remove_file(folder.path("ring.dot")).unwrap();
    assert_eq!(folder.run("replay run.json").out, before);
}

#[test]
fn a_sweep_takes_each_graph_and_sees_a_change() {
    let folder = folder();
    let sweep = "sweep check coloring -g many.g6 ring:3,4 --out rows.csv --append";
    assert!(folder.run(sweep).out.contains("many.g6#3"));
    folder.run(sweep).refused(0, "5 of 5 points");
    folder.write("many.g6", "Bw\nCh\nC~\n").run(sweep).refused(0, "4 of 5 points");
}
