//! Runs a turn: loads the attachments, runs the requested mode and the judge, and turns a timeout or an error
//! into an outcome.

use std::sync::Arc;

use footnote_domain::{AgentError, AgentNotice, AppError, ErrorCode, Event, Mode, Status, get_last_turn};
use tokio_util::sync::CancellationToken;

use super::{
    check::run_check_mode,
    deep::run_deep_mode,
    explore::run_explore_mode,
    finish::finish_answer,
    judging::run_with_judge,
    quotes::{quote_shown_sources, run_quotes_mode},
    setup::start_agent_loop,
    table::run_table_mode,
};
use crate::{
    agent_context::AgentContext,
    config::{TurnConfig, TurnRequest},
    event_sink::EventSink,
    outcome::TurnOutcome,
    turn_context::TurnContext,
};

const FOLLOW_UPS_PROMPT: &str = include_str!("../../prompts/follow_ups.txt");

/// Researches `request`. The log of `sink` must already contain the turn's `TurnStarted` event. On `cancellation` the
/// outcome has status `Stopped` and holds the text written so far.
pub async fn run_turn(
    request: TurnRequest,
    config: TurnConfig,
    sink: Arc<dyn EventSink>,
    cancellation: CancellationToken,
) -> TurnOutcome {
    let agent = AgentContext::new(TurnContext::new(request, config, sink, cancellation.clone()));
    // Boxed, because each enclosing future would hold a copy of it, which overflows the stack of a debug build.
    let write_answer = Box::pin(async {
        let outcome = cancellation.run_until_cancelled(run_with_timeout(&agent)).await;
        outcome.unwrap_or_else(|| agent.build_outcome(Status::Stopped, None))
    });
    if agent.turn.has_judge() { run_with_judge(&agent, write_answer).await } else { write_answer.await }
}

async fn run_with_timeout(agent: &AgentContext) -> TurnOutcome {
    let budget = &agent.turn.budget;
    let result = budget.run_until_deadline(budget.turn_deadline, run_mode(agent)).await;
    match result.unwrap_or_else(|| Err(AgentError::TurnTimedOut.into())) {
        Ok(outcome) => outcome,
        Err(_) if agent.draft.lock().accepted_answer.is_some() => agent.build_outcome(Status::Answered, None),
        Err(error) => build_error_outcome(agent, error).await,
    }
}

async fn run_mode(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    let turn = &agent.turn;
    turn.admit_private_text().await;
    turn.load_attachments().await?;
    match turn.request.mode {
        Mode::Quotes => Ok(run_quotes_mode(agent).await),
        Mode::Deep => run_deep_mode(agent).await,
        Mode::Explore => run_explore_mode(agent).await,
        Mode::Table => run_table_mode(agent).await,
        Mode::Check => run_check_mode(agent).await,
        Mode::Quick if turn.request.schema.is_some() => run_quick_mode(agent, "").await,
        Mode::Quick => run_quick_mode(agent, FOLLOW_UPS_PROMPT).await,
    }
}

async fn run_quick_mode(agent: &AgentContext, mode_prompt: &str) -> Result<TurnOutcome, AppError> {
    let mut agent_loop = start_agent_loop(agent, mode_prompt).await;
    let reply = agent_loop.run_until_answer().await?;
    finish_answer(agent, agent_loop, reply).await
}

