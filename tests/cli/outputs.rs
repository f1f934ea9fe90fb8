//! Files that commands write, wherever their paths lead.

use std::{
    fs::{self, Permissions},
    io::{BufRead, BufReader, Write},
    os::unix::fs::{FileTypeExt, PermissionsExt, symlink},
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::Folder;

/// Each ends with the option that names a file.
const WRITERS: [&str; 7] = [
    "check herman -g ring:3 --html",
    "check herman -g ring:3 --witness",
    "simulate herman -g ring:3 --seed 1 --csv",
    "simulate herman -g ring:3 --seed 1 --save",
    "sweep check herman -g ring:3 --html",
    "symmetry ring:4 --witness",
    "export herman -g ring:3 --out",
];

const ROWS: &str = "simulate herman -g ring:3 --seed 1 --runs 500 --csv";

impl Folder {
    fn names(&self) -> Vec<String> {
        let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
        let mut names = Vec::from_iter(fs::read_dir(&self.0).unwrap().flatten().map(name));
        names.sort();
        names
    }
}

#[test]
fn a_link_is_followed_and_the_mode_is_kept() {
    for writer in WRITERS {
        let folder = Folder::new();
        fs::create_dir(folder.path("real")).unwrap();
        folder.write("real/out", "old");
        fs::set_permissions(folder.path("real/out"), Permissions::from_mode(0o640)).unwrap();
        symlink("real/out", folder.path("link")).unwrap();
        let outcome = folder.run(&format!("{writer} link"));
        assert!(outcome.status == 0 && outcome.err.contains("in real/out.~1~"), "{}", outcome.err);
        assert!(folder.path("link").is_symlink() && folder.read("real/out").len() > 3);
        assert_eq!(folder.read("real/out.~1~"), "old");
        assert_eq!(folder.path("real/out").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_link_may_lead_to_a_new_file() {
    let folder = Folder::new();
    symlink("new", folder.path("link")).unwrap();
    assert_eq!(folder.run(&format!("{ROWS} link")).status, 0);
    assert!(folder.path("link").is_symlink() && folder.read("new").starts_with("run,"));
    symlink("loop", folder.path("loop")).unwrap();
    for path in ["loop", ".", "missing/out", "missing/"] {
        folder.run(&format!("{ROWS} {path}")).refused(2, "cannot write");
    }
    assert_eq!(folder.names(), ["link", "loop", "new"]);
}

#[test]
fn an_open_descriptor_is_written_in_place() {
    let folder = Folder::new();
    folder.write("log", "before\n").write("third", "before\n");
    let script = format!("restab {ROWS} log >> log && restab {ROWS} /dev/fd/3 3>> third");
    assert_eq!(folder.shell(&script).status, 0);
    assert!(["log", "third"].iter().all(|name| folder.read(name).starts_with("before\nrun,")));
    assert!(folder.read("log").contains("500 of 500"));
    assert_eq!(folder.names(), ["log", "third"]);
}

#[test]
fn a_fifo_gets_everything_or_is_refused() {
    for writer in [ROWS, "sweep check herman -g ring:3,5 --out"] {
        let folder = Folder::new();
        folder.run(&format!("{writer} plain"));
        let script = format!("mkfifo fifo; cat fifo > copy & restab {writer} fifo && wait");
        assert_eq!(folder.shell(&script).status, 0);
        assert_eq!(folder.read("copy"), folder.read("plain"));
        assert!(folder.path("fifo").metadata().unwrap().file_type().is_fifo());
    }
    Folder::new().shell(&format!("mkfifo fifo; restab {ROWS} fifo")).refused(2, "nobody reads");
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    for old in ["old", ""] {
        let folder = Folder::new();
        let script = format!("trap '' XFSZ; ulimit -f 1; restab {ROWS} out");
        folder.write("out", old).shell(&script).refused(2, "cannot write out");
        assert_eq!((folder.names(), folder.read("out")), (vec!["out".into()], old.into()));
    }
}

#[test]
fn no_result_replaces_an_input_or_another_result() {
    let folder = Folder::new();
    folder.write("low.stab", "var x: bool goal true").write("mine.stab", "use \"low.stab\"");
    folder.write("net.txt", "a b\nb c\n").write("start", "x=true").write("net.props", "a b\n");
    assert_eq!(folder.run("check herman -g ring:3 --witness saved").status, 0);
    symlink("mine.stab", folder.path("link")).unwrap();
    let contents = || Vec::from_iter(folder.names().iter().map(|name| folder.read(name)));
    let before = contents();
    for command in [
        "check mine.stab -g net.txt --html mine.stab",
        "check mine.stab -g net.txt --html link",
        "check mine.stab -g net.txt --html ./low.stab",
        "check mine.stab -g net.txt --witness net.txt",
        "simulate mine.stab -g net.txt --init start --csv start",
        "simulate herman -g ring:3 --witness saved --save saved",
        "sweep check mine.stab -g net.txt --html net.txt",
        "symmetry net.txt --witness net.txt",
        "replay saved --html saved",
        "export mine.stab -g net.txt --out mine.stab",
        "export mine.stab -g net.props --out net.prism",
    ] {
        let outcome = folder.run(command);
        outcome.refused(2, "is an input");
        assert_eq!((contents(), &*outcome.out), (before.clone(), ""), "{command}");
    }
    folder.run("check herman -g ring:3 --html new --witness ./new").refused(2, "cannot both go");
    folder.run("sweep check herman -g ring:3 --html new --out new").refused(2, "is an input");
}

#[test]
fn an_interactive_run_outlasts_ctrl_c_and_errors() {
    let folder = Folder::new();
    folder.write("mine.stab", "var x: 0..2 rule up: true -> x := x + 1 goal false");
    let play = "simulate mine.stab -g path:1 --init x=0 --interactive --save";
    let steps = |name| {
        let replayed = folder.run(&format!("replay {name} --json")).json();
        replayed["run"]["trace"]["steps"].as_array().map_or_else(|| panic!("{replayed}"), Vec::len)
    };
    folder.typing(&format!("{play} failed"), "0\n0\n0\n").refused(2, "range");
    assert_eq!(steps("failed"), 2);

    let mut command = folder.command(&format!("{play} stopped"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"0\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Step 1")));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(steps("stopped"), 1);
}
