//! The file of a sweep. It only ever grows, by one whole row at a time.

use std::{
    collections::HashMap,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use restab_core::Value;

use super::{Job, Row, VERSION};
use crate::{Error, files};

const MAX_BYTES: u64 = 1 << 30;

/// CSV if the name ends in `.csv`, and otherwise JSON lines.
pub struct Store {
    path: PathBuf,
    file: File,
    csv: bool,
    /// The header of a CSV file, once it has one.
    columns: Vec<String>,
    rows: HashMap<String, Row>,
}

impl Store {
    /// Opens or creates the file. One that holds anything but results of these jobs is refused,
    /// unless those are results of other jobs and `append` allows them.
    pub fn open(path: &Path, jobs: &[Job], append: bool) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Input(format!("{} {cause}", path.display()));
        let file = File::options()
            .append(true)
            .create(true)
            .open(path)
            .map_err(files::unwritable(path))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse("is in use by another sweep"));
        }
        let csv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let mut store =
            Self { path: path.to_owned(), file, csv, columns: Vec::new(), rows: HashMap::new() };
        let text = if path.is_file() { files::read(path, MAX_BYTES)? } else { String::new() };
        let (whole, tail) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        // A row without its line end was cut short by a crash, and is made again.
        let begins = |start: &str| tail.starts_with(start) || start.starts_with(tail);
        let torn = begins(if !csv {
            "{\"format\":1,\"job\":"
        } else if whole.is_empty() {
            "format,job,"
        } else {
            "1,j"
        });
        let rows = store.parse(whole).filter(|_| torn);
        for row in rows.ok_or_else(|| {
            refuse("holds something other than the results of a sweep; choose another file")
        })? {
            if row["format"] != VERSION {
                return Err(refuse(&format!(
                    "has format version {}, and this restab reads {VERSION}",
                    row["format"]
                )));
            }
            store.rows.insert(restab_core::text(&row["job"]), row);
        }
        let own: std::collections::HashSet<_> = jobs.iter().map(Job::id).collect();
        let others = store.rows.keys().filter(|id| !own.contains(*id)).count();
        if others > 0 && !append {
            return Err(refuse(&format!(
                "holds {others} results that are not part of this sweep; choose another file, or add to it with --append"
            )));
        }
        if !tail.is_empty() {
            let length = store.file.metadata().map_err(files::unwritable(path))?.len();
            store.file.set_len(length - tail.len() as u64).map_err(files::unwritable(path))?;
        }
        Ok(store)
    }

    fn parse(&mut self, text: &str) -> Option<Vec<Row>> {
        let rows: Vec<Row> = if self.csv {
            let mut reader = csv::Reader::from_reader(text.as_bytes());
            self.columns = reader.headers().ok()?.iter().map(str::to_owned).collect();
            if !text.is_empty() && !self.columns.starts_with(&["format".into(), "job".into()]) {
                return None;
            }
            let value = |cell: &str| match cell.strip_prefix('\'') {
                Some(text) => text.into(),
                None if cell.is_empty() => Value::Null,
                None => cell.parse().unwrap_or_else(|_| cell.into()),
            };
            let row = |record: csv::StringRecord| {
                self.columns.iter().cloned().zip(record.iter().map(value)).collect()
            };
            reader.into_records().map(|record| record.ok().map(row)).collect::<Option<_>>()?
        } else {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.map(|line| serde_json::from_str(line).ok()).collect::<Option<_>>()?
        };
        rows.iter().all(|row| row.contains_key("format") && row.contains_key("job")).then_some(rows)
    }

    /// The result of a job that has already run.
    pub fn get(&self, job: &Job) -> Option<&Row> {
        self.rows.get(&job.id())
    }

    /// Returns once the row is on disk. A job's second row is left out.
    pub fn add(&mut self, row: &Row) -> Result<(), Error> {
        let job = restab_core::text(&row["job"]);
        if self.rows.contains_key(&job) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        if !self.csv {
            bytes = (Value::from(row.clone()).to_string() + "\n").into_bytes();
        } else {
            if self.columns.is_empty() {
                self.columns = row.keys().cloned().collect();
                files::csv_line(&self.columns, &mut bytes);
            }
            if let Some(column) = row.keys().find(|column| !self.columns.contains(column)) {
                return Err(Error::Input(format!(
                    "{} has no column `{column}`; choose another file",
                    self.path.display()
                )));
            }
            files::csv_line(
                self.columns
                    .iter()
                    .map(|column| row.get(column).map(files::cell).unwrap_or_default()),
                &mut bytes,
            );
        }
        self.file.write_all(&bytes).map_err(files::unwritable(&self.path))?;
        if self.path.is_file() {
            self.file.sync_data().map_err(files::unwritable(&self.path))?;
        }
        self.rows.insert(job, row.clone());
        Ok(())
    }
}
