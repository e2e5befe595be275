//! Model calls through the gate.

use footnote_domain::{AppError, EgressDescription, Taint};
use footnote_models::{EventStream, Model, ModelRequest};
use footnote_web::RequestError;

use super::{
    gate::{EgressGate, record_request},
    gated_model::GatedModel,
};

/// The authorization for one call to one model.
pub struct ModelPermit<'a> {
    gate: &'a EgressGate,
    model: &'a Model,
}

impl ModelPermit<'_> {
    /// Logs the request under turn `turn_index`, by default the running one, unless the model is on this computer.
    pub async fn stream_reply(
        self,
        request: ModelRequest<'_>,
        description: EgressDescription,
        turn_index: Option<u32>,
    ) -> Result<EventStream, RequestError> {
        if !self.model.is_local() {
            record_request(&*self.gate.sink, &self.model.client.endpoint.base_url, description, turn_index);
        }
        self.model.stream_reply(request).await
    }
}

impl EgressGate {
    /// Must be called once, before the turn reads its attachments or earlier turns. `primary_model` is `None` in Quotes
    /// mode.
    pub async fn start_turn(&self, primary_model: Option<&GatedModel>) {
        self.admit_conversation(primary_model.and_then(GatedModel::to_recipient)).await;
    }

    /// Returns whether the turn may use recalled text with `taint`. If so, it becomes part of the turn's taint.
    pub async fn admit_recalled_text(&self, taint: Taint, primary_model: Option<&GatedModel>) -> bool {
        self.admit_taint(taint, primary_model.and_then(GatedModel::to_recipient)).await
    }

    /// Fails with `AgentError::ConsentRequired` unless `model` may receive all private text of the turn.
    pub async fn authorize_model<'a>(&'a self, model: &'a GatedModel) -> Result<ModelPermit<'a>, AppError> {
        if let Some(recipient) = model.to_recipient() {
            self.authorize_turn_text(&recipient).await?;
        }
        Ok(ModelPermit { gate: self, model: &model.0 })
    }
}
