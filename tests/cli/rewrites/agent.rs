//! Moving an agent's own script into a `coder_script`.

use super::{CLONES, ENTERS, assert_refuses, assert_rewrites, edges, fix, read, script};
use crate::support::Project;

const SETTINGS: &str = r#"  agent_id     = coder_agent.main.id
  display_name = "Startup Script"
  icon         = "/emojis/25b6-fe0f.png"
  log_path     = "coder-startup-script.log"
  run_on_start = true
"#;

const RULE: &str = r#"«→
data "coder_script_order" "startup" {
  # coder_script.build needs ~/shop, which the startup script makes.
  rule {
    run      = ["coder_script.build"]
    after    = ["coder_script.startup"]
    requires = "completion"
  }
}
»"#;

/// An agent with these lines, and a script that needs `~/shop`.
fn with_agent(lines: &str) -> String {
    let agent = format!("resource \"coder_agent\" \"main\" {{\n{lines}}}\n");
    agent.replace("CLONES", CLONES) + &script("build", ENTERS)
}

/// The text of the fixed template.
fn fixed(main: &str) -> String {
    let project = Project::with(main);
    fix(&project);
    read(&project, "main.tf")
}

#[test]
fn text_comments_and_blocking_go_along_and_the_rest_is_lined_up() {
    let agent = r#"resource "coder_agent" "main" {
  os«                      →   »= "linux"«→» # for now
  arch«                    → »= "amd64"
«  startup_script_behavior = "blocking" # users wait

  # Fetch the code.
  // It is private.
  startup_script = <<-EOT
    #!/bin/sh
      CLONES # ${"all"} of it
  EOT
→»
  metadata {
    key = "cpu"
  }
}
«→
resource "coder_script" "startup" {
  agent_id           = coder_agent.main.id
  display_name       = "Startup Script"
  icon               = "/emojis/25b6-fe0f.png"
  log_path           = "coder-startup-script.log"
  run_on_start       = true
  start_blocks_login = true # users wait

  # Fetch the code.
  // It is private.
  script = <<-EOT
    #!/bin/sh
      CLONES # ${"all"} of it
  EOT
}
»"#;
    let main = agent.replace("CLONES", CLONES) + &script("build", ENTERS) + RULE;

    assert_rewrites(&main);
    assert_rewrites(&main.replace('\n', "\r\n"));
}

#[test]
fn arguments_that_become_neighbours_are_lined_up() {
    let main = format!(
        r#"resource "coder_agent" "main" {{
  os«→  » = "linux"
«  # Fetch the code.
  startup_script = join("\n", [
    "{CLONES}",
  ])
→»  arch = "amd64"
  # dir = "/src"
}}
«→
resource "coder_script" "startup" {{
{SETTINGS}
  # Fetch the code.
  script = join("\n", [
    "{CLONES}",
  ])
}}
»"#
    );
    assert_rewrites(&(main + &script("build", ENTERS) + RULE));
}

#[test]
fn a_disabled_argument_stays_and_no_blank_line_is_left_over() {
    let text = fixed(&with_agent("  os = \"linux\"\n\n  startup_script = \"CLONES\"\n"));
    assert!(text.contains("  os = \"linux\"\n}\n"), "{text}");

    let text =
        fixed(&with_agent("  startup_script = (\n    \"CLONES\"\n  )\n\n  os = \"linux\"\n"));
    assert!(text.contains("{\n  os = \"linux\"\n}\n") && text.contains("script = (\n"), "{text}");

    let text = fixed(&with_agent("  # dir = \"/src\"\n  startup_script = \"CLONES\"\n"));
    assert!(text.contains("{\n  # dir = \"/src\"\n}\n"), "{text}");
}

#[test]
fn a_computed_behaviour_is_kept_as_a_test() {
    for (behavior, blocks) in [
        ("\"non-blocking\"", "false"),
        ("lower(\"Blocking\")", "lower(\"Blocking\") == \"blocking\""),
        ("true ? \"blocking\" : null", "(true ? \"blocking\" : null) == \"blocking\""),
    ] {
        let lines =
            format!("  startup_script = \"CLONES\"\n  startup_script_behavior = {behavior}\n");
        let text = fixed(&with_agent(&lines));
        assert!(text.contains(&format!("start_blocks_login = {blocks}\n")), "{text}");
        assert!(!text.contains("startup_script"), "{text}");
    }
}

#[test]
fn the_script_is_repeated_as_its_agent_is() {
    for (repeat, written, key, edge) in [
        ("count = 1", "[0]", "[count.index]", "build startup[0]"),
        ("for_each = toset([\"a\"])", "[\"a\"]", "[each.key]", "build startup[\"a\"]"),
    ] {
        let main = with_agent(&format!("  {repeat}\n\n  startup_script = \"CLONES\"\n"));
        let project = Project::with(main.replace("main.id", &format!("main{written}.id")));

        fix(&project);
        let head =
            format!("\"startup\" {{\n  {repeat}\n\n  agent_id     = coder_agent.main{key}.id\n");
        assert!(read(&project, "main.tf").contains(&head), "{}", read(&project, "main.tf"));
        assert_eq!(edges(&project), [edge]);
    }
}

#[test]
fn both_scripts_of_an_agent_can_move_and_can_be_the_ones_that_wait() {
    let saves = script("dump", "pg_dump shop > ~/shop.sql").replace("run_on_start", "run_on_stop ");
    let lines = "  startup_script  = \"CLONES\"\n  shutdown_script = \"gzip ~/shop.sql\"\n";
    let project = Project::with(with_agent(lines) + &saves + &script("startup", "true"));

    let told = fix(&project).stderr;
    assert_eq!(edges(&project), ["build startup_2", "shutdown dump"]);
    assert!(
        told.contains("coder-startup-script.log") && told.contains("coder-shutdown-script.log")
    );
    assert!(read(&project, "main.tf").starts_with("resource \"coder_agent\" \"main\" {\n}\n"));
}

#[test]
fn a_script_that_cannot_move_is_left() {
    let plain = with_agent("  startup_script = \"CLONES\"\n");
    let output = "output \"text\" {\n  value = coder_agent.main.startup_script\n}\n";
    let overriding = "resource \"coder_agent\" \"main\" {\n  dir = \"/src\"\n}\n";
    let one_line = plain.replacen("{\n  ", "{ ", 1).replacen("\n}", " }", 1);

    for (project, reason) in [
        (Project::with(plain.clone() + output), "something refers to"),
        (Project::with(&plain).file("override.tf", overriding), "override file"),
        (Project::with(one_line), "lines of their own"),
        (
            Project::with(with_agent(
                "  startup_script = \"CLONES\"\n  startup_script_timeout = 9\n",
            )),
            "startup_script_timeout",
        ),
    ] {
        assert_refuses(&project, reason);
    }
}

#[test]
fn text_that_may_be_empty_does_not_become_a_login_shell() {
    for (value, moved) in [
        ("true ? \"CLONES\" : null", "coalesce(true ? \"CLONES\" : null, \"exit 0\")"),
        (
            "false ? \"\" : <<-EOT\n    CLONES\n  EOT",
            "coalesce(false ? \"\" : <<-EOT\n    CLONES\n  EOT\n  , \"exit 0\")",
        ),
        ("true ? \"CLONES\" : \"true\"", "true ? \"CLONES\" : \"true\""),
    ] {
        let text = fixed(&with_agent(&format!("  startup_script = {value}\n")));
        assert!(
            text.contains(&format!("script = {}\n", moved.replace("CLONES", CLONES))),
            "{text}"
        );
    }
}
