//! `compare`.

mod doubts;
mod formats;
mod renames;
pub mod revisions;
mod templates;

use serde_json::{Value, json};

use crate::support::{AGENT, Output, Project, order, script, scripts, text};

const COMPLETION: &str = "requires = \"completion\"";
const DOCKER: &str = "data \"coder_parameter\" \"docker\" {\nname = \"docker\"\ntype = \"bool\"\ndefault = true\n}\n";

/// A rule between two scripts, by their names. `more` are further arguments.
fn waits(run: &str, after: &str, more: &str) -> String {
    let list = |name: &str| {
        let prefix = if name.starts_with("module.") { "" } else { "coder_script." };
        format!("[\"{prefix}{name}\"]")
    };
    let name = format!("{run}_{after}").replace('.', "_");
    order(&name, &list(run), &format!("{}\n{more}", list(after)))
}

/// The scripts `a` to `d`, and a rule for each pair such as `"b a"`.
fn template(pairs: &[&str]) -> String {
    let pairs = pairs.iter().map(|pair| pair.split_once(' ').unwrap());
    pairs.fold(scripts(&["a", "b", "c", "d"]), |text, (run, after)| text + &waits(run, after, ""))
}

fn both(old: &str, new: &str) -> Project {
    Project::empty().file("old/main.tf", old).file("new/main.tf", new)
}

fn compare(project: &Project) -> Output {
    project.run(&["compare", "old", "new", "--format", "json"])
}

/// Each change as its kind and the names of its scripts.
fn changes(output: &Output) -> Vec<String> {
    let spell = |change: &Value| {
        let parts = ["kind", "run", "after", "address"].map(|field| text(&change[field]));
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(" ").replace("coder_script.", "")
    };
    output.json()["changes"].as_array().unwrap().iter().map(spell).collect()
}

fn gaps(output: &Output) -> Vec<String> {
    let gaps = output.json()["gaps"].as_array().unwrap().clone();
    gaps.iter().map(|gap| text(&gap["message"]).to_owned()).collect()
}

/// The changes from one text to another, which must be compared in full.
#[track_caller]
fn between(old: &str, new: &str) -> Vec<String> {
    let output = compare(&both(old, new));
    assert_eq!((output.status, gaps(&output)), (0, vec![]), "{}", output.stderr);
    changes(&output)
}

#[test]
fn a_wait_that_others_still_imply_is_no_change() {
    let (short, long) = (template(&["b a", "c b"]), template(&["b a", "c b", "c a"]));
    assert_eq!(between(&long, &short), [""; 0]);
    assert_eq!(between(&short, &long), [""; 0]);
}

#[test]
fn a_lost_wait_is_reported_without_those_that_follow_from_it() {
    let new = template(&["c b", "d c"]);
    assert_eq!(between(&template(&["b a", "c b", "d c"]), &new), ["wait-removed b a"]);
    assert_eq!(between(&template(&["b a", "c b", "d c", "d a"]), &new), ["wait-removed b a"]);
    assert_eq!(between(&new, &template(&["b a", "c b", "d c", "d a"])), ["wait-added b a"]);
}

#[test]
fn a_wait_moves_to_the_other_phase_with_its_scripts() {
    let old = scripts(&["a", "b"]) + &waits("b", "a", "");
    let new = old.replace("run_on_start", "run_on_stop");
    assert_eq!(between(&old, &new), ["script-changed a", "script-changed b"]);
}

#[test]
fn a_script_put_between_two_others_takes_no_wait_away() {
    let changes = between(&template(&["c a"]), &template(&["c b", "b a"]));
    assert_eq!(changes, ["wait-added b a", "wait-added c b"]);
}

#[test]
fn a_wait_that_is_lost_for_one_value_names_that_value() {
    let gated = template(&["b a"])
        .replace("\"b_a\" {", "\"b_a\" {\n  count = data.coder_parameter.docker.value ? 1 : 0");
    let output = compare(&both(&template(&["b a"]), &(gated + DOCKER)));

    assert_eq!(changes(&output), ["wait-removed b a"]);
    let when = &output.json()["changes"][0]["when"];
    assert_eq!(*when, json!({"parameters": {"docker": "false"}, "variables": {}}));
}

#[test]
fn values_that_only_one_side_reads_are_tried_together() {
    let gated = |name: &str, default: bool| {
        let parameter = DOCKER.replace("docker", name).replace("true", &default.to_string());
        let count = format!("\"b_a\" {{\n  count = data.coder_parameter.{name}.value ? 1 : 0");
        template(&["b a"]).replace("\"b_a\" {", &count) + &parameter
    };
    let output = compare(&both(&gated("old", false), &gated("new", true)));

    assert_eq!(changes(&output), ["wait-removed b a", "wait-added b a"]);
    let parameters = &output.json()["changes"][0]["when"]["parameters"];
    assert_eq!(*parameters, json!({"old": "true", "new": "false"}));
}

