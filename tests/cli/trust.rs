//! A pull request cannot make us print a machine's files, a sensitive value or a control character.

use crate::support::{Project, order, script, scripts};

const SECRET: &str = "hunter2";
const FORMATS: [&str; 3] = ["human", "concise", "json"];

fn after(expression: &str) -> String {
    scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, expression)
}

/// A repository in `repo`, with secrets beside it and in its `.git`.
fn repository(main: &str) -> Project {
    let secret_module = format!(
        "output \"x\" {{\nvalue = \"{SECRET}\"\n}}\n{}",
        order("o", &format!("[\"{SECRET}\"]"), "[]")
    );
    Project::empty()
        .git("repo")
        .file("repo/main.tf", main)
        .file("secret", SECRET)
        .file("repo/.git/config", SECRET)
        .file("outside/main.tf", secret_module)
}

/// Checks that no format shows the secret, and returns the codes.
#[track_caller]
fn codes_without_secret(project: &Project, arguments: &[&str]) -> Vec<String> {
    for format in FORMATS {
        let output = project.run(&[&["check", "--format", format], arguments].concat());
        assert!(
            !output.stdout.contains(SECRET) && !output.stderr.contains(SECRET),
            "{}{}",
            output.stdout,
            output.stderr
        );
    }
    project.check(arguments).codes()
}

#[test]
fn file_functions_stay_in_the_repository() {
    for expression in [
        r#"[file("../secret")]"#,
        r#"[file(".git/config")]"#,
        r#"[file("${path.cwd}/../secret")]"#,
        r#"[templatefile("../secret", {})]"#,
        r#"[filebase64("../secret")]"#,
        r#"fileset("..", "*")"#,
        r#"fileset(".", "../*")"#,
        r#"[fileexists("../secret")]"#,
        r#"[fileexists("../nothing")]"#,
    ] {
        assert_eq!(
            codes_without_secret(&repository(&after(expression)), &["repo"]),
            ["note[unchecked]"],
            "{expression}"
        );
    }
}

