//! Diagnostics as files are edited, and their quick fixes.

use std::fs;

use serde_json::json;

use super::editor::Editor;
use crate::support::{Project, order, script, scripts, text};

const UNKNOWN: [&str; 1] = ["unknown-selector"];
const NONE: [&str; 0] = [];

fn template(after: &str) -> String {
    scripts(&["clone", "install"]) + &order("o", r#"["coder_script.install"]"#, after)
}

fn caller(source: &str) -> String {
    template(r#"["module.m"]"#)
        + &format!("module \"m\" {{\n  source = \"{source}\"\n  agent = coder_agent.main.id\n}}\n")
}

fn module(extra: &str) -> String {
    "variable \"agent\" {}\n".to_owned() + &script("s", &format!("agent_id = var.agent\n{extra}"))
}

fn unorderable_module() -> String {
    module("run_on_start = false")
}

#[test]
fn an_unsaved_fault_is_shown_until_it_is_fixed_or_closed() {
    let project = Project::with(template(r#"["coder_script.clone"]"#));
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    assert_eq!(editor.codes("main.tf"), NONE);
    editor.edit("main.tf", &template(r#"["coder_script.clon"]"#));
    let found = editor.diagnostics("main.tf").remove(0);
    let expected =
        json!({"start": {"line": 12, "character": 13}, "end": {"line": 12, "character": 32}});
    assert_eq!(
        (&found["range"], &found["severity"], text(&found["source"])),
        (&expected, &json!(1), "orderlint")
    );
    assert!(text(&found["message"]).contains("\nhelp: "), "{found}");

    let fix = editor.actions("main.tf").remove(0);
    assert_eq!(editor.apply_action("main.tf", &fix), template(r#"["coder_script.clone"]"#));
    assert_eq!(editor.codes("main.tf"), NONE);
    editor.edit("main.tf", &template("[\"coder_"));
    assert_eq!(editor.codes("main.tf"), ["syntax-error"]);
    editor.close("main.tf");
    assert_eq!(editor.codes("main.tf"), NONE);
}

#[test]
fn a_burst_of_edits_ends_with_the_diagnostics_of_the_last() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    (0..200).for_each(|index| editor.edit("new.tf", &template(&format!("[\"module.m{index}\"]"))));
    assert!(text(&editor.diagnostics("new.tf")[0]["message"]).contains("m199"));
}

#[test]
fn a_finding_says_when_it_happens_and_where_its_value_is_used() {
    let rest = r#"data "coder_parameter" "docker" {
  name    = "docker"
  type    = "bool"
  default = true
}
locals { first = data.coder_parameter.docker.value ? ["coder_script.clone"] : ["module.gone"] }
"#;
    let project = Project::with(template("local.first")).file("more.tf", rest);
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    let found = editor.diagnostics("more.tf").remove(0);
    assert!(text(&found["message"]).contains("when docker = false"), "{found}");
    let related = &found["relatedInformation"][0];
    assert_eq!(
        (text(&related["message"]), text(&related["location"]["uri"])),
        ("used here", &*editor.uri("main.tf"))
    );
    editor.close("main.tf");
    assert_eq!(editor.codes("more.tf"), NONE);
}

#[test]
fn editing_a_module_rechecks_its_callers_and_nothing_else() {
    let project = Project::empty()
        .file("one/a/main.tf", caller("../../two/m"))
        .file("one/b/main.tf", caller("../../two/m"))
        .file("one/c/main.tf", template(r#"["module.gone"]"#))
        .file("two/m/main.tf", module(""))
        .git(".");
    for folders in [&[""][..], &["one", "two"], &[]] {
        let mut editor = Editor::with(&project, folders, json!({}));
        editor.open("two/m/main.tf");
        assert_eq!(editor.codes("one/a/main.tf"), NONE);
        editor.edit("two/m/main.tf", &module("run_on_stop = true"));
        for name in ["one/a/main.tf", "one/b/main.tf"] {
            assert_eq!(editor.codes(name), ["phase-filtered", "no-effect"], "{folders:?}");
        }
        assert_eq!(editor.codes("one/c/main.tf"), NONE);
        editor.close("two/m/main.tf");
        assert_eq!(editor.codes("one/a/main.tf"), NONE);
    }
}

#[test]
fn a_call_that_is_typed_makes_a_caller() {
    let project = Project::empty().file("t/main.tf", scripts(&[])).file("m/main.tf", module(""));
    let mut editor = Editor::start(&project);
    editor.open("m/main.tf");
    editor.open("t/main.tf");
    editor.wait();
    editor.edit("t/main.tf", &caller("../m"));
    editor.wait();
    editor.edit("m/main.tf", &module("run_on_stop = true"));
    assert_eq!(editor.codes("t/main.tf"), ["phase-filtered", "no-effect"]);
}

#[test]
fn a_fault_that_two_open_templates_share_is_shown_once() {
    let broken = module("") + &order("o", r#"["coder_script.s"]"#, r#"["module.gone"]"#);
    let project = Project::empty()
        .file("a/main.tf", caller("../m"))
        .file("b/main.tf", caller("../m"))
        .file("m/main.tf", broken);
    let mut editor = Editor::start(&project);
    editor.open("a/main.tf");
    editor.open("b/main.tf");
    assert_eq!(editor.codes("m/main.tf"), UNKNOWN);
    editor.open("m/main.tf");
    assert_eq!(editor.codes("m/main.tf"), UNKNOWN);
}

#[test]
fn values_and_files_that_a_template_reads_count_unsaved() {
    let main = template("[var.first, file(\"../data/second\")]") + "variable \"first\" {}\n";
    let project = Project::empty()
        .file("t/main.tf", main)
        .file("t/terraform.tfvars", "first = \"coder_script.clone\"\n")
        .file("data/second", "coder_script.clone");
    for (name, content) in
        [("t/terraform.tfvars", "first = \"module.gone\"\n"), ("data/second", "module.gone")]
    {
        let mut editor = Editor::start(&project);
        let mut codes_with = |content: &str| {
            editor.edit(name, content);
            [editor.codes(name), editor.codes("t/main.tf")].concat()
        };
        assert_eq!(codes_with(&fs::read_to_string(project.path(name)).unwrap()), NONE);
        assert_eq!(codes_with(content), UNKNOWN, "{name}");
    }
}

#[test]
fn changes_on_disk_are_noticed() {
    let project = Project::with(caller("./m")).file("m/main.tf", module(""));
    let capabilities =
        json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::with(&project, &[""], capabilities);
    editor.open("main.tf");
    let codes = |editor: &mut Editor| [editor.codes("main.tf"), editor.codes("m/main.tf")].concat();
    assert_eq!(codes(&mut editor), NONE);
    assert!(editor.received.iter().any(|message| message["method"] == "client/registerCapability"));

    fs::write(project.path("m/main.tf"), unorderable_module()).unwrap();
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri("m/main.tf"), "type": 2}]}),
    );
    assert_eq!(codes(&mut editor), ["unorderable-script"]);
    fs::write(project.path("m/main.tf"), module("")).unwrap();
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("main.tf")}}));
    assert_eq!(codes(&mut editor), NONE);
}