/// If `error` is a limit, the outcome is `Partial` with the text written so far, or else with the best passages read.
/// After any other error, text that broke off is kept, and the turn can be resumed.
async fn build_error_outcome(agent: &AgentContext, error: AppError) -> TurnOutcome {
    let code = error.get_code();
    let is_limit_error = matches!(
        code,
        ErrorCode::Budget
            | ErrorCode::MonthlyBudget
            | ErrorCode::Deadline
            | ErrorCode::StepLimit
            | ErrorCode::Truncated
    );
    let has_tool_results = agent
        .sink
        .read_log(|log| get_last_turn(log).iter().any(|entry| matches!(entry.event, Event::ToolCallFinished { .. })));
    let status = if code == ErrorCode::Offline && has_tool_results { Status::Interrupted } else { Status::Failed };

    let mut outcome = agent.build_outcome(status, Some(error));
    if is_limit_error && outcome.answer.is_empty() {
        let quotes = quote_shown_sources(&agent.turn.sources, &agent.question).await;
        outcome.answer = quotes.answer;
        outcome.claims = quotes.claims;
    }
    if is_limit_error && !outcome.answer.is_empty() {
        outcome.status = Status::Partial;
    }
    if !outcome.answer.is_empty() && !agent.draft.lock().interrupted_text.is_empty() {
        // Retries of a broken stream can reach a limit, which is then not the only cause.
        agent.sink.record_notice(AgentNotice::AnswerInterrupted);
        if !is_limit_error {
            outcome.status = Status::Interrupted;
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use footnote_domain::{Limits, Verdict};
    use footnote_markdown::render_markdown;
    use serde_json::json;

    use super::*;
    use crate::{
        agent_loop::FINAL_ANSWER_PROMPT,
        model_roles::ModelRoles,
        test_support::{CorpusPage, MemorySink, MockModelServer, ScriptedReply, build_request, create_config},
    };

    const QUESTION: &str = "What does the island ferry ticket cost?";
    const PAGE_TEXT: &str = "The island ferry ticket costs 42 euros for an adult.";
    const CORRECT_ANSWER: &str = "The island ferry ticket costs 42 euros for an adult [1].";

    struct TurnResult {
        outcome: TurnOutcome,
        sink: Arc<MemorySink>,
        request_bodies: Vec<serde_json::Value>,
    }

    fn build_search_call() -> ScriptedReply {
        ScriptedReply::ToolCall("web_search", json!({ "query": "island ferry ticket" }))
    }

    fn create_ferry_config() -> TurnConfig {
        create_config(vec![CorpusPage { url: "https://ferry.test/", snippet: "", text: Some(PAGE_TEXT) }])
    }

    async fn run_scripted_turn(replies: Vec<ScriptedReply>, limits: Limits) -> TurnResult {
        let server = MockModelServer::new(replies);
        let models = ModelRoles::new(server.create_model("primary"), None, Some(server.create_model("fallback")));
        let config = TurnConfig { models: Some(Arc::new(models)), limits, ..create_ferry_config() };
        let sink = MemorySink::with_question(QUESTION);
        let outcome = run_turn(build_request(QUESTION), config, sink.clone(), CancellationToken::new()).await;
        TurnResult { outcome, sink, request_bodies: server.get_request_bodies() }
    }

    #[tokio::test]
    async fn answers_after_one_search_in_two_model_calls() {
        let replies = vec![build_search_call(), ScriptedReply::Text(CORRECT_ANSWER)];
        let TurnResult { outcome, request_bodies, .. } = run_scripted_turn(replies, Limits::default()).await;
        assert_eq!((outcome.status, outcome.claims[0].verdict), (Status::Answered, Verdict::Found));
        assert_eq!(request_bodies.len(), 2);
        assert!(request_bodies[1].to_string().contains(PAGE_TEXT));
    }

    #[tokio::test]
    async fn forces_the_final_answer_at_the_step_limit() {
        let replies = vec![build_search_call(), ScriptedReply::Text(CORRECT_ANSWER)];
        let TurnResult { outcome, request_bodies, .. } =
            run_scripted_turn(replies, Limits { max_steps: 1, ..Limits::default() }).await;
        assert_eq!((outcome.status, outcome.error), (Status::Partial, Some(AgentError::StepLimitReached.into())));
        let last_message = request_bodies[1]["messages"].as_array().unwrap().last().unwrap();
        assert_eq!(last_message["content"], FINAL_ANSWER_PROMPT.trim());
    }

    #[tokio::test]
    async fn quotes_the_sources_if_the_model_only_repeats_a_call() {
        let TurnResult { outcome, request_bodies, .. } =
            run_scripted_turn(vec![build_search_call(); 10], Limits::default()).await;
        assert_eq!((outcome.status, outcome.error), (Status::Partial, Some(AgentError::RepeatedToolCalls.into())));
        assert_eq!(outcome.claims[0].text, PAGE_TEXT);
        assert_eq!(request_bodies.len(), 4);
    }

    #[tokio::test]
    async fn makes_no_model_call_that_the_budget_cannot_cover() {
        let TurnResult { outcome, request_bodies, .. } =
            run_scripted_turn(Vec::new(), Limits { turn_cost_usd: 0.0001, ..Limits::default() }).await;
        assert_eq!((outcome.status, outcome.error.unwrap().get_code()), (Status::Failed, ErrorCode::Budget));
        assert!(request_bodies.is_empty());
    }

    #[tokio::test]
    async fn repairs_a_number_that_the_source_does_not_contain() {
        let wrong_answer = ScriptedReply::Text("The island ferry ticket costs 57 euros for an adult [1].");
        let replies = vec![build_search_call(), wrong_answer, ScriptedReply::Text(CORRECT_ANSWER)];
        let outcome = run_scripted_turn(replies, Limits::default()).await.outcome;
        assert!(render_markdown(&outcome.answer).contains("42 euros"));
        assert_eq!(outcome.claims[0].verdict, Verdict::Found);
    }

    #[tokio::test]
    async fn omits_recovery_hint_from_fallback_notice() {
        let replies = vec![ScriptedReply::HttpError(401), ScriptedReply::Text("Hello.")];
        let TurnResult { outcome, sink, request_bodies } = run_scripted_turn(replies, Limits::default()).await;
        assert_eq!(outcome.status, Status::Answered);
        assert_eq!(request_bodies[1]["model"], "fallback");
        let notices = sink.collect_events(|event| match event {
            Event::Notice { notice } => Some(notice.to_string()),
            _ => None,
        });
        assert_eq!(notices, ["OpenAI did not accept the key. fallback took over."]);
    }

    #[tokio::test]
    async fn answers_verbatim_in_quotes_mode_without_a_model() {
        let request = TurnRequest { mode: Mode::Quotes, ..build_request(QUESTION) };
        let sink = MemorySink::with_question(QUESTION);
        let outcome = run_turn(request, create_ferry_config(), sink, CancellationToken::new()).await;
        assert_eq!((outcome.status, &*outcome.claims[0].text), (Status::Answered, PAGE_TEXT));
    }

    #[tokio::test]
    async fn returns_a_stopped_outcome_on_cancellation() {
        let cancellation = CancellationToken::new();
        cancellation.cancel();
        let sink = MemorySink::with_question(QUESTION);
        let outcome = run_turn(build_request(QUESTION), create_ferry_config(), sink, cancellation).await;
        assert_eq!((outcome.status, outcome.error), (Status::Stopped, None));
    }
}
