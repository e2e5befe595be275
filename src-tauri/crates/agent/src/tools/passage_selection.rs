//! Selects the passages to show from a set of documents, omitting those that the agent's context already contains.

use footnote_domain::{AppError, Span};
use footnote_extraction::{PassageBudget, Ranking, RankingInput, RankingQuery, find_duplicates, merge_spans};
use footnote_sources::SourceCandidate;
use itertools::{Itertools, izip};

use super::excerpt::Excerpt;
use crate::{agent_context::AgentContext, blocking::run_blocking};

/// A duplicate document is shown only if its additional text covers this share of the query.
const MIN_DUPLICATE_COVERAGE: f32 = 0.5;

pub struct Selection {
    /// One for each candidate, in the same order. An excerpt may have no spans.
    pub excerpts: Vec<Excerpt>,
    /// See [`Ranking::compute_query_coverage`].
    pub query_coverage: f32,
}

/// Whether documents that duplicate an earlier one, such as syndicated articles, are detected and shown only once.
#[derive(Clone, Copy, PartialEq)]
pub enum Duplicates {
    Keep,
    Collapse,
}

/// Distributes `budget`, scaled to the context window, among `candidates` by relevance to `query`.
pub async fn select_excerpts(
    agent: &AgentContext,
    candidates: Vec<SourceCandidate>,
    query: &str,
    budget: PassageBudget,
    duplicates: Duplicates,
) -> Result<Selection, AppError> {
    let shown_spans = candidates.iter().map(|candidate| find_shown_spans(agent, candidate)).collect();
    let config = &agent.turn.config;
    let budget = PassageBudget {
        min_chars: config.scale_to_context(budget.min_chars),
        max_chars: config.scale_to_context(budget.max_chars),
        shared_chars: config.scale_to_context(budget.shared_chars),
    };
    let query = query.to_owned();
    let question = agent.question.clone();
    run_blocking(move || {
        let query = RankingQuery { text: &query, background: &question };
        rank_candidates(candidates, shown_spans, query, budget, duplicates)
    })
    .await
}

fn find_shown_spans(agent: &AgentContext, candidate: &SourceCandidate) -> Vec<Span> {
    let snapshot_id = agent.turn.sources.find_shown_snapshot_id(candidate);
    let spans = snapshot_id.and_then(|id| agent.context_cache.lock().shown_spans.get(&id).cloned());
    merge_spans(&candidate.content.document.text, spans.unwrap_or_default())
}

/// `excluded_spans` has one list for each candidate.
fn rank_candidates(
    candidates: Vec<SourceCandidate>,
    mut excluded_spans: Vec<Vec<Span>>,
    query: RankingQuery,
    budget: PassageBudget,
    duplicates: Duplicates,
) -> Selection {
    let documents = candidates.iter().map(|candidate| &*candidate.content.document).collect_vec();
    let mut original_indexes = vec![None; documents.len()];
    if duplicates == Duplicates::Collapse {
        for (index, duplicate) in find_duplicates(&documents).into_iter().enumerate() {
            let Some((original_index, repeated_spans)) = duplicate else { continue };
            let spans = [&excluded_spans[index][..], &repeated_spans].concat();
            excluded_spans[index] = merge_spans(&documents[index].text, spans);
            original_indexes[index] = Some(original_index);
        }
    }

    let inputs = izip!(documents, &excluded_spans)
        .map(|(document, excluded_spans)| RankingInput { document, excluded_spans })
        .collect_vec();
    let mut ranking = Ranking::new(&inputs, query);
    for index in original_indexes.iter().positions(Option::is_some) {
        if ranking.compute_document_coverage(index) < MIN_DUPLICATE_COVERAGE {
            ranking.exclude_document(index);
        }
    }
    let selected_spans = ranking.select_passages(budget);
    let query_coverage = ranking.compute_query_coverage();
    let excerpts = izip!(candidates, selected_spans, original_indexes)
        .map(|(candidate, spans, original_index)| Excerpt { candidate, spans, original_index, part: None })
        .collect();
    Selection { excerpts, query_coverage }
}
