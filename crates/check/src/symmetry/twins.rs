//! Processes that can change places freely, such as those of a clique or the leaves of a star.
//!
//! Their permutations are too many to list. Sorting their digits finds the least image at once.

use restab_core::Domain;

use super::Symmetry;
use crate::{
    code::Mask,
    model::{Digit, Model},
};

pub(crate) struct Twins {
    /// Each is ascending, and has two members or more.
    classes: Vec<Vec<usize>>,
}

impl Twins {
    pub const NONE: Self = Self { classes: Vec::new() };

    /// A digit with a pointer or an array changes when its neighbors change places, so those have none.
    pub fn new(model: &Model) -> Self {
        if model.domains.iter().flatten().any(|domain| !matches!(domain, Domain::Values(_))) {
            return Self::NONE;
        }
        let network = model.network;
        let mut classes = Vec::<Vec<usize>>::new();
        for p in 0..model.processes() {
            let swaps = |q: usize| {
                let mut image = Vec::from_iter(0..model.processes() as u32);
                image.swap(p, q);
                network.is_automorphism(&image, model.landmarks)
            };
            let alike =
                |q| network.degree(p) == network.degree(q) && model.domains[p] == model.domains[q];
            match classes.iter_mut().find(|class| alike(class[0]) && swaps(class[0])) {
                Some(class) => class.push(p),
                None => classes.push(vec![p]),
            }
        }
        classes.retain(|class| class.len() > 1);
        Self { classes }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The number of their permutations. Saturates.
    pub fn order(&self) -> usize {
        self.classes.iter().flat_map(|class| 1..=class.len()).fold(1, usize::saturating_mul)
    }

    /// All configurations, over those that are sorted.
    pub fn reduction(&self, sizes: &[Digit]) -> f64 {
        let factor = |(before, &p): (usize, &usize)| {
            f64::from(sizes[p]) * (before + 1) as f64 / (f64::from(sizes[p]) + before as f64)
        };
        self.classes.iter().flat_map(|class| class.iter().enumerate()).map(factor).product()
    }

    /// Each twin but the first of a class, after the one before it.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.classes.iter().flat_map(|class| class.array_windows()).copied()
    }

    pub fn are_alike(&self, p: usize, q: usize) -> bool {
        p == q || self.classes.iter().any(|class| class.contains(&p) && class.contains(&q))
    }

    /// The symmetry that takes each class where this one does, but keeps its members in order.
    pub(super) fn in_order(&self, mut symmetry: Symmetry) -> Symmetry {
        for class in &self.classes {
            let mut images: Vec<_> = class.iter().map(|&p| symmetry.processes[p]).collect();
            images.sort_unstable();
            class.iter().zip(images).for_each(|(&p, image)| symmetry.processes[p] = image);
        }
        symmetry
    }

    /// Sorts each class by its digits, and among equals puts the `pending` first. `moved` hears where each twin goes.
    #[inline]
    pub fn sort(
        &self,
        digits: &mut [Digit],
        pending: Mask,
        keys: &mut Vec<u32>,
        moved: &mut [u32],
    ) {
        for class in &self.classes {
            // A digit has at most 24 bits, and a process 7.
            let key =
                |&p: &usize| digits[p] << 8 | u32::from(pending >> p & 1 == 0) << 7 | p as u32;
            keys.clear();
            keys.extend(class.iter().map(key));
            keys.sort_unstable();
            for (&p, &key) in class.iter().zip(&*keys) {
                digits[p] = key >> 8;
                moved[key as usize % 128] = p as u32;
            }
        }
    }

    /// The configurations that sort to this one, unless they are 2^64 or more.
    pub fn arrangements(&self, digits: &[Digit]) -> Option<u64> {
        let mut ways = 1u64;
        for class in &self.classes {
            let runs = class.chunk_by(|&p, &q| digits[p] == digits[q]);
            for (placed, equal) in (1..).zip(runs.flat_map(|run| 1..=run.len() as u128)) {
                ways = (u128::from(ways) * placed / equal).try_into().ok()?;
            }
        }
        Some(ways)
    }
}
