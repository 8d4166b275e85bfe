//! JSON, CSV, Base64, URLs and hashes.

use std::collections::BTreeSet;
use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use md5::Md5;
use serde::de::IgnoredAny;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::gives::{DECODED, STRING};
use super::{Arguments, Effort, Estimate, Function, Needs, Returned, Stop, function, yaml};
use crate::eval::budget::MAPPING_STEPS;
use crate::eval::{Failure, Kind, Scope, Value};
use crate::source::Span;
use crate::syntax::{Json, Placement};

/// One byte of text may take this many in JSON, as `<` does.
pub(super) const MOST_JSON_GROWTH: usize = 6;
/// What a parser spends on each value of a document, before it is one of ours.
const TOKEN_STEPS: usize = 8;
/// A CSV reader builds its automaton before it reads anything.
const CSV_READER_STEPS: usize = 500;

pub(super) fn find(name: &str) -> Option<Function> {
    let encoding = |run| function(Needs::All, 1..=1, STRING, run);
    let decoding = |run| function(Needs::All, 1..=1, DECODED, run);
    Some(match name {
        "jsonencode" => encoding(jsonencode),
        "jsondecode" => decoding(jsondecode).with_estimate(|values| tokens(values, b",:[{", 0)),
        "yamldecode" => {
            decoding(yaml::yamldecode).with_estimate(|values| tokens(values, b",:[{-?\n", 2))
        }
        "csvdecode" => decoding(csvdecode).with_estimate(rows),
        "base64encode" => {
            encoding(|a| Ok(base64(a[0].string()?.as_bytes()).into())).with_effort(Effort::Copy)
        }
        "base64decode" => encoding(base64decode),
        "urlencode" => encoding(|a| Ok(urlencode(&a[0].string()?).into())),
        "md5" => encoding(|a| Ok(hex_digest::<Md5>(a[0].string()?.as_bytes()))),
        "sha1" => encoding(|a| Ok(hex_digest::<Sha1>(a[0].string()?.as_bytes()))),
        "sha256" => encoding(|a| Ok(hex_digest::<Sha256>(a[0].string()?.as_bytes()))),
        "sha512" => encoding(|a| Ok(hex_digest::<Sha512>(a[0].string()?.as_bytes()))),
        "base64sha256" => encoding(|a| Ok(base64_digest::<Sha256>(a[0].string()?.as_bytes()))),
        "base64sha512" => encoding(|a| Ok(base64_digest::<Sha512>(a[0].string()?.as_bytes()))),
        _ => return None,
    })
}

/// A document has at most one value for each of its `marks`. `quarters` of a step go to each byte.
fn tokens(values: &[Value], marks: &[u8], quarters: usize) -> Estimate {
    let text = values[0].text_or_empty();
    let count = 1 + text.bytes().filter(|byte| marks.contains(byte)).count();
    Estimate::steps(count * TOKEN_STEPS + text.len() * quarters / 4)
}

pub(super) fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

fn base64decode(arguments: &Arguments) -> Returned {
    let lenient =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    let decoded = lenient.decode(arguments[0].string()?.replace(['\r', '\n'], ""));
    let bytes = decoded.map_err(|_| Stop::invalid("the text is not Base64"))?;
    let text =
        String::from_utf8(bytes).map_err(|_| Stop::invalid("the decoded bytes are not UTF-8"))?;
    Ok(text.into())
}

pub(super) fn hex_digest<Hash: Digest>(bytes: &[u8]) -> Value {
    let digits = Hash::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>().into()
}

pub(super) fn base64_digest<Hash: Digest>(bytes: &[u8]) -> Value {
    base64(&Hash::digest(bytes)).into()
}

fn urlencode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte == b' ' {
            encoded.push('+');
        } else if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(percent_encoding::percent_encode_byte(byte));
        }
    }
    encoded
}

