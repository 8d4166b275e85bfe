//! Where a rule goes, what it says, and when it is not written.

use super::{
    CLONES, ENTERS, FIX, RULE, assert_refuses, assert_rewrites, edges, fix, racing, read, script,
};
use crate::lsp::editor::Editor;
use crate::support::{AGENT, Project, order, text};

fn call(name: &str, extra: &str) -> String {
    format!(
        "\nmodule \"{name}\" {{\n  source = \"./{name}\"\n  agent  = coder_agent.main.id\n{extra}}}\n"
    )
}

fn module(scripts: &str) -> String {
    "variable \"agent\" {}\n".to_owned() + &scripts.replace("coder_agent.main.id", "var.agent")
}

#[test]
fn a_new_block_follows_the_scripts_that_it_names() {
    let rest =
        "\nresource \"docker_container\" \"workspace\" {\n  env = [coder_agent.main.token]\n}\n";
    assert_rewrites(&format!("{}«→{RULE}»{rest}", racing()));
}

#[test]
fn it_takes_both_flags() {
    let project = Project::with(racing());
    for flags in [&["--fix", "--advice"], &["--fix", "--unsafe-fixes"]] {
        assert_eq!(project.run(flags).status, 0);
        assert_eq!(read(&project, "main.tf"), racing());
    }
}

#[test]
fn line_ends_indentation_and_the_last_line_are_kept() {
    let saves: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        |text| text.replace("\n  ", "\n    ").replace("\n      ", "\n        "),
        |text| text.trim_end().to_owned(),
    ];
    for save in saves {
        let project = Project::with(save(&racing()));
        fix(&project);
        assert_eq!(read(&project, "main.tf"), save(&(racing() + RULE)));
    }
}

#[test]
fn a_comment_after_the_last_brace_stays_whole() {
    for comment in ["# build", "/* build,\n   at last */"] {
        assert_rewrites(&format!("{} {comment}\n«→{RULE}»", racing().trim_end()));
    }
}

#[test]
fn a_rule_joins_the_block_that_is_there() {
    let others = script("a", "true") + &script("b", "true");
    let block = r#"
data "coder_script_order" "mine" {
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }«→

  # coder_script.build needs ~/shop, which coder_script.clone makes.
  rule {
    run      = ["coder_script.build"]
    after    = ["coder_script.clone"]
    requires = "completion"
  }»

  depends_on = []
}
"#;
    assert_rewrites(&(racing() + &others + block));
}

#[test]
fn a_block_that_some_start_lacks_is_not_joined() {
    let sometimes = order("startup", r#"["coder_script.b"]"#, r#"["coder_script.a"]"#).replacen(
        '\n',
        "\n  count = var.on ? 1 : 0\n",
        1,
    );
    let rest = "variable \"on\" {\n  type    = bool\n  default = true\n}\n".to_owned()
        + &script("a", "true")
        + &script("b", "true")
        + &sometimes;

    assert_rewrites(&format!("{}«→{}»{rest}", racing(), RULE.replace("startup", "startup_2")));
}

