//! The lifecycle of a turn: validate the request, record its start, run the agent, and record its end exactly once.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use footnote_agent::{EventSink, TurnConfig, TurnOutcome, TurnRequest};
use footnote_domain::{
    AskRequest, Block, ConversationSummary, EngineError, EngineNotice, Event, Inline, Limits, Mode, ModelChoice,
    Notice, RedactedRememberRequest, SettingsPatch, Status, Turn, TurnInput, TurnUpdate, UserInputRequest,
    find_suggesting_turn, normalize_whitespace,
};
use footnote_history::{generate_conversation_id, is_private};
use futures_util::FutureExt;
use jiff::Timestamp;

use crate::{
    Result,
    about_me::{RememberRequest, parse_remember_request},
    active_turns::{Frontend, TurnGuard},
    blocking::run_blocking,
    consent::grant_command_line_consent,
    engine::Engine,
    event_sink::{TurnEventSink, UpdateCallback},
    key_detection::reject_api_key,
    settings::validate_limits,
};

/// `EngineError::QuestionTooLong` states this limit.
const MAX_QUESTION_CHARS: usize = 100_000;
const MAX_TITLE_CHARS: usize = 80;
/// How long a question waits for OCR that can continue in the background.
const RECOGNITION_TIMEOUT: Duration = Duration::from_secs(20);

