//! Looks for an argument, or else for what stands in its way.

mod echelon;
mod weights;
mod word;

use restab_core::{Failure, Limit, Predicate, Property, Watch};
pub use word::Word;

use crate::{
    Argument, Claim, Error, Theory,
    kernel::{Approach, Duty, Lemma, Loading, Loops, Pattern, Ranking, Side, Trap, Weights, all},
};

/// Of the tiles for a loop, in the order in which they are tried.
const WIDTHS: [usize; 3] = [2, 3, 4];

/// The most rows of a linear program. Past this, one takes minutes.
const EFFORT: usize = 20_000;

pub struct Search<'a> {
    theory: &'a Theory,
    watch: &'a Watch,
    argument: Argument,
    /// No run leaves it.
    within: Predicate,
    least: usize,
    effort: usize,
}

/// Why a claim has no argument.
#[derive(Debug, Clone)]
pub struct Obstacle {
    pub reason: String,
    /// A shortest example of what could not be ruled out.
    pub example: Option<Word>,
    /// A run from an initial configuration that seems to show a failure.
    pub breach: Option<(Word, Failure)>,
}

/// A limit of size is an obstacle. Only a stop is an error.
fn bounded<T>(result: Result<Result<T, Obstacle>, Error>) -> Result<Result<T, Obstacle>, Limit> {
    match result {
        Err(Error::Limit(limit @ (Limit::Stopped | Limit::TimedOut(_)))) => Err(limit),
        Err(error) => Ok(Err(Obstacle { reason: error.to_string(), example: None, breach: None })),
        Ok(result) => Ok(result),
    }
}

impl<'a> Search<'a> {
    /// Finds the most candidates that together are an invariant.
    pub fn new(theory: &'a Theory, watch: &'a Watch) -> Result<Self, Limit> {
        let candidates = theory.candidates();
        let mut search = Self {
            theory,
            watch,
            argument: Argument::default(),
            within: Predicate::TRUE,
            least: theory.cells.least(),
            effort: EFFORT,
        };
        let mut kept = Vec::from_iter(
            (0..candidates.len()).filter(|&at| !candidates[..at].contains(&candidates[at])),
        );
        while search.argument.invariant != kept {
            search.within = theory.invariant(&kept).expect("these are candidates");
            search.argument.invariant = std::mem::take(&mut kept);
            for number in search.argument.invariant.clone() {
                let [start, step] = theory.escapes(&search.within, candidates[number]);
                let mut is_kept =
                    |pattern| Ok::<_, Limit>(bounded(search.never(pattern, ""))?.is_ok());
                kept.extend((is_kept(&start)? && is_kept(&step)?).then_some(number));
            }
        }
        Ok(search)
    }

    /// Tries no linear program with more rows than this.
    pub fn with_effort(self, effort: usize) -> Self {
        Self { effort, ..self }
    }

    /// False if no size that an argument covers has an initial configuration.
    pub fn may_start(&mut self) -> Result<bool, Limit> {
        let starts = Pattern::configurations(self.theory.specification.initial.clone());
        Ok(bounded(self.never(&starts, ""))?.is_err())
    }

    /// Adds a claim to the argument, if it can be shown.
    pub fn attempt(&mut self, claim: Claim) -> Result<Result<(), Obstacle>, Limit> {
        let shown = bounded(self.show(claim))?;
        self.argument.claims.extend(shown.is_ok().then_some(claim));
        Ok(shown)
    }

    /// Adds a bound on the steps to the argument, if one sum of weights gives it.
    pub fn rank(&mut self) -> Result<(), Limit> {
        let width = self.widths().last().map_or(0, |widest| widest - 1);
        let attempt = |slopes| {
            let mut steps = self.theory.loops(
                &self.within,
                Approach::plain(Trap::Wandering, width),
                false,
                self.watch,
            )?;
            let Some(weights) = weights::find(&steps, slopes, self.effort, self.watch)? else {
                return Ok(None);
            };
            steps.strike_by_flow(&weights)?;
            steps.tiles.strike_in_space(self.watch)?;
            Ok::<_, Error>(steps.are_ruled_out().then_some(Ranking { width, weights }))
        };
        let found = [false, true].into_iter().find_map(|slopes| attempt(slopes).transpose());
        self.argument.ranking = found.and_then(Result::ok);
        self.watch.check()
    }

    /// The argument leaves out the sizes below this one.
    pub fn least(&self) -> usize {
        self.least
    }

    pub fn argument(self) -> Argument {
        self.argument
    }

    fn show(&mut self, claim: Claim) -> Result<Result<(), Obstacle>, Error> {
        let theory = self.theory;
        let unsupported = || Error::Unsupported("it is only checked size by size".into());
        let duties = theory.duties(claim, &self.within).ok_or_else(unsupported)?;
        for pattern in Vec::from_iter(theory.faults(&self.within)) {
            if let Err(obstacle) = self.never(
                &pattern,
                "a configuration in which a rule or a predicate ends in an error",
            )? {
                return Ok(Err(obstacle));
            }
        }
        for duty in &duties {
            let shown = match duty {
                Duty::Never(pattern, failure) => self.never(pattern, describe(failure.as_ref()))?,
                Duty::NoLoop(trap) => self.no_loop(*trap)?,
            };
            if let Err(obstacle) = shown {
                return Ok(Err(Obstacle { breach: self.breach(claim)?, ..obstacle }));
            }
        }
        Ok(Ok(()))
    }

