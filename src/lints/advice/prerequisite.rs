//! `no-timeout` and `delays-login`: what a script that others wait for should say of itself.

use super::Ordered;
use crate::coder::{Phase, Script};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::lints::Survey;
use crate::source::Span;
use crate::terraform::Declaration;

/// Where the user can set an argument of a script.
enum Control<'a> {
    /// The script is the user's own.
    Script,
    /// The script is in the module that this call brings in from elsewhere, and takes the argument from this input.
    Input(&'a Declaration, &'a str),
    /// That module has no input for it.
    None(&'a Declaration),
}

pub fn no_timeout(survey: &Survey) -> Found {
    survey.each_plan(|ordered| without_timeout(ordered).into())
}

pub fn delays_login(survey: &Survey) -> Found {
    survey.each_plan(|ordered| delaying_login(ordered).into())
}

fn without_timeout(ordered: &Ordered) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // The draft form's waits did end.
    let rules = ordered.sites.iter().zip(&ordered.plan.rules).filter(|(site, _)| !site.is_draft);
    for link in rules.flat_map(|(_, resolved)| &resolved.links) {
        let mut members: Vec<_> =
            link.after.iter().filter(|one| ordered.timeout(&one.script) == Some(0)).collect();
        members.dedup_by_key(|member| member.script.header);
        for member in members {
            let script = &member.script;
            let (name, waiter) = (member.name(ordered.tree), link.run[0].script.address());
            let message = format!("{name} has no `timeout`, so if it hangs, {waiter} never runs");
            let finding = |span| Diagnostic::new(Code::NoTimeout, span, message);
            let finding = match control(ordered, script, "timeout") {
                Control::Script => finding(script.argument_span("timeout").unwrap_or(script.header))
                    .help("set `timeout`, in seconds, well above the script's usual time"),
                Control::Input(call, input) => finding(call.block.header)
                    .help(format!("set `{input}` in this call, well above the script's usual time")),
                // Both the wait and the script are someone else's.
                Control::None(_) if ordered.is_remote(link.node) => continue,
                Control::None(call) => finding(member.selector).about(call.block.header).help(
                    "the module has no input for one; if it may hang, call a copy that sets `timeout`, \
                     and otherwise write `# orderlint: ignore[no-timeout]` on this line",
                ),
            };
            findings.push(finding.related(member.selector, "waited for here"));
        }
    }
    findings
}

fn delaying_login(ordered: &Ordered) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let links = ordered.plan.links.iter();
    for link in links.filter(|link| link.phase == Phase::Start) {
        let Some(run) = link.run.iter().find(|run| ordered.blocks_login(&run.script) == Some(true))
        else {
            continue;
        };
        let mut after: Vec<_> = link
            .after
            .iter()
            .filter(|one| ordered.blocks_login(&one.script) == Some(false))
            .collect();
        after.dedup_by_key(|member| member.script.header);
        let is_own = !ordered.is_remote(link.node);
        findings.extend(
            after
                .iter()
                .filter_map(|one| delay(ordered, &run.script, &one.script, one.selector, is_own)),
        );
    }
    for edge in ordered.plan.sync_edges().iter().filter(|edge| edge.phase == Phase::Start) {
        let script = |index: usize, blocks| {
            let script = ordered.plan.scripts[index].resource.as_ref();
            script.filter(|script| ordered.blocks_login(script) == Some(blocks))
        };
        if let (Some(run), Some(after)) = (script(edge.run, true), script(edge.after, false)) {
            let finding =
                delay(ordered, run, after, edge.span, !ordered.is_remote(run.instance.node));
            findings.extend(finding.map(|finding| {
                finding.related(run.argument_span("script").unwrap_or(run.header), "in this script")
            }));
        }
    }
    findings
}

/// `waiter` blocks login and `prerequisite` does not. `is_own` says that the user can edit the wait at `span`.
fn delay(
    ordered: &Ordered,
    waiter: &Script,
    prerequisite: &Script,
    span: Span,
    is_own: bool,
) -> Option<Diagnostic> {
    const ARGUMENT: &str = "start_blocks_login";
    let [on_waiter, on_prerequisite] =
        [waiter, prerequisite].map(|script| control(ordered, script, ARGUMENT));
    let (subject, accept) = match on_prerequisite {
        Control::Script => {
            (prerequisite.header, format!("set `{ARGUMENT}` on {} too", prerequisite.address()))
        }
        Control::Input(call, input) => {
            (call.block.header, format!("say so with `{input}` in {}", call.address))
        }
        Control::None(call) => {
            (call.block.header, "write `# orderlint: ignore[delays-login]` on this line".into())
        }
    };
    let avoid = match on_waiter {
        Control::Script => format!("take `{ARGUMENT}` off {}", waiter.address()),
        Control::Input(call, input) => format!("change `{input}` in {}", call.address),
        Control::None(_) if is_own => "remove the wait".into(),
        Control::None(_) => return None,
    };
    let message = format!(
        "login also waits for {}, because {} blocks login and waits for it",
        prerequisite.address(),
        waiter.address()
    );
    let finding = Diagnostic::new(Code::DelaysLogin, span, message)
        .about(subject)
        .label("this delays login")
        .related(waiter.argument_span(ARGUMENT).unwrap_or(waiter.header), "this blocks login")
        .related(subject, "this does not say that it blocks login");
    Some(finding.help(format!("if login should wait, {accept}; otherwise {avoid}")))
}

fn control<'a>(ordered: &Ordered, script: &'a Script, argument: &'a str) -> Control<'a> {
    let (mut instance, mut name) = (&*script.instance, Some(argument));
    // Each turn goes out by one call, as long as the block that we are at lies in a module from elsewhere.
    while let Some(module) =
        instance.parent.as_deref().filter(|module| ordered.is_remote(module.node))
    {
        let references =
            name.and_then(|name| instance.body()?.value(name)).map(|expr| expr.references());
        let input = references.iter().flatten().find(|reference| reference.root == "var");
        (instance, name) = (module, input.and_then(|input| input.steps.first()?.attribute()));
    }
    match (instance.declaration.as_deref().filter(|_| instance.is_module()), name) {
        (None, _) => Control::Script,
        (Some(call), Some(input)) => Control::Input(call, input),
        (Some(call), None) => Control::None(call),
    }
}
