//! From rows to edges.

use std::borrow::Cow;

use super::{columns::Columns, rows::Rows, slips::slips};
use crate::file::{Flaw, Parsed, attributes::Edge, draft::Draft, keys::Keys, line};

/// So many edges have their nodes looked up together, which is quicker than one by one.
const BATCH: usize = 128;

pub(super) struct Edges<'a> {
    columns: &'a Columns,
    /// The two columns number their nodes apart, so the names get `L` and `R` before them.
    is_bipartite: bool,
    draft: Draft,
    pending: Vec<([Cow<'a, str>; 2], Edge, usize)>,
}

impl<'a> Edges<'a> {
    pub fn new(text: &str, columns: &'a Columns, is_bipartite: bool) -> Self {
        let draft = Draft::new(Keys::for_text_of(text.len()));
        Self { columns, is_bipartite, draft, pending: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, row: &Rows<'a>) -> Parsed<()> {
        let cell = |column: usize| row.cells.get(column).filter(|cell| !cell.is_empty());
        let [Some(source), Some(target)] = self.columns.ends.map(cell) else {
            let [source, target] = self.columns.ends.map(|at| at + 1);
            let mark = row.separator_name();
            let what = format!("nodes in columns {source} and {target}, parted by {mark}");
            let found = row.cells.join(&char::from(row.separator).to_string());
            return Err(Flaw::expected(row.at, &what, &found));
        };
        let mut edge = Edge::default();
        for &(name, column) in &self.columns.attributes {
            match cell(column) {
                Some(data) if data.starts_with('{') => dictionary(&mut edge, data, row.at)?,
                Some(value) => edge.set(name, value, row.at)?,
                None => {}
            }
        }
        let ends = match self.is_bipartite {
            true => [format!("L{source}").into(), format!("R{target}").into()],
            false => [source.clone(), target.clone()],
        };
        self.pending.push((ends, edge, row.at));
        if self.pending.len() == BATCH { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Parsed<()> {
        let Self { draft, pending, .. } = self;
        draft.keys.prefetch(pending.iter().flat_map(|edge| &edge.0).map(|key| &**key));
        pending.drain(..).try_for_each(|([source, target], edge, at)| {
            let ends = [draft.keys.node(&source)?, draft.keys.node(&target)?];
            draft.join(ends, false, &edge, at)
        })
    }

    pub fn finish(mut self, rows: &Rows) -> Parsed<Draft> {
        self.flush()?;
        let skipped = rows.doubtful_comment.map(|at| {
            format!(
                "line {} is a comment; a name that starts with `#` needs quotes",
                line(rows.text, at)
            )
        });
        let notices: Vec<_> = slips(&self.draft.keys).chain(skipped).collect();
        notices.iter().for_each(|notice| self.draft.note(notice));
        Ok(self.draft)
    }
}

/// Takes the attributes from a Python dictionary such as `{'weight': np.int64(3)}`.
fn dictionary(edge: &mut Edge, data: &str, at: usize) -> Parsed<()> {
    for entry in data[1..].split([',', '}']) {
        let Some((name, value)) = entry.split_once(':') else { continue };
        let value = value.split_once('(').map_or(value, |call| call.1);
        let [name, value] = [name, value].map(|text| text.trim_matches([' ', '\'', '"', ')']));
        edge.set(name, value, at)?;
    }
    Ok(())
}