#[test]
fn fileset_does_not_list_git() {
    let project =
        repository(&after(r#"concat(["coder_script.b"], tolist(fileset(".", "**/config")))"#))
            .file("repo/b.tf", script("b", ""));
    assert_eq!(codes_without_secret(&project, &["repo"]), [""; 0]);
}

#[test]
fn outside_a_repository_a_neighbouring_file_is_read() {
    let project = Project::empty()
        .file("web/main.tf", after(r#"[file("../name")]"#))
        .file("name", "coder_script.typo");
    assert_eq!(project.check(&["web"]).codes(), ["error[unknown-selector]"]);
}

#[test]
fn a_module_outside_is_opaque_unless_a_flag_names_it() {
    let project =
        repository(&(after(r#"["module.m"]"#) + "module \"m\" {\nsource = \"../outside\"\n}"));
    assert_eq!(codes_without_secret(&project, &["repo"]), ["note[unchecked]"]);
    assert!(project.check(&["repo", "--module-path", "any=outside"]).stdout.contains(SECRET));
}

#[test]
fn an_install_manifest_cannot_lead_outside() {
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "a.example/b/c/d", "Dir": "../outside"}]}"#;
    let project =
        repository(&(after(r#"["module.m"]"#) + "module \"m\" {\nsource = \"a.example/b/c/d\"\n}"));
    assert_eq!(
        codes_without_secret(
            &project.file("repo/.terraform/modules/modules.json", manifest),
            &["repo"]
        ),
        ["note[unchecked]"]
    );
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_where_they_lead() {
    for (name, target) in
        [("x.tf", "../secret"), ("x.tf.json", ".git/config"), ("terraform.tfvars", "../secret")]
    {
        let project = repository("").link(&format!("repo/{name}"), target);
        assert_eq!(codes_without_secret(&project, &["repo"]), ["error[unreadable]"], "{name}");
    }
    let project = repository(&after(r#"[file("link")]"#)).link("repo/link", "../secret");
    assert_eq!(codes_without_secret(&project, &["repo"]), ["note[unchecked]"]);
    let project = repository(&(after("[module.m.x]") + "module \"m\" {\nsource = \"./link\"\n}"))
        .link("repo/link", "../outside");
    assert_eq!(codes_without_secret(&project, &["repo"]), ["note[unchecked]"]);
    for argument in ["link", "link/main.tf"] {
        let output = crate::support::run_in(&project.path("repo"), &["check", argument]);
        assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{argument}");
    }
}

#[test]
fn sensitive_values_are_never_printed() {
    let variable = format!("variable \"s\" {{\nsensitive = true\ndefault = \"{SECRET}\"\n}}\n");
    for (expression, code) in [
        ("[var.s]", "error[invalid-selector]"),
        (r#"["coder_script.${var.s}"]"#, "error[unknown-selector]"),
        (r#"[format("coder_script.a[%q]", nonsensitive(var.s))]"#, "error[unknown-instance]"),
        (r#"[for part in split("x", lower(var.s)) : "module.${part}"]"#, "error[unknown-selector]"),
        (r#"keys({ (var.s) = 1 })"#, "error[invalid-selector]"),
        (r#"[join("", [var.s])]"#, "error[invalid-selector]"),
        ("[tonumber(var.s)]", "error[invalid-expression]"),
        ("[var.s + 1]", "error[invalid-expression]"),
        ("[{ a = 1 }[var.s]]", "error[invalid-expression]"),
        ("[{ (var.s) = 1 }.a]", "error[invalid-expression]"),
        ("[file(var.s)]", "error[invalid-expression]"),
        ("[\"module.x\"]\nphase = var.s", "error[invalid-phase]"),
    ] {
        let codes =
            codes_without_secret(&Project::with(variable.clone() + &after(expression)), &[]);
        assert!(codes.contains(&code.into()), "{expression}: {codes:?}");
    }
}

#[test]
fn sensitive_values_are_not_shown_in_excerpts_addresses_or_commands() {
    let variables = "variable \"s\" {\nsensitive = true\n}\nvariable \"open\" {}\n";
    let one_line = format!(r#"{{"s": "{SECRET}", "open": "coder_script.typo"}}"#);
    let project =
        Project::with(after("[var.open]") + variables).file("terraform.tfvars.json", one_line);
    assert_eq!(codes_without_secret(&project, &[]), ["error[unknown-selector]"]);

    let broken = Project::with(variables).file("terraform.tfvars", format!("s = \"{SECRET}"));
    assert_eq!(codes_without_secret(&broken, &[]), ["error[syntax-error]"]);
    let broken =
        Project::with(format!("variable \"s\" {{\nsensitive = true\ndefault = \"{SECRET}\n}}"));
    assert_eq!(codes_without_secret(&broken, &[]), ["error[syntax-error]"]);

    let keyed = Project::with(
        after(r#"["coder_script.b[\"x\"]"]"#)
            + variables
            + &script("b", "for_each = toset([nonsensitive(var.s)])"),
    );
    let flag = format!("--var=s={SECRET}");
    assert_eq!(codes_without_secret(&keyed, &[&flag]), ["note[unchecked]"]);
    assert!(!keyed.run(&["graph", "--format", "json", &flag]).stdout.contains(SECRET));

    let flipped = variables.to_owned()
        + "variable \"on\" {\ndefault = false\n}\n"
        + &script("b", "")
        + &after(r#"[var.on ? "typo" : "coder_script.b"]"#);
    assert_eq!(
        codes_without_secret(&Project::with(flipped), &[&flag]),
        ["warning[invalid-selector]"]
    );
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_the_terminal() {
    let raw = "\u{1b}[2J\u{7}\u{9b}\u{202e}\r";
    let quotable = raw.trim_end_matches('\r');
    let main = after(&format!("[\"{quotable}\\r\\u001b\"] # {raw}."))
        + &script("k", "for_each = toset([\"\\u001b[1m\"])")
        + &order("p", r#"["coder_script.k[\"x\"]"]"#, "[]");
    let project = Project::empty().file(&format!("dir{raw}\n/ma{raw}in.tf"), main);
    for arguments in FORMATS.map(|format| vec!["check", "--format", format, ".", raw]) {
        let output = project.run(&arguments);
        assert!(output.stdout.contains("invalid-selector"));
        let is_raw = |character: char| {
            (character.is_control() && character != '\n') || character == '\u{202e}'
        };
        assert!(
            !output.stdout.contains(is_raw) && !output.stderr.contains(is_raw),
            "{:?} {:?}",
            output.stdout,
            output.stderr
        );
    }
    assert!(
        !project.run(&[&format!("--x{raw}")]).stderr.contains(['\u{1b}', '\u{9b}', '\u{202e}'])
    );
}
