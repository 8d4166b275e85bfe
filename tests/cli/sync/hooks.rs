//! Calls in the text that a module is given to run.

use super::*;

const GIT_CLONE: &str = "module.m.coder_script.git_clone[0]";

fn call(source: &str, hook: &str, lines: &str) -> String {
    let lines = spelled(lines);
    format!(
        "module \"m\" {{\n{source}\nagent_id = coder_agent.main.id\n{hook} = <<-EOT\n{lines}\nEOT\n}}\n"
    )
}

fn registry(name: &str, version: &str) -> String {
    format!("source = \"registry.coder.com/coder/{name}/coder\"\nversion = \"{version}\"")
}

fn git_clone(hook: &str, lines: &str) -> String {
    call(&(registry("git-clone", "2.0.3") + "\nurl = \"https://example.com/a.git\""), hook, lines)
}

/// Each sync edge of the graph, as `RUN after AFTER`.
fn edges(project: &Project) -> Vec<String> {
    let graph = project.run(&["graph", "--format", "json"]).json();
    let edges = graph["sync_dependencies"].as_array().unwrap().iter();
    edges.map(|edge| format!("{} after {}", text(&edge["run"]), text(&edge["after"]))).collect()
}

#[test]
fn a_hook_belongs_to_the_script_that_runs_it() {
    let provides =
        project(&[&git_clone("post_clone_script", &lines("repo", "")), &unit("b", "repo")]);
    assert_eq!(edges(&provides), [format!("coder_script.b after {GIT_CLONE}")]);

    let wants =
        project(&[&git_clone("pre_clone_script", &lines("repo", "keys")), &unit("keys", "")]);
    assert_eq!(edges(&wants), [format!("{GIT_CLONE} after coder_script.keys")]);
}

#[test]
fn a_hook_is_followed_through_a_wrapped_module() {
    for (version, script) in [
        ("4.9.2", "module.m.module.agentapi.coder_script.agentapi"),
        ("5.4.0", "module.m.module.coder_utils.coder_script.pre_install_script[0]"),
    ] {
        let module =
            call(&registry("claude-code", version), "pre_install_script", &lines("c", "a"));
        let found = edges(&project(&[&module, &unit("a", "")]));
        assert!(found.contains(&format!("{script} after coder_script.a")), "{found:?}");
    }
}

#[test]
fn a_hook_runs_between_the_start_and_the_complete_of_its_script() {
    let wanting = |unit: &str| {
        let hook = lines("mine", &format!("coder-claude-code-{unit}"));
        codes(&[&call(&registry("claude-code", "5.4.0"), "post_install_script", &hook)])
    };
    assert_eq!(wanting("install_script"), NONE);
    assert_eq!(wanting("post_install_script"), [DEADLOCK]);
}

#[test]
fn a_fault_in_a_hook_is_shown_in_the_hook() {
    let owner = "echo ${data.coder_workspace_owner.me.name}\n";
    let hook = git_clone("post_clone_script", &(owner.to_owned() + &lines("repo", "kyes")));
    let project = project(&[OWNER, &hook, &unit("keys", "")]);

    let found = only(&project, UNKNOWN);
    assert_eq!(underlined(&project, &found), "main.tf: kyes");
    assert!(text(&found["message"]).starts_with(GIT_CLONE));
}

#[test]
fn a_module_on_disk_may_carry_a_hook_in_many_ways() {
    for body in [
        "echo '${base64encode(var.hook)}' | base64 -d > /tmp/h.sh\nchmod +x /tmp/h.sh\n/tmp/h.sh | tee log",
        "H=\"${base64encode(var.hook)}\"\nif [ -n \"$H\" ]; then echo \"$H\" | base64 --decode | bash; fi",
        "cat > h.sh <<'END'\n${var.hook}\nEND\nbash h.sh",
        "F=$(mktemp)\necho ${base64encode(var.hook)} | base64 -d > \"$F\"\n$F",
        "echo ${base64encode(\"echo ${base64encode(var.hook)} | base64 -d | sh\")} | base64 -d | sh",
    ] {
        let module = "variable \"agent_id\" {}\nvariable \"hook\" {}\n".to_owned()
            + &running("run", body, "agent_id = var.agent_id");
        let hook = call("source = \"./m\"", "hook", &lines("a", "b"));
        let project = project(&[&hook, &unit("b", "a")]).file("m/main.tf", module);

        let found = only(&project, DEADLOCK);
        assert!(text(&found["message"]).contains("module.m.coder_script.run"), "{body}");
    }
}

#[test]
fn a_hook_whose_script_does_not_exist_provides_nothing() {
    let source = registry("git-clone", "2.0.3") + "\nurl = \"\"";
    let module = call(&source, "post_clone_script", &lines("repo", ""));
    assert_eq!(codes(&[&module, &unit("b", "repo")]), [UNKNOWN]);
}

#[test]
fn a_hook_that_is_not_known_may_provide_any_unit() {
    let with = |hook| codes(&[OWNER, &git_clone("post_clone_script", hook), &unit("b", "repo")]);
    assert_eq!(with("${data.coder_workspace_owner.me.full_name}"), [UNCHECKED]);
    assert_eq!(with("echo ${data.coder_workspace_owner.me.name}"), [UNKNOWN]);
}
