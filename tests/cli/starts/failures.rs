//! Expressions that fail, in templates with and without rules.

use serde_json::json;

use super::{checkbox, edge_if, error_when, found, parameter};
use crate::support::{AGENT, Project, order, script, scripts};

const INVALID: [&str; 1] = ["error[invalid-expression]"];
const CLEAN: [&str; 0] = [];
const WORKSPACE: &str = "data \"coder_workspace\" \"me\" {}\n";
const KIT: &str = "variable \"agent_id\" {}\noutput \"port\" {\nvalue = 80\n}\n";

fn template(main: impl AsRef<str>) -> Project {
    Project::with(AGENT.to_owned() + main.as_ref())
}

fn running(text: &str) -> String {
    script("a", &format!("script = {text}"))
}

fn kit(arguments: &str) -> String {
    format!(
        "module \"kit\" {{\nsource = \"./kit\"\nagent_id = coder_agent.main.id\n{arguments}\n}}\n"
    )
}

fn rendering(file: &str) -> Project {
    let call = r#"templatefile("${path.module}/run.sh", { PORT = 80 })"#;
    template(running(call)).file("run.sh", file)
}

#[test]
fn each_kind_of_block_is_read_and_other_providers_are_not() {
    let block = |kind: &str, body: &str| format!("resource \"{kind}\" \"x\" {{\n{body}\n}}\n");
    let cases = [
        (block("coder_app", "url = [][0]"), &INVALID[..]),
        (block("coder_app", "healthcheck {\nurl = [][0]\n}"), &INVALID),
        (block("coder_env", "value = [][0]"), &INVALID),
        (
            block(
                "coder_agent",
                "dynamic \"metadata\" {\nfor_each = [1]\ncontent {\nkey = metadata.value.a\n}\n}",
            ),
            &INVALID,
        ),
        (block("coder_env", "count = 0\nvalue = \"${HOME}/bin\""), &INVALID),
        (kit("more = [][0]"), &INVALID),
        (
            block("coder_env", "provider = coder.other\nlifecycle {\nignore_changes = [value]\n}"),
            &CLEAN,
        ),
        (block("docker_volume", "name = [][0]"), &CLEAN),
        ("module \"plain\" {\nsource = \"./kit\"\nmore = [][0]\n}\n".into(), &CLEAN),
    ];
    for (main, codes) in cases {
        assert_eq!(
            template(&main).file("kit/main.tf", KIT).check(&["--allow", "unused-agent"]).codes(),
            codes,
            "{main}"
        );
    }
}

#[test]
fn a_shell_variable_gets_its_escape() {
    let cases = [
        (template(running("\"cd ${HOME}/a\"")), "`$${HOME}`"),
        (rendering("cd ${HOME}\n"), "`$${HOME}`"),
        (rendering("echo ${ROWS:-100}\n"), "`$${`"),
        (rendering("serve ${PROT}\n"), "did you mean `PORT`?"),
    ];
    for (project, help) in cases {
        let output = project.check(&[]);
        assert_eq!(output.codes(), INVALID);
        assert!(output.diagnostics()[0]["help"].to_string().contains(help), "{}", output.stdout);
    }
}

#[test]
fn a_fault_in_a_file_is_shown_there_and_at_the_call() {
    for text in ["\ncd ${HOME}\n", "\necho ${ROWS:-100}\n"] {
        let fault = &rendering(text).check(&[]).diagnostics()[0];
        let places = json!([fault["file"], fault["start"]["line"], fault["related"][0]["file"]]);
        assert_eq!(places, json!(["run.sh", 2, "main.tf"]));
    }
}

#[test]
fn an_instance_that_is_gone_is_found_in_the_build_that_lacks_it() {
    let project = |inputs: &str, count: &str, own: &str| {
        let user = script("a", &format!("{own}\nscript = \"psql -p ${{module.kit[0].port}}\""));
        template([inputs, &kit(count), &user].concat()).file("kit/main.tf", KIT)
    };

    let (box_, ticked) = (checkbox("db", true), "count = local.db ? 1 : 0");
    assert_eq!(found(&project(&box_, ticked, ""), &[]), error_when(json!({ "db": "false" })));
    assert_eq!(found(&project(&box_, ticked, ticked), &[]), json!([]));

    let started = "count = data.coder_workspace.me.start_count";
    let stop = json!({ "build": "stop", "parameters": {}, "variables": {} });
    assert_eq!(found(&project(WORKSPACE, started, ""), &[]), json!([["error", stop]]));
    assert_eq!(project(WORKSPACE, started, "").check(&["--build", "stop"]).codes(), INVALID);
    assert_eq!(found(&project(WORKSPACE, started, started), &[]), json!([]));
}

