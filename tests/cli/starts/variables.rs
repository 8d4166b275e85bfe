//! Both sides of each test on a variable, and the values that Coder gives variables.

use serde_json::{Value, json};

use super::{broken_if, edge_if, found};
use crate::support::{AGENT, Project, order, script, scripts};

fn variable(body: &str) -> String {
    format!("variable \"v\" {{\n{body}\n}}\n")
}

fn warning_when(value: &str) -> Value {
    json!([["warning", { "parameters": {}, "variables": { "v": value } }]])
}

#[test]
fn the_other_side_of_a_test_is_tried() {
    let list = |default: &str| format!("type = list(string)\ndefault = {default}");
    let cases = [
        ("default = \"\"", r#"var.v != """#, "some-text"),
        ("default = \"a\"", r#"var.v == """#, ""),
        ("default = \"prod\"", r#"var.v != "prod""#, "some-text"),
        ("default = \"\"", "length(var.v) > 0", "some-text"),
        ("default = \"ab\"", "length(var.v) > 3", "xxxx"),
        ("default = \"https://a\"", r#"!startswith(var.v, "https://")"#, "some-text"),
        (&list("[]"), "length(var.v) > 0", r#"["some-text"]"#),
        (&list("[\"a\"]"), "length(var.v) == 0", "[]"),
        (&list("[\"a\"]"), r#"contains(var.v, "go")"#, r#"["a","go"]"#),
        (&list("[\"a\", \"go\"]"), r#"!contains(var.v, "go")"#, r#"["a"]"#),
        ("default = \"\"", r#"length(regexall("^git@", var.v)) > 0"#, "git@"),
        ("type = list(number)\ndefault = []", "length(var.v) > 0", "[1]"),
        ("type = map(bool)\ndefault = {}", r#"lookup(var.v, "a", false)"#, r#"{"a":true}"#),
        ("type = object({ on = bool })\ndefault = { on = false }", "var.v.on", r#"{"on":true}"#),
    ];
    for (body, condition, value) in cases {
        let project = broken_if(condition, &variable(body));
        assert_eq!(found(&project, &[]), warning_when(value), "{condition}");
    }
}

#[test]
fn a_sensitive_variable_is_tried_set_and_unset() {
    let rules = edge_if(r#"var.v != """#, "a", "b") + &edge_if("true", "b", "a");
    let main = variable("default = \"\"\nsensitive = true") + &scripts(&["a", "b"]) + &rules;
    assert_eq!(Project::with(main).check(&[]).codes(), ["warning[cycle]"]);
}

#[test]
fn made_up_text_is_blamed_for_nothing_that_a_fitting_value_would_mend() {
    for after in [
        r#"var.v == "" ? ["coder_script.b"] : ["coder_script.${var.v}"]"#,
        r#"var.v == "" ? ["coder_script.b"] : jsondecode(var.v)"#,
    ] {
        let rule = order("o", r#"["coder_script.a"]"#, after);
        let main = variable("default = \"\"") + &scripts(&["a", "b"]) + &rule;
        assert_eq!(Project::with(main).check(&[]).codes(), [""; 0], "{after}");
    }
}

#[test]
fn an_expression_is_blamed_for_a_value_that_the_template_tests_for_and_for_no_other() {
    let found = |body: &str, text: &str| {
        let text = format!("script = \"echo ${{{text}}}\"");
        found(&Project::with(variable(body) + AGENT + &script("a", &text)), &[])
    };
    let list = "type = list(string)\ndefault = []";
    assert_eq!(
        found(list, r#"contains(var.v, "api") ? var.v[1] : """#),
        warning_when(r#"["api"]"#)
    );
    assert_eq!(found("default = \"a\"", r#"var.v == "/" ? {}[var.v] : """#), warning_when("/"));
    assert_eq!(found(list, r#"length(var.v) > 0 ? var.v[1] : """#), json!([]));
    let prefixed = r#"startswith(var.v, "git@") ? split(":", var.v)[1] : """#;
    assert_eq!(found("default = \"a\"", prefixed), json!([]));
}

#[test]
fn a_null_default_is_no_value_since_coder_asks_for_one() {
    let project = broken_if("var.v == null", &variable("type = string\ndefault = null"));
    assert_eq!(project.check(&[]).codes(), ["note[unchecked]"]);
    assert_eq!(project.check(&["--var", "v=a"]).codes(), [""; 0]);
}

#[test]
fn an_empty_list_in_an_hcl_tfvars_file_arrives_as_null() {
    let project = || broken_if("length(var.v) > 9", &variable("type = list(string)"));

    let output = project().file("terraform.tfvars", "v = []\n").run(&[]).stdout;
    assert!(
        output.contains("error[invalid-expression]") && output.contains("as `null`"),
        "{output}"
    );
    assert_eq!(project().file("terraform.tfvars.json", r#"{"v": []}"#).check(&[]).codes(), [""; 0]);
    let flagged = project().file("other.tfvars", "v = []\n");
    assert_eq!(flagged.check(&["--var-file", "other.tfvars"]).codes(), [""; 0]);
}
