//! `missing-order`: modules, by their inputs, their hooks and their outputs.

use super::{assert_each, findings, heredoc, line, messages, shell};
use crate::support::{AGENT, Project, script};

const CODE: &str = "missing-order";
const SHOP: &str = "url = \"https://example.com/acme/shop.git\"";

fn call(name: &str, source: &str, inputs: &str) -> String {
    format!(
        "module \"{name}\" {{\nsource = \"{source}\"\nagent_id = coder_agent.main.id\n{inputs}\n}}\n"
    )
}

fn registry(name: &str, inputs: &str) -> String {
    call(name, &format!("registry.coder.com/coder/{name}/coder"), inputs)
}

fn notes(blocks: &[&str]) -> Vec<String> {
    messages(&Project::with(AGENT.to_owned() + &blocks.concat()), CODE)
}

#[test]
fn git_clone_makes_the_folder_that_its_inputs_name() {
    let cases = [
        (SHOP.to_owned(), "~/shop"),
        (format!("{SHOP}\nversion = \"1.0.18\""), "~/shop"),
        (format!("{SHOP}\nbase_dir = \"/srv/\""), "/srv/shop"),
        (format!("{SHOP}\nbase_dir = \"$HOME/src\"\nfolder_name = \"app\""), "~/src/app"),
        ("url = \"git@github.com:acme/shop.git\"".into(), "~/shop"),
        ("url = \"https://github.com/acme/shop/tree/fix/cart?x=1\"".into(), "~/shop"),
    ];
    assert_each(&cases, |(inputs, folder)| {
        let expected = format!("coder_script.b needs `{folder}`, which module.git-clone makes");
        let found =
            notes(&[&registry("git-clone", inputs), &shell("b", &format!("cd {folder}"), "")]);
        found.len() == 1 && found[0].starts_with(&expected)
    });
}

#[test]
fn a_module_needs_a_path_only_if_its_scripts_use_it() {
    let count = |name: &str, folder: &str, more: &str| {
        let needer = registry(name, &format!("folder = {folder}\n{more}"));
        notes(&[&registry("git-clone", SHOP), &needer]).len()
    };
    let reads_it = "auto_install_extensions = true";

    for folder in ["\"/home/coder/shop\"", "\"/home/coder/shop/api\"", "module.git-clone.repo_dir"]
    {
        assert_eq!(
            [reads_it, ""].map(|more| count("code-server", folder, more)),
            [1, 0],
            "{folder}"
        );
    }
    assert_eq!(count("code-server", "\"/home/coder\"", reads_it), 0);
    assert_eq!(count("jetbrains-gateway", "\"/home/coder/shop\"", ""), 0);
}

#[test]
fn hooks_make_and_need_for_their_module() {
    let hook = heredoc("post_clone_script", "set -e\npnpm install\ntouch .built");
    let clone = registry("git-clone", &format!("{SHOP}\n{hook}"));

    let project = Project::with(format!("{AGENT}{clone}{}", shell("a", "npm i -g pnpm", "")));
    let note = &findings(&project, CODE)[0];
    assert_eq!(line(&project, note), "pnpm install");
    assert!(messages(&project, CODE)[0].starts_with("module.git-clone needs `pnpm`"));

    let found = notes(&[&clone, &shell("b", "cat ~/shop/.built", "")]);
    assert!(found[0].starts_with("coder_script.b needs `~/shop/.built`"), "{found:?}");
}

#[test]
fn a_hook_of_an_opaque_module_is_read_under_an_assumption() {
    let tool =
        call("tool", "example.com/acme/tool/coder", &heredoc("pre_install_script", "cd ~/shop"));
    let found = notes(&[&registry("git-clone", SHOP), &tool]);
    assert!(found[0].ends_with("(assuming that module.tool has scripts)"), "{found:?}");
}