#[test]
fn a_missing_file_is_a_fault_unless_git_ignores_it() {
    let project = || template(running("file(\"dist/run.sh\")")).git(".");
    assert_eq!(project().check(&[]).codes(), INVALID);
    assert_eq!(project().file(".gitignore", "dist/\n").check(&[]).codes(), CLEAN);
}

#[test]
fn an_archive_that_the_plan_writes_is_not_missing() {
    let archive = "data \"archive_file\" \"a\" {\noutput_path = \"a.zip\"\n}\n";
    let codes = |path: &str| {
        let script = running(&format!("\"echo ${{filebase64({path})}}\""));
        template(script + archive).check(&[]).codes()
    };
    assert_eq!(codes("data.archive_file.a.output_path"), CLEAN);
    assert_eq!(codes("\"a.zip\""), INVALID, "nothing makes this wait for the archive");
}

#[test]
fn a_lone_module_gets_errors_only_for_what_holds_whatever_it_is_given() {
    let codes = |text: &str| {
        let script = format!(
            "resource \"coder_script\" \"a\" {{\nrun_on_start = true\nscript = {text}\n}}\n"
        );
        let main = "variable \"folder\" {\ndefault = null\n}\n".to_owned() + &script;
        Project::empty().file("main.tf", main).check(&[]).codes()
    };
    assert_eq!(
        codes("\"ls ${lower(\"${var.folder}\" == null ? \"a\" : \"b\")} ${HOME}\""),
        INVALID
    );
    assert_eq!(codes("file(\"${path.module}/run.sh\")"), INVALID);
    assert_eq!(codes("\"cd ${var.folder}\""), ["warning[invalid-expression]"]);
    assert_eq!(codes("file(\"${path.root}/run.sh\")"), CLEAN);
}

#[test]
fn a_validation_that_refuses_mistyped_text_does_its_job() {
    let module = "variable \"agent_id\" {}\nvariable \"url\" {\nvalidation {\n\
                  condition = startswith(var.url, \"https://\")\n}\n}\n"
        .to_owned()
        + &running("\"git clone ${var.url}\"").replace("coder_agent.main.id", "var.agent_id");
    let codes = |default: &str| {
        let main = parameter("url", &format!("default = \"{default}\"")) + &kit("url = local.url");
        template(main).file("kit/main.tf", &module).check(&[]).codes()
    };
    assert_eq!(codes("https://example.com/a.git"), CLEAN);
    assert_eq!(codes("example.com/a.git"), INVALID);
}

#[test]
fn a_for_each_is_refused_where_terraform_marks_it_sensitive() {
    let codes = |keys: &str| {
        let inputs = "variable \"key\" {\ndefault = \"\"\nsensitive = true\n}\nlocals {\non = var.key != \"\"\n}\n";
        template(inputs.to_owned() + &script("a", &format!("for_each = {keys}"))).check(&[]).codes()
    };
    for keys in [
        r#"local.on ? toset(["a"]) : toset([])"#,
        r#"{ for name in ["a"] : name => name if local.on }"#,
        r#"merge({ a = 1 }, length(var.key) > 0 ? { b = 1 } : {})"#,
        "toset([var.key])",
    ] {
        assert_eq!(codes(keys), INVALID, "{keys}");
    }
    for keys in [
        r#"nonsensitive(local.on) ? toset(["a"]) : toset([])"#,
        "toset([for name in [] : name if local.on])",
        "toset(keys({ a = var.key }))",
        "can(var.key) ? { a = var.key } : {}",
    ] {
        assert_eq!(codes(keys), CLEAN, "{keys}");
    }
}

