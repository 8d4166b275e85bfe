//! Fixes in files that templates outside the run read too.

use std::fs;

use crate::compare::revisions::commit;
use crate::support::{AGENT, Project, order, run_in, script, scripts, text};

const EVERY_FIX: [&str; 3] = ["--advice", "--fix", "--unsafe-fixes"];

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

/// Scripts whose rule, once `wrong` is corrected to `clone`, closes a cycle where `var.back` is set.
fn with_slip(wrong: &str) -> String {
    let back = order("back", r#"["coder_script.clone"]"#, r#"["coder_script.build"]"#);
    scripts(&["build", "clone"])
        + "variable \"back\" {\n  type = bool\n}\n"
        + &order("o", r#"["coder_script.build"]"#, &format!("[\"coder_script.{wrong}\"]"))
        + &back.replacen('\n', "\n  count = var.back ? 1 : 0\n", 1)
}

fn call(back: bool) -> String {
    format!("module \"m\" {{\n  source = \"../shared\"\n  back = {back}\n}}\n")
}

#[test]
fn no_fix_of_a_module_breaks_another_caller_whichever_paths_are_given() {
    for wrong in ["clnoe", "clone2"] {
        let project = Project::empty()
            .file("shared/main.tf", with_slip(wrong))
            .file("a/main.tf", call(false));
        let project = commit(project).file("b/main.tf", call(true));

        for (folder, path) in [("", "a"), ("", "a/main.tf"), ("a", ".")] {
            let arguments = ["--fix", "--unsafe-fixes", "--format=json", path];
            let found = run_in(&project.path(folder), &arguments).diagnostics();
            assert!(text(&found[0]["help"]).contains("`cycle` to the template in"), "{found:#?}");
            assert_eq!(read(&project, "shared/main.tf"), with_slip(wrong));
        }

        let project = project.file("b/main.tf", call(false));
        assert_eq!(project.run(&["--fix", "--unsafe-fixes", "a"]).status, 0);
    }
}

#[cfg(unix)]
#[test]
fn a_template_that_has_the_file_by_a_link_counts_too() {
    for is_hard in [false, true] {
        let shared = with_slip("clnoe").replace("var.back ?", "local.back ?");
        let project = Project::empty()
            .git(".")
            .file("a/main.tf", &shared)
            .file("a/own.tf", "locals {\n  back = false\n}\n")
            .file("b/own.tf", "locals {\n  back = true\n}\n");
        let link = if is_hard { fs::hard_link } else { std::os::unix::fs::symlink };
        link(project.path("a/main.tf"), project.path("b/main.tf")).unwrap();

        assert_eq!(project.run(&["--fix", "a"]).status, 1);
        assert_eq!(read(&project, "b/main.tf"), shared);
    }
}

#[test]
fn sync_calls_stay_in_a_script_that_another_template_runs() {
    let clone = "trap 'coder exp sync complete clone' EXIT\ncoder exp sync start clone\ngit pull\n";
    let install = "coder exp sync want install clone\ncoder exp sync start install\nnpm ci\n";
    let runs = |name: &str| script(name, &format!("script = file(\"../a/{name}.sh\")"));
    let main = AGENT.to_owned() + &runs("clone") + &runs("install");
    let project = Project::empty()
        .git(".")
        .file("a/clone.sh", clone)
        .file("a/install.sh", install)
        .file("a/main.tf", &main)
        .file("b/main.tf", &main);

    for path in ["a", "."] {
        let output = project.run(&[&EVERY_FIX[..], &[path]].concat());
        assert!(path == "." || output.stdout.contains("reads the same text"), "{}", output.stdout);
        assert_eq!(read(&project, "a/install.sh"), install);
    }

    fs::remove_dir_all(project.path("b")).unwrap();
    project.run(&EVERY_FIX);
    assert_eq!(read(&project, "a/install.sh"), "npm ci\n");
}

#[test]
fn a_repository_that_only_lies_above_the_work_is_not_searched() {
    let project = commit(Project::empty().file(".profile", ""))
        .file(
            "scratch/main.tf",
            scripts(&["build", "clone"])
                + &order("o", r#"["coder_script.build"]"#, r#"["coder_script.clnoe"]"#),
        )
        .file("elsewhere/.hidden/main.tf", "");

    let output = run_in(&project.path("scratch"), &["--fix", "--verbose"]);
    assert!(output.status == 0 && !output.stderr.contains("elsewhere"), "{}", output.stderr);
}
