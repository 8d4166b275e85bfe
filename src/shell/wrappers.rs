//! The commands that do little but run their arguments.

use super::Word;

struct Wrapper {
    name: &'static str,
    /// Its flags whose value is the next word.
    value_flags: &'static [&'static str],
    /// How many other words come before the command.
    operands: usize,
}

const fn wrapper(name: &'static str, value_flags: &'static [&'static str]) -> Wrapper {
    Wrapper { name, value_flags, operands: 0 }
}

const WRAPPERS: [Wrapper; 12] = [
    wrapper("sudo", &["-u", "-g", "-p", "-C", "-D", "-h", "--user", "--group"]),
    wrapper("doas", &["-u"]),
    wrapper("env", &["-u", "-C", "--unset", "--chdir"]),
    Wrapper { operands: 1, ..wrapper("timeout", &["-k", "-s", "--kill-after", "--signal"]) },
    wrapper("nice", &["-n"]),
    wrapper("exec", &["-a"]),
    wrapper("command", &[]),
    wrapper("builtin", &[]),
    wrapper("nohup", &[]),
    wrapper("setsid", &[]),
    wrapper("stdbuf", &["-i", "-o", "-e"]),
    wrapper("time", &[]),
];

/// How many of a command's first words belong to wrappers.
pub fn wrapper_words(words: &[Word]) -> usize {
    let mut count = 0;
    while let Some(first) = words.get(count) {
        let program = first.program();
        let Some(wrapper) = WRAPPERS.iter().find(|wrapper| wrapper.name == program) else { break };

        let mut end = count + 1;
        while let Some(word) = words.get(end).map(Word::text)
            && (word.starts_with('-') || word.contains('='))
        {
            // `command -v` only looks for a program.
            if program == "command" && word.eq_ignore_ascii_case("-v") {
                return count;
            }
            end += 1 + usize::from(wrapper.value_flags.contains(&word.as_str()));
        }
        count = words.len().min(end + wrapper.operands);
    }
    count
}
