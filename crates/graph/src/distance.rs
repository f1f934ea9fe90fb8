use crate::{Network, interrupt::checkpoint};

const UNSEEN: u32 = u32::MAX;

/// Fills in the distances from `sources` to the unseen nodes, and lists those nodes in `order`.
fn spread(network: &Network, sources: &[usize], distances: &mut [u32], order: &mut Vec<u32>) {
    order.clear();
    order.extend(sources.iter().map(|&source| source as u32));
    sources.iter().for_each(|&source| distances[source] = 0);
    let mut next = 0;
    while let Some(&p) = order.get(next) {
        next += 1;
        for &q in network.neighbors(p as usize) {
            if distances[q as usize] == UNSEEN {
                distances[q as usize] = distances[p as usize] + 1;
                order.push(q);
            }
        }
    }
}

impl Network {
    /// The distance from the nearest of `sources` to every node.
    pub fn distances(&self, sources: &[usize]) -> Vec<u32> {
        let mut distances = vec![UNSEEN; self.nodes()];
        spread(self, sources, &mut distances, &mut Vec::new());
        distances
    }
}

/// The sizes of the components, largest first, and the nodes of the first largest one.
pub(crate) fn components(network: &Network) -> (Vec<usize>, Vec<u32>) {
    let mut distances = vec![UNSEEN; network.nodes()];
    let mut order = Vec::new();
    let mut sizes = Vec::new();
    let mut largest = Vec::new();
    for p in 0..network.nodes() {
        if distances[p] == UNSEEN {
            spread(network, &[p], &mut distances, &mut order);
            sizes.push(order.len());
            if order.len() > largest.len() {
                std::mem::swap(&mut order, &mut largest);
            }
        }
    }
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    (sizes, largest)
}

/// The bounding method of Takes and Kosters: each search brackets the eccentricity of every node,
/// and sources alternate between the likeliest ends and the likeliest centers.
pub(crate) fn diameter(network: &Network) -> usize {
    let n = network.nodes();
    let mut lower = vec![0; n];
    let mut upper = vec![u32::MAX; n];
    let mut searched = vec![false; n];
    let mut diameter = 0;
    for from_center in [false, true].into_iter().cycle() {
        checkpoint();
        let Some(end) = (0..n).filter(|&p| upper[p] > diameter).max_by_key(|&p| upper[p]) else {
            break;
        };
        let center = || (0..n).filter(|&p| !searched[p]).min_by_key(|&p| lower[p]).unwrap_or(end);
        let source = if from_center { center() } else { end };
        searched[source] = true;
        let distances = network.distances(&[source]);
        let eccentricity = distances.iter().copied().max().unwrap_or(0);
        diameter = diameter.max(eccentricity);
        if diameter == 2 * eccentricity {
            break;
        }
        for (p, &distance) in distances.iter().enumerate() {
            lower[p] = lower[p].max(distance).max(eccentricity - distance);
            upper[p] = upper[p].min(eccentricity + distance);
        }
    }
    diameter as usize
}
