//! `--stdin-filename`.

use std::fs;

use crate::support::{Output, Project, command, finish, order, scripts};

fn rule(selector: &str) -> String {
    order("o", r#"["coder_script.build"]"#, &format!("[\"coder_script.{selector}\"]"))
}

fn project() -> Project {
    Project::empty()
        .file("web/main.tf", scripts(&["build", "clone"]))
        .file("web/order.tf", rule("clone"))
}

fn pipe(project: &Project, file: &str, input: &str, flags: &[&str]) -> Output {
    finish(
        &mut command(&project.path(""), &[&["--stdin-filename", file], flags].concat()),
        input.as_bytes(),
    )
}

#[test]
fn the_input_stands_in_for_the_file() {
    let found = pipe(&project(), "web/main.tf", &scripts(&["build"]), &["--format", "json", "-"])
        .diagnostics();
    assert_eq!((found.len(), &found[0]["file"]), (1, &"web/order.tf".into()));
}

#[test]
fn the_file_need_not_exist() {
    let project = project().file("new/README", "");
    for file in ["web/new.tf", "new/main.tf", project.path("web/new.tf").to_str().unwrap()] {
        let output = pipe(&project, file, "broken {", &["--format", "json"]);
        assert_eq!(output.codes(), ["error[syntax-error]"], "{file}");
    }
}

#[test]
fn the_callers_of_a_module_are_checked() {
    let call = "module \"m\" {\n  source = \"../web\"\n}\n";
    let project =
        project().file("a/main.tf", call).file("b/main.tf", call).file("c/main.tf", "broken {");
    let output = pipe(&project, "web/order.tf", &rule("nowhere"), &["--format", "json"]);
    assert_eq!((output.codes().len(), &output.json()["summary"]["templates"]), (1, &2.into()));
}

#[test]
fn fix_prints_the_text_and_writes_nothing() {
    let other = rule("clnoe").replace("\"o\"", "\"other\"");
    let project = project().file("web/other.tf", &other);
    let saved = |selector| format!("\u{feff}{}", rule(selector).replace('\n', "\r\n"));
    let output = pipe(&project, "web/order.tf", &saved("clon"), &["--fix"]);
    assert_eq!((output.status, output.stdout), (1, saved("clone")));
    assert!(output.stderr.contains("web/other.tf"));
    assert_eq!(fs::read_to_string(project.path("web/order.tf")).unwrap(), rule("clone"));
    assert_eq!(fs::read_to_string(project.path("web/other.tf")).unwrap(), other);
    assert_eq!(
        pipe(&project, "web/order.tf", &saved("clon"), &["--diff"]).stdout.matches("+++").count(),
        1
    );
}

#[test]
fn fix_gives_back_what_it_does_not_change() {
    let typo = rule("clnoe");
    for (config, input) in [("", "broken {"), ("exclude = ['web']", &typo), ("not toml", &typo)] {
        assert_eq!(
            pipe(&project().file(".orderlint.toml", config), "web/order.tf", input, &["--fix"])
                .stdout,
            input
        );
    }
}

#[test]
fn what_cannot_be_checked_is_refused() {
    let large = "\n".repeat(9 << 20);
    for (file, input, flags, expected) in [
        ("web/a.tf", &*large, &["--fix"][..], "larger than 8 MiB"),
        ("web", "", &[], "needs the name of a file"),
        ("absent/a.tf", "", &[], "a folder that exists"),
        ("web/a.tf", "", &["web"], "no other path"),
    ] {
        let output = pipe(&project(), file, input, flags);
        assert_eq!((output.status, &*output.stdout), (2, ""));
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
}
