//! Which processes of a network are drawn, and where. A link is about one unit long.

use std::{
    collections::HashMap,
    f64::consts::{PI, TAU},
};

use restab_graph::{Network, Random};
use serde::Serialize;

/// Up to so many nodes and edges, a network is drawn whole.
pub(super) const MOST_NODES: usize = 400;
const MOST_EDGES: usize = 3000;

/// The nodes in a part of a larger one, and the side of a part of a grid.
const PART: usize = 120;
const BLOCK: usize = 12;

/// The places that an arc leaves empty on its circle.
const GAP: usize = 11;

pub(super) type Point = [f64; 2];

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Circle,
    Line,
    Grid,
    Free,
}

#[derive(Debug, Serialize)]
pub(super) struct Drawing {
    pub shape: Shape,
    /// Neighbors on a ring or a path are next to each other here.
    pub nodes: Vec<Node>,
    /// By places in `nodes`.
    pub edges: Vec<[usize; 2]>,
    /// The nodes of the whole network.
    pub total: usize,
}

#[derive(Debug, Serialize)]
pub(super) struct Node {
    #[serde(skip)]
    pub process: usize,
    pub name: String,
    pub at: Point,
    /// Whether it has neighbors that are not drawn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

impl Drawing {
    /// The whole network, or else the part around `center`.
    pub fn new(network: &Network, center: usize) -> Self {
        let whole = network.nodes() <= MOST_NODES && network.edges() <= MOST_EDGES;
        let known = line(network, center, whole).or_else(|| grid(network, center, whole));
        let (shape, processes, points) = known.unwrap_or_else(|| {
            let all = || (0..network.nodes()).collect();
            (Shape::Free, if whole { all() } else { ball(network, center) }, Vec::new())
        });
        let places: HashMap<_, _> = processes.iter().copied().zip(0..).collect();
        let inside = |p| network.neighbors(p).iter().filter_map(|&q| places.get(&(q as usize)));
        let edges =
            processes.iter().enumerate().flat_map(|(a, &p)| inside(p).map(move |&b| [a, b]));
        let edges: Vec<_> = edges.filter(|[a, b]| a < b).collect();
        let (shape, points) =
            if shape == Shape::Free { arrange(processes.len(), &edges) } else { (shape, points) };
        let node = |(&process, at): (&usize, Point)| Node {
            process,
            name: network.name(process).to_string(),
            at: at.map(|x| (x * 1000.0).round() / 1000.0),
            cut: inside(process).count() < network.degree(process),
        };
        let nodes = processes.iter().zip(points).map(node).collect();
        Self { shape, nodes, edges, total: network.nodes() }
    }
}

type Placed = (Shape, Vec<usize>, Vec<Point>);

/// A ring is a circle, a path winds down in rows, and a part of either is an arc.
fn line(network: &Network, center: usize, whole: bool) -> Option<Placed> {
    let n = network.nodes();
    if network.max_degree() > 2 {
        return None;
    }
    let walk = |first: usize, second: Option<usize>| {
        let onward = |&(p, next): &(usize, Option<usize>)| {
            let beyond = network.neighbors(next?).iter().map(|&q| q as usize).find(|&q| q != p);
            Some((next?, beyond))
        };
        std::iter::successors(Some((first, second)), onward).map(|pair| pair.0)
    };
    let first = |p| network.neighbors(p).iter().min().map(|&q| q as usize);
    let end = (0..n).find(|&p| network.degree(p) < 2);
    let start = end.unwrap_or(0);
    let right = network.orientation().and_then(|sides| sides.right(start));
    let order: Vec<_> = walk(start, right.or(first(start))).take(n).collect();
    if whole && end.is_none() {
        return Some((Shape::Circle, order, circle(n, 1.0)));
    } else if !whole {
        let at = order.iter().position(|&p| p == center)?;
        let from = if end.is_some() { window(at, PART, n).start } else { at + n - PART / 2 };
        let arc = circle(PART + GAP, 1.0).into_iter().skip(GAP.div_ceil(2)).take(PART).collect();
        return Some((Shape::Circle, (from..from + PART).map(|at| order[at % n]).collect(), arc));
    }
    let width =
        if order.len() <= 6 { 6 } else { (1.3 * order.len() as f64).sqrt().ceil() as usize };
    let place = |at: usize| {
        let row = at / width;
        let column = at % width;
        [if row.is_multiple_of(2) { column } else { width - 1 - column } as f64, row as f64]
    };
    let points = (0..order.len()).map(place).collect();
    Some((Shape::Line, order, points))
}

/// Up to `length` numbers below `end`, around `middle`.
fn window(middle: usize, length: usize, end: usize) -> std::ops::Range<usize> {
    let start = middle.saturating_sub(length / 2).min(end.saturating_sub(length));
    start..end.min(start + length)
}

/// A grid or a torus that is numbered row by row.
fn grid(network: &Network, center: usize, whole: bool) -> Option<Placed> {
    let n = network.nodes();
    let fits = |columns: usize, wraps: bool| {
        let rows = n / columns;
        let next = |at: usize, size: usize| {
            (at + 1 < size || wraps && size > 2).then_some((at + 1) % size)
        };
        let links = (0..n).flat_map(|p| {
            let row = p / columns;
            let column = p % columns;
            let right = next(column, columns).map(|column| (p, row * columns + column));
            right.into_iter().chain(next(row, rows).map(|row| (p, row * columns + column)))
        });
        links.clone().all(|(p, q)| network.port(p, q).is_some()) && links.count() == network.edges()
    };
    let mut widths = network.neighbors(0).iter().map(|&q| q as usize).filter(|&q| q > 1);
    let columns = widths.find(|&q| n.is_multiple_of(q) && (fits(q, false) || fits(q, true)))?;
    let side = if whole { n } else { BLOCK };
    let rows = window(center / columns, side, n / columns);
    let across = window(center % columns, side, columns);
    let cells = rows.flat_map(|row| across.clone().map(move |column| (row, column)));
    let (processes, points) =
        cells.map(|(row, column)| (row * columns + column, [column as f64, row as f64])).unzip();
    Some((Shape::Grid, processes, points))
}

/// The nearest processes, as many as can be drawn with their links.
fn ball(network: &Network, center: usize) -> Vec<usize> {
    let mut found = vec![center];
    let mut edges = 0;
    let mut at = 0;
    while let Some(&p) = found.get(at) {
        for q in network.neighbors(p).iter().map(|&q| q as usize) {
            if !found.contains(&q) {
                edges += found.iter().filter(|&&other| network.port(other, q).is_some()).count();
                if found.len() == PART || edges > MOST_EDGES / 3 {
                    return found;
                }
                found.push(q);
            }
        }
        at += 1;
    }
    found
}

/// Clockwise from the top, and so many times as large as links of one unit make it.
fn circle(n: usize, scale: f64) -> Vec<Point> {
    let radius = scale * 0.5 / (PI / n as f64).sin();
    let angles = (0..n).map(|at| TAU * at as f64 / n as f64);
    angles.map(|angle| [radius * angle.sin(), -radius * angle.cos()]).collect()
}

fn arrange(n: usize, edges: &[[usize; 2]]) -> (Shape, Vec<Point>) {
    let (half, linked) = (n / 2, |a: usize, b: usize| edges.contains(&[a.min(b), a.max(b)]));
    let spoked = || (0..half).all(|p| linked(p, p + half) && linked(p, (p + 1) % half));
    if 3 * edges.len() > n * (n - 1) {
        (Shape::Circle, circle(n, 1.0))
    } else if (6..=24).contains(&n) && 2 * edges.len() == 3 * n && spoked() {
        // As the Petersen graph is always drawn.
        (Shape::Free, [circle(half, 2.0), circle(half, 1.0)].concat())
    } else {
        let pairs = distances(n, edges);
        let attempts = (0..(200 / n as u64).max(1)).map(|seed| relax(n, pairs.clone(), seed));
        let best = attempts.min_by(|a, b| stress(a, &pairs).total_cmp(&stress(b, &pairs)));
        (Shape::Free, upright(best.unwrap_or_default(), edges))
    }
}

/// Two nodes, and the hops between them.
type Pair = (usize, usize, f64);

fn distances(n: usize, edges: &[[usize; 2]]) -> Vec<Pair> {
    let edges = edges.iter().map(|edge| (edge[0] as u32, edge[1] as u32));
    let part = Network::new(n, edges).expect("a ball is connected");
    let from = |a: usize| {
        let hops = part.distances(&[a]).into_iter().enumerate().take(a);
        hops.map(move |(b, hops)| (a, b, f64::from(hops)))
    };
    (0..n).flat_map(from).collect()
}

fn between(a: Point, b: Point) -> (Point, f64) {
    let offset = [a[0] - b[0], a[1] - b[1]];
    (offset, offset[0].hypot(offset[1]).max(1e-9))
}

/// Nodes that nearly coincide count for much, since they would hide each other.
fn stress(points: &[Point], pairs: &[Pair]) -> f64 {
    let strain = |&(a, b, hops): &Pair| {
        let length = between(points[a], points[b]).1;
        (length / hops - 1.0).powi(2) + (0.5 / length - 1.0).max(0.0)
    };
    pairs.iter().map(strain).sum()
}

/// Lowers the stress one pair at a time, by ever smaller steps (Zheng, Pawar and Goodman).
fn relax(n: usize, mut pairs: Vec<Pair>, seed: u64) -> Vec<Point> {
    const SWEEPS: i32 = 30;
    let mut random = Random::new(seed, 0);
    let mut points: Vec<_> = (0..n).map(|_| [random.unit(), random.unit()]).collect();
    let widest = pairs.iter().map(|pair| pair.2).fold(1.0, f64::max).powi(2);
    for sweep in 0..=SWEEPS {
        let rate = widest * (0.02 / widest).powf(f64::from(sweep) / f64::from(SWEEPS));
        random.shuffle(&mut pairs);
        for &(a, b, hops) in &pairs {
            let (offset, length) = between(points[a], points[b]);
            let pull = (rate / (hops * hops)).min(1.0) * (length - hops) / (2.0 * length);
            for axis in 0..2 {
                points[a][axis] -= pull * offset[axis];
                points[b][axis] += pull * offset[axis];
            }
        }
    }
    points
}

/// Turns a drawing so that its links are as level or plumb as can be, and it is wider than tall.
fn upright(points: Vec<Point>, edges: &[[usize; 2]]) -> Vec<Point> {
    let offsets = edges.iter().map(|&[a, b]| between(points[a], points[b]).0);
    let angles = offsets.map(|[x, y]| 4.0 * y.atan2(x));
    let tilt = angles.clone().map(f64::sin).sum::<f64>().atan2(angles.map(f64::cos).sum()) / 4.0;
    let (sin, cos) = tilt.sin_cos();
    let points: Vec<_> =
        points.iter().map(|[x, y]| [x * cos + y * sin, y * cos - x * sin]).collect();
    let extent = |axis: usize| {
        let values = points.iter().map(|point| point[axis]);
        values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
    };
    if extent(0) >= extent(1) { points } else { points.iter().map(|&[x, y]| [y, x]).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use restab_problem::Graph;

    fn draw(family: &str, center: usize) -> Drawing {
        Drawing::new(&Graph::from(family).network().unwrap(), center)
    }

    fn lengths(Drawing { nodes, edges, .. }: &Drawing) -> Vec<f64> {
        edges.iter().map(|&[a, b]| between(nodes[a].at, nodes[b].at).1).collect()
    }

    #[test]
    fn rings_paths_and_grids_have_links_of_one_unit() {
        for (family, shape, nodes, edges) in [
            ("ring:3", Shape::Circle, 3, 3),
            ("ring:400", Shape::Circle, 400, 400),
            ("graph6:Cr", Shape::Circle, 4, 4),
            ("path:1", Shape::Line, 1, 0),
            ("path:30", Shape::Line, 30, 29),
            ("grid:3x5", Shape::Grid, 15, 22),
            ("ring:5000", Shape::Circle, PART, PART - 1),
            ("path:5000", Shape::Circle, PART, PART - 1),
            ("torus:100x100", Shape::Grid, 144, 264),
        ] {
            let drawing = draw(family, 0);
            assert_eq!(
                (drawing.shape, drawing.nodes.len(), drawing.edges.len()),
                (shape, nodes, edges),
                "{family}"
            );
            assert!(lengths(&drawing).iter().all(|length| (length - 1.0).abs() < 0.01), "{family}");
        }
    }

    #[test]
    fn a_part_holds_its_center_and_marks_its_rim() {
        for family in ["ring:999", "path:999", "grid:30x40", "tree:999", "star:999", "complete:999"]
        {
            for center in [0, 500, 998] {
                let Drawing { nodes, edges, .. } = draw(family, center);
                assert!(nodes.iter().any(|node| node.process == center), "{family}");
                assert!(nodes.iter().any(|node| node.cut), "{family}");
                assert!(nodes.len() <= MOST_NODES && edges.len() <= MOST_EDGES);
            }
        }
    }

    #[test]
    fn other_networks_have_short_links_and_no_two_nodes_in_one_place() {
        for family in ["petersen", "hypercube:4", "tree:30", "star:9", "unit-disk:30,0.35"] {
            let drawing = draw(family, 0);
            assert!(lengths(&drawing).iter().all(|&length| length < 2.5), "{family}");
            for (at, node) in drawing.nodes.iter().enumerate() {
                let apart = |other: &Node| between(node.at, other.at).1 > 0.2;
                assert!(drawing.nodes[..at].iter().all(apart), "{family}");
            }
        }
    }
}
