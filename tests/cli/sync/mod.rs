//! The checks of `coder exp sync` units. How shell text is read is tested beside the reader.

mod calls;
mod cycles;
mod hooks;
mod starts;
mod texts;
mod units;

use serde_json::{Value, json};

use crate::support::{AGENT, Project, order, script, text};

const DEADLOCK: &str = "warning[sync-deadlock]";
const UNKNOWN: &str = "warning[sync-unknown-unit]";
const NEVER: &str = "warning[sync-never-completes]";
const SHARED: &str = "warning[sync-shared-unit]";
const INVALID: &str = "warning[sync-invalid-call]";
const IDLE: &str = "warning[sync-idle-want]";
const UNCHECKED: &str = "note[unchecked]";
const NONE: [&str; 0] = [];

const OWNER: &str = "data \"coder_workspace_owner\" \"me\" {}\n";
const OTHER_AGENT: &str = "resource \"coder_agent\" \"other\" {}\n";
const ON_STOP: &str = "run_on_stop = true";

/// `SYNC` is short for `coder exp sync`.
fn spelled(lines: &str) -> String {
    lines.replace("SYNC", "coder exp sync")
}

fn running(name: &str, lines: &str, extra: &str) -> String {
    script(name, &format!("{extra}\nscript = <<-EOT\n{}\nEOT", spelled(lines)))
}

/// The usual calls of a unit that wants `wanted`.
fn lines(name: &str, wanted: &str) -> String {
    let want =
        if wanted.is_empty() { String::new() } else { format!("SYNC want {name} {wanted}\n") };
    spelled(&format!("trap 'SYNC complete {name}' EXIT\n{want}SYNC start {name}"))
}

fn unit(name: &str, wanted: &str) -> String {
    running(name, &lines(name, wanted), "")
}

fn toggle(name: &str, default: bool) -> String {
    format!(
        "data \"coder_parameter\" \"{name}\" {{\n  name = \"{name}\"\n  type = \"bool\"\n  default = {default}\n}}\n"
    )
}

fn after(run: &str, after: &str) -> String {
    order(run, &format!("[\"coder_script.{run}\"]"), &format!("[\"coder_script.{after}\"]"))
}

fn project(blocks: &[&str]) -> Project {
    Project::with(AGENT.to_owned() + &blocks.concat())
}

fn codes(blocks: &[&str]) -> Vec<String> {
    project(blocks).check(&[]).codes()
}

#[track_caller]
fn only(project: &Project, code: &str) -> Value {
    let output = project.check(&[]);
    assert_eq!(output.codes(), [code], "{}", output.stdout);
    output.diagnostics().remove(0)
}

/// The file of a diagnostic or label, and the text under it.
fn underlined(project: &Project, place: &Value) -> String {
    let file = std::fs::read_to_string(project.path(text(&place["file"]))).unwrap();
    let number = |end: &str, field: &str| place[end][field].as_u64().unwrap() as usize - 1;
    let line = file.trim_start_matches('\u{feff}').lines().nth(number("start", "line")).unwrap();
    let shown: String =
        line.chars().take(number("end", "column")).skip(number("start", "column")).collect();
    format!("{}: {shown}", text(&place["file"]))
}
