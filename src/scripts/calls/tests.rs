use proptest::prelude::*;

use super::reading::calls_in;
use super::{ASSUMPTIONS, Calls, Certainty, Name};
use crate::shell::{self, Blocked, Reason, Session, Source};

/// In `script`, `SYNC` is short for `coder exp sync`, and `§` is a hole.
fn calls(script: &str) -> Calls {
    let source = Source::with_holes(&script.replace("SYNC", "coder exp sync"));
    calls_in(&shell::read(&source, ASSUMPTIONS, &Session::default()))
}

/// `?` marks a conditional call, `~` a possible one, `*` what is unknown in a name, and `…` any
/// other call.
fn summary(script: &str) -> String {
    let calls = calls(script);
    let mut all: Vec<String> = Vec::new();
    for call in &calls.all {
        let names: Vec<_> = [&call.unit]
            .into_iter()
            .chain(&call.wanted)
            .map(|name| name.pieces.join("*"))
            .collect();
        let mark = match call.certainty {
            Certainty::Sure => "",
            Certainty::Conditional => "?",
            Certainty::Possible => "~",
        };
        all.push(format!(
            "{mark}{} {}",
            format!("{:?}", call.verb).to_lowercase(),
            names.join(" ")
        ));
    }
    if calls.is_open {
        all.push("…".into());
    }
    all.join(", ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(script, expected)| (script, expected, summary(script)));
    let wrong: Vec<_> = wrong.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "script, expected, found: {wrong:#?}");
}

#[test]
fn words_lose_their_quotes_and_continuations() {
    check(&[
        ("SYNC want \"a\" 'b' c\\-d e\"f\"'g' $'h' 12 é🚀", "want a b c-d efg h 12 é🚀"),
        ("SYNC want a\\\nz \\\n  b # c", "want az b"),
        ("\u{feff}#!/bin/sh\r\nSYNC want a \\\r\n\tb\r\nSYNC start a\r\n", "want a b, start a"),
        ("SYNC want a >/dev/null b 2>&1 || true", "want a b"),
        ("make\n\\coder exp sync start a", "start a"),
        ("a | b | c\nSYNC start a >/dev/null\nSYNC complete a", "start a, complete a"),
        ("SYNC want a {b,c} d* $(e)", "want a * d* *"),
    ]);
}

#[test]
fn flags_stand_anywhere() {
    check(&[
        ("SYNC start --timeout 30m a", "start a"),
        ("SYNC start a --timeout=30m", "start a"),
        ("coder -v --url x exp --header a=b sync --socket-path /s want a -- b", "want a b"),
        ("SYNC start --timeout \"$T\" a", "start a"),
        ("SYNC want a --new b", "~want a b"),
        ("SYNC start $FLAGS a", "~start *, ~start a"),
        ("SYNC start a $FLAGS", "~start a, ~start *"),
        ("SYNC start --help; SYNC ping; SYNC status a", ""),
        ("SYNC $VERB a", "…"),
    ]);
}

#[test]
fn coder_may_be_named_in_many_ways() {
    check(&[
        ("/tmp/coder.abc/coder exp sync start a", "start a"),
        ("\"$CODER_SCRIPT_BIN_DIR/coder\" exp sync start a", "start a"),
        ("$CODER_BIN exp sync start a; \"${CODER:-coder}\" exp sync start b", "start a, start b"),
        ("A=1 sudo -E -u me env B=2 timeout -k 1 10m SYNC start a", "start a"),
        ("$SUDO SYNC start a", "start a"),
        ("S='SYNC'; $S start a", "start a"),
        ("retry 3 SYNC complete a", "~complete a"),
        ("other exp sync start a", ""),
        ("s=(SYNC); \"${s[@]}\" start a", "start a"),
    ]);
}

#[test]
fn text_that_is_only_shown_is_no_call() {
    check(&[
        ("# SYNC start a\necho \"SYNC start a\" >&2; echo SYNC start a", ""),
        ("cat <<EOF\nSYNC start a\nEOF\nSYNC start b", "start b"),
        ("unused() { SYNC complete a; }", ""),
        ("echo \"$(SYNC start a)\"", "start a"),
    ]);
}

#[test]
fn text_that_is_stored_or_handed_over_may_run() {
    check(&[
        ("cat > f <<'EOF'\nU=a\nSYNC complete $U\nEOF", "~complete a"),
        ("cat <<EOF | ssh b\nSYNC complete a\nEOF", "~complete a"),
        ("printf '#!/bin/sh\\n  SYNC complete a\\n' > f", "~complete a"),
        ("tmux send-keys 'make; SYNC complete a'", "~complete a"),
        ("f() { SYNC complete a; }; retry f", "~complete a"),
    ]);
}

