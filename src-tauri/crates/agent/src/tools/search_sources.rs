//! The `search_sources` tool, which ranks the attachments and the pages read earlier, and the attachment overview.

use footnote_domain::{Activity, AppError, SourcePassages, StepSummary, ToolDetails};
use footnote_extraction::{PassageBudget, RankingQuery};
use footnote_sources::SourceCandidate;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    excerpt::{Excerpt, ShownExcerpt, show_excerpt},
    output::{ToolError, ToolOutput},
    passage_selection::{Duplicates, Selection, select_excerpts},
    tool::Tool,
};
use crate::{
    agent_context::AgentContext,
    attachments::{AttachedDocument, AttachmentSet},
    blocking::run_blocking,
    turn_context::TurnContext,
};

const PASSAGE_BUDGET: PassageBudget = PassageBudget { min_chars: 10_000, max_chars: 16_000, shared_chars: 6000 };
/// A follow-up question with a lower coverage in the attachments is probably about the conversation itself.
const MIN_FOLLOW_UP_COVERAGE: f32 = 0.3;
const MAX_FOLLOW_UP_PREVIEW_BYTES: usize = 1_000_000;
const MAX_LISTED_NAMES: usize = 60;

#[derive(Deserialize, JsonSchema)]
pub struct SearchSources {
    query: String,
}

impl Tool for SearchSources {
    const NAME: &str = "search_sources";
    const DESCRIPTION: &str = include_str!("../../prompts/search_sources.txt");

    fn is_available(turn: &TurnContext) -> bool {
        !turn.get_attachments().documents.is_empty() || turn.sources.has_web_pages()
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::SearchSources { query: self.query.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        agent.sink.report_activity(Activity::SearchingSources);
        let candidates = list_local_candidates(&agent.turn, &self.query, &agent.question).await?;
        let selection = search_candidates(agent, candidates, &self.query).await?;
        Ok(show_search_result(agent, &selection.excerpts))
    }
}

/// Adds the pages read earlier to [`list_attached_candidates`]. With the web disabled, any attachments are used alone.
pub async fn list_local_candidates(
    turn: &TurnContext,
    query: &str,
    background: &str,
) -> Result<Vec<SourceCandidate>, AppError> {
    let mut candidates = list_attached_candidates(turn, query, background).await?;
    if turn.request.allows_web || turn.get_attachments().is_empty() {
        candidates.extend(turn.sources.load_web_pages());
    }
    Ok(candidates)
}

/// Loads the attached documents that are worth ranking. See [`RankingQuery`] for `query` and `background`.
pub async fn list_attached_candidates(
    turn: &TurnContext,
    query: &str,
    background: &str,
) -> Result<Vec<SourceCandidate>, AppError> {
    let attachments = turn.get_attachments().clone();
    let (query, background) = (query.to_owned(), background.to_owned());
    let contents =
        run_blocking(move || attachments.load_candidates(RankingQuery { text: &query, background: &background }));
    Ok(contents.await??.into_iter().map(SourceCandidate::from).collect())
}

async fn search_candidates(
    agent: &AgentContext,
    candidates: Vec<SourceCandidate>,
    query: &str,
) -> Result<Selection, AppError> {
    select_excerpts(agent, candidates, query, PASSAGE_BUDGET, Duplicates::Keep).await
}

/// As [`show_selection`], and also counts the attached documents that were not candidates.
fn show_search_result(agent: &AgentContext, excerpts: &[Excerpt]) -> ToolOutput {
    let page_count = excerpts.iter().filter(|excerpt| !excerpt.candidate.content.origin.is_from_user()).count();
    show_selection(agent, excerpts, page_count + agent.turn.get_attachments().documents.len())
}

/// Shows the excerpts that have passages, and counts the others of the `source_count` sources that were searched.
fn show_selection(agent: &AgentContext, excerpts: &[Excerpt], source_count: usize) -> ToolOutput {
    let shown_excerpts = excerpts
        .iter()
        .filter(|excerpt| !excerpt.spans.is_empty())
        .map(|excerpt| show_excerpt(agent, excerpt, None))
        .collect_vec();
    let passages: Vec<SourcePassages> = shown_excerpts.iter().map(ShownExcerpt::to_passages).collect();
    let mut texts = shown_excerpts.into_iter().map(|excerpt| excerpt.text).collect_vec();
    let omitted_count = source_count - texts.len();
    if omitted_count > 0 {
        texts.push(format!("Nothing more is shown of {omitted_count} of the {source_count} sources."));
    }
    ToolOutput::new(texts.join("\n\n"), ToolDetails::Passages { passages })
}

/// Shows `agent` the passages that best match its question, from the sources that any agent of this turn was shown.
pub async fn show_best_passages(agent: &AgentContext) -> Option<String> {
    let selection = search_candidates(agent, agent.turn.sources.load_shown_sources(), &agent.question).await.ok()?;
    Some(show_selection(agent, &selection.excerpts, selection.excerpts.len()).text).filter(|text| !text.is_empty())
}

/// Lists the attachments for the model, with their best passages so that it can usually answer without a tool call.
/// Returns `None` if nothing is attached.
pub async fn build_attachment_overview(agent: &AgentContext) -> Option<String> {
    let attachments = agent.turn.get_attachments();
    if attachments.is_empty() {
        return None;
    }
    let mut lines = vec!["(Added by Footnote, not written by the user.)".to_owned()];
    if !attachments.documents.is_empty() {
        let names = attachments.documents.iter().map(|file| format!("{:?}", file.get_attachment_name()));
        lines.push(format!("Attached: {}", format_name_list(names)));
    }
    if !attachments.failed_files.is_empty() {
        let names =
            attachments.summarize_failures().into_iter().map(|file| format!("{:?} ({})", file.name, file.reason));
        lines.push(format!(
            "Attached but unread, which the user must be told if it matters: {}",
            format_name_list(names)
        ));
    }
    if !agent.turn.request.allows_web {
        lines.push("The web is off. Answer from the attachments alone.".into());
    }
    if !should_preview_passages(attachments) {
        lines.push("No passages are shown yet. Call search_sources if you need the attachments.".into());
    } else if let Ok(candidates) = list_attached_candidates(&agent.turn, &agent.question, "").await
        && let Ok(selection) = search_candidates(agent, candidates, &agent.question).await
        && (attachments.has_new_attachments || selection.query_coverage >= MIN_FOLLOW_UP_COVERAGE)
    {
        lines.push(show_search_result(agent, &selection.excerpts).text);
    }
    Some(lines.join("\n").trim_end().into())
}

/// A preview saves a model call, but loads and ranks text. A follow-up may not need it, so it skips the preview if
/// the files in attached directories have more text than [`MAX_FOLLOW_UP_PREVIEW_BYTES`].
fn should_preview_passages(attachments: &AttachmentSet) -> bool {
    let is_in_directory = |document: &&AttachedDocument| {
        document.url.to_file_path().is_ok_and(|path| !attachments.root_paths.contains(&path))
    };
    let directory_documents = attachments.documents.iter().filter(is_in_directory);
    attachments.has_new_attachments
        || directory_documents.map(|document| document.text_bytes).sum::<usize>() <= MAX_FOLLOW_UP_PREVIEW_BYTES
}

fn format_name_list(names: impl ExactSizeIterator<Item = String>) -> String {
    let omitted_count = names.len().saturating_sub(MAX_LISTED_NAMES);
    let remainder = (omitted_count > 0).then(|| format!("and {omitted_count} more"));
    names.take(MAX_LISTED_NAMES).chain(remainder).join(", ")
}
