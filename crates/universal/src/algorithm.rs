use restab_core::{
    Action, Algorithm, Coin, Daemon, Fault, Limit, Predicate, Reach, Specification, Term,
    Valuation, Value, View,
};
use restab_graph::Network;

use crate::{
    Label, Register, Role, State, Tree, corruption,
    role::Reading,
    state,
    tour::{self, Slots},
};

pub const MAX_PROCESSES: usize = 200;

/// Of the edges times n^2, which the memory of unsettled views grows with.
const MAX_BULK: usize = 20_000_000;

const UNSETTLED: usize = tour::TERMS.len();
const LEADERS: usize = UNSETTLED + 1;

/// The one guarded command goes by the name of the lowest layer that it changes.
const RULES: [&str; 2] = ["view", "pass"];

/// How much of the stack runs. Each layer has those before it beneath it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Views,
    Leader,
    Mutex,
}

pub struct Universal {
    network: Network,
    layer: Layer,
    colors: bool,
    specification: Specification,
    /// The stuff of plausible corruptions. No rule reads it.
    truths: Vec<Tree>,
}

impl Universal {
    /// Where the daemon never moves two neighbors at once, they break their ties with colors.
    pub fn new(network: &Network, layer: Layer, daemon: Daemon) -> Result<Self, Limit> {
        let n = network.nodes();
        if n > MAX_PROCESSES || n * n * network.edges() > MAX_BULK {
            return Err(Limit::TooLarge(format!(
                "the universal algorithms take up to {MAX_PROCESSES} processes, and up to {MAX_BULK} for the edges times n^2"
            )));
        }
        let terms = [&tour::TERMS[..], &[Term::Count(Reach::Within(1)), Term::Count(Reach::OWN)]];
        let goals = [
            (Layer::Views, Predicate::equals(UNSETTLED, 0)),
            (Layer::Leader, Predicate::equals(LEADERS, 1)),
            (Layer::Mutex, tour::legitimate()),
        ];
        let target = goals.into_iter().filter(|goal| goal.0 <= layer).map(|goal| goal.1).collect();
        Ok(Self {
            network: network.clone(),
            layer,
            colors: daemon.parts_neighbors(),
            specification: Specification {
                critical: (layer == Layer::Mutex).then_some(tour::CRITICAL),
                ..Specification::new(terms.concat(), Predicate::All(target))
            },
            truths: Tree::views(network, 2 * (n - 1)),
        })
    }

    /// The state with these variables, and the role that follows from them.
    pub fn state(&self, color: u32, view: Tree, critical: bool, registers: Vec<Register>) -> State {
        let reading = self.reading(&view, registers.len(), None);
        State { color, view, reading, critical, registers: registers.into() }
    }

    fn reading(&self, view: &Tree, degree: usize, known: Option<&Reading>) -> Option<Reading> {
        (self.layer >= Layer::Leader && view.children().len() == degree).then(|| {
            let known = known.filter(|known| known.fits(view)).cloned();
            known.unwrap_or_else(|| Reading::new(view, self.network.nodes()))
        })
    }

    /// The state of `p` that holds and publishes this view, with all else zero.
    pub fn holding(&self, p: usize, view: &Tree) -> State {
        let registers =
            (0..self.network.degree(p)).map(|port| Register::publishing(0, view, port, 0));
        self.state(0, view.clone(), false, registers.collect())
    }

    fn next_color(&self, view: View<State>) -> u32 {
        let is_free = |color: &u32| inputs(view).all(|input| input.color != *color);
        let colors = 0..=view.degree() as u32;
        let kept = Some(view.own().color).filter(|color| colors.contains(color));
        if self.colors { kept.into_iter().chain(colors).find(is_free).unwrap_or(0) } else { 0 }
    }

    fn next_children<'a>(&self, view: View<'a, State>) -> impl Iterator<Item = (u32, &'a Tree)> {
        let depth = (2 * self.network.nodes()).saturating_sub(3);
        inputs(view).map(move |input| (input.port, input.view.cut(depth)))
    }

    /// Whether the color and the view would stay, and the registers say nothing else.
    fn is_settled(&self, view: View<State>) -> bool {
        let own = view.own();
        let children = own.view.children().iter().map(|(port, child)| (*port, child));
        let is_clear = |(port, register): (usize, &Register)| {
            register.counter == 0 || self.tree_ports(own.role()).contains(&port)
        };
        own.color == self.next_color(view)
            && own.view.label() == Label::of(&self.network, view.process(), own.color)
            && own.is_published()
            && children.eq(self.next_children(view))
            && own.registers.iter().enumerate().all(is_clear)
    }

    fn tree_ports<'a>(&self, role: &'a Role) -> &'a [usize] {
        match role {
            Role::Elected { tree_ports, .. } if self.layer == Layer::Mutex => tree_ports,
            _ => &[],
        }
    }

    fn slots(&self, view: View<State>, role: &Role) -> Slots<impl Fn(usize) -> (u32, u32)> {
        let own = view.own();
        let ports = self.tree_ports(role);
        Slots {
            leads: self.layer == Layer::Mutex && role.leads(),
            critical: own.critical,
            count: ports.len(),
            counters: move |slot: usize| {
                (own.registers[ports[slot]].counter, input(view, ports[slot]).counter)
            },
        }
    }

    fn modulus(&self) -> u32 {
        if self.layer == Layer::Mutex { tour::modulus(self.network.nodes()) } else { 1 }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            ("color", self.colors),
            ("view", true),
            ("registers", true),
            ("role", self.layer >= Layer::Leader),
            ("critical", self.layer == Layer::Mutex),
            ("counters", self.layer == Layer::Mutex),
        ];
        all.into_iter().filter_map(|(name, used)| used.then_some(name))
    }

    fn arbitrary_color(&self, coin: &mut impl Coin) -> u32 {
        if self.colors { corruption::mark(&self.network, coin) } else { 0 }
    }
}