#[test]
fn a_precondition_of_a_rule_must_hold_in_every_start() {
    let lifecycle =
        "\nlifecycle {\nprecondition {\ncondition = local.db\nerror_message = \"No.\"\n}\n}\n";
    let rule =
        order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#).replacen('\n', lifecycle, 1);
    let project = Project::with(checkbox("db", true) + &scripts(&["a", "b"]) + &rule);
    assert_eq!(found(&project, &[]), error_when(json!({ "db": "false" })));
}

#[test]
fn a_precondition_puts_off_a_parameter_that_depends_on_a_resource() {
    let codes = |condition: &str| {
        let body = format!(
            "default = \"a\"\nlifecycle {{\nprecondition {{\ncondition = {condition}\n}}\n}}"
        );
        let main = parameter("p", &body) + "locals {\nos = coder_agent.main.os\n}\n";
        template(main + &script("a", "count = local.p == \"a\" ? 1 : 0")).check(&[]).codes()
    };
    assert_eq!(codes("local.os != \"plan9\""), INVALID);
    assert_eq!(codes("1 < 2"), CLEAN);
}

#[test]
fn a_count_is_tried_past_the_list_that_its_index_reads() {
    let workers = script("a", "count = local.n\ntimeout = [10, 20, 30][count.index]");
    let number = parameter("n", "type = \"number\"\ndefault = 1\nvalidation {\nmin = 1\n}");
    assert_eq!(found(&template(number + &workers), &[]), error_when(json!({ "n": "4" })));
}

#[test]
fn a_rule_that_exists_in_no_start_has_no_effect() {
    let rule = edge_if("data.coder_parameter.db.value == true", "a", "b");
    let output = Project::with(checkbox("db", true) + &scripts(&["a", "b"]) + &rule).check(&[]);
    assert_eq!(output.codes(), ["warning[no-effect]"]);
    assert!(output.stdout.contains("in quotes"), "{}", output.stdout);
}

#[test]
fn a_script_that_a_box_switches_off_is_told_to_use_count() {
    let optional = "resource \"coder_script\" \"b\" {\nagent_id = coder_agent.main.id\nrun_on_start = local.db\n}\n";
    let main = checkbox("db", true) + &scripts(&["a"]) + optional + &edge_if("true", "a", "b");
    let output = Project::with(main).check(&[]).stdout;
    assert!(output.contains("`count = local.db ? 1 : 0`"), "{output}");
}

#[test]
fn a_cycle_that_comes_from_yaml_is_shown_there() {
    let rules = "data \"coder_script_order\" \"o\" {\ndynamic \"rule\" {\n\
                 for_each = yamldecode(file(\"order.yaml\"))\ncontent {\n\
                 run = [\"coder_script.${rule.key}\"]\n\
                 after = [for name in rule.value : \"coder_script.${name}\"]\n}\n}\n}\n";
    let project =
        Project::with(scripts(&["a", "b"]) + rules).file("order.yaml", "a: [b]\nb:\n  - a\n");
    let fault = &project.check(&[]).diagnostics()[0];
    let places = json!([fault["code"], fault["file"], fault["related"][0]["file"]]);
    assert_eq!(places, json!(["cycle", "order.yaml", "order.yaml"]));
}

