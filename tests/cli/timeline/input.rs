//! What is taken as a record, and what is not.

use super::*;

#[test]
fn what_is_no_record_of_a_start_is_refused_with_its_cause() {
    let one = |row: Value| record([row]).to_string().into_bytes();
    let inputs: [(Vec<u8>, &str); 14] = [
        (
            br#"{"message": "You are signed out.", "detail": "No key."}"#.into(),
            "an error from Coder: You are signed out. No key.",
        ),
        (br#"{"agent_script_timings": []}"#.into(), "no start script"),
        (br#"{"agent_script_timings": null}"#.into(), "no start script"),
        (one(with(ok("a", 0, 1), "stage", "stop")), "stopped the workspace"),
        (br#"{"version": 1}"#.into(), "no `agent_script_timings`"),
        (b"[]".into(), "no `agent_script_timings`"),
        (b" \n".into(), "it is empty"),
        (b"<!doctype html>".into(), "HTML"),
        (b"\xff\xfe{\0".into(), "UTF-16"),
        (AGENT.into(), "not Coder's timings as JSON"),
        (br#""hunter2""#.into(), "unexpected value at line 1"),
        (one(json!({"stage": "start"})), "missing field `display_name`"),
        (one(ok("a", 5, 4)), "\"a\" ends before it starts"),
        (one(with(ok("a", 0, 1), "ended_at", "noon")), "`ended_at` of \"a\" is not a time"),
    ];

    let project = Project::with(template("a"));
    for (input, message) in inputs {
        let output = run(&project, input, &[]);
        assert_eq!((output.status, &*output.stdout), (2, ""), "{message}");
        assert_has(&output.stderr, message);
        assert!(!output.stderr.contains("hunter2"));
    }
    assert_has(&project.run(&["timeline", "absent.json"]).stderr, "cannot use absent.json");
}

#[test]
fn a_saved_file_with_other_fields_and_time_zones_is_read() {
    let row = with(ok("a", 0, 0), "started_at", "2026-03-01T09:59:58.25+01:00");
    let row = with(with(row, "ended_at", "2026-03-01T09:00:00.750000123Z"), "colour", "red");
    let saved = format!("\u{feff}{:#}", json!({"agent_script_timings": [row], "more": {}}));

    let project = Project::with(template("a")).file("t.json", saved.replace('\n', "\r\n"));
    assert_eq!(
        project.run(&["timeline", "t.json", "--format", "json"]).json()["agents"][0]["ready"],
        2.5
    );
}

#[test]
fn the_longest_and_the_shortest_times_are_drawn() {
    let project = Project::with(template("a b*") + &waits("b", "a"));
    let ages = |name| {
        with(
            with(ok(name, 0, 0), "started_at", "0001-01-01T00:00:00Z"),
            "ended_at",
            "9999-12-31T23:59:59Z",
        )
    };

    for rows in [[ages("a"), ages("b")], [ok("a", 0, 0), ok("b", 0, 0)]] {
        let rows = record(rows);
        assert_has(&timeline(&project, &rows, &[]).stdout, "* b");
        assert_has(&timeline(&project, &rows, &["--format", "svg"]).stdout, "class=\"critical\"");
    }
}

#[test]
fn thousands_of_failures_above_thousands_of_skips_stay_small() {
    let many = |name: &str| {
        script(name, &format!("count = 1500\ndisplay_name = \"{name}${{count.index}}\""))
    };
    let project = Project::with(
        template("hub") + &many("a") + &many("b") + &waits("hub", "a") + &waits("b", "hub"),
    );
    let rows = (0..1500).flat_map(|index| {
        [
            row(&format!("a{index}"), 0, 1, "exit_failure"),
            row(&format!("b{index}"), 1, 1, "skipped"),
        ]
    });

    let found = agent(&project, &record(rows.chain([row("hub", 1, 1, "skipped")])));
    assert_eq!(run_of(&found, "b[1499]")["skipped_by"].as_array().unwrap().len(), 20);
}

#[test]
fn a_key_that_would_make_gigabytes_of_output_is_refused() {
    let key = format!("for_each = toset([\"{}\"])", "k".repeat(100_000));
    let project = Project::with(AGENT.to_owned() + &named("a", &key));

    let output = run(&project, record((0..2_000).map(|_| ok("a", 0, 1))).to_string(), &[]);
    assert_eq!((output.status, &*output.stdout), (2, ""));
    assert_has(&output.stderr, "shorten the keys");
}
