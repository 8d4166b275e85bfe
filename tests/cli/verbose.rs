//! What a run says of itself: `--verbose`, the closing line and `--help`.

use serde_json::json;

use crate::support::{Project, order, script, scripts};

fn with_text(names: &[&str]) -> String {
    names.iter().fold(scripts(&[]), |text, name| text + &script(name, "script = \"true\""))
}

fn unseen(name: &str) -> String {
    format!(
        "module \"{name}\" {{\nagent_id = coder_agent.main.id\nsource = \"git::https://me:hunter2@example.com/{name}.git\"\n}}\n"
    )
}

#[test]
fn verbose_says_what_was_read_and_given_up_on() {
    let project = Project::empty().file("web\u{1b}/main.tf", with_text(&["a"]) + &unseen("m"));
    let (plain, verbose) = (project.run(&[]), project.run(&["--verbose"]));
    assert_eq!((&plain.stdout, plain.stderr.as_str()), (&verbose.stdout, ""));

    let log = verbose.stderr;
    assert!(log.lines().all(|line| line.starts_with("debug: ")), "{log}");
    assert!(log.contains("read web\\u{1b}/main.tf") && log.contains("not read module.m"), "{log}");
    assert!(!log.contains("hunter2"), "{log}");
}

#[test]
fn the_closing_line_counts_scripts_and_rules() {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    assert_eq!(
        Project::with(with_text(&["a", "b"]) + &rule).run(&[]).stdout,
        "Checked 2 scripts and 1 rule in 1 template: no problems found.\n"
    );
}

#[test]
fn what_could_not_be_read_is_counted_and_listed() {
    let project = Project::with(with_text(&["a"]) + &unseen("m") + &unseen("n"));
    let shown = project.run(&[]).stdout;
    assert!(shown.contains(" 2 modules could not be read: run `orderlint fetch`."), "{shown}");

    let report = project.check(&[]).json();
    let first = &report["unread"][0];
    assert_eq!((&report["diagnostics"], &report["summary"]["scripts"]), (&json!([]), &json!(1)));
    assert_eq!(
        [&first["kind"], &first["address"], &first["file"]],
        ["module", "module.m", "main.tf"]
    );

    let python = script("p", "script = \"#!/usr/bin/python3\\nprint(1)\"");
    let shown = Project::with(scripts(&[]) + &python).run(&[]).stdout;
    assert!(shown.contains("1 script could not be read: coder_script.p, as it is not a shell"));
}

#[test]
fn advice_is_suggested_only_if_races_were_not_looked_for() {
    let project = Project::with(with_text(&["a", "b"]));
    let suggests = |project: &Project, flags| project.run(flags).stdout.contains("use --advice");
    assert!(suggests(&project, &[]));
    assert!(!suggests(&project, &["--advice"]));
    assert!(!suggests(&project, &["--deny", "missing-order"]));
    assert!(!suggests(&project.file(".orderlint.toml", "levels.missing-order = \"note\""), &[]));
    assert!(!suggests(&Project::with(with_text(&["a"])), &[]));
}

#[test]
fn each_help_opens_with_examples() {
    for name in ["check", "fetch", "compare", "graph", "why", "timeline", "explain", "lsp"] {
        let help = Project::empty().run(&[name, "--help"]).stdout;
        assert!(help.split("Usage:").next().unwrap().contains("Examples:\n  orderlint"), "{help}");
    }
}

#[test]
fn a_commands_name_is_the_command_beside_a_folder_of_that_name() {
    let project = Project::empty().file("fetch/main.tf", with_text(&["a"]));
    assert!(!project.run(&["fetch"]).stdout.contains("Checked"));
    assert!(project.run(&["./fetch"]).stdout.contains("Checked"));
}
