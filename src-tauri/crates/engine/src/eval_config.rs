//! The overrides that an evaluation applies to each turn, so that results do not depend on the user's data.

use std::sync::Arc;

use footnote_agent::{PageCache, PromptVariant, TurnConfig};
use footnote_domain::SiteRules;

#[derive(Clone)]
pub struct EvalConfig {
    prompt_variant: Arc<PromptVariant>,
    /// Separate for each configuration, so that none benefits from pages that another has loaded.
    page_cache: PageCache,
}

impl EvalConfig {
    pub fn new(prompt_variant: PromptVariant, page_cache: PageCache) -> Self {
        Self { prompt_variant: Arc::new(prompt_variant), page_cache }
    }

    /// Replaces the prompt variant and page cache of `config`, and clears its memory, About me text and site rules.
    pub fn apply_overrides(&self, config: &mut TurnConfig) {
        config.prompt_variant = self.prompt_variant.clone();
        config.page_cache = self.page_cache.clone();
        config.memory = None;
        config.about_me.clear();
        config.site_rules = SiteRules::default();
    }
}
