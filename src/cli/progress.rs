//! A line of progress, on a terminal only, once a run has lasted a second.

use std::io::{
    IsTerminal, Write, {self},
};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::diagnostic::words::count;
use crate::workspace::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return work();
    }
    let (working, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut wait = PATIENCE;
            while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                _ = write!(io::stderr(), "{ERASE_LINE}{}", describe(progress));
                wait = REFRESH;
            }
            if wait == REFRESH {
                _ = write!(io::stderr(), "{ERASE_LINE}");
            }
        });
        let result = work();
        drop(working);
        result
    })
}

fn describe(progress: &Progress) -> String {
    match progress.templates.load(Relaxed) {
        0 => format!("Reading {}...", count(progress.folders_found.load(Relaxed), "folder")),
        total => format!(
            "Checked {} of {}...",
            progress.templates_checked.load(Relaxed),
            count(total, "template")
        ),
    }
}
