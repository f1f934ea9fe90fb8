use restab_check::{Checker, Options, Report};
use restab_core::{Daemon, Finite, Limit, Value, Watch};
use restab_graph::Names;
use restab_lang::{Instance, Overrides, Program};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Graph, Source,
    built::{Builder, Built, Form},
    start,
};

/// An algorithm, a network, and the choices that the algorithm leaves open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    pub source: Source,
    pub graph: Graph,
    /// By default, the one that the source names.
    pub daemon: Option<Daemon>,
    /// Each is a name and an expression.
    pub parameters: Vec<(String, String)>,
    #[serde(flatten)]
    pub scope: Scope,
}

/// Where runs start and end, if not where the source says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// A predicate that the starts must satisfy besides `initial`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// A predicate that is the goal, in place of the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The only start of a check, as in `x=[0,1,0]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub init: Option<String>,
}

/// What a result is about, so that it can be had again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// Of restab.
    pub version: String,
    pub algorithm: String,
    pub graph: String,
    /// Whether the graph had other components, which were left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub largest_component: bool,
    pub nodes: usize,
    pub edges: usize,
    /// What each process is called, if not by its number.
    #[serde(default, skip_serializing_if = "Names::are_numbers")]
    pub names: Names,
    /// All of them, also those left at their defaults.
    pub parameters: serde_json::Map<String, Value>,
    #[serde(flatten)]
    pub scope: Scope,
}

/// A result with its setting. As JSON, the two make one object.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer<T> {
    #[serde(flatten)]
    pub setting: Setting,
    #[serde(flatten)]
    pub result: T,
}

impl Problem {
    /// `graph` is a family such as `"ring:5"`, a network, or what [`Graph::find`] gives.
    pub fn new(source: Source, graph: impl Into<Graph>) -> Self {
        Self {
            source,
            graph: graph.into(),
            daemon: None,
            parameters: Vec::new(),
            scope: Scope::default(),
        }
    }

    pub fn with_daemon(self, daemon: Daemon) -> Self {
        Self { daemon: Some(daemon), ..self }
    }

    pub fn with_parameter(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.parameters.push((name.into(), value.to_string()));
        self
    }

    pub fn program(&self) -> Result<Program, Error> {
        let (from, to) = (self.scope.from.as_deref(), self.scope.to.as_deref());
        self.source.compile(Overrides { parameters: &self.parameters, from, to })
    }

    /// The algorithm on its network, if it is written in the language.
    pub fn instance(&self) -> Result<Instance, Error> {
        Ok(self.program()?.on(&self.graph.network()?)?)
    }

    pub fn check(&self, options: &Options, watch: &Watch) -> Result<Answer<Report>, Error> {
        let builder = self.builder()?;
        restab_check::admit(self.graph.nodes().unwrap_or(0))?;
        let built = builder(&self.graph.network()?)?;
        let too_large = |cause: String| Err(Limit::TooLarge(cause).into());
        let result = match &built.form {
            Form::Rules(instance) => match instance.packed::<8>() {
                Some(algorithm) => self.check_finite(&algorithm, built.daemon, options, watch),
                None => too_large("the state of one process takes more than 64 bits".into()),
            },
            Form::Token(layer) => self.check_finite(layer, built.daemon, options, watch),
            Form::Universal(_) => too_large(format!(
                "a state of {} holds trees, of which there are too many to enumerate on any network; \
                 `restab simulate` runs it, and `restab check universal-token` verifies its token layer",
                self.source.name()
            )),
        };
        Ok(Answer { setting: self.setting(&built), result: result? })
    }

    fn check_finite(
        &self,
        algorithm: &impl Finite,
        daemon: Daemon,
        options: &Options,
        watch: &Watch,
    ) -> Result<Report, Error> {
        let mut checker = Checker::new(algorithm, daemon);
        if let Some(text) = &self.scope.init {
            checker = checker.starting_at(start::parse(algorithm, text)?);
        }
        Ok(checker.run(options, watch)?)
    }

    /// Compiles the source once, for any number of networks.
    pub(crate) fn builder(&self) -> Result<Builder<'_>, Error> {
        if let Some(native) = self.source.native {
            return Ok(Box::new(move |network| native.on(network, self)));
        }
        let program = self.program()?;
        Ok(Box::new(move |network| {
            let instance = program.on(network)?;
            Ok(Built {
                network: instance.network().clone(),
                daemon: self.daemon.unwrap_or(instance.daemon()),
                parameters: instance.parameters().to_vec(),
                form: Form::Rules(instance),
            })
        }))
    }

    pub(crate) fn build(&self) -> Result<Built, Error> {
        self.builder()?(&self.graph.network()?)
    }

    pub(crate) fn setting(&self, Built { network, parameters, .. }: &Built) -> Setting {
        Setting {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            algorithm: self.source.name().to_owned(),
            graph: self.graph.name().to_owned(),
            largest_component: self.graph.is_largest_component(),
            nodes: network.nodes(),
            edges: network.edges(),
            names: network.names().clone(),
            parameters: parameters.iter().cloned().collect(),
            scope: self.scope.clone(),
        }
    }
}
