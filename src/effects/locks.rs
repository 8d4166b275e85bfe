//! The package managers' locks that a script takes without waiting for them.

use super::Lock;
use super::arguments::{has_any, spell};
use super::flow::{Flow, Step};
use super::known::{self, Locker};

pub fn taken(flow: &Flow) -> Vec<Lock> {
    // Whatever follows a wait for a lock is taken to be covered by it.
    let end = flow.steps.iter().position(waits_for_a_lock).unwrap_or(flow.steps.len());

    let mut locks: Vec<Lock> = Vec::new();
    for locker in known::LOCKERS {
        let takers = || flow.steps[..end].iter().filter(|step| takes(locker, step));
        let Some(step) = takers().find(|step| step.is_sure()).or_else(|| takers().next()) else {
            continue;
        };

        if !is_set_to_wait(locker, flow) && locks.iter().all(|lock| lock.name != locker.lock) {
            let at = step.command.at.clone();
            locks.push(Lock { name: locker.lock, is_sure: step.is_sure(), at });
        }
    }
    locks
}

fn takes(locker: &Locker, step: &Step) -> bool {
    let words = &step.invocation.words;
    let is_retried = step.poll.is_some();

    step.invocation.is_one_of(locker.programs)
        && step.may_run()
        && !is_retried
        && has_any(words, locker.with)
        && !has_any(words, locker.unless)
}

fn waits_for_a_lock(step: &Step) -> bool {
    let invocation = &step.invocation;
    let names_a_lock = || invocation.words.iter().any(|word| word.contains("lock"));

    invocation.program == "flock"
        || step.command.is_wrapped_by("flock")
        || (step.poll.is_some() && (invocation.is_one_of(known::LOCK_PROBES) || names_a_lock()))
}

fn is_set_to_wait(locker: &Locker, flow: &Flow) -> bool {
    let is_setting = |word: &str| {
        let word = word.to_ascii_lowercase();
        locker.settings.split_whitespace().any(|setting| word.contains(setting))
    };

    flow.steps.iter().any(|step| {
        let mut files = step.command.redirections.iter().map(|it| spell(&it.target));
        step.invocation.words.iter().any(|word| is_setting(word)) || files.any(|it| is_setting(&it))
    })
}
