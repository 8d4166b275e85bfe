//! What a module's scripts make and need, and under which inputs.
//!
//! This is found by experiment, with the reader that a check uses for a module on disk. A *probe*
//! gives each input one state. Where a probe shows a new fact, each input is changed in turn: the
//! changes that take the fact away are its condition, and those that show other new facts are
//! examined next.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::inputs::{Form, Input, MARK};
use super::with_template;
use crate::coder::{Build, SCRIPT};
use crate::diagnostic::When;
use crate::effects::{Effects, Making, Needing};
use crate::eval::Scope;
use crate::modules::catalog::BuiltIn;
use crate::scripts::{Library, ScriptText, is_hook};
use crate::terraform::{Declaration, Given, Loader, Mode, Tree};

/// How many probes of one release are examined.
const MOST_PROBES: usize = 24;
/// The outputs by which other scripts and modules find a clone.
const PLACES: [&str; 2] = ["repo_dir", "folder_name"];

/// What a fact is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Script(String),
    /// The text that a call gives to a hook of the module that it wraps.
    Hook {
        call: String,
        input: String,
    },
    Output(String),
}

/// The lines of the catalogue for each subject.
pub type Lines = BTreeMap<Subject, Vec<String>>;

/// The statements of each text that was read. Most probes, and most releases, share their texts.
#[derive(Default)]
pub struct Texts(RefCell<FxHashMap<String, Rc<[Vec<String>]>>>);

/// The state of each input, by its index.
type Probe = Vec<usize>;
/// A subject that does not exist in a probe, or fails, is absent.
type Observed = BTreeMap<Subject, IndexSet<String>>;
/// Tests that must all hold: an input, one of its states, and whether it must be in that state.
type Condition = Vec<(usize, usize, bool)>;

struct Experiment<'a> {
    loader: &'a Loader,
    folder: &'a Path,
    texts: &'a Texts,
    inputs: Vec<Input>,
}

pub fn of_module(loader: &Loader, folder: &Path, texts: &Texts) -> Lines {
    let inputs = with_template(loader, folder, &BuiltIn::new(""), &[], |template| {
        let build = Build::new(template, When::default());
        let variables = template.tree().root().variables.values().enumerate();
        variables
            .filter_map(|(index, variable)| Input::new(&build.evaluator, variable, index))
            .collect()
    });
    let mut experiment = Experiment { loader, folder, texts, inputs };
    experiment.drop_ordinary_defaults();

    let mut lines = Lines::new();
    for ((subject, statement), conditions) in experiment.conditions() {
        lines.entry(subject).or_default().extend(experiment.line(&statement, &conditions));
    }
    lines
}

impl Texts {
    /// What the catalogue keeps of a text's effects.
    fn statements(&self, text: &ScriptText) -> Rc<[Vec<String>]> {
        let read = || of_concern(&[text.shell.effects().clone()]).into();
        self.0.borrow_mut().entry(text.strings().collect()).or_insert_with(read).clone()
    }
}

/// The statements of some texts, without what cannot be a race with another script: a module's own
/// files and variables, a name that is partly unknown, a program that it can do without, and a need
/// for what it makes itself.
pub fn of_concern(texts: &[Rc<Effects>]) -> Vec<Vec<String>> {
    let all = || texts.iter();
    let is_plain = |word: &String| {
        let is_own = word.contains("/.coder-modules")
            || (word.starts_with("/tmp/") && word.ends_with(".sh"))
            || (word.starts_with("${") && !word.starts_with("${CODER_"));
        !is_own && word.chars().all(|c| c.is_ascii_alphanumeric() || "${}-_./:@+~".contains(c))
    };
    let is_made = |words: &[String], counts: fn(Making) -> bool| {
        let mut makes = all().flat_map(|effects| &effects.makes).filter(|make| counts(make.how));
        makes.any(|make| make.item.kind.word() == words[1] && make.item.name == words[2])
    };

    let is_idle = |words: &[String]| {
        let mut needings = all().flat_map(|effects| &effects.needs).map(|need| need.how);
        match needings.find(|how| how.word() == words[0]) {
            Some(Needing::Tries) => true,
            Some(how) if how.is_poll() || how == Needing::Loads => {
                is_made(words, Making::is_evidence)
            }
            Some(_) => is_made(words, |how| how != Making::MakesFolder),
            None => {
                [Making::MakesFolder.word(), Making::Ensures.word()].contains(&words[0].as_str())
                    && is_made(words, Making::is_evidence)
            }
        }
    };
    let statements = all().flat_map(|effects| effects.statements());
    statements.filter(|words| words.iter().all(is_plain) && !is_idle(words)).collect()
}

