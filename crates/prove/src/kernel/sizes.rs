/// A set of numbers of processes that repeats from some point on.
#[derive(Debug, Clone)]
pub struct Sizes {
    /// Whether each number is in it. The last `period` entries repeat for ever.
    members: Vec<bool>,
    period: usize,
}

impl Sizes {
    pub fn new(members: Vec<bool>, period: usize) -> Self {
        assert!((1..=members.len()).contains(&period), "the entries that repeat are there");
        Self { members, period }
    }

    /// Those that are among `first`, `first + step` and so on.
    pub fn among(&self, first: usize, step: usize) -> Self {
        let period = num_integer::lcm(self.period, step);
        let is_member = |n| self.contains(n) && n >= first && (n - first).is_multiple_of(step);
        let threshold = first.max(self.members.len() - self.period);
        Self::new((0..threshold + period).map(is_member).collect(), period)
    }

    pub fn contains(&self, n: usize) -> bool {
        self.members[self.class(n)]
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let is_endless = self.members[self.members.len() - self.period..].contains(&true);
        (0..if is_endless { usize::MAX } else { self.members.len() }).filter(|&n| self.contains(n))
    }

    /// The least number that is like `n`, however much is added to both.
    pub(crate) fn class(&self, n: usize) -> usize {
        let threshold = self.members.len() - self.period;
        n.checked_sub(threshold).map_or(n, |past| threshold + past % self.period)
    }

    /// The classes of `n`, `n + 1` and so on lie in this range.
    pub(crate) fn classes_from(&self, n: usize) -> std::ops::Range<usize> {
        n.min(self.members.len() - self.period)..self.members.len()
    }
}