#[test]
fn personalize_runs_what_dotfiles_or_a_script_may_bring() {
    let dotfiles = registry("dotfiles", "");
    let personalize = |inputs| registry("personalize", inputs);

    for inputs in ["", "path = \"~/bin/setup\""] {
        let found = notes(&[&dotfiles, &personalize(inputs)]);
        assert!(found[0].starts_with("module.personalize runs a script that module.dotfiles may"));
    }
    assert!(
        notes(&[&shell("a", "touch ~/personalize", ""), &personalize("")])[0]
            .contains("coder_script.a")
    );

    let in_clone = personalize("path = \"~/shop/setup\"");
    let found = notes(&[&dotfiles, &registry("git-clone", SHOP), &in_clone]);
    assert!(found.len() == 1 && found[0].contains("module.git-clone"), "{found:?}");
    assert!(notes(&[&dotfiles, &registry("code-server", "")]).is_empty());
}

/// A template that calls `./inner`, whose script runs `commands` and whose output is `output`.
fn with_local(main: &str, inputs: &str, commands: &str, output: &str) -> Project {
    let inner = format!(
        "variable \"agent_id\" {{}}\nvariable \"dir\" {{\n default = \"/src\"\n}}\n\
         data \"coder_parameter\" \"p\" {{\n name = \"p\"\n default = \"x\"\n}}\n\
         locals {{\n either = var.dir != null ? var.dir : data.coder_parameter.p.value\n}}\n\
         output \"it\" {{\n value = {output}\n}}\n{}",
        shell("s", commands, "agent_id = var.agent_id")
    );
    Project::with(format!("{AGENT}{}{main}", call("inner", "./inner", inputs)))
        .file("inner/main.tf", inner)
}

#[test]
fn scripts_in_the_users_own_modules_take_part() {
    let needs = with_local(&registry("git-clone", SHOP), "dir = \"~/shop\"", "cd #{var.dir}", "1");
    let [note] = &findings(&needs, CODE)[..] else { panic!("not one note") };
    assert_eq!(note["file"], "inner/main.tf");
    assert!(note["help"].to_string().contains("module.inner"), "{note}");

    let prints =
        with_local(&registry("git-clone", SHOP), "dir = \"~/shop\"", "echo #{var.dir}", "1");
    assert!(findings(&prints, CODE).is_empty());
}

#[test]
fn an_output_counts_unless_it_only_passes_something_on() {
    let count = |output: &str| {
        let needer = script("b", "script = \"echo ${module.inner.it}\"");
        findings(&with_local(&needer, "", "true", output), CODE).len()
    };

    let passed = [
        "var.dir",
        "\"${var.dir}\"",
        "data.coder_parameter.p.value",
        "local.either",
        "try(var.dir, null)",
    ];
    assert_each(&passed, |output| count(output) == 0);
    assert_each(&["\"/src\"", "\"${var.dir}/shop\""], |output| count(output) == 1);

    let using =
        |output: &str| script("b", &format!("script = \"echo ${{module.git-clone.{output}}}\""));
    assert_eq!(notes(&[&registry("git-clone", SHOP), &using("repo_dir")]).len(), 1);
    assert_eq!(notes(&[&registry("git-clone", SHOP), &using("web_url")]).len(), 0);
}

#[test]
fn a_downloaded_module_is_one_side_and_is_shown_at_its_call() {
    let on = "agent_id = var.agent_id";
    let module = "variable \"agent_id\" {}\n".to_owned()
        + &shell("one", "touch /tmp/own; jq . x", on)
        + &shell("two", "cat /tmp/own", on);
    let main = call("tool", "example.com/acme/tool/coder", "") + &shell("a", "apk add jq", "");
    let project = Project::empty()
        .file("web/main.tf", AGENT.to_owned() + &main)
        .file("acme/tool/main.tf", module);

    let found =
        project.check(&["web", "--advice", "--module-path", "example.com/acme=acme"]).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(line(&project, &found[0]), "module \"tool\" {");
}

