//! Values have the types that Terraform gives them. Where a type is not known, neither is the
//! result.
//!
//! Terraform 1.15 gave the expected answers.

use crate::support::{Project, order, script, scripts};

const DECLARATIONS: &str = r#"
data "coder_workspace" "me" {}
data "coder_workspace_owner" "me" {}
data "external" "x" {}
variable "text" { type = string }
variable "texts" { type = list(string) }
variable "names" { type = set(string) }
variable "labels" { type = map(string) }
locals {
  yes   = true
  owner = data.coder_workspace_owner.me
  other = data.external.x.result
}
"#;

const NOTHING: [&str; 0] = [];

/// A template whose rule has a misspelled selector unless `condition` holds.
fn asserting(more: &str, condition: &str) -> Project {
    let after = format!("[({condition}) ? \"coder_script.b\" : \"coder_script.wrong\"]");
    let rule = order("o", r#"["coder_script.a"]"#, &after);
    Project::with(format!("{DECLARATIONS}{}{more}\n{rule}", scripts(&["a", "b"])))
}

fn codes(project: Project) -> Vec<String> {
    project.check(&["--no-explore"]).codes()
}

#[track_caller]
fn all_give(expected: &[&str], more: &str, conditions: &[&str]) {
    for condition in conditions {
        assert_eq!(codes(asserting(more, condition)), expected, "{condition}");
    }
}

/// The findings for a selected script that has `arguments`.
fn with_script(arguments: &str) -> Vec<String> {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b", "coder_script.c"]"#);
    codes(Project::with(
        DECLARATIONS.to_owned() + &scripts(&["a", "b"]) + &script("c", arguments) + &rule,
    ))
}

fn with_module(module: &str, call: &str, condition: &str) -> Vec<String> {
    let call = format!("module \"m\" {{\nsource = \"./m\"\n{call}\n}}\n");
    codes(asserting(&call, condition).file("m/main.tf", module))
}

#[test]
fn an_unknown_branch_that_is_not_taken_converts_the_other() {
    let conditions = [
        r#"(local.yes ? true : var.text) == "true""#,
        r#"(local.yes ? 1 : local.owner.name) == "1""#,
        r#"(local.yes ? 1 : upper(local.other.a)) == "1""#,
        r#"(local.yes ? 1 : yamlencode(var.text)) == "1""#,
        r#"(local.yes ? 1 : coder_agent.main.id) == "1""#,
        r#"(local.yes ? 1 : data.coder_workspace.me.access_port) == 1"#,
        r#"(local.yes ? 1 : length(var.texts)) == 1"#,
        r#"(local.yes ? [1] : var.texts) == tolist(["1"])"#,
        r#"(local.yes ? [1] : split(",", var.text))[0] == "1""#,
        r#"length(local.yes ? ["b", "a", "b"] : var.names) == 2"#,
        r#"(local.yes ? { a = 1 } : var.labels).a == "1""#,
        r#"(local.yes ? { a = [1] } : { a = local.owner.groups }).a[0] == "1""#,
        r#"(local.yes ? [] : var.texts) != []"#,
    ];
    all_give(&NOTHING, "", &conditions);
}

#[test]
fn an_unknown_equals_nothing_of_another_type() {
    let conditions = ["var.text != true", "local.owner.name != 1", r#"length(var.texts) != "1""#];
    all_give(&NOTHING, "", &conditions);
}

#[test]
fn a_null_keeps_the_type_of_the_other_branch() {
    let conditions = [
        r#"(local.yes ? 1 : (local.yes ? null : "a")) == "1""#,
        r#"(local.yes ? 1 : one(slice(tolist(["a"]), 0, 0))) == "1""#,
        r#"(local.yes ? 1 : null) == 1"#,
    ];
    all_give(&NOTHING, "", &conditions);
}

#[test]
fn functions_convert_beside_an_unknown_too() {
    let conditions = [
        r#"tolist([1, var.text])[0] == "1""#,
        r#"tomap({ a = true, b = var.text }).a == "true""#,
        r#"coalesce(1, var.text) == "1""#,
        r#"setsubtract([1], compact([])) == toset(["1"])"#,
    ];
    all_give(&NOTHING, "", &conditions);
}

#[test]
fn a_type_that_is_not_known_is_not_guessed() {
    let conditions = [
        r#"(local.yes ? 1 : local.other.a) == 1"#,
        r#"(local.yes ? 1 : local.other.a) == "1""#,
        r#"(local.yes ? { a = true } : local.other).a == true"#,
        r#"(local.yes ? {} : local.other) == {}"#,
        r#"(local.yes ? ["b", "a"] : local.other)[0] == "b""#,
        r#"length(local.yes ? ["a", "a"] : local.other) == 2"#,
        r#"tolist([1, local.other.a])[0] == 1"#,
    ];
    all_give(&["note[unchecked]"], "", &conditions);
}

#[test]
fn what_no_type_can_change_stays_known() {
    let conditions = [
        r#"(local.yes ? "a" : local.other.a) == "a""#,
        r#"(local.yes ? true : local.other.a)"#,
        r#"(local.yes ? 1 : local.other.a) + 1 == 2"#,
        r#""a${local.yes ? 1 : local.other.a}" == "a1""#,
        r#"length(local.yes ? [] : local.other) == 0"#,
        r#"toset(local.yes ? ["b", "a"] : local.other) == toset(["a", "b"])"#,
    ];
    all_give(&NOTHING, "", &conditions);
    assert_eq!(with_script("count = local.yes ? 1 : local.other.a"), NOTHING);
    assert_eq!(with_script("for_each = local.yes ? { a = 1 } : local.other"), NOTHING);
}

#[test]
fn for_each_takes_the_type_of_the_whole_conditional() {
    assert_eq!(with_script("for_each = local.yes ? [] : toset(local.owner.groups)"), NOTHING);
    assert_eq!(with_script(r#"for_each = local.yes ? ["a"] : toset(local.other)"#), NOTHING);
    assert_eq!(with_script("for_each = local.yes ? [] : local.other"), ["note[unchecked]"]);
    for list in ["local.owner.groups", r#"local.yes ? toset(["a"]) : var.texts"#] {
        assert_eq!(
            with_script(&format!("for_each = {list}")),
            ["error[invalid-expression]"],
            "{list}"
        );
    }
}

#[test]
fn types_that_cannot_meet_are_a_fault_whichever_branch_is_taken() {
    let conditions = [
        r#"(local.yes ? "a" : var.texts) == "a""#,
        r#"(local.yes ? 1 : var.text == "") == 1"#,
        r#"length(local.yes ? [1, true] : []) == 2"#,
        r#"length(local.other.a ? "a" : var.labels) == 1"#,
        r#"length(toset(var.text)) == 1"#,
        r#"length(local.yes ? toset([1]) : [false]) == 1"#,
    ];
    all_give(&["error[invalid-expression]"], "", &conditions);
}

#[test]
fn a_fault_in_a_local_is_not_hidden_by_its_user() {
    let conditions = [r#"try(local.bad, true)"#, r#"local.yes ? true : local.bad"#];
    all_give(&["error[invalid-expression]"], "locals { bad = [][0] }", &conditions);
    all_give(&NOTHING, "", &["try([][0], true)", "local.yes ? true : [][0]"]);
}

#[test]
fn an_argument_reads_back_as_its_provider_types_it() {
    let blocks = r#"
resource "coder_agent" "other" {
  env                = { A = 1, B = true }
  connection_timeout = "30"
}
resource "coder_env" "e" { value = 1 }
data "coder_parameter" "p" { mutable = "true" }
resource "docker_container" "c" {
  env    = [coder_agent.main.token, coder_agent.other.token]
  name   = "box"
  memory = "512"
  labels = { a = 1 }
}"#;
    let known = [
        r#"coder_agent.other.env == tomap({ A = "1", B = "true" })"#,
        "coder_agent.other.connection_timeout == 30",
        r#"coder_env.e.value == "1""#,
        "data.coder_parameter.p.mutable == true",
        r#"docker_container.c.name == "box""#,
        "docker_container.c.memory > 511",
    ];
    all_give(&NOTHING, blocks, &known);

    let unknown = ["docker_container.c.memory == 512", "docker_container.c.labels.a == 1"];
    all_give(&["note[unchecked]"], blocks, &unknown);
}

#[test]
fn an_output_has_its_declared_type() {
    let output =
        |kind: &str, value: &str| format!("output \"o\" {{\ntype = {kind}\nvalue = {value}\n}}\n");
    let optional = output("object({ a = string, b = optional(number, 2) })", "{ a = 1 }");
    assert_eq!(with_module(&optional, "", r#"module.m.o == { a = "1", b = 2 }"#), NOTHING);
    assert_eq!(
        with_module(&output("set(string)", "[1, 1]"), "", "length(module.m.o) == 1"),
        NOTHING
    );
    assert_eq!(
        with_module(&output("number", "\"a\""), "", "module.m.o == 1"),
        ["error[invalid-expression]"]
    );
}

#[test]
fn a_whole_module_or_resource_converts_like_an_object() {
    let check = |kind: &str, given: &str, condition: &str| {
        let calls = format!(
            "module \"from\" {{\nsource = \"./from\"\n}}\nmodule \"m\" {{\nsource = \"./m\"\nv = {given}\n}}\n"
        );
        let echo =
            format!("variable \"v\" {{ type = {kind} }}\noutput \"v\" {{ value = var.v }}\n");
        let from = "output \"a\" { value = 1 }\noutput \"b\" { value = \"x\" }\n";
        codes(asserting(&calls, condition).file("m/main.tf", echo).file("from/main.tf", from))
    };

    for (kind, given, condition) in [
        ("object({ a = string })", "module.from", r#"module.m.v == { a = "1" }"#),
        ("object({ c = optional(number, 3) })", "module.from", "module.m.v.c == 3"),
        ("map(string)", "module.from", r#"module.m.v.a == "1""#),
        ("list(object({ a = string }))", "[module.from]", r#"module.m.v[0].a == "1""#),
        (
            "object({ run_on_start = string })",
            "coder_script.a",
            r#"module.m.v.run_on_start == "true""#,
        ),
        ("any", r#"local.yes ? module.from : { a = "", b = "" }"#, r#"module.m.v.a == "1""#),
        ("any", "tomap(module.from)", r#"module.m.v.a == "1""#),
    ] {
        assert_eq!(check(kind, given, condition), NOTHING, "{kind} from {given}");
    }
    assert_eq!(
        check("object({ c = string })", "module.from", "module.m.v.c == 1"),
        ["error[invalid-expression]"]
    );
}

#[test]
fn an_ephemeral_value_becomes_null_where_it_is_asked_to() {
    let variable = "variable \"e\" {\ntype = string\ndefault = \"x\"\nephemeral = true\n}\nlocals { e = { a = var.e, b = 1 } }";
    let known = [
        "ephemeralasnull(var.e) == null",
        "ephemeralasnull(local.e).a == null",
        "ephemeralasnull(local.e).b == 1",
        "ephemeralasnull(local.yes)",
    ];
    all_give(&NOTHING, variable, &known);

    // Terraform refuses the first in a data source, and makes the second null.
    let unknown = [r#"var.e == "x""#, "ephemeralasnull(upper(var.e)) == null"];
    all_give(&["note[unchecked]"], variable, &unknown);
}

#[test]
fn an_input_must_pass_its_validation() {
    let module = r#"
variable "v" {
  default = "git"
  validation {
    condition     = regex("^g", var.v) == "g" && var.v != "gone"
    error_message = "Only git."
  }
}
output "v" { value = var.v }
"#;
    let check = |call: &str| with_module(module, call, r#"module.m.v != """#);
    assert_eq!(check(""), NOTHING);
    assert_eq!(check(r#"v = "gone""#), ["error[invalid-expression]"]);
    assert_eq!(check(r#"v = "hg""#), ["error[invalid-expression]"]);
    assert_eq!(check("v = var.text"), ["note[unchecked]"]);
}

#[test]
fn a_miswritten_secret_is_not_quoted() {
    let variable = "variable \"token\" {\ntype = string\nsensitive = true\n}";
    for written in ["hunter2", "hunter2.x", "[hunter2]", "{ a = \"b\" }.hunter2"] {
        let project = asserting(variable, r#"var.token != """#);
        let output = project.file("terraform.tfvars", format!("token = {written}\n")).run(&[]);
        assert_eq!(output.status, 1, "{written}");
        assert!(!output.stdout.contains("hunter2"), "{}", output.stdout);
    }
}
