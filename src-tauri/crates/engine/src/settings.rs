//! The engine's API for reading, validating and updating the settings, and for selecting a model.

use footnote_domain::{
    EngineError, ErrorCode, KeySource, Limits, Mode, ModelChoice, Service, SettingsPatch, SettingsView, SiteRules,
    UserSettings,
};
use footnote_models::PROVIDERS;
use footnote_web::{GENERAL_ENGINES, SCHOLARLY_ENGINES};
use futures_util::future::join_all;
use url::Url;

use crate::{
    Result,
    engine::Engine,
    service_catalog::{find_general_engine, find_service},
    services::fetch_default_model,
};

/// `EngineError::AboutMeTooLong` states this limit.
const MAX_ABOUT_ME_CHARS: usize = 2000;

impl Engine {
    pub fn get_settings_view(&self) -> SettingsView {
        let services = &self.services;
        let settings = services.get_effective_settings();
        let daily_spending = self.history.load_month_spending().unwrap_or_default();
        let enabled_engines = settings.search_engines.iter().filter_map(|engine_id| find_general_engine(engine_id));
        let search_price_usd = enabled_engines
            .map(|engine| engine.get_price_usd(services.get_connection(&engine.service).key_source != KeySource::None))
            .fold(0.0, f64::max);
        SettingsView {
            search_price_usd,
            mode: if settings.model.is_some() { Mode::Quick } else { Mode::Quotes },
            settings,
            is_model_overridden: services.environment.model_id.is_some(),
            is_provider_overridden: services
                .environment
                .get_provider_override(services.settings_file.get_settings().user_settings.model.as_ref())
                .is_some(),
            is_search_overridden: services.environment.search_engine_id.is_some(),
            providers: PROVIDERS.iter().map(|provider| services.get_connection(&provider.service)).collect(),
            search_engines: GENERAL_ENGINES.iter().map(|engine| services.get_connection(&engine.service)).collect(),
            scholarly_engines: SCHOLARLY_ENGINES
                .iter()
                .map(|engine| services.get_connection(&engine.service))
                .collect(),
            monthly_spending: daily_spending.iter().map(|(_, spending)| *spending).sum(),
            daily_spending,
            has_embedding_model: self.memory.has_embedding_model(),
        }
    }

    pub async fn list_models(&self, provider_id: &str) -> Result<Vec<ModelChoice>> {
        self.services.build_provider_client(provider_id).await?.list_models().await
    }

    /// Returns the configured model, if any, when both arguments are `None`. Otherwise `provider_id` defaults to the
    /// configured model's provider, and `model_id` to that provider's default model.
    pub fn resolve_model(&self, provider_id: Option<&str>, model_id: Option<&str>) -> Result<Option<ModelChoice>> {
        let configured_model = self.services.get_effective_settings().model;
        if provider_id.is_none() && model_id.is_none() {
            return Ok(configured_model);
        }
        let configured_provider_id = configured_model.as_ref().map(|model| model.provider.as_str());
        let provider =
            self.services.find_provider(provider_id.or(configured_provider_id).ok_or(EngineError::NoModel)?)?;
        Ok(Some(ModelChoice {
            provider: provider.service.id.into(),
            id: model_id.unwrap_or_default().into(),
            ..ModelChoice::default()
        }))
    }

    /// Queries the local providers concurrently, and selects the default model of the first one that has any.
    pub async fn use_local_model(&self) -> Result<SettingsView> {
        let model_futures: Vec<_> = PROVIDERS
            .iter()
            .filter(|provider| provider.is_local)
            .map(|provider| self.fetch_provider_default_model(provider.service.id))
            .collect();
        let mut no_models_error = None;
        for result in join_all(model_futures).await {
            match result {
                Ok(model) => return self.update_settings(SettingsPatch::Model(Some(model))).await,
                // The server is running without a model. Any other error means that it is not running.
                Err(error) if error.get_code() == ErrorCode::UnknownModel => {
                    no_models_error = no_models_error.or(Some(error));
                }
                Err(_) => {}
            }
        }
        Err(no_models_error.unwrap_or_else(|| EngineError::NoLocalServer.into()))
    }

    async fn fetch_provider_default_model(&self, provider_id: &str) -> Result<ModelChoice> {
        fetch_default_model(&self.services.build_provider_client(provider_id).await?).await
    }

