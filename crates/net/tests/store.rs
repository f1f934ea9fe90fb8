//! Records on disk.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use restab_net::{Error, Loss, Phase, Record, Store};
use serde_json::json;

fn record(round: u64, length: usize) -> Record {
    Record { round, ..Record::first(vec!["x".repeat(length).into()]) }
}

fn latest(directory: &Path) -> Result<Option<Record>, Error> {
    Store::open(directory, "me").map(|(_, record)| record)
}

/// Each record by a store of its own, as after a restart.
fn written(records: &[Record]) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let directory = folder.path().join("state");
    for record in records {
        Store::open(&directory, "me").unwrap().0.write(record).unwrap();
        assert_eq!(latest(&directory).unwrap().as_ref(), Some(record));
    }
    (folder, directory)
}

#[test]
fn a_write_that_is_cut_short_leaves_the_record_before() {
    let (_folder, directory) = written(&[record(1, 9000), record(2, 5), record(3, 20)]);
    let path = directory.join("even");
    let last = record(4, 5000);
    let old = fs::read(directory.join("odd")).unwrap();
    Store::open(&directory, "me").unwrap().0.write(&last).unwrap();
    let new = fs::read(directory.join("odd")).unwrap();
    for cut in [60, 512, 4096] {
        fs::write(directory.join("odd"), [&new[..cut], &old[cut..]].concat()).unwrap();
        assert_eq!(latest(&directory).unwrap(), Some(record(3, 20)));
    }
    fs::write(path, [0xff; 100]).unwrap();
    let (store, found) = Store::open(&directory, "me").unwrap();
    assert!(found.is_none() && store.loss() == Some(Loss::Damaged));
}

#[test]
fn a_store_knows_when_a_record_may_be_lost() {
    let loss = |directory: &Path| Store::open(directory, "me").unwrap().0.loss();
    let (_folder, directory) = written(&[]);
    assert_eq!(loss(&directory), Some(Loss::Missing));
    Store::create(&directory).unwrap();
    for round in 0..3 {
        assert_eq!(loss(&directory), None);
        Store::open(&directory, "me").unwrap().0.write(&record(round, 1)).unwrap();
    }
    let files = ["even", "odd"].map(|name| directory.join(name));
    for file in &files {
        let intact = fs::read(file).unwrap();
        for damaged in [&intact[..0], &intact[..20]] {
            fs::write(file, damaged).unwrap();
            assert_eq!(loss(&directory), Some(Loss::Damaged));
        }
        fs::remove_file(file).unwrap();
        assert_eq!(loss(&directory), Some(Loss::Damaged));
        fs::write(file, intact).unwrap();
        assert_eq!(loss(&directory), None);
    }
    files.iter().for_each(|file| fs::write(file, "").unwrap());
    assert_eq!(loss(&directory), Some(Loss::Missing));
}

#[test]
fn version_1_stays_readable() {
    let (_folder, directory) = written(&[record(1, 1)]);
    for name in ["even", "odd"] {
        fs::copy(Path::new("tests/version-1").join(name), directory.join(name)).unwrap();
    }
    let expected = Record {
        epoch: 9,
        phase: Phase::Open,
        round: 1048577,
        state: vec![json!(1), json!("A"), json!(null)],
        before: Some(vec![json!(0), json!("B"), json!(2)]),
    };
    assert_eq!(latest(&directory).unwrap(), Some(expected));
}

#[test]
fn what_is_intact_and_not_ours_is_refused() {
    let (_folder, directory) = written(&[record(1, 1)]);
    let refusal = |owner| Store::open(&directory, owner).err().unwrap().to_string();
    assert!(refusal("you").contains("the state of another node"));

    let running = Store::open(&directory, "me").unwrap();
    assert!(refusal("me").contains("running already"));
    drop(running);

    let json = r#"{"version":2,"shape":"unknown"}"#;
    fs::write(directory.join("odd"), format!("{json}\n{}\n", blake3::hash(json.as_bytes())))
        .unwrap();
    assert!(refusal("me").contains("format version 2"));

    fs::set_permissions(&directory, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(refusal("me").contains("open to other users"));
}
