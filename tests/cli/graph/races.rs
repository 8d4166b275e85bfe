//! `graph --advice`, and the evidence that `why` gives for a race.

use super::*;

fn racing() -> Project {
    let clone = script("clone", "script = \"git clone https://example.com/shop.git ~/shop\"");
    let build = script("build", "script = \"cd ~/shop && make\"");
    Project::with(scripts(&["other"]) + &clone + &build)
}

#[test]
fn a_suspected_wait_is_a_field_of_its_own_and_no_dependency() {
    let project = racing();
    assert_eq!(project.run(&["graph", "--format", "json"]).json().get("suspected_waits"), None);

    let graph = project.run(&["graph", "--advice", "--format", "json"]).json();
    assert_eq!(graph["dependencies"], json!([]));

    let [wait] = &graph["suspected_waits"].as_array().unwrap()[..] else { panic!("{graph}") };
    assert_eq!(
        (text(&wait["run"]), text(&wait["after"])),
        ("coder_script.build", "coder_script.clone")
    );
    assert_eq!((&wait["needs"]["line"], &wait["makes"]["line"]), (&json!(14), &json!(9)));
}

#[test]
fn advice_adds_what_each_script_makes_and_needs() {
    let project = racing();
    assert_eq!(graph_json(&project, &[])["scripts"][0].get("needs"), None);

    let scripts = &graph_json(&project, &["--advice"])["scripts"];
    let made =
        json!({"kind": "path", "name": "~/shop", "how": "clones", "file": "main.tf", "line": 9});
    assert!(column(&scripts[0], "needs", "name").contains(&"~/shop"));
    assert_eq!(scripts[1]["makes"][0], made);
    assert_eq!((&scripts[2]["makes"], &scripts[2]["needs"]), (&json!([]), &json!([])));
}

#[test]
fn one_side_has_its_races_as_fields() {
    let races = &racing().run(&["why", "build", "--format", "json"]).json()["answers"][0];
    assert_eq!(column(races, "races", "after"), ["coder_script.clone"]);
}

#[test]
fn every_format_sets_a_suspected_wait_apart() {
    let project = racing();
    let marks = [
        ("text", "should wait for coder_script.clone (race: `~/shop`)"),
        ("dot", "arrowhead=empty, label=\"race: "),
        ("mermaid", "-.-o|\"race"),
        ("svg", "class=\"arrow suspected\""),
    ];

    for (format, mark) in marks {
        assert_has(&project.run(&["graph", "--advice", "--format", format]).stdout, mark);
        assert!(!project.run(&["graph", "--format", format]).stdout.contains(mark), "{format}");
    }
}

#[test]
fn a_pair_that_a_rule_orders_is_not_suspected() {
    let project = racing().file("order.tf", waits("build", "clone", ""));
    let graph = project.run(&["graph", "--advice", "--format", "json"]).json();
    assert_eq!(graph["suspected_waits"], json!([]));
}

#[test]
fn why_shows_both_lines_and_offers_the_rule_that_the_evidence_asks_for() {
    let project = racing();

    for [run, after] in [["build", "clone"], ["clone", "build"]] {
        let answer = project.run(&["why", run, after]).stdout;
        assert_has(&answer, "main.tf:14  coder_script.build");
        assert_has(&answer, "main.tf:9   coder_script.clone");
        assert_has(&answer, "run      = [\"coder_script.build\"]");
        assert_has(&answer, "requires = \"completion\"");
    }
    assert!(!project.run(&["why", "other", "clone"]).stdout.contains("main.tf:"));
}

#[test]
fn a_key_that_would_make_gigabytes_of_output_is_refused() {
    let key = format!("for_each = toset([\"{}\"])", "k".repeat(100_000));
    let main = AGENT.to_owned() + &script("one", &key) + &script("many", "count = 3000");

    let output = Project::with(main + &waits("many", "one", "")).run(&["graph"]);
    assert_eq!((output.status, &*output.stdout), (2, ""));
    assert_has(&output.stderr, "shorten the keys");
}
