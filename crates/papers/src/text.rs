use restab_problem::text::{BAD, GOOD, STRONG, styled, table};

use crate::{Claim, Paper, Verdict};

pub fn verdict(verdict: Verdict) -> String {
    match verdict {
        Verdict::Holds => styled(GOOD, "holds"),
        Verdict::Fails => styled(BAD, "fails"),
        Verdict::Supported => "supported, but not proved".to_owned(),
        Verdict::Doubtful => "doubtful, but not refuted".to_owned(),
    }
}

pub fn claims(paper: Paper, claims: &[Claim]) -> String {
    let mut rows = Vec::new();
    for Claim { claim, says, computed, sizes, verdict } in claims {
        let verdict = self::verdict(*verdict);
        let parts = [
            (&**claim, "claim", says),
            ("", "computed", computed),
            ("", "sizes", sizes),
            ("", "verdict", &verdict),
        ];
        rows.extend(
            parts.map(|(name, part, text)| vec![name.to_owned(), part.to_owned(), text.clone()]),
        );
        rows.push(Vec::new());
    }
    format!("{}\n\n{}", styled(STRONG, paper.title()), table(&rows))
}
