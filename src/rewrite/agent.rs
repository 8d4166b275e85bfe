//! Moves an agent's own script into a `coder_script` that behaves the same.

use std::ops::Range;
use std::sync::Arc;

use super::align::realign;
use super::home::{name_for, unused_name};
use super::layout::{
    Argument, Style, end_of_line_after, indentation_at, insert_after, is_aligned, is_in_one_piece,
    line_at, next_line, takes_blocks, value_range,
};
use super::refusal::{Refusal, Unmovable};
use crate::coder::{Phase, SCRIPT};
use crate::diagnostic::{Edit, words};
use crate::source::{SourceFile, Sources};
use crate::syntax::{Attribute, Expr, ExprKind, Part, Reference, is_name_character};
use crate::terraform::references::Mentions;
use crate::terraform::{Declaration, Mode, Module};

/// What Coder makes of an agent's own script.
struct Equivalent {
    argument: &'static str,
    display_name: &'static str,
    icon: &'static str,
    log: &'static str,
    flag: &'static str,
}

/// For each phase.
const EQUIVALENTS: [Equivalent; 2] = [
    Equivalent {
        argument: "startup_script",
        display_name: "Startup Script",
        icon: "/emojis/25b6-fe0f.png",
        log: "coder-startup-script.log",
        flag: "run_on_start",
    },
    Equivalent {
        argument: "shutdown_script",
        display_name: "Shutdown Script",
        icon: "/emojis/25c0.png",
        log: "coder-shutdown-script.log",
        flag: "run_on_stop",
    },
];

const BEHAVIOR: &str = "startup_script_behavior";
const OUTDATED: [&str; 3] =
    ["login_before_ready", "startup_script_timeout", "shutdown_script_timeout"];
/// How many conditionals and locals we look through to see that a script cannot be empty.
const MOST_DEPTH: usize = 8;

/// An agent's own script, and the name that it is to have.
pub(super) struct Move {
    pub module: Arc<Module>,
    pub agent: Arc<Declaration>,
    pub phase: Phase,
    name: String,
}

impl Move {
    pub fn new(module: &Arc<Module>, agent: &Arc<Declaration>, phase: Phase) -> Self {
        let mut stem = name_for(phase).to_owned();
        if module.of_kind(Mode::Resource, &agent.kind).nth(1).is_some() {
            stem = format!("{}_{stem}", agent.name);
        }
        let name = unused_name(module, SCRIPT, &stem);
        Self { module: module.clone(), agent: agent.clone(), phase, name }
    }

    pub fn check(&self, sources: &Sources) -> Result<(), Refusal> {
        let refusal = |reason| Refusal::Unmovable { script: self.old_address(), reason };
        self.require_movable(sources).map_err(refusal)
    }

    pub fn old_address(&self) -> String {
        format!("{}.{}", self.agent.address, self.equivalent().argument)
    }

    pub fn new_address(&self) -> String {
        format!("{SCRIPT}.{}", self.name)
    }

    /// The same for every script of a phase, so that a run says it once.
    pub fn caution(&self) -> String {
        let Equivalent { argument, log, .. } = self.equivalent();
        format!(
            "an agent's `{argument}` is now a `{SCRIPT}`. It keeps its name in the dashboard and, \
             through `log_path`, its log {log}. What differs is that rules now apply to it"
        )
    }

