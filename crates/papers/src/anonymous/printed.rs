//! Figure 1 and Definition 2 as the paper prints them.

use restab_core::{Daemon, Watch};
use restab_graph::Network;
use restab_problem::{Error, Graph};
use restab_sim::Ending;
use restab_universal::{Label, Layer, Tree, Universal};

use super::{run, symmetry};
use crate::claim::Claim;

pub(super) fn figure_1(watch: &Watch) -> Result<Claim, Error> {
    let network = Graph::from("path:3").network()?;
    let n = 3;
    let trees: Vec<_> = (0..n).map(|p| mismarked(&network, p, 2 * (n - 1))).collect();
    let enabled = (0..n).filter(|&p| is_enabled(&network, &trees, p)).count();
    let leaders =
        trees.iter().filter(|tree| tree.cut(n - 1) == least_name(tree, n - 1, n - 1)).count();
    let repaired = Universal::new(&network, Layer::Leader, Daemon::FairDistributed)?;
    let start = (0..n).map(|p| repaired.holding(p, &trees[p])).collect();
    let heals =
        run(&repaired, Daemon::FairDistributed, Some(start), watch)?.ending == Ending::Converged;
    let computed = format!(
        "with one wrong far-port mark, {enabled} processes are enabled and {leaders} lead; the repaired rule {}",
        if heals { "recovers from there" } else { "fails too" }
    );
    let says = "SS-View brings every process to its true view";
    Ok(Claim::new("Figure 1", says, computed, "path:3", enabled > 0 || leaders == 1))
}

/// The view of `p`, but with every link that leaves node 2 marked 0.
fn mismarked(network: &Network, p: usize, depth: usize) -> Tree {
    let links = network.neighbors(p).iter().enumerate().filter(|_| depth > 0);
    let children = links.map(|(port, &q)| {
        let mark = if p == 2 { 0 } else { network.far_port(p, port) as u32 };
        (mark, mismarked(network, q as usize, depth - 1))
    });
    Tree::new(Label::default(), children)
}

/// Rules 1 to 4, given that the registers are correct. None of them looks at a mark under the root.
fn is_enabled(network: &Network, trees: &[Tree], p: usize) -> bool {
    let own = &trees[p];
    let depth = 2 * (network.nodes() - 1);
    let differs = |((_, child), &q): (&(u32, Tree), &u32)| {
        let theirs = &trees[q as usize];
        theirs.height() <= depth && child != theirs.cut(depth - 1)
    };
    own.label() != Label::of(network, p, 0)
        || own.children().len() != network.degree(p)
        || own.height() > depth
        || own.children().iter().zip(network.neighbors(p)).any(differs)
}

/// Among the processes up to `reach` links away.
fn least_name(tree: &Tree, depth: usize, reach: usize) -> &Tree {
    let below = tree.children().iter().filter(|_| reach > 0);
    below.map(|(_, child)| least_name(child, depth, reach - 1)).fold(tree.cut(depth), Ord::min)
}

pub(super) fn definition_2(watch: &Watch) -> Result<Claim, Error> {
    let ports = ["4521", "5302", "3410", "1245", "2053", "0134"].concat();
    let links: Vec<_> = ports.bytes().map(|digit| u32::from(digit - b'0')).collect();
    let edges = (0..24).map(|at| (at / 4, links[at as usize]));
    let octahedron =
        Network::new(6, edges)?.with_ports(links.clone()).expect("the ports are its links");
    let path = Graph::from("path:3").network()?;
    let [on_path, on_octahedron] =
        [&path, &octahedron].map(|network| fewest_colors(network, watch));
    let on_path = on_path?;
    let on_octahedron = octahedron.nodes() / on_octahedron?;
    let sigma = symmetry(&path, watch)?.distributed.any_ports.lower;
    let stable = symmetry(&octahedron, watch)?.central.given_ports.lower;
    let computed = format!(
        "path:3 takes {on_path} colors, though sigma_d = {sigma}; n over the count is {on_octahedron} on an octahedron whose stable classes have size {stable}"
    );
    let says = "s_f^c is the least number of colors, with equal views in a color and regular links between two";
    let holds = on_path <= sigma && on_octahedron == stable;
    Ok(Claim::new("Definition 2", says, computed, "two networks", holds))
}

/// Tries every coloring. Nothing is asked of the ports between two colors.
fn fewest_colors(network: &Network, watch: &Watch) -> Result<usize, Error> {
    let n = network.nodes();
    let views = symmetry(network, watch)?.view_classes;
    let fits = |colors: usize, number: usize| {
        let color = |p: usize| number / colors.pow(p as u32) % colors;
        let links =
            |p, to| network.neighbors(p).iter().filter(|&&q| color(q as usize) == to).count();
        let alike =
            |p, q| views[p] == views[q] && (0..colors).all(|to| links(p, to) == links(q, to));
        (0..n)
            .all(|p| links(p, color(p)) == 0 && (0..p).all(|q| color(p) != color(q) || alike(p, q)))
    };
    Ok((1..n)
        .find(|&colors| (0..colors.pow(n as u32)).any(|number| fits(colors, number)))
        .unwrap_or(n))
}
