//! JSON, CSV, Base64, URLs and hashes.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use serde::de::IgnoredAny;
use sha2::Digest;

use super::{Arguments, Function, Needs, Returned, Stop, function, yaml};
use crate::eval::{Failure, Kind, Scope, Value};
use crate::source::Span;
use crate::syntax::{Json, Placement};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::All;
    match name {
        "jsonencode" => function(All, 1..=1, |a| {
            Ok(Value {
                origin: a[0].origin.filter(|_| a[0].as_str().is_some()),
                ..to_json(&a[0]).into()
            })
        }),
        "jsondecode" => function(All, 1..=1, jsondecode),
        "yamldecode" => function(All, 1..=1, yaml::yamldecode),
        "csvdecode" => function(All, 1..=1, csvdecode),
        "base64encode" => function(All, 1..=1, |a| Ok(base64(a[0].string()?.as_bytes()).into())),
        "base64decode" => function(All, 1..=1, |a| {
            let lenient = GeneralPurpose::new(
                &base64::alphabet::STANDARD,
                PAD.with_decode_allow_trailing_bits(true),
            );
            let bytes = lenient
                .decode(a[0].string()?.replace(['\r', '\n'], ""))
                .map_err(|_| "the text is not Base64")?;
            Ok(String::from_utf8(bytes).map_err(|_| "the decoded bytes are not UTF-8")?.into())
        }),
        "urlencode" => function(All, 1..=1, |a| Ok(urlencode(&a[0].string()?).into())),
        "md5" => function(All, 1..=1, |a| Ok(hex::<md5::Md5>(a[0].string()?.as_bytes()).into())),
        "sha1" => function(All, 1..=1, |a| Ok(hex::<sha1::Sha1>(a[0].string()?.as_bytes()).into())),
        "sha256" => {
            function(All, 1..=1, |a| Ok(hex::<sha2::Sha256>(a[0].string()?.as_bytes()).into()))
        }
        "sha512" => {
            function(All, 1..=1, |a| Ok(hex::<sha2::Sha512>(a[0].string()?.as_bytes()).into()))
        }
        "base64sha256" => {
            function(All, 1..=1, |a| Ok(base64(&sha2::Sha256::digest(a[0].string()?)).into()))
        }
        "base64sha512" => {
            function(All, 1..=1, |a| Ok(base64(&sha2::Sha512::digest(a[0].string()?)).into()))
        }
        _ => None,
    }
}

pub(super) fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

pub(super) fn hex<Hash: Digest>(bytes: &[u8]) -> String {
    Hash::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn urlencode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                encoded.push(byte.into())
            }
            _ => drop(write!(encoded, "%{byte:02X}")),
        }
    }
    encoded
}

/// A wholly known value as Go writes JSON, with the characters of HTML escaped.
pub(super) fn to_json(value: &Value) -> String {
    fn string(text: &str, json: &mut String) {
        for character in serde_json::Value::from(text).to_string().chars() {
            match character {
                '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                    _ = write!(json, "\\u{:04x}", character as u32);
                }
                _ => json.push(character),
            }
        }
    }
    fn write(value: &Value, json: &mut String) {
        match &value.kind {
            Kind::String(text) => string(&text.string, json),
            Kind::Sequence(_, items) => {
                json.push('[');
                for (index, item) in items.iter().enumerate() {
                    json.extend((index > 0).then_some(','));
                    write(item, json);
                }
                json.push(']');
            }
            Kind::Mapping(_, fields) => {
                json.push('{');
                for (index, (key, field)) in fields.iter().enumerate() {
                    json.extend((index > 0).then_some(','));
                    string(key, json);
                    json.push(':');
                    write(field, json);
                }
                json.push('}');
            }
            _ => json.push_str(value.to_text().as_deref().unwrap_or("null")),
        }
    }
    let mut json = String::new();
    write(value, &mut json);
    json
}

/// The file that an argument is the whole text of, so that what is decoded from it can point into it.
pub(super) fn source_file(value: &Value) -> Option<Span> {
    match &value.kind {
        Kind::String(text) if !value.is_secret => text.as_file(),
        _ => None,
    }
}

fn jsondecode(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    arguments.charge(text.len() / 4)?;
    let placement =
        source_file(&arguments[0]).map_or(Placement::Within(arguments.span), Placement::Exact);
    // The parser that gives spans lets raw line breaks into strings, and refuses half a surrogate pair.
    let is_valid = serde_json::from_str::<IgnoredAny>(&text).is_ok();
    match Json::parse(&text, placement) {
        Ok(_) if !is_valid => Err("this is not valid JSON".into()),
        Ok(json) => Ok(arguments.evaluator.eval(&Scope::CONSTANT, &json.to_constant())?),
        Err(error) if error.is_limit => Err(Failure::limit(arguments.span, error.message).into()),
        Err(_) if is_valid => Err(Stop::unsupported("this JSON")),
        Err(error) => Err(Stop::Invalid(error.message)),
    }
}

fn csvdecode(arguments: &Arguments) -> Returned {
    // The reader drops one byte order mark. Terraform takes it for part of the first column's name.
    let text = format!("\u{feff}{}", arguments[0].string()?.replace("\r\n", "\n"));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().map_err(|_| "the text is not CSV")?.clone();
    if header.is_empty()
        || header.iter().collect::<std::collections::BTreeSet<_>>().len() < header.len()
    {
        return Err("the first line must name each column once".into());
    }
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(|_| "a line has the wrong number of fields")?;
        arguments.charge(4 * header.len() + header.as_slice().len() / 64)?;
        Ok(Value::object(
            header
                .iter()
                .zip(&record)
                .map(|(name, field)| (name.to_owned(), field.into()))
                .collect(),
        ))
    };
    Ok(Value::list(reader.records().map(row).collect::<Returned<_>>()?))
}
