//! Coder's record of a build: the reply of `GET /api/v2/workspacebuilds/{id}/timings`.
//!
//! Its type is `WorkspaceBuildTimings` in
//! <https://github.com/coder/coder/blob/main/codersdk/workspacebuilds.go>.

use std::io::{self, Read};

use chrono::DateTime;
use indexmap::IndexMap;
use serde::Deserialize;

use crate::diagnostic::words;
use crate::limits;

/// A length of time, or the time since an agent's first start script began. Coder keeps no finer.
pub type Microseconds = i64;

/// The start scripts that each agent reported, by the agent's name.
pub struct Record {
    pub agents: IndexMap<String, Vec<Row>>,
}

/// One script's run. An agent's rows are in the order in which they began.
pub struct Row {
    pub display_name: String,
    pub start: Microseconds,
    pub end: Microseconds,
    /// As Coder spells it, since a later release may know more than we do.
    pub status: String,
    pub exit_code: Option<i64>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is larger than {} MiB", limits::TIMINGS_BYTES >> 20)]
    TooLarge,
    #[error("it is empty")]
    Empty,
    #[error("it is in UTF-16; save it as UTF-8")]
    Utf16,
    #[error("it is HTML or XML, and not JSON; check the address of the request")]
    Markup,
    #[error("it is not Coder's timings as JSON: {0}")]
    Malformed(String),
    #[error("it is an error from Coder: {0}")]
    Refusal(String),
    #[error(
        "it has no `agent_script_timings`; give the reply of /api/v2/workspacebuilds/ID/timings"
    )]
    OtherFile,
    #[error(
        "it has no start script; it is of a build that stopped the workspace, or no script had \
         ended yet"
    )]
    NoStart,
    #[error("the `{field}` of {script} is not a time such as 2026-01-31T09:00:00Z")]
    BadTime { script: String, field: &'static str },
    #[error("{0} ends before it starts")]
    Backward(String),
}

#[derive(Deserialize)]
struct Reply {
    /// Go writes a list that has nothing in it as `null`, which differs from a missing field.
    #[serde(default, deserialize_with = "present")]
    agent_script_timings: Option<Vec<Timing>>,
    message: Option<String>,
    detail: Option<String>,
}

#[derive(Deserialize)]
struct Timing {
    display_name: String,
    workspace_agent_name: String,
    stage: String,
    started_at: String,
    ended_at: String,
    status: String,
    exit_code: Option<i64>,
}

fn present<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Vec<Timing>>, D::Error> {
    Ok(Some(Option::deserialize(from)?.unwrap_or_default()))
}

impl Record {
    pub fn read(source: impl Read) -> Result<Self, RecordError> {
        let mut bytes = Vec::new();
        source.take(limits::TIMINGS_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > limits::TIMINGS_BYTES {
            return Err(RecordError::TooLarge);
        }

        // A start build's record also has the stop and cron scripts that its agents ran later.
        let mut agents: IndexMap<String, Vec<Row>> = IndexMap::new();
        for timing in timings(&bytes)?.into_iter().filter(|timing| timing.stage == "start") {
            let (start, end) = timing.interval()?;
            let Timing { display_name, status, exit_code, .. } = timing;
            let row = Row { display_name, start, end, status, exit_code };
            agents.entry(timing.workspace_agent_name).or_default().push(row);
        }
        if agents.is_empty() {
            return Err(RecordError::NoStart);
        }

        agents.sort_keys();
        for (name, rows) in &mut agents {
            log::debug!("the record has {} start scripts of agent {name:?}", rows.len());
            rows.sort_by(|one, other| one.key().cmp(&other.key()));
            let origin = rows[0].start;
            for row in rows {
                row.start -= origin;
                row.end -= origin;
            }
        }
        Ok(Self { agents })
    }
}

fn timings(bytes: &[u8]) -> Result<Vec<Timing>, RecordError> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    match bytes.trim_ascii_start() {
        [] => return Err(RecordError::Empty),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(RecordError::Utf16),
        [b'<', ..] => return Err(RecordError::Markup),
        [b'[', ..] => return Err(RecordError::OtherFile),
        _ => {}
    }

    let reply: Reply = serde_json::from_slice(bytes).map_err(malformed)?;
    match (reply.agent_script_timings, reply.message) {
        (Some(timings), _) => Ok(timings),
        (None, Some(message)) => {
            let detail = reply.detail.unwrap_or_default();
            Err(RecordError::Refusal(words::clip(format!("{message} {detail}").trim_end())))
        }
        (None, None) => Err(RecordError::OtherFile),
    }
}

/// serde quotes a value of the wrong type, and a file that was given by mistake may hold a secret.
fn malformed(error: serde_json::Error) -> RecordError {
    let text = error.to_string();
    if error.is_data() && !text.starts_with("missing field") {
        let (line, column) = (error.line(), error.column());
        return RecordError::Malformed(format!("unexpected value at line {line} column {column}"));
    }
    RecordError::Malformed(text)
}

impl Timing {
    fn interval(&self) -> Result<(Microseconds, Microseconds), RecordError> {
        let script = || words::quote(&words::clip(&self.display_name));
        let time = |text: &str, field| match DateTime::parse_from_rfc3339(text) {
            Ok(time) => Ok(time.timestamp_micros()),
            Err(_) => Err(RecordError::BadTime { script: script(), field }),
        };

        let (start, end) =
            (time(&self.started_at, "started_at")?, time(&self.ended_at, "ended_at")?);
        if end < start { Err(RecordError::Backward(script())) } else { Ok((start, end)) }
    }
}

impl Row {
    fn key(&self) -> (Microseconds, Microseconds, &str) {
        (self.start, self.end, &self.display_name)
    }

    pub fn duration(&self) -> Microseconds {
        self.end - self.start
    }

    /// Whether it ended in a way that skips the scripts which need its success.
    pub fn has_failed(&self) -> bool {
        matches!(&*self.status, "exit_failure" | "timed_out" | "pipes_left_open")
    }

    pub fn is_skipped(&self) -> bool {
        self.status == "skipped"
    }

    /// Coder gives no length to a script that was skipped, or canceled while it waited.
    pub fn has_run(&self) -> bool {
        !self.is_skipped() && (self.status != "canceled" || self.duration() > 0)
    }
}