    /// Validates `patch` and saves it.
    pub async fn update_settings(&self, patch: SettingsPatch) -> Result<SettingsView> {
        match patch {
            SettingsPatch::Model(model) => self.update_user_settings(|settings| settings.model = model),
            SettingsPatch::AuxiliaryModel(model) => {
                self.update_user_settings(|settings| settings.auxiliary_model = model)
            }
            SettingsPatch::FallbackModel(model) => {
                self.update_user_settings(|settings| settings.fallback_model = model)
            }
            SettingsPatch::SearchEngines(engine_ids) => {
                if engine_ids.is_empty() {
                    return Err(EngineError::NoSearchEngine.into());
                }
                self.update_user_settings(|settings| settings.search_engines = engine_ids)
            }
            SettingsPatch::SiteRules(site_rules) => {
                let site_rules = SiteRules {
                    allowed_sites: parse_site_list(&site_rules.allowed_sites)?,
                    blocked_sites: parse_site_list(&site_rules.blocked_sites)?,
                    excluded_url: None,
                };
                self.update_user_settings(|settings| settings.site_rules = site_rules)
            }
            SettingsPatch::AboutMe(text) => {
                if text.chars().count() > MAX_ABOUT_ME_CHARS {
                    return Err(EngineError::AboutMeTooLong.into());
                }
                self.update_user_settings(|settings| settings.about_me = text.trim().into())
            }
            SettingsPatch::UsesMemory(is_enabled) => {
                self.update_user_settings(|settings| settings.uses_memory = is_enabled)
            }
            SettingsPatch::Limits(limits) => {
                validate_limits(&limits)?;
                self.update_user_settings(|settings| settings.limits = limits)
            }
            SettingsPatch::BaseUrl { service: service_id, base_url } => {
                let service = find_service(&service_id)?;
                let base_url = parse_base_url(&base_url)?;
                self.update_user_settings(|settings| {
                    settings.base_urls.insert(service_id, base_url.into());
                    activate_service(settings, service, None);
                })
            }
        }
    }

    /// Also resets the rate limiter and the page cache, whose state depends on the previous settings.
    pub(crate) fn update_user_settings(&self, apply_change: impl FnOnce(&mut UserSettings)) -> Result<SettingsView> {
        self.services.settings_file.update_settings(|settings| apply_change(&mut settings.user_settings))?;
        self.services.rate_limiter.reset_state();
        self.services.page_cache.invalidate_all();
        Ok(self.get_settings_view())
    }
}

/// Gives priority to a service that the user has just configured. A general search engine moves to the front of the
/// list. For a provider, `model` becomes the main model unless that is already one of the provider's.
pub fn activate_service(settings: &mut UserSettings, service: &Service, model: Option<ModelChoice>) {
    if find_general_engine(service.id).is_some() {
        settings.search_engines.retain(|engine_id| engine_id != service.id);
        settings.search_engines.insert(0, service.id.into());
    } else if model.is_some() && settings.model.as_ref().is_none_or(|main_model| main_model.provider != service.id) {
        settings.model = model;
    }
}

pub fn validate_limits(limits: &Limits) -> Result<()> {
    let is_valid_cost = |cost_usd: f64| cost_usd.is_finite() && cost_usd >= 0.0;
    if is_valid_cost(limits.turn_cost_usd) && is_valid_cost(limits.monthly_cost_usd) && limits.timeout_seconds > 0 {
        Ok(())
    } else {
        Err(EngineError::InvalidLimits.into())
    }
}

/// Returns the host names in `lines`, where sites are separated by whitespace, commas or semicolons.
fn parse_site_list(lines: &[String]) -> Result<Vec<String>> {
    lines
        .iter()
        .flat_map(|line| line.split(|character: char| character.is_whitespace() || matches!(character, ',' | ';')))
        .filter(|site| !site.is_empty())
        .map(parse_site_host)
        .collect()
}

/// Strips the scheme, the path, and a `www.` or `*.` prefix.
fn parse_site_host(site: &str) -> Result<String> {
    let url = footnote_markdown::parse_url(site.trim_start_matches(['*', '.']));
    let host = url.as_ref().and_then(Url::host_str).ok_or_else(|| EngineError::InvalidSite { site: site.into() })?;
    Ok(host.trim_start_matches("www.").trim_end_matches('.').to_owned())
}

/// Strips a trailing `/chat/completions`. The scheme defaults to HTTP if `input` starts with `localhost` or a digit,
/// and to HTTPS otherwise.
fn parse_base_url(input: &str) -> Result<Url> {
    let input = input.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
    let is_local = input.starts_with("localhost") || input.starts_with(|character: char| character.is_ascii_digit());
    let scheme_prefix = if input.contains("://") {
        ""
    } else if is_local {
        "http://"
    } else {
        "https://"
    };
    let url = Url::parse(&format!("{scheme_prefix}{input}")).map_err(|_| EngineError::InvalidBaseUrl)?;
    // The URL is stored in `settings.json`, so it must not contain a secret.
    let may_contain_secret = !url.username().is_empty() || url.query().is_some();
    if may_contain_secret || !matches!(url.scheme(), "http" | "https") {
        return Err(EngineError::InvalidBaseUrl.into());
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_site_list_to_host_names() {
        let hosts = parse_site_list(&["https://www.A.example/news, *.b.example;.gov".into()]).unwrap();
        assert_eq!(hosts, ["a.example", "b.example", "gov"]);
    }

    #[test]
    fn adds_scheme_and_strips_endpoint_path_from_base_url() {
        assert_eq!(parse_base_url("localhost:5000/v1/chat/completions/").unwrap().as_str(), "http://localhost:5000/v1");
    }

    #[test]
    fn rejects_base_url_with_credentials() {
        assert_eq!(parse_base_url("https://me:secret@a.example"), Err(EngineError::InvalidBaseUrl.into()));
    }
}
