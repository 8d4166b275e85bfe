//! What Terraform reads as a declaration, and which declarations it refuses.

use crate::support::{AGENT, Project, order, script, scripts, text};

const INVALID: &str = "error[invalid-expression]";
const NONE: [&str; 0] = [];

fn after(selectors: &str) -> String {
    order("o", r#"["coder_script.a"]"#, selectors)
}

/// Two scripts, and a rule between them.
fn ordered() -> String {
    scripts(&["a", "b"]) + &after(r#"["coder_script.b"]"#)
}

/// A template whose rule selects the script of a module, which declares `variables`.
fn calling(arguments: &str, variables: &str) -> Project {
    let call = format!(
        "module \"m\" {{\n  source = \"./m\"\n  agent = coder_agent.main.id\n{arguments}\n}}\n"
    );
    let module =
        format!("variable \"agent\" {{}}\n{variables}\n") + &script("s", "agent_id = var.agent");
    Project::with(scripts(&["a"]) + &call + &after(r#"["module.m"]"#)).file("m/main.tf", module)
}

#[test]
fn a_bad_header_of_a_script_a_rule_or_a_call_is_refused() {
    for header in [
        r#"data "coder_script_order""#,
        r#"data "coder_script_order" "x" "y""#,
        r#"data "coder_script_order.x""#,
        r#"data "coder_script_order" "1st""#,
        r#"date "coder_script_order" "x""#,
        r#"resource "coder_script""#,
        r#"resource "coder_script" "two words""#,
        r#"coder_script "x""#,
        "module",
    ] {
        let codes = Project::with(ordered() + header + " {\n}\n").check(&[]).codes();
        assert_eq!(codes, ["error[syntax-error]"], "{header}");
    }
}

#[test]
fn a_bad_header_that_ordering_does_not_need_is_left_to_terraform() {
    let project = Project::with(ordered() + "resource \"docker_image\" {\n}\n");
    assert_eq!(project.check(&[]).codes(), NONE);
}

#[test]
fn rules_in_a_check_block_count_in_both_syntaxes() {
    let native = format!("check \"c\" {{\n{}}}\n", after("[]"));
    let json = r#"{"check": {"c": {"data": {"coder_script_order": {"o": {
        "rule": {"run": ["coder_script.a"], "after": []}}}}}}}"#;

    for (name, content) in [("order.tf", native.as_str()), ("order.tf.json", json)] {
        let codes = Project::with(scripts(&["a"])).file(name, content).check(&[]).codes();
        assert_eq!(codes, ["error[empty-selector-list]"], "{name}");
    }
}

#[test]
fn the_content_of_an_escaping_block_is_its_owners() {
    let base = scripts(&["a"]) + &after(r#"["coder_script.b"]"#);
    let native = script("b", "_ {\nrun_on_start = true\n}");
    let json = r#"{"resource": {"coder_script": {"b": {
        "agent_id": "${coder_agent.main.id}", "_": {"run_on_start": true}}}}}"#;
    for (name, content) in [("b.tf", native.as_str()), ("b.tf.json", json)] {
        assert_eq!(Project::with(&base).file(name, content).check(&[]).codes(), NONE, "{name}");
    }

    let overriding = "resource \"coder_script\" \"b\" {\n_ {\nrun_on_stop = true\n}\n}\n";
    let project = Project::with(ordered()).file("override.tf", overriding);
    assert_eq!(project.check(&[]).codes(), ["error[unorderable-script]"]);

    let twice = script("b", "run_on_start = true\n_ {\nrun_on_start = true\n}");
    assert_eq!(Project::with(base + &twice).check(&[]).codes(), [INVALID]);
}

