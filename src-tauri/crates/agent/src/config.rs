//! The inputs of a turn: the request, and the settings and services to run it with.

use std::{sync::Arc, time::Duration};

use footnote_domain::{Limits, Mode, SiteRules};
use footnote_sources::LibrarySet;
use serde_json::Value;
use url::Url;

use crate::{
    egress::{ConsentConfig, GatedSearch},
    eval_config::PromptVariant,
    memory::Memory,
    model_roles::ModelRoles,
    page_cache::PageCache,
    user_input::UserInput,
};

/// What a turn is asked to do.
pub struct TurnRequest {
    pub question: String,
    pub mode: Mode,
    pub allows_web: bool,
    /// Whether to bypass cached searches, cached pages and snapshots.
    pub should_refresh: bool,
    /// Whether to continue from the findings of the previous turn.
    pub should_resume: bool,
    /// The JSON Schema that the answer must satisfy.
    pub schema: Option<Value>,
}

/// The settings and services that a turn runs with.
pub struct TurnConfig {
    pub page_cache: PageCache,
    pub search: GatedSearch,
    pub libraries: Arc<LibrarySet>,
    /// How long the turn waits for OCR of its attachments. `None` waits for every page.
    pub recognition_timeout: Option<Duration>,
    /// `None` in Quotes mode and for a standalone tool call.
    pub models: Option<Arc<ModelRoles>>,
    pub limits: Limits,
    pub site_rules: SiteRules,
    pub about_me: String,
    /// `None` if recall from other conversations is disabled.
    pub memory: Option<Arc<dyn Memory>>,
    pub user_input: Arc<UserInput>,
    pub prompt_variant: Arc<PromptVariant>,
    pub weather_urls: WeatherUrls,
    pub consent: ConsentConfig,
    /// If false, answers are checked only by their words and figures.
    pub is_judge_enabled: bool,
}

/// The base URLs of the Open-Meteo APIs.
#[derive(Clone)]
pub struct WeatherUrls {
    pub geocoding: Url,
    pub forecast: Url,
}

impl TurnConfig {
    /// See [`ModelRoles::scale_to_context`]. Without a model, `size` is returned unchanged.
    pub(crate) fn scale_to_context(&self, size: usize) -> usize {
        self.models.as_ref().map_or(size, |models| models.scale_to_context(size))
    }
}
