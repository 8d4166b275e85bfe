//! The state of the shell as one value, which is copied at a branch and joined after it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Word;
use super::source::{Byte, are_equal};
use super::syntax::Statement;

/// Its parts are shared until one is changed, so a copy is cheap.
#[derive(Clone, Default)]
pub struct State {
    /// A name that is missing has the value that the environment gave it.
    pub variables: Rc<FxHashMap<Rc<str>, Variable>>,
    /// The environment may no longer be what the caller told us.
    pub has_other_environment: bool,
    /// An assignment may change any other variable, as it does through `declare -n`.
    pub has_aliased_variables: bool,
    pub arguments: Option<Rc<[Word]>>,
    pub functions: Rc<FxHashMap<Rc<str>, Function>>,
    pub options: Options,
    /// The text of each file and pipe that is wholly known.
    pub files: Rc<FxHashMap<FileKey, Rc<Vec<Byte>>>>,
    /// The file that was written last, unless something has run since that may have changed it.
    pub fresh_file: Option<FileKey>,
    /// Standard input, where it is text that the script made, and how much of it has been read.
    pub input: Option<(Rc<[Byte]>, usize)>,
    pub descriptors: Rc<[Descriptor; DESCRIPTORS]>,
    /// Each `EXIT` trap that may be set. It is empty if there is surely none.
    pub exit_traps: Vec<Option<Word>>,
    /// The jobs that never end and that `wait` waits for, by their places.
    pub endless_jobs: Vec<usize>,
    /// `$!`
    pub last_job: Option<usize>,
    /// The words of those commands that the caller takes to succeed, and that have surely run.
    pub passed: Rc<Vec<Rc<str>>>,
}

/// A shell has the descriptors 0 to 9. All others count as one more.
pub const DESCRIPTORS: usize = 11;

/// A resolved path, or the name of a pipe.
pub type FileKey = Rc<str>;

#[derive(Clone, Default)]
pub struct Variable {
    /// There are none if it is unset, and one unless it is an array.
    pub elements: Rc<[Word]>,
    /// Any elements may follow. So a variable that is wholly unknown has none and is open.
    pub is_open: bool,
    /// On some path it has had several elements, which a plain assignment does not remove.
    pub may_be_array: bool,
    pub is_exported: bool,
    pub is_read_only: bool,
    /// It has an attribute that changes what is assigned, such as `declare -i`.
    pub is_converted: bool,
    /// What it hides until the call with this number ends.
    pub hidden: Option<Rc<(usize, Option<Variable>)>>,
}

#[derive(Clone)]
pub struct Function {
    /// Each definition that may hold. `None` stands for no definition.
    pub bodies: Vec<Option<Rc<Statement>>>,
    pub is_exported: bool,
}

/// Each is `None` where it is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// `set -e`
    pub errexit: Option<bool>,
    pub pipefail: Option<bool>,
    /// `set -a`
    pub allexport: Option<bool>,
}

#[derive(Clone)]
pub struct Descriptor {
    pub sink: Sink,
    pub file: Option<FileKey>,
    /// It keeps the script's standard output or error open.
    pub holds_output: bool,
    /// `>&-` has closed it on some path, so to copy it or to write to it may fail.
    pub may_be_closed: bool,
}

#[derive(Clone, Copy)]
pub enum Sink {
    /// The output or the error stream that the script was started with.
    Inherited,
    /// Another command, or a substitution.
    Pipe,
    /// A file, a device such as `/dev/null`, or nothing.
    File,
    Unknown,
}

impl Default for Options {
    fn default() -> Self {
        Self { errexit: Some(false), pipefail: Some(false), allexport: Some(false) }
    }
}

impl Default for Descriptor {
    fn default() -> Self {
        Self { sink: Sink::Unknown, file: None, holds_output: false, may_be_closed: false }
    }
}

impl Descriptor {
    pub fn is_like(&self, other: &Self) -> bool {
        self.file == other.file
            && self.holds_output == other.holds_output
            && self.may_be_closed == other.may_be_closed
    }
}

