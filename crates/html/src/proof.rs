//! The page of a proof for all sizes.

use restab_core::Watch;
use restab_problem::{Error, Problem, Proof, text};

use crate::{
    Page,
    check::warn,
    markup::{Markup, Outcome},
    runs::Stage,
};

impl Page {
    /// The verdicts of [`Problem::prove`], with each counterexample and each pattern that is left open.
    pub fn proof(problem: &Problem, proof: &Proof, watch: &Watch) -> Result<Self, Error> {
        let mut body = Markup::new(proof.holds().map_or(Outcome::Open, Outcome::of));
        body.blocks(text::proof::verdicts(proof));
        warn(&mut body, &proof.cautions());
        for (graph, found) in proof.failing.iter().zip(&proof.counterexamples) {
            let stage = Stage::new(&problem.clone().with_graph(graph.clone()), watch)?;
            stage.counterexamples(&mut body, std::slice::from_ref(found))?;
        }
        if !proof.doubts.is_empty() {
            body.section("What is left open");
            body.blocks(proof.doubts.iter().flat_map(text::proof::doubt));
        }
        Ok(Self::new(body, [problem.source.clone()]))
    }
}
