//! Effects as words, which is how the catalogue keeps those of a module's scripts.
//!
//! A statement is `VERB KIND NAME [PROGRAM...]`, where the programs are [`Effect::unless`]. The
//! shell command `: effect STATEMENT` does nothing, and is read as having that effect.

use super::{Effect, Effects, Kind, Making, Needing};

/// The first argument of a `:` command that carries a statement.
pub const KEYWORD: &str = "effect";

const KINDS: [(&str, Kind); 6] = [
    ("path", Kind::Path),
    ("program", Kind::Program),
    ("process", Kind::Process),
    ("port", Kind::Port),
    ("host", Kind::Host),
    ("lock", Kind::Lock),
];

const MAKINGS: [(&str, Making); 11] = [
    ("clones", Making::Clones),
    ("downloads", Making::Downloads),
    ("unpacks", Making::Unpacks),
    ("copies", Making::Copies),
    ("writes", Making::Writes),
    ("installs", Making::Installs),
    ("starts", Making::Starts),
    ("trusts", Making::Trusts),
    ("may-bring", Making::MayBring),
    ("makes-folder", Making::MakesFolder),
    ("ensures", Making::Ensures),
];

const NEEDINGS: [(&str, Needing); 10] = [
    ("enters", Needing::Enters),
    ("uses", Needing::Uses),
    ("tests", Needing::Tests),
    ("runs", Needing::Runs),
    ("tries", Needing::Tries),
    ("loads", Needing::Loads),
    ("connects", Needing::Connects),
    ("polls", Needing::Polls),
    ("polls-forever", Needing::PollsForever),
    ("locks", Needing::Locks),
];

fn word_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, listed)| *listed == value).map_or("", |(word, _)| word)
}

fn value_of<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(listed, _)| *listed == word).map(|(_, value)| *value)
}

impl Kind {
    pub fn word(self) -> &'static str {
        word_of(&KINDS, self)
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        value_of(&KINDS, word)
    }
}

impl Making {
    pub fn word(self) -> &'static str {
        word_of(&MAKINGS, self)
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        value_of(&MAKINGS, word)
    }
}

impl Needing {
    pub fn word(self) -> &'static str {
        word_of(&NEEDINGS, self)
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        value_of(&NEEDINGS, word)
    }
}

impl Effects {
    /// All that can matter to another script.
    #[cfg_attr(not(any(test, feature = "dev")), allow(dead_code))]
    pub fn statements(&self) -> Vec<Vec<String>> {
        let makes = self.makes.iter().filter_map(|make| statement(make.how.word(), make));
        let needs = self.needs.iter().filter_map(|need| statement(need.how.word(), need));
        makes.chain(needs).collect()
    }
}

fn statement<How>(verb: &str, effect: &Effect<How>) -> Option<Vec<String>> {
    let item = &effect.item;
    if item.is_standard() {
        return None;
    }

    let mut words = vec![verb.to_owned(), item.kind.word().to_owned(), item.name.clone()];
    words.extend(effect.unless.iter().cloned());
    Some(words)
}

#[test]
fn statements_are_read_back_as_the_same_effects() {
    let statements = |text: &str| Effects::of(&crate::shell::read_plain(text)).statements();
    let original = statements(
        "command -v tmux || sudo apt-get install -y tmux
         git clone git@example.com:acme/shop.git
         cd ~/shop && ./serve --port 8100 >$LOGS/shop 2>&1 &
         until pgrep dockerd; do sleep 1; done",
    );
    assert!(original.contains(&["locks", "lock", "apt", "tmux"].map(String::from).into()));

    let line = |words: &Vec<String>| format!(": {KEYWORD} '{}'\n", words.join("' '"));
    assert_eq!(statements(&original.iter().map(line).collect::<String>()), original);
}
