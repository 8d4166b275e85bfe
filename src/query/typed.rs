//! An address as a user types it, in which kinds and keys may be left out.

use super::Step;
use super::address::key_length;
use crate::terraform::Key;

/// One step of such an address.
pub(super) struct Typed<'a> {
    kind: Option<&'a str>,
    pub name: &'a str,
    key: Option<&'a str>,
}

impl Typed<'_> {
    /// Whether it names one instance, and not all.
    pub fn has_key(&self) -> bool {
        self.key.is_some_and(|key| key != "*")
    }

    fn names_block(&self, step: &Step) -> bool {
        self.name == step.name && self.kind.is_none_or(|kind| kind == step.kind)
    }

    pub fn names(&self, step: &Step) -> bool {
        self.names_block(step) && self.key.is_none_or(|typed| names_key(typed, &step.key))
    }
}

/// A shell takes the quotes from `a["x"]`, so a key is also matched without them.
fn names_key(typed: &str, key: &Key) -> bool {
    let bare = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(typed);

    typed == "*"
        || *key == Key::Unknown
        || format!("[{typed}]") == key.to_string()
        || key.name() == Some(bare)
}

/// Whether it names exactly the blocks of `path`, whatever their keys.
pub(super) fn names_path(typed: &[Typed], path: &[Step]) -> bool {
    !typed.is_empty()
        && typed.len() == path.len()
        && typed.iter().zip(path).all(|(typed, step)| typed.names_block(step))
}

/// `None` if the text is no address.
pub(super) fn parse(text: &str) -> Option<Vec<Typed<'_>>> {
    let mut steps = Vec::new();
    let mut kind = None;
    let mut rest = text.trim();

    while !rest.is_empty() {
        let (name, mut tail) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));

        let mut key = None;
        if tail.starts_with('[') {
            let end = key_length(tail)?;
            key = Some(&tail[1..end - 1]);
            tail = &tail[end..];
        }
        rest = if tail.is_empty() { tail } else { tail.strip_prefix('.')? };

        let is_kind = matches!(name, "module" | "coder_script" | "coder_agent")
            && key.is_none()
            && !rest.is_empty();
        if is_kind && kind.is_none() {
            kind = Some(name);
        } else {
            steps.push(Typed { kind: kind.take(), name, key });
        }
    }
    Some(steps)
}
