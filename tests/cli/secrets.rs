//! No output shows the value of a sensitive variable, however it is miswritten.

use crate::support::{Project, order, scripts};

const SECRET: &str = "hunter2";
const VARIABLE: &str = "variable \"token\" {\n  type = string\n  sensitive = true\n}\n";

/// Ways to get the value wrong, with `@` for the secret.
const MISWRITTEN: [&str; 16] = [
    "@",
    "@.@",
    "@(1)",
    "'@'",
    "\"@",
    "@\"",
    "\"x\"@\"",
    "\"@\" + 1",
    "\"${@}\"",
    "\"x${@\"",
    "\"\\@\"",
    "{ @ = 1 }",
    "\"x\n@\"",
    "<<EOT\n@\n@",
    "<<@\nx",
    "x\n@ = 1\n@ = 2",
];

/// A template whose rule reads the variable `token`.
fn reader() -> String {
    scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, "[var.token]")
}

#[track_caller]
fn assert_kept(project: &Project, flags: &[&str], what: &str) {
    let formats =
        ["human", "json", "sarif", "github"].map(|format| vec!["check", "--format", format]);
    for command in formats.into_iter().chain([vec!["graph"]]) {
        let output = project.run(&[&command, flags].concat());
        assert!(command == ["graph"] || output.status != 0, "{what}: nothing is wrong");

        let all = output.stdout + &output.stderr;
        assert!(!all.contains(SECRET), "{what}: {all}");
    }
}

#[test]
fn a_miswritten_value_in_a_tfvars_file_is_not_shown() {
    for value in MISWRITTEN {
        let values = format!("token = {}\n", value.replace('@', SECRET));
        let project = Project::with(reader() + VARIABLE).file("terraform.tfvars", &values);
        assert_kept(&project, &[], value);
    }
}

#[test]
fn a_miswritten_default_is_not_shown() {
    for value in MISWRITTEN {
        let default = format!("  default = {}\n  type", value.replace('@', SECRET));
        assert_kept(&Project::with(reader() + &VARIABLE.replace("  type", &default)), &[], value);
    }
}

#[test]
fn a_default_is_not_shown_whichever_file_makes_it_sensitive() {
    for value in [SECRET.to_owned(), format!("\"{SECRET}")] {
        let project = Project::with(reader() + VARIABLE)
            .file("override.tf", format!("variable \"token\" {{ default = {value} }}\n"));
        assert_kept(&project, &[], &value);
    }

    let json =
        format!("{{\"variable\": {{\"token\": {{\"sensitive\": true, \"default\":\n{SECRET}}}}}}}");
    assert_kept(&Project::with(reader()).file("v.tf.json", json), &[], "JSON");
}

#[test]
fn a_miswritten_file_of_variables_is_not_quoted() {
    for (name, content) in [
        ("v.tfvars", "token = @"),
        ("v.tfvars", "token @"),
        ("v.json", "{\"token\": @}"),
        ("v.json", "{\"token\": \"@}"),
        ("v.yaml", "token: \"@"),
        ("v.yaml", "token: *@"),
        ("v.yaml", "token: !@ x"),
        ("v.yaml", "token: !!int @"),
        ("v.yaml", "token:@"),
    ] {
        let project = Project::with(reader() + VARIABLE).file(name, content.replace('@', SECRET));
        assert_kept(&project, &["--var-file", name], content);
    }
}

#[test]
fn a_value_beside_a_fault_is_not_shown() {
    let open = scripts(&["a", "build"])
        + &order("o", r#"["coder_script.a"]"#, "[var.open]")
        + "variable \"open\" {}\n";

    // The variable is sensitive, or its name is misspelled, or its block is broken.
    for (variable, name) in [(VARIABLE, "token"), (VARIABLE, "tokn"), (&VARIABLE[..30], "token")] {
        let values = format!(r#"{{"{name}": "{SECRET}", "open": "coder_script.biuld"}}"#);
        let project = Project::with(open.clone() + variable).file("terraform.tfvars.json", values);
        assert_kept(&project, &[], name);

        let diff = project.run(&["--diff", "--unsafe-fixes"]);
        assert!(!(diff.stdout + &diff.stderr).contains(SECRET), "{name}");
    }
}

#[test]
fn a_flag_is_not_repeated_if_its_variable_may_be_sensitive() {
    let flipped = scripts(&["a", "b"])
        + "variable \"on\" {\ntype = bool\ndefault = false\n}\n"
        + &order("o", r#"["coder_script.a"]"#, r#"[var.on ? "typo" : "coder_script.b"]"#);

    for (variable, name) in [(VARIABLE, "tokn"), (&VARIABLE[..30], "token")] {
        let project = Project::with(flipped.clone() + variable);
        let output = project.run(&["--var", &format!("{name}={SECRET}")]);
        assert!(output.stdout.contains(&format!("{name}=...")), "{}", output.stdout);
        assert!(!(output.stdout + &output.stderr).contains(SECRET));
    }
}

#[test]
fn what_a_call_writes_for_a_sensitive_input_is_not_shown() {
    for value in [SECRET.to_owned(), format!("\"{SECRET}\"")] {
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  token = {value}\n}}\n");
        let project = Project::with(call).file("m/main.tf", reader() + VARIABLE);
        assert_kept(&project, &[], &value);
    }
}

#[test]
fn a_password_in_a_module_source_is_not_repeated_in_help() {
    let call = "module \"m\" {\nsource = \"git::https://me:hunter2@example.com/m.git\"\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#);

    let shown = Project::with(scripts(&["a"]) + call + &rule).check(&[]).stdout;
    assert!(shown.contains("--module-path SOURCE=DIR") && !shown.contains("hunter2"), "{shown}");
}
