//! Holding back Ctrl-C and its like while files are written.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal::*;
use signal_hook::{flag, low_level};

#[cfg(unix)]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM];

/// A handler cannot be taken away again, so these stay for the rest of the run.
static HANDLERS: LazyLock<Handlers> = LazyLock::new(Handlers::install);

struct Handlers {
    /// A signal ends the program at once, as it does without a handler.
    is_interruptible: Arc<AtomicBool>,
    /// The number of the signal that was held back, or 0.
    held: Arc<AtomicUsize>,
}

/// A signal that arrives during `work` ends the program when that is done.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    HANDLERS.is_interruptible.store(false, SeqCst);
    let result = work();
    HANDLERS.is_interruptible.store(true, SeqCst);

    let signal = HANDLERS.held.load(SeqCst);
    if signal != 0 {
        _ = low_level::emulate_default_handler(signal as c_int);
    }
    result
}

impl Handlers {
    fn install() -> Self {
        let handlers = Self { is_interruptible: Arc::default(), held: Arc::default() };
        for &signal in SIGNALS {
            _ = flag::register_conditional_default(signal, handlers.is_interruptible.clone());
            _ = flag::register_usize(signal, handlers.held.clone(), signal as usize);
        }

        // Past `ulimit -f`, a write then fails like any other, and is undone.
        #[cfg(unix)]
        let _ = flag::register(SIGXFSZ, Arc::default());
        handlers
    }
}
