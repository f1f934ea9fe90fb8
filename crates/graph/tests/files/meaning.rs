//! What becomes of a graph, whatever its format.

use std::collections::HashSet;

use restab_graph::{Disconnected::KeepLargest, Family, Landmarks, Shape};

use crate::*;

#[test]
fn parallel_edges_and_loops_are_dropped() {
    let text = "graph { a -- b [weight=3] b -- a [weight=3.0] a -- b -- b -- c }";
    assert_reads(text, "a(b*3) b(a*3 c) c(b)");
    assert_eq!(notices(text), ["dropped 2 parallel edges", "dropped 1 self-loop"]);
}

#[test]
fn two_weights_for_an_edge_take_a_stated_format() {
    let dot = "graph { a -- b [weight=2]\nb -- a [weight=3] }";
    for (text, format) in [(dot, Format::Dot), ("a,b,2\nb,a,3", Format::EdgeList)] {
        let cause = "line 2: the edge between `b` and `a` has the weights 2 and 3";
        assert_refused(text, &format!("{cause}; with `--format {format}`"));
        assert_reads_as(format, text, "a(b*3) b(a*3)");
    }
    assert_reads(&format!("strict {dot}"), "a(b*3) b(a*3)");
    assert_refused("strict digraph { a -> b [weight=2] b -> a [weight=3] }", "weights 2 and 3");
}

#[test]
fn a_weight_is_not_lost_to_its_spelling() {
    let gml =
        |edge| format!("graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 {edge} ] ]");
    let graphml = |name, data| {
        format!(
            "<graphml><key id='k' for='edge' attr.name='{name}'><default>4</default></key><graph>
             <node id='1'/><node id='2'/>
             <edge source='1' target='2'><data key='k'>{data}</data></edge></graph></graphml>"
        )
    };
    for text in [
        gml("value 5.0"),
        gml("value 9 Weight 5"),
        gml("weight 5 WEIGHT 9 value 9"),
        graphml("Weight", "5"),
        "graph { 1 -- 2 [Weight=5] }".to_owned(),
        "1 2 {'Weight': 5}".to_owned(),
        "V1,V2,V3\n1,2,5".to_owned(),
    ] {
        assert_reads(&text, "1(2*5) 2(1*5)");
    }
    for (text, name) in [
        (gml("label \"5\""), "label"),
        (graphml("Cost", "5"), "cost"),
        (graphml("", "<PolyLineEdge><EdgeLabel>5</EdgeLabel></PolyLineEdge>"), "label"),
        ("graph { 1 -- 2 [len=5] }".to_owned(), "len"),
    ] {
        let notice = format!("every edge has the weight 1, since `{name}` is not called `weight`");
        assert_eq!(notices(&text), [notice]);
    }
    assert_eq!(notices(&gml("value \"friend\" label \"x\"")), [""; 0]);
}

