use std::fs;

use restab::Value;
use rustix::process::Signal;

use super::{Process, await_status, eventually, is_legitimate, set_up};
use crate::Folder;

fn start(folder: &Folder, problem: &str) -> Process {
    let arguments = format!("cluster {problem} --timeout 5min");
    Process::start(folder, &Vec::from_iter(arguments.split(' ')))
}

fn are_all_gone(folder: &Folder, n: usize) -> bool {
    (0..n).all(|p| folder.run(&format!("status c/{p}.toml")).err.contains("is not running"))
}

#[test]
fn a_script_can_kill_restart_and_corrupt() {
    let folder = &Folder::new();
    let mut cluster = start(folder, "matching --graph path:3 --dir c --json");
    let mut lines = cluster.lines().map(|line| serde_json::from_str::<Value>(&line).unwrap());
    let mut next = |wanted: &dyn Fn(&Value) -> bool| {
        lines.find(|line| line["node"] == "1" && wanted(line)).unwrap()
    };
    let first = next(&is_legitimate);
    cluster.say("kill 1");
    next(&|line| line["down"] == true);
    cluster.say("restart 1");
    let second = next(&is_legitimate);
    assert!(second["pid"] != first["pid"] && second["state"] == first["state"]);
    cluster.say("corrupt 1");
    next(&|line| line["round"].as_u64() > second["round"].as_u64() && is_legitimate(line));
    cluster.say("quit");
    assert!(cluster.0.wait().unwrap().success() && are_all_gone(folder, 3));
}

#[test]
fn what_the_nodes_log_is_shown() {
    let folder = &set_up("dijkstra --graph ring:2");
    fs::remove_dir_all(folder.path("c/1.state")).unwrap();
    let log = fs::File::create(folder.path("log")).unwrap();
    let arguments = ["cluster", "dijkstra", "--graph=ring:2", "--dir=c", "--timeout=5min"];
    let _cluster = Process::logging(folder, &arguments, log);
    let is_shown = || folder.read("log").contains("node 1: the state in c/1.state is missing");
    eventually(|| is_shown().then_some(()));
}

#[test]
fn no_process_is_left_behind() {
    let folder = &Folder::new();
    for signal in [Signal::TERM, Signal::KILL] {
        let mut cluster = start(folder, "dijkstra --graph ring:3 --dir c");
        (0..3).for_each(|p| _ = await_status(folder, p, is_legitimate));
        cluster.signal(signal);
        assert_eq!(cluster.0.wait().unwrap().success(), signal == Signal::TERM);
        eventually(|| are_all_gone(folder, 3).then_some(()));
    }
}

#[test]
fn a_folder_is_never_overwritten() {
    let folder = set_up("dijkstra --graph ring:3");
    let contents = || ["c/key", "c/0.toml"].map(|name| folder.read(name));
    let before = contents();
    assert_eq!(folder.run("cluster dijkstra --graph ring:3 --dir c --no-start").status, 0);
    for other in ["herman --graph ring:3", "dijkstra --graph ring:4", "dijkstra -g ring:3 -p k=9"] {
        folder
            .run(&format!("cluster {other} --dir c --no-start"))
            .refused(2, "a different cluster");
    }
    assert_eq!(contents(), before);
    fs::remove_file(folder.path("c/key")).unwrap();
    folder.run("cluster dijkstra --graph ring:3 --dir c --timeout 5min").refused(2, "c/key");
}

#[test]
fn names_stay_text_and_files_stand_alone() {
    let folder = &Folder::new();
    let long = "é".repeat(150);
    let names = ["../up", "New York", "a\u{1b}[2J", "-x", "key", &long];
    let edges: String =
        names.iter().skip(1).map(|name| format!("\"../up\" -- \"{name}\";")).collect();
    folder.write("net.dot", format!("graph {{ {edges} }}"));
    folder.write("part.stab", fs::read("algorithms/matching.stab").unwrap());
    folder.write("mine.stab", "daemon central use \"part.stab\"");
    let made = folder.run("cluster mine.stab --graph net.dot --dir c --no-start --json").json();
    let files = Vec::from_iter(made["files"].as_array().unwrap().iter().flat_map(Value::as_str));
    let stems =
        ["%2E.%2Fup", "New York", "a%1B[2J", "%2Dx", "key", &format!("{}%n5", &long[..200])];
    assert_eq!(files, stems.map(|stem| format!("c/{stem}.toml")));

    for name in ["net.dot", "part.stab", "mine.stab"] {
        fs::remove_file(folder.path(name)).unwrap();
    }
    let node = |file: &&str| Process::start(folder, &["node", "--attached", file]);
    let _nodes: Vec<_> = files.iter().map(node).collect();
    for (file, name) in files.iter().zip(names) {
        let status = |flag| folder.run(&format!("status '{file}' {flag}"));
        eventually(|| status("").out.contains("  legitimate").then_some(()));
        assert_eq!(status("--json").json()["node"], name);
        assert!(!status("").out.contains('\u{1b}'));
    }
}
