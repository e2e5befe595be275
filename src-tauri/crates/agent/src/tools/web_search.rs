//! The `web_search` tool: searches, reads the result pages, and returns their best passages.

use footnote_domain::{
    Activity, AgentNotice, AppError, Coverage, Event, Mode, Origin, PageError, ReadError, Source, StepSummary,
    ToolCallError, ToolDetails, normalize_whitespace,
};
use footnote_extraction::{PassageBudget, parse_plain_text};
use footnote_markdown::is_same_page;
use footnote_sources::{LoadedDocument, SourceCandidate};
use footnote_web::{Recency, SearchHit, SearchQuery, Topic, UrlSource};
use itertools::{Either, Itertools};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{
    excerpt::show_excerpts,
    fetch_results::{fetch_result_pages, is_closed_access},
    output::{ToolError, ToolOutput},
    passage_selection::{Duplicates, select_excerpts},
    tool::Tool,
};
use crate::{
    agent_context::AgentContext, egress::SearchOptions, page_loader::track_page_loads, turn_context::TurnContext,
};

const MAX_RESULTS: usize = 6;
const PASSAGE_BUDGET: PassageBudget = PassageBudget { min_chars: 3500, max_chars: 10_000, shared_chars: 0 };
/// Brave's limits, which are the strictest of all engines.
const MAX_QUERY_WORDS: usize = 50;
const MAX_QUERY_CHARS: usize = 400;
const NO_RESULTS_TEXT: &str =
    "No results. Try once more with broader keywords, then tell the user that nothing was found.";
const SEARCH_RECOVERY_HINT: &str =
    "The search failed, which says nothing about the topic. Tell the user, and do not guess.";

#[derive(Deserialize, JsonSchema)]
pub struct WebSearch {
    query: String,
    recency: Option<Recency>,
    kind: Option<Topic>,
    /// Of the sources, such as "de" or "fr-CA"
    locale: Option<String>,
}

impl Tool for WebSearch {
    const NAME: &str = "web_search";
    const DESCRIPTION: &str = include_str!("../../prompts/web_search.txt");

