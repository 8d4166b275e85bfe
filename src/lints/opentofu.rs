//! Files that only OpenTofu reads. A Coder that runs it sees another template than we do.

use super::Survey;
use crate::diagnostic::{Found, Gap};
use crate::source::{FileId, Span};

pub fn check(survey: &Survey) -> Found {
    let template = survey.explorer.template;
    let modules = || template.tree().modules().map(|(_, module)| module);
    let unread: Vec<Span> = modules().flat_map(|module| module.tofu_files.clone()).collect();
    if unread.is_empty() {
        return Found::default();
    }

    // A template that orders nothing loses nothing by a file that is not read.
    let may_order = |file: FileId| {
        let text = &template.sources().get(file).text;
        text.contains("coder_script_order") || text.contains("exp sync")
    };
    let read = modules().flat_map(|module| module.files.iter().copied());
    if !read.chain(unread.iter().map(|start| start.file)).any(may_order) {
        return Found::default();
    }

    let gap = |start: Span| {
        let message = "this file is not checked: OpenTofu reads it and Terraform does not, \
                       and it may add or change scripts and rules";
        Gap::new(start, message).remedy("to have it checked, name it `.tf` in place of `.tofu`")
    };
    Found { faults: Vec::new(), gaps: unread.into_iter().map(gap).collect() }
}
