//! Reading and writing network files.

mod doubts;
mod formats;
mod fuzz;
mod lists;
mod matrices;
mod meaning;

use std::path::Path;

use restab_graph::{Disconnected, Error, Format, GraphFile, Network, Notice};

/// The format is told from the text alone.
fn read(text: &str, disconnected: Disconnected) -> Result<(Network, Vec<Notice>), Error> {
    GraphFile::read(text.into(), Path::new(""), None)?.network(0, disconnected)
}

#[track_caller]
fn assert_reads_as(format: Format, text: &str, expected: &str) {
    let file = GraphFile::parse(text.to_owned(), format);
    let found = file.and_then(|file| file.network(0, Disconnected::KeepLargest));
    assert_eq!(found.map(|it| outline(&it.0)).as_deref(), Ok(expected), "as {format} in\n{text}");
}

#[track_caller]
fn network(text: &str) -> Network {
    read(text, Disconnected::Refuse).unwrap_or_else(|error| panic!("{error}\nin\n{text}")).0
}

fn notices(text: &str) -> Vec<String> {
    read(text, Disconnected::Refuse).unwrap().1.iter().map(Notice::to_string).collect()
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let error = read(text, Disconnected::Refuse).map(|found| outline(&found.0)).expect_err(text);
    assert!(error.to_string().contains(expected), "{error}\nlacks\n{expected}\nin\n{text}");
}

/// Each node with its neighbors in port order, and any weights: `a(b*2) b(a*2)`.
fn outline(network: &Network) -> String {
    let node = |p| {
        let link = |(port, &q): (usize, &u32)| match network.weight(p, port) {
            1 => network.name(q as usize).to_string(),
            weight => format!("{}*{weight}", network.name(q as usize)),
        };
        let links: Vec<_> = network.neighbors(p).iter().enumerate().map(link).collect();
        format!("{}({})", network.name(p), links.join(" "))
    };
    (0..network.nodes()).map(node).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reads(text: &str, expected: &str) {
    assert_eq!(outline(&network(text)), expected, "in\n{text}");
}

/// One network with every attribute, in each format that has them.
const DOT: &str = r#"/* a triangle with a tail */ strict graph "g" {
  node [pid=7]; edge [weight=2]
  a [init="x=1"]; "b c" [pid=-1, label=<<b>B</b>>]; subgraph s { é [root=true] d }
  a -- "b c" [sourceport=5]; a -- é [sourceport=2 weight=3]
  é -- {"b c" d} // the tail
}"#;

const GML: &str = r#"Creator "someone" # a comment
graph [ directed 0
  edge [ source 10 target 20 weight 2.0 sourceport 5 graphics [ Line [ point [ x 1 ] ] ] ]
  node [ id 10 label "a" pid 7 init "x=1" ] node [ id 20 label "b c" pid -1 ]
  node [ id 5 label "&#233;" pid 7 root 1 graphics [ id 99 ] ] node [ id "d" pid 7 ]
  edge [ source 10 target 5 weight 3 sourceport 2 ]
  edge [ source 5 target 20 weight 2 ] edge [ source 5 target "d" weight 2 ]
]"#;

const GRAPHML: &str = r#"<?xml version="1.0"?>
<!DOCTYPE graphml SYSTEM "graphml.dtd">
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">
  <key id="k0" for="node" attr.name="pid"><default>7</default></key>
  <key id="k1" for="edge" attr.name="weight"><default>2</default></key>
  <key id="k2" for="node" attr.name="label"/> <key id="k3" for="node" attr.name="id"/>
  <graph edgedefault="undirected"> <data key="root">n2</data>
    <edge source="a" target="n1" sourceport="5" targetport="north"/>
    <node id="a"><data key="init">x=1</data><data key="k3">4</data></node>
    <node id="n1"><data key="k2">b<!-- --> c</data><data key="k0"> -1 </data></node>
    <node id="n2"><data key="k9"><y:Shape><y:NodeLabel>&#233;</y:NodeLabel></y:Shape></data>
      <graph><node id="d"/><edge source="n2" target="d"/></graph></node>
    <edge source="a" target="n2" sourceport="2"><data key="k1">3</data></edge>
    <edge source="n2" target="n1"/>
  </graph>
</graphml>"#;

const CSV: &str = "Target;Source;Weight;source port\r\n\"b c\";a;2;5\r\né;a;3;2\r\n\
                   b c;é;2;\r\nd;é;2;\r\n";

const OUTLINE: &str = "a(é*3 b c*2) b c(a*2 é*2) é(a*3 b c*2 d*2) d(é*2)";
