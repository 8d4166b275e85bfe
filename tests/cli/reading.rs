//! Which files are read, and what is said when they cannot be.

use std::process::Stdio;

use crate::compare::revisions::{commit, git};
use crate::support::{Project, command, finish, order, run_in, script, scripts, text};

fn faulty() -> String {
    scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, r#"["coder_script.typo"]"#)
}

fn files(project: &Project, arguments: &[&str]) -> Vec<String> {
    project.check(arguments).diagnostics().iter().map(|found| text(&found["file"]).into()).collect()
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"{source}\"\n}}\n")
}

#[test]
fn hidden_and_ignored_folders_are_skipped_unless_named() {
    let project = Project::empty()
        .git(".")
        .file(".gitignore", "out*/\n!outer/\n")
        .file("web/.gitignore", "/gen")
        .file(".git/info/exclude", "mine");
    let project = ["web", "web/gen", "out1", "outer", ".coder", "mine"]
        .iter()
        .fold(project, |project, folder| project.file(&format!("{folder}/main.tf"), faulty()));
    assert_eq!(files(&project, &[]), ["outer/main.tf", "web/main.tf"]);
    assert_eq!(files(&project, &["out1", ".coder/main.tf"]), [".coder/main.tf", "out1/main.tf"]);
}

#[test]
fn what_git_tracks_is_checked_in_hidden_and_ignored_folders_whatever_the_form_of_its_index() {
    let long = format!("build/{}", "deep/".repeat(40));
    let tracked = [".coder/main.tf", &format!("{long}main.tf"), "web/build/main.tf"];

    for (format, change) in [
        ("sha1", &["--index-version=2"][..]),
        ("sha1", &["--skip-worktree", ".coder/main.tf"]),
        ("sha1", &["--index-version=4"]),
        ("sha1", &["--split-index"]),
        ("sha256", &["--index-version=2"]),
        ("sha256", &["--index-version=4"]),
    ] {
        let project = tracked.iter().fold(Project::empty(), |all, name| all.file(name, faulty()));
        git(&project, &["init", "--quiet", "--object-format", format]);
        git(&project, &["add", "--all"]);
        git(&project, &[&["update-index"], change].concat());
        let project = project
            .file(".gitignore", "build/\n")
            .file("build/made/main.tf", faulty())
            .file(".cache/main.tf", faulty());

        // No program is needed for it.
        let mut without_git = command(&project.path(""), &["--format=json"]);
        let found = finish(without_git.env("PATH", ""), b"").diagnostics();
        let found: Vec<_> = found.iter().map(|found| text(&found["file"])).collect();
        assert_eq!(found, tracked, "{format} {change:?}");
    }
}

#[test]
fn a_deleted_file_selects_the_templates_that_had_it_called_it_or_read_it() {
    let reads = faulty() + &script("s", "script = file(\"../scripts/run.sh\")");
    let project = Project::empty()
        .file("README.md", "")
        .file("had/main.tf", faulty())
        .file("had/more.tf", "")
        .file("called/main.tf", faulty() + &call("m", "../module"))
        .file("module/main.tf", "")
        .file("read/main.tf", reads)
        .file("scripts/run.sh", "make\n")
        .file("other/main.tf", faulty());
    let project = commit(project);
    git(&project, &["rm", "--quiet", "had/more.tf", "module/main.tf", "scripts/run.sh"]);

    let mut found = files(&project, &["--with-deleted", "README.md"]);
    found.dedup();
    assert_eq!(found, ["called/main.tf", "had/main.tf", "read/main.tf"]);
}

#[test]
fn a_second_work_tree_has_its_own_index() {
    let project = commit(Project::empty().file(".coder/main.tf", faulty()));
    git(&project, &["worktree", "add", "--quiet", "second"]);
    assert_eq!(files(&project, &["second"]), ["second/.coder/main.tf"]);
}

