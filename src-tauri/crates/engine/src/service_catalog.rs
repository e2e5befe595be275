//! Lookups across the built-in model providers and search engines.

use footnote_domain::{EngineError, Service};
use footnote_models::{OPENAI, PROVIDERS};
use footnote_web::{GENERAL_ENGINES, SCHOLARLY_ENGINES, SearchEngine};

use crate::Result;

/// Other providers use this prefix too, and their keys must not be sent to OpenAI.
const LEGACY_OPENAI_PREFIX: &str = "sk-";
/// "OpenAI" in Base64, which is in the middle of each of its keys.
const OPENAI_KEY_MARKER: &str = "T3BlbkFJ";

pub fn list_services() -> impl Iterator<Item = &'static Service> {
    let provider_services = PROVIDERS.iter().map(|provider| &provider.service);
    provider_services.chain(list_search_engines().map(|engine| &engine.service))
}

pub fn find_service(service_id: &str) -> Result<&'static Service> {
    let service = list_services().find(|service| service.id == service_id);
    service.ok_or_else(|| EngineError::UnknownService { service_id: service_id.into() }.into())
}

/// Returns the service that issued `key_text`, and the prefix that shows it.
pub fn find_service_by_key(key_text: &str) -> Option<(&'static Service, &'static str)> {
    let prefixes =
        list_services().flat_map(|service| service.key_prefixes.iter().map(move |prefix| (service, *prefix)));
    let is_legacy_openai_key = key_text.starts_with(LEGACY_OPENAI_PREFIX) && key_text.contains(OPENAI_KEY_MARKER);
    prefixes
        .filter(|(_, prefix)| key_text.starts_with(prefix))
        .max_by_key(|(_, prefix)| prefix.len())
        .or(is_legacy_openai_key.then_some((&OPENAI.service, LEGACY_OPENAI_PREFIX)))
}

pub fn find_search_engine(service_id: &str) -> Option<&'static SearchEngine> {
    list_search_engines().find(|engine| engine.service.id == service_id)
}

/// Like `find_search_engine`, but excludes the scholarly engines.
pub fn find_general_engine(service_id: &str) -> Option<&'static SearchEngine> {
    GENERAL_ENGINES.iter().find(|engine| engine.service.id == service_id)
}

fn list_search_engines() -> impl Iterator<Item = &'static SearchEngine> {
    GENERAL_ENGINES.iter().chain(SCHOLARLY_ENGINES)
}
