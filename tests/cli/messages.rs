//! What a newcomer sees: help, the closing line, and what each common mistake is answered with.

use crate::support::{
    AGENT, Project, command, finish, order, repository_root, run_in, script, scripts, text,
};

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
fn a_hook_of_pre_commit_is_quiet_without_the_flag() {
    let project = template(CLONE);
    let output = finish(command(&project.path(""), &["check"]).env("PRE_COMMIT", "1"), b"");
    assert_eq!((output.status, &*output.stdout), (0, ""));
}

#[test]
fn scripts_without_a_rule_are_not_called_free_of_problems() {
    let project = Project::empty().file("racing/main.tf", scripts(&["a", "b"]));
    let output = project.run(&["--strict"]);
    assert_eq!(output.status, 0);
    assert_eq!(
        output.stdout,
        "Found no rule in 1 template, so there was nothing to check. Scripts run together: use \
         --advice to look for races.\n"
    );
    let advised = project.run(&["--advice"]).stdout;
    assert!(advised.contains("nothing to check") && !advised.contains("--advice"), "{advised}");
    assert!(project.check(&[]).diagnostics().is_empty());

    let ordered = scripts(&["clone", "install"]) + &order("o", INSTALL, CLONE);
    let project = project.file("ordered/main.tf", ordered).file("one/main.tf", scripts(&["a"]));
    assert!(project.run(&[]).stdout.contains("no rule in 1 template, so there was nothing"));
    assert!(!project.run(&["ordered", "one"]).stdout.contains("--advice"));
}

#[test]
fn help_opens_with_examples_and_wraps_to_columns() {
    let folder = std::env::temp_dir();
    for name in ["", "check", "fetch", "compare", "graph", "why", "explain", "lsp", "completions"] {
        let arguments: Vec<&str> =
            [name, "--help"].into_iter().filter(|it| !it.is_empty()).collect();
        let help =
            |columns| finish(command(&folder, &arguments).env("COLUMNS", columns), b"").stdout;

        let narrow = help("80");
        assert!(narrow.lines().all(|line| line.chars().count() <= 80), "{narrow}");
        assert!(
            narrow.split("Usage:").next().unwrap().contains("Examples:\n  orderlint"),
            "{narrow}"
        );
        assert_eq!(help("20"), narrow);
        assert!(!name.is_empty() || help("200").lines().count() < narrow.lines().count());
    }
}

#[test]
fn a_folder_named_like_a_later_command_is_still_checked() {
    for name in ["fetch", "compare"] {
        let broken = scripts(&["install"]) + &order("o", INSTALL, CLONE);
        let project =
            Project::empty().file(&format!("{name}/main.tf"), broken).file("web/main.tf", "");

        for arguments in [&[name][..], &[name, "web"], &["--strict", name], &[name, "--no-explore"]]
        {
            let output = project.run(arguments);
            assert_eq!(output.status, 1, "{arguments:?}: {}", output.stderr);
            assert!(output.stdout.contains("error[unknown-selector]"));
            assert_eq!(output.stderr.lines().count(), 1);
            assert!(output.stderr.contains(&format!("`orderlint check {name}`")));
            assert!(output.stderr.contains(&format!("`orderlint {name} -- ")));
        }

        assert_eq!(project.run(&["check", name]).stderr, "");
        for arguments in [&[name, "--", "web"][..], &[name, "missing"]] {
            let output = project.run(arguments);
            assert!(!output.stdout.contains("unknown-selector"), "{}", output.stdout);
            assert!(!output.stderr.contains("is a folder here"), "{}", output.stderr);
        }
    }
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
