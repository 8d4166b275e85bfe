use super::{Removal, Target, cuts};
use crate::shell::{Construct, Source, read_plain};

/// The text without each command `GO` that is seen, and without each argument `DROP`.
fn removed(text: &str) -> Option<String> {
    let script = read_plain(text);
    let mut removal = Removal::default();
    for command in &script.commands {
        if command.program() == "GO" {
            let is_trapped =
                script.is_within(command, |scope| matches!(scope, Construct::Trap { .. }));
            let word = command.words[0].at.start;
            removal.commands.push(Target { word, is_strict: command.is_strict, is_trapped });
        }
        let dropped = command.words.iter().filter(|word| word.is("DROP"));
        removal.words.extend(dropped.map(|word| word.at.clone()));
    }

    let mut all = cuts(&Source::with_holes(text), &removal)?;
    all.sort_by_key(|cut| std::cmp::Reverse(cut.range.start));
    let mut result = text.to_owned();
    for cut in all {
        let before = &result[..cut.range.start];
        let start = if cut.is_line { before.trim_end_matches(' ').len() } else { before.len() };
        result.replace_range(start..cut.range.end, cut.replacement);
    }
    Some(result)
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let all = cases.iter().map(|(text, expected)| (text, expected, removed(text)));
    let wrong: Vec<_> =
        all.filter(|(_, expected, found)| found.as_deref() != Some(**expected)).collect();
    assert!(wrong.is_empty(), "text, expected, found: {wrong:#?}");
}

#[test]
fn a_command_goes_with_its_line_or_its_separator() {
    check(&[
        ("a\n  GO x \\\n    y\nb\n", "a\nb\n"),
        ("a\r\nGO\r\nb\r\n", "a\r\nb\r\n"),
        ("GO; a; GO; b", "a; b"),
        ("a; GO\nb", "a\nb"),
        ("GO &\na", "a"),
        ("GO x # why\na", "# why\na"),
        ("{ a; GO; }\nb", "{ a; }\nb"),
        ("a DROP b \\\n  DROP\nc", "a b\nc"),
    ]);
}

#[test]
fn what_handles_or_guards_it_goes_too() {
    check(&[
        ("GO >/dev/null 2>&1 || true\na", "a"),
        ("GO || { echo no; exit 1; }\na", "a"),
        ("GO && GO && a", "a"),
        ("if ! GO; then\n  exit 1\nfi\na", "a"),
        ("if command -v c >/dev/null; then\n  # why\n  GO\n  GO\nfi\na", "  # why\na"),
        ("[ -n \"$X\" ] && GO\na", "a"),
        ("for x in 1 2; do GO $x; done\na", "a"),
    ]);
}

#[test]
fn a_trap_or_function_goes_only_if_it_does_nothing_else() {
    check(&[
        ("trap 'GO a' EXIT\na", "a"),
        ("trap \"GO \\\"$U\\\"\" EXIT INT\na", "a"),
        ("trap 'rm x; GO a' EXIT\na", "trap 'rm x' EXIT\na"),
        ("trap 'GO a; rm x' EXIT\na", "trap 'rm x' EXIT\na"),
        ("f() {\n  GO\n}\ntrap f EXIT\na", "a"),
        ("f() { GO; }\ng() { f; }\ng\na", "a"),
        ("f() {\n  rm x\n  GO\n}\ntrap f EXIT\na", "f() {\n  rm x\n}\ntrap f EXIT\na"),
        ("f() { GO; }\nf\nexport -f f", "f() { true; }\nf\nexport -f f"),
        ("trap 'rm x' EXIT\ntrap 'GO' EXIT\na", "trap 'rm x' EXIT\ntrap - EXIT\na"),
    ]);
}

#[test]
fn no_body_is_left_empty() {
    check(&[
        ("GO\nGO\n", "true\n"),
        ("if a; then GO; else b; fi", "if a; then true; else b; fi"),
        ("if a; then\n  GO\n  GO\nfi\nb", "if a; then\n  true\nfi\nb"),
        ("if GO; then a; fi", "if true; then a; fi"),
        ("while a; do GO; done", "while a; do true; done"),
        ("case $x in a) GO;; esac", "case $x in a) true;; esac"),
        ("GO >> log\nGO | tee log", "true >> log\ntrue | tee log"),
    ]);
}

#[test]
fn the_status_stays_what_it_was() {
    check(&[
        ("a\nGO\n", "a\ntrue\n"),
        ("echo done\nGO\n", "echo done\n"),
        ("set -e\na\nGO\n", "set -e\na\n"),
        ("set -e\n[ -f x ] && a\nGO\n", "set -e\n[ -f x ] && a\ntrue\n"),
        ("a\nGO\nexit $?", "a\ntrue\nexit $?"),
        ("a && GO\n", "a\n"),
        ("[ -n \"$X\" ] && GO\n", "[ -n \"$X\" ]\n"),
        ("set -e\nf() { a; GO; }\nf || b", "set -e\nf() { a; true; }\nf || b"),
        ("f() { s=$?; }\ntrap 'GO; f' EXIT", "f() { s=$?; }\ntrap 'true; f' EXIT"),
        ("set -e\na && GO\nb", "set -e\na && true\nb"),
    ]);
}

#[test]
fn a_command_that_does_more_is_left() {
    assert_eq!(removed("exec GO\na"), None);
    assert_eq!(removed("GO \"$(a)\"\nb"), None);
}

#[test]
fn text_for_another_shell_is_not_edited() {
    assert_eq!(removed("bash -c 'GO a'"), None);
    assert_eq!(removed("sh <<E\nGO a\nE\n"), None);
}
