//! All use of the pool of threads. Without the feature `threads`, the calling thread does the work.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Runs tasks on all cores, and gives the results in order. After an error, later tasks are skipped
/// and earlier ones are not, so the error is the same whatever the schedule.
/// A single task starts no thread.
pub fn in_order<T: Send, E: Send>(
    tasks: usize,
    task: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if tasks <= 1 {
        return (0..tasks).map(task).collect();
    }
    let failed = AtomicUsize::new(usize::MAX);
    let attempt = |index: usize| {
        (index < failed.load(Relaxed))
            .then(|| task(index).inspect_err(|_| _ = failed.fetch_min(index, Relaxed)))
    };
    let results: Vec<_> = cfg_select! {
        feature = "threads" => (0..tasks).into_par_iter().with_max_len(1).map(attempt).collect(),
        _ => (0..tasks).map(attempt).collect(),
    };
    results.into_iter().flatten().collect()
}

/// How many tasks can run at once.
pub fn threads() -> usize {
    cfg_select! {
        feature = "threads" => rayon::current_num_threads(),
        _ => 1,
    }
}

/// Whether the calling thread belongs to a pool.
pub fn is_in_pool() -> bool {
    cfg_select! {
        feature = "threads" => rayon::current_thread_index().is_some(),
        _ => false,
    }
}

/// A vector whose entries are too cheap to be a task each.
pub fn tabulate<T: Send>(length: usize, entry: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    cfg_select! {
        feature = "threads" => (0..length).into_par_iter().map(entry).collect(),
        _ => (0..length).map(entry).collect(),
    }
}

/// Gives `work` each chunk of `size` items, with the index of its first.
pub fn for_chunks<T: Send>(items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let chunks = cfg_select! {
        feature = "threads" => items.par_chunks_mut(size),
        _ => items.chunks_mut(size),
    };
    chunks.enumerate().for_each(|(number, chunk)| work(number * size, chunk));
}

/// A stable sort.
pub fn sort_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    cfg_select! {
        feature = "threads" => items.par_sort_by_key(key),
        _ => items.sort_by_key(key),
    }
}
