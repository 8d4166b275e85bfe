//! A picture as a Mermaid flowchart.
//!
//! <https://mermaid.js.org/syntax/flowchart.html>

use std::fmt::Write;

use super::picture::{Arrow, End, FAULT_COLOR, Frame, Line, Node, Picture, Tone};

/// What Mermaid draws unless `maxEdges` and `maxTextSize` are raised, which a page's own text
/// cannot do.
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

    let mut styles = Vec::new();
    for (id, frame) in picture.frames.iter().enumerate() {
        write_group(&mut text, frame, id, 0, "  ");
        for arrow in &frame.arrows {
            let [from, to] = [arrow.from, arrow.to].map(|end| match end {
                End::Node(node) => format!("n{id}_{node}"),
                End::Group(group) => format!("g{id}_{group}"),
            });
            _ = writeln!(text, "  {from} {} {to}", link(frame, arrow));
            styles.push(&arrow.style);
        }
    }

    color_links(&mut text, FAULT_COLOR, styles.iter().map(|style| style.is_cyclic));
    let are_suspected = styles.iter().map(|style| style.line == Line::Suspected);
    color_links(&mut text, Line::Suspected.color(), are_suspected);
    write_classes(&mut text, picture);

    let is_past_defaults = styles.len() > MOST_EDGES || text.len() > MOST_CHARACTERS;
    Flowchart { text, is_past_defaults }
}

/// Mermaid knows links by their order in the text. `chosen` has an item for each.
pub(in crate::report) fn color_links(
    text: &mut String,
    color: &str,
    chosen: impl Iterator<Item = bool>,
) {
    let chosen = chosen.enumerate().filter(|&(_, is_chosen)| is_chosen);
    let numbers: Vec<String> = chosen.map(|(number, _)| number.to_string()).collect();

    if !numbers.is_empty() {
        _ = writeln!(text, "  linkStyle {} stroke:{color},stroke-width:2px", numbers.join(","));
    }
}

fn write_group(text: &mut String, frame: &Frame, id: usize, index: usize, indent: &str) {
    let group = &frame.groups[index];
    _ = writeln!(text, "{indent}subgraph g{id}_{index} [{}]", quote(&group.label));
    _ = writeln!(text, "{indent}  direction LR");

    for &node in &group.nodes {
        _ = writeln!(text, "{indent}  n{id}_{node}{}", shape(&frame.nodes[node]));
    }
    for &inner in &group.groups {
        write_group(text, frame, id, inner, &format!("{indent}  "));
    }
    _ = writeln!(text, "{indent}end");
}

fn shape(node: &Node) -> String {
    if node.is_junction {
        return "((\"all\"))".into();
    }

    let note = if node.note.is_empty() { String::new() } else { format!("<br>({})", node.note) };
    format!("(\"{}{note}\")", escape(&node.label))
}

/// Plain nodes keep the colours of the page's theme.
fn write_classes(text: &mut String, picture: &Picture) {
    for tone in Tone::ALL.into_iter().filter(|&tone| tone != Tone::Plain) {
        let (fill, outline) = tone.colors();
        let style = format!("fill:{fill},stroke:{outline},color:#1f2328");
        write_class(text, tone.name(), &style, &ids(picture, |node| node.tone == tone));
    }
    write_class(text, "blocking", "stroke-width:3px", &ids(picture, |node| node.blocks_login));
    write_class(text, "doubtful", "stroke-dasharray:4 3", &ids(picture, |node| node.is_doubtful));
}

pub(in crate::report) fn write_class(text: &mut String, name: &str, style: &str, ids: &[String]) {
    if !ids.is_empty() {
        _ = writeln!(text, "  classDef {name} {style}\n  class {} {name}", ids.join(","));
    }
}

fn ids(picture: &Picture, is_chosen: impl Fn(&Node) -> bool) -> Vec<String> {
    let mut ids = Vec::new();
    for (id, frame) in picture.frames.iter().enumerate() {
        let chosen = frame.nodes.iter().enumerate().filter(|(_, node)| is_chosen(node));
        ids.extend(chosen.map(|(index, _)| format!("n{id}_{index}")));
    }
    ids
}

fn link(frame: &Frame, arrow: &Arrow) -> String {
    let (headed, headless) = match arrow.style.line {
        Line::Hidden => return "~~~".into(),
        Line::Success => ("-->", "---"),
        Line::Completion | Line::Start | Line::Unknown => ("-.->", "-.-"),
        Line::Sync => ("==>", "==="),
        Line::Suspected => ("-.-o", "-.-"),
    };

    match arrow.style.caption() {
        _ if frame.is_junction(arrow.to) => headless.into(),
        caption if caption.is_empty() => headed.into(),
        caption => format!("{headed}|{}|", quote(&caption)),
    }
}

pub(in crate::report) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// A label is read as a flowchart, then as Markdown, then as HTML, so all but plain characters
/// become entity codes.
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

        if is_plain {
            escaped.push(character);
        } else {
            _ = write!(escaped, "#{};", u32::from(character));
        }
    }
    escaped
}
