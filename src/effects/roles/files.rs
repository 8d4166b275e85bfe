//! The commands that make files and folders.

use super::{LOOKAHEAD, Recorder};
use crate::effects::arguments::{Arguments, UNKNOWN, is_listed};
use crate::effects::known::{self, Download, Packages, Role, Unpack};
use crate::effects::path::{self, Located};
use crate::effects::{Item, Kind, Making, Needing, tools};
use crate::shell::Construct;

impl<'f> Recorder<'f> {
    /// A file in a `bin` folder is also a program.
    pub(super) fn make_file(&mut self, file: String, how: Making) {
        if let Some(folder) = path::parent(&file)
            && is_bin(folder)
        {
            let how = if how.is_evidence() { Making::Installs } else { Making::Ensures };
            self.make_program(path::name(&file), how);
        }
        self.ssh_file(&file, how);
        self.make(Kind::Path, file, how);
    }

    /// To write a file is to need its folder.
    pub(super) fn write(&mut self, text: &str, how: Making) {
        match self.locate(text) {
            Some(Located::At(file)) => {
                self.need_folder_of(&file);
                self.make_file(file, how);
            }
            Some(Located::Below(folder)) => self.need(Kind::Path, folder, Needing::Uses),
            None => {}
        }
    }

    /// The system's settings are there before a script adds to them.
    pub(super) fn append(&mut self, text: &str) {
        let how = if text.starts_with("/etc/") { Making::Ensures } else { Making::Writes };
        self.write(text, how);
    }

    fn need_folder_of(&mut self, file: &str) {
        if let Some(folder) = path::parent(file) {
            self.need(Kind::Path, folder, Needing::Uses);
        }
    }

    /// Makes a folder and those around it. If one of those is to be a clone, it must come first.
    pub(super) fn make_folders(&mut self, text: &str) {
        let Some(innermost) = self.locate(text).map(Located::known_part) else { return };

        self.need_folder_of(&innermost);
        for folder in path::upward(&innermost).take_while(|folder| !path::is_standard(folder)) {
            self.make(Kind::Path, folder, Making::MakesFolder);
        }
    }

    fn has_made_folder(&self, folder: &str) -> bool {
        self.made.contains(&(Item::new(Kind::Path, folder), Making::MakesFolder, Vec::new()))
    }

    /// To give a folder its owner is mostly to prepare it for whoever fills it.
    pub(super) fn set_access(&mut self, text: &str, arguments: &Arguments) {
        let is_for_content =
            self.step().invocation.program == "chmod" || arguments.has("-R --recursive");
        match self.exact(text) {
            Some(path) if !is_for_content || self.has_made_folder(&path) => {
                self.need_folder_of(&path)
            }
            _ => self.need_path(text, Needing::Uses),
        }
    }

    pub(super) fn copy(&mut self, arguments: &Arguments, role: Role) {
        let operands = arguments.operands.as_slice();
        if self.step().invocation.program == "install" && arguments.has("-d --directory") {
            return operands.iter().for_each(|folder| self.make_folders(folder));
        }

        let folder = arguments.value("-t --target-directory");
        let (target, sources) = match (folder, operands.split_last()) {
            (Some(folder), _) => (folder, operands),
            (None, Some((target, sources))) => (*target, sources),
            (None, None) => return,
        };
        if role == Role::Copies {
            sources.iter().for_each(|source| self.need_path(source, Needing::Uses));
        }

        let Some(Located::At(place)) = self.locate(target) else {
            return self.need_path(target, Needing::Uses);
        };
        let is_folder = folder.is_some()
            || sources.len() > 1
            || target.ends_with(['/', '.'])
            || is_bin(&place)
            || (self.has_made_folder(&place) && !arguments.has("-T --no-target-directory"))
            || (path::is_standard(&place) && !path::name(&place).starts_with('.'));
        let program = self.step().invocation.program.as_str();
        let is_whole = program == "mv" || arguments.has("-r -R -a --recursive --archive");

        for source in sources {
            let is_content = source.ends_with("/.")
                || source.ends_with("/*")
                || (program == "rsync" && source.ends_with('/'));
            let name = path::name(source);
            let file = match path::exact(name, Some(&place)) {
                _ if !is_folder || is_content => place.clone(),
                Some(file) => file,
                None => {
                    self.need(Kind::Path, &place, Needing::Uses);
                    continue;
                }
            };

            // The target of a plain `cp` may be a folder that exists, unless its name says it is not.
            let is_clear = path::name(&file) == name || path::name(&file).contains('.');
            let how = if role == Role::Links {
                self.linking(source, &file)
            } else if source.starts_with("/etc/skel") {
                Making::Ensures
            } else if is_whole || is_clear || path::parent(&file).is_some_and(is_bin) {
                Making::Copies
            } else {
                Making::Ensures
            };
            self.need_folder_of(&file);
            self.make_file(file, how);
        }
    }

