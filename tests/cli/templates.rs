//! What Coder and its provider refuse in any template.

use serde_json::json;

use crate::support::{AGENT, Project, order, script, scripts, text};

const CLEAN: [&str; 0] = [];
const MACHINE: &str =
    "resource \"docker_container\" \"main\" {\nenv = [coder_agent.main.token]\n}\n";

/// `arguments` are separated by `; `.
fn block(header: &str, arguments: &str) -> String {
    format!("{header} {{\n{}\n}}\n", arguments.replace("; ", "\n"))
}

fn app(name: &str, arguments: &str) -> String {
    block(&format!("resource \"coder_app\" \"{name}\""), arguments)
}

fn parameter(name: &str, arguments: &str) -> String {
    block(
        &format!("data \"coder_parameter\" \"{name}\""),
        &format!("name = \"{name}\"; {arguments}"),
    )
}

fn checkbox(name: &str, default: bool) -> String {
    parameter(name, &format!("type = \"bool\"; default = {default}"))
}

fn registry(name: &str, module: &str, arguments: &str) -> String {
    let source = format!("source = \"registry.coder.com/coder/{module}/coder\"");
    block(
        &format!("module \"{name}\""),
        &format!("{source}; agent_id = coder_agent.main.id; {arguments}"),
    )
}

fn pin(version: &str) -> String {
    let coder = format!("coder = {{ source = \"coder/coder\", version = \"{version}\" }}");
    block("terraform", &block("required_providers", &coder))
}

fn whole(rest: &str) -> Project {
    Project::with([AGENT, MACHINE, rest].concat())
}

fn codes(rest: &str) -> Vec<String> {
    whole(rest).check(&[]).codes()
}

/// The message and the help of the one finding.
#[track_caller]
fn only(project: &Project, flags: &[&str], code: &str) -> String {
    let output = project.check(flags);
    assert_eq!(output.codes(), [code], "{}", output.stdout);
    let found = &output.diagnostics()[0];
    format!("{} {}", text(&found["message"]), text(&found["help"]))
}

