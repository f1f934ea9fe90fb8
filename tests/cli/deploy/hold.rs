//! A hold lasts as long as any process of its command, whatever is killed or lost meanwhile.

use std::{fs, process::ChildStdin};

use rustix::process::Signal;

use super::{Process, await_status, eventually, is_legitimate, logs_a_loss, node, nodes, set_up};
use crate::Folder;

/// Shell functions. `stay` runs until the test closes its input.
const TRICKS: &str = r#"
    close() { for fd in {3..40}; do eval "exec $fd>&-"; done; }
    unmark() { ulimit -Sx unlimited; }
    kill_client() { read _ _ _ client _ < /proc/$PPID/stat; kill -9 $client; }
    kill_keeper() { kill -9 $PPID; }
    stay() { echo in; read; }
    export -f close unmark stay
"#;

/// Only the keeper knows of this one.
const DAEMON: &str = "setsid -f bash -c 'close; unmark; stay'";

/// Only the mark shows this one.
const UNKEPT: &str = "close; kill_keeper; setsid -f env -i sh -c 'echo in; read line'";

/// Runs a script under the lock at node 1, until it stays. It ends when its input is dropped.
fn hold(folder: &Folder, script: &str) -> (Process, ChildStdin) {
    let script = format!("{TRICKS}{script}");
    let arguments = ["lock", "c/1.toml", "--timeout", "5min", "--", "bash", "-c", &script];
    let mut client = Process::start(folder, &arguments);
    assert_eq!(client.lines().next().as_deref(), Some("in"));
    let input = client.0.stdin.take().unwrap();
    (client, input)
}

/// The same, once the client has ended.
fn orphan(folder: &Folder, script: &str) -> ChildStdin {
    let (mut client, input) = hold(folder, script);
    client.0.wait().unwrap();
    input
}

/// Clients at all nodes ask until each is told that node 1 holds the lock, and none may get it.
fn assert_held(folder: &Folder, n: usize) {
    let ask = |p| {
        let outcome = folder.run(&format!("lock c/{p}.toml --timeout 0s -- true"));
        outcome.refused(3, "no lock within 0s");
        outcome.err.contains("the lock is held at node 1 by process").then_some(())
    };
    std::thread::scope(|scope| (0..n).for_each(|p| _ = scope.spawn(move || eventually(|| ask(p)))));
}

fn assert_served(folder: &Folder, n: usize) {
    for p in 0..n {
        assert_eq!(folder.run(&format!("lock c/{p}.toml --timeout 5min -- true")).status, 0);
    }
}

fn await_log(folder: &Folder, p: usize, text: &str) {
    eventually(|| folder.read(&format!("{p}.log")).contains(text).then_some(()));
}

fn outlives_all_else(script: &str) {
    let folder = &set_up("dijkstra --graph ring:2");
    let first = nodes(folder, 2);
    let input = orphan(folder, script);
    assert_held(folder, 2);
    drop(first);
    let _second = nodes(folder, 2);
    assert_held(folder, 2);
    drop(input);
    assert_served(folder, 2);
    assert!(!logs_a_loss(folder, 1));
}

#[test]
fn a_command_may_close_its_descriptors_and_lose_its_client_at_once() {
    outlives_all_else("close; kill_client; unmark; stay");
}

#[test]
fn a_daemon_keeps_the_lock() {
    outlives_all_else(DAEMON);
}

#[test]
fn a_daemon_keeps_the_lock_without_its_keeper() {
    outlives_all_else(UNKEPT);
}

#[test]
fn the_descriptor_alone_keeps_the_lock() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let input = orphan(folder, "unmark; kill_keeper; stay");
    fs::remove_file(folder.path("c/1.state/hold")).unwrap();
    await_log(folder, 1, "c/1.state/hold was lost");
    folder.run("lock c/0.toml --timeout 0s -- true").refused(3, "no lock within");
    drop(input);
    assert_served(folder, 2);
}

