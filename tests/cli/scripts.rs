//! Scripts that start badly, in templates that have no rule.

use crate::support::{AGENT, Project, script, text};

const SYNTAX: &str = "warning[script-syntax]";
const DOLLAR: &str = "warning[doubled-dollar]";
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
fn the_environment_is_varied_only_for_a_script_that_has_a_job() {
    let check = |command: &str| {
        let script = heredoc("startup_script", &format!("[ \"$WEB\" = true ] && {{ {command}\n}}"));
        let agent = agent(&format!("env = {{ WEB = data.coder_parameter.a.value }}\n{script}"));
        Project::with(agent + &checkbox("a")).check(&["--verbose"])
    };
    assert_eq!(check(&format!("{SERVER} &")).codes(), [HOLDS_OUTPUT]);
    assert_eq!(check("make").stderr.matches("reading a script").count(), 1);
}

#[test]
fn a_process_id_may_have_a_suffix_that_is_no_variable() {
    assert_eq!(codes(&[AGENT, &running("make >/tmp/$$_log", "")]), NONE);
    assert_eq!(codes(&[AGENT, &running("_log=make.log\nmake >/tmp/$$_log", "")]), [DOLLAR]);
}

#[test]
fn a_script_with_an_unknown_value_is_read_after_its_carriage_returns_are_removed() {
    let text = format!("echo ${{coder_agent.main.id}}\\r\\n{SERVER} &\\r\\n");
    let script = script("s", &format!("script = replace(\"{text}\", \"\\r\", \"\")"));
    assert_eq!(codes(&[AGENT, &script]), [HOLDS_OUTPUT]);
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

#[test]
fn a_syntax_error_is_shown_where_it_was_written() {
    let main =
        AGENT.to_owned() + &script("s", "script = templatefile(\"run.tftpl\", { a = \"1\\n2\" })");
    let project = Project::with(main).file("run.tftpl", "echo '${a}'\nif true; then\n  make\n");
    let output = project.check(&[]);

    assert_eq!(output.codes(), [SYNTAX]);
    let found = &output.diagnostics()[0];
    assert_eq!((text(&found["file"]), &found["start"]["line"]), ("run.tftpl", &2.into()));
    assert_eq!(found["related"][0]["file"], "main.tf");
}

#[test]
fn the_shebang_and_the_system_choose_the_shell() {
    let array = |shebang: &str| codes(&[AGENT, &running(&format!("{shebang}\nall=(a b)"), "")]);
    assert_eq!(array("#!/bin/sh"), [SYNTAX]);
    assert_eq!(array("#!/usr/bin/env bash"), NONE);
    assert_eq!(array(""), NONE);
    assert_eq!(array("#!/bin/sh\n[ -n \"$BASH\" ] || exec bash \"$0\""), NONE);

    for lines in ["get-tools() { :; }", "[[ $A =~ ^(a|b)$ ]]"] {
        assert_eq!(
            codes(&[AGENT, &running(&format!("#!/bin/sh\n{lines}"), "")]),
            [SYNTAX],
            "{lines}"
        );
        assert_eq!(codes(&[AGENT, &running(lines, "")]), NONE, "{lines}");
    }
    assert_eq!(codes(&[AGENT, &running("a=\"$(cat <<END\na\nEND)\"", "")]), NONE);

    let powershell = running("if (Test-Path C:\\shop) { Write-Host $$env:USER }", "");
    assert_eq!(codes(&[WINDOWS, &powershell]), NONE);
}

#[test]
fn an_empty_value_can_break_a_script_and_an_unknown_one_cannot() {
    let branch =
        |variable: &str| codes(&[AGENT, variable, &running("if true; then\n${var.step}\nfi", "")]);
    assert_eq!(branch("variable \"step\" {\ndefault = \"\"\n}\n"), [SYNTAX]);

    let fetched = "data \"http\" \"rest\" {}\n";
    let open = running("if true; then\nmake\n${data.http.rest.response_body}", "");
    assert_eq!(codes(&[AGENT, fetched, &open]), NONE);
}

#[test]
fn a_hook_is_judged_once_and_only_if_it_is_known_to_be_shell() {
    assert_eq!(codes(&[AGENT, &git_clone("if true; then")]), [SYNTAX]);
    assert_eq!(codes(&[AGENT, &git_clone("cd $$HOME")]), [DOLLAR]);

    let database = "module \"m\" {\nsource = \"git::https://example.com/m\"\n\
                    agent_id = coder_agent.main.id\ninit_script = \"CREATE TABLE t (id int);\"\n}\n";
    assert_eq!(codes(&[AGENT, database]), NONE);
}

#[test]
fn one_unsafe_fix_halves_every_dollar_that_the_shell_would_expand() {
    let with = |lines: &str| AGENT.to_owned() + &running(lines, "");
    let project =
        Project::with(with("cd \"$$HOME\"\necho $$(date) $(($$n + 1)) $${USER} '$$KEPT' $$"));
    assert_eq!(project.check(&["--fix"]).codes(), [DOLLAR]);

    assert_eq!(project.check(&["--fix", "--unsafe-fixes"]).codes(), NONE);
    let fixed = std::fs::read_to_string(project.path("main.tf")).unwrap();
    assert_eq!(fixed, with("cd \"$HOME\"\necho $(date) $(($n + 1)) $${USER} '$$KEPT' $$"));
}

#[test]
fn a_file_that_terraform_does_not_render_keeps_its_escapes() {
    let read = |call: &str| {
        let main = AGENT.to_owned() + &script("s", &format!("script = {call}"));
        Project::with(main).file("run.sh", "cd $${HOME}\n").check(&[]).codes()
    };
    assert_eq!(read("file(\"run.sh\")"), [DOLLAR]);
    assert_eq!(read("templatefile(\"run.sh\", {})"), NONE);
}

#[test]
fn a_test_of_the_agents_environment_is_decided() {
    let script = running(&format!("if [ \"$IDE\" = web ]; then {SERVER}; fi"), BLOCKS);
    let resource = |extra: &str| {
        format!(
            "resource \"coder_env\" \"e\" {{\nagent_id = coder_agent.main.id\nname = \"IDE\"\n{extra}\n}}\n"
        )
    };
    let web = agent("env = { IDE = \"web\" }");

    assert_eq!(codes(&[AGENT, &script]), NONE);
    assert_eq!(codes(&[&web, &script]), [NEVER_ENDS]);
    assert_eq!(codes(&[&agent("env = merge({ IDE = \"web\" }, {})"), &script]), [NEVER_ENDS]);
    assert_eq!(codes(&[AGENT, &resource("value = \"web\""), &script]), [NEVER_ENDS]);
    assert_eq!(codes(&[&web, &resource("value = \"none\""), &script]), NONE);
    let appended = resource("value = \"web\"\nmerge_strategy = \"append\"");
    assert_eq!(codes(&[&web, &appended, &script]), NONE);
}

#[test]
fn a_script_counts_as_unread_if_one_start_hides_its_text() {
    let choice = "script = data.coder_parameter.a.value ? data.http.setup.response_body : \"make\"";
    let blocks = [AGENT, &checkbox("a"), "data \"http\" \"setup\" {}\n", &script("s", choice)];
    assert_eq!(Project::with(blocks.concat()).check(&["--advice"]).codes(), ["note[unchecked]"]);
}
