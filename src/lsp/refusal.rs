//! Why a message gets an error in place of an answer.

use lsp_server::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("`initialize` must come first")]
    NotInitialized,
    #[error("the server is initialized already")]
    InitializedTwice,
    #[error("only `exit` may follow `shutdown`")]
    ShutDown,
    #[error("there is no method `{0}`")]
    UnknownMethod(String),
    /// It does not pass on serde's reason, which may quote a file's text.
    #[error("the parameters are not valid")]
    InvalidParams,
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the file has changed since the request")]
    Outdated,
    #[error("this selector is computed, so rename the script at its block")]
    ComputedName,
    #[error("a name starts with a letter or `_`, and has only letters, digits, `_` and `-`")]
    InvalidName,
    #[error("there is a script named `{0}` already")]
    TakenName(String),
    #[error("the script is in a downloaded module")]
    Downloaded,
    #[error("a part of the module that cannot be read or edited may name the script too")]
    UnreadName,
    #[error("this file is part of no template")]
    NoTemplate,
    #[error("modules are being fetched already")]
    StillFetching,
    #[error(transparent)]
    Graph(Box<dyn std::error::Error>),
    /// Our own code panicked.
    #[error("orderlint failed on this input; its log has the details")]
    Fault,
}

impl Refusal {
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotInitialized => ErrorCode::ServerNotInitialized,
            Self::InitializedTwice | Self::ShutDown => ErrorCode::InvalidRequest,
            Self::UnknownMethod(_) => ErrorCode::MethodNotFound,
            Self::InvalidParams => ErrorCode::InvalidParams,
            Self::Cancelled => ErrorCode::RequestCanceled,
            Self::Outdated => ErrorCode::ContentModified,
            Self::Fault => ErrorCode::InternalError,
            _ => ErrorCode::RequestFailed,
        }
    }
}
