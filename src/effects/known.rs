//! What particular commands do with their arguments, and the folders that every machine has.
//!
//! To teach orderlint about another, add a row here and a line in `tests/cli/races`. Lists
//! are words with spaces between them.

/// What a command does with its arguments. A command without a row needs its program, and every
/// argument that looks like a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its paths are only text, or lie on another machine.
    Ignores,
    /// It needs its operand as the current folder.
    Enters,
    /// It tests whether paths exist.
    Tests,
    /// It looks for the programs that it is given.
    LooksUp,
    /// Its operands are paths, after this many that are not.
    Reads(usize),
    /// Its operands are a mode or an owner, and then paths.
    SetsAccess,
    /// Those of its operands that look like paths are.
    NeedsPaths,
    /// Its first operand is a file that it runs.
    Interprets,
    Writes,
    MakesFolders,
    /// It puts its other operands at the last.
    Copies,
    /// The same, but they need not exist.
    Links,
    /// Its operands are a URL and perhaps a folder.
    Clones,
    Downloads(Download),
    Unpacks(Unpack),
    /// Its operands are packages.
    Installs(Packages),
    /// It installs these programs, whatever its operands are.
    Brings(&'static str),
    /// It gives the script its own copy of these programs.
    Provides(&'static str),
    /// Its operand is a folder that becomes a Python environment.
    MakesEnvironment,
    /// It starts the service that is its first operand, or else that its program stands for.
    StartsService,
    /// It asks after the process or the service that is its last operand.
    FindsProcess,
    /// Its operands are a host and a port.
    Probes,
    /// Its operands are hosts, whose keys it prints.
    ScansHosts,
    /// Its operand is the URL of a user's dotfiles.
    InstallsDotfiles,
}

/// The flags that say where a download goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Download {
    pub file: &'static str,
    pub folder: &'static str,
    /// With one of these the file is named after the URL. Without any, it always is.
    pub named_after_url: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unpack {
    /// With one of these it unpacks. Without any, it always does.
    pub only_with: &'static str,
    /// Without any, the archive is the first operand.
    pub archive: &'static str,
    pub folder: &'static str,
}

/// How a package manager spells its packages, and who gets them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packages {
    /// `name`, perhaps followed by a version.
    Plain,
    /// The same, but inside a virtual environment they are the script's own.
    Python,
    /// `@scope/name@version`. They are the script's own without `-g`.
    Node,
    /// An import path.
    Go,
    /// Only `.deb` files. Its other operands are installed already.
    Files,
}

pub struct Command {
    pub programs: &'static str,
    /// The operands that must come first. `a|b` is either.
    pub verbs: &'static str,
    /// The flags that take a value.
    pub value_flags: &'static str,
    /// Those of them whose value is a path that the command needs.
    pub path_flags: &'static str,
    pub role: Role,
}

const fn command(programs: &'static str, verbs: &'static str, role: Role) -> Command {
    Command { programs, verbs, value_flags: "", path_flags: "", role }
}

impl Command {
    const fn values(self, value_flags: &'static str) -> Self {
        Self { value_flags, ..self }
    }

    const fn paths(self, path_flags: &'static str) -> Self {
        Self { path_flags, ..self }
    }
}

const CURL: Download =
    Download { file: "-o --output", folder: "--output-dir", named_after_url: "-O --remote-name" };
const WGET: Download =
    Download { file: "-O --output-document", folder: "-P --directory-prefix", named_after_url: "" };
const TAR: Unpack =
    Unpack { only_with: "-x --extract", archive: "-f --file", folder: "-C --directory" };
const UNZIP: Unpack = Unpack { only_with: "", archive: "", folder: "-d" };

const APT_VALUES: &str = "-o --option -t --target-release -c";
const PIP_VALUES: &str = "-i --index-url --extra-index-url -f --find-links -t --target --prefix \
    --python --trusted-host --pip-args --from --with";

