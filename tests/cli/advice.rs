//! `--advice`.

use serde_json::Value;

use crate::support::{AGENT, Project, order, script, scripts, text};

const STOPS: &str = "run_on_stop = true";
const USES_REPO: &str = "script = \"cd ${module.repo.dir}\"";
const USES_INPUT: &str = "script = coalesce(var.input, \"true\")";
const SWITCH: &str =
    "data \"coder_parameter\" \"on\" {\n  name = \"on\"\n  type = \"bool\"\n  default = false\n}\n";
const IF_ON: &str = "count = data.coder_parameter.on.value ? 1 : 0";

fn advice(project: &Project, code: &str) -> Vec<Value> {
    advice_with(project, code, &[])
}

fn advice_with(project: &Project, code: &str, flags: &[&str]) -> Vec<Value> {
    let mut found = project.check(&[&["--advice"], flags].concat()).diagnostics();
    found.retain(|one| one["code"] == code);
    found
}

fn messages(project: &Project, code: &str) -> Vec<String> {
    advice(project, code).iter().map(|one| text(&one["message"]).to_owned()).collect()
}

/// A rule between two selectors. A name without a dot is a script's.
fn rule(run: &str, after: &str) -> String {
    let list = |name: &str| {
        format!("[\"{}{name}\"]", if name.contains('.') { "" } else { "coder_script." })
    };
    order(&format!("{run}_{after}").replace('.', "_"), &list(run), &list(after))
}

fn call(name: &str, source: &str, extra: &str) -> String {
    format!(
        "module \"{name}\" {{\n  source = \"{source}\"\n  agent_id = coder_agent.main.id\n  {extra}\n}}\n"
    )
}

/// A module with a script for each of `extras`, and the outputs `dir` and `host`, which is its
/// agent's id.
fn module(extras: &[&str]) -> String {
    let head = "variable \"agent_id\" {}\nvariable \"input\" {\n  default = null\n}\n\
        output \"dir\" {\n  value = \"/src\"\n}\noutput \"host\" {\n  value = var.agent_id\n}\n";
    let each =
        |(index, extra)| script(&format!("s{index}"), &format!("agent_id = var.agent_id\n{extra}"));
    head.to_owned() + &extras.iter().enumerate().map(each).collect::<String>()
}

/// A template that calls `./repo`, which has a script for each of `extras`.
fn with_repo(main: &str, extras: &[&str]) -> Project {
    Project::with(format!("{AGENT}{}{main}", call("repo", "./repo", "")))
        .file("repo/main.tf", module(extras))
}

/// A sync unit's calls, as a script's argument.
fn unit(name: &str, wanted: &str, more: &str) -> String {
    let want = if wanted.is_empty() {
        String::new()
    } else {
        format!("coder exp sync want {name} {wanted}; ")
    };
    format!("script = \"{want}coder exp sync start {name}; {more}coder exp sync complete {name}\"")
}

#[test]
fn advice_is_given_only_on_request_and_changes_no_status() {
    let project = Project::with(scripts(&["a", "b"]) + &rule("b", "a"));
    assert!(project.check(&[]).codes().is_empty());
    let advised = project.check(&["--advice", "--strict"]);
    assert_eq!((advised.status, advised.codes()), (0, vec!["note[no-timeout]".into()]));
    assert!(project.check(&["--advice", "--allow", "no-timeout"]).codes().is_empty());
    assert_eq!(project.check(&["--deny", "no-timeout"]).codes(), ["error[no-timeout]"]);
}

/// Adds the rules that the advice prints, which must leave nothing to report. Returns them.
fn take_advice(project: Project) -> String {
    let found = advice(&project, "missing-order");
    assert!(!found.is_empty());
    let rules: String = found
        .iter()
        .map(|one| text(&one["help"]).split_once('\n').unwrap().1.to_owned() + "\n")
        .collect();
    let left =
        project.file("advised.tf", &rules).check(&["--advice", "--allow", "no-timeout,unchecked"]);
    assert!(left.codes().is_empty(), "{rules}{}", left.stdout);
    rules
}

#[test]
fn the_printed_rule_is_valid_and_has_a_phase_where_it_needs_one() {
    let build = script("build", USES_REPO);
    assert!(!take_advice(with_repo(&build, &[""])).contains("phase"));
    assert!(take_advice(with_repo(&build, &["", STOPS])).contains("phase    = \"start\""));
    let at_stop = script("save", &format!("{STOPS}\n{USES_REPO}"));
    assert!(take_advice(with_repo(&at_stop, &["", STOPS])).contains("phase    = \"stop\""));
    let modules = call("ide", "./repo", "input = module.repo.dir");
    assert_eq!(take_advice(with_repo(&modules, &[USES_INPUT, STOPS])).matches("rule {").count(), 1);
    assert!(advice(&with_repo(&modules, &[""]), "missing-order").is_empty());
    // The stop script exists only for another value.
    let sometimes =
        with_repo(&build, &["", &format!("{STOPS}\n{IF_ON}")]).file("repo/on.tf", SWITCH);
    assert!(take_advice(sometimes).contains("phase    = \"start\""));
    let taken = script("other", "")
        + &order("build_after_repo", "[\"coder_script.other\"]", "[\"module.repo\"]");
    assert!(take_advice(with_repo(&(build + &taken), &[""])).contains("build_after_repo_2"));
}

