use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use rustix::process::Signal;

use super::{Process, await_status, eventually, is_legitimate, node, nodes, set_up};
use crate::Folder;

fn count_while_nodes_are_killed(problem: &str) {
    const INCREMENT: &str = "read n < counter; echo $((n + 1)) > counter";
    let (folder, done) = (&set_up(problem), &AtomicUsize::new(0));
    folder.write("counter", "0\n");
    let mut nodes = nodes(folder, 5);
    thread::scope(|scope| {
        let client = |p: usize| {
            let command = format!("lock c/{p}.toml --timeout 5min -- sh -c '{INCREMENT}'");
            scope.spawn(move || {
                for _ in 0..200 {
                    let outcome = folder.run(&command);
                    assert_eq!(outcome.status, 0, "{}", outcome.err);
                    done.fetch_add(1, Relaxed);
                }
            })
        };
        let clients: Vec<_> = (0..5).map(client).collect();
        for kill in 1..50 {
            let has_ended = || clients.iter().all(|client| client.is_finished());
            eventually(|| (done.load(Relaxed) >= 20 * kill || has_ended()).then_some(()));
            let victims = (0..=kill % 3).map(|more| (kill + 2 * more) % 5);
            victims.clone().for_each(|p| nodes[p].0.kill().unwrap());
            for p in victims {
                nodes[p].0.wait().unwrap();
                nodes[p] = node(folder, p);
            }
        }
    });
    assert_eq!(folder.read("counter"), "1000\n");
}

#[test]
fn token_mutex_loses_no_increment() {
    count_while_nodes_are_killed("token-mutex --graph ring:5");
}

#[test]
fn universal_mutex_loses_no_increment() {
    count_while_nodes_are_killed("universal-mutex --graph tree:5,seed=1");
}

/// A client at node 0 whose command has said that it runs.
fn holder(folder: &Folder, script: &str) -> Process {
    let arguments = ["lock", "c/0.toml", "--timeout", "5min", "--", "bash", "-c", script];
    let mut client = Process::start(folder, &arguments);
    assert_eq!(client.lines().next().as_deref(), Some("in"));
    client
}

#[test]
fn a_hold_outlives_its_client_and_its_node() {
    let folder = &set_up("dijkstra --graph ring:2");
    let mut nodes = nodes(folder, 2);
    // In the first only the inherited file can keep the hold, and in the second only the process.
    let mut scripts = vec!["{ echo in; read; } <&0 & exit"];
    if cfg!(target_os = "linux") {
        scripts.push(
            "until grep -q $$ c/0.state/hold; do :; done; \
             for fd in {3..40}; do eval \"exec $fd>&-\"; done; echo in; read",
        );
    }
    for script in scripts {
        let mut client = holder(folder, script);
        let input = client.0.stdin.take();
        drop(client);
        nodes.clear();
        nodes = super::nodes(folder, 2);
        await_status(folder, 0, |status| status["held"] == true);
        for p in 0..2 {
            let outcome = folder.run(&format!("lock c/{p}.toml --timeout 0.5 -- true"));
            outcome.refused(3, "no lock within 500ms");
        }
        drop(input);
        assert_eq!(folder.run("lock c/1.toml --timeout 5min -- true").status, 0);
    }
}

