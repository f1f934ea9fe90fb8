//! The page of the papers' claims.

use super::{
    Page,
    markup::{Markup, Outcome},
};
use crate::{
    papers::{Claim, Paper, Verdict},
    text::{self, Block, counted},
};

impl Page {
    /// Each paper with what [`Paper::reproduce`] gave.
    pub fn claims(papers: &[(Paper, Vec<Claim>)]) -> Self {
        let all = || papers.iter().flat_map(|paper| &paper.1);
        let count = |verdict| all().filter(|claim| claim.verdict == verdict).count();
        let mut body = Markup::new(Outcome::Plain);
        body.blocks([Block::Headline(format!(
            "Of {} computed anew, {} held and {} failed.",
            counted(all().count() as u64, "claim"),
            count(Verdict::Holds),
            count(Verdict::Fails),
        ))]);
        body.paragraph(&format!(
            "A verdict is for the sizes covered. Those cannot settle an order of growth: they support {} of such claims, and put {} in doubt.",
            count(Verdict::Supported),
            count(Verdict::Doubtful),
        ));
        for (paper, claims) in papers {
            body.section(paper.title());
            let row = |Claim { claim, says, computed, sizes, verdict }: &Claim| {
                let verdict = text::claims::verdict(*verdict);
                [claim, &verdict, says, computed, sizes].map(String::clone).into()
            };
            let headings = ["claim", "verdict", "the paper says", "computed", "sizes"];
            body.table(
                "claims",
                &headings.map(str::to_owned),
                &Vec::from_iter(claims.iter().map(row)),
            );
        }
        let names = papers.iter().flat_map(|paper| algorithms(paper.0));
        Self::new(body, names.filter_map(|name| crate::Source::find(name).ok()))
    }
}

/// The built-in algorithms that a paper presents.
fn algorithms(paper: Paper) -> &'static [&'static str] {
    match paper {
        Paper::Dining => &["dining", "dining-original"],
        Paper::TokenRing => &["token-mutex-weak", "token-mutex-sync", "token-mutex"],
        Paper::Anonymous => &["universal-mutex"],
    }
}
