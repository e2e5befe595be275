//! Adds and removes API keys. A key is validated with a real request before it is saved.

use footnote_domain::{EngineError, KeySource, ModelChoice, Service, SettingsView, UserSettings};
use footnote_models::ProviderClient;
use footnote_web::{ApiKey, Endpoint, SearchEngineClient, SearchQuery};

use crate::{
    Result,
    engine::Engine,
    keychain,
    service_catalog::{find_search_engine, find_service, find_service_by_key},
    services::{ValidatedKey, fetch_default_model},
    settings::activate_service,
};

/// Quotation marks, the zero-width space and the byte order mark, which are often copied along with a key.
const PASTE_ARTIFACTS: &str = "\"'“”\u{200b}\u{feff}";

impl Engine {
    /// Validates `pasted_key` and saves it in the keychain. If `service_id` is `None`, the key's prefix determines the
    /// service. After a keychain error, `use_validated_key` can still activate the key for this process.
    pub async fn save_key(&self, service_id: Option<&str>, pasted_key: &str) -> Result<SettingsView> {
        let key_text =
            pasted_key.replace(|character: char| character.is_whitespace() || PASTE_ARTIFACTS.contains(character), "");
        let service = match service_id {
            Some(service_id) => find_service(service_id)?,
            None => find_service_by_key(&key_text).ok_or(EngineError::UnrecognizedKey)?.0,
        };
        let api_key = ApiKey::new(&key_text)?;
        let default_model = self.validate_key(service, &api_key).await?;
        // A key that is saved for an auxiliary or fallback model must not replace the main model.
        let should_select_model = service_id.is_none() || self.services.get_effective_settings().model.is_none();
        let model = default_model.filter(|_| should_select_model);

        let entry_name = self.services.build_keychain_entry_name(service)?;
        *self.services.pending_key.lock() =
            Some(ValidatedKey { service, entry_name: entry_name.clone(), api_key, model });
        keychain::write_api_key(&entry_name, key_text).await?;
        self.services.settings_file.update_settings(|settings| _ = settings.keychain_entries.insert(entry_name))?;
        self.use_validated_key()
    }

    /// Activates the most recently validated key. If it is not in the keychain, it lasts until the process exits.
    pub fn use_validated_key(&self) -> Result<SettingsView> {
        let ValidatedKey { service, entry_name, api_key, model } =
            self.services.pending_key.lock().take().ok_or(EngineError::NoValidatedKey)?;
        self.services.key_status.clear_status(&entry_name);
        self.services.key_cache.lock().insert(entry_name, api_key);
        self.update_user_settings(|settings| activate_service(settings, service, model))
    }

    /// Deletes the saved key, and deselects the service if it is unusable without that key.
    pub async fn remove_key(&self, service_id: &str) -> Result<SettingsView> {
        let service = find_service(service_id)?;
        let entry_name = self.services.build_keychain_entry_name(service)?;
        if self.services.get_connection(service).key_source == KeySource::Keychain {
            keychain::delete_key(&entry_name).await?;
        }
        self.services.key_cache.lock().remove(&entry_name);
        self.services.settings_file.update_settings(|settings| _ = settings.keychain_entries.remove(&entry_name))?;
        let is_ready = self.services.get_connection(service).is_ready;
        self.update_user_settings(|settings| {
            if !is_ready {
                deactivate_service(settings, service_id);
            }
            if settings.search_engines.is_empty() {
                settings.search_engines = UserSettings::default().search_engines;
            }
        })
    }

    /// Sends one request with `api_key`. Returns the default model for a provider, and `None` for a search engine.
    async fn validate_key(&self, service: &Service, api_key: &ApiKey) -> Result<Option<ModelChoice>> {
        let http_client = self.services.http_client.clone();
        let endpoint = Endpoint { base_url: self.services.resolve_base_url(service)?, api_key: Some(api_key.clone()) };
        if let Some(engine) = find_search_engine(service.id) {
            let engine_client = SearchEngineClient { engine, endpoint };
            let query = SearchQuery::new("test", 1, None);
            engine_client.run_search(&http_client, &query, &|_| {}).await.map_err(|error| error.cause)?;
            return Ok(None);
        }
        let provider = self.services.find_provider(service.id)?;
        fetch_default_model(&ProviderClient { http_client, provider, endpoint }).await.map(Some)
    }
}

fn deactivate_service(settings: &mut UserSettings, service_id: &str) {
    for model in [&mut settings.model, &mut settings.auxiliary_model, &mut settings.fallback_model] {
        model.take_if(|model| model.provider == service_id);
    }
    settings.search_engines.retain(|engine_id| engine_id != service_id);
}
