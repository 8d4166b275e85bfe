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
    let reasons: Vec<Reason> = selected.iter().map(|one| reason(context, one, phase)).collect();
    let message = |text: fn(&Reason) -> String| {
        // Only the draft form gets this far with an empty list.
        if reasons.is_empty() {
            return format!("this rule orders nothing: `{side}` is empty");
        }
        format!("this rule orders nothing: {}", words::some_of(reasons.iter().map(text)))
    };

    let span = selected.first().map_or(context.rule.header, |first| first.span);
    let mut finding =
        Diagnostic::new(Code::NoEffect, span, message(|reason| reason.in_full.clone()))
            .about(context.rule.header)
            .label(format!("`{side}` selects nothing"))
            .help("remove the rule, or select what does have a script");
    finding.headline = Some(message(|reason| reason.short.clone()));

    let mut labels = Vec::new();
    for (one, reason) in selected.iter().zip(&reasons) {
        labels.push(Label::new(one.span, "selects nothing"));
        labels.push(Label::new(one.declaration.block.header, &reason.label));
    }
    for side in [&context.rule.run, &context.rule.after] {
        if side.selectors.iter().any(|written| written.span == span) {
            labels.extend(side.use_of(span));
        }
    }
    let finding = finding.labels(labels);

    let assumed: Vec<String> = reasons.into_iter().filter_map(|reason| reason.assumed).collect();
    if assumed.is_empty() { finding } else { finding.assuming(&words::join(&assumed, "and")) }
}

/// Why one selector gives no script.
struct Reason {
    /// Names a registry module by its release.
    in_full: String,
    /// Does so only if `assumed` does not.
    short: String,
    /// Names it by its address.
    label: String,
    assumed: Option<String>,
}

fn reason(context: Context, selected: &Selected, phase: Phase) -> Reason {
    let Context { build, tree, site, rule } = context;
    let declaration = &selected.declaration;
    let address = &declaration.address;

    let expansion = build.evaluator.expand(&rule.module, declaration);
    let has_instances = expansion.is_ok_and(|all| !all.instances.is_empty());
    let lack = if !has_instances {
        "has no instances".into()
    } else if selected.scripts.is_empty() {
        "has no script".into()
    } else {
        format!("has no {} script", phase.name())
    };

    let mut release = None;
    let mut assumed = None;
    if has_instances
        && declaration.mode == Mode::Module
        && let Some(child) = tree.node(site.node).child(&declaration.name)
    {
        let provenance = &tree.node(child).provenance;
        release = provenance.release.as_ref();
        assumed = provenance.assumed.as_ref().map(ToString::to_string);
    }

    let label = format!("{address} {lack}");
    let in_full = format!("{} {lack}", release.unwrap_or(address));
    let short = if assumed.as_ref() == release { label.clone() } else { in_full.clone() };
    Reason { in_full, short, label, assumed }
}
