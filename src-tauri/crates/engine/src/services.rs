//! Resolves the settings and the environment into clients for model providers and search engines, with their base URLs
//! and API keys. It does not open the history.

use std::{collections::HashMap, sync::Arc};

use footnote_agent::{ConsentConfig, EventSink, GatedModel, ModelClient, ModelRoles, PageCache, TurnConfig, UserInput};
use footnote_domain::{Connection, EngineError, KeyRequirement, KeySource, ModelChoice, Service, Taint, UserSettings};
use footnote_models::{Model, OPENAI, PROVIDERS, Protocol, Provider, ProviderClient, get_list_price};
use footnote_web::{
    ApiKey, Endpoint, HttpClient, RateLimiter, SCHOLARLY_ENGINES, SearchChain, SearchEngine, SearchEngineClient,
};
use parking_lot::Mutex;
use url::Url;

use crate::{
    Result,
    environment::{Environment, read_api_key},
    key_status::KeyStatusStore,
    keychain,
    model_download::ModelDownloader,
    service_catalog::find_general_engine,
    settings_file::SettingsFile,
};

/// Replaces `OPENAI` when `Environment::is_openai_compatible_server` is set.
static OPENAI_COMPATIBLE: Provider = OPENAI.with_protocol(Protocol::Chat);

pub struct Services {
    pub environment: Environment,
    pub settings_file: SettingsFile,
    pub page_cache: PageCache,
    pub http_client: Arc<HttpClient>,
    pub rate_limiter: Arc<RateLimiter>,
    pub key_status: Arc<KeyStatusStore>,
    /// API keys by keychain entry name, cached because a keychain call can take 300 ms. It also holds the keys that
    /// the keychain did not accept.
    pub key_cache: Mutex<HashMap<String, ApiKey>>,
    /// A validated key that is not active yet. It stays here after a keychain error, until the user decides to use it.
    pub pending_key: Mutex<Option<ValidatedKey>>,
}

/// An API key that its service has accepted.
pub struct ValidatedKey {
    pub service: &'static Service,
    pub entry_name: String,
    pub api_key: ApiKey,
    /// The model to select when the key is activated.
    pub model: Option<ModelChoice>,
}

impl Services {
    pub fn from_environment() -> Result<Self> {
        let environment = Environment::read_variables()?;
        let http_client =
            Arc::new(HttpClient::new(environment.allowed_hosts.clone(), environment.local_page_hosts.clone()));
        Ok(Self {
            settings_file: SettingsFile::from_directory(&environment.data_directory)?,
            key_status: Arc::new(KeyStatusStore::from_directory(&environment.data_directory)),
            page_cache: PageCache::new(http_client.clone(), environment.archive_url.clone(), None),
            environment,
            http_client,
            rate_limiter: Arc::default(),
            key_cache: Mutex::default(),
            pending_key: Mutex::default(),
        })
    }