impl Engine {
    /// Runs one turn, and returns the conversation id and the finished turn. Fails only if the turn cannot start; any
    /// later failure is reported in the turn's `status` and `error`.
    pub async fn ask_question(
        &self,
        request: AskRequest,
        frontend: Frontend,
        on_update: impl Fn(TurnUpdate) + Send + Sync + 'static,
    ) -> Result<(String, Turn)> {
        let mut turn_request = self.build_turn_request(&request)?;
        // In Check mode the question is somebody else's text, and so is a follow-up that a model suggested.
        let remember_request = parse_remember_request(&turn_request.question)
            .filter(|_| turn_request.mode != Mode::Check && !self.is_suggested_question(&request));
        if let Some(RememberRequest::Explicit { fact }) = &remember_request {
            self.validate_fact(&request, fact)?;
            // Only the settings may store the fact, so that clearing About me removes it from the disk.
            turn_request.question = RedactedRememberRequest.to_string();
        }
        let limits = self.resolve_limits(&request)?;
        let attachments = request.attachments.clone();
        let mut attachments =
            run_blocking(move || footnote_agent::validate_attachments(&attachments).map(|()| attachments)).await?;
        let started_at = Timestamp::now();
        let summary = self.build_summary(&request, &turn_request.question, started_at)?;

        let conversation_id = summary.id.clone();
        let guard = self.active_turns.lock_conversation(&conversation_id, frontend)?;
        attachments.extend(self.collect_project_attachments(&summary, &attachments)?);
        let is_follow_up = request.conversation_id.is_some();
        let event_sink = self.open_event_sink(summary, is_follow_up, Box::new(on_update)).await?;
        event_sink.record_event(Event::TurnStarted {
            question: turn_request.question.clone(),
            started_at,
            mode: turn_request.mode,
            attachments,
            is_web_enabled: turn_request.allows_web,
            is_resumed: turn_request.should_resume,
        });

        let agent_future = async {
            match remember_request {
                Some(RememberRequest::Explicit { fact }) => return self.answer_remember_request(&fact).await,
                Some(RememberRequest::Implicit { fact }) if self.validate_fact(&request, &fact).is_ok() => {
                    let proposal = self.propose_fact(fact, &event_sink, &guard);
                    guard.handle.cancellation.run_until_cancelled(proposal).await;
                }
                _ => {}
            }
            self.run_agent(&request, turn_request, limits, &event_sink, &guard).await
        };
        let TurnOutcome { status, answer, claims, error } = match AssertUnwindSafe(agent_future).catch_unwind().await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(error)) => TurnOutcome::without_answer(Status::Failed, Some(error)),
            Err(_panic) => TurnOutcome::without_answer(Status::Failed, Some(EngineError::Internal.into())),
        };
        event_sink.record_event(Event::TurnEnded { status, answer, claims, error });

        let mut turn = event_sink.build_current_turn();
        self.save_turn_to_memory(&conversation_id, &turn).await;
        if let Err(error) = event_sink.flush_history().await {
            turn.error = Some(error);
        }
        // Released before the final update, so that an immediate follow-up does not fail with `ConversationBusy`.
        drop(guard);
        event_sink.publish_turn_ended(turn.clone());
        Ok((conversation_id, turn))
    }

    /// Does nothing if the conversation has no running turn.
    pub fn stop_turn(&self, conversation_id: &str) {
        self.active_turns.cancel_turn(conversation_id);
    }

    /// Does nothing if the conversation has no running turn. Fails if `input` contains an API key.
    pub fn send_turn_input(&self, conversation_id: &str, input: TurnInput) -> Result<()> {
        match &input {
            TurnInput::Guidance(text) => reject_api_key(text)?,
            TurnInput::Reply(lines) => lines.iter().flatten().try_for_each(|line| reject_api_key(line))?,
            TurnInput::AnswerNow => {}
        }
        self.active_turns.send_input(conversation_id, input);
        Ok(())
    }

    fn build_turn_request(&self, request: &AskRequest) -> Result<TurnRequest> {
        let question = validate_question(&request.question)?;
        let mode = resolve_mode(request, self.select_model(request).is_some())?;
        if let Some(schema) = &request.schema {
            footnote_agent::compile_schema(schema)?;
        }
        Ok(TurnRequest {
            question: question.into(),
            mode,
            allows_web: !request.no_web,
            should_refresh: request.refresh,
            should_resume: request.resume,
            schema: request.schema.clone(),
        })
    }

    fn is_suggested_question(&self, request: &AskRequest) -> bool {
        let log = request.conversation_id.as_ref().and_then(|id| self.history.load_log(id).ok());
        log.is_some_and(|log| find_suggesting_turn(&log, request.question.trim()).is_some())
    }

    fn select_model(&self, request: &AskRequest) -> Option<ModelChoice> {
        request.model.clone().or_else(|| self.services.get_effective_settings().model)
    }

    /// A limit in `request` overrides the one in the settings.
    fn resolve_limits(&self, request: &AskRequest) -> Result<Limits> {
        let default_limits = self.services.get_effective_settings().limits;
        let limits = Limits {
            turn_cost_usd: request.budget_usd.unwrap_or(default_limits.turn_cost_usd),
            max_steps: request.max_steps.unwrap_or(default_limits.max_steps),
            timeout_seconds: request.deadline_seconds.unwrap_or(default_limits.timeout_seconds),
            ..default_limits
        };
        validate_limits(&limits)?;
        Ok(limits)
    }

    /// Returns the updated summary of the conversation that `request` continues, or the summary of a new one.
    fn build_summary(
        &self,
        request: &AskRequest,
        question: &str,
        updated_at: Timestamp,
    ) -> Result<ConversationSummary> {
        Ok(match &request.conversation_id {
            Some(conversation_id) => ConversationSummary { updated_at, ..self.history.get_summary(conversation_id)? },
            None => ConversationSummary {
                id: generate_conversation_id(request.is_private),
                title: build_title(question),
                updated_at,
                project_id: request
                    .project_id
                    .as_deref()
                    .map(|id| self.history.get_project(id))
                    .transpose()?
                    .map(|project| project.id),
                ..ConversationSummary::default()
            },
        })
    }

    /// For a follow-up, first ends the previous turn if its log has no `TurnEnded` event.
    async fn open_event_sink(
        &self,
        summary: ConversationSummary,
        is_follow_up: bool,
        on_update: UpdateCallback,
    ) -> Result<Arc<TurnEventSink>> {
        let engine = self.clone();
        run_blocking(move || {
            if is_follow_up {
                engine.history.close_open_turn(&summary.id)?;
            }
            TurnEventSink::for_conversation(&engine, summary, on_update).map(Arc::new)
        })
        .await
    }

    async fn run_agent(
        &self,
        request: &AskRequest,
        turn_request: TurnRequest,
        limits: Limits,
        event_sink: &Arc<TurnEventSink>,
        guard: &TurnGuard<'_>,
    ) -> Result<TurnOutcome> {
        let cancellation = &guard.handle.cancellation;
        // The setup can wait for the disk, the keychain or a model server, so it is cancellable too.
        let setup_future = async {
            event_sink.flush_history().await?;
            let model = self.select_model(request).filter(|_| turn_request.mode != Mode::Quotes);
            self.services.build_turn_config(model).await
        };
        let Some(mut config) = cancellation.run_until_cancelled(setup_future).await.transpose()? else {
            return Ok(TurnOutcome::without_answer(Status::Stopped, None));
        };
        config.limits = limits;
        config.site_rules.excluded_url = request.excluded_url.clone();
        self.configure_turn(&mut config, guard);
        config.consent.should_review_refusals = request.should_review_refusals;
        if guard.frontend != Frontend::Window {
            grant_command_line_consent(&config, &request.attachments, turn_request.allows_web);
        }

        let models = config.models.clone();
        let outcome = footnote_agent::run_turn(turn_request, config, event_sink.clone(), cancellation.clone()).await;
        if guard.has_background_refresh() {
            self.update_followed_libraries(&**event_sink, outcome.status);
        }

        // The successor of a retired model is saved only if that model came from the settings.
        let is_saved_model = self.services.environment.model_id.is_none() && request.model.is_none();
        if is_saved_model && let Some(successor) = models.and_then(|models| models.get_successor()) {
            self.services.settings_file.update_settings(|settings| settings.user_settings.model = Some(successor)).ok();
        }
        Ok(outcome)
    }

    /// Sets the fields of `config` that depend on the conversation, the front end and the evaluation overrides.
    fn configure_turn(&self, config: &mut TurnConfig, guard: &TurnGuard<'_>) {
        config.user_input = guard.handle.user_input.clone();
        config.libraries = self.libraries.get_library_set(Some(&guard.conversation_id));
        config.recognition_timeout = guard.has_background_refresh().then_some(RECOGNITION_TIMEOUT);
        config.memory = self.build_agent_memory(Some(&guard.conversation_id));
        config.consent = self.build_consent_config(&guard.conversation_id, guard.frontend);
        if let Some(eval_config) = &self.eval_config {
            eval_config.apply_overrides(config);
        }
    }

    /// Fails if the turn that `request` starts cannot add `fact` to About me.
    fn validate_fact(&self, request: &AskRequest, fact: &str) -> Result<()> {
        let is_private_turn = request.conversation_id.as_deref().map_or(request.is_private, is_private);
        if is_private_turn || !self.services.get_effective_settings().uses_memory {
            return Err(EngineError::AboutMeUnavailable.into());
        }
        if !fact.contains(char::is_alphanumeric) {
            return Err(EngineError::EmptyFact.into());
        }
        Ok(())
    }

    async fn save_fact(&self, fact: &str) -> Result<()> {
        let about_me = format!("{}\n{fact}", self.services.get_effective_settings().about_me);
        self.update_settings(SettingsPatch::AboutMe(about_me)).await.map(drop)
    }

    async fn answer_remember_request(&self, fact: &str) -> Result<TurnOutcome> {
        self.save_fact(fact).await?;
        let answer =
            vec![Block::Paragraph { content: vec![Inline::from_text(EngineNotice::AboutMeUpdated.to_string())] }];
        Ok(TurnOutcome { answer, ..TurnOutcome::without_answer(Status::Answered, None) })
    }

    /// If the user approves, saves `fact` and records a notice of the result.
    async fn propose_fact(&self, fact: String, event_sink: &TurnEventSink, guard: &TurnGuard<'_>) {
        let input_request = UserInputRequest::AddToAboutMe { fact: fact.clone() };
        if guard.handle.user_input.wait_for_reply(input_request, event_sink).await.is_none() {
            return;
        }
        let notice = match self.save_fact(&fact).await {
            Ok(()) => Notice::Engine(EngineNotice::AboutMeUpdated),
            Err(error) => Notice::Error(error),
        };
        event_sink.record_event(Event::Notice { notice });
    }

    async fn save_turn_to_memory(&self, conversation_id: &str, turn: &Turn) {
        let is_recallable = self.services.get_effective_settings().uses_memory && self.eval_config.is_none();
        let memory = self.memory.clone();
        let conversation_id = conversation_id.to_owned();
        let turn = turn.clone();
        tokio::task::spawn_blocking(move || memory.save_turn(&conversation_id, &turn, is_recallable)).await.ok();
    }
}

