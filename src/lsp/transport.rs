//! Messages from a byte stream. `lsp_server`'s own reader ends at the first bad one, and trusts any length.

use std::io::{
    BufRead, Read, Write, {self},
};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use crate::limits;

const LENGTH_HEADER: &[u8] = b"content-length:";
/// Of a line outside any message, only this much of its end can be a header.
const LINE_BYTES: usize = 256;

/// What was wrong with a message.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    reason: String,
}

pub struct Messages<R> {
    input: R,
    /// The end of a body that was no JSON. With a wrong length, the next header starts there.
    leftover: Vec<u8>,
}

impl Malformed {
    fn unreadable(reason: impl Into<String>) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, reason: reason.into() }
    }

    /// `lsp_server` has no response without an id.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({"code": self.code as i32, "message": self.reason});
        let body = json!({"jsonrpc": "2.0", "id": self.id, "error": error}).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

impl<R: BufRead> Iterator for Messages<R> {
    type Item = Result<Message, Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut length, mut has_headers) = (None, false);
        loop {
            let line = self.line()?;
            if line.trim_ascii().is_empty() && has_headers {
                break;
            }
            has_headers |= !line.trim_ascii().is_empty();
            length = stated_length(&line).or(length);
        }
        // A body that is refused here is passed over on the way to the next header.
        Some(match length {
            None => Err(Malformed::unreadable("the message has no valid Content-Length header")),
            Some(length) if length > limits::MESSAGE_BYTES as u64 => Err(Malformed::unreadable(
                format!("the message is larger than {} MiB", limits::MESSAGE_BYTES >> 20),
            )),
            Some(length) => {
                let body = self.body(length)?;
                serde_json::from_slice(&body)
                    .inspect_err(|_| {
                        self.leftover = body[body.len().saturating_sub(LINE_BYTES)..].into()
                    })
                    .map_err(|error| {
                        Malformed::unreadable(format!("the message is not JSON: {error}"))
                    })
                    .and_then(classify)
            }
        })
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
            self.input
                .by_ref()
                .take(1 << 16)
                .read_until(b'\n', &mut line)
                .ok()
                .filter(|&read| read > 0)?;
        }
        Some(line)
    }

    /// Stops early at a header, which no JSON has at the end of a line: the length was then too great.
    fn body(&mut self, length: u64) -> Option<Vec<u8>> {
        let (mut input, mut body) = (self.input.by_ref().take(length), Vec::new());
        while input.limit() > 0 {
            let read = input.read_until(b'\n', &mut body).ok().filter(|&read| read > 0)?;
            if body.ends_with(b"\n")
                && stated_length(&body[body.len() - read.min(LINE_BYTES)..]).is_some()
            {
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

fn classify(value: Value) -> Result<Message, Malformed> {
    let id = value.get("id").cloned();
    let is_response = value.get("method").is_none()
        && (value.get("result").is_some() || value.get("error").is_some());
    match value.is_object().then(|| serde_json::from_value(value)) {
        Some(Ok(message @ (Message::Request(_) | Message::Response(_)))) => Ok(message),
        Some(Ok(notification)) if id.is_none() => Ok(notification),
        // Answering an error with an error could go on for ever.
        _ if is_response => Ok(lsp_server::Notification::new("$/response".into(), ()).into()),
        _ => Err(Malformed {
            id: id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default(),
            code: ErrorCode::InvalidRequest,
            reason: "the message is no request, response or notification".into(),
        }),
    }
}
