//! What is wrong in every build of a template that has rules, without evaluating anything.

use crate::coder::{self, SCRIPT, Site, Template};
use crate::diagnostic::Diagnostic;
use crate::terraform::Module;

pub(super) fn check(template: &Template, sites: &[Site]) -> Vec<Diagnostic> {
    let tree = template.tree();
    let mut findings = Vec::new();

    for site in sites {
        let own = site.static_findings().into_iter();
        findings.extend(own.map(|finding| finding.labels(tree.call_labels(site.node))));
    }
    findings.extend(coder::refuse_drafts(tree, template.sources()));

    if let Some(first) = sites.iter().find(|site| !site.is_draft) {
        findings.extend(coder::check_provider_version(template, first.header()));
    }

    findings.extend(tree.modules().flat_map(|(_, module)| refusals(module)));
    findings
}

/// What Terraform refuses in how scripts, rules and module calls are declared, such as a name that
/// is taken. For other names, that is reported where they are read.
fn refusals(module: &Module) -> impl Iterator<Item = Diagnostic> {
    let is_ours = |address: &str| {
        let kind = address.strip_prefix("data.").unwrap_or(address).split('.').next();
        matches!(kind, Some(SCRIPT | "coder_script_order" | "module"))
    };

    let ours = module.refusals.iter().filter(move |(address, _)| is_ours(address));
    ours.flat_map(|(_, faults)| faults.iter().cloned())
}
