use restab_check::{Checker, Options, Report};
use restab_core::{Daemon, Limit, Value, Watch};
use restab_graph::Names;
use restab_lang::{Instance, Overrides, Program};
use serde::{Deserialize, Serialize};

use crate::{Error, Graph, Source, start};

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

    /// The algorithm on its network.
    pub fn instance(&self) -> Result<Instance, Error> {
        Ok(self.program()?.on(&self.graph.network()?)?)
    }

    pub fn check(&self, options: &Options, watch: &Watch) -> Result<Answer<Report>, Error> {
        let program = self.program()?;
        restab_check::admit(self.graph.nodes().unwrap_or(0))?;
        let instance = program.on(&self.graph.network()?)?;
        let too_wide =
            || Limit::TooLarge("the state of one process takes more than 64 bits".into());
        let algorithm = instance.packed::<8>().ok_or_else(too_wide)?;
        let mut checker = Checker::new(&algorithm, self.daemon_on(&instance));
        if let Some(text) = &self.scope.init {
            checker = checker.starting_at(start::parse(&algorithm, text)?);
        }
        let result = checker.run(options, watch)?;
        Ok(Answer { setting: self.setting(&instance), result })
    }

    pub(crate) fn daemon_on(&self, instance: &Instance) -> Daemon {
        self.daemon.unwrap_or(instance.daemon())
    }

    pub(crate) fn setting(&self, instance: &Instance) -> Setting {
        Setting {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            algorithm: self.source.name().to_owned(),
            graph: self.graph.name().to_owned(),
            largest_component: self.graph.is_largest_component(),
            nodes: instance.network().nodes(),
            edges: instance.network().edges(),
            names: instance.network().names().clone(),
            parameters: instance.parameters().iter().cloned().collect(),
            scope: self.scope.clone(),
        }
    }
}
