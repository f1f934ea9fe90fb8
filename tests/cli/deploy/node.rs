use std::{fs, net::UdpSocket, os::unix::fs::PermissionsExt};

use restab::Value;

use super::{Process, await_status, is_legitimate, node, nodes, set_up};
use crate::Folder;

fn address(folder: &Folder, p: usize) -> String {
    let file: toml::Table = folder.read("c/0.toml").parse().unwrap();
    file["addresses"][p.to_string()].as_str().unwrap().to_owned()
}

#[test]
fn the_leader_can_be_read_and_followed() {
    let folder = &set_up("universal-leader --graph tree:7,seed=1");
    let _nodes = nodes(folder, 7);
    let leaders = || {
        let leads =
            |&p: &usize| await_status(folder, p, is_legitimate)["state"]["role"] == "leader";
        Vec::from_iter((0..7).filter(leads))
    };
    let [leader] = leaders()[..] else { panic!("there is not one leader") };
    let file = format!("c/{leader}.toml");
    let mut follower = Process::start(folder, &["status", &file, "-f", "--json", "--timeout=5min"]);
    let mut changes = follower.lines().map(|line| serde_json::from_str::<Value>(&line).unwrap());
    let before = changes.next().unwrap()["round"].as_u64();
    assert_eq!(folder.run(&format!("corrupt {file}")).status, 0);
    let healed = changes.find(|status| status["round"].as_u64() > before && is_legitimate(status));
    assert_eq!(healed.unwrap()["state"]["role"], "leader");
}

#[test]
fn it_is_private_and_counts_garbage() {
    let folder = &set_up("dijkstra --graph ring:2");
    let _nodes = nodes(folder, 2);
    let before = await_status(folder, 0, is_legitimate);
    let disk = || ["even", "odd"].map(|name| folder.read(&format!("c/0.state/{name}")));
    let stored = disk();
    assert!(address(folder, 0).starts_with("127.0.0.1:"));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in [0, 1, 32, 100, 9000] {
        socket.send_to(&vec![1; length], address(folder, 0)).unwrap();
    }
    let after = await_status(folder, 0, |status| status["traffic"]["garbage"].as_u64() >= Some(5));
    assert_eq!((&after["round"], &after["state"]), (&before["round"], &before["state"]));
    assert_eq!(disk(), stored);
    for name in ["key", "0.state", "0.state/socket", "0.state/even"] {
        let mode = folder.path("c").join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
    folder.run("node c/0.toml --timeout 1min").refused(2, "running already");
}

#[test]
fn nodes_with_different_parameters_ignore_each_other() {
    let folder = &set_up("dijkstra --graph ring:2 -p k=3");
    folder.write("c/1.toml", folder.read("c/1.toml").replace("k = \"3\"", "k = 4"));
    let nodes = nodes(folder, 2);
    let status = await_status(folder, 0, |status| status["traffic"]["garbage"].as_u64() > Some(1));
    assert_eq!(status["traffic"]["accepted"], 0);
    drop(nodes);
    folder.write("c/0.toml", folder.read("c/0.toml").replace("k = \"3\"", "k = 4"));
    folder.run("node c/0.toml --timeout 1min").refused(2, "holds the state of another");
}

#[test]
fn a_file_as_people_save_it_works() {
    let folder = &set_up("dijkstra --graph ring:2");
    let text = folder.read("c/0.toml").replace("node = \"0\"", "node = 0  # this host");
    folder.write("c/0.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let _nodes = [node(folder, 0), node(folder, 1)];
    await_status(folder, 0, is_legitimate);
}

#[test]
fn bad_files_name_the_cause() {
    let folder = &set_up("dijkstra --graph ring:3");
    let good = folder.read("c/0.toml");
    let own = address(folder, 0);
    let other = address(folder, 1);
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let run = || folder.run("node c/0.toml --timeout 1min");
    for (old, new, cause) in [
        ("graph =", "grahp =", "c/0.toml:3: unknown field `grahp`"),
        ("graph =", "graph", "c/0.toml:3:"),
        ("key = \"key\"", "", "missing field `key`"),
        ("node = \"0\"", "node = [0]", "expected text or a number"),
        ("node = \"0\"", "node = \"\\u001b\"", "the network has no node `\\u{1b}`"),
        ("\"dijkstra\"", "\"dijkstr\"", "did you mean `dijkstra`"),
        ("\"dijkstra\"", "\"mine.stab\"", "cannot read c/mine.stab"),
        ("ring:3", "ring:4", "`addresses` lacks node 3"),
        ("ring:3", "ring:2", "the network has no node `2`"),
        ("ring:3", "ring:129", "a cluster has up to 128 nodes"),
        ("key =", "pace = \"soon\"\nkey =", "`pace` must be a time"),
        (&other, "127.0.0.1", "the address `127.0.0.1` of node 1"),
        (&other, "127.0.0.1:0", "its port is 0"),
        (&other, "[::1]:9", "the same version of IP"),
        (&own, &taken.local_addr().unwrap().to_string(), "cannot listen on 127.0.0.1:"),
    ] {
        folder.write("c/0.toml", good.replace(old, new));
        run().refused(if new == "ring:129" { 3 } else { 2 }, cause);
    }
    folder.write("c/0.toml", good).write("c/key", "secret");
    run().refused(2, "must be 64 hexadecimal digits");
    fs::set_permissions(folder.path("c/key"), fs::Permissions::from_mode(0o644)).unwrap();
    run().refused(2, "is open to other users");
    folder.run("status c/0.toml").refused(2, "node 0 is not running");
}
