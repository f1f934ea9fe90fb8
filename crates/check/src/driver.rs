//! The stages of a check, from a model to a report.

use restab_core::{Daemon, Failure, Limit, Specification, Target};

use crate::{
    Best, ClaimVerdict, Cost, Error, Interval, Options, Report, Use, Warning,
    analysis::{
        boundedness::boundedness, claims, ensures, exclusion::Critical, horizon::local_convergence,
        potential, recurrence, service::Service, vacuity,
    },
    budget::Budget,
    counterexample::Lifter,
    descent::{self, Descent},
    explicit::{self, expectation::expected},
    factored,
    model::Model,
    plan::{Engine, Plan, with_size},
    shapes::Shapes,
    solve::{Question, Solution},
    space::{Code, Estimate, Index, Memory, Semantics, Serializing, Space, Starts, uncountable},
    symmetry::{self, Group},
    tables::Tables,
};

pub(crate) fn run(
    model: &Model,
    daemon: Daemon,
    options: &Options,
    budget: &Budget,
) -> Result<Report, Error> {
    let specification = model.specification;
    if options.mean_service {
        let refuse =
            |cause: &str| Err(Error::Options(format!("the mean service time needs {cause}")));
        if specification.critical.is_none() || specification.kind == Target::Goal {
            return refuse("`critical` and a `legitimate` target");
        } else if daemon != Daemon::Synchronous && !daemon.is_random() {
            return refuse("the synchronous daemon or a random one");
        }
    }
    if specification.stable && matches!(daemon, Daemon::Bounded(1..)) {
        let cause = format!(
            "what is stable under the {daemon} daemon depends on the past, so it is no set of configurations"
        );
        return Err(Error::Options(cause));
    }
    if specification.recurs.len() > Specification::MAX_RECURS {
        return Err(Error::Options(format!(
            "an algorithm has at most {} `recurs`",
            Specification::MAX_RECURS
        )));
    }
    let mut report = run_for_cost(model, daemon, options, budget)?;
    // What a state remembers depends on the cost, so each other cost that is claimed has a check of its own.
    for cost in
        [Cost::Steps, Cost::Moves, Cost::Rounds].into_iter().filter(|&cost| cost != options.cost)
    {
        let claims = specification.claims.iter().filter(|claim| claim.cost == cost);
        if !report.converges {
            report.claims.extend(claims.map(|claim| ClaimVerdict::new(claim, None)));
        } else if claims.count() > 0 {
            let options = Options {
                cost,
                exact: options.exact,
                symmetry: options.symmetry,
                sorting: options.sorting,
                descent: options.descent,
                serializing: options.serializing,
                only_claims: true,
                ..Options::default()
            };
            let Report { claims, counterexamples, .. } =
                run_for_cost(model, daemon, &options, budget)?;
            report.claims.extend(claims);
            report.counterexamples.extend(
                counterexamples
                    .into_iter()
                    .filter(|found| matches!(found.failure, Failure::Claim { .. })),
            );
        }
    }
    report.claims.sort_by_key(|verdict| {
        specification.claims.iter().position(|claim| claim.label == verdict.claim)
    });
    Ok(report)
}

fn run_for_cost(
    model: &Model,
    daemon: Daemon,
    options: &Options,
    budget: &Budget,
) -> Result<Report, Error> {
    // Where nobody is ever passed over, every step is a round.
    let everyone = matches!(daemon, Daemon::Synchronous | Daemon::Bounded(0));
    let engine_daemon = if everyone { Daemon::Synchronous } else { daemon };
    let cost = if everyone && options.cost == Cost::Rounds { Cost::Steps } else { options.cost };
    let memory = Memory::new(model.processes(), engine_daemon, cost == Cost::Rounds);
    let serializing = Serializing::first(model, daemon, cost, options);
    let semantics = Semantics { daemon: engine_daemon, cost, memory, serializing };

    let remembered = memory.map_or(0, Memory::bits) as u32;
    let codes =
        model.configurations().and_then(|all| all.checked_mul(1u128.checked_shl(remembered)?));
    // A code must also have a bit for each process.
    let report = match codes.map(|codes| codes.max(u128::MAX >> (128 - model.processes()))) {
        Some(codes) if codes <= u32::MAX.into() => run_on::<u32>(model, semantics, options, budget),
        Some(codes) if codes <= u64::MAX.into() => run_on::<u64>(model, semantics, options, budget),
        Some(_) => run_on::<u128>(model, semantics, options, budget),
        None => {
            let digits: f64 = model.sizes.iter().map(|&size| f64::from(size).log10()).sum();
            let history = if remembered > 0 {
                format!(" with {remembered} bits of history each")
            } else {
                String::new()
            };
            let cause = format!(
                "there are about 1e{digits:.0} configurations{history}, and the checker can number 2^128"
            );
            Err(Limit::TooLarge(cause).into())
        }
    };
    report.map(|report| Report { daemon, ..report })
}