#[test]
fn nested_shells_are_followed() {
    check(&[
        ("bash -lc 'SYNC want a b; SYNC start a'", "want a b, start a"),
        ("sh -c 'SYNC start \"$1\"' sh a", "start a"),
        ("cat <<EOF | sh\nSYNC start a\nEOF", "start a"),
        ("echo 'SYNC start a' > f; sh f; . ./f", "start a, start a"),
        ("U=a; bash <<EOF\nSYNC start $U\nEOF", "start a"),
        ("bash <<< 'SYNC start a'; eval \"SYNC complete a\"", "start a, complete a"),
    ]);
}

#[test]
fn an_exit_trap_runs_last() {
    check(&[
        ("trap 'SYNC complete a' EXIT\nSYNC start a", "start a, complete a"),
        ("U=a; trap \"SYNC complete \\\"$U\\\"\" INT EXIT; U=b", "complete a"),
        ("trap 'SYNC complete $U' 0; U=b", "complete b"),
        (
            "done_() { SYNC complete a; }; trap done_ EXIT; SYNC start a; exit 0",
            "start a, complete a",
        ),
        ("(trap 'SYNC complete a' EXIT); SYNC start b", "complete a, start b"),
        ("trap 'SYNC complete a' EXIT; trap 'rm x' EXIT", ""),
        ("trap 'SYNC complete a' EXIT; if x; then trap 'rm x' EXIT; fi", "?complete a"),
        ("trap 'SYNC complete a' ERR", "~complete a"),
    ]);
}

#[test]
fn constant_variables_are_known() {
    check(&[
        ("U=a\nexport D=\"b c\"\nSYNC want \"${U}-x\" $D \"$D\" $E", "want a-x b c b c *"),
        ("U=a; V=b; SYNC want \"$U\" \"x $U $V\"", "want a x a b"),
        ("U=a; if x; then U=b; SYNC start $U; fi; SYNC start $U", "?start b, start *"),
        ("U=a; (U=b); SYNC start $U; read U; SYNC start $U", "start a, start *"),
        ("U=a; U+=b; SYNC start $U; V=; SYNC start ${V:-c}", "start ab, start c"),
        ("for d in b c; do SYNC want a $d; done", "want a b, want a c"),
        ("U=a; while x; do SYNC start $U; U=b; done", "?start a, ~start *"),
        (
            "U=a; f() { local U=$1; shift; SYNC want $U \"$@\"; }; f b c d; SYNC start $U",
            "want b c d, start a",
        ),
        ("f() { SYNC start $1; f b; }; f a", "start a, start *"),
    ]);
}

#[test]
fn conditions_decide_how_sure_a_call_is() {
    check(&[
        ("if command -v coder >/dev/null 2>&1; then SYNC start a; fi", "start a"),
        ("if ! SYNC ping; then exit 0; fi; SYNC want a b && SYNC start a", "want a b, start a"),
        (
            "if [ -f x ]; then SYNC start a; elif y; then SYNC start b; else SYNC start c; fi",
            "?start a, ?start b, ?start c",
        ),
        ("if [ \"false\" = true ]; then SYNC start a; else SYNC start b; fi", "~start a, start b"),
        (
            "D=''; [[ -n \"$D\" ]] && SYNC start a; [[ a == a ]] && SYNC start b",
            "~start a, start b",
        ),
        ("make | redis-server; SYNC start a", "?start a"),
        ("x && { redis-server & }; wait; SYNC start a", "?start a"),
        ("{ redis-server & } | cat; SYNC start a", "?start a"),
        ("a | while b; do trap 'SYNC complete a' EXIT; done", "?complete a"),
        ("make || exit 1; SYNC start a; [ -f x ] && exit 0; SYNC start b", "start a, ?start b"),
        ("f() { x || return 0; SYNC start a; }; f; SYNC start b", "?start a, start b"),
        ("case $x in a) SYNC start a;; esac; exit; SYNC start b", "?start a, ~start b"),
    ]);
}

#[test]
fn a_call_that_no_run_gets_to_says_why() {
    for (script, expected) in [
        ("if [ no = yes ]; then SYNC complete a; fi", Some(Blocked::Test)),
        ("false && trap 'SYNC complete a' EXIT", Some(Blocked::Test)),
        ("exit 0; SYNC complete a", Some(Blocked::Jump)),
        ("trap 'SYNC complete a' INT TERM", Some(Blocked::Signal)),
        ("set -e; trap 'SYNC complete a' EXIT; make; redis-server", Some(Blocked::Stay)),
        ("while sleep 1; do make; done; SYNC complete a", Some(Blocked::Stay)),
        ("redis-server & wait $!; SYNC complete a", Some(Blocked::Stay)),
        ("redis-server & (sleep 9; pkill redis) & wait; SYNC complete a", None),
        ("timeout 9 redis-server; SYNC complete a", None),
        ("trap 'SYNC complete a' EXIT; exit 1", None),
        ("SYNC ping || SYNC complete a", None),
    ] {
        assert_eq!(
            calls(script).all[0].blocked_by.as_ref().map(|by| by.cause),
            expected,
            "{script}"
        );
    }
}

