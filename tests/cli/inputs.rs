//! How Coder feeds Terraform, and what the provider refuses of a script.

use serde_json::json;

use crate::starts::{broken_if, checkbox, edge_if, error_when, found, options, parameter};
use crate::support::{Project, order, script, scripts, text};

const CLEAN: [&str; 0] = [];

fn variable(body: &str) -> String {
    format!("variable \"v\" {{\n{body}\n}}\n")
}

/// Whether the condition of a `broken_if` holds in the default start.
fn holds(project: &Project) -> bool {
    let codes = project.check(&["--no-explore"]).codes();
    assert!(codes.is_empty() || codes == ["error[unknown-selector]"], "{codes:?}");
    !codes.is_empty()
}

#[test]
fn a_variable_without_a_type_is_text() {
    let cases = [
        ("default = true", r#"var.v == "true" && var.v != true"#),
        ("default = 2", r#"var.v == "2" && var.v > 1"#),
        (r#"default = ["a", 1]"#, r#"var.v == "[\"a\",1]""#),
        (r#"default = { b = null, a = true }"#, r#"var.v == "{\"a\":true,\"b\":null}""#),
        ("type = bool\ndefault = true", "var.v == true"),
        ("type = any\ndefault = [1]", "var.v[0] == 1"),
    ];

    for (body, condition) in cases {
        assert!(holds(&broken_if(condition, &variable(body))), "{body}");
    }

    let project = broken_if(r#"var.v == "3""#, &variable("")).file("terraform.tfvars", "v = 3");
    assert!(holds(&project));
}

#[test]
fn an_error_says_that_a_variable_became_text() {
    let repeated = script("b", "for_each = toset(var.v)");
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let project =
        Project::with(variable("default = [\"x\"]") + &scripts(&["a"]) + &repeated + &rule);

    assert_eq!(project.check(&[]).codes(), ["error[invalid-expression]"]);
    assert!(project.run(&[]).stdout.contains("it has no `type`, so Coder passes it as text"));

    let rule = order("o", r#"["coder_script.a"]"#, "var.v");
    let list = variable("default = [\"coder_script.b\"]");
    let found = Project::with(list + &scripts(&["a", "b"]) + &rule).check(&[]).diagnostics();
    assert!(text(&found[0]["help"]).contains("`type = list(string)`"), "{found:?}");
}

/// A module without an agent, whose script `b` exists under `condition`.
fn lone_module(variable_body: &str, condition: &str, rules: &str) -> Project {
    let on_agent = |name, extra: &str| script(name, &format!("agent_id = var.agent_id\n{extra}"));
    let scripts = on_agent("a", "") + &on_agent("b", &format!("count = {condition} ? 1 : 0"));
    let agent_id = "variable \"agent_id\" {\ndefault = \"\"\n}\n";
    Project::with(variable(variable_body) + agent_id + &scripts + rules)
}

#[test]
fn a_lone_modules_variables_keep_their_types() {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b[0]"]"#);
    let project = lone_module("default = true", "var.v == true", &rule);
    assert_eq!(project.check(&["--no-explore"]).codes(), CLEAN);

    let project = lone_module("default = true", "var.v == true || var.v == false", &rule);
    assert_eq!(project.check(&[]).codes(), CLEAN);
}

#[test]
fn a_fault_that_rests_on_a_lone_modules_defaults_is_a_warning() {
    let codes = |rules: &str, arguments: &[&str]| {
        lone_module("type = bool\ndefault = false", "var.v", rules).check(arguments).codes()
    };

    let indexed = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b[0]"]"#);
    assert_eq!(codes(&indexed, &[]), ["warning[unknown-instance]"]);
    assert_eq!(codes(&indexed, &["--var", "v=false"]), ["error[unknown-instance]"]);

    let misspelled = order("o", r#"["coder_script.typo"]"#, r#"["coder_script.b"]"#);
    assert_eq!(codes(&misspelled, &[]), ["error[unknown-selector]"]);

    let third = script("c", "agent_id = var.agent_id");
    let ring =
        |condition| format!("{third}{}{}", edge_if("true", "a", "c"), edge_if(condition, "c", "a"));
    assert_eq!(codes(&ring("!var.v"), &[]), ["warning[cycle]"]);
    assert_eq!(codes(&ring("true"), &[]), ["error[cycle]"]);
}

#[test]
fn the_import_gives_every_parameter_without_a_default_the_empty_text() {
    let inputs = parameter("p", "") + &parameter("q", &options(&["a"])) + &checkbox("on", false);

    let project = broken_if(r#"local.p == "" && local.q == """#, &inputs);
    assert_eq!(found(&project, &[]), error_when(json!({ "p": "", "q": "" })));
    assert!(project.run(&[]).stdout.contains("the template's import gives it \"\""));
    assert_eq!(found(&project, &["--param", "p=x"]), json!([]));

    // No build has one of them empty and another value chosen.
    for condition in [r#"local.p == "" && local.q == "a""#, r#"local.p == "" && local.on"#] {
        assert_eq!(found(&broken_if(condition, &inputs), &[]), json!([]), "{condition}");
    }
}

#[test]
fn rules_meet_in_the_import() {
    let edges = edge_if(r#"local.p == """#, "a", "b") + &edge_if(r#"local.q == """#, "b", "a");
    let project =
        Project::with(parameter("p", "") + &parameter("q", "") + &scripts(&["a", "b"]) + &edges);
    assert_eq!(found(&project, &["--allow", "no-effect"]), error_when(json!({ "p": "", "q": "" })));
}

#[test]
fn the_import_applies_nothing() {
    let elsewhere = r#"agent_id = local.p == "" ? coder_agent.other.id : coder_agent.main.id"#;
    let main = parameter("p", "")
        + "resource \"coder_agent\" \"other\" {}\n"
        + &scripts(&["a"])
        + &script("b", elsewhere)
        + &script("c", r#"run_on_start = local.p != """#)
        + &edge_if("true", "a", "b");
    assert_eq!(Project::with(main).check(&[]).codes(), CLEAN);
}

#[test]
fn a_flag_that_is_known_only_after_apply_is_false_at_import() {
    let codes = |flags: &str| {
        let late = flags.replace("LATE", r#"coder_agent.main.id != """#);
        let main = scripts(&["a"]) + &script("b", &late) + &edge_if("true", "a", "b");
        Project::with(main).check(&[]).codes()
    };

    assert_eq!(codes("run_on_start = LATE"), ["error[unorderable-script]"]);
    assert_eq!(codes("run_on_start = LATE\nrun_on_stop = LATE"), ["error[unorderable-script]"]);
    assert_eq!(codes("run_on_start = true\nrun_on_stop = LATE"), ["note[unchecked]"]);
}

#[test]
fn a_schedule_keeps_prebuilds_however_it_is_written() {
    let codes = |for_each: &str| {
        let preset = format!(
            "variable \"unset\" {{}}\ndata \"coder_workspace_preset\" \"p\" {{\nprebuilds {{\n\
             instances = 0\ndynamic \"scheduling\" {{\nfor_each = [1]\ncontent {{\n\
             dynamic \"schedule\" {{\nfor_each = {for_each}\n\
             content {{ instances = schedule.value }}\n}}\n}}\n}}\n}}\n}}\n"
        );
        broken_if("data.coder_workspace.me.is_prebuild", &preset).check(&[]).codes()
    };

    assert_eq!(codes("[0, 2]"), ["error[unknown-selector]"]);
    assert_eq!(codes("[0]"), CLEAN);
    assert_eq!(codes("jsondecode(var.unset)"), ["note[unchecked]"]);
}

/// A sound rule, and a script with these arguments that it does not select.
fn with_bystander(arguments: &str) -> Project {
    let inputs = checkbox("on", true) + &parameter("n", "type = \"number\"\ndefault = 60");
    let rule = edge_if("true", "a", "b");
    Project::with(inputs + &scripts(&["a", "b"]) + &script("other", arguments) + &rule)
}

#[test]
fn the_provider_refuses_some_scripts() {
    let refused = [
        "timeout = 0",
        "timeout = \"5m\"",
        "timeout = \"-5\"",
        "count = 0\ntimeout = 0",
        "run_on_start = false",
        "run_on_stop = true\nstart_blocks_login = true",
        "run_on_stop = false\ncron = \"0 0 * * * *\"\nstart_blocks_login = true",
    ];
    for arguments in refused {
        let codes = with_bystander(arguments).check(&[]).codes();
        assert_eq!(codes, ["error[invalid-script]"], "{arguments}");
    }

    let accepted = [
        "timeout = 1",
        "timeout = \"300\"",
        "timeout = null",
        "timeout = length(data.coder_parameter.on.id)",
        "count = 0\nrun_on_start = false",
        "run_on_start = false\ncron = \"0 0 * * * *\"",
        "run_on_start = local.on\nrun_on_stop = true\nstart_blocks_login = local.on",
        "run_on_start = coder_agent.main.id != \"\"",
    ];
    for arguments in accepted {
        assert_eq!(with_bystander(arguments).check(&[]).codes(), CLEAN, "{arguments}");
    }
}

#[test]
fn a_script_that_only_some_values_break_says_which() {
    let project = with_bystander("run_on_start = local.on");
    assert_eq!(found(&project, &[]), error_when(json!({ "on": "false" })));
    assert_eq!(found(&with_bystander("timeout = local.n"), &[]), error_when(json!({ "n": "0" })));
}

#[test]
fn a_script_is_checked_in_prebuilds() {
    let preset = "data \"coder_workspace\" \"me\" {}\n\
                  data \"coder_workspace_preset\" \"p\" {\nprebuilds { instances = 1 }\n}\n";
    let project = with_bystander("run_on_start = !data.coder_workspace.me.is_prebuild")
        .file("preset.tf", preset);
    assert_eq!(
        found(&project, &[]),
        json!([["error", { "parameters": {}, "variables": {}, "build": "prebuild" }]])
    );
}

#[test]
fn a_timeout_is_checked_in_the_stop_build_and_the_flags_are_not() {
    let with = |arguments| {
        let workspace = "data \"coder_workspace\" \"me\" {}\n\
                         locals {\nstarts = data.coder_workspace.me.start_count\n}\n";
        with_bystander(arguments).file("workspace.tf", workspace)
    };

    assert_eq!(
        found(&with("timeout = 60 * local.starts"), &[]),
        json!([["error", { "parameters": {}, "variables": {}, "build": "stop" }]])
    );
    assert_eq!(with("count = local.starts\ntimeout = 60 * local.starts").check(&[]).codes(), CLEAN);
    assert_eq!(
        with("timeout = 60 * local.starts").check(&["--no-explore", "--build", "stop"]).codes(),
        ["error[invalid-script]"]
    );
    assert_eq!(with("run_on_start = local.starts == 1").check(&[]).codes(), CLEAN);
}

#[test]
fn a_selected_script_that_never_runs_has_one_fault() {
    let main = scripts(&["a"]) + &script("b", "run_on_start = false") + &edge_if("true", "a", "b");
    assert_eq!(Project::with(main).check(&[]).codes(), ["error[unorderable-script]"]);
}
