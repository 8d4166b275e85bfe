//! `examples/slow`: really run, and as `docs/timeline.md` tells of it.

use std::fs;

use super::runner::{self, HURRY};
use super::*;
use crate::support::repository_root;

const TEMPLATE: &str = "examples/slow/main.tf";
const RECORD: &str = "examples/slow/timings.json";

fn read(name: &str) -> String {
    fs::read_to_string(repository_root().join(name)).unwrap().replace('\r', "")
}

/// The scripts of the template but the agent's own, by `start` and `end` of what `times` picks.
fn in_order(agent: &Value, times: impl Fn(&Value) -> &Value) -> Vec<(&str, f64, f64)> {
    let scripts = agent["scripts"].as_array().unwrap().iter();
    let mut order = Vec::from_iter(scripts.filter_map(|script| {
        let [start, end] = ["start", "end"].map(|field| times(script)[field].as_f64().unwrap());
        Some((text(&script["address"]).strip_prefix("coder_script.")?, start, end))
    }));
    order.sort_by(|one, other| (one.1, one.2).partial_cmp(&(other.1, other.2)).unwrap());
    order
}

#[test]
fn a_prediction_has_the_order_of_a_second_run() {
    let template = read(TEMPLATE);
    let first = runner::start(&template, HURRY);

    let before = agent(&Project::with(&template), &first);
    assert_eq!(names(&before["critical_path"]), "clone packages editor");
    assert_eq!(race_sides(&before), ["docs clone"]);
    assert!(before["predicted"]["login"].as_f64() <= before["login"].as_f64());

    // These leave one order, so that no script's speed can change it.
    let edited = template + &waits("docs", "packages") + &waits("editor", "preview");
    let project = Project::with(&edited);
    let predicted = agent(&project, &first);
    let second = agent(&project, &runner::start(&edited, HURRY));

    for order in
        [in_order(&predicted, |script| &script["predicted"]), in_order(&second, |script| script)]
    {
        let names = Vec::from_iter(order.iter().map(|(name, ..)| *name));
        assert_eq!(names, ["clone", "packages", "docs", "preview", "editor"]);
        assert!(order.windows(2).all(|pair| pair[0].2 <= pair[1].1), "{order:?}");
    }
    assert!(predicted["predicted"]["login"].as_f64() > before["predicted"]["login"].as_f64());
    assert_eq!(names(&predicted["critical_path"]), "clone packages editor");
    assert_eq!(names(&second["critical_path"]), "clone packages docs preview editor");
    assert_eq!(second["races"], json!([]));
}

#[test]
fn a_real_failure_is_named_at_the_root_of_its_skips() {
    let template = read(TEMPLATE).replace("touch ~/README.md", "exit 3");
    let agent = agent(&Project::with(&template), &runner::start(&template, HURRY));

    assert_eq!(run_of(&agent, "clone")["exit_code"], 3);
    for (script, cause) in [("packages", "clone"), ("editor", "clone"), ("preview", "docs")] {
        assert_eq!(run_of(&agent, script)["status"], "skipped");
        assert_eq!(names(&run_of(&agent, script)["skipped_by"]), cause);
    }
}

#[test]
#[ignore = "takes a minute, and rewrites the example's record"]
fn record_the_example() {
    let record = runner::start(&read(TEMPLATE), "");
    fs::write(repository_root().join(RECORD), format!("{record:#}\n")).unwrap();
}

/// A block of `sh` is a command, each line of a block of `text` is one that the last command
/// printed, and a `diff` is an edit of the template.
#[test]
fn the_page_goes_from_a_slow_start_to_a_faster_one() {
    let mut template = read(TEMPLATE);
    let mut printed = String::new();
    let mut logins = Vec::new();

    for block in read("docs/timeline.md").split("```").skip(1).step_by(2) {
        let project = Project::empty().file(TEMPLATE, &template).file(RECORD, read(RECORD));
        match block.split_once('\n').unwrap() {
            ("sh", line) if line.starts_with("curl ") => {}
            ("sh", line) => {
                let (line, file) = line.trim().split_once(" > ").unwrap_or((line, ""));
                let words =
                    Vec::from_iter(line.strip_prefix("orderlint ").unwrap().split_whitespace());
                let output = finish(command(&project.path(""), &words).env_remove("COLUMNS"), b"");
                assert_eq!((output.status, &*output.stderr), (0, ""));
                printed = output.stdout;

                let json = project.run(&["timeline", RECORD, "examples/slow", "--format", "json"]);
                logins
                    .push(json.json()["agents"][0]["predicted"]["login"].as_f64().unwrap().round());
                if !file.is_empty() {
                    let is_current = printed == read("docs/images/timeline.svg");
                    assert!(is_current, "run `{line} > docs/images/timeline.svg`");
                }
            }
            ("diff", lines) => {
                let [old, new] = ['+', '-'].map(|other| {
                    let kept = lines.lines().filter(|line| !line.starts_with(other));
                    String::from_iter(kept.map(|line| format!("{}\n", line.get(1..).unwrap_or(""))))
                });
                assert_has(&template, &old);
                template = template.replacen(&old, &new, 1);
            }
            (_, lines) => lines.lines().for_each(|line| assert_has(&printed, line)),
        }
    }

    assert_eq!(logins, [48.0, 48.0, 18.0]);
    let second = agent(&Project::with(&template), &runner::start(&template, HURRY));
    assert_eq!(names(&second["critical_path"]), "clone editor");
    assert_eq!(run_of(&second, "preview")["status"], "ok");
}