    fn never(&mut self, pattern: &Pattern, what: &str) -> Result<Result<(), Obstacle>, Error> {
        let words = self.theory.words(pattern, self.watch)?;
        self.least = self.least.max(words.least());
        Ok(match Word::shortest(&words, self.watch)? {
            None => Ok(()),
            example => Err(Obstacle {
                reason: format!("it could not rule out {what}"),
                example,
                breach: None,
            }),
        })
    }

    /// The smallest start that breaks a claim at once, or by its first step.
    fn breach(&mut self, claim: Claim) -> Result<Option<(Word, Failure)>, Error> {
        let specification = &self.theory.specification;
        let mut duties = self.theory.duties(claim, &specification.initial).unwrap_or_default();
        for invariant in
            specification.invariants.iter().filter(|_| claim == Claim::Verdict(Property::Invariant))
        {
            let [_, step] = self.theory.escapes(
                &all([&specification.initial, &invariant.predicate]),
                &invariant.predicate,
            );
            duties.push(Duty::Never(
                step,
                Some(Failure::Invariant { invariant: invariant.label.clone() }),
            ));
        }
        let mut found = Vec::new();
        for duty in duties {
            if let Duty::Never(pattern, Some(failure)) = duty
                && let Err(Obstacle { example: Some(word), .. }) =
                    bounded(self.never(&pattern, ""))?
            {
                found.push((word, failure));
            }
        }
        Ok(found.into_iter().min_by_key(|breach| breach.0.nodes()))
    }

    fn no_loop(&mut self, trap: Trap) -> Result<Result<(), Obstacle>, Error> {
        if self.argument.lemmas.iter().any(|lemma| lemma.approach.trap.covers(trap)) {
            return Ok(Ok(()));
        }
        let mut example = None;
        for approach in self.approaches(trap) {
            match self.lemma(approach) {
                Ok(Ok(lemma)) => {
                    self.argument.lemmas.push(lemma);
                    return Ok(Ok(()));
                }
                Ok(Err(left)) if approach.loading.is_none() => {
                    example = Word::shortest(&left.tiles, self.watch)?
                }
                Ok(Err(_)) => {}
                Err(Error::Limit(Limit::TooLarge(_))) if example.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        let what = match trap {
            Trap::Wandering | Trap::Divergence => "outside the target".to_owned(),
            Trap::Starvation => "in which a process is never critical".to_owned(),
            Trap::Neglect(set) => format!(
                "in which a process never fires `{}`",
                self.theory.specification.recurs[set].label
            ),
        };
        Ok(Err(Obstacle {
            reason: format!("it could not rule out a loop {what}"),
            example,
            breach: None,
        }))
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        let choices = &self.theory.cells.choices;
        WIDTHS.into_iter().filter(|&width| width > choices.left + choices.right)
    }

    /// The cheapest first.
    fn approaches(&self, trap: Trap) -> Vec<Approach> {
        let cells = &self.theory.cells;
        let loadings =
            Loading::ALL.into_iter().filter(|_| cells.has_coins() && trap != Trap::Wandering);
        let sides = [(Side::Right, cells.choices.left), (Side::Left, cells.choices.right)];
        let may_travel = trap == Trap::Divergence && self.theory.may_turn();
        let sides =
            sides.into_iter().filter(|side| may_travel && side.1 > 0).map(|side| Some(side.0));
        let mut approaches = Vec::new();
        for plain in self.widths().map(|width| Approach::plain(trap, width)) {
            approaches.push(plain);
            // A tile of a turning ring has a letter more, so those come with the next width.
            for travel in [None].into_iter().chain(sides.clone().filter(|_| plain.width < 4)) {
                approaches.extend(loadings.clone().map(|loading| Approach {
                    loading: Some(loading),
                    travel,
                    ..plain
                }));
            }
        }
        approaches
    }

    /// Or else the tiles that are left.
    fn lemma(&mut self, approach: Approach) -> Result<Result<Lemma, Loops<'a>>, Error> {
        let mut strikes = vec![Vec::new(); approach.cases().len()];
        let mut least = self.least;
        for (&walls, strikes) in approach.cases().iter().zip(&mut strikes) {
            let mut loops = self.theory.loops(&self.within, approach, walls, self.watch)?;
            loops.settle(self.watch)?;
            while !loops.are_ruled_out() {
                let Some(weights) = self.strike(&mut loops)? else { return Ok(Err(loops)) };
                strikes.push(weights);
                loops.settle(self.watch)?;
            }
            least = least.max(loops.tiles.least());
        }
        self.least = least;
        Ok(Ok(Lemma { approach, strikes }))
    }

    fn strike(&self, loops: &mut Loops) -> Result<Option<Weights>, Limit> {
        let before = loops.tiles.tiles.len();
        for slopes in [false, true] {
            if let Some(weights) = weights::find(loops, slopes, self.effort, self.watch)?
                && loops.strike_by_flow(&weights).is_ok()
                && loops.tiles.tiles.len() < before
            {
                return Ok(Some(weights));
            }
        }
        Ok(None)
    }
}

fn describe(failure: Option<&Failure>) -> &'static str {
    match failure {
        None => "a step that leaves the predicate of the stable target",
        Some(Failure::Deadlock) => "a stuck configuration outside the target",
        Some(Failure::Closure) => "a step that leaves the target",
        Some(Failure::Exclusion) => "two critical processes in the target",
        Some(Failure::Recurrence { .. } | Failure::Starvation { .. }) => {
            "a stuck configuration in the target"
        }
        Some(_) => "a configuration that breaks it",
    }
}
