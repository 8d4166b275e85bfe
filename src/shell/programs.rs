//! What the reader itself must know of particular programs. Lists are words with spaces between.

use super::Dialect;

pub const SHELLS: &[(&str, Dialect)] = &[
    ("bash", Dialect::Bash),
    ("sh dash", Dialect::Dash),
    ("ash busybox ksh mksh zsh", Dialect::Other),
];
/// Other programs that give the value of their `-c` to a shell.
pub const SHELL_STARTERS: &str = "su runuser flock sg";
/// These run a command on a terminal of its own, and return at once if they are given `-d`.
pub const MULTIPLEXERS: &str = "tmux screen";

/// These fail too seldom to count as a branch.
pub const SUCCEEDING: &str = "echo printf sleep umask wait disown shopt unset alias";
/// These too, unless the author has written what happens if they do fail.
pub const USUALLY_SUCCEEDING: &str = "cd pushd popd mkdir chmod export";
/// To fail is an answer of these, and so a test of the workspace's state.
pub const QUESTIONS: &str = "[ [[ test command which type hash grep egrep pgrep pidof mountpoint \
    false read let id ls stat kill ps dpkg-query getent diff cmp";
/// With one of these, any other program only answers a question too.
pub const ASKING_ARGUMENTS: [&str; 5] =
    ["--version", "status", "is-active", "inspect", "rev-parse"];

/// These print nothing, and run none of their arguments.
pub const SILENT: &str = "[ [[ test true false sleep mkdir chmod chown touch mv cp rm ln";
/// These change no file that they are given.
pub const READING: &str = "[ [[ test echo printf cat ls stat head tail wc grep chmod chown chgrp \
    mkdir cd dirname basename realpath readlink command which type sha256sum sync base64 tr";
/// Where scripts put programs of their own, to run them by name.
pub const PATH_FOLDERS: &str = "${CODER_SCRIPT_BIN_DIR} /usr/local/bin /usr/bin ~/.local/bin ~/bin";
/// These write files that none of their words names.
pub const UNPACKING: &str = "tar unzip rsync patch";
/// These read standard input even where a loop means it for `read`.
pub const CONSUMING: &str = "ssh ffmpeg cat head xargs grep sed awk sort wc";
/// The last stages of a pipeline that read for as long as there is input.
pub const LOGGERS: &str = "tee cat logger ts";

/// These print settings of their own for `eval`.
pub const SETTING_PRINTERS: &str = "ssh-agent brew pyenv rbenv nodenv mise fnm direnv conda \
    micromamba starship zoxide dbus-launch opam dircolors";
/// Sourced files whose names end so only put a tool on the `PATH`.
pub const TOOL_PROFILES: &str = "/activate /nvm.sh /bash_completion /.cargo/env /bin/env \
    /sdkman-init.sh /asdf.sh /conda.sh /nix.sh /nix-daemon.sh";
/// These may set any variable, but end no shell.
pub const SETTING_FILES: &str = ".env .envrc /environment /os-release /lsb-release";
/// So may a shell's own files, which we take to leave alone what the script was given or exports.
pub const SHELL_PROFILES: &str = "shrc profile";

/// Options of `shopt` that change the meaning of what follows, and that we do not model.
pub const UNMODELLED_OPTIONS: &str = "nocasematch lastpipe expand_aliases";

/// The shell changes these by itself:
/// <https://www.gnu.org/software/bash/manual/html_node/Bash-Variables.html>.
pub const CHANGING_VARIABLES: &str = "_ SECONDS RANDOM SRANDOM LINENO BASHPID EPOCHSECONDS \
    EPOCHREALTIME BASH_REMATCH PIPESTATUS OPTARG OPTIND OLDPWD FUNCNAME BASH_SOURCE BASH_COMMAND";

pub fn dialect_of(program: &str) -> Option<Dialect> {
    let (_, dialect) = SHELLS.iter().find(|(names, _)| super::flags::is_listed(names, program))?;
    Some(*dialect)
}
