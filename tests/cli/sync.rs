//! The checks of `coder exp sync` units. How shell text is read is tested beside the reader.

use serde_json::{Value, json};

use crate::support::{AGENT, Project, order, script, text};

const DEADLOCK: &str = "warning[sync-deadlock]";
const UNKNOWN: &str = "warning[sync-unknown-unit]";
const NEVER: &str = "warning[sync-never-completes]";
const SHARED: &str = "warning[sync-shared-unit]";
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

#[test]
fn the_order_of_calls_decides_a_deadlock() {
    let b = unit("b", "a");
    let with_a = |lines| codes(&[&running("a", lines, ""), &b]);
    assert_eq!(with_a("SYNC want a b\nSYNC start a\nSYNC complete a"), [DEADLOCK]);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC start z\nSYNC complete a"), [DEADLOCK]);
    assert_eq!(with_a("SYNC start a\nSYNC complete a\nSYNC want z b\nSYNC start z"), NONE);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC complete a"), NONE);
    assert_eq!(with_a("SYNC start a\nSYNC want a b\nSYNC complete a"), NONE);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC start z &\nSYNC complete a"), NONE);
}

#[test]
fn a_script_can_wait_for_itself() {
    let found = only(&project(&[&unit("a", "a")]), DEADLOCK);
    assert!(text(&found["message"]).contains("only later"));
}

#[test]
fn another_script_can_release_a_cycle() {
    assert_eq!(
        codes(&[&unit("a", "b"), &unit("b", "a"), &running("c", "SYNC complete a", "")]),
        NONE
    );
    assert_eq!(
        codes(&[&unit("a", "b"), &unit("b", "a"), &running("c", "SYNC complete $X", "")]),
        NONE
    );
}

#[test]
fn a_knot_is_one_finding_and_those_behind_it_get_none() {
    let found = only(
        &project(&[&unit("a", "b c"), &unit("b", "c"), &unit("c", "a"), &unit("d", "a")]),
        DEADLOCK,
    );
    assert!(text(&found["message"]).ends_with("coder_script.a → coder_script.c → coder_script.a"));
}

#[test]
fn rules_and_units_make_cycles_together() {
    let (a, b, plain) = (unit("a", ""), unit("b", "a"), script("plain", ""));
    assert_eq!(codes(&[&a, &b, &plain, &after("a", "plain"), &after("plain", "b")]), [DEADLOCK]);
    assert_eq!(codes(&[&a, &b, &after("b", "a")]), NONE);
    assert_eq!(
        codes(&[&a, &b, &plain, &after("a", "plain"), &after("plain", "a")]),
        ["error[cycle]"]
    );
}

#[test]
fn a_cycle_may_rest_on_one_condition_only() {
    let maybe = |name, wanted| {
        running(
            name,
            &format!("if [ -f x ]; then SYNC want {name} {wanted}; fi\n{}", lines(name, "")),
            "",
        )
    };
    let found = only(&project(&[&maybe("a", "b"), &unit("b", "a")]), DEADLOCK);
    assert!(text(&found["message"]).contains("assuming"));
    assert_eq!(codes(&[&maybe("a", "b"), &maybe("b", "a")]), NONE);
}

#[test]
fn a_conditional_want_is_reported_only_when_misspelt() {
    let with = |wanted| {
        codes(&[
            &unit("clone", ""),
            &running("b", &format!("[ -n \"$X\" ] && SYNC want b {wanted}"), ""),
        ])
    };
    assert_eq!(with("proxy"), NONE);
    assert_eq!(with("clnoe"), [UNKNOWN]);
}

#[test]
fn an_agents_own_scripts_take_part() {
    let agent = |wanted| {
        format!(
            "resource \"coder_agent\" \"main\" {{\n  startup_script = <<EOT\n{}\nEOT\n}}\n",
            lines("boot", wanted)
        )
    };
    assert_eq!(Project::with(agent("") + &unit("a", "boot")).check(&[]).codes(), NONE);
    let found = only(&Project::with(agent("a") + &unit("a", "boot")), DEADLOCK);
    assert!(text(&found["message"]).contains("coder_agent.main.startup_script → coder_script.a"));
}

