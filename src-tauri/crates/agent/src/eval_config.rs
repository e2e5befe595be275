//! The overrides that an evaluation can apply to the system prompt, the tools and the web.

use std::collections::BTreeMap;

use footnote_domain::Document;
use footnote_web::SearchHit;
use url::Url;

/// The default value overrides nothing.
#[derive(Debug, Clone, Default)]
pub struct PromptVariant {
    pub system_prompt: Option<String>,
    /// Keyed by tool name.
    pub tool_descriptions: BTreeMap<String, String>,
    pub disabled_tools: Vec<String>,
}

/// Local pages that are searched and read instead of the web.
pub trait Corpus: Send + Sync {
    fn search_pages(&self, query: &str, max_results: usize) -> Vec<SearchHit>;
    fn get_page(&self, url: &Url) -> Option<Document>;
}
