//! Files that only OpenTofu reads. A Coder that runs it sees another template than we do.

use super::Survey;
use crate::diagnostic::{Found, Gap};
use crate::scripts::{Coverage, Uncovered};
use crate::source::{FileId, Span};

const CAUSE: &str = "OpenTofu reads it and Terraform does not";

pub fn check(survey: &Survey) -> Found {
    let template = survey.explorer.template;
    let modules = || template.tree().modules().map(|(_, module)| module);
    let unread: Vec<Span> = modules().flat_map(|module| module.tofu_files.clone()).collect();
    if unread.is_empty() {
        return Found::default();
    }

    let may_order = |file: FileId| {
        let text = &template.sources().get(file).text;
        text.contains("coder_script_order") || text.contains("exp sync")
    };
    let read = modules().flat_map(|module| module.files.iter().copied());
    let is_ordered = read.chain(unread.iter().map(|start| start.file)).any(may_order);

    let gap = |start: Span| {
        let message = format!(
            "this file is not checked: {CAUSE}, and it may add or change scripts and rules"
        );
        Gap::new(start, message).remedy("to have it checked, name it `.tf` in place of `.tofu`")
    };
    let gaps = unread.into_iter().map(gap);
    if is_ordered {
        return Found { faults: Vec::new(), gaps: gaps.collect() };
    }

    // Where nothing is ordered, a note would come with every commit. The closing line counts it.
    let part = |gap| Uncovered {
        address: "a .tofu file".into(),
        is_module: true,
        cause: CAUSE.into(),
        gap,
    };
    survey
        .explorer
        .scripts
        .cover(Coverage { unread: gaps.map(part).collect(), ..Coverage::default() });
    Found::default()
}
