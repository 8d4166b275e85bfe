//! What packages, installers and services bring. Lists are words with spaces between them.

use super::arguments::is_listed;
use super::known::Packages;
use super::{Item, Kind, path};

/// What Coder's `personalize` module runs, and a user's dotfiles may include.
pub const PERSONAL_SCRIPT: &str = "~/personalize";
/// Where `coder dotfiles` keeps its clone.
pub const DOTFILES: &str = "~/.config/coderv2/dotfiles";
/// Stands for SSH settings or host keys whose hosts we cannot tell.
pub const ANY_HOST: &str = "*";

/// The programs of packages that are not named after them.
const PACKAGES: &[(&str, &str)] = &[
    ("@angular/cli", "ng"),
    ("@anthropic-ai/claude-code", "claude"),
    ("@devcontainers/cli", "devcontainer"),
    ("@github/copilot", "copilot"),
    ("@google/gemini-cli", "gemini"),
    ("@sourcegraph/amp", "amp"),
    ("aider-chat", "aider"),
    ("ansible ansible-core", "ansible ansible-playbook ansible-galaxy"),
    ("awscli aws-cli", "aws"),
    ("azure-cli", "az"),
    ("build-essential build-base base-devel", "make gcc g++"),
    ("default-jdk default-jre java openjdk openjdk-11-jdk openjdk-17-jdk openjdk-21-jdk", "java"),
    ("docker-ce docker.io", "docker dockerd"),
    ("docker-ce-cli docker-cli", "docker"),
    ("github-cli", "gh"),
    ("gnupg gnupg2", "gpg"),
    ("golang golang-go", "go"),
    ("google-cloud-cli google-cloud-sdk", "gcloud gsutil"),
    ("jupyterlab", "jupyter jupyter-lab"),
    ("jupyter notebook", "jupyter jupyter-notebook"),
    ("maven", "mvn"),
    ("mysql-client mariadb-client", "mysql mysqladmin"),
    ("mysql-server mariadb-server", "mysql mysqladmin mysqld"),
    ("neovim", "nvim"),
    ("netcat netcat-openbsd netcat-traditional", "nc"),
    ("node nodejs", "node npm npx corepack"),
    ("npm", "node npm npx"),
    ("opencode-ai", "opencode"),
    ("openssh-client openssh-clients", "ssh ssh-keygen ssh-keyscan scp"),
    ("openssh-server", "sshd"),
    ("postgresql", "postgres psql pg_dump pg_isready createdb"),
    ("postgresql-client", "psql pg_dump pg_isready createdb"),
    ("python", "python python3 pip pip3"),
    ("python3-pip py3-pip", "python3 pip pip3"),
    ("redis redis-server", "redis-server redis-cli"),
    ("redis-tools", "redis-cli"),
    ("ripgrep", "rg"),
    ("ruby ruby-full", "ruby gem"),
    ("rust", "cargo rustc"),
    ("typescript", "tsc"),
    ("uv", "uv uvx"),
    ("xfce4", "startxfce4 xfce4-session"),
    ("xvfb", "Xvfb xvfb-run"),
];

/// Python's client libraries, which are named after a program and do not bring it.
const PYTHON_LIBRARIES: &str = "consul docker ffmpeg git jq ollama openssl redis tmux vault";

/// The programs that a package brings. `operand` is as its manager is given it, perhaps with a
/// version.
pub fn programs_of(manager: Packages, operand: &str) -> Vec<&str> {
    let Some(package) = package_name(manager, operand) else { return Vec::new() };
    if manager == Packages::Python && is_listed(PYTHON_LIBRARIES, package) {
        return Vec::new();
    }

    match PACKAGES.iter().find(|(names, _)| is_listed(names, package)) {
        Some((_, programs)) => programs.split(' ').collect(),
        None => vec![path::name(package)],
    }
}

/// `None` for a URL, or a file that is not named after its package.
fn package_name(manager: Packages, operand: &str) -> Option<&str> {
    if let Some(file) = path::name(operand).strip_suffix(".deb") {
        return file.split('_').next();
    }
    if manager == Packages::Files
        || operand.starts_with(['.', '/', '~', '$'])
        || operand.contains("://")
    {
        return None;
    }
    let operand = operand.trim_start_matches("nixpkgs#").trim_start_matches("nixpkgs.");

    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_.+/".contains(c);
    let scope = usize::from(operand.starts_with('@'));
    let end = operand[scope..].find(|c| !is_in_name(c)).map_or(operand.len(), |at| at + scope);
    let (name, rest) = operand.split_at(end);

    // Anything but a version after the name leaves the name itself unknown.
    if name.len() == scope
        || !(rest.is_empty() || rest.starts_with(['=', '<', '>', '~', '@', '[', ':']))
    {
        return None;
    }

    // The last part of a Go module's path may be its major version.
    let is_major = |part: &str| part.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    match name.rsplit_once('/') {
        Some((module, last)) if manager == Packages::Go && is_major(last) => Some(module),
        _ => Some(name),
    }
}