impl State {
    /// What it costs to copy or join it.
    pub fn size(&self) -> usize {
        self.variables.len() + self.functions.len() + self.files.len() + self.passed.len()
    }

    /// What it costs to hold its lists against those of another state.
    pub fn comparisons(&self) -> usize {
        let bodies = self.functions.values().map(|function| function.bodies.len().pow(2));
        let traps =
            self.exit_traps.iter().flatten().map(|text| text.size() * self.exit_traps.len());
        bodies.chain(traps).sum::<usize>()
            + self.endless_jobs.len().pow(2)
            + self.passed.len().pow(2) / 64
    }

    pub fn holds_output(&self) -> bool {
        self.descriptors.iter().any(|descriptor| descriptor.holds_output)
    }

    /// Keeps only what also holds in `other`. Returns whether that is less than before.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut is_changed = self.join_variables(other) | self.join_functions(other);

        is_changed |= raise(&mut self.has_other_environment, other.has_other_environment)
            | raise(&mut self.has_aliased_variables, other.has_aliased_variables)
            | agree(&mut self.options.errexit, &other.options.errexit, PartialEq::eq)
            | agree(&mut self.options.pipefail, &other.options.pipefail, PartialEq::eq)
            | agree(&mut self.options.allexport, &other.options.allexport, PartialEq::eq)
            | agree(&mut self.arguments, &other.arguments, Rc::ptr_eq)
            | agree(&mut self.input, &other.input, |a, b| Rc::ptr_eq(&a.0, &b.0) && a.1 == b.1)
            | agree(&mut self.fresh_file, &other.fresh_file, PartialEq::eq)
            | agree(&mut self.last_job, &other.last_job, PartialEq::eq)
            | self.join_files(other)
            | self.join_traps(other);

        let jobs = self.endless_jobs.len();
        self.endless_jobs.retain(|job| other.endless_jobs.contains(job));
        is_changed |= self.endless_jobs.len() < jobs;

        if !Rc::ptr_eq(&self.passed, &other.passed) {
            let shared = self.passed.iter().zip(other.passed.iter()).take_while(|(a, b)| a == b);
            let (shared, later) = self.passed.split_at(shared.count());
            let is_passed = |command: &&Rc<str>| other.passed[shared.len()..].contains(command);
            self.passed =
                Rc::new(shared.iter().chain(later.iter().filter(is_passed)).cloned().collect());
        }

        is_changed | self.join_descriptors(other)
    }

    fn join_descriptors(&mut self, other: &Self) -> bool {
        if Rc::ptr_eq(&self.descriptors, &other.descriptors) {
            return false;
        }

        let mut is_changed = false;
        for (index, theirs) in other.descriptors.iter().enumerate() {
            let ours = &self.descriptors[index];
            let holds_output = ours.holds_output && theirs.holds_output;
            let may_be_closed = ours.may_be_closed || theirs.may_be_closed;
            let is_known = ours.file.is_some() || ours.holds_output;
            if (is_known && !ours.is_like(theirs)) || may_be_closed != ours.may_be_closed {
                Rc::make_mut(&mut self.descriptors)[index] =
                    Descriptor { holds_output, may_be_closed, ..Descriptor::default() };
                is_changed = true;
            }
        }
        is_changed
    }

    pub fn join_files(&mut self, other: &Self) -> bool {
        if Rc::ptr_eq(&self.files, &other.files) {
            return false;
        }
        let count = self.files.len();
        Rc::make_mut(&mut self.files).retain(|key, ours| {
            other
                .files
                .get(key)
                .is_some_and(|theirs| Rc::ptr_eq(ours, theirs) || are_equal(ours, theirs))
        });
        self.files.len() < count
    }

    fn join_variables(&mut self, other: &Self) -> bool {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return false;
        }

        let variables = Rc::make_mut(&mut self.variables);
        let mut is_changed = false;
        for (name, ours) in variables.iter_mut() {
            is_changed |= ours.join(other.variables.get(name).unwrap_or(&Variable::unknown()));
        }
        for (name, theirs) in other.variables.iter() {
            if !variables.contains_key(name) {
                let mut ours = Variable::unknown();
                ours.join(theirs);
                variables.insert(name.clone(), ours);
                is_changed = true;
            }
        }
        is_changed
    }

    fn join_functions(&mut self, other: &Self) -> bool {
        if Rc::ptr_eq(&self.functions, &other.functions) {
            return false;
        }

        let undefined = Function { bodies: vec![None], is_exported: false };
        let functions = Rc::make_mut(&mut self.functions);
        for name in other.functions.keys() {
            functions.entry(name.clone()).or_insert_with(|| undefined.clone());
        }

        let mut is_changed = false;
        for (name, ours) in functions {
            let theirs = other.functions.get(name).unwrap_or(&undefined);
            ours.is_exported |= theirs.is_exported;
            is_changed |= unite(&mut ours.bodies, &theirs.bodies, Rc::ptr_eq);
        }
        is_changed
    }

    fn join_traps(&mut self, other: &Self) -> bool {
        if self.exit_traps.is_empty() && other.exit_traps.is_empty() {
            return false;
        }
        if self.exit_traps.is_empty() {
            self.exit_traps.push(None);
        }
        let theirs = if other.exit_traps.is_empty() { &[None] } else { &other.exit_traps[..] };
        unite(&mut self.exit_traps, theirs, |a, b| are_equal(&a.bytes, &b.bytes))
    }
}

