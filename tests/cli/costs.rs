//! Work is paid for before it is done, so a small template cannot ask for much of it.

use std::fs;

use crate::support::{Project, order, repository_root, run_in, scripts, text};

const STEPS: &str = "more than 3000000 steps";
const SIZE: &str = "larger than 32 MiB";

/// The one message for a template whose rule needs `expression`. `local.text` is a million letters.
fn message_for(expression: &str) -> String {
    let rule = order("o", r#"["coder_script.b"]"#, r#"[local.x == null ? "" : "coder_script.a"]"#);
    let locals = format!(
        "locals {{\nthousand = format(\"%01000d\", 0)\ntext = replace(local.thousand, \"0\", local.thousand)\nx = {expression}\n}}\n"
    );
    let found = Project::with(scripts(&["a", "b"]) + &rule + &locals).check(&[]).diagnostics();
    assert_eq!(found.len(), 1, "{expression}: {found:?}");
    text(&found[0]["message"]).to_owned()
}

#[test]
fn each_costly_template_ends_at_a_limit() {
    let mut checked = 0;
    for entry in fs::read_dir(repository_root().join("testdata/costly")).unwrap() {
        let folder = entry.unwrap().path();
        let expected = match folder.file_name().unwrap().to_str().unwrap() {
            "fileexists-deep2" => "its path is too long",
            "formatlist" => SIZE,
            _ => STEPS,
        };

        let found = run_in(&folder, &["--format", "json"]).diagnostics();
        assert!(text(&found[0]["message"]).contains(expected), "{folder:?}: {found:?}");
        checked += 1;
    }
    assert!(checked > 10);
}

#[test]
fn sets_of_sets_are_unified_once_at_each_level() {
    let nested = "toset([".repeat(30) + "1" + &"])".repeat(30);
    let locals = format!("locals {{\nsets = {nested}\n}}\n");
    let after = r#"length(setunion(local.sets, local.sets)) == 1 ? ["coder_script.b"] : []"#;

    let project =
        Project::with(scripts(&["a", "b"]) + &locals + &order("o", r#"["coder_script.a"]"#, after));
    assert_eq!(project.check(&[]).codes(), [""; 0]);
}

#[test]
fn a_result_that_would_be_too_large_is_not_built() {
    for expression in [
        r#"replace(local.text, "0", local.thousand)"#,
        r#"join(local.text, range(1000))"#,
        r#"split("", local.text)"#,
        r#"format(replace(local.thousand, "0", "%[1]s"), local.text)"#,
        r#"formatlist("%s%s", range(1000), local.text)"#,
        r#"transpose({ (local.text) = range(1000) })"#,
        r#"setproduct([local.text], range(1000))"#,
        r#"csvdecode("${local.text}${replace(local.thousand, "0", "\n1")}")"#,
    ] {
        assert!(message_for(expression).contains(SIZE), "{expression}");
    }
}

#[test]
fn a_search_that_would_take_too_long_is_not_started() {
    assert!(message_for(r#"regex("0{100}1", local.text)"#).contains(STEPS));
}

#[test]
fn a_pattern_past_a_limit_is_unknown() {
    for pattern in ["(abcdefghijkl){1000}", "(a{100}){100}", &"(a)".repeat(33)] {
        let message = message_for(&format!("regexall(\"{pattern}\", \"\")"));
        assert!(message.contains("does not evaluate this regular expression"), "{pattern}");
    }
}