#[test]
fn a_written_rule_that_shares_a_side_is_extended() {
    let comment = "«→  # coder_script.build needs ~/shop, which coder_script.clone makes.\n»";
    for after in [
        r#"["coder_script.a"«→, "coder_script.clone"»]"#,
        "[\n      \"coder_script.a\",«→\n      \"coder_script.clone\",»\n    ]",
    ] {
        let after = format!("{after}\n    requires = \"completion\"");
        let block = order("o", r#"["coder_script.build"]"#, &after);
        let block = block.replace("  rule", &format!("{comment}  rule"));
        assert_rewrites(&(racing() + &script("a", "true") + &block));
    }

    let block = order("o", r#"["coder_script.build"]"#, r#"["coder_script.a"]"#);
    let project = Project::with(racing() + &script("a", "true") + &block);
    fix(&project);
    assert_eq!(read(&project, "main.tf").matches("rule {").count(), 2);
}

#[test]
fn rules_that_share_a_side_merge() {
    let block = r#"«→
data "coder_script_order" "startup" {
  # coder_script.build needs ~/shop, which coder_script.clone makes.
  # coder_script.audit needs ~/shop, which coder_script.clone makes.
  rule {
    run      = ["coder_script.build", "coder_script.audit"]
    after    = ["coder_script.clone"]
    requires = "completion"
  }
}
»"#;
    assert_rewrites(&(racing() + &script("audit", ENTERS) + block));
}

fn chain(middle: &str) -> String {
    let last = script("serve", "cd ~/shop && cat ~/built");
    let build = script("build", "cd ~/shop && touch ~/built").replacen("{\n", middle, 1);
    [AGENT, &last, &script("clone", CLONES), &build].concat()
}

#[test]
fn a_rule_that_others_imply_is_not_written() {
    let project = Project::with(chain("{\n"));
    fix(&project);
    assert_eq!(edges(&project), ["build clone", "serve build"]);
}

#[test]
fn a_script_that_some_start_lacks_implies_nothing() {
    let switch = "data \"coder_parameter\" \"on\" {\n  name = \"on\"\n  type = \"bool\"\n  default = true\n}\n";
    let project =
        Project::with(chain("{\n  count = data.coder_parameter.on.value ? 1 : 0\n") + switch);

    fix(&project);
    assert_eq!(edges(&project), ["build[0] clone", "serve build[0]", "serve clone"]);
    assert!(!read(&project, "main.tf").contains("[0]"));
}

#[test]
fn an_ignored_race_gets_no_rule() {
    let audit = script("audit", ENTERS).replacen('\n', "\n# orderlint: ignore[missing-order]\n", 1);
    let project = Project::with(racing() + &audit);

    fix(&project);
    assert_eq!(edges(&project), ["build clone"]);
}

#[test]
fn a_rule_goes_into_the_module_that_can_name_both_sides() {
    let inner = module(&(script("clone", CLONES) + &script("build", ENTERS)));
    let main = AGENT.to_owned() + &call("shop", "");
    let project = Project::with(&main).file("shop/main.tf", &inner);

    fix(&project);
    assert_eq!(read(&project, "main.tf"), main);
    assert_eq!(read(&project, "shop/main.tf"), inner + RULE);
}

#[test]
fn a_module_with_both_phases_gets_a_phase() {
    let stops = script("save", "true").replace("run_on_start", "run_on_stop ");
    let project = Project::with([AGENT, &call("git", ""), &script("build", ENTERS)].concat())
        .file("git/main.tf", module(&(script("clone", CLONES) + &stops)));

    fix(&project);
    assert!(read(&project, "main.tf").contains("phase    = \"start\"\n"));
}

#[test]
fn nothing_is_written_that_would_bring_an_error_or_a_warning() {
    let back = order("o", r#"["coder_script.clone"]"#, r#"["coder_script.build"]"#);
    assert_refuses(&Project::with(racing() + &back), "cycle");

    let with_clone =
        |body: &str| Project::with(racing().replace(CLONES, &format!("{CLONES}; {body}")));
    assert_refuses(&with_clone("sleep infinity"), "never-ends");

    let both = racing().replacen("true\n", "true\n  run_on_stop = true\n", 1);
    assert_refuses(&Project::with(both), "exactly one phase");
}

#[test]
fn no_rule_waits_for_a_script_that_may_well_never_end() {
    let with_clone =
        |body: &str| Project::with(racing().replace(CLONES, &format!("{CLONES}; {body}")));

    for body in [
        "npm run dev",
        "yarn start",
        "if [ -f x ]; then code-server; fi",
        "pnpm --filter web start:dev",
        "npm run dev >log 2>&1 & wait",
        "docker compose up --build",
        "node server.js",
        "./api --port 8080",
    ] {
        assert_refuses(&with_clone(body), "may never end");
    }
    for body in [
        "npm run build",
        "docker compose up -d",
        "npm install -g serve",
        "npm run dev >/dev/null 2>&1 &",
        "timeout 9 npm start",
    ] {
        let project = with_clone(body);
        fix(&project);
        assert_eq!(edges(&project), ["build clone"], "{body}");
    }
}

#[test]
fn a_cycle_counts_even_if_it_takes_two_values() {
    let switch = |name: &str| {
        format!(
            "data \"coder_parameter\" \"{name}\" {{\n  name = \"{name}\"\n  type = \"bool\"\n  default = false\n}}\n"
        )
    };
    let count =
        "\n  count = data.coder_parameter.a.value ? (data.coder_parameter.b.value ? 1 : 0) : 0\n";
    let back = order("o", r#"["coder_script.clone"]"#, r#"["coder_script.build"]"#);
    let main = racing() + &switch("a") + &switch("b") + &back.replacen('\n', count, 1);

    assert_refuses(&Project::with(main), "cycle");
}

#[test]
fn a_module_in_json_gets_only_the_rule_to_write() {
    let script = |body: &str| serde_json::json!({"agent_id": "${coder_agent.main.id}", "run_on_start": true, "script": body});
    let main = serde_json::json!({"resource": {
        "coder_agent": {"main": {}},
        "coder_script": {"clone": script(CLONES), "build": script(ENTERS)},
    }});

    assert_refuses(&Project::empty().file("main.tf.json", main.to_string()), "rule {");
}

#[test]
fn a_run_writes_a_bounded_number_of_rules_and_the_next_goes_on() {
    let waiting: String = (0..510).map(|number| script(&format!("s{number}"), ENTERS)).collect();
    let project = Project::with([AGENT, &script("clone", CLONES), &waiting].concat());

    assert_eq!(project.check(FIX).json()["summary"]["fixed"], 500);
    assert_eq!(fix(&project).json()["summary"]["fixed"], 10);
    assert_eq!(read(&project, "main.tf").matches("rule {").count(), 1);
}

#[test]
fn the_user_is_told_once_what_rules_need() {
    let project = Project::empty().file("a/main.tf", racing()).file("b/main.tf", racing());
    let told = fix(&project).stderr;

    assert_eq!(told.matches("Coder 2.39").count(), 1, "{told}");
    assert_eq!(project.check(FIX).stderr, "");
}

#[test]
fn each_fix_works_alone_in_the_editor() {
    let project = Project::with(racing() + &script("audit", ENTERS))
        .file(".orderlint.toml", "[levels]\nmissing-order = \"note\"\n");
    let mut editor = Editor::start(&project);
    editor.open("main.tf");

    let mut fixed = String::new();
    for races in [2, 1] {
        assert_eq!(editor.codes("main.tf").len(), races);
        let action = editor.actions("main.tf").remove(0);
        assert!(text(&action["title"]).contains("review"), "{action}");
        fixed = editor.apply_action("main.tf", &action);
    }

    assert!(editor.codes("main.tf").is_empty());
    assert!(
        fixed.contains(r#"run      = ["coder_script.build", "coder_script.audit"]"#),
        "{fixed}"
    );
}

#[test]
fn no_rule_stands_in_for_a_wait_that_it_would_not_match() {
    let polling = |maker: &str| {
        let poll = script("b", "until [ -e /tmp/up ]; do sleep 1; done");
        Project::with([AGENT, &script("a", maker), &poll].concat())
    };
    assert_refuses(&polling("touch /tmp/up; ./index.sh"), "well before it ends");
    assert_refuses(&polling("(./index.sh; touch /tmp/up) >/dev/null 2>&1 &"), "background job");

    for maker in ["./index.sh; touch /tmp/up; echo done", "(./index.sh; touch /tmp/up) & wait"] {
        assert!(fix(&polling(maker)).stderr.contains("the poll in coder_script.b"), "{maker}");
    }
}

#[test]
fn no_rule_holds_back_a_script_that_the_other_may_wait_for() {
    let pair = |a: &str, b: &str| Project::with([AGENT, &script("a", a), &script("b", b)].concat());
    let clone = "git clone https://example.com/shop.git";

    let polling = format!("{clone}; until curl -f localhost:3000; do sleep 1; done");
    assert_refuses(&pair(&polling, "cd ~/shop; npm start >log 2>&1 &"), "polls for port 3000");

    let (skeleton, entering) = ("cp -rT /etc/skel ~", "cd ~/shop");
    assert_refuses(&pair(clone, &format!("gh auth login; {entering}")), "sets up access");
    assert_refuses(&pair("npm i -g pnpm", &format!("{skeleton}; pnpm i")), "copies /etc/skel");
    let harmless = pair(clone, &format!("{skeleton}; {entering}"));
    fix(&harmless);
    assert_eq!(edges(&harmless), ["b a"]);

    let mutual = pair(&format!("cat /tmp/key; {clone}"), "touch /tmp/key; cd ~/shop");
    let before = std::fs::read_to_string(mutual.path("main.tf")).unwrap();
    let output = mutual.check(&["--advice", "--fix", "--unsafe-fixes"]);
    assert_eq!(output.stdout.matches("each need something of the other").count(), 2);
    assert_eq!(std::fs::read_to_string(mutual.path("main.tf")).unwrap(), before);
}

#[test]
fn the_fix_says_what_else_changes() {
    let more = "{\n  start_blocks_login = true\n  depends_on = [coder_script.clone]\n";
    let build = script("build", &format!("sleep 30; {ENTERS}")).replacen("{\n", more, 1);
    let told = fix(&Project::with([AGENT, &script("clone", CLONES), &build].concat())).stderr;

    for change in ["login is later", "the `sleep` in coder_script.build", "`depends_on`"] {
        assert!(told.contains(change), "{told}");
    }
}

#[test]
fn a_rule_is_kept_from_tflint_where_that_is_in_use() {
    let project = Project::empty().file("web/main.tf", racing()).file(".tflint.hcl", "");
    fix(&project);

    let rule = RULE.replacen("data", "# tflint-ignore: terraform_unused_declarations\ndata", 1);
    let first_line = "# tflint-ignore-file: terraform_unused_declarations\n";
    assert_eq!(read(&project, "web/main.tf"), [first_line, &racing(), &rule].concat());
}
