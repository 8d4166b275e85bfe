//! The shells judge `script-syntax`, on generated scripts in which one token is spoiled.
//!
//! Whether a refusal is the shell's too rests on the wording of the parser's messages, so this also
//! guards an upgrade of that crate.

use std::process::Command;

use orderlint::dev::claims::claims;

use super::generator::Generator;

const TOKENS: [&str; 30] = [
    "", ";", "&", "|", "&&", "||", ";;", "(", ")", "{", "}", "\"", "'", "`", "$(", "${", "fi",
    "done", "do", "then", "esac", "else", "\n", "\\", "<", ">", "[[", "]]", "!", "A=1",
];
const SPOILS_OF_A_SCRIPT: usize = 5;

#[test]
fn what_we_refuse_its_shell_refuses() {
    let (mut spoiled, mut refused_by_both, mut faults) = (0, 0, Vec::new());
    for seed in super::seeds() {
        let mut generator = Generator::new(seed);
        let script = generator.script();
        for _ in 0..SPOILS_OF_A_SCRIPT {
            let text = spoil(&script, &mut generator);
            let is_refused = is_refused(&text);
            spoiled += usize::from(is_refused);
            match claims(&text).syntax_error {
                Some(_) if is_refused => refused_by_both += 1,
                Some(error) => {
                    let line = text.lines().find(|line| !script.lines().any(|old| old == *line));
                    faults.push(format!("seed {seed}: {error}, for {line:?}"));
                }
                None => {}
            }
        }
    }

    println!("the shells refuse {spoiled} scripts, and we refuse {refused_by_both} of those");
    assert!(faults.is_empty(), "{faults:#?}");
    // To refuse nothing would pass too.
    assert!(refused_by_both > spoiled / 2);
}

/// Puts a token in the place of a word, or behind it.
fn spoil(script: &str, generator: &mut Generator) -> String {
    let (shebang, body) = script.split_once('\n').unwrap();
    let mut words: Vec<String> = body.split_inclusive([' ', '\n']).map(String::from).collect();

    let (index, token) = (generator.roll(words.len()), generator.pick(&TOKENS));
    let word = &mut words[index];
    let end = word.len() - 1;
    match generator.roll(3) {
        0 => word.replace_range(..end, token),
        1 => word.insert_str(end, token),
        _ => word.insert_str(0, &format!("{token} ")),
    }
    format!("{shebang}\n{}", words.concat())
}

/// bash reports a fault inside `[[ ]]` without failing.
fn is_refused(script: &str) -> bool {
    let shell = if script.starts_with("#!/bin/bash") { "bash" } else { "dash" };
    let output = Command::new(shell).args(["-n", "-c", script]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    !output.status.success() || errors.lines().any(|line| !line.contains("warning"))
}
