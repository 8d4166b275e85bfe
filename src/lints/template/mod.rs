//! What the provider or Coder refuses in any template, with or without rules.

pub mod duplicate_name;
pub mod misplaced_rule;
pub mod not_uploaded;
pub mod refused;
pub mod unused_agent;

use crate::coder::Build;
use crate::diagnostic::{Diagnostic, Found, Label};
use crate::eval::Instance;
use crate::explore::{Builds, Explorer};
use crate::source::Span;
use crate::terraform::Tree;

/// The faults of the builds that can change a check's answer.
fn in_builds(
    explorer: &Explorer,
    builds: Builds,
    check: impl Fn(&Build) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    explorer.check(builds, |build| Found::from(check(build))).faults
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
