//! `missing-order`: who can race with whom, and what the note shows.

use super::{findings, heredoc, line, messages, pair, rule, shell};
use crate::support::{AGENT, Project, script, text};

const CLONE: &str = "git clone https://example.com/shop.git ~/shop";
const ENTER: &str = "cd ~/shop";
const CODE: &str = "missing-order";

fn count(main: &str) -> usize {
    findings(&Project::with(format!("{AGENT}{main}")), CODE).len()
}

fn agent(arguments: &str) -> String {
    format!("resource \"coder_agent\" \"main\" {{\n{arguments}\n}}\n")
}

#[test]
fn the_note_shows_both_lines_and_the_rule_however_the_file_is_saved() {
    let main = format!(
        "{AGENT}{}{}",
        shell("a", &format!("echo start\n{CLONE}"), ""),
        shell("b", &format!("set -e\n{ENTER}\nnpm ci"), "")
    );

    for main in [format!("\u{feff}{}", main.replace('\n', "\r\n")), main] {
        let project = Project::with(main);
        let [note] = &findings(&project, CODE)[..] else { panic!("not one note") };

        assert_eq!(
            note["message"],
            "coder_script.b needs `~/shop`, which coder_script.a makes, but does not wait for it"
        );
        assert_eq!(line(&project, note), ENTER);
        assert_eq!(line(&project, &note["related"][0]), CLONE);
        assert!(text(&note["help"]).contains("after    = [\"coder_script.a\"]"), "{note}");
    }
}

#[test]
fn a_script_in_a_file_is_shown_there() {
    let from_file = script("b", "script = templatefile(\"b.sh\", { dir = \"~/shop\" })");
    let project = Project::with(format!("{AGENT}{}{from_file}", shell("a", CLONE, "")))
        .file("b.sh", "#!/bin/sh\r\ncd ${dir}\r\n");

    let note = &findings(&project, CODE)[0];
    assert_eq!((text(&note["file"]), line(&project, note)), ("b.sh", "cd ${dir}".into()));
}

#[test]
fn races_are_only_advice() {
    assert!(pair(CLONE, ENTER, "").check(&[]).codes().is_empty());
}

#[test]
fn a_wait_of_any_kind_ends_the_race() {
    let through = script("c", "") + &rule("b", "c", "") + &rule("c", "a", "");
    let provider = format!("coder exp sync start a\n{CLONE}\ncoder exp sync complete a");
    let wanting =
        |unit: &str| format!("coder exp sync want b {unit}\ncoder exp sync start b\n{ENTER}");
    let second_maker = shell("c", "touch ~/shop", "") + &rule("b", "c", "");

    for project in [
        pair(CLONE, ENTER, &rule("b", "a", "requires = \"completion\"")),
        pair(CLONE, ENTER, &through),
        pair(&provider, &wanting("a"), ""),
        pair(&provider, &wanting("$UNIT"), ""),
        pair(CLONE, ENTER, &second_maker),
    ] {
        assert_eq!(messages(&project, CODE), [""; 0]);
    }
}

#[test]
fn a_rule_in_the_wrong_direction_does_not() {
    let note = &findings(&pair(CLONE, ENTER, &rule("a", "b", "")), CODE)[0];
    assert!(text(&note["help"]).starts_with("no rule is written"), "{note}");
}

#[test]
fn only_scripts_of_one_runtime_and_phase_race() {
    let with = |a: &str, b: &str| {
        let gpu = "resource \"coder_agent\" \"gpu\" {}\n";
        count(&format!("{gpu}{}{}", shell("a", CLONE, a), shell("b", ENTER, b)))
    };
    let stops = "run_on_stop = true";
    let on_gpu = "agent_id = coder_agent.gpu.id";

    assert_eq!([with(stops, stops), with(on_gpu, on_gpu)], [1, 1]);
    assert_eq!([with("", stops), with("", on_gpu), with("count = 0", "")], [0; 3]);
    assert_eq!(with("", "run_on_start = false\ncron = \"0 0 * * * *\""), 0);
}

