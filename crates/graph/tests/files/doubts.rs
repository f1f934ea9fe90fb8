//! Tables with two meanings.

use restab_graph::Format::*;

use crate::*;

#[test]
fn the_refusal_names_a_format_for_each_meaning() {
    for (text, meanings) in [
        ("0 5\n5 0", [(Matrix, "0(1*5) 1(0*5)"), (EdgeList, "0(5) 5(0)")]),
        (
            "0 1 2\n2 0 3\n3 1 0",
            [
                (Matrix, "0(1*2 2*3) 1(0*2 2) 2(0*3 1)"),
                (EdgeList, "0(1*2 2*3) 1(0*2 3*0) 2(0*3) 3(1*0)"),
            ],
        ),
        (
            "1 2 3\n2 3 1\n3 1 2",
            [(Adjacency, "1(2 3) 2(1 3) 3(1 2)"), (EdgeList, "1(2*3 3*2) 2(1*3 3) 3(1*2 2)")],
        ),
        ("0 1 2\n1 2", [(Adjacency, "0(1 2) 1(0 2) 2(0 1)"), (EdgeList, "0(1*2) 1(0*2 2) 2(1)")]),
        ("a: b\nc: b", [(Adjacency, "a(b) c(b) b(a c)"), (EdgeList, "a:(b) b(a: c:) c:(b)")]),
        ("1 x\n2 y\n#\n1 2", [(Tgf, "x(y) y(x)"), (EdgeList, "1(x 2) x(1) 2(1 y) y(2)")]),
        (
            "3 2\n0 1\n1 2",
            [(HeadedEdgeList, "0(1) 1(0 2) 2(1)"), (EdgeList, "3(2) 2(3 1) 0(1) 1(2 0)")],
        ),
        (
            "0,1,2\n1,3,4",
            [(HeadedEdgeList, "1(3*4) 3(1*4)"), (EdgeList, "0(1*2) 1(0*2 3*4) 3(1*4)")],
        ),
        (
            "from,to\nto,a",
            [(HeadedEdgeList, "to(a) a(to)"), (EdgeList, "from(to) to(from a) a(to)")],
        ),
        ("0,0,1\n1,0,2", [(IndexedEdgeList, "0(1 2) 1(0) 2(0)"), (EdgeList, "0(1*2) 1(0*2)")]),
        ("  0 1\n0 5 6", [(IndexedEdgeList, "5(6) 6(5)"), (EdgeList, "0(1 5*6) 1(0) 5(0*6)")]),
        (
            "id,u,v\n1,2,5\n2,5,6",
            [(IndexedEdgeList, "2(5) 5(2 6) 6(5)"), (HeadedEdgeList, "1(2) 2(1 5) 5(2)")],
        ),
        ("a,b\n#c,a", [(LiteralEdgeList, "a(b #c) b(a) #c(a)"), (EdgeList, "a(b) b(a)")]),
        (
            "x # 1,a\na,x # 1",
            [(LiteralEdgeList, "x # 1(a) a(x # 1)"), (EdgeList, "x # 1(a) a(x # 1 x) x(a)")],
        ),
    ] {
        assert_refused(text, &format!("`--format {}`", meanings[0].0));
        assert_refused(text, &format!("`--format {}`", meanings[1].0));
        for (format, expected) in meanings {
            assert_eq!(format.name().parse(), Ok(format));
            assert_reads_as(format, text, expected);
        }
    }
}

#[test]
fn ordinary_lists_raise_no_doubt() {
    for (text, edges) in [
        ("1 2\n2 3", 2),
        ("1 2\n2 3\n3 1", 3),
        ("0,1,5\n1,2,7\n2,0,3", 3),
        ("1 2 3\n2 3 4\n3 4 5", 3),
        ("0 1 1\n1 2 1\n2 0 1", 3),
        ("0 1 5\n1 0 5\n1 2 3", 2),
        ("1 0 2\n2 0 1\n3 1 1\n4 1 2", 4),
        ("1 2 1 100\n2 3 1 160\n3 4 1 170\n4 1 1 200", 4),
        ("u v w\n0 1 5\n1 2 7\n2 0 3", 3),
        ("a b friend\nb c foe", 2),
        ("1 2\n#\n2 3", 2),
        ("3 3\n1 2\n2 3\n3 1", 3),
        ("# Nodes: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t1\n2\t3", 2),
    ] {
        assert_eq!(network(text).edges(), edges, "{text}");
    }
}

#[test]
fn lists_of_neighbors_may_have_each_edge_once_or_twice() {
    for text in
        ["a b c\nb\nc", "a,b,c\nb,a,\nc,a,", "a: b, c\nb: a\nc: a", "#x y\na -> b c\nb\nc ->"]
    {
        assert_refused(text, "`--format adjacency`");
        assert_reads_as(Adjacency, text, "a(b c) b(a) c(a)");
    }
}

#[test]
fn tgf_has_labels_and_weights() {
    assert_reads_as(
        Tgf,
        "1 New York\r\n2\r\n3 c\r\n#\r\n1 2 7\r\n2 3 road",
        "New York(2*7) 2(New York*7 c) c(2)",
    );
}
