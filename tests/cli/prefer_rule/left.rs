//! The waits that stay, each with its reason.

use super::*;

#[track_caller]
fn assert_left(project: &Project, reason: &str) {
    let before = read(project, "main.tf");
    let found = advice(project);
    let helps: Vec<&str> = found.iter().map(|finding| text(&finding["help"])).collect();
    assert!(helps.len() == 1 && helps[0].contains(reason), "{helps:?} for\n{before}");

    run_fix(project);
    assert_eq!(read(project, "main.tf"), before);
}

#[test]
fn a_unit_that_is_not_the_end_of_its_script() {
    for (a, reason) in [
        ("SYNC start a\nSYNC complete a\nmake", "before its end"),
        ("SYNC start a\n(trap 'SYNC complete a' EXIT; make)\nmake more", "before its end"),
        ("SYNC start a\n(make; SYNC complete a) >log 2>&1 &", "background job"),
        ("SYNC start a\nif make; then SYNC complete a; fi", "depends on a condition"),
        ("SYNC start a\nmake || { SYNC complete a; exit 1; }\nSYNC complete a", "several places"),
        (
            "set -e\ntrap 'SYNC complete a' ERR\nSYNC start a\nmake\nSYNC complete a",
            "several places",
        ),
        (
            "set -e\ntrap '[ $? = 0 ] && SYNC complete a' EXIT\nSYNC start a\nmake",
            "depends on a condition",
        ),
        (
            "set -e\nend() { [ $? = 0 ] || exit 1; SYNC complete a; }\ntrap end EXIT\nSYNC start a\nmake",
            "depends on a condition",
        ),
        (
            "set -e\nSYNC start a\nmake\nSYNC complete a\n[ -n \"$V\" ] && echo done",
            "before its end",
        ),
    ] {
        assert_left(&pair(a, B_WANTS_A), reason);
    }
}

#[test]
fn a_wait_that_does_not_hold_all_of_its_script() {
    for (b, reason) in [
        ("[ -f x ] && SYNC want b a\nSYNC start b", "depends on a condition"),
        ("SYNC want b a\n(SYNC start b; make) >log 2>&1 &", "waits in a background job"),
        (
            "SYNC start x\nSYNC complete x\nSYNC want b a\nSYNC start b",
            "another unit before it waits",
        ),
    ] {
        assert_left(&pair(TRAPPED_A, b), reason);
    }
}

#[test]
fn a_script_that_no_rule_can_order() {
    let agent = format!(
        "resource \"coder_agent\" \"main\" {{\n  startup_script = {}\n}}\n",
        heredoc(TRAPPED_A)
    );
    assert_left(&Project::with(agent + &running("b", B_WANTS_A)), "an agent's own script");

    let both = script(
        "a",
        &format!("run_on_start = true\nrun_on_stop = true\nscript = {}", heredoc(TRAPPED_A)),
    );
    assert_left(&project(&[&both, &running("b", B_WANTS_A)]), "exactly one phase");
}

#[test]
fn text_that_cannot_be_edited() {
    let a = running("a", TRAPPED_A);
    for b in [
        running("b", "run() { \"$@\"; }\nrun SYNC want b a\nSYNC start b\nrun make"),
        running("b", "bash -c 'SYNC want b a; SYNC start b'\nmake"),
        script("b", &spelled("script = lower(\"SYNC want B A; SYNC start B\")")),
        script("b", &spelled("script = join(\"\\n\", [\"SYNC want b a\", \"SYNC start b\"])")),
    ] {
        assert_left(&project(&[&a, &b]), "can be edited");
    }
}

#[test]
fn a_file_that_other_templates_may_read() {
    let main =
        AGENT.to_owned() + &running("a", TRAPPED_A) + &script("b", "script = file(\"../b.sh\")");
    let project =
        Project::empty().git(".").file("web/main.tf", main).file("b.sh", spelled(B_WANTS_A));

    assert!(text(&advice(&project)[0]["help"]).contains("outside the template's folder"));
    run_fix(&project);
    assert_eq!(read(&project, "b.sh"), spelled(B_WANTS_A));
}

#[test]
fn a_rule_that_would_order_more_than_the_wait() {
    let each = heredoc(&TRAPPED_A.replace(" a", " ${each.key}"));
    let instances = script("a", &format!("for_each = toset([\"a\", \"z\"])\nscript = {each}"));
    assert_left(
        &project(&[&instances, &running("b", B_WANTS_A)]),
        "wait for coder_script.a[\"z\"]",
    );

    let toggle = "data \"coder_parameter\" \"on\" {\n  name = \"on\"\n  type = \"bool\"\n  default = true\n}\n";
    let b = "%{ if data.coder_parameter.on.value }\nSYNC want b a\n%{ endif }\nSYNC start b";
    assert_left(&project(&[toggle, &running("a", TRAPPED_A), &running("b", b)]), "does not always");
}

#[test]
fn a_provider_that_is_pinned_before_rules() {
    let pin = "terraform {\n  required_providers {\n    coder = {\n      source = \"coder/coder\"\n      \
               version = \"2.5.0\"\n    }\n  }\n}\n";
    assert_left(&project(&[pin, &running("a", TRAPPED_A), &running("b", B_WANTS_A)]), "2.20.0");
}

#[test]
fn too_many_waits_get_one_note() {
    let waiter = heredoc("SYNC want b${count.index} a\nSYNC start b${count.index}");
    let many = script("b", &format!("count = 201\nscript = {waiter}"));
    let output = project(&[&running("a", TRAPPED_A), &many]).check(&["--advice"]);
    assert_eq!(output.codes(), ["note[unchecked]"]);
}