    fn equivalent(&self) -> &'static Equivalent {
        &EQUIVALENTS[self.phase as usize]
    }

    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.agent.block.body.attribute(name)
    }

    /// The arguments that leave the agent.
    fn leaving(&self) -> Vec<&'static str> {
        match self.phase {
            Phase::Start => vec![self.equivalent().argument, BEHAVIOR],
            Phase::Stop => vec![self.equivalent().argument],
        }
    }

    fn require_movable(&self, sources: &Sources) -> Result<(), Unmovable> {
        let block = &self.agent.block;
        let file = sources.get(block.span.file);
        if !takes_blocks(&file) || !is_in_one_piece(block) {
            return Err(Unmovable::Elsewhere);
        }
        if let Some(name) = OUTDATED.into_iter().find(|name| self.attribute(name).is_some()) {
            return Err(Unmovable::Outdated(name));
        }

        let mentions = Mentions::of(sources, &self.module);
        let closing_line = line_at(&file, block.span.end as usize);
        for name in self.leaving() {
            let Some(attribute) = self.attribute(name) else { continue };
            if indentation_at(&file, attribute.name_span.start).is_none()
                || value_range(&file, attribute).end > closing_line.start
            {
                return Err(Unmovable::Crowded);
            }

            let mut lifecycles = block.body.blocks_of("lifecycle");
            let mut uses = mentions.to(&self.agent.address).iter();
            if lifecycles.any(|block| sources.text(block.span).contains(name))
                || uses.any(|mention| mention.attribute.as_deref() == Some(name))
            {
                return Err(Unmovable::Mentioned(name));
            }
        }
        Ok(())
    }

    /// The new block. Those of `inner` that edit the script's text are made in it, and taken out.
    fn block(&self, file: &SourceFile, style: &Style, inner: &mut Vec<Edit>) -> String {
        let equivalent = self.equivalent();

        // A script can be repeated just as its agent is, and its text then means the same.
        let mut meta = Vec::new();
        let mut key = "";
        for (name, index) in [("count", "[count.index]"), ("for_each", "[each.key]")] {
            if let Some(attribute) = self.attribute(name) {
                meta.push(copied(file, name, attribute));
                key = index;
            }
        }
        meta.extend(self.attribute("provider").map(|provider| copied(file, "provider", provider)));

        let mut settings = vec![
            Argument::new("agent_id", format!("{}{key}.id", self.agent.address)),
            Argument::new("display_name", words::quote(equivalent.display_name)),
            Argument::new("icon", words::quote(equivalent.icon)),
            Argument::new("log_path", words::quote(equivalent.log)),
            Argument::new(equivalent.flag, "true".into()),
        ];
        if self.phase == Phase::Start
            && let Some(behavior) = self.attribute(BEHAVIOR)
        {
            let value = blocks_login(file, behavior);
            settings.push(self.with_comments(
                file,
                behavior,
                Argument::new("start_blocks_login", value),
            ));
        }

        let mut script = Vec::new();
        if let Some(attribute) = self.attribute(equivalent.argument) {
            let mut value = edited(file, value_range(file, attribute), inner);

            // An empty `startup_script` is no script, while an empty `coder_script` is a login shell.
            if !has_text(&self.module, &attribute.value, MOST_DEPTH) {
                let is_heredoc = value.lines().last().is_some_and(|last| {
                    value.contains("<<") && last.trim().chars().all(is_name_character)
                });
                let gap = if is_heredoc {
                    [style.line_end, &style.indent].concat()
                } else {
                    String::new()
                };
                value = format!("coalesce({value}{gap}, \"exit 0\")");
            }
            script.push(self.with_comments(file, attribute, Argument::new("script", value)));
        }

        let paragraphs = [meta, settings, script].into_iter().filter(|all| !all.is_empty());
        let paragraphs: Vec<String> = paragraphs.map(|all| style.arguments(1, &all)).collect();
        let header = style.line(0, &format!("resource \"{SCRIPT}\" \"{}\" {{", self.name));
        [header, paragraphs.join(style.line_end), style.line(0, "}")].concat()
    }

    /// `new`, with the comments above `old` and beside it.
    fn with_comments(&self, file: &SourceFile, old: &Attribute, mut new: Argument) -> Argument {
        let own_line = line_at(file, old.name_span.start as usize);
        new.comments = file.text[self.lines_of(file, old).start..own_line.start].to_owned();

        let end = value_range(file, old).end;
        let beside = file.text[end..end_of_line_after(file, end)].trim();
        if !beside.is_empty() {
            new.value = format!("{} {beside}", new.value);
        }
        new
    }

    /// The whole lines of an argument, and of the comments right above it.
    fn lines_of(&self, file: &SourceFile, attribute: &Attribute) -> Range<usize> {
        let mut start = line_at(file, attribute.name_span.start as usize).start;

        let comments = self.module.comments.iter().filter(|comment| comment.file == file.id);
        for comment in
            comments.rev().skip_while(|comment| comment.start > attribute.name_span.start)
        {
            if next_line(file, comment.end as usize - 1) != start
                || indentation_at(file, comment.start).is_none()
                || !file.text[comment.end as usize..start].trim().is_empty()
                || is_disabled_argument(&file.text[comment.range()])
            {
                break;
            }
            start = line_at(file, comment.start as usize).start;
        }

        start..next_line(file, end_of_line_after(file, value_range(file, attribute).end))
    }
}

