//! The editor's settings, the graph, and what is checked before the workspace is searched.

use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::{Project, order, script, scripts, text};

const INSTALL: &str = r#"["coder_script.install"]"#;

fn optional_database(after: &str) -> String {
    scripts(&["install"])
        + "data \"coder_parameter\" \"db\" {\n  name = \"db\"\n"
        + "  type = \"bool\"\n  default = true\n}\n"
        + &script("database", "count = data.coder_parameter.db.value ? 1 : 0")
        + &order("o", INSTALL, after)
}

fn graph(editor: &mut Editor, name: &str) -> Value {
    editor.request("orderlint/graph", json!({"textDocument": {"uri": editor.uri(name)}}))
}

#[test]
fn settings_come_with_initialize_and_change_later() {
    let project = Project::with(optional_database(r#"["coder_script.database[0]"]"#));
    let mut editor = Editor::spawn(&project);
    let options = json!({"advice": true, "parameters": {"db": true}});
    editor.ask("initialize", json!({"capabilities": {}, "initializationOptions": options}));
    editor.open("main.tf");
    assert_eq!(editor.codes("main.tf"), ["no-timeout"]);

    for others in [json!(null), json!({}), json!({"terraform": {}}), json!({"orderlint": null})] {
        editor.notify("workspace/didChangeConfiguration", json!({"settings": others}));
        assert_eq!(editor.codes("main.tf"), ["no-timeout"]);
    }
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"orderlint": {}}}));
    assert_eq!(editor.codes("main.tf"), ["unknown-instance"]);
}

#[test]
fn a_parameter_setting_that_names_nothing_gets_one_warning() {
    let main = optional_database(r#"["coder_script.database"]"#);
    let project = Project::empty().file("a/main.tf", &main).file("b/main.tf", scripts(&[]));
    let mut editor = Editor::start(&project);
    editor.open("a/main.tf");
    editor.open("b/main.tf");
    let settings = json!({"settings": {"parameters": {"db": true, "bd": true}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor.wait();

    editor.edit("a/main.tf", &format!("{main}\n"));
    let warning =
        "orderlint: the parameter setting bd names nothing in the templates that were checked";
    assert_eq!(editor.messages(), [warning]);
}

#[test]
fn the_graph_follows_unsaved_text_and_parameters() {
    let project = Project::empty().file("web/main.tf", scripts(&[])).file("notes.txt", "");
    let mut editor = Editor::start(&project);
    editor.edit("web/main.tf", &optional_database(r#"["coder_script.database"]"#));
    let drawing = graph(&mut editor, "web/main.tf")["result"].take();
    assert_eq!((&drawing["template"], &drawing["caveats"]), (&json!("web"), &json!([])));
    assert!(text(&drawing["svg"]).contains("database[0]"));
    assert_eq!(drawing["values"], json!({"db": "true"}));
    let source = &drawing["sources"][0];
    assert_eq!(source["uri"], editor.uri("web/main.tf"));

    let settings = json!({"settings": {"parameters": {"db": "false"}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor.edit("web/main.tf", &optional_database(r#"["module.gone"]"#));
    let drawing = graph(&mut editor, "web/main.tf")["result"].take();
    assert!(!text(&drawing["svg"]).contains("database[0]"));
    assert_eq!(drawing["caveats"][0], "This start has 1 error.");

    editor.close("web/main.tf");
    assert!(!text(&graph(&mut editor, "web/main.tf")["result"]["svg"]).contains("install"));

    editor.open("notes.txt");
    let refusal = graph(&mut editor, "notes.txt");
    assert_eq!(refusal["error"]["message"], "this file is part of no template");
}

#[test]
fn the_graph_draws_the_races_that_are_reported() {
    let main = scripts(&["clone"]) + &script("install", "depends_on = [coder_script.clone]");
    let project = Project::with(&main);
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    let plain = graph(&mut editor, "main.tf")["result"]["svg"].take();

    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"advice": true}}));
    assert_eq!(editor.codes("main.tf"), ["missing-order"]);
    assert_ne!(graph(&mut editor, "main.tf")["result"]["svg"], plain);

    let ignore = editor.actions("main.tf").pop().unwrap();
    editor.apply_action("main.tf", &ignore);
    assert_eq!(graph(&mut editor, "main.tf")["result"]["svg"], plain);
}

#[test]
fn a_folder_with_an_agent_is_checked_first_and_then_through_its_caller() {
    let base = scripts(&["clone", "install"])
        + "variable \"after\" {\n  default = \"coder_script.gone\"\n}\n"
        + &order("o", INSTALL, "[var.after]");
    let caller = "module \"base\" {\n  source = \"../base\"\n  after = \"coder_script.clone\"\n}\n";
    let project = Project::empty().file("base/main.tf", base).file("web/main.tf", caller);
    let mut editor = Editor::start(&project);
    editor.open("base/main.tf");

    editor.wait_for("unknown-selector");
    editor.wait_for(r#""diagnostics":[]"#);
    assert!(editor.codes("base/main.tf").is_empty());
}
