//! Rows of cells. A CSV reader would not do: runs of blanks, comments and dictionaries are not CSV.

use std::borrow::Cow;

use crate::file::{Flaw, Parsed};

/// As a separator, any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

/// What a comment starts with.
pub(super) const MARKS: [&str; 3] = ["#", "%", "//"];

/// Which of the lines that start with one of the `MARKS` are comments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    All,
    /// Those in which no letter or digit follows the mark.
    Spaced,
    None,
}

impl Comments {
    #[inline]
    fn begin(self, text: &str) -> bool {
        let rest = match text.as_bytes() {
            [b'#' | b'%', ..] => &text[1..],
            [b'/', b'/', ..] => &text[2..],
            _ => return false,
        };
        self == Self::All || self == Self::Spaced && !rest.starts_with(char::is_alphanumeric)
    }
}

/// The lines that have something in them, trimmed, each with its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let placed = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line.trim()))
    });
    placed.filter(|(_, line)| !line.is_empty())
}

#[derive(Clone)]
pub(super) struct Rows<'a> {
    pub text: &'a str,
    next: usize,
    pub separator: u8,
    pub comments: Comments,
    /// So many cells are data for sure, even if they start with `#`.
    pub width: usize,
    /// The cells of the current row, and where it starts.
    pub cells: Vec<Cow<'a, str>>,
    pub at: usize,
    /// The first comment below the first row that starts like a name, as `#N/A` does.
    pub doubtful_comment: Option<usize>,
    started: bool,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, comments: Comments) -> Self {
        Self {
            text,
            next: 0,
            separator: BLANKS,
            comments,
            width: 2,
            cells: Vec::new(),
            at: 0,
            doubtful_comment: None,
            started: false,
        }
    }

    /// Takes the separator from the next line that is not a comment.
    pub fn detect_separator(&mut self) {
        let lines = self.text[self.next..].split(['\n', '\r']);
        let is_filled = |line: &&str| line.contains(|c: char| !" \t,;|".contains(c));
        let line = lines.filter(is_filled).find(|line| !self.comments.begin(line.trim_start()));
        // Quoted text, a dictionary or a comment can hold any character.
        let bare: String = line.unwrap_or("").split('"').step_by(2).collect::<Vec<_>>().join("_");
        let mut bare = bare.split('{').next().unwrap_or("");
        // One word alone is no row, so what follows it is no comment.
        if let Some((code, _)) = bare.split_once(" # ").filter(|_| self.comments != Comments::None)
            && code.trim().contains([' ', '\t', ';', ',', '|'])
        {
            bare = code;
        }
        // Between numbers, later rows may mix tabs and spaces, and a weight may have a comma.
        let is_whole = |word: &str| word.parse::<u64>().is_ok();
        let words = bare.split(' ').filter(|word| !word.is_empty());
        let two_numbers = words.take(2).filter(|word| is_whole(word)).count() == 2
            || bare.split_once('\t').is_some_and(|(a, b)| is_whole(a) && is_whole(b));
        let found = b"\t;,|".iter().find(|&&mark| bare.trim().as_bytes().contains(&mark));
        self.separator = *found.filter(|_| !two_numbers).unwrap_or(&BLANKS);
    }

    /// Takes the first separator other than blanks that any row shows.
    pub fn detect_separator_of_all(&mut self) {
        let mut rows = std::iter::successors(self.following(), Self::following);
        self.separator =
            rows.find(|row| row.separator != BLANKS).map_or(BLANKS, |row| row.separator);
    }

    /// The next row, parted by the separator that it shows.
    pub fn following(&self) -> Option<Self> {
        let mut next = self.clone();
        next.detect_separator();
        next.advance().unwrap_or(false).then_some(next)
    }

    /// The next row, parted as this one is.
    pub fn followed(&self) -> Option<Self> {
        let mut next = self.clone();
        next.advance().unwrap_or(false).then_some(next)
    }

    /// Whether this row and all below it can be read, and pass the test.
    pub fn all(&self, mut test: impl FnMut(&[Cow<'a, str>]) -> bool) -> bool {
        let mut rows = self.clone();
        while test(&rows.cells) {
            match rows.advance() {
                Ok(true) => {}
                other => return other.is_ok(),
            }
        }
        false
    }

    /// Steps back, so that the current row is the next.
    pub fn rewind(&mut self) {
        self.next = self.at;
    }

    pub fn separator_name(&self) -> String {
        match self.separator {
            BLANKS => "a space".to_owned(),
            b'\t' => "a tab".to_owned(),
            mark => format!("a `{}`", mark as char),
        }
    }

    /// Moves to the next row that has something in it, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Parsed<bool> {
        while self.next < self.text.len() {
            self.at = self.next;
            self.line()?;
            if self.cells.iter().any(|cell| !cell.is_empty()) {
                self.started = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.next..]
    }

    #[inline]
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        let start = self.next;
        let rest = self.rest();
        self.next += rest.iter().position(|&byte| ends(byte)).unwrap_or(rest.len());
        &self.text[start..self.next]
    }

    #[inline]
    fn skip_blanks(&mut self) {
        let tabs_part = self.separator == b'\t';
        self.take_until(|byte| byte != b' ' && (byte != b'\t' || tabs_part));
    }

    #[inline]
    fn line(&mut self) -> Parsed<()> {
        let separator = self.separator;
        self.cells.clear();
        loop {
            self.skip_blanks();
            let past_nodes = self.cells.len() >= 2;
            let cell = match self.rest() {
                [] | [b'\n' | b'\r', ..] if separator == BLANKS => break,
                [b'"', ..] => self.quoted()?,
                [b'{', ..] if past_nodes => self.dictionary().into(),
                [b'#', rest @ ..] if past_nodes && separator <= BLANKS && self.is_remark(rest) => {
                    break;
                }
                _ if self.is_comment() && self.cells.iter().all(|cell| cell.is_empty()) => {
                    if self.started
                        && matches!(self.rest(), [b'#', b'A'..=b'Z' | b'a'..=b'z' | 128.., ..])
                    {
                        self.doubtful_comment.get_or_insert(self.at);
                    }
                    break;
                }
                _ if separator == BLANKS => {
                    self.take_until(|byte| byte == b' ' || byte == b'\t' || ends_line(byte)).into()
                }
                _ => {
                    let cell = self.take_until(|byte| byte == separator || ends_line(byte));
                    let remark =
                        cell.as_bytes().contains(&b'#').then(|| cell.find(" # ")).flatten();
                    if let Some(end) =
                        remark.filter(|_| !self.cells.is_empty() && self.comments != Comments::None)
                    {
                        self.cells.push(cell[..end].trim().into());
                        break;
                    }
                    cell.trim().into()
                }
            };
            self.cells.push(cell);
            if separator != BLANKS {
                if self.rest().first() != Some(&separator) {
                    break;
                }
                self.next += 1;
            }
        }
        self.take_until(ends_line);
        self.next = self.text.len().min(self.next + 1);
        Ok(())
    }

    #[inline]
    fn is_comment(&self) -> bool {
        self.comments.begin(&self.text[self.next..])
    }

    /// Whether a cell that is `#` and then this starts a comment.
    fn is_remark(&self, rest: &[u8]) -> bool {
        self.comments != Comments::None
            && (self.cells.len() >= self.width || rest.starts_with(b" "))
    }

    /// A cell in braces, which may have the separator inside.
    fn dictionary(&mut self) -> &'a str {
        let start = self.next;
        let mut depth = 0;
        let mut quote = None;
        let closes = |&byte: &u8| {
            match (quote, byte) {
                (None, b'\'' | b'"') => quote = Some(byte),
                (None, b'{') => depth += 1,
                (None, b'}') => depth -= 1,
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
            depth == 0 || ends_line(byte)
        };
        self.next += self.rest().iter().position(closes).unwrap_or(self.rest().len());
        let separator = self.separator;
        self.take_until(|byte| byte == separator || ends_line(byte));
        self.text[start..self.next].trim_end()
    }

    /// A cell in double quotes, where `""` stands for one.
    fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.next;
        while self.rest().starts_with(b"\"") {
            self.next += 1;
            self.take_until(|byte| byte == b'"');
            if self.rest().is_empty() {
                return Err(Flaw::at(start, "this quote is never closed"));
            }
            self.next += 1;
        }
        let inside = &self.text[start + 1..self.next - 1];
        let end = self.next;
        self.skip_blanks();
        let parted = self.next > end && (self.separator == BLANKS || self.is_comment());
        match self.rest().first() {
            Some(&byte) if !parted && byte != self.separator && !ends_line(byte) => {
                Err(Flaw::at(start, "text follows the closing quote; a quote in a name is `\"\"`"))
            }
            _ if inside.contains('"') => Ok(inside.replace("\"\"", "\"").into()),
            _ => Ok(inside.into()),
        }
    }
}

#[inline]
fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