fn run_on<C: Code>(
    model: &Model,
    semantics: Semantics,
    options: &Options,
    budget: &Budget,
) -> Result<Report, Error> {
    let (shapes, all) = (Shapes::default(), model.configurations().unwrap_or(u128::MAX));
    let mut tables = Tables::new(model, &shapes, budget);
    budget.watch.begin("finding symmetries", None);
    let group = if !model.has_measure
        && options.symmetry.given(all > 200 || semantics.memory.is_some())
    {
        // A configuration is more work where the daemon picks sets, so more is worth spending on it.
        let sets = if semantics.daemon.is_central() || semantics.daemon == Daemon::Synchronous {
            0
        } else {
            model.processes() / 2
        };
        let mut work = all.saturating_mul(1 << sets);
        if options.symmetry == Use::Always {
            work = u128::MAX;
        } else if let Some(entries) = symmetry::entries(model, work)
            && !model.starts_anywhere()
        {
            let trivial = Group::trivial(model);
            let tables = Tables::new(model, &shapes, budget);
            let space = Space::<C>::new(model, semantics, budget, &shapes, &trivial, tables)?;
            work *= u128::from(!space.is_smaller_than(entries / 8)?);
        }
        // No sort puts the counters of a monitor in order.
        let sorting =
            if let Daemon::Bounded(_) = semantics.daemon { Use::Never } else { options.sorting };
        symmetry::group(model, &mut tables, &shapes, work, sorting)?
    } else {
        Group::trivial(model)
    };
    let mut space = Space::<C>::new(model, semantics, budget, &shapes, &group, tables)?;
    loop {
        let report = match space.given() {
            Some(given) => {
                let starts = Starts { codes: vec![space.locate(given)], weights: vec![1] };
                analyze(&space, starts, Engine::Explicit, options)?
            }
            None => {
                let estimate = space.estimate()?;
                from_initial(&space, &estimate, options)
                    .map_err(|error| with_size(error, &estimate))?
            }
        };
        space.serializing = match report {
            None => Serializing::away_from_border(options),
            Some(report) if space.serializing.may_lengthen(&report.counterexamples) => {
                Serializing::Nowhere
            }
            Some(report) => return Ok(report),
        };
    }
}

fn from_initial<C: Code>(
    space: &Space<C>,
    estimate: &Estimate,
    options: &Options,
) -> Result<Option<Report>, Error> {
    let plan = Plan::new(space, estimate, options)?;
    let partition = space.partition(estimate)?;
    if options.only_forecast {
        return Err(plan.forecast(&partition).into());
    }
    if plan.descends(&partition)
        && let Some(descent) = descent::descend(space, &partition)?
    {
        return conclude(space, descent, options);
    }
    let engine = plan.engine()?;
    analyze(space, space.starts(&partition)?, engine, options)
}

/// The verdicts come from what the descent has left over, and the figures from the descent.
fn conclude<C: Code>(
    space: &Space<C>,
    mut descent: Descent<C>,
    options: &Options,
) -> Result<Option<Report>, Error> {
    let (model, (cost, start)) = (space.model, descent.worst);
    let claims = model.specification.claims.iter().filter(|claim| claim.cost == options.cost);
    let shows_run =
        options.witness || claims.clone().any(|claim| claim.is_exceeded_by(cost.into()));
    let mut codes = std::mem::take(&mut descent.ends);
    codes.extend(descent.looping.or(shows_run.then_some(start)));
    codes.sort();
    codes.dedup();
    let starts = Starts { weights: vec![1; codes.len()], codes };
    let Some(mut report) = analyze(space, starts, Engine::Explicit, options)? else {
        return Ok(None);
    };
    report.warnings.retain(|warning| *warning != Warning::FullTarget || cost == 0);
    if report.converges {
        let figure = |value| Interval {
            exact: options.exact.then(|| Clone::clone(&value)),
            ..Interval::exactly(&value)
        };
        report.worst = Some(figure(cost.into()));
        report.mean = Some(figure(descent.mean(space.configurations)));
        report.worst_start = Some(model.show_all(&space.digits(start)));
        report.claims =
            claims.map(|claim| ClaimVerdict::new(claim, report.worst.clone())).collect();
    }
    Ok(Some(Report {
        configurations: space.configurations.try_into().map_err(|_| uncountable())?,
        from_anywhere: true,
        self_stabilizing: report.converges && report.closure == Some(true),
        states: descent.states,
        ..report
    }))
}

