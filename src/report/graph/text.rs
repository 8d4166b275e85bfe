//! The graph as text: for each runtime and phase, the waves and what each script waits for.

use std::io::{
    Write, {self},
};

use indexmap::IndexMap;
use owo_colors::Style;

use super::{address, doubts, other_starts, title, waits_for};
use crate::diagnostic::Severity;
use crate::query::{Edge, Graph, Stage};
use crate::report::text::Palette;

/// Scripts with the same waits share one list of them if repeating it would take more lines than this.
const MOST_REPEATED: usize = 24;

pub fn write(out: &mut dyn Write, graph: &Graph, palette: Palette) -> io::Result<()> {
    let stages = graph.stages();
    if stages.is_empty() {
        let found = if graph.omissions.is_empty() {
            "This start has no scripts."
        } else {
            "No scripts could be read."
        };
        writeln!(out, "{found}")?;
    }
    for (index, stage) in stages.iter().enumerate() {
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, palette.bold(title(stage)))?;
        Writer { out, graph, stage, palette }.stage()?;
    }
    other_starts(graph).map_or(Ok(()), |note| writeln!(out, "\n{note}"))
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
        self.stage.unordered.iter().try_for_each(|&script| self.script(script))
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "  {}", self.palette.paint(text, Style::new().cyan()))
    }

    fn wave(&mut self, scripts: &[usize]) -> io::Result<()> {
        let mut alike: IndexMap<Vec<String>, Vec<usize>> = IndexMap::new();
        for &script in scripts {
            let waits = self
                .graph
                .waits_of(script)
                .iter()
                .filter(|edge| Some(edge.phase) == self.stage.phase);
            alike.entry(waits.map(|edge| self.wait(edge)).collect()).or_default().push(script);
        }
        for (waits, scripts) in alike {
            let is_shared = waits.len() > 1 && (scripts.len() - 1) * waits.len() > MOST_REPEATED;
            for &script in &scripts {
                self.script(script)?;
                waits
                    .iter()
                    .filter(|_| !is_shared)
                    .try_for_each(|wait| writeln!(self.out, "      {wait}"))?;
            }
            if is_shared {
                writeln!(self.out, "      each of these {}", scripts.len())?;
                waits.iter().try_for_each(|wait| writeln!(self.out, "        {wait}"))?;
            }
        }
        Ok(())
    }

    fn wait(&self, edge: &Edge) -> String {
        let text = waits_for(self.graph, edge);
        match edge.is_cyclic {
            true => self.palette.severity(format!("{text}, in a cycle"), Severity::Error),
            false => self.palette.paint(text, Style::new().dimmed()),
        }
    }

    fn script(&mut self, script: usize) -> io::Result<()> {
        write!(self.out, "    {}", address(self.graph, script))?;
        let doubts = doubts(&self.graph.plan.scripts[script]);
        if !doubts.is_empty() {
            write!(
                self.out,
                "  {}",
                self.palette.paint(format!("({})", doubts.join("; ")), Style::new().yellow())
            )?;
        }
        writeln!(self.out)
    }
}
