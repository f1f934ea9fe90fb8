//! The formats of nauty, with one graph on each line.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use canonaut::{
    graph6::{Record, parse_record_limited},
    structs::SparseGraph,
};

use super::{Flaw, MAX_FREE_NODES, Parsed, attributes::Edge, draft::Draft, keys::Keys, quoted};

const HEADERS: [&str; 3] = [">>graph6<<", ">>sparse6<<", ">>digraph6<<"];

pub(super) fn begins(text: &str) -> bool {
    text.starts_with(">>") || codes(text).next().is_some_and(|code| record(text, code).is_ok())
}

/// Lines stay as they are until asked for, since there may be millions.
pub(super) struct Lines {
    codes: Vec<Range<usize>>,
    /// Some graphs of incremental lines, by index. They are so spaced that they take no more memory
    /// than the text does, and that any graph is about as quick to rebuild as to list.
    checkpoints: BTreeMap<usize, Simple>,
}

impl Lines {
    /// All are checked to be well formed.
    pub fn new(text: &str) -> Parsed<Self> {
        let mut lines = Self { codes: codes(text).collect(), checkpoints: BTreeMap::new() };
        let mut current: Option<Simple> = None;
        let mut bytes = 0;
        for (index, code) in lines.codes.iter().enumerate() {
            if !is_incremental(text, code) {
                record(text, code.clone())?;
                current = None;
                continue;
            }
            let graph = match (&mut current, index.checked_sub(1)) {
                (Some(graph), _) => graph,
                (None, Some(before)) => current.insert(Simple::read(text, &lines.codes[before])?),
                (None, None) => {
                    return Err(Flaw::at(code.start, "no graph comes before this change"));
                }
            };
            graph.change(text, code)?;
            bytes += code.len();
            if bytes > graph.edges.len().max(64) {
                lines.checkpoints.insert(index, graph.clone());
                bytes = 0;
            }
        }
        Ok(lines)
    }

    pub fn count(&self) -> usize {
        self.codes.len()
    }

    pub fn read(&self, text: &str, index: usize) -> Parsed<Draft> {
        let code = &self.codes[index];
        if !is_incremental(text, code) {
            let (graph, directed) = sparse(text, code)?;
            return draft(graph.number_of_vertices as usize, edges(&graph, directed), directed);
        }
        let is_whole = |at: &usize| {
            self.checkpoints.contains_key(at) || !is_incremental(text, &self.codes[*at])
        };
        let start = (0..=index).rfind(is_whole).expect("the first line is whole");
        let mut graph = match self.checkpoints.get(&start) {
            Some(graph) => graph.clone(),
            None => Simple::read(text, &self.codes[start])?,
        };
        self.codes[start + 1..=index].iter().try_for_each(|code| graph.change(text, code))?;
        draft(graph.nodes, graph.edges.into_iter(), false)
    }
}

/// Such a line lists the edges in which its graph differs from the one before.
fn is_incremental(text: &str, code: &Range<usize>) -> bool {
    text[code.clone()].starts_with(';')
}

/// An undirected graph. Each edge has its lower end first.
#[derive(Clone)]
struct Simple {
    nodes: usize,
    edges: BTreeSet<[u32; 2]>,
}

impl Simple {
    fn read(text: &str, code: &Range<usize>) -> Parsed<Self> {
        match sparse(text, code)? {
            (_, true) => {
                Err(Flaw::at(code.start, "a line with `;` cannot change this directed graph"))
            }
            (graph, false) => {
                let nodes = graph.number_of_vertices as usize;
                Ok(Self { nodes, edges: edges(&graph, false).collect() })
            }
        }
    }

    /// As in sparse6, each item is a bit that moves on to the next node, and then a node: a later
    /// one to move to, or else the other end of an edge.
    fn change(&mut self, text: &str, code: &Range<usize>) -> Parsed<()> {
        let bytes = &text.as_bytes()[code.start + 1..code.end];
        if !bytes.iter().all(|byte| (63..=126).contains(byte)) {
            return Err(Flaw::at(
                code.start,
                format!("{} is not sparse6", quoted(&text[code.clone()])),
            ));
        }
        let bit = |at: usize| usize::from((bytes[at / 6] - 63) >> (5 - at % 6) & 1);
        let width = 1 + self.nodes.next_power_of_two().ilog2() as usize;
        let mut q = 0;
        for item in (0..6 * bytes.len() / width).map(|item| item * width) {
            q += bit(item);
            let p = (item + 1..item + width).fold(0, |p, at| 2 * p + bit(at));
            let edge = [p as u32, q as u32];
            if p > q {
                q = p;
            } else if q < self.nodes && !self.edges.remove(&edge) {
                self.edges.insert(edge);
            }
        }
        Ok(())
    }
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
    let at = code.start;
    let code = &text[code];
    parse_record_limited(code.as_bytes(), MAX_FREE_NODES)
        .map_err(|error| Flaw::at(at, format!("{} is not graph6: {error}", quoted(code))))
}

/// The graph of a whole line, and whether it is directed.
fn sparse(text: &str, code: &Range<usize>) -> Parsed<(SparseGraph, bool)> {
    match record(text, code.clone())? {
        Record::Graph6(graph) => Ok((SparseGraph::from_dense(&graph), false)),
        Record::Digraph6(graph) => Ok((SparseGraph::from_dense(&graph), true)),
        Record::Sparse6(graph) => Ok((graph, false)),
        _ => Err(Flaw::at(code.start, "this is not graph6, sparse6 or digraph6")),
    }
}

fn edges(graph: &SparseGraph, directed: bool) -> impl Iterator<Item = [u32; 2]> {
    let from = |p: u32| graph.neighbors(p as usize).iter().map(move |&q| [p, q]);
    (0..graph.number_of_vertices).flat_map(from).filter(move |[p, q]| directed || p <= q)
}

fn draft(nodes: usize, mut edges: impl Iterator<Item = [u32; 2]>, directed: bool) -> Parsed<Draft> {
    let mut draft = Draft::new(Keys::for_text_of(nodes));
    (0..nodes).try_for_each(|p| draft.keys.node(&p.to_string()).map(drop))?;
    edges.try_for_each(|ends| draft.join(ends, directed, &Edge::default(), 0))?;
    Ok(draft)
}
