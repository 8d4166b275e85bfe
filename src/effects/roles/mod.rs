//! What each command makes and needs, by the role that the tables give it.

mod files;
mod guards;
mod programs;
mod services;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Arguments, has_any, is_listed};
use super::flow::{Flow, Step};
use super::known::{self, Role};
use super::path::{self, Located};
use super::{Effect, Item, Kind, Making, Needing, PERSONAL_SCRIPT, Setup, Timing, locks, tools};
use crate::shell::Access;
use guards::Presence;
pub use services::ssh_host;

/// How many commands are searched for one that explains a test or a link.
const LOOKAHEAD: usize = 256;

/// Collects what the steps of one script make and need.
struct Recorder<'f> {
    flow: &'f Flow<'f>,
    /// The step that is being looked at, and the folder that it runs in, if that is known.
    index: usize,
    folder: Option<String>,
    /// For each step, the programs that the script has found or missed on its way there.
    presence: Vec<Presence>,
    /// For each program that it has looked for, those that it had missed by then.
    preferred: FxHashMap<String, Rc<[String]>>,
    /// The index after the last step that may take long.
    end_of_work: usize,
    /// The index of its last `wait`.
    end_of_waits: usize,
    has_slept: bool,
    setup: Option<Setup>,
    has_job: bool,
    has_waited_for_lock: bool,
    /// The script has activated a Python environment of its own.
    is_in_environment: bool,
    /// It has filled that from a list which we do not see.
    has_unlisted_programs: bool,
    makes: Vec<Effect<Making>>,
    needs: Vec<Effect<Needing>>,
    made: FxHashSet<(Item, Making, Vec<String>)>,
    needed: FxHashSet<(Item, Needing, Vec<String>)>,
}

pub fn makes_and_needs(flow: &Flow) -> (Vec<Effect<Making>>, Vec<Effect<Needing>>) {
    let is_waited_for = |step: &Step| step.is_work() && !step.setting.is_background;
    let mut recorder = Recorder {
        flow,
        index: 0,
        folder: None,
        presence: guards::presence(flow),
        end_of_work: flow.steps.iter().rposition(is_waited_for).map_or(0, |last| last + 1),
        end_of_waits: flow
            .steps
            .iter()
            .rposition(|step| step.invocation.program == "wait")
            .unwrap_or(0),
        preferred: FxHashMap::default(),
        has_slept: false,
        setup: None,
        has_job: false,
        has_waited_for_lock: false,
        is_in_environment: false,
        has_unlisted_programs: false,
        makes: Vec::new(),
        needs: Vec::new(),
        made: FxHashSet::default(),
        needed: FxHashSet::default(),
    };

    for index in 0..flow.steps.len() {
        recorder.go_to(index);
        recorder.redirections();
        recorder.program();
        recorder.service();
        recorder.locks();
        recorder.arguments();
        recorder.note_setup();
    }
    recorder.fallbacks();
    recorder.finish()
}

impl<'f> Recorder<'f> {
    fn go_to(&mut self, index: usize) {
        self.index = index;
        let step = self.step();
        self.folder = match &step.command.directory {
            Some(word) => path::exact(&word.short_text(), Some(path::START)),
            None => Some(path::START.into()),
        };

        let setting = step.setting;
        self.has_job |= setting.is_background;
        self.has_slept |= step.invocation.program == "sleep"
            && step.may_run()
            && setting.in_loop.is_none()
            && !self.has_job;
    }

    fn finish(mut self) -> (Vec<Effect<Making>>, Vec<Effect<Needing>>) {
        let is_apt = |need: &Effect<Needing>| need.how == Needing::Locks && need.item.name == "apt";
        if self.needs.iter().any(is_apt) && locks::is_apt_set_to_wait(self.flow) {
            let locks = self.needs.iter_mut().filter(|need| is_apt(need));
            locks.for_each(|lock| lock.how = Needing::Queues);
        }
        self.settle_hosts();
        (self.makes, self.needs)
    }

