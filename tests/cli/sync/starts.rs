//! Units in other starts than the default.

use super::*;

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
fn a_lone_module_is_checked_with_its_defaults_and_a_template_with_other_values() {
    let with = |agent: &str, condition: &str| {
        let switch = |name| format!("variable \"{name}\" {{\ntype = bool\ndefault = false\n}}\n");
        let text = format!("%{{ if {condition} }}\nSYNC start\n%{{ endif }}");
        let script = running("s", &text, "agent_id = var.agent_id");
        let blocks = [agent, "variable \"agent_id\" {}\n", &switch("a"), &switch("b"), &script];
        Project::with(blocks.concat()).check(&[]).codes()
    };

    assert_eq!(with("", "!var.a"), [INVALID]);
    assert_eq!(with("", "var.a"), NONE);
    assert_eq!(with(AGENT, "var.a && var.b"), [INVALID]);
}
