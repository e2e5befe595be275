//! [`AppError`]: any error that reaches the user. The variants and their texts are in `messages`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    AgentError, CliError, DesktopError, EditError, EngineError, ErrorCode, EvalError, ExportError, ModelError,
    ProjectError, ReferenceError, StorageError, WebError,
};

/// `Display` gives the cause and the next step in plain words; [`Self::get_code`] is for programs.
///
/// It serializes as `{code, message, detail}`, where `detail` holds the variant and its values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
// `remote` turns the derived implementations into inherent functions, which encode `detail`.
#[serde(remote = "Self")]
#[ts(as = "ErrorSummary")]
pub enum AppError {
    #[error(transparent)]
    #[serde(rename = "agent")]
    Agent(#[from] AgentError),
    #[error(transparent)]
    #[serde(rename = "cli")]
    Cli(#[from] CliError),
    #[error(transparent)]
    #[serde(rename = "desktop")]
    Desktop(#[from] DesktopError),
    #[error(transparent)]
    #[serde(rename = "edit")]
    Edit(#[from] EditError),
    #[error(transparent)]
    #[serde(rename = "engine")]
    Engine(#[from] EngineError),
    #[error(transparent)]
    #[serde(rename = "eval")]
    Eval(#[from] EvalError),
    #[error(transparent)]
    #[serde(rename = "export")]
    Export(#[from] ExportError),
    #[error(transparent)]
    #[serde(rename = "model")]
    Model(#[from] ModelError),
    #[error(transparent)]
    #[serde(rename = "project")]
    Project(#[from] ProjectError),
    #[error(transparent)]
    #[serde(rename = "reference")]
    Reference(#[from] ReferenceError),
    #[error(transparent)]
    #[serde(rename = "storage")]
    Storage(#[from] StorageError),
    #[error(transparent)]
    #[serde(rename = "web")]
    Web(#[from] WebError),
    /// A stored error whose `detail` is absent, or is not a variant of this version.
    #[error("{message}")]
    #[serde(skip)]
    Untyped { code: ErrorCode, message: String },
}

/// An error as the command line's JSON and the exports document it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ErrorSummary {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
struct SerializedError {
    #[serde(flatten)]
    summary: ErrorSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Value>,
}

impl AppError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::Agent(error) => error.get_code(),
            Self::Cli(error) => error.get_code(),
            Self::Desktop(error) => error.get_code(),
            Self::Edit(error) => error.get_code(),
            Self::Engine(error) => error.get_code(),
            Self::Eval(error) => error.get_code(),
            Self::Export(error) => error.get_code(),
            Self::Model(error) => error.get_code(),
            Self::Project(error) => error.get_code(),
            Self::Reference(error) => error.get_code(),
            Self::Storage(error) => error.get_code(),
            Self::Web(error) => error.get_code(),
            Self::Untyped { code, .. } => *code,
        }
    }

    pub fn to_summary(&self) -> ErrorSummary {
        ErrorSummary { code: self.get_code(), message: self.to_string() }
    }
}

impl Serialize for AppError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let detail = Self::serialize(self, serde_json::value::Serializer).ok();
        SerializedError { summary: self.to_summary(), detail }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AppError {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SerializedError { summary, detail } = SerializedError::deserialize(deserializer)?;
        let typed_error = detail.and_then(|detail| Self::deserialize(detail).ok());
        Ok(typed_error.unwrap_or(Self::Untyped { code: summary.code, message: summary.message }))
    }
}
