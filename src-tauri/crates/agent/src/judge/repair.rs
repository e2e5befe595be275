//! One round of repair for contradicted sentences. Only those sentences are rewritten, and a replacement is used only if
//! the rules and the judge both accept it.

use std::{collections::BTreeMap, future::ready};

use footnote_claim_check::apply_warning_policy;
use footnote_domain::{
    Activity, Block, CallPurpose, Inline, JudgeLabel, Judgement, Repair, collect_inline_citations,
    normalize_whitespace, to_plain_text, visit_inlines,
};
use footnote_markdown::render_markdown;
use footnote_text::find_sentence_ends;
use itertools::Itertools;
use serde::Deserialize;

use super::session::Judge;
use crate::{
    agent_context::AgentContext,
    auxiliary_call::{AuxiliaryRequest, request_completion},
    json::extract_json_values,
    outcome::TurnOutcome,
};

const REPAIR_PROMPT: &str = include_str!("../../prompts/repair_sentences.txt");
const MAX_REPAIRED_SENTENCES: usize = 12;

/// The new content of claim nodes, keyed by claim index.
type Replacements = BTreeMap<u32, Vec<Inline>>;

struct Contradiction {
    judgement: Judgement,
    /// The content of the claim's node.
    content: Vec<Inline>,
}

/// One JSON object of the reply.
#[derive(Deserialize)]
struct Correction {
    /// One-based.
    #[serde(rename = "sentence")]
    sentence_number: usize,
    text: String,
}

/// Returns the repaired and judged answer, which is also logged, or `None` if no sentence was replaced.
pub async fn repair_contradictions(agent: &AgentContext, judge: &Judge, outcome: &TurnOutcome) -> Option<TurnOutcome> {
    let mut contradictions = list_contradictions(judge, outcome);
    contradictions.truncate(judge.client.models.scale_to_context(MAX_REPAIRED_SENTENCES).max(1));
    if contradictions.is_empty() {
        return None;
    }
    agent.sink.report_activity(Activity::RepairingAnswer);
    let mut replacements = request_replacements(agent, judge, outcome, &contradictions).await?;

    // A replacement can depend on an adjacent one, so the answer is judged again after each rejection.
    let (markdown, repaired_outcome) = loop {
        let (markdown, candidate) = apply_replacements(agent, outcome, &replacements)?;
        judge.judge_answer(&candidate, ready(())).await;
        let judgements = judge.list_judgements(&candidate);
        let proposed_count = replacements.len();
        replacements.retain(|index, _| is_accepted(&candidate, &judgements, *index));
        if replacements.len() == proposed_count {
            break (markdown, candidate);
        }
    };
    let repairs = contradictions
        .into_iter()
        .filter(|contradiction| replacements.contains_key(&contradiction.judgement.claim_index));
    let repairs = repairs.map(|Contradiction { judgement, .. }| Repair {
        original_text: outcome.claims[judgement.claim_index as usize].text.clone(),
        repaired_text: Some(repaired_outcome.claims[judgement.claim_index as usize].text.clone()),
        reason: judgement.reason,
    });
    agent.revise_answer(markdown, repairs.collect());
    Some(repaired_outcome)
}

fn list_contradictions(judge: &Judge, outcome: &TurnOutcome) -> Vec<Contradiction> {
    let mut contents = BTreeMap::new();
    visit_inlines(&outcome.answer, &mut |inline| {
        if let Inline::Claim { index, shows_warning: true, content } = inline {
            contents.insert(*index, content);
        }
    });
    let judgements =
        judge.list_judgements(outcome).into_iter().filter(|judgement| judgement.label == JudgeLabel::Contradicted);
    judgements
        .filter_map(|judgement| {
            Some(Contradiction { content: contents.get(&judgement.claim_index)?.to_vec(), judgement })
        })
        .collect()
}

async fn request_replacements(
    agent: &AgentContext,
    judge: &Judge,
    outcome: &TurnOutcome,
    contradictions: &[Contradiction],
) -> Option<Replacements> {
    let sections =
        (1..).zip(contradictions).map(|(number, contradiction)| format_contradiction(number, contradiction, outcome));
    let request = AuxiliaryRequest {
        turn_index: judge.turn_index,
        purpose: CallPurpose::RepairSentences,
        system_prompt: REPAIR_PROMPT.trim(),
        prompt: sections.collect_vec().join("\n\n"),
    };
    let reply = request_completion(&judge.client, request).await.ok()?;
    let replacements = extract_json_values(&reply).filter_map(|Correction { sentence_number, text }| {
        let Contradiction { judgement, content } = contradictions.get(sentence_number.checked_sub(1)?)?;
        Some((judgement.claim_index, parse_replacement(agent, &text, content)?))
    });
    Some(replacements.collect())
}

