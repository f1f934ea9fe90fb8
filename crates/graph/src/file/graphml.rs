//! GraphML. Graphs that are nested in nodes are flattened.

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Error as XmlError, Node as Element, ParsingOptions};

use super::{
    Flaw, MAX_NESTING, Parsed,
    attributes::{Edge, Node, truth},
    draft::{Draft, Drawn},
    quoted,
};
use crate::{Error, Printable};

/// Each element that declares one costs time for all the others.
const MAX_NAMESPACES: usize = 200;

pub(super) fn read(text: &str) -> Parsed<Vec<Draft>> {
    // Entities could make a short file long. Old tools do name a DTD, which is never fetched.
    if let Some(at) = text.find("<!DOCTYPE").and(text.find("<!ENTITY")) {
        return Err(Flaw::at(at, "a file cannot declare entities of its own"));
    }
    let mut prefixes = HashSet::new();
    for (at, mark) in text.match_indices("xmlns:") {
        prefixes.insert(text[at + mark.len()..].split(['=', ':']).next());
        if prefixes.len() > MAX_NAMESPACES {
            return Err(Flaw::at(at, format!("a file has at most {MAX_NAMESPACES} namespaces")));
        }
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
        let cause = format!("this is not well-formed XML: {}", Printable::new(&cause));
        match error {
            XmlError::UnclosedRootNode | XmlError::UnexpectedEndOfStream => {
                Flaw::at(text.len(), cause)
            }
            _ => Error::Malformed { line: error.pos().row as usize, cause }.into(),
        }
    })?;
    let root = document.root_element();
    if root.has_tag_name("gexf") {
        return Err(Error::Foreign(
            "this is GEXF, which restab does not read; save the graph as GraphML".into(),
        )
        .into());
    }
    if !root.has_tag_name("graphml") {
        return Err(Flaw::expected(at(root), "`graphml`", root.tag_name().name()));
    }
    let keys = Declarations::new(root)?;
    children(root, "graph").map(|graph| keys.graph(graph)).collect()
}

/// What the `key` elements say.
#[derive(Default)]
struct Declarations<'a> {
    names: HashMap<&'a str, &'a str>,
    node: Node,
    edge: Edge,
}

impl<'a> Declarations<'a> {
    fn new(root: Element<'a, '_>) -> Parsed<Self> {
        let mut all = Self::default();
        for key in children(root, "key") {
            let id = required(key, "id")?;
            let name = key.attribute("attr.name").unwrap_or(id);
            all.names.insert(id, name);
            let is_for = |kind| [kind, "all"].contains(&key.attribute("for").unwrap_or("all"));
            for default in children(key, "default") {
                if is_for("node") {
                    all.node.set(name, &content(default), at(default))?;
                }
                if is_for("edge") {
                    all.edge.set(name, &content(default), at(default))?;
                }
            }
        }
        all.node.label = None;
        all.node.name = None;
        Ok(all)
    }

    fn data(
        &self,
        element: Element,
        mut set: impl FnMut(&str, &str, usize) -> Parsed<()>,
    ) -> Parsed<()> {
        for data in children(element, "data") {
            let key = required(data, "key")?;
            // yEd keeps the label among the graphics.
            let shapes = data.children().filter(Element::is_element);
            let mut parts = shapes.flat_map(|shape| shape.children());
            match parts.find(|it| it.has_tag_name("NodeLabel") || it.has_tag_name("EdgeLabel")) {
                Some(label) if label.has_tag_name("EdgeLabel") => {
                    set("label", &content(label), at(label))?;
                }
                Some(label) => set("name", &content(label), at(label))?,
                None => set(self.names.get(key).unwrap_or(&key), &content(data), at(data))?,
            }
        }
        Ok(())
    }

    fn graph(&self, graph: Element) -> Parsed<Draft> {
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        self.nodes(graph, 0, &mut nodes, &mut edges)?;
        let mut draft = Draft::default();
        let ends =
            edges.iter().flat_map(|(edge, _)| ["source", "target"].map(|end| edge.attribute(end)));
        draft.declare_drawn(&nodes, ends.flatten())?;
        for (element, by_default) in edges {
            let mut edge = Edge::default();
            for name in ["sourceport", "targetport"] {
                // A port with any other name is a place on a drawing.
                let number = element.attribute(name).filter(|port| port.parse::<i64>().is_ok());
                number.iter().try_for_each(|number| edge.set(name, number, at(element)))?;
            }
            self.data(element, |name, value, at| edge.set(name, value, at))?;
            let directed = element.attribute("directed");
            let directed = directed.map_or(Ok(by_default), |it| truth("directed", it, at(element)));
            let ends = [required(element, "source")?, required(element, "target")?];
            draft.join_declared(ends, directed?, &edge.or(&self.edge), at(element))?;
        }
        self.data(graph, |name, key, at| match name {
            "root" => draft.mark_root(key.trim(), at),
            _ => Ok(()),
        })?;
        Ok(draft)
    }

    /// Lists the nodes, and the edges with whether their graph is directed.
    fn nodes<'b, 'input>(
        &self,
        graph: Element<'b, 'input>,
        depth: usize,
        nodes: &mut Vec<Drawn<'b>>,
        edges: &mut Vec<(Element<'b, 'input>, bool)>,
    ) -> Parsed<()> {
        if depth > MAX_NESTING {
            return Err(Flaw::too_deep(at(graph)));
        }
        let directed = graph.attribute("edgedefault") == Some("directed");
        for element in graph.children().filter(Element::is_element) {
            match element.tag_name().name() {
                "node" => {
                    let mut node = self.node.clone();
                    self.data(element, |name, value, at| node.set(name, value, at))?;
                    let key = required(element, "id")?.into();
                    let is_box = element.has_attribute("yfiles.foldertype");
                    nodes.push(Drawn { key, node, is_box, at: at(element) });
                }
                "edge" => edges.push((element, directed)),
                "data" | "desc" => continue,
                name if element.tag_name().namespace() == graph.tag_name().namespace() => {
                    let cause = format!("a network has nodes and edges, but no {}", quoted(name));
                    return Err(Flaw::at(at(element), cause));
                }
                _ => continue,
            }
            children(element, "graph")
                .try_for_each(|inner| self.nodes(inner, depth + 1, nodes, edges))?;
        }
        Ok(())
    }
}

fn at(element: Element) -> usize {
    element.range().start
}

fn children<'a, 'input>(
    parent: Element<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Element<'a, 'input>> {
    parent.children().filter(move |child| child.has_tag_name(name))
}

fn content(element: Element) -> String {
    element.children().filter(Element::is_text).filter_map(|child| child.text()).collect()
}

fn required<'a>(element: Element<'a, '_>, name: &str) -> Parsed<&'a str> {
    element.attribute(name).ok_or_else(|| {
        Flaw::at(at(element), format!("this {} has no `{name}`", element.tag_name().name()))
    })
}
