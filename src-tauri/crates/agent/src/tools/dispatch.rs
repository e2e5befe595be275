//! Executes a tool call: applies the timeout, answers a repeated call from the cache, and logs the start and the
//! result.

use std::{
    future::ready,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use footnote_domain::{AgentNotice, ErrorCode, Event, Mode, StepSummary, ToolCall, ToolCallError, ToolResult};
use footnote_markdown::parse_url;
use footnote_web::UrlSource;
use futures_util::FutureExt;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{
    output::{ToolError, ToolOutput},
    registry::{PreparedCall, prepare_call},
};
use crate::{
    agent_context::AgentContext,
    budget::Budget,
    config::{TurnConfig, TurnRequest},
    event_sink::EventSink,
    turn_context::TurnContext,
};

const TOOL_TIMEOUT: Duration = Duration::from_secs(90);
const REPEATED_CALL_PREFIX: &str =
    "You made this very call before, and this is its result again. Do something else, or answer.\n\n";

pub async fn execute_tool_call(agent: &AgentContext, call: ToolCall) -> Result<ToolOutput, ToolError> {
    let PreparedCall { summary, execution } = prepare_call(agent, &call).unwrap_or_else(|error| PreparedCall {
        summary: StepSummary::InvalidCall { tool_name: call.name.clone() },
        execution: ready(Err(error)).boxed(),
    });
    let cached_output = agent.context_cache.lock().register_call(&call);
    agent.sink.record_event(Event::ToolCallStarted { call: call.clone(), summary: summary.to_string() });

    let result = match cached_output {
        Some(output) => Ok(ToolOutput { text: format!("{REPEATED_CALL_PREFIX}{}", output.text), ..output }),
        None => run_within_limits(agent, execution).await,
    };
    if let Err(ToolError { cause, .. }) = &result {
        if matches!(cause.get_code(), ErrorCode::Budget | ErrorCode::MonthlyBudget) {
            agent.has_unaffordable_tool_call.store(true, Relaxed);
        } else if matches!(summary, StepSummary::WebSearch { .. })
            && should_report_search_error(agent, cause.get_code())
        {
            agent.sink.record_notice(AgentNotice::SearchFailed { cause: cause.clone() });
        }
    }
    let (text, details) = match &result {
        Ok(output) => {
            agent.context_cache.lock().cache_output(&call, output);
            (output.text.clone(), output.details.clone())
        }
        Err(error) => (error.to_string(), None),
    };
    let tool_result = ToolResult { id: call.id, output: text, is_error: result.is_err() };
    agent.sink.record_event(Event::ToolCallFinished { result: tool_result, details });
    result
}

/// The model corrects an invalid query itself. A refused consent has its own notice, and in Quotes mode a failed search
/// is the turn's error.
fn should_report_search_error(agent: &AgentContext, code: ErrorCode) -> bool {
    agent.turn.request.mode != Mode::Quotes && !matches!(code, ErrorCode::BadInput | ErrorCode::NoConsent)
}

/// Refuses the call if its result would make the final answer unaffordable.
async fn run_within_limits(
    agent: &AgentContext,
    execution: impl Future<Output = Result<ToolOutput, ToolError>>,
) -> Result<ToolOutput, ToolError> {
    let budget = &agent.turn.budget;
    let final_answer_usd = *agent.reserved_usd.lock();
    if !budget.wait_for_funds(final_answer_usd).await {
        return Err(ToolError { cause: budget.build_cost_limit_error(), recovery_hint: "Answer without it.".into() });
    }
    run_with_timeout(budget, execution).await
}

/// The call ends after [`TOOL_TIMEOUT`] or at the research deadline, whichever is earlier.
async fn run_with_timeout(
    budget: &Budget,
    execution: impl Future<Output = Result<ToolOutput, ToolError>>,
) -> Result<ToolOutput, ToolError> {
    let deadline = budget.research_deadline.min(budget.get_elapsed_time() + TOOL_TIMEOUT);
    let result = budget.run_until_deadline(deadline, execution).await;
    result.unwrap_or_else(|| Err(ToolError::new(ToolCallError::TimedOut, "Go on without it.")))
}

/// Runs one tool outside a conversation, as it would run in a Quick turn with no question and no attachments. The
/// `url` argument, if any, counts as given by the user.
pub async fn run_standalone_tool(
    config: TurnConfig,
    sink: Arc<dyn EventSink>,
    name: &str,
    input: Value,
) -> Result<ToolOutput, ToolError> {
    let request = TurnRequest {
        question: String::new(),
        mode: Mode::Quick,
        allows_web: true,
        should_refresh: false,
        should_resume: false,
        schema: None,
    };
    let turn = TurnContext::new(request, config, sink, CancellationToken::new());
    if let Some(url) = input["url"].as_str().and_then(parse_url) {
        turn.allowed_urls.add_url(url, UrlSource::Other);
    }
    execute_tool_call(&AgentContext::new(turn), ToolCall { id: String::new(), name: name.into(), input }).await
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use footnote_domain::{ErrorCode, Limits, ToolDetails};
    use serde_json::json;

    use super::*;
    use crate::test_support::{CorpusPage, MemorySink, call_tool, create_agent, create_config};

    #[tokio::test]
    async fn lists_the_available_tools_for_an_unavailable_one() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let error = call_tool(&agent, "read_file", json!({ "path": "a.txt" })).await.unwrap_err();
        let expected =
            "There is no tool “read_file”. Use one of: web_search, read_page, weather, calculate, date, run_python.";
        assert_eq!(error.to_string(), expected);
    }

    #[tokio::test]
    async fn logs_invalid_arguments_with_their_path_and_the_schema() {
        let sink = Arc::new(MemorySink::default());
        let agent = create_agent(&sink, create_config(Vec::new()));
        call_tool(&agent, "calculate", json!({ "expression": 5 })).await.unwrap_err();

        let [Event::ToolCallStarted { summary, .. }, Event::ToolCallFinished { result, details: None }] =
            &sink.collect_events(|event| Some(event.clone()))[..]
        else {
            panic!("expected a ToolCallStarted event and a ToolCallFinished event without details");
        };
        assert_eq!(summary, "Tried to use calculate");
        assert!(result.is_error);
        assert!(result.output.starts_with("The arguments of calculate are wrong: expression: invalid type"));
        assert!(result.output.contains(r#""required":["expression"]"#), "{}", result.output);
    }

    #[tokio::test]
    async fn answers_a_repeated_call_from_the_cache_with_its_details() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let details = ToolDetails::Calculation { expression: "2 + 3".into(), value: "5".into() };
        for prefix in ["", REPEATED_CALL_PREFIX, REPEATED_CALL_PREFIX] {
            let output = call_tool(&agent, "calculate", json!({ "expression": "2 + 3" })).await.unwrap();
            assert_eq!(output, ToolOutput::new(format!("{prefix}2 + 3 = 5"), details.clone()));
        }
    }

    #[tokio::test]
    async fn times_out_at_the_research_deadline() {
        let budget = Budget::new(Arc::new(MemorySink::default()), Limits { timeout_seconds: 0, ..Limits::default() });
        assert_eq!(run_with_timeout(&budget, pending()).await.unwrap_err().cause.get_code(), ErrorCode::Deadline);
    }

    #[tokio::test]
    async fn allows_the_url_argument_of_a_standalone_call() {
        let config = create_config(vec![CorpusPage { url: "https://a.test/", snippet: "", text: Some("Page text.") }]);
        let input = json!({ "url": "https://a.test/" });
        let output = run_standalone_tool(config, Arc::new(MemorySink::default()), "read_page", input).await.unwrap();
        assert_eq!(output.text, "[1] \"a.test\" https://a.test/ (shown: all of it)\n> Page text.");
    }
}
