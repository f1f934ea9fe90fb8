//! The file of a sweep. It grows by one whole row at a time, and is written anew only to add columns
//! or to set aside rows that may be wrong.

use std::{
    collections::{HashMap, HashSet},
    fs::{File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use restab_core::text;
use restab_problem::{
    Error,
    files::{
        self,
        output::{self, Destination, Draft},
        stream,
    },
};

use crate::{
    Job, Row, VERSION,
    revision::Review,
    sheet::{Ending, Sheet},
};

const MAX_BYTES: u64 = 1 << 30;

/// CSV if the name ends in `.csv`, and otherwise JSON lines.
pub struct Store {
    path: PathBuf,
    sink: Sink,
    sheet: Sheet,
    /// Where each job's row is in the sheet.
    places: HashMap<String, usize>,
    notice: Option<String>,
}

enum Sink {
    File(Locked),
    Stream(File),
    Printed,
}

impl Store {
    /// Opens or creates the file. One that holds anything but results of these jobs is refused,
    /// unless those are results of other jobs and `append` allows them.
    pub fn open(path: &Path, jobs: &[Job], append: bool) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Input(format!("{} {cause}", path.display()));
        let unwritable = files::unwritable(path);
        let sink = match Destination::of(path).map_err(&unwritable)? {
            Destination::File(path) => {
                let locked = Locked::open(path).map_err(&unwritable)?;
                Sink::File(locked.ok_or_else(|| refuse("is in use by another sweep"))?)
            }
            Destination::Stream => Sink::Stream(stream::open(path).map_err(&unwritable)?),
            Destination::Printed => Sink::Printed,
        };
        let is_csv = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        let contents =
            if let Sink::File(_) = sink { files::read(path, MAX_BYTES)? } else { String::new() };
        let (mut sheet, ending) = Sheet::parse(&contents, is_csv).ok_or_else(|| {
            refuse("holds something other than the results of a sweep; choose another file")
        })?;
        if let Some(entry) = sheet.entries.iter().find(|entry| entry.row["format"] != VERSION) {
            let version = &entry.row["format"];
            return Err(refuse(&format!(
                "has format version {version}, and this restab reads {VERSION}"
            )));
        }

        let mut review = Review::new(jobs, append);
        let stored = sheet.entries.len();
        if ending == Ending::Doubtful {
            sheet.entries.pop_if(|last| review.is_own(&last.row));
        }
        sheet.entries.retain_mut(|entry| review.keeps(&mut entry.row));
        let rows = sheet.entries.iter().map(|entry| &entry.row);
        let others = rows.clone().filter(|row| !review.is_own(row)).map(|row| text(&row["job"]));
        let others = HashSet::<_>::from_iter(others).len();
        if others > 0 && !append {
            return Err(refuse(&format!(
                "holds {others} results that are not part of this sweep; choose another file, or add to it with --append"
            )));
        }

        let places = rows.map(|row| text(&row["job"])).zip(0..).collect();
        let stale = stored - sheet.entries.len();
        let mut store = Self { path: path.to_owned(), sink, sheet, places, notice: None };
        store.repair(ending, stale).map_err(unwritable)?;
        Ok(store)
    }

    /// Makes the file hold the rows that were kept, and end with a whole line.
    fn repair(&mut self, ending: Ending, stale: usize) -> io::Result<()> {
        let Sink::File(locked) = &mut self.sink else { return Ok(()) };
        match ending {
            _ if stale > 0 => {
                let backup = locked.rewrite(&self.sheet.text(), Draft::back_up)?;
                let moved = backup.map(|backup| output::moved(&self.path, &backup));
                let rows = restab_problem::text::counted(stale as u64, "stored row");
                let moved = moved.unwrap_or_default();
                self.notice = Some(format!("{rows} may be wrong, and will be made anew; {moved}"));
                Ok(())
            }
            Ending::Line => Ok(()),
            Ending::Unended | Ending::Doubtful => locked.append(b"\n"),
            Ending::Torn(bytes) => {
                locked.file.set_len(locked.file.metadata()?.len() - bytes as u64)
            }
        }
    }

    /// What the user should know about the rows that were set aside, if any were.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// Whether the rows go to standard output.
    #[doc(hidden)]
    pub fn is_printed(&self) -> bool {
        matches!(self.sink, Sink::Printed)
    }

    /// The result of a job that has already run.
    pub fn get(&self, job: &Job) -> Option<&Row> {
        Some(&self.sheet.entries[*self.places.get(&job.id())?].row)
    }

    /// Returns once the row is on disk. A job's second row is left out.
    pub fn add(&mut self, row: &Row) -> Result<(), Error> {
        let job = text(&row["job"]);
        if self.places.contains_key(&job) {
            return Ok(());
        }
        let written = match (self.sheet.push(row), &mut self.sink) {
            (Some(line), Sink::File(locked)) => locked.append(&line),
            (Some(line), Sink::Stream(file)) => file.write_all(&line),
            (Some(line), Sink::Printed) => stream::print(&line),
            (None, Sink::File(locked)) => locked.rewrite(&self.sheet.text(), |_| Ok(())),
            (None, _) => Err(io::Error::other("a row has more columns than the header")),
        };
        written.map_err(files::unwritable(&self.path))?;
        self.places.insert(job, self.sheet.entries.len() - 1);
        Ok(())
    }
}

/// A regular file that no other sweep writes.
struct Locked {
    path: PathBuf,
    file: File,
    /// Those that the path led to before. Another sweep may have opened one, and be about to lock it.
    replaced: Vec<File>,
}

impl Locked {
    /// `None` if another sweep has it. A file system without locks is taken on trust.
    fn open(path: PathBuf) -> io::Result<Option<Self>> {
        let file = File::options().append(true).create(true).open(&path)?;
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then(|| Self { path, file, replaced: Vec::new() }))
    }

    /// Adds all of the bytes or none.
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = self.file.metadata()?.len();
        let written = self.file.write_all(bytes).and_then(|()| self.file.sync_data());
        written.inspect_err(|_| _ = self.file.set_len(length))
    }

    /// `last` runs when the new contents are whole, and the old ones are still in place.
    fn rewrite<T>(
        &mut self,
        contents: &[u8],
        last: impl FnOnce(&Draft) -> io::Result<T>,
    ) -> io::Result<T> {
        let draft = Draft::new(&self.path, contents)?;
        _ = draft.file().try_lock();
        let result = last(&draft)?;
        self.replaced.push(std::mem::replace(&mut self.file, draft.commit()?));
        Ok(result)
    }
}
