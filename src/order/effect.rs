//! Why a rule orders nothing.

use super::link::Context;
use super::select::Selected;
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label, words};
use crate::terraform::Mode;

/// `selected` are the selectors of `side`, which has no script in `phase`.
pub(super) fn explain(
    context: Context,
    side: &str,
    selected: &[Selected],
    phase: Phase,
) -> Diagnostic {
    let mut assumed = Vec::new();
    let mut reason = |one: &Selected| {
        let address = &one.declaration.address;
        let child = context
            .tree
            .node(context.site.node)
            .child(&one.declaration.name)
            .filter(|_| one.declaration.mode == Mode::Module);
        let provenance = child.map(|child| &context.tree.node(child).provenance);
        let has_instances = context
            .build
            .evaluator
            .expand(&context.rule.module, &one.declaration)
            .is_ok_and(|all| !all.instances.is_empty());
        if !has_instances {
            return format!("{address} has no instances");
        }
        assumed.extend(
            provenance.and_then(|provenance| provenance.assumed.as_ref()).map(ToString::to_string),
        );
        let name = provenance.and_then(|provenance| provenance.release.as_ref()).unwrap_or(address);
        if one.scripts.is_empty() {
            format!("{name} has no script")
        } else {
            format!("{name} has no {} script", phase.name())
        }
    };
    let reasons: Vec<String> = selected.iter().map(&mut reason).collect();
    // Only the draft form gets this far with an empty list.
    let why = if reasons.is_empty() {
        format!("`{side}` is empty")
    } else {
        words::some_of(reasons.iter().cloned())
    };
    let message = format!("this rule orders nothing: {why}");
    let span = selected.first().map_or(context.rule.header, |first| first.span);
    let declared = selected.iter().zip(reasons).flat_map(|(one, reason)| {
        [Label::new(one.span, "selects nothing"), Label::new(one.declaration.block.header, reason)]
    });
    let finding = Diagnostic::new(Code::NoEffect, span, message)
        .about(context.rule.header)
        .label(format!("`{side}` selects nothing"))
        .labels(declared)
        .labels([&context.rule.run, &context.rule.after].into_iter().filter_map(|side| {
            side.selectors.iter().find(|written| written.span == span).and(side.use_of(span))
        }))
        .help("remove the rule, or select what does have a script");
    if assumed.is_empty() { finding } else { finding.assuming(&words::join(&assumed, "and")) }
}
