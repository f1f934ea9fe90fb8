//! Rows of cells. A CSV reader would not do: runs of blanks, comments and dictionaries are not CSV.

use std::borrow::Cow;

use crate::file::{Flaw, Parsed};

/// As a separator, any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

#[derive(Clone)]
pub(super) struct Rows<'a> {
    pub text: &'a str,
    next: usize,
    pub separator: u8,
    /// The cells of the current row, and where it starts.
    pub cells: Vec<Cow<'a, str>>,
    pub at: usize,
    /// The first comment below the first row that starts like a name, as `#N/A` does.
    pub doubtful_comment: Option<usize>,
    started: bool,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            next: 0,
            separator: BLANKS,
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
        let line = lines.filter(is_filled).find(|line| !is_comment(line.trim_start().as_bytes()));
        // Quoted text, a dictionary or a comment can hold any character.
        let bare: String = line.unwrap_or("").split('"').step_by(2).collect::<Vec<_>>().join("_");
        let bare = bare.split('{').next().and_then(|code| code.split(" # ").next()).unwrap_or("");
        // Between numbers, later rows may mix tabs and spaces, and a weight may have a comma.
        let is_whole = |word: &str| word.parse::<u64>().is_ok();
        let words = bare.split(' ').filter(|word| !word.is_empty());
        let two_numbers = words.take(2).filter(|word| is_whole(word)).count() == 2
            || bare.split_once('\t').is_some_and(|(a, b)| is_whole(a) && is_whole(b));
        let found = b"\t;,|".iter().find(|&&mark| bare.trim().as_bytes().contains(&mark));
        self.separator = *found.filter(|_| !two_numbers).unwrap_or(&BLANKS);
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
        let (start, rest) = (self.next, self.rest());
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
                [b'{', ..] if past_nodes => self.take_until(ends_line).into(),
                [b'#', ..] if past_nodes && separator <= BLANKS => break,
                rest if is_comment(rest) && self.cells.iter().all(|cell| cell.is_empty()) => {
                    if self.started && matches!(rest, [b'#', b'A'..=b'Z' | b'a'..=b'z' | 128.., ..])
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
                    if let Some(end) = remark.filter(|_| !self.cells.is_empty()) {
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
        let (inside, end) = (&self.text[start + 1..self.next - 1], self.next);
        self.skip_blanks();
        let parted = self.next > end && (self.separator == BLANKS || is_comment(self.rest()));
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

#[inline]
fn is_comment(text: &[u8]) -> bool {
    matches!(text, [b'#' | b'%', ..] | [b'/', b'/', ..])
}
