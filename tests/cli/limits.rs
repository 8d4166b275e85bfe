//! Input past a limit gets `limit-exceeded`, and large input within the limits gets its result.

use crate::support::{AGENT, Project, order, script, scripts};

/// A template whose rule needs `local.x`.
fn needing(locals: &str) -> String {
    let rule = order("o", r#"["coder_script.b"]"#, r#"[local.x == null ? "" : "coder_script.a"]"#);
    format!("{}{rule}locals {{\n{locals}\n}}\n", scripts(&["a", "b"]))
}

/// `l0 = first`, then `count` locals that each are `step` of the one before, which it calls `@`.
fn chain(first: &str, step: &str, count: usize) -> String {
    let links: String = (1..=count)
        .map(|n| format!("l{n} = {}\n", step.replace('@', &format!("local.l{}", n - 1))))
        .collect();
    needing(&format!("l0 = {first}\n{links}x = local.l{count}"))
}

/// The template in `big` is refused for `reason`, and the one beside it is still checked.
#[track_caller]
fn refused(project: Project, reason: &str) {
    let other = scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, r#"["coder_script.typo"]"#);
    let output = project.file("other/main.tf", other).check(&[]);
    assert_eq!(
        output.codes(),
        ["error[limit-exceeded]", "error[unknown-selector]"],
        "{}",
        output.stdout
    );
    assert!(
        output.diagnostics()[0]["message"].as_str().unwrap().contains(reason),
        "{}",
        output.stdout
    );
    assert_eq!(output.status, 1);
}

fn big(main: impl AsRef<[u8]>) -> Project {
    Project::empty().file("big/main.tf", main)
}

#[test]
fn file_size() {
    refused(big("#".repeat((8 << 20) + 1)), "larger than 8 MiB");
    refused(
        big(needing("x = file(\"data\")")).file("big/data", vec![b'a'; (8 << 20) + 1]),
        "larger than 8 MiB",
    );
}

#[test]
fn tokens() {
    refused(big(needing(&format!("x = [{}]", "1,".repeat(1_000_001)))), "more than 1000000 names");
    refused(
        Project::empty().file("big/main.tf.json", format!("[{}1]", "1,".repeat(1_000_001))),
        "more than 1000000 names",
    );
}

#[test]
fn nesting() {
    for opening in ["[", "(", "{a=", "\"${", "f(", "!"] {
        refused(
            big(format!("locals {{\nx = {}", opening.repeat(100_000))
                + if opening == "!" { "a\n}" } else { "" }),
            "nested more than 64",
        );
    }
    refused(big("a {\n".repeat(100_000)), "nested more than 64");
    refused(
        big(format!("locals {{\nx = \"{}\"\n}}", "%{if a}".repeat(1_000))),
        "nested more than 64",
    );
    refused(Project::empty().file("big/main.tf.json", "[".repeat(100_000)), "nested more than 64");
    refused(
        big(needing(&format!("x = jsondecode(\"{}\")", "[".repeat(100_000)))),
        "nested more than 64",
    );
}

#[test]
fn chained_operators() {
    refused(big(needing(&format!("x = 1{}", " + 1".repeat(10_000)))), "128 operators");
}

#[test]
fn module_depth() {
    let call = "module \"m\" {\nsource = \"./m\"\n}";
    let project = (1..40).fold(big(call), |project, depth| {
        project.file(&format!("big/{}main.tf", "m/".repeat(depth)), call)
    });
    refused(project, "nested more than 32");
}

#[test]
fn modules_that_fan_out() {
    let calls = |to: usize| {
        (0..10)
            .map(|n| format!("module \"m{n}\" {{\nsource = \"../big{to}\"\n}}\n"))
            .collect::<String>()
    };
    refused(
        (1..12).fold(big(calls(1)), |project, level| {
            project.file(&format!("big{level}/main.tf"), calls(level + 1))
        }),
        "10000 module calls",
    );

    let call = |to: usize| format!("module \"m\" {{\nsource = \"../big{to}\"\ncount = 100\n}}\n");
    let root = scripts(&["a"]) + &call(1) + &order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#);
    let project = (1..8).fold(big(root), |project, level| {
        project.file(&format!("big{level}/main.tf"), call(level + 1))
    });
    refused(project.file("big8/main.tf", ""), "200000 instances");
}

#[test]
fn instances() {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    refused(big(scripts(&["a"]) + &script("b", "count = 1e12") + &rule), "200000 instances");
}

#[test]
fn value_size() {
    refused(big(chain("\"ab\"", "\"${@}${@}\"", 60)), "larger than 32 MiB");
    refused(big(chain("[1]", "[@, @]", 60)), "larger than 32 MiB");
    refused(big(chain("[1]", "concat(@, @)", 60)), "3000000 steps");
    refused(big(chain("\"aaaa\"", "replace(@, \"a\", @)", 60)), "larger than 32 MiB");
    refused(
        big(needing("x = setproduct(range(1000), range(1000), range(1000))")),
        "larger than 32 MiB",
    );
    refused(big(needing("x = format(\"%999999999999999999999d\", 1)")), "larger than 32 MiB");
    refused(big(needing("x = indent(1e12, \"a\\nb\")")), "larger than 32 MiB");
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    refused(
        big(needing("x = yamldecode(file(\"y\"))")).file("big/y", format!("a0: &a0 x\n{aliases}")),
        "larger than 32 MiB",
    );
}

#[test]
fn value_depth() {
    refused(big(chain("1", "[@]", 200)), "nested more than 128");
}

#[test]
fn evaluation_depth() {
    refused(big(chain("1", "@", 50_000)), "5000 expressions");
    refused(
        big(needing("x = templatefile(\"t\", {})")).file("big/t", "a${templatefile(\"t\", {})}"),
        "5000 expressions",
    );
    assert_eq!(Project::with(chain("1", "@", 4_000)).check(&[]).codes(), [""; 0]);
}

#[test]
fn evaluation_steps() {
    refused(
        big(needing(
            "r = range(1000)\nx = [for a in local.r : [for b in local.r : [for c in local.r : 1 if false] if false] if [for b in local.r : 1 if [for c in local.r : 1 if false] == 1] == 1]",
        )),
        "3000000 steps",
    );
}

#[test]
fn a_limit_in_another_start_is_a_note() {
    let parameter = "data \"coder_parameter\" \"n\" {\nname = \"n\"\ntype = \"number\"\ndefault = 1\nvalidation { max = 1000000 }\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let output = Project::with(
        scripts(&["a"]) + parameter + &script("b", "count = data.coder_parameter.n.value") + &rule,
    )
    .check(&[]);
    assert_eq!(output.codes(), ["note[unchecked]"]);
}

