//! The draft form: how it is read, and how `--fix` rewrites it.

use crate::support::{Project, script, scripts, text};

const ALLOW: &[&str] = &["--allow", "draft-syntax"];

/// A project with `draft` in `order.tf`, and the scripts a, b, c, counted (2) and keyed ("x" and "y").
fn project(draft: &str) -> Project {
    let repeated = script("counted", "count = 2") + &script("keyed", "for_each = toset([\"x\", \"y\"])");
    Project::with(scripts(&["a", "b", "c"]) + &repeated).file("order.tf", draft)
}

/// A draft block in which script a waits for `after`, which more arguments may follow.
fn draft(after: &str) -> String {
    format!(
        "resource \"coder_script_order\" \"o\" {{\n  rule {{\n    run   = [coder_script.a.id]\n    after = {after}\n  }}\n}}\n"
    )
}

/// Each edge as `run < after requires`.
fn edges(project: &Project) -> Vec<String> {
    let graph = project.run(&["graph", "--format", "json"]).json();
    let edge = |edge: &serde_json::Value| {
        format!("{} < {} {}", text(&edge["run"]), text(&edge["after"]), text(&edge["requires"]))
            .replace("coder_script.", "")
    };
    graph["dependencies"].as_array().unwrap().iter().map(edge).collect()
}

#[test]
fn references_of_every_shape_name_their_scripts() {
    let locals = "locals {\n  ids = [coder_script.b.id]\n  key = \"y\"\n}\n";
    for (after, expected) in [
        ("[coder_script.b.id]", &["b"][..]),
        ("[coder_script.b]", &["b"]),
        ("[\"${coder_script.b.id}\"]", &["b"]),
        ("local.ids", &["b"]),
        ("[coder_script.counted[1].id]", &["counted[1]"]),
        ("[coder_script.counted.1.id]", &["counted[1]"]),
        ("coder_script.counted[*].id", &["counted[0]", "counted[1]"]),
        ("coder_script.counted.*.id", &["counted[0]", "counted[1]"]),
        ("[coder_script.keyed[local.key].id]", &["keyed[\"y\"]"]),
        ("values(coder_script.keyed)[*].id", &["keyed[\"x\"]", "keyed[\"y\"]"]),
        ("[for one in coder_script.keyed : one.id]", &["keyed[\"x\"]", "keyed[\"y\"]"]),
        ("concat(local.ids, coder_script.counted[*].id)", &["b", "counted[0]", "counted[1]"]),
        ("flatten([local.ids, [coder_script.c.id]])", &["b", "c"]),
        ("false ? local.ids : [coder_script.c.id]", &["c"]),
    ] {
        let project = project(&(draft(after) + locals));
        let expected: Vec<_> = expected.iter().map(|name| format!("a < {name} completion")).collect();
        assert_eq!(edges(&project), expected, "{after}");
        assert_eq!(project.check(&[]).codes(), ["error[draft-syntax]"], "{after}");
    }
}

#[test]
fn repeated_blocks_and_dynamic_rules_have_every_instance() {
    let rule = |key: &str| format!("run = [coder_script.a.id]\nafter = [{key}.id]\n");
    let block = |body: String| format!("resource \"coder_script_order\" \"o\" {{\n{body}}}\n");
    let counted = block(format!("count = 2\nrule {{\n{}}}\n", rule("coder_script.counted[count.index]")));
    assert_eq!(edges(&project(&counted)), ["a < counted[0] completion", "a < counted[1] completion"]);
    for body in [
        format!("for_each = coder_script.keyed\nrule {{\n{}}}\n", rule("each.value")),
        format!("dynamic \"rule\" {{\nfor_each = coder_script.keyed\ncontent {{\n{}}}\n}}\n", rule("rule.value")),
    ] {
        assert_eq!(edges(&project(&block(body))), ["a < keyed[\"x\"] completion", "a < keyed[\"y\"] completion"]);
    }
}

#[test]
fn both_spellings_are_read_from_json() {
    let order = r#""coder_script_order": {"o": {"rule": [{"run": ["${coder_script.a.id}"], "after": "${coder_script.counted[*].id}", "state": "starts"}]}}"#;
    for json in [format!("{{{order}}}"), format!("{{\"resource\": {{{order}}}}}")] {
        let project = project("").file("order.tf.json", json);
        assert_eq!(edges(&project), ["a < counted[0] start", "a < counted[1] start"]);
        assert_eq!(project.check(&[]).codes(), ["error[draft-syntax]"]);
    }
}

#[test]
fn faults_in_draft_rules_are_found() {
    for (after, expected) in [
        ("[coder_script.nothing.id]", "error[unknown-selector]"),
        ("[coder_script.counted[2].id]", "error[unknown-instance]"),
        ("[coder_script.a.id]", "error[self-dependency]"),
        ("[1]", "error[invalid-type]"),
        ("[coder_agent.main.id]", "error[invalid-type]"),
        ("[]", "warning[no-effect]"),
        ("var.unset", "note[unchecked]"),
        ("toset([coder_script.b.id, coder_script.c.id])", "note[unchecked]"),
        ("[coder_script.b.id]\nstate = \"Completes\"", "error[invalid-state]"),
        ("[coder_script.b.id]\nstate = \"\"", "error[invalid-state]"),
        ("[coder_script.b.id]\nstate = [\"starts\"]", "error[invalid-type]"),
        ("[coder_script.b.id]\nstate = var.unset", "note[unchecked]"),
    ] {
        assert_eq!(project(&(draft(after) + "variable \"unset\" {}\n")).check(ALLOW).codes(), [expected], "{after}");
    }
    let empty = project(&draft("[]")).check(ALLOW).diagnostics();
    assert_eq!(empty[0]["message"], "this rule orders nothing: `after` is empty");
}
