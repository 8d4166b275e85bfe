//! The formats that code hosts read: `sarif`, `github` and `gitlab`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Output, Project, order, run_in, script, scripts, text};

const FORMATS: [&str; 3] = ["sarif", "github", "gitlab"];

/// Its selector is at line 13, columns 14 to 33.
fn typo() -> String {
    scripts(&["clone", "install"])
        + &order("o", r#"["coder_script.install"]"#, r#"["coder_script.clon"]"#)
}

fn cycle() -> String {
    let (a, b) = (r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    scripts(&["a", "b"]) + &order("one", a, b) + &order("two", b, a)
}

fn report(project: &Project, format: &str) -> Output {
    project.run(&["--format", format])
}

fn sarif_run(output: &Output) -> Value {
    output.json()["runs"][0].clone()
}

fn fingerprints(project: &Project) -> Vec<String> {
    let issues = report(project, "gitlab").json();
    issues.as_array().unwrap().iter().map(|issue| text(&issue["fingerprint"]).to_owned()).collect()
}

#[test]
fn a_clean_run_is_an_empty_report() {
    let project = Project::with(typo().replace("clon\"]", "clone\"]"));
    let run = sarif_run(&report(&project, "sarif"));
    assert_eq!(run["results"], json!([]));
    assert_eq!(
        run["invocations"],
        json!([{"executionSuccessful": true, "toolExecutionNotifications": []}])
    );
    assert_eq!(
        report(&project, "github").stdout,
        "Checked 0 scripts and 1 rule in 1 template: no problems found.\n"
    );
    assert_eq!(report(&project, "gitlab").json(), json!([]));
    assert_eq!(FORMATS.map(|format| report(&project, format).status), [0; 3]);
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let output =
        report(&Project::empty().file("a/main.tf", typo()).file("b/main.tf", cycle()), "sarif");
    assert_eq!((output.status, text(&output.json()["version"])), (1, "2.1.0"));
    let run = sarif_run(&output);
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let results = run["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|result| text(&result["ruleId"])).collect::<Vec<_>>(),
        ["unknown-selector", "cycle"]
    );
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!((&rule["id"], text(&result["level"])), (&result["ruleId"], "error"));
        for part in ["shortDescription", "fullDescription", "help"] {
            assert!(!text(&rule[part]["text"]).is_empty(), "{part}");
        }
        assert!(text(&result["partialFingerprints"]["primaryLocationLineHash"]).ends_with(":1"));
    }

    let region = json!({"startLine": 13, "startColumn": 14, "endLine": 13, "endColumn": 33});
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["region"], region);
    let change = &results[0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "a/main.tf");
    let replacement =
        json!({"deletedRegion": region, "insertedContent": {"text": "\"coder_script.clone\""}});
    assert_eq!(change["replacements"], json!([replacement]));
    assert_eq!(results[1]["relatedLocations"][0]["id"], 1);
    assert!(text(&results[1]["message"]["text"]).contains("](1)"));
}

#[test]
fn github_gets_one_command_a_finding() {
    let output = report(&Project::with(typo()), "github");
    let lines: Vec<_> = output.stdout.lines().collect();
    let start = "::error file=main.tf,line=13,endLine=13,col=14,endColumn=33,\
                 title=orderlint (unknown-selector)::";
    assert!(
        lines[0].starts_with(start) && lines[0].contains("%0Aat main.tf:13:14"),
        "{}",
        lines[0]
    );
    assert_eq!(
        (output.status, &lines[1..]),
        (1, &["Checked 0 scripts and 1 rule in 1 template: 1 error. --fix can fix 1 finding."][..])
    );
}

#[test]
fn github_gets_no_columns_across_lines() {
    let output = report(
        &Project::with(scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, "[\n]")),
        "github",
    );
    assert!(
        output.stdout.starts_with("::error file=main.tf,line=9,endLine=10,title="),
        "{}",
        output.stdout
    );
}

#[test]
fn gitlab_gets_the_fields_that_it_reads() {
    let issue = &report(&Project::with(typo()), "gitlab").json()[0];
    assert_eq!(
        (text(&issue["check_name"]), text(&issue["severity"])),
        ("unknown-selector", "major")
    );
    assert_eq!(issue["location"], json!({"path": "main.tf", "lines": {"begin": 13, "end": 13}}));
    assert!(text(&issue["description"]).contains("coder_script.clon"));
}

