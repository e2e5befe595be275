//! The output of `read_page` and `read_file`: the best passages of one document, or one numbered part of it.

use footnote_domain::ToolCallError;
use footnote_extraction::{PassageBudget, split_into_parts};
use footnote_sources::SourceCandidate;

use super::{
    excerpt::{Excerpt, PartPosition, format_links, show_excerpt},
    output::{ToolError, ToolOutput},
    passage_selection::{Duplicates, select_excerpts},
};
use crate::{agent_context::AgentContext, blocking::run_blocking};

const PASSAGE_BUDGET: PassageBudget = PassageBudget { min_chars: 3000, max_chars: 6000, shared_chars: 0 };
const MAX_PART_CHARS: usize = 24_000;

/// `question` defaults to the agent's question, and is ignored if the one-based `part_number` is given.
pub async fn read_document(
    agent: &AgentContext,
    candidate: SourceCandidate,
    question: Option<&str>,
    part_number: Option<usize>,
) -> Result<ToolOutput, ToolError> {
    let excerpt = match part_number {
        Some(part_number) => {
            select_part(candidate, part_number, agent.turn.config.scale_to_context(MAX_PART_CHARS)).await?
        }
        None => {
            let query = question.unwrap_or(&agent.question);
            select_excerpts(agent, vec![candidate], query, PASSAGE_BUDGET, Duplicates::Keep).await?.excerpts.remove(0)
        }
    };
    let links = if agent.turn.request.allows_web { format_links(&excerpt) } else { String::new() };
    Ok(show_excerpt(agent, &excerpt, None).into_output(&links))
}

async fn select_part(
    candidate: SourceCandidate,
    part_number: usize,
    max_part_chars: usize,
) -> Result<Excerpt, ToolError> {
    let document = candidate.content.document.clone();
    let parts = run_blocking(move || split_into_parts(&document, max_part_chars)).await?;
    let part_count = parts.len();
    let Some(spans) = part_number.checked_sub(1).and_then(|index| parts.into_iter().nth(index)) else {
        let recovery_hint = format!("The parts are 1 to {part_count}.");
        return Err(ToolError::new(ToolCallError::PartNotFound { part_number }, recovery_hint));
    };
    Ok(Excerpt { candidate, spans, original_index: None, part: Some(PartPosition { part_number, part_count }) })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::test_support::{build_page, create_agent, create_config};

    #[tokio::test]
    async fn omits_passages_only_for_the_agent_that_has_seen_them() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let subagent = AgentContext::new_subagent(agent.turn.clone(), 1, "ferry".into());
        let read_page = async |agent| {
            read_document(agent, build_page("https://a.test/", "The ferry sails."), None, None).await.unwrap().text
        };
        assert!(read_page(&agent).await.ends_with("\n> The ferry sails."));
        assert!(read_page(&agent).await.ends_with("(see above; shown: all of it)"));
        assert!(read_page(&subagent).await.ends_with("\n> The ferry sails."));
    }

    #[tokio::test]
    async fn rejects_a_part_number_out_of_range() {
        for part_number in [0, 2] {
            let result = select_part(build_page("https://a.test/", "Text."), part_number, MAX_PART_CHARS).await;
            assert_eq!(
                result.err().unwrap().to_string(),
                format!("There is no part {part_number}. The parts are 1 to 1.")
            );
        }
    }
}
