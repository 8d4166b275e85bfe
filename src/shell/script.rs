//! A script that has been read, as plain data. Places are offsets in its [`super::Source`].

use std::ops::Range;

use super::Word;

#[derive(Debug, Default)]
pub struct Script {
    /// In the order in which they run, so those of an `EXIT` trap come last. Builtins are among
    /// them; assignments and calls of functions are not.
    pub commands: Vec<Command>,
    pub scopes: Vec<Scope>,
    pub unread: Vec<Unread>,
    /// The text of each `EXIT` trap that was set and surely does not run.
    pub lost_traps: Vec<(Word, LostTrap)>,
    /// The shell that its first line asks for.
    pub dialect: Dialect,
    /// What that shell surely refuses, if the script gets that far.
    pub syntax_error: Option<SyntaxError>,
    /// Where the shell takes the first dollar of `$$NAME` or `$$(` for its process id.
    pub doubled_dollars: Vec<usize>,
    /// Why it never ends, unless it fails.
    pub endless: Option<Endless>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Also a script that names no shell.
    #[default]
    Bash,
    /// `sh`, which is dash on Debian and Ubuntu.
    Dash,
    /// Another shell of the family, such as zsh. It is read as bash, and nothing proves it wrong.
    Other,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub at: Range<usize>,
    pub message: String,
    pub dialect: Dialect,
}

#[derive(Clone, Debug)]
pub struct Endless {
    pub cause: Cause,
    pub at: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Server,
    /// A command such as `sleep infinity` or `tail -f`.
    Idles,
    Loop,
    /// `wait`, for a job that is one of the others.
    WaitsForJob,
}

/// Why no run gets to a command.
#[derive(Clone, Debug)]
pub struct Blocker {
    pub cause: Blocked,
    pub at: Range<usize>,
}

/// Where several apply, the last of these explains most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blocked {
    /// A test of known values leads past it.
    Test,
    /// An `exit`, `return` or the like comes first.
    Jump,
    /// It is in a trap for a signal that ends the workspace.
    Signal,
    /// A server or an endless loop comes first.
    Stay,
}

#[derive(Debug)]
pub struct Command {
    /// The program and its arguments. Redirections that stand alone, or follow `exec`, a group or
    /// a loop, make a command without words.
    pub words: Vec<Word>,
    /// What stands before the program and runs it, such as `sudo -E timeout 5`.
    pub wrappers: Vec<Word>,
    /// The files that it opens itself.
    pub redirections: Vec<Redirection>,
    /// Where `cd` has led. It is relative if the script has not left its first folder for good.
    pub directory: Option<Word>,
    pub certainty: Certainty,
    /// Present if no run gets here. Its certainty is then `Possible`.
    pub blocked_by: Option<Blocker>,
    /// A test of the workspace's state, such as `[ -d repo ]`, by which a run can miss it.
    pub bypass: Option<Range<usize>>,
    /// The script does not wait for it.
    pub is_background: bool,
    /// `timeout` may end it, or a command that it is piped into.
    pub may_be_ended: bool,
    /// While it runs, the script's standard output or error is open in it, or in a shell of its
    /// job that waits for it.
    pub holds_output: bool,
    /// `set -e` is in force and nothing tests its status, so its failure ends its shell.
    pub stops_on_failure: bool,
    /// `set -e` applies to the statements around it, whether or not its own status is tested.
    pub is_strict: bool,
    /// All that it does is run text whose commands follow it here.
    pub is_followed: bool,
    /// It runs text in its own shell that we do not have, such as a sourced file.
    pub is_unseen: bool,
    /// A variable or a substitution among its words came to nothing.
    pub has_empty_expansion: bool,
    /// From its first word or assignment to its last word or redirection.
    pub at: Range<usize>,
    /// The innermost scope, by its index.
    pub scope: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It runs in every run that does not fail.
    Sure,
    /// It depends on something that only the running script knows.
    Conditional,
    /// We do not see it run: it is blocked, in text that is only stored, in a later round of a
    /// loop, or where something has failed that we take to succeed. It proves nothing.
    Possible,
}

