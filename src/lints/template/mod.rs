//! What the provider or Coder refuses in any template, with or without rules.

mod duplicate_name;
mod misplaced_rule;
mod not_uploaded;
mod refused;
mod unused_agent;

use super::Lint;
use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic, Found, Label};
use crate::eval::Instance;
use crate::explore::{Builds, Explorer};
use crate::source::Span;
use crate::terraform::Tree;

pub(super) const LINTS: &[Lint] = &[
    Lint {
        codes: &[Code::InvalidScript, Code::InvalidName, Code::InvalidParameter],
        check: refused::check,
    },
    Lint { codes: &[Code::DuplicateName], check: duplicate_name::check },
    Lint { codes: &[Code::UnknownArgument], check: misplaced_rule::check },
    Lint { codes: &[Code::UnusedAgent], check: unused_agent::check },
    Lint { codes: &[Code::NotUploaded], check: not_uploaded::check },
];

/// The faults of the builds that can change a check's answer. What a lone module does with other
/// inputs is its callers' affair.
fn in_builds(
    explorer: &Explorer,
    builds: Builds,
    check: impl Fn(&Build) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut faults = explorer.check(builds, |build| Found::from(check(build))).faults;
    if explorer.template.is_lone_module() {
        faults.retain(|fault| fault.when.as_ref().is_none_or(|when| when.variables.is_empty()));
    }
    faults
}

/// Adds the calls that lead to an instance, and the release that a floating version is taken for.
fn about_instance(tree: &Tree, instance: &Instance, finding: Diagnostic) -> Diagnostic {
    let finding = finding.labels(tree.call_labels(instance.node));
    match &tree.node(instance.node).provenance.assumed {
        Some(release) if !finding.assumptions.contains(&release.to_string()) => {
            finding.assuming(release)
        }
        _ => finding,
    }
}

fn origin_label(origin: Option<Span>) -> Option<Label> {
    origin.map(|origin| Label::new(origin, "the value comes from here"))
}
