//! Descriptions of model providers and search engines.

use serde::Serialize;
use ts_rs::TS;

/// A model provider or a search engine. It never contains an API key.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
pub struct Service {
    pub id: &'static str,
    pub name: &'static str,
    /// The default base URL. Empty if the user must configure one.
    pub base_url: &'static str,
    /// Whether the user runs the service, and so may change its base URL.
    pub is_self_hosted: bool,
    pub key_requirement: KeyRequirement,
    /// The prefixes that identify its API keys. Empty if they have none.
    pub key_prefixes: &'static [&'static str],
    /// The page on which the user creates an API key.
    pub key_page_url: &'static str,
    /// One sentence on its pricing or requirements.
    pub terms: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyRequirement {
    Never,
    Optional,
    Required,
}

impl Service {
    /// A hosted service that takes no API key.
    pub const fn new(id: &'static str, name: &'static str, base_url: &'static str, terms: &'static str) -> Self {
        let key_requirement = KeyRequirement::Never;
        Self { id, name, base_url, is_self_hosted: false, key_requirement, key_prefixes: &[], key_page_url: "", terms }
    }

    pub const fn with_required_key(self, key_prefixes: &'static [&'static str], key_page_url: &'static str) -> Self {
        Self { key_requirement: KeyRequirement::Required, key_prefixes, key_page_url, ..self }
    }

    pub const fn with_optional_key(self) -> Self {
        Self { key_requirement: KeyRequirement::Optional, ..self }
    }

    pub const fn into_self_hosted(self) -> Self {
        Self { is_self_hosted: true, ..self }
    }
}

/// Where a service's API key is read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    None,
    Keychain,
    /// Held until the process exits.
    Memory,
    /// An environment variable, which the window cannot change.
    Environment,
}

/// A service with its configuration on this computer.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Connection {
    pub service: Service,
    pub base_url: Option<String>,
    pub key_source: KeySource,
    /// Whether it has the base URL and the API key that it requires.
    pub is_ready: bool,
    /// Whether the service rejected the API key, and has not accepted it since.
    pub is_key_rejected: bool,
}

/// An API key found in text that the user entered.
#[derive(Clone, Serialize, TS)]
pub struct ApiKeyMatch {
    pub service_id: &'static str,
    pub key: String,
}
