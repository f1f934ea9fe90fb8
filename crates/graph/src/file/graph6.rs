//! The formats of nauty, with one graph on each line.

use std::ops::Range;

use canonaut::{
    graph6::{Record, parse_record_limited},
    structs::SparseGraph,
};

use super::{Flaw, Parsed, attributes::Edge, draft::Draft, keys::Keys, quoted};

const HEADERS: [&str; 3] = [">>graph6<<", ">>sparse6<<", ">>digraph6<<"];

/// A short line of sparse6 can claim any number of nodes. Past this, it needs a bit for each.
const MAX_FREE_NODES: usize = 1000;

pub(super) fn begins(text: &str) -> bool {
    text.starts_with(">>") || codes(text).next().is_some_and(|code| record(text, code).is_ok())
}

/// Where each graph is, once all are known to be well formed.
pub(super) fn lines(text: &str) -> Parsed<Vec<Range<usize>>> {
    codes(text).map(|code| record(text, code.clone()).map(|_| code)).collect()
}

fn codes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        end += line.len();
        let line = line.trim_start();
        let code = HEADERS.iter().find_map(|header| line.strip_prefix(header)).unwrap_or(line);
        let start = end - code.len();
        (!code.trim_end().is_empty() && !code.starts_with('#'))
            .then(|| start..start + code.trim_end().len())
    })
}

fn record(text: &str, code: Range<usize>) -> Parsed<Record> {
    let (at, code) = (code.start, &text[code]);
    parse_record_limited(code.as_bytes(), MAX_FREE_NODES)
        .map_err(|error| Flaw::at(at, format!("{} is not graph6: {error}", quoted(code))))
}

pub(super) fn read(text: &str, code: Range<usize>) -> Parsed<Draft> {
    let at = code.start;
    let (graph, directed) = match record(text, code)? {
        Record::Graph6(graph) => (SparseGraph::from_dense(&graph), false),
        Record::Digraph6(graph) => (SparseGraph::from_dense(&graph), true),
        Record::Sparse6(graph) => (graph, false),
        _ => return Err(Flaw::at(at, "this is not graph6, sparse6 or digraph6")),
    };
    let nodes = graph.number_of_vertices as usize;
    let mut draft = Draft::new(Keys::for_text_of(nodes));
    for p in 0..nodes {
        let p = draft.keys.node(&p.to_string())?;
        for &q in graph.neighbors(p as usize).iter().filter(|&&q| directed || p <= q) {
            draft.join([p, q], directed, &Edge::default(), at)?;
        }
    }
    Ok(draft)
}