#[test]
fn a_module_makes_what_its_scripts_make_with_its_inputs() {
    let ide = registry("code-server", "install_prefix = \"/srv/ide\"\nport = 8100");
    let polling = |test: &str| {
        notes(&[&ide, &shell("b", &format!("until {test}; do sleep 1; done"), "")]).len()
    };

    assert_eq!(
        [polling("[ -x /srv/ide/bin/code-server ]"), polling("curl localhost:8100")],
        [1, 1]
    );
    assert_eq!(
        [polling("[ -x /tmp/code-server/bin/code-server ]"), polling("curl localhost:13337")],
        [0, 0]
    );
}

#[test]
fn a_release_that_the_catalogue_lacks_is_taken_to_be_like_the_nearest() {
    let enters = shell("b", "cd ~/shop", "");
    let clone = |inputs: &str| registry("git-clone", &format!("version = \"1.0.99\"\n{inputs}"));

    let found = notes(&[&clone(SHOP), &enters]);
    assert!(found[0].ends_with("module.git-clone does what git-clone 1.0.30 does)"), "{found:?}");
    assert!(notes(&[&clone(&format!("{SHOP}\nfolder_name = \"app\"")), &enters]).is_empty());

    // Its scripts are those of a module that it wraps.
    let claude = registry("claude-code", "version = \"99.0.0\"");
    assert_eq!(notes(&[&claude, &shell("b", "claude --print hello", "")]).len(), 1);
}

#[test]
fn an_unknown_address_is_still_cloned_into_a_known_folder() {
    let clone = registry("git-clone", "version = \"1.2.0\"\nurl = var.url\nfolder_name = \"shop\"");
    assert_eq!(notes(&["variable \"url\" {}\n", &clone, &shell("b", "cd ~/shop", "")]).len(), 1);
}

#[test]
fn an_address_that_the_user_types_may_be_one_for_ssh() {
    let clone = registry("git-clone", "version = \"1.2.0\"\nurl = data.coder_parameter.url.value");
    let field = "data \"coder_parameter\" \"url\" {\nname = \"url\"\ndefault = \"\"\n}\n";
    let found =
        notes(&[field, &clone, &shell("a", "ssh-keyscan github.com >>~/.ssh/known_hosts", "")]);
    assert!(found[0].contains("the host key of `github.com`"), "{found:?}");
}

#[test]
fn a_server_needs_the_folder_that_its_settings_name() {
    let count = |folder: &str| {
        let settings = format!(
            "{{ ServerApp = {{ root_dir = \"{folder}\", token = coder_agent.main.token }} }}"
        );
        let lab = registry("jupyterlab", &format!("config = jsonencode({settings})"));
        notes(&[&registry("git-clone", SHOP), &lab]).len()
    };
    assert_eq!([count("/home/coder/shop"), count("/home/coder")], [1, 0]);
}

const SSH_CLONE: &str = "module \"shop\" {\nsource = \"registry.coder.com/coder/git-clone/coder\"\n\
    version = \"1.2.3\"\nagent_id = coder_agent.main.id\nurl = \"git@example.com:acme/shop.git\"\n}\n";

#[test]
fn no_rule_makes_a_module_wait_for_a_script_that_uses_its_output() {
    let commands =
        "ssh-keyscan example.com >>~/.ssh/known_hosts\nlaunch #{module.shop.folder_name}";
    let own = heredoc("startup_script", commands);
    let project =
        Project::with(format!("resource \"coder_agent\" \"main\" {{\n{own}}}\n{SSH_CLONE}"));

    let found = findings(&project, CODE);
    assert!(crate::support::text(&found[0]["help"]).contains("each may need the other"));
}

#[test]
fn jfrog_writes_only_the_settings_that_it_is_asked_for() {
    let races = |managers: &str| {
        let inputs = format!("jfrog_url = \"https://example.com\"\npackage_managers = {managers}");
        !notes(&[&registry("jfrog-oauth", &inputs), &shell("b", "npm ci", "")]).is_empty()
    };
    assert!(races("{ npm = [\"all\"] }"));
    assert!(!races("{ pypi = [\"all\"] }") && !races("{ npm = [] }"));
}
