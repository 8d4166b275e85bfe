//! A rule that is to be written, and its text.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::agent::Move;
use super::home::{Home, ORDER, unused_name};
use super::layout::{Argument, Style, WIDTH};
use crate::coder::{Phase, Requires, SCRIPT};
use crate::diagnostic::words;
use crate::order::plan::Proposal;
use crate::syntax::is_name_character;

/// A merged rule gives this many of its reasons.
const MOST_REASONS: usize = 4;

/// It refers to no build, so it can be kept and compared across them.
#[derive(Clone)]
pub struct NewRule {
    pub(super) home: Arc<Home>,
    /// The selectors of `run` and of `after`.
    pub(super) sides: [BTreeSet<String>; 2],
    pub(super) phase: Phase,
    pub(super) states_phase: bool,
    pub(super) requires: Requires,
    /// Sentences for the comment above it.
    pub(super) reasons: Vec<String>,
    /// The agents' own scripts that it selects.
    pub(super) moves: Vec<Arc<Move>>,
}

impl NewRule {
    /// Takes in what another build says of the same rule, since it is written once for all of them.
    /// Returns false if no one rule suits both.
    pub fn absorb(&mut self, other: &NewRule) -> bool {
        if self.home.module.folder != other.home.module.folder
            || self.sides != other.sides
            || self.phase != other.phase
            || self.requires != other.requires
        {
            return false;
        }

        self.states_phase |= other.states_phase;
        true
    }

    /// What it does, such as `coder_script.b wait for module.a`.
    pub fn in_words(&self) -> String {
        let [run, after] = self.sides.each_ref().map(|side| words::some_of(side.iter().cloned()));
        format!("{run} wait for {after}")
    }

    pub fn needs_move(&self) -> bool {
        !self.moves.is_empty()
    }

    /// What to do, as the end of a sentence. It shows `rules` only if they can be pasted as they are.
    pub fn in_help(rules: &[NewRule]) -> String {
        let moves = rules.iter().flat_map(|rule| &rule.moves);
        let moves = BTreeSet::from_iter(moves.map(|moved| moved.old_address()));
        if moves.is_empty() {
            return format!("add this:\n{}", Self::example(rules));
        }
        format!(
            "move {} into a `{SCRIPT}` and add a rule, as `--advice --fix --unsafe-fixes` does",
            words::some_of(moves.into_iter())
        )
    }

    /// A data source of its own that has `rules`.
    fn example(rules: &[NewRule]) -> String {
        let Some(first) = rules.first() else { return String::new() };
        let [run, after] = first.sides.each_ref().map(|side| {
            let selector = side.first().map_or("", String::as_str);
            selector.split_once('.').map_or(selector, |(_, name)| name)
        });
        let stem = format!("{run}_after_{after}").replace(|c| !is_name_character(c), "_");
        let name = unused_name(&first.home.module, &format!("data.{ORDER}"), &stem);

        let style = plain_style();
        let blocks: Vec<String> =
            super::merge::merged(rules.to_vec()).iter().map(|rule| rule.text(&style)).collect();
        data_source(&style, &first.home, &name, &blocks).trim_end().to_owned()
    }

    pub(super) fn comment(&self, style: &Style) -> String {
        let mut shown: Vec<&str> = self.reasons.iter().map(String::as_str).collect();
        if shown.len() > MOST_REASONS {
            shown.truncate(MOST_REASONS - 1);
            shown.push("The others wait for like reasons.");
        }
        shown.into_iter().map(|reason| style.comment(1, reason)).collect()
    }

    /// The selectors come in the order in which their blocks are declared.
    pub(super) fn text(&self, style: &Style) -> String {
        let sides = self.sides.each_ref().map(|side| {
            let mut selectors = Vec::from_iter(side.iter().cloned());
            selectors.sort_by_key(|selector| {
                self.home.module.declarations.get_index_of(block_of(selector))
            });
            selectors
        });
        block(style, [&sides[0], &sides[1]], self.requires, self.states_phase.then_some(self.phase))
    }
}

/// The `rule` block of a proposal, indented as it stands in its data source.
pub fn rule_text(proposal: &Proposal, requires: Requires) -> String {
    let requires = if proposal.needs_completion { Requires::Completion } else { requires };
    let phase = proposal.selects_module.then_some(proposal.phase);
    block(&plain_style(), [&proposal.run, &proposal.after], requires, phase).trim_end().to_owned()
}

fn plain_style() -> Style {
    Style { indent: "  ".into(), line_end: "\n" }
}

fn block(
    style: &Style,
    [run, after]: [&[String]; 2],
    requires: Requires,
    phase: Option<Phase>,
) -> String {
    let mut arguments =
        vec![Argument::new("run", list(style, run)), Argument::new("after", list(style, after))];
    if requires == Requires::Completion {
        arguments.push(Argument::new("requires", words::quote("completion")));
    }
    arguments.extend(phase.map(|phase| Argument::new("phase", words::quote(phase.name()))));

    [style.line(1, "rule {"), style.arguments(2, &arguments), style.line(1, "}")].concat()
}

fn list(style: &Style, selectors: &[String]) -> String {
    let quoted: Vec<String> = selectors.iter().map(|selector| words::quote(selector)).collect();

    let one_line = format!("[{}]", quoted.join(", "));
    let width = style.indent.len() * 2 + "requires = ".len() + one_line.len();
    if quoted.len() == 1 || width <= WIDTH {
        return one_line;
    }

    let lines: String = quoted.iter().map(|item| style.line(3, &format!("{item},"))).collect();
    format!("[{}{lines}{}]", style.line_end, style.indent.repeat(2))
}

pub(super) fn data_source(style: &Style, home: &Home, name: &str, rules: &[String]) -> String {
    // Nothing refers to the data source, so `tflint --fix` would delete it.
    let guard =
        home.is_linted.then(|| style.line(0, "# tflint-ignore: terraform_unused_declarations"));
    let header = style.line(0, &format!("data \"{ORDER}\" \"{name}\" {{"));
    [guard.unwrap_or_default(), header, rules.join(style.line_end), style.line(0, "}")].concat()
}

/// The address of the block that a selector names.
pub(super) fn block_of(selector: &str) -> &str {
    selector.split_once('[').map_or(selector, |(block, _)| block)
}
