//! Lists a provider's models with their capabilities, and selects a default or a replacement among them.

use std::{cmp::Reverse, time::Duration};

use footnote_domain::{AppError, ModelChoice, ModelError, Price};
use footnote_web::Endpoint;
use futures_util::future::join_all;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::{
    Model, Protocol, ProviderClient, get_list_price,
    json::{iterate_array, parse_token_count},
    ollama::is_cloud_model,
};

const LIST_MODELS_TIMEOUT: Duration = Duration::from_secs(15);
/// The maximum that Anthropic accepts. Its default is 20.
const ANTHROPIC_PAGE_SIZE: u32 = 1000;
/// Substrings of the ids of models that cannot chat, which providers list together with chat models.
const NON_CHAT_ID_KEYWORDS: &[&str] = &[
    "embed",
    "tts",
    "whisper",
    "audio",
    "realtime",
    "image",
    "dall-e",
    "moderation",
    "transcribe",
    "sora",
    "veo",
    "davinci",
    "babbage",
];
/// The providers' various names for a model's context window.
const CONTEXT_WINDOW_FIELDS: &[&str] = &["max_input_tokens", "context_length", "max_model_len"];

impl ProviderClient {
    /// Lists chat models, newest first. The request is free, so it also serves to validate an API key.
    pub async fn list_models(&self) -> Result<Vec<ModelChoice>, AppError> {
        if let Some(path) = self.provider.key_validation_path {
            self.fetch_json(self.build_request(Method::GET, path)?).await?;
        }
        let (request, array_field) = match self.provider.protocol {
            Protocol::Anthropic => {
                (self.build_request(Method::GET, "/v1/models")?.query(&[("limit", ANTHROPIC_PAGE_SIZE)]), "data")
            }
            Protocol::Ollama => (self.build_request(Method::GET, "/api/tags")?, "models"),
            Protocol::Chat | Protocol::Responses => (self.build_request(Method::GET, "/models")?, "data"),
        };
        let mut response = self.fetch_json(request).await?;
        let Some(Value::Array(entries)) = response.get_mut(array_field) else {
            return Err(ModelError::MissingModelList { provider: self.get_name().into() }.into());
        };
        entries.sort_by_key(|entry| Reverse(entry["created"].as_u64()));
        let mut models: Vec<ModelChoice> = entries.iter().filter_map(|entry| self.parse_model(entry)).collect();
        // Each local server reports context windows and tool support through a different API.
        match self.provider.service.id {
            "ollama" => self.load_ollama_capabilities(&mut models).await,
            "llamacpp" => self.load_llama_cpp_capabilities(&mut models).await,
            "lmstudio" => self.load_lm_studio_capabilities(&mut models).await,
            _ => {}
        }
        Ok(models)
    }

    /// Switches to the provider's `alternate_base_url` if only that one lists models. A base URL that the user chose is
    /// kept, and so is one that an API key is bound to.
    pub async fn detect_base_url(self) -> Self {
        let is_default = self.endpoint.base_url.as_str() == self.provider.service.base_url;
        let alternate_url = self.provider.alternate_base_url.filter(|_| is_default && self.endpoint.api_key.is_none());
        let Some(base_url) = alternate_url.and_then(|url| url.parse().ok()) else { return self };
        let alternate_client = Self { endpoint: Endpoint { base_url, api_key: None }, ..self.clone() };
        if self.list_models().await.is_err() && alternate_client.list_models().await.is_ok() {
            alternate_client
        } else {
            self
        }
    }

    /// Selects the first match of `preferred_models`, or else the first model that supports tools, or else the first.
    pub fn select_default_model(&self, models: &[ModelChoice]) -> Option<ModelChoice> {
        let preferred_model = self.provider.preferred_models.iter().find_map(|prefix| {
            let exact_match = models.iter().find(|model| model.id == *prefix);
            exact_match.or_else(|| models.iter().find(|model| model.id.starts_with(prefix)))
        });
        preferred_model.or_else(|| models.iter().find(|model| !model.lacks_tools)).or(models.first()).cloned()
    }

    /// Returns null if the response body is not JSON.
    async fn fetch_json(&self, request: RequestBuilder) -> Result<Value, AppError> {
        let response = self.send_request(request.timeout(LIST_MODELS_TIMEOUT)).await.map_err(|error| error.cause)?;
        Ok(response.json().await.unwrap_or_default())
    }

    /// Fetches `path` from a local server's native API, which is outside the `/v1` prefix. Returns null on failure.
    async fn fetch_native_json(&self, path: &str) -> Value {
        let mut client = self.clone();
        client.endpoint.base_url.set_path(self.endpoint.base_url.path().trim_end_matches('/').trim_end_matches("/v1"));
        let Ok(request) = client.build_request(Method::GET, path) else { return Value::Null };
        client.fetch_json(request).await.unwrap_or_default()
    }

