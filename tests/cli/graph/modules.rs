//! How much of a module text and pictures show.

use super::*;

/// `module.b` waits for `module.a`, and in each `z` waits for `y`, which waits for `x`.
fn two_modules(source: &str) -> Project {
    let calls = (call("a", "") + &call("b", "")).replace("./a", source).replace("./b", source);
    Project::with(AGENT.to_owned() + &calls + &waits("module.b", "module.a", ""))
        .file("m/main.tf", module(&["x", "y", "z"]) + &waits("y", "x", "") + &waits("z", "y", ""))
}

fn downloaded() -> Project {
    let project = two_modules("git::https://example.com/m.git");
    project.file(".orderlint.toml", "[module-paths]\n\"git::https://example.com/m.git\" = \"m\"\n")
}

fn graph(project: &Project, arguments: &str) -> String {
    project.run(&Vec::from_iter(["graph"].into_iter().chain(arguments.split_whitespace()))).stdout
}

#[test]
fn a_downloaded_module_is_one_box_unless_the_inside_is_asked_for() {
    let project = downloaded();
    insta::assert_snapshot!(graph(&project, ""));
    assert_eq!(graph(&project, "--format svg").matches("data-box=").count(), 2);
    assert_eq!(graph(&project, "--format dot").matches("->").count(), 1);

    assert_eq!(graph(&project, "--inside").matches("waits for").count(), 13);
    assert_eq!(graph(&project, "--inside --format svg").matches("data-box=").count(), 6);
    assert_eq!(column(&graph_json(&project, &[]), "dependencies", "run").len(), 13);
}

#[test]
fn a_module_opens_where_a_failure_strikes_part_of_it() {
    insta::assert_snapshot!(graph(&downloaded(), "--fail a.y"));
}

#[test]
fn a_rule_between_local_modules_is_one_arrow_between_their_outlines() {
    let project = two_modules("./m");
    assert_eq!(graph(&project, "").matches("waits for module.a (success)").count(), 3);
    assert_has(&graph(&project, "--format dot"), "ltail=cluster_0_1, lhead=cluster_0_2");

    let mermaid = graph(&project, "--format mermaid");
    assert_has(&mermaid, "g0_1 --> g0_2");
    assert_eq!(mermaid.matches("-->").count(), 5);
    assert_eq!(graph(&project, "--format svg").matches("<title>success</title>").count(), 5);
}

#[test]
fn a_lone_module_is_called_by_its_name() {
    let project =
        Project::empty().file("git-clone/main.tf", module(&["x", "y"]) + &waits("y", "x", ""));
    for format in ["text", "dot", "mermaid", "svg"] {
        let output = graph(&project, &format!("git-clone --format {format}"));
        assert_has(&output, "Scripts of git-clone, at start");
        assert!(!output.contains("unknown runtime"));
    }
}