/// Returns `question` without leading and trailing whitespace.
fn validate_question(question: &str) -> Result<&str> {
    let question = question.trim();
    if normalize_whitespace(question).is_empty() {
        return Err(EngineError::EmptyQuestion.into());
    }
    if question.chars().nth(MAX_QUESTION_CHARS).is_some() {
        return Err(EngineError::QuestionTooLong.into());
    }
    reject_api_key(question)?;
    Ok(question)
}

/// Without a model only `Mode::Quotes` is available, and it is the default.
fn resolve_mode(request: &AskRequest, has_model: bool) -> Result<Mode> {
    let mode = request.mode.unwrap_or(if has_model { Mode::default() } else { Mode::Quotes });
    let has_schema = request.schema.is_some();
    if !has_model && (mode != Mode::Quotes || has_schema) {
        return Err(EngineError::NoModel.into());
    }
    if has_schema && matches!(mode, Mode::Quotes | Mode::Check | Mode::Table) {
        return Err(EngineError::SchemaNotSupported.into());
    }
    Ok(mode)
}

fn build_title(question: &str) -> String {
    let title = normalize_whitespace(question);
    match title.char_indices().nth(MAX_TITLE_CHARS) {
        Some((end_offset, _)) => format!("{}…", title[..end_offset].trim_end()),
        None => title,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_request(mode: Option<Mode>, has_schema: bool) -> AskRequest {
        AskRequest { mode, schema: has_schema.then(|| serde_json::json!({})), ..AskRequest::default() }
    }

    #[test]
    fn allows_only_quotes_mode_without_model() {
        assert_eq!(resolve_mode(&build_request(None, false), false), Ok(Mode::Quotes));
        assert_eq!(resolve_mode(&build_request(Some(Mode::Deep), false), false), Err(EngineError::NoModel.into()));
        assert_eq!(resolve_mode(&build_request(None, true), false), Err(EngineError::NoModel.into()));
    }

    #[test]
    fn rejects_schema_in_modes_with_fixed_output() {
        assert_eq!(resolve_mode(&build_request(None, true), true), Ok(Mode::Quick));
        for mode in [Mode::Quotes, Mode::Check, Mode::Table] {
            let result = resolve_mode(&build_request(Some(mode), true), true);
            assert_eq!(result, Err(EngineError::SchemaNotSupported.into()));
        }
    }
}
