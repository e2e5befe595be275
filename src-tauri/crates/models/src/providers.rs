//! The table of model providers.

use footnote_domain::Service;

/// The wire protocol of a provider's API.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Protocol {
    Anthropic,
    Responses,
    Chat,
    Ollama,
}

#[derive(Clone, Copy)]
pub struct Provider {
    pub service: Service,
    pub protocol: Protocol,
    /// Model id prefixes for choosing the default model, best first. The first is a complete id.
    pub preferred_models: &'static [&'static str],
    /// The context window assumed for a model that reports none.
    pub(crate) default_context_tokens: u32,
    /// Whether it runs on the user's computer, at no cost.
    pub is_local: bool,
    /// An API path that rejects an invalid key, for providers whose model list needs no key.
    pub(crate) key_validation_path: Option<&'static str>,
    /// The default base URL of other versions of a local server.
    pub(crate) alternate_base_url: Option<&'static str>,
}

impl Provider {
    const fn new_hosted(service: Service, protocol: Protocol, preferred_models: &'static [&'static str]) -> Self {
        Self {
            service,
            protocol,
            preferred_models,
            default_context_tokens: 128_000,
            is_local: false,
            key_validation_path: None,
            alternate_base_url: None,
        }
    }

    const fn new_local(id: &'static str, name: &'static str, base_url: &'static str, protocol: Protocol) -> Self {
        let service = Service::new(id, name, base_url, LOCAL_TERMS).into_self_hosted().with_optional_key();
        Self { default_context_tokens: 8192, is_local: true, ..Self::new_hosted(service, protocol, &[]) }
    }

    /// `None` for a server that the user runs, whose other models are unknown.
    pub(crate) fn find_judge_model_id(&self, model_id: &str) -> Option<&'static str> {
        let (_, judge_model_id) = JUDGE_MODELS.iter().find(|(prefix, _)| model_id.starts_with(prefix))?;
        (!self.service.is_self_hosted).then_some(*judge_model_id)
    }

    pub const fn with_protocol(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }
}

/// The cheapest model that can judge claims, by the id prefix of the user's model. On OpenRouter the vendor stays the
/// one that the user chose.
const JUDGE_MODELS: &[(&str, &str)] = &[
    ("claude-", "claude-haiku-5-5"),
    ("gpt-", "gpt-6-luna"),
    ("gemini-", "gemini-3.8-flash"),
    ("anthropic/", "anthropic/claude-haiku-5.5"),
    ("openai/gpt-6", "openai/gpt-6-luna"),
];

const HOSTED_TERMS: &str = "You pay for each question, usually a few cents.";
const LOCAL_TERMS: &str = "Free and private, but slower and less able.";

pub const PROVIDERS: &[Provider] = &[
    Provider::new_hosted(
        Service::new("anthropic", "Anthropic", "https://api.anthropic.com", HOSTED_TERMS)
            .with_required_key(&["sk-ant-"], "https://platform.claude.com/settings/keys"),
        Protocol::Anthropic,
        &["claude-sonnet-5-6", "claude-sonnet", "claude-haiku"],
    ),
    Provider {
        key_validation_path: Some("/key"),
        ..Provider::new_hosted(
            Service::new("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", HOSTED_TERMS)
                .with_required_key(&["sk-or-"], "https://openrouter.ai/keys"),
            Protocol::Chat,
            &["anthropic/claude-sonnet-5.6", "anthropic/claude-sonnet", "google/gemini"],
        )
    },
    OPENAI,
    Provider::new_hosted(
        Service::new("gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", HOSTED_TERMS)
            .with_required_key(&["AQ.", "AIza"], "https://aistudio.google.com/apikey"),
        Protocol::Chat,
        &["gemini-3.8-flash", "gemini-flash", "gemini-"],
    ),
    Provider::new_local("ollama", "Ollama", "http://localhost:11434", Protocol::Ollama),
    Provider::new_local("lmstudio", "LM Studio", "http://localhost:1234/v1", Protocol::Chat),
    Provider {
        alternate_base_url: Some("http://localhost:9931/v1"),
        ..Provider::new_local("llamacpp", "llama.cpp", "http://localhost:8080/v1", Protocol::Chat)
    },
    Provider {
        default_context_tokens: 32_000,
        ..Provider::new_hosted(
            Service::new("custom", "Your own service", "", "Any service that speaks OpenAI’s Chat Completions.")
                .into_self_hosted()
                .with_optional_key(),
            Protocol::Chat,
            &[],
        )
    },
];

pub const OPENAI: Provider = Provider::new_hosted(
    Service::new("openai", "OpenAI", "https://api.openai.com/v1", HOSTED_TERMS)
        .with_required_key(&["sk-proj-", "sk-svcacct-", "sk-None-"], "https://platform.openai.com/api-keys"),
    Protocol::Responses,
    &["gpt-6.1-terra", "gpt-6.2-sol", "gpt-6-luna", "gpt-"],
);
