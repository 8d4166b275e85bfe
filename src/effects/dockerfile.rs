//! What a Dockerfile puts into its image: <https://docs.docker.com/reference/dockerfile/>.

use rustc_hash::FxHashMap;

use super::arguments::{UNKNOWN, is_listed};
use super::known::PROGRAM_FOLDERS;
use super::{Effect, Effects, Item, Kind, Making, Needing, path};
use crate::diagnostic::words::shell_word;
use crate::limits;
use crate::shell::{Access, Command, Script, Session, Word};

/// The last stage, with the stages that it is built on.
#[derive(Default)]
pub struct Dockerfile {
    /// The image that the first of those stages starts from.
    pub base: String,
    /// The programs, folders and host keys that its instructions put there.
    pub items: Vec<Item>,
    /// The programs and files that they run, which may be scripts that put more there.
    pub runs: Vec<Item>,
    /// The text of each file that its instructions write, by the path.
    written: FxHashMap<String, String>,
    /// What it copies from the build's context, by the path that it copies that to.
    copied: FxHashMap<String, Vec<String>>,
}

/// Where a file of the image may come from.
pub enum Origin<'a> {
    Text(&'a str),
    /// A path in the build's context.
    Context(String),
}

impl Dockerfile {
    pub fn read(text: &str, session: &Session) -> Self {
        let (base, text) = as_shell(text);
        let script = super::read(&text, session);

        let effects = Effects::of(&script);
        let runs = effects.needs.iter().filter(|need| need.how == Needing::Runs);
        let runs = runs.map(|need| need.item.clone()).collect();

        let mut dockerfile = Self { base, items: lasting(effects), runs, ..Self::default() };
        script.commands.iter().for_each(|command| _ = dockerfile.note_files(&script, command));
        dockerfile
    }

