//! What a newcomer sees: help, the closing line, and what each common mistake is answered with.

use crate::support::{AGENT, Project, order, repository_root, run_in, script, scripts, text};

const CLONE: &str = r#"["coder_script.clone"]"#;
const INSTALL: &str = r#"["coder_script.install"]"#;

fn registry_module(name: &str, version: &str) -> String {
    format!(
        "module \"{name}\" {{\n  source = \"registry.coder.com/coder/{name}/coder\"\n  \
         version = \"{version}\"\n  agent_id = coder_agent.main.id\n  url = \"https://a/b\"\n}}\n"
    )
}

/// A template whose one rule ends in `after = {after}`.
fn template(after: &str) -> Project {
    let main = "resource \"coder_agent\" \"main\" {\n  startup_script = \"make\"\n}\n".to_owned()
        + "resource \"coder_app\" \"web\" {}\n"
        + "module \"tools\" {\n  source = \"./tools\"\n  count = 1\n}\n"
        + &script("clone", "display_name = \"Clone the repository\"")
        + &script("install", "")
        + &script("each", "for_each = toset([\"api\"])")
        + &order("o", INSTALL, after);
    Project::with(main).file("tools/main.tf", "")
}

fn helps(project: &Project) -> String {
    project.check(&[]).diagnostics().iter().map(|found| text(&found["help"]).to_owned()).collect()
}

#[test]
fn selecting_an_agents_own_script_says_to_move_it() {
    for (after, flag) in [
        (r#"["coder_agent.main.startup_script"]"#, "run_on_start"),
        (r#"["coder_agent.main[0].shutdown_script"]"#, "run_on_stop"),
        (r#"["coder_agent.main"]"#, "run_on_start"),
        (r#"["Startup Script"]"#, "run_on_start"),
        (r#"["coder_script.startup_script"]"#, "run_on_start"),
        ("[coder_agent.main.startup_script]", "run_on_start"),
    ] {
        let help = helps(&template(after));
        assert!(help.contains(&format!("move it into a `coder_script` with `{flag}")), "{help}");
        assert!(!help.contains("NAME"), "{help}");
    }
}

#[test]
fn other_common_mistakes_say_what_to_write() {
    for (after, expected) in [
        (r#"["Clone the repository"]"#, r#"write "coder_script.clone""#),
        (r#"["coder_scripts.clnoe"]"#, r#"did you mean "coder_script.clone"?"#),
        (r#"["coder_script.*"]"#, "no wildcards"),
        (r#"["coder_script.clone, module.tools"]"#, r#""coder_script.clone", "module.tools""#),
        (r#"["coder_script.each['api']"]"#, r#""coder_script.each[\"api\"]""#),
        (r#"["coder_script.each[each.key]"]"#, r#""coder_script.each[\"${each.key}\"]""#),
        (r#"["coder_app.web"]"#, "a `coder_app` is no script"),
        (r#"["local.first"]"#, "without quotes"),
        ("[module.tools]", r#"write "module.tools""#),
        ("[module.tools[0]]", r#"write "module.tools""#),
        (&format!("{CLONE}\nbefore = []"), "turn the rule around"),
        (&format!("{CLONE}\ndepends_on = []"), "write `after`"),
        (&format!("{CLONE}\ntimeout = 5"), "set `timeout` on the `coder_script`"),
    ] {
        let help = helps(&template(after));
        assert!(help.contains(expected), "{after}: {help}");
    }
}

#[test]
fn human_output_names_a_release_once_and_json_keeps_its_message() {
    let main = scripts(&[])
        + &script("save", "run_on_stop = true")
        + &registry_module("git-clone", "~> 1.0")
        + &order("o", r#"["coder_script.save"]"#, r#"["module.git-clone"]"#);
    let project = Project::with(main);
    let mentions = |text: &str| text.matches("git-clone 1.").count();

    let report = project.check(&[]);
    assert_eq!(report.codes(), ["warning[phase-filtered]", "warning[no-effect]"]);
    for found in report.diagnostics() {
        assert_eq!(mentions(text(&found["message"])), 2, "{found}");
    }

    let output = project.run(&["--quiet"]).stdout;
    for finding in output.trim_end().split("\n\n") {
        assert_eq!(mentions(finding), 1, "{finding}");
        assert!(
            finding.lines().nth(1).unwrap().starts_with("  assuming git-clone 1."),
            "{finding}"
        );
    }
}

#[test]
fn the_values_of_a_fault_have_a_line_of_their_own() {
    let output = run_in(repository_root(), &["examples/broken"]);
    assert!(
        output.stdout.contains("no instance [0]\n  when database = false\n"),
        "{}",
        output.stdout
    );
}

#[test]
fn quiet_prints_findings_and_nothing_else() {
    for format in ["human", "concise", "github"] {
        let clean = template(CLONE).run(&["--quiet", "--format", format]);
        assert_eq!((clean.status, &*clean.stdout, &*clean.stderr), (0, "", ""));

        let warned =
            template(r#"["module.tools"]"#).run(&["check", "-q", "-q", "--format", format]);
        assert_eq!(warned.status, 0);
        assert!(warned.stdout.contains("no-effect") && !warned.stdout.contains("Checked"));
    }
    assert_eq!(template(CLONE).check(&["--quiet"]).json()["summary"]["rules"], 1);
}

#[test]
fn a_misspelled_command_gets_the_right_one() {
    for (word, meant) in [("grahp", "`orderlint graph`"), ("fix", "`orderlint --fix`")] {
        let output = Project::empty().run(&[word]);
        assert_eq!(output.status, 2);
        assert!(output.stderr.contains(meant), "{}", output.stderr);
    }
}

#[test]
fn a_miswritten_value_is_refused_and_not_repeated() {
    let output = template(CLONE).run(&["--var", "token:hunter2"]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("'--var <NAME=VALUE>': expected a name"), "{}", output.stderr);
    assert!(!output.stderr.contains("hunter2"), "{}", output.stderr);
}

#[test]
fn the_command_that_reproduces_advice_asks_for_advice() {
    let toggle =
        "data \"coder_parameter\" \"on\" {\nname = \"on\"\ntype = \"bool\"\ndefault = false\n}\n";
    let clone = script("clone", "count = data.coder_parameter.on.value ? 1 : 0");
    let rule = order("o", INSTALL, CLONE);
    let project = Project::with([AGENT, toggle, &clone, &script("install", ""), &rule].concat());

    let shown = project.run(&["--advice"]).stdout;
    let command = shown.lines().find_map(|line| line.strip_prefix("  reproduce: orderlint "));
    let arguments: Vec<&str> = command.expect(&shown).split(' ').collect();
    assert!(project.run(&arguments).stdout.contains("no-timeout"), "{shown}");
}
