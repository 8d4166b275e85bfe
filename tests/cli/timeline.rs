//! `timeline`.

#[cfg(unix)]
mod example;
mod input;
mod pictures;
#[cfg(unix)]
mod runner;

use chrono::DateTime;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{AGENT, Output, Project, command, finish, order, script, text};

const BLOCKS: &str = "start_blocks_login = true";

/// A start script whose display name is its label.
fn named(name: &str, extra: &str) -> String {
    script(name, &format!("display_name = \"{name}\"\n{extra}"))
}

/// The agent and a script for each name. A `*` after a name says that it blocks login.
fn template(names: &str) -> String {
    let one = |name: &str| {
        name.strip_suffix('*').map_or_else(|| named(name, ""), |name| named(name, BLOCKS))
    };
    AGENT.to_owned() + &String::from_iter(names.split(' ').map(one))
}

fn waits(run: &str, after: &str) -> String {
    let [run_list, after_list] = [run, after].map(|name| format!("[\"coder_script.{name}\"]"));
    order(&format!("{run}_{after}"), &run_list, &after_list)
}

fn row(name: &str, start: i64, end: i64, status: &str) -> Value {
    let time = |seconds| DateTime::from_timestamp(1_800_000_000 + seconds, 0).unwrap().to_rfc3339();
    json!({
        "display_name": name, "workspace_agent_name": "main", "stage": "start", "status": status,
        "started_at": time(start), "ended_at": time(end), "exit_code": i32::from(status == "exit_failure"),
    })
}

fn ok(name: &str, start: i64, end: i64) -> Value {
    row(name, start, end, "ok")
}

fn with(mut row: Value, field: &str, value: &str) -> Value {
    row[field] = value.into();
    row
}

fn record(rows: impl IntoIterator<Item = Value>) -> Value {
    json!({"agent_script_timings": Vec::from_iter(rows)})
}

fn run(project: &Project, input: impl AsRef<[u8]>, arguments: &[&str]) -> Output {
    let arguments = [&["timeline", "-"], arguments].concat();
    finish(command(&project.path(""), &arguments).env("COLUMNS", "80"), input.as_ref())
}

fn timeline(project: &Project, record: &Value, arguments: &[&str]) -> Output {
    let output = run(project, record.to_string(), arguments);
    assert_eq!(output.status, 0, "{}", output.stderr);
    output
}

fn document(project: &Project, record: &Value) -> Value {
    timeline(project, record, &["--format", "json"]).json()
}

fn agent(project: &Project, record: &Value) -> Value {
    document(project, record)["agents"][0].take()
}

fn run_of<'a>(agent: &'a Value, name: &str) -> &'a Value {
    let mut scripts = agent["scripts"].as_array().unwrap().iter();
    scripts.find(|script| script["address"] == format!("coder_script.{name}")).unwrap()
}

/// A list of addresses, as labels with spaces between them.
fn names(addresses: &Value) -> String {
    let addresses = Vec::from_iter(addresses.as_array().unwrap().iter().map(text));
    addresses.join(" ").replace("coder_script.", "")
}

fn race_sides(agent: &Value) -> Vec<String> {
    let races = agent["races"].as_array().unwrap().iter();
    races.map(|race| names(&json!([race["run"], race["after"]]))).collect()
}

/// Long sentences are wrapped, so all white space is alike.
#[track_caller]
fn assert_has(text: &str, part: &str) {
    let [words, sought] =
        [text, part].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    assert!(words.contains(&sought), "no {part:?} in:\n{text}");
}

