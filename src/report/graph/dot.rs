//! A picture in Graphviz's language.

use std::io::{self, Write};

use super::picture::{Arrow, FAULT_COLOR, Frame, Line, Node, Picture};

/// The picture has its own ground, so that it reads on a dark page too.
const HEAD: &str = r##"digraph order {
  graph [rankdir=LR, bgcolor="#ffffff", pad=0.15, nodesep=0.18, ranksep=0.45, labeljust=l, labelloc=t,
         fontname="Helvetica", fontsize=11, fontcolor="#1f2328"]
  node [shape=box, height=0.36, margin="0.14,0.05", fontname="Helvetica", fontsize=12, fontcolor="#1f2328"]
  edge [arrowsize=0.7, fontname="Helvetica", fontsize=9]"##;

pub fn write(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    writeln!(out, "{HEAD}")?;
    if let Some(caption) = picture.caption {
        writeln!(out, "  label={}", quote(caption))?;
    }

    // Graphviz stacks them from the bottom up.
    for (id, frame) in picture.frames.iter().enumerate().rev() {
        write_group(out, frame, id, 0, "  ")?;
        for arrow in &frame.arrows {
            let attributes = arrow_attributes(frame, arrow);
            writeln!(out, "  n{id}_{} -> n{id}_{} [{attributes}]", arrow.from, arrow.to)?;
        }
    }
    writeln!(out, "}}")
}

fn write_group(
    out: &mut dyn Write,
    frame: &Frame,
    id: usize,
    index: usize,
    indent: &str,
) -> io::Result<()> {
    let group = &frame.groups[index];
    let (fill, outline) = if index == 0 { ("#f6f8fa", "#d1d9e0") } else { ("#ddf4ff", "#80ccff") };
    let look = format!("style=\"rounded,filled\", fillcolor=\"{fill}\", color=\"{outline}\"");
    writeln!(out, "{indent}subgraph cluster_{id}_{index} {{")?;
    writeln!(out, "{indent}  graph [label={}, {look}]", quote(&group.label))?;

    for &node in &group.nodes {
        writeln!(out, "{indent}  n{id}_{node} [{}]", node_attributes(&frame.nodes[node]))?;
    }
    for &inner in &group.groups {
        write_group(out, frame, id, inner, &format!("{indent}  "))?;
    }
    writeln!(out, "{indent}}}")
}

fn node_attributes(node: &Node) -> String {
    // Graphviz reads the escapes of a tooltip twice.
    let tooltip = quote(&node.tooltip.replace('\\', "\\\\"));
    if node.is_junction {
        return format!("shape=point, width=0.1, tooltip={tooltip}");
    }

    let note = if node.note.is_empty() { String::new() } else { format!("\\n({})", node.note) };
    let (fill, outline) = node.tone.colors();
    let dashed = if node.is_doubtful { ",dashed" } else { "" };
    format!(
        "label=\"{}{note}\", tooltip={tooltip}, style=\"rounded,filled{dashed}\", \
         fillcolor=\"{fill}\", color=\"{outline}\"",
        escape(&node.label)
    )
}

fn arrow_attributes(frame: &Frame, arrow: &Arrow) -> String {
    let style = &arrow.style;
    let line = match style.line {
        Line::Hidden => return "style=invis".into(),
        Line::Success => "solid",
        Line::Completion | Line::Start | Line::Unknown | Line::Suspected => "dashed",
        Line::Sync => "dotted",
    };

    let color = if style.is_cyclic { FAULT_COLOR } else { style.line.color() };
    let mut attributes = format!("style={line}, color=\"{color}\"");
    if style.is_cyclic || style.line == Line::Sync {
        attributes += ", penwidth=1.8";
    }
    if frame.nodes[arrow.to].is_junction {
        return attributes + ", arrowhead=none";
    }

    if style.line == Line::Suspected {
        attributes += ", arrowhead=empty";
    }
    if !style.caption().is_empty() {
        attributes += &format!(", label={}, fontcolor=\"{color}\"", quote(&style.caption()));
    }
    attributes
}

fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
