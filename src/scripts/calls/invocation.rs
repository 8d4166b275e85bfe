//! The command line of `coder exp sync`.

use super::{Refusal, Verb};
use crate::diagnostic::nearest;
use crate::shell::Word;
use crate::shell::flags::{Flags, is_listed};

const VERBS: [&str; 6] = ["want", "start", "complete", "ping", "status", "list"];

/// The flags of `coder` that take a value, which may be the next word. See `cli/sync_*.go` and
/// `cli/root.go` in <https://github.com/coder/coder>.
const VALUE_FLAGS: &str = "--timeout --socket-path --output -o --url --token --header \
    --header-command --global-config --flight-recorder-size --client-tls-ca-file \
    --client-tls-cert-file --client-tls-key-file";
/// Its other flags. Releases add more of these kinds, so only their beginnings are listed.
const SWITCH_PREFIXES: [&str; 8] =
    ["-v", "--verbose", "--no-", "--disable-", "--force-", "--allow-", "--use-", "--debug-"];

pub enum Invocation<'w> {
    Call(Arguments<'w>),
    /// `ping`, `status`, `--help` and the like, with the units that it asks about.
    Query(Vec<&'w Word>),
    /// Its verb is not known.
    Unknown,
}

pub struct Arguments<'w> {
    /// For a verb that does not exist, the one that was probably meant.
    pub verb: Verb,
    pub verb_word: &'w Word,
    pub names: Vec<&'w Word>,
    /// We may have taken it, or its words, for what they are not.
    pub is_doubtful: bool,
    /// Why the CLI refuses it, and the word to point at.
    pub refusal: Option<(Refusal, &'w Word)>,
}

pub fn is_coder(word: &Word) -> bool {
    word.is_program("coder") || word.is_program("coder.exe")
}

/// `None` if the words are no use of `coder exp sync`.
pub fn invocation(words: &[Word]) -> Option<Invocation<'_>> {
    // What is unknown may be `coder`, as `$CODER_BIN` is, or stand before it, as `$SUDO` does.
    let unknown = words.iter().take_while(|word| !word.is_known() && !is_coder(word)).count();
    let names_coder = words.get(unknown).is_some_and(is_coder);
    if unknown == 0 && !names_coder {
        return None;
    }

    let words = &words[unknown + usize::from(names_coder)..];
    let texts: Vec<String> = words.iter().map(Word::text).collect();
    let flags = Flags::parse(&texts, |flag| is_listed(VALUE_FLAGS, flag));
    let operands: Vec<&Word> = flags.operands.iter().map(|(index, _)| &words[*index]).collect();

    let exp = operands.windows(2).position(|pair| pair[0].is("exp") && pair[1].is("sync"));
    let (rest, is_doubtful) = match exp {
        // Unknown words before it may be flags.
        Some(at) if operands[..at].iter().all(|word| !word.is_known()) => {
            (&operands[at + 2..], at > 0)
        }
        // `$SYNC complete unit`
        None if !names_coder && operands.len() > 1 && verb(operands[0]).is_some() => {
            (&operands[..], true)
        }
        _ => return None,
    };

    let Some((&word, names)) = rest.split_first() else {
        return Some(Invocation::Query(Vec::new()));
    };
    let Some(written) = word.known() else { return Some(Invocation::Unknown) };
    let asks_for_help = flags.has("-h --help");
    if asks_for_help || (verb(word).is_none() && VERBS.contains(&written.as_str())) {
        return Some(Invocation::Query(names.into()));
    }

    let (verb, refusal) = match verb(word) {
        Some(verb) => {
            (verb, refused_flag(verb, words, &flags).or_else(|| refused_names(verb, word, names)))
        }
        None => {
            let near = nearest(&written, VERBS).map(|near| near.name);
            let meant = VERBS.into_iter().find(|verb| near.as_deref() == Some(verb));
            // `done` and `finish` are meant to release the unit.
            let verb = meant.and_then(Verb::parse).unwrap_or(Verb::Complete);
            (verb, Some((Refusal::UnknownVerb(meant), word)))
        }
    };

    // `start` and `complete` take one unit. Of several words, any may be it.
    let has_spare_words = verb != Verb::Want && names.len() > 1;
    Some(Invocation::Call(Arguments {
        verb,
        verb_word: word,
        names: names.into(),
        is_doubtful: is_doubtful || has_spare_words || refusal.is_some(),
        refusal: if is_doubtful { None } else { refusal },
    }))
}

fn verb(word: &Word) -> Option<Verb> {
    Verb::parse(&word.text())
}

fn refused_flag<'w>(verb: Verb, words: &'w [Word], flags: &Flags) -> Option<(Refusal, &'w Word)> {
    for flag in flags.all.iter().filter(|flag| !flag.name.contains(['\u{fffd}', '$'])) {
        let (name, last_word) = (flag.name.as_str(), &words[flag.last_index]);
        let is_known = match name {
            "--timeout" => verb == Verb::Start,
            _ => {
                is_listed(VALUE_FLAGS, name)
                    || SWITCH_PREFIXES.iter().any(|start| name.starts_with(start))
            }
        };
        if !is_known {
            return Some((Refusal::UnknownFlag(verb), &words[flag.index]));
        }
        if name == "--timeout" && last_word.is_known() && !flag.value.is_some_and(is_duration) {
            return Some((Refusal::BadDuration, last_word));
        }
    }
    None
}

/// As <https://pkg.go.dev/time#ParseDuration> reads one. Coder's CLI also knows days and weeks.
fn is_duration(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let text = text.trim_start_matches(['+', '-']);
    let mut units = text.split(is_digit).filter(|unit| !unit.is_empty());

    let ends_in_unit = text.starts_with(is_digit) && !text.ends_with(is_digit);
    text == "0" || (ends_in_unit && units.all(|unit| is_listed("ns us µs μs ms s m h d w", unit)))
}

fn refused_names<'w>(
    verb: Verb,
    verb_word: &'w Word,
    names: &[&'w Word],
) -> Option<(Refusal, &'w Word)> {
    // An unknown word may be a flag, or any number of names.
    if !names.iter().all(|name| name.is_known()) {
        return None;
    }
    let count = Refusal::UnitCount(verb, names.len());
    match (verb, names) {
        (_, []) | (Verb::Want, [_]) => Some((count, verb_word)),
        (Verb::Start | Verb::Complete, [_, second, ..]) => Some((count, second)),
        _ => Some((Refusal::EmptyName(verb), names.iter().find(|name| name.is(""))?)),
    }
}