/// `None` if it finds that sets were left out which are needed.
fn analyze<C: Code>(
    space: &Space<C>,
    starts: Starts<C>,
    engine: Engine,
    options: &Options,
) -> Result<Option<Report>, Error> {
    let (model, budget, specification) = (space.model, space.budget, space.model.specification);
    let configurations = starts.configurations()?;
    if configurations == 0 {
        return Err(Error::NoStart);
    }
    let from_anywhere = u128::from(configurations) == space.configurations;
    let question =
        Question { exact: options.exact, weights: &starts.weights, ..Question::default() };
    let mut index = Index::new(starts.codes, budget)?;
    let factored = match engine {
        Engine::Factored { passes } if from_anywhere => {
            factored::analyze(space, &index, question, passes)?
        }
        _ => None,
    };
    let mut findings =
        factored.map_or_else(|| explicit::analyze(space, &mut index, question), Ok)?;
    let mut counterexamples = std::mem::take(&mut findings.counterexamples);
    if space.serializing.is_refuted_by(&counterexamples) {
        return Ok(None);
    }
    let lifter =
        Lifter { space, index: &index, arena: findings.stored.as_ref().map(|stored| &stored.0) };
    let start = |solution: &Solution| model.show_all(&space.digits(lifter.start(solution.start)));

    let (in_full, mut warnings) = (!options.only_claims, Vec::new());
    if in_full {
        if !specification.ensures.is_empty() {
            counterexamples.extend(ensures::refute(&lifter, &findings.target)?);
        }
        for set in 0..specification.recurs.len() {
            counterexamples.extend(recurrence::refute(&lifter, &findings.target, set)?);
        }
        warnings = vacuity::warnings(space, &index, &findings.target)?;
    }
    let claims = claims::judge(&lifter, &findings, options.cost, &mut counterexamples)?;
    let (mut best, mut local) = (None, None);
    if let Some((arena, components)) = &findings.stored {
        if model.has_potential && in_full {
            counterexamples.extend(potential::refute(&lifter, arena, components)?);
        }
        if options.best {
            let solution =
                expected(arena, components, Question { least: true, ..question }, budget)?;
            let found = |s: Solution| Best {
                best_start: Some(start(&s)),
                best: Some(s.greatest),
                best_mean: Some(s.mean),
            };
            best = Some(solution.map(found).unwrap_or_default());
        }
        local = options
            .within
            .map(|steps| local_convergence(arena, components, steps, options.exact, budget))
            .transpose()?;
    }
    let critical = specification.critical.filter(|_| in_full);
    let goes_on = specification.kind == Target::Legitimate;
    let mut service_steps = None;
    let mut mean_service = None;
    if let Some(term) = critical {
        let critical = Critical::new(&lifter, &findings.target, term)?;
        counterexamples.extend(critical.crowding(&lifter)?);
        if goes_on {
            let service = Service::new(&lifter, &findings.target, critical)?;
            let (steps, starvation) = service.sure()?;
            counterexamples.extend(starvation);
            service_steps = steps;
            mean_service = options.mean_service.then(|| service.mean(options.exact)).transpose()?;
        }
    }

    let holds = |declared: bool, kind: fn(&Failure) -> bool| {
        declared.then(|| !counterexamples.iter().any(|found| kind(&found.failure)))
    };
    let closure = holds(goes_on, |failure| *failure == Failure::Closure);
    let (worst, local_states) = (
        findings.worst.as_ref(),
        model.sizes.iter().copied().max().filter(|_| !model.is_truncated),
    );
    Ok(Some(Report {
        daemon: space.daemon,
        target: specification.kind,
        configurations,
        from_anywhere,
        converges: findings.converges,
        certain: findings.certain,
        deadlock: counterexamples.iter().any(|found| found.failure == Failure::Deadlock),
        closure,
        invariant: holds(!specification.invariants.is_empty(), |failure| {
            matches!(failure, Failure::Invariant { .. })
        }),
        ensures: holds(!specification.ensures.is_empty(), |failure| {
            matches!(failure, Failure::Ensures { .. })
        }),
        recurs: holds(!specification.recurs.is_empty(), |failure| {
            matches!(failure, Failure::Recurrence { .. })
        }),
        claims,
        potential: holds(model.has_potential, |failure| *failure == Failure::Potential),
        exclusion: holds(critical.is_some(), |failure| *failure == Failure::Exclusion),
        starvation_free: holds(critical.is_some() && goes_on, |failure| {
            matches!(failure, Failure::Starvation { .. })
        }),
        self_stabilizing: from_anywhere && findings.converges && closure == Some(true),
        cost: options.cost,
        worst: worst.map(|worst| worst.greatest.clone()),
        variables: model.variables(),
        worst_start: worst.map(start),
        mean: worst.map(|worst| worst.mean.clone()),
        best,
        service_steps,
        mean_service,
        local_convergence: local,
        boundedness: options
            .boundedness
            .then(|| boundedness(space, &index, &findings.target))
            .transpose()?,
        local_states,
        bits_per_process: local_states.map(|states| states.next_power_of_two().ilog2()),
        warnings,
        witness: worst
            .filter(|_| options.witness)
            .map(|worst| lifter.witness(&findings, worst, options.cost))
            .transpose()?,
        counterexamples,
        states: findings.target.len(),
        symmetries: space.symmetries,
    }))
}
