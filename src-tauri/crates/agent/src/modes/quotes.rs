//! Quotes mode: searches and reads without a model, and answers with the best sentences verbatim.

use footnote_claim_check::CheckedAnswer;
use footnote_domain::{AgentError, AnswerText, AppError, Block, Inline, Status, ToolCall, WebResearchError};
use footnote_extraction::{PassageBudget, Quote, Ranking};
use footnote_markdown::find_urls;
use footnote_sources::{SourceCandidate, SourceRegistry};
use footnote_text::is_stop_word;
use futures_util::future::join_all;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use url::Url;

use super::quote_block::build_quote_block;
use crate::{
    agent_context::AgentContext,
    attachments::AttachmentSet,
    blocking::run_blocking,
    outcome::TurnOutcome,
    tools::{ToolOutput, execute_tool_call, list_attached_candidates, list_local_candidates, truncate_query},
};

const MAX_QUOTES: usize = 5;
const MAX_QUESTION_URLS: usize = 5;
const OPENING_PASSAGE_CHARS: usize = 600;
/// Saved pages replace a web search if they are no older than this and one passage covers this share of the query.
const MAX_SAVED_PAGE_AGE: SignedDuration = SignedDuration::from_hours(24);
const MIN_SAVED_PAGE_COVERAGE: f32 = 0.7;
const CALCULATION_PREFIXES: [&str; 6] = ["what is ", "what's ", "what’s ", "how much is ", "calculate ", "convert "];

pub async fn run_quotes_mode(agent: &AgentContext) -> TurnOutcome {
    let result = match extract_arithmetic_expression(&agent.question) {
        Some(expression) => answer_with_calculation(agent, expression).await,
        None => answer_with_quotes(agent).await,
    };
    result.unwrap_or_else(|error| agent.build_outcome(Status::Failed, Some(error)))
}

async fn answer_with_calculation(agent: &AgentContext, expression: &str) -> Result<TurnOutcome, AppError> {
    let output = call_tool(agent, 0, "calculate", json!({ "expression": expression })).await?;
    let answer = vec![build_paragraph(output.text)];
    Ok(TurnOutcome { status: Status::Answered, answer, claims: Vec::new(), error: None })
}

async fn answer_with_quotes(agent: &AgentContext) -> Result<TurnOutcome, AppError> {
    let turn = &agent.turn;
    let (topic, urls) = split_topic_and_urls(&agent.question);
    let mut error = None;
    let mut candidates;
    if turn.request.allows_web {
        candidates = list_attached_candidates(turn, &topic, "").await?;
        match fetch_web_candidates(agent, &topic, &urls).await {
            Ok(pages) => candidates.extend(pages.into_iter().filter(|page| !page.content.origin.is_from_user())),
            Err(web_error) if candidates.is_empty() => return Err(web_error),
            Err(web_error) => error = Some(wrap_web_error(web_error)),
        }
    } else {
        candidates = list_local_candidates(turn, &topic, "").await?;
        if candidates.is_empty() {
            return Err(build_nothing_to_quote_error(turn.get_attachments()).into());
        }
    }

    let has_explicit_sources = !urls.is_empty() || turn.get_attachments().has_new_attachments;
    let (quotes, preface, candidates) = run_blocking(move || {
        let (quotes, preface) = select_quotes_or_openings(&candidates, &topic, has_explicit_sources);
        (quotes, preface, candidates)
    })
    .await?;
    let CheckedAnswer { answer, claims } = build_answer(&turn.sources, preface, &candidates, &quotes);
    let status = if error.is_none() { Status::Answered } else { Status::Partial };
    Ok(TurnOutcome { status, answer, claims, error })
}

/// Returns the quotes and the paragraph that precedes them. If nothing matches `topic` and the user named the sources,
/// the quotes are the opening passages of those sources.
fn select_quotes_or_openings(
    candidates: &[SourceCandidate],
    topic: &str,
    has_explicit_sources: bool,
) -> (Vec<Quote>, Option<AnswerText>) {
    let quotes = select_quotes(candidates, topic);
    if !quotes.is_empty() {
        return (quotes, None);
    }
    if !has_explicit_sources {
        return (quotes, Some(AnswerText::NoMatchingPassage));
    }
    let openings = candidates.iter().enumerate().filter_map(|(index, candidate)| select_opening(index, candidate));
    let openings = openings.take(MAX_QUOTES).collect_vec();
    let preface = if topic.trim().is_empty() {
        None
    } else if openings.is_empty() {
        Some(AnswerText::NoMatchingPassage)
    } else {
        Some(AnswerText::OpeningPassagesInstead)
    };
    (openings, preface)
}

/// Builds a fallback answer for a turn that reached a limit before the model wrote anything.
pub async fn quote_shown_sources(sources: &SourceRegistry, question: &str) -> CheckedAnswer {
    let candidates = sources.load_shown_sources();
    let question = question.to_owned();
    let (quotes, candidates) =
        run_blocking(move || (select_quotes(&candidates, &question), candidates)).await.unwrap_or_default();
    let preface = (!quotes.is_empty()).then_some(AnswerText::ClosestPassagesInstead);
    build_answer(sources, preface, &candidates, &quotes)
}

/// Registers each quoted candidate as a source.
fn build_answer(
    sources: &SourceRegistry,
    preface: Option<AnswerText>,
    candidates: &[SourceCandidate],
    quotes: &[Quote],
) -> CheckedAnswer {
    let mut answer = Vec::from_iter(preface.map(|text| build_paragraph(text.to_string())));
    let mut claims = Vec::new();
    for (claim_index, quote) in (0..).zip(quotes) {
        let candidate = &candidates[quote.document_index];
        let source = sources.add_source(candidate, &quote.spans);
        let (block, claim) = build_quote_block(claim_index, quote, &source, &candidate.content.document);
        answer.push(block);
        claims.push(claim);
    }
    CheckedAnswer { answer, claims }
}

