//! The tests that expressions have made on each input, in any build so far.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Input;
use super::parameter::Parameter;
use super::pattern::Pattern;
use crate::eval::Number;
use crate::limits;

#[derive(Default)]
pub struct Hints {
    tests: RefCell<FxHashMap<Input, Tests>>,
    count: Cell<usize>,
    /// Every build reads the same few patterns, and compiling one is slow.
    patterns: RefCell<FxHashMap<String, Option<Rc<Pattern>>>>,
    /// The parameters whose options and validation are the same in every build, by address.
    pub(super) definitions: RefCell<FxHashMap<Rc<str>, Rc<Parameter>>>,
}

/// One thing that was learned of an input.
#[derive(Clone)]
pub(super) enum Hint {
    Text(String),
    Number(Number),
    /// A list is asked whether it has this element.
    Member(String),
    /// The length of a text or a list is compared with this.
    Length(usize),
    Search(Position, String),
    Regex(String),
    /// A text that is split at this, or a part of which is compared with this.
    Piece(String),
    /// It is tested after its case or its outer spaces were changed.
    Folded,
    /// No few values stand for the others.
    NeedsAll,
    /// A variable without a value is compared with null.
    Null,
    /// It is a `count`, or its length is, so it is compared as `count.index` too.
    Counted,
    /// A `count` or an index is computed from it.
    MayOverflow,
    Preset(String),
}

/// Where in a text another is looked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Position {
    Prefix,
    Suffix,
    Anywhere,
}

/// All the hints of one input.
#[derive(Default)]
pub(super) struct Tests {
    pub texts: BTreeSet<String>,
    pub numbers: BTreeSet<Number>,
    pub members: BTreeSet<String>,
    pub lengths: BTreeSet<usize>,
    pub searches: BTreeSet<(Position, String)>,
    pub regexes: BTreeMap<String, Rc<Pattern>>,
    pub pieces: BTreeSet<String>,
    pub presets: BTreeSet<String>,
    pub is_folded: bool,
    pub needs_all: bool,
    pub has_null_test: bool,
    pub is_counted: bool,
    pub may_overflow: bool,
    /// There were more tests than we keep.
    pub is_overflowing: bool,
}

impl Hints {
    pub(super) fn count(&self) -> usize {
        self.count.get()
    }

    pub(super) fn with<T>(&self, input: &Input, read: impl FnOnce(&Tests) -> T) -> T {
        read(self.tests.borrow().get(input).unwrap_or(&Tests::default()))
    }

    /// `None` if we cannot compile it.
    pub(super) fn pattern(&self, source: &str) -> Option<Rc<Pattern>> {
        let mut patterns = self.patterns.borrow_mut();
        patterns.entry(source.into()).or_insert_with(|| Pattern::new(source).map(Rc::new)).clone()
    }

    pub fn add_preset(&self, parameter: &str, value: &str) {
        self.add(&Input::Parameter(parameter.into()), Hint::Preset(value.into()));
    }

    pub(super) fn add(&self, input: &Input, hint: Hint) {
        let mut all = self.tests.borrow_mut();
        let tests = all.entry(input.clone()).or_default();

        let is_new = match hint {
            Hint::Preset(value) => tests.presets.insert(value),
            Hint::Piece(text) => {
                tests.pieces.len() < limits::TEXT_PIECES && tests.pieces.insert(text)
            }
            Hint::Folded => !std::mem::replace(&mut tests.is_folded, true),
            Hint::NeedsAll => !std::mem::replace(&mut tests.needs_all, true),
            Hint::Null => !std::mem::replace(&mut tests.has_null_test, true),
            Hint::Counted => !std::mem::replace(&mut tests.is_counted, true),
            Hint::MayOverflow => !std::mem::replace(&mut tests.may_overflow, true),
            _ if tests.len() >= limits::COMPARED_VALUES => {
                tests.is_overflowing = true;
                false
            }
            Hint::Text(text) => tests.texts.insert(text),
            Hint::Number(number) => tests.numbers.insert(number),
            Hint::Member(text) => tests.members.insert(text),
            Hint::Length(length) => tests.lengths.insert(length),
            Hint::Search(search, text) => tests.searches.insert((search, text)),
            Hint::Regex(source) => self
                .pattern(&source)
                .is_some_and(|pattern| tests.regexes.insert(source, pattern).is_none()),
        };
        self.count.set(self.count.get() + usize::from(is_new));
    }
}

impl Tests {
    pub fn len(&self) -> usize {
        self.texts.len()
            + self.numbers.len()
            + self.members.len()
            + self.lengths.len()
            + self.searches.len()
            + self.regexes.len()
    }
}

impl Position {
    pub fn finds(self, wanted: &str, text: &str) -> bool {
        match self {
            Self::Prefix => text.starts_with(wanted),
            Self::Suffix => text.ends_with(wanted),
            Self::Anywhere => text.contains(wanted),
        }
    }
}
