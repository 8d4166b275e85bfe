//! A picture in Graphviz's language.
//!
//! <https://graphviz.org/doc/info/lang.html>

use std::io::{self, Write};

use super::picture::{Arrow, End, FAULT_COLOR, Frame, Line, Node, Picture};

/// The picture has its own ground, so that it reads on a dark page too.
const HEAD: &str = r##"digraph order {
  graph [rankdir=LR, compound=true, bgcolor="#ffffff", pad=0.15, nodesep=0.18, ranksep=0.45, labeljust=l, labelloc=t,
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
        write_arrows(out, frame, id)?;
    }
    writeln!(out, "}}")
}

/// Graphviz joins only nodes, and can cut an edge off at the outline of a cluster. Invisible edges
/// keep the rest of that cluster on the proper side.
fn write_arrows(out: &mut dyn Write, frame: &Frame, id: usize) -> io::Result<()> {
    let mut members = vec![String::new(); frame.groups.len()];
    for node in 0..frame.nodes.len() {
        for group in frame.groups_around(node) {
            members[group] += &format!(" n{id}_{node}");
        }
    }

    for (arrow, [from, to]) in frame.arrows.iter().zip(frame.anchors(&frame.columns())) {
        let mut attributes = arrow_attributes(frame, arrow);
        if let End::Group(group) = arrow.from {
            attributes += &format!(", ltail=cluster_{id}_{group}");
            writeln!(out, "  {{{} }} -> n{id}_{to} [style=invis, weight=0]", members[group])?;
        }
        if let End::Group(group) = arrow.to {
            attributes += &format!(", lhead=cluster_{id}_{group}");
            writeln!(out, "  n{id}_{from} -> {{{} }} [style=invis, weight=0]", members[group])?;
        }
        writeln!(out, "  n{id}_{from} -> n{id}_{to} [{attributes}]")?;
    }
    Ok(())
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
    let bold = if node.blocks_login { ",bold" } else { "" };
    format!(
        "label=\"{}{note}\", tooltip={tooltip}, style=\"rounded,filled{dashed}{bold}\", \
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
    if frame.is_junction(arrow.to) {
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
