//! The command line of `coder exp sync`, and the commands that may stand before it.

use std::ops::Range;

use super::expand::Field;
use super::string;
use crate::coder::sync::Verb;

/// The flags of `coder` that take a value, which may be the next word.
const VALUE_FLAGS: [&str; 13] = [
    "--timeout",
    "--socket-path",
    "--output",
    "-o",
    "--url",
    "--token",
    "--header",
    "--header-command",
    "--global-config",
    "--flight-recorder-size",
    "--client-tls-ca-file",
    "--client-tls-cert-file",
    "--client-tls-key-file",
];
const SWITCH_PREFIXES: [&str; 8] =
    ["-v", "--verbose", "--no-", "--disable-", "--force-", "--allow-", "--use-", "--debug-"];

/// Commands that run their arguments: the name, its flags that take a value, and how many other words come first.
const WRAPPERS: [(&str, &[&str], usize); 11] = [
    ("sudo", &["-u", "-g", "-p", "-C", "-D", "-h", "--user", "--group"], 0),
    ("doas", &["-u"], 0),
    ("env", &["-u", "-C", "--unset", "--chdir"], 0),
    ("timeout", &["-k", "-s", "--kill-after", "--signal"], 1),
    ("nice", &["-n"], 0),
    ("exec", &["-a"], 0),
    ("command", &[], 0),
    ("builtin", &[], 0),
    ("nohup", &[], 0),
    ("stdbuf", &[], 0),
    ("time", &[], 0),
];

pub enum Invocation<'f> {
    /// `is_doubtful` if we may have taken it, or its words, for what they are not.
    Call { verb: Verb, at: Range<usize>, names: Vec<&'f Field>, is_doubtful: bool },
    /// `ping`, `status` and the like.
    Query,
    /// Its verb is unknown.
    Unknown,
}

/// The command that is left when `sudo`, `env` and the like have done their part.
pub fn unwrapped(mut fields: &[Field]) -> &[Field] {
    while let Some((first, mut rest)) = fields.split_first() {
        let program = string(first.program());
        let Some((_, value_flags, operands)) = WRAPPERS.iter().find(|(name, ..)| *name == program)
        else {
            break;
        };
        while let Some(word) =
            rest.first().map(Field::text).filter(|word| word.starts_with('-') || word.contains('='))
        {
            if program == "command" && word.eq_ignore_ascii_case("-v") {
                return fields;
            }
            rest = rest
                .get(1 + usize::from(value_flags.contains(&word.as_str()))..)
                .unwrap_or_default();
        }
        fields = rest.get(*operands..).unwrap_or_default();
    }
    fields
}

pub fn invocation(fields: &[Field]) -> Option<Invocation<'_>> {
    // What is unknown may be `coder`, as `$CODER_BIN` is, or stand before it, as `$SUDO` does.
    let is_coder =
        |field: &Field| matches!(string(field.program()).as_str(), "coder" | "coder.exe");
    let unknown = fields.iter().take_while(|field| !is_coder(field) && !field.is_known()).count();
    let skipped = unknown + usize::from(fields.get(unknown).is_some_and(is_coder));
    if skipped == 0 {
        return None;
    }
    let (words, is_doubtful) = without_flags(&fields[skipped..])?;
    let (rest, is_doubtful) = match &words[..] {
        [exp, sync, rest @ ..] if exp.is("exp") && sync.is("sync") => (rest, is_doubtful),
        // Unknown words between them may be flags.
        _ => match words.windows(2).position(|pair| pair[0].is("exp") && pair[1].is("sync")) {
            Some(at) if words[..at].iter().all(|word| !word.is_known()) => (&words[at + 2..], true),
            // `$SYNC complete unit`
            None if skipped == unknown && words.len() > 1 && verb(words[0]).is_some() => {
                (&words[..], true)
            }
            _ => return None,
        },
    };
    Some(match rest.split_first().map(|(word, names)| (word, verb(word), names)) {
        Some((word, Some(verb), names)) => {
            // `start` and `complete` take one unit. Of several words, any may be it.
            let is_doubtful = is_doubtful || (verb != Verb::Want && names.len() > 1);
            Invocation::Call { verb, at: word.at.clone(), names: names.into(), is_doubtful }
        }
        Some((word, None, _)) if word.is_known() => Invocation::Query,
        _ => Invocation::Unknown,
    })
}

fn verb(field: &Field) -> Option<Verb> {
    Verb::parse(field.text().as_bytes())
}

/// The words that are no flags, and whether a flag that we do not know may have taken one. `None` for `--help`.
fn without_flags(fields: &[Field]) -> Option<(Vec<&Field>, bool)> {
    let (mut words, mut is_doubtful) = (Vec::new(), false);
    let mut rest = fields.iter();
    while let Some(field) = rest.next() {
        match field.text().as_str() {
            "--" => words.extend(rest.by_ref()),
            "-h" | "--help" => return None,
            flag if VALUE_FLAGS.contains(&flag) => _ = rest.next(),
            flag if flag.starts_with('-') => {
                let is_whole = flag.contains('=')
                    || SWITCH_PREFIXES.iter().any(|prefix| flag.starts_with(prefix));
                is_doubtful |= !is_whole && rest.len() > 0;
            }
            _ => words.push(field),
        }
    }
    Some((words, is_doubtful))
}
