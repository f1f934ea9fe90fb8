//! `--html`, for every command that has it.

use std::path::PathBuf;

use clap::Args;
use restab_core::Watch;
use restab_html::Page;
use restab_problem::Error;

use crate::console::{Console, save};

#[derive(Args)]
pub(super) struct Html {
    /// Also write the result as one web page, with figures, that works offline
    #[arg(id = "html", long = "html", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl Html {
    pub fn is_wanted(&self) -> bool {
        self.path.is_some()
    }

    /// Makes the page only if it is wanted. A seed that was drawn afresh joins the command.
    pub fn save(
        &self,
        console: &Console,
        fresh_seed: Option<u64>,
        page: impl FnOnce(&Watch) -> Result<Page, Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut words = vec!["restab".to_owned()];
        words.extend(console.words.iter().skip(1).map(|word| word.to_string_lossy().into_owned()));
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let seed = fresh_seed.into_iter().flat_map(|seed| ["--seed".to_owned(), seed.to_string()]);
        words.splice(end..end, seed);
        let page = console.watched(page)?.with_command(shell_words::join(words));
        save(path, page.to_html().as_bytes())
    }
}