impl Experiment<'_> {
    /// A default that the scripts treat like any other text needs no state: the slot covers it.
    fn drop_ordinary_defaults(&mut self) {
        for index in 0..self.inputs.len() {
            if !self.inputs[index].has_written_default() {
                continue;
            }
            let mut probe = vec![0; self.inputs.len()];
            let defaults = self.observe(&probe);
            probe[index] = 1;
            let marked = self.observe(&probe);

            // Each statement that differs has a slot, and none is lost.
            let before = |subject| defaults.get(subject).cloned().unwrap_or_default();
            let is_ordinary = marked.iter().all(|(subject, statements)| {
                let before = before(subject);
                statements.len() >= before.len()
                    && statements.iter().all(|line| line.contains('{') || before.contains(line))
            });
            if is_ordinary {
                self.inputs[index].states.remove(0);
            }
        }
    }

    /// Each fact, with the conditions of which any one makes it hold.
    fn conditions(&self) -> IndexMap<(Subject, String), Vec<Condition>> {
        let mut known: IndexMap<_, Vec<Condition>> = IndexMap::new();
        let first = vec![0; self.inputs.len()];
        let mut pending = VecDeque::from([(self.observe(&first), first)]);
        let mut examined = 0;

        while let Some((observed, probe)) = pending.pop_front() {
            let facts = observed.iter().flat_map(|(subject, statements)| {
                statements.iter().map(|statement| (subject.clone(), statement.clone()))
            });
            let is_explained = |fact: &_| {
                known.get(fact).is_some_and(|all| all.iter().any(|one| holds(one, &probe)))
            };
            let fresh: Vec<_> = facts.filter(|fact| !is_explained(fact)).collect();
            if (fresh.is_empty() && examined > 0) || examined == MOST_PROBES {
                continue;
            }

            examined += 1;
            let changes = self.changes(&probe);
            for fact in fresh {
                let condition = self.condition(&fact, &probe, &changes);
                known.entry(fact).or_default().push(condition);
            }
            pending.extend(changes);
        }
        known
    }

    /// The probes that differ from this one in one input.
    fn changes(&self, probe: &Probe) -> Vec<(Observed, Probe)> {
        let mut changes = Vec::new();
        for (index, input) in self.inputs.iter().enumerate() {
            for state in (0..input.states.len()).filter(|state| *state != probe[index]) {
                let mut changed = probe.clone();
                changed[index] = state;
                changes.push((self.observe(&changed), changed));
            }
        }
        changes
    }

    fn condition(
        &self,
        (subject, statement): &(Subject, String),
        probe: &Probe,
        changes: &[(Observed, Probe)],
    ) -> Condition {
        let lacks =
            |observed: &Observed| observed.get(subject).is_some_and(|all| !all.contains(statement));
        let mut condition = Condition::new();
        for (index, input) in self.inputs.iter().enumerate() {
            let lacking = changes
                .iter()
                .filter(|(observed, changed)| changed[index] != probe[index] && lacks(observed));
            let lacking: Vec<usize> = lacking.map(|(_, changed)| changed[index]).collect();

            let has_test = |state: usize| input.states[state].test.is_some();
            if !lacking.is_empty()
                && lacking.len() + 1 == input.states.len()
                && has_test(probe[index])
                || !lacking.iter().all(|state| has_test(*state))
            {
                condition.push((index, probe[index], true));
            } else {
                condition.extend(lacking.into_iter().map(|state| (index, state, false)));
            }
        }
        condition
    }

    /// `None` for what a module does only to prepare a hook.
    fn line(&self, statement: &str, conditions: &[Condition]) -> Option<String> {
        let mut ways = IndexSet::new();
        for condition in conditions {
            let (hooks, others): (Condition, Condition) =
                condition.iter().partition(|(index, ..)| self.inputs[*index].form == Form::Hook);
            if statement.starts_with("hook ") || hooks.iter().all(|(.., is_default)| *is_default) {
                let tests = others.into_iter().map(|(index, state, is_in_it)| {
                    let Input { name, form, states, .. } = &self.inputs[index];
                    match (states[state].test.as_deref().unwrap_or("?"), is_in_it) {
                        // An error can rest on an output, so an odd address leaves it unknown.
                        ("blank", false)
                            if *form == Form::Url && statement.starts_with("value ") =>
                        {
                            format!("{name} is wordlike")
                        }
                        (test, true) => format!("{name} is {test}"),
                        (test, false) => format!("{name} is not {test}"),
                    }
                });
                ways.insert(tests.collect::<Vec<_>>().join(" and "));
            }
        }

        match Vec::from_iter(ways) {
            ways if ways.is_empty() => None,
            ways if ways.contains(&String::new()) => Some(statement.into()),
            ways => Some(format!("{statement} if {}", ways.join(" or "))),
        }
    }

    fn observe(&self, probe: &Probe) -> Observed {
        let values = self.inputs.iter().zip(probe).filter_map(|(input, &state)| {
            Some((input.name.clone(), Given::Text(input.states[state].value.clone()?)))
        });
        let values: Vec<_> = values.collect();

        with_template(self.loader, self.folder, &BuiltIn::new(""), &values, |template| {
            let build = Build::new(template, filled_in(template.tree()));
            let mut observed = self.of_outputs(&build);
            for (subject, text) in texts(&build) {
                let statements = self.texts.statements(&text);
                observed.insert(
                    subject,
                    statements.iter().filter_map(|words| self.statement(words)).collect(),
                );
            }
            observed
        })
    }

    fn of_outputs(&self, build: &Build) -> Observed {
        let mut observed = Observed::new();
        for (name, output) in &build.template.tree().root().outputs {
            let is_place = PLACES.contains(&name.as_str());
            let Some(value) = output.body.value("value").filter(|_| is_place) else { continue };

            let value = build.evaluator.evaluate(&Scope::inside(&build.evaluator.root), value).ok();
            let word = value.and_then(|value| self.slotted(value.as_str()?, false));
            let line =
                word.filter(|word| word.contains('{')).map(|word| format!("value \"{word}\""));
            observed.insert(Subject::Output(name.clone()), line.into_iter().collect());
        }
        observed
    }

    /// A hook's marker is a file that it tests for in the folder where it runs.
    fn statement(&self, words: &[String]) -> Option<String> {
        if let Some((folder, file)) = words.get(2)?.rsplit_once('/')
            && let Some(hook) =
                self.inputs.iter().find(|input| input.form == Form::Hook && input.marker == file)
        {
            return Some(format!("hook {{{}}} {}", hook.name, self.slotted(folder, true)?));
        }

        let words: Vec<String> =
            words.iter().map(|word| self.slotted(word, true)).collect::<Option<_>>()?;
        Some(format!("effect {}", words.join(" ")))
    }

    /// `None` if a marker has been changed, so that no slot says what became of it.
    fn slotted(&self, word: &str, is_tidied: bool) -> Option<String> {
        // Braces are for slots.
        let word = word.replace('{', "(").replace('}', ")");
        let word = self.inputs.iter().fold(word, |word, input| input.slotted(&word, is_tidied));
        (!word.to_lowercase().contains(MARK) && !word.contains([' ', '"', '\\'])).then_some(word)
    }
}

