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

#[test]
fn one_script_gets_all_that_it_waits_for() {
    let answers = ["migrate", "Start the editor", "stop_database", "configure"].map(|run| {
        let output = example(&["why", run, "examples/ordered"]);
        assert_eq!((output.status, &*output.stderr), (0, ""));
        format!("$ why {run}\n{}", output.stdout)
    });
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn what_a_failure_does_to_one_script_agrees_with_fail() {
    let units = [unit("db", "", true), unit("bare", "", false), unit("app", "db bare", true)];
    let rules = [
        waits("db", "a", ""),
        waits("z", "app b", ""),
        waits("b", "c", COMPLETION),
        waits("z", "d", ""),
        waits("d", "e", ""),
    ];
    let project =
        Project::with(scripts(&["a", "b", "c", "d", "e", "z"]) + &units.concat() + &rules.concat());

    for (victim, count) in [("coder_script.z", 8), ("coder_script.app", 3)] {
        let found = project.run(&["why", victim, "--format", "json"]).json();
        let waits = found["answers"][0]["waits_for"].as_array().unwrap();
        assert_eq!(waits.len(), count);

        for wait in waits {
            let graph = graph_json(&project, &["--fail", text(&wait["after"])]);
            let mut outcomes = graph["outcomes"].as_array().unwrap().iter();
            let outcome = outcomes.find(|outcome| outcome["address"] == victim).unwrap();
            assert_eq!(wait["on_failure"], outcome["outcome"], "{wait}");
        }
    }
    let found = project.run(&["why", "z", "--format", "json"]).json();
    let skipping = ["app", "b", "d", "e"].map(|name| format!("coder_script.{name}"));
    assert_eq!(found["answers"][0]["skipped_by"], json!(skipping));
}

#[test]
fn a_second_word_is_a_folder_only_if_it_cannot_be_a_script() {
    let project =
        Project::with(scripts(&["a"]) + &call("git", "")).file("git/main.tf", module(&["x"]));
    assert_has(&why(&project, "a", "git"), "coder_script.a and module.git race");
    assert_has(&why(&project, "x", "./git"), "coder_script.x waits for no other script");

    let project = Project::empty().file("one/main.tf", scripts(&["a"])).file("two/main.tf", AGENT);
    assert_has(&why(&project, "a", "one"), "coder_script.a waits for no other script");
}

#[test]
fn json_has_the_chain_or_the_rule() {
    let ask =
        |run, after| example(&["why", run, after, "examples/ordered", "--format", "json"]).json();

    let ordered = &ask("editor", "clone")["answers"][0];
    assert_eq!(
        column(&ordered["ordered"]["examples"][0], "chain", "requires"),
        ["completion", "success"]
    );
    assert_eq!((&ordered["unordered"]["count"], &ordered["rule"]), (&json!(0), &Value::Null));

    let racing = &ask("editor", "migrate")["answers"][0];
    assert_eq!(racing["rule"]["after"], json!(["coder_script.migrate"]));
    assert_eq!(ask("backup", "install")["answers"], json!([]));
}
