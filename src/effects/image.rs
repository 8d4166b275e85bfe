//! The programs that a container image has before any script runs.

use super::arguments::is_listed;

/// <https://github.com/coder/images/blob/main/images/base/ubuntu.Dockerfile>
const CODER_BASE: &str = "containerd docker dockerd docker-compose g++ gcc git htop jq make man \
    pip pip3 pipx python3 rsync systemctl unzip vim wget add-apt-repository";
/// Docker's official images of languages are built on `buildpack-deps`, but for the small ones.
const BUILDPACK: &str = "g++ gcc git gpg make ssh ssh-keygen ssh-keyscan unzip wget";
const DEV_CONTAINER: &str = "g++ gcc git gpg htop jq make rsync ssh ssh-keygen ssh-keyscan unzip \
    wget zip zsh";

/// Each row has the names of images, without registry or tag, and lists of their programs.
const IMAGES: &[(&str, &[&str])] = &[
    ("codercom/minimal", &["git jq"]),
    ("codercom/base codercom/desktop codercom/vnc", &[CODER_BASE]),
    ("codercom/node", &[CODER_BASE, "corepack node npm npx yarn"]),
    ("codercom/golang", &[CODER_BASE, "go"]),
    ("codercom/java", &[CODER_BASE, "java mvn"]),
    ("codercom/jupyter", &[CODER_BASE, "jupyter jupyter-lab"]),
    ("codercom/universal devcontainers/universal", &[DEV_CONTAINER, UNIVERSAL]),
    ("codercom/code-server", &["code-server git htop man ssh wget zsh"]),
    ("devcontainers/base", &[DEV_CONTAINER]),
    ("devcontainers/go", &[DEV_CONTAINER, "go"]),
    ("devcontainers/java", &[DEV_CONTAINER, "java"]),
    ("devcontainers/python", &[DEV_CONTAINER, "pip pip3 pipx python python3"]),
    (
        "devcontainers/javascript-node devcontainers/typescript-node",
        &[DEV_CONTAINER, "node npm npx yarn"],
    ),
    ("alpine archlinux debian fedora ubuntu", &[]),
    ("buildpack-deps", &[BUILDPACK]),
    ("golang", &["go", BUILDPACK]),
    ("node", &["corepack node npm npx yarn", BUILDPACK]),
    ("python", &["pip pip3 python python3", BUILDPACK]),
    ("ruby", &["bundle gem ruby", BUILDPACK]),
    ("rust", &["cargo rustc rustup", BUILDPACK]),
];
const UNIVERSAL: &str = "conda docker dotnet gem go java mvn node npm npx php pip pip3 pipx python \
    python3 ruby yarn";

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
    let lists = lists.iter().filter(|&&list| !(is_small && list == BUILDPACK));
    Some(lists.flat_map(|list| list.split_whitespace()).collect())
}

/// Whether any image can be taken to have a program. curl usually downloads the agent.
pub fn is_in_all(program: &str) -> bool {
    is_listed("apt apt-get awk bash curl grep gzip sed tar", program)
}

/// Whether an image that was made for developers probably has it.
pub fn is_in_most(program: &str) -> bool {
    is_listed("gcc git jq make node npm pip pip3 python3 screen sudo tmux unzip wget", program)
}

/// The last stage of a Dockerfile, with the stages that it is built on:
/// <https://docs.docker.com/reference/dockerfile/>.
#[derive(Clone, Default)]
pub struct Dockerfile {
    /// The image that the first of those stages starts from.
    pub base: String,
    /// Shell text that does what their instructions do.
    pub script: String,
}

impl Dockerfile {
    pub fn read(text: &str) -> Self {
        // A stage has its name, the index of the stage that it is built on, and its own part.
        let mut stages: Vec<(&str, Option<usize>, Self)> = Vec::new();
        let mut arguments = Vec::new();

        let instructions = instructions(text);
        for instruction in &instructions {
            let (keyword, rest) = instruction.split_once([' ', '\t']).unwrap_or_default();
            let rest = without_flags(rest);

            let has_room = stages.len() < crate::limits::IMAGE_STAGES;
            match (keyword.to_ascii_uppercase().as_str(), stages.last_mut()) {
                ("ARG", None) => arguments.extend(rest.split_once('=')),
                ("FROM", _) if has_room => {
                    let mut words = rest.split_whitespace();
                    let image = words.next().unwrap_or_default();
                    let variable = image.trim_matches(['$', '{', '}']);
                    let given = arguments.iter().rfind(|(name, _)| *name == variable);
                    let base = given.map_or(image, |(_, value)| value.trim_matches('"')).to_owned();

                    let parent = stages.iter().rposition(|(name, ..)| *name == base);
                    let name = words.nth(1).unwrap_or_default();
                    stages.push((name, parent, Self { base, script: String::new() }));
                }
                ("RUN", Some((.., stage))) => stage.script += &format!("(\n{rest}\n)\n"),
                ("COPY" | "ADD", Some((.., stage))) => stage.script += &format!("cp {rest}\n"),
                ("ARG" | "ENV", Some((.., stage))) if rest.contains('=') => {
                    stage.script += &format!("export {rest}\n");
                }
                _ => {}
            }
        }

        let mut whole = Self::default();
        let mut next = stages.len().checked_sub(1);
        while let Some((_, parent, stage)) = next.map(|index| &stages[index]) {
            whole = Self { base: stage.base.clone(), script: stage.script.clone() + &whole.script };
            next = *parent;
        }
        whole
    }
}

/// Each with its continued lines joined and its comments dropped.
fn instructions(text: &str) -> Vec<String> {
    let mut instructions = Vec::new();
    let mut current = String::new();

    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    while let Some(line) = lines.next() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some(start) = line.strip_suffix('\\') {
            current.extend([start, " "]);
            continue;
        }
        current += line;

        // Only a here-document that stands for a whole `RUN` is a script.
        if let Some((before, after)) = current.clone().split_once("<<")
            && let Some(word) = after.split_whitespace().next()
            && let end = word.trim_matches(['-', '"', '\''])
            && end.starts_with(|c: char| c.is_ascii_alphabetic())
        {
            let body: Vec<&str> = lines.by_ref().take_while(|line| *line != end).collect();
            let is_script = before.split_whitespace().skip(1).all(|word| word.starts_with("--"));
            current = if is_script && before.starts_with("RUN") {
                format!("RUN {}", body.join("\n"))
            } else {
                String::new()
            };
        }
        instructions.push(std::mem::take(&mut current));
    }
    instructions
}

/// Drops such flags as `--mount=type=cache` from the start of an instruction's text.
fn without_flags(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with("--") {
        rest = rest.split_once([' ', '\t']).map_or("", |(_, rest)| rest.trim_start());
    }
    rest
}