/// The first row that fits a command is its row.
pub const COMMANDS: &[Command] = &[
    command("echo printf logger : true false exit return sleep break continue", "", Role::Ignores),
    command("export declare local readonly set unset alias trap read eval", "", Role::Ignores),
    command("basename dirname realpath rm rmdir kill pkill killall", "", Role::Ignores),
    command("ssh adb kubectl useradd usermod flock fuser lsof", "", Role::Ignores),
    command("docker podman", "exec|run", Role::Ignores).paths("-v --volume --env-file"),
    command("pgrep pidof", "", Role::FindsProcess).values("-u -U"),
    command("systemctl supervisorctl", "is-active|status", Role::FindsProcess),
    command("systemctl supervisorctl", "start|restart|enable", Role::StartsService),
    command("service rc-service pg_ctl pg_ctlcluster", "", Role::StartsService),
    command("nc ncat netcat", "", Role::Probes).values("-w -i -q"),
    command("ssh-keyscan", "", Role::ScansHosts).values("-t -p -T -f"),
    command("coder", "dotfiles", Role::InstallsDotfiles).values("-b --branch --repo-dir"),
    command("npm pnpm yarn pip go", "config|env", Role::Ignores),
    command("claude codex gemini mise", "mcp|settings", Role::Ignores),
    command("cd pushd", "", Role::Enters),
    command("[ [[ test", "", Role::Tests),
    command("command which type hash", "", Role::LooksUp),
    command("cat ls stat head tail wc", "", Role::Reads(0)).values("-n -c"),
    command("chmod chown chgrp", "", Role::SetsAccess),
    command("find", "", Role::NeedsPaths).values("-path -name"),
    command("grep egrep sed awk jq yq", "", Role::Reads(1)).values("-m -A -B -C"),
    command("source . sh bash zsh", "", Role::Interprets).values("-c -o"),
    command("make", "", Role::NeedsPaths).paths("-C --directory -f --file"),
    command("touch tee", "", Role::Writes).values("-d -t -r"),
    command("mkdir", "", Role::MakesFolders).values("-m --mode"),
    command("python uv", "venv", Role::MakesEnvironment).values("-p --python --prompt"),
    command("virtualenv", "", Role::MakesEnvironment).values("-p --python"),
    command("rsync", "", Role::Copies).values("-e --exclude --include --chown"),
    command("aws", "s3 cp|sync", Role::Copies).values("--profile --region --exclude --include"),
    command("gsutil rclone", "cp|copy|sync|rsync", Role::Copies),
    command("cp mv", "", Role::Copies).values("-t --target-directory"),
    command("install", "", Role::Copies).values("-m -o -g -t --mode --target-directory"),
    command("ln", "", Role::Links).values("-t --target-directory"),
    command("git", "clone", Role::Clones).paths("-C").values(
        "-b --branch -c --config -o --origin -j --jobs --depth --filter --reference --template \
         --shallow-since --separate-git-dir",
    ),
    command("git", "init", Role::MakesFolders).values("-b -c").paths("-C"),
    command("git", "config", Role::Ignores).values("-c").paths("-C"),
    command("git", "", Role::NeedsPaths).values("-c").paths("-C --git-dir --work-tree"),
    command("gh glab", "repo clone", Role::Clones),
    command("hg svn", "clone|checkout|co", Role::Clones).values("-b -r --username --password"),
    command("curl", "", Role::Downloads(CURL))
        .paths("-T --upload-file --cacert --unix-socket -K")
        .values(
            "-o --output --output-dir -H --header -X --request -d --data -u --user -m --max-time \
             -w --write-out -A -e -F -x -C --proto --retry --retry-delay --connect-timeout",
        ),
    command("wget", "", Role::Downloads(WGET))
        .values("-O --output-document -P --directory-prefix -o -t -T -U --header"),
    command("tar bsdtar", "", Role::Unpacks(TAR))
        .values("-f --file -C --directory --strip-components --exclude"),
    command("unzip", "", Role::Unpacks(UNZIP)).values("-d -P"),
    command("apt apt-get aptitude", "install", Role::Installs(Packages::Plain)).values(APT_VALUES),
    command("dnf yum microdnf zypper snap brew", "install", Role::Installs(Packages::Plain)),
    command("dpkg gdebi", "", Role::Installs(Packages::Files)),
    command("apk", "add", Role::Installs(Packages::Plain)).values("-t --virtual -X --repository"),
    command("gem conda mamba micromamba volta", "install", Role::Installs(Packages::Plain))
        .values("-v -c --channel -n --name"),
    command("nix", "profile install|add", Role::Installs(Packages::Plain)),
    command("mise asdf sdk", "use|install", Role::Installs(Packages::Plain)),
    command("cargo", "install|binstall", Role::Installs(Packages::Plain))
        .values("--version --git --branch --tag --rev --features -F --root -j")
        .paths("--path"),
    command("pipx", "install", Role::Installs(Packages::Plain)).values(PIP_VALUES),
    command("uv", "tool install", Role::Installs(Packages::Plain)).values(PIP_VALUES),
    command("pip", "install", Role::Installs(Packages::Python))
        .values(PIP_VALUES)
        .paths("-r --requirement -c --constraint -e --editable"),
    command("uv", "pip install", Role::Installs(Packages::Python))
        .values(PIP_VALUES)
        .paths("-r --requirement -c --constraint -e --editable"),
    command("npm pnpm bun", "install|i|add|ci", Role::Installs(Packages::Node))
        .values("--registry")
        .paths("--prefix -C --dir"),
    command("yarn", "global add", Role::Installs(Packages::Plain)).values("--prefix"),
    command("go", "install", Role::Installs(Packages::Go)).values("-tags -ldflags"),
    command("nvm fnm", "install|i", Role::Brings("node npm npx corepack")),
    command("nvm fnm", "", Role::Provides("node npm npx corepack")),
    command("corepack", "enable|prepare", Role::Brings("pnpm yarn")),
    command("pyenv conda", "", Role::Provides("python python3 pip pip3")),
    command("rustup", "", Role::Provides("cargo rustc")),
];

