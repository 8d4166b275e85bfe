//! Which faults `--fix` fixes, and which it leaves.

mod safety;
mod shared;

use std::fs;

use crate::support::{Project, order, script, scripts};

const BUILD: &str = r#"["coder_script.build"]"#;
const LIST: &str = "variable \"v\" {\n  type = list(string)\n}";

fn template(declarations: &str, after: &str) -> String {
    scripts(&["build", "clone", "install_tools"])
        + &script("repo", r#"for_each = toset(["backend", "website"])"#)
        + &script("shard", "count = 2")
        + declarations
        + "\n"
        + &order("o", BUILD, after)
}

/// Each `«wrong→right»` in `text` as its first or second form.
pub fn version(text: &str, side: usize) -> String {
    let pick =
        |(index, part): (usize, &str)| part.split('→').nth(side * (index % 2)).unwrap().to_owned();
    text.split(['«', '»']).enumerate().map(pick).collect()
}

#[track_caller]
fn assert_fixes_file(project: Project, name: &str, text: &str) {
    let project = project.file(name, version(text, 0));
    let output = project.run(&["--fix", "--strict"]);
    assert_eq!(
        fs::read_to_string(project.path(name)).unwrap(),
        version(text, 1),
        "{}",
        output.stdout
    );
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

#[track_caller]
fn assert_fixes(declarations: &str, after: &str) {
    assert_fixes_file(Project::empty(), "main.tf", &template(declarations, after));
}

#[track_caller]
fn assert_leaves(declarations: &str, after: &str) {
    let project = Project::with(template(declarations, after));
    assert!(project.check(&[]).diagnostics().iter().all(|found| found["fix"].is_null()), "{after}");
    assert_eq!(project.run(&["--fix", "--strict"]).status, 1, "{after}");
    assert_eq!(fs::read_to_string(project.path("main.tf")).unwrap(), template(declarations, after));
}

#[test]
fn words_and_argument_names() {
    let after = |more: &str| format!("[\"coder_script.clone\"]\n{more}");
    assert_fixes(
        "",
        &after("requires = \"«Completion→completion»\" # why\nphase = \"«START→start»\""),
    );
    assert_fixes("", &after("«require→requires» = \"«sucess→success»\""));
    assert_fixes("locals { phase = \"«Start→start»\" }", &after("phase = local.phase"));
    assert_leaves("", &after("phase = \"restart\""));
    assert_leaves("", &after("requires = \"always\""));
}

#[test]
fn a_name_with_one_near_match_wherever_it_is_written() {
    for after in [
        r#"["coder_script.«clnoe→clone»", /* and */ "coder_script.«install-tools→install_tools»"]"#,
        r#"["coder_script.«rpeo→repo»[\"«backedn→backend»\"]"]"#,
        r#"["«module→coder_script».clone"]"#,
        r#"[for i in [0, 1] : "coder_script.«shrad→shard»[${i}]"]"#,
        r#"[for k in ["backend"] : "coder_script.«rpeo→repo»[\"${k}\"]"]"#,
        r#"[format("coder_script.«shrad→shard»[%d]", 1)]"#,
        r#"[format("coder_script.%s", "«clnoe→clone»")]"#,
        r#"["coder_script.«instal→install»_${"tools"}"]"#,
        r#"formatlist("coder_script.%s", ["«clnoe→clone»", "«shrad→shard»"])"#,
        r#"split(",", "coder_script.«clnoe→clone»,coder_script.«shrad→shard»")"#,
    ] {
        assert_fixes("", after);
    }
    assert_fixes(r#"locals { name = "«clnoe→clone»" }"#, r#"["coder_script.${local.name}"]"#);
    let default = "\n  default = [\"coder_script.«clnoe→clone»\"]\n}";
    assert_fixes(&LIST.replace("\n}", default), "var.v");
}

#[test]
fn a_literal_that_two_rules_share_is_fixed_once() {
    let other = order("p", r#"["coder_script.shard"]"#, "local.first");
    assert_fixes(
        &format!("locals {{ first = [\"coder_script.«clnoe→clone»\"] }}\n{other}"),
        "local.first",
    );
}

#[test]
fn a_selector_in_another_kind_of_file() {
    let project = |declarations, after| Project::with(template(declarations, after));
    let values = "v = [\"coder_script.«clnoe→clone»\"]\n";
    assert_fixes_file(project(LIST, "var.v"), "terraform.tfvars", values);
    let yaml = "- coder_script.«clnoe→clone» # first\n";
    assert_fixes_file(
        project("", "yamldecode(file(\"${path.module}/order.yaml\"))"),
        "order.yaml",
        yaml,
    );
}

#[test]
fn a_var_file_is_read_again_after_each_round() {
    let project = Project::with(template(LIST, "var.v"))
        .file("ci.tfvars", "v = [\"coder_script.clon.id\", \"coder_script.shrd\"]\n");
    assert_eq!(project.run(&["--fix", "--var-file", "ci.tfvars"]).status, 0);
    let fixed = fs::read_to_string(project.path("ci.tfvars")).unwrap();
    assert_eq!(fixed, "v = [\"coder_script.clone\", \"coder_script.shard\"]\n");
}

#[test]
fn a_guess_is_no_fix() {
    assert_leaves(&(script("step1", "") + &script("step2", "")), r#"["coder_script.step3"]"#);
    assert_leaves("", r#"["coder_script.install"]"#);
    assert_leaves("", r#"["coder_script.built"]"#);
    assert_leaves("", r#"["coder_script.clone", "coder_script.clone2"]"#);
    assert_leaves("", r#"["coder_script.${lower("CLNOE")}"]"#);
}

#[test]
fn a_value_that_something_else_uses_is_left() {
    let user = script("user", "script = \"git ${local.derived}\"");
    let locals =
        |value: &str| format!("locals {{\n  value = {value}\n  derived = local.value\n}}\n{user}");
    assert_leaves(&locals("\"clnoe\""), r#"["coder_script.${local.value}"]"#);
    assert_leaves(&locals("\"Start\""), "[\"coder_script.clone\"]\nphase = local.value");
    assert_leaves(&locals("coder_script.clone.id"), "[local.value]");
}

#[test]
fn a_reference_or_an_id() {
    for after in [
        r#"[«coder_script.clone→"coder_script.clone"», «coder_script.shard[0].id→"coder_script.shard[0]"»]"#,
        r#"[«"${coder_script.repo["backend"].id}"→"coder_script.repo[\"backend\"]"»]"#,
        r#"«coder_script.shard[*].id→["coder_script.shard"]»"#,
        r#"«coder_script.clone.id→["coder_script.clone"]»"#,
        r#"[«coder_script.clnoe.id→"coder_script.clone"»]"#,
        r#"[«coder_script.shard.id→"coder_script.shard"»]"#,
        r#"concat([«coder_script.clone.id→"coder_script.clone"»], «coder_script.shard[*].id→["coder_script.shard"]»)"#,
        r#"true ? [«coder_script.clone.id→"coder_script.clone"»] : []"#,
        r#"["coder_script.clone«.id→»", "coder_script.shard[1]«.id→»"]"#,
        r#"[for i in [0, 1] : "coder_script.shard[${i}]«.id→»"]"#,
    ] {
        assert_fixes("", after);
    }
    assert_fixes(
        r#"locals { first = [«coder_script.clone.id→"coder_script.clone"»] }"#,
        "local.first",
    );
    let rule = order(
        "each",
        BUILD,
        r#"[«coder_script.shard[count.index].id→"coder_script.shard[${count.index}]"»]"#,
    );
    assert_fixes(&rule.replacen('\n', "\n  count = 2\n", 1), r#"["coder_script.clone"]"#);
}

#[test]
fn a_string_for_a_list() {
    assert_fixes("", r#"«→[»"coder_script.«clnoe.id→clone»"«→]» # three faults"#);
    assert_fixes("", r#"«→[»"coder_script.shard[${1}]"«→]»"#);
    assert_fixes("", r#"«→[»format("coder_script.%s", "clone")«→]»"#);
    assert_fixes(r#"locals { first = "coder_script.clone" }"#, "«→[»local.first«→]»");
    assert_leaves(r#"variable "any" { default = "coder_script.clone" }"#, "var.any");
    assert_leaves("", "<<EOT\ncoder_script.clone\nEOT");
}

fn with_two_phase_module() -> Project {
    let module = "variable \"agent\" {}\n".to_owned()
        + &script("up", "agent_id = var.agent")
        + &script("down", "agent_id = var.agent\nrun_on_stop = true");
    let call = "module \"m\" {\n  source = \"./m\"\n  agent = coder_agent.main.id\n}\n";
    Project::empty()
        .file("m/main.tf", module)
        .file("scripts.tf", scripts(&["build", "clone"]) + call)
}

#[test]
fn the_missing_phase() {
    let rule = order("o", BUILD, "[\"module.m\"] # why«→\n    phase = \"start\"»");
    for text in [rule.clone(), rule.replace('\n', "\r\n"), rule.replace("    ", "\t\t")] {
        assert_fixes_file(with_two_phase_module(), "main.tf", &text);
    }
}

#[test]
fn json_syntax() {
    let text = r#"{"data": {"coder_script_order": {"o": {"rule": [
      {"run": «→[»"coder_script.«biuld→build»"«→]», "«afer→after»": ["«${coder_script.clone.id}→coder_script.clone»"],
       "requires": "«Success→success»"},
      {
        "run": ["coder_script.clone"],
        "after": ["module.m"]«→,
        "phase": "start"»
      },
      {"run": ["coder_script.build"], "after": "${concat([\"coder_script.«clnoe→clone»\"])}"}
    ]}}}}"#;
    assert_fixes_file(with_two_phase_module(), "main.tf.json", text);
}

#[test]
fn a_fix_that_another_caller_cannot_take_is_taken_back() {
    let module = "variable \"keys\" {}\n".to_owned()
        + &scripts(&["build", "clone"])
        + &script("repo", "for_each = toset(var.keys)")
        + &order("o", BUILD, r#"["coder_script.repo[\"website\"]", "coder_script.«clnoe→clone»"]"#);
    let call =
        |key: &str| format!("module \"m\" {{\n  source = \"../m\"\n  keys = [\"{key}\"]\n}}\n");
    let project = Project::empty()
        .file("m/main.tf", version(&module, 0))
        .file("a/main.tf", call("website"))
        .file("b/main.tf", call("websites"));
    let output = project.run(&["--fix"]);
    assert!(
        output.status == 1 && output.stdout.contains("to the template in a"),
        "{}",
        output.stdout
    );
    assert_eq!(fs::read_to_string(project.path("m/main.tf")).unwrap(), version(&module, 1));
}

#[test]
fn two_fixes_that_together_would_break_the_file_are_not_both_made() {
    let project = Project::with(template(
        "",
        "[\"coder_script.clone\"]\nphaes = \"start\"\nphse = \"start\"",
    ));
    assert_eq!(project.check(&["--fix"]).codes(), ["error[unknown-argument]"]);
    assert!(
        fs::read_to_string(project.path("main.tf")).unwrap().contains("phase = \"start\"\nphse")
    );
}

#[test]
fn ignored_allowed_and_excluded_findings_are_not_fixed() {
    let typo = r#"["coder_script.clnoe"]"#;
    let ignored = template("# orderlint: ignore[unknown-selector]", typo);
    let runs = [
        (Project::with(&ignored), &["--fix"][..]),
        (Project::with(template("", typo)), &["--fix", "--allow", "unknown-selector"]),
        (
            Project::with(template("", typo))
                .file("a.tf", "")
                .file(".orderlint.toml", "exclude = ['main.tf']"),
            &["--fix"],
        ),
    ];
    for (project, arguments) in runs {
        assert_eq!(project.run(arguments).status, 0);
        assert!(fs::read_to_string(project.path("main.tf")).unwrap().contains(typo));
    }
}

#[test]
fn reports_say_what_can_be_fixed_and_what_was() {
    let project = Project::with(
        scripts(&["build", "clone"])
            + &order("o", "\"coder_script.build\"", r#"["coder_script.x"]"#),
    );
    assert!(project.run(&[]).stdout.ends_with("2 errors. --fix can fix 1 finding.\n"));
    let found = project.check(&[]).diagnostics();
    let at = serde_json::json!({"line": 12, "column": 13});
    assert_eq!(
        found[0]["fix"]["edits"][0],
        serde_json::json!({"file": "main.tf", "start": at, "end": at, "text": "["})
    );
    assert!(found[1]["fix"].is_null());

    let output = project.run(&["--fix"]);
    assert_eq!(output.stderr, "fixed[invalid-type] main.tf:12: Put it in a list\n");
    assert!(output.stdout.contains("\nFixed 1 finding in 1 file. Checked "));
    assert_eq!(output.status, 1);
}
