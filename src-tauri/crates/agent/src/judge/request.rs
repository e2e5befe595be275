//! Divides claims into requests that fit the judge's context window, and formats them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use footnote_domain::Evidence;
use footnote_models::estimate_tokens;
use itertools::Itertools;

use super::{
    claim_input::{ClaimInput, format_context},
    source_lines::SourceLines,
};
use crate::word_overlap::collect_stems;

pub const JUDGE_PROMPT: &str = include_str!("../../prompts/judge.txt");
const MAX_CLAIMS_PER_REQUEST: usize = 24;
const MIN_CLAIMS_PER_REQUEST: usize = 2;
/// The context window that one claim needs for its text, its lines and its ruling.
const CONTEXT_TOKENS_PER_CLAIM: u32 = 800;
const MAX_PROMPT_TOKENS: u32 = 32_000;
/// For the message framing and the source headers.
const OVERHEAD_TOKENS: u32 = 150;

/// A source number and an index into the lines of that source.
type LineKey = (u32, usize);

pub struct RequestPlanner<'a> {
    /// Keyed by source number. An uncited claim is judged against all of them.
    pub sources: &'a BTreeMap<u32, SourceLines>,
    pub questions: &'a [String],
    pub context_tokens: u32,
}

pub struct JudgeRequest<'a> {
    /// Claim `n` of the prompt is at index `n - 1`.
    pub claims: Vec<&'a ClaimInput>,
    pub prompt: String,
    sources: &'a BTreeMap<u32, SourceLines>,
    sent_lines: BTreeSet<LineKey>,
}

impl JudgeRequest<'_> {
    /// Returns `None` unless a line with the id `line_id` is in the prompt.
    pub fn find_evidence(&self, line_id: &str) -> Option<Evidence> {
        let (number, index) =
            self.sent_lines.iter().find(|(number, index)| self.sources[number].lines[*index].id == line_id)?;
        Some(self.sources[number].build_evidence(*index))
    }
}

