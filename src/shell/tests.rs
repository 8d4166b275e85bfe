//! What the reader says of commands in general. Values and certainty are tested on sync calls.

use super::{Certainty, Command, Construct, Reason, Script, Word, is_comment, read_plain};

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
fn a_path_that_the_environment_may_override_keeps_its_spelling() {
    let script = read_plain("cd \"${APP:-$HOME/app}\"");
    assert_eq!(script.commands[0].words[1].text(), "${APP:-~/app}");
    assert!(!script.commands[0].words[1].is_known());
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
    let script = read_plain(
        "first &\n{ second 2>&1 & } >log\ncd x && third >log 2>&1 &\n\
         exec 3>&1 &>/dev/null\nfourth &\nexec 3>&-\nfifth &",
    );
    let programs = ["first", "second", "third", "fourth", "fifth"];
    let holds = programs.map(|program| find(&script, program).holds_output);
    assert_eq!(holds, [true, false, true, true, false]);
    assert!(programs.iter().all(|program| find(&script, program).is_background));
}

#[test]
fn a_command_that_copies_a_closed_descriptor_may_not_run() {
    let script = read_plain("{ first 2>&1; second >log 2>&1; } >&-; third 2>&1");
    let is_sure = |program| find(&script, program).certainty == Certainty::Sure;
    assert_eq!(["first", "second", "third"].map(is_sure), [false, true, true]);
}

/// The words of the last `show`, with `*` for what is not known.
#[track_caller]
fn assert_shown(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let script = read_plain(text);
        let show = script.commands.iter().rfind(|command| command.program() == "show");
        let words = show.map_or(&[][..], Command::arguments).iter();
        let words: Vec<String> = words.map(|word| word.pieces().join("*")).collect();
        assert_eq!(words.join(" "), *expected, "{text}");
    }
}

#[test]
fn branches_are_joined() {
    assert_shown(&[
        ("if x; then a=1; b=1; else a=1; b=2; fi; show $a $b", "1 *"),
        ("a=1; if x; then a=2; exit 1; fi; show $a", "1"),
        ("x && a=1 && show $a", "1"),
        ("a=(p q); x && a+=(r); show \"${a[@]}\"", "p q *"),
        ("a=p; x && a+=(q); a=r; show \"${a[@]}\"", "r *"),
        ("a=(p q); a=r; show \"${a[@]}\"", "r q"),
        ("a=(p q); read a <<<r; show \"${a[@]}\"", "r *"),
        ("a=(p q); for a in r; do show $a \"${a[@]}\"; done", "r r *"),
        ("a=1; f() { local a=2; exit; }; trap 'show $a' EXIT; f", "*"),
        ("a+=(p q); show \"${a[1]}\"", "*"),
        ("x; for a in b; do show $?; done", "*"),
        ("x; case a in a) show $?;; esac", "*"),
        ("a=1; b=1; while x; do a=$b; b=2; done; show $a", "*"),
        ("a=1; f() { x && local a=2; }; f; show $a", "1"),
        ("a=1; f() { local a=2; }; f; (a=3); a=4 true; echo | a=5; show $a", "1"),
    ]);
}

#[test]
fn what_is_not_understood_forgets_what_it_could_change() {
    assert_shown(&[
        ("a=1; readonly b=2; . /etc/app; show $a $b", "* 2"),
        ("a=1; eval \"$(tool)\"; show $a", "*"),
        ("a=1; . ~/.nvm/nvm.sh; eval \"$(ssh-agent -s)\"; show $a", "1"),
        ("a=1; export b=2; . ~/.bashrc; show $a $b", "* 2"),
        ("a=1; declare -n r=a; r=2; show $a", "*"),
        ("a=1; trap 'a=2' USR1; show $a", "*"),
        ("SECONDS=0; declare -i a=1+1; show $SECONDS $a", "* *"),
        ("a=1 b=2; export b; bash -c 'show $a $b'", "* 2"),
        ("export a=1; sudo b=2 bash -c 'show $a $b'", "* 2"),
    ]);
}

#[test]
fn a_file_is_known_by_its_path_until_something_may_change_it() {
    assert_shown(&[
        ("cd /a; echo 'show 1' >b/../f; cd /; sh a/f", "1"),
        ("echo 'show 1' >f; mv f g; chmod +x g; ./g", "1"),
        ("echo 'show 1' >/f; curl -s u; sh /f", "1"),
        ("echo 'show 1' >f; cd x; sh f", ""),
        ("echo 'show 1' >d/f; edit -r d; sh d/f", ""),
        ("echo 'show 1' >/f; curl -o/f u; sh /f", ""),
        ("echo 'show 1' >f; tar xf a.tar; sh f", ""),
        ("echo 'show 1' >f; x && echo >f; sh f", ""),
    ]);
}

