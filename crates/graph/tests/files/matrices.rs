use crate::*;

#[test]
fn a_matrix_is_read_as_tools_write_it() {
    for text in [
        "0 4 0\n4 0 1\n0 1 0\n",
        "# savetxt\n0.0e+00 4.0e+00 0.0e+00\n4.0e+00 0.0e+00 1.0e+00\n0.0e+00 1.0e+00 0.0e+00\n",
        "0,4,Inf,\r\n4,0,1,\r\nInf,1,0,\r\n",
        "0,0;4,0;0,0\n4,0;0,0;1,0\n0,0;1,0;0,0\n",
        ",4,\n4,,1\n,1,\n",
        "3\n0 4 0\n4 0 1\n0 1 0\n",
        ",0,1,2\n0,0,4,0\n1,4,0,1\n2,0,1,0\n",
        "0,1,2\n0,4,0\n4,0,1\n0,1,0\n",
        "0 4 0\n0 0 1\n0 0 0\n",
    ] {
        assert_reads(text, "0(1*4) 1(0*4 2) 2(1)");
    }
    for text in [
        ",a,b,c d\na,0,1,0\nb,1,0,1\nc d,0,1,0\n",
        "node;c d;a;b\na;0;0;1\nb;1;1;0\nc d;0;0;1\n",
        "Links of 2026,,,,\n,,,,\n,,a,b,c d\n,a,,1,\n,b,1,,1\n,c d,,1,\n",
        "\"a\" \"b\" \"c.d\"\n\"a\" NA TRUE FALSE\n\"b\" TRUE NA TRUE\n\"c d\" FALSE TRUE NA\n",
        ",a,b,c d\n0,0,1,0\n1,1,0,1\n2,0,1,0\n",
        "a\tb\tc d\n0\t1\t0\n1\t0\t1\n0\t1\t0\n",
        "a,0,1,0\nb,1,0,1\nc d,0,1,0\n",
    ] {
        assert_reads(text, "a(b) b(a c d) c d(b)");
    }
    assert_reads(",source,target\nsource,0,2\ntarget,2,0\n", "source(target*2) target(source*2)");
}

#[test]
fn only_a_matrix_that_is_not_symmetric_has_directions() {
    let both_ways = "0 1 1\n1 0 1\n1 1 0";
    assert_eq!((network(both_ways).direction(), notices(both_ways)), (None, Vec::new()));
    assert_eq!(network("0 0 1\n1 0 0\n0 1 0").direction(), Some((0, 2)));
}

#[test]
fn what_is_nearly_a_matrix_is_refused() {
    for (text, expected) in [
        ("0 1 0 1\n1 0 1 0\n0 1 0 1\n1 1 1 0\n0 0 1 1\n1 0 0 1", "more rows than columns"),
        (",x,y,z\na,1,1,0\nb,0,1,1\n", "2 rows of 3 numbers"),
        (",1,2,3\n0,1,0,0\n1,0,1,0\n2,0,0,1\n", "--format"),
        ("0 1 2 3 4\n1 2 3 4 0", "2 rows of 5 numbers"),
        ("0 2 1\n3 0 1\n1 1 0", "has the weights 2 and 3; with `--format matrix`"),
        ("0 1 0 2\n1 0 2 0\n0 ~2 0 1\n2 0 1 0", "line 3: expected a number, found `~2`"),
        (",a,b,c\na,0,3,7\nB,3,0,2\nd,7,2,0", "line 1: the column `b` has no row"),
        (",2,6\n2,,1\n6,1,", "write 0 on the diagonal"),
        ("0 1 0\n1 0 0\n0 0 0", "not connected"),
    ] {
        assert_refused(text, expected);
    }
    for (text, expected) in [
        ("0 1 0\n1 0\n0 1 0", "line 2: this row has 2 entries"),
        ("0 1 0\n1 0 x\n0 1 0", "line 2: expected a number, found `x`"),
        (",a,b\na,0,1\nc,1,0", "line 1: the column `b` has no row"),
    ] {
        let error = GraphFile::parse(text.to_owned(), Format::Matrix).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn matrix_market_is_read() {
    let file = |rest| format!("%%MatrixMarket matrix {rest}\n");
    for rest in [
        "coordinate integer symmetric\n% a comment\n3 3 3\n2 1 4\n3 2 1\n3 1 0",
        "coordinate real general\n3 3 4\n1 2 4e0\n2 1 4\n2 3 1\n3 2 1",
        "array real symmetric\n3 3\n0\n4\n0\n0\n1\n0",
        "array real general\n3 3\n0\n4\n0\n4\n0\n1\n0\n1\n0",
    ] {
        assert_reads(&file(rest), "1(2*4) 2(1*4 3) 3(2)");
        assert_eq!(notices(&file(rest)), [""; 0]);
    }
    for (rest, expected) in [
        ("coordinate pattern general\n2 3 1\n1 2", "line 2: an adjacency matrix is square"),
        ("coordinate pattern general\n3 3 2\n1 2", "line 2: this promises 2 entries, but 1 follow"),
        ("coordinate pattern general\n2 2 1\n0 1", "line 3: expected a row and a column from 1"),
        ("coordinate pattern general\n2 2 1\n1 2 5", "line 3: expected an entry without a value"),
        ("coordinate pattern symmetric\n3 3 1\n2 1", "not connected"),
        ("coordinate pattern general\n40000000 40000000 0", "too short"),
        ("coordinate complex hermitian\n2 2 0", "line 1: expected the banner"),
    ] {
        assert_refused(&file(rest), expected);
    }
}
