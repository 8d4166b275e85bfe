//! Unknown is neither empty nor wrong, and only what Terraform cannot plan either is an error.

use crate::support::{Project, order, script, scripts};

const UNKNOWNS: &str = "data \"external\" \"x\" {}\nresource \"terraform_data\" \"t\" {\ninput = coder_agent.main.id\n}\nlocals {\nx = data.external.x.result\n}\n";

fn codes(more: &str, after: &str) -> Vec<String> {
    Project::with(format!(
        "{UNKNOWNS}{}{more}{}",
        scripts(&["a", "b"]),
        order("o", r#"["coder_script.a"]"#, after)
    ))
    .check(&[])
    .codes()
}

#[test]
fn a_value_from_after_apply_is_an_error_however_it_arrives() {
    for after in [
        r#"["coder_script.${lower(coder_agent.main.token)}"]"#,
        r#"[coder_script.b.id == "" ? "coder_script.b" : "module.m"]"#,
        r#"split(",", terraform_data.t.output)"#,
        r#"[can(coder_script.b) ? "coder_script.b" : "module.m"]"#,
        r#"[format("coder_script.b[%q]", uuid())]"#,
    ] {
        assert_eq!(codes("", after), ["error[unknown-at-plan]"], "{after}");
    }
}

#[test]
fn it_is_no_error_if_terraform_may_not_need_it() {
    assert_eq!(
        codes("", r#"[local.x ? coder_script.b.id : "coder_script.b"]"#),
        ["note[unchecked]"]
    );
    assert_eq!(codes("", r#"[["coder_script.b", coder_script.b.id][0]]"#), [""; 0]);
    assert_eq!(codes("", r#"[provider::acme::name(coder_script.b.id)]"#), ["note[unchecked]"]);
}

#[test]
fn what_remains_of_a_partly_known_list_is_checked() {
    for after in [
        r#"["coder_script.typo", local.x]"#,
        r#"distinct(concat(["coder_script.typo"], local.x))"#,
        r#"toset(compact(flatten(["coder_script.typo", local.x])))"#,
        r#"[for name in ["typo", "b"] : "coder_script.${name}" if name != "b" || local.x]"#,
    ] {
        let mut codes = codes("", after);
        codes.sort();
        assert_eq!(codes, ["error[unknown-selector]", "note[unchecked]"], "{after}");
    }
}

#[test]
fn a_script_that_may_not_exist_proves_nothing() {
    let stop = script("c", "count = local.x\nrun_on_stop = true");
    assert_eq!(codes(&stop, r#"["coder_script.c"]"#), ["warning[mixed-phase]", "note[unchecked]"]);
}

#[test]
fn an_agent_is_followed_through_what_settles_after_apply() {
    let other = "resource \"coder_agent\" \"other\" {}\n";
    for (agent, expected) in [
        ("terraform_data.t.output", &[][..]),
        ("coalesce(null, coder_agent.other.id)", &["error[cross-runtime]"]),
        (
            "coder_agent.other.id != \"\" ? coder_agent.other.id : coder_agent.main.id",
            &["error[cross-runtime]"],
        ),
        ("local.x ? coder_agent.main.id : coder_agent.main.id", &[]),
        ("local.x ? coder_agent.main.id : coder_agent.other.id", &["note[unchecked]"]),
        ("coder_agent.main.token", &["error[unresolved-runtime]"]),
        ("\"main\"", &["error[unresolved-runtime]"]),
    ] {
        assert_eq!(
            codes(&(script("c", &format!("agent_id = {agent}")) + other), r#"["coder_script.c"]"#),
            expected,
            "{agent}"
        );
    }
}

#[test]
fn a_fault_that_ordering_does_not_need_is_not_ours() {
    assert_eq!(codes(&script("c", "count = local.nothing"), r#"["coder_script.b"]"#), [""; 0]);
    assert_eq!(
        codes("", r#"[true ? "coder_script.b" : local.nothing]"#),
        ["error[invalid-expression]"]
    );
    assert_eq!(
        codes("", r#"[try(local.nothing, "coder_script.b")]"#),
        ["error[invalid-expression]"]
    );
}

#[test]
fn a_parameter_that_waits_for_a_resource_is_read_too_late() {
    let waiting_for = |other: &str| {
        let parameter = format!(
            "data \"coder_parameter\" \"p\" {{\nname = \"p\"\ndefault = \"b\"\noption {{\nvalue = \"b\"\n}}\ndepends_on = [{other}]\n}}\n"
        );
        codes(
            &(parameter + &script("none", "count = 0")),
            r#"["coder_script.${data.coder_parameter.p.value}"]"#,
        )
    };
    assert_eq!(waiting_for("coder_script.b"), ["error[unknown-at-plan]"]);
    assert!(
        waiting_for("coder_script.none").is_empty() && waiting_for("data.external.x").is_empty()
    );
}

#[test]
fn an_id_from_a_module_is_the_rules_fault() {
    let call = "module \"m\" {\nsource = \"./m\"\n}\n";
    let project = Project::with(
        scripts(&["a"]) + call + &order("o", r#"["coder_script.a"]"#, "[module.m.id]"),
    );
    let project = project.file(
        "m/main.tf",
        scripts(&["inner"]) + "output \"id\" {\nvalue = coder_script.inner.id\n}\n",
    );
    let found = &project.check(&[]).diagnostics()[0];
    assert!(
        found["file"] == "main.tf" && found["help"].to_string().contains("module.m"),
        "{found}"
    );
}
