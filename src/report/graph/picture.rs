//! What every picture shows, whatever draws it: frames of boxes, module groups and arrows.

use crate::source::Span;

pub struct Picture {
    /// What it is of, for those who cannot see it.
    pub title: String,
    pub frames: Vec<Frame>,
    /// What the reader must know of the picture as a whole.
    pub caption: Option<&'static str>,
}

/// The ordered or the unordered scripts of one runtime and phase. No arrow leaves a frame.
pub struct Frame {
    /// The frame itself is the first. A group comes after the one that holds it.
    pub groups: Vec<Group>,
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
}

#[derive(Default)]
pub struct Group {
    pub label: String,
    pub parent: usize,
    pub groups: Vec<usize>,
    pub nodes: Vec<usize>,
}

#[derive(Default)]
pub struct Node {
    pub label: String,
    /// A second line, or nothing.
    pub note: String,
    pub tooltip: String,
    /// Where the user wrote it. A junction has no such place.
    pub span: Option<Span>,
    pub group: usize,
    pub tone: Tone,
    pub blocks_login: bool,
    /// It may not exist as it is drawn.
    pub is_doubtful: bool,
    /// A dot where the arrows of a dense rule meet: all that follow it wait for all that lead to
    /// it.
    pub is_junction: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Opaque,
    /// It is in a cycle, or fails.
    Fault,
    /// A failure may keep it from running.
    Affected,
}

/// From what is waited for to what waits.
pub struct Arrow {
    pub from: End,
    pub to: End,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Node(usize),
    /// The outline of a module, which stands for all that is in it.
    Group(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Style {
    pub line: Line,
    /// What it waits for, in words.
    pub label: String,
    pub is_doubtful: bool,
    pub is_cyclic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Line {
    Success,
    Completion,
    /// The draft's `starts`.
    Start,
    Unknown,
    Sync,
    /// No wait, but one that the script seems to need.
    Suspected,
    /// It only sets unordered scripts side by side.
    Hidden,
}

impl Picture {
    /// The source of each box, by the number that SVG gives it as `data-box`.
    pub fn spans(&self) -> Vec<Span> {
        self.frames.iter().flat_map(|frame| &frame.nodes).filter_map(|node| node.span).collect()
    }
}

impl Tone {
    pub const ALL: [Tone; 4] = [Tone::Plain, Tone::Opaque, Tone::Fault, Tone::Affected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Opaque => "opaque",
            Self::Fault => "fault",
            Self::Affected => "affected",
        }
    }

    /// Fill and outline, for dark text on a light ground.
    pub fn colors(self) -> (&'static str, &'static str) {
        match self {
            Self::Plain => ("#ffffff", "#59636e"),
            Self::Opaque => ("#e6eaef", "#59636e"),
            Self::Fault => ("#ffebe9", FAULT_COLOR),
            Self::Affected => ("#fff8c5", "#9a6700"),
        }
    }
}

pub const FAULT_COLOR: &str = "#cf222e";

impl Line {
    pub const DRAWN: [Line; 6] =
        [Self::Success, Self::Completion, Self::Start, Self::Unknown, Self::Sync, Self::Suspected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Completion => "completion",
            Self::Start => "start",
            Self::Unknown => "unknown",
            Self::Sync => "sync",
            Self::Suspected => "suspected",
            Self::Hidden => "hidden",
        }
    }

    pub fn color(self) -> &'static str {
        match self {
            Self::Success => "#424a53",
            Self::Completion => "#0969da",
            Self::Start => "#1a7f37",
            Self::Unknown => "#9a6700",
            Self::Sync => "#8250df",
            Self::Suspected => "#e16f24",
            Self::Hidden => "none",
        }
    }
}

impl Style {
    /// An arrow that is neither in doubt nor in a cycle.
    pub fn new(line: Line, label: String) -> Self {
        Self { line, label, is_doubtful: false, is_cyclic: false }
    }

    /// The words on an arrow, in a format that has no legend. A plain arrow needs none.
    pub fn caption(&self) -> String {
        let mut words = Vec::new();
        if self.is_doubtful {
            words.push("maybe");
        }
        if self.is_cyclic {
            words.push("cycle");
        }
        if !matches!(self.line, Line::Success | Line::Hidden) {
            words.push(&self.label);
        }
        words.join(", ")
    }
}
