use restab_core::{Action, Algorithm, Coin, Fault, Strategy};
use restab_graph::Random;
use restab_symmetry::Witness;

/// The fair daemon that keeps the members of each class alike, against any deterministic algorithm.
pub struct Adversary<'a>(pub &'a Witness);

impl Adversary<'_> {
    /// A configuration in which each class has one arbitrary state.
    pub fn start<A: Algorithm>(&self, algorithm: &A, random: &mut Random) -> Vec<A::State> {
        let mut states = vec![None; algorithm.network().nodes()];
        for class in &self.0.partition {
            let state = algorithm.arbitrary(class[0] as usize, random);
            class.iter().for_each(|&p| states[p as usize] = Some(state.clone()));
        }
        states.into_iter().flatten().collect()
    }
}

impl<A: Algorithm> Strategy<A> for Adversary<'_> {
    /// How far the schedule has come.
    type Memory = usize;

    fn name(&self) -> String {
        "a schedule that keeps symmetry".to_owned()
    }

    fn choose(
        &self,
        algorithm: &A,
        configuration: &[A::State],
        enabled: &[u32],
        turn: &mut usize,
        _: &mut impl Coin,
    ) -> Result<Vec<(usize, Action)>, Fault> {
        let schedule = &self.0.schedule;
        let mut movers = Vec::new();
        while movers.is_empty() {
            movers.extend(
                schedule[*turn].iter().filter(|p| enabled.contains(p)).map(|&p| p as usize),
            );
            *turn = (*turn + 1) % schedule.len();
        }
        movers.into_iter().map(|p| Ok((p, algorithm.enabled(configuration, p)?[0]))).collect()
    }
}
