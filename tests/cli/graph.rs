//! `graph` and `why`.

mod failure;
mod modules;
mod pictures;
mod races;
mod why;

use serde_json::{Value, json};

use crate::support::{
    AGENT, Output, Project, order, repository_root, run_in, script, scripts, text,
};

/// A rule between scripts of one module, by their names. `more` are further arguments.
fn waits(run: &str, after: &str, more: &str) -> String {
    let selector = |name: &str| {
        if name.starts_with("module.") { name.into() } else { format!("coder_script.{name}") }
    };
    let list =
        |names: &str| format!("{:?}", names.split(' ').map(selector).collect::<Vec<String>>());
    let name: String = format!("{run}_{after}")
        .chars()
        .filter(|c| c.is_alphanumeric() || *c == '_')
        .take(60)
        .collect();
    order(&name, &list(run), &format!("{}\n{more}", list(after)))
}

const COMPLETION: &str = "requires = \"completion\"";
const STOP: &str = "run_on_stop = true";
const OPAQUE: &str = "module \"corp\" {\n  source = \"git::https://example.com/corp.git\"\n  agent_id = coder_agent.main.id\n}\n";
const UNKNOWN: &str = "variable \"unset\" {}\n";

/// A script that starts `unit` after the `wanted` ones, and completes it from a trap or at its end.
fn unit(name: &str, wanted: &str, is_trapped: bool) -> String {
    let complete = format!("coder exp sync complete {name}");
    let (first, last) = if is_trapped {
        (format!("trap '{complete}' EXIT"), "")
    } else {
        (String::new(), &*complete)
    };
    let want = if wanted.is_empty() {
        String::new()
    } else {
        format!("coder exp sync want {name} {wanted}")
    };
    script(
        name,
        &format!(
            "script = <<-EOT\n{first}\n{want}\ncoder exp sync start {name}\nwork\n{last}\nEOT"
        ),
    )
}

/// The text of a module with these start scripts, and a call of the folder `./NAME`.
fn module(names: &[&str]) -> String {
    names.iter().fold("variable \"agent_id\" {}\n".into(), |text, name| {
        text + &script(name, "agent_id = var.agent_id")
    })
}

fn call(name: &str, more: &str) -> String {
    format!(
        "module \"{name}\" {{\n  source = \"./{name}\"\n  agent_id = coder_agent.main.id\n  {more}\n}}\n"
    )
}

fn example(arguments: &[&str]) -> Output {
    run_in(repository_root(), arguments)
}

fn graph_json(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["graph", "--format", "json"], arguments].concat()).json()
}

fn column<'a>(graph: &'a Value, part: &str, field: &str) -> Vec<&'a str> {
    graph[part].as_array().unwrap().iter().map(|row| text(&row[field])).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[test]
fn the_valid_example_is_shown_in_waves() {
    let output = example(&["graph", "examples/ordered"]);
    assert_eq!((output.status, &*output.stderr), (0, ""));
    insta::assert_snapshot!(output.stdout);
    assert_eq!(example(&["check", "--strict", "examples/ordered"]).status, 0);
}

#[test]
fn the_broken_example_is_still_drawn_and_says_what_is_missing() {
    let checked = example(&["check", "--format", "json", "examples/broken"]);
    assert_eq!(
        checked.codes(),
        ["error[unknown-selector]", "error[cycle]", "error[unknown-instance]"]
    );
    let output = example(&["graph", "examples/broken"]);
    assert_eq!(output.status, 1);
    insta::assert_snapshot!(output.stdout + "--- standard error\n" + &output.stderr);
}

#[test]
fn every_runtime_and_phase_has_its_own_waves() {
    let project = Project::with(
        scripts(&["a", "b", "c", "idle"])
            + "resource \"coder_agent\" \"gpu\" {\n  startup_script = \"true\"\n}\n"
            + &script("driver", "agent_id = coder_agent.gpu.id")
            + &script("both", "run_on_start = true\nrun_on_stop = true")
            + &script("nightly", "run_on_start = false")
            + &script("lost", "agent_id = var.unset")
            + &script("either", "run_on_start = var.unset")
            + &script("some", "count = var.unset")
            + &[
                UNKNOWN,
                OPAQUE,
                &waits("b", "a", ""),
                &waits("c", "a b some module.corp", COMPLETION),
            ]
            .concat(),
    );
    insta::assert_snapshot!(project.run(&["graph"]).stdout);
}

