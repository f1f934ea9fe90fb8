use std::time::Duration;

use restab_core::Watch;
use restab_graph::{Names, Network};
use restab_symmetry::Symmetry;
use serde::{Deserialize, Serialize};

use crate::{Error, Graph};

/// The symmetry of a network, with what it is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Symmetries {
    pub graph: String,
    pub nodes: usize,
    pub edges: usize,
    #[serde(default, skip_serializing_if = "Names::are_numbers")]
    pub names: Names,
    /// `None` if the time ran out, and only the bounds are known.
    pub sigma_distributed: Option<usize>,
    pub sigma_central: Option<usize>,
    #[serde(flatten)]
    pub symmetry: Symmetry,
}

impl Graph {
    /// Whether election and mutual exclusion are solvable here. The searches take up to `budget`.
    pub fn symmetry(&self, budget: Duration, watch: &Watch) -> Result<Symmetries, Error> {
        Symmetries::of(self, &self.network()?, budget, watch)
    }
}

impl Symmetries {
    /// How long to search unless the user says.
    pub const USUAL_BUDGET: Duration = Duration::from_secs(10);

    #[doc(hidden)]
    pub fn of(
        graph: &Graph,
        network: &Network,
        budget: Duration,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let symmetry = Symmetry::of(network, budget, watch)?;
        Ok(Self {
            graph: graph.name().to_owned(),
            nodes: network.nodes(),
            edges: network.edges(),
            names: network.names().clone(),
            sigma_distributed: symmetry.distributed.any_ports.exact(),
            sigma_central: symmetry.central.any_ports.exact(),
            symmetry,
        })
    }
}