    fn note_files(&mut self, script: &Script, command: &Command) -> Option<()> {
        let folder = command.directory.as_ref().map_or("/".into(), Word::short_text);
        let folder = path::exact(&folder, Some("/"));
        let place = |word: &Word| path::exact(&word.short_text(), folder.as_deref());

        match (command.program().as_str(), command.arguments()) {
            // All but the copies from the context stand in a subshell.
            ("cp", [sources @ .., target]) if script.enclosing(command).next().is_none() => {
                self.copied
                    .entry(place(target)?)
                    .or_default()
                    .extend(sources.iter().map(Word::short_text));
            }
            ("echo" | "printf", words) => {
                let file = command.redirections.iter().find(|file| file.kind != Access::Read)?;
                let text = self.written.entry(place(&file.target)?).or_default();
                if file.kind == Access::Write {
                    text.clear();
                }
                let lines = words.iter().map(|word| word.text());
                for line in lines.skip_while(|word| word.starts_with(['-', '%'])) {
                    *text += &(line.replace("\\n", "\n") + "\n");
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The likeliest come first. A program is looked for in the usual folders.
    pub fn origins(&self, item: &Item) -> Vec<Origin<'_>> {
        let in_folder = |folder| path::join(folder, &item.name);
        let files = match item.kind {
            Kind::Program => PROGRAM_FOLDERS.split(' ').map(in_folder).collect(),
            _ => vec![item.name.clone()],
        };

        let mut origins = Vec::new();
        for file in &files {
            origins.extend(self.written.get(file).map(|text| Origin::Text(text)));
            for target in path::upward(file) {
                let rest = file[target.len()..].trim_start_matches('/');
                for source in self.copied.get(target).into_iter().flatten() {
                    // A source is the file itself, a pattern for its name, or a folder around it.
                    origins.push(Origin::Context(match path::name(source) {
                        name if rest.is_empty() || name == rest => source.clone(),
                        name if name.contains('*') => source.replace(name, rest),
                        _ => path::join(source, rest),
                    }));
                }
            }
        }
        origins
    }
}

/// What a step of a build leaves for good. A script may write a file again with other content, and
/// no server outlasts the build.
pub fn lasting(effects: Effects) -> Vec<Item> {
    use Making::{Clones, Installs, Trusts, Unpacks};
    let lasts = |make: &Effect<Making>| {
        make.item.kind == Kind::Program || matches!(make.how, Clones | Installs | Trusts | Unpacks)
    };
    effects.makes.into_iter().filter(lasts).map(|make| make.item).collect()
}

/// The text of a script, after lines that give it the arguments and the folder of `caller`. Those
/// are unknown unless `caller` itself names `file`. `None` if it is no shell script.
pub fn as_called(text: &str, file: &Item, caller: &Command) -> Option<String> {
    let first_line = text.lines().next()?;
    let is_shell = |word: &str| is_listed("sh bash dash zsh", path::name(word));
    let is_script = match first_line.strip_prefix("#!") {
        Some(line) => line.split(' ').any(is_shell),
        None => file.name.ends_with(".sh"),
    };

    let word = |word: &Word| match word.short_text() {
        text if text.contains(UNKNOWN) => "\"$(cat)\"".to_owned(),
        text => shell_word(&text),
    };
    let own = caller.words.iter().position(|word| word.is_program(path::name(&file.name)));
    let arguments = match own {
        Some(own) => Vec::from_iter(caller.words[own + 1..].iter().map(word)).join(" "),
        None => "$(cat)".into(),
    };
    let folder = caller.directory.as_ref().map_or(".".into(), word);
    is_script.then(|| format!("cd {folder}\nset -- {arguments}\n{text}"))
}

/// The image that the last stage is built on in the end, and shell text that does what the
/// instructions of those stages do.
fn as_shell(text: &str) -> (String, String) {
    struct Stage<'a> {
        name: &'a str,
        parent: Option<usize>,
        base: &'a str,
        script: String,
    }
    let mut stages: Vec<Stage> = Vec::new();
    let mut arguments = Vec::new();

    let instructions = instructions(text);
    for instruction in &instructions {
        let (keyword, whole) = instruction.split_once([' ', '\t']).unwrap_or_default();
        let rest = without_flags(whole);

        let has_room = stages.len() < limits::IMAGE_STAGES;
        match (keyword.to_ascii_uppercase().as_str(), stages.last_mut()) {
            ("ARG", None) => arguments.extend(rest.split_once('=')),
            ("FROM", _) if has_room => {
                let mut words = rest.split_whitespace();
                let image = words.next().unwrap_or_default();
                let variable = image.trim_matches(['$', '{', '}']);
                let given = arguments.iter().rfind(|(name, _)| *name == variable);
                let base = given.map_or(image, |(_, value)| value.trim_matches('"'));

                let parent = stages.iter().rposition(|stage| stage.name == base);
                let name = words.nth(1).unwrap_or_default();
                stages.push(Stage { name, parent, base, script: String::new() });
            }
            (keyword, Some(stage)) => {
                stage.script += &match keyword {
                    "RUN" => format!("(\n{rest}\n)\n"),
                    "COPY" if whole.contains("--from=") => format!("(cp {rest})\n"),
                    "COPY" | "ADD" => format!("cp {rest}\n"),
                    "WORKDIR" => format!("cd {rest}\n"),
                    "ARG" | "ENV" if rest.contains('=') => format!("export {rest}\n"),
                    _ => continue,
                }
            }
            _ => {}
        }
    }

    let lineage = std::iter::successors(stages.last(), |stage| stages.get(stage.parent?));
    lineage.fold(Default::default(), |(_, later), stage| {
        (stage.base.to_owned(), stage.script.clone() + &later)
    })
}

/// Each with its continued lines joined, its comments dropped, and no here-document.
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
        let mut whole = std::mem::take(&mut current) + line;

        if let Some((before, after)) = whole.split_once("<<")
            && let after = after.trim_start_matches(['-', ' '])
            && let (word, after) = after.split_once(' ').unwrap_or((after, ""))
            && let end = word.trim_matches(['"', '\''])
            && end.starts_with(|c: char| c.is_ascii_alphabetic())
        {
            let body = Vec::from_iter(lines.by_ref().take_while(|line| *line != end)).join("\n");
            let printed = format!("printf %s {}", shell_word(&body));
            let (keyword, command) = before.split_once(' ').unwrap_or((before, ""));
            whole = match without_flags(command).trim() {
                "" if keyword == "COPY" => format!("RUN {printed} >{after}"),
                "" | "bash" | "sh" => format!("RUN {body}"),
                command => match command.rsplit_once("cat") {
                    Some((start, rest)) => format!("RUN {start}{printed}{rest} {after}"),
                    None => format!("RUN {command} {after}"),
                },
            };
        }
        instructions.push(whole);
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
