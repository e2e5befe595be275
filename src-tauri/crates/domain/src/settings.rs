//! The user's settings, as stored in `settings.json` and as shown in the window. They never contain an API key.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::{Connection, Mode, Price, Spending};

/// A model, with the metadata that its provider listed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ModelChoice {
    pub provider: String,
    pub id: String,
    pub name: String,
    /// The size of the context window.
    #[serde(rename = "context")]
    pub context_tokens: Option<u32>,
    pub price: Option<Price>,
    /// Whether it has no native tool calling.
    pub lacks_tools: bool,
}

/// The cost limits, step limit and timeout of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Limits {
    #[serde(rename = "question_usd")]
    pub turn_cost_usd: f64,
    #[serde(rename = "month_usd")]
    pub monthly_cost_usd: f64,
    /// A step is one round of tool calls.
    #[serde(rename = "steps")]
    pub max_steps: u32,
    #[serde(rename = "seconds")]
    pub timeout_seconds: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { turn_cost_usd: 1.0, monthly_cost_usd: 20.0, max_steps: 15, timeout_seconds: 600 }
    }
}

/// The allowlist and blocklist of sites. Each entry is a domain, and matches its subdomains too.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SiteRules {
    /// An empty list allows every site.
    #[serde(rename = "only")]
    pub allowed_sites: Vec<String>,
    #[serde(rename = "never")]
    pub blocked_sites: Vec<String>,
    /// One page or file that the current turn must not use.
    #[serde(skip)]
    pub excluded_url: Option<String>,
}

impl SiteRules {
    pub fn is_excluded(&self, url: &Url) -> bool {
        self.excluded_url.as_deref() == Some(url.as_str())
    }

    /// The site lists do not apply to a `url` without a host, such as a file's.
    pub fn is_allowed(&self, url: &Url) -> bool {
        if self.is_excluded(url) {
            return false;
        }
        let Some(host) = url.host_str().map(|host| host.trim_end_matches('.')) else { return true };
        let matches_host = |site: &String| {
            host.strip_suffix(site).is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
        };
        let is_on_allowlist = self.allowed_sites.is_empty() || self.allowed_sites.iter().any(matches_host);
        is_on_allowlist && !self.blocked_sites.iter().any(matches_host)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct UserSettings {
    pub model: Option<ModelChoice>,
    /// For model calls outside the agent loop. Defaults to `model`.
    #[serde(rename = "helper")]
    pub auxiliary_model: Option<ModelChoice>,
    #[serde(rename = "fallback")]
    pub fallback_model: Option<ModelChoice>,
    /// Service ids, in the order in which they are tried.
    #[serde(rename = "engines")]
    pub search_engines: Vec<String>,
    /// The base URLs of self-hosted services, by service id.
    #[serde(rename = "addresses")]
    pub base_urls: BTreeMap<String, String>,
    #[serde(rename = "sites")]
    pub site_rules: SiteRules,
    #[serde(rename = "caps")]
    pub limits: Limits,
    pub about_me: String,
    pub uses_memory: bool,
}

impl Default for UserSettings {
    fn default() -> Self {
        Self {
            model: None,
            auxiliary_model: None,
            fallback_model: None,
            search_engines: ["tavily", "duckduckgo", "wikipedia"].map(String::from).into(),
            base_urls: BTreeMap::new(),
            site_rules: SiteRules::default(),
            limits: Limits::default(),
            about_me: String::new(),
            uses_memory: true,
        }
    }
}

/// Replaces one field of [`UserSettings`].
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SettingsPatch {
    Model(Option<ModelChoice>),
    AuxiliaryModel(Option<ModelChoice>),
    FallbackModel(Option<ModelChoice>),
    SearchEngines(Vec<String>),
    BaseUrl { service: String, base_url: String },
    SiteRules(SiteRules),
    Limits(Limits),
    AboutMe(String),
    UsesMemory(bool),
}

/// The effective settings and the state of each service, for the settings dialog.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SettingsView {
    /// The default mode of the next question.
    pub mode: Mode,
    /// With the overrides from environment variables applied.
    pub settings: UserSettings,
    pub is_model_overridden: bool,
    pub is_provider_overridden: bool,
    pub is_search_overridden: bool,
    pub providers: Vec<Connection>,
    pub search_engines: Vec<Connection>,
    pub scholarly_engines: Vec<Connection>,
    /// The price of one search with the most expensive of the enabled engines.
    pub search_price_usd: f64,
    /// The days of the current month that have any spending.
    #[ts(type = "[string, Spending][]")]
    pub daily_spending: Vec<(Date, Spending)>,
    pub monthly_spending: Spending,
    pub has_embedding_model: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_subdomains_but_not_hosts_with_the_same_suffix_or_prefix() {
        let rules = SiteRules {
            allowed_sites: vec!["gov.example".into()],
            blocked_sites: vec!["blog.gov.example".into()],
            excluded_url: None,
        };
        let is_allowed = |host: &str| rules.is_allowed(&format!("https://{host}/").parse().unwrap());
        assert_eq!(["gov.example", "WWW.Gov.Example."].map(is_allowed), [true; 2]);
        assert_eq!(["notgov.example", "gov.example.org", "a.blog.gov.example"].map(is_allowed), [false; 3]);
    }
}