#[test]
fn a_schedule_must_suit_the_provider_and_the_agent() {
    for (cron, words) in [
        ("\"0 22 * * 0\"", "\"0\" is no month"),
        ("\"\"", "leave `cron` out"),
        ("\"@hourly\"", "write `cron = \"0 0 * * * *\"`"),
        ("\"@every 5m\"", "the agent refuses"),
    ] {
        let project = whole(&script("a", &format!("cron = {cron}")));
        let said = only(&project, &[], "error[invalid-script]");
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(codes(&script("a", "cron = null")), CLEAN);
    let optional = script("a", "run_on_start = true\ncron = var.c != \"\" ? var.c : null");
    assert_eq!(codes(&(block("variable \"c\"", "default = \"\"") + &optional)), CLEAN);
    assert_eq!(codes(&script("a", "count = 0\ncron = \"@daily\"")), CLEAN);
    assert_eq!(codes(&script("a", "cron = \"0 0 ${coder_agent.main.id} * * *\"")), CLEAN);
}

#[test]
fn a_rule_in_a_script_is_shown_as_it_should_be() {
    for (arguments, run, after) in [
        ("after = [coder_script.a.id]\nrequires = \"success\"", "b", "a"),
        ("before = \"coder_script.a\"", "a", "b"),
        ("rule {\nafter = [\"coder_script.a\"]\n}", "b", "a"),
    ] {
        let project = whole(&(script("a", "") + &script("b", arguments)));
        let said = only(&project, &[], "error[unknown-argument]");
        let rule = &said[said.find("data \"").unwrap()..];
        assert_eq!(
            rule,
            order(
                "b",
                &format!("[\"coder_script.{run}\"]"),
                &format!("[\"coder_script.{after}\"]")
            )
            .trim_end()
        );
    }
}

#[test]
fn names_must_be_host_names() {
    for slug in ["Web", "a_b", "a--b", "-a", "a-", "é"] {
        assert_eq!(
            codes(&app("a", &format!("slug = \"{slug}\""))),
            ["error[invalid-name]"],
            "{slug}"
        );
    }
    assert_eq!(codes(&app("a_b", "slug = \"2-web\"")), CLEAN);
    assert_eq!(Project::with("resource \"coder_agent\" \"Dev-1\" {}").check(&[]).codes(), CLEAN);

    let given = registry("ide", "code-server", "version = \"1.5.2\"; slug = \"my_ide\"");
    let found = whole(&given).check(&[]).diagnostics();
    assert_eq!((found.len(), &found[0]["start"]["line"]), (1, &json!(9)), "{found:#?}");
}

#[test]
fn a_clash_names_the_start_that_has_it() {
    let optional = |name: &str| {
        let count = format!("count = data.coder_parameter.{name}.value ? 1 : 0");
        checkbox(name, false) + &app(name, &format!("{count}; slug = \"ide\""))
    };
    let found = whole(&(optional("a") + &optional("b"))).check(&[]).diagnostics();
    assert_eq!((found.len(), text(&found[0]["code"])), (1, "duplicate-name"));
    assert_eq!(found[0]["when"]["parameters"], json!({ "a": "true", "b": "true" }));
}

#[test]
fn names_clash_across_instances_and_modules() {
    let ide = |name, more| registry(name, "code-server", &format!("version = \"1.5.2\"; {more}"));
    let dotfiles = registry("d", "dotfiles", "version = \"1.2.1\"");
    let error = ["error[duplicate-name]"];

    assert_eq!(codes(&app("a", "for_each = toset([\"a\", \"b\"]); slug = \"x\"")), error);
    assert_eq!(codes(&app("a", "for_each = toset([\"a\", \"b\"]); slug = each.key")), CLEAN);
    assert_eq!(codes(&(ide("a", "") + &ide("b", ""))), error);
    assert_eq!(codes(&(ide("a", "") + &ide("b", "slug = \"b\""))), CLEAN);
    assert_eq!(codes(&(dotfiles + &parameter("dotfiles_uri", ""))), error);
    assert_eq!(
        Project::with(AGENT.to_owned() + &AGENT.replace("main", "Main")).check(&[]).codes(),
        error
    );

    let floating = registry("a", "code-server", "") + &app("b", "slug = \"code-server\"");
    assert_eq!(codes(&floating), ["warning[duplicate-name]"]);
    let unsure =
        app("a", "count = length(data.http.x.body); slug = \"x\"") + &app("b", "slug = \"x\"");
    assert_eq!(codes(&(unsure + "data \"http\" \"x\" {}\n")), CLEAN);
}

fn option(name: &str, value: &str) -> String {
    block("option", &format!("name = \"{name}\"; value = \"{value}\""))
}

#[test]
fn a_parameter_is_refused_as_the_provider_refuses_it() {
    let (a, number) = (option("A", "a"), "type = \"number\"");
    let many = "type = \"list(string)\"; form_type = \"multi-select\"";
    let validation = |arguments| block("validation", arguments);
    let refused = [
        ("ephemeral = true; default = 1".into(), "not mutable"),
        ("ephemeral = true; mutable = true".into(), "no default"),
        ("form_type = \"slider\"".into(), "can be \"input\" or \"textarea\""),
        (a.clone() + &option("B", "a"), "two options with the value \"a\""),
        (a.clone() + &option("A", "b"), "two options with the name \"A\""),
        (format!("{number}; {a}"), "the option \"a\", which is no number"),
        ("type = \"bool\"; default = \"yes\"".into(), "no bool"),
        ("type = \"list(string)\"; default = \"a,b\"".into(), "jsonencode"),
        (format!("default = \"\"; {a}"), "none of its options"),
        (format!("{many}; default = jsonencode([\"a\", \"b\"]); {a}"), "\"b\", which is none"),
        (format!("default = 1; {}", validation("min = 0")), "cannot have a `min`"),
        (format!("{number}; default = 9; {}", validation("max = 8")), "above the `max` of 8"),
        (format!("{number}; default = 1.5; {}", validation("min = 1")), "no whole number"),
        (format!("{number}; {}", validation("min = 1")), "has no default"),
        (format!("{number}; default = 1; {}", validation("monotonic = \"up\"")), "increasing"),
        (format!("default = \"a\"; {}", validation("regex = \"a\"")), "without an `error`"),
        (
            format!("default = \"a\"; {}", validation("regex = \"^(?!b)\"; error = \"x\"")),
            "looks ahead",
        ),
        (validation("regex = \"*.git\"; error = \"x\""), "repeats nothing"),
        (validation("regex = \"^[a-z+$\"; error = \"x\""), "without its partner"),
        (
            format!("default = \"a\"; {}", validation("regex = \"^b\"; error = \"x\"")),
            "does not match",
        ),
    ];
    for (arguments, words) in refused {
        let said = only(&whole(&parameter("p", &arguments)), &[], "error[invalid-parameter]");
        assert!(said.contains(words), "{arguments}: {said}");
    }

    let taken = [
        a.clone(),
        format!("default = null; {a}"),
        format!("{number}; default = 1.5"),
        format!("{number}; default = 2; {}", option("two", "2")),
        "type = \"bool\"; default = 1".into(),
        format!("{many}; default = \"[]\"; {a}"),
        format!("default = coder_agent.main.id; {a}"),
        validation("regex = \"^[a-z]*$\"; error = \"x\""),
        validation("regex = \"{a}|[[(]|^$\"; error = \"x\""),
    ];
    for arguments in taken {
        assert_eq!(codes(&parameter("p", &arguments)), CLEAN, "{arguments}");
    }
}

#[test]
fn a_default_counts_only_in_the_import_and_with_a_provider_that_checks_it() {
    let empty = parameter("p", &format!("default = \"\"; {}", option("A", "a")));
    assert_eq!(codes(&(pin("~> 2.3.0") + &empty)), CLEAN);
    assert_eq!(codes(&(pin("~> 2.3") + &empty)), ["error[invalid-parameter]"]);
    assert_eq!(whole(&empty).check(&["--param", "p=a"]).codes(), CLEAN);

    let follows = option("A", "${data.coder_parameter.on.value ? \"a\" : \"b\"}");
    let project =
        whole(&(checkbox("on", true) + &parameter("p", &format!("default = \"a\"; {follows}"))));
    assert_eq!(project.check(&[]).codes(), CLEAN);
    assert_eq!(project.check(&["--param", "on=false"]).codes(), CLEAN);
}

#[test]
fn a_parameter_that_a_checkbox_brings_is_judged_but_for_its_default() {
    let brought = |arguments: String| {
        let count = "count = data.coder_parameter.on.value ? 1 : 0";
        whole(&(checkbox("on", false) + &parameter("p", &format!("{count}; {arguments}"))))
    };
    let twice = brought(option("A", "a") + &option("B", "a"));
    assert!(only(&twice, &[], "error[invalid-parameter]").contains("when on = true"));
    assert_eq!(brought(format!("default = \"b\"; {}", option("A", "a"))).check(&[]).codes(), CLEAN);
}

#[test]
fn a_script_that_only_tasks_have_needs_no_note() {
    let optional = script("b", "count = data.coder_task.me.enabled ? 1 : 0");
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let task = block("data \"coder_task\" \"me\"", "");
    assert_eq!(codes(&[task, script("a", ""), optional, rule].concat()), CLEAN);
}

#[test]
fn a_sensitive_value_is_not_judged() {
    let variable = block("variable \"v\"", "sensitive = true; default = \"Top_Secret\"");
    let uses = app("a", "slug = var.v") + &parameter("p", "type = \"number\"; default = var.v");
    assert!(!whole(&(variable + &uses)).check(&[]).stdout.to_lowercase().contains("secret"));
}

#[test]
fn an_agent_needs_a_resource_that_depends_on_it() {
    let volume = "resource \"docker_volume\" \"home\" {}\n";
    let with = |rest: &str| Project::with(scripts(&["a", "b"]) + rest).check(&[]).codes();
    let rule = order("o", "[\"coder_script.a\"]", "[\"coder_script.b\"]");
    let unseen = |input| {
        block("module \"vm\"", &format!("source = \"acme/vm/aws\"; x = coder_agent.main.{input}"))
    };

    assert_eq!(with(&rule), CLEAN);
    assert_eq!(with(volume), ["warning[unused-agent]"]);
    assert_eq!(with(&(rule.clone() + volume)), ["error[unused-agent]"]);
    assert_eq!(with(&(unseen("id") + &rule + volume)), ["warning[unused-agent]"]);
    for user in [
        unseen("token"),
        block("output \"token\"", "value = coder_agent.main.token"),
        block("resource \"coder_external_agent\" \"e\"", "agent_id = coder_agent.main.id"),
        block("resource \"aws_instance\" \"i\"", "user_data = data.cloudinit_config.c.rendered")
            + &block("data \"cloudinit_config\" \"c\"", "part {; content = local.init; }")
            + &block("locals", "init = coder_agent.main.init_script"),
    ] {
        assert_eq!(with(&(user.clone() + &rule + volume)), CLEAN, "{user}");
    }
}

#[test]
fn a_lone_module_gets_what_holds_whatever_its_inputs() {
    let variable = block("variable \"n\"", "type = number; default = 60");
    let lone = |arguments| {
        let own = script("a", &format!("agent_id = \"\"\n{arguments}"));
        Project::with(variable.clone() + &own).check(&[]).codes()
    };
    assert_eq!(lone("timeout = var.n"), CLEAN);
    assert_eq!(lone("timeout = var.n\nrun_on_start = false"), ["error[invalid-script]"]);
}

#[cfg(unix)]
#[test]
fn what_a_push_leaves_out_is_advice() {
    let project = |path: &str| {
        let reads = block("locals", &format!("a = file(\"${{path.module}}/{path}\")"));
        let files = ["web/a", "web/.config/a", "shared/a"];
        let project =
            Project::empty().git(".").file("web/main.tf", [AGENT, MACHINE, &reads].concat());
        files
            .iter()
            .fold(project, |project, file| project.file(file, ""))
            .link("web/link", "../shared")
    };
    for (path, words) in [("../shared/a", "outside"), (".config/a", "hidden"), ("link/a", "link")] {
        assert!(
            only(&project(path), &["--advice"], "note[not-uploaded]").contains(words),
            "{path}"
        );
        assert_eq!(project(path).check(&[]).codes(), CLEAN);
    }
    for path in ["a", "../web/a", "../missing"] {
        assert_eq!(project(path).check(&["--advice"]).codes(), CLEAN, "{path}");
    }

    let linked = project("a").file("shared/more.tf", "\n").link("web/more.tf", "../shared/more.tf");
    assert!(only(&linked, &["--advice", "web"], "note[not-uploaded]").contains("more.tf"));
}
