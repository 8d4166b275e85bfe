//! `.orderlint.toml`.

use crate::support::{Project, order, run_in, script, scripts, text};

const CONFIG: &str = ".orderlint.toml";

fn typo() -> String {
    scripts(&["clone", "build"])
        + &order("o", r#"["coder_script.build"]"#, r#"["coder_script.clnoe"]"#)
}

/// A template whose one finding quotes the value of `expression`.
fn quoting(declarations: &str, expression: &str) -> String {
    scripts(&["a"])
        + declarations
        + &order("o", r#"["coder_script.a"]"#, &format!("[\"coder_script.{expression}\"]"))
}

fn only_message(project: &Project, arguments: &[&str]) -> String {
    let found = project.check(arguments).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    text(&found[0]["message"]).to_owned()
}

#[test]
fn a_file_from_the_first_release_keeps_its_meaning() {
    let variables = ["filed", "text", "flag", "whole", "number"];
    let variables = variables.map(|name| format!("variable \"{name}\" {{}}\n")).concat()
        + "variable \"list\" { type = list(string) }\nvariable \"object\" { type = map(string) }\n";
    let parameters = ["text", "flag", "number", "list"]
        .map(|name| format!("data \"coder_parameter\" \"{name}\" {{\n  name = \"{name}\"\n}}\n"))
        .concat();
    let values = "${var.filed}_${var.text}_${var.flag}_${var.whole}_${var.number * 2}_${var.list[0]}_${var.object.key}_\
                  ${data.coder_parameter.text.value}_${data.coder_parameter.flag.value}_\
                  ${data.coder_parameter.number.value}_${jsondecode(data.coder_parameter.list.value)[1]}";
    let call = "module \"m\" {\n  source = \"git::https://example.com/modules.git//m\"\n  agent = coder_agent.main.id\n}\n";
    let main = quoting(&[&variables, &parameters, call].concat(), values)
        + &script("none", "count = 0")
        + &order("idle", r#"["coder_script.a"]"#, r#"["coder_script.none"]"#)
        + &order("phase", r#"["coder_script.a"]"#, "[\"module.m\"]\n    phase = \"Start\"")
        + &order("filtered", r#"["coder_script.a"]"#, r#"["module.m"]"#);
    let module = "variable \"agent\" {}\n".to_owned()
        + &script("up", "agent_id = var.agent")
        + &script("down", "agent_id = var.agent\nrun_on_stop = true");
    let project = Project::empty()
        .file(CONFIG, include_str!("../../testdata/config/first-release.toml"))
        .file("web/main.tf", main)
        .file("values/ci.tfvars", "filed = \"f\"\ntext = \"loses\"\n")
        .file("vendor/m/main.tf", module)
        .file("archive/old/main.tf", "broken {")
        .file("scratch/main.tf", "broken {");
    let output = project.check(&[]);
    assert_eq!(
        output.codes(),
        ["warning[unknown-selector]", "note[invalid-phase]", "error[phase-filtered]"]
    );
    assert!(
        output.stdout.contains("coder_script.f_t_true_-7_3_l_k_p_false_3_b"),
        "{}",
        output.stdout
    );
    assert_eq!(output.json()["summary"]["excluded_paths"], 2);
}

#[test]
fn flags_win() {
    let declarations = "variable \"v\" {}\ndata \"coder_parameter\" \"p\" {\n  name = \"p\"\n}\n";
    let config = "[levels]\nunknown-selector = 'allow'\n[variables]\nv = 'file'\n[parameters]\np = 'file'\n\
                  [module-paths]\n'h.io/acme/x' = 'absent'\n";
    let project = Project::with(quoting(declarations, "${var.v}_${data.coder_parameter.p.value}"))
        .file(CONFIG, config)
        .file("flag.tfvars", "v = \"flag\"\n");
    let flags = ["--module-path", "h.io/acme=.", "--deny", "unknown-selector"];
    assert!(project.check(&flags[..2]).codes().is_empty());
    assert!(only_message(&project, &flags).contains("file_file"));
    let values = ["--var-file", "flag.tfvars", "--param", "p=flag"];
    assert!(only_message(&project, &[flags, values].concat()).contains("flag_flag"));
}

#[test]
fn the_nearest_file_counts_and_the_search_ends_with_the_repository() {
    let project = Project::empty()
        .file(CONFIG, "[levels]\nunknown-selector = 'allow'\n")
        .git("repo")
        .file("repo/a/main.tf", typo())
        .file("repo/team/b/main.tf", typo())
        .file("repo/team/.orderlint.toml", "\u{feff}[levels]\r\nunknown-selector = 'warn'")
        .file("repo/team/c/main.tf", typo())
        .file("repo/team/c/.orderlint.toml", "");
    let codes = project.check(&["repo"]).codes();
    assert_eq!(
        codes,
        ["error[unknown-selector]", "warning[unknown-selector]", "error[unknown-selector]"]
    );
    assert_eq!(run_in(&project.path("repo/team/b"), &[]).status, 0);
}

#[test]
fn a_mistake_is_named_and_other_templates_are_checked() {
    let mistakes = [
        ("\nexlcude = []", "2:1: there is no key `exlcude`; did you mean `exclude`?"),
        ("color = true", "1:1: there is no key `color`; the keys are `exclude`, `levels`"),
        (
            "[levels]\nno-efect = 'allow'",
            "2:1: there is no code `no-efect`; did you mean `no-effect`?",
        ),
        ("[levels]\ncycle = 'warning'", "2:9: there is no level `warning`; did you mean `warn`?"),
        ("[levels]\nexclude = ['a']", "2:1: `exclude` must stand before the first `[table]`"),
        ("exclude = 'a'", "1:11: `exclude` must be a list"),
        ("exclude = ['../a']", "1:12: a pattern cannot reach above"),
        ("var-files = ['x.tfvars']", "1:14: cannot read a/x.tfvars: it does not exist"),
        ("[module-paths]\nh.io = 'x'", "2:1: expected `\"SOURCE_PREFIX\" = \"DIR\"`, with quotes"),
        ("[variables]\nn = nan", "2:5: Terraform has no such number"),
        ("[levels", "1:8: this is not valid TOML"),
    ];
    for (config, expected) in mistakes {
        let project = Project::empty()
            .file("a/main.tf", typo())
            .file("a/.orderlint.toml", config)
            .file("b/main.tf", typo());
        let output = project.check(&[]);
        assert!(
            output.stderr.starts_with(&format!("error: a/.orderlint.toml:{expected}")),
            "{}",
            output.stderr
        );
        assert_eq!((output.status, output.codes().len()), (2, 1));
        assert_eq!(project.check(&["b/main.tf"]).status, 1, "a commit elsewhere is not held up");
        assert_eq!(project.check(&["a/main.tf", "a/.orderlint.toml"]).stderr.lines().count(), 1);
    }
}

#[test]
fn it_cannot_reach_outside_the_repository() {
    for config in [
        "var-files = ['../outside.tfvars']",
        "[module-paths]\n'h.io' = '..'",
        "var-files = ['.git/HEAD']",
    ] {
        let project =
            Project::empty().git("repo").file("outside.tfvars", "").file("repo/main.tf", typo());
        let output = project.file("repo/.orderlint.toml", config).run(&["repo"]);
        assert!(
            output.status == 2 && output.stderr.contains("outside the readable part"),
            "{}",
            output.stderr
        );
    }
}

#[cfg(unix)]
#[test]
fn it_must_be_a_regular_file_of_the_repository() {
    let project =
        || Project::empty().git("repo").file("outside.toml", "").file("repo/main.tf", typo());
    let output = project().link("repo/.orderlint.toml", "../outside.toml").run(&["repo"]);
    assert!(output.stderr.contains("outside the readable part"), "{}", output.stderr);
    let output = project().file("repo/.orderlint.toml/file", "").run(&["repo"]);
    assert!(output.stderr.contains("not a regular file"), "{}", output.stderr);
}

#[test]
fn a_sensitive_value_is_never_printed() {
    for (kind, config) in
        [("string", "t = 'hunter2'"), ("number", "t = 'hunter2'"), ("string", "t = hunter2")]
    {
        let variable = format!("variable \"t\" {{\n  type = {kind}\n  sensitive = true\n}}\n");
        let project = Project::with(quoting(&variable, "${var.t}"))
            .file(CONFIG, format!("[variables]\n{config}"));
        for output in [project.run(&[]), project.check(&[])] {
            assert_ne!(output.status, 0);
            assert!(!(output.stdout + &output.stderr).contains("hunter2"));
        }
    }
}

#[test]
fn exclusions_hold_for_every_kind_of_argument() {
    let project = Project::empty()
        .file(CONFIG, "exclude = ['old']")
        .file("old/a/main.tf", typo())
        .file("old/a/.orderlint.toml", "")
        .file("new/main.tf", scripts(&["a"]));
    for arguments in [&[][..], &["old", "new"], &["old/a/main.tf", "new/main.tf"]] {
        let output = project.run(arguments);
        assert_eq!(output.status, 0);
        assert!(
            output.stdout.ends_with("Not checked: .orderlint.toml excludes 1 path.\n"),
            "{}",
            output.stdout
        );
    }
    let hook = project.run(&["old/a/main.tf"]);
    assert_eq!(
        (hook.status, &*hook.stdout),
        (0, "Nothing was checked: .orderlint.toml excludes 1 path.\n")
    );
    let folder = project.run(&["old"]);
    assert_eq!((folder.status, &*folder.stdout), (2, ""));
    assert!(folder.stderr.contains("excludes every template in old"));
}

#[test]
fn excluding_everything_is_no_clean_check() {
    for pattern in ["*", "**", ".", "*.tf"] {
        let output =
            Project::with(typo()).file(CONFIG, format!("exclude = ['{pattern}']")).run(&[]);
        assert_eq!((output.status, &*output.stdout), (2, ""), "{pattern}");
    }
}

#[test]
fn an_excluded_module_is_read_for_its_callers_and_its_findings_are_counted() {
    let project = Project::with("module \"m\" {\n  source = \"./vendor\"\n}\n")
        .file("vendor/main.tf", typo())
        .file(CONFIG, "exclude = ['vendor']");
    let output = project.check(&[]);
    assert_eq!((output.status, &output.json()["summary"]["ignored"]), (0, &1.into()));
}

#[test]
fn a_changed_configuration_or_var_file_rechecks_its_templates() {
    let project = Project::empty()
        .file("team/.orderlint.toml", "var-files = ['../ci.tfvars']")
        .file("ci.tfvars", "")
        .file("team/a/main.tf", typo())
        .file("team/b/main.tf", typo())
        .file("other/main.tf", typo());
    for changed in ["team/.orderlint.toml", "ci.tfvars"] {
        assert_eq!(project.check(&[changed]).json()["summary"]["templates"], 2, "{changed}");
    }
}

#[test]
fn graph_takes_its_values_from_the_file() {
    let main = "variable \"n\" {}\n".to_owned() + &scripts(&[]) + &script("a", "count = var.n");
    let output =
        Project::with(main).file(CONFIG, "[variables]\nn = 2").run(&["graph", "--format", "json"]);
    assert_eq!(output.json()["scripts"].as_array().unwrap().len(), 2);
}

#[test]
fn a_name_that_no_template_has_is_pointed_out() {
    let project = Project::empty()
        .file(CONFIG, "[variables]\nused = 1\nusde = 1\n[parameters]\nide = 'vim'")
        .file("a/main.tf", "variable \"used\" {}\n")
        .file("b/main.tf", scripts(&["a"]));
    let notice = |name| {
        format!("warning: .orderlint.toml sets the {name}, which none of its templates has\n")
    };
    assert_eq!(project.run(&[]).stderr, notice("variable `usde`") + &notice("parameter `ide`"));
    assert_eq!(project.run(&["b"]).stderr, "");
}

#[test]
fn a_very_long_list_of_patterns_still_opens() {
    let patterns: String = (0..9_999).map(|n| format!("'old{n}*/**/t?',\n")).collect();
    let project = Project::empty()
        .file(CONFIG, format!("exclude = [{patterns} '!old7-kept/t1']"))
        .file("old9998-x/deep/t1/main.tf", typo())
        .file("old7-kept/t1/main.tf", typo())
        .file("new/t1/main.tf", typo());

    let found = project.check(&[]).diagnostics();
    let files: Vec<_> = found.iter().map(|found| text(&found["file"])).collect();
    assert_eq!(files, ["new/t1/main.tf", "old7-kept/t1/main.tf"]);
}

#[test]
fn too_many_patterns_are_refused() {
    let patterns = "'old',\n".repeat(10_001);
    let output = Project::with(typo()).file(CONFIG, format!("exclude = [{patterns}]")).run(&[]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("more than 10000 patterns"), "{}", output.stderr);
}
