//! Which starts are tried, and what a finding says of them.

mod failures;
mod sample;
mod settled;
mod validations;
mod variables;

use serde_json::{Value, json};

use crate::support::{Project, order, script, scripts};

pub fn parameter(name: &str, body: &str) -> String {
    format!(
        "data \"coder_parameter\" \"{name}\" {{\nname = \"{name}\"\n{body}\n}}\nlocals {{\n{name} = data.coder_parameter.{name}.value\n}}\n"
    )
}

pub fn checkbox(name: &str, default: bool) -> String {
    parameter(name, &format!("type = \"bool\"\ndefault = {default}"))
}

pub fn options(values: &[&str]) -> String {
    values.iter().map(|value| format!("option {{ value = \"{value}\" }}\n")).collect()
}

/// A template that has a fault exactly when `condition` holds.
pub fn broken_if(condition: &str, inputs: &str) -> Project {
    let rule = order(
        "o",
        r#"["coder_script.a"]"#,
        &format!("[({condition}) ? \"coder_script.typo\" : \"coder_script.b\"]"),
    );
    Project::with(format!(
        "data \"coder_workspace\" \"me\" {{}}\n{inputs}{}{rule}",
        scripts(&["a", "b"])
    ))
}

/// `run` waits for `after` if `condition` holds.
pub fn edge_if(condition: &str, run: &str, after: &str) -> String {
    let rule = order(
        &format!("{run}_{after}"),
        &format!("[\"coder_script.{run}\"]"),
        &format!("[\"coder_script.{after}\"]"),
    );
    rule.replacen('\n', &format!("\ncount = ({condition}) ? 1 : 0\n"), 1)
}

/// The severity and `when` of each finding.
pub fn found(project: &Project, arguments: &[&str]) -> Value {
    // The parameters of these tests are sketches, which the provider might refuse.
    project
        .check(&[arguments, &["--allow", "invalid-parameter"]].concat())
        .diagnostics()
        .iter()
        .map(|found| json!([found["severity"], found["when"]]))
        .collect()
}

pub fn error_when(parameters: Value) -> Value {
    json!([["error", { "parameters": parameters, "variables": {} }]])
}

#[test]
fn a_finding_says_when_and_how_to_see_it_again() {
    let project = broken_if(
        "local.gpu && !local.docker",
        &(checkbox("gpu", false) + &checkbox("docker", true) + &checkbox("idle", true)),
    );
    assert_eq!(found(&project, &[]), error_when(json!({ "docker": "false", "gpu": "true" })));
    let human = project.run(&[]).stdout;
    assert!(
        human.contains("when docker = false and gpu = true")
            && human
                .contains("orderlint check --no-explore --param docker=false --param gpu=true ."),
        "{human}"
    );
    assert_eq!(found(&project, &["--no-explore"]), json!([]));
    assert_eq!(found(&project, &["--param", "gpu=true"]), error_when(json!({ "docker": "false" })));
}

#[test]
fn numbers_are_tried_around_their_constants_and_within_their_bounds() {
    let number = |validation: &str| {
        parameter("n", &format!("type = \"number\"\ndefault = 20\n{validation}"))
    };
    assert_eq!(
        found(&broken_if("local.n > 40", &number("")), &[]),
        error_when(json!({ "n": "41" }))
    );
    assert_eq!(
        found(&broken_if("local.n > 40", &number("validation { max = 40 }")), &[]),
        json!([])
    );
    assert_eq!(
        found(
            &broken_if("local.n * 2 == 20", &number("validation { min = 10 }")),
            &["--allow", "unchecked"]
        ),
        error_when(json!({ "n": "10" }))
    );
}

#[test]
fn text_is_tried_at_its_constants_unless_they_are_forbidden() {
    let text = |more: &str| parameter("t", &format!("default = \"vim\"\n{more}"));
    for condition in [
        "lower(local.t) == \"zed\"",
        "contains([\"zed\"], local.t)",
        "lookup({ zed = true }, local.t, false)",
        "can(regex(\"^zed\", local.t))",
    ] {
        assert_eq!(
            found(&broken_if(condition, &text("")), &[]),
            error_when(json!({ "t": "zed" })),
            "{condition}"
        );
        assert_eq!(
            found(&broken_if(condition, &text(&options(&["vim", "code"]))), &[]),
            json!([]),
            "{condition}"
        );
        assert_eq!(
            found(
                &broken_if(condition, &text("validation { regex = \"^v\" }")),
                &["--allow", "unchecked"]
            ),
            json!([]),
            "{condition}"
        );
    }
}

