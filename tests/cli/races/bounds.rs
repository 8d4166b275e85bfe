//! Large templates and scripts are searched, or the report says that they were not.

use super::{findings, messages, rule, shell};
use crate::support::{AGENT, Project, script};

#[test]
fn five_thousand_scripts_are_searched_in_full() {
    let makers = shell("a", "touch /tmp/#{count.index}", "count = 2500");
    let needers = shell("b", "cat /tmp/#{count.index == 2499 ? 2499 : \"x\"}", "count = 2500");
    let project = Project::with(format!("{AGENT}{makers}{needers}"));

    let found = project.check(&["--advice"]).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    assert!(found[0]["message"].to_string().contains("coder_script.b[2499] needs `/tmp/2499`"));
}

#[test]
fn too_many_takers_of_a_lock_get_a_note() {
    let project = Project::with(AGENT.to_owned() + &shell("a", "apk add jq", "count = 5000"));

    assert_eq!(findings(&project, "lock-contention").len(), 1);
    assert!(messages(&project, "unchecked")[0].starts_with("only the first 200 scripts"));
}

#[test]
fn a_script_that_is_too_long_to_read_gets_a_note() {
    let long = script("b", "script = file(\"long.sh\")");
    let project = Project::with(format!("{AGENT}{}{long}", shell("a", "touch /tmp/x", "")))
        .file("long.sh", "cat /tmp/x\n".repeat(90_000));

    assert!(messages(&project, "unchecked")[0].contains("coder_script.b"));
}

#[test]
fn too_many_polls_get_a_note() {
    let poller = shell("a", "until [ -e /tmp/x ]; do sleep 1; done", "count = 101");
    let project =
        Project::with(format!("{AGENT}{poller}{}{}", script("b", ""), rule("b", "a", "")));

    assert!(messages(&project, "unchecked")[0].starts_with("only the first 100 scripts that poll"));
}
