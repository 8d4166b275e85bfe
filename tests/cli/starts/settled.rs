//! Where the tried values settle an open-ended parameter, and where a note says that they do not.

use serde_json::json;

use super::{broken_if, edge_if, error_when, found, options, parameter};
use crate::support::{AGENT, Project, order, script, scripts};

const TEXT: &str = "default = \"base\"";
const URL: &str = "default = \"\"\nvalidation {\nregex = \"^(https://.+|git@[a-z]{3,}:.+)?$\"\nerror = \"No.\"\n}";
const NUMBER: &str = "type = \"number\"\ndefault = 2";
const LIST: &str = "type = \"list(string)\"\ndefault = \"[]\"";

fn multi_select(count: usize) -> String {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    format!("{LIST}\nform_type = \"multi-select\"\n{}", options(&names[..count]))
}

fn bounded(min: i32, max: i32) -> String {
    format!("{NUMBER}\nvalidation {{\nmin = {min}\nmax = {max}\n}}")
}

/// In a condition, `P` is the parameter and `L` is the list that it holds.
fn spelled(condition: &str) -> String {
    condition.replace('L', "jsondecode(P)").replace('P', "local.p")
}

/// The codes for a sound rule that exists under `condition`.
fn codes(definition: &str, condition: &str) -> Vec<String> {
    let rule = edge_if(&spelled(condition), "a", "b");
    Project::with(parameter("p", definition) + &scripts(&["a", "b"]) + &rule).check(&[]).codes()
}

/// The codes for two opposite rules, which `condition` keeps from ever meeting.
fn codes_of_opposites(definition: &str, condition: &str) -> Vec<String> {
    let condition = spelled(condition);
    let rules = edge_if(&condition, "a", "b") + &edge_if(&format!("!({condition})"), "b", "a");
    let main = parameter("p", definition) + &scripts(&["a", "b"]) + &rules;
    Project::with(main).check(&["--allow", "no-effect"]).codes()
}

/// The codes for a sound rule that waits for a script with the argument `repetition`.
fn codes_with_instances(definition: &str, repetition: &str) -> Vec<String> {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let repeated = script("b", &spelled(repetition));
    Project::with(parameter("p", definition) + &scripts(&["a"]) + &repeated + &rule)
        .check(&[])
        .codes()
}