    /// A link counts only where it puts a program on the `PATH` that may not be there yet.
    fn linking(&mut self, source: &str, link: &str) -> Making {
        let Some(source) = self.exact(source) else { return Making::Ensures };
        let is_on_path = path::name(&source) == path::name(link)
            && path::parent(&source).is_some_and(|folder| is_listed(known::SYSTEM_FOLDERS, folder));

        if path::parent(link).is_some_and(is_bin) && !is_on_path {
            // A symbolic link can be made before its target. That is needed only by a script that
            // runs the link, or links only what it has found.
            let mut later = self.flow.steps.iter().skip(self.index).take(LOOKAHEAD);
            if later.any(|step| step.invocation.program == path::name(link))
                || self.needs.last().is_some_and(|need| need.item.name == source)
            {
                self.need(Kind::Path, source, Needing::Uses);
            }
            Making::Installs
        } else {
            Making::Ensures
        }
    }

    pub(super) fn clone_repository(&mut self, arguments: &Arguments) {
        // Unknown words before the URL are flags.
        let mut operands = arguments.operands.as_slice();
        while let [first, rest @ ..] = operands
            && first.starts_with([UNKNOWN, '$'])
            && (rest.len() > 1 || rest.first().is_some_and(|next| next.contains(':')))
        {
            operands = rest;
        }
        if let Some(source) = operands.first().filter(|source| source.starts_with(['/', '~'])) {
            self.need_path(source, Needing::Uses);
        }

        if let Some(url) = operands.first() {
            self.connect_by_ssh(url);
        }

        let folder = match operands {
            [url] if arguments.has("--bare --mirror") => path::file_of_url(url),
            [url] => path::folder_of_clone(url),
            [_, folder] => Some(*folder),
            _ => None,
        };
        let Some(folder) = folder.and_then(|folder| self.exact(folder)) else {
            return;
        };

        // git makes the folders around it too, which spoils another clone into one of them.
        self.need_folder_of(&folder);
        self.make(Kind::Path, folder, Making::Clones);
    }

    pub(super) fn download(&mut self, arguments: &Arguments, flags: Download) {
        for url in &arguments.operands {
            self.run_installer(url);
            self.connect_to(url);
        }

        let mut files: Vec<&str> = arguments.values(flags.file).collect();
        let is_named = flags.named_after_url.is_empty() || arguments.has(flags.named_after_url);
        if files.is_empty() && is_named && !arguments.has("--spider") {
            files.extend(arguments.operands.iter().filter_map(|url| path::file_of_url(url)));
        }

        if let Some(folder) = arguments.value(flags.folder) {
            self.folder = self.exact(folder);
        }
        for file in files.into_iter().filter(|file| *file != "-") {
            self.write(file, Making::Downloads);
        }
    }

    pub(super) fn unpack(&mut self, arguments: &Arguments, flags: Unpack) {
        let operands = arguments.operands.as_slice();
        let (archive, members) = match operands.split_first() {
            Some((archive, members)) if flags.archive.is_empty() => (Some(*archive), members),
            _ => (arguments.value(flags.archive).filter(|file| *file != "-"), operands),
        };
        let folder = arguments.value(flags.folder);

        if !flags.only_with.is_empty() && !arguments.has(flags.only_with) {
            return self.pack(archive, folder, members);
        }
        if let Some(archive) = archive {
            self.need_path(archive, Needing::Uses);
        }

        let Some(place) = self.exact(folder.unwrap_or(".")) else {
            return;
        };
        let is_own = folder.is_some() || self.has_made_folder(&place);
        if is_own && !path::is_standard(&place) {
            self.make(Kind::Path, place.clone(), Making::Unpacks);
        }

        // In a shared folder it makes only its members, which are mostly named as the archive is.
        let mut names = members.to_vec();
        if names.is_empty() {
            names.extend(archive.or_else(|| self.piped_url()).and_then(stem));
        }
        for name in names {
            if let Some(Located::At(file)) = path::locate(name, Some(&place)) {
                self.make_file(file, Making::Unpacks);
            }
            if place == "/usr/local" {
                let programs = tools::programs_of(Packages::Plain, name);
                programs.iter().for_each(|program| self.make_program(program, Making::Installs));
            }
        }
    }

    fn pack(&mut self, archive: Option<&str>, folder: Option<&str>, members: &[&str]) {
        match archive {
            Some(archive) if self.step().invocation.arguments().has("-c --create") => {
                self.write(archive, Making::Writes);
            }
            Some(archive) => self.need_path(archive, Needing::Uses),
            None => {}
        }

        if let Some(folder) = folder {
            self.need_path(folder, Needing::Uses);
            self.folder = self.exact(folder);
        }
        members.iter().for_each(|member| self.need_path(member, Needing::Uses));
    }

    /// The URL of the download that is piped into this step.
    fn piped_url(&self) -> Option<&'f str> {
        let stage = self.flow.script.enclosing(self.step().command).next()?;
        if !matches!(stage.construct, Construct::Stage { .. }) {
            return None;
        }

        let feeder = &self.flow.steps[stage.commands.start.checked_sub(1)?].invocation;
        match feeder.role()? {
            Role::Downloads(_) => feeder.arguments().operands.last().copied(),
            _ => None,
        }
    }
}

fn is_bin(folder: &str) -> bool {
    matches!(path::name(folder), "bin" | "sbin" | "${CODER_SCRIPT_BIN_DIR}")
}

/// The name of an archive without its version and its extension: `go` for `go1.22.linux.tar.gz`.
fn stem(archive: &str) -> Option<&str> {
    let name = path::name(archive);
    let end = name.find(|c: char| !c.is_ascii_alphabetic())?;
    if end > 1 { Some(&name[..end]) } else { None }
}
