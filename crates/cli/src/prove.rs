use std::path::PathBuf;

use clap::Args;
use restab_html::Page;
use restab_problem::{Certificate, Error, Problem, Proof, Source, text};

use crate::{
    arguments::{Choices, Lemma},
    console::{Console, notice, save, warn},
    exit::Status,
    page::Html,
};

#[derive(Args)]
pub(super) struct Prove {
    /// A built-in name or a .stab file
    #[arg(required_unless_present = "verify")]
    algorithm: Option<String>,

    /// The sizes, as in ring:3.., ring:3..+2 or path:2.. [default: all of the algorithm's shape, or ring:3..]
    #[arg(long, short)]
    graph: Option<String>,

    #[command(flatten)]
    choices: Choices,

    #[command(flatten)]
    lemma: Lemma,

    /// Save the proof of the verdicts that hold, for `--verify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,

    /// Save the counterexamples of the smallest failing size, for `replay`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,

    /// Seek no proof, and check the one in this certificate
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["algorithm", "graph", "Choices", "Lemma", "certificate", "witness"])]
    verify: Option<PathBuf>,

    #[command(flatten)]
    html: Html,
}

impl Prove {
    pub fn run(&self, console: &Console) -> Result<Status, Error> {
        let (problem, proof) = self.answer(console)?;
        console.print(&proof, text::proof)?;
        warn(&proof.cautions());
        if let Some(path) = &self.certificate {
            proof.save_certificate(path)?.iter().for_each(|text| notice(text));
        }
        match (&self.witness, proof.saved(&problem)) {
            (Some(path), Some(saved)) => save(path, saved.to_json().as_bytes())?,
            (Some(path), None) => {
                notice(&format!("no verdict is refuted, so {} is not written", path.display()))
            }
            (None, _) => {}
        }
        self.html.save(console, None, |watch| Page::proof(&problem, &proof, watch))?;
        Ok(proof.holds().map_or(Status::Limit, Status::of))
    }

    fn answer(&self, console: &Console) -> Result<(Problem, Proof), Error> {
        if let Some(path) = &self.verify {
            return console.watched(|watch| {
                let certificate = Certificate::open(path)?;
                console.prepare([&self.html.path])?;
                Ok((certificate.problem.clone(), certificate.verify(watch)?))
            });
        }
        let source = Source::find(self.algorithm.as_deref().unwrap_or_default())?;
        let graph =
            self.graph.as_ref().map_or_else(|| source.all_sizes(), |name| Ok(name.into()))?;
        let problem = self.choices.problem(source, graph).with_scope(self.lemma.scope());
        console.prepare([&self.certificate, &self.witness, &self.html.path])?;
        let proof = console.watched(|watch| problem.prove(watch))?;
        Ok((problem, proof))
    }
}
