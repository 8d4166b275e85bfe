//! The graph as text: for each runtime and phase, the waves and what each script waits for.

use std::io::{self, Write};

use indexmap::IndexMap;
use owo_colors::Style;

use super::{item_doubts, other_starts, should_wait_for, title, waits_for};
use crate::diagnostic::{Severity, words};
use crate::query::{Graph, Item, Side, Stage, Wait};
use crate::report::text::{Palette, clean};

/// Items with the same waits share one list of them if repeating it would take more lines.
const MOST_REPEATED: usize = 24;

pub fn write(out: &mut dyn Write, graph: &Graph, palette: Palette) -> io::Result<()> {
    let stages = graph.stages(None);
    if stages.is_empty() && graph.gaps.is_empty() {
        writeln!(out, "This start has no scripts.")?;
    } else if stages.is_empty() {
        writeln!(out, "No scripts could be read.")?;
    }

    for (index, stage) in stages.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", palette.bold(title(graph, stage)))?;
        Writer { out, graph, stage, palette }.stage()?;
    }

    let mut items = stages.iter().flat_map(|stage| stage.items.values());
    if items.any(|item| item.scripts.len() > 1) {
        writeln!(out, "\nAdd --inside to see each script of a downloaded module.")?;
    }
    if let Some(note) = other_starts(graph) {
        writeln!(out, "\n{note}")?;
    }
    Ok(())
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    graph: &'a Graph,
    stage: &'a Stage<'a>,
    palette: Palette,
}

impl Writer<'_> {
    fn stage(&mut self) -> io::Result<()> {
        for (wave, items) in self.stage.waves() {
            let heading = wave.map_or("unordered".into(), |wave| format!("wave {}", wave + 1));
            writeln!(self.out, "  {}", self.palette.paint(heading, Style::new().cyan()))?;

            if wave.is_some() {
                self.wave(&items)?;
                continue;
            }
            for item in items {
                self.item(item, &self.waits(item))?;
            }
        }
        Ok(())
    }

    fn wave(&mut self, items: &[&Item]) -> io::Result<()> {
        let mut alike: IndexMap<Vec<String>, Vec<&Item>> = IndexMap::new();
        for item in items {
            alike.entry(self.waits(item)).or_default().push(item);
        }

        for (waits, items) in alike {
            let is_shared = waits.len() > 1 && (items.len() - 1) * waits.len() > MOST_REPEATED;
            for item in &items {
                self.item(item, if is_shared { &[] } else { &waits })?;
            }

            if is_shared {
                writeln!(self.out, "      each of these {}", items.len())?;
                for wait in &waits {
                    writeln!(self.out, "        {wait}")?;
                }
            }
        }
        Ok(())
    }

    /// A line for each wait of an item, and then for each that it seems to lack.
    fn waits(&self, item: &Item) -> Vec<String> {
        let suspected = item.suspected.iter().filter_map(|(after, race)| {
            let text = should_wait_for(self.graph, self.stage.items.get(after)?.side, race);
            Some(self.palette.paint(text, Style::new().yellow()))
        });
        item.waits.iter().map(|wait| self.wait(wait)).chain(suspected).collect()
    }

    fn wait(&self, Wait { edge, sides: [_, after] }: &Wait) -> String {
        let text = waits_for(self.graph, edge, *after);
        if edge.is_cyclic {
            return self.palette.severity(format!("{text}, in a cycle"), Severity::Error);
        }
        self.palette.paint(text, Style::new().dimmed())
    }

    fn item(&mut self, item: &Item, waits: &[String]) -> io::Result<()> {
        write!(self.out, "    {}", clean(self.graph.address(item.side)))?;

        let mut notes = Vec::new();
        if matches!(item.side, Side::Module(_)) && item.scripts.len() > 1 {
            notes.push(words::count(item.scripts.len(), "script"));
        }
        if item.blocks_login {
            notes.push("blocks login".into());
        }
        let doubts = item_doubts(self.graph, item).into_iter();
        notes.extend(doubts.map(|doubt| self.palette.paint(doubt, Style::new().yellow())));
        if !notes.is_empty() {
            write!(self.out, "  ({})", notes.join("; "))?;
        }
        writeln!(self.out)?;

        for wait in waits {
            writeln!(self.out, "      {wait}")?;
        }
        Ok(())
    }
}
