//! `no-timeout` and `delays-login`: what a script that others wait for should say of itself.

use rustc_hash::FxHashMap;

use super::Ordered;
use crate::coder::sync::Participant;
use crate::coder::{Phase, Script};
use crate::diagnostic::{Code, Diagnostic};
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

pub(super) fn without_timeout(ordered: &Ordered) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // The draft form's waits did end.
    let rules = ordered.rules.iter().filter(|(site, _)| !site.is_draft);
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

pub(super) fn delaying_login(ordered: &Ordered) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let links = ordered.rules.iter().flat_map(|(_, resolved)| &resolved.links);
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
    let scripts: FxHashMap<_, _> =
        ordered.scripts.iter().map(|script| (script.instance.id, &**script)).collect();
    for edge in ordered.syncs.iter().filter(|edge| edge.phase == Phase::Start) {
        let script = |end: &Participant, blocks| {
            scripts
                .get(&end.instance.id)
                .filter(|script| ordered.blocks_login(script) == Some(blocks))
        };
        if let (Some(run), Some(after)) = (script(&edge.run, true), script(&edge.after, false)) {
            let finding =
                delay(ordered, run, after, edge.span, !ordered.is_remote(run.instance.node));
            findings.extend(
                finding.map(|finding| finding.related(edge.run.argument, "in this script")),
            );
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