/// A script that people download and run.
pub struct Installer {
    /// Its address contains one of these.
    addresses: &'static str,
    pub programs: &'static str,
    pub paths: &'static str,
    /// The locks that it takes on Debian and Ubuntu.
    pub locks: &'static str,
    /// The programs without which it gives up.
    pub needs: &'static str,
}

const fn installer(
    addresses: &'static str,
    programs: &'static str,
    paths: &'static str,
) -> Installer {
    Installer { addresses, programs, paths, locks: "", needs: "" }
}

const fn by_apt(addresses: &'static str, programs: &'static str) -> Installer {
    Installer { locks: "apt apt-lists", ..installer(addresses, programs, "") }
}

impl Installer {
    const fn needing(self, needs: &'static str) -> Self {
        Self { needs, ..self }
    }
}

/// An installer needs no row if it only brings the program that [`named_after`] gives.
const INSTALLERS: &[Installer] = &[
    by_apt("aka.ms/InstallAzureCLIDeb", "az"),
    by_apt(
        "apt.llvm.org/llvm.sh deb.nodesource.com/setup /deb/setup_ /script.deb.sh /setup.deb.sh",
        "",
    ),
    by_apt("get.docker.com", "docker dockerd"),
    by_apt("tailscale.com/install.sh", "tailscale tailscaled"),
    Installer { locks: "apt", ..installer("code-server.dev/install.sh", "code-server", "") },
    installer("get.k3s.io", "k3s kubectl", "/etc/rancher/k3s"),
    installer("ampcode.com/install.sh", "amp", "~/.amp"),
    installer("astral.sh/uv/", "uv uvx", "~/.local/bin/uv ~/.local/bin/uvx ~/.local/bin/env"),
    installer("awscli.amazonaws.com/awscli-exe", "aws", "/usr/local/aws-cli"),
    installer("block/goose/releases", "goose", "~/.local/bin/goose"),
    installer("bun.sh/install bun.com/install", "bun bunx", "~/.bun").needing("unzip"),
    installer("claude.ai/install.sh", "claude", "~/.local/bin/claude"),
    installer("cursor.com/install", "cursor-agent", "~/.local/bin/cursor-agent"),
    installer("deno.land/install.sh deno.land/x/install", "deno", "~/.deno"),
    installer("dot.net/v1/dotnet-install.sh", "dotnet", "~/.dotnet"),
    installer("filebrowser/get/", "filebrowser", "/usr/local/bin/filebrowser"),
    installer("fly.io/install.sh", "fly flyctl", "~/.fly"),
    installer("fnm.vercel.app/install", "fnm", "~/.local/share/fnm"),
    installer("foundry.paradigm.xyz", "foundryup forge cast anvil chisel", "~/.foundry"),
    installer("get.jetify.com/devbox get.jetpack.io/devbox", "devbox", ""),
    installer("get.opentofu.org", "tofu", ""),
    installer("get.pnpm.io", "pnpm", "~/.local/share/pnpm"),
    installer("get.pulumi.com", "pulumi", "~/.pulumi"),
    installer("get.rvm.io", "rvm", "~/.rvm"),
    installer("get.sdkman.io", "sdk", "~/.sdkman").needing("unzip zip"),
    installer("get.volta.sh", "volta", "~/.volta"),
    installer("getcomposer.org/installer", "composer", ""),
    installer("Homebrew/install/", "brew", "/home/linuxbrew/.linuxbrew"),
    installer("install-cli.jfrog.io", "jf", ""),
    installer("install.python-poetry.org", "poetry", "~/.local/bin/poetry"),
    installer("micro.mamba.pm", "micromamba", ""),
    installer("/Miniconda3- /Miniforge3- /Anaconda3-", "conda", "~/miniconda3 ~/miniforge3"),
    installer("mise.run mise.jdx.dev/install.sh", "mise", "~/.local/bin/mise"),
    installer("nixos.org/nix/install install.determinate.systems/nix", "nix nix-env", "/nix"),
    installer("nvm-sh/nvm/ creationix/nvm/", "nvm", "~/.nvm"),
    installer("zsh/master/tools/install.sh install.ohmyz.sh", "", "~/.oh-my-zsh")
        .needing("git zsh"),
    installer("opencode.ai/install", "opencode", "~/.opencode/bin"),
    installer("pixi.sh/install.sh", "pixi", "~/.pixi"),
    installer("pyenv.run pyenv/pyenv-installer", "pyenv", "~/.pyenv").needing("git"),
    installer("pypa.io/get-pip.py", "pip pip3", ""),
    installer("/scripts/get-helm", "helm", ""),
    installer("sdk.cloud.google.com", "gcloud gsutil", "~/google-cloud-sdk"),
    installer("sh.rustup.rs", "cargo rustc rustup", "~/.cargo/bin ~/.cargo/env ~/.rustup"),
];

pub fn installer_at(url: &str) -> Option<&'static Installer> {
    INSTALLERS.iter().find(|row| row.addresses.split(' ').any(|address| url.contains(address)))
}