#[test]
fn times_count_from_each_agents_first_start_script() {
    let gpu = "resource \"coder_agent\" \"gpu\" {\n  startup_script = \"true\"\n  startup_script_behavior = \"blocking\"\n}\n";
    let project = Project::with(template("a b") + gpu + &waits("b", "a"));
    let rows = [
        with(ok("Startup Script", 100, 107), "workspace_agent_name", "gpu"),
        ok("b", 30, 35),
        with(ok("a", 0, 900), "stage", "cron"),
        with(ok("Bye", 990, 999), "stage", "stop"),
        ok("a", 10, 30),
    ];
    let found = document(&project, &record(rows));
    let [gpu, main] = [0, 1].map(|index| &found["agents"][index]);

    assert_eq!(
        (&gpu["name"], &gpu["login"], &gpu["ready"]),
        (&json!("gpu"), &json!(7.0), &json!(7.0))
    );
    assert_eq!(names(&gpu["critical_path"]), "coder_agent.gpu.startup_script");
    assert_eq!((&main["login"], &main["ready"]), (&json!(0.0), &json!(25.0)));
    assert_eq!(main["predicted"], json!({"login": 0.0, "ready": 25.0}));
    assert_eq!(names(&main["critical_path"]), "a b");
    assert_eq!((&found["unmatched"], &found["unreported"]), (&json!([]), &json!([])));
}

#[test]
fn the_critical_path_is_of_that_start_and_the_prediction_of_todays_rules() {
    let rows = record([ok("a", 0, 10), ok("b", 0, 20), ok("c", 10, 15), ok("late", 0, 90)]);
    let scripts = template("a b c* late");

    let added = Project::with(scripts.clone() + &waits("c", "a") + &waits("c", "b"));
    let found = agent(&added, &rows);
    assert_eq!((names(&found["critical_path"]), &found["login"]), ("a c".into(), &json!(15.0)));
    assert_eq!(found["predicted"], json!({"login": 25.0, "ready": 90.0}));
    assert_has(
        &timeline(&added, &rows, &[]).stdout,
        "10.0 s sooner without this wait:\n    main.tf:32  coder_script.c waits for coder_script.b",
    );

    let removed = Project::with(scripts);
    assert_eq!(agent(&removed, &rows)["predicted"]["login"], 5.0);
    assert_has(
        &timeline(&removed, &rows, &[]).stdout,
        "after a pause of 10.0 s that no wait here explains",
    );
}

#[test]
fn a_skip_is_traced_to_the_failures_at_its_root() {
    let tolerant =
        order("o", "[\"coder_script.e\"]", "[\"coder_script.c\"]\nrequires = \"completion\"");
    let rules = [waits("d", "a"), waits("d", "b"), waits("e", "d"), tolerant].concat();
    let project = Project::with(template("a b c d e* f") + &rules);
    let rows = record([
        row("a", 0, 5, "timed_out"),
        row("b", 0, 11, "pipes_left_open"),
        row("c", 0, 1, "exit_failure"),
        row("d", 5, 5, "skipped"),
        row("e", 5, 5, "skipped"),
        row("f", 0, 2, "evicted"),
    ]);

    let found = agent(&project, &rows);
    assert_eq!(names(&run_of(&found, "e")["skipped_by"]), "a b");
    assert_eq!(names(&found["critical_path"]), "a d e");
    assert_eq!(run_of(&found, "f")["status"], "evicted");
    insta::assert_snapshot!(timeline(&project, &rows, &[]).stdout);
}

#[test]
fn a_shared_display_name_is_not_guessed() {
    let project = Project::with(template("z*") + &named("twin", "count = 2") + &waits("z", "twin"));
    let rows = record([ok("twin", 0, 4), ok("twin", 0, 9), ok("z", 9, 10), ok("Stranger", 0, 30)]);

    let found = document(&project, &rows);
    assert_eq!(found["unmatched"], json!(["twin", "twin", "Stranger"]));
    let agent = &found["agents"][0];
    assert_eq!(agent["scripts"].as_array().unwrap().len(), 1);
    assert_eq!(names(&agent["unmatched_rows"][0]["candidates"]), "twin[0] twin[1]");
    assert_eq!(agent["predicted"], json!({"login": 10.0, "ready": 30.0}));

    let text = timeline(&project, &rows, &[]).stdout;
    assert_has(&text, "\"twin\" has 2 rows, and fits several scripts");
    assert_has(&text, "\"Stranger\" is the display name of no start script");
}

