//! Find references, and rename.

use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::{Project, order, script, scripts, text};

const LAST: &str = r#"["coder_script.last"]"#;

fn blocks() -> String {
    scripts(&["last", "clone_more"]) + &script("clone", r#"for_each = toset(["api", "web"])"#)
}

/// Renames from the `|` in a file, and returns the response.
fn rename(editor: &mut Editor, file: &str, marked: &str, name: &str) -> Value {
    let mut params = editor.place(file, marked);
    params["newName"] = name.into();
    editor.request("textDocument/rename", params)
}

fn at_header(text: &str) -> String {
    text.replacen("\"clone\"", "\"cl|one\"", 1)
}

fn edited_files(response: &Value) -> Vec<&str> {
    let uris = response["result"]["changes"].as_object().unwrap().keys();
    uris.map(|uri| uri.rsplit('/').next().unwrap()).collect()
}

#[test]
fn a_rename_changes_headers_references_and_selectors_and_nothing_else() {
    let rules = order("a", LAST, r#"[for key in ["api"] : "coder_script.clone[\"${key}\"]"]"#)
        + &order(
            "b",
            LAST,
            r#"[format("coder_script.clone[%q]", "web"), "coder_script.clone_more"]"#,
        )
        + &order("c", LAST, r#"split(",", local.names)"#)
        + &order("d", LAST, "var.first")
        + "locals {\n  names = \"coder_script.clone_more,coder_script.clone\"\n}\n"
        + "variable \"first\" {\n  type = list(string)\n  default = [\"coder_script.clone\"]\n}\n"
        + "output \"id\" {\n  value = \"é🚀 ${coder_script.clone[\"api\"].id}\"\n}\n"
        + "moved {\n  from = coder_script.old\n  to = coder_script.clone\n}\n"
        + &script("says", "depends_on = [coder_script.clone]");
    let kept = "# coder_script.clone\noutput \"note\" {\n  value = \"coder_script.clone\"\n}\n";
    let renamed = |text: &str| {
        let more = text.replace("\"clone\"", "\"fetch\"").replace(".clone", ".fetch");
        more.replace("fetch_more", "clone_more")
    };

    let overriding = "resource \"coder_script\" \"clone\" {\n  timeout = 5\n}\n";
    let json = r#"{"output": {"j": {"value": "${coder_script.clone}"}}}"#;
    let tfvars = "first = [\"coder_script.clone\"]\n";
    let files = [
        ("main.tf", blocks(), ""),
        ("order.tf", rules.replace('\n', "\r\n"), kept),
        ("override.tf", overriding.into(), ""),
        ("more.tf.json", json.into(), ""),
        ("terraform.tfvars", tfvars.into(), ""),
    ];
    let project = files.iter().fold(Project::empty(), |project, (name, text, kept)| {
        project.file(name, [text, *kept].concat())
    });

    // It can start at the header, at a selector and at a reference.
    let order_text = [&files[1].1, kept].concat();
    for (file, marked) in [
        ("main.tf", at_header(&blocks())),
        ("order.tf", order_text.replacen("coder_script.clone[", "coder_|script.clone[", 1)),
        ("order.tf", order_text.replacen("[coder_script.clone]", "[coder_script.clon|e]", 1)),
    ] {
        let mut editor = Editor::start(&project);
        files.iter().for_each(|(name, ..)| editor.open(name));
        let response = rename(&mut editor, file, &marked, "fetch");

        for (name, text, kept) in &files {
            let action = json!({"edit": response["result"]});
            assert_eq!(editor.apply_action(name, &action), renamed(text) + kept, "{response}");
        }
        assert!(editor.codes("order.tf").is_empty());
        assert!(editor.messages().is_empty());
    }
}

#[test]
fn a_rename_says_where_a_selector_is_computed_or_unknown() {
    let rules = order("a", LAST, r#"[for name in ["clone"] : "coder_script.${name}"]"#)
        + "data \"http\" \"list\" {}\n"
        + &order("b", LAST, "jsondecode(data.http.list.body)");
    let project = Project::with(blocks()).file("order.tf", &rules);
    let mut editor = Editor::start(&project);

    let response = rename(&mut editor, "main.tf", &at_header(&blocks()), "fetch");
    assert_eq!(edited_files(&response), ["main.tf"]);
    let message = "orderlint: renaming coder_script.clone leaves 2 places to you: order.tf:4 (the \
                   selector is computed) and order.tf:11 (the selectors are not known)";
    assert_eq!(editor.messages(), [message]);

    let place = editor.place("order.tf", &rules.replace("script.$", "scr|ipt.$"));
    let refusal = editor.request("textDocument/prepareRename", place);
    assert!(text(&refusal["error"]["message"]).contains("computed"), "{refusal}");
}

#[test]
fn a_rename_reaches_every_caller_of_a_module_and_spares_a_namesake() {
    let module = blocks() + "variable \"after\" {}\n" + &order("o", LAST, "var.after");
    let call =
        |after: &str| format!("module \"m\" {{\n  source = \"../m\"\n  after = {after}\n}}\n");
    let first = blocks() + &call(r#"["coder_script.clone"]"#);
    let namesake = order("own", LAST, r#"["coder_script.clone"]"#);
    let shared = blocks()
        + "locals {\n  both = [\"coder_script.clone\"]\n}\n"
        + &call("local.both")
        + &order("own", LAST, "local.both");
    let project = Project::empty()
        .file("m/m.tf", module)
        .file("a/a.tf", &first)
        .file("a/namesake.tf", namesake)
        .file("b/b.tf", &first)
        .file("c/c.tf", shared);
    let mut editor = Editor::start(&project);

    let response = rename(&mut editor, "a/a.tf", &first.replace(".clone", ".cl|one"), "fetch");
    assert_eq!(edited_files(&response), ["a.tf", "b.tf", "m.tf"]);
    assert!(editor.messages()[0].contains("(the selector also names a script of another module)"));
}

#[test]
fn a_rename_is_refused_if_it_would_break_the_template() {
    let project = Project::with(blocks());
    let mut editor = Editor::start(&project);
    let refusal = |editor: &mut Editor, name| {
        text(&rename(editor, "main.tf", &at_header(&blocks()), name)["error"]["message"]).to_owned()
    };

    assert!(refusal(&mut editor, "last").contains("already"));
    assert!(refusal(&mut editor, "a b").contains("a name starts with"));
    editor.edit("order.tf", "locals {\n  a = [coder_script.clone\n");
    assert!(refusal(&mut editor, "fetch").contains("cannot be read"));

    let elsewhere = blocks().replacen("\"main\"", "\"ma|in\"", 1);
    assert_eq!(editor.ask_at("prepareRename", "main.tf", &elsewhere), Value::Null);
}

#[test]
fn references_include_computed_selectors_and_the_header_on_request() {
    let rules = order("a", LAST, r#"[for name in ["clone"] : "coder_script.${name}"]"#)
        + &order("b", LAST, r#"["coder_script.clone"]"#);
    let project = Project::with(blocks()).file("order.tf", rules);
    let mut editor = Editor::start(&project);

    for (has_header, expected) in [(false, &[3, 9][..]), (true, &[9, 3, 9])] {
        let mut params = editor.place("main.tf", &at_header(&blocks()));
        params["context"] = json!({"includeDeclaration": has_header});
        let found = editor.ask("textDocument/references", params);
        let lines = found.as_array().unwrap().iter().map(|found| &found["range"]["start"]["line"]);
        assert!(lines.eq(expected), "{found}");
    }
}
