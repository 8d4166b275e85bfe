//! `sync-invalid-call`: calls that Coder's CLI refuses.

use super::{SyncCalls, assuming, quoted};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::scripts::sync::{InvalidCall, Participant, Refusal, Verb};

pub fn check(sync: &SyncCalls) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for by in sync.units.participants.iter().filter(|text| text.is_script()) {
        findings.extend(by.calls.invalid.iter().map(|call| finding(sync, by, call)));
    }
    findings
}

fn finding(sync: &SyncCalls, by: &Participant, call: &InvalidCall) -> Diagnostic {
    let template = sync.build.template;
    let (fault, help) = explain(call);
    let outcome = if call.is_fatal { "this fails, and ends the script" } else { "this fails" };

    let span = by.text.span(template.sources(), &call.word.at);
    let finding = Diagnostic::new(Code::SyncInvalidCall, span, format!("{} {fault}", by.address))
        .label(outcome)
        .labels(by.text.trail(template, &by.address, &call.word.at))
        .help(help);
    assuming(finding, &by.assumed)
}

/// What the script does wrong, and what to do about it.
fn explain(call: &InvalidCall) -> (String, String) {
    let word = quoted(&call.word);
    let command = |verb: Verb| format!("`coder exp sync {}`", verb.name());

    match call.refusal {
        Refusal::UnknownVerb(meant) => {
            let help = match meant {
                Some(verb) if !call.word.is_secret => format!("did you mean `{verb}`?"),
                _ => "the verbs that order scripts are `want`, `start` and `complete`".into(),
            };
            (format!("calls `coder exp sync` with the unknown verb {word}"), help)
        }
        Refusal::UnknownFlag(verb) => {
            // The value of a flag may be a token.
            let flag = word.split_once('=').map_or(word.clone(), |(name, _)| format!("{name}\""));
            let fault = format!("gives {} the unknown flag {flag}", command(verb));
            (fault, "remove it; only `start` has a flag of its own, which is `--timeout`".into())
        }
        Refusal::UnitCount(Verb::Want, count) => {
            let units = words::count(count, "unit");
            let fault = format!("gives {} {units}, and it needs at least two", command(Verb::Want));
            let help = "name the script's own unit and then what it waits for; where that list may \
                        be empty, skip the call";
            (fault, help.into())
        }
        Refusal::UnitCount(verb, count) => {
            let units = words::count(count, "unit");
            let fault = format!("gives {} {units}, and it takes exactly one", command(verb));
            let help = if count == 0 { "name the unit" } else { "make one call for each unit" };
            (fault, help.into())
        }
        Refusal::EmptyName(verb) => {
            let fault = format!("gives {} an empty name", command(verb));
            (fault, "name a unit, or skip the call where there is none".into())
        }
        Refusal::BadDuration => {
            let fault = format!("gives `--timeout` the value {word}, which is no duration");
            (fault, "write a number with a unit, such as `600s` or `10m`".into())
        }
    }
}