#[test]
fn paths_start_at_the_repository_from_any_directory() {
    let project = Project::empty().git("repo").file("repo/all/café #1/main.tf", typo());
    for directory in [".", "repo", "repo/all/café #1"] {
        let run = |format| run_in(&project.path(directory), &["--format", format]);
        let place = &sarif_run(&run("sarif"))["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "all/caf%C3%A9%20%231/main.tf");
        assert!(run("github").stdout.starts_with("::error file=all/café #1/main.tf,"));
        assert_eq!(run("gitlab").json()[0]["location"]["path"], "all/café #1/main.tf");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_named_where_its_lines_are() {
    let project = Project::empty()
        .git(".")
        .file("shared/order.hcl", typo())
        .link("a/main.tf", "../shared/order.hcl");
    assert_eq!(report(&project, "gitlab").json()[0]["location"]["path"], "shared/order.hcl");
}

#[test]
fn fingerprints_are_unique_and_survive_moved_lines() {
    let twice = r#"["coder_script.clon", "coder_script.clon"]"#;
    let main = typo() + &order("p", r#"["coder_script.install"]"#, twice);
    let project = Project::empty().file("a/main.tf", &main).file("b/main.tf", &main);
    let before = fingerprints(&project);
    assert_eq!(before.iter().collect::<BTreeSet<_>>().len(), 6);

    let line_hash = |project: &Project| {
        sarif_run(&report(project, "sarif"))["results"][0]["partialFingerprints"].clone()
    };
    let first = line_hash(&project);
    let project = project
        .file("a/main.tf", format!("# moved\n\n{main}").replace("  ", "\t").replace('\n', "\r\n"));
    assert_eq!((fingerprints(&project), line_hash(&project)), (before.clone(), first));

    // Fixing one fault renames no other, even one with the same text.
    let project = project.file("a/main.tf", main.replacen("clon\"]", "clone\"]", 1));
    assert_eq!(fingerprints(&project), before[1..]);
}

#[test]
fn fingerprints_tell_nothing_of_sensitive_values() {
    let [one, other] = ["1234", "98765"].map(|pin| {
        let variable =
            format!("variable \"pin\" {{\n  sensitive = true\n  default = \"{pin}\"\n}}\n");
        report(&Project::with(typo() + &variable), "sarif").stdout
    });
    assert!(one.contains("primaryLocationLineHash"));
    assert_eq!(one, other);
}

#[test]
fn a_run_that_failed_does_not_look_clean() {
    let project = Project::with(scripts(&["a"]))
        .file("bad/main.tf", "")
        .file("bad/.orderlint.toml", "nonsense = 1");
    let cases: [(&[&str], &str); 4] = [
        (&["absent"], "absent"),
        (&["main.tf", "absent"], "absent"),
        (&["--var-file", "absent", "main.tf"], "absent"),
        (&["bad"], "nonsense"),
    ];
    for (arguments, cause) in cases {
        let [sarif, github, gitlab] =
            FORMATS.map(|format| project.run(&[&["--format", format], arguments].concat()));
        assert_eq!([sarif.status, github.status, gitlab.status], [2; 3]);
        let invocation = &sarif_run(&sarif)["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        assert!(
            text(&invocation["toolExecutionNotifications"][0]["message"]["text"]).contains(cause)
        );
        assert!(
            github.stdout.starts_with("::error title=") && github.stdout.contains(cause),
            "{}",
            github.stdout
        );
        assert_eq!(gitlab.json()[0]["severity"], "blocker");
        assert!(text(&gitlab.json()[0]["description"]).contains(cause));
    }
}

#[test]
fn an_unchecked_rule_does_not_look_clean() {
    let after = "data.external.elsewhere.result.list";
    let project = Project::with(
        scripts(&["a"])
            + "data \"external\" \"elsewhere\" {}\n"
            + &order("o", r#"["coder_script.a"]"#, after),
    );
    let run = sarif_run(&report(&project, "sarif"));
    assert_eq!(
        (text(&run["results"][0]["ruleId"]), text(&run["results"][0]["level"])),
        ("unchecked", "note")
    );
    let notification =
        text(&run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]);
    assert!(notification.contains("1 rule could not be checked"), "{notification}");
    assert!(report(&project, "github").stdout.starts_with("::notice file=main.tf,"));
    assert_eq!(report(&project, "gitlab").json()[0]["severity"], "info");
}

#[test]
fn users_text_is_no_sarif_link_or_placeholder() {
    let project =
        Project::with(scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, r#"["{0} [x](y)"]"#));
    let run = sarif_run(&report(&project, "sarif"));
    let message = text(&run["results"][0]["message"]["text"]);
    assert!(message.contains(r"{{0}} \[x\](y)"), "{message}");
}

#[cfg(unix)]
#[test]
fn users_text_starts_no_workflow_command() {
    let main = scripts(&["a"])
        + &order("o", r#"["coder_script.a"]"#, r#"["%0A\r\n::debug::x ##[debug]x"]"#);
    let project = Project::empty().file("a,line=9::%\n::debug::x/main.tf", main);
    let output = project.run(&["--format", "github", ".", "absent\n::debug::x ##[debug]x"]);
    let lines: Vec<_> = output.stdout.split(['\r', '\n']).collect();
    assert_eq!(lines.len(), 4, "{lines:?}");
    assert!(lines[0].starts_with("::error title=orderlint could not run::"));
    assert!(
        lines[1]
            .starts_with("::error file=a%2Cline=9%3A%3A%25%0A%3A%3Adebug%3A%3Ax/main.tf,line=9,"),
        "{lines:?}"
    );
    assert!(lines[1].contains("%250A"));
    assert!(output.stderr.lines().all(|line| line.starts_with("error: ")), "{}", output.stderr);
    assert!(!(output.stdout + &output.stderr).contains("##["));
}

#[test]
fn an_unsafe_fix_is_announced_and_held_back_until_it_is_asked_for() {
    let main = scripts(&["install", "b"])
        + &order("guess", r#"["coder_script.b"]"#, r#"["coder_script.uninstall"]"#)
        + &order("slip", r#"["coder_script.b"]"#, r#"["coder_script.instal"]"#);
    let project = Project::with(main);

    for (flags, guess) in [(&[][..], Value::Null), (&["--unsafe-fixes"], "unsafe".into())] {
        let found = project.check(flags).diagnostics();
        assert_eq!(
            (&found[0]["fix"]["safety"], &found[0]["has_unsafe_fix"]),
            (&guess, &true.into())
        );
        assert_eq!(found[1]["fix"]["safety"], "safe");
        assert_eq!(found[1]["has_unsafe_fix"], false);

        let log = project.run(&[&["--format", "sarif"], flags].concat()).json();
        let results = &log["runs"][0]["results"];
        assert_eq!(results[0]["fixes"][0]["properties"]["safety"], guess);
        assert_eq!(results[0]["properties"]["hasUnsafeFix"], true);
        assert_eq!(results[1]["fixes"][0]["properties"]["safety"], "safe");
    }

    let human = project.run(&[]).stdout;
    assert_eq!(human.matches("unsafe fix: Write \"coder_script.install\"").count(), 1, "{human}");
    assert!(human.contains("--fix can fix 1 finding, and 1 more with --unsafe-fixes."), "{human}");
}

#[test]
fn no_format_prints_a_templates_text_as_a_workflow_command() {
    let marks = "##[error]a ##vso[task.complete]b ##teamcity[c]";
    let main = scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, &format!("[\"{marks}\"]"));
    let project = Project::empty().file(" ::warning::/main.tf", main);

    for format in ["human", "concise", "json", "sarif", "github", "gitlab"] {
        let output = project.run(&["--format", format, "--verbose", ".", "##[x]"]);
        assert!(output.stdout.contains("task.complete"), "{}", output.stdout);
        for line in output.stdout.lines().chain(output.stderr.lines()) {
            assert!(
                !["##[", "##vso[", "##teamcity["].iter().any(|mark| line.contains(mark)),
                "{line}"
            );
            assert!(!line.trim_start().starts_with("::warning"), "{line}");
        }
    }
    assert!(text(&project.check(&[]).diagnostics()[0]["message"]).contains("##[error]"));
}

fn racing() -> Project {
    let clone = script("clone", "script = \"git clone https://example.com/a ~/a\"");
    Project::with(scripts(&[]) + &clone + &script("build", "script = \"cd ~/a\""))
}

#[test]
fn a_suggested_rule_has_real_line_breaks() {
    let shown = |format| racing().run(&["--advice", "--format", format]);
    let sarif = shown("sarif").json();
    assert!(text(&sarif["runs"][0]["results"][0]["message"]["text"]).contains("rule {{\n"));
    assert!(text(&shown("gitlab").json()[0]["description"]).contains("rule {\n"));
    assert!(shown("github").stdout.contains("rule {%0A"));
}

#[test]
fn the_sides_of_a_race_are_fields() {
    let race = &racing().check(&["--advice"]).diagnostics()[0]["race"];
    assert_eq!([&race["run"], &race["after"]], ["coder_script.build", "coder_script.clone"]);
}

#[cfg(unix)]
#[test]
fn the_reproduce_line_works_for_any_value_and_folder() {
    let cases = [("graph", "a b"), ("-x", "it's"), ("a\nb", "é\\n\\u001b\\\\"), ("##[x]", "##[y]")];
    for (folder, value) in cases {
        let parameter = format!(
            "data \"coder_parameter\" \"p\" {{\nname = \"-p\"\ndefault = \"ok\"\n\
             option {{\nname = \"a\"\nvalue = \"ok\"\n}}\n\
             option {{\nname = \"b\"\nvalue = \"{value}\"\n}}\n}}\n"
        );
        let after = format!(
            r#"[data.coder_parameter.p.value == "{value}" ? "coder_script.x" : "coder_script.b"]"#
        );
        let main = scripts(&["a", "b"]) + &parameter + &order("o", r#"["coder_script.a"]"#, &after);
        let project = Project::empty().file(&format!("{folder}/main.tf"), main);

        let shown = project.run(&[]).stdout;
        let command = shown.lines().find_map(|line| line.strip_prefix("  reproduce: orderlint "));
        let mut bash = std::process::Command::new("bash");
        bash.current_dir(project.path(""))
            .arg("-c")
            .arg(format!("\"$0\" {}", command.expect(&shown)));
        let again = crate::support::finish(bash.arg(env!("CARGO_BIN_EXE_orderlint")), b"");
        assert!(again.stdout.contains("error[unknown-selector]"), "{shown}{}", again.stderr);
    }
}