    fn step(&self) -> &'f Step<'f> {
        &self.flow.steps[self.index]
    }

    fn locate(&self, text: &str) -> Option<Located> {
        path::locate(text, self.folder.as_deref())
    }

    fn exact(&self, text: &str) -> Option<String> {
        path::exact(text, self.folder.as_deref())
    }

    fn effect<How>(&self, item: Item, how: How, unless: Vec<String>) -> Effect<How> {
        let step = self.step();
        let timing = Timing {
            is_background: step.setting.is_background && self.index >= self.end_of_waits,
            follows_sleep: self.has_slept,
            follows_setup: self.setup,
            is_early: self.index + 1 < self.end_of_work,
        };
        Effect { item, how, at: step.command.at.clone(), unless, timing }
    }

    fn make(&mut self, kind: Kind, name: impl Into<String>, how: Making) {
        if self.step().command.blocked_by.is_some() {
            return;
        }

        // What we do not see run is no evidence, but may still be how the script gets a thing.
        let how = if self.step().may_run() || !how.is_evidence() { how } else { Making::Ensures };
        let missing = &self.presence[self.index].missing;
        let unless = if how.is_evidence() { missing.to_vec() } else { Vec::new() };

        let item = Item::new(kind, name);
        if self.made.insert((item.clone(), how, unless.clone())) {
            self.makes.push(self.effect(item, how, unless));
        }
    }

    fn need(&mut self, kind: Kind, name: impl Into<String>, how: Needing) {
        let step = self.step();
        let is_polled = step.poll.is_some_and(|poll| poll.awaits_success)
            && !matches!(how, Needing::PollsForever | Needing::Loads | Needing::Queues);
        let how = if is_polled { Needing::Polls } else { how };
        let item = Item::new(kind, name);

        // A script that looks for one program after another uses the first that it finds.
        let mut unless = self.presence[self.index].missing.to_vec();
        if kind == Kind::Program {
            unless.extend(
                self.preferred.get(&item.name).into_iter().flat_map(|all| all.iter().cloned()),
            );
            unless.retain(|program| *program != item.name);
            unless.sort();
            unless.dedup();
        }
        if step.may_run() && self.needed.insert((item.clone(), how, unless.clone())) {
            self.needs.push(self.effect(item, how, unless));
        }
    }

    fn need_path(&mut self, text: &str, how: Needing) {
        if let Some(located) = self.locate(text) {
            self.need(Kind::Path, located.known_part(), how);
        }
    }

    fn need_paths(&mut self, texts: &[&str], how: Needing) {
        texts.iter().for_each(|text| self.need_path(text, how));
    }

    fn redirections(&mut self) {
        for redirection in &self.step().command.redirections {
            let target = redirection.target.short_text();
            if let Some(address) = target.strip_prefix("/dev/tcp/") {
                self.connect_to(&address.replacen('/', ":", 1));
            }
            match redirection.kind {
                _ if target.starts_with("/dev/") => {}
                Access::Read => self.need_path(&target, Needing::Uses),
                Access::Write => self.write(&target, Making::Writes),
                Access::Append => self.append(&target),
            }
        }
    }

    fn note_setup(&mut self) {
        let step = self.step();
        if !step.may_run() {
            return;
        }

        let invocation = &step.invocation;
        let is_row = |(programs, with): &(&str, &str)| {
            invocation.is_one_of(programs) && (with.is_empty() || has_any(&invocation.words, with))
        };
        let setup = if tools::SETUPS.iter().any(is_row) {
            Setup::Access
        } else if invocation.words.iter().any(|word| word.starts_with("/etc/skel")) {
            Setup::Skeleton
        } else if invocation.is_one_of("code-server openvscode-server")
            && step.setting.is_background
        {
            Setup::Editor
        } else {
            return;
        };
        self.setup = self.setup.max(Some(setup));
    }

    fn locks(&mut self) {
        let step = self.step();
        self.has_waited_for_lock |= locks::waits_for_a_lock(step);
        locks::taken_by(step).for_each(|lock| self.lock(lock));
    }

