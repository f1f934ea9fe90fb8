//! Edge lists of the random families. Each takes time linear in its nodes and edges.

use std::collections::HashSet;

use crate::Random;

type Edges = Vec<(u32, u32)>;

/// Every pair is an edge with this probability. The gaps between edges are geometric.
pub(crate) fn erdos_renyi(n: u32, probability: f64, random: &mut Random) -> Edges {
    let mut edges = Vec::new();
    let mut p = 1;
    let mut q = 0u64;
    loop {
        let gap = libm::log(1.0 - random.unit()) / libm::log1p(-probability);
        q = q.saturating_add(gap as u64);
        while p < n && q >= u64::from(p) {
            q -= u64::from(p);
            p += 1;
        }
        if p >= n {
            return edges;
        }
        edges.push((q as u32, p));
        q += 1;
    }
}

/// Pairs up `degree` stubs per node, then switches each loop or double edge with a random edge.
/// The result is close to uniform, but not exactly so.
pub(crate) fn regular(n: u32, degree: u32, random: &mut Random) -> Edges {
    if degree > n / 2 {
        let missing: HashSet<_> = regular(n, n - 1 - degree, random).into_iter().collect();
        let pairs = (0..n).flat_map(|q| (0..q).map(move |p| (p, q)));
        return pairs.filter(|pair| !missing.contains(pair)).collect();
    }
    let sorted = |p: u32, q: u32| (p.min(q), p.max(q));
    'pairing: loop {
        let mut stubs: Vec<_> = (0..n).flat_map(|p| (0..degree).map(move |_| p)).collect();
        random.shuffle(&mut stubs);
        let mut present = HashSet::new();
        let (mut edges, faulty): (Edges, Edges) = stubs
            .chunks(2)
            .map(|pair| sorted(pair[0], pair[1]))
            .partition(|&(p, q)| p != q && present.insert((p, q)));
        for (p, q) in faulty {
            let switch = (0..100.min(4 * edges.len())).find_map(|_| {
                let at = random.index(edges.len());
                let (a, b) = edges[at];
                let (a, b) = if random.below(2) == 0 { (a, b) } else { (b, a) };
                let new = [sorted(p, a), sorted(q, b)];
                let simple = new.iter().all(|edge| edge.0 != edge.1 && !present.contains(edge));
                (simple && new[0] != new[1]).then_some((at, new))
            });
            let Some((at, new)) = switch else { continue 'pairing };
            present.remove(&edges.swap_remove(at));
            present.extend(new);
            edges.extend(new);
        }
        return edges;
    }
}

/// A ring in random order: the only connected graphs of degree 2.
pub(crate) fn cycle(n: u32, random: &mut Random) -> Edges {
    let mut order: Vec<_> = (0..n).collect();
    random.shuffle(&mut order);
    (0..order.len()).map(|at| (order[at], order[(at + 1) % order.len()])).collect()
}

/// A uniform labeled tree, decoded from a random Prüfer sequence.
pub(crate) fn tree(n: u32, random: &mut Random) -> Edges {
    let sequence: Vec<_> = (2..n).map(|_| random.index(n as usize)).collect();
    let mut children = vec![0u32; n as usize];
    sequence.iter().for_each(|&p| children[p] += 1);
    let mut edges = Vec::new();
    let mut scanned = 0;
    let mut freed = None;
    for parent in sequence.into_iter().chain((n > 1).then(|| n as usize - 1)) {
        let leaf = freed.take().unwrap_or_else(|| {
            scanned += children[scanned..].iter().take_while(|&&count| count > 0).count() + 1;
            scanned - 1
        });
        edges.push((leaf as u32, parent as u32));
        children[parent] = children[parent].saturating_sub(1);
        if children[parent] == 0 && parent < scanned {
            freed = Some(parent);
        }
    }
    edges
}

/// Uniform points in the unit square, joined when at most `radius` apart.
pub(crate) fn unit_disk(n: u32, radius: f64, random: &mut Random) -> Edges {
    let points: Vec<_> = (0..n).map(|_| [random.unit(), random.unit()]).collect();
    // Cells are at least `radius` wide, so neighbors lie in adjacent cells.
    let side = (1.0 / radius).min(f64::from(n).sqrt()).max(1.0) as usize;
    let mut cells = vec![Vec::new(); side * side];
    let mut edges = Vec::new();
    for (p, &[x, y]) in (0..n).zip(&points) {
        let [column, row] = [x, y].map(|z| ((z * side as f64) as usize).min(side - 1));
        let around = |at: usize| at.saturating_sub(1)..(at + 2).min(side);
        for cell in around(row).flat_map(|r| around(column).map(move |c| r * side + c)) {
            let near = cells[cell].iter().filter(|&&q| {
                let [u, v] = points[q as usize];
                (x - u) * (x - u) + (y - v) * (y - v) <= radius * radius
            });
            edges.extend(near.map(|&q| (q, p)));
        }
        cells[row * side + column].push(p);
    }
    edges
}

/// From a star with `links` edges, each new node joins `links` others, drawn by their degree.
pub(crate) fn barabasi_albert(n: u32, links: u32, random: &mut Random) -> Edges {
    let mut edges: Edges = (1..=links).map(|leaf| (0, leaf)).collect();
    let mut joined_by = vec![0; n as usize];
    for p in links + 1..n {
        let known = edges.len();
        while edges.len() < known + links as usize {
            let end = random.index(2 * known);
            let q = <[u32; 2]>::from(edges[end / 2])[end % 2];
            if std::mem::replace(&mut joined_by[q as usize], p) != p {
                edges.push((q, p));
            }
        }
    }
    edges
}
