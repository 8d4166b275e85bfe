//! `grace-period` where none is set.

use super::messages;
use crate::support::{AGENT, Project, script};

fn notes(timeout: u32, kind: &str, setting: &str) -> Vec<String> {
    let save = script("save", &format!("run_on_stop = true\ntimeout = {timeout}"));
    let host =
        format!("resource \"{kind}\" \"box\" {{\n env = coder_agent.main.token\n {setting}\n}}\n");
    messages(&Project::with(format!("{AGENT}{save}{host}")), "grace-period")
}

#[test]
fn docker_gives_no_grace_by_default() {
    for setting in ["", "destroy_grace_seconds = null"] {
        assert_eq!(
            notes(5, "docker_container", setting),
            [
                "at stop, coder_script.save may take 5 seconds, but docker_container.box is killed at once"
            ]
        );
    }
}

#[test]
fn kubernetes_gives_thirty_seconds() {
    for kind in ["kubernetes_pod", "kubernetes_deployment_v1"] {
        assert!(notes(30, kind, "").is_empty());
        assert!(notes(31, kind, "")[0].ends_with("is killed after 30"));
    }
}

#[test]
fn no_default_is_made_up_for_other_resources() {
    assert!(notes(600, "aws_instance", "").is_empty());
}
