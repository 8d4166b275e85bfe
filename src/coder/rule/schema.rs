//! Which arguments and blocks a `coder_script_order` and its rules may have.

use super::Site;
use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic, Fix, nearest, words};
use crate::eval::{Instance, Outcome, Scope};
use crate::source::Span;
use crate::syntax::{Block, Body};
use crate::terraform::nested_kind;

const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "provider"];
const RULE_ARGUMENTS: &[&str] = &["run", "after", "requires", "phase"];
const DRAFT_ARGUMENTS: &[&str] = &["run", "after", "state"];

const STATE_HELP: &str =
    "that is the draft form's; write `requires = \"completion\"` or `requires = \"success\"`";

/// Something in a body that should not be there.
struct Stray<'a> {
    name: &'a str,
    span: Span,
    is_block: bool,
}

fn strays<'a>(
    body: &'a Body,
    arguments: &'a [&str],
    blocks: &'a [&str],
) -> impl Iterator<Item = Stray<'a>> {
    let attributes =
        body.attributes.iter().filter(|attribute| !arguments.contains(&attribute.name.as_str()));
    let labels_of = |block: &Block| usize::from(block.kind == "dynamic");
    let nested = body.blocks.iter().filter(move |block| {
        !blocks.contains(&nested_kind(block)) || block.labels.len() != labels_of(block)
    });
    let attributes = attributes.map(|attribute| Stray {
        name: &attribute.name,
        span: attribute.name_span,
        is_block: false,
    });
    attributes.chain(nested.map(|block| Stray {
        name: nested_kind(block),
        span: block.header,
        is_block: true,
    }))
}

impl Stray<'_> {
    fn rename(&self, name: &str) -> Fix {
        let is_quoted = self.span.range().len() != self.name.len();
        Fix::replace(self.span, if is_quoted { words::quote(name) } else { name.into() })
    }

    fn report(&self, place: &str, help: String) -> Diagnostic {
        let what = if self.is_block { "block" } else { "argument" };
        Diagnostic::new(
            Code::UnknownArgument,
            self.span,
            format!("{place} has no {what} `{}`", words::clip(self.name)),
        )
        .help(help)
    }
}

fn source_strays(site: &Site) -> impl Iterator<Item = Stray<'_>> {
    strays(&site.declaration.block.body, META_ARGUMENTS, &["rule", "lifecycle"])
}

pub(super) fn check_source(site: &Site) -> Vec<Diagnostic> {
    let report = |stray: Stray| match stray.name {
        "rule" if stray.is_block => {
            Diagnostic::new(Code::UnknownArgument, stray.span, "a `rule` block has no label")
                .help("write `rule {`")
        }
        "rule" => stray.report(
            "`coder_script_order`",
            "`rule` is a block: write `rule { ... }`, without `=`".into(),
        ),
        name if RULE_ARGUMENTS.contains(&name) => {
            stray.report("`coder_script_order`", "put it inside a `rule { ... }` block".into())
        }
        _ => stray.report("`coder_script_order`", "it holds only `rule { ... }` blocks".into()),
    };
    source_strays(site).map(report).collect()
}

/// A `dynamic` block with no elements is no rule either.
pub(super) fn require_a_rule(
    build: &Build,
    site: &Site,
    source: &Instance,
) -> Outcome<Option<Diagnostic>> {
    let block = &site.declaration.block;
    let rules = || block.body.blocks.iter().filter(|block| nested_kind(block) == "rule");
    // A misspelled or misplaced rule is reported as that.
    let is_meant = |stray: Stray| {
        RULE_ARGUMENTS.contains(&stray.name) || nearest(stray.name, ["rule"]).is_some()
    };
    if rules().any(|rule| rule.kind == "rule") || source_strays(site).any(is_meant) {
        return Ok(None);
    }
    for dynamic in rules() {
        let mut has_rule = false;
        let visited =
            build.evaluator.each_block(&Scope::arguments_of(source), dynamic, &mut |_, _, _| {
                has_rule = true;
                Ok(())
            });
        // The rule's own site reports a failure.
        if has_rule || visited.is_err() {
            return Ok(None);
        }
    }
    let missing =
        Diagnostic::new(Code::MissingRule, block.header, "this `coder_script_order` has no rule");
    if rules().next().is_none() {
        return Ok(Some(
            missing.help("add `rule { ... }` with `run` and `after`, or remove the block"),
        ));
    }
    let empty = rules()
        .filter_map(|dynamic| dynamic.body.value("for_each"))
        .fold(missing, |missing, expr| missing.related(expr.span, "this is empty"));
    let missing = empty.help("give the data source a `count` that is 0 when there are no rules");
    Ok(Some(if source.condition.is_some() && !build.is_validation() {
        missing.assuming("that the block exists")
    } else {
        missing
    }))
}

pub(super) fn check_rule(site: &Site, block: &Block, body: &Body) -> Vec<Diagnostic> {
    let arguments = if site.is_draft { DRAFT_ARGUMENTS } else { RULE_ARGUMENTS };
    let mut missing: Vec<&str> =
        ["run", "after"].into_iter().filter(|name| body.value(name).is_none()).collect();
    let mut found = Vec::new();
    for stray in strays(body, arguments, &[]) {
        let unset = arguments.iter().copied().filter(|name| body.value(name).is_none());
        let near = nearest(stray.name, unset);
        let fix = near
            .as_ref()
            .filter(|near| near.is_clear && !stray.is_block)
            .map(|near| stray.rename(&near.name));
        let near = near.map(|near| near.name);
        // A misspelled argument is not also a missing one.
        missing.retain(|name| Some(*name) != near.as_deref());
        let help = match near {
            _ if stray.name == "state" => STATE_HELP.into(),
            Some(near) if stray.is_block => format!("write `{near} = ...`"),
            Some(near) => format!("did you mean `{near}`?"),
            None => help_for_other_word(stray.name, arguments),
        };
        found.push(stray.report("a rule", help).fix(fix));
    }
    if !missing.is_empty() {
        let names =
            words::join(&missing.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>(), "or");
        let help = "`run` lists what waits and `after` what it waits for, as in `after = [\"coder_script.clone\"]`";
        found.push(
            Diagnostic::new(
                Code::MissingArgument,
                block.header,
                format!("this rule has no {names}"),
            )
            .help(help),
        );
    }
    found
}

/// For the words that people bring from Terraform and from other tools.
fn help_for_other_word(name: &str, arguments: &[&str]) -> String {
    let help = match name {
        "before" => "turn the rule around: what comes later goes in `run`, and the rest in `after`",
        "depends_on" | "needs" | "wait_for" | "waits_for" | "wants" | "dependencies" => {
            "write `after` for what the scripts in `run` wait for"
        }
        "script" | "scripts" => "write `run` for the scripts that wait",
        "timeout" => {
            "a wait has no timeout; set `timeout` on the `coder_script` that is waited for"
        }
        "agent_id" => "remove it; a rule takes its agent from the scripts that it selects",
        "count" | "for_each" => "put it on the `data` block, or write `dynamic \"rule\"`",
        _ => {
            let names = words::some_of(arguments.iter().map(|name| format!("`{name}`")));
            return format!("a rule has {names}");
        }
    };
    help.into()
}