#[test]
fn units_belong_to_an_agent_and_last_until_it_stops() {
    let elsewhere = running("there", &lines("a", ""), "agent_id = coder_agent.other.id");
    let found = only(&project(&[OTHER_AGENT, &elsewhere, &unit("b", "a")]), UNKNOWN);
    assert!(text(&found["help"]).contains("coder_agent.other"));
    assert_eq!(codes(&[OTHER_AGENT, &elsewhere, &unit("a", "")]), NONE);

    let stopping = |name, wanted| running("stop", &lines(name, wanted), ON_STOP);
    assert_eq!(codes(&[&unit("a", ""), &stopping("b", "a")]), NONE);
    assert_eq!(codes(&[&unit("a", ""), &stopping("a", "")]), NONE);
    assert_eq!(codes(&[&unit("a", "b"), &stopping("b", "")]), [UNKNOWN]);
}

#[test]
fn a_unit_that_never_completes_is_one_fault_for_all_who_want_it() {
    let replaced = running("a", &format!("{}\ntrap 'rm x' EXIT", lines("a", "")), "");
    let found = only(&project(&[&replaced, &unit("b", "a"), &unit("c", "a")]), NEVER);
    assert!(text(&found["help"]).contains("one EXIT trap"));
    assert_eq!(codes(&[&replaced]), NONE);
}

#[test]
fn only_sure_starts_share_a_unit() {
    assert_eq!(codes(&[&unit("a", ""), &running("b", "SYNC start a", "")]), [SHARED]);
    assert_eq!(codes(&[&unit("a", ""), &running("b", "[ -f x ] && SYNC start a", "")]), NONE);
    assert_eq!(codes(&[&running("b", "SYNC start a\nSYNC complete a\nSYNC start a", "")]), NONE);
    assert_eq!(codes(&[&running("b", &lines("b-${count.index}", ""), "count = 2")]), NONE);
}

#[test]
fn what_might_provide_a_unit_silences_the_check() {
    let beside = |block: &str| codes(&[OWNER, OTHER_AGENT, &unit("b", "clone"), block]);
    let name = "${data.coder_workspace_owner.me.name}";
    let module = |agent| {
        format!(
            "module \"m\" {{\n  source = \"git::https://example.com/m\"\n  agent_id = coder_agent.{agent}.id\n}}\n"
        )
    };
    assert_eq!(beside(&module("main")), NONE);
    assert_eq!(beside(&running("a", name, "")), NONE);
    assert_eq!(beside(&script("a", "script = file(\"absent.sh\")")), NONE);
    assert_eq!(beside(&running("a", &lines(name, ""), "")), NONE);
    assert_eq!(
        beside(&running("a", &lines("clone", ""), &format!("count = length(\"{name}\")"))),
        NONE
    );
    assert_eq!(
        beside(&script(
            "a",
            &spelled("script = \"echo ${base64encode(\"SYNC complete clone\")} | base64 -d | sh\"")
        )),
        NONE
    );

    assert_eq!(beside(&module("other")), [UNKNOWN]);
    assert_eq!(beside(&running("a", &format!("echo hello {name}"), "")), [UNKNOWN]);
    assert_eq!(beside(&running("a", &lines(&format!("home-{name}"), ""), "")), [UNKNOWN]);
    assert_eq!(beside(&running("a", "echo 'SYNC complete clone'", "")), [UNKNOWN]);
}

