use restab_core::{
    Action, Algorithm, Coin, Domain, Fault, Finite, Specification, Valuation, Value, View,
};
use restab_graph::Network;

use crate::{
    state::{counters, field},
    tour::{self, Slots},
};

/// The token layer of [`Universal`](crate::Universal) on its own: on a tree, led by the root.
/// It is finite, so it can be checked.
pub struct TokenLayer {
    network: Network,
    modulus: u32,
    specification: Specification,
}

/// Whether the process is critical, and the counter that it writes at each port.
type State = (bool, Vec<u32>);

impl TokenLayer {
    /// The counters have `modulus` values, by default 2n - 1.
    pub fn new(network: &Network, modulus: Option<u32>) -> Result<Self, Fault> {
        if network.edges() >= network.nodes() {
            return Err(Fault::new("the token layer runs on trees, and this network has a cycle"));
        }
        if modulus.is_some_and(|modulus| modulus < 2) {
            return Err(Fault::new("the counters need at least two values"));
        }
        let specification = Specification {
            critical: Some(tour::CRITICAL),
            ..Specification::new(tour::TERMS.to_vec(), tour::legitimate())
        };
        let modulus = modulus.unwrap_or(tour::modulus(network.nodes()));
        Ok(Self { network: network.clone(), modulus, specification })
    }

    pub fn modulus(&self) -> u32 {
        self.modulus
    }

    fn slots(&self, view: View<State>) -> Slots<impl Fn(usize) -> (u32, u32)> {
        let (critical, own) = view.own();
        Slots {
            leads: view.process() == self.network.root(),
            critical: *critical,
            count: own.len(),
            counters: move |port| (own[port], view.neighbor(port).1[view.far_port(port)]),
        }
    }
}

impl Algorithm for TokenLayer {
    type State = State;

    fn network(&self) -> &Network {
        &self.network
    }

    fn specification(&self) -> &Specification {
        &self.specification
    }

    fn actions(&self, view: View<State>, into: &mut Vec<Action>) -> Result<(), Fault> {
        into.extend(self.slots(view).is_enabled().then(Action::default));
        Ok(())
    }

    fn fire(&self, view: View<State>, _: Action, _: &mut impl Coin) -> Result<State, Fault> {
        let mut counters = view.own().1.clone();
        let critical = self.slots(view).pass(self.modulus, |port, new| counters[port] = new);
        Ok((critical, counters))
    }

    fn term(&self, term: usize, configuration: &[State], p: usize) -> Result<i64, Fault> {
        Ok(self.slots(View::new(&self.network, configuration, p)).share(term))
    }

    fn arbitrary(&self, p: usize, coin: &mut impl Coin) -> State {
        let sizes = self.domains(p).into_iter().map(|domain| domain.size(0));
        self.pack(p, &Vec::from_iter(sizes.map(|size| coin.uniform(size))))
    }

    fn action_name(&self, _: Action) -> String {
        "pass".to_owned()
    }

    fn variables(&self) -> Vec<String> {
        vec!["critical".to_owned(), "counters".to_owned()]
    }

    fn show(&self, _: usize, (critical, counters): &State) -> Valuation {
        vec![(*critical).into(), counters.clone().into()]
    }

    fn read(&self, p: usize, values: &[Value]) -> Result<State, String> {
        let [critical, written] = values else { return Err("a state has two variables".into()) };
        Ok((field("critical", critical)?, counters(written, self.network.degree(p), self.modulus)?))
    }
}

impl Finite for TokenLayer {
    fn domains(&self, p: usize) -> Vec<Domain> {
        let counters = vec![Domain::Values(self.modulus.into()); self.network.degree(p)];
        [vec![Domain::Values(2)], counters].concat()
    }

    fn pack(&self, _: usize, values: &[u64]) -> State {
        (values[0] == 1, values[1..].iter().map(|&counter| counter as u32).collect())
    }

    fn unpack(&self, _: usize, (critical, counters): &State, values: &mut [u64]) {
        values[0] = (*critical).into();
        values[1..].iter_mut().zip(counters).for_each(|(value, &counter)| *value = counter.into());
    }
}
