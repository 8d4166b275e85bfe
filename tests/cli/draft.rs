//! The draft form: how it is read, and how `--fix` rewrites it.

use std::fs;

use crate::support::{Project, script, scripts, text};

const ALLOW: &[&str] = &["--allow", "draft-syntax"];

/// A project with `draft` in `order.tf`, and the scripts a, b, c, counted (2) and keyed ("x" and
/// "y").
fn project(draft: &str) -> Project {
    let repeated =
        script("counted", "count = 2") + &script("keyed", "for_each = toset([\"x\", \"y\"])");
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
        let expected: Vec<_> =
            expected.iter().map(|name| format!("a < {name} completion")).collect();
        assert_eq!(edges(&project), expected, "{after}");
        assert_eq!(project.check(&[]).codes(), ["error[draft-syntax]"], "{after}");
    }
}

#[test]
fn repeated_blocks_and_dynamic_rules_have_every_instance() {
    let rule = |key: &str| format!("run = [coder_script.a.id]\nafter = [{key}.id]\n");
    let block = |body: String| format!("resource \"coder_script_order\" \"o\" {{\n{body}}}\n");
    let counted =
        block(format!("count = 2\nrule {{\n{}}}\n", rule("coder_script.counted[count.index]")));
    assert_eq!(
        edges(&project(&counted)),
        ["a < counted[0] completion", "a < counted[1] completion"]
    );
    for body in [
        format!("for_each = coder_script.keyed\nrule {{\n{}}}\n", rule("each.value")),
        format!(
            "dynamic \"rule\" {{\nfor_each = coder_script.keyed\ncontent {{\n{}}}\n}}\n",
            rule("rule.value")
        ),
    ] {
        assert_eq!(
            edges(&project(&block(body))),
            ["a < keyed[\"x\"] completion", "a < keyed[\"y\"] completion"]
        );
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
        assert_eq!(
            project(&(draft(after) + "variable \"unset\" {}\n")).check(ALLOW).codes(),
            [expected],
            "{after}"
        );
    }
    let empty = project(&draft("[]")).check(ALLOW).diagnostics();
    assert_eq!(empty[0]["message"], "this rule orders nothing: `after` is empty");
}

/// Fixes `before`, which must then be clean and order the same.
fn fixed(before: &str) -> String {
    let project = project(before);
    let order = edges(&project);
    assert_eq!(project.run(&["--fix"]).status, 0, "{before}");
    assert_eq!((project.check(&[]).codes(), edges(&project)), (Vec::new(), order));
    fs::read_to_string(project.path("order.tf")).unwrap()
}

#[test]
fn the_fix_keeps_comments_layout_and_line_ends() {
    let before = r#"# The order; see coder_script_order.o.
resource "coder_script_order" "o" { # one
  count = 1

  rule {
    run   = [coder_script.a.id] # two
    after = coder_script.counted[*].id
  }

  rule {
    state = "completes" // three
    run   = ["${coder_script.b.id}"]
    after = [
      coder_script.keyed["x"].id, # four
      /* five */ coder_script.counted[0].id,
    ]
  }

  dynamic "rule" {
    for_each = [1]
    content {
      run = [coder_script.c.id]
      after = [coder_script.b.id]
    }
  }

  rule {
    run   = [coder_script.c.id]
    after = [coder_script.a.id]
    # six
    state = null
  }
}

coder_script_order "bare" {
	rule {
		run   = [coder_script.keyed["y"].id]
		after = [coder_script.a.id]
	}
}"#;
    let after = r#"# The order; see coder_script_order.o.
data "coder_script_order" "o" { # one
  count = 1

  rule {
    run      = ["coder_script.a"] # two
    after    = ["coder_script.counted"]
    requires = "completion"
  }

  rule {
    requires = "completion" // three
    run      = ["coder_script.b"]
    after = [
      "coder_script.keyed[\"x\"]", # four
      /* five */ "coder_script.counted[0]",
    ]
  }

  dynamic "rule" {
    for_each = [1]
    content {
      run = ["coder_script.c"]
      after = ["coder_script.b"]
      requires = "completion"
    }
  }

  rule {
    run   = ["coder_script.c"]
    after = ["coder_script.a"]
    # six
    requires = "completion"
  }
}

data "coder_script_order" "bare" {
	rule {
		run      = ["coder_script.keyed[\"y\"]"]
		after    = ["coder_script.a"]
		requires = "completion"
	}
}"#;
    assert_eq!(fixed(before), after);
    let saved_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(fixed(&saved_on_windows(before)), saved_on_windows(after));
}

