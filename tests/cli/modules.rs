//! Modules from elsewhere: `--module-path`, what `terraform init` installed, and the built-in
//! catalogue.

use serde_json::json;

use crate::support::{Output, Project, command, finish, order, script, scripts, text};

const CLEAN: [&str; 0] = [];
const MIXED: [&str; 1] = ["error[mixed-phase-module]"];
const UNCHECKED: [&str; 1] = ["note[unchecked]"];

/// `arguments` are more lines of the call.
fn call(name: &str, source: &str, version: &str, arguments: &str) -> String {
    let version =
        if version.is_empty() { String::new() } else { format!("  version = \"{version}\"\n") };
    format!(
        "module \"{name}\" {{\n  source = \"{source}\"\n{version}  agent_id = coder_agent.main.id\n{arguments}\n}}\n"
    )
}

fn registry(module: &str) -> String {
    format!("registry.coder.com/{module}/coder")
}

/// A rule without a phase that runs `module.it` after a module with a start script, so a stop
/// script is an error.
fn template(source: &str, version: &str, arguments: &str) -> String {
    let first = call("first", &registry("coder/personalize"), "1.0.31", "");
    scripts(&[])
        + &first
        + &call("it", source, version, arguments)
        + &order("o", r#"["module.it"]"#, r#"["module.first"]"#)
}

fn check(module: &str, version: &str, arguments: &str) -> Output {
    Project::with(template(&registry(module), version, arguments)).check(&[])
}

fn message(output: &Output) -> String {
    let found = &output.diagnostics()[0];
    format!("{}; {}", text(&found["message"]), text(&found["help"]))
}

fn module_with(phases: &[&str]) -> String {
    let one =
        |phase: &&str| script(phase, &format!("agent_id = var.agent_id\nrun_on_{phase} = true"));
    phases.iter().map(one).fold("variable \"agent_id\" {}\n".into(), |all, one| all + &one)
}

/// Each record is a key, a source, a version and a folder.
fn manifest(records: &[[&str; 4]]) -> String {
    let record = |[key, source, version, folder]: &[&str; 4]| json!({"Key": key, "Source": source, "Version": version, "Dir": folder});
    json!({"Modules": records.iter().map(record).collect::<Vec<_>>()}).to_string()
}

/// `module.it` is installed at `version`, with a start and a stop script.
fn installed(main: &str, source: &str, version: &str) -> Project {
    Project::with(main)
        .file(
            ".terraform/modules/modules.json",
            manifest(&[["it", source, version, ".terraform/modules/it"]]),
        )
        .file(".terraform/modules/it/main.tf", module_with(&["start", "stop"]))
}

#[test]
fn every_spelling_of_an_address_finds_the_module() {
    for source in [
        "registry.coder.com/coder/claude-code/coder",
        "dev.registry.coder.com/coder/claude-code/coder",
        "registry.coder.com/modules/claude-code/coder",
    ] {
        assert_eq!(
            Project::with(template(source, "4.8.0", "")).check(&[]).codes(),
            MIXED,
            "{source}"
        );
        assert_eq!(
            Project::with(template(source, "1.2.1", "")).check(&[]).codes(),
            CLEAN,
            "{source}"
        );
    }
    let output =
        Project::with(template("https://registry.coder.com/modules/agentapi", "", "")).check(&[]);
    assert_eq!(output.codes(), ["warning[mixed-phase-module]"]);
    assert_eq!(check("AJ0070/pgadmin", "1.0.0", "").codes(), CLEAN);
}

#[test]
fn a_range_means_its_newest_release_and_proves_nothing() {
    assert_eq!(check("coder/claude-code", "~> 4.7.0", "").codes(), CLEAN);
    let output = check("coder/claude-code", ">= 4.0, < 4.9", "");
    assert_eq!(output.codes(), ["warning[mixed-phase-module]"]);
    assert!(message(&output).contains("assuming claude-code 4.8.2"), "{}", message(&output));
}

#[test]
fn what_the_catalogue_lacks_is_named() {
    for (module, version, says) in [
        ("coder/zed", "99.0.0", "has no zed 99.0.0 (its newest is "),
        ("coder/zed", "> 99", "has no zed that fits"),
        ("acme/nothing", "1.0.0", "has no module acme/nothing"),
    ] {
        let output = check(module, version, "");
        assert_eq!(output.codes(), UNCHECKED);
        assert!(message(&output).contains(says), "{}", message(&output));
    }
}

#[test]
fn a_module_without_a_script_is_named_with_its_version() {
    assert!(
        message(&check("coder/coder-login", "1.1.1", ""))
            .contains("coder-login 1.1.1 has no script")
    );
}

#[test]
fn a_parameter_that_switches_a_script_on_is_explored() {
    let parameter = "data \"coder_parameter\" \"keep\" {\n  name = \"keep\"\n  type = \"bool\"\n  default = false\n}\n";
    let main = template(
        &registry("coder-labs/archive"),
        "0.0.1",
        "create_on_stop = data.coder_parameter.keep.value",
    );
    let output = Project::with(main + parameter).check(&[]);
    assert_eq!(output.codes(), MIXED);
    assert_eq!(output.diagnostics()[0]["when"]["parameters"], json!({"keep": "true"}));
}

#[test]
fn a_condition_that_the_catalogue_cannot_state_is_a_maybe() {
    let with_url = |url: &str| check("coder/git-clone", "2.0.3", &format!("url = \"{url}\""));
    assert_eq!(with_url("git@example.com:a/b.git").codes(), CLEAN);
    assert_eq!(with_url("").codes(), ["warning[no-effect]"]);

    let main = template(&registry("coder/git-clone"), "2.0.3", "url = \"/srv/a.git\"");
    let graph = Project::with(main).run(&["graph", "--format", "json"]).json();
    assert!(text(&graph["possible_scripts"][0]["unknown"]).contains("git-clone 2.0.3"), "{graph}");
}

#[test]
fn an_input_that_the_module_refuses_is_an_error_only_for_an_exact_version() {
    let output = check("coder/git-clone", "2.0.3", "");
    assert_eq!(output.codes(), ["error[invalid-expression]"]);
    assert_eq!(output.diagnostics()[0]["file"], "main.tf");
    assert_eq!(check("coder/git-clone", "~> 2.0.0", "").codes(), ["warning[invalid-expression]"]);
    let unfit = "create_on_stop = \"often\"";
    assert_eq!(
        check("coder-labs/archive", "~> 0.0.1", unfit).codes(),
        ["warning[invalid-expression]"]
    );
}

#[test]
fn an_output_that_the_catalogue_lacks_is_unknown() {
    let main = template(&registry("coder/dotfiles"), "1.2.0", "")
        + &script("a", "count = module.it.dotfiles_uri == \"\" ? 0 : 1")
        + &order("p", r#"["coder_script.a"]"#, r#"["module.it"]"#);
    assert_eq!(Project::with(main).check(&[]).codes(), UNCHECKED);
}

#[test]
fn the_version_shows_the_date_of_the_catalogue() {
    let date = include_str!("../../src/modules/catalog/modules.txt")
        .lines()
        .find_map(|line| line.strip_prefix("date "));
    assert!(
        Project::empty()
            .run(&["--version"])
            .stdout
            .contains(&format!("catalogue of {}", date.unwrap()))
    );
}

#[test]
fn a_module_path_comes_before_an_install_and_that_before_the_catalogue() {
    let source = registry("coder/zed");
    let main = template(&source, "1.1.0", "");
    let project =
        installed(&main, &source, "1.1.0").file(".checkout/zed/main.tf", module_with(&[]));
    assert_eq!(project.check(&[]).codes(), MIXED);
    let mapped = project.check(&["--module-path", "registry.coder.com/coder=.checkout"]);
    assert!(message(&mapped).contains("module.it has no script"), "{}", mapped.stdout);
}

#[test]
fn an_install_that_no_longer_fits_gives_way() {
    let source = registry("coder/code-server");
    let main = template(&source, "1.4.0", "");
    assert_eq!(installed(&main, &source, "1.3.0").check(&[]).codes(), CLEAN);
    assert_eq!(installed(&main, &registry("coder/zed"), "1.4.0").check(&[]).codes(), CLEAN);
    assert_eq!(
        installed(&main, &source, "1.4.0")
            .file(".terraform/modules/modules.json", "{")
            .check(&[])
            .codes(),
        CLEAN
    );

    let main = template("git::https://example.com/a.git?ref=v2", "", "");
    assert_eq!(
        installed(&main, "git::https://example.com/a.git?ref=v2", "").check(&[]).codes(),
        MIXED
    );
    let output = installed(&main, "git::https://example.com/a.git?ref=v1", "").check(&[]);
    assert!(
        message(&output).contains("the installed copy is from another source"),
        "{}",
        output.stdout
    );
}

#[test]
fn an_install_of_what_floats_proves_nothing() {
    for (source, constraint, version, assumed) in [
        ("example.com/acme/kit/coder", ">= 1.0", "1.0.0", "acme/kit 1.0.0"),
        ("example.com/acme/kit/coder", "", "1.0.0", "acme/kit 1.0.0"),
        ("git::https://example.com/kit.git", "", "", "kit as installed"),
        ("git::https://example.com/a.git//kit?ref=fix-12", "", "", "kit as installed"),
        ("hg::https://example.com/kit", "", "", "module it as installed"),
    ] {
        let output = installed(&template(source, constraint, ""), source, version).check(&[]);
        assert_eq!(output.codes(), ["warning[mixed-phase-module]"], "{source}");
        assert!(message(&output).contains(&format!("assuming {assumed}")), "{}", output.stdout);
    }
}

#[test]
fn a_mapped_folder_is_never_assumed() {
    let project = Project::with(template("example.com/acme/kit/coder", ">= 1.0", ""))
        .file(".kit/main.tf", module_with(&["start", "stop"]));
    assert_eq!(project.check(&["--module-path", "example.com/acme/kit/coder=.kit"]).codes(), MIXED);
}

#[test]
fn a_source_and_a_version_may_be_constants() {
    let main = template("${local.registry}/claude-code/coder", "${var.release}", "")
        + "locals {\n  registry = lower(\"Registry.coder.com/coder\")\n}\n"
        + "variable \"release\" {\n  const = true\n  default = \"4.8.0\"\n}\n";
    let project = Project::with(&main);
    assert_eq!(project.check(&[]).codes(), MIXED);
    assert_eq!(project.check(&["--var", "release=4.7.5"]).codes(), CLEAN);
    let project = project.file("terraform.tfvars", "release = \"4.7.5\"\n");
    assert_eq!(project.check(&[]).codes(), CLEAN);

    for lacking in ["  const = true\n", "  default = \"4.8.0\"\n"] {
        assert_eq!(Project::with(main.replace(lacking, "")).check(&[]).codes(), UNCHECKED);
    }
}

#[test]
fn a_null_version_is_none() {
    let main = template(&registry("coder/agentapi"), "", "version = true ? null : \"1.0.0\"");
    assert_eq!(Project::with(main).check(&[]).codes(), ["warning[mixed-phase-module]"]);
}

#[test]
fn a_folder_that_a_passed_constant_leads_to_is_no_template() {
    let outer = module_with(&[])
        + "variable \"kind\" {\n  const = true\n}\n"
        + &call("inner", "../${var.kind}", "", "").replace("coder_agent.main.id", "var.agent_id");
    let project = Project::with(template("./outer", "", "kind = \"both\""))
        .file("outer/main.tf", outer)
        .file("both/main.tf", module_with(&["start", "stop"]));

    let output = project.check(&[]);
    assert_eq!(output.codes(), MIXED);
    assert_eq!(output.json()["summary"]["templates"], 1);
}

#[test]
fn an_install_whose_folder_is_gone_gives_way() {
    let source = registry("coder/code-server");
    let project = installed(&template(&source, "1.4.0", ""), &source, "1.4.0");
    std::fs::remove_dir_all(project.path(".terraform/modules/it")).unwrap();
    assert_eq!(project.check(&[]).codes(), CLEAN);
}

#[test]
fn installs_are_found_by_nested_keys_and_in_subfolders() {
    let passing = |name: &str, source: &str, version: &str| {
        "variable \"agent_id\" {}\n".to_owned()
            + &call(name, source, version, "").replace("coder_agent.main.id", "var.agent_id")
    };
    let records = [
        ["", "", "", "."],
        ["it", "./local", "", "local"],
        [
            "it.outer",
            "git::https://github.com/a/b.git//sub/outer?ref=v2",
            "",
            ".terraform/modules/it.outer/sub/outer",
        ],
        ["it.outer.near", "../near", "", ".terraform/modules/it.outer/sub/near"],
        [
            "it.outer.near.far",
            "registry.terraform.io/a/far/coder",
            "1.2.0",
            ".terraform\\modules\\far",
        ],
    ];
    let project = Project::with(template("./local", "", ""))
        .git(".")
        .file("local/main.tf", passing("outer", "github.com/a/b//sub/outer?ref=v2", ""))
        .file(".terraform/modules/modules.json", manifest(&records))
        .file(".terraform/modules/it.outer/sub/outer/main.tf", passing("near", "../near", ""))
        .file(
            ".terraform/modules/it.outer/sub/near/main.tf",
            passing("far", "a/far/coder", "1.2.0"),
        )
        .file(".terraform/modules/far/main.tf", module_with(&["start", "stop"]));
    let output = project.check(&[]);
    assert_eq!(output.codes(), MIXED);
    assert_eq!(output.diagnostics()[0]["file"], "main.tf");
}

#[test]
fn tf_data_dir_says_where_the_installs_are() {
    for is_absolute in [false, true] {
        let project =
            Project::empty().git("repo").file("repo/main.tf", template("a/b/coder", "1.0.0", ""));
        let data = if is_absolute { project.path("data") } else { ".data".into() };
        let folder = data.join("modules/it");
        let records =
            [["it", "registry.terraform.io/a/b/coder", "1.0.0", folder.to_str().unwrap()]];
        let under = if is_absolute { "data" } else { "repo/.data" };
        let project = project
            .file(&format!("{under}/modules/modules.json"), manifest(&records))
            .file(&format!("{under}/modules/it/main.tf"), module_with(&["start", "stop"]));
        let mut check = command(&project.path("repo"), &["--format", "json"]);
        assert_eq!(finish(&mut check, b"").codes(), UNCHECKED);
        assert_eq!(finish(check.env("TF_DATA_DIR", &data), b"").codes(), MIXED);
    }
}

#[test]
fn a_catalogued_module_wraps_only_catalogued_ones() {
    // The real agentapi needs inputs that the facts of claude-code do not pass on.
    let needy = module_with(&[])
        + "variable \"on\" {}\n"
        + &script("a", "count = var.on\nagent_id = var.agent_id");
    let project = Project::with(template(&registry("coder/claude-code"), "4.8.0", ""))
        .file(".agentapi/main.tf", needy);
    let mapping = format!("{}=.agentapi", registry("coder/agentapi"));
    assert_eq!(project.check(&["--module-path", &mapping]).codes(), MIXED);
}

#[test]
fn an_installed_module_may_wrap_a_catalogued_one() {
    let wrapper = module_with(&[]) + &call("api", &registry("coder/agentapi"), "2.2.0", "");
    let project = installed(&template("a/b/coder", "1.0.0", ""), "a/b/coder", "1.0.0").file(
        ".terraform/modules/it/main.tf",
        wrapper.replace("coder_agent.main.id", "var.agent_id"),
    );
    assert_eq!(project.check(&[]).codes(), MIXED);
}

#[test]
fn the_units_of_a_module_follow_its_inputs() {
    let wanting = |units: &str, arguments: &str| {
        let text = format!("script = \"coder exp sync want me {units}\\ncoder exp sync start me\"");
        let claude = call("it", &registry("coder/claude-code"), "5.4.0", arguments);
        Project::with(scripts(&[]) + &claude + &script("mine", &text)).check(&[]).codes()
    };
    let unknown = ["warning[sync-unknown-unit]"];
    assert_eq!(wanting("coder-claude-code-install_script", ""), CLEAN);
    assert_eq!(wanting("coder-claude-code-post_install_script", ""), unknown);
    assert_eq!(
        wanting("coder-claude-code-post_install_script", "post_install_script = \"true\""),
        CLEAN
    );
    assert_eq!(wanting("${join(\" \", module.it.scripts)}", ""), CLEAN);
    assert_eq!(wanting("${module.it.scripts[0]}s", ""), unknown);
}

#[test]
fn calls_that_the_catalogue_cannot_state_may_provide_any_unit() {
    let wanting = |version: &str| {
        let mine = script(
            "mine",
            "script = \"coder exp sync want me copilot-aibridge\\ncoder exp sync start me\"",
        );
        Project::with(
            scripts(&[]) + &call("it", &registry("coder-labs/copilot"), version, "") + &mine,
        )
        .check(&[])
        .codes()
    };
    assert_eq!(wanting("0.3.0"), ["warning[sync-unknown-unit]"]);
    assert_eq!(wanting("0.4.1"), UNCHECKED);
}
