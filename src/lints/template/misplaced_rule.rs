//! `unknown-argument`: a rule's argument that is written in a `coder_script`.

use crate::coder::resources::SCRIPT;
use crate::diagnostic::words::{clip, quote};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::lints::Survey;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Declaration;
use crate::terraform::references::Name;

/// A rule has no `before`, but whoever tries `after` tries that too.
const ARGUMENTS: [&str; 5] = ["after", "before", "run", "requires", "phase"];

pub fn check(survey: &Survey) -> Found {
    let tree = survey.explorer.template.tree();
    let mut faults = Vec::new();
    for (node, module) in tree.modules() {
        let found = SCRIPT.in_module(module).filter_map(|script| finding(script));
        faults.extend(found.map(|finding| finding.labels(tree.call_labels(node))));
    }
    faults.into()
}

fn finding(script: &Declaration) -> Option<Diagnostic> {
    let body = &script.block.body;
    let (name, span, body) = match body.blocks_of("rule").next() {
        Some(rule) => ("rule", rule.header, &rule.body),
        None => {
            let argument = ARGUMENTS.iter().find_map(|name| body.attribute(name))?;
            (argument.name.as_str(), argument.name_span, body)
        }
    };

    let own = quote(&script.address);
    let [run, after] = match (body.value("after"), body.value("before")) {
        (None, Some(before)) => [selectors(Some(before)), own],
        (after, _) => [own, selectors(after)],
    };
    let help = format!(
        "scripts are ordered from outside, by a rule:\n\
         data \"coder_script_order\" \"{}\" {{\n  rule {{\n    run   = [{run}]\n    \
         after = [{after}]\n  }}\n}}",
        script.name
    );
    let message = format!("a `coder_script` takes no `{name}`");
    Some(script.refuse_stray(Diagnostic::new(Code::UnknownArgument, span, message).help(help)))
}

/// The scripts that a value names by selectors or by references, as the elements of a rule's list.
fn selectors(value: Option<&Expr>) -> String {
    let items = match value {
        Some(Expr { kind: ExprKind::Tuple(items), .. }) => items.iter().collect(),
        other => Vec::from_iter(other),
    };
    let selector = |item: &&Expr| {
        let text = item.as_str().map(String::from);
        let text = text.or_else(|| Some(Name::of(item.as_reference()?)?.address()))?;
        let is_selector = text.starts_with("coder_script.") || text.starts_with("module.");
        is_selector.then(|| quote(&clip(&text)))
    };
    match items.iter().map(selector).collect::<Option<Vec<_>>>() {
        Some(all) if !all.is_empty() => all.join(", "),
        _ => quote("coder_script.NAME"),
    }
}
