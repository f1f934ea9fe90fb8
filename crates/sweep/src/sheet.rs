//! The text of a sweep's file, in CSV or as JSON lines.

use restab_core::Value;
use restab_problem::files;

use crate::Row;

/// The rows of a file, each with its own text, so that writing them again changes no cell.
pub(super) struct Sheet {
    /// `None` for JSON lines. A CSV file without a header has no columns yet.
    columns: Option<Vec<String>>,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub row: Row,
    /// Of JSON, the one cell is the whole line.
    cells: Vec<String>,
}

/// How a file ends.
#[derive(PartialEq)]
pub(super) enum Ending {
    Line,
    /// The last row lacks only its line end, as some editors leave it.
    Unended,
    /// The same, unless its last cell was cut short, which cannot be told.
    Doubtful,
    /// So many bytes are the start of a row that a crash cut short.
    Torn(usize),
}

impl Sheet {
    /// `None` if the text is anything but the results of a sweep.
    pub fn parse(text: &str, is_csv: bool) -> Option<(Self, Ending)> {
        let (sheet, ending) = if is_csv { Self::parse_csv(text) } else { Self::parse_json(text) }?;
        let is_result =
            |entry: &Entry| ["format", "job"].iter().all(|key| entry.row.contains_key(*key));
        sheet.entries.iter().all(is_result).then_some((sheet, ending))
    }

    fn parse_json(text: &str) -> Option<(Self, Ending)> {
        let entry = |line: &str| {
            Some(Entry { row: serde_json::from_str(line).ok()?, cells: vec![line.to_owned()] })
        };
        let (whole, tail) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        let lines = whole.lines().filter(|line| !line.trim().is_empty());
        let mut entries: Vec<_> = lines.map(entry).collect::<Option<_>>()?;
        let ending = match entry(tail) {
            Some(last) => {
                entries.push(last);
                Ending::Unended
            }
            None if tail.is_empty() => Ending::Line,
            None => torn(tail, "{\"format\":1,\"job\":")?,
        };
        Some((Self { columns: None, entries }, ending))
    }

    fn parse_csv(text: &str) -> Option<(Self, Ending)> {
        const HEADER: &str = "format,job,";
        if !text.contains(['\n', '\r']) {
            let sheet = Self { columns: Some(Vec::new()), entries: Vec::new() };
            return Some((sheet, if text.is_empty() { Ending::Line } else { torn(text, HEADER)? }));
        }
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
        let columns = Vec::from_iter(reader.headers().ok()?.iter().map(str::to_owned));
        if !columns.starts_with(&["format".into(), "job".into()]) {
            return None;
        }
        let mut records: Vec<_> = reader.into_records().collect::<Result<_, _>>().ok()?;
        let ending = match records.last() {
            _ if text.ends_with(['\n', '\r']) => Ending::Line,
            Some(last) => {
                let tail = text[last.position()?.byte() as usize..].trim_start();
                if last.len() < columns.len() || tail.matches('"').count() % 2 == 1 {
                    records.pop();
                    torn(tail, "1,j")?
                } else if columns.last()? != "revision" {
                    Ending::Doubtful
                } else if tail.ends_with(',') {
                    records.pop();
                    torn(tail, "1,j")?
                } else {
                    Ending::Unended
                }
            }
            None => return None,
        };
        let entry = |record: &csv::StringRecord| {
            let row = columns.iter().cloned().zip(record.iter().map(value)).collect();
            let cells = record.iter().map(str::to_owned).collect();
            (record.len() == columns.len()).then_some(Entry { row, cells })
        };
        let entries = records.iter().map(entry).collect::<Option<_>>()?;
        Some((Self { columns: Some(columns), entries }, ending))
    }

    /// Adds a row, and gives the text to put at the end of the file. If the row brings new columns
    /// to older rows, there is none, and the whole file must be written again.
    pub fn push(&mut self, row: &Row) -> Option<Vec<u8>> {
        let Some(columns) = &mut self.columns else {
            let cells = vec![Value::from(row.clone()).to_string()];
            self.entries.push(Entry { row: row.clone(), cells });
            return Some(self.lines(self.entries.len() - 1));
        };
        let known = columns.len();
        let new = Vec::from_iter(row.keys().filter(|key| !columns.contains(key)).cloned());
        columns.extend(new);
        let cell = |column| row.get(column).map(files::cell).unwrap_or_default();
        self.entries.push(Entry { row: row.clone(), cells: columns.iter().map(cell).collect() });
        match known {
            0 => Some(self.text()),
            _ if known == columns.len() => Some(self.lines(self.entries.len() - 1)),
            _ => None,
        }
    }

    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.columns.iter().for_each(|columns| files::csv_line(columns, &mut text));
        [text, self.lines(0)].concat()
    }

    /// Those of the rows from this one on.
    fn lines(&self, first: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for Entry { cells, .. } in &self.entries[first..] {
            match &self.columns {
                Some(columns) => {
                    let cell = |at| cells.get(at).map_or("", String::as_str);
                    files::csv_line((0..columns.len()).map(cell), &mut text);
                }
                None => text.extend([&cells[0], "\n"].concat().bytes()),
            }
        }
        text
    }
}

/// Text that cannot be the start of a row is somebody else's.
fn torn(tail: &str, start: &str) -> Option<Ending> {
    (tail.starts_with(start) || start.starts_with(tail)).then_some(Ending::Torn(tail.len()))
}

/// The inverse of [`files::cell`].
fn value(cell: &str) -> Value {
    match cell.strip_prefix('\'') {
        Some(text) => text.into(),
        None if cell.is_empty() => Value::Null,
        None => cell.parse().unwrap_or_else(|_| cell.into()),
    }
}