/// The start in which the user has filled in each of the module's own fields for free text.
pub fn filled_in(tree: &Tree) -> When {
    let is_free_text = |parameter: &&Arc<Declaration>| {
        parameter.block.body.blocks_of("option").next().is_none()
            && parameter.value("type").is_none_or(|kind| kind.as_str() == Some("string"))
    };
    let parameters = tree
        .modules()
        .flat_map(|(_, module)| module.of_kind(Mode::Data, "coder_parameter"))
        .filter(is_free_text);
    let names = parameters.filter_map(|parameter| parameter.value("name")?.as_str());
    When { parameters: names.map(|name| (name.into(), MARK.into())).collect(), ..When::default() }
}

fn holds(condition: &Condition, probe: &Probe) -> bool {
    condition.iter().all(|&(index, state, is_in_it)| (probe[index] == state) == is_in_it)
}

/// The text of each script of the module, and each text of its own that it has another module run.
fn texts(build: &Build) -> Vec<(Subject, ScriptText)> {
    let library = Library::of(build.template);
    let mut texts = Vec::new();
    for block in build.template.tree().root().declarations.values() {
        let arguments = block.block.body.attributes.iter().filter_map(|argument| {
            let is_passed_on =
                argument.value.as_reference().is_some_and(|value| value.root == "var");
            let subject = match block.mode {
                Mode::Resource if block.kind == SCRIPT && argument.name == "script" => {
                    Subject::Script(block.name.clone())
                }
                Mode::Module if is_hook(&argument.name) && !is_passed_on => {
                    Subject::Hook { call: block.name.clone(), input: argument.name.clone() }
                }
                _ => return None,
            };
            Some((subject, &argument.name))
        });

        for (subject, argument) in arguments {
            let Some(instance) = build.instances(Tree::ROOT, block).into_iter().next() else {
                continue;
            };
            if build.evaluator.argument(&instance, argument).is_ok() {
                let found = library.inventory(build).texts(&instance, argument).unwrap_or_default();
                texts.extend(found.into_iter().map(|text| (subject.clone(), text)));
            }
        }
    }
    texts
}