#[test]
fn json_keeps_what_is_not_sure_out_of_scripts_and_dependencies() {
    let project = Project::with(
        scripts(&["a"])
            + &[unit("db", "", true), unit("app", "db", true), script("some", "count = var.unset")]
                .concat()
            + &[UNKNOWN, OPAQUE, &waits("a", "db some module.corp", "")].concat(),
    );
    let graph = graph_json(&project, &[]);
    assert_eq!(
        column(&graph, "scripts", "address"),
        ["coder_script.a", "coder_script.app", "coder_script.db"]
    );
    let (runtime, phase) = ("coder_agent.main", "start");
    assert_eq!(
        graph["dependencies"],
        json!([{"run": "coder_script.a", "after": "coder_script.db", "requires": "success", "runtime": runtime, "phase": phase}])
    );
    assert_eq!(
        graph["sync_dependencies"],
        json!([{"run": "coder_script.app", "after": "coder_script.db", "unit": "db", "runtime": runtime, "phase": phase}])
    );
    assert_eq!(column(&graph, "possible_scripts", "address"), ["coder_script.some[*]"]);
    assert_eq!(
        column(&graph, "possible_dependencies", "after"),
        ["coder_script.some[*]", "module.corp"]
    );
    assert_eq!(column(&graph, "opaque_modules", "address"), ["module.corp"]);
}

#[test]
fn json_has_each_scripts_settings_and_place() {
    let secret = "variable \"name\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n";
    let project = Project::with(
        "resource \"coder_agent\" \"main\" {\n  startup_script = \"true\"\n}\n".to_owned()
            + &script("a", "display_name = \"A\"\ntimeout = 30\nstart_blocks_login = true")
            + &script("b", "display_name = var.name")
            + secret,
    );
    let graph = graph_json(&project, &[]);
    let fields = |script: &Value| {
        json!(["display_name", "timeout", "blocks_login", "file", "line"].map(|name| &script[name]))
    };
    assert_eq!(fields(&graph["scripts"][0]), json!(["A", 30, true, "main.tf", 4]));
    assert_eq!(fields(&graph["scripts"][1]), json!([null, null, false, "main.tf", 11]));
    assert_eq!(
        fields(&graph["agent_scripts"][0]),
        json!(["Startup Script", null, false, "main.tf", 2])
    );

    for (format, mark) in [
        ("text", "(blocks login)"),
        ("dot", ",bold"),
        ("mermaid", "classDef blocking"),
        ("svg", "plain blocking"),
    ] {
        let output = project.run(&["graph", "--format", format]).stdout;
        assert_eq!(
            (output.matches(mark).count(), output.contains("hunter2")),
            (1, false),
            "{output}"
        );
    }
}

#[test]
fn draft_rules_are_drawn() {
    let rule = |run: &str, state: &str| {
        format!(
            "rule {{\nrun = [coder_script.{run}.id]\nafter = [coder_script.a.id]\nstate = \"{state}\"\n}}\n"
        )
    };
    let draft = format!(
        "resource \"coder_script_order\" \"o\" {{\n{}{}}}\n",
        rule("b", "completes"),
        rule("c", "starts")
    );
    let project = Project::with(scripts(&["a", "b", "c"]) + &draft);
    assert_eq!(
        column(&graph_json(&project, &[]), "dependencies", "requires"),
        ["completion", "start"]
    );
    let output = project.run(&["graph"]);
    assert_eq!(output.status, 1);
    assert_has(&output.stdout, "coder_script.c\n      waits for coder_script.a (start)");
    assert_has(&project.run(&["graph", "--format", "svg"]).stdout, "class=\"arrow start\"");
    assert_has(&project.run(&["why", "b", "a"]).stdout, "waits for coder_script.a (completion)");
    assert!(!project.run(&["graph", "--fail", "a"]).stdout.contains("skipped"));
}

#[test]
fn whatever_hides_edges_is_told() {
    let base = scripts(&["a", "b"]) + &script("bye", STOP) + UNKNOWN;
    let unread = Project::with(base.clone()).file("more.tf", "data \"x\" {");
    let refused = Project::with(base.clone() + &waits("a", "bye", ""));
    let allowed = Project::with(base.clone() + &waits("a", "a", ""))
        .file(".orderlint.toml", "[levels]\nself-dependency = \"allow\"");
    let unknown = Project::with(base.clone() + &order("o", "[\"coder_script.a\"]", "var.unset"));
    let invalid = Project::with(base + &script("c", "count = 1 + \"x\""));
    for (project, status) in [(unread, 1), (refused, 1), (allowed, 0), (unknown, 0), (invalid, 1)] {
        let output = project.run(&["graph"]);
        assert_eq!(output.status, status, "{}", output.stderr);
        assert_has(&output.stdout, "coder_script.b");
        assert_has(&output.stderr, "warning: the graph is incomplete: m");
        assert_eq!(column(&graph_json(&project, &[]), "gaps", "message").len(), 1);
        assert_has(&project.run(&["graph", "--format", "svg"]).stdout, "Incomplete");
        assert_has(
            &project.run(&["graph", "--fail", "b"]).stderr,
            "this could change the outcomes",
        );
        assert_has(&project.run(&["why", "a", "b"]).stdout, "This could change the answer");
    }
}

