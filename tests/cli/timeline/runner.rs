//! Stands in for Coder's agent: runs a template's scripts in bash under its rules, and writes the
//! record. It reads the template with a general HCL parser, and takes nothing from orderlint.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Instant, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use hcl::{Body, Expression};
use serde_json::{Value, json};

/// Put before each script, so that a second of `sleep` takes two milliseconds.
pub const HURRY: &str = r#"sleep() { command sleep "$(printf '0.%03d' $(($1 * 2)))"; }; "#;

struct Script {
    display_name: String,
    text: String,
    /// The addresses of those whose success it needs.
    prerequisites: Vec<String>,
}

/// The strings of an argument, which is one string or a list of them.
fn strings(body: &Body, name: &str) -> Vec<String> {
    let text = |expression: &Expression| match expression {
        Expression::String(text) => text.clone(),
        other => panic!("the runner takes only literals: {other}"),
    };
    match body.attributes().find(|attribute| attribute.key() == name).unwrap().expr() {
        Expression::Array(items) => items.iter().map(text).collect(),
        other => vec![text(other)],
    }
}

fn scripts_of(template: &str) -> BTreeMap<String, Script> {
    let body = hcl::parse(template).unwrap();
    let blocks = |kind: &'static str| {
        body.blocks()
            .filter(move |block| block.labels.first().is_some_and(|label| label.as_str() == kind))
    };

    let mut scripts = BTreeMap::new();
    let mut add = |address: String, display_name: String, text: String| {
        scripts.insert(address, Script { display_name, text, prerequisites: Vec::new() });
    };
    for agent in blocks("coder_agent") {
        add(
            "agent".into(),
            "Startup Script".into(),
            strings(&agent.body, "startup_script").concat(),
        );
    }
    for script in blocks("coder_script") {
        let [name, text] =
            ["display_name", "script"].map(|name| strings(&script.body, name).concat());
        add(format!("coder_script.{}", script.labels[1].as_str()), name, text);
    }

    for rule in blocks("coder_script_order").flat_map(|order| order.body.blocks()) {
        assert_eq!(rule.body.attributes().count(), 2, "the runner knows only `run` and `after`");
        for run in strings(&rule.body, "run") {
            scripts.get_mut(&run).unwrap().prerequisites.extend(strings(&rule.body, "after"));
        }
    }
    scripts
}

/// Starts the template in an empty home folder. Times are taken on this thread alone, so their
/// order is that of its own steps, however the machine schedules the scripts.
pub fn start(template: &str, prelude: &str) -> Value {
    let home = tempfile::tempdir().unwrap();
    let (origin, clock) = (SystemTime::now(), Instant::now());
    let now = || {
        DateTime::<Utc>::from(origin + clock.elapsed()).to_rfc3339_opts(SecondsFormat::Micros, true)
    };

    let mut waiting = scripts_of(template);
    let total = waiting.len();
    let mut succeeded: BTreeMap<String, bool> = BTreeMap::new();
    let mut rows = Vec::new();
    let (sender, ended) = mpsc::channel();

    while rows.len() < total {
        for (address, script) in std::mem::take(&mut waiting) {
            let outcomes =
                Vec::from_iter(script.prerequisites.iter().map(|after| succeeded.get(after)));
            if outcomes.contains(&Some(&false)) {
                sender.send((address, script.display_name, None)).unwrap();
            } else if outcomes.contains(&None) {
                waiting.insert(address, script);
            } else {
                let mut bash = Command::new("bash");
                bash.args(["-c", &format!("{prelude}{}", script.text)]).env("HOME", home.path());
                bash.current_dir(home.path()).stdout(Stdio::null()).stderr(Stdio::null());

                let (started_at, sender) = (now(), sender.clone());
                let mut child = bash.spawn().unwrap();
                std::thread::spawn(move || {
                    let code = child.wait().unwrap().code().unwrap();
                    sender.send((address, script.display_name, Some((started_at, code)))).unwrap();
                });
            }
        }

        let (address, display_name, run) = ended.recv().unwrap();
        let ended_at = now();
        let (status, (started_at, exit_code)) = match run {
            Some(run @ (_, 0)) => ("ok", run),
            Some(run) => ("exit_failure", run),
            None => ("skipped", (ended_at.clone(), 0)),
        };
        succeeded.insert(address, status == "ok");
        rows.push(json!({
            "started_at": started_at, "ended_at": ended_at, "exit_code": exit_code, "stage": "start",
            "status": status, "display_name": display_name, "workspace_agent_name": "main",
            "workspace_agent_id": "00000000-0000-4000-8000-000000000001",
        }));
    }
    json!({"provisioner_timings": [], "agent_script_timings": rows, "agent_connection_timings": []})
}
