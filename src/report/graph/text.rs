//! The graph as text: for each runtime and phase, the waves and what each script waits for.

use std::io::{self, Write};

use indexmap::IndexMap;
use owo_colors::Style;

use super::{address, doubts, other_starts, should_wait_for, title, waits_for};
use crate::diagnostic::Severity;
use crate::query::{Edge, Graph, Stage};
use crate::report::text::Palette;

/// Scripts with the same waits share one list of them if repeating it would take more lines.
const MOST_REPEATED: usize = 24;

pub fn write(out: &mut dyn Write, graph: &Graph, palette: Palette) -> io::Result<()> {
    let stages = graph.stages();
    if stages.is_empty() && graph.omissions.is_empty() {
        writeln!(out, "This start has no scripts.")?;
    } else if stages.is_empty() {
        writeln!(out, "No scripts could be read.")?;
    }

    for (index, stage) in stages.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", palette.bold(title(stage)))?;
        Writer { out, graph, stage, palette }.stage()?;
    }

    if let Some(note) = other_starts(graph) {
        writeln!(out, "\n{note}")?;
    }
    Ok(())
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    graph: &'a Graph,
    stage: &'a Stage,
    palette: Palette,
}

impl Writer<'_> {
    fn stage(&mut self) -> io::Result<()> {
        for (index, wave) in self.stage.waves.iter().enumerate() {
            self.heading(&format!("wave {}", index + 1))?;
            self.wave(wave)?;
        }

        if !self.stage.unordered.is_empty() {
            self.heading("unordered")?;
        }
        for &script in &self.stage.unordered {
            self.script(script, &self.waits(script))?;
        }
        Ok(())
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "  {}", self.palette.paint(text, Style::new().cyan()))
    }

    fn wave(&mut self, scripts: &[usize]) -> io::Result<()> {
        let mut alike: IndexMap<Vec<String>, Vec<usize>> = IndexMap::new();
        for &script in scripts {
            alike.entry(self.waits(script)).or_default().push(script);
        }

        for (waits, scripts) in alike {
            let is_shared = waits.len() > 1 && (scripts.len() - 1) * waits.len() > MOST_REPEATED;
            for &script in &scripts {
                self.script(script, if is_shared { &[] } else { &waits })?;
            }

            if is_shared {
                writeln!(self.out, "      each of these {}", scripts.len())?;
                for wait in &waits {
                    writeln!(self.out, "        {wait}")?;
                }
            }
        }
        Ok(())
    }

    /// A line for each wait of a script in this stage, and then for each that it seems to lack.
    fn waits(&self, script: usize) -> Vec<String> {
        let mut lines = Vec::new();

        for edge in self.graph.waits_of(script) {
            if Some(edge.phase) == self.stage.phase {
                lines.push(self.wait(edge));
            }
        }
        for (wait, race) in self.graph.suspected_of(script) {
            if Some(race.phase) == self.stage.phase {
                let text = should_wait_for(self.graph, wait);
                lines.push(self.palette.paint(text, Style::new().yellow()));
            }
        }
        lines
    }

    fn wait(&self, edge: &Edge) -> String {
        let text = waits_for(self.graph, edge);
        if edge.is_cyclic {
            return self.palette.severity(format!("{text}, in a cycle"), Severity::Error);
        }
        self.palette.paint(text, Style::new().dimmed())
    }

    fn script(&mut self, script: usize, waits: &[String]) -> io::Result<()> {
        write!(self.out, "    {}", address(self.graph, script))?;

        let doubts = doubts(&self.graph.plan.scripts[script]);
        if !doubts.is_empty() {
            let doubts = format!("({})", doubts.join("; "));
            write!(self.out, "  {}", self.palette.paint(doubts, Style::new().yellow()))?;
        }
        writeln!(self.out)?;

        for wait in waits {
            writeln!(self.out, "      {wait}")?;
        }
        Ok(())
    }
}