#[test]
fn a_second_declaration_is_refused_if_ordering_reads_the_name() {
    for (declaration, selectors) in [
        ("locals {\nx = [\"coder_script.b\"]\n}\n", "local.x"),
        ("variable \"x\" {\ndefault = \"coder_script.b\"\n}\n", "[var.x]"),
        (
            "resource \"terraform_data\" \"x\" {\ninput = \"coder_script.b\"\n}\n",
            "[terraform_data.x.input]",
        ),
    ] {
        let twice = scripts(&["a", "b"]) + declaration + declaration;
        let read = Project::with(twice.clone() + &after(selectors));
        assert_eq!(read.check(&["--allow", "unused-agent"]).codes(), [INVALID], "{selectors}");

        let unread = Project::with(twice + &after(r#"["coder_script.b"]"#));
        assert_eq!(unread.check(&["--allow", "unused-agent"]).codes(), NONE, "{selectors}");
    }

    for again in [AGENT.to_owned(), script("b", ""), after(r#"["coder_script.b"]"#)] {
        assert_eq!(
            Project::with(ordered()).file("z.tf", &again).check(&[]).codes(),
            [INVALID],
            "{again}"
        );
    }
}

#[test]
fn an_override_is_no_second_declaration_and_needs_a_first() {
    let local = |selector| format!("locals {{\nx = [\"coder_script.{selector}\"]\n}}\n");
    let main = scripts(&["a", "b"]) + &after("local.x");

    let project = Project::with(main.clone() + &local("typo")).file("override.tf", local("b"));
    assert_eq!(project.check(&[]).codes(), NONE);
    assert_eq!(project.file("main.tf", main).check(&[]).codes(), [INVALID]);
}

#[test]
fn names_and_indexes_are_read_as_terraform_reads_them() {
    let list = "locals {\ncafé2 = [\"coder_script.typo\", \"coder_script.b\"]\n}\n";
    for index in [".01", ".1e0", "[1.e0]", " . 1"] {
        let main = scripts(&["a", "b"]) + list + &after(&format!("[local.café2{index}]"));
        assert_eq!(Project::with(main).check(&[]).codes(), NONE, "{index}");
    }

    let keyed = |key: &str| {
        let rule = after(&format!("keys({{ {key} = 1 }})"));
        let local = "locals {\nk = \"coder_script.b\"\n}\n";
        Project::with(scripts(&["a", "b"]) + local + &rule).check(&[]).codes()
    };
    assert_eq!(keyed("(local.k)"), NONE);
    assert_eq!(keyed("local.k"), [INVALID]);
}

#[test]
fn an_input_that_the_module_lacks_is_only_a_warning_in_an_overridden_call() {
    let project = calling("prot = 1", "variable \"port\" {}")
        .file("override.tf", "module \"m\" {\nport = 2\n}\n");
    assert_eq!(project.check(&[]).codes(), ["warning[unknown-argument]"]);
}

#[test]
fn an_expression_that_always_fails_is_refused_in_a_block_that_a_list_switches_on() {
    let app = r#"
variable "tools" {
  type    = list(string)
  default = []
}
resource "coder_app" "web" {
  count = contains(var.tools, "web") ? 1 : 0
  slug  = "web"
  url   = templatefile("${path.module}/url.txt", {})
}
"#;
    let project = Project::with(scripts(&["a"]) + app).file("url.txt", "${PORT:-80}");
    assert_eq!(project.check(&[]).codes(), [INVALID]);
}

#[test]
fn an_input_that_a_selected_module_lacks_is_refused() {
    let found = calling("prot = 1", "variable \"port\" {}").check(&[]).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(text(&found[0]["code"]), "unknown-argument");
    assert_eq!(text(&found[0]["help"]), "did you mean `port`?");

    assert_eq!(calling("count = 1\ndepends_on = []", "").check(&[]).codes(), NONE);
    assert_eq!(calling("_ {\nport = 1\n}", "variable \"port\" {}").check(&[]).codes(), NONE);
    assert_eq!(
        calling("port = 1", "variable \"port\" {").check(&[]).codes(),
        ["error[syntax-error]"]
    );
}

#[test]
fn the_inputs_of_a_module_that_no_rule_selects_are_left_to_terraform() {
    let call = "module \"m\" {\n  source = \"./m\"\n  nothing = 1\n}\n";
    let project = Project::with(ordered() + call).file("m/main.tf", "variable \"needed\" {}\n");
    assert_eq!(project.check(&[]).codes(), NONE);
}

#[test]
fn a_selected_module_refuses_a_missing_or_unfit_input_that_no_rule_reads() {
    assert_eq!(calling("", "variable \"port\" {}").check(&[]).codes(), [INVALID]);
    assert_eq!(
        calling("port = []", "variable \"port\" {\ntype = number\n}").check(&[]).codes(),
        [INVALID]
    );
    assert_eq!(
        calling("port = file(\"made-later\")", "variable \"port\" {\ntype = number\n}")
            .git(".")
            .file(".gitignore", "made-later\n")
            .check(&[])
            .codes(),
        NONE
    );
}

#[test]
fn an_input_is_held_against_its_validation_for_each_option() {
    let variable = "variable \"tool\" {\nvalidation {\ncondition = var.tool == \"git\"\nerror_message = \"No.\"\n}\n}";
    let parameter = "data \"coder_parameter\" \"tool\" {\nname = \"tool\"\ndefault = \"git\"\n\
        option {\nvalue = \"git\"\n}\noption {\nvalue = \"hg\"\n}\n}\n";
    let project =
        calling("tool = data.coder_parameter.tool.value", variable).file("p.tf", parameter);

    let output = project.check(&[]);
    assert_eq!(output.codes(), [INVALID]);
    assert_eq!(output.diagnostics()[0]["when"]["parameters"]["tool"], "hg");
    assert_eq!(project.check(&["--no-explore"]).codes(), NONE);
}

#[test]
fn a_selected_module_without_scripts_has_its_inputs_checked_too() {
    let call = "module \"m\" {\n  source = \"./m\"\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#);
    let project = Project::with([&scripts(&["a"]), call, &rule].concat())
        .file("m/main.tf", "variable \"needed\" {}\n");
    assert_eq!(project.check(&["--allow", "no-effect"]).codes(), [INVALID]);
}

/// Two scripts, a parameter, a module, and a rule whose `requires` is invalid unless `condition`.
fn requiring(condition: &str, wrap: fn(String) -> String) -> Vec<String> {
    let after = format!("[\"coder_script.b\"]\nrequires = {condition} ? null : \"always\"");
    let rule = wrap(order("o", r#"["coder_script.a"]"#, &after));
    let more = "data \"coder_parameter\" \"p\" {\nname = \"p\"\ndefault = \"x\"\n}\n\
        module \"m\" {\nsource = \"./m\"\n}\n";
    let outputs =
        "output \"typed\" {\ntype = string\nvalue = 1\n}\noutput \"any\" {\nvalue = 1\n}\n";

    let project = Project::with(scripts(&["a", "b"]) + more + &rule).file("m/main.tf", outputs);
    project.check(&["--no-explore", "--allow", "no-effect"]).codes()
}

#[test]
fn a_block_without_instances_is_validated_with_the_types_of_attributes_and_outputs() {
    let unused = |rule: String| rule.replacen("{\n", "{\ncount = 0\n", 1);

    for never in [
        "data.coder_parameter.p.value == true",
        "coder_script.a.timeout == \"1\"",
        "module.m.typed == 1",
    ] {
        assert_eq!(requiring(never, unused), ["error[invalid-requires]"], "{never}");
    }
    for maybe in ["data.coder_parameter.p.value == \"y\"", "module.m.any == \"1\""] {
        assert_eq!(requiring(maybe, unused), NONE, "{maybe}");
    }
}

#[test]
fn in_a_check_block_only_what_validation_sees_is_an_error() {
    let in_check = |rule: String| format!("check \"c\" {{\n{rule}}}\n");

    assert_eq!(requiring("false", in_check), ["error[invalid-requires]"]);
    assert_eq!(
        requiring("data.coder_parameter.p.value == \"y\"", in_check),
        ["warning[invalid-requires]"]
    );
}

#[test]
fn what_a_block_of_rules_depends_on_must_be_declared() {
    let depending = |target: &str| {
        let header = "\"o\" {\n";
        let text = ordered().replace(header, &format!("{header}depends_on = [{target}]\n"));
        Project::with(text).check(&[]).codes()
    };

    assert_eq!(depending("coder_script.gone"), [INVALID]);
    assert_eq!(depending("coder_script.a, coder_agent.main"), NONE);
}