#[test]
fn the_rule_can_be_pasted_from_the_terminal() {
    let output = with_repo(&script("build", USES_REPO), &[""]).run(&["--advice"]).stdout;
    assert!(
        output.contains("\n      rule {\n        run      = [\"coder_script.build\"]\n"),
        "{output}"
    );
}

#[test]
fn a_reliance_is_seen_through_locals_and_reported_once() {
    let locals = "locals {\n  paths = { repo = module.repo.dir, home = \"/home\" }\n  both = \"${local.paths.repo}:${module.more.dir}\"\n}\n";
    let using = |extra: &str| {
        with_repo(&(script("build", extra) + locals + &call("more", "./repo", "")), &[""])
    };
    assert!(messages(&using("script = local.paths.home"), "missing-order").is_empty());
    let twice = using(
        "count = 3\nscript = \"${local.paths[\"repo\"]} ${module.repo.dir}\"\ndepends_on = [module.repo]",
    );
    assert_eq!(
        messages(&twice, "missing-order"),
        ["coder_script.build uses an output of module.repo, but does not wait for its scripts"]
    );
    assert!(
        take_advice(using("script = local.both"))
            .contains("after    = [\"module.repo\", \"module.more\"]")
    );
}

#[test]
fn modules_that_feed_each_other_are_not_advised_into_a_cycle() {
    let main =
        call("a", "./repo", "input = module.b.dir") + &call("b", "./repo", "input = module.a.dir");
    assert_eq!(take_advice(with_repo(&main, &[USES_INPUT])).matches("rule {").count(), 1);
}

#[test]
fn a_wait_that_is_missing_for_one_value_is_reported_with_it() {
    let project = with_repo(&(script("build", &format!("{IF_ON}\n{USES_REPO}")) + SWITCH), &[""]);
    assert_eq!(advice(&project, "missing-order")[0]["when"]["parameters"]["on"], "true");
    assert!(advice_with(&project, "missing-order", &["--no-explore"]).is_empty());
}

#[test]
fn an_opaque_module_on_the_same_agent_is_assumed_to_have_scripts() {
    let main = |call: &str| Project::with(format!("{AGENT}{call}{}", script("build", USES_REPO)));
    let opaque = main(&call("repo", "example.com/acme/repo/coder", ""));
    assert!(
        messages(&opaque, "missing-order")[0].ends_with("(assuming that module.repo has scripts)")
    );
    take_advice(opaque);
    assert!(
        messages(
            &main("module \"repo\" {\n  source = \"example.com/acme/vpc/aws\"\n}\n"),
            "missing-order"
        )
        .is_empty()
    );
}

#[test]
fn no_rule_is_asked_for_that_is_needless_or_would_be_refused() {
    let build = script("build", USES_REPO);
    let and = |more: &str| with_repo(&(build.clone() + more), &[""]);
    let elsewhere = "resource \"coder_agent\" \"gpu\" {}\n".to_owned()
        + &script("build", &format!("agent_id = coder_agent.gpu.id\n{USES_REPO}"));
    let reversed = rule("module.repo", "build");
    let syncing = |wanted: &str| script("build", &unit("build", wanted, "cd ${module.repo.dir}; "));
    let provider = unit("repo", "", "");
    assert_eq!(messages(&with_repo(&syncing(""), &[&provider]), "missing-order").len(), 1);
    for (why, project) in [
        ("it waits", and(&rule("build", "module.repo"))),
        (
            "it waits through another",
            and(&(script("mid", "") + &rule("build", "mid") + &rule("mid", "module.repo"))),
        ),
        ("it waits by a unit", with_repo(&syncing("repo"), &[&provider])),
        ("it may wait by a unit", with_repo(&syncing("$UNIT"), &[&provider])),
        (
            "it waits by a rule and a unit",
            with_repo(
                &(build.clone() + &script("mid", &unit("mid", "repo", "")) + &rule("build", "mid")),
                &[&provider],
            ),
        ),
        ("no script", with_repo(&build, &[])),
        ("no script in the phase", with_repo(&build, &[STOPS])),
        ("another runtime", with_repo(&elsewhere, &[""])),
        (
            "only the agent",
            with_repo(
                &script("build", "agent_id = module.repo.host\nscript = module.repo.host"),
                &[""],
            ),
        ),
        ("a cycle", and(&reversed)),
        (
            "a cycle for one value",
            and(&(reversed.replacen("{\n", &format!("{{\n{IF_ON}\n"), 1) + SWITCH)),
        ),
        ("a deadlock", with_repo(&syncing(""), &[&unit("repo", "build", "")])),
        (
            "an unorderable script",
            with_repo(&build, &["", "run_on_start = true\nrun_on_stop = true"]),
        ),
        ("its rule has a typo", and(&rule("build", "module.rpeo"))),
        (
            "its rule may be unknown",
            and(&(order("o", "[\"coder_script.build\"]", "var.after") + "variable \"after\" {}\n")),
        ),
        ("its rule may be unread", and("").file("order.tf", "data {")),
    ] {
        assert_eq!(messages(&project, "missing-order"), [""; 0], "{why}");
    }
}

