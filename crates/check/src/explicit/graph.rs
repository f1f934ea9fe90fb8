//! Questions that the graph alone answers, with no arithmetic.

use super::{
    arena::{Arena, Choice},
    components::Tarjan,
};
use crate::{Error, budget::Budget, space::StateId};

const NONE: u32 = u32::MAX;

/// The largest set of candidates in which each has an `allowed` choice that stays in the set.
/// A daemon can keep a run there for ever.
///
/// Each state watches the outcomes of one such choice, and looks for the next when one drops out.
pub(crate) fn trap(
    arena: &Arena,
    candidates: impl Iterator<Item = StateId> + Clone,
    allowed: impl Fn(StateId, &Choice) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<bool>>, Error> {
    let mut pending: Vec<_> = candidates.clone().collect();
    if pending.is_empty() {
        return Ok(None);
    }
    budget.reserve(9 * arena.states() + 24 * pending.len())?;
    let mut inside = vec![false; arena.states()];
    pending.iter().for_each(|&state| inside[state as usize] = true);
    pending.reverse();
    let mut watched = vec![0; arena.states()];
    // Linked lists of the states that watch each state, as `(watcher, next)`.
    let (mut heads, mut links) = (vec![NONE; arena.states()], Vec::<(StateId, u32)>::new());
    // Each choice is linked once, so `linked` tells whether the watched one is.
    let mut linked = vec![false; arena.states()];
    while let Some(state) = pending.pop() {
        let s = state as usize;
        if !inside[s] {
            continue;
        }
        let stays = |choice: &Choice| choice.outcomes.iter().all(|&to| inside[to as usize]);
        match arena
            .choices_from(state, watched[s])
            .find(|choice| allowed(state, choice) && stays(choice))
        {
            Some(choice) if linked[s] && choice.at == watched[s] => {}
            Some(choice) => {
                (watched[s], linked[s]) = (choice.at, true);
                if links.len() + choice.outcomes.len() > links.capacity() {
                    budget.reserve(8 * links.len())?;
                }
                for &to in choice.outcomes {
                    links.push((
                        state,
                        std::mem::replace(&mut heads[to as usize], links.len() as u32),
                    ));
                }
            }
            None => {
                inside[s] = false;
                let mut link = heads[s];
                while let Some(&(watcher, next)) = links.get(link as usize) {
                    pending.push(watcher);
                    link = next;
                }
            }
        }
    }
    Ok(candidates.into_iter().any(|state| inside[state as usize]).then_some(inside))
}

/// The states of the target from which no run leaves it.
pub(super) fn largest_closed(arena: &Arena, budget: &Budget) -> Result<Vec<bool>, Error> {
    budget.reserve(40 * arena.states())?;
    let candidates = (0..arena.states() as StateId).filter(|&state| arena.target[state as usize]);
    let (mut closed, mut tarjan) = (arena.target.clone(), Tarjan::new(arena.states()));
    tarjan.open(candidates.clone());
    tarjan.run(
        candidates,
        |state| arena.successors(state),
        |members| {
            let stays = members
                .iter()
                .flat_map(|&state| arena.successors(state))
                .all(|to| closed[to as usize]);
            members.iter().for_each(|&state| closed[state as usize] = stays);
            Ok(budget.watch.check()?)
        },
    )?;
    Ok(closed)
}

/// A shortest path from a start to a `wanted` state that leaves only `passable` ones.
pub(crate) fn shortest_path(
    arena: &Arena,
    passable: impl Fn(StateId) -> bool,
    wanted: impl Fn(StateId) -> bool,
    budget: &Budget,
) -> Result<Vec<StateId>, Error> {
    budget.reserve(8 * arena.states())?;
    let mut queue: Vec<_> = (0..arena.starts as StateId).collect();
    let mut parents = queue.clone();
    parents.resize(arena.states(), NONE);
    let mut next = 0;
    while !wanted(queue[next]) {
        let state = queue[next];
        for to in arena.successors(state).filter(|_| passable(state)) {
            if parents[to as usize] == NONE {
                parents[to as usize] = state;
                queue.push(to);
            }
        }
        next += 1;
    }
    let parent = |&state: &StateId| Some(parents[state as usize]).filter(|&parent| parent != state);
    let mut path: Vec<_> = std::iter::successors(Some(queue[next]), parent).collect();
    path.reverse();
    Ok(path)
}
