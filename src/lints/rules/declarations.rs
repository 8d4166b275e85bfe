//! What is wrong in every build of a template that has rules, without evaluating anything.

use crate::coder::{self, SCRIPT, Site, Template};
use crate::diagnostic::{Code, Diagnostic};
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

    findings.extend(tree.modules().flat_map(|(_, module)| duplicates(module)));
    findings
}

fn duplicates(module: &Module) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (address, header) in &module.duplicates {
        if address.contains(SCRIPT) || address.starts_with("module.") {
            let message = format!("{address} is declared twice");
            let finding = Diagnostic::new(Code::InvalidExpression, *header, message)
                .related(module.declarations[address].block.header, "first declared here")
                .help("rename or remove one of them");
            findings.push(finding);
        }
    }
    findings
}
