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
fn an_image_that_was_made_for_the_template_has_git_for_its_modules() {
    let clone = "module \"m\" {\nsource = \"registry.coder.com/coder/git-clone/coder\"\nversion = \"1.2.3\"\n\
        agent_id = coder_agent.main.id\nurl = \"https://example.com/shop\"\n}\n";
    let races =
        |install: &str, host: &str| is_race(&pair(install, "true", &format!("{clone}{host}")));
    let (install, guarded) = ("apt-get install git", "command -v git || apt-get install git");

    assert!(races(install, "") && races(guarded, &container("\"ubuntu\"")));
    assert!(!races(guarded, "") && !races(install, &container("\"acme/workspace\"")));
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

fn built(a: &str, b: &str, dockerfile: &str) -> Project {
    let image =
        "resource \"docker_image\" \"i\" {\nname = \"i\"\nbuild {\ncontext = \"./build\"\n}\n}\n";
    pair(a, b, &(container("docker_image.i.name") + image)).file("build/Dockerfile", dockerfile)
}

#[test]
fn a_dockerfile_that_the_template_builds_is_read() {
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
        is_race(&built(INSTALL, "jq . x", dockerfile)) == *races
    });
}

#[test]
fn the_scripts_that_a_dockerfile_brings_are_followed() {
    let cases = [
        ("COPY tools/setup.sh /opt/run.sh", "/opt/run.sh", true),
        ("COPY --chmod=755 tools/setup.sh /opt/", "bash /opt/setup.sh", true),
        ("WORKDIR /home/coder\nCOPY tools .", ". ~/setup.sh", true),
        ("COPY tools/*.sh /usr/local/bin/", "setup.sh", true),
        ("COPY <<EOF /opt/run.sh\njq . x\nEOF", "/opt/run.sh", true),
        ("RUN cat > /opt/run <<'EOF'\n#!/bin/sh\njq '.' x\nEOF", "/opt/run", true),
        ("RUN cat <<EOF >/opt/run.sh && chmod +x /opt/run.sh\njq . x\nEOF", "/opt/run.sh", true),
        ("RUN echo '#!/bin/sh\\n\\\njq . x' > /usr/bin/run", "run", true),
        ("RUN echo '#!/bin/sh' >/opt/run && echo 'jq . x' >>/opt/run", "/opt/run", true),
        ("COPY tools /opt\nRUN echo '/opt/setup.sh; /opt/a.sh' >/opt/a.sh", "/opt/a.sh", true),
        ("RUN echo 'apk add \"$@\"' >/opt/get.sh", "/opt/get.sh jq; jq . x", false),
        ("RUN echo 'apk add \"$@\"' >/opt/get.sh", "/opt/get.sh yq; jq . x", true),
        ("COPY tools /opt", "cat /opt/setup.sh", false),
        ("COPY tools /opt", "/srv/setup.sh", false),
        ("COPY tools /opt", "echo true >/opt/setup.sh; /opt/setup.sh", false),
        ("COPY --from=other tools /opt", "/opt/setup.sh", false),
        ("COPY <<EOF /opt/run\n#!/usr/bin/python3\njq\nEOF", "/opt/run", false),
    ];
    let project = |instructions: &str, command: &str| {
        built(INSTALL, command, &format!("FROM ubuntu\n{instructions}\n"))
            .file("build/tools/setup.sh", "#!/bin/bash\njq . x\n")
    };
    assert_each(&cases, |(instructions, command, races)| {
        is_race(&project(instructions, command)) == *races
    });

    let text = project(cases[0].0, cases[0].1).run(&["--advice"]).stdout;
    assert!(text.contains("through the image's `/opt/run.sh`, this runs `jq`"), "{text}");
}

#[test]
fn a_function_may_say_whether_the_image_has_a_program() {
    let guarded = "has() { if command -v git; then return 0; else return 1; fi; }\n\
        if ! has; then sudo apt-get install -y git; fi";
    let contends =
        |image| !findings(&pair(INSTALL, guarded, &container(image)), "lock-contention").is_empty();
    assert!(contends("\"ubuntu\"") && !contends("\"codercom/enterprise-base\""));
}

#[test]
fn a_lock_is_not_taken_for_a_program_that_the_image_has() {
    let tests = [
        "! command -v git",
        "! command -v git || ! command -v curl",
        "! dpkg -s git",
        "[ ! -x /usr/bin/git ]",
        "[ -z \"$(which git)\" ]",
        "! git --version",
    ];
    let contends = |test: &str, image: &str| {
        let guarded = format!("if {test}; then sudo apt-get install -y git; fi");
        !findings(&pair(INSTALL, &guarded, &container(image)), "lock-contention").is_empty()
    };
    let base = "\"codercom/enterprise-base\"";
    assert_each(&tests, |test| contends(test, "\"ubuntu\"") && !contends(test, base));
    assert!(contends("! command -v git || ! command -v tmux", base));
}

#[test]
fn a_dockerfile_also_brings_folders_and_what_its_scripts_install() {
    let (make, activate) = ("python3 -m venv /opt/venv", ". /opt/venv/bin/activate");
    assert!(is_race(&built(make, activate, "FROM ubuntu\n")));
    assert!(!is_race(&built(make, activate, &format!("FROM ubuntu\nRUN {make}\n"))));

    let project =
        built(INSTALL, "jq . x", "FROM ubuntu\nCOPY setup.sh /tmp/\nRUN bash /tmp/setup.sh\n");
    assert!(!is_race(&project.file("build/setup.sh", INSTALL)));
}

#[test]
fn an_install_that_is_only_a_fallback_takes_no_lock_in_a_custom_image() {
    let contends = |image: &str| {
        let project = pair(INSTALL, "command -v rg || apt-get install ripgrep", &container(image));
        !findings(&project, "lock-contention").is_empty()
    };
    assert!(contends("\"ubuntu\"") && !contends("\"acme/workspace\""));
}

#[test]
fn a_loop_stops_at_the_first_program_that_it_finds() {
    let choice = "for one in npm pnpm; do if command -v $one; then PM=$one; break; fi; done
        case $PM in npm) npm ci;; pnpm) pnpm i;; esac";
    let races = |image: &str| {
        let project = pair("curl https://get.pnpm.io | sh", choice, &container(image));
        is_race(&project)
    };
    assert!(races("\"ubuntu\"") && !races("\"node\""));
}
