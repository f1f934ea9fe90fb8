use restab::Value;

use crate::{Folder, restab};

pub fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn tables_read_well() {
    for (name, status, arguments) in [
        ("check", 0, "sweep check herman -g ring:3..11"),
        ("grid", 1, "sweep check dijkstra -g ring:3,4 -d central,distributed -p k=n-1,n"),
        (
            "simulate",
            0,
            "sweep simulate coloring -g torus:4x4,8x8,16x16 tree:10..1000*10 -d central --runs 20",
        ),
    ] {
        let outcome = restab(arguments);
        assert_eq!((outcome.status, &*outcome.err), (status, ""));
        insta::assert_snapshot!(name, outcome.out, arguments);
    }
}

#[test]
fn growth_is_told_apart() {
    let fit = |algorithm: &str| {
        let folder = Folder::new();
        folder.write("mine.stab", algorithm);
        rows(&folder.run("sweep check mine.stab -g path:2..6 -d synchronous --json").out)
            .pop()
            .unwrap()["fit"]
            .clone()
    };
    let countdown = |from: &str| {
        format!(
            "const top = {from} var x: 0..top rule r: x > 0 -> x := x - 1 initial all(p in processes: p.x == top) goal silent"
        )
    };
    let close = |value: &Value, expected: f64| (value.as_f64().unwrap() - expected).abs() < 1e-9;
    let square = fit(&countdown("3 * n * n"));
    assert!(
        square["growth"] == "polynomial"
            && close(&square["exponent"], 2.0)
            && close(&square["factor"], 3.0)
    );
    let doubling =
        fit(&countdown("if n == 2 then 4 else if n == 3 then 8 else 16 * max(1, 2 * (n - 4))"));
    assert!(doubling["growth"] == "exponential" && close(&doubling["base"], 2.0));
}

#[test]
fn an_interrupted_sweep_resumes_to_the_same_file() {
    for file in ["results.csv", "results.jsonl"] {
        let (folder, command) = (
            Folder::new(),
            format!("sweep simulate herman -g ring:3..9+2 -p bias=0.3,1/2 --runs 9 --out {file}"),
        );
        let first = folder.run(&command);
        let whole = folder.read(file);
        for cut in [0, 5, whole.len() / 2, whole.len() - 2, whole.len() - 1, whole.len()] {
            let resumed = folder.write(file, &whole[..cut]).run(&command);
            assert_eq!((&resumed.out, folder.read(file)), (&first.out, whole.clone()));
        }
        assert!(folder.run(&command).err.contains("8 of 8"));
    }
}

#[test]
fn other_results_are_never_overwritten() {
    let folder = Folder::new();
    for (file, contents) in [
        ("a.csv", "name,age\nAda,36\n"),
        ("b.jsonl", "{\"a\":1}\n"),
        ("c.txt", "notes without a line end"),
    ] {
        folder
            .write(file, contents)
            .run(&format!("sweep check herman -g ring:3 --out {file}"))
            .refused(2, "something other");
        assert_eq!(folder.read(file), contents);
    }
    folder.run("sweep check herman -g ring:3 --out mine.csv");
    folder.run("sweep check dijkstra -g ring:3 --out mine.csv").refused(2, "--append");
    assert_eq!(folder.run("sweep check dijkstra -g ring:3 --out mine.csv --append").status, 0);
    assert_eq!(folder.read("mine.csv").lines().count(), 3);
}

#[test]
fn a_name_is_no_formula_in_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("=1+1.stab", "goal true").run("sweep check ./=1+1.stab -g ring:3 --out a.csv");
    assert!(folder.read("a.csv").contains(",'=1+1,"));
}

#[test]
fn a_limit_at_one_point_leaves_the_others() {
    let outcome = restab("sweep check dining -g ring:2,40,3 --json");
    let statuses: Vec<_> = rows(&outcome.out).iter().map(|row| row["status"].clone()).collect();
    assert_eq!(
        (outcome.status, statuses),
        (3, vec!["holds".into(), "limit".into(), "holds".into()])
    );
    for (graphs, cause) in [
        ("ring:9..3", "bad range"),
        ("ring:1..9*1", "bad range"),
        ("grid:1..999x1..999", "at most"),
        ("ring:4,6", "every point"),
    ] {
        restab(&format!("sweep check herman -g {graphs}")).refused(2, cause);
    }
}

#[test]
fn a_last_row_without_its_line_end_is_kept() {
    for file in ["rows.csv", "rows.jsonl"] {
        let folder = Folder::new();
        let first = format!("sweep check herman -g ring:3,5 --out {file} --append");
        folder.run(&first);
        let before = folder.read(file);
        folder.write(file, before.trim_end());
        // These rows have another column.
        let second = format!("sweep check dijkstra -g ring:3 -p k=3 --out {file} --append");
        assert_eq!(folder.run(&second).status, 0);
        assert_eq!(folder.read(file).lines().count(), before.lines().count() + 1);
        assert!(folder.run(&first).err.contains("2 of 2"));
        assert!(folder.run(&second).err.contains("1 of 1"));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_whole_rows() {
    let folder = Folder::new();
    let sweep = "restab sweep check herman -g ring:3..9+2 --out rows";
    folder.shell(&format!("trap '' XFSZ; ulimit -f 2; {sweep}")).refused(2, "cannot write rows");
    assert!(folder.read("rows").ends_with('\n') && rows(&folder.read("rows")).len() < 4);
}

#[test]
fn a_row_says_what_the_single_command_says() {
    let idle = "var x: bool rule r: x -> x := false";
    for (task, text, note) in [
        ("check", "legitimate all(p in processes: not p.x or p.id > 9)", "for one choice of ids"),
        (
            "check",
            "goal all(p in processes: not p.x or p.w) def w = weight(first(q in neighbors where true)) > 1",
            "weights",
        ),
        ("check", "goal true", "the target holds everywhere"),
        ("check", "goal silent rule never: x and not x -> skip", "`never` is never enabled"),
        ("simulate", "legitimate stable silent", "stable: costs are up to the last arrival"),
        ("simulate", "legitimate silent potential count(p in processes: p.x)", "not tested: "),
        ("simulate --service 50", "legitimate true critical root", "gave some process no turn"),
    ] {
        let folder = Folder::new();
        folder.write("mine.stab", format!("{idle} {text}"));
        let sweep = format!("sweep {task} mine.stab -g ring:3");
        for options in ["--out a.csv --html a.html", "--out a.csv", "--json"] {
            let outcome = folder.run(&format!("{sweep} {options}"));
            assert!(outcome.out.contains(note), "{text}: {}{}", outcome.out, outcome.err);
        }
        assert!(folder.read("a.csv").contains(note));
        assert!(folder.read("a.html").contains(note.rsplit('`').next().unwrap()));
    }
    assert!(restab("sweep check herman -g ring:3 --json").json()["notes"].is_null());
}
