//! The programs that a container image has before any script runs.

use super::arguments::is_listed;

/// <https://github.com/coder/images/blob/main/images/base/ubuntu.Dockerfile>
const CODER_BASE: &str = "containerd docker dockerd docker-compose g++ gcc git htop jq make man \
    pip pip3 pipx python3 rsync systemctl unzip vim wget add-apt-repository";
/// Docker's official images of languages are built on this, but for the small ones:
/// <https://github.com/docker-library/buildpack-deps>
const BUILDPACK: &str = "g++ gcc git gpg hg make python3 ssh ssh-keygen ssh-keyscan svn wget";
/// <https://github.com/devcontainers/features/blob/main/src/common-utils/main.sh>
const DEV_CONTAINER: &str = "g++ gcc git gpg htop jq lsof make nano rsync ssh ssh-keygen \
    ssh-keyscan tree unzip wget zip zsh";
/// <https://github.com/devcontainers/images/blob/main/src/universal/.devcontainer/devcontainer.json>
const UNIVERSAL: &str = "bundle composer docker dockerd dotnet gem gh go gradle helm hugo java \
    jupyter jupyter-lab kubectl mvn node npm npx php pip pip3 pipx python python3 ruby yarn";

/// Each row has the names of images, without registry or tag, and lists of their programs.
const IMAGES: &[(&str, &[&str])] = &[
    ("codercom/minimal", &["git jq"]),
    ("codercom/desktop", &["git jq startxfce4 xfce4-session"]),
    ("codercom/base codercom/vnc", &[CODER_BASE]),
    ("codercom/node", &[CODER_BASE, "corepack node npm npx yarn"]),
    ("codercom/golang", &[CODER_BASE, "go"]),
    ("codercom/java", &[CODER_BASE, "gradle java mvn zip"]),
    ("codercom/jupyter", &[CODER_BASE, "jupyter jupyter-lab"]),
    ("codercom/universal", &[DEV_CONTAINER, UNIVERSAL]),
    ("codercom/code-server", &["code-server git htop man nano ssh wget zsh"]),
    ("devcontainers/universal", &[DEV_CONTAINER, UNIVERSAL, "conda"]),
    ("devcontainers/base", &[DEV_CONTAINER]),
    ("devcontainers/go", &[DEV_CONTAINER, "go"]),
    ("devcontainers/java", &[DEV_CONTAINER, "java"]),
    ("devcontainers/python", &[DEV_CONTAINER, "pip pip3 pipx python python3"]),
    ("devcontainers/javascript-node", &[DEV_CONTAINER, "corepack eslint node npm npx yarn"]),
    ("devcontainers/typescript-node", &[DEV_CONTAINER, "corepack eslint node npm npx tsc yarn"]),
    ("alpine archlinux debian fedora ubuntu", &[]),
    ("buildpack-deps", &[BUILDPACK]),
    ("golang", &["go", BUILDPACK]),
    ("node", &["corepack node npm npx yarn", BUILDPACK, "unzip"]),
    ("python", &["pip pip3 python python3", BUILDPACK, "unzip"]),
    ("ruby", &["bundle gem ruby", BUILDPACK, "unzip"]),
    ("rust", &["cargo rustc rustup", BUILDPACK, "unzip"]),
];

/// What is known of an image by its reference, such as `docker.io/codercom/example-base:ubuntu`.
pub fn programs(reference: &str) -> Option<Vec<&'static str>> {
    let reference = reference.split('@').next().unwrap_or_default();
    let (repository, tag) = match reference.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, tag),
        _ => (reference, ""),
    };

    // A mirror keeps the last two parts of a name. Coder's images have had two prefixes.
    let mut parts = repository.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let name = name.trim_start_matches("enterprise-").trim_start_matches("example-");
    let name = match parts.next() {
        Some(owner) if owner != "library" && !owner.contains('.') => format!("{owner}/{name}"),
        _ => name.to_owned(),
    };

    let (_, lists) = IMAGES.iter().find(|(names, _)| is_listed(names, &name))?;
    let is_small = tag.contains("slim") || tag.contains("alpine");
    let lists = lists.iter().take_while(|&&list| !(is_small && list == BUILDPACK));
    Some(lists.flat_map(|list| list.split_whitespace()).collect())
}

/// Whether any image can be taken to have a program. curl usually downloads the agent.
pub fn is_in_all(program: &str) -> bool {
    is_listed("apt apt-get awk bash curl grep gzip sed tar", program)
}

/// Whether registry modules run it without looking, since nearly every workspace has it.
pub fn is_taken_for_granted(program: &str) -> bool {
    is_listed("git jq", program)
}

/// Whether an image that was made for developers probably has it.
pub fn is_in_most(program: &str) -> bool {
    is_listed("gcc git jq make node npm pip pip3 python3 screen sudo tmux unzip wget", program)
}
