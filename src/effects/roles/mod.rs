//! What each command makes and needs, by the role that the tables give it.

mod files;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::arguments::{Arguments, UNKNOWN, is_listed, spell};
use super::flow::{Flow, Step};
use super::known::{self, Packages, Role};
use super::path::{self, Located};
use super::{Item, Make, Making, Need, Needing, packages};
use crate::shell::{Access, Construct};

/// The flags by which `test` asks whether a path exists.
const FILE_TESTS: &str = "-e -f -d -x -s -r -w -S -L -h -p";

/// Collects what the steps of one script make and need.
struct Recorder<'f> {
    flow: &'f Flow<'f>,
    /// The step that is being looked at, and the folder that it runs in, if that is known.
    index: usize,
    folder: Option<String>,
    /// The script has activated a Python environment of its own.
    is_in_environment: bool,
    makes: Vec<Make>,
    needs: Vec<Need>,
    made: FxHashSet<(Item, Making)>,
    needed: FxHashSet<(Item, Needing)>,
}

pub fn makes_and_needs(flow: &Flow) -> (Vec<Make>, Vec<Need>) {
    let mut recorder = Recorder {
        flow,
        index: 0,
        folder: None,
        is_in_environment: false,
        makes: Vec::new(),
        needs: Vec::new(),
        made: FxHashSet::default(),
        needed: FxHashSet::default(),
    };

    for index in 0..flow.steps.len() {
        recorder.go_to(index);
        recorder.redirections();
        recorder.program();
        recorder.arguments();
    }
    recorder.fallbacks();

    (recorder.makes, recorder.needs)
}

impl<'f> Recorder<'f> {
    fn go_to(&mut self, index: usize) {
        self.index = index;
        self.folder = match &self.step().command.directory {
            Some(word) => path::exact(&spell(word), Some(path::START)),
            None => Some(path::START.into()),
        };
    }

    fn step(&self) -> &'f Step<'f> {
        &self.flow.steps[self.index]
    }

    fn at(&self) -> Range<usize> {
        self.step().command.at.clone()
    }

    fn locate(&self, text: &str) -> Option<Located> {
        path::locate(text, self.folder.as_deref())
    }

    fn exact(&self, text: &str) -> Option<String> {
        path::exact(text, self.folder.as_deref())
    }

    fn make(&mut self, item: Item, how: Making) {
        // What we do not see run is no evidence, but may still be how the script gets a thing.
        let how = if self.step().may_run() { how } else { Making::Ensures };
        if self.made.insert((item.clone(), how)) {
            self.makes.push(Make { item, how, at: self.at() });
        }
    }

    fn need(&mut self, item: Item, how: Needing) {
        let step = self.step();
        let how = match step.poll {
            Some(poll) if how != Needing::PollsForever && poll.awaits_success => Needing::Polls,
            _ => how,
        };
        if step.may_run() && self.needed.insert((item.clone(), how)) {
            self.needs.push(Need { item, how, at: self.at() });
        }
    }

    fn need_path(&mut self, text: &str, how: Needing) {
        if let Some(located) = self.locate(text) {
            self.need(Item::Path(located.known_part()), how);
        }
    }

    fn need_program(&mut self, name: &str, how: Needing) {
        if is_program_name(name) {
            self.need(Item::Program(name.into()), how);
        }
    }

    fn make_program(&mut self, name: &str, how: Making) {
        if is_program_name(name) {
            self.make(Item::Program(name.into()), how);
        }
    }

    /// A path that is needed as a program is also that program, if it is where packages put theirs.
    fn need_executable(&mut self, text: &str, how: Needing) {
        self.need_path(text, how);

        if let Some(path) = self.exact(text)
            && path::parent(&path).is_some_and(|folder| is_listed(known::PROGRAM_FOLDERS, folder))
        {
            self.need_program(path::name(&path), how);
        }
    }

    fn redirections(&mut self) {
        for redirection in &self.step().command.redirections {
            let target = spell(&redirection.target);
            match redirection.kind {
                Access::Read => self.need_path(&target, Needing::Uses),
                Access::Write => self.write(&target, Making::Writes),
                Access::Append => self.append(&target),
            }
        }
    }

    fn program(&mut self) {
        let Some(first) = self.step().command.words.first().map(spell) else { return };

        if first.contains('/') {
            self.need_executable(&first, Needing::Runs);
        } else {
            self.need_program(&first, Needing::Runs);
        }
    }

    fn arguments(&mut self) {
        let invocation = &self.step().invocation;
        let Some(row) = invocation.row else { return self.paths_among(&invocation.words) };
        let arguments = invocation.arguments();

        // A volume's path on this machine comes before its colon.
        for value in arguments.values(row.path_flags) {
            let path = value.split_once(":/").map_or(value, |(outside, _)| outside);
            self.need_path(path, Needing::Uses);
        }

        // git goes there before it does anything else.
        if let ("git", Some(folder)) = (invocation.program.as_str(), arguments.value("-C")) {
            self.folder = self.exact(folder);
        }

        let operands = arguments.operands.as_slice();
        match row.role {
            Role::Ignores => {}
            Role::Enters => operands.iter().for_each(|it| self.need_path(it, Needing::Enters)),
            Role::Tests => self.test(),
            Role::LooksUp => self.look_up(operands),
            Role::Reads(skipped) => {
                operands.iter().skip(skipped).for_each(|it| self.need_path(it, Needing::Uses));
            }
            Role::NeedsPaths => self.paths_among(operands),
            Role::Interprets => self.interpret(&arguments),
            Role::Writes if arguments.has("-a --append") => {
                operands.iter().for_each(|it| self.append(it));
            }
            Role::Writes => operands.iter().for_each(|it| self.write(it, Making::Writes)),
            Role::MakesFolders => operands.iter().for_each(|it| self.make_folders(it)),
            Role::Copies | Role::Links => self.copy(&arguments, row.role),
            Role::Clones => self.clone_repository(&arguments),
            Role::Downloads(flags) => self.download(&arguments, flags),
            Role::Unpacks(flags) => self.unpack(&arguments, flags),
            Role::Installs(manager) => self.install(&arguments, manager),
            Role::Provides(programs) => {
                programs.split_whitespace().for_each(|it| self.make_program(it, Making::Ensures));
            }
        }
    }