/// Moves scripts of one agent. Those of `inner` that edit their text go with them, and are taken
/// out.
pub(super) fn edits(sources: &Sources, moves: &[&Move], inner: &mut Vec<Edit>) -> Vec<Edit> {
    let Some(block) = moves.first().map(|first| &first.agent.block) else { return Vec::new() };
    let file = sources.get(block.span.file);
    let style = Style::of(&file, block);

    let mut leaving = Vec::new();
    let mut edits = Vec::new();
    for moved in moves {
        let attributes = moved.leaving().into_iter().filter_map(|name| moved.attribute(name));
        leaving.extend(attributes.map(|attribute| moved.lines_of(&file, attribute)));
        edits.push(insert_after(&file, block.span, &moved.block(&file, &style, inner)));
    }

    let removed = without_stray_blank_lines(&file, leaving);
    edits.extend(realign(&file, block, &removed));
    edits.extend(
        removed.into_iter().map(|lines| Edit { span: file.span(lines), text: String::new() }),
    );
    edits
}

/// Joins and widens lines to remove, so that they leave no blank line beside another or a brace.
fn without_stray_blank_lines(file: &SourceFile, mut lines: Vec<Range<usize>>) -> Vec<Range<usize>> {
    lines.sort_by_key(|range| range.start);
    lines.dedup_by(|later, kept| {
        let follows = file.text[kept.end..later.start].trim().is_empty();
        if follows {
            kept.end = later.end;
        }
        follows
    });

    for range in &mut lines {
        let above = line_at(file, range.start - 1);
        let before = file.text[above.clone()].trim();
        let after = file.text[line_at(file, range.end)].trim();
        if before.is_empty() && (after.is_empty() || after.starts_with('}')) {
            range.start = above.start;
        } else if before.ends_with('{') && after.is_empty() {
            range.end = next_line(file, range.end);
        }
    }
    lines
}

fn copied(file: &SourceFile, name: &'static str, attribute: &Attribute) -> Argument {
    let value = file.text[value_range(file, attribute)].to_owned();
    Argument { is_aligned: is_aligned(file, attribute), ..Argument::new(name, value) }
}

/// The text of `range`, with the edits that lie inside it, which are taken out of `edits`.
fn edited(file: &SourceFile, range: Range<usize>, edits: &mut Vec<Edit>) -> String {
    let whole = file.span(range.clone());
    let mut inside: Vec<Edit> = edits.extract_if(.., |edit| whole.contains(edit.span)).collect();
    inside.sort_by_key(|edit| (edit.span.start, edit.span.end));

    let mut text = String::new();
    let mut copied = range.start;
    for edit in inside {
        text += file.text.get(copied..edit.span.start as usize).unwrap_or_default();
        text += &edit.text;
        copied = edit.span.end as usize;
    }
    text + &file.text[copied..range.end]
}

/// The value of `start_blocks_login` that says what the agent's behaviour says.
fn blocks_login(file: &SourceFile, behavior: &Attribute) -> String {
    let written = &file.text[value_range(file, behavior)];
    let is_bare = value_range(file, behavior) == behavior.value.span.range();

    match &behavior.value.kind {
        ExprKind::String(word) => (word == "blocking").to_string(),
        ExprKind::Null => "false".into(),
        ExprKind::Conditional(_) if is_bare => format!("({written}) == \"blocking\""),
        _ => format!("{written} == \"blocking\""),
    }
}

/// A comment such as `# dir = "/src"` says nothing of the argument below it.
fn is_disabled_argument(comment: &str) -> bool {
    let text = comment.trim_start_matches(['#', '/', ' ', '\t']);
    text.trim_start_matches(is_name_character).trim_start().starts_with("= ")
}

/// Whether an expression is surely neither null nor empty. A script's file is taken to have text.
fn has_text(module: &Module, expr: &Expr, depth: usize) -> bool {
    let inner = |expr: &Expr| depth > 0 && has_text(module, expr, depth - 1);

    match &expr.kind {
        ExprKind::String(text) => !text.is_empty(),
        ExprKind::Template(parts) => parts.iter().any(|part| match part {
            Part::Text(text, ..) => !text.is_empty(),
            Part::Value(value) => inner(value),
            _ => false,
        }),
        ExprKind::Conditional(operands) => operands[1..].iter().all(inner),
        ExprKind::Call(call) => match call.name.as_str() {
            "file" | "templatefile" | "coalesce" => true,
            "join" => {
                matches!(&call.arguments[..], [_, Expr { kind: ExprKind::Tuple(items), .. }] if items.iter().any(inner))
            }
            "replace" | "trimspace" | "chomp" => call.arguments.first().is_some_and(inner),
            _ => false,
        },
        _ => match expr.as_reference() {
            Some(Reference { root: "local", steps: [name], .. }) => {
                let local = name.attribute().and_then(|name| module.locals.get(name));
                local.is_some_and(|local| inner(&local.value))
            }
            _ => false,
        },
    }
}
