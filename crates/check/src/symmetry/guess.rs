//! Finds renamings of values by color refinement and individualization, as in graph isomorphism.
//!
//! Everything here is a heuristic. Only what [`Tabulation::verifies`] accepts is returned.

use super::{
    Symmetry,
    tabulation::{Local, Tabulation},
};

/// Refinements that one search may spend.
const REFINEMENTS: u128 = 200;

/// A color for each value of each renamable variable, one variable after another.
type Coloring = Vec<u64>;

/// Generators of the renamings that are symmetries alone, and one that goes with the mirror.
/// The search gives up after about so many `passes` over the tabulation.
pub(super) fn renamings(
    tabulation: &Tabulation,
    identity: &Symmetry,
    mirror: Option<&Symmetry>,
    passes: u128,
) -> Vec<Symmetry> {
    let mut search = Search::new(tabulation, identity, passes.min(REFINEMENTS) as usize);
    let mut found = Vec::new();
    if let Some(mirror) = mirror.filter(|mirror| tabulation.keeps_windows(mirror)) {
        found.extend(search.complete(search.path[0].clone(), 0, mirror));
    }
    // The deepest level first, so that each generator extends the stabilizer below it.
    let mut orbit: Vec<_> = (0..search.path[0].len()).collect();
    for level in (0..search.path.len() - 1).rev() {
        let cell = first_cell(&search.path[level]);
        for &point in &cell[1..] {
            if orbit[point] != orbit[cell[0]]
                && let Some(coloring) = search.individualize(&search.path[level].clone(), point)
                && let Some(renaming) = search.complete(coloring, level + 1, identity)
            {
                for (from, to) in search.points(&renaming).enumerate() {
                    let old = orbit[to];
                    let new = orbit[from];
                    orbit.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
                }
                found.push(renaming);
            }
        }
    }
    found
}

struct Search<'a> {
    tabulation: &'a Tabulation<'a>,
    /// Where each variable's points start, with one more entry for the end.
    starts: Vec<usize>,
    /// The points of each digit, by process.
    points: Vec<Vec<Vec<usize>>>,
    /// The colorings met by always singling out the first point. The last has no two alike.
    path: Vec<Coloring>,
    refinements_left: usize,
}

impl<'a> Search<'a> {
    fn new(tabulation: &'a Tabulation<'a>, identity: &Symmetry, refinements_left: usize) -> Self {
        let model = tabulation.model;
        let mut starts = vec![0];
        let mut coloring = Vec::new();
        for (variable, values) in identity.values.iter().enumerate() {
            coloring.extend(values.iter().map(|_| mix(1, variable as u64)));
            starts.push(coloring.len());
        }
        let mut values = Vec::new();
        let mut points_of = |p, digit| {
            model.split(p, digit, &mut values);
            let renamable = starts.windows(2).zip(&values).filter(|(range, _)| range[0] < range[1]);
            renamable.map(|(range, &value)| range[0] + value as usize).collect()
        };
        let points = (0..model.processes())
            .map(|p| (0..model.sizes[p]).map(|digit| points_of(p, digit)).collect())
            .collect();
        let mut search = Self { tabulation, starts, points, path: Vec::new(), refinements_left };
        coloring = search.refine(coloring);
        while let Some(&point) = first_cell(&coloring).first() {
            // Past the budget, the remaining points are simply told apart.
            let next = search.individualize(&coloring, point);
            let next = next.unwrap_or_else(|| (0..coloring.len() as u64).collect());
            search.path.push(std::mem::replace(&mut coloring, next));
        }
        search.path.push(coloring);
        search
    }

    fn points(&self, renaming: &Symmetry) -> impl Iterator<Item = usize> {
        let variables = renaming.values.iter().zip(&self.starts);
        variables
            .flat_map(|(values, start)| values.iter().map(move |&value| start + value as usize))
    }

    /// Looks below `coloring` for a renaming that makes a symmetry with the processes of `base`.
    fn complete(&mut self, coloring: Coloring, level: usize, base: &Symmetry) -> Option<Symmetry> {
        if sorted(&coloring) != sorted(self.path.get(level)?) {
            return None;
        }
        if level + 1 < self.path.len() {
            return first_cell(&coloring).into_iter().find_map(|point| {
                let next = self.individualize(&coloring, point)?;
                self.complete(next, level + 1, base)
            });
        }
        let rename = |range: &[usize]| -> Option<Vec<u32>> {
            let old = &self.path[level][range[0]..range[1]];
            let new = &coloring[range[0]..range[1]];
            old.iter()
                .map(|color| Some(new.iter().position(|other| other == color)? as u32))
                .collect()
        };
        let values = self.starts.windows(2).map(rename).collect::<Option<_>>()?;
        Some(Symmetry { values, ..base.clone() })
            .filter(|candidate| self.tabulation.verifies(candidate))
    }

