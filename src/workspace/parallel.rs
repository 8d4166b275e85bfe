//! Spreading work over the processor's cores. Where no thread can be started, the calling one does
//! it all.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// As much as the main thread has, so that it does not matter which thread takes an item.
const STACK_BYTES: usize = 8 << 20;
/// Starting a thread costs about as much as reading a template does.
const FEWEST_ITEMS: usize = 3;

/// Rayon's global pool would panic where it cannot start its threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| start_pool(0));

/// The result of `work` for each item, in order. A thread that waits here takes on other work, so
/// it must hold no lock.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map(if items.len() < FEWEST_ITEMS { None } else { POOL.as_ref() }, items, &work)
}

/// Like `in_parallel`, for work that mostly waits and so does not depend on the number of cores.
pub fn on_threads<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let pool = if items.len() < 2 { None } else { start_pool(threads.min(items.len())) };
    map(pool.as_ref(), items, &work)
}

/// With no number of threads, it has one for each core.
fn start_pool(threads: usize) -> Option<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.inspect_err(|error| log::debug!("working on one thread: {error}")).ok()
}

fn map<T: Sync, R: Send>(
    pool: Option<&ThreadPool>,
    items: &[T],
    work: &(dyn Fn(&T) -> R + Sync),
) -> Vec<R> {
    match pool {
        // Items differ too much in cost to be shared out in runs.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(work).collect()),
        None => items.iter().map(work).collect(),
    }
}
