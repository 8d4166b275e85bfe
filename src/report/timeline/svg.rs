//! The charts of a recorded start as SVG.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::chart::{Bar, Chart, Tone};
use super::{View, headline, length};
use crate::query::timeline::Microseconds;
use crate::report::graph::svg::{FONT, SMALL_FONT, escape, page, text_width};
use crate::report::text::fit;

const MARGIN: f64 = 12.0;
const ROW: f64 = 22.0;
/// From the top of a frame to its first row.
const HEAD: f64 = 52.0;
const AXIS: f64 = 480.0;
const BAR: f64 = 12.0;
const MOST_TICKS: usize = 9;
const LONGEST_LABEL: usize = 52;
const LONGEST_HEADING: usize = 72;

/// Marks differ in shape or in lightness too, so the picture reads without colour.
const STYLE: &str = "\
.middle { text-anchor: middle }
.grid { stroke: #d1d9e0 }
.waited { stroke: #818b98; stroke-dasharray: 1 3 }
.ran { fill: #c8d1da; stroke: #818b98 }
.critical { fill: #0550ae; stroke: #0550ae }
.link { fill: none; stroke: #0550ae; stroke-width: 1.4 }
.failed { fill: none; stroke: #cf222e; stroke-width: 2.4 }
.skipped { fill: #fff8c5; stroke: #9a6700; stroke-width: 1.6 }
.login { stroke: #1a7f37; stroke-width: 1.6; stroke-dasharray: 5 3 }
.blocking { fill: #1a7f37 }
@media (prefers-color-scheme: dark) {
.grid { stroke: #2f353d }
.ran { fill: #3d444d; stroke: #9198a1 }
.critical { fill: #79c0ff; stroke: #79c0ff }
.link { stroke: #79c0ff }
.failed { stroke: #ff7b72 }
.skipped { fill: #3a2d10; stroke: #d29922 }
.login { stroke: #3fb950 }
.blocking { fill: #3fb950 }
}
";

/// All charts share their columns, and each has its own scale.
struct Drawing {
    svg: String,
    /// Where the axis begins.
    left: f64,
    width: f64,
}

pub fn document(view: &View) -> String {
    let agents = view.timeline.agents.iter();
    let charts =
        Vec::from_iter(agents.map(|agent| (fit(&headline(agent), 120), Chart::new(view, agent))));

    let bars = charts.iter().flat_map(|(_, chart)| &chart.bars);
    let labels = bars.clone().map(|bar| text_width(&fit(&bar.label, LONGEST_LABEL), FONT));
    let headings = bars.clone().filter_map(|bar| bar.heading.as_ref());
    let headings = headings.map(|heading| text_width(&fit(heading, LONGEST_HEADING), SMALL_FONT));
    let notes = bars.map(|bar| text_width(&bar.note, SMALL_FONT));
    let left = 5.0 * MARGIN + labels.chain(headings).fold(0.0, f64::max);
    let titles = charts.iter().map(|(title, _)| text_width(title, FONT) + 3.0 * MARGIN);
    let width =
        titles.fold(left + AXIS + notes.fold(0.0, f64::max) + 3.0 * MARGIN, f64::max).max(680.0);

    let mut drawing = Drawing { svg: String::new(), left, width };
    let mut top = MARGIN;
    for (title, chart) in &charts {
        top = drawing.chart(title, chart, top) + MARGIN;
    }
    drawing.legend(top + 6.0);
    page("Where a start spent its time", width + MARGIN, top + ROW, STYLE, &drawing.svg)
}

impl Drawing {
    /// Returns where its frame ends.
    fn chart(&mut self, title: &str, chart: &Chart, top: f64) -> f64 {
        let first = top + HEAD;
        let mut last = first;
        let mut middles = Vec::new();
        for bar in &chart.bars {
            last += if bar.heading.is_some() { 2.0 * ROW } else { ROW };
            middles.push(last - ROW / 2.0);
        }
        let bottom = last + if chart.login.is_some() { ROW } else { MARGIN };
        let left = self.left;
        let x = |time: Microseconds| (left + chart.position(time, AXIS)).round();

        let (width, height) = (self.width - MARGIN, bottom - top);
        self.add(format!(r#"<rect class="frame" x="{MARGIN}" y="{top}" width="{width}" height="{height}" rx="6"/>"#));
        self.text("title", 2.0 * MARGIN, top + 18.0, title);
        for (time, label) in chart.ticks(MOST_TICKS) {
            self.path("grid", format!("M{} {first}V{last}", x(time)));
            self.text("small middle", x(time), first - 10.0, &label);
        }
        if let Some(login) = chart.login {
            self.path("login", format!("M{} {first}V{last}", x(login)));
            self.text("small middle", x(login), last + 9.0, &format!("login, {}", length(login)));
        }

        let rows = chart.bars.iter().zip(middles);
        let critical =
            rows.clone().filter_map(|(bar, y)| Some((bar.critical_step?, (bar.interval?, y))));
        let critical = Vec::from_iter(BTreeMap::from_iter(critical).into_values());
        for (((_, end), from), ((start, _), to)) in critical.iter().zip(critical.iter().skip(1)) {
            self.path("link", format!("M{} {from}V{to}H{}", x(*end), x(*start)));
        }

        for (bar, y) in rows {
            self.bar(bar, bar.interval.map(|(start, end)| (x(start), x(end))), y);
        }
        bottom
    }

    fn bar(&mut self, bar: &Bar, sides: Option<(f64, f64)>, y: f64) {
        self.add(format!("<g><title>{}</title>", escape(&fit(&bar.tooltip, 1_000))));
        if let Some(heading) = &bar.heading {
            self.text("small", 3.0 * MARGIN, y - ROW + 3.0, &fit(heading, LONGEST_HEADING));
        }
        if bar.blocks_login {
            self.mark("blocking", 2.0 * MARGIN, y);
        }
        let indent = if bar.is_in_module { MARGIN } else { 0.0 };
        self.text("label", 3.0 * MARGIN + indent, y, &fit(&bar.label, LONGEST_LABEL));

        if let Some((start, end)) = sides {
            if start > self.left {
                self.path("waited", format!("M{} {y}H{start}", self.left));
            }
            match bar.tone {
                Tone::Skipped => self.mark("skipped", start, y),
                _ => self.rectangle(
                    if bar.critical_step.is_some() { "critical" } else { "ran" },
                    start,
                    end,
                    y,
                ),
            }
            if bar.tone == Tone::Failed {
                self.mark("failed", end + 8.0, y);
            }
        }

        self.text("small", self.left + AXIS + 2.0 * MARGIN, y, &fit(&bar.note, LONGEST_LABEL));
        self.add("</g>".into());
    }

    fn legend(&mut self, y: f64) {
        let entries = [
            ("critical", "critical path"),
            ("ran", "ran"),
            ("waited", "waited"),
            ("failed", "failed"),
            ("skipped", "skipped"),
            ("blocking", "blocks login"),
        ];

        let mut x = 2.0 * MARGIN;
        for (class, meaning) in entries {
            match class {
                "critical" | "ran" => self.rectangle(class, x - 8.0, x + 8.0, y),
                "waited" => self.path(class, format!("M{} {y}h16", x - 8.0)),
                _ => self.mark(class, x, y),
            }
            self.text("small", x + 14.0, y, meaning);
            x += 40.0 + text_width(meaning, SMALL_FONT);
        }
    }

    /// A cross, a ring or a diamond around a point.
    fn mark(&mut self, class: &str, x: f64, y: f64) {
        let shape = match class {
            "failed" => "m-4 -4l8 8m0 -8l-8 8",
            "skipped" => "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
            _ => "m-5 0l5 -5l5 5l-5 5z",
        };
        self.path(class, format!("M{x} {y}{shape}"));
    }

    fn rectangle(&mut self, class: &str, left: f64, right: f64, y: f64) {
        let (top, width) = (y - BAR / 2.0, (right - left).max(2.0));
        self.add(format!(
            r#"<rect class="{class}" x="{left}" y="{top}" width="{width}" height="{BAR}" rx="2"/>"#
        ));
    }

    fn path(&mut self, class: &str, path: String) {
        self.add(format!(r#"<path class="{class}" d="{path}"/>"#));
    }

    /// `y` is the middle of the line.
    fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        self.add(format!(
            r#"<text class="{class}" x="{x}" y="{}">{}</text>"#,
            y + 4.0,
            escape(text)
        ));
    }

    fn add(&mut self, element: String) {
        _ = writeln!(self.svg, "{element}");
    }
}
