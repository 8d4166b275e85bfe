//! YAML, with the scalar types that Terraform gives it.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::encoding::{source_file, to_json};
use super::{Arguments, Estimate, Returned, Stop};
use crate::eval::value::Fields;
use crate::eval::{Number, Unknown, Value};
use crate::limits;
use crate::source::{SourceFile, Span};

#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("it is not valid on line {0}")]
    Invalid(usize),
    #[error("it has several documents")]
    SeveralDocuments,
    #[error("it is empty")]
    Empty,
    #[error("it is nested too deeply")]
    TooDeep,
    #[error("it is too large")]
    TooLarge,
    #[error("an alias refers to itself")]
    CircularAlias,
    #[error("it has a tag of its own")]
    LocalTag,
    #[error("a key is not a string")]
    ComplexKey,
    #[error("it merges a list of maps")]
    MergedList,
    #[error("expected a map of variable names to values")]
    NotAMap,
}

type Decoded<T> = Result<T, YamlError>;

pub(super) fn yamldecode(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    let sources = arguments.evaluator.context.sources();
    let file = source_file(&arguments[0]).map(|span| sources.get(span.file));

    let mut decoder = Decoder::new(&text, file.as_deref(), true);
    let document = decoder.document();
    // No estimate sees what aliases copy, so the decoder stops by itself at the size of one value.
    arguments.pay(Estimate::repeating(1, decoder.copied))?;

    // The parser is not Terraform's, so its refusal proves nothing.
    document.map_err(|reason| {
        Stop::Unknown(Unknown::because(format!("orderlint cannot read the YAML: {reason}")))
    })
}

/// A map of names to text, as Coder's variables file is.
pub fn decode_yaml(text: &str) -> Decoded<Vec<(String, String)>> {
    let document = Decoder::new(text, None, false).document()?;
    let fields = document.as_fields().ok_or(YamlError::NotAMap)?;
    let as_text = |value: &Value| value.to_text().unwrap_or_else(|| to_json(value));
    Ok(fields.iter().map(|(name, value)| (name.clone(), as_text(value))).collect())
}

struct Decoder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Option<&'a SourceFile>,
    /// Whether plain scalars become numbers, bools and nulls.
    is_typed: bool,
    anchors: FxHashMap<usize, Value>,
    /// The size of all that aliases and merges have copied.
    copied: usize,
}

impl<'a> Decoder<'a> {
    fn new(text: &'a str, file: Option<&'a SourceFile>, is_typed: bool) -> Self {
        let parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
        Self { parser, file, is_typed, anchors: FxHashMap::default(), copied: 0 }
    }

    fn next(&mut self) -> Decoded<(Event, Marker)> {
        self.parser.next_token().map_err(|error| YamlError::Invalid(error.marker().line()))
    }

    fn count_copy(&mut self, value: &Value) -> Decoded<()> {
        self.copied = self.copied.saturating_add(value.size());
        if self.copied > limits::VALUE_SIZE { Err(YamlError::TooLarge) } else { Ok(()) }
    }

    fn document(&mut self) -> Decoded<Value> {
        let mut document = None;
        loop {
            match self.next()?.0 {
                Event::DocumentStart if document.is_some() => {
                    return Err(YamlError::SeveralDocuments);
                }
                Event::DocumentStart => document = self.node(0)?,
                Event::StreamEnd => return document.ok_or(YamlError::Empty),
                _ => {}
            }
        }
    }

    /// `None` at the end of a sequence or mapping.
    fn node(&mut self, depth: usize) -> Decoded<Option<Value>> {
        if depth > limits::NESTING {
            return Err(YamlError::TooDeep);
        }

        let (event, marker) = self.next()?;
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor).cloned().ok_or(YamlError::CircularAlias)?;
                self.count_copy(&value)?;
                return Ok(Some(value));
            }
            Event::Scalar(text, style, anchor, tag) => {
                (self.scalar(text, style, tag, marker)?, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(depth + 1)?, anchor),
            _ => return Ok(None),
        };
        if value.summary().depth > limits::VALUE_DEPTH {
            return Err(YamlError::TooDeep);
        }

        if anchor > 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    fn scalar(
        &self,
        text: String,
        style: TScalarStyle,
        tag: Option<Tag>,
        marker: Marker,
    ) -> Decoded<Value> {
        if self.is_typed && tag.as_ref().is_some_and(|tag| tag.handle == "!") {
            return Err(YamlError::LocalTag);
        }

        let origin = self.locate(&text, marker);
        let is_text = style != TScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
        let value = if is_text || !self.is_typed { text.into() } else { plain_scalar(text) };
        Ok(Value { origin, ..value })
    }

    fn sequence(&mut self, depth: usize) -> Decoded<Value> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            items.push(item);
        }
        Ok(Value::tuple(items))
    }

    fn mapping(&mut self, depth: usize) -> Decoded<Value> {
        let mut fields = Fields::new();
        while let Some(key) = self.node(depth)? {
            let key = key.to_text().ok_or(YamlError::ComplexKey)?;
            let value = self.node(depth)?.unwrap_or_else(Value::null);
            if key == "<<" {
                self.count_copy(&value)?;
                fields.extend(value.as_fields().ok_or(YamlError::MergedList)?.clone());
            } else {
                fields.insert(key, value);
            }
        }
        Ok(Value::object(fields))
    }

    /// Where a scalar stands, if it is written there as it reads.
    fn locate(&self, text: &str, marker: Marker) -> Option<Span> {
        let file = self.file?;
        let start = file.line_range(marker.line()).start + marker.col();
        let quote = usize::from(file.text.get(start..)?.starts_with(['"', '\'']));
        let end = start + text.len() + 2 * quote;

        if !file.text.get(start + quote..)?.starts_with(text) || !file.text.is_char_boundary(end) {
            return None;
        }
        Some(file.span(start..end))
    }
}

fn plain_scalar(text: String) -> Value {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if is_rare_form(&text) => {
            Unknown::because("orderlint does not evaluate YAML's dates and rarer number forms")
                .into()
        }
        _ => Number::parse(&text).map_or_else(|| text.into(), Value::from),
    }
}

fn is_rare_form(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_date = matches!(
        text.as_bytes(),
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', b'0'..=b'9', ..]
    );
    let has_base = matches!(digits.as_bytes(), [b'0', b'0'..=b'9' | b'x' | b'o' | b'b', ..]);
    let has_separator = digits.contains('_') && Number::is_numeric(&digits.replace('_', ""));
    let is_special = digits.eq_ignore_ascii_case(".inf") || digits.eq_ignore_ascii_case(".nan");
    is_date || has_base || has_separator || is_special
}
