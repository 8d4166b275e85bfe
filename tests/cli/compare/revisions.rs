//! Reading the old side from git.

use std::fs;
use std::process::Command;

use super::*;

#[track_caller]
pub fn git(project: &Project, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.current_dir(project.path("")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("GIT_CONFIG_GLOBAL", project.path("no-settings"));
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);

    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn commit(project: Project) -> Project {
    git(&project, &["init", "--quiet", "--initial-branch=main"]);
    git(&project, &["add", "--all"]);
    git(&project, &["commit", "--quiet", "--message=files"]);
    project
}

pub fn since_head(project: &Project, more: &[&str]) -> Output {
    project.run(&[&["compare", "HEAD", "--format", "json"], more].concat())
}

#[test]
fn a_revision_is_read_without_touching_the_work_tree_or_the_index() {
    let project = commit(Project::empty().file("web/main.tf", template(&["b a"])));
    let project = project.file("web/main.tf", template(&["c a"]));
    git(&project, &["add", "--all"]);
    let project = project.file("web/main.tf", template(&["d a"]));
    let state = || ["web/main.tf", ".git/index"].map(|file| fs::read(project.path(file)).unwrap());
    let before = state();

    let output = since_head(&project, &[]);
    assert_eq!(changes(&output), ["wait-removed b a", "wait-added d a"]);
    assert_eq!(output.json()["changes"][0]["template"], "web");
    assert_eq!(state(), before);
}

#[test]
fn modules_data_files_and_settings_are_those_of_the_revision() {
    let main = scripts(&["a", "b", "c"])
        + "variable \"run\" {\ntype = string\n}\n"
        + &order("o", "[var.run]", "[trimspace(file(\"../after.txt\"))]");
    let project = Project::empty()
        .file("web/main.tf", main)
        .file("after.txt", "coder_script.a\n")
        .file("web/terraform.tfvars", "run = \"coder_script.b\"\n");

    let project = commit(project).file("after.txt", "coder_script.c\n");
    assert_eq!(changes(&since_head(&project, &[])), ["wait-removed b a", "wait-added b c"]);

    let inside =
        crate::support::run_in(&project.path("web"), &["compare", "main", "--format=json"]);
    assert_eq!(inside.json()["changes"][0]["template"], ".");
}

#[test]
fn values_that_git_ignores_or_a_flag_names_count_on_both_sides() {
    let main = scripts(&["a", "b"])
        + "variable \"after\" {\ntype = list(string)\ndefault = [\"coder_script.b\"]\n}\n"
        + &script("c", "")
        + &order("o", "[\"coder_script.c\"]", "var.after");
    let values = "after = [\"coder_script.a\"]\n";
    let project = commit(Project::with(main).file(".gitignore", "terraform.tfvars\n"));

    let project = project.file("mine.tfvars", values);
    assert_eq!(changes(&since_head(&project, &["--var-file", "mine.tfvars"])), [""; 0]);

    let project = project.file("terraform.tfvars", values);
    assert_eq!(changes(&since_head(&project, &[])), [""; 0]);
}

#[cfg(unix)]
#[test]
fn links_of_the_revision_are_followed_in_the_revision() {
    let project = Project::empty()
        .file("web/main.tf", template(&[]))
        .file("rules.txt", waits("b", "a", ""))
        .link("web/order.tf", "../rules.txt");

    let project = commit(project).file("rules.txt", "");
    assert_eq!(changes(&since_head(&project, &[])), ["wait-removed b a"]);
}

#[test]
fn a_revision_that_is_not_there_gets_a_message_that_says_what_to_do() {
    let project = commit(Project::with(template(&[])));
    let project = commit(project.file("main.tf", template(&["b a"])));

    for revision in ["mian", "--output=x"] {
        let output = project.run(&["compare", "--", revision]);
        assert_eq!(output.status, 2);
        assert!(output.stderr.contains("neither a folder nor a revision"), "{}", output.stderr);
    }

    git(&project, &["clone", "--quiet", "--depth=1", "--no-local", ".", "shallow"]);
    let output = crate::support::run_in(&project.path("shallow"), &["compare", "HEAD~1"]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("git fetch --unshallow"), "{}", output.stderr);

    let output = Project::with(template(&[])).run(&["compare", "main"]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("no git repository"), "{}", output.stderr);
}

#[test]
fn a_name_that_is_both_means_the_revision_and_a_path_the_folder() {
    let project = commit(Project::empty().file("web/main.tf", template(&["b a"])));
    let project = project.file("main/web/main.tf", template(&[]));
    let with = |base| changes(&project.run(&["compare", base, "web", "--format", "json"]));

    assert_eq!(with("main"), [""; 0]);
    assert_eq!(with("./main"), ["wait-added b a"]);
}