#[test]
fn status_and_signals_are_passed_on() {
    let folder = &set_up("universal-mutex --graph path:1");
    let _nodes = nodes(folder, 1);
    let run = |command: &str| folder.run(&format!("lock c/0.toml --timeout 5min -- {command}"));
    assert_eq!(run("sh -c 'exit 42'").status, 42);
    assert_eq!(run("sh -c 'kill -9 $$'").status, 137);
    assert_eq!(run("echo --json -- 'a b'").out, "--json -- a b\n");
    run("./missing").refused(127, "cannot run `./missing`");
    run("c/0.toml").refused(126, "cannot run `c/0.toml`");
    for (signal, script, status) in [
        (Signal::TERM, "echo in; read", 143),
        (Signal::USR1, "trap 'exit 7' USR1; echo in; until read -t 0.1; [ $? = 1 ]; do :; done", 7),
    ] {
        let mut client = holder(folder, script);
        let _input = client.0.stdin.take();
        client.signal(signal);
        assert_eq!(client.0.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn a_node_that_is_down_is_named() {
    let folder = &set_up("dijkstra --graph ring:4");
    let lock =
        |p: usize, time: &str| folder.run(&format!("lock c/{p}.toml --timeout {time} -- true"));
    lock(3, "0.1").refused(3, "node 3 is not running; `restab node c/3.toml` starts it");
    let mut nodes = nodes(folder, 3);
    await_status(folder, 1, |status| status["stalled_by"] == "3");
    eventually(|| lock(1, "0.1").err.contains("100ms: node 3 is silent").then_some(()));
    nodes.push(node(folder, 3));
    assert_eq!(lock(1, "5min").status, 0);
}

#[test]
fn it_heals_after_corruption_and_lost_state() {
    let folder = &set_up("token-mutex --graph ring:3");
    let mut nodes = nodes(folder, 3);
    await_status(folder, 0, is_legitimate);
    assert_eq!(folder.run("corrupt c/0.toml --synchronizer").status, 0);
    assert_eq!(folder.run("corrupt c/1.toml").status, 0);
    nodes.pop();
    folder.write("c/2.state/even", "noise").write("c/2.state/odd", "noise");
    nodes.push(node(folder, 2));
    for p in 0..3 {
        assert_eq!(folder.run(&format!("lock c/{p}.toml --timeout 5min -- true")).status, 0);
    }
    eventually(|| {
        let all = [0, 1, 2].map(|p| await_status(folder, p, is_legitimate));
        let holders = all.iter().filter(|status| status["critical"] == true).count();
        (holders == 1 && all.iter().all(|status| status["round"] == all[0]["round"])).then_some(())
    });
}

/// Two processes take turns, but the root alone decides when.
const EVICTING: &str = "network ring var x: bool
    rule flip: root -> x := not x
    legitimate true
    critical if root then x else not left.x";

#[test]
fn algorithms_that_cannot_keep_the_promise_are_refused() {
    let dijkstra = std::fs::read_to_string("algorithms/dijkstra.stab").unwrap();
    let mine = |old: &str, new: &str| {
        assert!(dijkstra.contains(old));
        dijkstra.replace(old, new)
    };
    let (renamed, crowded) = (mine("bump", "step"), mine("critical privileged", "critical true"));
    let (far, unfair) =
        (mine("critical ", "critical left."), mine("critical ", "critical root and "));
    for (problem, source, cause) in [
        ("herman --graph ring:3", "", Some("the synchronous daemon does not allow")),
        ("token-mutex-bounded --graph ring:3", "", Some("the bounded:1 daemon does not allow")),
        ("token-mutex-weak --graph ring:4 -d central", "", Some("does not recover")),
        ("coloring --graph ring:3", "", Some("declares no `critical`")),
        ("universal-mutex --graph path:2", "", Some("too symmetric")),
        ("universal-mutex --graph path:3 -d central", "", Some("colors may settle in a tie")),
        ("dijkstra --graph ring:5 -p k=2 --trust", "", Some("does not recover")),
        ("dijkstra --graph ring:30 -p k=20", "", Some("not known to be safe")),
        ("dijkstra --graph ring:30", "", None),
        ("beauquier --graph ring:5", "", None),
        ("universal-token --graph star:9", "", None),
        ("dijkstra.stab --graph ring:30", &dijkstra, None),
        ("dijkstra.stab --graph ring:4", &renamed, None),
        ("dijkstra.stab --graph ring:30", &renamed, Some("configurations to check")),
        ("dijkstra.stab --graph ring:30 --trust", &renamed, None),
        ("dijkstra.stab --graph ring:3", &crowded, Some("two processes can be critical")),
        ("dijkstra.stab --graph ring:4", &far, Some("reads further")),
        ("dijkstra.stab --graph ring:3", &unfair, Some("can starve")),
        ("dijkstra.stab --graph ring:2", EVICTING, Some("a neighbor's move can end the turn")),
    ] {
        let folder = Folder::new();
        folder.write("dijkstra.stab", source);
        let made = folder.run(&format!("cluster {problem} --dir c --no-start --json")).json();
        assert_eq!(made["lock_refusal"].is_null(), cause.is_none(), "{problem}: {made}");
        if let Some(cause) = cause {
            folder.run("lock c/0.toml --timeout 1min -- touch ran").refused(2, cause);
            assert!(!folder.path("ran").exists());
        }
    }
}

#[test]
fn a_running_node_refuses_too() {
    let folder = &set_up("herman --graph ring:3");
    let _nodes = nodes(folder, 3);
    await_status(folder, 0, is_legitimate);
    folder.run("lock c/0.toml --timeout 1min -- true").refused(2, "herman cannot serve as a lock");
}
