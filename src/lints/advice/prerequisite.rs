//! `no-timeout` and `delays-login`: what a script that others wait for should say of itself.

use std::rc::Rc;

use crate::coder::{Phase, Script};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::eval::Instance;
use crate::lints::Survey;
use crate::order::plan::Ordered;
use crate::order::{Link, Member};
use crate::source::Span;
use crate::terraform::Declaration;

const BLOCKS_LOGIN: &str = "start_blocks_login";

/// Where the user can set an argument of a script.
enum Control<'a> {
    /// The script is the user's own.
    Script,
    /// This call brings the script in from elsewhere, and this input gives the argument.
    Input(&'a Declaration, &'a str),
    /// That module has no input for it.
    None(&'a Declaration),
}

pub fn no_timeout(survey: &Survey) -> Found {
    if survey.rules.sites.is_empty() {
        return Found::default();
    }
    survey.each_plan(|ordered| without_timeout(ordered).into())
}

pub fn delays_login(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    if survey.rules.sites.is_empty() && explorer.scripts.sync_blocks(explorer.template).is_empty() {
        return Found::default();
    }
    survey.each_plan(|ordered| delaying_login(ordered).into())
}

fn without_timeout(ordered: &Ordered) -> Vec<Diagnostic> {
    let mut findings = Vec::new();

    // The draft form's waits did end.
    let rules = ordered.sites.iter().zip(&ordered.plan.rules).filter(|(site, _)| !site.is_draft);
    for link in rules.flat_map(|(_, resolved)| &resolved.links) {
        let members = awaited_blocks(link, |script| {
            ordered.inventory().resource(script).timeout(ordered.build) == Some(0)
        });
        findings.extend(members.iter().filter_map(|member| may_hang(ordered, link, member)));
    }
    findings
}

/// Of the scripts that a link waits for and that pass a test, one from each block.
fn awaited_blocks(link: &Link, test: impl Fn(&Rc<Script>) -> bool) -> Vec<&Member> {
    let mut members: Vec<_> = link.after.iter().filter(|member| test(&member.script)).collect();
    members.dedup_by_key(|member| member.script.header);
    members
}

fn may_hang(ordered: &Ordered, link: &Link, member: &Member) -> Option<Diagnostic> {
    let script = &member.script;
    let message = format!(
        "{} has no `timeout`, so if it hangs, {} never runs",
        member.name(ordered.tree),
        link.run[0].script.address()
    );
    let note = |span| Diagnostic::new(Code::NoTimeout, span, message);

    let note = match control(ordered, script, "timeout") {
        Control::Script => note(script.argument_span("timeout").unwrap_or(script.header))
            .help("set `timeout`, in seconds, well above the script's usual time"),
        Control::Input(call, input) => note(call.block.header)
            .help(format!("set `{input}` in this call, well above the script's usual time")),
        // The user can do nothing about it.
        Control::None(_) => return None,
    };
    Some(note.related(member.selector, "waited for here"))
}

fn delaying_login(ordered: &Ordered) -> Vec<Diagnostic> {
    let plan = ordered.plan;
    let blocks_login =
        |script: &Rc<Script>| ordered.inventory().resource(script).blocks_login(ordered.build);
    let blocks = |script: &Rc<Script>| blocks_login(script) == Some(true);
    let does_not_block = |script: &Rc<Script>| blocks_login(script) == Some(false);
    let mut findings = Vec::new();

    for link in plan.links.iter().filter(|link| link.phase == Phase::Start) {
        let Some(run) = link.run.iter().find(|run| blocks(&run.script)) else { continue };
        let is_own = !ordered.is_remote(link.node);

        for after in awaited_blocks(link, does_not_block) {
            findings.extend(delay(ordered, &run.script, &after.script, after.selector, is_own));
        }
    }

    for edge in plan.sync_edges().iter().filter(|edge| edge.phase == Phase::Start) {
        if let Some(run) = &plan.scripts[edge.run].resource
            && let Some(after) = &plan.scripts[edge.after].resource
            && blocks(run)
            && does_not_block(after)
        {
            let is_own = !ordered.is_remote(run.instance.node);
            let text = run.argument_span("script").unwrap_or(run.header);
            let note = delay(ordered, run, after, edge.span, is_own);
            findings.extend(note.map(|note| note.related(text, "in this script")));
        }
    }
    findings
}

/// `waiter` blocks login and `prerequisite` does not. `is_own` says that the user can edit the wait
/// at `span`.
fn delay(
    ordered: &Ordered,
    waiter: &Script,
    prerequisite: &Script,
    span: Span,
    is_own: bool,
) -> Option<Diagnostic> {
    let acceptance = control(ordered, prerequisite, BLOCKS_LOGIN);
    let can_accept = !matches!(acceptance, Control::None(_));
    let (subject, accept) = match acceptance {
        Control::Script => {
            (prerequisite.header, format!("set `{BLOCKS_LOGIN}` on {} too", prerequisite.address()))
        }
        Control::Input(call, input) => {
            (call.block.header, format!("say so with `{input}` in {}", call.address))
        }
        Control::None(call) => {
            (call.block.header, "write `# orderlint: ignore[delays-login]` on this line".into())
        }
    };
    let avoid = match control(ordered, waiter, BLOCKS_LOGIN) {
        Control::Script => format!("take `{BLOCKS_LOGIN}` off {}", waiter.address()),
        Control::Input(call, input) => format!("change `{input}` in {}", call.address),
        Control::None(_) if is_own && can_accept => "remove the wait".into(),
        Control::None(_) => return None,
    };

    let message = format!(
        "login also waits for {}, because {} blocks login and waits for it",
        prerequisite.address(),
        waiter.address()
    );
    let note = Diagnostic::new(Code::DelaysLogin, span, message)
        .about(subject)
        .label("this delays login")
        .related(waiter.argument_span(BLOCKS_LOGIN).unwrap_or(waiter.header), "this blocks login")
        .related(subject, "this does not say that it blocks login");
    Some(note.help(format!("if login should wait, {accept}; otherwise {avoid}")))
}

fn control<'a>(ordered: &Ordered, script: &'a Script, argument: &'a str) -> Control<'a> {
    let mut instance = &*script.instance;
    let mut name = Some(argument);

    // Each turn goes out by one call, for as long as the block lies in a module from elsewhere.
    while let Some(module) = instance.parent.as_deref()
        && ordered.is_remote(module.node)
    {
        name = name.and_then(|name| input_behind(instance, name));
        instance = module;
    }

    match (instance.declaration.as_deref(), name) {
        (Some(call), Some(input)) if instance.is_module() => Control::Input(call, input),
        (Some(call), None) if instance.is_module() => Control::None(call),
        _ => Control::Script,
    }
}

/// The first variable that an argument reads.
fn input_behind<'a>(instance: &'a Instance, argument: &str) -> Option<&'a str> {
    let references = instance.body()?.value(argument)?.references();
    let variable = references.iter().find(|reference| reference.root == "var")?;
    variable.steps.first()?.attribute()
}
