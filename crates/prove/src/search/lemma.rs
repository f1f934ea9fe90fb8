//! Looks for the lemma that rules out the loops of a trap.

use restab_core::{Limit, Predicate};

use super::{Effort, Obstacle, Search, Word, weights};
use crate::{
    Error,
    kernel::{Approach, Language, Lemma, Loading, Loops, Ranking, Side, Trap, Weights},
};

/// Of the tiles, in the order in which they are tried.
const WIDTHS: [usize; 3] = [2, 3, 4];

impl Search<'_> {
    pub(super) fn no_loop(&mut self, trap: Trap) -> Result<Result<(), Obstacle>, Error> {
        if self.argument.lemmas.iter().any(|lemma| lemma.approach.trap.covers(trap)) {
            return Ok(Ok(()));
        }
        // Without chance, to wander is to diverge. With it, to be certain matters less.
        let has_chance = self.theory.cells.has_coins() || self.theory.daemon.is_random();
        let trap = if trap == Trap::Divergence && !has_chance { Trap::Wandering } else { trap };
        let share =
            if trap == Trap::Wandering && has_chance { self.share / 10.0 } else { self.share };
        if let Some(known) = self.open.iter().find(|it| (it.0, it.1) == (trap, share)) {
            return Ok(Err(known.2.clone()));
        }
        let mut example = None;
        self.effort = Effort::new(share);
        for approach in self.approaches(trap) {
            if self.effort.is_spent() {
                break;
            }
            match self.lemma(approach) {
                Ok(Ok(lemma)) => {
                    self.argument.lemmas.push(lemma);
                    return Ok(Ok(()));
                }
                Ok(Err(word)) => example = word.or(example),
                Err(Error::Limit(Limit::TooLarge(_))) => break,
                Err(error) => return Err(error),
            }
        }
        let what = match trap {
            _ if self.needs_haven(trap)? => {
                "that can leave the predicate of the stable target".to_owned()
            }
            Trap::Wandering | Trap::Divergence => "outside the target".to_owned(),
            Trap::Starvation => "in which a process is never critical".to_owned(),
            Trap::Neglect(set) => format!(
                "in which a process never fires `{}`",
                self.theory.specification.recurs[set].label
            ),
        };
        let reason = format!("it could not rule out a loop {what}");
        let obstacle =
            Obstacle { reason, example, breach: None, is_hard: self.effort.fell_short() };
        self.open.push((trap, share, obstacle.clone()));
        Ok(Err(obstacle))
    }

    /// Adds a bound on the steps to the argument, if one sum of weights gives it.
    pub fn rank(&mut self) -> Result<(), Limit> {
        let width = self.widths().last().map_or(0, |widest| widest - 1);
        let approach = Approach::plain(Trap::Wandering, width);
        // The verdicts do not need it, so it should not keep them waiting.
        self.effort = Effort::new(0.25);
        let attempt = |slopes| {
            let target = &self.theory.specification.target;
            let mut steps = self.theory.loops(&self.within, target, approach, false, self.watch)?;
            self.afford(&steps)?;
            steps.tiles.strike_in_space(self.watch)?;
            let detail = weights::Detail { context: true, slopes };
            let Some(weights) = weights::find(&steps, detail, &self.effort, self.watch)? else {
                return Ok(None);
            };
            steps.strike_by_flow(&weights)?;
            steps.tiles.strike_in_space(self.watch)?;
            Ok::<_, Error>(steps.are_ruled_out().then_some(Ranking { width, weights }))
        };
        if matches!(self.needs_haven(Trap::Wandering), Ok(false)) {
            let found = [false, true].into_iter().find_map(|slopes| attempt(slopes).transpose());
            self.argument.ranking = found.and_then(Result::ok);
        }
        self.watch.check()
    }

    pub(super) fn widths(&self) -> impl Iterator<Item = usize> {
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
            if trap == Trap::Divergence && self.theory.daemon.is_random() {
                let steered = |loading| Approach { loading: Some(loading), steers: true, ..plain };
                approaches.extend([Loading::First, Loading::Last, Loading::Calming].map(steered));
            }
            // A tile of a turning ring has one letter more than its width.
            for travel in [None].into_iter().chain(sides.clone().filter(|_| plain.width < 4)) {
                let loadings =
                    loadings.clone().filter(|&it| travel.is_none() || it != Loading::Calming);
                approaches.extend(loadings.map(|loading| Approach {
                    loading: Some(loading),
                    travel,
                    ..plain
                }));
            }
        }
        approaches
    }

    /// Whether the trap is outside a stable target, and steps may leave the predicate of that.
    fn needs_haven(&self, trap: Trap) -> Result<bool, Error> {
        let target = &self.theory.specification.target;
        self.any(&self.theory.leaks(trap, &self.within, target))
    }

    /// Or else an example of what is left, if that is a step of the algorithm as it is.
    fn lemma(&mut self, approach: Approach) -> Result<Result<Lemma, Option<Word>>, Error> {
        let mut target = self.theory.specification.target.clone();
        let mut haven = None;
        if self.needs_haven(approach.trap)? {
            let language = self.haven(approach)?;
            target = self.theory.adopt(&language)?;
            haven = Some(language);
            for leak in self.theory.leaks(approach.trap, &self.within, &target) {
                if let Err(obstacle) = self.never(&leak, "")? {
                    return Ok(Err(obstacle.example));
                }
            }
        }
        let mut strikes = Vec::new();
        let mut least = 0;
        for &walls in approach.cases() {
            let mut loops =
                self.theory.loops(&self.within, &target, approach, walls, self.watch)?;
            strikes.push(self.strike_out(&mut loops)?);
            if !loops.are_ruled_out() {
                let example =
                    approach.loading.is_none().then(|| Word::shortest(&loops.tiles, self.watch));
                return Ok(Err(example.transpose()?.flatten()));
            }
            least = least.max(loops.tiles.least());
        }
        self.least.set(self.least.get().max(least));
        Ok(Ok(Lemma { approach, haven, strikes }))
    }

    /// All that a run can come to from the loops that no strike removes.
    fn haven(&mut self, approach: Approach) -> Result<Language, Error> {
        let mut language = Language::empty(approach.width);
        for &walls in approach.cases() {
            let mut loops = self.theory.loops(
                &self.within,
                &Predicate::Any(Vec::new()),
                approach,
                walls,
                self.watch,
            )?;
            self.strike_out(&mut loops)?;
            language.extend(&loops.tiles);
        }
        self.closure(language)
    }

    fn afford(&self, loops: &Loops) -> Result<(), Limit> {
        self.effort.spend(Effort::TILE * loops.tiles.tiles.len());
        let too_much = || Limit::TooLarge("its tiles are too many to strike out".into());
        self.effort.grants(loops.tiles.work()).then_some(()).ok_or_else(too_much)
    }

    /// Strikes all that it can, and gives the weights that it took.
    fn strike_out(&self, loops: &mut Loops) -> Result<Vec<Weights>, Limit> {
        self.afford(loops)?;
        let mut strikes = Vec::new();
        'settled: loop {
            loops.settle(self.watch)?;
            let before = loops.tiles.tiles.len();
            for detail in weights::Detail::all() {
                if let Some(weights) = weights::find(loops, detail, &self.effort, self.watch)?
                    && loops.strike_by_flow(&weights).is_ok()
                    && loops.tiles.tiles.len() < before
                {
                    strikes.push(weights);
                    continue 'settled;
                }
            }
            return Ok(strikes);
        }
    }
}
