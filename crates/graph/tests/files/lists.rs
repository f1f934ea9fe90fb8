use crate::*;

#[test]
fn separators_comments_and_headers_make_no_difference() {
    for text in [
        "a b\nb c",
        "# from\tto\n% x, y\n// z\n\n  a   b  \r\n\r\nb \t c # d, e\r\n",
        "a b\rb c\r",
        "a\tb\t\nb\tc\t# note\n\t\n",
        "a, b\n b ,c # note\n,\n",
        "a|b\nb|c\n",
        "\"a\" \"b\"\n\"b\" \"c\"\n",
        "a b {}\nb c {'color': 'x, y; z'}\n",
        "source,target\na,b\nsource,target\nb,c\n",
        "FromNodeId\tToNodeId\na\tb\nb\tc\n",
        "\"Node 1\";\"Node 2\"\na;b\nb;c\n",
        ",target,source\n0,b,a\n1,c,b\n",
        ",,\n,a,b\n,b,c\n",
        "sep=;\nMy network, of 2026\n;;\nsrc;dst;note\na;b;\"two\nlines, \"\"quoted\"\"\"\nb;c;\n",
        ",0,1\n0,a,b\n1,b,c\n",
        "0,1\na,b\nb,c\n",
        ",u,v\n7,a,b\n9,b,c\n",
        "\"\",\"V1\",\"V2\"\n\"1\",\"a\",\"b\"\n\"2\",\"b\",\"c\"\n",
        "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"4\" \"b\" \"c\"\n",
        "k,kind,data,source,target\n1,x,{},a,b\n2,y,{'s': '}', 't': {}},b,c\n",
        "source\ttarget\tcolor\tweight\na\tb\t#f00\t1\nb\tc\t#0f0\t1\n",
        "#from,to\na,b\n#a,c\nb,c\n",
        "u v weight\na b 1\nb c 1.0\n",
    ] {
        assert_reads(text, "a(b) b(a c) c(b)");
    }
    assert_reads("5\t6\n6 7", "5(6) 6(5 7) 7(6)");
}

#[test]
fn names_are_text() {
    assert_reads(
        "7 07\n07 7.0\n7 99999999999999999999",
        "7(07 99999999999999999999) 07(7 7.0) 7.0(07) 99999999999999999999(7)",
    );
    assert_reads(
        "New York\tΑθήνα, GR\nRouter #1\tNew York",
        "New York(Αθήνα, GR Router #1) Αθήνα, GR(New York) Router #1(New York)",
    );
    assert_reads("\"a,\"\"b\"\"\",\"#c\"", "a,\"b\"(#c) #c(a,\"b\")");
    assert!(network("0 1\n1 2").names().are_numbers());
    assert!(!network("1 0\n1 2").names().are_numbers());
}

#[test]
fn a_first_row_is_an_edge_if_its_nodes_recur() {
    assert_reads("hub x\n1 2\n2 hub", "hub(x 2) x(hub) 1(2) 2(hub 1)");
    assert_reads("hub x\n1 2", "1(2) 2(1)");
    assert_eq!(
        notices("hub x\n1 2"),
        ["line 1 is read as a header, with nodes under `hub` and `x`"]
    );
    assert_reads("a from\nfrom to\nto a", "a(from to) from(a to) to(a from)");
    assert_reads("from,to\nsource,target", "source(target) target(source)");
    assert_reads("0,1\n1,2\n", "0(1) 1(0 2) 2(1)");
}

#[test]
fn the_numbers_that_pandas_and_r_add_are_no_nodes() {
    for text in [
        ",0,1,2\n0,0,2,5\n1,2,1,1\n",
        "\t0\t1\t2\n0\t0\t2\t{'weight': 5}\n1\t2\t1\t{}\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0 2 5\n\"2\" 2 1 1\n",
    ] {
        assert_reads(text, "0(2*5) 2(0*5 1) 1(2)");
    }
    assert_reads("\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 6 7\n", "5(6) 6(5 7) 7(6)");
}

