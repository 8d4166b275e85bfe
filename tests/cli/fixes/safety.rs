//! Which fixes are safe, and that every format agrees with `--fix` on it.

use std::fs;

use super::{BUILD, assert_fixes, assert_fixes_file, template, version, with_two_phase_module};
use crate::support::{Project, order, script, scripts, text};

const CLONE: &str = r#"["coder_script.clone"]"#;
const SLIP: &str = r#"["coder_script.«clnoe→clone»"]"#;

fn parameter(kind: &str, default: &str) -> String {
    format!(
        "data \"coder_parameter\" \"p\" {{\n  name = \"p\"\n  type = \"{kind}\"\n  default = {default}\n}}\n"
    )
}

/// The one fix of `main` is unsafe, for a reason that has `reason` in it, under these flags.
#[track_caller]
fn assert_unsafe_in(project: Project, main: &str, flags: &[&str], reason: &str) {
    let project = project.file("main.tf", version(main, 0));
    let run = |more: &[&str]| project.check(&[flags, more].concat());
    let now = || fs::read_to_string(project.path("main.tf")).unwrap();

    let found = run(&[]).diagnostics();
    assert!(found.iter().all(|found| found["fix"].is_null()), "{found:#?}");
    let doubted = found.iter().find(|found| found["has_unsafe_fix"] == true).expect(main);
    assert!(text(&doubted["help"]).contains(reason), "{doubted:#}");

    run(&["--fix"]);
    assert_eq!(now(), version(main, 0));
    run(&["--fix", "--unsafe-fixes"]);
    assert_eq!(now(), version(main, 1));
}

#[track_caller]
fn assert_unsafe(declarations: &str, after: &str, reason: &str) {
    assert_unsafe_in(Project::empty(), &template(declarations, after), &[], reason);
}

#[test]
fn a_name_that_differs_by_a_word_part_or_a_digit_is_a_guess() {
    for (wrong, name) in [
        ("uninstall", "install"),
        ("mount", "unmount"),
        ("db_setup", "db_set"),
        ("unload", "upload"),
        ("node18", "node20"),
        ("sync2", "sync"),
    ] {
        let after = format!("[\"coder_script.«{wrong}→{name}»\"]");
        assert_unsafe(&script(name, ""), &after, "did you mean");
    }
}

#[test]
fn a_slip_is_unsafe_if_its_fix_brings_a_fault() {
    let back = order("back", CLONE, BUILD);
    assert_unsafe(&back, SLIP, "would bring `cycle`");

    let save = r#"["coder_script.«bakcup→backup»"]"#;
    assert_unsafe(&script("backup", "run_on_stop = true"), save, "would bring `mixed-phase`");
    assert_unsafe(&script("backup", "count = 0"), save, "would bring `no-effect`");
    let elsewhere = "resource \"coder_agent\" \"other\" {}\n".to_owned()
        + &script("backup", "agent_id = coder_agent.other.id");
    assert_unsafe(&elsewhere, save, "would bring `cross-runtime`");
}

#[test]
fn a_fault_counts_whichever_values_the_flags_choose_and_whatever_they_hide() {
    let back = order("back", CLONE, BUILD);
    let only_if = |test: &str| back.replacen('\n', &format!("\n  count = {test} ? 1 : 0\n"), 1);
    let by_parameter = parameter("bool", "false") + &only_if("data.coder_parameter.p.value");
    let by_variable =
        "variable \"v\" {\n  type = bool\n  default = false\n}\n".to_owned() + &only_if("var.v");

    for (declarations, flags) in [
        (&by_parameter, &[][..]),
        (&by_parameter, &["--no-explore"]),
        (&by_parameter, &["--param", "p=false"]),
        (&by_parameter, &["--allow", "cycle"]),
        (&by_variable, &[]),
        (&by_variable, &["--var", "v=false"]),
        (&by_variable, &["--var-file", "ci.tfvars"]),
    ] {
        let project = Project::empty().file("ci.tfvars", "v = false\n");
        assert_unsafe_in(project, &template(declarations, SLIP), flags, "would bring `cycle`");
    }
}

