//! Scripts that wait for each other.

use super::*;

#[test]
fn the_order_of_calls_decides_a_deadlock() {
    let b = unit("b", "a");
    let with_a = |lines| codes(&[&running("a", lines, ""), &b]);
    assert_eq!(with_a("SYNC want a b\nSYNC start a\nSYNC complete a"), [DEADLOCK]);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC start z\nSYNC complete a"), [DEADLOCK]);
    assert_eq!(with_a("SYNC start a\nSYNC complete a\nSYNC want z b\nSYNC start z"), NONE);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC complete a"), [IDLE]);
    assert_eq!(with_a("SYNC start a\nSYNC want a b\nSYNC complete a"), [IDLE]);
    assert_eq!(with_a("SYNC start a\nSYNC want z b\nSYNC start z &\nSYNC complete a"), NONE);
}

#[test]
fn a_script_can_wait_for_itself() {
    let found = only(&project(&[&unit("a", "a")]), DEADLOCK);
    assert!(text(&found["message"]).contains("only later"));
}

#[test]
fn another_script_can_release_a_cycle() {
    assert_eq!(
        codes(&[&unit("a", "b"), &unit("b", "a"), &running("c", "SYNC complete a", "")]),
        NONE
    );
    assert_eq!(
        codes(&[&unit("a", "b"), &unit("b", "a"), &running("c", "SYNC complete $X", "")]),
        NONE
    );
}

#[test]
fn a_knot_is_one_finding_and_those_behind_it_get_none() {
    let found = only(
        &project(&[&unit("a", "b c"), &unit("b", "c"), &unit("c", "a"), &unit("d", "a")]),
        DEADLOCK,
    );
    assert!(text(&found["message"]).ends_with("coder_script.a → coder_script.c → coder_script.a"));
}

#[test]
fn rules_and_units_make_cycles_together() {
    let (a, b, plain) = (unit("a", ""), unit("b", "a"), script("plain", ""));
    assert_eq!(codes(&[&a, &b, &plain, &after("a", "plain"), &after("plain", "b")]), [DEADLOCK]);
    assert_eq!(codes(&[&a, &b, &after("b", "a")]), NONE);
    assert_eq!(
        codes(&[&a, &b, &plain, &after("a", "plain"), &after("plain", "a")]),
        ["error[cycle]"]
    );
}

#[test]
fn a_cycle_may_rest_on_one_condition_only() {
    let maybe = |name, wanted| {
        running(
            name,
            &format!("if [ -f x ]; then SYNC want {name} {wanted}; fi\n{}", lines(name, "")),
            "",
        )
    };
    let found = only(&project(&[&maybe("a", "b"), &unit("b", "a")]), DEADLOCK);
    assert!(text(&found["message"]).contains("assuming"));
    assert_eq!(codes(&[&maybe("a", "b"), &maybe("b", "a")]), NONE);
}

#[test]
fn a_rule_between_units_that_only_some_owners_get_has_a_note() {
    let for_admins = |awaited: &str| {
        let rule = after("b", awaited).replacen(
            '{',
            "{\ncount = contains(data.coder_workspace_owner.me.groups, \"admins\") ? 1 : 0",
            1,
        );
        codes(&[OWNER, &unit("a", "b"), &unit("b", ""), &running("c", "make", ""), &rule])
    };
    assert_eq!(for_admins("a"), [UNCHECKED]);
    assert_eq!(for_admins("c"), NONE);
}