#[test]
fn flags_and_the_configuration_choose_the_start() {
    let parameter = "data \"coder_parameter\" \"n\" {\n  name = \"n\"\n  default = 1\n}\ndata \"coder_workspace\" \"me\" {}\n";
    let project = Project::with(
        [AGENT, parameter, OPAQUE].concat()
            + &script(
                "a",
                "count = data.coder_parameter.n.value * data.coder_workspace.me.start_count",
            )
            + &script("warm", "count = data.coder_workspace.me.prebuild_count")
            + &waits("a", "warm", ""),
    );
    let count = |project: &Project, flags: &[&str]| {
        column(&graph_json(project, flags), "scripts", "address").len()
    };
    assert_eq!(count(&project, &[]), 1);
    assert_eq!(count(&project, &["--param", "n=3"]), 3);
    assert_eq!(count(&project, &["--build", "prebuild"]), 2);
    assert_eq!(count(&project, &["--build", "stop"]), 0);
    assert_has(
        &project.run(&["graph", "--build", "stop"]).stderr,
        "resolves no rule in a stop build",
    );
    assert_has(&project.run(&["graph", "--var", "m=3"]).stderr, "--var m names nothing");

    let config = "[parameters]\nn = \"2\"\n[module-paths]\n\"git::https://example.com/corp.git\" = \"corp\"\n";
    let project = project.file(".orderlint.toml", config).file("corp/main.tf", module(&["s"]));
    assert_eq!(count(&project, &[]), 3);
    assert_has(
        &project.run(&["why", "a[1]", "module.corp.coder_script.s"]).stdout,
        "race at start",
    );
}

#[test]
fn a_path_must_lead_to_one_template() {
    let project = Project::empty().file("docs/a.md", "").file("all/one/main.tf", scripts(&["a"]));
    for path in ["all/one", "all/one/main.tf", "all"] {
        assert_has(&project.run(&["graph", path]).stdout, "coder_script.a");
    }
    let project = project.file("all/two/main.tf", AGENT);
    assert_eq!(project.run(&["graph", "all/two"]).stdout, "This start has no scripts.\n");
    for (path, message) in [
        ("all", "all/one and all/two"),
        ("docs", "no template"),
        ("docs/a.md", "no template"),
        ("x", "cannot read x"),
    ] {
        let output = project.run(&["graph", path]);
        assert_eq!((output.status, &*output.stdout), (2, ""));
        assert_has(&output.stderr, message);
    }
}

#[test]
fn a_dense_rule_costs_its_sides_and_not_their_product() {
    let dense = |count: usize| {
        let side = |name| script(name, &format!("count = {count}"));
        Project::with(AGENT.to_owned() + &side("a") + &side("b") + &waits("a", "b", ""))
    };
    let project = dense(300);
    assert!(project.run(&["graph"]).stdout.lines().count() < 1_000);
    assert_has(&project.run(&["graph", "--format", "dot"]).stdout, "a × 300");
    let output = dense(600).run(&["graph"]);
    assert_eq!(output.status, 2);
    assert_has(&output.stderr, "360000 dependencies");
}

#[test]
fn a_sensitive_unit_name_is_never_printed() {
    let secret = "variable \"name\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n";
    let project = Project::with(
        [AGENT, secret].concat()
            + &script(
                "a",
                "script = \"coder exp sync start ${var.name}; coder exp sync complete ${var.name}\"",
            )
            + &unit("b", "${var.name}", true),
    );
    assert_has(&project.run(&["graph"]).stdout, "waits for coder_script.a (sync unit");
    let formats = ["text", "json", "dot", "mermaid", "svg"]
        .map(|format| project.run(&["graph", "--format", format]));
    for output in formats
        .into_iter()
        .chain([project.run(&["why", "b", "a"]), project.run(&["graph", "--fail", "a"])])
    {
        assert!(!(output.stdout + &output.stderr).contains("hunter2"));
    }
}