#[test]
fn half_a_surrogate_pair_is_valid_json() {
    let json = r#"{"locals": {"a": "\ud83d \ude00 \ud83d\ude00 \\ud83d"}}"#;
    let project = super::broken_if(r#"local.a != "\ufffd \ufffd 😀 \\ud83d""#, "");
    assert_eq!(project.file("more.tf.json", json).check(&[]).codes(), CLEAN);
}

#[test]
fn a_stray_argument_of_an_overridden_block_is_a_warning_since_terraform_ignores_it() {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let codes = |in_script: &str, rule: &str| {
        let overrides =
            "resource \"coder_script\" \"b\" {}\ndata \"coder_script_order\" \"o\" {}\n";
        let main = scripts(&["a"]) + &script("b", in_script) + rule;
        Project::with(main).file("override.tf", overrides).check(&[]).codes()
    };
    assert_eq!(codes("after = []", &rule), ["warning[unknown-argument]"]);
    assert_eq!(codes("", &rule.replacen('\n', "\nx = 1\n", 1)), ["warning[unknown-argument]"]);

    // An override replaces nested blocks whole, so Terraform still checks those.
    let in_rule = rule.replacen("rule {\n", "rule {\nx = 1\n", 1);
    assert_eq!(codes("", &in_rule), ["error[unknown-argument]"]);
}

#[test]
fn a_refused_input_of_a_module_that_may_exist_is_a_warning() {
    let call = "data \"coder_workspace_owner\" \"me\" {}\nmodule \"m\" {\nsource = \"./m\"\n\
                count = length(data.coder_workspace_owner.me.groups)\ntier = \"gold\"\n}\n";
    let module = "variable \"tier\" {\ntype = number\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#);
    let project = Project::with(scripts(&["a"]) + call + &rule).file("m/main.tf", module);
    assert_eq!(project.check(&["--allow", "no-effect"]).codes(), ["warning[invalid-expression]"]);
}

#[test]
fn a_set_is_sensitive_if_a_list_that_it_is_made_from_has_a_sensitive_element() {
    let inputs =
        "variable \"v\" {\ndefault = \"a\"\nsensitive = true\n}\nlocals {\nall = [var.v]\n}\n";
    let codes = |keys: &str| {
        let main = scripts(&["a"]) + inputs + &script("b", &format!("for_each = {keys}"));
        Project::with(main).check(&[]).codes()
    };
    assert_eq!(codes(r#"toset(concat(local.all, ["b"]))"#), ["error[invalid-expression]"]);
    assert_eq!(codes("{ for index, _ in local.all : index => 1 }"), [""; 0]);
}

fn app(name: &str, body: &str) -> String {
    format!("resource \"coder_app\" \"{name}\" {{\nagent_id = coder_agent.main.id\n{body}\n}}\n")
}

#[test]
fn a_made_up_url_proves_a_fault_only_where_the_parameter_asks_for_one() {
    let codes = |description: &str| {
        let list = parameter("p", &format!("default = \"\"\ndescription = \"{description}\""));
        let each = "for_each = local.p == \"\" ? toset([]) : toset(split(\",\", local.p))\n\
                    slug = \"to-${each.value}\"";
        Project::with(list + AGENT + &app("a", each)).check(&[]).codes()
    };
    assert_eq!(codes("Ports, as digits"), CLEAN);
    assert_eq!(codes("Repositories"), ["error[invalid-name]"]);
}

#[test]
fn typed_text_that_equals_another_name_is_no_duplicate() {
    let text = |name: &str| {
        let validation = "validation {\nregex = \"^[a-z]+$\"\nerror = \"No.\"\n}";
        parameter(name, &format!("default = \"{name}\"\n{validation}"))
    };
    let codes = |second: &str| {
        let apps = app("a", "slug = local.a") + &app("b", second);
        Project::with(text("a") + &text("b") + AGENT + &apps).check(&[]).codes()
    };
    assert_eq!(codes("slug = local.b"), CLEAN);
    assert_eq!(
        codes("count = local.b == \"b\" ? 0 : 1\nslug = local.a"),
        ["error[duplicate-name]"]
    );
}

#[test]
fn validation_knows_the_type_of_the_owners_groups() {
    let rule = r#"data "coder_workspace_owner" "me" {}
data "coder_script_order" "o" {
  count = 0
  dynamic "rule" {
    for_each = (true ? [1] : data.coder_workspace_owner.me.groups)[0] == "1" ? [] : [1]
    content {
      run   = ["coder_script.a"]
      after = ["coder_script.b"]
    }
  }
}
"#;
    let project = Project::with(scripts(&["a", "b"]) + rule);
    assert_eq!(project.check(&["--allow", "no-effect"]).codes(), ["error[missing-rule]"]);
}

#[test]
fn made_up_text_has_no_piece_that_would_break_a_script() {
    for piece in [r#"/\\/tree\\/'.*/"#, "'"] {
        let test = format!(r#"replace(local.p, "{piece}", "") != local.p"#);
        let text = format!("script = \"echo '${{local.p}}' ${{{test} ? 1 : 0}}\"");
        let project =
            Project::with(parameter("p", "default = \"a\"") + AGENT + &script("a", &text));
        assert_eq!(project.check(&[]).codes(), CLEAN, "{piece}");
    }
}