#[test]
fn current_rules_under_the_wrong_keyword_keep_their_meaning() {
    for more in ["", "\n    phase = \"start\""] {
        let before = draft(&format!("[\"coder_script.b\"]{more}"))
            .replace("coder_script.a.id", "\"coder_script.a\"");
        assert_eq!(project(&before).check(&[]).codes(), ["error[draft-syntax]"]);
        assert_eq!(edges(&project(&before)), ["a < b success"]);
        assert_eq!(fixed(&before), before.replace("resource", "data"));
    }
}

#[test]
fn a_block_is_left_alone_where_the_rewrite_is_not_certain() {
    let plain = draft("[coder_script.b.id]");
    let with = |more: &str| draft(&format!("[coder_script.b.id]\n{more}"));
    let json = r#"{"resource": {"coder_script_order": {"j": {"rule": {"run": ["${coder_script.a.id}"], "after": ["${coder_script.b.id}"]}}}}}"#;
    let data = crate::support::order("o", "[\"coder_script.c\"]", "[\"coder_script.b\"]");
    for (project, reason) in [
        (
            project(&with(
                "}\nrule {\nrun = [coder_script.c.id]\nafter = [coder_script.b.id]\nstate = \"starts\"",
            )),
            "\"starts\" has no equivalent",
        ),
        (project(&with("state = lower(\"COMPLETES\")")), "`state` is computed"),
        (project(&with("state = \"done\"")), "`state` is invalid"),
        (project(&with("state = \"completes\"\nrequires = \"success\"")), "`state` and `requires`"),
        (project(&with("until = \"starts\"")), "unknown argument"),
        (project(&with("}\nlifecycle {\nprevent_destroy = true")), "`lifecycle`"),
        (project(&draft("[for one in coder_script.keyed : one.id]")), "`after` is computed"),
        (project(&draft("[]")), "`after` is empty"),
        (project(&(plain.clone() + &data)), "has its name"),
        (
            project(
                &(plain.clone()
                    + &plain.replace("resource \"coder_script_order\"", "coder_script_order")),
            ),
            "has its name",
        ),
        (
            project(&plain)
                .file("more.tf", "output \"o\" {\n  value = coder_script_order.o.id\n}\n"),
            "refers to it",
        ),
        (
            project(&plain).file(
                "more.tf",
                "moved {\n  from = coder_script_order.old\n  to = coder_script_order.o\n}\n",
            ),
            "refers to it",
        ),
        (
            project(&plain)
                .file("override.tf", "resource \"coder_script_order\" \"o\" {\n  count = 1\n}\n"),
            "override file",
        ),
        (project(&plain).file("more.tf", "output {"), "cannot be read"),
        (
            project(&plain.replace("resource \"coder_script_order\" \"o\"", "coder_script_order")),
            "one valid name",
        ),
        (project("").file("order.tf.json", json), "in JSON"),
    ] {
        let read = || fs::read_to_string(project.path("order.tf")).unwrap();
        let before = read();
        let found = project.check(&[]).diagnostics();
        let help = text(&found.iter().find(|one| one["code"] == "draft-syntax").unwrap()["help"]);
        assert!(help.contains(reason), "{reason}: {help}");
        assert_eq!((project.run(&["--fix"]).status, read()), (1, before), "{reason}");
    }
}
