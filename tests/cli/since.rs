//! `--since`: only the findings that an earlier revision lacks.

use std::fs;

use crate::compare::revisions::{commit, git};
use crate::support::{Project, order, script, scripts, text};

const A: &str = r#"["coder_script.a"]"#;
const GONE: &str = r#"["coder_script.gone"]"#;

fn faulty() -> String {
    scripts(&["a"]) + &order("o", A, GONE)
}

fn with_old_finding() -> Project {
    commit(Project::empty().file("web/main.tf", faulty()))
}

/// The new findings as `file:line`, and how many old ones were left out.
fn since_head(project: &Project, arguments: &[&str]) -> (Vec<String>, u64) {
    let output = project.check(&[&["--since", "HEAD"], arguments].concat());
    let place =
        |found: &serde_json::Value| format!("{}:{}", text(&found["file"]), found["start"]["line"]);
    let places: Vec<String> = output.diagnostics().iter().map(place).collect();
    assert_eq!(output.status, i32::from(!places.is_empty()), "{}", output.stderr);
    (places, output.json()["summary"]["old_findings"].as_u64().unwrap())
}

#[test]
fn a_finding_stays_old_when_its_lines_move() {
    let reformatted = faulty().replace("after =", "after    =");
    let project =
        with_old_finding().file("web/main.tf", script("first", "") + "\n\n" + &reformatted);
    assert_eq!(since_head(&project, &[]), (vec![], 1));

    let project =
        project.file("web/main.tf", scripts(&["a"])).file("web/order.tf", order("o", A, GONE));
    assert_eq!(since_head(&project, &["web/order.tf"]), (vec![], 1));
}

#[test]
fn a_renamed_folder_keeps_its_findings_and_a_copy_does_not() {
    let project = with_old_finding().file("copy/main.tf", faulty());
    assert_eq!(since_head(&project, &[]), (vec!["copy/main.tf:9".into()], 1));

    fs::remove_dir_all(project.path("web")).unwrap();
    for paths in [&[][..], &["copy"], &["copy/main.tf"]] {
        assert_eq!(since_head(&project, paths), (vec![], 1), "{paths:?}");
    }
}

#[test]
fn a_second_finding_like_an_old_one_is_new() {
    let other_block = scripts(&["a"]) + &order("p", A, GONE) + &order("o", A, GONE);
    let project = with_old_finding().file("web/main.tf", other_block);
    assert_eq!(since_head(&project, &[]), (vec!["web/main.tf:9".into()], 1));

    let rule = format!("  rule {{\n    after = {GONE}\n    run = {A}\n  }}\n  rule {{");
    let project = project.file("web/main.tf", faulty().replace("  rule {", &rule));
    assert_eq!(since_head(&project, &[]), (vec!["web/main.tf:8".into()], 1));
}

#[test]
fn a_corrected_finding_excuses_no_other() {
    let corrected = order("o", A, r#"["coder_script.b"]"#) + &script("b", "");
    let main = scripts(&["a"]) + &order("p", A, GONE) + &corrected;
    let project = with_old_finding().file("web/main.tf", main);
    assert_eq!(since_head(&project, &[]), (vec!["web/main.tf:9".into()], 0));
}

#[test]
fn a_renamed_block_keeps_its_findings() {
    let project = with_old_finding().file("web/main.tf", scripts(&["a"]) + &order("p", A, GONE));
    assert_eq!(since_head(&project, &[]), (vec![], 1));

    // The message names both scripts.
    let racing = |clone, build| {
        scripts(&[])
            + &script(clone, "script = \"git clone https://example.com/a ~/a\"")
            + &script(build, "script = \"cd ~/a\"")
    };
    let project = commit(Project::with(racing("clone", "build")));
    let project = project.file("main.tf", racing("checkout", "compile"));
    assert_eq!(since_head(&project, &["--deny", "missing-order"]), (vec![], 1));
}

#[test]
fn a_deleted_template_excuses_no_other() {
    let locals = String::from_iter((0..20).map(|n| format!("locals {{ l{n} = {n} }}\n")));
    let project = with_old_finding().file("api/main.tf", faulty() + &locals);
    fs::remove_dir_all(project.path("web")).unwrap();
    assert_eq!(since_head(&project, &[]), (vec!["api/main.tf:9".into()], 0));
}

#[test]
fn before_the_first_commit_every_finding_is_new() {
    let project = Project::with(faulty());
    git(&project, &["init", "--quiet"]);
    assert_eq!(since_head(&project, &[]), (vec!["main.tf:9".into()], 0));
}

#[test]
fn turning_a_code_on_brings_no_new_finding() {
    let racing = scripts(&[])
        + &script("clone", "script = \"git clone https://example.com/a ~/a\"")
        + &script("build", "script = \"cd ~/a\"");
    let project = commit(Project::with(racing));
    assert_eq!(since_head(&project, &["--deny", "missing-order"]), (vec![], 1));

    let project = project.file(".orderlint.toml", "[levels]\nmissing-order = \"deny\"\n");
    assert_eq!(since_head(&project, &[]), (vec![], 1));
}

#[test]
fn every_format_has_only_what_is_new() {
    let project = with_old_finding().file("api/main.tf", faulty().replace("gone", "lost"));
    for format in ["human", "concise", "json", "sarif", "github", "gitlab"] {
        let shown = project.run(&["--since", "HEAD", "--format", format]).stdout;
        assert!(shown.contains("coder_script.lost") && !shown.contains("script.gone"), "{shown}");
    }
    let shown = project.run(&["--since", "HEAD"]).stdout;
    assert!(shown.contains(": 1 new error. Left out 1 finding that HEAD has too."), "{shown}");
}

#[test]
fn only_new_findings_are_fixed() {
    let typo = scripts(&["a", "clone"]) + &order("o", A, r#"["coder_script.clnoe"]"#);
    let project = commit(Project::empty().file("old/main.tf", &typo)).file("new/main.tf", &typo);
    assert_eq!(project.run(&["--since", "HEAD", "--fix"]).status, 0);

    let read = |name| fs::read_to_string(project.path(name)).unwrap();
    assert_eq!(
        [read("old/main.tf"), read("new/main.tf")],
        [typo.clone(), typo.replace("no", "on")]
    );
}

#[test]
fn a_revision_that_cannot_be_read_is_no_clean_run() {
    for project in [with_old_finding(), Project::with(scripts(&["a"]))] {
        let output = project.run(&["--since", "nowhere"]);
        assert_eq!(output.status, 2);
        assert!(output.stderr.contains("`nowhere`"), "{}", output.stderr);
    }
}

#[test]
fn a_hook_checks_the_template_that_loses_a_file() {
    let main = scripts(&["a"]) + &order("o", A, r#"["coder_script.b"]"#);
    let project = Project::empty().file("web/main.tf", main).file("web/b.tf", script("b", ""));
    let project = commit(project.file("README.md", ""));
    git(&project, &["rm", "--quiet", "web/b.tf"]);

    assert_eq!(since_head(&project, &["README.md"]), (vec![], 0));
    let hooked = since_head(&project, &["--with-deleted", "README.md"]);
    assert_eq!(hooked, (vec!["web/main.tf:9".into()], 0));
}