#[derive(Clone, Debug)]
pub struct Redirection {
    pub kind: Access,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Append,
}

/// A construct, and the commands that run inside it.
#[derive(Debug)]
pub struct Scope {
    pub construct: Construct,
    /// By their indexes in [`Script::commands`].
    pub commands: Range<usize>,
    pub parent: Option<usize>,
}

#[derive(Debug)]
pub enum Construct {
    /// What follows does not wait for it.
    Background,
    /// A stage of a pipeline.
    Stage {
        is_last: bool,
    },
    /// `$(...)` or `<(...)`.
    Substitution,
    Subshell,
    /// Text that the command with this index runs: `bash -c`, `eval`, or a file that was written.
    Shell {
        by: usize,
    },
    Function,
    Trap {
        is_exit: bool,
    },
    /// Text that is only stored, or given to a program that we do not know.
    Stored(Word),
    /// Its status is tested, by `if`, `while`, `&&`, `||` or `!`, or its output by `case`.
    Condition,
    /// It runs only if these tests came out so, and perhaps others too.
    Branch(Vec<Guard>),
    Loop(Loop),
    /// What a `while` or `until` tests. Its parent is the loop.
    LoopCondition,
}

#[derive(Clone, Copy, Debug)]
pub struct Guard {
    /// By its index in [`Script::commands`].
    pub command: usize,
    pub succeeded: bool,
}

#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    /// Its condition always lets it go on.
    pub is_endless: bool,
    /// It has a `break`, `return` or `exit` that leads out of it.
    pub can_be_left: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    While,
    Until,
    For,
}

/// Text whose commands are missing from the script.
#[derive(Debug)]
pub struct Unread {
    pub reason: Reason,
    /// It is empty where a limit was met.
    pub text: Word,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Syntax,
    OtherLanguage,
    Limit,
}

#[derive(Clone, Copy, Debug)]
pub enum LostTrap {
    /// A shell has one `EXIT` trap, and a later one took its place.
    Replaced,
    /// `exec` put another program in the shell's place.
    Exec,
}

impl Script {
    /// The scopes around a command, innermost first.
    pub fn enclosing(&self, command: &Command) -> impl Iterator<Item = &Scope> {
        let innermost = command.scope.map(|index| &self.scopes[index]);
        std::iter::successors(innermost, |scope| scope.parent.map(|index| &self.scopes[index]))
    }

    pub fn is_within(&self, command: &Command, test: impl Fn(&Construct) -> bool) -> bool {
        self.enclosing(command).any(|scope| test(&scope.construct))
    }

    /// The index after the last command of the shell that runs `command`.
    pub fn end_of_shell(&self, command: &Command) -> usize {
        let is_own_process = |scope: &&Scope| {
            use Construct::{Background, Shell, Stage, Stored, Subshell, Substitution};
            matches!(
                scope.construct,
                Background | Stage { .. } | Substitution | Subshell | Shell { .. } | Stored(_)
            )
        };
        let process = self.enclosing(command).find(is_own_process);
        process.map_or(self.commands.len(), |scope| scope.commands.end)
    }

    /// The tests that lead to a command, each with whether it succeeded.
    pub fn guards(&self, command: &Command) -> impl Iterator<Item = (&Command, bool)> {
        let guards = self.enclosing(command).flat_map(|scope| match &scope.construct {
            Construct::Branch(guards) => guards.as_slice(),
            _ => &[],
        });
        guards.map(|guard| (&self.commands[guard.command], guard.succeeded))
    }
}

impl Command {
    /// The name of its program, without the folder. It is empty for a command without words.
    pub fn program(&self) -> String {
        self.words.first().map(Word::program).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether unknown text of the template stands where it may be a redirection, or an `&`.
    pub fn may_hide_syntax(&self) -> bool {
        let is_loose = |pair: &[Word]| {
            pair[1].has_hole() && !pair[1].is_one_field && !pair[0].starts_with("-")
        };
        self.words.windows(2).any(is_loose)
    }

    pub fn is_wrapped_by(&self, program: &str) -> bool {
        self.wrappers.iter().any(|word| word.is_program(program))
    }
}