#[test]
fn a_prerequisite_without_a_timeout_is_reported_once() {
    let count = |extra: &str| {
        let rules = rule("b", "a") + &rule("c", "a");
        advice(
            &Project::with(
                scripts(&["b", "c"]) + &script("a", extra) + &rules + "variable \"unset\" {}\n",
            ),
            "no-timeout",
        )
        .len()
    };
    assert_eq!(["count = 3", "timeout = 0", "timeout = null"].map(count), [1; 3]);
    assert_eq!(["timeout = 5", "timeout = \"5\"", "timeout = var.unset"].map(count), [0; 3]);
}

/// Advice on a template that gets the module `repo` from elsewhere.
fn downloaded(main: &str, extras: &[&str], code: &str) -> Vec<Value> {
    let main = format!("{AGENT}{}{main}", call("repo", "example.com/acme/repo/coder", ""));
    let project =
        Project::empty().file("web/main.tf", main).file("acme/repo/main.tf", module(extras));
    let found = advice_with(&project, code, &["web", "--module-path", "example.com/acme=acme"]);
    assert!(found.iter().all(|one| one["file"] == "web/main.tf"), "{found:?}");
    found
}

#[test]
fn advice_on_a_downloaded_module_names_what_the_user_can_change() {
    let main = script("build", "start_blocks_login = true") + &rule("build", "module.repo");
    for (extras, code, help) in [
        (&["timeout = var.input"][..], "no-timeout", "set `input` in this call"),
        (&["", ""], "delays-login", "ignore[delays-login]"),
        (&["start_blocks_login = var.input"], "delays-login", "say so with `input` in module.repo"),
    ] {
        let found = downloaded(&main, extras, code);
        assert!(found.len() == 1 && text(&found[0]["help"]).contains(help), "{found:#?}");
    }
    assert!(downloaded(&main, &["", ""], "no-timeout").is_empty());
}

#[test]
fn login_is_delayed_only_by_what_does_not_block_it() {
    let count = |a: &str, b: &str, rules: &str| {
        advice(
            &Project::with(format!("{AGENT}{}{}{rules}", script("a", a), script("b", b))),
            "delays-login",
        )
        .len()
    };
    let (blocks, rules) = ("start_blocks_login = true\n", rule("b", "a"));
    assert_eq!(count("count = 2", blocks, &rules), 1);
    assert_eq!(count(&unit("a", "", ""), &(blocks.to_owned() + &unit("b", "a", "")), ""), 1);
    assert_eq!(count(blocks, blocks, &rules), 0);
    assert_eq!(count(blocks, "", &rules), 0);
    assert_eq!(count(STOPS, &(blocks.to_owned() + STOPS), &rules), 0);
}

/// Stop scripts whose longest chain, a then b then d, takes 130 seconds.
fn stopping(more: &str) -> Project {
    let each = |(name, seconds)| script(name, &format!("{STOPS}\ntimeout = {seconds}"));
    let scripts = [("a", 20), ("b", 100), ("c", 50), ("d", 10), ("alone", 120)].map(each).concat();
    let rules = [("b", "a"), ("c", "a"), ("d", "b"), ("d", "c")]
        .map(|(run, after)| rule(run, after))
        .concat();
    Project::with(format!("{AGENT}{scripts}{rules}{more}"))
}

fn container(grace: &str, env: &str) -> String {
    format!(
        "resource \"docker_container\" \"box\" {{\n  env = [{env}]\n  destroy_grace_seconds = {grace}\n}}\n"
    )
}