#[test]
fn calls_that_are_seen_and_not_understood_silence_the_check() {
    let beside = |block: &str| codes(&[&unit("b", "a"), block]);
    let started = |rest: &str| beside(&running("a", &format!("SYNC start a\n{rest}"), ""));
    assert_eq!(started("cat > a.service <<END\nExecStartPost=/usr/bin/SYNC complete a\nEND"), NONE);
    assert_eq!(started("python3 - <<END\nos.system('SYNC complete a')\nEND"), NONE);
    assert_eq!(started("alias s='SYNC'\ns complete a"), NONE);
    assert_eq!(
        started("trap 'SYNC complete a' EXIT\nold=$(trap -p EXIT)\ntrap - EXIT\neval \"$old\""),
        NONE
    );
    assert_eq!(started("IFS=,\nall=a,c\nfor one in $all; do SYNC complete $one; done"), NONE);
    assert_eq!(started("cat > notes <<END\n# SYNC complete a\nEND"), [NEVER]);

    let variable = |value: &str| {
        beside(&format!("resource \"coder_env\" \"e\" {{\nvalue = \"{value}\"\n}}\n"))
    };
    assert_eq!(variable(&spelled("SYNC complete a")), NONE);
    assert_eq!(variable("sync"), [UNKNOWN]);
}

#[test]
fn no_exit_trap_runs_after_exec() {
    let ending_in = |last: &str| {
        project(&[&unit("b", "a"), &running("a", &format!("{}\n{last}", lines("a", "")), "")])
    };
    assert!(text(&only(&ending_in("exec code-server"), NEVER)["help"]).contains("after `exec`"));
    for last in [
        "exec >log 2>&1",
        "(exec code-server)",
        "[ -f a ] && exec b",
        "SYNC complete a\nexec b",
        "exec \"$@\"",
    ] {
        assert_eq!(ending_in(last).check(&[]).codes(), NONE, "{last}");
    }
}

#[test]
fn a_file_that_cannot_be_read_may_provide_it() {
    assert_eq!(
        project(&[&unit("b", "a")]).file("more.tf", "resource {{").check(&[]).codes(),
        ["error[syntax-error]"]
    );
}

#[test]
fn a_module_on_its_own_may_want_what_others_provide() {
    let own = |name, wanted| running(name, &lines(name, wanted), "agent_id = var.agent_id");
    let module = |blocks: &[String]| {
        Project::with("variable \"agent_id\" {}\n".to_owned() + &blocks.concat())
    };
    assert_eq!(module(&[own("a", "theirs")]).check(&[]).codes(), NONE);
    assert_eq!(module(&[own("a", "b"), own("b", "a")]).check(&[]).codes(), [DEADLOCK]);
}

#[test]
fn text_that_is_passed_to_a_module_provides_and_wants() {
    for body in [
        "echo ${base64encode(var.post_script)} | base64 -d > f; sh f",
        "${var.post_script}",
        "make",
    ] {
        let module = "variable \"agent_id\" {}\nvariable \"post_script\" {}\n".to_owned()
            + &running("run", body, "agent_id = var.agent_id");
        let with = |wanted| {
            let call = "module \"m\" {\n  source = \"./m\"\n  agent_id = coder_agent.main.id\n  post_script = <<EOT";
            let call = format!("{call}\n{}\nEOT\n}}\n", lines("ready", wanted));
            project(&[&call, &unit("clone", ""), &unit("b", "ready")]).file("m/main.tf", &module)
        };
        assert_eq!(with("clone").check(&[]).codes(), NONE);
        let typo = with("clnoe");
        assert_eq!(underlined(&typo, &only(&typo, UNKNOWN)), "main.tf: clnoe");
    }
}

#[test]
fn names_come_from_module_inputs_and_outputs() {
    let module = "variable \"agent_id\" {}\nvariable \"name\" {}\noutput \"units\" { value = [\"${var.name}-ready\"] }\n";
    let module = module.to_owned()
        + &running("run", &lines("${var.name}-ready", ""), "agent_id = var.agent_id");
    let call = "module \"m\" {\n  source = \"./m\"\n  agent_id = coder_agent.main.id\n  name = \"db\"\n}\n";
    let with = |wanted| project(&[call, &unit("b", wanted)]).file("m/main.tf", &module);
    assert_eq!(with("${join(\" \", module.m.units)}").check(&[]).codes(), NONE);
    assert_eq!(text(&only(&with("db_ready"), UNKNOWN)["help"]), "did you mean \"db-ready\"?");
}