impl<'a> RequestPlanner<'a> {
    /// Consecutive claims share a request, and so one copy of their sources, for as long as those fit.
    pub fn plan_requests(&self, claims: &[&'a ClaimInput]) -> Vec<JudgeRequest<'a>> {
        let max_claims = ((self.context_tokens / CONTEXT_TOKENS_PER_CLAIM) as usize)
            .clamp(MIN_CLAIMS_PER_REQUEST, MAX_CLAIMS_PER_REQUEST);
        // Uncited claims come last, because each brings all sources into its request.
        let claim_indexes = (0..claims.len()).sorted_by_key(|index| claims[*index].citations.is_empty());
        let mut batches: Vec<(Vec<usize>, BTreeSet<u32>)> = Vec::new();
        for index in claim_indexes {
            let claim_sources = self.list_source_numbers(claims[index]);
            match batches.last_mut() {
                Some((indexes, numbers))
                    if indexes.len() < max_claims && self.can_add_sources(numbers, &claim_sources) =>
                {
                    indexes.push(index);
                    numbers.extend(claim_sources);
                }
                _ => batches.push((vec![index], claim_sources)),
            }
        }
        let requests = batches.into_iter().map(|(indexes, numbers)| {
            self.build_request(indexes.into_iter().sorted().map(|index| claims[index]).collect(), &numbers)
        });
        requests.collect()
    }

    fn list_source_numbers(&self, claim: &ClaimInput) -> BTreeSet<u32> {
        let numbers = self.sources.keys().copied();
        numbers.filter(|number| claim.citations.is_empty() || claim.citations.contains(number)).collect()
    }

    fn can_add_sources(&self, numbers: &BTreeSet<u32>, added_numbers: &BTreeSet<u32>) -> bool {
        let count_tokens =
            || numbers.union(added_numbers).map(|number| self.sources[number].count_tokens()).sum::<u32>();
        added_numbers.is_subset(numbers) || count_tokens() <= self.get_max_prompt_tokens()
    }

    /// A quarter of the context window is left for the reply.
    fn get_max_prompt_tokens(&self) -> u32 {
        let input_tokens = self.context_tokens / 4 * 3;
        input_tokens.saturating_sub(estimate_tokens(JUDGE_PROMPT) + OVERHEAD_TOKENS).min(MAX_PROMPT_TOKENS)
    }

    /// The sources come first, so that a provider's prefix cache can serve them to the next request.
    fn build_request(&self, claims: Vec<&'a ClaimInput>, source_numbers: &BTreeSet<u32>) -> JudgeRequest<'a> {
        let claims_text = self.format_claims(&claims);
        let max_line_tokens = self.get_max_prompt_tokens().saturating_sub(estimate_tokens(&claims_text));
        let sent_lines = if source_numbers.iter().map(|number| self.sources[number].count_tokens()).sum::<u32>()
            <= max_line_tokens
        {
            self.list_lines(source_numbers).collect()
        } else {
            self.select_relevant_lines(&claims, source_numbers, max_line_tokens)
        };

        let mut prompt = String::new();
        for (number, keys) in &sent_lines.iter().chunk_by(|(number, _)| *number) {
            let source = &self.sources[&number];
            let lines = keys.map(|(_, index)| &source.lines[*index].formatted_text).join("\n");
            prompt += &format!("{}\n{lines}\n\n", source.format_header());
        }
        JudgeRequest { claims, prompt: prompt + &claims_text, sources: self.sources, sent_lines }
    }

    fn list_lines(&self, source_numbers: &BTreeSet<u32>) -> impl Iterator<Item = LineKey> {
        source_numbers
            .iter()
            .flat_map(|&number| (0..self.sources[&number].lines.len()).map(move |index| (number, index)))
    }

    /// Takes the best line for each claim in turn, then the second best, until `max_tokens` are used.
    fn select_relevant_lines(
        &self,
        claims: &[&ClaimInput],
        source_numbers: &BTreeSet<u32>,
        max_tokens: u32,
    ) -> BTreeSet<LineKey> {
        let get_line = |(number, index): LineKey| &self.sources[&number].lines[index];
        let stems_by_line: BTreeMap<LineKey, HashSet<String>> =
            self.list_lines(source_numbers).map(|key| (key, collect_stems(&get_line(key).formatted_text))).collect();
        let rank_lines = |claim: &ClaimInput| {
            let claim_stems = collect_stems(&claim.text);
            let mut keys = self.list_lines(&self.list_source_numbers(claim)).collect_vec();
            keys.sort_by_cached_key(|key| {
                let (snapshot_id, span) = (self.sources[&key.0].source.snapshot_id, &get_line(*key).span);
                // The bounds are widened to include the lines on either side of a match.
                let is_matched = claim.matched_spans.iter().any(|(id, matched)| {
                    *id == snapshot_id && matched.start <= span.end + 1 && span.start <= matched.end + 1
                });
                Reverse((is_matched, claim_stems.intersection(&stems_by_line[key]).count()))
            });
            keys
        };
        let ranked_keys = claims.iter().flat_map(|claim| rank_lines(claim).into_iter().enumerate());

        let mut selected_lines = BTreeSet::new();
        let mut remaining_tokens = max_tokens;
        for (_, (number, index)) in ranked_keys.sorted_by_key(|(rank, _)| *rank) {
            let indexes = get_line((number, index)).header_indexes.iter().copied().chain([index]);
            let new_keys =
                indexes.map(|index| (number, index)).filter(|key| !selected_lines.contains(key)).collect_vec();
            let token_count = new_keys.iter().map(|key| get_line(*key).count_tokens()).sum();
            if let Some(tokens) = remaining_tokens.checked_sub(token_count) {
                remaining_tokens = tokens;
                selected_lines.extend(new_keys);
            }
        }
        selected_lines
    }

    /// Context is written only where the preceding lines do not already give it.
    fn format_claims(&self, claims: &[&ClaimInput]) -> String {
        let mut lines = self.questions.iter().map(|question| format!("Question: {question}")).collect_vec();
        let (mut section, mut previous_sentence) = ("", String::new());
        for (number, claim) in (1..).zip(claims) {
            let context = &claim.context;
            if context.section != section {
                section = &context.section;
                lines.push(format!("Section: {}", if section.is_empty() { "none" } else { section }));
            }
            if !context.previous_sentence.is_empty() && context.previous_sentence != previous_sentence {
                lines.push(format!("Before: {}", context.previous_sentence));
            }
            lines.extend(claim.calculations.iter().map(|calculation| format!("Calculation: {calculation}")));
            let citations = claim.citations.iter().map(|number| format!("[{number}]")).join("");
            lines.push(format!("Claim {number}: {} {citations}", claim.text).trim_end().into());
            previous_sentence = format_context(&claim.text);
        }
        lines.join("\n")
    }
}