#[test]
fn options_may_depend_on_another_parameter() {
    let dynamic = "default = \"a\"\ndynamic \"option\" {\nfor_each = local.more ? [\"a\", \"b\"] : [\"a\"]\ncontent { value = option.value }\n}";
    let inputs = checkbox("more", false) + &parameter("pick", dynamic);
    assert_eq!(
        found(&broken_if("local.pick == \"b\"", &inputs), &[]),
        error_when(json!({ "more": "true", "pick": "b" }))
    );
    assert_eq!(found(&broken_if("local.pick == \"b\" && !local.more", &inputs), &[]), json!([]));
}

#[test]
fn a_parameter_may_be_in_a_module_that_another_one_enables() {
    let inputs = checkbox("outer", false)
        + "module \"m\" {\nsource = \"./m\"\ncount = local.outer ? 1 : 0\n}\n";
    let project = broken_if("try(module.m[0].inner, false)", &inputs)
        .file("m/main.tf", checkbox("inner", false) + "output \"inner\" { value = local.inner }");
    assert_eq!(found(&project, &[]), error_when(json!({ "inner": "true", "outer": "true" })));
}

#[test]
fn a_parameter_without_a_default_is_empty_only_at_import() {
    let inputs = parameter("p", &options(&["a", "b"]));
    assert_eq!(
        found(&broken_if("local.p == \"b\"", &inputs), &[]),
        error_when(json!({ "p": "b" }))
    );
    assert_eq!(found(&broken_if("local.p == \"\"", &inputs), &[]), error_when(json!({ "p": "" })));
    assert_eq!(found(&broken_if("local.p == \"c\"", &inputs), &[]), json!([]));
    assert_eq!(
        found(&broken_if("local.p == \"c\"", &inputs), &["--no-explore"]),
        json!([["note", null]])
    );
}

#[test]
fn a_prebuild_has_its_presets_values_alone() {
    let preset = |instances: u8| {
        format!(
            "data \"coder_workspace_preset\" \"p\" {{\nparameters = {{ gpu = \"true\", idle = \"true\" }}\nprebuilds {{ instances = {instances} }}\n}}\n"
        )
    };
    let inputs = |instances| {
        checkbox("gpu", false)
            + &checkbox("idle", false)
            + &checkbox("other", false)
            + &preset(instances)
    };
    let with = |input: &str, instances| {
        broken_if(
            &format!("data.coder_workspace.me.is_prebuild && local.{input}"),
            &inputs(instances),
        )
    };
    assert_eq!(
        found(&with("gpu", 1), &[]),
        json!([["error", { "parameters": { "gpu": "true" }, "variables": {}, "build": "prebuild" }]])
    );
    assert_eq!(found(&with("gpu", 0), &[]), json!([]));
    assert_eq!(found(&with("other", 1), &[]), json!([]));
    assert_eq!(
        found(&with("gpu", 1), &["--no-explore", "--build", "prebuild", "--param", "gpu=true"]),
        json!([["error", null]])
    );
}

#[test]
fn a_stop_build_resolves_no_selector() {
    assert_eq!(
        found(&broken_if("data.coder_workspace.me.transition == \"stop\"", ""), &[]),
        json!([])
    );
}

#[test]
fn a_variable_is_not_given_a_value_that_its_validation_refuses() {
    let variable =
        |validation: &str| format!("variable \"v\" {{\ndefault = \"a\"\n{validation}\n}}\n");
    assert_eq!(
        found(&broken_if("var.v == \"b\"", &variable("")), &[]),
        json!([["warning", { "parameters": {}, "variables": { "v": "b" } }]])
    );
    assert_eq!(
        found(
            &broken_if("var.v == \"b\"", &variable("validation { condition = var.v != \"b\" }")),
            &[]
        ),
        json!([])
    );
    assert_eq!(found(&broken_if("var.v == \"b\"", &variable("")), &["--var", "v=a"]), json!([]));
}

#[test]
fn a_ring_that_needs_forty_boxes_is_found() {
    let names: Vec<String> = (0..40).map(|n| format!("s{n}")).collect();
    let part = |(n, name): (usize, &String)| {
        checkbox(name, false)
            + &script(name, "")
            + &edge_if(&format!("local.{name}"), name, &names[(n + 1) % 40])
    };
    let output =
        Project::with(scripts(&[]) + &names.iter().enumerate().map(part).collect::<String>())
            .check(&[]);
    assert_eq!(output.codes(), ["error[cycle]"]);
    assert_eq!(output.diagnostics()[0]["when"]["parameters"].as_object().unwrap().len(), 40);
}

