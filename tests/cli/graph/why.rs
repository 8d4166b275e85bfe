//! `why`.

use super::*;

fn why(project: &Project, run: &str, after: &str) -> String {
    project.run(&["why", run, after]).stdout
}

/// Writes the rule that `why` offers into `folder`, and shows that it is valid there and ends the
/// race.
#[track_caller]
fn follow(project: Project, run: &str, after: &str, folder: &str) -> String {
    let answer = why(&project, run, after);
    let rule = &answer[answer.find("  rule {").expect(&answer)..answer.find("\n  }").unwrap() + 4];
    let project = project.file(
        &format!("{folder}/new.tf"),
        format!("data \"coder_script_order\" \"new\" {{\n{rule}\n}}\n"),
    );
    assert_eq!(project.check(&[]).codes(), [""; 0], "{answer}");
    let ordered = why(&project, run, after);
    assert!(ordered.contains(" waits for ") && !ordered.contains("race"), "{ordered}");
    answer
}

#[test]
fn each_kind_of_answer_reads_well() {
    let questions = [
        ["coder_script.editor", "module.git.coder_script.clone"],
        ["coder_script.migrate", "coder_script.database"],
        ["module.git", "coder_script.install"],
        ["coder_script.backup", "coder_script.install"],
        ["coder_script.editor", "coder_script.migrate"],
        ["coder_script.database", "module.git.coder_script.clone"],
    ];
    let answers = questions.map(|[run, after]| {
        let output = example(&["why", run, after, "examples/ordered"]);
        assert_eq!((output.status, &*output.stderr), (0, ""));
        format!("$ why {run} {after}\n{}", output.stdout)
    });
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn the_offered_rule_is_valid_where_it_must_be_written() {
    let project = || {
        let keyed =
            script("clone", r#"for_each = toset(["a\"b", "$${c}"])"#) + &script("one", "count = 1");
        Project::with(
            scripts(&["a"])
                + &script("bye", STOP)
                + &keyed
                + &call("git", "count = 2")
                + &call("ide", ""),
        )
        .file(
            "git/main.tf",
            module(&["x", "y"]) + &script("push", "agent_id = var.agent_id\nrun_on_stop = true"),
        )
        .file("ide/main.tf", module(&["x"]))
    };
    follow(project(), r#"clone["a\"b"]"#, r#"clone["$${c}"]"#, ".");
    assert_has(&follow(project(), "a", "one[0]", "."), "after = [\"coder_script.one\"]");
    assert_has(&follow(project(), "module.ide", "module.git", "."), "phase = \"start\"");
    assert_has(&follow(project(), "bye", "module.git", "."), "phase = \"stop\"");
    assert_has(
        &follow(project(), "git[0].x", "git[0].y", "git"),
        "in git, the source of module.git[0]",
    );
    assert_has(&why(&project(), "git.x", "git.y"), "It holds within each instance of the module.");
    assert_has(
        &follow(project(), "a", "git[1].y", "."),
        "It also orders module.git[0].coder_script.x",
    );
}

#[test]
fn the_offered_rule_does_not_conflict_with_one_that_orders_part() {
    let project = Project::with(
        scripts(&["a"]) + &script("b", "count = 2") + &waits("a", "b[0]", COMPLETION),
    );
    let answer = follow(project, "a", "b", ".");
    assert_has(&answer, "waits for coder_script.b at start, in 1 of 2 pairs");
    assert_has(&answer, "  coder_script.a and coder_script.b[1]\n");
}

#[test]
fn no_rule_is_offered_that_coder_would_refuse() {
    let project = Project::with(
        scripts(&["a"])
            + "resource \"coder_agent\" \"gpu\" {\n  startup_script = \"true\"\n}\n"
            + &script("far", "agent_id = coder_agent.gpu.id")
            + &script("both", "run_on_start = true\nrun_on_stop = true")
            + &script("u", "script = \"coder exp sync want u git\\ncoder exp sync start u\"")
            + &call("ide", "count = 2\nn = count.index + 1")
            + &call("git", ""),
    )
    .file(
        "ide/main.tf",
        module(&["x"])
            + "variable \"n\" {}\n"
            + &script("s", "agent_id = var.agent_id\ncount = var.n"),
    )
    .file(
        "git/main.tf",
        module(&["x"])
            + &script("y", "agent_id = var.agent_id\nscript = \"coder exp sync start git; coder exp sync complete git\""),
    );
    for (run, after, reason) in [
        ("a", "far", "on different runtimes"),
        ("a", "both", "does not run in exactly one phase"),
        ("far", "startup_script", "the agent's own"),
        ("ide[0]", "ide[1]", "both scripts belong to module.ide"),
        ("ide[1].s[1]", "ide[1].x", "module.ide[0], which has no coder_script.s[1]"),
        ("git.x", "u", "would close a cycle"),
    ] {
        let answer = why(&project, run, after);
        assert_has(&answer, reason);
        assert!(!answer.contains("rule {"), "{answer}");
    }
    assert_eq!(project.run(&["why", "a", "coder_script.a"]).status, 2);
}

#[test]
fn a_sure_chain_is_preferred_and_an_unsure_one_says_so() {
    let rules = [waits("a", "module.corp", ""), waits("module.corp", "z", "")].concat();
    let base = scripts(&["a", "b", "c", "z"]) + OPAQUE + &rules;
    let project = Project::with(&base);
    let answer = why(&project, "a", "z");
    assert_has(&answer, "coder_script.a may wait for coder_script.z");
    assert_has(&answer, "This could change the answer:\n  module.corp: opaque module");
    assert_has(&why(&project, "a", "b"), "As far as can be seen");
    assert!(!why(&project, "b", "c").contains("could change"));

    let project =
        Project::with(base + &waits("a", "b", "") + &waits("b", "c", "") + &waits("c", "z", ""));
    let answer = why(&project, "a", "z");
    assert!(answer.starts_with("coder_script.a waits for") && !answer.contains("corp"), "{answer}");
}

#[test]
fn a_sync_call_that_cannot_be_followed_casts_doubt_on_a_race() {
    for wanted in ["${var.unset}", "nobody"] {
        let project = Project::with(scripts(&["b"]) + UNKNOWN + &unit("a", wanted, true));
        assert_has(&why(&project, "a", "b"), "coder_script.a may wait for more");
    }
}

#[test]
fn a_cycle_is_shown_both_ways() {
    let output = example(&["why", "install", "build", "examples/broken"]);
    assert_eq!(output.status, 1);
    assert_has(&output.stdout, "coder_script.install waits for coder_script.build at start:");
    assert_has(
        &output.stdout,
        "in a cycle, since coder_script.build waits for coder_script.install",
    );
}
