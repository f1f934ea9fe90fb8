//! Looks for an argument, or else for what stands in its way.

mod echelon;
mod effort;
mod lemma;
mod weights;
mod word;

use std::cell::Cell;

use restab_core::{Failure, Limit, Predicate, Property, Watch};
pub use word::Word;

use self::effort::Effort;
use crate::{
    Argument, Claim, Error, Theory,
    kernel::{Duty, Language, Pattern, Trap, all},
};

pub struct Search<'a> {
    theory: Theory,
    watch: &'a Watch,
    argument: Argument,
    /// No run leaves it.
    within: Predicate,
    least: Cell<usize>,
    /// Of the usual effort, for each trap.
    share: f64,
    effort: Effort,
    /// The traps that have no lemma, each with the share that was spent on it.
    open: Vec<(Trap, f64, Obstacle)>,
}

/// Why a claim has no argument.
#[derive(Debug, Clone)]
pub struct Obstacle {
    pub reason: String,
    /// A shortest example of what could not be ruled out.
    pub example: Option<Word>,
    /// A run from an initial configuration that seems to show a failure.
    pub breach: Option<(Word, Failure)>,
    /// Whether more effort might overcome it.
    pub is_hard: bool,
}

/// A limit of size is an obstacle. Only a stop is an error.
fn bounded<T>(result: Result<Result<T, Obstacle>, Error>) -> Result<Result<T, Obstacle>, Limit> {
    match result {
        Err(Error::Limit(limit @ (Limit::Stopped | Limit::TimedOut(_)))) => Err(limit),
        Err(error) => Ok(Err(Obstacle {
            reason: error.to_string(),
            example: None,
            breach: None,
            is_hard: false,
        })),
        Ok(result) => Ok(result),
    }
}

impl<'a> Search<'a> {
    /// Finds the most candidates that together are an invariant, and then what the starts can come to.
    pub fn new(theory: &Theory, watch: &'a Watch) -> Result<Self, Limit> {
        let candidates = theory.candidates();
        let mut search = Self {
            theory: theory.clone(),
            watch,
            argument: Argument::default(),
            within: Predicate::TRUE,
            least: theory.cells.least().into(),
            share: 1.0,
            effort: Effort::new(1.0),
            open: Vec::new(),
        };
        let mut kept = Vec::from_iter(
            (0..candidates.len()).filter(|&at| !candidates[..at].contains(&candidates[at])),
        );
        while search.argument.invariant != kept {
            search.within = theory.invariant(&kept).expect("these are candidates");
            search.argument.invariant = std::mem::take(&mut kept);
            for number in search.argument.invariant.clone() {
                let [start, step] = theory.escapes(&search.within, candidates[number]);
                let is_kept = |pattern| Ok::<_, Limit>(bounded(search.never(pattern, ""))?.is_ok());
                kept.extend((is_kept(&start)? && is_kept(&step)?).then_some(number));
            }
        }
        if theory.specification.initial != Predicate::TRUE {
            // Without it, the invariant is only weaker.
            _ = bounded(search.reach().map(Ok))?;
        }
        Ok(search)
    }

    fn reach(&mut self) -> Result<(), Error> {
        let Some(width) = self.widths().next() else { return Ok(()) };
        let starts = Pattern::configurations(self.theory.specification.initial.clone());
        let mut language = Language::empty(width);
        language.extend(&self.theory.words(&starts, width, self.watch)?);
        let language = self.closure(language)?;
        let within = all([&self.within, &self.theory.adopt(&language)?]);
        if !self.any(&self.theory.escapes(&within, &within))? {
            self.within = within;
            self.argument.reachable = Some(language);
        }
        Ok(())
    }

    /// Gives up on a loop after this share of the usual work.
    pub fn set_effort(&mut self, share: f64) {
        self.share = share;
    }