fn format_contradiction(
    number: usize,
    Contradiction { judgement, content }: &Contradiction,
    outcome: &TurnOutcome,
) -> String {
    let markdown = render_markdown(&[Block::Paragraph { content: content.clone() }]);
    let mut lines = vec![format!("Sentence {number}: {markdown}")];
    let claim_text = &outcome.claims[judgement.claim_index as usize].text;
    if normalize_whitespace(claim_text) != normalize_whitespace(&to_plain_text(content)) {
        lines.push(format!("It is a table cell that says: {claim_text}"));
    }
    lines.push(format!("Objection: {}", judgement.reason));
    for evidence in judgement.evidence.iter().chain(&judgement.further_evidence) {
        let quotes = evidence.table_headers.iter().chain([&evidence.quote]);
        lines.extend(quotes.map(|quote| format!("> ({}) {quote}", evidence.source_number)));
    }
    lines.iter().map(|line| normalize_whitespace(line)).join("\n")
}

/// Returns `None` unless `markdown` is one new sentence with the citations of `original_content`. If it has no
/// citation, those are appended.
fn parse_replacement(agent: &AgentContext, markdown: &str, original_content: &[Inline]) -> Option<Vec<Inline>> {
    let blocks = agent.turn.create_answer_checker().parse_answer(&normalize_whitespace(markdown));
    let Ok([Block::Paragraph { mut content }]) = <[Block; 1]>::try_from(blocks) else { return None };
    let original_citations = collect_inline_citations(original_content);
    if collect_inline_citations(&content).is_empty() {
        content.extend(original_citations.iter().map(|&source_number| Inline::Citation { source_number }));
    }
    let (text, original_text) = (to_plain_text(&content), to_plain_text(original_content));
    let is_valid = collect_inline_citations(&content) == original_citations
        && text.trim() != original_text.trim()
        && find_sentence_ends(&text, 0).len() <= find_sentence_ends(&original_text, 0).len();
    // The separator from the next sentence is part of the node.
    match original_content.last() {
        Some(Inline::Break) => content.push(Inline::Break),
        _ => content.push(Inline::from_text(&original_text[original_text.trim_end().len()..])),
    }
    is_valid.then_some(content)
}

/// Returns the Markdown of the changed answer and the rules' check of it. `None` if there are no `replacements`, or if
/// any other claim changes with them.
fn apply_replacements(
    agent: &AgentContext,
    outcome: &TurnOutcome,
    replacements: &Replacements,
) -> Option<(String, TurnOutcome)> {
    if replacements.is_empty() {
        return None;
    }
    let mut answer = outcome.answer.clone();
    replace_in_blocks(&mut answer, replacements);
    let markdown = render_markdown(&answer);
    let candidate = agent.turn.create_answer_checker().check_markdown(&markdown, outcome.status, outcome.error.clone());
    let mut claim_pairs = (0..).zip(outcome.claims.iter().zip(&candidate.claims));
    let is_rest_unchanged = candidate.claims.len() == outcome.claims.len()
        && claim_pairs.all(|(index, (old, new))| {
            replacements.contains_key(&index) || (&old.text, &old.citations) == (&new.text, &new.citations)
        });
    is_rest_unchanged.then_some((markdown, candidate))
}

fn replace_in_blocks(blocks: &mut [Block], replacements: &Replacements) {
    let replace_in_inlines = |inlines: &mut Vec<Inline>| {
        for inline in inlines {
            if let Inline::Claim { index, shows_warning: true, content } = inline
                && let Some(replacement) = replacements.get(index)
            {
                content.clone_from(replacement);
            }
        }
    };
    for block in blocks {
        match block {
            Block::Paragraph { content } | Block::Heading { content, .. } => replace_in_inlines(content),
            Block::List { items, .. } => items.iter_mut().for_each(|item| replace_in_blocks(item, replacements)),
            Block::Quote { blocks } => replace_in_blocks(blocks, replacements),
            Block::Table { rows, .. } => rows.iter_mut().flatten().for_each(replace_in_inlines),
            Block::Code { .. } | Block::Rule => {}
        }
    }
}

fn is_accepted(outcome: &TurnOutcome, judgements: &[Judgement], claim_index: u32) -> bool {
    judgements.iter().any(|judgement| {
        judgement.claim_index == claim_index
            && judgement.label == JudgeLabel::Supported
            && apply_warning_policy(outcome.claims[claim_index as usize].clone(), Some(judgement.clone()))
                .warning
                .is_none()
    })
}