    fn individualize(&mut self, coloring: &Coloring, point: usize) -> Option<Coloring> {
        self.refinements_left = self.refinements_left.checked_sub(1)?;
        let mut coloring = coloring.clone();
        coloring[point] = mix(coloring[point], 1);
        Some(self.refine(coloring))
    }

    fn refine(&self, mut coloring: Coloring) -> Coloring {
        let classes = |coloring: &Coloring| sorted(coloring).chunk_by(u64::eq).count();
        loop {
            let before = classes(&coloring);
            if before == coloring.len() {
                return coloring;
            }
            coloring = self.recolor(&coloring);
            if classes(&coloring) <= before {
                return coloring;
            }
        }
    }

    /// Adds to each point's color the entries that it takes part in. Left and right count alike,
    /// so that one coloring serves for mirrors too.
    fn recolor(&self, coloring: &Coloring) -> Coloring {
        let color =
            |points: &Vec<usize>| points.iter().fold(0, |hash, &point| mix(hash, coloring[point]));
        let colors: Vec<Vec<_>> =
            self.points.iter().map(|own| own.iter().map(color).collect()).collect();
        let mut tally = Tally {
            sums: colors.iter().map(|own| vec![0; own.len()]).collect(),
            digits: vec![0; colors.len()],
            colors: &colors,
        };
        for (p, rule) in self.tabulation.rules.iter().enumerate() {
            // The hash of an action set, the sum of the entries that offer it, and its outcomes.
            let mut action_sets = vec![None; self.tabulation.action_sets.len()];
            let outcomes = |action_set: u32| {
                self.tabulation.action_sets[action_set as usize].iter().flat_map(|action| &action.1)
            };
            tally.add(rule, Some(p), |action_set, entry| {
                let (hash, uses) = action_sets[action_set as usize].get_or_insert_with(|| {
                    let weigh = |(digit, chance): &(u32, restab_core::Fraction)| {
                        mix(colors[p][*digit as usize], chance.to_f64_fast().to_bits())
                    };
                    (outcomes(action_set).map(weigh).fold(0, u64::wrapping_add), 0u64)
                });
                *uses = uses.wrapping_add(mix(entry, *hash));
                *hash
            });
            for (action_set, (_, uses)) in
                (0..).zip(action_sets).filter_map(|(action_set, seen)| Some((action_set, seen?)))
            {
                for sum in outcomes(action_set).map(|outcome| outcome.0 as usize) {
                    tally.sums[p][sum] = tally.sums[p][sum].wrapping_add(uses);
                }
            }
        }
        for share in self.tabulation.shares.iter().flatten() {
            tally.add(share, None, |value, _| value as u64);
        }
        let mut next: Coloring = coloring.iter().map(|&color| mix(color, 0)).collect();
        for (points, sum) in self.points.iter().flatten().zip(tally.sums.iter().flatten()) {
            points.iter().for_each(|&point| next[point] = next[point].wrapping_add(*sum));
        }
        next
    }
}

/// For each digit of each process, the sum of the hashes of the entries that it occurs in.
struct Tally<'a> {
    colors: &'a [Vec<u64>],
    sums: Vec<Vec<u64>>,
    digits: Vec<u32>,
}

impl Tally<'_> {
    fn add<T: Copy>(
        &mut self,
        local: &Local<T>,
        owner: Option<usize>,
        mut result: impl FnMut(T, u64) -> u64,
    ) {
        let role = |q| u64::from(owner == Some(q)) + 2 * u64::from(owner.is_some());
        for (index, entry) in (0..).zip(&local.entries) {
            local.window.place(index, &mut self.digits);
            let digit = |q: usize| self.digits[q] as usize;
            let parts = local.window.processes().map(|q| mix(self.colors[q][digit(q)], role(q)));
            let view = parts.fold(0, u64::wrapping_add);
            let hash = mix(view, entry.map_or(u64::MAX, |entry| result(entry, view)));
            for q in local.window.processes() {
                let sum = &mut self.sums[q][self.digits[q] as usize];
                *sum = sum.wrapping_add(mix(hash, role(q)));
            }
        }
    }
}

/// The points of the least color that more than one has.
fn first_cell(coloring: &Coloring) -> Vec<usize> {
    let shared = sorted(coloring).windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
    (0..coloring.len()).filter(|&point| Some(coloring[point]) == shared).collect()
}

fn sorted(coloring: &Coloring) -> Coloring {
    let mut colors = coloring.clone();
    colors.sort_unstable();
    colors
}

/// A fixed hash, so that the same symmetries are found in every run.
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}
