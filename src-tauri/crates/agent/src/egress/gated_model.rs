//! [`GatedModel`]: a model's metadata, without the means to call it.

use footnote_domain::{ModelChoice, RecipientKind, Usage};
use footnote_models::{Model, TokenCounts};

use super::consent::Recipient;

/// A model that can be called only with a permit from `EgressGate::authorize_model`.
pub struct GatedModel(pub(super) Model);

impl From<Model> for GatedModel {
    fn from(model: Model) -> Self {
        Self(model)
    }
}

impl GatedModel {
    pub(crate) fn get_name(&self) -> &str {
        self.0.get_name()
    }

    pub(crate) fn get_provider_name(&self) -> &'static str {
        self.0.client.get_name()
    }

    pub(crate) fn get_choice(&self) -> &ModelChoice {
        &self.0.choice
    }

    pub(crate) fn get_context_window(&self) -> u32 {
        self.0.get_context_window()
    }

    pub(crate) fn get_max_output_tokens(&self) -> u32 {
        self.0.get_max_output_tokens()
    }

    pub(crate) fn compute_usage(&self, tokens: TokenCounts) -> Usage {
        self.0.compute_usage(tokens)
    }

    pub(crate) fn create_judge_model(&self) -> Option<Self> {
        self.0.create_judge_model().map(Self)
    }

    /// Whether it runs on the user's hardware, which is slow and serves one request at a time.
    pub(crate) fn is_on_local_server(&self) -> bool {
        self.0.client.provider.is_local
    }

    /// Lists the provider's models, which sends no text of the conversation.
    pub(crate) async fn find_successor(&self) -> Option<Self> {
        self.0.find_successor().await.map(Self)
    }

    /// The host that needs consent. `None` for a model on this computer.
    pub fn get_remote_host(&self) -> Option<String> {
        self.to_recipient().map(|recipient| recipient.host)
    }

    pub(super) fn to_recipient(&self) -> Option<Recipient> {
        let base_url = &self.0.client.endpoint.base_url;
        (!self.0.is_local()).then(|| Recipient::new(RecipientKind::Model, self.get_provider_name(), base_url))
    }
}