impl Variable {
    pub fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// Arrays keep the elements with which both start.
    fn join(&mut self, other: &Self) -> bool {
        let is_same = |(a, b): &(&Word, &Word)| {
            a.is_one_field == b.is_one_field
                && (Rc::ptr_eq(&a.bytes, &b.bytes) || are_equal(&a.bytes, &b.bytes))
        };
        let count = self.elements.len();
        let shared = match Rc::ptr_eq(&self.elements, &other.elements) {
            true => count,
            false => self.elements.iter().zip(other.elements.iter()).take_while(is_same).count(),
        };
        if shared < count {
            self.elements = self.elements[..shared].into();
        }

        // Where only one path has made it local, what it hides is not known.
        let is_hiding_same = match (&self.hidden, &other.hidden) {
            (Some(ours), Some(theirs)) => Rc::ptr_eq(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        if !is_hiding_same {
            let call = self.hidden.iter().chain(&other.hidden).map(|hidden| hidden.0).max();
            self.hidden = call.map(|call| Rc::new((call, Some(Self::unknown()))));
        }

        let is_unexported = self.is_exported && !other.is_exported;
        self.is_exported &= other.is_exported;
        self.is_converted |= other.is_converted || self.is_read_only != other.is_read_only;

        let is_open = other.is_open || shared < count.max(other.elements.len());
        let is_raised =
            raise(&mut self.is_open, is_open) | raise(&mut self.may_be_array, other.may_be_array);
        is_raised || shared < count || is_unexported
    }
}

fn raise(flag: &mut bool, other: bool) -> bool {
    let is_changed = other && !*flag;
    *flag |= other;
    is_changed
}

/// Forgets a value that the other path does not have too.
fn agree<T>(ours: &mut Option<T>, theirs: &Option<T>, is_same: impl Fn(&T, &T) -> bool) -> bool {
    ours.take_if(|ours| !theirs.as_ref().is_some_and(|theirs| is_same(ours, theirs))).is_some()
}

/// Adds the other path's alternatives.
fn unite<T: Clone>(
    ours: &mut Vec<Option<T>>,
    theirs: &[Option<T>],
    is_same: impl Fn(&T, &T) -> bool,
) -> bool {
    let count = ours.len();
    for new in theirs {
        let is_known = ours.iter().any(|known| match (known, new) {
            (Some(known), Some(new)) => is_same(known, new),
            _ => known.is_none() && new.is_none(),
        });
        if !is_known {
            ours.push(new.clone());
        }
    }
    ours.len() > count
}
