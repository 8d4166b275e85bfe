//! The waits that become rules, and what is left of their scripts.

use super::*;
use crate::support::order;

#[track_caller]
fn assert_has_script(main: &str, name: &str, lines: &str) {
    let expected = running(name, lines).replace("\n  \n", "\n\n");
    assert!(main.replace("\n  \n", "\n\n").contains(&expected), "no\n{expected}\nin\n{main}");
}

#[test]
fn it_is_advice_and_its_fix_is_unsafe() {
    let project = pair(TRAPPED_A, B_WANTS_A);
    let before = read(&project, "main.tf");
    assert_eq!(project.check(&[]).codes(), [""; 0]);

    let found = advice(&project);
    assert_eq!(found.len(), 1);
    assert!(text(&found[0]["help"]).contains("requires = \"completion\""));

    project.run(&["check", "--advice", "--fix"]);
    assert_eq!(read(&project, "main.tf"), before);
}

#[test]
fn the_rule_requires_success_if_a_failure_kept_the_unit_from_completing() {
    for (a, requires) in [
        (TRAPPED_A, "completion"),
        ("set -e\ntrap 'SYNC complete a' EXIT\nSYNC start a\nmake", "completion"),
        (
            "set -e\nmkdir -p x\nend() { SYNC complete a; }\ntrap end EXIT INT\nSYNC start a\nmake",
            "completion",
        ),
        ("SYNC start a\nmake\nSYNC complete a", "completion"),
        ("SYNC start a\n(set -e; make)\nSYNC complete a", "completion"),
        ("set -euo pipefail\nSYNC start a\nmake\nSYNC complete a\necho done", "success"),
        ("#!/bin/bash -e\nSYNC start a\nmake\nSYNC complete a", "success"),
        ("SYNC start a\nmake || exit 1\nSYNC complete a", "success"),
        ("SYNC start a\ncd x || exit 1\nmake\nSYNC complete a", "success"),
        ("SYNC start a\nmake && SYNC complete a", "success"),
        ("SYNC start a\nmain() { make || return 1; SYNC complete a; }\nmain", "success"),
        ("trap 'exit 1' ERR\nSYNC start a\nmake\nSYNC complete a", "success"),
        (
            "end() { [ -f x ] && rm x; SYNC complete a; }\ntrap end EXIT\nSYNC start a\nmake",
            "completion",
        ),
        ("set -e\nSYNC start a\nmake\ntrap 'SYNC complete a' EXIT", "success"),
    ] {
        let project = pair(a, B_WANTS_A);
        let fixed = fix(&project);
        assert_eq!(rules(&project), [format!("b a {requires}")], "{a}");
        assert!(!fixed.contains("exp sync"), "{fixed}");
    }
}

#[test]
fn only_the_calls_go() {
    let a = "#!/bin/bash\nset -e\n\n# Let the others go on.\ntrap 'rm -f lock; SYNC complete a' EXIT\n\
             SYNC start a\n\nmake a";
    let b = "#!/bin/bash\n\nif command -v coder >/dev/null; then\n  SYNC want b a\n  SYNC start b\nfi\n\n\
             echo $${HOME}\n\nSYNC complete b || true";
    let fixed = fix(&pair(a, b));

    let a = "#!/bin/bash\nset -e\n\n# Let the others go on.\ntrap 'rm -f lock' EXIT\n\nmake a";
    assert_has_script(&fixed, "a", a);
    assert_has_script(&fixed, "b", "#!/bin/bash\n\necho $${HOME}");
}

