//! Script text that is passed to a module.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Call, Certainty, Participant};
use crate::scripts::Form;

/// Drops each input whose calls we also see made by a script, or in the input of a module further
/// out. What remains is text that some script may run, and we cannot tell which.
pub fn without_copies(mut all: Vec<Rc<Participant>>) -> Vec<Rc<Participant>> {
    if all.iter().all(|participant| participant.form != Form::Hook) {
        return all;
    }
    let identity = |by: &Participant, call: &Call| {
        let is_possible = call.certainty == Certainty::Possible;
        (by.agent.clone(), by.text.stretch(call.at.start), call.unit.pieces.clone(), is_possible)
    };

    let mut seen = FxHashSet::default();
    for script in all.iter().filter(|participant| participant.form != Form::Hook) {
        seen.extend(script.calls.all.iter().map(|call| identity(script, call)));
    }

    all.retain(|participant| {
        if participant.form != Form::Hook {
            return true;
        }
        let known = seen.len();
        seen.extend(participant.calls.all.iter().map(|call| identity(participant, call)));

        let calls = &participant.calls;
        let is_only_invalid = calls.all.is_empty() && !calls.invalid.is_empty();
        seen.len() > known || is_only_invalid || participant.may_hide_calls()
    });
    all
}
