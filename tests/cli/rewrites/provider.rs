//! The provider's version, which has to allow rules.

use super::{CLONES, ENTERS, RULE, assert_refuses, fix, racing, read, script};
use crate::support::Project;

fn versions(constraint: &str) -> String {
    let entry = format!("coder = {{ source = \"coder/coder\", version = \"{constraint}\" }}");
    format!("terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n")
}

fn with_constraint(constraint: &str) -> Project {
    Project::with(racing()).file("versions.tf", versions(constraint))
}

fn lock(version: &str) -> String {
    format!("provider \"registry.terraform.io/coder/coder\" {{\n  version = \"{version}\"\n}}\n")
}

#[test]
fn the_lower_bound_is_raised_and_the_others_are_kept() {
    for (before, after) in [
        (">= 2.5.0", ">= 2.20.0"),
        (">=0.12", ">=2.20.0"),
        ("> 2.5, < 3.0.0, != 2.21.0", ">= 2.20.0, < 3.0.0, != 2.21.0"),
        ("~> 2.5", "~> 2.20"),
        ("~> 2", "~> 2.20"),
        ("< 3.0", ">= 2.20.0, < 3.0"),
        (">= 2.21", ">= 2.21"),
        (">= 2.0, 2.20.1", ">= 2.0, 2.20.1"),
    ] {
        let project = with_constraint(before).file(".terraform.lock.hcl", lock("2.20.1"));

        assert_eq!(fix(&project).stderr.contains("must now be 2.20.0"), before != after);
        assert_eq!(read(&project, "versions.tf"), versions(after));
        assert_eq!(read(&project, "main.tf"), racing() + RULE);
    }
}

#[test]
fn a_pin_or_a_lock_file_forbids_rules_and_the_help_says_what_to_change() {
    for pin in ["2.5.0", "~> 2.5.0", "~> 1.0", ">= 2.0, < 2.20"] {
        assert_refuses(&with_constraint(pin), &format!("versions.tf:3 holds it to \"{pin}\""));
    }

    let locked = with_constraint(">= 2.5.0").file(".terraform.lock.hcl", lock("2.13.1"));
    assert_refuses(&locked, "terraform init -upgrade");

    let both = with_constraint("2.13.1").file(".terraform.lock.hcl", lock("2.13.1"));
    assert_refuses(&both, "versions.tf:3");
    assert_refuses(&both, "terraform init -upgrade");

    let in_a_module = Project::with(racing() + "module \"m\" {\n  source = \"./m\"\n}\n")
        .file("m/main.tf", versions("2.5.0"));
    assert_refuses(&in_a_module, "m/main.tf:3");
}

#[test]
fn standard_input_takes_no_part_of_a_change_to_two_files() {
    let project = with_constraint(">= 2.5.0");
    let flags = [super::FIX, &["--stdin-filename", "main.tf"]].concat();
    let mut command = crate::support::command(&project.path(""), &flags);

    assert_eq!(crate::support::finish(&mut command, racing().as_bytes()).stdout, racing());
}

#[test]
fn a_change_to_two_files_is_not_made_if_one_is_read_only() {
    for name in ["main.tf", "versions.tf"] {
        let project = with_constraint(">= 2.5.0");
        let writable = project.path(name).metadata().unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        std::fs::set_permissions(project.path(name), read_only).unwrap();

        let output = project.check(super::FIX);
        std::fs::set_permissions(project.path(name), writable).unwrap();

        assert_eq!((output.status, output.codes()), (2, vec!["note[missing-order]".into()]));
        assert_eq!(
            output.stderr,
            format!("error: cannot fix {name}: it is read-only; it is left as it was\n")
        );
        assert_eq!(read(&project, "main.tf"), racing());
        assert_eq!(read(&project, "versions.tf"), versions(">= 2.5.0"));
    }
}

#[test]
fn no_rule_is_printed_that_names_a_script_which_does_not_exist() {
    let agent =
        format!("resource \"coder_agent\" \"main\" {{\n  startup_script = \"{CLONES}\"\n}}\n");
    for constraint in ["2.5.0", ">= 2.5.0"] {
        let project = Project::with(agent.clone() + &script("build", ENTERS))
            .file("versions.tf", versions(constraint));
        let help = project.check(&["--advice"]).diagnostics()[0]["help"].to_string();
        assert!(!help.contains("coder_script.startup") && !help.contains("rule {"), "{help}");
    }
}
