//! The protocol's messages, with the fields that we use and no others. A reply that is only
//! written once has no type, and stands as JSON where it is made.
//!
//! <https://microsoft.github.io/language-server-protocol/specifications/lsp/3.17/specification/>

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Both numbers start at 0.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Location {
    pub uri: String,
    pub range: Range,
}

/// A document or a workspace folder.
#[derive(Deserialize)]
pub struct Identifier {
    pub uri: String,
}

// What the client sends.

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams<D = Identifier> {
    pub text_document: D,
}

#[derive(Deserialize)]
pub struct OpenedDocument {
    pub uri: String,
    pub version: i32,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeParams {
    pub text_document: ChangedDocument,
    pub content_changes: Vec<Change>,
}

#[derive(Deserialize)]
pub struct ChangedDocument {
    pub uri: String,
    pub version: i32,
}

#[derive(Deserialize)]
pub struct Change {
    /// `None` for the whole text.
    pub range: Option<Range>,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PositionParams {
    pub text_document: Identifier,
    pub position: Position,
}

#[derive(Deserialize)]
pub struct ReferenceParams {
    #[serde(flatten)]
    pub at: PositionParams,
    #[serde(default)]
    pub context: ReferenceContext,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReferenceContext {
    pub include_declaration: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenameParams {
    #[serde(flatten)]
    pub at: PositionParams,
    pub new_name: String,
}

#[derive(Deserialize)]
pub struct WatchedFilesParams {
    pub changes: Vec<FileEvent>,
}

#[derive(Deserialize)]
pub struct FileEvent {
    pub uri: String,
    #[serde(rename = "type")]
    kind: u32,
}

impl FileEvent {
    /// The file was neither created nor deleted.
    pub fn is_edit(&self) -> bool {
        self.kind == 2
    }
}

#[derive(Deserialize)]
pub struct FoldersParams {
    pub event: FoldersEvent,
}

#[derive(Deserialize)]
pub struct FoldersEvent {
    pub added: Vec<Identifier>,
    pub removed: Vec<Identifier>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionParams {
    pub text_document: Identifier,
    pub range: Range,
    pub context: ActionContext,
}

#[derive(Deserialize)]
pub struct ActionContext {
    pub diagnostics: Vec<NamedDiagnostic>,
    pub only: Option<Vec<String>>,
}

/// A diagnostic as the client names it. It may be another server's.
#[derive(Deserialize)]
pub struct NamedDiagnostic {
    pub range: Range,
    #[serde(default)]
    pub code: Value,
}

#[derive(Deserialize)]
pub struct CommandParams {
    pub command: String,
    #[serde(default)]
    pub arguments: Vec<String>,
}

// What we send.

/// A message for the user, or for the log.
#[derive(Serialize)]
pub struct Notice {
    #[serde(rename = "type")]
    pub level: u8,
    pub message: String,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Range,
    pub severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    pub source: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related_information: Vec<Related>,
}

/// The levels of a diagnostic and of a message for the user.
pub mod level {
    pub const ERROR: u8 = 1;
    pub const WARNING: u8 = 2;
    pub const INFORMATION: u8 = 3;
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

pub mod text_format {
    pub const PLAIN: u8 = 1;
    pub const SNIPPET: u8 = 2;
}

/// The kinds of a completion, by which an editor picks its icon.
pub mod item_kind {
    pub const MODULE: u8 = 9;
    pub const SNIPPET: u8 = 15;
    pub const REFERENCE: u8 = 18;
    pub const ENUM_MEMBER: u8 = 20;
}
