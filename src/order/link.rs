//! A resolved rule, and how much a finding about its scripts proves.

use std::rc::Rc;

use crate::coder::{Build, Phase, Requires, Rule, Script, Site, Standing};
use crate::diagnostic::{Diagnostic, Label, words};
use crate::eval::Condition;
use crate::source::Span;
use crate::terraform::{NodeId, Tree};

/// The edges of one rule instance: each of `run` waits for each of `after`.
pub struct Link {
    pub header: Span,
    pub node: NodeId,
    pub phase: Phase,
    /// `None` if it is unknown.
    pub requires: Option<Requires>,
    pub requires_span: Option<Span>,
    /// Neither side is empty or has a script twice, and the surest scripts come first.
    pub run: Vec<Member>,
    pub after: Vec<Member>,
    /// Present if the edges may not exist.
    pub condition: Option<Rc<Condition>>,
}

/// A script, as a rule selects it.
#[derive(Clone)]
pub struct Member {
    pub script: Rc<Script>,
    pub selector: Span,
    /// Where the selector's name is written, if that is elsewhere, such as in a YAML file.
    pub name: Option<Span>,
    /// It is selected by name, and not through its module.
    pub is_direct: bool,
}

/// One instance of a rule, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub build: &'a Build<'a>,
    pub tree: &'a Tree,
    pub site: &'a Site,
    pub rule: &'a Rule,
}

/// A fault, if the scripts that it rests on exist. `on_evidence` says how much that proves.
pub(super) struct Suspicion<'m> {
    pub fault: Diagnostic,
    pub evidence: Vec<&'m Member>,
}

impl Link {
    /// How sure we are that `member` takes part in this link.
    pub fn standing(&self, member: &Member) -> Standing {
        if self.condition.is_some() { Standing::Maybe } else { member.script.standing() }
    }
}

impl Member {
    /// The script for a message, with the release that it is in.
    pub fn name(&self, tree: &Tree) -> String {
        let address = self.script.address();
        match &tree.node(self.script.instance.node).provenance.release {
            Some(release) => format!("{address}{}", mention(release)),
            None => address.to_string(),
        }
    }

    /// The calls that lead from the rule's module to the script, and then `message` at the script
    /// itself.
    pub fn trail(&self, tree: &Tree, rule_node: NodeId, span: Span, message: String) -> Vec<Label> {
        let depth_of_rule = tree.calls_to(rule_node).len();
        let calls = tree.call_labels(self.script.instance.node).into_iter().skip(depth_of_rule);

        let mut labels: Vec<_> = calls.filter(|call| call.span != span).collect();
        labels.push(Label::new(span, message));
        labels
    }
}

/// Lowers a finding to what its evidence proves. `None` if it needs two unknowns to go its way,
/// which may exclude each other.
pub(super) fn on_evidence<'a>(
    mut finding: Diagnostic,
    tree: &Tree,
    conditions: impl IntoIterator<Item = &'a Rc<Condition>>,
    scripts: impl IntoIterator<Item = &'a Script>,
) -> Option<Diagnostic> {
    let mut conditions: Vec<&Rc<Condition>> = conditions.into_iter().collect();
    let mut assumptions = Vec::new();
    for script in scripts {
        conditions.extend(&script.instance.condition);
        assumptions.extend(script.assumed.as_deref().map(String::from));
        if let Some(release) = &tree.node(script.instance.node).provenance.release {
            name_once(&mut finding, release, script.assumed.as_deref() == Some(release));
        }
        if script.opaque.is_some() {
            assumptions.push(format!("that {} has scripts", script.address()));
        }
    }
    assumptions.sort();
    assumptions.dedup();

    let mut unknown = None;
    if let Some(first) = conditions.first() {
        if conditions.iter().any(|other| !Rc::ptr_eq(first, other)) {
            return None;
        }
        assumptions.push("that what depends on an unknown value exists".into());
        unknown = Some(Label::new(first.span, format!("unknown: {}", first.unknown.cause.reason)));
    }

    if assumptions.is_empty() {
        return Some(finding);
    }
    Some(finding.assuming(&words::some_of(assumptions.into_iter())).labels(unknown))
}

/// What follows the address of a script of that release.
fn mention(release: &str) -> String {
    format!(" (in {release})")
}

/// Gives the finding a headline that mentions a release once, or never if an assumption names it.
fn name_once(finding: &mut Diagnostic, release: &str, is_assumed: bool) {
    let mention = mention(release);
    let text = finding.headline.as_ref().unwrap_or(&finding.message);
    let Some((before, after)) = text.split_once(&mention) else { return };

    let first = if is_assumed { "" } else { &mention };
    finding.headline = Some(format!("{before}{first}{}", after.replace(&mention, "")));
}
