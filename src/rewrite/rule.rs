//! A rule that is to be written, and its text.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::agent::Move;
use super::home::{Home, ORDER, unused_name};
use super::layout::{Argument, Style, WIDTH};
use crate::coder::{Phase, Requires};
use crate::diagnostic::words;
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

    /// The agents' own scripts that have to move first, each with its new address.
    pub fn moves(&self) -> impl Iterator<Item = (String, String)> {
        self.moves.iter().map(|moved| (moved.old_address(), moved.new_address()))
    }

    /// A data source of its own that has `rules`, for the user to paste.
    pub fn example(rules: &[NewRule]) -> String {
        let Some(first) = rules.first() else { return String::new() };
        let [run, after] = first.sides.each_ref().map(|side| {
            let selector = side.first().map_or("", String::as_str);
            selector.split_once('.').map_or(selector, |(_, name)| name)
        });
        let stem = format!("{run}_after_{after}").replace(|c| !is_name_character(c), "_");
        let name = unused_name(&first.home.module, &format!("data.{ORDER}"), &stem);

        let style = Style { indent: "  ".into(), line_end: "\n" };
        let blocks: Vec<String> =
            super::merge::merged(rules.to_vec()).iter().map(|rule| rule.block(&style)).collect();
        data_source(&style, &name, &blocks).trim_end().to_owned()
    }

    pub(super) fn comment(&self, style: &Style) -> String {
        let mut shown: Vec<&str> = self.reasons.iter().map(String::as_str).collect();
        if shown.len() > MOST_REASONS {
            shown.truncate(MOST_REASONS - 1);
            shown.push("The others wait for like reasons.");
        }
        shown.into_iter().map(|reason| style.comment(1, reason)).collect()
    }

    pub(super) fn block(&self, style: &Style) -> String {
        let mut arguments = vec![
            Argument::new("run", self.list(style, &self.sides[0])),
            Argument::new("after", self.list(style, &self.sides[1])),
        ];
        if self.requires == Requires::Completion {
            arguments.push(Argument::new("requires", words::quote("completion")));
        }
        if self.states_phase {
            arguments.push(Argument::new("phase", words::quote(self.phase.name())));
        }

        [style.line(1, "rule {"), style.arguments(2, &arguments), style.line(1, "}")].concat()
    }

    /// The selectors come in the order in which their blocks are declared.
    fn list(&self, style: &Style, selectors: &BTreeSet<String>) -> String {
        let mut selectors = Vec::from_iter(selectors);
        selectors.sort_by_key(|it| self.home.module.declarations.get_index_of(block_of(it)));
        let quoted: Vec<String> = selectors.into_iter().map(|it| words::quote(it)).collect();

        let one_line = format!("[{}]", quoted.join(", "));
        let width = style.indent.len() * 2 + "requires = ".len() + one_line.len();
        if quoted.len() == 1 || width <= WIDTH {
            return one_line;
        }

        let lines: String = quoted.iter().map(|item| style.line(3, &format!("{item},"))).collect();
        format!("[{}{lines}{}]", style.line_end, style.indent.repeat(2))
    }
}

pub(super) fn data_source(style: &Style, name: &str, rules: &[String]) -> String {
    let header = style.line(0, &format!("data \"{ORDER}\" \"{name}\" {{"));
    [header, rules.join(style.line_end), style.line(0, "}")].concat()
}

/// The address of the block that a selector names.
pub(super) fn block_of(selector: &str) -> &str {
    selector.split_once('[').map_or(selector, |(block, _)| block)
}
