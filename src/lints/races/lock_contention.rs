//! `lock-contention`: two scripts that can run together take one lock, or clone into one folder.

use crate::diagnostic::{Code, Diagnostic};
use crate::effects::{APT_LISTS, Kind};
use crate::races::Contention;

pub fn note(contention: Contention) -> Diagnostic {
    let Contention { item, names: [first, second], places: [there, here], .. } = contention;

    let action = match item.kind {
        Kind::Lock if contention.is_one_sided => {
            format!("take {item}, for which {second} does not wait")
        }
        Kind::Lock => format!("take {item} without waiting for it"),
        _ => format!("clone into {item}"),
    };
    let help = match (item.kind, item.name.as_str()) {
        (Kind::Lock, APT_LISTS) => {
            "order them by a rule, or run apt under `flock` in both; `DPkg::Lock::Timeout` does not \
             cover `apt-get update`"
        }
        (Kind::Lock, "apt") => {
            "order them by a rule, or give `apt-get install` `-o DPkg::Lock::Timeout=300` in both; \
             that does not cover `apt-get update`"
        }
        (Kind::Lock, "apk") => "order them by a rule, or give `apk` `--wait 300` in both",
        (Kind::Lock, _) => "order them by a rule, or run both under `flock`",
        _ => "clone it once, and make the other script wait for that by a rule",
    };

    let message = format!("{first} and {second} can run together, and both {action}");
    let note = Diagnostic::new(Code::LockContention, here.label.span, message)
        .label(here.label.message)
        .related(there.label.span, "so does this")
        .labels(here.trail)
        .labels(there.trail)
        .race(&*second, &*first)
        .help(help);
    contention.assumptions.iter().fold(note, |note, assumption| note.assuming(assumption))
}