#[test]
fn a_script_without_a_row_leaves_the_login_open() {
    let project = Project::with(template("quick* server behind*") + &waits("behind", "server"));
    let output = timeline(&project, &record([ok("quick", 0, 3)]), &[]).stdout;

    assert_has(&output, "login after at least 3.0 s, ready after at least 3.0 s");
    assert_has(&output, "coder_script.server was still running");
    assert_has(&output, "coder_script.behind waits for coder_script.server (blocks login)");
    assert_has(&output, "too low, since the record has no full run of coder_script.behind and");
}

#[test]
fn the_flags_that_make_the_record_fit_are_found() {
    let optional = |index: usize| {
        format!(
            "data \"coder_parameter\" \"p{index}\" {{\n  name = \"p{index}\"\n  type = \"bool\"\n  default = false\n}}\n"
        ) + &named(
            &format!("s{index}"),
            &format!("count = data.coder_parameter.p{index}.value ? 1 : 0"),
        )
    };
    let project = Project::with(template("a") + &String::from_iter((0..12).map(optional)));
    let rows = record(["a", "s1", "s3", "s4", "s8", "s9"].map(|name| ok(name, 0, 1)));

    let found = document(&project, &rows);
    let flags = Vec::from_iter(found["better_flags"].as_array().unwrap().iter().map(text));
    assert_eq!(flags.len(), 10, "{flags:?}");
    assert_has(
        &timeline(&project, &rows, &[]).stdout,
        "better with --param p1=true --param p3=true",
    );

    let fitted = timeline(&project, &rows, &[&flags[..], &["--format", "json"]].concat()).json();
    assert_eq!((&fitted["unmatched"], &fitted["better_flags"]), (&json!([]), &json!([])));
}

#[test]
fn modules_and_dev_containers_are_matched() {
    let blocks = r#"
        module "clone" {
          source   = "registry.coder.com/coder/git-clone/coder"
          agent_id = coder_agent.main.id
          url      = "https://example.com/shop.git"
        }
        resource "coder_devcontainer" "box" {
          agent_id = coder_agent.main.id
        }
    "#;
    let inner = named("inner", "agent_id = coder_devcontainer.box.subagent_id");
    let rule = order("o", "[\"coder_script.a\"]", "[\"module.clone\"]");
    let project = Project::with(template("a*") + blocks + &inner + &rule);
    let rows = [
        ok("Git Clone", 0, 8),
        ok("a", 8, 9),
        with(ok("inner", 50, 52), "workspace_agent_name", "box"),
    ];

    let found = document(&project, &record(rows));
    assert_eq!(names(&found["agents"][0]["critical_path"]), "inner");
    assert_has(
        text(&found["agents"][1]["critical_path"][0]),
        "module.clone.coder_script.git_clone",
    );
    assert_eq!(found["agents"][1]["costliest_wait"]["after"], "module.clone");
}

#[test]
fn only_a_race_that_overlapped_is_shown() {
    let clone = named("clone", "script = \"git clone https://example.com/shop.git ~/shop\"");
    let project = Project::with(template("x") + &clone + &named("build", "script = \"cd ~/shop\""));
    let races = |build: Value| race_sides(&agent(&project, &record([ok("clone", 0, 10), build])));

    assert_eq!(races(ok("build", 9, 20)), ["build clone"]);
    assert_eq!(races(ok("build", 10, 20)), [""; 0]);
    assert_eq!(races(row("build", 1, 1, "skipped")), [""; 0]);
    assert_eq!(race_sides(&agent(&project, &record([ok("build", 0, 1)]))), ["build clone"]);
}

