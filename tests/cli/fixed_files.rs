//! How `--fix` treats files, and `--diff`.

use std::fs;
use std::process::Command;

use crate::support::{Project, finish, order, scripts};

const WRONG: &str = "coder_script.clnoe";
const RIGHT: &str = "coder_script.clone";

fn template(selector: &str) -> String {
    scripts(&["build", "clone"])
        + &order("o", r#"["coder_script.build"]"#, &format!("[\"{selector}\"]"))
}

/// A byte order mark, a comment that is not UTF-8, CRLF and no final line end.
fn as_saved_on_windows(text: &str) -> Vec<u8> {
    [b"\xEF\xBB\xBF# caf\xE9\r\n", text.trim_end().replace('\n', "\r\n").as_bytes()].concat()
}

fn read(project: &Project, name: &str) -> Vec<u8> {
    fs::read(project.path(name)).unwrap()
}

fn git_apply(project: &Project, diff: &str, flags: &[&str]) {
    let mut git = Command::new("git");
    git.current_dir(project.path("")).args(["-c", "core.autocrlf=false", "apply"]).args(flags);
    // Under a git hook these would name the repository that is being committed to.
    let output = finish(git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE"), diff.as_bytes());
    assert_eq!(output.status, 0, "{}{diff}", output.stderr);
}

#[test]
fn a_label_that_no_selector_can_spell_is_no_fix() {
    let text = template(RIGHT).replace("\"clone\" {", "\" clone\" {");
    let project = Project::with(&text);
    assert_eq!((project.run(&["--fix"]).status, read(&project, "main.tf")), (1, text.into_bytes()));
}

#[test]
fn all_other_bytes_are_kept() {
    let project = Project::with(as_saved_on_windows(&template(WRONG)));
    assert_eq!(project.run(&["--fix"]).status, 0);
    assert_eq!(read(&project, "main.tf"), as_saved_on_windows(&template(RIGHT)));
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn a_download_is_never_fixed() {
    let call = |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n}}\n");
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "git::https://h.io/m.git", "Dir": ".terraform/modules/m"}]}"#;
    for (source, path) in [
        ("git::https://h.io/m.git", "."),
        ("./.terraform/modules/m", "."),
        ("", ".terraform/modules/m"),
    ] {
        let project = Project::with(call(source))
            .file(".terraform/modules/modules.json", manifest)
            .file(".terraform/modules/m/main.tf", template(WRONG));
        let found = project.check(&["--fix", "--unsafe-fixes", path]).diagnostics();
        assert!(found.len() == 1 && found[0]["code"] == "unknown-selector", "{found:?}");
        assert_eq!(read(&project, ".terraform/modules/m/main.tf"), template(WRONG).as_bytes());
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::process::Stdio;

    use super::*;
    use crate::support::command;

    fn set_mode(project: &Project, name: &str, mode: u32) {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn a_linked_file_is_fixed_once_and_keeps_its_links_and_permissions() {
        let project = Project::empty()
            .file("common/order.hcl", template("coder_script.clon"))
            .link("a/main.tf", "../common/order.hcl")
            .link("b/main.tf", "../common/order.hcl");
        set_mode(&project, "common/order.hcl", 0o750);
        assert!(project.run(&["--diff"]).stdout.starts_with("--- a/common/order.hcl\n"));
        assert_eq!(project.run(&["--fix"]).status, 0);
        assert_eq!(read(&project, "b/main.tf"), template(RIGHT).as_bytes());
        assert!(project.path("a/main.tf").is_symlink());
        assert_eq!(
            fs::metadata(project.path("a/main.tf")).unwrap().permissions().mode() & 0o777,
            0o750
        );
    }

    #[test]
    fn a_file_stays_the_same_file_with_its_hard_links_and_access_list() {
        for path in ["a", "."] {
            let project = Project::empty().file("a/main.tf", template(WRONG)).file("b/README", "");
            fs::hard_link(project.path("a/main.tf"), project.path("b/main.tf")).unwrap();
            let inode = || fs::metadata(project.path("a/main.tf")).unwrap().ino();
            let before = inode();

            let output = project.run(&["--fix", path]);
            assert_eq!((output.status, inode()), (0, before), "{}", output.stderr);
            assert_eq!(read(&project, "b/main.tf"), template(RIGHT).as_bytes());
        }
    }

    #[test]
    fn a_signal_while_files_are_written_waits_for_the_last() {
        for signal in ["-INT", "-TERM"] {
            let names = Vec::from_iter((100..300).map(|number| format!("t{number}/main.tf")));
            let project =
                names.iter().fold(Project::empty(), |all, name| all.file(name, template(WRONG)));
            let is_fixed = |name: &String| read(&project, name) == template(RIGHT).as_bytes();

            let mut fixing = command(&project.path(""), &["--fix"]);
            let mut fixing = fixing.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            let mut sender = Command::new("sh");
            sender.args(["-c", "read go; kill $0 $1", signal, &fixing.id().to_string()]);
            let mut sender = sender.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();

            while !is_fixed(&names[0]) && fixing.try_wait().unwrap().is_none() {}
            sender.wait().unwrap();
            fixing.wait().unwrap();

            assert!(names.iter().all(is_fixed));
            assert_eq!(fs::read_dir(project.path("t100")).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_write_that_fails_halfway_is_undone() {
        let text = template("coder_script.clon") + &"# More than fits.\n".repeat(200);
        let project = Project::with(&text);
        let mut limited = Command::new("sh");
        limited.current_dir(project.path(""));
        limited.args(["-c", "ulimit -f 1 && exec \"$0\" --fix", env!("CARGO_BIN_EXE_orderlint")]);

        let output = finish(&mut limited, b"");

        assert!(output.stderr.contains("it is left as it was"), "{}", output.stderr);
        assert_eq!((output.status, read(&project, "main.tf")), (2, text.into_bytes()));
    }

    #[test]
    fn a_link_out_of_the_repository_is_not_followed() {
        let project = Project::empty()
            .git("repo")
            .file("out.tf", template(WRONG))
            .link("repo/main.tf", "../out.tf");
        assert_eq!(project.check(&["--fix", "repo"]).codes(), ["error[unreadable]"]);
        assert_eq!(read(&project, "out.tf"), template(WRONG).as_bytes());
    }

    #[test]
    fn what_is_read_only_is_left_and_still_reported() {
        for (locked, reason) in [("a/main.tf", "it is read-only"), ("a", "its folder is read-only")]
        {
            let project = Project::empty()
                .file("a/main.tf", template(WRONG))
                .file("b/main.tf", template(WRONG));
            set_mode(&project, locked, 0o555);
            let output = project.check(&["--fix"]);
            set_mode(&project, locked, 0o755);
            assert!(
                output.stderr.contains(&format!("cannot fix a/main.tf: {reason}")),
                "{}",
                output.stderr
            );
            assert_eq!(
                (output.status, output.codes().len(), &output.json()["summary"]["fixed"]),
                (2, 1, &1.into())
            );
            assert_eq!(read(&project, "a/main.tf"), template(WRONG).as_bytes());
            assert_eq!(read(&project, "b/main.tf"), template(RIGHT).as_bytes());
        }
    }

    #[test]
    fn many_templates_need_few_file_descriptors() {
        let names = Vec::from_iter((0..400).map(|number| format!("t{number}/main.tf")));
        let project =
            names.iter().fold(Project::empty(), |all, name| all.file(name, template(WRONG)));
        let mut limited = Command::new("sh");
        limited.current_dir(project.path("")).env("RAYON_NUM_THREADS", "8");
        limited.args(["-c", "ulimit -n 64 && exec \"$0\" --fix", env!("CARGO_BIN_EXE_orderlint")]);

        let output = finish(&mut limited, b"");

        assert_eq!(output.status, 0, "{}", output.stderr);
        assert!(names.iter().all(|name| read(&project, name) == template(RIGHT).as_bytes()));
    }

    #[test]
    fn a_diff_quotes_an_odd_file_name() {
        let project = Project::empty().file("a\x1b\"b.tf", template(WRONG));
        let diff = project.run(&["--diff"]).stdout;
        assert!(diff.starts_with(r#"--- "a/a\033\042b.tf""#), "{diff}");
        git_apply(&project, &diff, &[]);
        assert_eq!(project.run(&[]).status, 0);
    }
}

#[test]
fn a_diff_writes_nothing_and_applies() {
    let saved = |selector| {
        let second = order("p", &format!("[\"{selector}\"]"), r#"["coder_script.last"]"#);
        let text = template(selector) + &crate::support::script("last", "") + &second;
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    };
    let project =
        Project::empty().file("my café/main.tf", saved(WRONG)).file("b/main.tf", template(WRONG));
    let output = project.run(&["--diff"]);
    assert_eq!((output.status, read(&project, "b/main.tf")), (1, template(WRONG).into_bytes()));
    assert!(
        output.stderr.starts_with("--fix would fix 3 findings in 2 files"),
        "{}",
        output.stderr
    );
    assert!(
        output.stdout.starts_with("--- a/b/main.tf\n+++ b/b/main.tf\n@@ -10,6 +10,6 @@\n"),
        "{}",
        output.stdout
    );
    git_apply(&project, &output.stdout, &[]);
    assert_eq!(read(&project, "my café/main.tf"), saved(RIGHT).as_bytes());
    let again = project.run(&["--diff"]);
    assert_eq!((again.status, &*again.stdout), (0, ""));
}

#[test]
fn a_diff_of_files_above_the_working_directory_says_where_it_applies() {
    let call = "module \"m\" {\n  source = \"../tools\"\n}\n";
    let project = Project::empty().file("web/main.tf", template(WRONG) + call);
    let project = project.file("tools/main.tf", template(WRONG));

    let output = crate::support::run_in(&project.path("web"), &["--diff"]);
    assert!(output.stderr.contains("`git -C .. apply`"), "{}", output.stderr);
    git_apply(&project, &output.stdout, &[]);
    assert_eq!(project.run(&["--diff"]).stdout, "");
}

#[test]
fn an_empty_diff_still_fails_for_errors() {
    let output = Project::with(template("coder_script.nowhere")).run(&["--diff"]);
    assert_eq!((output.status, &*output.stdout), (1, ""));
    assert!(output.stderr.contains("unknown-selector"));
}

#[test]
fn a_diff_shows_no_sensitive_value() {
    let variables = "variable \"token\" { sensitive = true }\nvariable \"v\" {}\n";
    let main = scripts(&["build", "clone"])
        + variables
        + &order("o", r#"["coder_script.build"]"#, "[var.v]");
    let (secret, typo) = ("token = \"hunter2\"\n", format!("v = \"{WRONG}\"\n"));
    for (values, flags) in [([secret, &typo], &[][..]), ([&typo, secret], &["--unidiff-zero"])] {
        let project = Project::with(&main).file("terraform.tfvars", values.concat());
        let output = project.run(&["--diff"]);
        assert!(
            output.stdout.contains(RIGHT) && !output.stdout.contains("hunter2"),
            "{}",
            output.stdout
        );
        assert_eq!(output.stderr.contains("--unidiff-zero"), !flags.is_empty());
        git_apply(&project, &output.stdout, flags);
        assert_eq!(project.run(&[]).status, 0);
    }
    let json = r#"{"v": "coder_script.clon", "token": "hunter2"}"#;
    let output = Project::with(&main).file("terraform.tfvars.json", json).run(&["--diff"]);
    assert_eq!(output.stdout.matches(r#""token": *********}"#).count(), 2, "{}", output.stdout);
    assert!(output.stderr.contains("cannot be applied") && !output.stdout.contains("@@ -"));
}

#[test]
fn a_diff_for_the_eye_has_no_control_characters() {
    let project = Project::with(template(WRONG).replace("clnoe\"]", "clnoe\"] # \x1b]0;title\x07"));
    let shown = project.run(&["--diff", "--color", "always"]).stdout;
    assert!(shown.contains(r"\u{1b}]0;title\u{7}") && !shown.contains('\x07'), "{shown:?}");
    git_apply(&project, &project.run(&["--diff"]).stdout, &[]);
    assert_eq!(project.run(&[]).status, 0);
}
