//! The commands that do little but run their arguments.

use super::Word;
use super::flags::{Flags, is_listed};

/// Lists of flags are words with spaces between them.
struct Wrapper {
    name: &'static str,
    value_flags: &'static str,
    /// How many other words come before the command.
    operands: usize,
    /// With one of these it runs no command, and is one itself.
    unless: &'static str,
    /// With one of these it does not wait for the command.
    detaching_flags: &'static str,
    /// With one of these the command starts in another folder.
    moving_flags: &'static str,
}

const fn wrapper(name: &'static str, value_flags: &'static str) -> Wrapper {
    Wrapper { name, value_flags, operands: 0, unless: "", detaching_flags: "", moving_flags: "" }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper("doas", "-u"),
    Wrapper {
        unless: "-l -v -k -K -e --list --validate",
        detaching_flags: "-b --background",
        moving_flags: "-i --login -D --chdir",
        ..wrapper("sudo", "-u -g -p -C -D -h -R -T -U --user --group --chdir --prompt")
    },
    Wrapper { unless: "-S", moving_flags: "-C --chdir", ..wrapper("env", "-u -C --unset --chdir") },
    Wrapper { operands: 1, ..wrapper("timeout", "-k -s --kill-after --signal") },
    Wrapper { operands: 1, ..wrapper("gosu", "") },
    Wrapper { operands: 1, ..wrapper("su-exec", "") },
    Wrapper { unless: "-v -V", ..wrapper("command", "") },
    Wrapper { detaching_flags: "-f --fork", ..wrapper("setsid", "") },
    wrapper("nice", "-n --adjustment"),
    wrapper("ionice", "-n -c"),
    wrapper("exec", "-a"),
    wrapper("stdbuf", "-i -o -e"),
    wrapper("builtin", ""),
    wrapper("nohup", ""),
    wrapper("time", ""),
];

/// These are the shell's own, so what follows them may be a builtin.
const BUILTINS: &str = "command builtin";
const CHANGING_USER: &str = "sudo doas gosu su-exec";
/// `timeout` ends its command, and `setsid` leaves it if it has to fork.
const MAY_END: &str = "timeout setsid";

/// What the wrappers of a command come to.
#[derive(Clone, Copy, Default)]
pub struct Wrapping {
    /// How many of the command's first words are theirs.
    pub words: usize,
    /// The command is a program, even if the shell has a builtin of its name.
    pub is_external: bool,
    pub is_exec: bool,
    pub detaches: bool,
    pub may_end: bool,
    /// The command gets none of the shell's descriptors.
    pub has_own_terminal: bool,
    /// The command may get other variables than those that are exported.
    pub changes_environment: bool,
    pub changes_folder: bool,
    /// The command has root's home folder.
    pub is_root: bool,
}

pub fn wrapping(words: &[Word]) -> Wrapping {
    let mut all = Wrapping::default();
    let mut texts = Vec::new();

    while let Some(first) = words.get(all.words) {
        let Some(wrapper) = WRAPPERS.iter().find(|row| first.is_program(row.name)) else { break };
        let program = wrapper.name;
        if texts.is_empty() {
            texts = words.iter().take(MOST_WORDS).map(Word::short_text).collect();
        }

        let Some(arguments) = texts.get(all.words + 1..) else { break };
        let flags = Flags::leading(arguments, wrapper.value_flags);
        if flags.has(wrapper.unless) {
            break;
        }

        let is_user = is_listed(CHANGING_USER, program);
        let takes_settings = is_user || program == "env";
        let operands = flags.operands.iter().skip(wrapper.operands);
        let mut command = operands.skip_while(|(_, word)| takes_settings && word.contains('='));
        all.words += 1 + command.next().map_or(arguments.len(), |(index, _)| *index);

        all.is_external |= !is_listed(BUILTINS, program);
        all.is_exec |= program == "exec";
        all.detaches |= flags.has(wrapper.detaching_flags);
        all.may_end |= is_listed(MAY_END, program);
        all.changes_environment |= takes_settings;
        all.changes_folder |= flags.has(wrapper.moving_flags);
        if is_user {
            let user = flags.value("-u --user").or(flags
                .operands
                .first()
                .filter(|_| wrapper.operands > 0)
                .map(|(_, user)| *user));
            all.is_root = user.is_none_or(|user| user == "root") && !flags.has("-E --preserve-env");
        }
    }
    all
}

/// Wrappers are looked for among this many words.
const MOST_WORDS: usize = 64;