    fn lock(&mut self, lock: &str) {
        let step = self.step();
        let is_retried = step.poll.is_some();
        let waits = is_retried || self.has_waited_for_lock || locks::waits_by_itself(step, lock);
        self.need(Kind::Lock, lock, if waits { Needing::Queues } else { Needing::Locks });
    }

    fn arguments(&mut self) {
        let invocation = &self.step().invocation;
        let Some(row) = invocation.row else { return self.paths_among(&invocation.words) };
        if row.role == Role::Ignores && row.path_flags.is_empty() {
            return;
        }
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
            Role::Enters => self.need_paths(operands, Needing::Enters),
            Role::Tests => self.test(),
            Role::LooksUp => self.look_up(operands),
            Role::Reads(skipped) => {
                self.search_of_processes(operands);
                // jq's `--arg` has two values, so only its last operand is surely a file.
                let has_pairs = arguments.has("--arg --argjson");
                let skipped = if has_pairs {
                    (skipped + 2).max(operands.len().saturating_sub(1))
                } else {
                    skipped
                };
                let files = operands.get(skipped..).unwrap_or_default().iter();
                for file in files.filter(|file| !file.contains(char::is_whitespace)) {
                    self.need_path(file, Needing::Uses);
                }
            }
            Role::SetsAccess => {
                operands.iter().skip(1).for_each(|path| self.set_access(path, &arguments));
            }
            Role::NeedsPaths => self.paths_among(operands),
            Role::Interprets => self.interpret(&arguments),
            Role::Writes if arguments.has("-a --append") => {
                operands.iter().for_each(|file| self.append(file));
            }
            Role::Writes => operands.iter().for_each(|file| self.write(file, Making::Writes)),
            Role::MakesFolders => operands.iter().for_each(|folder| self.make_folders(folder)),
            Role::MakesEnvironment => {
                self.write(operands.first().unwrap_or(&".venv"), Making::Installs);
            }
            Role::Copies | Role::Links => self.copy(&arguments, row.role),
            Role::Clones => self.clone_repository(&arguments),
            Role::Downloads(flags) => self.download(&arguments, flags),
            Role::Unpacks(flags) => self.unpack(&arguments, flags),
            Role::Installs(manager) => self.install(&arguments, manager),
            Role::Brings(programs) => self.make_programs(programs, Making::Installs),
            Role::Provides(programs) => self.make_programs(programs, Making::Ensures),
            Role::StartsService => self.control_service(operands),
            Role::FindsProcess => self.poll_for_process(operands.last().unwrap_or(&"")),
            Role::Probes => self.connect_to(&operands.join(":")),
            Role::ScansHosts => self.scan_hosts(operands),
            Role::InstallsDotfiles => {
                operands.iter().for_each(|url| self.connect_by_ssh(url));
                self.make(Kind::Path, tools::DOTFILES, Making::Downloads);
                self.make(Kind::Path, PERSONAL_SCRIPT, Making::MayBring);
            }
        }
    }

    /// A word without a slash is more likely a verb or a name than a file.
    fn paths_among(&mut self, words: &[impl AsRef<str>]) {
        let mut before = "";
        for word in words.iter().map(AsRef::as_ref) {
            let (flag, text) = word.split_once('=').unwrap_or((before, word));
            before = word;
            // Where the script has not chosen a folder, `owner/name` is more likely no file.
            let is_in_chosen_folder = self.folder.as_deref() != Some(path::START);
            let is_path = text.starts_with(['/', '~'])
                || ["./", "../", "${"].iter().any(|start| text.starts_with(start))
                || (is_in_chosen_folder && text.contains('/') && !text.starts_with('-'));
            // The address of one of Coder's apps starts with `/@`.
            if !is_path || text.contains(char::is_whitespace) || text.starts_with("/@") {
                continue;
            }
            if is_listed(known::OUTPUT_FLAGS, flag) {
                self.write(text, Making::Ensures);
            } else {
                self.need_executable(text, Needing::Uses);
            }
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
}
