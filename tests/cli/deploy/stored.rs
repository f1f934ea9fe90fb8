//! The clusters in `tests/stored/cluster` go on where they were.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use restab::Value;

use super::{await_status, is_legitimate, logs_a_loss, nodes, set_up};

/// Git does not keep that files are private.
fn copy_privately(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy_privately(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
    fs::set_permissions(to, Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn clusters_of_the_first_release_go_on() {
    for (algorithm, graph) in
        [("dijkstra", "ring:3"), ("token-mutex", "ring:3"), ("universal-mutex", "tree:3,seed=1")]
    {
        let problem = format!("{algorithm} --graph {graph}");
        let folder = &set_up(&problem);
        // The stored ports may be taken.
        let fresh = folder.read("c/0.toml");
        let free = fresh.split_once("[addresses]").unwrap().1;
        fs::remove_dir_all(folder.path("c")).unwrap();
        copy_privately(&Path::new("tests/stored/cluster").join(algorithm), &folder.path("c"));
        for name in ["c/0.toml", "c/1.toml", "c/2.toml"] {
            let stored = folder.read(name);
            folder.write(name, stored.replace(stored.split_once("[addresses]").unwrap().1, free));
        }
        assert_eq!(folder.run(&format!("cluster {problem} --dir c --no-start")).status, 0);

        let latest = |p: usize| {
            let entries = ["even", "odd"].map(|name| {
                let text = folder.read(&format!("c/{p}.state/{name}"));
                serde_json::from_str::<Value>(text.lines().next().unwrap()).unwrap()
            });
            entries.into_iter().max_by_key(|entry| entry["serial"].as_u64()).unwrap()
        };
        let stored = [0, 1, 2].map(latest);
        let running = nodes(folder, 3);
        (0..3).for_each(|p| _ = await_status(folder, p, is_legitimate));
        for p in 0..3 {
            assert_eq!(folder.run(&format!("lock c/{p}.toml --timeout 5min -- true")).status, 0);
        }
        drop(running);
        for (p, stored) in stored.iter().enumerate() {
            // A cluster that had started over would be in another epoch.
            assert_eq!(latest(p)["record"]["epoch"], stored["record"]["epoch"]);
            assert!(latest(p)["serial"].as_u64() > stored["serial"].as_u64());
            assert!(!logs_a_loss(folder, p));
        }
    }
}
