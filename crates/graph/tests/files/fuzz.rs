//! `RESTAB_CASES=1000000 cargo test --release -p restab-graph --test files` tries more seeds.

use restab_graph::{Random, Shape};

use crate::*;

const PIECES: [&str; 32] = [
    "\"",
    "\\",
    "\n",
    "\r",
    "\t",
    " ",
    ",",
    ";",
    "#",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "&",
    ":",
    "=",
    "--",
    "->",
    "é",
    "\0",
    "\u{1b}",
    "\u{a0}",
    "0",
    "-",
    ".5",
    "99999999999999999999",
    "root",
    "/*",
    "~",
    "source",
];

fn mutated(sample: &str, random: &mut Random) -> String {
    let mut text: Vec<char> = sample.chars().collect();
    let mut below = |limit: usize| (random.word() % limit as u64) as usize;
    for _ in 0..1 + below(3) {
        let span = |at: usize, length: usize| at..text.len().min(at + length);
        let [place, other] = [(); 2].map(|()| span(below(text.len() + 1), below(12)));
        let (removed, inserted) = match below(4) {
            0 => (place, Vec::new()),
            1 => (place.start..place.start, text[other].to_vec()),
            2 => (span(place.start, 1), vec![char::from(32 + below(95) as u8)]),
            _ => (place.start..place.start, PIECES[below(PIECES.len())].chars().collect()),
        };
        text.splice(removed, inserted);
    }
    text.into_iter().collect()
}

fn everything(network: &Network) -> impl PartialEq + std::fmt::Debug + use<> {
    let sides = [Shape::Ring, Shape::Path]
        .map(|shape| network.oriented(shape).map(|it| it.orientation().unwrap().sides().to_vec()));
    let marks = (network.ids().map(<[_]>::to_vec), network.root(), network.initial().clone());
    (outline(network), network.names().clone(), marks, sides, network.check_weights())
}

/// A damaged file is refused with a printable message and a line that exists, or else gives a
/// network that survives being written.
#[test]
fn no_file_makes_a_reader_panic() {
    let cases = std::env::var("RESTAB_CASES").map_or(5000, |cases| cases.parse().unwrap());
    for (sample, format) in [
        (DOT, Format::Dot),
        ("digraph { c b a; a -> b -> c -> a } digraph { b a -> b }", Format::Dot),
        (GML, Format::Gml),
        (GRAPHML, Format::GraphMl),
        (CSV, Format::EdgeList),
        ("# x\n1 2 {'weight': 3}\n2 \"é\" {}\n3 1 {} # y\n", Format::EdgeList),
        ("u\tv\n1\t2\n2\t3\n", Format::EdgeList),
        (">>graph6<<DQw\n:Cda\n;f\n&BKO\n", Format::Graph6),
        ("title\n,a,b,c\na,0,2,\nb,2,0,1\nc,NA,1,0\n", Format::Matrix),
        ("\"1\" \"2\"\n\"1\" 0 1\n\"2\" 1 0\n", Format::Matrix),
        (
            "%%MatrixMarket matrix coordinate real general\n% x\n3 3 2\n1 2 4\n3 2 1\n",
            Format::MatrixMarket,
        ),
        ("0: 1 2\n1: 0\n2: 0\n", Format::Adjacency),
        ("1 a\n2 b c\n#\n1 2 5\n", Format::Tgf),
        ("3 2\n1 2\n2 3\n", Format::HeadedEdgeList),
        ("u v\n0 a b\n1 b c\n", Format::IndexedEdgeList),
        ("from,to\na,#1\n#1,b # c\n", Format::LiteralEdgeList),
    ] {
        let (mut accepted, mut refused) = (0, 0);
        for seed in 0..cases {
            let text = mutated(sample, &mut Random::new(seed, 0));
            let stated = (seed % 2 == 0).then_some(format);
            let all =
                GraphFile::read(text.clone().into(), Path::new(""), stated).and_then(|file| {
                    let one = |index| file.network(index, Disconnected::KeepLargest);
                    (0..file.count()).map(one).collect::<Result<Vec<_>, _>>()
                });
            let mut said = String::new();
            match all {
                Ok(all) => {
                    accepted += 1;
                    for (found, notices) in all {
                        let copy = network(&found.to_dot());
                        assert_eq!(everything(&copy), everything(&found), "{text:?}");
                        said.extend(notices.iter().map(Notice::to_string));
                    }
                }
                Err(error) => {
                    refused += 1;
                    said = error.to_string();
                    if let Error::Malformed { line, .. } = error {
                        let lines = text.split(['\n', '\r']).count();
                        assert!((1..=lines).contains(&line), "{text:?}");
                    }
                }
            }
            assert!(!said.contains(char::is_control), "{said:?} from {text:?}");
        }
        assert!(accepted.min(refused) > cases / 100, "{accepted} and {refused} of {sample}");
    }
}
