//! One model at one provider: its limits, its price, and streaming requests to it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use footnote_domain::{ErrorCode, ModelChoice, ModelError, ToolSpec, Usage};
use footnote_web::{RequestError, RetryPolicy, is_loopback};
use parking_lot::Mutex;
use reqwest::{Method, Response, header::CONTENT_TYPE};
use serde_json::Value;

use crate::{
    EventStream, ModelRequest, Protocol, ProviderClient, TokenCounts,
    anthropic::{self, AnthropicDecoder},
    chat::{self, ChatDecoder},
    get_list_price,
    ollama::{self, OllamaDecoder},
    pricing::{FREE_PRICE, find_routed_price},
    request_options::RequestOptions,
    responses::{self, ResponsesDecoder},
    stream::{
        StreamDecoder, add_idle_timeout, decode_frames, parse_sse_frames, read_json_body, split_line_frames,
        to_event_stream,
    },
    text_tools,
};

const MAX_OUTPUT_TOKENS: u32 = 16_000;
/// A longer prompt costs more and adds little.
const MAX_CONTEXT_TOKENS: u32 = 200_000;
/// A larger context window would exceed the memory of most computers.
const MAX_OLLAMA_CONTEXT_TOKENS: u32 = 16_384;
/// The value of Anthropic's SDK. OpenAI and Gemini send nothing while the model is thinking.
const HOSTED_IDLE_TIMEOUT: Duration = Duration::from_secs(300);
/// Local servers send nothing while they load the model and process the prompt.
const LOCAL_IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// The limit on resending one request with other [`RequestOptions`].
const MAX_ADAPTATIONS: usize = 3;

pub struct Model {
    pub client: ProviderClient,
    pub choice: ModelChoice,
    /// Set, and never cleared, once the model is found to need the protocol in [`text_tools`].
    uses_text_tools: Arc<AtomicBool>,
    /// The options of the latest request that was accepted.
    options: Mutex<RequestOptions>,
}

impl Model {
    pub fn new(client: ProviderClient, choice: ModelChoice) -> Self {
        Self { uses_text_tools: Arc::new(choice.lacks_tools.into()), options: Mutex::default(), client, choice }
    }

    /// Returns the provider's cheapest model that can judge claims, if one is known.
    pub fn create_judge_model(&self) -> Option<Self> {
        let id = self.client.provider.find_judge_model_id(&self.choice.id)?.into();
        let choice = ModelChoice { provider: self.choice.provider.clone(), id, ..ModelChoice::default() };
        Some(Self::new(self.client.clone(), choice))
    }

    pub fn get_name(&self) -> &str {
        if self.choice.name.is_empty() { &self.choice.id } else { &self.choice.name }
    }

    /// Whether requests stay on this computer. `false` for the `custom` provider even at a loopback URL, which may be a
    /// gateway to a remote service.
    pub fn is_local(&self) -> bool {
        self.client.provider.is_local
            && is_loopback(&self.client.endpoint.base_url)
            && !ollama::is_cloud_model(&self.choice.id)
    }

    /// The usable context window, in tokens.
    pub fn get_context_window(&self) -> u32 {
        let provider = self.client.provider;
        let max_tokens =
            if provider.protocol == Protocol::Ollama { MAX_OLLAMA_CONTEXT_TOKENS } else { MAX_CONTEXT_TOKENS };
        let reported_tokens = self.choice.context_tokens.filter(|tokens| *tokens > 0);
        reported_tokens.unwrap_or(provider.default_context_tokens).min(max_tokens)
    }

    pub fn get_max_output_tokens(&self) -> u32 {
        MAX_OUTPUT_TOKENS.min(self.get_context_window() / 4)
    }

    pub fn compute_usage(&self, tokens: TokenCounts) -> Usage {
        let price = if self.client.provider.is_local {
            Some(FREE_PRICE)
        } else {
            get_list_price(&self.choice.id).or(self.choice.price).or_else(|| find_routed_price(&self.choice.id))
        };
        tokens.compute_usage(self.client.provider, &self.choice.id, price)
    }

