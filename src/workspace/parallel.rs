//! Spreading work over the processor's cores.

use std::hint::black_box;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// As much as the main thread has, so that it does not matter which thread takes an item.
const STACK_BYTES: usize = 8 << 20;
/// Enough for a thread's share of some hundred templates. Pages that are not used cost nothing.
const HEAP_BYTES: usize = 16 << 20;
/// Starting a thread costs about as much as reading a template does.
const ITEMS_PER_THREAD: usize = 2;

/// Finding this out reads several files, so a run that needs no second thread never asks.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// The result of `work` for each item, in order. The calling thread works too, so everything gets
/// done even where no other thread can be started.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let wanted = items.len().div_ceil(ITEMS_PER_THREAD);
    if wanted < 2 {
        return items.iter().map(work).collect();
    }
    on_threads(wanted.min(*CORES), items, work)
}

/// Like `in_parallel`, for work that mostly waits and so does not depend on the number of cores.
pub fn on_threads<'a, T: Sync, R: Send>(
    threads: usize,
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    // Items differ too much in cost to be shared out beforehand, so each thread takes the next.
    let next = AtomicUsize::new(0);
    let take_items = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, work(item)));
        }
    };

    let mut done = thread::scope(|scope| {
        let start = || {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                reserve_heap();
                take_items()
            })
        };
        let others: Vec<_> = (1..threads.min(items.len())).map_while(|_| start().ok()).collect();

        let mut done = take_items();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });

    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// glibc grows a new thread's heap by a system call for each page, and keeps what it has grown. It
/// maps the first large block apart, and takes the second from the heap in one call.
fn reserve_heap() {
    if cfg!(target_env = "gnu") {
        for _ in 0..2 {
            let mut block = Vec::<u8>::new();
            _ = block.try_reserve(HEAP_BYTES);
            black_box(block);
        }
    }
}
