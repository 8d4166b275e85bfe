//! The fixes that write rules.

mod agent;
mod page;
mod provider;
mod rules;

use std::fs;

use crate::fixes::version;
use crate::support::{AGENT, Output, Project, text};

const FIX: &[&str] = &["--advice", "--fix", "--unsafe-fixes"];
const CLONES: &str = "git clone https://example.com/shop.git ~/shop";
const ENTERS: &str = "cd ~/shop && make";

/// A start script, laid out as by `terraform fmt`, after a blank line.
fn script(name: &str, body: &str) -> String {
    format!(
        "\nresource \"coder_script\" \"{name}\" {{\n  agent_id     = coder_agent.main.id\n  \
         run_on_start = true\n  script       = \"{body}\"\n}}\n"
    )
}

/// `build` needs what `clone` makes.
fn racing() -> String {
    [AGENT, &script("clone", CLONES), &script("build", ENTERS)].concat()
}

const RULE: &str = r#"
data "coder_script_order" "startup" {
  # coder_script.build needs ~/shop, which coder_script.clone makes.
  rule {
    run      = ["coder_script.build"]
    after    = ["coder_script.clone"]
    requires = "completion"
  }
}
"#;

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

/// Fixes the project, which must leave no race, error or warning, and nothing for a second run.
#[track_caller]
fn fix(project: &Project) -> Output {
    let output = project.check(FIX);
    let is_left = |code: &String| !code.starts_with("note") || code.contains("missing-order");
    assert!(!output.codes().iter().any(is_left), "{}", output.stdout);
    assert_eq!(project.run(&["--advice", "--diff", "--unsafe-fixes"]).stdout, "");
    output
}

/// `main` has `«before→after»` where it is to change.
#[track_caller]
fn assert_rewrites(main: &str) {
    let mut project = Project::with(version(main, 0));
    if main.contains('\r') {
        project = project.file(".orderlint.toml", "[levels]\nscript-syntax = \"allow\"\n");
    }
    fix(&project);
    assert_eq!(read(&project, "main.tf"), version(main, 1));
}

/// The race is reported, nothing is written, and the help has `reason`.
#[track_caller]
fn assert_refuses(project: &Project, reason: &str) {
    let found = project.check(&["--advice", "--unsafe-fixes"]).diagnostics();
    let race = found.iter().find(|found| found["code"] == "missing-order").expect(reason);
    let help = text(&race["help"]);

    assert!(help.starts_with("no rule is written, because") && help.contains(reason), "{help}");
    assert!(race["fix"].is_null());
    assert_eq!(project.run(&["--advice", "--diff", "--unsafe-fixes"]).stdout, "");
}

/// Each edge of the graph as `RUN AFTER`, without `coder_script.`.
fn edges(project: &Project) -> Vec<String> {
    let graph = project.run(&["graph", "--format", "json"]).json();
    let edge = |edge: &serde_json::Value| {
        format!("{} {}", text(&edge["run"]), text(&edge["after"])).replace("coder_script.", "")
    };

    let mut edges: Vec<String> =
        graph["dependencies"].as_array().unwrap().iter().map(edge).collect();
    edges.sort();
    edges
}