#[test]
fn quoted_strings_keep_their_escapes() {
    let a = r#"script = "trap \"SYNC complete a\" EXIT\nSYNC start a\necho \"\u00e9 $${A}\"""#;
    let b = r#"script = "SYNC want b ${local.a}; SYNC start b; echo b; SYNC complete ${"b"}""#;
    let project = project(&[
        "locals {\n  a = \"a\"\n}\n",
        &script("a", &spelled(a)),
        &script("b", &spelled(b)),
    ]);

    let fixed = fix(&project);
    assert!(fixed.contains(r#"script = "echo \"\u00e9 $${A}\"""#), "{fixed}");
    assert!(fixed.contains(r#"script = "echo b""#), "{fixed}");
}

#[test]
fn script_files_are_edited_as_they_were_saved() {
    let a = script("a", "script = file(\"${path.module}/a.sh\")");
    let b = script("b", "script = templatefile(\"b.tftpl\", { unit = \"b\", needs = [\"a\"] })");
    let template = "#!/bin/sh\n%{ for need in needs ~}\nSYNC want ${unit} ${need}\n%{ endfor ~}\n\
                    SYNC start ${unit}\necho $${A} ${unit}\n";
    let project = project(&[&a, &b])
        .file(
            "a.sh",
            spelled(
                "\u{feff}#!/bin/sh\r\ntrap 'SYNC complete a' 0\r\n\tSYNC start \\\r\n a\r\nmake",
            ),
        )
        .file("b.tftpl", spelled(template))
        .file(".orderlint.toml", "[levels]\nscript-syntax = \"allow\"\n");

    fix(&project);
    assert_eq!(rules(&project), ["b a completion"]);
    assert_eq!(read(&project, "a.sh"), "\u{feff}#!/bin/sh\r\nmake");
    assert_eq!(read(&project, "b.tftpl"), "#!/bin/sh\necho $${A} ${unit}\n");
}

#[test]
fn a_unit_stays_for_whatever_may_still_want_it() {
    let opaque = "module \"m\" {\n  source = \"git::https://example.com/m\"\n  agent_id = coder_agent.main.id\n}\n";
    for other in [
        opaque.to_owned(),
        running("c", "[ -f x ] && SYNC want c a\nSYNC start c"),
        running("c", "SYNC want c $NEEDS\nSYNC start c"),
        running("c", "SYNC status a"),
    ] {
        let project = project(&[&running("a", TRAPPED_A), &running("b", B_WANTS_A), &other]);
        let fixed = fix(&project);
        assert_eq!(rules(&project), ["b a completion"]);
        assert_has_script(&fixed, "a", TRAPPED_A);
        assert!(!fixed.contains("want b"), "{fixed}");
    }
}

#[test]
fn a_want_keeps_the_names_that_no_rule_replaces() {
    let early = running("db", "SYNC start db\nSYNC complete db\nserve");
    let b = running("b", "SYNC want b a db\nSYNC start b\nmake b");
    let fixed = fix(&project(&[&running("a", TRAPPED_A), &early, &b]));

    assert_has_script(&fixed, "a", "make a");
    assert_has_script(&fixed, "b", "SYNC want b db\nSYNC start b\nmake b");
    assert!(fixed.contains(&early));
}

#[test]
fn a_file_that_several_scripts_share_keeps_what_one_of_them_needs() {
    let shared = |name: &str| {
        script(name, &format!("script = templatefile(\"u.sh\", {{ u = \"{name}\" }})"))
    };
    let unit = spelled("trap 'SYNC complete ${u}' EXIT\nSYNC start ${u}\nmake\n");
    let with = |last: &str| {
        let project = project(&[&shared("a"), &shared("x"), &running("b", B_WANTS_A), last]);
        let project = project.file("u.sh", &unit);
        fix(&project);
        read(&project, "u.sh")
    };

    assert_eq!(with(&running("c", "[ -f x ] && SYNC want c x\nSYNC start c")), unit);
    assert_eq!(with(&running("c", "SYNC want c x\nSYNC start c\nmake")), "make\n");
}

#[test]
fn a_wait_that_a_rule_has_already_only_loses_its_calls() {
    let rule = order("o", r#"["coder_script.b"]"#, r#"["coder_script.a"]"#);
    let project = project(&[&running("a", TRAPPED_A), &running("b", B_WANTS_A), &rule]);

    let fixed = fix(&project);
    assert!(fixed.ends_with(&rule) && !fixed.contains("exp sync"), "{fixed}");
}

#[test]
fn a_provider_behind_a_checkbox_gets_one_rule_for_all_starts() {
    let toggle = "data \"coder_parameter\" \"on\" {\n  name = \"on\"\n  type = \"bool\"\n  default = true\n}\n";
    let count = "count = data.coder_parameter.on.value ? 1 : 0";
    let a = script("a", &format!("{count}\nscript = {}", heredoc(TRAPPED_A)));
    let b =
        "%{ if data.coder_parameter.on.value ~}\nSYNC want b a\n%{ endif ~}\nSYNC start b\nmake b";
    let project = project(&[toggle, &a, &running("b", b)]);

    assert_has_script(&fix(&project), "b", "make b");
    assert_eq!(rules(&project), ["b a[0] completion"]);
}

#[test]
fn a_wait_for_a_registry_module_selects_the_module() {
    let call = |name: &str, version: &str, inputs: &str| {
        format!(
            "module \"m\" {{\n  source = \"registry.coder.com/coder/{name}/coder\"\n  \
             version = \"{version}\"\n  agent_id = coder_agent.main.id\n{inputs}\n}}\n"
        )
    };

    let b = running("b", "SYNC want b ${join(\" \", module.m.scripts)}\nSYNC start b\nmake b");
    let by_output =
        project(&[&call("claude-code", "5.4.0", "  pre_install_script = \"make\""), &b]);
    let fixed = fix(&by_output);
    assert!(fixed.contains("[\"module.m\"]") && !fixed.contains("exp sync"), "{fixed}");
    assert_eq!(rules(&by_output).len(), 2);

    let hook =
        format!("  url = \"https://example.com/a\"\n  post_clone_script = {}", heredoc(TRAPPED_A));
    let by_hook = project(&[&call("git-clone", "2.0.3", &hook), &running("b", B_WANTS_A)]);
    assert!(!fix(&by_hook).contains("exp sync"));
    assert_eq!(rules(&by_hook), ["b module.m.git_clone[0] success"]);
}

#[test]
fn a_unit_that_xargs_may_want_stays() {
    let c = running("c", "xargs SYNC want c < needs\nSYNC start c");
    let project = project(&[&running("a", TRAPPED_A), &running("b", B_WANTS_A), &c]);

    assert!(fix(&project).contains(&spelled("SYNC complete a")));
    assert_eq!(rules(&project), ["b a completion"]);
}
