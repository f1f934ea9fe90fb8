//! How far an algorithm by itself keeps one process from running ahead of another.

use super::longest::{UNBOUNDED, longest};
use crate::{
    Boundedness, Error,
    code::Code,
    explicit::labeled::{Keep, Labeled},
    space::{Index, Space, StateId},
};

pub(crate) fn boundedness<C: Code>(
    space: &Space<C>,
    index: &Index<C>,
    target: &[bool],
) -> Result<Boundedness, Error> {
    let labeled =
        &Labeled::new(space, index, target, (0..target.len() as StateId).collect(), Keep::Movers)?;
    let n = labeled.processes();
    // A node is a state, the process that does not move, and the one whose moves are counted.
    let most = |only_enabled: bool| {
        let edges = |node: usize| {
            let state = node / (n * n);
            let idle = node / n % n;
            let mover = node % n;
            let counts = !only_enabled || labeled.enabled[state] >> idle & 1 == 1;
            let steps = labeled
                .transitions(state as StateId)
                .filter(move |step| counts && step.2 >> idle & 1 == 0);
            steps.map(move |(to, image, movers)| {
                (
                    (to * n + image[idle] as usize) * n + image[mover] as usize,
                    (movers >> mover & 1) as u32,
                )
            })
        };
        let lengths = longest(target.len() * n * n, edges, |_| Some(0), space.budget)?.0;
        Ok::<_, Error>(lengths.into_iter().max().flatten().filter(|&moves| moves != UNBOUNDED))
    };
    Ok(Boundedness { while_idle: most(false)?, while_enabled: most(true)? })
}
