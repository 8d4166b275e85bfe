//! Each broken block is reported, and the rest is still checked.

use crate::support::{Project, order, script, scripts, text};

const SYNTAX: &str = "error[syntax-error]";

fn after(selectors: &str) -> String {
    order("o", r#"["coder_script.a"]"#, selectors)
}

#[test]
fn a_rule_between_broken_blocks_is_checked() {
    for broken in [
        "locals {\n  x = [\"p\" \"q\"]\n}\n",
        "locals {\n  x = [1\n}\n",
        "locals {\n  x = 1\n",
        "locals {\n  x = \"${y\n}\n",
        "locals {\n  x = <<NEVER\n}\n",
        "locals {\n  x = 1\n}\n}\n",
        "output \"x\"\n  value = 1\n}\n",
    ] {
        let main = scripts(&["a"]) + broken + &after(r#"["coder_script.typo"]"#) + broken;
        let codes = Project::with(main).check(&[]).codes();
        assert_eq!(codes, [SYNTAX, "error[unknown-selector]", SYNTAX], "{broken}");
    }
}

#[test]
fn a_name_that_a_broken_block_may_declare_is_not_called_unknown() {
    let broken = script("b", "script = 'x'") + "locals {\n  first = [\n}\n";
    for selectors in [r#"["coder_script.b"]"#, "local.first"] {
        let main = scripts(&["a"]) + &broken + &after(selectors);
        assert_eq!(Project::with(main).check(&[]).codes(), [SYNTAX; 2], "{selectors}");
    }
}

#[test]
fn a_block_that_closes_too_early_is_not_judged_by_its_first_half() {
    let early = "resource \"coder_script\" \"b\" {\n  }\n  run_on_start = true\n}\n";
    let main = scripts(&["a"]) + early + &after(r#"["coder_script.b"]"#);
    assert_eq!(Project::with(main).check(&[]).codes(), [SYNTAX]);
}

#[test]
fn a_broken_override_hides_only_what_it_names() {
    let rule = after(r#"["coder_script.b[1]", "coder_script.c[1]"]"#);
    let project = Project::with(scripts(&["a", "b", "c"]) + &rule)
        .file("override.tf", "resource \"coder_script\" \"b\" {\n  count = = 2\n}\n");

    let found = project.check(&[]).diagnostics();
    assert_eq!(found.len(), 2, "{found:#?}");
    assert!(text(&found[0]["message"]).contains("coder_script.c"), "{found:#?}");
}

#[test]
fn the_module_of_a_broken_call_is_no_template() {
    let project = Project::with("module \"m\" {\n  source = \"./m\"\n  x = [\n}\n")
        .file("m/main.tf", script("a", ""));
    assert_eq!(project.check(&[]).json()["summary"]["templates"], 1);
}

#[test]
fn in_json_a_block_of_the_wrong_shape_costs_only_itself() {
    let json = r#"{"resource": {"coder_script": {"b": "text"}}, "locals": {"x": 1, "x": 2}}"#;
    let project =
        Project::with(scripts(&["a"]) + &after(r#"["coder_script.b", "coder_script.typo"]"#))
            .file("more.tf.json", json);
    assert_eq!(project.check(&[]).codes(), ["error[unknown-selector]", SYNTAX, SYNTAX]);
}

#[test]
fn a_merge_conflict_is_one_fault() {
    let sides = format!("<<<<<<< ours\n{0}=======\n{0}>>>>>>> theirs\n", script("b", ""));
    let main = scripts(&["a"]) + &sides + &after(r#"["coder_script.b"]"#);

    let found = Project::with(main).check(&[]).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    assert!(text(&found[0]["message"]).contains("merge conflict"));
}

#[test]
fn unescaped_quotes_in_a_selector_get_their_remedy() {
    let main = scripts(&["a"]) + &after(r#"["coder_script.b["api"]"]"#);
    let found = Project::with(main).check(&[]).diagnostics();
    assert!(text(&found[0]["help"]).contains("backslash"), "{found:#?}");
}

#[test]
fn ignore_comments_work_beside_a_broken_block() {
    let rule = after("[\"coder_script.typo\"] # orderlint: ignore[unknown-selector]");
    let main = scripts(&["a"]) + &rule + "locals {\n  x = = 1\n}\n";
    assert_eq!(Project::with(main).check(&[]).codes(), [SYNTAX]);
}