#[test]
fn the_longest_stop_chain_is_held_against_the_grace_period() {
    assert_eq!(
        messages(&stopping(&container("129", "coder_agent.main.token")), "grace-period"),
        [
            "at stop, coder_script.a, coder_script.b and coder_script.d may take 130 seconds in a row, \
          but docker_container.box is killed after 129"
        ]
    );
    let secret = "variable \"grace\" {\n  default = 5\n  sensitive = true\n}\n";
    for quiet in [
        container("130", "coder_agent.main.token"),
        container("5", "\"OWNER=${coder_agent.main.id}\""),
        container("5", "coder_agent.gpu.token") + "resource \"coder_agent\" \"gpu\" {}\n",
        container("var.grace", "coder_agent.main.token") + secret,
    ] {
        assert_eq!(messages(&stopping(&quiet), "grace-period"), [""; 0], "{quiet}");
    }
}

#[test]
fn the_resource_that_runs_an_agent_is_found_wherever_its_token_goes() {
    let deployment = |env: &str| {
        format!(
            "resource \"kubernetes_deployment_v1\" \"main\" {{\n spec {{\n template {{\n spec {{\n \
             termination_grace_period_seconds = 60\n container {{\n env = {env}\n }}\n }}\n }}\n }}\n}}\n"
        )
    };
    let secret = "resource \"kubernetes_secret\" \"agent\" {\n  data = { token = coder_agent.main.token }\n}\n";
    let json = r#"{"resource": {"kubernetes_pod": {"main": {"spec": [{"termination_grace_period_seconds": 60, "container": {"command": ["${coder_agent.main.init_script}"]}}]}}}}"#;
    for project in [
        stopping(
            &(deployment("local.init") + "locals {\n  init = coder_agent.main.init_script\n}\n"),
        ),
        stopping(&(deployment("kubernetes_secret.agent.metadata[0].name") + secret)),
        stopping("module \"box\" {\n  source = \"./box\"\n  token = coder_agent.main.token\n}\n")
            .file("box/main.tf", container("60", "var.token") + "variable \"token\" {}\n"),
        stopping("").file("pod.tf.json", json),
    ] {
        assert_eq!(messages(&project, "grace-period").len(), 1);
    }
}

#[test]
fn each_instance_is_held_against_its_own_agent() {
    let main = "resource \"coder_agent\" \"main\" {\n  count = 2\n}\n".to_owned()
        + &script(
            "save",
            &format!(
                "count = 2\nagent_id = coder_agent.main[count.index].id\n{STOPS}\ntimeout = [10, 100][count.index]"
            ),
        );
    let with = |grace: &str| {
        Project::with(
            main.clone()
                + &container(
                    &format!("{grace}[count.index]\ncount = 2"),
                    "coder_agent.main[count.index].token",
                ),
        )
    };
    assert!(messages(&with("[10, 100]"), "grace-period").is_empty());
    assert!(messages(&with("[100, 10]"), "grace-period")[0].contains("docker_container.box[1]"));
}

#[test]
fn the_phase_of_floating_modules_is_added_by_a_fix() {
    let registry = |name: &str| call(name, &format!("registry.coder.com/coder/{name}/coder"), "");
    let calls = registry("code-server") + &registry("dotfiles");
    let project =
        Project::with(AGENT.to_owned() + &calls + &rule("module.code-server", "module.dotfiles"));
    assert_eq!(advice(&project, "implicit-phase").len(), 1);
    project.run(&["--advice", "--fix"]);
    assert!(
        std::fs::read_to_string(project.path("main.tf")).unwrap().contains("phase = \"start\"")
    );
}

#[test]
fn a_rule_of_modules_needs_a_phase_only_if_a_version_floats() {
    let count = |source: &str, extra: &str, rules: &str| {
        advice(
            &with_repo(&(call("ide", source, extra) + &script("a", "") + rules), &[""]),
            "implicit-phase",
        )
        .len()
    };
    let (registry, rules) = ("example.com/acme/ide/coder", rule("module.ide", "module.repo"));
    for (source, extra, expected) in [
        (registry, "", 1),
        (registry, "version = \"~> 1.2\"", 1),
        (registry, "version = \"1.2.0\"", 0),
        ("registry.coder.com/coder/code-server/coder", "version = \">= 1.0.0\"", 1),
        ("git::https://example.com/ide.git", "", 1),
        ("git::https://example.com/ide.git?ref=main", "", 1),
        ("git::https://example.com/ide.git?depth=1&ref=v1.2.0", "", 0),
        ("git::https://example.com/ide.git?ref=5f2c9ab", "", 0),
        ("./repo", "", 0),
    ] {
        assert_eq!(count(source, extra, &rules), expected, "{source} {extra}");
    }
    assert_eq!(count(registry, "", &rule("module.ide", "a")), 0);
    assert_eq!(count(registry, "", &rules.replace("  }", "phase    = \"start\"\n}")), 0);
    let installed =
        downloaded(&(call("ide", "../acme/repo", "") + &rules), &[""], "implicit-phase");
    assert_eq!(installed[0]["help"], "add `phase = \"start\"`");
}
