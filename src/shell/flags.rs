//! The one parser of a command's flags, after `getopt_long`:
//! <https://www.gnu.org/software/libc/manual/html_node/Argument-Syntax.html>.
//!
//! A table tells it which flags take a value. Lists of flags are words with spaces between them.

/// A command's arguments, as flags and operands.
#[derive(Default)]
pub struct Flags<'w> {
    pub all: Vec<Flag<'w>>,
    /// Each with its index among the arguments.
    pub operands: Vec<(usize, &'w str)>,
}

pub struct Flag<'w> {
    /// `-i` and `-u` for `-iu`, and `--user` for `--user=coder`.
    pub name: String,
    /// The index of its word among the arguments.
    pub index: usize,
    pub value: Option<&'w str>,
    /// The index of its last word, which is the next one if the value stands there.
    pub last_index: usize,
}

/// Whether a word is in a list.
pub fn is_listed(list: &str, word: &str) -> bool {
    // Each command is looked for in a dozen lists. `contains` is quick, and nearly all end there.
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

impl<'w> Flags<'w> {
    /// For a program that takes flags anywhere before `--`.
    pub fn parse(words: &'w [String], takes_value: impl Fn(&str) -> bool) -> Self {
        Self::read(words, takes_value, false)
    }

    /// For a builtin or a wrapper, whose flags end at the first operand.
    pub fn leading(words: &'w [String], value_flags: &str) -> Self {
        Self::read(words, |flag| is_listed(value_flags, flag), true)
    }

    fn read(words: &'w [String], takes_value: impl Fn(&str) -> bool, is_leading: bool) -> Self {
        // Only a shell and its `set` have flags that start with a plus, and both have `+o NAME`.
        let signs: &[char] = if takes_value("+o") { &['-', '+'] } else { &['-'] };

        let mut flags = Self::default();
        let mut rest = words.iter().map(String::as_str).enumerate();
        while let Some((index, word)) = rest.next() {
            if word == "--" {
                break;
            }
            if word.len() < 2 || !word.starts_with(signs) {
                flags.operands.push((index, word));
                if is_leading {
                    break;
                }
                continue;
            }

            let mut add = |name: String, attached: Option<&'w str>| {
                let is_next = attached.is_none() && takes_value(&name);
                let (last_index, value) = match if is_next { rest.next() } else { None } {
                    Some((next, value)) => (next, Some(value)),
                    None => (index, attached),
                };
                flags.all.push(Flag { name, index, value, last_index });
            };

            // Go's programs have long flags with one dash, such as `-tags`.
            let (name, attached) = word.split_once('=').unzip();
            let name = name.unwrap_or(word);
            if word.starts_with("--") || (name.len() > 2 && takes_value(name)) {
                add(name.into(), attached);
                continue;
            }

            for (at, letter) in word.char_indices().skip(1) {
                let name = format!("{}{letter}", &word[..1]);
                let attached = &word[at + letter.len_utf8()..];
                if takes_value(&name) && !attached.is_empty() {
                    add(name, Some(attached));
                    break;
                }
                add(name, None);
            }
        }

        flags.operands.extend(rest);
        flags
    }

    pub fn named(&self, names: &str) -> impl DoubleEndedIterator<Item = &Flag<'w>> {
        self.all.iter().filter(|flag| is_listed(names, &flag.name))
    }

    pub fn has(&self, names: &str) -> bool {
        self.named(names).next().is_some()
    }

    /// Of several values, programs take the last.
    pub fn value(&self, names: &str) -> Option<&'w str> {
        self.named(names).rev().find_map(|flag| flag.value)
    }

    /// The index of the first operand.
    pub fn first_operand(&self) -> Option<usize> {
        self.operands.first().map(|(index, _)| *index)
    }
}

#[test]
fn flags_may_be_grouped_and_have_their_values_in_three_ways() {
    let words: Vec<String> =
        "-iu coder -gstaff --dir=/a -tags x run -v -- -w".split(' ').map(Into::into).collect();

    let anywhere = Flags::parse(&words, |flag| is_listed("-u -g -tags", flag));
    let values = ["-u", "-g", "--dir", "-tags"].map(|name| anywhere.value(name));
    assert_eq!(values, [Some("coder"), Some("staff"), Some("/a"), Some("x")]);
    assert!(anywhere.has("-i") && anywhere.has("-v") && !anywhere.has("-w"));
    assert_eq!(anywhere.operands, [(6, "run"), (9, "-w")]);

    let leading = Flags::leading(&words, "-u -g -tags");
    assert_eq!(leading.first_operand(), Some(6));
    assert!(!leading.has("-v"));
}
