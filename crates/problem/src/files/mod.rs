//! Reading and writing users' files.

mod header;
pub mod output;
pub mod stream;

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use restab_core::{Value, text};

pub(crate) use self::header::Header;
use crate::Error;

/// The regular files that were read, by their real paths. Inputs are named in options and inside
/// other inputs, and only here do they all pass.
fn inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static READ: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

fn note_read(path: &Path) {
    let real = path.canonicalize().ok().filter(|path| path.is_file());
    inputs().extend(real);
}

fn was_read(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| inputs().contains(&path))
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let refuse = |cause| unreadable(path, cause);
    note_read(path);
    let mut bytes = Vec::new();
    let length = path.metadata().map_or(0, |file| file.len());
    if length <= limit {
        bytes.reserve(length as usize);
        File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(error.to_string()))?;
    }
    if length.max(bytes.len() as u64) > limit {
        return Err(refuse(format!("it is longer than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, cause: String) -> Error {
    Error::Input(format!("cannot read {}: {cause}", path.display()))
}

pub fn read(path: &Path, limit: u64) -> Result<String, Error> {
    let text = String::from_utf8(read_bytes(path, limit)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        unreadable(path, format!("line {line} is not UTF-8; save the file as UTF-8"))
    })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Input(format!("cannot write {}: {error}", path.display()))
}

/// A value for a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => text(other),
    }
}

pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<[u8]>>, into: &mut Vec<u8>) {
    csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(into)
        .write_record(cells)
        .expect("memory takes any write");
}
