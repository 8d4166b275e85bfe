//! Changes that cannot be judged are named, and never pass for no change.

use super::*;

const OWNER: &str = "data \"coder_workspace_owner\" \"me\" {}\n";
const IS_ADMIN: &str = "contains(data.coder_workspace_owner.me.groups, \"admins\")";

#[track_caller]
fn assert_gap(project: &Project, expected: &str) {
    let gaps = gaps(&compare(project));
    assert!(gaps.iter().any(|gap| gap.contains(expected)), "{gaps:?}");
}

#[test]
fn a_rule_that_is_in_doubt_on_one_side_is_named() {
    let sure = template(&["b a"]);
    let count = format!("\"b_a\" {{\n  count = {IS_ADMIN} ? 1 : 0");
    let gated = sure.replace("\"b_a\" {", &count) + OWNER;
    assert_gap(&both(&sure, &gated), "may not hold");
    assert_gap(&both(&gated, &sure), "may not hold");

    let requires = format!("requires = {IS_ADMIN} ? \"success\" : \"completion\"");
    let varying = template(&[]) + &waits("b", "a", &requires) + OWNER;
    assert_gap(&both(&sure, &varying), "requires is not known");
}

#[test]
fn a_sync_wait_that_comes_under_a_condition_is_named() {
    let with = |guard: &str| {
        let provider = "script = \"coder exp sync start a; coder exp sync complete a\"";
        let waiter = format!("script = \"{guard}coder exp sync want b a; coder exp sync start b\"");
        [AGENT, &script("a", provider), &script("b", &waiter)].concat()
    };
    assert_gap(&both(&with(""), &with("[ -f x ] && ")), "may not wait");
}

#[test]
fn what_keeps_the_rules_from_running_as_they_read_is_named() {
    let old = template(&["b a"]);
    let pin = "terraform {\nrequired_providers {\n\
               coder = { source = \"coder/coder\", version = \"~> 2.5.0\" }\n}\n}\n";

    assert_gap(&both(&old, &old.replace("data \"", "resource \"")), "refused");
    assert_gap(&both(&old, &(old.clone() + pin)), "refused");
    assert_gap(&both(&old, &old).file("new/main.tofu", template(&[])), ".tofu");
}