/// The program of an installer that has no row: its repository on GitHub, or else its domain.
pub fn named_after(url: &str) -> Option<&str> {
    let mut parts = url.split_once("://").map_or(url, |(_, rest)| rest).split('/');
    match parts.next()?.rsplit('.').nth(1)? {
        "github" | "githubusercontent" => parts.nth(1),
        domain => Some(domain),
    }
}

/// A server that scripts start in several ways, and that has clients of its own.
pub struct Service {
    /// Its process, and then the other names by which it is started.
    names: &'static str,
    pub clients: &'static str,
    /// The port that it listens on unless it is told another, or its socket.
    pub address: &'static str,
}

const fn service(names: &'static str, clients: &'static str, address: &'static str) -> Service {
    Service { names, clients, address }
}

const SERVICES: &[Service] = &[
    service(
        "dockerd docker dockerd-entrypoint.sh",
        "devcontainer docker docker-compose",
        "/var/run/docker.sock",
    ),
    service("adb emulator", "adb", ""),
    service("mongod mongodb", "mongo mongosh", "27017"),
    service("mysqld mysql mariadb mariadbd mysqld_safe", "mysql mysqladmin mariadb", "3306"),
    service("ollama", "ollama", "11434"),
    service(
        "postgres postgresql pg_ctl pg_ctlcluster",
        "psql pg_isready createdb createuser pg_restore",
        "5432",
    ),
    service("redis-server redis", "redis-cli", "6379"),
    service("tailscaled", "tailscale", ""),
];

impl Service {
    pub fn named(name: &str) -> Option<&'static Self> {
        SERVICES.iter().find(|service| is_listed(service.names, name))
    }

    pub fn of_client(program: &str) -> Option<&'static Self> {
        SERVICES.iter().find(|service| is_listed(service.clients, program))
    }

    pub fn process(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }
}

/// The words that send a service's clients elsewhere: its process, port or file, and those.
const OTHER_SERVERS: &[(&str, &str)] = &[
    ("dockerd /var/run/docker.sock", "DOCKER_HOST"),
    ("mysqld 3306", "MYSQL_HOST"),
    ("postgres 5432", "PGHOST"),
    ("~/.kube/config", "KUBECONFIG --kubeconfig krew kustomize plugin"),
];

/// The names of the variables and options with which a script can do without an item.
pub fn settings_that_replace(item: &Item) -> impl Iterator<Item = &'static str> {
    let row = OTHER_SERVERS.iter().find(|(names, _)| is_listed(names, &item.name));
    let settings = match item.kind {
        Kind::Host => "StrictHostKeyChecking insteadOf",
        Kind::Program => "",
        _ => row.map_or("", |(_, settings)| settings),
    };
    settings.split_whitespace()
}

/// What sets a workspace up for other scripts: the programs, and the arguments of which they must
/// have one if there are any.
pub const SETUPS: &[(&str, &str)] = &[
    ("chown mount ssh-add ssh-keygen update-ca-certificates", ""),
    ("gh glab tailscale vault", "login setup-git up"),
    ("git", "credential.helper *.insteadOf http.proxy http.sslVerify"),
];

/// The programs that a command runs in turn: its names, an argument that it must have, and those.
pub const HELPERS: &[(&str, &str, &str)] = &[
    ("coder", "dotfiles", "git"),
    ("gh glab", "clone", "git"),
    ("kasmvncserver vncserver", "xfce", "startxfce4"),
];

/// The files that a program reads when it starts and not again: its names, the arguments of which
/// it must have one if there are any, and the files.
pub const SETTINGS: &[(&str, &str, &str)] = &[
    ("code-server", "--auth --port --bind-addr", "~/.config/code-server/config.yaml"),
    ("dockerd", "", "/etc/docker/daemon.json"),
    (
        "jupyter jupyter-lab jupyter-notebook",
        "--no-browser --ip --port",
        "~/.jupyter/jupyter_server_config.py ~/.jupyter/jupyter_lab_config.py \
         ~/.jupyter/jupyter_notebook_config.py",
    ),
    (
        "kasmvncserver vncserver tigervncserver",
        "",
        "~/.vnc/kasmvnc.yaml ~/.vnc/xstartup /etc/kasmvnc/kasmvnc.yaml",
    ),
    ("kubectl helm", "apply create get install list upgrade", "~/.kube/config"),
    ("bundle", "install", "Gemfile"),
    ("cargo", "build fetch run", "Cargo.toml"),
    ("composer", "install", "composer.json"),
    ("docker docker-compose", "up", "compose.yaml docker-compose.yml"),
    ("go", "build mod run", "go.mod"),
    ("mvn", "", "~/.m2/settings.xml pom.xml"),
    ("npm pnpm yarn bun", "run start dev", "package.json"),
    ("uv", "sync", "pyproject.toml"),
    ("npm pnpm yarn", "install i ci add", "~/.npmrc"),
    ("pip", "install", "~/.config/pip/pip.conf ~/.pip/pip.conf /etc/pip.conf"),
    ("tmux", "new new-session start-server", "~/.tmux.conf"),
];