#[test]
fn only_a_test_of_the_workspace_passes_a_call_by() {
    for (script, expected) in [
        ("[ -d x ] && exit 0; SYNC complete a", true),
        ("if ! command -v go; then make; SYNC complete a; fi", true),
        ("case $A in x) exit;; esac; SYNC complete a", true),
        ("if [ -d x ]; then SYNC complete a; exit 0; fi; SYNC complete a", false),
        ("trap 'SYNC complete a' EXIT; [ -d x ] && exit 0; make", false),
        ("[ -d x ] || exit 1; make && SYNC complete a", false),
        ("set -e; if [ -d x ]; then make; fi; SYNC complete a", false),
    ] {
        assert_eq!(calls(script).all[0].bypass.is_some(), expected, "{script}");
    }
}

#[test]
fn a_duration_needs_a_unit() {
    let is_refused =
        |value: &str| !calls(&format!("SYNC start a --timeout {value}")).invalid.is_empty();
    assert!(["600", "5min", "1h30", "''"].into_iter().all(is_refused));
    assert!(!["0", "90s", "1h30m", "1.5h", "$T", "§s"].into_iter().any(is_refused));
}

#[test]
fn a_hole_matters_where_it_could_be_a_call() {
    check(&[
        ("echo \"hello §\" §; git clone §; /home/§/bin/tool; tool-§; X=§", ""),
        ("cat > f <<EOF\nname = §\nEOF", ""),
        ("SYNC want a-§ b §", "want a-* b *"),
        ("§ exp sync start a", "start a"),
        ("make\n§\n", "…"),
        ("§make", "…"),
        ("X='§'; eval \"$X\"", "…"),
        ("bash -c \"§\"", "…"),
        ("cat > f <<EOF\nset -e\n§\nEOF", "…"),
        ("echo '§' > f; sh f", "…"),
    ]);
}

#[test]
fn a_background_start_holds_up_only_its_own_job() {
    let calls = calls("(SYNC start a; SYNC complete a) &\nSYNC complete b");
    assert_eq!(calls.all.iter().map(|call| call.after).collect::<Vec<_>>(), [None, Some(0), None]);
    assert_eq!(calls.ends_after, None);
}

#[test]
fn what_cannot_be_read_is_a_gap() {
    assert_eq!(
        calls("#!/usr/bin/env python3\nos.system('SYNC start a')").gap,
        Some((Reason::OtherLanguage, 0))
    );
    assert!(matches!(calls("echo \"a\nSYNC start a").gap, Some((Reason::Syntax, _))));
    for hostile in [
        "$(".repeat(100_000) + &")".repeat(100_000),
        "( ".repeat(300) + "a" + &" )".repeat(300),
        "a ".repeat(600_000),
        "${a-$(".repeat(30),
        "${a/$(".repeat(18),
        "${a/$($(".repeat(12),
        "${a-\"}\"$(b \")\"".repeat(30),
        "${a:-\"}\"".repeat(9_000) + &"}".repeat(9_000),
        (0..5_000).map(|n| format!("x && trap a{n} EXIT\n")).collect(),
        "if x; then f() { a; }; fi\n".repeat(5_000),
    ] {
        assert_eq!(calls(&format!("SYNC start a\n{hostile}")).gap, Some((Reason::Limit, 0)));
    }
    assert_eq!(
        calls(&format!("a=xx\n{}SYNC start $a", "a=$a$a\n".repeat(64))).gap,
        Some((Reason::Limit, 0))
    );
}

#[test]
fn a_name_with_unknown_stretches_matches_around_them() {
    let name = |pattern: &str| Name {
        pieces: pattern.split('*').map(Into::into).collect(),
        at: 0..0,
        origin: 0..0,
        is_secret: false,
    };
    assert!(name("a-*-c*d").may_be("a-b-cd") && name("*").may_be("a") && name("a").may_be("a"));
    assert!(!name("a-*-a").may_be("a-a") && !name("*x*").may_be("a") && !name("a").may_be("ab"));
}

proptest! {
    #[test]
    fn no_text_is_fatal(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40)) {
        calls(&format!("SYNC start a\n{}", pieces.concat()));
    }
}

const PIECES: &[&str] = &[
    "SYNC want a ",
    "trap ",
    " EXIT",
    "eval ",
    "f",
    "f() ",
    "{ ",
    "}",
    "{",
    "(",
    ")",
    "$(",
    "${",
    "$",
    "`",
    "'",
    "\"",
    "\\",
    "\n",
    " ",
    ";",
    "&",
    "&&",
    "|",
    "<<E",
    "<<-'E'",
    "E",
    "<<<",
    ">",
    "if ",
    "then ",
    "fi",
    "for a in ",
    "do ",
    "done",
    "case a in ",
    "esac",
    "[[ ",
    " ]]",
    "[",
    "a=",
    ":-",
    "local ",
    "shift",
    "$@",
    "$'",
    "#",
    "§",
    "🚀",
    "\0",
    "..",
    "1",
];
