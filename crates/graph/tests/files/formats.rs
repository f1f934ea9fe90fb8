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
        ("<?xml version='1.0'?>\n<gexf/>", "line 2: expected `graphml`, found `gexf`"),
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
