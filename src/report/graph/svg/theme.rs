//! The style sheets, each with a part for the dark colour scheme.

use std::fmt::Write;

use super::columns::{FONT, SMALL_FONT};
use crate::report::graph::picture::{FAULT_COLOR, Line, Tone};

const LIGHT: &str = "\
.node text { text-anchor: middle }
.module { fill: #54aeff; fill-opacity: 0.14; stroke: #80ccff }
.junction { fill: #424a53 }
.blocking rect { stroke-width: 2.5 }
.doubtful rect { stroke-dasharray: 4 3 }
.arrow path { fill: none; stroke-width: 1.4 }
.arrow polygon { stroke: none }
.completion path { stroke-dasharray: 6 4 }
.start path, .unknown path { stroke-dasharray: 8 3 2 3 }
.sync path { stroke-dasharray: 0.1 4.5; stroke-width: 2.2; stroke-linecap: round }
.suspected path { stroke-dasharray: 2 3 }
.arrow.suspected polygon { fill: none; stroke: inherit }
.cycle path { stroke-width: 2.2 }
.maybe { opacity: 0.4 }
";

const DARK: &str = "\
@media (prefers-color-scheme: dark) {
.module { stroke: #2f6499 }
.junction { fill: #b7bdc8 }
.plain rect { fill: #212830; stroke: #9198a1 }
.opaque rect { fill: #3d444d; stroke: #9198a1 }
.fault rect { fill: #49191c; stroke: #ff7b72 }
.affected rect { fill: #3a2d10; stroke: #d29922 }
.success { fill: #b7bdc8; stroke: #b7bdc8 }
.completion { fill: #58a6ff; stroke: #58a6ff }
.start { fill: #3fb950; stroke: #3fb950 }
.unknown { fill: #d29922; stroke: #d29922 }
.sync { fill: #be8fff; stroke: #be8fff }
.suspected { fill: #ffa657; stroke: #ffa657 }
.cycle { fill: #ff7b72; stroke: #ff7b72 }
}
";

/// The ground, frames and text of any picture.
pub fn base_style() -> String {
    format!(
        "\
text {{ font-family: ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: {FONT}px; fill: #1f2328; white-space: pre }}
.title {{ font-weight: bold }}
.small {{ font-size: {SMALL_FONT}px; fill: #59636e }}
.page {{ fill: #ffffff }}
.frame {{ fill: #f6f8fa; stroke: #d1d9e0 }}
@media (prefers-color-scheme: dark) {{
text {{ fill: #f0f6fc }}
.small {{ fill: #aeb6bf }}
.page {{ fill: #0d1117 }}
.frame {{ fill: #151b23; stroke: #3d444d }}
}}
"
    )
}

/// The boxes and arrows of a graph.
pub fn style_sheet() -> String {
    let mut sheet = String::from(LIGHT);
    for (name, (fill, outline)) in Tone::ALL.map(|tone| (tone.name(), tone.colors())) {
        _ = writeln!(sheet, ".{name} rect {{ fill: {fill}; stroke: {outline} }}");
    }

    let lines = Line::DRAWN.map(|line| (line.name(), line.color()));
    for (name, color) in lines.into_iter().chain([("cycle", FAULT_COLOR)]) {
        _ = writeln!(sheet, ".{name} {{ fill: {color}; stroke: {color} }}");
    }
    sheet + DARK
}
