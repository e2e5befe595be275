//! [`ClaimInput`]: everything about one claim that its ruling depends on.

use std::collections::HashMap;

use footnote_domain::{Block, Claim, Inline, Mode, OperandSource, Span, normalize_whitespace, to_plain_text};
use itertools::Itertools;

use crate::{check_mode::list_heading_claims, outcome::TurnOutcome, truncate::truncate_text};

const MAX_CONTEXT_BYTES: usize = 300;
/// A calculation can be a whole Python program with its output.
const MAX_CALCULATION_PART_BYTES: usize = 500;

/// Equal inputs share a ruling, so a claim that was judged in a draft is not judged again. No text has a line break.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ClaimInput {
    pub text: String,
    /// The sources that it cites, and those of its calculations' operands.
    pub citations: Vec<u32>,
    pub context: ClaimContext,
    /// Each is `expression = value`.
    pub calculations: Vec<String>,
    /// The snapshot id and span of each passage that the rules matched.
    pub matched_spans: Vec<(u32, Span)>,
    /// Whether it is a statement of the user's text in Check mode.
    pub is_checked_text: bool,
}

/// The text that resolves a claim's pronouns and omitted subject.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ClaimContext {
    /// The heading, and the sentence that introduces the claim's list or table.
    pub section: String,
    pub previous_sentence: String,
}

impl ClaimInput {
    /// Returns one input for each claim of `outcome`, in order.
    pub fn list_for_outcome(outcome: &TurnOutcome, mode: Mode) -> Vec<Self> {
        let mut collector = ContextCollector::default();
        collector.visit_blocks(&outcome.answer, "");
        let heading_claims = list_heading_claims(&outcome.answer, mode);
        let inputs = (0..).zip(&outcome.claims).map(|(index, claim)| Self {
            context: collector.contexts.remove(&index).unwrap_or_default(),
            is_checked_text: heading_claims.contains(&index),
            ..Self::from_claim(claim)
        });
        inputs.collect()
    }

    fn from_claim(claim: &Claim) -> Self {
        let operands = claim.calculation_steps.iter().flat_map(|step| &step.inputs);
        let operand_evidence = operands.filter_map(|operand| match &operand.source {
            OperandSource::Source { evidence } => Some(evidence),
            _ => None,
        });
        let operand_sources = operand_evidence.clone().map(|evidence| evidence.source_number);
        let matched_evidence = claim.evidence.iter().chain(operand_evidence);
        let shorten_text = |text: &str| normalize_whitespace(&truncate_text(text, MAX_CALCULATION_PART_BYTES));
        let calculations = claim
            .calculation_steps
            .iter()
            .map(|step| format!("{} = {}", shorten_text(&step.expression), shorten_text(&step.value)));
        Self {
            text: normalize_whitespace(&claim.text),
            citations: claim.citations.iter().copied().chain(operand_sources).sorted().dedup().collect(),
            calculations: calculations.collect(),
            matched_spans: matched_evidence.map(|evidence| (evidence.snapshot_id, evidence.span.clone())).collect(),
            ..Self::default()
        }
    }
}

/// Returns `text` as a field of [`ClaimContext`].
pub fn format_context(text: &str) -> String {
    normalize_whitespace(&truncate_text(text.trim(), MAX_CONTEXT_BYTES))
}

#[derive(Default)]
struct ContextCollector {
    /// Keyed by claim index.
    contexts: HashMap<u32, ClaimContext>,
    heading: String,
    previous_sentence: String,
}

impl ContextCollector {
    /// `introduction` is the sentence before the list, table or quotation that `blocks` are in.
    fn visit_blocks(&mut self, blocks: &[Block], introduction: &str) {
        for block in blocks {
            let previous_sentence = std::mem::take(&mut self.previous_sentence);
            let nested_introduction = join_contexts(introduction, &previous_sentence);
            match block {
                Block::Heading { content, .. } => {
                    self.heading = format_context(&to_plain_text(content));
                    continue;
                }
                Block::Paragraph { content } => {
                    self.previous_sentence = previous_sentence;
                    self.visit_sentences(content, introduction);
                    continue;
                }
                Block::List { items, .. } => {
                    for item in items {
                        self.previous_sentence.clear();
                        self.visit_blocks(item, &nested_introduction);
                    }
                }
                Block::Quote { blocks } => self.visit_blocks(blocks, &nested_introduction),
                Block::Table { rows, .. } => {
                    for cell in rows.iter().flatten() {
                        self.previous_sentence.clear();
                        self.visit_sentences(cell, &nested_introduction);
                    }
                }
                Block::Code { .. } | Block::Rule => {}
            }
            self.previous_sentence.clear();
        }
    }

    fn visit_sentences(&mut self, content: &[Inline], introduction: &str) {
        let is_claim = |inline: &Inline| matches!(inline, Inline::Claim { .. });
        for sentence in content.chunk_by(|left, right| !is_claim(left) && !is_claim(right)) {
            if let [Inline::Claim { index, .. }] = sentence {
                self.contexts.entry(*index).or_insert_with(|| ClaimContext {
                    section: join_contexts(&self.heading, introduction),
                    previous_sentence: self.previous_sentence.clone(),
                });
            }
            let text = format_context(&to_plain_text(sentence));
            if !text.is_empty() {
                self.previous_sentence = text;
            }
        }
    }
}

fn join_contexts(outer_text: &str, inner_text: &str) -> String {
    [outer_text, inner_text].into_iter().filter(|text| !text.is_empty()).join(" / ")
}
