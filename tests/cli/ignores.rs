//! Ignore comments, and `unused-ignore`.

use crate::support::{Project, order, script, scripts, text};

const A: &str = r#"["coder_script.a"]"#;
const B: &str = r#"["coder_script.b"]"#;
const UNUSED: &str = "warning[unused-ignore]";
const TYPO: &str = "error[unknown-selector]";

/// In `text`, `@1`, `@2`... mark places. Returns the text with the comment at one of them.
fn with_comment_at(text: &str, place: usize, comment: &str) -> String {
    (1..10).fold(text.to_owned(), |text, n| {
        text.replace(&format!("@{n}"), if n == place { comment } else { "" })
    })
}

/// The numbers of the places at which a comment silences the one finding. At any other it must be
/// called unused.
fn working_places(code: &str, text: &str) -> Vec<usize> {
    let works = |place: &usize| {
        let main = scripts(&["a", "b"])
            + &with_comment_at(text, *place, &format!("# orderlint: ignore[{code}] why"));
        let output = Project::with(main).check(&[]);
        let codes = output.codes();
        assert!(
            codes.is_empty() || (codes.len() == 2 && codes.contains(&UNUSED.into())),
            "at {place}: {codes:?}"
        );
        assert_eq!(output.json()["summary"]["ignored"], usize::from(codes.is_empty()));
        codes.is_empty()
    };
    (1..10).filter(|place| text.contains(&format!("@{place}"))).filter(works).collect()
}

#[test]
fn a_comment_covers_its_line_or_what_follows() {
    let text = r#"
@1

# Another comment.
data "coder_script_order" "o" {
  rule { @2
    @3
    run = ["coder_script.a"] @4
    @5
    after = [
      @6
      "coder_script.b",
      @7
      "coder_script.nowhere", @8
      @9
    ]
  }
}"#;
    assert_eq!(working_places("unknown-selector", text), [1, 2, 5, 7, 8]);
    assert_eq!(working_places("unknown-selector", &text.replace('\n', "\r\n")), [1, 2, 5, 7, 8]);
}

#[test]
fn a_typo_in_a_local_is_silenced_where_it_is_written_or_used() {
    let text = format!(
        "@1\n{}@2\nlocals {{\n  @3\n  other = 1\n  @4\n  list = [\"coder_script.clnoe\"]\n}}\n@5\n{}",
        script("clone", ""),
        order("o", A, "local.list @6")
    );
    assert_eq!(working_places("unknown-selector", &text), [2, 4, 5, 6]);
}

#[test]
fn a_cycle_is_silenced_at_any_of_its_rules() {
    let text = format!("@1\n{}@2\n{}@3\n{}", order("x", A, B), order("y", B, A), script("c", ""));
    assert_eq!(working_places("cycle", &text), [1, 2]);
}

