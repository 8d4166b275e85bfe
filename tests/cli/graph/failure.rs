//! `graph --fail`, and the addresses that it and `why` take.

use super::*;

/// Each script that does not simply run, as `name outcome`.
fn outcomes(project: &Project, failing: &str) -> Vec<String> {
    let graph = graph_json(project, &["--fail", failing]);
    let rows = column(&graph, "outcomes", "address")
        .into_iter()
        .zip(column(&graph, "outcomes", "outcome"));
    rows.filter(|(_, outcome)| *outcome != "runs")
        .map(|(address, outcome)| format!("{} {outcome}", address.replace("coder_script.", "")))
        .collect()
}

#[test]
fn each_script_has_one_line() {
    let output = example(&["graph", "examples/ordered", "--fail", "module.git.coder_script.clone"]);
    assert_eq!((output.status, &*output.stderr), (0, ""));
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn success_skips_transitively_and_completion_stops_that() {
    let rules = [
        waits("b", "a", ""),
        waits("c", "b", ""),
        waits("d", "c", COMPLETION),
        waits("e", "d", ""),
    ];
    let project = Project::with(
        scripts(&["a", "b", "c", "d", "e", "f"]) + &rules.concat() + &waits("f", "d b", ""),
    );
    assert_eq!(outcomes(&project, "a"), ["a fails", "b skipped", "c skipped", "f skipped"]);
    assert_eq!(outcomes(&project, "c"), ["c fails"]);
}

#[test]
fn a_unit_is_completed_by_a_trap_but_not_by_a_skipped_script() {
    let units = [
        unit("db", "", true),
        unit("app", "db", true),
        unit("bare", "", false),
        unit("web", "bare", true),
    ];
    let project = Project::with(
        scripts(&["a", "z"]) + &units.concat() + &waits("db", "a", "") + &waits("z", "app", ""),
    );
    assert_eq!(outcomes(&project, "db"), ["db fails"]);
    assert_eq!(
        outcomes(&project, "a"),
        ["a fails", "app stalls", "db skipped", "z may-be-skipped"]
    );
    assert_eq!(outcomes(&project, "bare"), ["bare fails", "web may-stall"]);
}

#[test]
fn what_is_not_known_gives_no_sure_outcome() {
    let rules = [
        waits("module.corp", "a", ""),
        waits("b", "module.corp", ""),
        waits("c", "a", "requires = var.unset"),
    ];
    let project =
        Project::with(scripts(&["a", "b", "c", "d"]) + OPAQUE + UNKNOWN + &rules.concat());
    assert_eq!(
        outcomes(&project, "a"),
        ["a fails", "b may-be-skipped", "c may-be-skipped", "module.corp skipped"]
    );
    assert_eq!(outcomes(&project, "module.corp"), ["b skipped", "module.corp fails"]);
    assert_has(
        &project.run(&["graph", "--fail", "d"]).stderr,
        "could change the outcomes: module.corp is opaque",
    );
}

#[test]
fn a_script_in_a_cycle_is_not_skipped_by_its_own_failure() {
    let project = Project::with(scripts(&["a", "b"]) + &waits("a", "b", "") + &waits("b", "a", ""));
    assert_eq!(outcomes(&project, "a"), ["a fails", "b skipped"]);
}

fn named() -> Project {
    let keyed = script("clone", r#"for_each = toset(["api", "a.b]", "q\"x"])"#);
    let counted = script("step", "count = 2") + &script("off", "count = 0");
    Project::with(
        scripts(&["run"]) + &keyed + &counted + &call("git", "count = 1") + &call("ide", ""),
    )
    .file("git/main.tf", module(&["run", "setup", "fetch"]))
    .file("ide/main.tf", module(&["setup"]))
}

#[test]
fn an_address_may_be_typed_in_many_ways() {
    let project = named();
    for (typed, failing) in [
        ("coder_script.run", "run"),
        ("run", "run"),
        ("coder_script.step", "step[0] step[1]"),
        ("step[1]", "step[1]"),
        (r#"coder_script.clone["api"]"#, r#"clone["api"]"#),
        ("coder_script.clone[api]", r#"clone["api"]"#),
        (r#"clone["a.b]"]"#, r#"clone["a.b]"]"#),
        (r#"clone["q\"x"]"#, r#"clone["q\"x"]"#),
        ("module.ide", "module.ide.setup"),
        ("module.git[0]", "module.git[0].fetch module.git[0].run module.git[0].setup"),
        ("module.git.coder_script.run", "module.git[0].run"),
        ("git.setup", "module.git[0].setup"),
        ("coder_script.fetch", "module.git[0].fetch"),
    ] {
        assert_eq!(outcomes(&project, typed).join(" ").replace(" fails", ""), failing, "{typed}");
    }
}

#[test]
fn an_address_that_names_nothing_gets_the_nearest_name() {
    let project = named();
    for (typed, message) in [
        ("coder_script.clnoe", "did you mean `coder_script.clone`?"),
        ("module.gti", "did you mean `module.git`?"),
        ("coder_script.ide", "did you mean `module.ide`?"),
        ("module.ide.coder_script.setpu", "did you mean `module.ide.coder_script.setup`?"),
        ("step[2]", "only coder_script.step[0] and coder_script.step[1]"),
        ("off", "coder_script.off has no script in this start"),
        ("setup", "module.git.coder_script.setup and module.ide.coder_script.setup"),
        ("zzzzzz", "it has "),
        ("", "names no script"),
        ("step[\"é", "names no script"),
    ] {
        for output in
            [project.run(&["graph", "--fail", typed]), project.run(&["why", "run", typed])]
        {
            assert_eq!((output.status, &*output.stdout), (2, ""), "{typed}");
            assert_has(&output.stderr, message);
        }
    }
}

#[test]
fn a_display_name_serves_where_it_fits_one_script() {
    let shown = |name, display: &str| script(name, &format!("display_name = \"{display}\""));
    let project = Project::with(
        [
            AGENT,
            &shown("a", "Clone it"),
            &shown("b", "a"),
            &shown("c", "Twin"),
            &shown("d", "Twin"),
        ]
        .concat(),
    );
    for typed in ["Clone it", "clone IT", "a"] {
        assert_eq!(outcomes(&project, typed), ["a fails"], "{typed}");
    }
    assert_has(&project.run(&["why", "Twin"]).stderr, "several: coder_script.c and coder_script.d");
    assert_has(&project.run(&["why", "Clone ti"]).stderr, "did you mean `Clone it`?");
}
