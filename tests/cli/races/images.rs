//! `missing-order`: nothing is made by installing what the image has.

use super::{assert_each, findings, pair};
use crate::support::Project;

const INSTALL: &str = "sudo apt-get install -y jq";

fn is_race(project: &Project) -> bool {
    !findings(project, "missing-order").is_empty()
}

fn container(image: &str) -> String {
    format!(
        "resource \"docker_container\" \"c\" {{\nimage = {image}\nenv = [coder_agent.main.token]\n}}\n"
    )
}

#[test]
fn known_images_have_their_programs() {
    let cases = [
        ("codercom/enterprise-base:ubuntu", false),
        ("docker.io/codercom/example-node@sha256:00", false),
        ("mirror.example.com:5000/codercom/enterprise-minimal", false),
        ("mcr.microsoft.com/devcontainers/base:ubuntu", false),
        ("ubuntu:24.04", true),
        ("acme/enterprise-base", true),
    ];
    assert_each(&cases, |(image, races)| {
        is_race(&pair(INSTALL, "jq . x", &container(&format!("\"{image}\"")))) == *races
    });
}

#[test]
fn only_the_container_that_runs_the_agent_counts() {
    let pod = |first: &str, second: &str| {
        let pod = format!(
            "resource \"kubernetes_pod\" \"p\" {{\nspec {{\ncontainer {{\nimage = \"{first}\"\n}}\n\
             container {{\nimage = \"{second}\"\ncommand = [coder_agent.main.init_script]\n}}\n}}\n}}\n"
        );
        is_race(&pair(INSTALL, "jq . x", &pod))
    };
    assert!(pod("codercom/enterprise-base", "ubuntu"));
    assert!(!pod("ubuntu", "codercom/enterprise-base"));
}

#[test]
fn a_dockerfile_that_the_template_builds_is_read() {
    let image =
        "resource \"docker_image\" \"i\" {\nname = \"i\"\nbuild {\ncontext = \"./build\"\n}\n}\n";
    let cases = [
        ("FROM ubuntu\r\nRUN apt-get install -y \\\r\n  # for JSON\r\n  jq\r\n", false),
        ("ARG BASE=codercom/enterprise-base\nFROM ${BASE}\n", false),
        ("FROM ubuntu AS a\nRUN --mount=type=cache,target=/x apk add jq\nFROM a\n", false),
        ("FROM ubuntu\nCOPY --from=tools /jq /usr/local/bin/\n", false),
        ("FROM ubuntu\nRUN <<EOF\nset -e\napt-get install -y jq\nEOF\n", false),
        ("FROM ubuntu AS builder\nRUN apt-get install -y jq\nFROM ubuntu\n", true),
        ("FROM ubuntu\nRUN echo apt-get install jq\n", true),
    ];
    assert_each(&cases, |(dockerfile, races)| {
        let project = pair(INSTALL, "jq . x", &(container("docker_image.i.name") + image));
        is_race(&project.file("build/Dockerfile", dockerfile)) == *races
    });
}

#[test]
fn a_lock_is_not_taken_for_a_program_that_the_image_has() {
    let contends = |image: &str| {
        let project =
            pair(INSTALL, "command -v git || sudo apt-get install -y git", &container(image));
        !findings(&project, "lock-contention").is_empty()
    };
    assert!(contends("\"ubuntu\"") && !contends("\"codercom/enterprise-base\""));
}
