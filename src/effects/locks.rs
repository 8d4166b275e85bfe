//! The package managers' locks that a script takes, and whether it waits for them.

use super::arguments::{has_any, is_listed};
use super::flow::{Flow, Step};

/// apt has a second lock, for its lists of packages, and no option makes it wait for that one.
pub const APT_LISTS: &str = "apt-lists";

/// A package manager that fails if another process has its lock. Others, such as dnf, wait.
struct Locker {
    lock: &'static str,
    programs: &'static str,
    /// It takes the lock if it has one of these arguments, if there are any.
    with: &'static str,
    /// It takes none if it has one of these.
    unless: &'static str,
}

const fn locker(
    lock: &'static str,
    programs: &'static str,
    with: &'static str,
    unless: &'static str,
) -> Locker {
    Locker { lock, programs, with, unless }
}

const APT: &str = "apt apt-get aptitude";
const LOCKERS: &[Locker] = &[
    locker(APT_LISTS, APT, "update", "--print-uris"),
    locker(APT_LISTS, "add-apt-repository apt-add-repository", "", "-n --no-update"),
    locker(APT_LISTS, "npx playwright", "install-deps --with-deps", "--dry-run"),
    locker("apt", "npx playwright", "install-deps --with-deps", "--dry-run"),
    locker(
        "apt",
        APT,
        "install reinstall remove purge upgrade dist-upgrade full-upgrade autoremove",
        "-s --simulate --dry-run --print-uris",
    ),
    locker("apt", "dpkg", "-i --install --configure -r --remove -P --purge", "--dry-run"),
    locker("apk", "apk", "add del upgrade", "-s --simulate"),
    locker("pacman", "pacman", "-S -U -R", "-s -i"),
];

/// A script that mentions one of these has told apt to wait for dpkg's lock.
const APT_SETTINGS: [&str; 2] = ["lock::timeout", "/etc/apt/apt.conf"];
/// A loop around one of these waits for a lock or for the process that has it.
const LOCK_PROBES: &str = "fuser lsof pgrep pidof ps lslocks mkdir";

/// The locks that a step takes, whatever the script has done before.
pub fn taken_by<'s>(step: &'s Step) -> impl Iterator<Item = &'static str> + 's {
    let invocation = &step.invocation;
    let takes = |locker: &&Locker| {
        let is_locked =
            invocation.program == "flock" && has_any(&invocation.words, locker.programs);
        (invocation.is_one_of(locker.programs) || is_locked)
            && (locker.with.is_empty() || has_any(&invocation.words, locker.with))
            && !has_any(&invocation.words, locker.unless)
    };
    LOCKERS.iter().filter(takes).map(|locker| locker.lock)
}

/// Unlike `apt-get`, `apt` sets `DPkg::Lock::Timeout` by itself.
pub fn waits_by_itself(step: &Step, lock: &str) -> bool {
    let invocation = &step.invocation;
    (invocation.program == "apt" && lock == "apt") || has_any(&invocation.words, "--wait")
}

/// Whatever follows such a step is taken to be covered by it.
pub fn waits_for_a_lock(step: &Step) -> bool {
    let invocation = &step.invocation;
    let names_a_lock = |word: &String| word.contains("lock") || is_listed("apt apt-get dpkg", word);
    let is_probe = invocation.is_one_of(LOCK_PROBES) || invocation.is_one_of("[ [[ test grep");

    invocation.program == "flock"
        || (step.poll.is_some() && is_probe && invocation.words.iter().any(names_a_lock))
}

pub fn is_apt_set_to_wait(flow: &Flow) -> bool {
    let is_setting = |word: &str| {
        let word = word.to_ascii_lowercase();
        APT_SETTINGS.iter().any(|setting| word.contains(setting))
    };

    flow.steps.iter().any(|step| {
        let mut files = step.command.redirections.iter().map(|file| file.target.short_text());
        step.invocation.words.iter().any(|word| is_setting(word))
            || files.any(|file| is_setting(&file))
    })
}
