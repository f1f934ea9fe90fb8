//! Lists and ranges, such as `ring:3..15+2`, `torus:4x4,8x8` and `k=1,2,n-1`.

use restab_core::Daemon;
use restab_graph::{Census, Family, Reading};
use restab_problem::{Error, Graph, Problem, Source};

pub const MAX_POINTS: usize = 100_000;

/// The graphs of these files, and of these families with their lists and ranges.
pub fn graphs(names: &[String], reading: impl Into<Reading>) -> Result<Vec<Graph>, Error> {
    let reading = reading.into();
    let mut graphs = Vec::new();
    for name in names {
        match members(name)? {
            Some(members) => graphs.extend(members.into_iter().map(Graph::from)),
            None => {
                let found = Graph::find(name, reading)?;
                found
                    .each()
                    .take(MAX_POINTS + 1)
                    .try_for_each(|graph| graph.map(|graph| graphs.push(graph)))?;
            }
        }
        graphs = limited(graphs)?;
    }
    Ok(graphs)
}

/// Every combination. The network varies fastest, so each growth curve is a run of rows.
pub fn points(
    sources: &[Source],
    graphs: &[Graph],
    daemons: &[Daemon],
    parameters: &[(String, String)],
) -> Result<Vec<Problem>, Error> {
    let mut problems: Vec<_> =
        sources.iter().map(|source| Problem::new(source.clone(), "")).collect();
    if !daemons.is_empty() {
        problems =
            product(&problems, daemons, |problem, &daemon| problem.clone().with_daemon(daemon))?;
    }
    for (name, values) in parameters {
        problems = product(&problems, &alternatives(values)?, |problem, value| {
            problem.clone().with_parameter(name, value)
        })?;
    }
    // A mistake in the text or the names would otherwise be repeated for every network.
    problems.iter().try_for_each(|problem| problem.builder().map(drop))?;
    product(&problems, graphs, |problem, graph| problem.clone().with_graph(graph.clone()))
}

/// The members of a family, unless the text names a file or has no room for a list.
fn members(text: &str) -> Result<Option<Vec<String>>, Error> {
    let listable = |parts: &(&str, &str)| {
        parts.0 != "graph6" && !Census::is_named(text) && !Graph::is_file(text)
    };
    let Some((name, sizes)) = text.split_once(':').filter(listable) else { return Ok(None) };
    let (sizes, seed) = sizes.split_at(sizes.find(",seed=").unwrap_or(sizes.len()));
    // Commas make a list, unless they part the family's own arguments.
    let mut spelled = expanded(&format!("{name}:{sizes}{seed}"))?;
    if spelled.first().is_some_and(|first| first.parse::<Family>().is_err()) {
        let listed = expanded(&format!("{name}:{{{sizes}}}{seed}"))?;
        spelled = if listed.iter().all(|graph| graph.parse::<Family>().is_ok()) {
            listed
        } else {
            spelled
        };
    }
    if spelled.len() == 1 {
        spelled[0].parse::<Family>()?;
    }
    Ok(Some(spelled))
}

/// The items between the commas that no bracket encloses, each with its ranges expanded.
fn alternatives(text: &str) -> Result<Vec<String>, Error> {
    let mut depth = 0;
    let parts = |c: char| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == ',' && depth == 0
    };
    let items: Vec<_> =
        text.split(parts).map(|item| expanded(item.trim())).collect::<Result<_, _>>()?;
    limited(items.concat())
}

/// Replaces each `{a,b}` and each range by all its values.
fn expanded(text: &str) -> Result<Vec<String>, Error> {
    const MAX_LENGTH: usize = 1000;
    if text.len() > MAX_LENGTH {
        return Err(Error::Input(format!("a list or range has at most {MAX_LENGTH} characters")));
    }
    let (before, values, after) = if let Some((before, rest)) = text.split_once('{') {
        let (inside, after) =
            rest.split_once('}').ok_or_else(|| Error::Input(format!("`{text}` lacks a `}}`")))?;
        (before, alternatives(inside)?, after)
    } else if let Some((left, right)) = text.split_once("..") {
        let before = left.trim_end_matches(|c: char| c.is_ascii_digit());
        let after = right.trim_start_matches(|c: char| c.is_ascii_digit() || "+*".contains(c));
        let values = range(&left[before.len()..], &right[..right.len() - after.len()]);
        let form = "write 3..9, or 3..15+2 to add 2 each time, or 10..1000*10 to multiply";
        let values = values.filter(|values| {
            !values.is_empty() && !before.ends_with(['.', '-']) && !after.starts_with('.')
        });
        (
            before,
            limited(
                values.ok_or_else(|| Error::Input(format!("`{text}` has a bad range; {form}")))?,
            )?,
            after,
        )
    } else {
        return Ok(vec![text.to_owned()]);
    };
    product(&values, &expanded(after)?, |value, rest| format!("{before}{value}{rest}"))?
        .iter()
        .try_fold(Vec::new(), |mut all, text| {
            all.extend(expanded(text)?);
            limited(all)
        })
}

fn range(first: &str, rest: &str) -> Option<Vec<String>> {
    let (last, step) = rest.split_once(['+', '*']).unwrap_or((rest, "1"));
    let [first, last, step] = [first, last, step].map(|number| number.parse::<u64>().ok());
    let last = last?;
    let step = step?;
    let next = |value: u64| {
        if rest.contains('*') { value.checked_mul(step) } else { value.checked_add(step) }
    };
    next(first?).filter(|&second| Some(second) > first)?;
    let values =
        std::iter::successors(first, |&value| next(value)).take_while(|&value| value <= last);
    Some(values.take(MAX_POINTS + 1).map(|value| value.to_string()).collect())
}

fn product<A, B, T>(outer: &[A], inner: &[B], join: impl Fn(&A, &B) -> T) -> Result<Vec<T>, Error> {
    let pairs = outer.iter().flat_map(|a| inner.iter().map(move |b| (a, b)));
    limited(pairs.take(MAX_POINTS + 1).map(|(a, b)| join(a, b)).collect())
}

fn limited<T>(items: Vec<T>) -> Result<Vec<T>, Error> {
    let refusal = || Error::Input(format!("a sweep has at most {MAX_POINTS} points"));
    if items.len() <= MAX_POINTS { Ok(items) } else { Err(refusal()) }
}