#[test]
fn the_common_forms_are_complete_and_quiet() {
    let many = multi_select(10);
    let cases = [
        (TEXT, r#"P != """#),
        ("", r#"P != """#),
        (TEXT, r#"trimspace(P) != "" && lower(P) != "none""#),
        (TEXT, r#"P != null && length(P) > 0"#),
        (TEXT, r#"length(P) > 3"#),
        (TEXT, r#"contains(["a", "b"], P) || lookup({ c = true }, P, false)"#),
        (TEXT, r#"startswith(P, "https://") || startswith(P, "git@")"#),
        (TEXT, r#"can(regex("^v[0-9]+$", P))"#),
        (TEXT, r#"coalesce(P, "none") != "none""#),
        (TEXT, r#"length(compact([P])) > 0"#),
        (TEXT, r#"{ on = P != "", path = "/home/${P}/${split("/", P)[0]}" }.on"#),
        (URL, r#"P != """#),
        (URL, r#"startswith(P, "git@")"#),
        (
            "default = \"s\"\nvalidation {\nregex = \"^(s|m|xl)$\"\nerror = \"No.\"\n}",
            r#"length("${P}!") > 2"#,
        ),
        (NUMBER, "P > 4 && tonumber(P) != 9"),
        (&bounded(1, 64), "P % 16 == 0"),
        (LIST, r#"length(L) > 0 && !contains(L, "x")"#),
        (LIST, r#"length([for item in L : item if item != "x"]) > 2"#),
        (&multi_select(6), r#"contains(L, "a") || length(setintersection(L, ["b", "c"])) > 1"#),
        (&multi_select(6), r#"join(",", sort(L)) == "a,b" || P == "[]""#),
        (&multi_select(3), r#"try(L[0], "") == "b""#),
        (&many, r#"contains(L, "a") && contains(L, "j") && length(L) < 5"#),
    ];

    for (definition, condition) in cases {
        assert_eq!(codes_of_opposites(definition, condition), [""; 0], "{condition}");
    }
}

#[test]
fn instances_that_follow_a_parameter_are_complete_and_quiet() {
    let cases = [
        (LIST, "for_each = toset(L)"),
        (LIST, r#"for_each = { for repo in L : repo => "/src/${repo}" }"#),
        (LIST, "count = length(L)"),
        (&multi_select(10), "for_each = toset(L)"),
        (TEXT, "for_each = toset(compact([P]))"),
        (&format!("{NUMBER}\nvalidation {{ min = 0 }}"), "count = P"),
    ];

    for (definition, repetition) in cases {
        assert_eq!(codes_with_instances(definition, repetition), [""; 0], "{repetition}");
    }
}

#[test]
fn an_optional_clone_is_complete_and_quiet() {
    let clone = "module \"clone\" {\ncount = local.p != \"\" ? 1 : 0\n\
                 source = \"registry.coder.com/coder/git-clone/coder\"\nversion = \"2.0.3\"\n\
                 agent_id = coder_agent.main.id\nurl = local.p\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["module.clone"]"#);

    for definition in ["default = \"\"", ""] {
        let main = parameter("p", definition) + &scripts(&["a"]) + clone + &rule;
        assert_eq!(Project::with(main).check(&[]).codes(), [""; 0], "{definition}");
    }
}

#[test]
fn what_the_tried_values_do_not_settle_gets_a_note() {
    let cases = [
        (NUMBER, "P * 1024 < 8192"),
        (NUMBER, "max(P, 7) == 7"),
        (&bounded(1, 1000), "P % 16 == 0"),
        (TEXT, r#"length(split(":", P)) > 1"#),
        (TEXT, r#""${P}-gpu" == "ml-gpu""#),
        (TEXT, r#"try(jsondecode(P).on, false)"#),
        (TEXT, r#"can(parseint(P, 16))"#),
        (TEXT, r#"try(regex("^v([0-9]+)", P)[0], "") == "2""#),
        (TEXT, r#"startswith(P, "a") && endswith(P, "z")"#),
        (URL, "length(P) > 30"),
        (LIST, r#"anytrue([for item in L : startswith(item, "x")])"#),
        (LIST, r#"try(L[1], "") == "x""#),
        (&multi_select(6), r#"try(L[0], "") == "b""#),
        (&multi_select(6), r#"startswith(join(",", L), "b,a")"#),
    ];

    for (definition, condition) in cases {
        assert_eq!(codes(definition, condition), [""; 0], "{condition}");
        let codes = codes_of_opposites(definition, condition);
        assert!(codes.contains(&"note[unchecked]".into()), "{condition}: {codes:?}");
    }
}

#[test]
fn a_rule_that_holds_for_any_number_of_instances_gets_no_note() {
    let cases = [
        (TEXT, r#"for_each = toset(split(",", P))"#),
        (LIST, "for_each = { for url in L : basename(url) => url }"),
        (NUMBER, "count = P * 1024 < 8192 ? 1 : 0"),
    ];
    for (definition, repetition) in cases {
        assert_eq!(codes_with_instances(definition, repetition), [""; 0], "{repetition}");
    }
}

#[test]
fn a_rule_for_each_repository_gets_a_note_only_if_its_keys_may_differ_from_the_scripts() {
    let codes = |keys: &str, rule_keys: &str| {
        let each = |key: &str| spelled(&format!("for_each = {{ for url in L : {key} => url }}"));
        let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b[\"${each.key}\"]"]"#);
        let rule = rule.replacen('\n', &format!("\n{}\n", each(rule_keys)), 1);
        let main = parameter("p", LIST) + &scripts(&["a"]) + &script("b", &each(keys)) + &rule;
        Project::with(main).check(&[]).codes()
    };
    assert_eq!(codes("url", "url"), [""; 0]);
    assert_eq!(codes("basename(url)", "basename(url)"), [""; 0]);
    assert_eq!(codes("lower(basename(url))", "basename(url)"), ["note[unchecked]"]);
}

#[test]
fn an_empty_list_that_only_some_owners_meet_keeps_its_note() {
    let after = r#"contains(data.coder_workspace_owner.me.groups, "dev")
        ? [for key, _ in coder_script.b : "coder_script.b[\"${key}\"]"] : ["coder_script.c"]"#;
    let main = parameter("p", LIST)
        + "data \"coder_workspace_owner\" \"me\" {}\n"
        + &scripts(&["a", "c"])
        + &script("b", &spelled("for_each = { for url in L : basename(url) => url }"))
        + &order("o", r#"["coder_script.a"]"#, &format!("({after})"));
    let codes = Project::with(main).check(&[]).codes();
    assert!(!codes.is_empty() && codes.iter().all(|code| code == "note[unchecked]"), "{codes:?}");
}

#[test]
fn the_keys_of_a_table_are_tried_as_elements() {
    let after = r#"concat(["coder_script.b"], [for url in L :
        lookup({ infra = "coder_script.typo" }, basename(url), "coder_script.b")])"#;
    let rule = order("o", r#"["coder_script.a"]"#, &spelled(after));
    let project = Project::with(parameter("p", LIST) + &scripts(&["a", "b"]) + &rule);
    assert_eq!(
        found(&project, &["--allow", "unchecked"]),
        error_when(json!({ "p": r#"["infra"]"# }))
    );
}

#[test]
fn a_rule_that_holds_however_a_test_comes_out_gets_no_note() {
    let inputs = format!(
        "data \"coder_workspace\" \"me\" {{}}\ndata \"coder_workspace_owner\" \"me\" {{}}\n{}",
        parameter("p", NUMBER)
    );
    let codes = |test: &str, after: &str| {
        let optional = script("c", &format!("count = {test} ? 1 : 0"));
        let rule = order("o", r#"["coder_script.a"]"#, &after.replace("TEST", test));
        Project::with(inputs.clone() + &scripts(&["a", "b"]) + &optional + &rule).check(&[]).codes()
    };

    for test in [r#"contains(data.coder_workspace_owner.me.groups, "dev")"#, "local.p * 2 < 999"] {
        assert_eq!(codes(test, r#"[TEST ? "coder_script.c[0]" : "coder_script.b"]"#), [""; 0]);
        for after in [
            r#"[TEST ? "coder_script.b" : "coder_script.c[0]"]"#,
            r#"TEST ? ["coder_script.b"] : []"#,
            r#"TEST || data.coder_workspace.me.start_count == 1 ? ["coder_script.b"] : []"#,
        ] {
            assert_eq!(codes(test, after), ["note[unchecked]"], "{test} in {after}");
        }
    }
}

#[test]
fn a_note_about_the_owner_says_what_may_fail() {
    let owner = "data \"coder_workspace_owner\" \"me\" {}\n";
    let project = broken_if(r#"data.coder_workspace_owner.me.name == "root""#, owner);
    let notes = project.check(&[]).diagnostics();
    assert!(
        notes[0]["help"].to_string().contains("`coder_script.typo` is not declared"),
        "{notes:?}"
    );
}

#[test]
fn a_test_in_a_loop_is_not_taken_to_come_out_alike_each_time() {
    let after = r#"[for pair in [{ group = "x", wanted = true }, { group = "y", wanted = false }] :
        "coder_script.b" if contains(data.coder_workspace_owner.me.groups, pair.group) == pair.wanted]"#;
    let rule = order("o", r#"["coder_script.a"]"#, after);
    let main = scripts(&["a", "b"]) + "data \"coder_workspace_owner\" \"me\" {}\n" + &rule;
    assert_eq!(Project::with(main).check(&[]).codes(), ["note[unchecked]"]);
}

#[test]
fn how_a_partly_unknown_text_starts_is_known() {
    let codes = |prefix: &str| {
        let test = format!(r#"startswith("id-${{coder_agent.main.id}}", "{prefix}")"#);
        broken_if(&test, "").check(&[]).codes()
    };
    assert_eq!(codes("id"), ["error[unknown-selector]"]);
    assert_eq!(codes("no"), [""; 0]);
    assert_eq!(codes("id-1"), ["note[unchecked]"]);
}

#[test]
fn a_count_that_an_untried_value_may_break_gets_a_note() {
    let at_least_zero = format!("{NUMBER}\nvalidation {{ min = 0 }}");
    let cases = [
        (NUMBER, "count = P"),
        (&at_least_zero, "count = 500 - P"),
        (&at_least_zero, "count = P * 2 > 999 ? [1][3] : 1"),
        (&at_least_zero, "count = [true, false][floor(P / 500)] ? 1 : 0"),
    ];
    for (definition, repetition) in cases {
        assert_eq!(
            codes_with_instances(definition, repetition),
            ["note[unchecked]"],
            "{repetition}"
        );
    }
}

#[test]
fn unknown_counts_get_a_note_where_they_could_close_a_cycle_or_fail_the_plan() {
    let owner = "data \"coder_workspace_owner\" \"me\" {}\n";
    let member_of = |group: &str| {
        format!("count = contains(data.coder_workspace_owner.me.groups, {group}) ? 1 : 0")
    };
    let codes = |group: &str, rules: &str| {
        let main = [
            AGENT,
            owner,
            &script("a", &member_of("\"a\"")),
            &script("b", &member_of(group)),
            rules,
        ];
        Project::with(main.concat()).check(&[]).codes()
    };

    let rule = edge_if("true", "a", "b");
    assert_eq!(codes("\"b\"", &rule), [""; 0]);
    assert_eq!(codes("\"b\"", &(edge_if("true", "b", "a") + &rule)), ["note[unchecked]"; 2]);
    assert_eq!(codes("coder_agent.main.id", &rule), ["note[unchecked]"]);
}

#[test]
fn an_unknown_count_keeps_its_note_if_only_a_prebuild_has_the_opposite_rule() {
    let main = [
        "data \"coder_workspace\" \"me\" {}\ndata \"coder_workspace_owner\" \"me\" {}\n",
        "data \"coder_workspace_preset\" \"x\" {\nname = \"x\"\nprebuilds {\ninstances = 1\n}\n}\n",
        &scripts(&["a"]),
        &script("b", "count = length(data.coder_workspace_owner.me.groups)"),
        &edge_if("true", "a", "b"),
        &edge_if("data.coder_workspace.me.is_prebuild", "b", "a"),
    ];
    let codes = Project::with(main.concat()).check(&[]).codes();
    assert!(codes.contains(&"note[unchecked]".into()), "{codes:?}");
}

#[test]
fn the_elements_of_a_list_of_repositories_look_like_repositories() {
    let selector = r#"[for url in L : "coder_script.b[\"${basename(url)}\"]"]"#;
    let rule = order(
        "o",
        r#"["coder_script.a"]"#,
        &format!("concat([\"coder_script.c\"], {})", spelled(selector)),
    );
    let main = parameter("p", LIST)
        + &scripts(&["a", "c"])
        + &script("b", &spelled("for_each = toset(L)"));

    let errors = found(&Project::with(main + &rule), &["--allow", "unchecked"]);
    assert_eq!(errors, error_when(json!({ "p": r#"["https://github.com/example/api.git"]"# })));
}

#[test]
fn the_note_names_the_parameter_and_its_use_and_goes_once_that_is_fixed() {
    let rules = edge_if("local.big", "a", "b") + &edge_if("!local.big", "b", "a");
    let big = "locals {\nbig = local.p * 2 > 9\n}\n";
    let project = Project::with(parameter("p", NUMBER) + big + &scripts(&["a", "b", "c"]) + &rules);

    let report = project.run(&["--format", "concise"]).stdout;
    assert!(report.contains("not checked with every value of the parameter \"p\""), "{report}");
    assert!(project.run(&[]).stdout.contains("--param p=VALUE"));
    assert_eq!(project.check(&["--param", "p=5"]).codes(), [""; 0]);
    assert_eq!(project.check(&["--no-explore"]).codes(), [""; 0]);
}

#[test]
fn each_kind_of_value_is_tried() {
    let cases = [
        (URL, r#"P != """#, "https://a"),
        (URL, r#"P != "" && !startswith(P, "https")"#, "git@aaa:a"),
        ("default = \"\"", r#"P != """#, "x"),
        (TEXT, r#"lower(P) == "zed" && P != "zed""#, "ZED"),
        (TEXT, r#"startswith(P, "v") && P != "v""#, "vx"),
        (TEXT, "length(P) > 5", "xxxxxx"),
        (NUMBER, "P * P == 1", "1"),
        (NUMBER, "P > 3 && P < 4", "3.5"),
        (NUMBER, "P * 1024 >= 8192", "8"),
        (TEXT, r#"try(split(":", P)[1], "") == "gpu""#, "x:gpu"),
        (&bounded(1, 64), "P * 3 == 111", "37"),
        (LIST, "length(L) == 2", r#"["a","b"]"#),
        (LIST, r#"contains(L, "x") && contains(L, "y") && length(L) > 2"#, r#"["x","y","a"]"#),
        (&multi_select(3), r#"join("", L) == "cab""#, r#"["c","a","b"]"#),
        (
            &multi_select(10),
            r#"contains(L, "b") && contains(L, "e") && contains(L, "j")"#,
            r#"["b","e","j"]"#,
        ),
    ];

    for (definition, condition, value) in cases {
        let project = broken_if(&spelled(condition), &parameter("p", definition));
        let errors = found(&project, &["--allow", "unchecked"]);
        assert_eq!(errors, error_when(json!({ "p": value })), "{condition}");
    }
}

#[test]
fn a_variable_is_a_known_value_and_another_parameter_is_not() {
    let limit = "variable \"limit\" {\ntype = number\ndefault = 8\n}\n";
    let project = broken_if("local.p > var.limit * 2", &(parameter("p", NUMBER) + limit));
    assert_eq!(found(&project, &[]), error_when(json!({ "p": "17" })));

    let both = parameter("p", NUMBER) + &parameter("q", NUMBER);
    let rules = edge_if("local.p > local.q", "a", "b") + &edge_if("local.p < local.q", "b", "a");
    let codes = Project::with(both + &scripts(&["a", "b"]) + &rules).check(&[]).codes();
    assert!(!codes.is_empty() && codes.iter().all(|code| code == "note[unchecked]"), "{codes:?}");
}

#[test]
fn the_stop_build_has_its_own_gaps() {
    let is_stop = "data.coder_workspace.me.start_count == 0";
    let owner = "data \"coder_workspace_owner\" \"me\" {}\n".to_owned();
    let cases = [
        ("length(data.coder_workspace_owner.me.groups) > 9", owner),
        ("local.p * 2 > 999", parameter("p", NUMBER)),
    ];

    for (condition, inputs) in cases {
        let project = broken_if(&format!("{is_stop} ? {condition} : false"), &inputs);
        let notes = project.check(&[]).diagnostics();
        assert_eq!(notes.len(), 1, "{condition}: {notes:?}");
        assert_eq!(
            (&notes[0]["code"], &notes[0]["when"]["build"]),
            (&json!("unchecked"), &json!("stop"))
        );
    }
}

#[test]
fn a_dynamic_rule_of_unknown_number_gets_a_note_only_if_it_is_the_only_rule() {
    let codes = |more: &str| {
        let sides = "run = [\"coder_script.a\"]\nafter = [\"coder_script.b\"]\n";
        let rules = format!(
            "data \"coder_workspace_owner\" \"me\" {{}}\ndata \"coder_script_order\" \"o\" {{\n\
             dynamic \"rule\" {{\nfor_each = data.coder_workspace_owner.me.groups\n\
             content {{\n{sides}}}\n}}\n{}}}\n",
            more.replace("SIDES", sides)
        );
        Project::with(scripts(&["a", "b"]) + &rules).check(&[]).codes()
    };
    assert_eq!(codes(""), ["note[unchecked]"]);
    assert_eq!(codes("rule {\nSIDES}\n"), [""; 0]);
}

#[test]
fn a_unit_whose_provider_may_not_exist_gets_a_note() {
    let inputs = parameter("p", NUMBER) + AGENT + "data \"coder_workspace_owner\" \"me\" {}\n";
    let codes = |provider: &str, waiter: &str| {
        let with =
            |test: &str, calls: &str| format!("count = {test} ? 1 : 0\nscript = \"{calls}\"");
        let provides = with(provider, "coder exp sync start a; coder exp sync complete a");
        let wants = with(waiter, "coder exp sync want b a; coder exp sync start b");
        let main = inputs.clone() + &script("a", &provides) + &script("b", &wants);
        Project::with(main).check(&[]).codes()
    };

    for test in [r#"contains(data.coder_workspace_owner.me.groups, "dev")"#, "local.p * 2 < 999"] {
        assert_eq!(codes(test, "true"), ["note[unchecked]"], "{test}");
        assert_eq!(codes(test, test), [""; 0], "{test}");
        assert_eq!(codes("true", test), [""; 0], "{test}");
    }
}
