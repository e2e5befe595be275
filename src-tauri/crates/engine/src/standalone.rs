//! Model and tool calls outside a turn: double-checking an answer, judging in an evaluation, and running one tool.

use std::sync::Arc;

use footnote_agent::{
    AuxiliaryRequest, ModelClient, ModelRoles, TurnConfig, double_check_claims, judge_selected_claims,
};
use footnote_domain::{
    AgentError, CallPurpose, CheckedClaim, ConversationSummary, EngineError, Mode, ModelChoice, Taint, Turn,
    TurnUpdate, Usage,
};
use footnote_history::generate_conversation_id;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Result,
    active_turns::Frontend,
    engine::Engine,
    event_sink::TurnEventSink,
    services::Services,
    turn_view::{build_turn, find_current_outcome, find_turn_range, find_turn_taint},
};

/// Model calls in a temporary private conversation. Their cost counts toward the limits, and their text is not stored.
pub struct StandaloneSession {
    engine: Engine,
    conversation_id: String,
    event_sink: Arc<TurnEventSink>,
    pub model_client: ModelClient,
}

impl StandaloneSession {
    /// Every call uses `model`, with no auxiliary or fallback model. `taint` is the private text that the calls can
    /// contain.
    pub async fn new(engine: &Engine, model: ModelChoice, taint: Taint) -> Result<Self> {
        let models = ModelRoles::new(engine.services.build_model(model).await?.into(), None, None);
        let is_private = true;
        let conversation_id = generate_conversation_id(is_private);
        let summary = ConversationSummary {
            id: conversation_id.clone(),
            updated_at: Timestamp::now(),
            ..ConversationSummary::default()
        };
        let event_sink = Arc::new(TurnEventSink::for_conversation(engine, summary, Box::new(drop))?);
        let consent = engine.build_consent_config(&conversation_id, Frontend::Headless);
        let model_client =
            engine.services.build_model_client(models, event_sink.clone(), consent, Arc::default(), taint);
        Ok(Self { engine: engine.clone(), conversation_id, event_sink, model_client })
    }

    /// Saves the spending, deletes the temporary conversation and returns the total usage.
    pub async fn close_session(self) -> Result<Usage> {
        self.event_sink.flush_history().await?;
        self.engine.delete_private_conversation(&self.conversation_id);
        Ok(self.event_sink.compute_total_usage())
    }
}

impl Engine {
    /// Runs the judge on the claims of a finished turn, and returns the turn with the judgements. If the check is
    /// stopped, the turn has the judgements made so far. `on_update` receives requests for consent.
    pub async fn double_check_turn(
        &self,
        conversation_id: &str,
        turn_index: u32,
        frontend: Frontend,
        on_update: impl Fn(TurnUpdate) + Send + Sync + 'static,
    ) -> Result<Turn> {
        self.judge_turn(conversation_id, turn_index, None, frontend, on_update).await
    }

    /// Like [`Self::double_check_turn`], but only for the claims that the user changed and that have no ruling. Makes no
    /// request if the judge is off, if there is no model, or for a turn of Quotes mode, which uses none.
    pub async fn judge_edited_claims(
        &self,
        conversation_id: &str,
        turn_index: u32,
        frontend: Frontend,
        on_update: impl Fn(TurnUpdate) + Send + Sync + 'static,
    ) -> Result<Turn> {
        let turn = self.get_turn(conversation_id, turn_index)?;
        let can_judge = self.services.environment.is_judge_enabled
            && self.services.get_effective_settings().model.is_some()
            && turn.mode != Mode::Quotes;
        if !can_judge || list_pending_claims(&turn).is_empty() {
            return Ok(turn);
        }
        self.judge_turn(conversation_id, turn_index, Some(list_pending_claims), frontend, on_update).await
    }

    /// `select_claims` returns the indexes of the claims to judge. `None` selects all.
    async fn judge_turn(
        &self,
        conversation_id: &str,
        turn_index: u32,
        select_claims: Option<fn(&Turn) -> Vec<u32>>,
        frontend: Frontend,
        on_update: impl Fn(TurnUpdate) + Send + Sync + 'static,
    ) -> Result<Turn> {
        let guard = self.active_turns.lock_conversation(conversation_id, frontend)?;
        let summary = self.history.get_summary(conversation_id)?;
        let log = self.history.load_log(conversation_id)?;
        let outcome = find_current_outcome(&log, turn_index)?.ok_or(AgentError::NoCitedClaims)?;
        let forward_prompt = move |update| {
            if matches!(update, TurnUpdate::Prompt { .. }) {
                on_update(update);
            }
        };
        let event_sink = Arc::new(TurnEventSink::for_conversation(self, summary, Box::new(forward_prompt))?);
        let model = self.services.get_effective_settings().model.ok_or(EngineError::NoModel)?;
        let model_client = self.services.build_model_client(
            self.services.build_model_roles(model).await?,
            event_sink.clone(),
            self.build_consent_config(conversation_id, frontend),
            guard.handle.user_input.clone(),
            find_turn_taint(&log, turn_index)?,
        );

        let cancellation = &guard.handle.cancellation;
        let check_result = match select_claims {
            Some(select_claims) => {
                let claim_indexes = select_claims(&build_turn(&log, turn_index, find_turn_range(&log, turn_index)?));
                judge_selected_claims(model_client, turn_index, &outcome, &claim_indexes, cancellation).await
            }
            None => double_check_claims(model_client, turn_index, &outcome, cancellation).await,
        };
        // A failed or cancelled check may have been billed, so its log is flushed too.
        event_sink.flush_history().await?;
        check_result?;
        self.get_turn(conversation_id, turn_index)
    }

    /// Sends one prompt to `model` and parses the reply. The value is `None` if the reply contains no JSON of type `T`.
    pub async fn call_judge_model<T: DeserializeOwned>(
        &self,
        model: ModelChoice,
        system_prompt: &str,
        prompt: String,
    ) -> Result<(Option<T>, Usage)> {
        let session = StandaloneSession::new(self, model, Taint::default()).await?;
        let request = AuxiliaryRequest { turn_index: 0, purpose: CallPurpose::Judge, system_prompt, prompt };
        let reply = footnote_agent::request_completion(&session.model_client, request).await;
        let usage = session.close_session().await?;
        Ok((footnote_agent::extract_json(&reply?), usage))
    }
}

/// Returns the indexes of the claims that the user changed, and that have neither a ruling nor a review.
fn list_pending_claims(turn: &Turn) -> Vec<u32> {
    let is_pending = |claim: &CheckedClaim| claim.is_edited && claim.judgement.is_none() && claim.review.is_none();
    (0..).zip(&turn.claims).filter(|(_, claim)| is_pending(claim)).map(|(index, _)| index).collect()
}

/// Runs one tool outside any conversation. Returns the text that a model would receive, as `Err` if it is an error.
pub async fn run_standalone_tool(tool_name: &str, input: Value) -> std::result::Result<String, String> {
    let config = build_tool_config(tool_name).await.map_err(|error| error.to_string())?;
    let event_sink = Arc::new(TurnEventSink::in_memory());
    match footnote_agent::run_standalone_tool(config, event_sink, tool_name, input).await {
        Ok(output) => Ok(output.text),
        Err(error) => Err(error.to_string()),
    }
}

async fn build_tool_config(tool_name: &str) -> Result<TurnConfig> {
    // Only `recall` opens the history database, which the window may have locked.
    let memory = if tool_name == "recall" { Engine::from_environment()?.build_agent_memory(None) } else { None };
    let config = Services::from_environment()?.build_turn_config(None).await?;
    Ok(TurnConfig { memory, ..config })
}
