use std::{
    borrow::Cow,
    fmt::{self, Write},
    ops::Range,
    sync::Arc,
};

use prefetch_index::prefetch_index;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What the nodes are called. By default each goes by its number, and nothing is stored.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names(Option<Arc<Strings>>);

impl Names {
    /// Whether each node goes by its number.
    pub fn are_numbers(&self) -> bool {
        self.0.is_none()
    }

    /// The name of `p`, fit for a terminal.
    pub fn get(&self, p: usize) -> Printable<'_> {
        Printable(self.raw(p))
    }

    /// The name of `p` as it was given.
    pub fn raw(&self, p: usize) -> Cow<'_, str> {
        match &self.0 {
            Some(names) if p < names.len() => names.get(p).into(),
            _ => p.to_string().into(),
        }
    }

    /// The node with this name, as it was given or as it is displayed.
    pub fn find(
        &self,
        name: &str,
        mut among: impl Iterator<Item = usize> + Clone,
    ) -> Option<usize> {
        let exact = among.clone().find(|&p| self.raw(p) == name);
        exact.or_else(|| among.find(|&p| self.get(p).to_string() == name))
    }

    /// `[a, b]`.
    pub fn list(&self, nodes: &[u32]) -> String {
        let names: Vec<_> = nodes.iter().map(|&p| self.get(p as usize).to_string()).collect();
        format!("[{}]", names.join(", "))
    }
}

impl From<Strings> for Names {
    fn from(names: Strings) -> Self {
        let numbered = names.iter().enumerate().all(|(p, name)| number(name) == Some(p));
        Self((!numbered).then(|| names.into()))
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().flat_map(|names| names.iter()))
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Strings::from_iter(Vec::<String>::deserialize(deserializer)?).into())
    }
}

/// A user's text, displayed with escapes for the characters that would steer a terminal.
#[derive(Debug, Clone)]
pub struct Printable<'a>(Cow<'a, str>);

impl<'a> Printable<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match c.is_control() || reorders {
                true => write!(f, "{}", c.escape_default()),
                false => f.write_char(c),
            }
        })
    }
}

/// Many strings in one allocation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    #[inline]
    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.span(index)]
    }

    /// Draws these strings into the cache.
    pub fn prefetch(&self, indices: &[u32]) {
        for span in Vec::from_iter(indices.iter().map(|&index| self.span(index as usize))) {
            [span.start, span.end]
                .into_iter()
                .for_each(|at| prefetch_index(self.text.as_bytes(), at));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}

/// The number that prints as `name`, so not for `007` or `+7`.
#[inline]
pub(crate) fn number(name: &str) -> Option<usize> {
    let plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    plain.then(|| name.parse().ok()).flatten()
}