/// Whatever its program is, a command writes the path that follows one of these.
pub const OUTPUT_FLAGS: &str =
    "--out --output --output-dir --log-file --logfile --pid-file --pidfile --cache-dir";

/// These end at once, so what only they follow is as good as the end of its script.
pub const QUICK_PROGRAMS: &str = "cat chmod chown coder date ln ls mkdir tee touch wait";

/// An image has these before any script runs, even if a script installs them again. curl is
/// among them because it usually downloads the agent.
pub const BASE_PROGRAMS: &str = "apk apt apt-get awk base64 basename bash break cat cd chmod chown \
    coder command continue cp curl cut date declare dirname dnf dpkg echo eval exit export false \
    find grep gzip head id kill ln local ls mkdir mktemp mv popd printf pushd read readarray return rm sed \
    set sh shift sleep sort source sudo tail tar tee test time touch tr trap true uname unset wait \
    wc which yum";

/// These exist before any script runs, or many scripts share them, so no one script makes them.
pub const STANDARD_PATHS: &str = "/ /etc /home /mnt /opt /root /run /srv /tmp /usr /usr/bin \
    /usr/lib /usr/local /usr/local/bin /usr/local/lib /usr/local/share /usr/share /var /var/log \
    /var/run /var/tmp /etc/environment /etc/hosts /etc/profile /etc/bash.bashrc . ~ ~/bin \
    ~/.cache ~/.config ~/.local ~/.local/bin ~/.local/share ~/.bash_aliases ~/.bash_profile ~/.bashrc ~/.profile \
    ~/.zprofile ~/.zshenv ~/.zshrc ~/.gitconfig ~/.ssh ~/.ssh/known_hosts /etc/skel /etc/profile.d \
    /etc/os-release /etc/passwd /etc/group /etc/sudoers /etc/resolv.conf /var/lib /bin /usr/sbin \
    /bin/bash /bin/sh ${CODER_SCRIPT_BIN_DIR}";
/// Nothing at or below these is an ordinary file.
pub const DEVICE_FOLDERS: &str = "/dev /proc /sys";
/// Where package managers put programs.
pub const PROGRAM_FOLDERS: &str =
    "/bin /usr/bin /usr/sbin /usr/local/bin ~/bin ~/.local/bin ~/.cargo/bin ~/go/bin";
/// These are on every script's `PATH`.
pub const SYSTEM_FOLDERS: &str = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin";
