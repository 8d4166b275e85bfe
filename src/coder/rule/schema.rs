//! Which arguments and blocks a `coder_script_order` and its rules may have.

use super::Site;
use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic, Fix, Label, nearest, words};
use crate::eval::{Instance, Scope};
use crate::source::Span;
use crate::syntax::{Block, Body};
use crate::terraform::nested_kind;

const META_ARGUMENTS: &[&str] = &["count", "for_each", "depends_on", "provider"];
const RULE_ARGUMENTS: &[&str] = &["run", "after", "requires", "phase"];
const DRAFT_ARGUMENTS: &[&str] = &["run", "after", "state"];

const STATE_HELP: &str =
    "that is the draft form's; write `requires = \"completion\"` or `requires = \"success\"`";
const SIDES_HELP: &str = "`run` lists what waits and `after` what it waits for, as in \
                          `after = [\"coder_script.clone\"]`";

/// Something in a body that should not be there.
struct Stray<'a> {
    name: &'a str,
    span: Span,
    is_block: bool,
}

/// What a body has other than these arguments, and these blocks with the right labels.
fn strays<'a>(body: &'a Body, arguments: &[&str], blocks: &[&str]) -> Vec<Stray<'a>> {
    let mut strays = Vec::new();
    for attribute in &body.attributes {
        if !arguments.contains(&attribute.name.as_str()) {
            strays.push(Stray {
                name: &attribute.name,
                span: attribute.name_span,
                is_block: false,
            });
        }
    }

    for block in &body.blocks {
        let labels = usize::from(block.kind == "dynamic");
        if !blocks.contains(&nested_kind(block)) || block.labels.len() != labels {
            strays.push(Stray { name: nested_kind(block), span: block.header, is_block: true });
        }
    }
    strays
}

impl Stray<'_> {
    fn rename(&self, name: &str) -> Fix {
        let is_quoted = self.span.range().len() != self.name.len();
        Fix::replace(self.span, if is_quoted { words::quote(name) } else { name.into() })
    }

    fn report(&self, place: &str, help: String) -> Diagnostic {
        let what = if self.is_block { "block" } else { "argument" };
        let message = format!("{place} has no {what} `{}`", words::clip(self.name));
        Diagnostic::new(Code::UnknownArgument, self.span, message).help(help)
    }
}

fn source_strays(site: &Site) -> Vec<Stray<'_>> {
    strays(&site.declaration.block.body, META_ARGUMENTS, &["rule", "lifecycle"])
}

pub(super) fn check_source(site: &Site) -> Vec<Diagnostic> {
    let report = |stray: Stray| {
        let help = match stray.name {
            "rule" if stray.is_block => {
                let message = "a `rule` block has no label";
                return Diagnostic::new(Code::UnknownArgument, stray.span, message)
                    .help("write `rule {`");
            }
            "rule" => "`rule` is a block: write `rule { ... }`, without `=`",
            name if RULE_ARGUMENTS.contains(&name) => "put it inside a `rule { ... }` block",
            _ => "it holds only `rule { ... }` blocks",
        };
        site.declaration.refuse_stray(stray.report("`coder_script_order`", help.into()))
    };
    source_strays(site).into_iter().map(report).collect()
}

/// A `dynamic` block with no elements is no rule either.
pub(super) fn require_a_rule(build: &Build, site: &Site, source: &Instance) -> Option<Diagnostic> {
    let block = &site.declaration.block;
    let rules: Vec<&Block> =
        block.body.blocks.iter().filter(|nested| nested_kind(nested) == "rule").collect();

    // A misspelled or misplaced rule is reported as that.
    let is_meant = |stray: &Stray| {
        RULE_ARGUMENTS.contains(&stray.name) || nearest(stray.name, ["rule"]).is_some()
    };
    if rules.iter().any(|rule| rule.kind == "rule")
        || (!site.declaration.is_overridden && source_strays(site).iter().any(is_meant))
        || !rules.iter().all(|dynamic| is_empty(build, source, dynamic))
    {
        return None;
    }

    let missing =
        Diagnostic::new(Code::MissingRule, block.header, "this `coder_script_order` has no rule");
    if rules.is_empty() {
        return Some(
            missing.help("add `rule { ... }` with `run` and `after`, or remove the block"),
        );
    }

    let collections = rules.iter().filter_map(|dynamic| dynamic.body.value("for_each"));
    let missing = missing
        .labels(collections.map(|expr| Label::new(expr.span, "this is empty")))
        .help("give the data source a `count` that is 0 when there are no rules");
    if source.condition.is_some() && !build.is_validation() {
        return Some(missing.assuming("that the block exists"));
    }
    Some(missing)
}

/// A block that fails is not known to be empty, and its own site reports that.
fn is_empty(build: &Build, source: &Instance, dynamic: &Block) -> bool {
    let mut has_rule = false;
    let visited =
        build.evaluator.each_block(&Scope::arguments_of(source), dynamic, &mut |_, _, _| {
            has_rule = true;
            Ok(())
        });
    visited.is_ok() && !has_rule
}

pub(super) fn check_rule(site: &Site, block: &Block, body: &Body) -> Vec<Diagnostic> {
    let arguments = if site.is_draft { DRAFT_ARGUMENTS } else { RULE_ARGUMENTS };
    let is_unset = |name: &&str| body.value(name).is_none();
    let mut missing: Vec<&str> = ["run", "after"].into_iter().filter(is_unset).collect();
    let mut found = Vec::new();

    for stray in strays(body, arguments, &[]) {
        let near = nearest(stray.name, arguments.iter().copied().filter(is_unset));
        let fix = match &near {
            Some(near) if near.is_clear && !stray.is_block => Some(stray.rename(&near.name)),
            _ => None,
        };

        // A misspelled argument is not also a missing one.
        let near = near.map(|near| near.name);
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
        let names: Vec<String> = missing.iter().map(|name| format!("`{name}`")).collect();
        let message = format!("this rule has no {}", words::join(&names, "or"));
        found.push(Diagnostic::new(Code::MissingArgument, block.header, message).help(SIDES_HELP));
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
