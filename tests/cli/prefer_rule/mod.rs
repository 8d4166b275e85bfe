//! `prefer-rule`: rules in place of sync calls. How commands are cut out is tested beside the
//! reader.

mod generated;
mod left;
mod replaced;
#[cfg(unix)]
mod running;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{AGENT, Project, script, text};

const TRAPPED_A: &str = "trap 'SYNC complete a' EXIT\nSYNC start a\nmake a";
const B_WANTS_A: &str = "SYNC want b a\nSYNC start b\nmake b";

/// `SYNC` is short for `coder exp sync`.
fn spelled(lines: &str) -> String {
    lines.replace("SYNC", "coder exp sync")
}

fn heredoc(lines: &str) -> String {
    let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("  {line}\n") };
    format!("<<-EOT\n{}EOT", spelled(lines).lines().map(indented).collect::<String>())
}

fn running(name: &str, lines: &str) -> String {
    script(name, &format!("script = {}", heredoc(lines)))
}

fn project(blocks: &[&str]) -> Project {
    Project::with(AGENT.to_owned() + &blocks.concat())
}

fn pair(a: &str, b: &str) -> Project {
    project(&[&running("a", a), &running("b", b)])
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

fn advice(project: &Project) -> Vec<Value> {
    let mut all = project.check(&["--advice"]).diagnostics();
    all.retain(|finding| finding["code"] == "prefer-rule");
    all
}

fn run_fix(project: &Project) {
    project.run(&["check", "--advice", "--allow", "missing-order", "--fix", "--unsafe-fixes"]);
}

/// Fixes the project, and returns its `main.tf`. No fault may be left, and no more to fix.
#[track_caller]
fn fix(project: &Project) -> String {
    run_fix(project);
    let fixed = read(project, "main.tf");

    let after = project.check(&["--strict"]);
    assert_eq!(after.status, 0, "{fixed}\n{}", after.stdout);
    run_fix(project);
    assert_eq!(read(project, "main.tf"), fixed);
    fixed
}

/// The edges in one list of the graph, each as its two scripts and its `detail`.
fn edges(project: &Project, list: &str, detail: &str) -> BTreeSet<[String; 3]> {
    let graph = project.run(&["graph", "--format", "json"]).json();
    let field = |edge: &Value, name| text(&edge[name]).replace("coder_script.", "");
    let all = graph[list].as_array().unwrap().iter();
    all.map(|edge| ["run", "after", detail].map(|name| field(edge, name))).collect()
}

/// Each as `RUN AFTER REQUIRES`.
fn rules(project: &Project) -> Vec<String> {
    edges(project, "dependencies", "requires").iter().map(|edge| edge.join(" ")).collect()
}