#[test]
fn a_call_in_a_file_is_shown_there_and_labels_the_argument() {
    let saved =
        spelled("\u{feff}#!/bin/sh\r\n# é\r\nA=$${B} SYNC want b \\\r\n\tclnoe\r\nSYNC start b");
    for read in ["file(\"${path.module}/run é.sh\")", "templatefile(local.path, {})"] {
        let blocks = [
            &unit("clone", ""),
            "locals { path = \"run é.sh\" }\n",
            &script("b", &format!("script = {read}")),
        ];
        let project = project(&blocks).file("run é.sh", &saved);
        let found = only(&project, UNKNOWN);
        assert_eq!(underlined(&project, &found), "run é.sh: clnoe");
        assert_eq!(underlined(&project, &found["related"][0]), format!("main.tf: {read}"));
    }
}

#[test]
fn a_name_from_elsewhere_is_labelled_where_it_is_written() {
    let quoted = script("b", &spelled("script = \"echo \\\"x\\\"\\nD=clnoe\\nSYNC want b $D\""));
    let from_local = "locals { name = \"clnoe\" }\n".to_owned() + &unit("b", "${local.name}");
    for (block, primary) in [(quoted, "main.tf: $D"), (from_local, "main.tf: want")] {
        let project = project(&[&block]);
        let found = only(&project, UNKNOWN);
        assert_eq!(underlined(&project, &found), primary);
        assert_eq!(underlined(&project, &found["related"][0]), "main.tf: clnoe");
    }
}

#[test]
fn a_changed_script_rechecks_the_template_that_reads_it() {
    let main =
        AGENT.to_owned() + &script("b", "script = file(\"${path.module}/../shared/run.sh\")");
    let project =
        Project::empty().git(".").file("web/main.tf", main).file("shared/run.sh", lines("b", "a"));
    assert_eq!(project.check(&["shared/run.sh"]).codes(), [UNKNOWN]);
    // Without its calls, it may have been the provider of another script's unit.
    assert_eq!(
        project.file("shared/run.sh", "make").check(&["shared/run.sh"]).json()["summary"]["templates"],
        1
    );
}

#[test]
fn a_provider_that_can_be_switched_off_is_found_with_its_values() {
    let counted = |name, wanted| {
        running(name, &lines(name, wanted), "count = data.coder_parameter.on.value ? 1 : 0")
    };
    let hang = project(&[&toggle("on", true), &counted("a", ""), &unit("b", "a")]);
    let found = only(&hang, UNKNOWN);
    assert_eq!(found["when"]["parameters"], json!({"on": "false"}));
    assert_eq!(hang.check(&["--no-explore"]).codes(), NONE);
    assert_eq!(hang.check(&["--no-explore", "--param", "on=false"]).codes(), [UNKNOWN]);
    assert_eq!(codes(&[&toggle("on", true), &counted("a", ""), &counted("b", "a")]), NONE);
}

#[test]
fn starts_are_never_mixed() {
    let wants = |name: &str, other: &str, on: bool| {
        unit(
            name,
            &format!(
                "base ${{tobool(data.coder_parameter.on.value) == {on} ? \"{other}\" : \"\"}}"
            ),
        )
    };
    let with = |on| {
        project(&[
            &toggle("on", false),
            &unit("base", ""),
            &wants("a", "b", true),
            &wants("b", "a", on),
        ])
    };
    assert_eq!(with(false).check(&[]).codes(), NONE);
    assert_eq!(only(&with(true), DEADLOCK)["when"]["parameters"], json!({"on": "true"}));
}

#[test]
fn a_provider_that_a_prebuild_lacks_is_found() {
    let preset = "data \"coder_workspace\" \"me\" {}\ndata \"coder_workspace_preset\" \"p\" {\n  name = \"p\"\n  prebuilds {\n    instances = 1\n  }\n}\n";
    let provider =
        running("a", &lines("a", ""), "count = data.coder_workspace.me.is_prebuild ? 0 : 1");
    assert_eq!(
        only(&project(&[preset, &provider, &unit("b", "a")]), UNKNOWN)["when"]["build"],
        "prebuild"
    );
}