fn jsonencode(arguments: &Arguments) -> Returned {
    let value = &arguments[0];
    // A quoted key in a selector is still best changed where its text was written.
    let origin = if value.as_str().is_some() { value.origin } else { None };
    Ok(Value { origin, ..to_json(value).into() })
}

/// A wholly known value as Go writes JSON, with the characters of HTML escaped.
pub fn to_json(value: &Value) -> String {
    let mut json = String::new();
    write_json(value, &mut json);
    json
}

fn write_json(value: &Value, json: &mut String) {
    let separator = |index: usize| if index > 0 { "," } else { "" };
    match &value.kind {
        Kind::String(text) => write_json_string(&text.string, json),
        Kind::Sequence(_, items) => {
            json.push('[');
            for (index, item) in items.iter().enumerate() {
                json.push_str(separator(index));
                write_json(item, json);
            }
            json.push(']');
        }
        Kind::Mapping(_, fields) => {
            json.push('{');
            for (index, (key, field)) in fields.iter().enumerate() {
                json.push_str(separator(index));
                write_json_string(key, json);
                json.push(':');
                write_json(field, json);
            }
            json.push('}');
        }
        _ => json.push_str(value.to_text().as_deref().unwrap_or("null")),
    }
}

fn write_json_string(text: &str, json: &mut String) {
    for character in serde_json::Value::from(text).to_string().chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(json, "\\u{:04x}", character as u32)
            }
            _ => json.push(character),
        }
    }
}

/// The file that an argument is the whole text of, so that what is decoded from it can point into
/// it.
pub(super) fn source_file(value: &Value) -> Option<Span> {
    match &value.kind {
        Kind::String(text) if !value.is_secret => text.as_file(),
        _ => None,
    }
}

fn jsondecode(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    let placement = match source_file(&arguments[0]) {
        Some(file) => Placement::Exact(file),
        None => Placement::Within(arguments.span),
    };

    // The parser that gives spans lets raw line breaks into strings, and refuses half a surrogate
    // pair.
    let is_valid = serde_json::from_str::<IgnoredAny>(&text).is_ok();
    match Json::parse(&text, placement) {
        Ok(_) if !is_valid => Err(Stop::invalid("this is not valid JSON")),
        Ok(json) => Ok(arguments.evaluator.eval(&Scope::CONSTANT, &json.to_constant())?),
        Err(error) if error.is_limit => Err(Failure::limit(arguments.span, error.message).into()),
        Err(_) if is_valid => Err(Stop::unsupported("this JSON")),
        Err(error) => Err(Stop::Invalid(error.message)),
    }
}

/// Each row is an object with a copy of every column's name. A name may span lines, so it is
/// parsed.
fn rows(values: &[Value]) -> Estimate {
    let text = values[0].text_or_empty();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header_size = reader.byte_headers().map_or(0, |header| header.as_slice().len());

    let lines = text.bytes().filter(|byte| b"\r\n".contains(byte)).count();
    let mut estimate = Estimate::repeating(lines, header_size);
    estimate.steps = lines * MAPPING_STEPS + tokens(values, b",", 0).steps + CSV_READER_STEPS;
    estimate
}

fn csvdecode(arguments: &Arguments) -> Returned {
    // The reader drops one byte order mark. Terraform takes it for part of the first column's name.
    let text = format!("\u{feff}{}", arguments[0].string()?.replace("\r\n", "\n"));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().map_err(|_| Stop::invalid("the text is not CSV"))?.clone();
    if header.is_empty() || header.iter().collect::<BTreeSet<_>>().len() < header.len() {
        return Err(Stop::invalid("the first line must name each column once"));
    }

    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(|_| Stop::invalid("a line has the wrong number of fields"))?;
        let fields =
            header.iter().zip(&record).map(|(name, field)| (name.to_owned(), field.into()));
        Ok(Value::object(fields.collect()))
    };
    Ok(Value::list(reader.records().map(row).collect::<Returned<_>>()?))
}