#[test]
fn waiting_inside_a_script_is_said_to_raise_the_prediction() {
    let text = |name, text: &str| named(name, &format!("script = \"{text}\""));
    let project = Project::with(
        AGENT.to_owned()
            + &text("db", "coder exp sync start db; touch /tmp/db; coder exp sync complete db")
            + &text("app", "coder exp sync want app db; coder exp sync start app")
            + &text("poller", "until [ -f /tmp/db ]; do sleep 1; done")
            + &waits("poller", "db"),
    );
    let rows = record([ok("db", 0, 10), ok("app", 0, 14), ok("poller", 0, 11)]);

    assert_eq!(names(&agent(&project, &rows)["critical_path"]), "db app");
    let output = timeline(&project, &rows, &[]).stdout;
    assert_has(&output, "too high, since a sync wait is part of the time of coder_script.app.");
    assert_has(&output, "too high, since polling is part of the time of coder_script.poller.");

    let project = project.file("more.tf", named("first", "") + &waits("db", "first"));
    let rows = record([ok("db", 0, 10), ok("app", 0, 14), ok("first", 0, 3)]);
    assert_has(&timeline(&project, &rows, &[]).stdout, "delays a sync unit of coder_script.app.");
}

#[test]
fn a_cycle_leaves_no_prediction() {
    let project = Project::with(template("a b") + &waits("a", "b") + &waits("b", "a"));
    let rows = record([ok("a", 0, 0), ok("b", 0, 0)]);
    assert_eq!(agent(&project, &rows)["predicted"], Value::Null);
    assert_has(&timeline(&project, &rows, &[]).stderr, "error[cycle]");
}

/// When the last of `goals` ends, or of all if there are none. Each script waits for earlier ones.
fn finish_time(durations: &[i64], pairs: &[(usize, usize)], goals: &[bool]) -> i64 {
    let mut ends = Vec::new();
    for (script, duration) in durations.iter().enumerate() {
        let awaited = pairs.iter().filter(|(run, _)| *run == script).map(|(_, after)| ends[*after]);
        ends.push(awaited.max().unwrap_or(0) + duration);
    }
    let counted = ends.iter().zip(goals).filter(|(_, is_goal)| **is_goal || !goals.contains(&true));
    counted.map(|(end, _)| *end).max().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_costliest_wait_is_the_best_of_removing_each(
        durations in prop::collection::vec(0..20_i64, 7),
        goals in prop::collection::vec(prop::bool::weighted(0.2), 7),
        pairs in prop::collection::btree_set((0..7_usize, 0..7_usize), 0..30),
    ) {
        let pairs = Vec::from_iter(pairs.into_iter().filter(|(run, after)| run > after));
        let mut main = AGENT.to_owned();
        main.extend((0..7).map(|index| named(&format!("s{index}"), if goals[index] { BLOCKS } else { "" })));
        main.extend(pairs.iter().map(|(run, after)| waits(&format!("s{run}"), &format!("s{after}"))));
        let rows = record((0..7).map(|index| ok(&format!("s{index}"), 0, durations[index])));
        let found = agent(&Project::with(main), &rows);

        let whole = finish_time(&durations, &pairs, &goals);
        let goal = if goals.contains(&true) { "login" } else { "ready" };
        prop_assert_eq!(&found["predicted"][goal], whole as f64);

        let saving = |pair: &(usize, usize)| {
            let others = Vec::from_iter(pairs.iter().copied().filter(|other| other != pair));
            (whole - finish_time(&durations, &others, &goals)) as f64
        };
        let wait = &found["costliest_wait"];
        let best = pairs.iter().map(saving).fold(0.0, f64::max);
        prop_assert_eq!(wait["saves"].as_f64().unwrap_or(0.0), best);
        if best > 0.0 {
            let [run, after] = ["run", "after"].map(|side| text(&wait[side])["coder_script.s".len()..].parse().unwrap());
            prop_assert_eq!(saving(&(run, after)), best);
        }
    }
}