#[test]
fn many_checkboxes_that_each_switch_one_script_are_compared_in_full() {
    let mut old = template(&["b a"]);
    for name in (0..30).map(|number| format!("box{number}")) {
        old += &DOCKER.replace("docker", &name);
        old += &script(&name, &format!("count = data.coder_parameter.{name}.value ? 1 : 0"));
    }
    let new = old.replace("box7.value ? 1 : 0", "box7.value ? 1 : 1");

    assert_eq!(between(&old, &new), ["script-added box7[0]"]);
}

#[test]
fn many_checkboxes_whose_scripts_are_ordered_are_compared_in_full() {
    let mut boxes = template(&["b a"]);
    for name in (0..16).map(|number| format!("box{number}")) {
        boxes += &DOCKER.replace("docker", &name);
        boxes += &script(&name, &format!("count = data.coder_parameter.{name}.value ? 1 : 0"));
        boxes += &waits(&name, "b", "");
    }

    let direct = boxes.clone() + &waits("c", "a", "") + &waits("d", "a", "");
    let indirect = boxes + &waits("c", "box3", "") + &waits("d", "b", "");
    let output = compare(&both(&direct, &indirect));
    assert_eq!(changes(&output), ["wait-removed c a", "wait-added c box3[0]", "wait-added d b"]);
    assert_eq!(output.json()["changes"][0]["when"]["parameters"], json!({"box3": "false"}));
    assert_eq!(gaps(&output), [""; 0]);
}

#[test]
fn a_changed_timeout_or_login_block_is_reported() {
    let with = |extra: &str, behavior: &str| {
        let own =
            format!("{{\nstartup_script = \"make\"\nstartup_script_behavior = \"{behavior}\"\n}}");
        AGENT.replace("{}", &own) + &script("a", extra)
    };
    let old = with("timeout = 600\nstart_blocks_login = true", "non-blocking");

    let changes = &compare(&both(&old, &with("timeout = 5", "blocking"))).json()["changes"];
    assert_eq!(changes[0]["message"], "coder_agent.main.startup_script now blocks login");
    assert_eq!(
        changes[1]["message"],
        "coder_script.a now times out after 5 s, not 600 s; it no longer blocks login"
    );
    assert_eq!(
        (&changes[1]["old"]["timeout"], &changes[1]["new"]["blocks_login"]),
        (&json!(600), &json!(false))
    );

    let unknown =
        old.replace("600", "data.http.limit.status_code") + "data \"http\" \"limit\" {}\n";
    assert_eq!(
        gaps(&compare(&both(&old, &unknown))),
        ["the timeout of coder_script.a is not known"]
    );
}

#[test]
fn a_changed_requirement_is_reported_also_where_other_rules_make_the_wait() {
    let weak = template(&[]) + &waits("b", "a", COMPLETION);
    assert_eq!(between(&template(&["b a"]), &weak), ["wait-changed b a"]);
    assert_eq!(between(&weak, &template(&["b a"])), ["wait-changed b a"]);

    // Without its own rule, `c` still runs after `a`, but also if that fails.
    let chain = weak + &waits("c", "b", "");
    let output = compare(&both(&(chain.clone() + &waits("c", "a", "")), &chain));
    assert_eq!(changes(&output), ["wait-changed c a"]);
    assert_eq!(output.json()["changes"][0]["requires"], "completion");
}

fn unit(name: &str, lines: &str) -> String {
    script(name, &format!("script = <<-EOT\n{lines}\nEOT"))
}

#[test]
fn a_sync_wait_that_becomes_a_rule_is_no_change() {
    let old = AGENT.to_owned()
        + &unit("a", "trap 'coder exp sync complete a' EXIT\ncoder exp sync start a\nwork")
        + &unit("b", "coder exp sync want b a\ncoder exp sync start b\nwork");
    let plain = scripts(&["a", "b"]);

    assert_eq!(between(&old, &(plain.clone() + &waits("b", "a", COMPLETION))), [""; 0]);
    assert_eq!(between(&old, &(plain.clone() + &waits("b", "a", ""))), ["wait-changed b a"]);
    assert_eq!(between(&old, &plain), ["wait-removed b a"]);
}

#[test]
fn a_sync_wait_needs_success_only_if_a_failure_can_keep_its_unit_from_completing() {
    let waiter = unit("b", "coder exp sync want b a\ncoder exp sync start b\nwork");

    for (lines, requires) in [
        ("work\nCOMPLETE", COMPLETION),
        ("(set -e; work)\nCOMPLETE", COMPLETION),
        ("set -e\ntrap 'COMPLETE' EXIT\nwork", COMPLETION),
        ("set -e\nwork\nCOMPLETE", ""),
        ("work || exit 1\nCOMPLETE", ""),
        ("set -e\nwork\ntrap 'COMPLETE' EXIT\nmore", ""),
    ] {
        let calls = lines.replace("COMPLETE", "coder exp sync complete a");
        let provider = unit("a", &format!("coder exp sync start a\n{calls}"));
        let old = [AGENT, &provider, &waiter].concat();
        let new = scripts(&["a", "b"]) + &waits("b", "a", requires);

        assert_eq!(between(&old, &new), [""; 0], "{lines}");
    }
}