#[test]
fn the_largest_component_keeps_what_was_said_of_it() {
    let text = "graph { x -- y [weight=9]; a -- b [sourceport=1]; z; a -- c [sourceport=0 weight=2]
                a [id=5] b [id=6 root=true] c [id=5 init=\"x=1\"] u -- v -- w }";
    assert_refused(text, "its components have 3, 3, 2, 1 nodes");
    let (kept, notices) = read(text, KeepLargest).unwrap();
    assert_eq!(outline(&kept), "a(c*2 b) b(a) c(a*2)");
    assert_eq!((kept.ids(), kept.root()), (Some(&[5, 6, 5][..]), 1));
    assert_eq!(Vec::from_iter(kept.initial().keys()), [&2]);
    assert_eq!(notices, [Notice::LargestComponent { kept: 3, nodes: 9 }]);
    let lost = read("graph { a -- b; root=c; c }", KeepLargest).unwrap_err();
    assert!(lost.to_string().contains("not in the largest component"));
}

#[test]
fn a_label_that_repeats_gets_its_id() {
    let star = |labels: [&str; 3]| {
        let nodes = (5..).zip(labels).map(|(id, label)| {
            format!("node [ id {id} label \"{label}\" ] edge [ source 5 target {id} ] ")
        });
        format!("graph [ {} ]", String::from_iter(nodes))
    };
    assert_reads(&star(["a", "b", "a"]), "a/5(b a/7) b(a/5) a/7(a/5)");
    assert_reads(&star(["a", "a/5", "a"]), "5(6 7) 6(5) 7(5)");
}

#[test]
fn a_directed_edge_points_right() {
    let rights = |network: Network, shape| {
        let line = network.oriented(shape).unwrap();
        let right = |p| line.orientation().unwrap().right(p);
        let name = |p| right(p).map_or("-".to_owned(), |q| line.name(q).to_string());
        (0..line.nodes()).map(name).collect::<String>()
    };
    for (edges, shape, expected, ignored) in [
        ("a -> b -> c -> a", Shape::Ring, "bca", false),
        ("a -> c -> b -> a", Shape::Ring, "cab", false),
        ("c -> b -> a", Shape::Path, "-ab", false),
        ("c -> b; a -> b", Shape::Path, "bc-", true),
        ("c -> b -> a; c -> a", Shape::Ring, "bca", true),
    ] {
        let text = format!("digraph {{ a b c {edges} }}");
        assert_eq!(rights(network(&text), shape), expected);
        assert_eq!(rights(network(&network(&text).to_dot()), shape), expected);
        assert_eq!(notices(&text).len(), usize::from(ignored));
    }
    let turned = network("a b\nb c\nc a").with_ports(vec![2, 1, 2, 0, 1, 0]).unwrap();
    assert_eq!(rights(turned, Shape::Ring), "bca");
}

#[test]
fn a_weight_is_refused_only_when_asked_for() {
    assert_eq!(network("a b -3\nb c 1e3").check_weights(), Ok(()));
    for weight in ["0.5", "heavy", "inf", "9007199254740993"] {
        let odd = network(&format!("a b 1\nb c {weight}"));
        let error = odd.check_weights().unwrap_err();
        assert!(error.to_string().contains("the edge between b and c"), "{error}");
        assert_eq!(network(&odd.to_dot()).check_weights(), Err(error));
    }
}

#[test]
fn weights_stay_with_their_edges() {
    let path = network("a b 2\nb c 3").with_ports(vec![1, 2, 0, 1]).unwrap();
    assert_eq!(outline(&path), "a(b*2) b(c*3 a*2) c(b*3)");
}

#[test]
fn automorphisms_keep_weights() {
    let order = |network: &Network, weights| {
        let generators = network.automorphisms(Landmarks { weights, ..Landmarks::default() });
        let (mut group, mut pending) = (HashSet::new(), vec![Vec::from_iter(0..6u32)]);
        while let Some(element) = pending.pop() {
            if group.insert(element.clone()) {
                let product = |g: &Vec<u32>| element.iter().map(|&p| g[p as usize]).collect();
                pending.extend(generators.iter().map(product));
            }
        }
        group.len()
    };
    let ring = "ring:6".parse::<Family>().unwrap().build().unwrap();
    let striped = ring.with_weights([(0, 1, 2), (2, 3, 2), (4, 5, 2)]);
    assert_eq!([order(&striped, false), order(&striped, true), order(&ring, true)], [12, 6, 12]);
}

#[test]
fn any_name_can_be_written_and_none_steers_a_terminal() {
    let names =
        ["", "node", "a\\", "\\\"", "x\\\ny", "\u{1b}[2J\r\n", "007", "1", "\u{202e}", "<b>"];
    let ring = "ring:10".parse::<Family>().unwrap().build().unwrap();
    let copy = network(&ring.with_names(&names).unwrap().to_dot());
    assert_eq!(Vec::from_iter((0..10).map(|p| copy.names().raw(p))), names);
    assert_eq!(copy.names().list(&[5, 8]), r"[\u{1b}[2J\r\n, \u{202e}]");
    assert_eq!(ring.with_names(&["a"; 10]).unwrap_err(), Error::SameName("a".into()));
}
