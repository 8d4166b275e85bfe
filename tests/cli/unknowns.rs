//! Unknown is neither empty nor wrong, and only what Terraform cannot plan either is an error.

use crate::support::{Project, order, script, scripts};

const UNKNOWNS: &str = "data \"external\" \"x\" {}\nresource \"terraform_data\" \"t\" {\ninput = coder_agent.main.id\n}\nlocals {\nx = data.external.x.result\n}\n";

/// These templates run their agents on nothing.
const SKETCH: &[&str] = &["--allow", "unused-agent"];

fn codes(more: &str, after: &str) -> Vec<String> {
    Project::with(format!(
        "{UNKNOWNS}{}{more}{}",
        scripts(&["a", "b"]),
        order("o", r#"["coder_script.a"]"#, after)
    ))
    .check(SKETCH)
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
    let other = "resource \"docker_volume\" \"home\" {\ncount = local.nothing\n}\n";
    assert_eq!(codes(other, r#"["coder_script.b"]"#), [""; 0]);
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
    let found = &project.check(&["--allow", "duplicate-name"]).diagnostics()[0];
    assert!(
        found["file"] == "main.tf" && found["help"].to_string().contains("module.m"),
        "{found}"
    );
}

/// The findings for a selected script that has this `count`.
fn counting(more: &str, count: &str) -> Vec<String> {
    let ids = script("many", "count = 2")
        + "locals {\nids = coder_script.many[*].id\nid = local.ids[0]\n}\n";
    let counted = script("c", &format!("count = {count}"));
    codes(&format!("{ids}{counted}{more}"), r#"["coder_script.b", "coder_script.c"]"#)
}

#[test]
fn a_count_from_after_apply_is_an_error_through_every_function() {
    for count in [
        "length(compact(local.ids))",
        "length(compact([local.id])) > 0 ? 1 : 0",
        "length(distinct(local.ids))",
        "length(try(local.ids, []))",
        "length(split(\"-\", local.id))",
        "length([for id in local.ids : id if id != \"\"])",
        "length(local.id) + 1",
        "contains(local.ids, \"a\") ? 1 : 0",
        "contains([], local.id) ? 1 : 0",
        "alltrue([local.id != \"\", false]) ? 1 : 0",
        "upper(local.id) == \"A\" ? 1 : 0",
        "endswith(local.id, \"a\") ? 1 : 0",
        "yamlencode(local.ids) == \"\" ? 1 : 0",
        "formatdate(\"YYYY\", timestamp()) > 2020 ? 1 : 0",
        "\"id-${local.id}\" == \"id-a\" ? 1 : 0",
        "try(coder_script.many[0], null).run_on_start ? 1 : 0",
    ] {
        assert_eq!(counting("", count), ["error[invalid-expression]"], "{count}");
    }
}

#[test]
fn what_terraform_can_tell_when_it_plans_is_no_error() {
    for count in [
        "length(local.ids)",
        "length(flatten([local.ids, local.id]))",
        "length(formatlist(\"%s\", local.ids))",
        "lookup({ a = local.id, b = 1 }, \"b\", 0)",
        "anytrue([local.id == \"\", true]) ? 1 : 0",
        "\"id-${local.id}\" != \"\" ? 1 : 0",
    ] {
        assert_eq!(counting("", count), [""; 0], "{count}");
    }

    // Terraform may know these too, from bounds that we do not follow.
    for count in [
        "length(sort(local.ids))",
        "length(toset([local.id]))",
        "length([for id in toset([local.id]) : 1])",
        "length(compact(local.ids)) >= 0 ? 1 : 0",
        "length(local.id) * 0",
        "length(local.id == \"\" ? [\"a\"] : [\"b\"])",
        "upper(local.id) != null ? 1 : 0",
    ] {
        assert_eq!(counting("", count), ["note[unchecked]"], "{count}");
    }
}

#[test]
fn an_imported_resource_is_known_when_terraform_plans() {
    let import = "import {\nto = terraform_data.t\nid = \"a\"\n}\n";
    let count = "terraform_data.t.id == \"a\" ? 1 : 0";
    assert_eq!(counting(import, count), ["note[unchecked]"]);
    assert_eq!(counting("", count), ["error[invalid-expression]"]);
}

#[test]
fn an_agent_is_followed_through_functions_that_hide_it_until_apply() {
    let other = "resource \"coder_agent\" \"other\" {\ncount = 1\n}\n";
    for agent in [
        "try(coder_agent.other[0].id, null)",
        "try(coder_agent.other[0], null).id",
        "one(try(coder_agent.other[*].id, []))",
        "compact(coder_agent.other[*].id)[0]",
        "try(coder_agent.other[0].id, \"\") != \"\" ? coder_agent.other[0].id : coder_agent.main.id",
        "coalesce(try(coder_agent.other[0].id, null), \"\")",
    ] {
        let blocks = script("c", &format!("agent_id = {agent}")) + other;
        assert_eq!(codes(&blocks, r#"["coder_script.c"]"#), ["error[cross-runtime]"], "{agent}");
    }
}

/// The findings for a module whose script counts on a data source, when its call has `depends_on`.
fn waiting_for(entry: &str) -> Vec<String> {
    let calls = format!(
        r#"
module "m" {{
  source     = "./m"
  agent_id   = coder_agent.main.id
  depends_on = [{entry}]
}}
module "empty" {{ source = "./empty" }}
module "fed" {{
  source = "./empty"
  v      = local.id
}}
module "full" {{ source = "./full" }}
module "absent" {{
  source = "./full"
  count  = 0
}}
module "unseen" {{ source = "example.com/acme/unseen/coder" }}
locals {{ id = coder_agent.main.id }}
"#
    );
    let counted =
        script("s", "agent_id = var.agent_id\ncount = data.coder_workspace.me.start_count");
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b", "module.m"]"#);

    Project::with(scripts(&["a", "b"]) + &script("none", "count = 0") + &calls + &rule)
        .file(
            "m/main.tf",
            "variable \"agent_id\" {}\ndata \"coder_workspace\" \"me\" {}\n".to_owned() + &counted,
        )
        .file("empty/main.tf", "variable \"v\" { default = 1 }\n")
        .file("full/main.tf", "resource \"terraform_data\" \"t\" {}\noutput \"o\" { value = 1 }\n")
        .check(SKETCH)
        .codes()
}

#[test]
fn depends_on_puts_off_the_data_sources_of_a_module() {
    // The script has no instance, but it refers to the agent.
    for entry in ["coder_agent.main", "module.full", "module.fed", "local.id", "coder_script.none"]
    {
        assert_eq!(waiting_for(entry), ["error[invalid-expression]"], "{entry}");
    }
    for entry in ["module.empty", "module.absent", "module.full.o"] {
        assert_eq!(waiting_for(entry), [""; 0], "{entry}");
    }
    assert_eq!(waiting_for("module.unseen"), ["note[unchecked]"]);
}

/// Terraform's graph has blocks, so a way through a module counts whatever its instances are.
#[test]
fn depends_on_follows_the_graph_of_blocks() {
    let called_with = |argument: &str| {
        let calls = format!(
            "module \"m\" {{\nsource = \"./m\"\nagent_id = coder_agent.main.id\n{argument}\n}}\n\
             module \"absent\" {{\nsource = \"./relay\"\ncount = 0\nv = coder_agent.main.id\n}}\n"
        );
        let waiting = "variable \"agent_id\" {}\nvariable \"v\" { default = 1 }\n\
                       data \"coder_workspace\" \"me\" { depends_on = [var.v] }\n";
        let counted =
            script("s", "agent_id = var.agent_id\ncount = data.coder_workspace.me.start_count");
        let relay =
            "variable \"v\" {}\noutput \"v\" { value = var.v }\noutput \"one\" { value = 1 }\n";

        Project::with(
            scripts(&["a"]) + &calls + &order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#),
        )
        .file("m/main.tf", waiting.to_owned() + &counted)
        .file("relay/main.tf", relay)
        .check(SKETCH)
        .codes()
    };
    for argument in ["v = module.absent[*].v", "count = coder_script.a.run_on_start ? 1 : 0"] {
        assert_eq!(called_with(argument), ["error[invalid-expression]"], "{argument}");
    }
    assert_eq!(called_with("v = try(module.absent[0].one, 1)"), [""; 0]);
}

#[test]
fn a_data_source_that_uses_a_resource_is_put_off() {
    let described_by = |description: &str| {
        let parameter = format!(
            "data \"coder_parameter\" \"p\" {{\nname = \"p\"\ntype = \"bool\"\ndefault = true\ndescription = {description}\n}}\nlocals {{\nflag = coder_script.b.run_on_start\n}}\n"
        );
        counting(&parameter, "data.coder_parameter.p.value ? 1 : 0")
    };
    assert_eq!(described_by("coder_script.b.run_on_start"), ["error[invalid-expression]"]);
    assert_eq!(described_by("local.id"), ["error[invalid-expression]"]);
    assert_eq!(described_by("local.flag"), [""; 0]);
}
