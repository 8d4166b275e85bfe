//! The commands that run programs, and those that install them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Recorder;
use crate::effects::arguments::{Arguments, UNKNOWN, has_any, is_listed};
use crate::effects::known::{self, Packages, Role};
use crate::effects::{Kind, Making, Needing, image, path, tools};
use crate::shell::Word;
use crate::shell::flags::Flags;

impl Recorder<'_> {
    pub(super) fn program(&mut self) {
        let step = self.step();
        let Some(first) = step.command.words.first().map(Word::short_text) else { return };

        let is_found = self.presence[self.index].found.contains(&first);
        self.need_executable_or_program(
            &first,
            if is_found { Needing::Tries } else { Needing::Runs },
        );

        let invocation = &step.invocation;
        let listed_in = |table: &'static [(&str, &str, &str)]| {
            let rows = table.iter().filter(|(programs, with, _)| {
                invocation.is_one_of(programs)
                    && (with.is_empty() || has_any(&invocation.words, with))
            });
            rows.flat_map(|(.., list)| list.split_whitespace())
        };
        listed_in(tools::SETTINGS).for_each(|file| self.need_path(file, Needing::Loads));
        listed_in(tools::HELPERS).for_each(|name| self.need_program(name, Needing::Runs));
    }

    pub(super) fn need_executable_or_program(&mut self, word: &str, how: Needing) {
        if word.contains('/') {
            self.need_executable(word, how);
        } else {
            self.need_program(word, how);
        }
    }

    /// A path that is needed as a program is also that program, if it is where packages put theirs.
    pub(super) fn need_executable(&mut self, text: &str, how: Needing) {
        self.need_path(text, how);

        if let Some(path) = self.exact(text)
            && path::parent(&path).is_some_and(|folder| is_listed(known::PROGRAM_FOLDERS, folder))
        {
            self.need_program(path::name(&path), how);
        }
    }

    pub(super) fn need_program(&mut self, name: &str, how: Needing) {
        let may_be_own = self.has_unlisted_programs && !image::is_in_most(name);
        if is_program_name(name) && !may_be_own {
            self.need(Kind::Program, name, how);
        }
    }

    pub(super) fn make_program(&mut self, name: &str, how: Making) {
        if is_program_name(name) {
            self.make(Kind::Program, name, how);
        }
    }

    pub(super) fn make_programs(&mut self, names: &str, how: Making) {
        names.split_whitespace().for_each(|name| self.make_program(name, how));
    }

    pub(super) fn install(&mut self, arguments: &Arguments, manager: Packages) {
        let first = self.step().command.words.first().map(Word::short_text).unwrap_or_default();
        let is_private = match manager {
            Packages::Node => !arguments.has("-g --global"),
            Packages::Python => {
                let is_elsewhere = |folder| !is_listed(known::PROGRAM_FOLDERS, folder);
                self.is_in_environment
                    || path::parent(&first).is_some_and(is_elsewhere)
                    || arguments.has("-t --target")
            }
            Packages::Plain | Packages::Go | Packages::Files => false,
        };
        let how = if is_private { Making::Ensures } else { Making::Installs };
        self.has_unlisted_programs |=
            self.is_in_environment && arguments.has("-r --requirement -e --editable");

        if manager == Packages::Node
            && arguments.operands.is_empty()
            && !arguments.has("--prefix -C")
        {
            self.need_path("package.json", Needing::Uses);
        }
        for operand in &arguments.operands {
            if operand.starts_with(['.', '/', '~']) {
                self.need_path(operand, Needing::Uses);
            }
            // A manager that upgrades itself was there before.
            let programs = tools::programs_of(manager, operand);
            if !programs.contains(&self.step().invocation.program.as_str()) {
                programs.iter().for_each(|program| self.make_program(program, how));
            }
        }
    }

    /// Whoever downloads a known installer runs it, and mostly by the next command.
    pub(super) fn run_installer(&mut self, url: &str) {
        let next = self.flow.steps.get(self.index + 1).map(|next| &next.invocation);
        let shell = next.filter(|next| next.role() == Some(Role::Interprets));
        let Some(installer) = tools::installer_at(url) else {
            let name = shell.and(tools::named_after(url)).unwrap_or_default();
            return self.make_program(name, Making::Installs);
        };
        installer.needs.split_whitespace().for_each(|name| self.need_program(name, Needing::Runs));

        // code-server's installer uses dpkg, and ignores `--prefix`, unless it is told this method:
        // https://github.com/coder/code-server/blob/main/install.sh
        let words = shell.map_or(&[][..], |shell| &shell.words);
        let words = words.split(|word| word == "--").next_back().unwrap_or_default();
        let flags = Flags::parse(words, |flag| is_listed("--method --prefix", flag));
        if flags.value("--method") == Some("standalone") {
            let prefix = flags.value("--prefix");
            for program in installer.programs.split_whitespace() {
                let file = format!("{}/bin/{program}", prefix.unwrap_or("~/.local"));
                if let Some(file) = self.exact(&file) {
                    self.make(Kind::Path, file, Making::Installs);
                }
            }
            let is_on_path = prefix.is_none_or(|prefix| is_listed("/usr /usr/local", prefix));
            let how = if is_on_path { Making::Installs } else { Making::Ensures };
            return self.make_programs(installer.programs, how);
        }

        // An unknown argument may be that method.
        if !words.iter().any(|word| word.starts_with(UNKNOWN)) {
            installer.locks.split_whitespace().for_each(|lock| self.lock(lock));
        }
        self.make_programs(installer.programs, Making::Installs);
        for path in installer.paths.split_whitespace() {
            self.make(Kind::Path, path, Making::Installs);
        }
    }
}

pub(super) fn is_program_name(name: &str) -> bool {
    static BASE: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| known::BASE_PROGRAMS.split_whitespace().collect());

    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.contains([UNKNOWN, '$', '*', ' '])
        && !BASE.contains(name)
}