#[test]
fn a_fault_that_the_next_round_would_show_counts_too() {
    let main = scripts(&["clone"])
        + &script("flush", "run_on_stop = true")
        + &order("o", r#"["coder_script.clnoe"]"#, r#""coder_script.flush.id""#);
    let project = Project::with(main);

    assert_eq!(project.check(&["--fix"]).codes(), ["error[unknown-selector]"]);
}

#[test]
fn a_phase_is_unsafe_where_another_start_may_need_the_other() {
    let rule = order("o", r#"["coder_script.s"]"#, "[\"module.m\"]«→\n    phase = \"start\"»");
    let runs_at_start_if = |test: &str| {
        let flags = format!("run_on_start = {test}\nrun_on_stop = !({test})");
        parameter("number", "1") + &script("s", &flags) + &rule
    };

    let main = runs_at_start_if("data.coder_parameter.p.value * 2 < 1000");
    assert_unsafe_in(with_two_phase_module(), &main, &[], "the fix is unsafe");
}

#[test]
fn a_phase_is_unsafe_where_it_would_silently_drop_the_other() {
    let at_stop = "variable \"agent\" {}\n".to_owned()
        + &script("down", "agent_id = var.agent\nrun_on_stop = true");
    let call = |name: &str| {
        format!("module \"{name}\" {{\n  source = \"./stops\"\n  agent = coder_agent.main.id\n}}\n")
    };
    let either = |a: &str, b: &str| format!("[data.coder_parameter.p.value ? \"{a}\" : \"{b}\"]");
    let after = either("module.m", "module.save") + "«→\n    phase = \"start\"»";
    let rule = order("o", &either("coder_script.build", "module.halt"), &after);

    let main = parameter("bool", "true") + &call("save") + &call("halt") + &rule;
    let project = with_two_phase_module().file("stops/main.tf", at_stop);
    assert_unsafe_in(project, &main, &[], "the other phase");
}

#[test]
fn a_variable_with_untried_values_makes_a_slip_unsafe_except_in_its_own_value() {
    let size = "variable \"gb\" {\n  type = number\n  default = 1\n}\n";
    let back =
        order("back", CLONE, BUILD).replacen('\n', "\n  count = var.gb * 2 > 1000 ? 1 : 0\n", 1);
    assert_unsafe(&(size.to_owned() + &back), SLIP, "the fix is unsafe");

    assert_fixes(
        &format!("variable \"v\" {{\n  type = list(string)\n  default = {SLIP}\n}}"),
        "var.v",
    );
}

#[test]
fn a_module_that_cannot_be_seen_leaves_a_slip_safe() {
    let call = "module \"editor\" {\n  source = \"example.com/acme/editor/coder\"\n}\n";
    assert_fixes(call, r#"["module.«edtior→editor»"]"#);
}

#[test]
fn a_key_that_is_right_in_the_default_start_is_a_guess() {
    let keys = r#"data.coder_parameter.p.value ? ["websites"] : ["website", "websites"]"#;
    let site = parameter("bool", "false") + &script("site", &format!("for_each = toset({keys})"));
    assert_unsafe(&site, r#"["coder_script.site[\"«website→websites»\"]"]"#, "in other starts");
}

#[test]
fn a_value_that_any_other_block_reads_is_unsafe() {
    for reader in [
        "provider \"docker\" {\n  host = local.name\n}\n",
        "output \"name\" {\n  value = \"${local.derived}.sock\"\n}\n",
        "import {\n  to = terraform_data.a\n  id = local.name\n}\n",
        "check \"c\" {\n  assert {\n    condition = local.name != \"\"\n    error_message = \"\"\n  }\n}\n",
    ] {
        let locals = "locals {\n  name = \"«clnoe→clone»\"\n  derived = local.name\n}\n";
        let after = r#"["coder_script.${local.name}"]"#;
        assert_unsafe(&format!("{locals}{reader}"), after, "something other than a rule");
    }

    let remarked = "# local.name is a script.\nlocals {\n  name = \"«clnoe→clone»\"\n}\n";
    assert_fixes(remarked, r#"["coder_script.${local.name}"]"#);
}

#[test]
fn uncovering_a_fault_that_was_written_is_safe() {
    let back = order("back", CLONE, BUILD);
    for (declarations, after, uncovered) in [
        (&*back, r#"[«coder_script.clone.id→"coder_script.clone"»]"#, "error[cycle]"),
        ("", r#"«→[»"coder_script.nowhere"«→]»"#, "error[unknown-selector]"),
        ("", "[\"coder_script.clone\"]\nphase = \"«Stop→stop»\"", "error[phase-mismatch]"),
    ] {
        let main = template(declarations, after);
        let project = Project::with(version(&main, 0));

        assert_eq!(project.check(&["--fix"]).codes(), [uncovered]);
        assert_eq!(fs::read_to_string(project.path("main.tf")).unwrap(), version(&main, 1));
    }
}

#[test]
fn a_fault_that_is_there_already_does_not_count() {
    let idle = script("never", "count = 0") + &order("idle", BUILD, r#"["coder_script.never"]"#);
    let project = Project::with(version(&template(&idle, SLIP), 0));

    assert_eq!(project.check(&["--fix"]).codes(), ["warning[no-effect]"]);
}

#[test]
fn harmless_fixes_are_made_beside_a_harmful_one() {
    let back = order("back", CLONE, BUILD);
    let after =
        r#"["coder_script.«shrad→shard»", "coder_script.clnoe", "coder_script.«rpeo→repo»"]"#;
    let main = template(&back, after);
    let project = Project::with(version(&main, 0));

    let found = project.check(&[]).diagnostics();
    let has_fix: Vec<bool> = found.iter().map(|found| !found["fix"].is_null()).collect();
    assert_eq!(has_fix, [true, false, true]);
    assert_eq!(project.check(&["--fix"]).codes(), ["error[unknown-selector]"]);
    assert_eq!(fs::read_to_string(project.path("main.tf")).unwrap(), version(&main, 1));
}

#[test]
fn of_two_fixes_that_close_a_cycle_together_only_one_is_safe() {
    let main = template(&order("back", CLONE, r#"["coder_script.biuld"]"#), SLIP);
    let project = Project::with(version(&main, 0));

    assert_eq!(project.check(&["--fix"]).codes(), ["error[unknown-selector]"]);
}

#[test]
fn a_selector_is_safe_to_fix_wherever_else_it_goes() {
    let output = "output \"first\" {\n  value = local.first\n}\n";
    let main = template(&format!("locals {{ first = {SLIP} }}\n{output}"), "local.first");
    assert_fixes_file(Project::empty(), "main.tf", &main);
}
