//! A picture as a Mermaid flowchart.

use std::fmt::Write;

use super::picture::{Arrow, FAULT_COLOR, Frame, Line, Picture, Tone};

/// What Mermaid draws unless `maxEdges` and `maxTextSize` are raised, which a page's own text cannot do.
const MOST_EDGES: usize = 500;
const MOST_CHARACTERS: usize = 50_000;

pub struct Flowchart {
    pub text: String,
    pub is_past_defaults: bool,
}

pub fn flowchart(picture: &Picture) -> Flowchart {
    let mut text = String::from("flowchart LR\n");
    if let Some(caption) = picture.caption {
        _ = writeln!(text, "  caption>{}]", quote(caption));
    }
    let (mut edges, mut cyclic) = (0, Vec::new());
    for (id, frame) in picture.frames.iter().enumerate() {
        write_group(&mut text, frame, id, 0, "  ");
        for arrow in &frame.arrows {
            _ = writeln!(text, "  n{id}_{} {} n{id}_{}", arrow.from, link(frame, arrow), arrow.to);
            cyclic.extend(arrow.style.is_cyclic.then(|| edges.to_string()));
            edges += 1;
        }
    }
    if !cyclic.is_empty() {
        _ = writeln!(
            text,
            "  linkStyle {} stroke:{FAULT_COLOR},stroke-width:2px",
            cyclic.join(",")
        );
    }
    write_classes(&mut text, picture);
    Flowchart { is_past_defaults: edges > MOST_EDGES || text.len() > MOST_CHARACTERS, text }
}

fn write_group(text: &mut String, frame: &Frame, id: usize, index: usize, indent: &str) {
    let group = &frame.groups[index];
    _ = writeln!(
        text,
        "{indent}subgraph g{id}_{index} [{}]\n{indent}  direction LR",
        quote(&group.label)
    );
    for (index, node) in group.nodes.iter().map(|&index| (index, &frame.nodes[index])) {
        let note =
            if node.note.is_empty() { String::new() } else { format!("<br>({})", node.note) };
        _ = match node.is_junction {
            true => writeln!(text, "{indent}  n{id}_{index}((\"all\"))"),
            false => writeln!(text, "{indent}  n{id}_{index}(\"{}{note}\")", escape(&node.label)),
        };
    }
    group
        .groups
        .iter()
        .for_each(|&inner| write_group(text, frame, id, inner, &format!("{indent}  ")));
    _ = writeln!(text, "{indent}end");
}

/// Plain nodes keep the colours of the page's theme.
fn write_classes(text: &mut String, picture: &Picture) {
    let nodes = picture
        .frames
        .iter()
        .enumerate()
        .flat_map(|(id, frame)| frame.nodes.iter().enumerate().map(move |node| (id, node)));
    let mut class = |name: &str, style: &str, has: &dyn Fn(&super::picture::Node) -> bool| {
        let members: Vec<_> = nodes
            .clone()
            .filter(|(_, (_, node))| has(node))
            .map(|(id, (index, _))| format!("n{id}_{index}"))
            .collect();
        if !members.is_empty() {
            _ = writeln!(text, "  classDef {name} {style}\n  class {} {name}", members.join(","));
        }
    };
    for tone in Tone::ALL.into_iter().filter(|&tone| tone != Tone::Plain) {
        let (fill, outline) = tone.colors();
        class(tone.name(), &format!("fill:{fill},stroke:{outline},color:#1f2328"), &|node| {
            node.tone == tone
        });
    }
    class("doubtful", "stroke-dasharray:4 3", &|node| node.is_doubtful);
}

fn link(frame: &Frame, arrow: &Arrow) -> String {
    let (headed, headless) = match arrow.style.line {
        Line::Hidden => return "~~~".into(),
        Line::Success => ("-->", "---"),
        Line::Completion | Line::Start | Line::Unknown => ("-.->", "-.-"),
        Line::Sync => ("==>", "==="),
    };
    match arrow.style.caption() {
        _ if frame.nodes[arrow.to].is_junction => headless.into(),
        caption if caption.is_empty() => headed.into(),
        caption => format!("{headed}|{}|", quote(&caption)),
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// A label is read as a flowchart, then as Markdown, then as HTML, so all but plain characters become entity codes.
fn escape(text: &str) -> String {
    // Mermaid marks entity codes with these two, and decodes them even in its finished drawing.
    let text = text.replace('ﬂ', "\\ufb02").replace('¶', "\\u00b6");
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_plain = match character {
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            // `direction TB` is a statement even inside quotes, and `www.` starts a link.
            ' ' => !before.ends_with("direction"),
            '.' => !before.to_lowercase().ends_with("www"),
            _ => character.is_alphanumeric() || "-,/×…".contains(character),
        };
        _ = if is_plain {
            escaped.write_char(character)
        } else {
            write!(escaped, "#{};", u32::from(character))
        };
    }
    escaped
}