/// Returns `question` without its URLs, and the first [`MAX_QUESTION_URLS`] of those.
fn split_topic_and_urls(question: &str) -> (String, Vec<Url>) {
    let mut urls = find_urls(question);
    // A bare domain such as "Booking.com" is a name to search for.
    urls.retain(|(span, _)| question[span.clone()].contains('/') || question[span.clone()].starts_with("www."));
    let mut topic = question.to_owned();
    for (span, _) in urls.iter().rev() {
        topic.replace_range(span.clone(), "");
    }
    (topic, urls.into_iter().map(|(_, url)| url).take(MAX_QUESTION_URLS).collect())
}

/// Reads `urls` if there are any, and fails only if none can be read. Otherwise uses saved pages or a web search.
async fn fetch_web_candidates(
    agent: &AgentContext,
    topic: &str,
    urls: &[Url],
) -> Result<Vec<SourceCandidate>, AppError> {
    let turn = &agent.turn;
    if !urls.is_empty() {
        let calls = urls.iter().enumerate().map(|(id, url)| call_tool(agent, id, "read_page", json!({ "url": url })));
        join_all(calls).await.into_iter().reduce(Result::or).transpose()?;
        return Ok(turn.sources.load_shown_sources());
    }

    let oldest_allowed_time = Timestamp::now() - MAX_SAVED_PAGE_AGE;
    let mut saved_pages = turn.sources.load_web_pages();
    saved_pages.retain(|page| !turn.request.should_refresh && page.content.fetched_at > oldest_allowed_time);
    let query = strip_stop_words(topic);
    let (coverage, saved_pages) = run_blocking(move || {
        let inputs = saved_pages.iter().map(SourceCandidate::to_ranking_input).collect_vec();
        let coverage = Ranking::new(&inputs, query.as_str().into()).compute_query_coverage();
        (coverage, saved_pages)
    })
    .await?;
    if coverage >= MIN_SAVED_PAGE_COVERAGE {
        return Ok(saved_pages);
    }
    call_tool(agent, 0, "web_search", json!({ "query": truncate_query(topic) })).await?;
    Ok(turn.sources.load_shown_sources())
}

fn select_quotes(candidates: &[SourceCandidate], question: &str) -> Vec<Quote> {
    let inputs = candidates.iter().map(SourceCandidate::to_ranking_input).collect_vec();
    Ranking::new(&inputs, strip_stop_words(question).as_str().into()).select_quotes(MAX_QUOTES)
}

fn select_opening(document_index: usize, candidate: &SourceCandidate) -> Option<Quote> {
    let budget = PassageBudget::from_exact_chars(OPENING_PASSAGE_CHARS);
    let spans = Ranking::new(&[candidate.to_ranking_input()], "".into()).select_passages(budget).concat();
    Some(Quote { document_index, spans: vec![spans.into_iter().next()?], highlights: Vec::new() })
}

/// An answer need not contain words such as "what" or "does", so they would lower the score of every passage.
fn strip_stop_words(question: &str) -> String {
    question.split_whitespace().filter(|word| !is_stop_word(word)).join(" ")
}

fn extract_arithmetic_expression(question: &str) -> Option<&str> {
    let prefix = CALCULATION_PREFIXES
        .into_iter()
        .find(|prefix| question.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)));
    let expression = question[prefix.map_or(0, str::len)..].trim_end_matches(['?', '=', ' ']);
    footnote_calculator::is_arithmetic(expression).then_some(expression)
}

/// Adds to `error` that the quotes come only from the attachments.
fn wrap_web_error(error: AppError) -> AppError {
    let cause = match error {
        AppError::Web(cause) => WebResearchError::Search { cause: Box::new(cause) },
        AppError::Agent(cause) => WebResearchError::Tool { cause: Box::new(cause) },
        // `web_search` and `read_page` return no other kind of error.
        _ => return error,
    };
    AgentError::QuotedFilesOnly { cause }.into()
}

fn build_nothing_to_quote_error(attachments: &AttachmentSet) -> AgentError {
    match attachments.failed_files.first() {
        Some(file) => AgentError::AttachmentUnreadable { file: Box::new(file.clone()) },
        None => AgentError::NothingToQuote,
    }
}

async fn call_tool(agent: &AgentContext, id: usize, name: &str, input: Value) -> Result<ToolOutput, AppError> {
    let call = ToolCall { id: id.to_string(), name: name.into(), input };
    execute_tool_call(agent, call).await.map_err(|error| error.cause)
}

fn build_paragraph(text: String) -> Block {
    Block::Paragraph { content: vec![Inline::Text { text }] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_bare_domain_in_the_topic() {
        let (topic, urls) = split_topic_and_urls("Booking.com fees https://a.test/fees");
        assert_eq!(topic.trim(), "Booking.com fees");
        assert_eq!(urls.iter().map(Url::as_str).collect_vec(), ["https://a.test/fees"]);
    }

    #[test]
    fn extracts_an_expression_only_from_an_arithmetic_question() {
        assert_eq!(extract_arithmetic_expression("What is 12 * 7?"), Some("12 * 7"));
        assert_eq!(extract_arithmetic_expression("What is a ferry?"), None);
    }

    #[test]
    fn strips_question_words_from_the_query() {
        assert_eq!(strip_stop_words("How much does the ferry cost"), "ferry cost");
    }
}