#[test]
fn a_wide_tree_is_searched_by_the_same_rules() {
    let top = Project::empty()
        .git(".")
        .file(".gitignore", "out/\n")
        .file("all/t7/.gitignore", "/web\n!out/\n");
    let folders = (0..20)
        .flat_map(|n| ["web", "web/out", "out", ".hidden"].map(|name| format!("all/t{n}/{name}")));
    let found = files(
        &folders.fold(top, |project, folder| project.file(&format!("{folder}/main.tf"), faulty())),
        &[],
    );
    let others: Vec<_> = found.iter().filter(|file| !file.ends_with("/web/main.tf")).collect();
    assert_eq!((found.len(), others), (20, vec![&"all/t7/out/main.tf".to_owned()]));
}

#[test]
fn a_module_called_through_a_hidden_folder_is_no_template() {
    let project = Project::empty()
        .file("web/main.tf", call("a", "../.shared"))
        .file(".shared/main.tf", call("b", "../inner"))
        .file("inner/main.tf", "");
    assert_eq!(project.check(&[]).json()["summary"]["templates"], 1);
}

#[test]
fn a_file_selects_the_templates_that_read_it() {
    let reads = scripts(&["a"])
        + &order("o", r#"["coder_script.a"]"#, r#"[trimspace(file("../shared/first.txt"))]"#);
    let project = Project::empty()
        .file("a/main.tf", reads)
        .file("b/main.tf", faulty())
        .file("shared/first.txt", "coder_script.b\n")
        .file("b/docs/notes.md", "")
        .file("b/x.auto.tfvars", "");
    assert_eq!(files(&project, &["shared/first.txt"]), ["shared/first.txt"]);
    assert_eq!(files(&project, &["b/docs/notes.md"]), ["b/main.tf"]);
    let output = project.check(&["b/main.tf", "b/x.auto.tfvars", "b", "./b/../b/main.tf"]);
    assert_eq!((output.codes().len(), &output.json()["summary"]["templates"]), (1, &1.into()));
}

#[test]
fn a_file_outside_the_working_directory_selects_its_folder() {
    let project = Project::empty().file("a/main.tf", "").file("b/main.tf", faulty());
    assert!(
        run_in(&project.path("a"), &["--format", "concise", "../b/main.tf"])
            .stdout
            .starts_with("../b/main.tf:9:14: error[unknown-selector] ")
    );
}

#[test]
fn a_missing_path_is_named_and_the_rest_is_checked() {
    let output = Project::empty()
        .file("web/main.tf", faulty())
        .file("docs/a.md", "")
        .check(&["nowhere", "docs", "web"]);
    assert_eq!((output.status, output.codes()), (2, vec!["error[unknown-selector]".into()]));
    assert_eq!(
        output.stderr,
        "error: cannot check nowhere: it does not exist\nerror: there is no template in docs: it has no .tf or .tf.json file\n"
    );
}

#[test]
fn malformed_flags_are_named() {
    let project = Project::with("").file("bad.tfvars", "a = ");
    for (arguments, said) in [
        (&["--var", "x"][..], "expected a name, then `=`"),
        (&["--allow", "cycel"], "did you mean `cycle`?"),
        (&["--var-file", "none"], "cannot read none: it does not exist"),
        (&["--var-file", "bad.tfvars"], "bad.tfvars:1:5: expected a value"),
        (&["--module-path", "a=none"], "cannot read the module path none"),
    ] {
        let output = project.run(arguments);
        assert!(
            output.status == 2 && output.stderr.contains(said),
            "{arguments:?}: {}",
            output.stderr
        );
    }
    let output = project.run(&["--var", "x=1", "--param", "y=1"]);
    assert!(
        output.status == 0
            && output.stderr.contains("--var x names nothing")
            && output.stderr.contains("--param y names nothing")
    );
}

#[test]
fn a_value_that_no_user_can_choose_is_pointed_out() {
    let parameter = |name: &str, rest: &str| {
        format!("data \"coder_parameter\" \"{name}\" {{\nname = \"{name}\"\n{rest}\n}}\n")
    };
    let project = Project::with(
        parameter("ide", "option {\nvalue = \"code\"\n}") + &parameter("on", "type = \"bool\""),
    );
    let notices = |flag: &str| project.run(&["--param", flag]).stderr;
    assert!(
        notices("ide=cod").ends_with(
            "no user can set the parameter \"ide\" to \"cod\": its options are \"code\"\n"
        )
    );
    assert!(notices("on=maybe").contains("its type or validation forbids that"));
    assert_eq!([notices("ide=code"), notices("on=true"), notices("on=")], [""; 3]);
}

#[test]
fn a_folder_that_a_source_is_mapped_to_is_no_template() {
    let project = Project::empty().file("web/main.tf", call("ide", "example.com/acme/ide/coder"));
    let project = project.file("vendor/ide/main.tf", "").file("vendor/unused/main.tf", "");
    let count = |project: &Project, flags: &[&str]| {
        project.check(flags).json()["summary"]["templates"].clone()
    };
    assert_eq!(
        [count(&project, &[]), count(&project, &["--module-path", "example.com/acme=vendor"])],
        [3, 2]
    );
    assert_eq!(
        count(
            &project.file(".orderlint.toml", "[module-paths]\n\"example.com/acme\" = \"vendor\"\n"),
            &[]
        ),
        2
    );
}

#[test]
fn modules_that_call_each_other_are_reported_though_neither_is_a_template() {
    let project =
        Project::empty().file("a/main.tf", call("b", "../b")).file("b/main.tf", call("a", "../a"));
    assert_eq!(project.check(&[]).codes(), ["error[module-recursion]"]);
    assert_eq!(Project::with(call("me", "./")).check(&[]).codes(), ["error[module-recursion]"]);
}

#[test]
fn what_a_broken_file_may_change_is_not_judged() {
    let indexed = scripts(&["a"])
        + &script("b", "count = var.n")
        + "variable \"n\" {\ndefault = 1\n}\n"
        + &order("o", r#"["coder_script.a"]"#, r#"["coder_script.b[3]"]"#);
    assert_eq!(Project::with(&indexed).check(&[]).codes(), ["error[unknown-instance]"]);
    for broken in ["terraform.tfvars", "override.tf"] {
        assert_eq!(
            Project::with(&indexed).file(broken, "n = = 5").check(&[]).codes(),
            ["error[syntax-error]"],
            "{broken}"
        );
    }
}

#[test]
fn variables_come_from_yaml_and_from_hcl_in_a_flag() {
    let project = Project::with(
        scripts(&["a", "b"])
            + "variable \"first\" {\ntype = list(string)\n}\n"
            + &order("o", r#"["coder_script.a"]"#, "var.first"),
    );
    let project = project
        .file("good.yaml", "first: '[\"coder_script.b\"]'\n")
        .file("list.yml", "first:\n  - coder_script.c\n");
    assert_eq!(project.check(&[]).codes(), ["note[unchecked]"]);
    assert_eq!(project.check(&["--var-file", "good.yaml"]).codes(), [""; 0]);
    assert_eq!(project.check(&["--var-file", "list.yml"]).codes(), ["error[unknown-selector]"]);
    assert_eq!(
        project.check(&["--var", r#"first=["coder_script.b"]"#, "--var-file", "list.yml"]).codes(),
        [""; 0]
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_counts_in_each_template_and_is_reported_once() {
    let project = Project::empty()
        .file("shared/order.hcl", faulty())
        .link("a/main.tf", "../shared/order.hcl")
        .link("b/main.tf", "../shared/order.hcl");
    assert_eq!(files(&project, &[]), ["a/main.tf"]);
    assert_eq!(project.check(&["shared/order.hcl"]).json()["summary"]["templates"], 2);
    assert_eq!(Project::empty().link("main.tf", "gone").check(&[]).codes(), ["error[unreadable]"]);
}

#[cfg(unix)]
#[test]
fn a_folder_whose_files_are_all_linked_into_templates_is_no_template() {
    let rule = |name| order(name, r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let project = Project::empty()
        .file("common/one.tf", rule("one"))
        .file("common/two.tf", rule("two"))
        .file("api/main.tf", scripts(&["a", "b"]))
        .file("web/main.tf", scripts(&["a", "b"]))
        .link("api/order.tf", "../common/one.tf")
        .link("web/order.tf", "../common/two.tf");
    let outcome = |project: &Project, arguments: &[&str]| {
        let output = project.check(arguments);
        (output.status, output.json()["summary"]["templates"].as_u64().unwrap())
    };

    assert_eq!(outcome(&project, &[]), (0, 2));
    assert_eq!(outcome(&project, &["common/one.tf"]), (0, 1));
    assert_eq!(outcome(&project.file("common/main.tf", scripts(&["a", "b"])), &[]), (0, 3));
}

#[test]
fn a_link_that_was_checked_out_as_text_is_named_as_that() {
    let found = Project::with("../common/main.tf").check(&[]).diagnostics();
    assert!(text(&found[0]["message"]).contains("symbolic link"), "{found:?}");
}

#[test]
fn a_tofu_file_is_noted_where_there_is_an_order_to_check() {
    let codes =
        |main: String, tofu: String| Project::with(main).file("more.tofu", tofu).check(&[]).codes();
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);

    assert_eq!(codes(scripts(&["a"]) + &rule, script("b", "")), ["note[unchecked]"]);
    assert_eq!(codes(scripts(&["a", "b"]), rule.clone()), ["note[unchecked]"]);
    assert_eq!(codes(scripts(&["a"]), script("b", "")), [""; 0]);
    let unordered = Project::with(scripts(&["a"])).file("more.tofu", script("b", ""));
    assert!(unordered.run(&[]).stdout.contains("1 module could not be read: a .tofu file"));
    assert_eq!(
        codes(scripts(&["a"]) + &rule, script("c", "")),
        ["error[unknown-selector]", "note[unchecked]"]
    );
}

/// Each thread asks for a stack of several MiB, and the limit leaves room for none.
#[cfg(target_os = "linux")]
#[test]
fn templates_are_checked_where_no_thread_can_be_started() {
    let project =
        (0..8).fold(Project::empty(), |all, n| all.file(&format!("t{n}/main.tf"), faulty()));
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "ulimit -d 8000 && exec \"$0\" --format json",
        env!("CARGO_BIN_EXE_orderlint"),
    ]);

    let output = finish(limited.current_dir(project.path("")), b"");
    assert_eq!(output.codes(), ["error[unknown-selector]"; 8]);
}

#[test]
fn a_provider_block_can_hold_the_version_back() {
    let block = |version: &str| format!("provider \"coder\" {{\nversion = \"{version}\"\n}}\n");
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let project = Project::with(scripts(&["a", "b"]) + &rule + &block("2.4.0"));
    assert_eq!(project.check(&[]).codes(), ["error[provider-too-old]"]);
    assert!(project.file("override.tf", block("2.20.0")).check(&[]).codes().is_empty());
}

#[test]
fn the_lock_file_of_a_template_gives_an_error_and_that_of_a_module_a_warning() {
    let lock = "provider \"registry.terraform.io/coder/coder\" {\nversion = \"2.19.0\"\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let project = Project::with(scripts(&["a", "b"]) + &rule).file(".terraform.lock.hcl", lock);
    assert_eq!(project.check(&[]).codes(), ["error[provider-too-old]"]);

    let module = ["a", "b"].map(|name| crate::support::script(name, "agent_id = var.agent"));
    let project =
        project.file("main.tf", "variable \"agent\" {}\n".to_owned() + &module.concat() + &rule);
    let status = |arguments: &[&str]| project.run(arguments).status;
    assert_eq!(status(&[]), 0);
    assert_eq!(status(&["--strict"]), 1);
    assert_eq!(status(&["--deny", "provider-too-old"]), 1);
    assert_eq!(status(&["--strict", "--allow", "provider-too-old"]), 0);

    assert_eq!(project.file("main.tf", scripts(&["a"])).check(&[]).codes(), [""; 0]);
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    let project = Project::with(faulty());
    assert!(!project.run(&[]).stdout.contains('\u{1b}'));
    assert!(
        finish(command(&project.path(""), &["--color", "always"]).env("NO_COLOR", "1"), b"")
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let selectors: String = (0..2_000).map(|n| format!("\"coder_script.typo{n}\",\n")).collect();
    let project = Project::with(
        scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, &format!("[{selectors}]")),
    );
    for format in ["human", "json"] {
        let mut child = command(&project.path(""), &["--format", format])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
    }
}