#[test]
fn a_child_keeps_the_lock_when_a_signal_ends_its_parent_and_is_named() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let (mut client, input) = hold(folder, "(close; echo $BASHPID > child; stay); true");
    await_status(folder, 0, |status| status["held_by"]["pid"] == client.0.id());
    client.signal(Signal::TERM);
    assert_eq!(client.0.wait().unwrap().code(), Some(143));
    let child: u32 = folder.read("child").trim().parse().unwrap();
    await_status(folder, 0, |status| status["held_by"]["pid"] == child);
    assert_held(folder, 2);
    drop(input);
    assert_served(folder, 2);
}

#[test]
fn the_keeper_of_a_daemon_leaves_the_clients_output_alone() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let arguments = ["lock", "c/1.toml", "--", "bash", "-c", "read <&0 >/dev/null & echo done"];
    let mut client = Process::start(folder, &arguments);
    assert_eq!(Vec::from_iter(client.lines()), ["done"]);
    assert_held(folder, 2);
}

/// Stops all nodes while a command runs, and starts them again after the loss.
fn survives_a_loss(loss: impl Fn(&Folder), logged: &[(usize, &str)]) {
    for script in [DAEMON, UNKEPT] {
        let folder = &set_up("dijkstra --graph ring:3");
        let first = nodes(folder, 3);
        let input = orphan(folder, script);
        drop(first);
        loss(folder);
        let _second = nodes(folder, 3);
        assert_held(folder, 3);
        logged.iter().for_each(|&(p, text)| await_log(folder, p, text));
        drop(input);
        assert_served(folder, 3);
    }
}

fn remove_states(folder: &Folder, nodes: &[usize]) {
    nodes.iter().for_each(|p| fs::remove_dir_all(folder.path(&format!("c/{p}.state"))).unwrap());
}

#[test]
fn the_holders_node_may_lose_its_hold_file() {
    let loss = |folder: &Folder| fs::remove_file(folder.path("c/1.state/hold")).unwrap();
    survives_a_loss(loss, &[(1, "c/1.state/hold was lost")]);
}

#[test]
fn any_node_may_lose_its_state() {
    std::thread::scope(|scope| {
        for p in 0..3 {
            let logged = format!("the state in c/{p}.state is missing; nobody gets the lock");
            scope.spawn(move || survives_a_loss(|it| remove_states(it, &[p]), &[(p, &logged)]));
        }
    });
}

#[test]
fn a_node_may_lose_one_of_its_records() {
    let loss = |folder: &Folder| _ = folder.write("c/1.state/odd", "noise");
    survives_a_loss(loss, &[(1, "the state in c/1.state is damaged")]);
}

#[test]
fn a_reset_of_all_nodes_waits_for_the_command() {
    let logged = [0, 1, 2].map(|p| (p, "is missing"));
    survives_a_loss(|folder| remove_states(folder, &[0, 1, 2]), &logged);
}

#[test]
fn a_new_cluster_in_the_same_place_waits_for_the_command() {
    let loss = |folder: &Folder| {
        fs::remove_dir_all(folder.path("c")).unwrap();
        assert_eq!(folder.run("cluster token-mutex --graph ring:3 --dir c --no-start").status, 0);
    };
    survives_a_loss(loss, &[]);
}

#[test]
fn a_node_with_its_state_in_a_new_place_waits_for_the_command() {
    let loss = |folder: &Folder| {
        folder.write("c/1.toml", folder.read("c/1.toml").replace("1.state", "elsewhere"));
    };
    survives_a_loss(loss, &[(1, "the state in c/elsewhere is missing")]);
}

#[test]
fn a_running_node_writes_its_lost_state_anew() {
    let folder = &set_up("dijkstra --graph ring:2");
    let mut nodes = nodes(folder, 2);
    let input = orphan(folder, UNKEPT);
    fs::rename(folder.path("c/1.state"), folder.path("gone")).unwrap();
    await_log(folder, 1, "the state in c/1.state was lost, and is written anew");
    assert_held(folder, 2);
    drop(input);
    assert_served(folder, 2);
    nodes.pop();
    nodes.push(node(folder, 1));
    await_status(folder, 1, is_legitimate);
    assert!(!logs_a_loss(folder, 1));
}