    fn is_available(turn: &TurnContext) -> bool {
        turn.request.allows_web
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::WebSearch { query: self.query.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let turn = &agent.turn;
        let query = self.build_query(turn)?;
        agent.sink.report_activity(Activity::Searching { query: query.text.clone() });
        let hits = search_with_cache(agent, &query)
            .await
            .map_err(|cause| ToolError { cause, recovery_hint: SEARCH_RECOVERY_HINT.into() })?;
        if hits.is_empty() {
            return Ok(ToolOutput::new(NO_RESULTS_TEXT, build_details(&[], 0)));
        }

        let page_results = track_page_loads(turn, hits.len(), fetch_result_pages(agent, &hits, &query.text)).await;
        let mut candidates: Vec<SourceCandidate> = Vec::new();
        let mut failure_lines = Vec::new();
        for (hit, page_result) in hits.iter().zip(page_results) {
            turn.allowed_urls.add_url(hit.url.clone(), UrlSource::Search);
            match build_candidate(turn, hit, page_result) {
                // Two results can redirect to the same page.
                Ok(candidate) if contains_page(&candidates, &candidate.content.url) => {}
                Ok(candidate) => candidates.push(candidate),
                Err(error) => failure_lines.push(format!("Not read: {} {error}", hit.url)),
            }
        }
        let selection = select_excerpts(agent, candidates, &query.text, PASSAGE_BUDGET, Duplicates::Collapse).await?;
        let shown_excerpts = show_excerpts(agent, &selection.excerpts);
        let text = shown_excerpts.texts.iter().chain(&failure_lines).join("\n\n");
        Ok(ToolOutput::new(text, build_details(&shown_excerpts.sources, failure_lines.len())))
    }
}

impl WebSearch {
    fn build_query(&self, turn: &TurnContext) -> Result<SearchQuery, ToolError> {
        let text = normalize_whitespace(&self.query);
        if text.is_empty() || text != truncate_query(&text) {
            let cause = ToolCallError::InvalidQueryLength { max_words: MAX_QUERY_WORDS, max_chars: MAX_QUERY_CHARS };
            return Err(ToolError::new(cause, "Search again with 2 to 8 keywords."));
        }
        let mut query = SearchQuery::new(&text, MAX_RESULTS, self.locale.as_deref());
        query.recency = self.recency;
        query.topic = self.kind.unwrap_or_default();
        query.site_rules = turn.config.site_rules.clone();
        Ok(query)
    }
}

/// Shortens `text` to [`MAX_QUERY_WORDS`] and [`MAX_QUERY_CHARS`].
pub fn truncate_query(text: &str) -> String {
    normalize_whitespace(text).split(' ').take(MAX_QUERY_WORDS).join(" ").chars().take(MAX_QUERY_CHARS).collect()
}

async fn search_with_cache(agent: &AgentContext, query: &SearchQuery) -> Result<Vec<SearchHit>, AppError> {
    let TurnContext { request, config, gate, budget, cache_cutoff, .. } = &*agent.turn;
    if let Some((hits, fallback_notice)) = config.page_cache.get_search_hits(query, *cache_cutoff).await {
        fallback_notice.into_iter().for_each(|notice| agent.sink.record_notice(notice));
        return Ok(hits);
    }
    let final_answer_usd = *agent.reserved_usd.lock();
    let search_usd = config.search.estimate_max_cost(query);
    if search_usd > 0.0 {
        budget.wait_for_funds(search_usd + final_answer_usd).await;
    }
    let reservation =
        budget.reserve_cost(|available_usd| Some(search_usd.min(available_usd - final_answer_usd).max(0.0)));
    let max_cost_usd = reservation.as_ref().map_or(0.0, |reservation| reservation.amount_usd);
    let options = SearchOptions { max_cost_usd, is_from_question: request.mode == Mode::Quotes };
    let response = gate.run_search(&config.search, query, options).await?;
    agent.sink.record_event(Event::SearchCompleted {
        query: query.text.clone(),
        engine: response.engine_name.into(),
        cost_usd: response.cost_usd,
    });
    let fallback_notice = match response.engine_errors.into_iter().next() {
        // An empty result from a fallback engine is weak evidence that nothing exists, so the failure is reported.
        Some(cause) if response.hits.is_empty() => return Err(cause),
        Some(cause) => Some(AgentNotice::FallbackSearchEngineUsed { engine: response.engine_name.into(), cause }),
        None => None,
    };
    config.page_cache.cache_search_hits(query, &response.hits, fallback_notice.clone()).await;
    fallback_notice.into_iter().for_each(|notice| agent.sink.record_notice(notice));
    Ok(response.hits)
}

/// Uses the fetched page, a saved version of a page that is still loading, or else the search engine's snippet. Fails
/// if the page must not be used, or if the snippet is blank or repeats the checked text.
fn build_candidate(
    turn: &TurnContext,
    hit: &SearchHit,
    page_result: Option<Result<LoadedDocument, ReadError>>,
) -> Result<SourceCandidate, ReadError> {
    let wrap_content = |content, is_snippet| SourceCandidate {
        requested_url: hit.url.clone(),
        content,
        search_title: hit.title.clone(),
        is_snippet,
        is_recalled: false,
        paper: hit.paper.clone(),
    };
    let error = match page_result.or_else(|| turn.sources.find_saved_page(&hit.url).map(Ok)) {
        Some(Ok(page)) => return Ok(wrap_content(page, false)),
        Some(Err(error)) => {
            turn.sources.record_failure(&hit.url, &error);
            error
        }
        None if is_closed_access(hit) => ReadError::ClosedAccess { title: hit.title.clone() },
        None => ReadError::StillLoading,
    };
    if matches!(error, ReadError::CopyOfCheckedText | ReadError::Fetch { cause: PageError::Excluded }) {
        return Err(error);
    }
    let snippet = parse_plain_text(&hit.snippet);
    let repeats_checked_text = turn.checked_text.as_ref().is_some_and(|text| text.contains_passage(&hit.snippet));
    if snippet.parts.is_empty() || repeats_checked_text {
        return Err(error);
    }
    Ok(wrap_content(LoadedDocument::new(hit.url.clone(), Origin::Web, snippet), true))
}

fn contains_page(candidates: &[SourceCandidate], url: &Url) -> bool {
    candidates.iter().any(|candidate| is_same_page(&candidate.content.url, url))
}

fn build_details(sources: &[Source], failed_page_count: usize) -> ToolDetails {
    let (read_sources, snippet_sources) = sources.iter().partition_map(|source| match source.coverage {
        Coverage::Part | Coverage::Full => Either::Left(source.number),
        Coverage::Snippet => Either::Right(source.number),
    });
    ToolDetails::Search { read_sources, snippet_sources, failed_page_count }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use footnote_domain::backfill_tool_details;
    use serde_json::json;

    use super::*;
    use crate::test_support::{CorpusPage, MemorySink, call_tool, create_agent, create_config, parse_test_url};

    #[tokio::test]
    async fn reports_the_same_details_as_the_format_1_reader() {
        let sink = Arc::new(MemorySink::default());
        let pages = vec![
            CorpusPage { url: "https://read.test/", snippet: "", text: Some("Boats sail at nine.") },
            CorpusPage { url: "https://snippet.test/", snippet: "The ferry costs 42 euros.", text: None },
            CorpusPage { url: "https://failed.test/", snippet: "", text: None },
        ];
        let agent = create_agent(&sink, create_config(pages));
        let output = call_tool(&agent, "web_search", json!({ "query": "ferry" })).await.unwrap();
        let expected = ToolDetails::Search { read_sources: vec![1], snippet_sources: vec![2], failed_page_count: 1 };
        assert_eq!(output.details, Some(expected));

        let mut log = sink.log.lock().clone();
        if let Event::ToolCallFinished { details, .. } = &mut log.last_mut().unwrap().event {
            *details = None;
        }
        backfill_tool_details(&mut log);
        assert_eq!(log, *sink.log.lock());
    }

    #[test]
    fn uses_no_snippet_for_an_excluded_page_or_a_copy_of_the_checked_text() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let url = parse_test_url("https://a.test/");
        let hit = SearchHit { url, title: "Title".into(), snippet: "Snippet.".into(), paper: None };
        let uses_snippet = |error| build_candidate(&agent.turn, &hit, Some(Err(error))).is_ok();
        assert!(uses_snippet(ReadError::NotInCorpus));
        assert!(!uses_snippet(PageError::Excluded.into()));
        assert!(!uses_snippet(ReadError::CopyOfCheckedText));
    }

    #[tokio::test]
    async fn rejects_a_blank_or_overlong_query() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let search_query = async |query: String| call_tool(&agent, "web_search", json!({ "query": query })).await;
        assert_eq!(search_query("a ".repeat(MAX_QUERY_WORDS)).await.unwrap().text, NO_RESULTS_TEXT);
        for query in [" ".into(), "a ".repeat(MAX_QUERY_WORDS + 1), "a".repeat(MAX_QUERY_CHARS + 1)] {
            assert!(search_query(query).await.unwrap_err().to_string().starts_with("A query must have 1 to 50 words"));
        }
    }
}
