//! Bonds, anti-bonds and the measure that a lucky move always lowers.
//!
//! Positions count from 0, and pair `i` is that of the letters `i` and `i + 1` around the ring.

use self::Letter::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Letter {
    H,
    WL,
    WR,
    SL,
    SR,
    DL,
    DR,
    E,
}

impl Letter {
    pub const ALL: [Self; 8] = [H, WL, WR, SL, SR, DL, DR, E];

    fn leftward(self) -> bool {
        matches!(self, H | WL | SL | DL)
    }

    fn rightward(self) -> bool {
        matches!(self, H | WR | SR | DR)
    }

    /// Picks from the weights of H, W, S and D.
    fn weight(self, [h, w, s, d]: [i64; 4]) -> i64 {
        match self {
            H => h,
            WL | WR => w,
            SL | SR => s,
            DL | DR => d,
            E => 0,
        }
    }
}

/// A configuration in which nobody eats or shares a fork, with a bond list and an anti-bond list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Annotated {
    pub letters: Vec<Letter>,
    /// Both lists ascend.
    pub bonds: Vec<usize>,
    pub anti_bonds: Vec<usize>,
}

fn pair(letters: &[Letter], i: usize) -> (Letter, Letter) {
    (letters[i % letters.len()], letters[(i + 1) % letters.len()])
}

fn overlap(n: usize, i: usize, j: usize) -> bool {
    i == j || (i + 1) % n == j || (j + 1) % n == i
}

pub fn bonds(letters: &[Letter]) -> Vec<usize> {
    (0..letters.len())
        .filter(|&i| matches!(pair(letters, i), (a, b) if a.leftward() && b.rightward()))
        .collect()
}

/// The sets of disjoint bonds to which no other can be added.
pub fn bond_lists(letters: &[Letter]) -> Vec<Vec<usize>> {
    let all = bonds(letters);
    let meets = |list: &[usize], i| list.iter().any(|&j| overlap(letters.len(), i, j));
    let mut lists = vec![Vec::new()];
    for &i in &all {
        let longer: Vec<_> = lists
            .iter()
            .filter(|list| !meets(list, i))
            .map(|list| [&list[..], &[i]].concat())
            .collect();
        lists.extend(longer);
    }
    lists.retain(|list| all.iter().all(|&i| meets(list, i)));
    lists
}

/// For each gap between two bonds of the list, its anti-bonds from left to right.
pub fn gaps(letters: &[Letter], bonds: &[usize]) -> Vec<Vec<usize>> {
    let n = letters.len();
    let faces = |&j: &usize| matches!(pair(letters, j), (x, y) if x.rightward() && y.leftward());
    let gap = |(at, &a): (usize, &usize)| {
        let b = bonds.get(at + 1).copied().unwrap_or(bonds[0] + n);
        (b > a + 2).then(|| (a + 1..b).filter(faces).map(|j| j % n).collect())
    };
    bonds.iter().enumerate().filter_map(gap).collect()
}

/// The ways to pick one anti-bond in each gap.
pub fn anti_bond_lists(letters: &[Letter], bonds: &[usize]) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new()];
    for gap in gaps(letters, bonds) {
        let with = |j| lists.iter().map(move |list| [&list[..], &[j]].concat());
        lists = gap.into_iter().flat_map(with).collect();
    }
    lists.iter_mut().for_each(|list| list.sort_unstable());
    lists
}

/// The pairs that the third part of Delta counts.
pub(super) const COUNTED: [(Letter, Letter); 4] = [(DL, H), (DL, WL), (H, DR), (WR, DR)];

pub(super) fn occurrences(letters: &[Letter], pairs: &[(Letter, Letter)]) -> i64 {
    (0..letters.len()).filter(|&i| pairs.contains(&pair(letters, i))).count() as i64
}

impl Annotated {
    pub fn all(letters: &[Letter]) -> Vec<Self> {
        bond_lists(letters).iter().flat_map(|bonds| Self::with_bonds(letters, bonds)).collect()
    }

    fn with_bonds(letters: &[Letter], bonds: &[usize]) -> Vec<Self> {
        let annotate =
            |anti_bonds| Self { letters: letters.to_vec(), bonds: bonds.to_vec(), anti_bonds };
        anti_bond_lists(letters, bonds).into_iter().map(annotate).collect()
    }

    pub fn is_valid(&self) -> bool {
        bond_lists(&self.letters).contains(&self.bonds)
            && anti_bond_lists(&self.letters, &self.bonds).contains(&self.anti_bonds)
    }

    /// Delta, to be compared lexicographically.
    pub fn measure(&self) -> [i64; 7] {
        let n = self.letters.len();
        let pair = |i| pair(&self.letters, i);
        let weigh = |list: &[usize], weights| {
            list.iter().map(|&i| pair(i).0.weight(weights) + pair(i).1.weight(weights)).sum()
        };
        let distance = |&k: &usize| match pair(k) {
            (SR | DR, WL | H) => self.bonds.iter().map(|i| (k + n - i) % n).min(),
            (WR | H, SL | DL) => self.bonds.iter().map(|i| (i + n - k) % n).min(),
            _ => None,
        };
        let distances = || self.anti_bonds.iter().filter_map(distance);
        [
            (n - self.bonds.len()) as i64,
            weigh(&self.bonds, [2, 1, 0, 3]),
            occurrences(&self.letters, &COUNTED),
            (n - distances().count()) as i64,
            distances().sum::<usize>() as i64,
            weigh(&self.anti_bonds, [3, 2, 1, 0]),
            self.letters.iter().map(|letter| letter.weight([0, 2, 1, 0])).sum(),
        ]
    }

    /// Whether position `i` is in a pair of either list.
    pub fn covers(&self, i: usize) -> bool {
        let mut pairs = self.bonds.iter().chain(&self.anti_bonds);
        pairs.any(|&j| i == j || i == (j + 1) % self.letters.len())
    }

    /// The outcome of a hungry process's coin that keeps the lists, if there is exactly one.
    pub fn lucky(&self, i: usize) -> Option<Letter> {
        let before = (i + self.letters.len() - 1) % self.letters.len();
        let left = self.bonds.contains(&i) || self.anti_bonds.contains(&before);
        let right = self.bonds.contains(&before) || self.anti_bonds.contains(&i);
        (left != right).then_some(if left { WL } else { WR })
    }

    /// The lists after process `i` takes this letter. A new bond leaves a choice of anti-bonds.
    pub fn after(&self, i: usize, letter: Letter) -> Vec<Self> {
        let n = self.letters.len();
        let mut next = self.clone();
        let before = (i + n - 1) % n;
        next.letters[i] = letter;
        if letter != H || self.bonds.contains(&i) || self.bonds.contains(&before) {
            return vec![next];
        }
        let free = |&j: &usize| !self.bonds.iter().any(|&k| overlap(n, j, k));
        if let Some(bond) = bonds(&next.letters).into_iter().find(free) {
            next.bonds.push(bond);
            next.bonds.sort_unstable();
            return Self::with_bonds(&next.letters, &next.bonds);
        }
        let (old, new) = if self.letters[i] == DR { (i, before) } else { (before, i) };
        next.anti_bonds.iter_mut().filter(|k| **k == old).for_each(|k| *k = new);
        next.anti_bonds.sort_unstable();
        vec![next]
    }
}

/// The least measure over all lists, which is a function of the configuration alone.
pub fn least_measure(letters: &[Letter]) -> Vec<i64> {
    Annotated::all(letters).iter().map(Annotated::measure).min().map_or_else(Vec::new, Vec::from)
}