#[test]
fn numbers_too_large_are_unknown() {
    for locals in
        [chain("10", "@ * @", 60), needing("x = 1e999999999999 + 1"), needing("x = pow(10, 1e9)")]
    {
        assert_eq!(Project::with(locals).check(&[]).codes(), ["note[unchecked]"]);
    }
}

#[test]
fn a_huge_object_is_read() {
    let keys: String = (0..90_000).map(|n| format!("k{n}={n}\n")).collect();
    assert_eq!(
        Project::with(needing(&format!("big = {{\n{keys}}}\nx = local.big.k89999")))
            .check(&[])
            .codes(),
        [""; 0]
    );
}

#[test]
fn a_fault_on_a_huge_line_is_shown_in_a_window() {
    let after = format!("[/* {} */ \"coder_script.typo\"]", "é".repeat(500_000));
    let output =
        Project::with(scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, &after)).run(&[]);
    assert!(
        output.stdout.contains("main.tf:9:500021")
            && output.stdout.contains("é */ \"coder_script.typo\"]"),
        "{}",
        output.stdout
    );
    assert!(output.stdout.len() < 2_000);
}

#[test]
fn coder_allows_exactly_100000_dependencies() {
    let template = |run: usize| {
        let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
        format!(
            "{AGENT}{}{}{rule}",
            script("a", &format!("count = {run}")),
            script("b", "count = 250")
        )
    };
    assert_eq!(Project::with(template(400)).check(&[]).codes(), [""; 0]);
    assert_eq!(Project::with(template(401)).check(&[]).codes(), ["error[too-many-dependencies]"]);

    let allowed = Project::with(template(401) + &script("c", "timeout = 0"));
    assert_eq!(
        allowed.check(&["--allow", "too-many-dependencies"]).codes(),
        ["error[invalid-script]"]
    );
}

#[test]
fn selected_scripts_count_even_if_the_rule_is_dropped() {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let template =
        format!("{AGENT}{}{}{rule}", script("a", "count = 100001"), script("b", "count = 0"));
    assert_eq!(
        Project::with(template).check(&["--allow", "no-effect"]).codes(),
        ["error[too-many-dependencies]"]
    );
}

#[cfg(unix)]
#[test]
fn devices_and_pipes_are_not_opened() {
    let project =
        Project::with(needing("x = [file(\"/dev/zero\"), file(\"device\"), file(\"pipe\")][2]"))
            .link("device", "/dev/zero");
    let make_pipe = |name| {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(project.path(name))
                .status()
                .unwrap()
                .success()
        )
    };
    make_pipe("pipe");
    let output = project.check(&[]);
    assert_eq!(output.codes(), ["note[unchecked]"]);
    assert!(output.stdout.contains("not a regular file"));
    make_pipe("pipe.tf");
    assert!(project.check(&[]).codes().contains(&"error[unreadable]".into()));
}

#[cfg(unix)]
#[test]
fn link_loops_end() {
    let output = Project::with(scripts(&["a"]))
        .link("a.tf", "b.tf")
        .link("b.tf", "a.tf")
        .link("again", ".")
        .check(&[]);
    assert_eq!(output.codes(), ["error[unreadable]"; 2]);
    assert!(output.stdout.contains("symbolic links"), "{}", output.stdout);
    let through_link = Project::with("module \"m\" {\nsource = \"./again\"\n}").link("again", ".");
    assert_eq!(through_link.check(&[]).codes(), ["error[module-recursion]"]);
}

#[test]
fn a_budget_that_ends_the_checks_of_every_template_is_counted() {
    let app = "resource \"coder_app\" \"a\" {\n  agent_id = coder_agent.main.id\n  slug = \"a\"\n  \
               url = [for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]\n}\n";
    let output = Project::with(format!("{AGENT}{app}")).run(&[]);

    assert_eq!(output.status, 0);
    assert!(output.stdout.contains("1 module could not be read"), "{}", output.stdout);
}