    /// A word without a slash is more likely a verb or a name than a file.
    fn paths_among(&mut self, words: &[impl AsRef<str>]) {
        for word in words.iter().map(AsRef::as_ref) {
            let text = word.split_once('=').map_or(word, |(_, value)| value);
            let is_path = text.contains('/') || text.starts_with("${");
            if is_path && !text.starts_with('-') && !text.contains(char::is_whitespace) {
                self.need_path(text, Needing::Uses);
            }
        }
    }

    fn test(&mut self) {
        let step = self.step();
        let words = &step.invocation.words;
        let is_alone = words.iter().filter(|word| !is_listed("! ] ]]", word)).count() == 2;

        for (text, holds_if_present) in file_tests(step) {
            let how = match step.poll {
                None => Needing::Uses,
                // It waits for the path to go.
                Some(poll) if poll.awaits_success != holds_if_present => continue,
                Some(poll) if poll.is_endless && is_alone => Needing::PollsForever,
                Some(_) => Needing::Polls,
            };

            // Only the whole path ends the wait.
            let is_exact = self.exact(text).is_some();
            self.need_executable(
                text,
                if is_exact || !how.is_poll() { how } else { Needing::Polls },
            );
        }
    }

    /// To look for a program once is to do without it, if need be.
    fn look_up(&mut self, names: &[&str]) {
        let Some(poll) = self.step().poll else { return };

        let is_endless = poll.is_endless && poll.awaits_success && names.len() == 1;
        for name in names {
            self.need_program(
                name,
                if is_endless { Needing::PollsForever } else { Needing::Polls },
            );
        }
    }

    fn interpret(&mut self, arguments: &Arguments) {
        let Some((file, rest)) = arguments.operands.split_first() else { return };
        if arguments.has("-c -s") {
            return;
        }

        self.is_in_environment |= file.ends_with("bin/activate");
        self.need_path(file, Needing::Runs);
        self.paths_among(rest);
    }

    fn install(&mut self, arguments: &Arguments, manager: Packages) {
        let first = self.step().command.words.first().map(spell).unwrap_or_default();
        let is_private = match manager {
            Packages::Node => !arguments.has("-g --global"),
            Packages::Python => {
                self.is_in_environment || first.contains("env/") || arguments.has("-t --target")
            }
            Packages::Plain | Packages::Go => false,
        };
        let how = if is_private { Making::Ensures } else { Making::Installs };

        for operand in &arguments.operands {
            if operand.starts_with(['.', '/', '~']) {
                self.need_path(operand, Needing::Uses);
            }
            for program in packages::programs(manager, operand) {
                self.make_program(program, how);
            }
        }
    }

    /// A script that finds a thing missing and then does some work is getting it for itself, even
    /// if we cannot tell how.
    fn fallbacks(&mut self) {
        let flow = self.flow;

        // How many steps before each one do more than print, test, sleep or give up.
        let mut work_before = vec![0];
        for step in &flow.steps {
            let is_idle = step.command.words.is_empty()
                || matches!(
                    step.invocation.role(),
                    Some(Role::Ignores | Role::Tests | Role::LooksUp)
                );
            work_before.push(work_before[work_before.len() - 1] + usize::from(!is_idle));
        }

        for scope in &flow.script.scopes {
            let Construct::Branch(guards) = &scope.construct else { continue };
            if work_before[scope.commands.end] == work_before[scope.commands.start] {
                continue;
            }

            for guard in guards.iter().filter(|guard| flow.steps[guard.command].poll.is_none()) {
                self.go_to(guard.command);
                self.ensure_what_is_missing(guard.succeeded);
            }
        }
    }

    fn ensure_what_is_missing(&mut self, has_succeeded: bool) {
        let step = self.step();
        match step.invocation.role() {
            Some(Role::LooksUp) if !has_succeeded => {
                for name in step.invocation.arguments().operands {
                    self.make_program(name, Making::Ensures);
                }
            }
            Some(Role::Tests) => {
                for (text, holds_if_present) in file_tests(step) {
                    if holds_if_present != has_succeeded
                        && let Some(path) = self.exact(text)
                    {
                        self.make_file(path, Making::Ensures);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The paths that a `test` asks about, each with whether it holds if that path exists.
fn file_tests<'s>(step: &'s Step) -> impl Iterator<Item = (&'s str, bool)> {
    let words = &step.invocation.words;
    let flags = (1..words.len()).filter(|&at| is_listed(FILE_TESTS, &words[at - 1]));
    flags.map(|at| (words[at].as_str(), at < 2 || words[at - 2] != "!"))
}

fn is_program_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.contains([UNKNOWN, '$', '*', ' '])
        && !is_listed(known::BASE_PROGRAMS, name)
}