#[test]
fn starts_that_cannot_be_tried_get_a_note() {
    let unset = "variable \"n\" {}\n";
    let codes = |condition: &str, inputs: &str| {
        broken_if(condition, &format!("{unset}{inputs}")).check(&[]).codes()
    };
    let bounded = parameter("p", "type = \"number\"\ndefault = 1\nvalidation {\nmax = var.n\n}");
    assert_eq!(codes("local.p > 2", &bounded), ["note[unchecked]"]);
    let preset = |count: &str| {
        format!(
            "data \"coder_workspace_preset\" \"x\" {{\nprebuilds {{\ninstances = {count}\n}}\n}}\n"
        )
    };
    assert_eq!(codes("data.coder_workspace.me.is_prebuild", &preset("var.n")), ["note[unchecked]"]);
    assert!(codes("data.coder_workspace.me.is_prebuild", &preset("0")).is_empty());
}

#[test]
fn asking_for_its_length_gets_a_parameter_some_text() {
    let project = broken_if("length(local.p) > 0", &parameter("p", "default = \"\""));
    assert_eq!(found(&project, &[]), error_when(json!({ "p": "x" })));
}

#[test]
fn a_phase_is_not_written_from_one_start_of_several() {
    let module = "variable \"id\" {}\n".to_owned()
        + &(script("up", "") + &script("down", "run_on_stop = true"))
            .replace("coder_agent.main.id", "var.id");
    let call = "module \"m\" {\nsource = \"./m\"\nid = coder_agent.main.id\n}\n";
    let rule = order("o", r#"[local.on ? "coder_script.a" : "coder_script.z"]"#, r#"["module.m"]"#);
    let main =
        checkbox("on", true) + &scripts(&["a"]) + &script("z", "run_on_stop = true") + call + &rule;
    let found =
        Project::with(main).file("m/main.tf", module).check(&["--no-explore"]).diagnostics();
    assert_eq!((&found[0]["code"], &found[0]["fix"]), (&json!("phase-filtered"), &Value::Null));
}

#[test]
fn edges_meet_at_a_value_that_only_one_of_them_names() {
    let edges =
        edge_if("local.t == \"long\"", "a", "b") + &edge_if("length(local.t) > 3", "b", "a");
    assert_eq!(
        found(
            &Project::with(parameter("t", "default = \"x\"") + &scripts(&["a", "b"]) + &edges),
            &[]
        ),
        error_when(json!({ "t": "long" }))
    );
}

#[test]
fn a_knot_is_one_finding_and_knots_of_different_starts_are_two() {
    let template = |first: &str| {
        let edges = edge_if(first, "a", "b")
            + &edge_if("true", "b", "a")
            + &edge_if("local.p", "b", "c")
            + &edge_if("true", "c", "b");
        Project::with(checkbox("p", false) + &scripts(&["a", "b", "c"]) + &edges).check(&[]).codes()
    };
    assert_eq!(template("true"), ["error[cycle]"]);
    assert_eq!(template("!local.p"), ["error[cycle]"; 2]);
}

#[test]
fn a_rule_that_reads_too_many_boxes_is_tried_in_pairs_and_says_so() {
    let boxes: String = (0..30).map(|n| checkbox(&format!("p{n}"), true)).collect();
    let ticked: String = (0..30).map(|n| format!("tobool(local.p{n}),")).collect();
    let project = |condition: &str| {
        broken_if(condition, &format!("{boxes}locals {{\nall = [{ticked}]\n}}\n"))
    };
    let output = project("!local.all[3] && !local.all[27]").check(&[]);
    assert_eq!(output.codes(), ["note[unchecked]", "error[unknown-selector]"]);
    assert!(output.stdout.contains("every pair of values was checked"));
    assert_eq!(
        output.diagnostics()[1]["when"]["parameters"],
        json!({ "p3": "false", "p27": "false" })
    );
    assert_eq!(
        project("!anytrue(local.all)").check(&["--allow", "unchecked"]).codes(),
        ["error[unknown-selector]"]
    );
}

#[test]
fn no_effect_needs_every_start_to_be_idle() {
    let template = |inputs: &str, count: &str| {
        let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
        Project::with(format!(
            "{inputs}{}{}{rule}",
            scripts(&["a"]),
            script("b", &format!("count = {count}"))
        ))
    };
    assert_eq!(
        template(&checkbox("p", false), "local.p && !local.p ? 1 : 0").check(&[]).codes(),
        ["warning[no-effect]"]
    );
    assert_eq!(
        template(&checkbox("p", false), "local.p ? 1 : 0").check(&["--no-explore"]).codes(),
        [""; 0]
    );
    assert_eq!(
        template("variable \"v\" {\ntype = list(string)\ndefault = []\n}\n", "length(var.v)")
            .check(&[])
            .codes(),
        [""; 0]
    );
}
