//! A picture as SVG, laid out from left to right.
//!
//! The layout is our own because it needs three things together: nested module groups, columns that
//! follow the waves, and work that is bounded on any graph, with cycles or with thousands of
//! scripts.

mod columns;
mod draw;
mod level;
mod rows;
mod theme;

use std::collections::BTreeSet;
use std::fmt::Write;

use super::picture::{Line, Picture};
pub(in crate::report) use columns::{FONT, SMALL_FONT, text_width};
use draw::Drawing;

const MARGIN: f64 = 12.0;
const LINE_HEIGHT: f64 = 24.0;

pub fn document(picture: &Picture) -> String {
    let drawings: Vec<Drawing> = picture.frames.iter().map(Drawing::new).collect();
    let (legend, legend_width) = legend(picture);
    let caption_width = text_width(picture.caption.unwrap_or_default(), FONT);
    let width = drawings.iter().map(Drawing::width).fold(legend_width.max(caption_width), f64::max);

    let mut body = String::new();
    let mut y = MARGIN;
    let mut add = |part: &str, height: f64| {
        _ = writeln!(body, "<g transform=\"translate({MARGIN} {y:.0})\">\n{part}</g>");
        y += height;
    };

    if let Some(caption) = picture.caption {
        add(&format!("<text class=\"title\" y=\"14\">{caption}</text>\n"), LINE_HEIGHT);
    }
    let mut boxes = 0;
    for drawing in &drawings {
        add(&drawing.elements(width, &mut boxes), drawing.height().ceil() + MARGIN);
    }
    if !legend.is_empty() {
        add(&legend, LINE_HEIGHT);
    }

    page(&picture.title, (width + 2.0 * MARGIN).ceil(), y, &theme::style_sheet(), &body)
}

/// A whole document. It has its own ground, so it reads on any page, and follows the reader's colour
/// scheme. `style` adds to that of the ground and the text.
pub(in crate::report) fn page(
    title: &str,
    width: f64,
    height: f64,
    style: &str,
    body: &str,
) -> String {
    let (title, base) = (escape(title), theme::base_style());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>{title}</title>\n\
         <style>\n{base}{style}</style>\n<rect class=\"page\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\n{body}</svg>\n"
    )
}

pub(in crate::report) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A sample of each kind of arrow that the picture has, and the width of them all.
fn legend(picture: &Picture) -> (String, f64) {
    let styles = picture.frames.iter().flat_map(|frame| &frame.arrows).map(|arrow| &arrow.style);
    let lines: BTreeSet<Line> =
        styles.clone().map(|style| style.line).filter(|&line| line != Line::Hidden).collect();

    let meaning = |line: Line| match line {
        Line::Unknown => "success or completion",
        Line::Sync => "sync unit",
        Line::Suspected => "race: should wait, and does not",
        _ => line.name(),
    };
    let mut entries: Vec<_> = lines.into_iter().map(|line| (line.name(), meaning(line))).collect();
    if styles.clone().any(|style| style.is_cyclic) {
        entries.push(("cycle", "cycle"));
    }
    if styles.clone().any(|style| style.is_doubtful) {
        entries.push(("success maybe", "maybe"));
    }

    let mut legend = String::new();
    let mut x = 4.0;
    for (class, meaning) in entries {
        let head = draw::head((x + 34.0, 7.0), 1.0);
        _ = writeln!(legend, "<g class=\"arrow {class}\"><path d=\"M{x} 7h27\"/>{head}</g>");
        _ = writeln!(legend, "<text class=\"small\" x=\"{}\" y=\"11\">{meaning}</text>", x + 40.0);
        x += 60.0 + text_width(meaning, SMALL_FONT);
    }
    (legend, x)
}
