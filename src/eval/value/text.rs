//! Strings that know where their stretches were written, and where stretches are missing.

use std::ops::Range;
use std::rc::Rc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Insight, Kind, Unknown, Value};
use crate::eval::Type;
use crate::source::Span;

/// Terraform knows this many bytes, at most, of how a string with a hole starts.
const LONGEST_PLANNED_PREFIX: usize = 128;
/// Text inside more layers of Base64 than this is not followed.
const MOST_ENCODINGS: usize = 8;
/// Composing and segmenting take this many times longer for a byte outside ASCII.
const WIDE_BYTE_WEIGHT: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Text {
    /// The known stretches, joined.
    pub string: String,
    /// In order. A string that was written whole has none, only its value's origin.
    pub marks: Vec<Mark>,
    /// The offsets in `string` at which unknown text stands, in order.
    pub holes: Vec<usize>,
    /// For each hole, the variable of a script's environment that has its text, if one does.
    pub hole_variables: Vec<Option<&'static str>>,
    /// In order.
    pub encoded: Vec<Encoded>,
    unknown: Option<Rc<Unknown>>,
    /// How many bytes at its start Terraform knows when it plans, if that is not all before the
    /// first hole.
    planned: Option<usize>,
    /// `weight_of_text` of `string`, once the text is a value.
    weight: usize,
    /// A secret was put into it, as a stretch without a mark.
    pub has_secret: bool,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub range: Range<usize>,
    pub span: Span,
    /// It was put in from another expression, and is not the template's own text.
    pub is_inserted: bool,
}

/// A stretch that is another text as Base64, which is how modules carry their callers' scripts.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// It is empty, and stands at a hole, if the other text is known only in part.
    pub range: Range<usize>,
    pub plain: Rc<Value>,
    /// The layers of Base64 inside `plain`.
    depth: usize,
}

impl Encoded {
    fn moved_to(&self, start: usize) -> Self {
        Self { range: start..start + self.range.len(), ..self.clone() }
    }
}

impl Value {
    /// Notes that this value is `plain` as Base64.
    pub fn encoding(self, plain: &Value) -> Self {
        let (Kind::String(inner) | Kind::Partial(inner, _)) = &plain.kind else { return self };
        let depth = inner.encoded.iter().map(|stretch| stretch.depth + 1).max().unwrap_or(0);
        if inner.string.is_empty() || depth >= MOST_ENCODINGS {
            return self;
        }

        let mut text = Text::plain(self.as_str().unwrap_or_default().into());
        text.encoded.push(Encoded {
            range: 0..text.string.len(),
            plain: Rc::new(plain.clone()),
            depth,
        });
        if let Some(unknown) = self.as_unknown() {
            text.push_hole(unknown);
        }
        self.becomes(text)
    }
}

impl Text {
    pub fn plain(string: String) -> Self {
        Self { string, ..Self::default() }
    }

    pub fn size(&self) -> usize {
        self.string.len()
            + self.marks.len() * size_of::<Mark>()
            + self.holes.len() * size_of::<(usize, Option<&str>)>()
            + self.encoded.len() * size_of::<Encoded>()
    }

    /// Its size, weighted by the work that its bytes can cause.
    pub(super) fn weight(&self) -> usize {
        self.size() - self.string.len() + self.weight
    }

    /// The text before the first hole.
    pub fn known_prefix(&self) -> &str {
        &self.string[..self.holes.first().copied().unwrap_or(self.string.len())]
    }

    /// As much of `known_prefix` as Terraform surely knows when it plans.
    pub fn planned_prefix(&self) -> &str {
        let known = self.known_prefix();
        let most = self.planned.unwrap_or(known.len()).min(LONGEST_PLANNED_PREFIX);
        let prefix = &known[..known.floor_char_boundary(most)];

        // What follows could combine with a last character that is no delimiter.
        if prefix.ends_with(['-', '_', ':', '/', '.', ',', ' ']) {
            return prefix;
        }
        let last_ascii = prefix.rfind(|character: char| character.is_ascii());
        &prefix[..last_ascii.unwrap_or(0)]
    }

    /// Notes that Terraform knows nothing of it while it has a hole, as for the result of most
    /// functions.
    pub fn without_planned_prefix(self) -> Self {
        Self { planned: Some(0), ..self }
    }

    /// A stretch that has all the holes, with the marks in it.
    pub fn slice(&self, kept: Range<usize>) -> Text {
        let clip = |mark: &Mark| {
            let start = mark.range.start.max(kept.start);
            let end = mark.range.end.min(kept.end);
            let is_verbatim = mark.range.len() == mark.span.range().len();
            let in_source = |at: usize| mark.span.start as usize + at - mark.range.start;
            if start >= end {
                return None;
            }
            Some(Mark {
                range: start - kept.start..end - kept.start,
                span: if is_verbatim {
                    Span::new(mark.span.file, in_source(start)..in_source(end))
                } else {
                    mark.span
                },
                is_inserted: mark.is_inserted,
            })
        };
        let is_kept =
            |stretch: &&Encoded| kept.start <= stretch.range.start && stretch.range.end <= kept.end;
        let encoded = self.encoded.iter().filter(is_kept);
        Text {
            encoded: encoded
                .map(|stretch| stretch.moved_to(stretch.range.start - kept.start))
                .collect(),
            string: self.string[kept.clone()].into(),
            marks: self.marks.iter().filter_map(clip).collect(),
            holes: self.holes.iter().map(|hole| hole - kept.start).collect(),
            hole_variables: self.hole_variables.clone(),
            unknown: self.unknown.clone(),
            has_secret: self.has_secret,
            planned: Some(0),
            weight: 0,
        }
    }

