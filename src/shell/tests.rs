//! What the reader says of commands in general. Values and certainty are tested on sync calls.

use super::{Command, Construct, Script, Sink, Word, read_plain};

fn find<'s>(script: &'s Script, program: &str) -> &'s Command {
    script.commands.iter().find(|command| command.program() == program).unwrap()
}

#[test]
fn words_are_expanded_and_keep_their_places() {
    let text = "D=~/src\nsudo -E git clone \"$URL\" $D/app";
    let script = read_plain(text);
    let git = find(&script, "git");

    let words: Vec<String> = git.words.iter().map(Word::text).collect();
    assert_eq!(words, ["git", "clone", "${URL}", "~/src/app"]);
    assert_eq!(&text[git.words[3].at.clone()], "$D/app");
    assert!(git.is_wrapped_by("sudo"));
}

#[test]
fn cd_lasts_as_long_as_its_shell() {
    let script = read_plain("cd /a; (cd b; inner); outer; if x; then cd c; fi; unsure");
    let folder = |program| find(&script, program).directory.as_ref().and_then(Word::known);
    assert_eq!([folder("inner"), folder("outer")], [Some("/a/b".into()), Some("/a".into())]);
    assert_eq!(folder("unsure"), None);
}

#[test]
fn output_goes_where_the_redirections_around_it_say() {
    let script = read_plain("first &\n{ second 2>&1 & } >log\nexec >/dev/null\nthird | fourth");
    let second = find(&script, "second");

    assert!(matches!(find(&script, "first").stdout, Sink::Inherited));
    assert!(matches!(&second.stdout, Sink::File(name) if name.is("log")) && !second.holds_output);
    assert!(script.is_within(second, |it| matches!(it, Construct::Background)));
    assert!(matches!(find(&script, "third").stdout, Sink::Pipe));
    assert!(matches!(&find(&script, "fourth").stdout, Sink::File(name) if name.is("/dev/null")));
}

#[test]
fn a_loop_says_whether_it_ends() {
    for (text, expected) in [
        ("while true; do a; done", (true, false)),
        ("while :; do a && break; done", (true, true)),
        ("until [ -f x ]; do sleep 1; done", (false, false)),
    ] {
        let found = read_plain(text).scopes.into_iter().find_map(|scope| match scope.construct {
            Construct::Loop(it) => Some((it.is_endless, it.can_be_left)),
            _ => None,
        });
        assert_eq!(found, Some(expected), "{text}");
    }
}

#[test]
fn set_e_stops_only_at_what_is_not_tested() {
    let script = read_plain("a; set -e; b; c || true; if d; then e; fi; bash -c f");
    let stops = ["a", "b", "c", "d", "e", "f"].map(|it| find(&script, it).stops_on_failure);
    assert_eq!(stops, [false, true, false, false, true, false]);
}