#[test]
fn only_the_inputs_of_sync_text_are_explored() {
    let many = |lines: &str| {
        let one = |n| {
            let lines = lines.replace('#', &format!("{n}"));
            toggle(&format!("p{n}"), true)
                + &running(
                    &format!("s{n}"),
                    &lines,
                    &format!("count = data.coder_parameter.p{n}.value ? 1 : 0"),
                )
        };
        codes(&[&(0..12).map(one).collect::<String>(), &unit("a", "")])
    };
    assert_eq!(many("make u#"), NONE);
    assert_eq!(many("SYNC start u#"), [UNCHECKED]);
}

#[test]
fn the_inputs_of_a_script_that_a_module_only_runs_are_not_explored() {
    let toggles: String = (0..14).map(|n| toggle(&format!("p{n}"), true)).collect();
    let values: String =
        (0..14).map(|n| format!(" ${{data.coder_parameter.p{n}.value}}")).collect();
    let call = format!(
        "locals {{\ntext = \"echo{values}\"\n}}\nmodule \"m\" {{\nsource = \"registry.coder.com/coder/coder-utils/coder\"\n\
         version = \"0.0.1\"\nagent_id = coder_agent.main.id\nmodule_directory = \"$HOME/.coder-modules/a/b\"\n\
         install_script = \"make\"\nstart_script = local.text\n}}\n"
    );
    let rule = order("o", r#"["coder_script.c"]"#, r#"["module.m"]"#);
    assert_eq!(codes(&[&toggles, &call, &unit("c", "a-b-start_script"), &rule]), NONE);
}

#[test]
fn a_template_file_counts_as_sync_text_only_if_it_may_read_some() {
    let toggles: String = (0..12).map(|n| toggle(&format!("p{n}"), true)).collect();
    let values: Vec<String> = (0..12).map(|n| format!("data.coder_parameter.p{n}.value")).collect();
    let rendered = script(
        "s",
        &format!("script = templatefile(\"s.tftpl\", {{ all = [{}] }})", values.join(", ")),
    );
    let with = |first_line: &str| {
        let text = format!("{first_line}\necho ${{join(\" \", all)}}\n");
        let project = project(&[&toggles, &rendered, &unit("a", "")]).file("s.tftpl", text);
        project.file("inner.sh", lines("a", "")).check(&[]).codes()
    };
    assert_eq!(with("copy_file() { :; } # filled in by templatefile()"), NONE);
    assert!(with("%{ if true }${file(\"inner.sh\")}%{ endif }").contains(&SHARED.into()));
}

#[test]
fn a_secret_is_never_printed() {
    let secret = |value: &str| {
        format!("variable \"s\" {{\n  sensitive = true\n  default = <<EOT\n{value}\nEOT\n}}\n")
    };
    let name = "${trimspace(var.s)}";
    for blocks in [
        [secret("hunter2"), unit("a", name), String::new()],
        [secret("hunter2"), unit(name, "").replacen(name, "a", 1), unit("b", "hunter")],
        [
            secret("hunter2"),
            running("a", &format!("SYNC start {name}"), "count = 2"),
            unit("b", name),
        ],
        [secret(&lines("a", "hunter2")), script("a", "script = var.s"), String::new()],
    ] {
        let project = project(&[&blocks.concat()]);
        for format in ["human", "json"] {
            let output = project.run(&["check", "--format", format]).stdout;
            assert!(output.contains("sync-") && !output.contains("hunter2"), "{output}");
        }
    }
}

#[test]
fn text_that_cannot_be_read_gets_a_note_and_no_warning() {
    let call = spelled("SYNC complete a\n");
    let python = format!("#!/usr/bin/env python3\nos.system('{}')", call.trim());
    for text in [
        python,
        format!("echo \"x\n{call}"),
        call.clone() + &"$(".repeat(100_000),
        call + &"x ".repeat(600_000),
    ] {
        only(
            &project(&[&script("a", "script = file(\"a\")"), &unit("b", "a")]).file("a", text),
            UNCHECKED,
        );
    }
    only(&project(&[&running("a", "SYNC want a b c d e f g h i j k", "count = 2000")]), UNCHECKED);
    only(&project(&[&running("a", "SYNC complete a-$X", "count = 501")]), UNCHECKED);
}
