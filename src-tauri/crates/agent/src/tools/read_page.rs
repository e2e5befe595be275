//! The `read_page` tool, and the policy for which URLs the model may open.

use std::time::Duration;

use footnote_domain::{Activity, Event, StepSummary, ToolCallError, UserInputRequest};
use footnote_markdown::{SourceResolver, parse_url};
use footnote_sources::SourceCandidate;
use footnote_web::UrlSource;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{
    output::{ToolError, ToolOutput},
    read_document::read_document,
    tool::Tool,
};
use crate::{
    agent_context::AgentContext,
    page_cache::ParseProgress,
    page_loader::{load_page, track_page_loads},
    turn_context::TurnContext,
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
pub struct ReadPage {
    url: String,
    /// What to look for; by default the user's question
    question: Option<String>,
    part: Option<usize>,
}

impl Tool for ReadPage {
    const NAME: &str = "read_page";
    const DESCRIPTION: &str = include_str!("../../prompts/read_page.txt");

    fn is_available(turn: &TurnContext) -> bool {
        turn.request.allows_web
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::ReadDocument { location: self.url.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let turn = &agent.turn;
        let (url, url_source) = authorize_url(turn, &self.url)
            .await
            .map_err(|cause| ToolError::new(cause, "Use web_search to find the page."))?;
        let load_with_progress = async {
            tokio::select! {
                result = load_page(agent, &url, url_source) => result,
                never = report_parse_progress(turn, &url) => never,
            }
        };
        let page = track_page_loads(turn, 1, load_with_progress).await.map_err(|cause| {
            turn.sources.record_failure(&url, &cause);
            let recovery_hint = "Do not cite it. Try another source, or tell the user that.";
            ToolError::new(ToolCallError::PageUnreadable { url: url.to_string(), cause }, recovery_hint)
        })?;
        let candidate = SourceCandidate { requested_url: url, ..page.into() };
        read_document(agent, candidate, self.question.as_deref(), self.part).await
    }
}

/// Accepts a URL from the user, a search result or a source. A link in a source is accepted too, but needs the user's
/// approval once the conversation has private text, which the model's choice among links could leak.
async fn authorize_url(turn: &TurnContext, model_url: &str) -> Result<(Url, UrlSource), ToolCallError> {
    let model_url = parse_url(model_url).ok_or(ToolCallError::UrlNotAllowed)?;
    if let Some(allowed_url) = turn.allowed_urls.find_url(&model_url, &turn.sources) {
        return Ok(allowed_url);
    }
    let url = turn.sources.find_linked_url(&model_url).ok_or(ToolCallError::UrlNotAllowed)?;
    if has_private_text(turn) && turn.ask_user(UserInputRequest::FollowLink { url: url.to_string() }).await.is_none() {
        return Err(ToolCallError::LinkNotApproved);
    }
    Ok((url, UrlSource::Other))
}

fn has_private_text(turn: &TurnContext) -> bool {
    let has_recalled_sources =
        turn.sink.read_log(|log| log.iter().any(|entry| matches!(entry.event, Event::SourcesRecalled { .. })));
    has_recalled_sources || turn.gate.has_private_text() || !turn.get_attachments().is_empty()
}

async fn report_parse_progress(turn: &TurnContext, url: &Url) -> ! {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        if let Some(ParseProgress { parsed_pages, page_count }) = turn.config.page_cache.get_parse_progress(url)
            && page_count > 1
        {
            turn.sink.report_activity(Activity::ParsingPage { parsed_pages, page_count });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use footnote_domain::TurnInput;

    use super::*;
    use crate::{
        config::TurnConfig,
        event_sink::EventSink,
        test_support::{MemorySink, build_page_with_links, create_agent, create_config},
        user_input::UserInput,
    };

    const LINK_URL: &str = "https://linked.test/page";

    /// Authorizes `url` in a conversation whose only source links to [`LINK_URL`].
    async fn authorize_in_conversation(
        url: &str,
        has_recalled: bool,
        user_approves: bool,
    ) -> Result<String, ToolCallError> {
        let sink = MemorySink::with_question("Question");
        let user_input = Arc::new(UserInput::new(true));
        *sink.automatic_reply.lock() = Some((user_input.clone(), TurnInput::Reply(user_approves.then(Vec::new))));
        let agent = create_agent(&sink, TurnConfig { user_input, ..create_config(Vec::new()) });
        agent.turn.sources.add_source(&build_page_with_links("https://source.test/", &[LINK_URL]), &[]);
        if has_recalled {
            sink.record_event(Event::SourcesRecalled { source_numbers: Vec::new() });
        }
        authorize_url(&agent.turn, url).await.map(|(url, _)| url.into())
    }

    #[tokio::test]
    async fn rejects_a_url_that_the_model_composed() {
        for url in ["https://other.test/", "https://linked.test/page?text=private", "not a url"] {
            assert_eq!(authorize_in_conversation(url, false, true).await, Err(ToolCallError::UrlNotAllowed), "{url}");
        }
    }

    #[tokio::test]
    async fn requires_approval_for_a_link_only_with_private_text_in_the_context() {
        assert_eq!(authorize_in_conversation(LINK_URL, false, false).await.as_deref(), Ok(LINK_URL));
        assert_eq!(authorize_in_conversation(LINK_URL, true, false).await, Err(ToolCallError::LinkNotApproved));
        assert_eq!(authorize_in_conversation(LINK_URL, true, true).await.as_deref(), Ok(LINK_URL));
        assert!(authorize_in_conversation("https://source.test/", true, false).await.is_ok());
    }
}