#[test]
fn a_folder_that_is_added_brings_its_callers() {
    let project = Project::empty()
        .file("t/main.tf", caller("../m"))
        .file("m/main.tf", module("run_on_stop = true"));
    let mut editor = Editor::with(&project, &["m"], json!({}));
    editor.open("m/main.tf");
    let folder = json!([{"uri": editor.uri("t"), "name": "t"}]);
    assert_eq!(editor.codes("t/main.tf"), NONE);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": folder, "removed": []}}),
    );
    assert_eq!(editor.codes("t/main.tf"), ["phase-filtered", "no-effect"]);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [], "removed": folder}}),
    );
    assert_eq!(editor.codes("t/main.tf"), NONE);
}

#[test]
fn the_configuration_applies_and_a_broken_one_is_no_pass() {
    let project = Project::empty()
        .file("t/main.tf", template(r#"["module.gone"]"#))
        .file(".orderlint.toml", "[levels]\nunknown-selector = \"warn\"\n");
    let mut editor = Editor::start(&project);
    editor.open("t/main.tf");
    assert_eq!(editor.diagnostics("t/main.tf")[0]["severity"], 2);
    editor.edit(".orderlint.toml", "exclude = [\"t\"]\n");
    assert_eq!(editor.codes("t/main.tf"), NONE);
    editor.edit(".orderlint.toml", "exclud = []\n");
    let message = text(&editor.diagnostics("t/main.tf")[0]["message"]).to_owned();
    assert!(
        message.starts_with("not checked: .orderlint.toml:1:1: there is no key `exclud`"),
        "{message}"
    );
}

#[test]
fn the_last_action_adds_a_comment_that_silences_the_finding() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let comment = "# orderlint: ignore[unknown-selector]";
    for (main, expected) in [
        (template(r#"["module.gone"]"#), format!("\n    {comment}\n    after")),
        (
            template("[\n\t\"module.gone\",\n]").replace('\n', "\r\n"),
            format!("[\r\n\t{comment}\r\n\t\"module"),
        ),
        (template("[ /*\n*/ \"module.gone\"]"), format!("\n    {comment}\n    after")),
        (
            template("[trimspace(<<E\n${\"module.gone\"}\nE\n)]"),
            format!("\n    {comment}\n    after"),
        ),
    ] {
        editor.edit("main.tf", &main);
        let action = editor.actions("main.tf").pop().unwrap();
        assert_eq!(action["title"], "Ignore unknown-selector here");
        let silenced = editor.apply_action("main.tf", &action);
        assert!(silenced.contains(&expected), "{silenced}");
        assert_eq!(editor.codes("main.tf"), NONE, "{silenced}");
    }
    editor.edit("main.tf", "{");
    assert!(editor.actions("main.tf").is_empty());
}