#[test]
fn a_name_may_start_as_a_comment_does() {
    assert_reads("from,to\nx,#7\n#7,y\n# x,y\n", "x(#7) #7(x y) y(#7)");
    assert_reads("#rust #go\n#go #c\n", "#rust(#go) #go(#rust #c) #c(#go)");
    assert_reads("%a\tb\nb\t%a\n", "%a(b) b(%a)");
    assert_reads("1,2\n#2,3\n#3,4\n", "1(2) 2(1)");
}

#[test]
fn the_two_sides_of_konect_are_kept_apart() {
    assert_reads("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n", "L1(R1 R2) R1(L1 L2) R2(L1) L2(R1)");
    assert_reads("% sym positive\n1 2 3\n2 3 1\n3 1 2\n", "1(2*3 3*2) 2(1*3 3) 3(1*2 2)");
}

#[test]
fn weights_come_from_the_third_column_or_by_name() {
    for text in [
        "a b 4\nb c",
        "a,b,4.0,x\nb,c,,y",
        "a b {'x': 1, 'weight': 4}\nb c {}",
        "a,b,{'weight': np.int64(4), 'x': 2}\nb,c,{}",
        "from,to,km,weight\na,b,9,4\nb,c,9,1",
    ] {
        assert_reads(text, "a(b*4) b(a*4 c) c(b)");
    }
}

#[test]
fn what_may_surprise_gets_a_notice() {
    for (text, notice) in [
        ("from,to,km,kind\na,b,9,x", "columns that are ignored: `km`, `kind`"),
        ("Links\nfrom,to\na,b", "what is above the header on line 2 is ignored"),
        ("1 2 0,5", "line 1 is read as an edge from `1` to `2` with the weight `0,5`"),
        ("Oslo,Köln\nKo\u{308}ln,Oslo", "`Köln` and `Ko\u{308}ln` are different nodes"),
        ("oslo,b\nb,OSLO.", "`oslo` and `OSLO.` are different nodes"),
        ("1 2\n2.0 1", "`2` and `2.0` are different nodes"),
        ("1 2\n2 3\n3 4\n4 n/a", "`n/a` is a node, though most are numbers"),
        ("1 2\n#N/A 2", "line 2 is a comment"),
        ("1 2 3 4", "further columns are ignored"),
    ] {
        assert!(notices(text).concat().contains(notice), "{:?}", notices(text));
    }
    assert_eq!(notices("#Links\nA b\n# more\nb -1\n-1 1"), [""; 0]);
}

#[test]
fn what_could_be_misread_is_refused() {
    for (text, expected) in [
        ("# nothing\n", "holds no edges"),
        ("source,target\n", "line 1: no edges follow"),
        ("a b\nc\n", "line 2: expected nodes in columns 1 and 2, parted by a space, found `c`"),
        ("a,b\nb;c\n", "line 2: expected nodes in columns 1 and 2, parted by a `,`"),
        ("a,b,1\nb,,1\n", "line 2: expected nodes"),
        ("Boston Chicago\nChicago New York\n", "line 2: this row has 3 columns and line 1 has 2"),
        ("from,to\nBoston,Washington, DC\n", "line 2: this row has 3 columns"),
        ("0 1 2 3\n1 2\n", "line 2: this row has 2 columns"),
        ("(0, 0) (0, 1) {}\n", "line 1: `(0` is part of a name"),
        ("a,b\n\"b,c\nc,d\n", "line 2: this quote is never closed"),
        ("a,b\n\"b\"c,d\n", "line 2: text follows the closing quote"),
        ("u v\n1 2 5\n2 3 7\n", "A weight needs the heading `weight`"),
        ("0 -> 1\n1 -> 2\n", "line 1: `->` would be a node"),
        ("# id,source,target\n7,1,2\n8,2,3\n", "line 1: this comment puts the nodes in other"),
    ] {
        assert_refused(text, expected);
    }
}
