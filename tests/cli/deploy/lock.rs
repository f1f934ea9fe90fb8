use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use rustix::process::{Pid, Signal, WaitOptions, waitpid};

use super::{Process, await_status, eventually, is_legitimate, node, nodes, set_up};
use crate::Folder;

fn count_while_nodes_are_killed(problem: &str) {
    const INCREMENT: &str = "read n < counter; echo $((n + 1)) > counter";
    let folder = &set_up(problem);
    let done = &AtomicUsize::new(0);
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
                if kill % 4 == 0 {
                    fs::remove_dir_all(folder.path(&format!("c/{p}.state"))).unwrap();
                }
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
fn a_stopped_client_is_passed_over_and_served_when_it_wakes() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let first = holder(folder, "echo in; read");
    let mut sleeper = Process::start(folder, &["lock", "c/1.toml", "--", "echo", "awake"]);
    await_status(folder, 1, |status| status["waiting"] == true);
    sleeper.signal(Signal::STOP);
    waitpid(Some(Pid::from_child(&sleeper.0)), WaitOptions::UNTRACED).unwrap();
    drop(first);
    for p in [1, 0] {
        assert_eq!(folder.run(&format!("lock c/{p}.toml --timeout 5min -- true")).status, 0);
    }
    assert!(folder.read("1.log").contains("is passed over"));
    sleeper.signal(Signal::CONT);
    assert_eq!(Vec::from_iter(sleeper.lines()), ["awake"]);
}

#[test]
fn a_waiting_client_names_the_holder() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let holder = holder(folder, "echo in; read");
    let log = fs::File::create(folder.path("log")).unwrap();
    let _waiter = Process::logging(folder, &["lock", "c/1.toml", "--", "true"], log);
    let named = format!("held at node 0 by process {}", holder.0.id());
    eventually(|| {
        folder.read("log").contains(&format!("waiting: the lock is {named}")).then_some(())
    });
    eventually(|| folder.run("status c/1.toml").out.contains(&named).then_some(()));
}

#[test]
fn a_timeout_of_zero_lets_a_free_lock_travel() {
    let folder = &set_up("dijkstra --graph ring:4 --pace 100ms");
    let lock = |p: usize| folder.run(&format!("lock c/{p}.toml --timeout 0s -- true"));
    lock(0).refused(3, "node 0 is not running");
    let _nodes = nodes(folder, 4);
    (0..4).for_each(|p| {
        _ = await_status(folder, p, |it| is_legitimate(it) && it["stalled_by"].is_null())
    });
    for p in [3, 2, 2] {
        let outcome = lock(p);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
    }
}

#[test]
fn a_link_to_a_nodes_file_and_a_script_without_an_interpreter_work() {
    let folder = &set_up("dijkstra --graph ring:2");
    symlink("c/1.toml", folder.path("link")).unwrap();
    let _nodes = [node(folder, 0), Process::start(folder, &["node", "--attached", "link"])];
    folder.write("script", "echo \"$# $1\"; exit 5");
    fs::set_permissions(folder.path("script"), Permissions::from_mode(0o700)).unwrap();
    for file in ["link", "c/1.toml"] {
        let outcome = folder.run(&format!("lock {file} --timeout 5min -- ./script 'a $b' c"));
        assert_eq!(outcome.out, "2 a $b\n");
        assert_eq!(outcome.status, 5);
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
    let dijkstra = fs::read_to_string("algorithms/dijkstra.stab").unwrap();
    let mine = |old: &str, new: &str| {
        assert!(dijkstra.contains(old));
        dijkstra.replace(old, new)
    };
    let renamed = mine("bump", "step");
    let crowded = mine("critical privileged", "critical true");
    let far = mine("critical ", "critical left.");
    let unfair = mine("critical ", "critical root and ");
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
        ("dijkstra --graph ring:30 -p k=29", "", Some("not known to be safe")),
        ("dijkstra --graph ring:30 -p k=31", "", None),
        ("token-mutex --graph ring:9 -p k=7", "", Some("not known to be safe")),
        ("token-mutex --graph ring:9 -p k=8", "", None),
        ("universal-token --graph star:9 -p k=16", "", Some("not known to be safe")),
        ("universal-token --graph star:9 -p k=17", "", None),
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
