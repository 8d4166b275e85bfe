//! A line of progress, on a terminal only, once a run has lasted a second.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use super::terminal::takes_escapes;
use crate::diagnostic::words::count;
use crate::workspace::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !takes_escapes(&io::stderr()) {
        return work();
    }

    let (working, done) = channel::<()>();
    thread::scope(|scope| {
        // Where no thread can be started, the work is done with no progress shown.
        _ = thread::Builder::new().spawn_scoped(scope, move || show_until(&done, progress));
        let result = work();
        drop(working);
        result
    })
}

fn show_until(done: &Receiver<()>, progress: &Progress) {
    let is_working_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_working_after(PATIENCE) {
        return;
    }

    while is_working_after(REFRESH) {
        _ = write!(io::stderr(), "{ERASE_LINE}{}", describe(progress));
    }
    _ = write!(io::stderr(), "{ERASE_LINE}");
}

/// A run reads folders, fetches modules if it is asked to, and then checks templates.
fn describe(progress: &Progress) -> String {
    let [templates, checked] =
        [&progress.templates, &progress.templates_checked].map(|count| count.load(Relaxed));
    let [packages, fetched] =
        [&progress.packages, &progress.packages_fetched].map(|count| count.load(Relaxed));
    if templates > 0 {
        format!("Checked {checked} of {}...", count(templates, "template"))
    } else if packages > 0 {
        format!("Fetched {fetched} of {}...", count(packages, "module"))
    } else {
        format!("Reading {}...", count(progress.folders_found.load(Relaxed), "folder"))
    }
}
