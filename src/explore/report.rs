//! What a finding says of the build that shows it, and the gaps that an exploration leaves.

use rustc_hash::FxHashSet;

use super::{Builds, Effort, Explored, Explorer, Trial};
use crate::coder::{Build, Untried};
use crate::diagnostic::{BuildKind, Code, Diagnostic, Found, Gap, Severity, When, words};
use crate::source::Span;

/// The gap for `what`, of which only the starts with up to `covered` chosen values were tried.
pub fn too_many_starts(span: Span, what: &str, covered: usize) -> Gap {
    let message = format!("{what} has too many starts to check them all; {}", tried(covered));
    Gap::new(span, message).remedy("split the rule, or fix some values with --param")
}

pub(super) fn tried(covered: usize) -> String {
    match covered {
        0 => "only some were checked".into(),
        2 => "every pair of values was checked".into(),
        _ => format!("those that change up to {} were checked", words::count(covered, "value")),
    }
}

/// The gap for `what` in the prebuilds of the preset at `preset`.
pub fn unknown_prebuilds(span: Span, what: &str, preset: Span) -> Gap {
    let message =
        format!("{what} is not checked in the prebuilds of a preset that has unknown values");
    Gap::new(span, message)
        .related(preset, "this preset")
        .remedy("supply what the preset reads with --var, or run with --build prebuild")
}

fn untried_values(span: Span, what: &str, doubt: &Untried) -> Gap {
    let (input, reason) = (doubt.input.in_words(), doubt.reason.in_words());
    let mut gap =
        Gap::new(span, format!("{what} is not checked with every value of {input}: {reason}"));

    let remedies = [doubt.reason.remedy().map(String::from), doubt.input.remedy()];
    gap.remedy = Some(remedies.into_iter().flatten().collect::<Vec<_>>().join("; or "));

    match doubt.span {
        Some(used) if doubt.reason.is_a_use() => {
            gap.about(used).related(used, "the tried values do not settle this")
        }
        Some(header) => gap.about(header).related(header, "this parameter"),
        None => gap,
    }
}

impl Explorer<'_> {
    /// Runs one of the checks of every template in the builds that can change its answer, and gives
    /// each finding its fewest values. Builds that it could not try get no note.
    pub fn check(&self, builds: Builds, check: impl Fn(&Build) -> Found) -> Found {
        let mut explored = self.search(builds, Effort::Quick, &check);
        self.narrow(&mut explored, &check, |found| {
            found.faults.iter().map(|fault| (fault.identity(), fault.severity)).collect()
        });
        self.collect(&explored, Found::clone)
    }

    /// What the trials found, as it is reported. One fault may be there once for each trial.
    pub fn collect<T>(&self, explored: &Explored<T>, found: impl Fn(&T) -> Found) -> Found {
        let answers: Vec<_> =
            explored.trials.iter().map(|trial| (trial, found(&trial.answer))).collect();

        // A gap that only a parameter without a value causes is closed by the trials that give it one.
        let subject = |gap: &Gap| gap.subject.unwrap_or(gap.span);
        let settled: Vec<_> =
            answers.iter().filter(|(trial, _)| !self.is_provisional(trial)).collect();
        let lasting: FxHashSet<Span> =
            settled.iter().flat_map(|(_, found)| &found.gaps).map(subject).collect();
        let is_any_settled = !settled.is_empty();

        let mut all = Found::default();
        for (trial, Found { faults, mut gaps }) in answers {
            gaps.retain(|gap| !is_any_settled || lasting.contains(&subject(gap)));
            all.faults.extend(faults.into_iter().map(|fault| self.in_trial(trial, fault)));
            all.append(self.all_happen(&trial.when, Found { faults: Vec::new(), gaps }));
        }
        all
    }

    /// Empty if the trials stand for every start that a user can ask for. `what` is the thing at
    /// `span` that was checked, such as "this rule".
    pub fn gaps<T>(&self, explored: &Explored<T>, span: Span, what: &str) -> Vec<Gap> {
        let mut gaps = Vec::new();
        if let Some(covered) = explored.cut_after {
            gaps.push(too_many_starts(span, what, covered));
        }

        gaps.extend(explored.untried_parameters().map(|doubt| untried_values(span, what, doubt)));

        for &preset in &explored.unknown_presets {
            gaps.push(unknown_prebuilds(span, what, preset));
        }

        for gap in &mut gaps {
            gap.when = self.as_reported(&explored.trials[0].when);
        }
        gaps
    }

    /// Whether the trials stand for every value of every parameter and variable.
    pub fn is_exhaustive<T>(&self, explored: &Explored<T>) -> bool {
        explored.cut_after.is_none() && explored.untried.is_empty() && !explored.is_narrowed
    }

    /// Like `in_trial`, for a check that doubts what it cannot prove: a trial that leaves a parameter
    /// unknown gives only its errors.
    pub fn attribute<T>(&self, trial: &Trial<T>, finding: Diagnostic) -> Option<Diagnostic> {
        let counts = finding.severity == Severity::Error || !self.is_provisional(trial);
        counts.then(|| self.in_trial(trial, finding))
    }

    /// A finding of one trial as it is reported: with its values, and no graver than its start
    /// allows.
    pub fn in_trial<T>(&self, trial: &Trial<T>, mut finding: Diagnostic) -> Diagnostic {
        // These are the faults that a value's type is apt to bring.
        let is_of_a_type = matches!(
            finding.code,
            Code::InvalidExpression | Code::InvalidType | Code::UnknownInstance
        );
        if is_of_a_type || (trial.is_import() && finding.severity == Severity::Error) {
            finding = finding
                .labels(trial.readings.iter().filter_map(|reading| reading.surprise.clone()));
        }
        if trial.reads_module_defaults() {
            finding = self.on_module_defaults(finding);
        }
        self.happens(&trial.when, finding)
    }

    /// Lowers an error that was found with the defaults of a lone module's variables.
    pub fn on_module_defaults(&self, finding: Diagnostic) -> Diagnostic {
        if finding.severity != Severity::Error || finding.code == Code::LimitExceeded {
            return finding;
        }
        finding.assuming("that the module's callers leave its variables at their defaults")
    }

    /// Says that all that a check found happens in the start `when`.
    pub fn all_happen(&self, when: &When, found: Found) -> Found {
        let faults = found.faults.into_iter().map(|fault| self.happens(when, fault));
        let gaps = found.gaps.into_iter().map(|gap| Gap { when: self.as_reported(when), ..gap });
        Found { faults: faults.collect(), gaps: gaps.collect() }
    }

    /// What a user must add to their flags to get the start `when`.
    pub fn as_reported(&self, when: &When) -> Option<When> {
        if *when == self.base_when {
            return None;
        }
        let build = if self.is_build_fixed { BuildKind::Start } else { when.build };
        let has_made_up_value = self.template.has_made_up_value(when);
        Some(When { build, has_made_up_value, ..when.clone() })
    }

    /// Says that a finding happens in the start `when`.
    pub fn happens(&self, when: &When, mut finding: Diagnostic) -> Diagnostic {
        if *when == self.base_when {
            return finding;
        }

        if finding.code == Code::LimitExceeded {
            let message = format!("a start is not checked: {}", finding.message);
            finding = Gap::new(finding.span, message).into_note();
        }
        finding.when = self.as_reported(when);
        if when.variables.is_empty() { finding } else { finding.at_most_warning() }
    }
}
