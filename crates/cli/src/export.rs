use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, builder::PossibleValuesParser};
use restab_core::Cost;
use restab_graph::Format;
use restab_problem::Error;
use serde_json::json;

use crate::{
    arguments::{Lemma, Subject},
    console::{Console, save},
};

#[derive(Args)]
#[command(mut_arg("format", with_languages))]
pub(super) struct Export {
    #[command(flatten)]
    subject: Subject,

    #[command(flatten)]
    lemma: Lemma,

    /// What the property counts: steps, moves or rounds
    #[arg(long, default_value_t)]
    cost: Cost,

    /// Write the model to this file, and the property beside it with the extension .props
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// `--format` names the language of the model as well as the format of the network's file.
fn with_languages(format: Arg) -> Arg {
    let names = ["prism"].into_iter().chain(Format::ALL.map(Format::name));
    format.action(ArgAction::Append).value_parser(PossibleValuesParser::new(names)).help(
        "The language of the model, which is prism, or the format of the network's file. \
         Give it twice for both",
    )
}

impl Export {
    pub fn run(&self, console: &Console) -> Result<(), Error> {
        let problem = self.subject.problem()?.with_scope(self.lemma.scope());
        let instance = problem.instance()?;
        let prism = instance.prism(problem.daemon.unwrap_or(instance.daemon()), self.cost)?;
        match &self.out {
            Some(path) if path.extension().is_some_and(|extension| extension == "props") => Err(
                Error::Input("--out names the model; a .props file is written beside it".into()),
            ),
            Some(path) => {
                let property = path.with_extension("props");
                console.prepare([&self.out, &Some(property.clone())])?;
                save(path, prism.model.as_bytes())?;
                save(&property, format!("{}\n", prism.property).as_bytes())
            }
            None => console
                .print(&json!({"model": prism.model, "property": prism.property}), |_| {
                    format!("{}\n// The property: {}\n", prism.model, prism.property)
                }),
        }
    }
}