#[test]
fn an_agents_own_scripts_take_part() {
    let starts = Project::with(agent(&heredoc("startup_script", CLONE)) + &shell("b", ENTER, ""));
    assert!(messages(&starts, CODE)[0].contains("which coder_agent.main.startup_script makes"));

    let dump = shell("a", "pg_dump > /tmp/db.sql", "run_on_stop = true");
    let stops = Project::with(agent(&heredoc("shutdown_script", "gzip /tmp/db.sql")) + &dump);
    assert!(messages(&stops, CODE)[0].starts_with("coder_agent.main.shutdown_script needs"));
}

#[test]
fn relative_paths_start_in_the_agents_folder() {
    let with = |dir: &str, needer: &str| {
        let scripts =
            shell("a", "git clone https://example.com/shop.git", "") + &shell("b", needer, "");
        let main = agent(&format!("dir = {dir}")) + &scripts + "variable \"dir\" {}\n";
        findings(&Project::with(main), CODE).len()
    };

    assert_eq!(with("\"/work\"", "cd /work/shop"), 1);
    assert_eq!(with("\"/home/coder/shop\"", ENTER), 1);
    assert_eq!(with("var.dir", "cd shop"), 1);
    assert_eq!([with("\"/work\"", ENTER), with("var.dir", ENTER)], [0, 0]);
}

#[test]
fn a_home_folder_is_one_place_whoever_owns_it() {
    let owner = "data \"coder_workspace_owner\" \"me\" {}\n";
    let needer = "cd /home/#{data.coder_workspace_owner.me.name}/shop";
    assert_eq!(findings(&pair(CLONE, needer, owner), CODE).len(), 1);
}

#[test]
fn instances_race_one_by_one_and_give_one_note() {
    let each = "for_each = toset([\"api\", \"web\"])";
    let scripts = shell("a", "git clone https://example.com/#{each.key}.git", each)
        + &shell("b", "cd ~/#{each.key}", each);
    assert_eq!(count(&scripts), 1);

    let ordered = |keys: &str| {
        format!(
            "{scripts}data \"coder_script_order\" \"each\" {{\n for_each = toset({keys})\n rule {{\n \
             run = [\"coder_script.b[\\\"${{each.key}}\\\"]\"]\n \
             after = [\"coder_script.a[\\\"${{each.key}}\\\"]\"]\n }}\n}}\n"
        )
    };
    assert_eq!(count(&ordered("[\"api\", \"web\"]")), 0);
    assert_eq!(count(&ordered("[\"api\"]")), 1);
}

#[test]
fn scripts_that_never_exist_together_do_not_race() {
    let on = "data \"coder_parameter\" \"on\" {\n name = \"on\"\n type = \"bool\"\n default = false\n}\n";
    let only_if = |test: &str| format!("count = {test} ? 1 : 0");
    let with = |a: &str, b: &str| {
        let scripts = shell("a", CLONE, &only_if(a)) + &shell("b", ENTER, &only_if(b));
        findings(&Project::with(format!("{AGENT}{on}variable \"x\" {{}}\n{scripts}")), CODE)
    };

    let is_on = "data.coder_parameter.on.value";
    assert_eq!(with(is_on, "true")[0]["when"]["parameters"]["on"], "true");
    assert!(with(is_on, &format!("!{is_on}")).is_empty());
    assert!(with("var.x == \"a\"", "var.x != \"a\"").is_empty());
}

#[test]
fn several_signs_of_one_race_give_one_note() {
    let needer = shell("b", "cd ~/shop\nls ~/shop/src\njq . x", "depends_on = [coder_script.a]");
    assert_eq!(count(&(shell("a", &format!("{CLONE}\napk add jq"), "") + &needer)), 1);
}

#[test]
fn a_secret_path_is_never_printed() {
    let secret = "variable \"name\" {\n  default = \"hunter2\"\n  sensitive = true\n}\n";
    let project = pair("touch /tmp/#{var.name}", "cat /tmp/#{var.name}", secret);
    assert!(!project.run(&["--advice"]).stdout.contains("hunter2"));
}

#[test]
fn a_variable_at_the_start_of_a_path_is_looked_up_in_the_agents_env() {
    let with = |env: &str| {
        let scripts = shell("a", CLONE, "") + &shell("b", "cd \"$PROJECT/api\"", "");
        findings(&Project::with(agent(&format!("env = {env}")) + &scripts), CODE).len()
    };

    assert_eq!(with("{ PROJECT = \"/home/coder/shop\" }"), 1);
    assert_eq!([with("{ PROJECT = \"/srv\" }"), with("{}")], [0, 0]);
}
