//! Effects as words, which is how the catalogue keeps those of a module's scripts.
//!
//! A statement is `VERB KIND NAME [PROGRAM...]`, where the programs are [`Effect::unless`].

use super::path::{self, Located};
use super::{Effect, Effects, Item, Kind, Making, Needing, UNKNOWN, roles};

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

const NEEDINGS: [(&str, Needing); 11] = [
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
    ("queues", Needing::Queues),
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
}

impl Making {
    pub fn word(self) -> &'static str {
        word_of(&MAKINGS, self)
    }
}

impl Needing {
    pub fn word(self) -> &'static str {
        word_of(&NEEDINGS, self)
    }
}

impl Effects {
    /// Takes in a statement on each line, with tabs between its words. A module's inputs have been
    /// put into the names, so those may be spelled in any way.
    pub fn add_statements(&mut self, text: &str) {
        text.lines().for_each(|line| _ = self.add_statement(line));
    }

    fn add_statement(&mut self, line: &str) -> Option<()> {
        let mut words = line.split('\t');
        let (verb, kind, name) = (words.next()?, value_of(&KINDS, words.next()?)?, words.next()?);
        let making = value_of(&MAKINGS, verb);

        let name = match kind {
            Kind::Path => match path::locate(name, Some(path::START))? {
                Located::Below(_) if making.is_some_and(|how| how != Making::MakesFolder) => {
                    return None;
                }
                located => located.known_part(),
            },
            Kind::Host if name.contains([':', '/']) => roles::ssh_host(name)?.into(),
            _ if name.is_empty() || name.contains(UNKNOWN) => return None,
            _ => name.into(),
        };
        let (item, unless) = (Item::new(kind, name), words.map(String::from).collect());

        match making {
            // An input may stand for several folders, each inside the other.
            Some(Making::MakesFolder) => {
                for folder in
                    path::upward(&item.name).take_while(|folder| !path::is_standard(folder))
                {
                    self.makes.push(Effect::new(Item::new(kind, folder), Making::MakesFolder));
                }
            }
            Some(how) => self.makes.push(Effect { unless, ..Effect::new(item, how) }),
            None => {
                self.needs.push(Effect { unless, ..Effect::new(item, value_of(&NEEDINGS, verb)?) })
            }
        }
        Some(())
    }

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
    let original = Effects::of(&crate::shell::read_plain(
        "command -v tmux || sudo apt-get install -y tmux
         git clone git@example.com:acme/shop.git
         cd ~/shop && ./serve --port 8100 >$LOGS/shop 2>&1 &
         until pgrep dockerd; do sleep 1; done",
    ))
    .statements();
    assert!(original.contains(&["locks", "lock", "apt", "tmux"].map(String::from).into()));

    let mut read_back = Effects::default();
    original.iter().for_each(|words| read_back.add_statements(&words.join("\t")));
    assert_eq!(read_back.statements(), original);
}
