//! What scripts do when they run: races, locks, and waits that never end.

mod bounds;
mod grace;
mod images;
mod lifetime;
mod locks;
mod modules;
mod needs;
mod polls;
mod preparing;
mod templates;

use serde_json::Value;

use crate::support::{AGENT, Project, order, script, text};

/// An argument whose value is a shell script. `${` is the shell's, and `#{` is Terraform's.
fn heredoc(argument: &str, commands: &str) -> String {
    let commands = commands.replace("${", "$${").replace("%{", "%%{").replace("#{", "${");
    format!("{argument} = <<-EOT\n{commands}\nEOT\n")
}

/// A start script on the main agent. `extra` are more arguments.
fn shell(name: &str, commands: &str, extra: &str) -> String {
    script(name, &format!("{}{extra}", heredoc("script", commands)))
}

/// The scripts `a` and `b`, and whatever `more` declares.
fn pair(a: &str, b: &str, more: &str) -> Project {
    Project::with(format!("{AGENT}{}{}{more}", shell("a", a, ""), shell("b", b, "")))
}

/// A rule between two scripts. `extra` are more arguments.
fn rule(run: &str, after: &str, extra: &str) -> String {
    let list = |name| format!("[\"coder_script.{name}\"]");
    order(&format!("{run}_{after}"), &list(run), &format!("{}\n{extra}", list(after)))
}

/// The findings of one code under `--advice`. The template itself must be valid.
fn findings(project: &Project, code: &str) -> Vec<Value> {
    let output = project.check(&["--advice"]);
    assert_eq!(output.status, 0, "{}", output.stdout);

    let mut found = output.diagnostics();
    found.retain(|finding| finding["code"] == code);
    found
}

fn messages(project: &Project, code: &str) -> Vec<String> {
    findings(project, code).iter().map(|finding| text(&finding["message"]).to_owned()).collect()
}

/// The text of the line on which a finding or a label starts.
fn line(project: &Project, place: &Value) -> String {
    let file = std::fs::read_to_string(project.path(text(&place["file"]))).unwrap();
    let number = place["start"]["line"].as_u64().unwrap() as usize;
    file.lines().nth(number - 1).unwrap().trim().to_owned()
}

/// Holds each case to a test, and names all that fail it.
#[track_caller]
fn assert_each<T: std::fmt::Debug>(cases: &[T], holds: impl Fn(&T) -> bool) {
    let failed: Vec<&T> = cases.iter().filter(|case| !holds(case)).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}
