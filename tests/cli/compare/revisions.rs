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

fn status_in(project: &Project, folder: &str, base: &str) -> Output {
    crate::support::run_in(&project.path(folder), &["compare", base, "--exit-code"])
}

#[track_caller]
fn assert_says(output: Output, status: i32, words: &str) {
    let all = output.stdout + &output.stderr;
    assert!(output.status == status && all.contains(words), "{}: {all}", output.status);
}

/// Two commits of `web`, whose submodule `web/tools` loses a wait in the second.
fn with_bumped_submodule() -> Project {
    let call = "module \"tools\" {\nsource = \"./tools\"\n}\n";
    let project = Project::empty().file("web/main.tf", call);
    let project = project.file("web/tools/main.tf", template(&["b a"]));

    let commit_both = |project: Project| {
        for arguments in [&["init", "-q"][..], &["add", "--all"], &["commit", "-qm", "files"]] {
            git(&project, &[&["-C", "web/tools"], arguments].concat());
        }
        commit(project)
    };
    commit_both(commit_both(project).file("web/tools/main.tf", template(&[])))
}

#[test]
fn a_submodule_is_read_at_the_commit_of_each_side() {
    let project = with_bumped_submodule();
    assert_says(status_in(&project, "", "HEAD^"), 1, "no longer waits");
    assert_says(status_in(&project, "", "HEAD"), 0, "the order is the same");

    let project = project.file("web/tools/main.tf", template(&["c a"]));
    assert_says(status_in(&project, "", "HEAD"), 1, "now waits");
}

#[test]
fn a_bumped_submodule_that_is_not_checked_out_does_not_pass() {
    let project = with_bumped_submodule();
    git(&project, &["clone", "--quiet", ".", "clone"]);
    assert_says(status_in(&project, "clone", "HEAD^"), 1, "git submodule update");
    assert_says(status_in(&project, "clone", "HEAD"), 0, "the order is the same");

    // It may hold templates of its own.
    let project = project.file("clone/web/main.tf", "");
    let gaps =
        crate::support::run_in(&project.path("clone"), &["compare", "HEAD^", "--format=json"])
            .json()["gaps"]
            .clone();
    assert!(gaps.as_array().unwrap().iter().any(|gap| gap["template"] == "web/tools"), "{gaps}");
}

#[test]
fn a_sparse_checkout_removes_no_template_and_hides_no_change() {
    let project = Project::empty().file("web/main.tf", template(&[]));
    let project = commit(project.file("api/main.tf", template(&["b a"])));
    let project = commit(project.file("api/main.tf", template(&[])));
    git(&project, &["sparse-checkout", "set", "web"]);

    assert_says(status_in(&project, "", "HEAD"), 0, "the order is the same");
    assert_says(status_in(&project, "", "HEAD^"), 1, "outside this sparse checkout");
    assert_eq!(project.run(&["compare", "HEAD^", "web", "--exit-code"]).status, 0);
}

#[cfg(unix)]
#[test]
fn both_sides_are_read_as_git_checks_them_out() {
    let project = Project::with(template(&["b a"]));
    let project = project.file(".gitattributes", "*.tf filter=hide eol=crlf\n");
    git(&project, &["init", "--quiet"]);
    for direction in ["filter.hide.clean", "filter.hide.smudge"] {
        git(&project, &["config", direction, "tr a-z n-za-m"]);
    }
    let project = commit(project);
    assert_says(status_in(&project, "", "HEAD"), 0, "the order is the same");

    let project = project.file("main.tf", template(&[]));
    assert_eq!(changes(&since_head(&project, &[])), ["wait-removed b a"]);
}

#[test]
fn a_partial_clone_that_lacks_the_base_does_not_pass() {
    let project = commit(Project::with(template(&["b a"])));
    let project = commit(project.file("main.tf", template(&[])));
    git(&project, &["config", "uploadpack.allowFilter", "true"]);

    for (filter, folder, status) in [("blob:none", "blobless", 1), ("tree:0", "treeless", 2)] {
        git(&project, &["clone", "--quiet", "--no-local", "--filter", filter, ".", folder]);
        assert_says(status_in(&project, folder, "HEAD^"), status, "this partial clone lacks");
        assert_says(status_in(&project, folder, "HEAD"), 0, "the order is the same");

        git(&project, &["-C", folder, "diff", "HEAD^"]);
        assert_says(status_in(&project, folder, "HEAD^"), 1, "no longer waits");
    }
}

#[test]
fn a_template_in_a_hidden_folder_is_on_both_sides() {
    let project = commit(Project::empty().file(".coder/main.tf", template(&["b a"])));
    let project = project.file(".coder/main.tf", template(&[]));
    assert_eq!(changes(&since_head(&project, &[])), ["wait-removed b a"]);
}
