//! Slow work that goes on while the server answers.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::{self, JoinHandle};

pub enum Job<T> {
    Running(JoinHandle<T>),
    /// No thread could be started, so the work was done at once.
    Done(thread::Result<T>),
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Clone + Send + 'static) -> Self {
        match thread::Builder::new().spawn(work.clone()) {
            Ok(thread) => Self::Running(thread),
            Err(_) => Self::Done(catch_unwind(AssertUnwindSafe(work))),
        }
    }

    pub fn is_finished(&self) -> bool {
        match self {
            Self::Running(thread) => thread.is_finished(),
            Self::Done(_) => true,
        }
    }

    /// Waits for the result. If the work panicked, so does this.
    pub fn finish(self) -> T {
        let result = match self {
            Self::Running(thread) => thread.join(),
            Self::Done(result) => result,
        };
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
