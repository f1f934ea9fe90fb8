//! A program fixed to one network and one set of parameters.

use std::sync::{Arc, Mutex, PoisonError};

use restab_core::{Daemon, Reach, Specification, Value as Shown};
use restab_graph::{Landmarks, Network};

use crate::{
    Packed,
    analysis::{self, Restriction},
    diagnostic::{Diagnostic, Result, Source, Span},
    interpret::Interpreter,
    ir::{DefaultDaemon, Domain, Expr, Kind, Program, Property, Rule, SELF, Sort, Variable},
    layout::{Field, Layout, Values},
    limits,
    value::Value,
};

/// What the interpreter needs.
pub(crate) struct Machine {
    pub sources: Arc<[Source]>,
    pub program: Program,
    pub network: Network,
    /// A constant that faults is reported only after `require` has had its say.
    pub constants: Vec<Result<Value>>,
    pub layout: Layout,
    pub reach: Reach,
    /// The fractions that rules have taken as arguments, which an action names by number.
    pub fractions: Mutex<Vec<Value>>,
}

/// An algorithm of the language on one network.
pub struct Instance {
    pub(crate) machine: Machine,
    pub(crate) specification: Specification,
    /// A process's share of each term.
    pub(crate) shares: Vec<Expr>,
    pub(crate) restrictions: Vec<Restriction>,
    pub(crate) landmarks: Landmarks,
    daemon: Daemon,
    parameters: Vec<(String, Shown)>,
}

impl Instance {
    pub(crate) fn new(
        sources: &Arc<[Source]>,
        program: &Program,
        network: &Network,
    ) -> Result<Self> {
        let mut machine = Machine {
            sources: sources.clone(),
            program: program.clone(),
            network: orient(program, network)?,
            constants: Vec::new(),
            layout: Layout::default(),
            reach: Reach::Within(1),
            fractions: Mutex::default(),
        };
        for constant in &program.constants {
            machine.constants.push(machine.fixed().value(&constant.value));
        }
        for (condition, message) in &program.requirements {
            if !machine.fixed().test(condition)? {
                return Err(machine.with_setting(
                    Diagnostic::new(message).refusal().at(condition.span, "this is false"),
                ));
            }
        }
        let mut parameters = Vec::new();
        for (constant, value) in program.constants.iter().zip(&machine.constants) {
            let shown = value.clone()?.shown(&program.symbols);
            parameters.extend(constant.parameter.then(|| (constant.name.clone(), shown)));
        }
        let daemon = machine.daemon().map_err(|error| machine.with_setting(error))?;
        for variable in &program.variables {
            let values = machine.values(variable).map_err(|error| machine.with_setting(error))?;
            machine.layout.push(&variable.name, values, network);
            if machine.layout.bytes() > limits::STATE_BYTES {
                let limit = format!("the limit is {} bits", 8 * limits::STATE_BYTES);
                return Err(Diagnostic::new("the state of a process is too large")
                    .at(variable.span, "")
                    .note(limit));
            }
        }
        machine.program = machine.specialized();
        machine.reach = analysis::rule_reach(&machine.program);
        let (specification, shares) = analysis::specification(&machine);
        let landmarks = analysis::landmarks(&machine.program);
        let restrictions = analysis::restrictions(&specification, &shares);
        let mut instance =
            Self { machine, specification, shares, restrictions, landmarks, daemon, parameters };
        let is_shared = |variable| {
            let read = |kind: &Kind| match kind {
                Kind::Read(Property::Variable(read), at) => *read == variable && !at.is_self(),
                Kind::Read(Property::Enabled, at) => !at.is_self(),
                _ => false,
            };
            instance.running().any(|expr| expr.contains(&read))
        };
        let shared: Vec<_> = (0..program.variables.len()).map(is_shared).collect();
        instance.machine.layout.share(|variable| shared[variable]);
        Ok(instance)
    }

    /// What a process evaluates during a run: its rules, and its shares of the watched terms.
    pub(crate) fn running(&self) -> impl Iterator<Item = &Expr> {
        let shares = self.specification.watched_terms().into_iter().map(|term| &self.shares[term]);
        self.machine.program.rules.iter().flat_map(Rule::expressions).chain(shares)
    }

    pub fn network(&self) -> &Network {
        &self.machine.network
    }

    /// The daemon that the file names.
    pub fn daemon(&self) -> Daemon {
        self.daemon
    }

    /// Each parameter with its value.
    pub fn parameters(&self) -> &[(String, Shown)] {
        &self.parameters
    }

    /// The algorithm, with each process's state in `BYTES` bytes, if it fits them.
    /// `BYTES` is a power of two.
    pub fn packed<const BYTES: usize>(&self) -> Option<Packed<'_, BYTES>> {
        const { assert!(BYTES.is_power_of_two()) };
        (self.machine.layout.bytes() <= BYTES).then(|| Packed::new(self))
    }

    /// The algorithm with room for any state, where speed does not matter.
    pub fn roomy(&self) -> Packed<'_, { limits::STATE_BYTES }> {
        Packed::new(self)
    }
}

