//! Runs every check on one template.

use super::{Analysis, Findings, LINTS, Survey, analyse, phase_fix};
use crate::diagnostic::{BuildKind, Code};
use crate::explore::Explorer;

/// Adds to `findings`, and returns what the rules came to. `shows` says which codes are wanted.
pub fn run(explorer: &Explorer, shows: &dyn Fn(Code) -> bool, findings: &mut Findings) -> Analysis {
    let rules = analyse(explorer, findings);
    let survey = Survey::new(explorer, &rules);

    let is_stop = explorer.base_when.build == BuildKind::Stop;

    // An order that is too large for Coder never runs, and would be slow to look through.
    let too_many = Code::TooManyDependencies;
    let is_too_large = shows(too_many) && findings.has_error_by_default(too_many);

    for lint in LINTS.iter().filter(|lint| lint.runs_at_stop || !is_stop) {
        if !is_too_large && lint.codes.iter().any(|&code| shows(code)) {
            findings.extend((lint.check)(&survey).into_diagnostics());
        }
    }

    drop(survey);
    phase_fix::doubt_varying(&rules, explorer.template.sources(), findings);
    rules
}
