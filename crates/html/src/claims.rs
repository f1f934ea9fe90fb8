//! The page of the papers' claims.

use restab_papers::{Claim, Paper, Verdict};
use restab_problem::{
    Source,
    text::{Block, counted},
};

use crate::{
    Page,
    markup::{Markup, Outcome},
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
        body.paragraph("A verdict is for the sizes covered.");
        let [supported, doubtful] = [Verdict::Supported, Verdict::Doubtful].map(count);
        if supported + doubtful > 0 {
            body.paragraph(&format!(
                "The others are orders of growth, which no sizes can settle: {supported} supported, and {doubtful} doubtful."
            ));
        }
        for (paper, claims) in papers {
            body.section(paper.title());
            let row = |Claim { claim, says, computed, sizes, verdict, .. }: &Claim| {
                let verdict = restab_papers::text::verdict(*verdict);
                [claim, &verdict, says, computed, sizes].map(String::clone).into()
            };
            let headings = ["claim", "verdict", "the paper says", "computed", "sizes"];
            body.table(
                "claims",
                &headings.map(str::to_owned),
                &Vec::from_iter(claims.iter().map(row)),
            );
        }
        let names = papers.iter().flat_map(|paper| paper.0.algorithms());
        Self::new(body, names.filter_map(|name| Source::find(name).ok()))
    }
}