    pub fn create_model_downloader(&self) -> ModelDownloader<'_> {
        ModelDownloader { http_client: &self.http_client, hub_url: &self.environment.model_hub_url }
    }

    /// Returns the saved settings with the environment's overrides applied. The model's id is empty if it can only be
    /// determined by listing the provider's models, which `build_model` does.
    pub fn get_effective_settings(&self) -> UserSettings {
        let mut settings = self.settings_file.get_settings().user_settings;
        settings.model = self.resolve_main_model(settings.model);
        if let Some(engine_id) = self.environment.search_engine_id {
            settings.search_engines = vec![engine_id.into()];
        }
        settings
    }

    fn resolve_main_model(&self, mut saved_model: Option<ModelChoice>) -> Option<ModelChoice> {
        let provider_override = self.environment.get_provider_override(saved_model.as_ref());
        // A saved model has no key if the key was held only in memory, or if the settings came from another computer.
        saved_model.take_if(|model| {
            self.find_provider(&model.provider).is_ok_and(|provider| !self.get_connection(&provider.service).is_ready)
        });
        let mut model = match provider_override {
            Some(provider_id) => saved_model
                .filter(|model| model.provider == provider_id)
                .unwrap_or_else(|| self.get_preferred_model(provider_id)),
            None => saved_model?,
        };
        if let Some(model_id) = &self.environment.model_id
            && model.id != *model_id
        {
            model = ModelChoice { provider: model.provider, id: model_id.clone(), ..ModelChoice::default() };
        }
        model.price = model.price.or_else(|| get_list_price(&model.id));
        Some(model)
    }

    /// The id is empty if the provider has no preferred models.
    fn get_preferred_model(&self, provider_id: &str) -> ModelChoice {
        let provider = self.find_provider(provider_id).ok();
        let model_id = provider.and_then(|provider| provider.preferred_models.first().copied()).unwrap_or_default();
        ModelChoice { provider: provider_id.into(), id: model_id.into(), ..ModelChoice::default() }
    }

    pub fn find_provider(&self, provider_id: &str) -> Result<&'static Provider> {
        if provider_id == "openai" && self.environment.is_openai_compatible_server {
            return Ok(&OPENAI_COMPATIBLE);
        }
        let provider = PROVIDERS.iter().find(|provider| provider.service.id == provider_id);
        provider.ok_or_else(|| EngineError::UnknownService { service_id: provider_id.into() }.into())
    }

    pub async fn build_provider_client(&self, provider_id: &str) -> Result<ProviderClient> {
        let provider = self.find_provider(provider_id)?;
        let endpoint = self.resolve_endpoint(&provider.service).await?;
        Ok(ProviderClient { http_client: self.http_client.clone(), provider, endpoint }.detect_base_url().await)
    }

    /// Uses the provider's default model if `choice.id` is empty.
    pub async fn build_model(&self, mut choice: ModelChoice) -> Result<Model> {
        let client = self.build_provider_client(&choice.provider).await?;
        if choice.id.is_empty() {
            choice = fetch_default_model(&client).await?;
        } else if client.provider.is_local {
            // A local server may have been restarted with another model or context size, so its listing is preferred.
            let listed_models = client.list_models().await.unwrap_or_default();
            choice = listed_models.into_iter().find(|model| model.id == choice.id).unwrap_or(choice);
        }
        Ok(Model::new(client, choice))
    }

    /// Adds the auxiliary and fallback models of the settings to `main_model`. Either is omitted if it cannot be built.
    pub async fn build_model_roles(&self, main_model: ModelChoice) -> Result<ModelRoles> {
        let UserSettings { auxiliary_model, fallback_model, .. } = self.get_effective_settings();
        Ok(ModelRoles::new(
            self.build_model(main_model).await?.into(),
            self.build_optional_model(auxiliary_model).await,
            self.build_optional_model(fallback_model).await,
        ))
    }

    async fn build_optional_model(&self, choice: Option<ModelChoice>) -> Option<GatedModel> {
        self.build_model(choice?).await.ok().map(GatedModel::from)
    }

    /// Builds a client for model calls outside a turn, with the limits of the settings. `taint` is the private
    /// text that the calls can contain.
    pub fn build_model_client(
        &self,
        models: ModelRoles,
        event_sink: Arc<dyn EventSink>,
        consent: ConsentConfig,
        user_input: Arc<UserInput>,
        taint: Taint,
    ) -> ModelClient {
        let settings = self.get_effective_settings();
        let about_me = if settings.uses_memory { settings.about_me } else { String::new() };
        ModelClient::new(event_sink, Arc::new(models), settings.limits, about_me, consent, user_input, taint)
    }

    /// Builds a configuration from the settings, without memory, an interactive user or any consent.
    /// `main_model` is `None` if no model will be called, in which case no provider's key is read.
    pub async fn build_turn_config(&self, main_model: Option<ModelChoice>) -> Result<TurnConfig> {
        let models = match main_model {
            Some(main_model) => Some(Arc::new(self.build_model_roles(main_model).await?)),
            None => None,
        };
        let UserSettings { search_engines, site_rules, limits, about_me, uses_memory, .. } =
            self.get_effective_settings();
        Ok(TurnConfig {
            page_cache: self.page_cache.clone(),
            search: self.build_search_chain(&search_engines).await?.into(),
            libraries: Arc::default(),
            recognition_timeout: None,
            models,
            limits,
            site_rules,
            about_me: if uses_memory { about_me } else { String::new() },
            weather_urls: self.environment.weather_urls.clone(),
            memory: None,
            user_input: Arc::default(),
            prompt_variant: Arc::default(),
            consent: ConsentConfig::default(),
            is_judge_enabled: self.environment.is_judge_enabled,
        })
    }

    /// Ignores unknown `engine_ids`. If `FOOTNOTE_SEARCH` is set, its engine handles scholarly queries too.
    async fn build_search_chain(&self, engine_ids: &[String]) -> Result<SearchChain> {
        let selected_engines = engine_ids.iter().filter_map(|engine_id| find_general_engine(engine_id)).collect();
        let general_engines = self.build_engine_clients(selected_engines).await?;
        let scholarly_engines = if self.environment.search_engine_id.is_some() {
            general_engines.clone()
        } else {
            self.build_engine_clients(SCHOLARLY_ENGINES.iter().collect()).await?
        };
        Ok(SearchChain {
            http_client: self.http_client.clone(),
            rate_limiter: self.rate_limiter.clone(),
            general_engines,
            scholarly_engines,
        })
    }

    /// Skips the engines whose endpoint cannot be resolved. If that is all of them, returns the first error.
    async fn build_engine_clients(&self, engines: Vec<&'static SearchEngine>) -> Result<Vec<SearchEngineClient>> {
        let mut clients = Vec::new();
        let mut first_error = None;
        for engine in engines {
            match self.resolve_endpoint(&engine.service).await {
                Ok(endpoint) => clients.push(SearchEngineClient { engine, endpoint }),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        match first_error {
            Some(error) if clients.is_empty() => Err(error),
            _ => Ok(clients),
        }
    }

    /// Returns the base URL from the environment, from the settings (self-hosted services only), or the built-in one.
    pub fn resolve_base_url(&self, service: &Service) -> Result<Url> {
        if let Some(base_url) = self.environment.get_base_url(service) {
            return Ok(base_url.clone());
        }
        if service.is_self_hosted
            && let Some(saved_url) = self.settings_file.get_settings().user_settings.base_urls.get(service.id)
            && let Ok(base_url) = saved_url.parse()
        {
            return Ok(base_url);
        }
        service.base_url.parse().map_err(|_| EngineError::MissingBaseUrl { service_name: service.name.into() }.into())
    }

    /// The name includes the origin of the base URL, so that a key saved for one server is never sent to another.
    pub fn build_keychain_entry_name(&self, service: &Service) -> Result<String> {
        Ok(format!("{} {}", service.id, self.resolve_base_url(service)?.origin().ascii_serialization()))
    }

    /// Describes how `service` is configured, without accessing the keychain or the network.
    pub fn get_connection(&self, service: &Service) -> Connection {
        let key_source = self.get_key_source(service);
        let base_url = self.resolve_base_url(service).ok().map(String::from);
        let is_key_missing = service.key_requirement == KeyRequirement::Required && key_source == KeySource::None;
        let is_ready = base_url.is_some() && !is_key_missing;
        let is_key_rejected =
            self.build_keychain_entry_name(service).is_ok_and(|name| self.key_status.is_rejected(&name, key_source));
        Connection { service: *service, base_url, key_source, is_ready, is_key_rejected }
    }

    fn get_key_source(&self, service: &Service) -> KeySource {
        // A key in the environment is for the base URL in the environment, never for one entered in the settings.
        let accepts_environment_key = !service.is_self_hosted || self.environment.get_base_url(service).is_some();
        if accepts_environment_key && read_api_key(service.id).is_some() {
            return KeySource::Environment;
        }
        let Ok(entry_name) = self.build_keychain_entry_name(service) else { return KeySource::None };
        if self.settings_file.get_settings().keychain_entries.contains(&entry_name) {
            KeySource::Keychain
        } else if self.key_cache.lock().contains_key(&entry_name) {
            KeySource::Memory
        } else {
            KeySource::None
        }
    }

    pub async fn resolve_endpoint(&self, service: &Service) -> Result<Endpoint> {
        let key_source = self.get_key_source(service);
        let api_key = match key_source {
            KeySource::Keychain | KeySource::Memory => Some(self.load_saved_key(service).await?),
            KeySource::Environment => read_api_key(service.id).as_deref().map(ApiKey::new).transpose()?,
            KeySource::None => None,
        };
        let (entry_name, key_status) = (self.build_keychain_entry_name(service)?, self.key_status.clone());
        let api_key = api_key.map(|api_key| {
            api_key.with_status_observer(move |status| key_status.set_status(&entry_name, key_source, status))
        });
        Ok(Endpoint { base_url: self.resolve_base_url(service)?, api_key })
    }

    async fn load_saved_key(&self, service: &Service) -> Result<ApiKey> {
        let entry_name = self.build_keychain_entry_name(service)?;
        if let Some(api_key) = self.key_cache.lock().get(&entry_name) {
            return Ok(api_key.clone());
        }
        let Some(key_text) = keychain::read_api_key(&entry_name).await? else {
            return Err(EngineError::SavedKeyNotFound { service_name: service.name.into() }.into());
        };
        let api_key = ApiKey::new(&key_text)?;
        self.key_cache.lock().insert(entry_name, api_key.clone());
        Ok(api_key)
    }
}

/// Lists the provider's models and selects the default among them. Fails if there is none.
pub async fn fetch_default_model(client: &ProviderClient) -> Result<ModelChoice> {
    let default_model = client.select_default_model(&client.list_models().await?);
    default_model.ok_or_else(|| EngineError::NoModelsAvailable { provider_name: client.get_name().into() }.into())
}