#[test]
fn a_script_that_changes_its_phase_or_runtime_is_reported() {
    let old = scripts(&["a", "b"]) + "resource \"coder_agent\" \"other\" {}\n";
    let new = AGENT.to_owned()
        + &script("a", "run_on_stop = true")
        + &script("b", "agent_id = coder_agent.other.id")
        + "resource \"coder_agent\" \"other\" {}\n";

    let output = compare(&both(&old, &new));
    assert_eq!(changes(&output), ["script-changed a", "script-changed b"]);
    let first = &output.json()["changes"][0];
    assert_eq!(
        (&first["old"]["phases"], &first["new"]["phases"]),
        (&json!(["start"]), &json!(["stop"]))
    );
}

#[test]
fn a_module_upgrade_that_drops_a_script_shows_the_waits_that_went_with_it() {
    let call = |version: &str| {
        let source = format!("source = \"../releases/{version}\"\nagent_id = coder_agent.main.id");
        format!("module \"tools\" {{\n{source}\n}}\n")
    };
    let rules = waits("module.tools", "a", "") + &waits("b", "module.tools", "");
    let [old, new] = ["1", "2"].map(|version| scripts(&["a", "b"]) + &call(version) + &rules);

    let input = "variable \"agent_id\" {}\n".to_owned();
    let project = both(&old, &new)
        .file("releases/1/main.tf", input.clone() + &script("install", "agent_id = var.agent_id"))
        .file("releases/2/main.tf", input);

    let output = compare(&project);
    let expected = [
        "wait-removed b a",
        "wait-removed b module.tools.install",
        "script-removed module.tools.install",
    ];
    assert_eq!(changes(&output), expected);
    assert_eq!(output.json()["changes"][0]["through"], "module.tools.coder_script.install");

    // They stand together, also where other changes would come between them.
    let project = project
        .file("old/more.tf", script("e", "") + &waits("e", "a", ""))
        .file("new/more.tf", script("e", "") + &script("f", ""));
    let shown = |format| project.run(&["compare", "old", "new", "--format", format]).stdout;
    insta::assert_snapshot!("upgrade", shown("text") + &shown("markdown"));
    let upgrade = json!({"module": "module.tools", "from": "../releases/1", "to": "../releases/2"});
    assert_eq!(compare(&project).json()["changes"][2]["upgrade"], upgrade);
}

#[test]
fn an_upgrade_to_a_release_that_cannot_be_seen_removes_nothing_and_is_named() {
    let with = |version: &str| {
        let call = format!(
            "module \"ide\" {{\nsource = \"registry.coder.com/coder/code-server/coder\"\n\
             version = \"{version}\"\nagent_id = coder_agent.main.id\n}}\n"
        );
        scripts(&["a"]) + &call + &waits("module.ide", "a", "phase = \"start\"")
    };

    let output = compare(&both(&with("1.3.1"), &with("99.0.0")));
    assert_eq!(changes(&output), [""; 0]);
    assert!(gaps(&output).iter().any(|gap| gap.contains("module.ide")), "{}", output.stdout);

    // Where nothing at all has changed, what cannot be seen hides nothing.
    assert_eq!(between(&with("99.0.0"), &with("99.0.0")), [""; 0]);
}

#[test]
fn what_is_unknown_or_unreadable_is_named_and_not_taken_for_removed() {
    let old = template(&["b a"]);
    let unknown = old.replace("[\"coder_script.a\"]", "var.after") + "variable \"after\" {}\n";
    let uncounted = old.replace("\"d\" {", "\"d\" {\n  count = data.http.x.status_code")
        + "data \"http\" \"x\" {}\n";
    let broken = old.replace("rule {", "rule {{");

    for new in [unknown, uncounted, broken] {
        let output = compare(&both(&old, &new));
        assert_eq!(changes(&output), [""; 0], "{new}");
        assert_ne!(gaps(&output), [""; 0], "{new}");
    }
}

#[test]
fn waits_on_a_cycle_are_still_reported() {
    let changes = between(&template(&[]), &template(&["a b", "b a", "c a", "c b"]));
    assert_eq!(changes, ["wait-added a b", "wait-added b a", "wait-added c a", "wait-added c b"]);
}

#[test]
fn too_many_waits_are_refused_by_name() {
    let many = AGENT.to_owned() + &script("a", "count = 600") + &script("b", "count = 600");
    let output = compare(&both(&many, &(many.clone() + &waits("b", "a", ""))));

    assert_eq!(changes(&output), [""; 0]);
    assert!(gaps(&output)[0].contains("too many"), "{}", output.stdout);
}

#[test]
fn the_exit_status_tells_of_changes_only_if_asked() {
    let project = both(&template(&["b a"]), &template(&[]));
    let status = |arguments: &[&str]| project.run(&[&["compare"], arguments].concat()).status;

    assert_eq!(status(&["old", "new"]), 0);
    assert_eq!(status(&["old", "new", "--exit-code"]), 1);
    assert_eq!(status(&["old", "old", "--exit-code"]), 0);
    assert_eq!(status(&["old", "nowhere"]), 2);
    assert_eq!(status(&["nowhere", "new"]), 2);
    assert_eq!(status(&["old", "new", "--build", "stop"]), 2);
}
