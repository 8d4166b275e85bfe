//! Calls that fail, or that do nothing.

use super::*;

#[test]
fn a_refused_call_is_one_finding_at_the_wrong_word() {
    for (call, word, said) in [
        ("SYNC want b", "want", "1 unit, and it needs at least two"),
        ("SYNC want b ${join(\" \", [])}", "want", "1 unit"),
        ("NEEDS=\nSYNC want b $NEEDS", "want", "1 unit"),
        ("SYNC want b \"\"", "\"\"", "an empty name"),
        ("[ -f x ] && SYNC want b", "want", "1 unit"),
        ("SYNC start", "start", "0 units"),
        ("SYNC complete x y", "y", "2 units, and it takes exactly one"),
        ("SYNC wnat b a", "wnat", "unknown verb \"wnat\""),
        ("SYNC want --timeout 5m b a", "--timeout", "unknown flag \"--timeout\""),
        ("SYNC start x --wait=long", "--wait=long", "unknown flag \"--wait\""),
    ] {
        let project =
            project(&[&unit("a", ""), &running("b", &format!("{call}\nSYNC start b"), "")]);
        let found = only(&project, INVALID);
        assert_eq!(underlined(&project, &found), format!("main.tf: {word}"));
        assert!(text(&found["message"]).contains(said), "{found}");
    }
}

#[test]
fn a_misspelt_verb_leaves_no_second_finding_for_its_unit() {
    for verb in ["compelte", "done"] {
        let a = running("a", &format!("SYNC start a\nSYNC {verb} a"), "");
        assert_eq!(codes(&[&a, &unit("b", "a")]), [INVALID]);
    }
    let b = running("b", "SYNC want b a\nSYNC strat b", "");
    assert_eq!(
        text(&only(&project(&[&unit("a", ""), &b]), INVALID)["help"]),
        "did you mean `start`?"
    );
}

#[test]
fn a_call_that_may_be_right_is_not_refused() {
    for call in [
        "SYNC start --timeout 1m x",
        "SYNC start x --timeout=$T --socket-path /s",
        "SYNC start $FLAGS x",
        "SYNC complete $(cat unit)",
        "SYNC status x --output json; SYNC ping; SYNC list; SYNC want --help; SYNC",
        "coder --no-version-warning exp sync start x",
        "NEEDS=\nif [ -n \"$NEEDS\" ]; then SYNC want b $NEEDS; fi",
        "echo 'SYNC want b' > notes",
        "echo x | xargs SYNC start",
        "await() { (( $# )) || return 0; SYNC want b \"$@\"; }\nawait",
        "NEEDS=()\nif (( $${#NEEDS[@]} )); then SYNC want b \"$${NEEDS[@]}\"; fi",
        "NEEDS=\nif [[ $NEEDS =~ [a-z] ]]; then SYNC want b \"$NEEDS\"; fi",
        "UNIT=\n: \"$${UNIT:=x}\"\nSYNC start $UNIT",
    ] {
        assert_eq!(codes(&[&running("b", call, "")]), NONE, "{call}");
    }
}

#[test]
fn a_want_needs_a_later_start_of_its_own_unit() {
    let with_b = |lines| project(&[&unit("a", ""), &running("b", lines, "")]);
    let help = |lines| text(&only(&with_b(lines), IDLE)["help"]).to_owned();

    assert!(help("SYNC start b\nSYNC want b a").contains("before the `start`"));
    assert!(help("SYNC want b a\nmake").contains("add `coder exp sync start b`"));
    assert!(help("SYNC want b a\nSYNC start c").contains("add `coder exp sync start b`"));

    for lines in [
        "SYNC want b a\n[ -f x ] && SYNC start b",
        "SYNC want b a\nSYNC start $UNIT",
        "SYNC want b a\nuntil SYNC status b | grep -q true; do sleep 1; done",
    ] {
        assert_eq!(with_b(lines).check(&[]).codes(), NONE, "{lines}");
    }
}

#[test]
fn a_want_may_be_for_the_unit_of_another_script() {
    let declares = running("plan", "SYNC want b a", "");
    assert_eq!(codes(&[&unit("a", ""), &unit("b", ""), &declares]), NONE);

    let opaque = "module \"m\" {\nsource = \"git::https://example.com/m\"\nagent_id = coder_agent.main.id\n}\n";
    assert_eq!(codes(&[&unit("a", ""), opaque, &declares]), [UNCHECKED]);
}

#[test]
fn a_want_that_another_program_runs_is_checked_or_noted() {
    for (want, expected) in [
        ("retry 3 SYNC want b clone", &NONE[..]),
        ("flock /tmp/lock SYNC want b clnoe", &[UNKNOWN]),
        ("xargs SYNC want b < needs", &[UNCHECKED]),
        ("xargs -I{} SYNC want b {} < needs", &[UNCHECKED]),
    ] {
        let b = running("b", &format!("{want}\nSYNC start b"), "");
        assert_eq!(codes(&[&unit("clone", ""), &b]), expected, "{want}");
    }
}
