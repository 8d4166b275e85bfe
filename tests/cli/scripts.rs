//! Scripts that start badly, in templates that have no rule.

use crate::support::{AGENT, Project, script, text};

const SYNTAX: &str = "warning[script-syntax]";
const NEVER_ENDS: &str = "warning[never-ends]";
const HOLDS_OUTPUT: &str = "warning[background-output]";
const NONE: [&str; 0] = [];

const WINDOWS: &str = "resource \"coder_agent\" \"main\" {\n  os = \"windows\"\n}\n";
const BLOCKS: &str = "start_blocks_login = true";
const SERVER: &str = "code-server --auth none";

fn heredoc(name: &str, lines: &str) -> String {
    format!("{name} = <<-EOT\n{lines}\nEOT")
}

fn running(lines: &str, extra: &str) -> String {
    script("s", &format!("{extra}\n{}", heredoc("script", lines)))
}

fn agent(arguments: &str) -> String {
    format!("resource \"coder_agent\" \"main\" {{\n{arguments}\n}}\n")
}

fn checkbox(name: &str) -> String {
    format!(
        "data \"coder_parameter\" \"{name}\" {{\nname = \"{name}\"\ntype = \"bool\"\ndefault = false\n}}\n"
    )
}

fn git_clone(hook: &str) -> String {
    format!(
        "module \"m\" {{\nsource = \"registry.coder.com/coder/git-clone/coder\"\nversion = \"1.2.3\"\n\
         agent_id = coder_agent.main.id\nurl = \"https://example.com/shop\"\n{}\n}}\n",
        heredoc("post_clone_script", hook)
    )
}

fn codes(blocks: &[&str]) -> Vec<String> {
    Project::with(blocks.concat()).check(&[]).codes()
}

#[test]
fn the_login_waits_in_vain_only_for_a_blocking_script_without_a_timeout() {
    assert_eq!(codes(&[AGENT, &running(SERVER, BLOCKS)]), [NEVER_ENDS]);
    assert_eq!(codes(&[AGENT, &running(SERVER, "")]), NONE);
    assert_eq!(codes(&[AGENT, &running(SERVER, &format!("{BLOCKS}\ntimeout = 60"))]), NONE);
    assert_eq!(codes(&[WINDOWS, &running(SERVER, BLOCKS)]), NONE);

    let own =
        |setting: &str| codes(&[&agent(&format!("{setting}\nstartup_script = \"{SERVER}\""))]);
    assert_eq!(own("startup_script_behavior = \"blocking\""), [NEVER_ENDS]);
    assert_eq!(own("login_before_ready = false"), [NEVER_ENDS]);
    assert_eq!(own("startup_script_behavior = \"non-blocking\""), NONE);
    assert_eq!(own(""), NONE);
}

#[test]
fn a_hook_is_part_of_the_script_that_runs_it() {
    assert_eq!(codes(&[AGENT, &git_clone("sleep infinity")]), [NEVER_ENDS]);
    assert_eq!(codes(&[AGENT, &git_clone("make")]), NONE);
}

#[test]
fn without_a_rule_only_a_job_that_surely_stays_holds_the_output() {
    let job = format!("{SERVER} &");
    assert_eq!(codes(&[AGENT, &running(&job, "")]), [HOLDS_OUTPUT]);
    assert_eq!(codes(&[AGENT, &running(&job, "run_on_stop = true")]), [HOLDS_OUTPUT]);
    assert_eq!(codes(&[&agent(&heredoc("startup_script", &job))]), [HOLDS_OUTPUT]);

    assert_eq!(codes(&[AGENT, &running("./warm-up.sh &", "")]), NONE);
    assert_eq!(codes(&[AGENT, &running(&format!("{SERVER} >/tmp/log 2>&1 &"), "")]), NONE);
    assert_eq!(
        codes(&[AGENT, &running(&job, "run_on_start = false\ncron = \"0 0 * * * *\"")]),
        NONE
    );
}

#[test]
fn a_fault_behind_two_checkboxes_says_which() {
    let lines = format!("%{{ if data.coder_parameter.b.value }}\n{SERVER} &\n%{{ endif }}");
    let script = running(&lines, "count = data.coder_parameter.a.value ? 1 : 0");
    let output =
        Project::with([AGENT, &checkbox("a"), &checkbox("b"), &script].concat()).check(&[]);

    assert_eq!(output.codes(), [HOLDS_OUTPUT]);
    let values = serde_json::json!({"a": "true", "b": "true"});
    assert_eq!(output.diagnostics()[0]["when"]["parameters"], values);
}

#[test]
fn a_lone_module_gets_what_holds_whatever_its_inputs_are() {
    let module = |lines: &str| {
        let variables = "variable \"agent_id\" {}\nvariable \"serve\" {\ndefault = true\n}\n";
        codes(&[variables, &running(lines, "agent_id = var.agent_id")])
    };
    assert_eq!(module(&format!("#!/bin/sh\n{SERVER} &")), [HOLDS_OUTPUT]);
    assert_eq!(module(&format!("#!/bin/sh\n%{{ if var.serve }}\n{SERVER} &\n%{{ endif }}")), NONE);
    assert_eq!(module("if (Test-Path C:\\shop) { Write-Host $$env:USER }"), NONE);
}

#[test]
fn windows_line_ends_are_one_fault_for_each_file() {
    let second = script("t", &heredoc("script", "make"));
    let saved = |agent: &str, lines: &str| {
        codes(&[&[agent, &running(lines, ""), &second].concat().replace('\n', "\r\n")])
    };
    assert_eq!(saved(AGENT, "make"), [SYNTAX]);
    assert_eq!(saved(WINDOWS, "make"), NONE);

    let in_a_file = |content: &str| {
        let main = AGENT.to_owned() + &script("s", "script = file(\"run\")");
        Project::with(main).file("run", content).check(&[]).codes()
    };
    assert_eq!(in_a_file("#!/bin/sh\nmake\r\n"), [SYNTAX]);
    assert_eq!(in_a_file("#!/usr/bin/env python3\r\nprint(1)\r\n"), NONE);

    let on_purpose = script("s", "script = \"printf 'PING\\r\\n' | nc localhost 6379\"");
    assert_eq!(codes(&[AGENT, &on_purpose]), NONE);
}

#[test]
fn advice_names_each_script_and_module_that_was_not_read() {
    let module = |name: &str, input: &str| {
        format!("module \"{name}\" {{\nsource = \"git::https://example.com/m\"\n{input}\n}}\n")
    };
    let blocks = [
        AGENT,
        &module("tools", "agent_id = coder_agent.main.id"),
        &module("network", "cidr = \"10.0.0.0/8\""),
        &running("#!/usr/bin/env python3\nprint(1)", ""),
        "variable \"setup\" {}\n",
        &script("given", "script = var.setup"),
        &script("read", "script = \"make\""),
    ];
    let project = Project::with(blocks.concat());
    assert_eq!(project.check(&[]).codes(), NONE);

    let notes = project.check(&["--advice"]).diagnostics();
    let subjects: Vec<_> =
        notes.iter().map(|note| text(&note["message"]).split(' ').nth(1)).collect();
    assert_eq!(subjects, ["module.tools", "coder_script.s", "coder_script.given"].map(Some));
    assert!(notes.iter().all(|note| note["code"] == "unchecked" && note["help"].is_string()));
}
