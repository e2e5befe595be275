//! Parses the environment variables. They override the settings and are never stored.

use std::{collections::HashMap, env, path::PathBuf};

use footnote_agent::WeatherUrls;
use footnote_domain::{EngineError, ModelChoice, Service};
use footnote_models::PROVIDERS;
use footnote_web::{GENERAL_ENGINES, HostList};
use url::Url;

use crate::{
    Result,
    data_directory::{get_data_directory, get_embedding_model_directory, get_models_directory},
    service_catalog::list_services,
};

pub struct Environment {
    pub data_directory: PathBuf,
    pub models_directory: PathBuf,
    pub embedding_model_directory: PathBuf,
    /// `FOOTNOTE_PROVIDER`.
    explicit_provider_id: Option<&'static str>,
    /// `anthropic` or `openai`, if its API key is set.
    implicit_provider_id: Option<&'static str>,
    /// Whether `OPENAI_BASE_URL` points to an OpenAI-compatible server other than OpenAI's. Such servers implement the
    /// Chat Completions API and rarely the Responses API.
    pub is_openai_compatible_server: bool,
    /// `FOOTNOTE_MODEL`.
    pub model_id: Option<String>,
    /// False if `FOOTNOTE_CHECK` is `words`.
    pub is_judge_enabled: bool,
    /// `FOOTNOTE_SEARCH`: the only search engine to use.
    pub search_engine_id: Option<&'static str>,
    /// `FOOTNOTE_ONLY_HOSTS`. `None` allows every host, and an empty list allows none.
    pub allowed_hosts: Option<HostList>,
    /// `FOOTNOTE_LOCAL_PAGES`: hosts whose pages may be fetched although their IP addresses are not public.
    pub local_page_hosts: HostList,
    pub archive_url: Url,
    pub weather_urls: WeatherUrls,
    pub model_hub_url: Url,
    /// Keyed by service id.
    base_urls: HashMap<&'static str, Url>,
}

impl Environment {
    pub fn read_variables() -> Result<Self> {
        let mut base_urls = HashMap::new();
        for service in list_services() {
            if let Some(base_url) = read_url(&format!("{}_BASE_URL", service.id.to_uppercase()))? {
                base_urls.insert(service.id, base_url);
            }
        }
        let search_engine_id =
            read_service_id("FOOTNOTE_SEARCH", GENERAL_ENGINES.iter().map(|engine| &engine.service))?;
        let search_url = read_url("FOOTNOTE_SEARCH_URL")?;
        base_urls.extend(search_engine_id.zip(search_url));

        let explicit_provider_id =
            read_service_id("FOOTNOTE_PROVIDER", PROVIDERS.iter().map(|provider| &provider.service))?;
        let implicit_provider_id = ["anthropic", "openai"].into_iter().find(|id| read_api_key(id).is_some());
        let has_custom_openai_url = base_urls.get("openai").is_some_and(|url| url.domain() != Some("api.openai.com"));
        Ok(Self {
            data_directory: get_data_directory()?,
            models_directory: get_models_directory()?,
            embedding_model_directory: get_embedding_model_directory()?,
            explicit_provider_id,
            implicit_provider_id,
            is_openai_compatible_server: has_custom_openai_url && explicit_provider_id.is_none(),
            model_id: read_variable("FOOTNOTE_MODEL"),
            is_judge_enabled: read_choice("FOOTNOTE_CHECK", vec!["meaning", "words"])? != Some("words"),
            search_engine_id,
            // Not `read_variable`, which would treat an empty value as unset and so allow every host.
            allowed_hosts: env::var_os("FOOTNOTE_ONLY_HOSTS").map(|hosts| HostList::parse(&hosts.to_string_lossy())),
            local_page_hosts: HostList::parse(&read_variable("FOOTNOTE_LOCAL_PAGES").unwrap_or_default()),
            archive_url: read_url_or("FOOTNOTE_ARCHIVE_URL", "https://archive.org")?,
            weather_urls: WeatherUrls {
                geocoding: read_url_or("FOOTNOTE_WEATHER_URL", "https://geocoding-api.open-meteo.com")?,
                forecast: read_url_or("FOOTNOTE_WEATHER_URL", "https://api.open-meteo.com")?,
            },
            model_hub_url: read_url_or("HF_ENDPOINT", "https://huggingface.co")?,
            base_urls,
        })
    }

    /// Returns the id of the provider that replaces that of `saved_model`. An API key variable may be set for another
    /// program, so only `FOOTNOTE_PROVIDER` replaces a local model.
    pub fn get_provider_override(&self, saved_model: Option<&ModelChoice>) -> Option<&'static str> {
        let is_local_model = saved_model.is_some_and(|model| {
            PROVIDERS.iter().any(|provider| provider.is_local && provider.service.id == model.provider)
        });
        self.explicit_provider_id.or(self.implicit_provider_id.filter(|_| !is_local_model))
    }

    pub fn get_base_url(&self, service: &Service) -> Option<&Url> {
        self.base_urls.get(service.id)
    }
}

/// Reads `<SERVICE_ID>_API_KEY`.
pub fn read_api_key(service_id: &str) -> Option<String> {
    read_variable(&format!("{}_API_KEY", service_id.to_uppercase()))
}

/// Returns the trimmed value, or `None` if the variable is unset, blank or not Unicode.
fn read_variable(name: &str) -> Option<String> {
    let value = env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Reads a variable that must be the id of one of `services`, ignoring ASCII case.
fn read_service_id(name: &str, services: impl Iterator<Item = &'static Service>) -> Result<Option<&'static str>> {
    read_choice(name, services.map(|service| service.id).collect())
}

/// Reads a variable that must be one of `choices`, ignoring ASCII case.
fn read_choice(name: &str, choices: Vec<&'static str>) -> Result<Option<&'static str>> {
    let Some(value) = read_variable(name) else { return Ok(None) };
    if let Some(choice) = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&value)) {
        return Ok(Some(choice));
    }
    let allowed_values = choices.into_iter().map(String::from).collect();
    Err(EngineError::InvalidVariableValue { name: name.into(), value, allowed_values }.into())
}

/// Reads a variable that must be an HTTP or HTTPS URL.
fn read_url(name: &str) -> Result<Option<Url>> {
    let Some(value) = read_variable(name) else { return Ok(None) };
    match Url::parse(&value) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
        _ => Err(EngineError::InvalidVariableUrl { name: name.into() }.into()),
    }
}

fn read_url_or(name: &str, default_url: &str) -> Result<Url> {
    Ok(read_url(name)?.unwrap_or_else(|| default_url.parse().expect("default_url is a valid URL")))
}
