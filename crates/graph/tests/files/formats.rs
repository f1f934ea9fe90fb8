use restab_graph::{Disconnected, Error, Format, GraphFile, MAX_NESTING};

use crate::*;

#[test]
fn all_formats_say_the_same() {
    for text in [DOT, GML, GRAPHML] {
        let network = network(text);
        assert_eq!(outline(&network), OUTLINE);
        assert_eq!((network.ids(), network.root()), (Some(&[7, -1, 7, 7][..]), 2));
        assert_eq!(Vec::from_iter(network.initial().clone()), [(0, "x=1".into())]);
        assert_eq!(notices(text), [""; 0]);
    }
    assert_reads(CSV, OUTLINE);
}

#[test]
fn dot_follows_its_grammar() {
    for (body, expected) in [
        ("a", "a()"),
        ("a -- b -- c;;", "a(b) b(a c) c(b)"),
        ("{a b} -- {c d}", "a(c d) b(c d) c(a b) d(a b)"),
        ("a, b -- c", "a(c) b(c) c(a b)"),
        ("a -- subgraph { b { c -- d } }", "a(b c d) b(a) c(a d) d(a c)"),
        ("subgraph s {a} subgraph s {b} -- c", "a(c) b(c) c(a b)"),
        ("{ subgraph s {a} } subgraph s {b} -- a", "a(b) b(a)"),
        ("a:p:n -- b:\"q\" [x=1][weight=4; y=2]", "a(b*4) b(a*4)"),
        ("{ edge [weight=5] a -- b } b -- c", "a(b*5) b(a*5 c) c(b)"),
        ("subgraph s { edge [weight=5] } subgraph s { a -- b }", "a(b*5) b(a*5)"),
        ("rankdir = LR NODE [shape=box] nodes -- Graphs", "nodes(Graphs) Graphs(nodes)"),
        ("\"a\" + \"b\" -- \"a\\\nc\" -- ab", "ab(ac) ac(ab)"),
        (r#""\"" -- "\\" -- "\n""#, r#""(\) \(" \n) \n(\)"#),
        ("-1.5--1 1 -- \"01\" -- .5", "-1.5(1) 1(-1.5 01) 01(1 .5) .5(01)"),
        ("# 1 \"x\"\n東京/* -- x **/--Київ // -- y\n", "東京(Київ) Київ(東京)"),
    ] {
        assert_reads(&format!("graph {{ {body} }}"), expected);
    }
    let defaults = network("graph { a [pid=1] node [id=2] a -- b { node [id=3] b -- c } c -- d }");
    assert_eq!(defaults.ids(), Some(&[1, 2, 3, 2][..]));
    assert_eq!(network("graph { root = b; a -- b; { root = a } }").root(), 1);
}

#[test]
fn the_formats_of_nauty_are_read() {
    assert_reads("Cl", "0(1 3) 1(0 2) 2(1 3) 3(0 2)");
    assert_reads(">>sparse6<<:Cdf\r\n", "0(1 3) 1(0 2) 2(1) 3(0)");
    assert_eq!(network("&BKO").direction(), Some((0, 2)));
}

#[test]
fn a_line_of_sparse6_may_change_the_graph_before_it() {
    let ring = "0(1 3) 1(0 2) 2(1 3) 3(0 2)";
    let chorded = "0(1 2 3) 1(0 2) 2(0 1 3) 3(0 2)";
    // `O^` is the edge from 0 to 2. There are enough lines to start from one in the middle.
    let file = GraphFile::parse(format!("Cl\n{}", ";O^\n".repeat(100)), Format::Graph6).unwrap();
    for index in 0..=100 {
        let found = file.network(index, Disconnected::Refuse).unwrap().0;
        assert_eq!(outline(&found), [ring, chorded][index % 2]);
    }
    assert_refused(">>sparse6<<;O^", "no graph comes before");
    assert_refused("&BKO\n;O^", "cannot change this directed graph");
}

#[test]
fn a_box_of_yed_is_no_node_unless_an_edge_ends_at_it() {
    let graphml = |end| {
        format!(
            "<graphml><graph><node id='box' yfiles.foldertype='folder'><graph><node id='a'/></graph></node>
             <node id='b'/><edge source='a' target='b'/><edge source='b' target='{end}'/></graph></graphml>"
        )
    };
    assert_reads(&graphml("a"), "a(b) b(a)");
    assert_reads(&graphml("box"), "box(b) a(b) b(box a)");
    let gml = "graph [ node [ id 0 isGroup 1 ] node [ id 1 gid 0 ] node [ id 2 ] edge [ source 1 target 2 ] ]";
    assert_reads(gml, "1(2) 2(1)");
}

#[test]
fn an_id_in_gml_is_a_number() {
    assert_reads(
        "graph [ node [ id 007 ] node [ id 0 ] edge [ source +7 target -0 ] ]",
        "7(0) 0(7)",
    );
}

#[test]
fn a_file_may_declare_its_encoding() {
    let read = |bytes: &[u8]| {
        let file = GraphFile::read(bytes.into(), Path::new(""), None)?;
        file.network(0, Disconnected::Refuse).map(|found| outline(&found.0))
    };
    let wide: Vec<_> = "\u{feff}é\tb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let graph = "<graphml><graph><node id='é'/><node id='b'/><edge source='é' target='b'/></graph></graphml>";
    let xml = |label| format!("<?xml version='1.0' encoding='{label}'?>{graph}");
    let latin = |text: &str| Vec::from_iter(text.chars().map(|c| c as u8));
    for bytes in [
        wide,
        latin(&xml("ISO-8859-1")),
        xml("utf-16").into_bytes(),
        latin("graph { graph [charset=\"latin-1\"] é -- b }"),
    ] {
        assert_eq!(read(&bytes).as_deref(), Ok("é(b) b(é)"));
    }
    let error = read(&latin("a b\né b")).unwrap_err();
    assert_eq!(error.to_string(), "line 2: this line is not UTF-8; save the file as UTF-8");
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (bytes, name) in [
        (&b"\x1f\x8b\x08\0"[..], "gzip"),
        (b"PK\x03\x04", ".xlsx"),
        (b"% by hand\n*Vertices 2\n1 \"a\"\n2 \"b\"\n*Edges\n1 2\n", "Pajek"),
        (b"c a comment\np edge 2 1\ne 1 2\n", "DIMACS"),
        (b"4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        (b"# a\nb 3\n# b\nc 3\n", "LGL"),
        (b"a pp b\nb pp c\n", "SIF"),
        (b"a 1\nb {}\nb 0\n", "multiline adjacency list"),
        (b"{\"nodes\": [], \"links\": []}", "JSON"),
        (b"nodedef>name VARCHAR,label VARCHAR\na,b\n", "GDF"),
        (b"<?xml version='1.0'?><gexf/>", "GEXF"),
    ] {
        let error = GraphFile::read(bytes.into(), Path::new(""), None).err();
        assert!(
            matches!(&error, Some(Error::Foreign(cause)) if cause.contains(name)),
            "{name}: {error:?}"
        );
    }
    assert_reads("c p\np edge\n", "c(p) p(c edge) edge(p)");
}

#[test]
fn a_file_may_hold_many_graphs() {
    for (text, format) in [
        (">>graph6<<A_\r\n\r\n# a triangle\r\n Bw \r\nA?", Format::Graph6),
        ("graph { a -- b } digraph { a -> b -> c -> a }; graph { a b }", Format::Dot),
    ] {
        let file = GraphFile::parse(text.to_owned(), format).unwrap();
        let edges = |index| file.network(index, Disconnected::Refuse).map(|it| it.0.edges());
        let all: Vec<_> = (0..file.count()).map(edges).collect();
        assert_eq!(all, [Ok(1), Ok(3), Err(Error::Disconnected { sizes: vec![1, 1] })]);
    }
}

#[test]
fn a_mistake_gets_its_line_and_cause() {
    for (text, expected) in [
        ("graph {\na -> b }", "line 2: expected `--` in a `graph`, found `->`"),
        ("graph {\r\na -- b\r\n\r\n", "line 2: expected a statement or `}`, found the end"),
        ("graph {\ra --\r}", "line 3: expected a node, found `}`"),
        ("graph {\n\"a -- b\n}", "line 2: this string never ends"),
        ("graph {\n/* a -- b\n}", "line 2: this comment never ends"),
        ("graph {\n10.0.0.1 -- b }", "line 2: `10.0.0.1` needs quotes"),
        ("graph {\n1a -- b }", "line 2: `1a` needs quotes"),
        ("graph {\na-b -- c }", "line 2: unexpected `-`"),
        ("graph {\n“a” -- c }", "line 2: unexpected `“`"),
        ("graph {\n\u{1b} }", "line 2: unexpected `\\u{1b}`"),
        ("graph {\na [pid=x] }", "line 2: `pid` is `x`, not a whole number"),
        ("graph { a\nroot=b }", "line 2: the root, `b`, is not a node"),
        ("graph { a [root=1]\nb [root=yes] a -- b }", "line 2: `a` and `b` are both roots"),
        ("graph { a -- b\nb [id=1] }", "line 2: `b` has an id and `a` has none"),
        ("graph { a -- b\na -- c [sourceport=0] }", "line 2: `a` has a port on 1 of its 2"),
        ("graph {\na -- {b c} [sourceport=0] }", "line 2: `a` has two edges on port 0"),
        ("graph {}", "at least one node"),
        ("graph [ node [ id 1 ]\nnode [ id 1 ] ]", "line 2: two nodes have the id `1`"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: this edge ends at `2`"),
        ("graph [\nnode [ label \"a\" ] ]", "line 2: this node has no `id`"),
        ("graph [ edge [ source 1\nsource 2 ] ]", "line 2: this edge has a second `source`"),
        ("graph [\nnode [ id ] ]", "line 2: expected a value for `id`, found `]`"),
        ("graph [\nnode [ id 1 ]\n", "line 2: expected a key or `]`, found the end"),
        ("<graphml>\n<graph></graphml>", "line 2: this is not well-formed XML"),
        ("<graphml>\n<graph>", "line 2: this is not well-formed XML"),
        ("<graphml><graph>\n<hyperedge/></graph></graphml>", "line 2: a network has nodes and"),
        ("<graphml><graph>\n<edge source='a'/></graph></graphml>", "line 2: this edge has no"),
        ("<?xml version='1.0'?>\n<svg/>", "line 2: expected `graphml`, found `svg`"),
        ("<!DOCTYPE a [\n<!ENTITY b 'c'>]><graphml/>", "line 2: a file cannot declare entities"),
        ("<graphml/>", "holds no graph"),
        ("Cl\nC\n", "line 2: `C` is not graph6"),
        (">>sparse6<<:~~?@????", "line 1: `:~~?@????` is not graph6"),
    ] {
        assert_refused(text, expected);
    }
}

#[test]
fn nesting_has_a_limit() {
    for (before, open, inside, close, after) in [
        ("graph {", "{", "a", "}", "}"),
        ("graph [ node [ id 1 ] ] ", "a [ ", "", "] ", ""),
        (
            "<graphml><graph><node id='a'/>",
            "<edge source='a' target='a'><graph>",
            "",
            "</graph></edge>",
            "</graph></graphml>",
        ),
    ] {
        let nested = |n| format!("{before}{}{inside}{}{after}", open.repeat(n), close.repeat(n));
        assert_eq!(network(&nested(MAX_NESTING)).nodes(), 1);
        assert_refused(&nested(MAX_NESTING + 1), "deeper than the limit");
        assert_refused(&nested(100_000), "deeper than the limit");
    }
}

#[test]
fn a_short_text_cannot_make_too_many_edges() {
    let side: String = (0..15_000).map(|p| format!("{p} ")).collect();
    assert_refused(&format!("graph {{ {{{side}}} -- {{{side}}} }}"), "too large");
}

#[test]
fn long_words_and_comments_take_no_stack() {
    let [word, escapes, stars] = ["é", "x\\\"", "* "].map(|piece| piece.repeat(300_000));
    assert_eq!(network(&format!("graph {{ {word} -- \"{escapes}\" /*{stars}*/ }}")).nodes(), 2);
    assert_eq!(network(&format!("graph [ node [ id {word} x \"{word}\" ] ] # {word}")).nodes(), 1);
}

#[test]
fn namespaces_have_a_limit() {
    let with = |count| {
        let prefixes: String = (0..count).map(|at| format!(" xmlns:p{at}='u'")).collect();
        format!("<graphml{prefixes}><graph><node id='a'/></graph></graphml>")
    };
    assert_eq!(network(&with(200)).nodes(), 1);
    assert_refused(&with(201), "at most 200 namespaces");
}
