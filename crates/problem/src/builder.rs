//! From a problem to its algorithm on a network, and to the answer of a check.

use restab_check::{Checker, Options, Report};
use restab_core::{Daemon, Finite, Limit, Watch};
use restab_graph::{Landmarks, Network};
use restab_lang::Program;

use crate::{
    Answer, Error, Graph, Native, Problem,
    built::{Built, Form},
    start,
};

/// How far a check lets an unbounded number go from where it starts. Each is tried in turn.
const ROOMS: [i64; 4] = [4, 32, 256, 4096];

/// A problem's algorithm, compiled once for any number of networks.
pub struct Builder<'a> {
    pub problem: &'a Problem,
    recipe: Recipe,
}

enum Recipe {
    Rules(Box<Program>),
    Native(Native),
}

impl Problem {
    /// Decides each verdict against every schedule, and bounds the worst expected cost.
    pub fn check(&self, options: &Options, watch: &Watch) -> Result<Answer<Report>, Error> {
        self.builder()?.check(&self.graph, options, watch)
    }

    /// Gives a report what [`Options::cheap_witness`] would have, by checking again.
    pub fn add_witness(&self, report: &mut Report, watch: &Watch) -> Result<(), Error> {
        if report.lacks_cheap_witness() {
            let mut options = Options::default();
            options.cost = report.cost;
            options.witness = true;
            report.witness =
                self.check(&options, watch).ok().and_then(|again| again.result.witness);
        }
        Ok(watch.check()?)
    }

    #[doc(hidden)]
    pub fn builder(&self) -> Result<Builder<'_>, Error> {
        let recipe = match self.source.native {
            Some(native) => Recipe::Native(native),
            None => Recipe::Rules(self.program()?.into()),
        };
        Ok(Builder { problem: self, recipe })
    }

    /// With another program in place of its own.
    pub(crate) fn builder_of(&self, program: Program) -> Builder<'_> {
        Builder { problem: self, recipe: Recipe::Rules(program.into()) }
    }

    #[doc(hidden)]
    pub fn build(&self) -> Result<Built, Error> {
        self.builder()?.on(&self.graph.network()?)
    }
}

impl Builder<'_> {
    pub fn reads(&self) -> Landmarks {
        match &self.recipe {
            Recipe::Rules(program) => program.reads(),
            Recipe::Native(native) => native.reads(),
        }
    }

    /// Whether more of the ids matters than their order.
    pub fn reads_id_values(&self) -> bool {
        matches!(&self.recipe, Recipe::Rules(program) if program.reads_id_values())
    }

    /// The network with the left and right that the algorithm needs, if it has the shape for that.
    pub fn orient(&self, network: &Network) -> Option<Network> {
        let shape = if let Recipe::Rules(program) = &self.recipe { program.shape() } else { None };
        shape.map_or(Some(network.clone()), |shape| network.oriented(shape))
    }

    pub fn on(&self, network: &Network) -> Result<Built, Error> {
        self.with_room(network, i64::MAX)
    }

    fn with_room(&self, network: &Network, room: i64) -> Result<Built, Error> {
        let instance = match &self.recipe {
            Recipe::Native(native) => {
                let Problem { daemon, parameters, scope, .. } = self.problem;
                let is_scoped = scope.from.is_some() || scope.to.is_some();
                return native.on(network, *daemon, parameters, is_scoped);
            }
            Recipe::Rules(program) => program.with_room(network, room)?,
        };
        Ok(Built {
            network: instance.network().clone(),
            daemon: self.problem.daemon.unwrap_or(instance.daemon()),
            parameters: instance.parameters().to_vec(),
            reads: self.reads(),
            form: Form::Rules(instance.into()),
        })
    }

    pub fn check(
        &self,
        graph: &Graph,
        options: &Options,
        watch: &Watch,
    ) -> Result<Answer<Report>, Error> {
        restab_check::admit(graph.nodes().unwrap_or(0))?;
        let network = graph.network()?;
        let too_large = |cause: String| Err(Limit::TooLarge(cause).into());
        for room in ROOMS {
            let built = self.with_room(&network, room)?;
            let is_last = room == ROOMS[ROOMS.len() - 1];
            let result = match &built.form {
                Form::Rules(instance) => match instance.packed::<8>() {
                    Some(algorithm) => {
                        self.attempt(&algorithm, built.daemon, is_last, options, watch)
                    }
                    None => too_large("the state of one process takes more than 64 bits".into()),
                },
                Form::Token(layer) => self.attempt(&**layer, built.daemon, true, options, watch),
                Form::Universal(_) => too_large(format!(
                    "a state of {} holds trees, of which there are too many to enumerate on any network; \
                     `restab simulate` runs it, and `restab check universal-token` verifies its token layer",
                    self.problem.source.name()
                )),
            };
            if let Some(mut result) = result.map_err(|error| built.advise(error))? {
                // From chosen starts, it is no surprise that a rule is idle or the target holds.
                if self.problem.scope.from.is_some() || self.problem.scope.init.is_some() {
                    result.warnings.clear();
                }
                return Ok(Answer { setting: self.problem.setting_on(graph, &built), result });
            }
        }
        unreachable!("the last attempt gives a result or an error")
    }

    /// `None` if an unbounded number needs more room, and there is more.
    fn attempt(
        &self,
        algorithm: &impl Finite,
        daemon: Daemon,
        is_last: bool,
        options: &Options,
        watch: &Watch,
    ) -> Result<Option<Report>, Error> {
        let mut checker = Checker::new(algorithm, daemon);
        let may_grow = algorithm.is_truncated() && !is_last;
        match self.problem.scope.init.as_ref().map(|text| start::parse(algorithm, text)) {
            Some(Err(_)) if may_grow => return Ok(None),
            Some(start) => checker = checker.starting_at(start?),
            None => {}
        }
        match checker.run(options, watch) {
            Err(restab_check::Error::Fault(fault))
                if may_grow && crate::error::outgrown(&fault).is_some() =>
            {
                Ok(None)
            }
            result => Ok(Some(result?)),
        }
    }
}