fn orient(program: &Program, network: &Network) -> Result<Network> {
    let Some((shape, span)) = program.shape else { return Ok(network.clone()) };
    network.oriented(shape).ok_or_else(|| {
        let (nodes, edges) = (network.nodes(), network.edges());
        Diagnostic::new(format!("this algorithm needs a {shape}"))
            .refusal()
            .at(span, "declared here")
            .note(format!("the network, with {nodes} nodes and {edges} edges, is not a {shape}"))
    })
}

impl Machine {
    fn daemon(&self) -> Result<Daemon> {
        match &self.program.daemon {
            DefaultDaemon::Named(daemon) => Ok(*daemon),
            DefaultDaemon::Bounded(expr) => {
                let bound = self.fixed().end(expr)?;
                u32::try_from(bound).map(Daemon::Bounded).map_err(|_| {
                    Diagnostic::new(format!("the bound of a daemon lies in 0..{}", u32::MAX))
                        .at(expr.span, format!("this is {bound}"))
                })
            }
        }
    }

    fn values(&self, variable: &Variable) -> Result<Values> {
        let empty = |label: String| {
            Diagnostic::new(format!("`{}` has no values", variable.name)).at(variable.span, label)
        };
        Ok(match &variable.domain {
            Domain::Bool => Values::Bool,
            Domain::Symbols(symbols) => Values::Symbols(symbols.clone()),
            Domain::Neighbor { optional: false } if self.network.nodes() == 1 => {
                return Err(
                    empty("the only process has no neighbor".into()).help("use `neighbor?`")
                );
            }
            Domain::Neighbor { optional } => Values::Port { optional: *optional },
            Domain::Range(ends) => {
                let varies =
                    ends.iter().any(|end| end.contains(&|kind| *kind == Kind::Local(SELF)));
                let at = |p| {
                    let mut interpreter = Interpreter::new(self, &[], 0, p);
                    match (interpreter.end(&ends[0])?, interpreter.end(&ends[1])?) {
                        (low, high) if low <= high => Ok([low, high]),
                        (low, high) => Err(empty(format!("its range is {low}..{high}"))),
                    }
                };
                let sites = if varies { self.network.nodes() } else { 1 };
                let mut own: Vec<_> = (0..sites).map(at).collect::<Result<_>>()?;
                let [low, high] = own.iter().fold(own[0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
                if own.iter().all(|&bounds| bounds == [low, high]) {
                    own = Vec::new();
                }
                Values::Range { low, high, own }
            }
        })
    }

    fn specialized(&self) -> Program {
        let mut program = self.program.clone();
        program.rules.iter_mut().for_each(|rule| self.specialize_rule(rule));
        let Program { initial, target, invariants, critical, potential, .. } = &mut program;
        for predicate in
            initial.iter_mut().chain([target]).chain(invariants).chain(critical).chain(potential)
        {
            self.specialize(predicate);
        }
        program
    }

    /// A value as the argument of an action. What is not a small word gets a number below them all.
    pub fn argument(&self, value: Value) -> i64 {
        match value {
            Value::Int(word) if word >= -limits::BOUND => word,
            Value::Int(_) | Value::Big(_) => {
                let mut known = self.fractions.lock().unwrap_or_else(PoisonError::into_inner);
                let place = known.iter().position(|other| *other == value).unwrap_or(known.len());
                if place == known.len() {
                    known.push(value);
                }
                i64::MIN + place as i64
            }
            other => other.word(),
        }
    }

    pub fn argument_value(&self, sort: Sort, argument: i64) -> Value {
        if argument >= -limits::BOUND {
            return sort.value(argument);
        }
        self.fractions.lock().unwrap_or_else(PoisonError::into_inner)
            [argument.abs_diff(i64::MIN) as usize]
            .clone()
    }

    /// As [`Value::shown`], but a process goes by its name.
    pub fn shown(&self, value: &Value) -> Shown {
        match (value, self.network.names()) {
            (Value::Process(Some(q)), names) if !names.are_numbers() => {
                names.raw(*q as usize).into()
            }
            _ => value.shown(&self.program.symbols),
        }
    }

    /// Reads back what [`Self::shown`] gives for a variable of `p`, or that as a person saw it.
    pub fn parse(&self, field: &Field, p: usize, shown: &Shown) -> Option<Value> {
        let names = self.network.names();
        if field.sort() != Sort::Process || shown.is_null() || names.are_numbers() {
            return field.parse(shown, &self.program.symbols);
        }
        let name = shown.as_str().map_or_else(|| shown.to_string(), str::to_owned);
        let neighbors = self.network.neighbors(p).iter().map(|&q| q as usize);
        names.find(&name, neighbors).map(|q| Value::Process(Some(q as u32)))
    }

    /// The source of a span, on one line and without comments.
    pub fn quote(&self, span: Span) -> String {
        let text = &self.sources[span.source as usize].text[span.range()];
        let code = text.lines().map(|line| line.split_once('#').map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    /// Notes the size of the network and the values of the parameters and constants.
    pub fn with_setting(&self, error: Box<Diagnostic>) -> Box<Diagnostic> {
        let known =
            self.program.constants.iter().zip(&self.constants).filter_map(|(constant, value)| {
                Some(format!(
                    ", {} = {}",
                    constant.name,
                    value.as_ref().ok()?.text(&self.program.symbols)
                ))
            });
        error.note(format!(
            "here n = {}{}",
            self.network.nodes(),
            known.take(12).collect::<String>()
        ))
    }
}