#[test]
fn a_finding_about_a_rule_or_a_call_is_silenced_anywhere_in_it() {
    let rule = order("o", &format!("{A} @1"), "[\"coder_script.none\"]\n@2");
    assert_eq!(working_places("no-effect", &(script("none", "count = 0") + &rule)), [1, 2]);
    let call = "@1\nmodule \"m\" {\n  source = \"git::https://example.com/m.git\" @2\n}\n@3\n";
    assert_eq!(
        working_places("unchecked", &(call.to_owned() + &order("o", A, r#"["module.m"]"#))),
        [1, 2, 3]
    );
}

#[test]
fn every_comment_style_works_and_strings_are_no_comments() {
    let codes = |before: &str| {
        Project::with(scripts(&["a"]) + before + &order("o", A, r#"["coder_script.nowhere"]"#))
            .check(&[])
            .codes()
    };
    for comment in [
        "// orderlint: ignore[unknown-selector]\n",
        "#orderlint:ignore [ unknown-selector, ] é\n",
        "/* orderlint: ignore[unknown-selector] */ ",
        "/**\n * orderlint: ignore[unknown-selector]\n */\n",
        "/* a */ /* orderlint: ignore[unknown-selector] */ # b\n",
    ] {
        assert!(codes(comment).is_empty(), "{comment}");
    }
    for other in [
        "locals {\n  a = <<EOT\n# orderlint: ignore[unknown-selector]\nEOT\n}\n",
        "locals { a = \"# orderlint: ignore[unknown-selector]\" }\n",
    ] {
        assert_eq!(codes(other), [UNUSED, TYPO], "{other}");
    }
    for other in [
        "# orderlint checks the rules below\n# orderlint: see the wiki\n# orderlint ignores this\n",
        "# a = 1 # orderlint: ignore[unknown-selector]\n",
    ] {
        assert_eq!(codes(other), [TYPO], "{other}");
    }
}

#[test]
fn a_comment_that_cannot_work_says_why() {
    for (comment, expected) in [
        ("orderlint: ignore", "malformed"),
        ("orderlint: ignore[cycle", "malformed"),
        ("orderlint ignore[cycle]", "malformed"),
        ("orderlint-ignore: cycle", "malformed"),
        ("orderlint: disable=cycle", "malformed"),
        ("Orderlint: ignore[cycle]", "malformed"),
        ("orderlint: ignore[ ]", "names no code"),
        ("orderlint: ignore[cylce]", "did you mean `cycle`?"),
        ("orderlint: ignore[cycle]", "no `cycle` finding"),
    ] {
        let found =
            Project::with(format!("{}# {comment}", scripts(&["a"]))).check(&[]).diagnostics();
        assert_eq!((found.len(), text(&found[0]["code"])), (1, "unused-ignore"), "{comment}");
        assert!(text(&found[0]["message"]).contains(expected), "{found:?}");
    }
}

#[test]
fn each_code_is_judged_alone_and_the_closing_line_counts() {
    let project = |codes: &str| {
        let after = format!("[\"coder_script.nowhere\"] # orderlint: ignore[{codes}]");
        Project::with(scripts(&["a"]) + &order("o", A, &after))
    };
    assert_eq!(project("cycle").check(&[]).codes(), [TYPO, UNUSED]);
    assert_eq!(project("cycle, unknown-selector").check(&[]).codes(), [UNUSED]);
    let output = project("cycle, unknown-selector, unused-ignore").run(&["--strict"]);
    assert_eq!(
        output.stdout,
        "Checked 0 scripts and 1 rule in 1 template: no problems found. 1 finding ignored.\n"
    );
    assert_eq!(output.status, 0);
}

#[test]
fn a_comment_for_what_this_run_cannot_find_is_not_unused() {
    let inputs = "variable \"v\" {}\ndata \"coder_parameter\" \"p\" {\n  name = \"p\"\n}\n";
    let project = |code: &str| {
        Project::with(format!(
            "{}{inputs}# orderlint: ignore[{code}]\n{}",
            scripts(&["a", "b"]),
            order("o", A, B)
        ))
    };
    assert_eq!(project("cycle").check(&["--var", "other=1"]).codes(), [UNUSED]);
    let narrowing: [&[&str]; 5] = [
        &["--no-explore"],
        &["--allow", "cycle"],
        &["--var", "v=1"],
        &["--param", "p=1"],
        &["--build", "stop"],
    ];
    for flags in narrowing {
        assert!(project("cycle").check(flags).codes().is_empty(), "{flags:?}");
    }
    assert!(project("grace-period").check(&[]).codes().is_empty());
    assert!(project("grace-period").check(&["--advice"]).codes().contains(&UNUSED.into()));
    assert_eq!(
        project("cycle").file("b.tf", "broken {").check(&[]).codes(),
        ["error[syntax-error]"]
    );
    assert_eq!(
        project("cycle").file("b.tf", order("p", B, "var.v")).check(&[]).codes(),
        ["note[unchecked]"]
    );
}

fn module_with_index_one(comment: &str) -> String {
    "variable \"n\" {}\n".to_owned()
        + &scripts(&["a"])
        + &script("b", "count = var.n")
        + &order("o", A, &format!("[\"coder_script.b[1]\"] {comment}"))
}

fn call(source: &str, instances: usize) -> String {
    format!("module \"m\" {{\n  source = \"{source}\"\n  n = {instances}\n}}\n")
}

#[test]
fn a_shared_modules_comment_is_used_if_any_caller_may_use_it() {
    let project = Project::empty()
        .file("shared/main.tf", module_with_index_one("# orderlint: ignore[unknown-instance]"))
        .file("one/main.tf", call("../shared", 1))
        .file("two/main.tf", call("../shared", 2));
    for paths in [&["."][..], &["two"], &["two/main.tf"], &["two", "shared"], &["shared/main.tf"]] {
        assert!(project.check(paths).codes().is_empty(), "{paths:?}");
    }
    let project = project.file("one/main.tf", call("../shared", 3));
    assert_eq!(project.check(&[]).codes(), [UNUSED]);
    assert_eq!(project.check(&["shared/main.tf"]).codes(), [UNUSED]);
}

#[test]
fn a_comment_on_a_call_speaks_for_its_own_template_only() {
    let project = Project::empty()
        .file("shared/main.tf", module_with_index_one(""))
        .file(
            "one/main.tf",
            format!("# orderlint: ignore[unknown-instance]\n{}", call("../shared", 1)),
        )
        .file("two/main.tf", call("../shared", 1));
    assert!(project.check(&["one"]).codes().is_empty());
    assert_eq!(project.check(&[]).diagnostics()[0]["template"], "two");
}

#[test]
fn a_downloaded_modules_comments_work_and_are_not_judged() {
    for instances in [1, 2] {
        let project = Project::empty()
            .file(
                ".vendor/main.tf",
                module_with_index_one("# orderlint: ignore[unknown-instance, typo]"),
            )
            .file(
                "main.tf",
                format!("# orderlint: ignore[unchecked]\n{}", call("h.io/acme/m/coder", instances)),
            );
        assert!(project.check(&["--module-path", "h.io/acme/m/coder=.vendor"]).codes().is_empty());
    }
}

#[test]
fn a_comment_works_in_a_tfvars_file() {
    let project = Project::with(
        "variable \"v\" { type = list(string) }\n".to_owned()
            + &scripts(&["a"])
            + &order("o", A, "var.v"),
    )
    .file(
        "terraform.tfvars",
        "v = [\"coder_script.nowhere\"] # orderlint: ignore[unknown-selector]\n",
    );
    assert!(project.check(&[]).codes().is_empty());
}

#[test]
fn a_sync_warning_is_silenced_at_the_script_argument_or_its_resource() {
    const TEXT: &str =
        "coder exp sync want me nobody\ncoder exp sync start me\ncoder exp sync complete me\n";
    let sources = [&format!("<<EOT\n{TEXT}EOT"), "file(\"${path.module}/run.sh\")", "local.text"];
    for (source, place) in
        sources.into_iter().flat_map(|source| [0, 1, 2].map(|place| (source, place)))
    {
        let locals = format!("locals {{\n  text = <<EOT\n{TEXT}EOT\n}}\n");
        let text = format!(
            "{}{locals}@1\n{}",
            scripts(&[]),
            script("s", &format!("@2\nscript = {source}"))
        );
        let main = with_comment_at(&text, place, "# orderlint: ignore[sync-unknown-unit]");
        let codes = Project::with(main).file("run.sh", TEXT).check(&[]).codes();
        assert_eq!(
            codes,
            (place == 0).then_some("warning[sync-unknown-unit]").as_slice(),
            "{source} at {place}"
        );
    }
}

const WANTS: &str = "@1\n# Another comment.\ncoder exp sync want me \\\n  nobody @2\n@3\n\
                     coder exp sync start me @4\ncoder exp sync complete me\n@5\n";

#[test]
fn a_comment_in_a_heredoc_covers_its_command_or_the_next() {
    let text = script("s", &format!("script = <<-EOT\n{WANTS}EOT"));
    assert_eq!(working_places("sync-unknown-unit", &text), [1, 2]);
}

#[test]
fn a_comment_works_in_a_script_file() {
    let main = scripts(&[]) + &script("s", "script = file(\"${path.module}/run.sh\")");
    for (place, expected) in [(1, &[][..]), (3, &["warning[sync-unknown-unit]", UNUSED])] {
        let text = with_comment_at(WANTS, place, "# orderlint: ignore[sync-unknown-unit]");
        assert_eq!(Project::with(&main).file("run.sh", text).check(&[]).codes(), expected);
    }
}

#[test]
fn a_word_narrows_a_comment_to_one_finding() {
    let found = |entry: &str| {
        let after = format!(r#"["coder_script.x", "coder_script.y"] # orderlint: ignore[{entry}]"#);
        Project::with(scripts(&["a"]) + &order("o", A, &after)).check(&[])
    };
    assert!(found("unknown-selector").codes().is_empty());
    assert_eq!(found("unknown-selector(coder_script)").codes(), [TYPO, TYPO, UNUSED]);

    let left = found("unknown-selector(coder_script.x)").diagnostics();
    assert!(left.len() == 1 && text(&left[0]["message"]).contains("coder_script.y"), "{left:?}");
}
