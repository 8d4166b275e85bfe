//! Messages from a byte stream. `lsp_server`'s own reader ends at the first bad one, and trusts any
//! length.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::{Value, json};

use crate::limits;

const LENGTH_HEADER: &[u8] = b"content-length:";
/// Of a line outside any message, only this much of its end can be a header.
const LINE_BYTES: usize = 256;

pub type Incoming = Result<Message, Malformed>;

#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the message has no valid Content-Length header")]
    NoLength,
    #[error("the message is larger than {} MiB", limits::MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("the message is not JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("the message is no request, response or notification")]
    NoMessage { id: Value },
}

pub struct Messages<R> {
    input: R,
    /// The end of a body that was no JSON. With a wrong length, the next header starts there.
    leftover: Vec<u8>,
}

impl Malformed {
    /// `lsp_server` has no response without an id.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let (id, code) = match self {
            Self::NoMessage { id } => (id, ErrorCode::InvalidRequest),
            _ => (&Value::Null, ErrorCode::ParseError),
        };

        let error = json!({"code": code as i32, "message": self.to_string()});
        let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

impl<R: BufRead> Iterator for Messages<R> {
    type Item = Incoming;

    fn next(&mut self) -> Option<Incoming> {
        let mut length = None;
        let mut has_headers = false;
        loop {
            let line = self.line()?;
            if !line.trim_ascii().is_empty() {
                has_headers = true;
                length = stated_length(&line).or(length);
            } else if has_headers {
                break;
            }
        }

        // A body that is refused here is passed over on the way to the next header.
        let Some(length) = length else { return Some(Err(Malformed::NoLength)) };
        if length > limits::MESSAGE_BYTES as u64 {
            return Some(Err(Malformed::TooLarge));
        }

        let body = self.body(length)?;
        match serde_json::from_slice(&body) {
            Ok(value) => Some(classify(value)),
            Err(error) => {
                self.leftover = body[body.len().saturating_sub(LINE_BYTES)..].into();
                Some(Err(Malformed::NotJson(error)))
            }
        }
    }
}

impl<R: BufRead> Messages<R> {
    pub fn new(input: R) -> Self {
        Self { input, leftover: Vec::new() }
    }

    /// The end of the next line. `None` when the input ends.
    fn line(&mut self) -> Option<Vec<u8>> {
        let mut line = std::mem::take(&mut self.leftover);
        while !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(LINE_BYTES));
            if self.input.by_ref().take(1 << 16).read_until(b'\n', &mut line).ok()? == 0 {
                return None;
            }
        }
        Some(line)
    }

    /// Stops early at a header, which no JSON has at the end of a line: the length was then too
    /// great.
    fn body(&mut self, length: u64) -> Option<Vec<u8>> {
        let mut input = self.input.by_ref().take(length);
        let mut body = Vec::new();
        while input.limit() > 0 {
            let read = input.read_until(b'\n', &mut body).ok()?;
            if read == 0 {
                return None;
            }

            let line = &body[body.len() - read.min(LINE_BYTES)..];
            if line.ends_with(b"\n") && stated_length(line).is_some() {
                break;
            }
        }
        Some(body)
    }
}

/// The header may follow the remains of a bad message on its line.
fn stated_length(line: &[u8]) -> Option<u64> {
    let at = line
        .windows(LENGTH_HEADER.len())
        .rposition(|window| window.eq_ignore_ascii_case(LENGTH_HEADER))?;
    std::str::from_utf8(&line[at + LENGTH_HEADER.len()..]).ok()?.trim().parse().ok()
}

fn classify(value: Value) -> Incoming {
    if !value.is_object() {
        return Err(Malformed::NoMessage { id: Value::Null });
    }

    let id = value.get("id").cloned();
    let is_response = value.get("method").is_none()
        && (value.get("result").is_some() || value.get("error").is_some());
    match serde_json::from_value(value) {
        Ok(message @ (Message::Request(_) | Message::Response(_))) => Ok(message),
        Ok(notification) if id.is_none() => Ok(notification),
        // Answering an error with an error could go on for ever.
        _ if is_response => Ok(Notification::new("$/response".into(), ()).into()),
        _ => {
            let id = id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default();
            Err(Malformed::NoMessage { id })
        }
    }
}