    /// Returns `None` for a model that cannot chat, is retired, or runs remotely although the provider is local.
    fn parse_model(&self, entry: &Value) -> Option<ModelChoice> {
        let id = entry["id"].as_str().or(entry["name"].as_str())?.trim_start_matches("models/");
        let is_chat_model = !NON_CHAT_ID_KEYWORDS.iter().any(|keyword| id.contains(keyword));
        let is_remote = is_cloud_model(id) || entry["remote_host"].is_string();
        if !is_chat_model || entry["lifecycle"] == "retired" || (self.provider.is_local && is_remote) {
            return None;
        }
        let name = entry["display_name"].as_str().or(entry["name"].as_str()).or(id.rsplit(['/', '\\']).next());
        Some(ModelChoice {
            provider: self.provider.service.id.into(),
            id: id.into(),
            name: name.unwrap_or(id).into(),
            context_tokens: CONTEXT_WINDOW_FIELDS.iter().find_map(|field| parse_context_window(&entry[field])),
            price: parse_price(&entry["pricing"]).or_else(|| get_list_price(id)),
            lacks_tools: is_tool_support_absent(&entry["supported_parameters"]),
        })
    }

    async fn load_ollama_capabilities(&self, models: &mut [ModelChoice]) {
        let requests: Vec<_> = models.iter().map(|model| self.fetch_ollama_details(&model.id)).collect();
        let responses = join_all(requests).await;
        for (model, response) in models.iter_mut().zip(responses) {
            let details = response.unwrap_or_default();
            // The key is prefixed with the architecture, as in `llama.context_length`.
            let mut model_info = details["model_info"].as_object().into_iter().flatten();
            let context_entry = model_info.find(|(key, _)| key.ends_with(".context_length"));
            model.context_tokens = context_entry.and_then(|(_, value)| parse_context_window(value));
            model.lacks_tools = is_tool_support_absent(&details["capabilities"]);
        }
    }

    async fn fetch_ollama_details(&self, model_id: &str) -> Result<Value, AppError> {
        self.fetch_json(self.build_request(Method::POST, "/api/show")?.json(&json!({ "model": model_id }))).await
    }

    async fn load_llama_cpp_capabilities(&self, models: &mut [ModelChoice]) {
        let properties = self.fetch_native_json("/props").await;
        for model in models {
            model.context_tokens = parse_context_window(&properties["default_generation_settings"]["n_ctx"]);
            model.lacks_tools = properties["chat_template_caps"]["supports_tool_calls"] == false;
        }
    }

    /// Also sorts loaded models first, because they respond without a loading delay.
    async fn load_lm_studio_capabilities(&self, models: &mut [ModelChoice]) {
        let response = self.fetch_native_json("/api/v0/models").await;
        for model in models.iter_mut() {
            let entry = iterate_array(&response["data"]).find(|entry| entry["id"] == *model.id);
            model.context_tokens = entry.and_then(|entry| parse_context_window(&entry["loaded_context_length"]));
        }
        models.sort_by_key(|model| model.context_tokens.is_none());
    }
}

impl Model {
    /// Finds a replacement for this retired model: the newest of its family, or else the provider's default.
    pub async fn find_successor(&self) -> Option<Model> {
        let mut models = self.client.list_models().await.ok()?;
        models.retain(|model| model.id != self.choice.id);
        let family = extract_model_family(&self.choice.id);
        let family_match = models.iter().find(|model| extract_model_family(&model.id) == family).cloned();
        let choice = family_match.or_else(|| self.client.select_default_model(&models))?;
        Some(Model::new(self.client.clone(), choice))
    }
}

/// The letters of `model_id`, which exclude its version and date.
fn extract_model_family(model_id: &str) -> String {
    model_id.chars().filter(|character| character.is_alphabetic()).collect()
}

fn parse_context_window(value: &Value) -> Option<u32> {
    Some(parse_token_count(value)).filter(|tokens| *tokens > 0)
}

/// Parses OpenRouter's `pricing` object, whose values are strings in US dollars per token.
fn parse_price(pricing: &Value) -> Option<Price> {
    let parse_price_per_million = |field: &str| {
        let price_per_token: f64 = pricing[field].as_str()?.parse().ok()?;
        (price_per_token >= 0.0).then_some(price_per_token * 1e6)
    };
    let input = parse_price_per_million("prompt")?;
    let output = parse_price_per_million("completion")?;
    Some(Price { input, output, cache_read: parse_price_per_million("input_cache_read").unwrap_or(input) })
}

/// `false` if `capabilities` is not an array, because tool support is then unknown.
fn is_tool_support_absent(capabilities: &Value) -> bool {
    capabilities.as_array().is_some_and(|names| !names.contains(&json!("tools")))
}
