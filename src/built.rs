//! An algorithm on its network, whether it was written in the language or in Rust.

use restab_check::{Checker, Options, Report};
use restab_core::{Daemon, Finite, Limit, Value, Watch};
use restab_graph::{Landmarks, Network};
use restab_lang::{Instance, Program};
use restab_universal::{TokenLayer, Universal};

use crate::{Answer, Error, Graph, Native, Problem, start};

/// How far a check lets an unbounded number go from where it starts. Each is tried in turn.
const ROOMS: [i64; 4] = [4, 32, 256, 4096];

pub(crate) struct Built {
    pub network: Network,
    pub daemon: Daemon,
    pub parameters: Vec<(String, Value)>,
    pub reads: Landmarks,
    pub form: Form,
}

pub(crate) enum Form {
    Rules(Box<Instance>),
    Universal(Box<Universal>),
    Token(Box<TokenLayer>),
}

/// Evaluates generic code for the algorithm. Rules get the narrowest of the listed widths, in bytes,
/// that their states fit in, since narrow states are the quickest.
macro_rules! with_algorithm {
    ($built:expr, |$algorithm:ident| $body:expr $(, $bytes:literal)*) => {
        match &$built.form {
            $crate::built::Form::Rules(instance) => {
                $(if let Some($algorithm) = &instance.packed::<$bytes>() { $body } else)* {
                    let $algorithm = &instance.roomy();
                    $body
                }
            }
            $crate::built::Form::Universal(boxed) => {
                let $algorithm = &**boxed;
                $body
            }
            $crate::built::Form::Token(boxed) => {
                let $algorithm = &**boxed;
                $body
            }
        }
    };
}

pub(crate) use with_algorithm;

impl Built {
    /// Adds to a refusal that fewer fake ids would make the check smaller, where that is so.
    fn advise(&self, error: Error) -> Error {
        match (error, &self.form) {
            (Error::Limit(Limit::TooLarge(cause)), Form::Rules(instance))
                if instance.has_many_fake_ids() =>
            {
                let advice =
                    "`-p fake_ids=1` is smaller, and leaves out some orders of the fake ids";
                Limit::TooLarge(format!("{cause}; {advice}")).into()
            }
            (error, _) => error,
        }
    }
}

/// A problem's algorithm, compiled once for any number of networks.
pub(crate) struct Builder<'a> {
    pub problem: &'a Problem,
    recipe: Recipe,
}

enum Recipe {
    Rules(Box<Program>),
    Native(Native),
}

impl Problem {
    pub(crate) fn builder(&self) -> Result<Builder<'_>, Error> {
        let recipe = match self.source.native {
            Some(native) => Recipe::Native(native),
            None => Recipe::Rules(self.program()?.into()),
        };
        Ok(Builder { problem: self, recipe })
    }

    pub(crate) fn build(&self) -> Result<Built, Error> {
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
            Recipe::Native(native) => return native.on(network, self.problem),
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
        let (network, too_large) =
            (graph.network()?, |cause: String| Err(Limit::TooLarge(cause).into()));
        for room in ROOMS {
            let (built, is_last) =
                (self.with_room(&network, room)?, room == ROOMS[ROOMS.len() - 1]);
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
        let (mut checker, may_grow) =
            (Checker::new(algorithm, daemon), algorithm.is_truncated() && !is_last);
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
