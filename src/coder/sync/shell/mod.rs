//! Finds the sync calls in shell text, by parsing it and following it as far as its values are constant.

mod command;
mod expand;
mod flow;
mod invocation;
mod lower;
mod lower_word;
mod parse;
mod status;
mod tree;

use std::cell::Cell;
use std::ops::Range;

use super::mention::mentions_sync;
use super::{Calls, Gap};
use crate::eval::Text;
use crate::limits;
use flow::Shell;

/// A byte of shell text, which remembers its place in the script through quotes, variables and `eval`.
#[derive(Clone, Copy)]
pub struct Byte {
    value: u8,
    at: u32,
    is_secret: bool,
}

#[derive(Clone, Copy)]
pub enum Run {
    AsScript,
    /// Something that we do not see may run it.
    Possibly,
}

/// Stands for text that Terraform gives and we do not know. Like `UNKNOWN`, it is in no UTF-8 text.
const HOLE: u8 = 0xFF;
/// Stands for a value that only the running shell knows.
const UNKNOWN: u8 = 0xFE;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "ksh", "zsh", "busybox"];

impl Byte {
    fn new(value: u8, at: usize) -> Self {
        Self { value, at: at as u32, is_secret: false }
    }

    fn is_known(self) -> bool {
        self.value < UNKNOWN
    }
}

/// The text with its holes, and without a byte order mark or carriage returns. `secrets` are in order.
pub fn source(text: &Text, secrets: &[Range<usize>]) -> Vec<Byte> {
    let skipped = text.string.len() - text.string.trim_start_matches('\u{feff}').len();
    let mut holes = text.holes.iter().copied().peekable();
    let mut source = Vec::new();
    // One byte past the limit is enough to refuse it.
    for (at, value) in text.string.bytes().enumerate().skip(skipped).take(limits::SCRIPT_BYTES + 1)
    {
        while holes.next_if(|&hole| hole <= at).is_some() {
            source.push(Byte::new(HOLE, at));
        }
        if value != b'\r' || text.string.len() > limits::SCRIPT_BYTES {
            let secret = secrets.get(secrets.partition_point(|secret| secret.end <= at));
            source.push(Byte {
                is_secret: secret.is_some_and(|secret| secret.contains(&at)),
                ..Byte::new(value, at)
            });
        }
    }
    source.extend(holes.map(|hole| Byte::new(HOLE, hole)));
    source
}

/// Text that was decoded, so that its bytes have no places of their own.
pub fn placeless(text: &str, is_secret: bool) -> Vec<Byte> {
    text.bytes()
        .filter(|&value| value != b'\r')
        .map(|value| Byte { is_secret, ..Byte::new(value, 0) })
        .collect()
}

/// All that the result of `read` depends on.
pub fn fingerprint(source: &[Byte], run: Run) -> Vec<u8> {
    let mut key = vec![run as u8];
    let (mut next, stride) = (0, u32::from(matches!(run, Run::AsScript)));
    for byte in source {
        if byte.at != next || byte.is_secret {
            key.extend(
                [UNKNOWN, u8::from(byte.is_secret)].into_iter().chain(byte.at.to_le_bytes()),
            );
        }
        key.push(byte.value);
        next = byte.at + stride;
    }
    key
}

/// `spent` counts the steps of all scripts of a template.
pub fn read(source: &[Byte], run: Run, spent: &Cell<usize>) -> Calls {
    let text = string(source);
    let (has_holes, is_mentioned) =
        (source.iter().any(|byte| byte.value == HOLE), mentions_sync(&text));
    let allowed = limits::SHELL_STEPS.min(limits::TEMPLATE_SHELL_STEPS.saturating_sub(spent.get()));
    let mut shell = Shell::new(&text, allowed);
    if source.len() > limits::SCRIPT_BYTES {
        shell.skip(Gap::Limit);
    } else if matches!(run, Run::Possibly) {
        shell.run_possibly(source);
    } else if !is_shell(&text) && is_mentioned {
        shell.skip(Gap::OtherLanguage);
    } else if has_holes || is_mentioned {
        shell.run_script(source);
    }
    spent.set(spent.get() + allowed - shell.steps_left);
    shell.calls
}

fn is_shell(text: &str) -> bool {
    let Some(line) = text.trim_start().lines().next().and_then(|line| line.strip_prefix("#!"))
    else {
        return true;
    };
    line.split([' ', '\t', '/']).any(|word| SHELLS.contains(&word))
}

/// What is not known becomes U+FFFD.
fn string(bytes: &[Byte]) -> String {
    String::from_utf8_lossy(&bytes.iter().map(|byte| byte.value).collect::<Vec<_>>()).into_owned()
}

#[cfg(test)]
mod tests;
