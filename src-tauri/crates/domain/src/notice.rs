//! [`Notice`]: something that was withheld, skipped, repaired or failed without ending the turn.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{AgentNotice, AppError, EngineNotice, StorageNotice};

/// It serializes as `{text, detail}`, where `detail` holds the variant and its values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
// `remote` turns the derived implementations into inherent functions, which encode `detail`.
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Notice {
    #[error(transparent)]
    Agent(#[from] AgentNotice),
    #[error(transparent)]
    Engine(#[from] EngineNotice),
    #[error(transparent)]
    Storage(#[from] StorageNotice),
    #[error(transparent)]
    Error(#[from] AppError),
    /// A stored notice whose `detail` is absent, or is not a variant of this version.
    #[error("{0}")]
    #[serde(skip)]
    Untyped(String),
}

#[derive(Serialize, Deserialize)]
struct SerializedNotice {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Value>,
}

impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let detail = Self::serialize(self, serde_json::value::Serializer).ok();
        SerializedNotice { text: self.to_string(), detail }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Notice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SerializedNotice { text, detail } = SerializedNotice::deserialize(deserializer)?;
        let typed_notice = detail.and_then(|detail| Self::deserialize(detail).ok());
        Ok(typed_notice.unwrap_or(Self::Untyped(text)))
    }
}