#[test]
fn tests_of_known_text_are_decided() {
    for (test, holds) in [
        ("[[ v1.2 == v[0-9].* ]]", true),
        ("[[ ab == 'a*' ]]", false),
        ("p='a*'; [[ ab == $p && ab != \"$p\" ]]", true),
        ("echo Yes | grep -Eiq '^(1|yes)$'", true),
        ("grep -qxF a.c <<<abc", false),
        ("[ a = a -a b = c ]", false),
        ("case x.tar.gz in *.zip) false;; *.t?r.*) true;; *) false;; esac", true),
        ("case b in [!a-c]) true;; *) false;; esac", false),
    ] {
        let script = read_plain(&format!("if {test}; then yes; else no; fi"));
        assert_eq!(
            script.commands.last().unwrap().program(),
            if holds { "yes" } else { "no" },
            "{test}"
        );
        assert_eq!(script.commands.last().unwrap().certainty, Certainty::Sure, "{test}");
    }
}

#[test]
fn words_are_read_as_the_shell_reads_them() {
    assert_shown(&[
        ("show `echo \\`echo a\\` b`", "a b"),
        ("cat >f <<-E\n\tshow \\$1 $(echo a)\n\tE\nsh f b", "b a"),
        ("a=1; show ${a.b} $a§", "* *"),
        (
            "p='~/x'; HOME=/h; show ${p/#\\~/$HOME} $(dirname /a/b) $(basename x/y.git .git)",
            "/h/x /a y",
        ),
        ("sudo -iu coder timeout -k1 5 env -u A B=1 show a", "a"),
        ("su - coder -c 'show a'", "a"),
    ]);
}

#[test]
fn a_syntax_error_is_the_shells_own() {
    let line = |text: &str| {
        let error = read_plain(text).syntax_error?;
        Some(1 + text[..error.at.start].matches('\n').count())
    };
    for (text, expected) in [
        ("a\nif b; then\n  c\n", Some(2)),
        ("a\nb \"c\nd", Some(2)),
        ("a\nfi", Some(2)),
        ("echo (a)", Some(1)),
        ("a\nb &; c", Some(2)),
        ("if a; then;\n  b\nfi", Some(1)),
        ("if a; then b; fi c", Some(1)),
        ("a\necho ${b", Some(2)),
        ("A=1 done", None),
        ("a >]]", None),
        ("always", None),
        ("if a; then\n{b c\nfi", None),
        ("!", None),
        ("for a in b; { c; }", None),
        ("#!/bin/sh\n]]", None),
        ("case a in b) c &;; esac; echo then; d", None),
        ("#!/bin/sh\na=(b)", Some(2)),
        ("#!/bin/sh\nfunction f { a; }", Some(2)),
        ("#!/bin/sh\n[[ -f a ]] && source b &>c", None),
        ("#!/bin/sh\n[[ != a ]]", None),
        ("#!/bin/zsh\nfor a (b) c", None),
        ("exit\n)", None),
        ("if a; then\n§\n", None),
        ("echo \"§", None),
        ("echo $$(date)", None),
        ("bash -c 'if'", None),
    ] {
        assert_eq!(line(text), expected, "{text}");
    }
}

#[test]
fn a_brace_that_closes_nothing_is_part_of_its_word() {
    assert_shown(&[
        ("a=1; show ${a}}", "1}"),
        ("f() {\n  show \"a\"}b\n}\nf", "a}b"),
        ("show \\{} '{'a}", "{* {a}"),
    ]);
}

#[test]
fn what_comes_before_a_syntax_error_is_read() {
    let script = read_plain("first\nsecond; fi\nthird");
    assert_eq!(script.commands.iter().map(Command::program).collect::<Vec<_>>(), ["first"]);
    assert_eq!(script.unread[0].reason, Reason::Syntax);
}

#[test]
fn a_doubled_dollar_counts_where_the_shell_expands_it() {
    let count = |text: &str| read_plain(text).doubled_dollars.len();
    assert_eq!(count("a $$A \"$$(b)\" $${C}; cat <<E\n$$D\nE"), 4);
    assert_eq!(count("a '$$A' \\$$B $$ $$.log $$_x $$$C # $$D\ncat <<'E'\n$$F\nE"), 0);
}

#[test]
fn a_comment_is_no_data() {
    let text = "# a\ncat <<E\n# b\nE\necho '\n# c'\nif x; then\n  # d\n  y\nfi";
    let found = ["# a", "# b", "# c", "# d"].map(|mark| is_comment(text, text.find(mark).unwrap()));
    assert_eq!(found, [true, false, false, true]);
}

#[test]
fn a_loop_says_whether_it_ends() {
    for (text, expected) in [
        ("while true; do a; done", (true, false)),
        ("while :; do a && break; done", (true, true)),
        ("until [ $? -ne 0 ]; do a; done", (false, false)),
        ("until [ -f x ]; do sleep 1; done", (false, false)),
    ] {
        let found = read_plain(text).scopes.into_iter().find_map(|scope| match scope.construct {
            Construct::Loop(found) => Some((found.is_endless, found.can_be_left)),
            _ => None,
        });
        assert_eq!(found, Some(expected), "{text}");
    }
}

#[test]
fn set_e_stops_only_at_what_is_not_tested() {
    let script = read_plain("a; set -e; b; c || true; if d; then e; fi; bash -c f");
    let stops = ["a", "b", "c", "d", "e", "f"].map(|name| find(&script, name).stops_on_failure);
    assert_eq!(stops, [false, true, false, false, true, false]);
}