    /// Sends `request`. If the model rejects native tool calls, sends it again with the tools described in text.
    pub async fn stream_reply(&self, request: ModelRequest<'_>) -> Result<EventStream, RequestError> {
        if !self.uses_text_tools.load(Relaxed) || request.tools.is_empty() {
            match self.send_with_adaptation(request, request.tools).await {
                Err(error) if error.cause.get_code() == ErrorCode::NoTools => self.uses_text_tools.store(true, Relaxed),
                result => return result,
            }
        }
        let system = text_tools::build_system_prompt(request);
        let messages = text_tools::convert_messages(request.messages);
        let text_request = ModelRequest { system: &system, tools: &[], messages: &messages, ..request };
        self.send_with_adaptation(text_request, request.tools).await
    }

    /// Sends `request` again without a parameter that the provider rejects, or with a `max_tokens` that it accepts.
    async fn send_with_adaptation(
        &self,
        mut request: ModelRequest<'_>,
        available_tools: &[ToolSpec],
    ) -> Result<EventStream, RequestError> {
        let mut options = *self.options.lock();
        let mut adaptation_count = 0;
        loop {
            let error = match self.send_request(request, options, available_tools).await {
                Ok(events) => {
                    *self.options.lock() = options;
                    return Ok(events);
                }
                Err(error) => error,
            };
            if adaptation_count == MAX_ADAPTATIONS || !options.adapt_to_error(&error, &mut request.max_tokens) {
                return Err(error);
            }
            adaptation_count += 1;
        }
    }

    /// `available_tools` are the tools that the model may call, whether listed in `request.tools` or in its system
    /// prompt.
    async fn send_request(
        &self,
        request: ModelRequest<'_>,
        options: RequestOptions,
        available_tools: &[ToolSpec],
    ) -> Result<EventStream, RequestError> {
        let model_id = &self.choice.id;
        let extract_text_calls = |events| {
            let tool_names = available_tools.iter().map(|tool| tool.name.clone()).collect();
            text_tools::extract_text_calls(events, tool_names, self.uses_text_tools.clone())
        };
        let provider = self.client.provider;
        let mut body = match provider.protocol {
            Protocol::Anthropic => anthropic::build_request_body(model_id, request),
            Protocol::Responses => responses::build_request_body(model_id, request),
            Protocol::Chat => chat::build_request_body(provider, model_id, request),
            Protocol::Ollama => ollama::build_request_body(model_id, self.get_context_window(), request),
        };
        options.apply_to_body(&mut body, provider.protocol, request.max_tokens);
        match provider.protocol {
            Protocol::Anthropic => self.open_stream::<AnthropicDecoder>("/v1/messages", body).await,
            Protocol::Responses => self.open_stream::<ResponsesDecoder>("/responses", body).await,
            Protocol::Chat => self.open_stream::<ChatDecoder>("/chat/completions", body).await.map(extract_text_calls),
            Protocol::Ollama => self.open_stream::<OllamaDecoder>("/api/chat", body).await.map(extract_text_calls),
        }
    }

    async fn open_stream<D: StreamDecoder>(&self, path: &str, body: Value) -> Result<EventStream, RequestError> {
        let client = &self.client;
        let provider_name = client.get_name();
        let idle_timeout = if client.provider.is_local { LOCAL_IDLE_TIMEOUT } else { HOSTED_IDLE_TIMEOUT };

        let request = client.build_request(Method::POST, path)?.json(&body);
        let response = match tokio::time::timeout(idle_timeout, client.send_request(request)).await {
            Ok(result) => result?,
            Err(_) => {
                let error = ModelError::Timeout { provider: provider_name.into() };
                return Err(RequestError::new(error, RetryPolicy::Backoff));
            }
        };

        if client.provider.protocol == Protocol::Ollama {
            Ok(decode_frames::<D>(provider_name, add_idle_timeout(split_line_frames(response), idle_timeout)))
        } else if is_json_response(&response) {
            let body = read_json_body(response.bytes_stream(), idle_timeout).await;
            Ok(to_event_stream(provider_name, body.and_then(|body| D::default().decode_response(body))))
        } else {
            let frames = parse_sse_frames(add_idle_timeout(response.bytes_stream(), idle_timeout));
            Ok(decode_frames::<D>(provider_name, frames))
        }
    }
}

fn is_json_response(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(b"application/json"))
}