    /// Adds a claim to the argument, if it can be shown.
    pub fn attempt(&mut self, claim: Claim) -> Result<Result<(), Obstacle>, Limit> {
        let shown = bounded(self.show(claim))?;
        self.argument.claims.extend(shown.is_ok().then_some(claim));
        Ok(shown)
    }

    /// The argument leaves out the sizes below this one.
    pub fn least(&self) -> usize {
        self.least.get()
    }

    pub fn argument(self) -> Argument {
        self.argument
    }

    fn show(&mut self, claim: Claim) -> Result<Result<(), Obstacle>, Error> {
        let unsupported = || Error::Unsupported("it is only checked size by size".into());
        let duties = self.theory.duties(claim, &self.within).ok_or_else(unsupported)?;
        for pattern in self.theory.faults(&self.within) {
            if let Err(obstacle) = self.never(
                &pattern,
                "a configuration in which a rule or a predicate ends in an error",
            )? {
                return Ok(Err(obstacle));
            }
        }
        for duty in &duties {
            let shown = match duty {
                Duty::Never(pattern, failure) => self.never(pattern, describe(failure))?,
                Duty::NoLoop(trap) => self.no_loop(*trap)?,
            };
            if let Err(obstacle) = shown {
                return Ok(Err(Obstacle { breach: self.breach(claim)?, ..obstacle }));
            }
        }
        Ok(Ok(()))
    }

    fn never(&self, pattern: &Pattern, what: &str) -> Result<Result<(), Obstacle>, Error> {
        let words = self.theory.words(pattern, 1, self.watch)?;
        self.least.set(self.least.get().max(words.least()));
        Ok(match Word::shortest(&words, self.watch)? {
            None => Ok(()),
            example => Err(Obstacle {
                reason: format!("it could not rule out {what}"),
                example,
                breach: None,
                is_hard: false,
            }),
        })
    }

    /// Whether one of the patterns has a word.
    fn any(&self, patterns: &[Pattern]) -> Result<bool, Error> {
        patterns.iter().try_fold(false, |found, it| Ok(found || self.never(it, "")?.is_err()))
    }

    /// The smallest start that breaks a claim at once, or by its first step.
    fn breach(&self, claim: Claim) -> Result<Option<(Word, Failure)>, Error> {
        let specification = &self.theory.specification;
        let mut duties = self.theory.duties(claim, &specification.initial).unwrap_or_default();
        for invariant in
            specification.invariants.iter().filter(|_| claim == Claim::Verdict(Property::Invariant))
        {
            let [_, step] = self.theory.escapes(
                &all([&specification.initial, &invariant.predicate]),
                &invariant.predicate,
            );
            duties
                .push(Duty::Never(step, Failure::Invariant { invariant: invariant.label.clone() }));
        }
        let mut found = Vec::new();
        for duty in duties {
            if let Duty::Never(pattern, failure) = duty
                && let Err(Obstacle { example: Some(word), .. }) =
                    bounded(self.never(&pattern, ""))?
            {
                found.push((word, failure));
            }
        }
        Ok(found.into_iter().min_by_key(|breach| breach.0.nodes()))
    }

    /// The least language that has this one, and that no step of a run leaves.
    fn closure(&mut self, mut language: Language) -> Result<Language, Error> {
        loop {
            let inside = all([&self.within, &self.theory.adopt(&language)?]);
            let [_, steps] = self.theory.escapes(&inside, &Predicate::Any(Vec::new()));
            let before = language.views.len();
            language.extend(&self.theory.words(&steps, language.width.into(), self.watch)?);
            if language.views.len() == before {
                return Ok(language);
            }
        }
    }
}

fn describe(failure: &Failure) -> &'static str {
    match failure {
        Failure::Deadlock => "a stuck configuration outside the target",
        Failure::Closure => "a step that leaves the target",
        Failure::Exclusion => "two critical processes in the target",
        Failure::Recurrence { .. } | Failure::Starvation { .. } => {
            "a stuck configuration in the target"
        }
        _ => "a configuration that breaks it",
    }
}
