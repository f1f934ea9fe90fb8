//! Reading and writing users' files.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use restab_core::{Value, text};

use crate::Error;

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let refuse = |cause| unreadable(path, cause);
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

pub(crate) fn read(path: &Path, limit: u64) -> Result<String, Error> {
    let text = String::from_utf8(read_bytes(path, limit)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        unreadable(path, format!("line {line} is not UTF-8; save the file as UTF-8"))
    })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Input(format!("cannot write {}: {error}", path.display()))
}

/// Finds out before long work whether its result will have somewhere to go.
pub(crate) fn probe(path: &Path) -> Result<(), Error> {
    let existed = path.exists();
    File::options().append(true).create(true).open(path).map_err(unwritable(path))?;
    if existed { Ok(()) } else { fs::remove_file(path).map_err(unwritable(path)) }
}

/// Writes a file. One with other contents is first renamed, and its new name is returned.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<Option<PathBuf>, Error> {
    let occupied = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let numbered = |number| PathBuf::from(format!("{}.~{number}~", path.display()));
    let mut backup = None;
    if occupied && !fs::read(path).is_ok_and(|old| old == contents) {
        backup = (1..).map(numbered).find(|name| !name.exists());
        backup.iter().try_for_each(|name| fs::rename(path, name)).map_err(unwritable(path))?;
    }
    fs::write(path, contents).map_err(unwritable(path))?;
    Ok(backup)
}

/// A value for a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe.
pub(crate) fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => text(other),
    }
}

pub(crate) fn csv_line(cells: impl IntoIterator<Item = impl AsRef<[u8]>>, into: &mut Vec<u8>) {
    csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(into)
        .write_record(cells)
        .expect("memory takes any write");
}