    /// Where it is written, if it is one stretch of source byte for byte.
    pub fn sole_mark(&self) -> Option<Span> {
        match &self.marks[..] {
            [only]
                if only.range == (0..self.string.len())
                    && only.span.range().len() == self.string.len()
                    && !only.is_inserted =>
            {
                Some(only.span)
            }
            _ => None,
        }
    }

    /// The file, if this is its text from the first byte on.
    pub fn as_file(&self) -> Option<Span> {
        self.sole_mark().filter(|span| span.start == 0)
    }

    pub fn push_written(&mut self, text: &str, span: Span) {
        self.push_marked(text, Some(span), false);
    }

    pub fn push_hole(&mut self, unknown: &Rc<Unknown>) {
        self.holes.push(self.string.len());
        self.hole_variables.push(unknown.cause.variable.filter(|_| unknown.is_original));
        self.unknown = Unknown::weaker(self.unknown.take(), Some(unknown.clone()));
    }

    /// Appends a value as a string. Returns false if it converts to none.
    pub fn push(&mut self, value: &Value) -> bool {
        self.has_secret |= value.is_secret;
        let value = value.of_any_type();
        if let Kind::String(text) | Kind::Partial(text, _) = &value.kind {
            let shift = self.string.len();
            self.encoded.extend(
                text.encoded.iter().map(|stretch| stretch.moved_to(stretch.range.start + shift)),
            );
        }
        match &value.kind {
            Kind::String(text) if text.marks.is_empty() || value.is_secret => {
                self.push_marked(&text.string, value.origin, true)
            }
            Kind::String(text) | Kind::Partial(text, _) => {
                let shift = self.string.len();
                let shifted = |mark: &Mark| Mark {
                    range: mark.range.start + shift..mark.range.end + shift,
                    ..mark.clone()
                };
                self.marks.extend(text.marks.iter().map(shifted));
                if self.holes.is_empty() && !text.holes.is_empty() {
                    // Terraform does not carry the start of one template over into another.
                    self.planned = self.planned.or(Some(shift));
                }
                self.holes.extend(text.holes.iter().map(|hole| hole + shift));
                self.hole_variables.extend(&text.hole_variables);
                self.unknown = Unknown::weaker(self.unknown.take(), text.unknown.clone());
                self.string.push_str(&text.string);
            }
            Kind::Unknown(unknown) if unknown.kind.is_primitive() || unknown.kind.is_open() => {
                self.push_hole(unknown)
            }
            _ => match value.to_text() {
                Some(text) => self.push_marked(&text, value.origin, true),
                None => return false,
            },
        }
        true
    }

    pub fn mark_secret(&mut self, is_secret: bool) {
        self.has_secret |= is_secret;
    }

    pub fn push_marked(&mut self, text: &str, span: Option<Span>, is_inserted: bool) {
        let start = self.string.len();
        self.string.push_str(text);
        if let Some(span) = span
            && !text.is_empty()
        {
            self.marks.push(Mark { range: start..self.string.len(), span, is_inserted });
        }
    }
}

impl From<Text> for Value {
    fn from(mut text: Text) -> Self {
        let has_secret = text.has_secret;
        // Terraform keeps every string in composed form.
        if text.unknown.is_none()
            && let Some(composed) = composed(&text.string)
        {
            text = Text::plain(composed);
        }
        text.weight = weight_of_text(&text.string);

        let kind = match &text.unknown {
            Some(hole) => {
                let whole = Unknown { insight: Insight::Bounds, ..hole.opaque() };
                Kind::Partial(Rc::new(text), Rc::new(whole.of_type(Type::String)))
            }
            None => Kind::String(Rc::new(text)),
        };
        Value::from(kind).secret_if(has_secret)
    }
}

/// The length of text, weighted by the work that its bytes can cause.
pub fn weight_of_text(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.len() + WIDE_BYTE_WEIGHT * text.bytes().filter(|byte| !byte.is_ascii()).count()
}

/// The text in Unicode's composed form, if it is not in that form already.
fn composed(text: &str) -> Option<String> {
    if text.is_ascii() || clusters(text).all(|cluster| is_nfc(&text[cluster])) {
        return None;
    }

    let mut composed = String::new();
    let mut copied = 0;
    for cluster in clusters(text) {
        composed.push_str(&text[copied..cluster.start]);
        copied = cluster.end;
        composed.extend(text[cluster].nfc());
    }
    Some(composed + &text[copied..])
}

/// Each run of characters outside ASCII, with the character before it. Nothing else can compose.
fn clusters(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| !byte.is_ascii())?;
        end = start + bytes[start..].iter().take_while(|byte| !byte.is_ascii()).count();
        Some(start.saturating_sub(1)..end)
    })
}