/// The register that the neighbor behind a port writes for this process.
fn input<'a>(view: View<'a, State>, port: usize) -> &'a Register {
    &view.neighbor(port).registers[view.far_port(port)]
}

fn inputs<'a>(view: View<'a, State>) -> impl Iterator<Item = &'a Register> {
    (0..view.degree()).map(move |port| input(view, port))
}

impl Algorithm for Universal {
    type State = State;

    fn network(&self) -> &Network {
        &self.network
    }

    fn specification(&self) -> &Specification {
        &self.specification
    }

    fn actions(&self, view: View<State>, into: &mut Vec<Action>) -> Result<(), Fault> {
        let settled = self.is_settled(view);
        if !settled || self.slots(view, view.own().role()).is_enabled() {
            into.push(Action { rule: settled.into(), argument: 0 });
        }
        Ok(())
    }

    fn fire(&self, view: View<State>, _: Action, _: &mut impl Coin) -> Result<State, Fault> {
        let own = view.own();
        let color = self.next_color(view);
        let children = self.next_children(view).map(|(port, child)| (port, child.clone()));
        let tree = Tree::new(Label::of(&self.network, view.process(), color), children);
        let reading = self.reading(&tree, view.degree(), own.reading.as_ref());
        let role = reading.as_ref().map_or(&Role::Undecided, |reading| &reading.role);
        let ports = self.tree_ports(role);
        let mut counters = vec![0; view.degree()];
        ports.iter().for_each(|&port| counters[port] = own.registers[port].counter);
        let critical =
            self.slots(view, role).pass(self.modulus(), |slot, new| counters[ports[slot]] = new);
        let publish = |(port, counter)| Register::publishing(color, &tree, port, counter);
        let registers = counters.into_iter().enumerate().map(publish).collect();
        Ok(State { color, view: tree, reading, critical, registers })
    }

    fn term(&self, term: usize, configuration: &[State], p: usize) -> Result<i64, Fault> {
        let view = View::new(&self.network, configuration, p);
        Ok(match term {
            UNSETTLED => (!self.is_settled(view)).into(),
            LEADERS => view.own().role().leads().into(),
            _ => self.slots(view, view.own().role()).share(term),
        })
    }

    fn arbitrary(&self, p: usize, coin: &mut impl Coin) -> State {
        let color = self.arbitrary_color(coin);
        let view = corruption::tree(&self.network, &self.truths, coin);
        let mut registers = Vec::new();
        for port in 0..self.network.degree(p) {
            let counter = coin.uniform(self.modulus().into()) as u32;
            registers.push(match coin.uniform(2) {
                0 => Register::publishing(color, &view, port, counter),
                _ => Register {
                    color: self.arbitrary_color(coin),
                    view: corruption::tree(&self.network, &self.truths, coin),
                    port: corruption::mark(&self.network, coin),
                    counter,
                },
            });
        }
        self.state(color, view, self.layer == Layer::Mutex && coin.uniform(2) == 1, registers)
    }

    fn describe_starts(&self) -> &'static str {
        "random views, port marks, colors and counters, not uniform"
    }

    fn explain_deadlock(&self, configuration: &[State]) -> Option<String> {
        let role @ Role::Symmetric(alike) = configuration[0].role() else { return None };
        let colors = if self.colors { " and the colors that it came to" } else { "" };
        configuration.iter().all(|state| state.role() == role).then(|| {
            format!("every process reports that {alike} share its view: with these ports{colors}, the network is too symmetric for a leader")
        })
    }

    fn action_name(&self, action: Action) -> String {
        RULES[action.rule as usize].to_owned()
    }

    fn variables(&self) -> Vec<String> {
        self.names().map(str::to_owned).collect()
    }

    fn show(&self, _: usize, state: &State) -> Valuation {
        self.names().map(|name| state.value(name, true)).collect()
    }

    fn summarize(&self, _: usize, state: &State) -> Valuation {
        self.names().map(|name| state.value(name, false)).collect()
    }

    fn read(&self, p: usize, values: &[Value]) -> Result<State, String> {
        if values.len() != self.names().count() {
            return Err(format!("a state has the variables {}", self.variables().join(", ")));
        }
        let value = |name| self.names().position(|other| other == name).map(|at| &values[at]);
        let degree = self.network.degree(p);
        let zero = Value::from(0);
        let color = state::field("color", value("color").unwrap_or(&zero))?;
        let view = state::view(value("view").unwrap_or(&zero), Label::of(&self.network, p, color))?;
        let critical =
            value("critical").map_or(Ok(false), |value| state::field("critical", value))?;
        let counters = state::counters(value("counters").unwrap_or(&zero), degree, self.modulus())?;
        let stale = state::registers(value("registers").unwrap_or(&zero), degree)?;
        let register = |(port, counter)| match &stale {
            Some(stale) => Register { counter, ..Register::clone(&stale[port]) },
            None => Register::publishing(color, &view, port, counter),
        };
        let registers = counters.into_iter().enumerate().map(register).collect();
        Ok(self.state(color, view, critical, registers))
    }
}
