//! The metrics of an evaluation, and the computation of those that need no judge model. Metrics are never combined.

use std::collections::BTreeMap;

use footnote_domain::{CheckedClaim, Status, Turn, Verdict, normalize_whitespace};
use serde::Serialize;

use crate::suite::Case;

/// A case that allows `web_search` implicitly allows these tools too.
const SEARCH_FOLLOW_UP_TOOLS: [&str; 3] = ["read_page", "search_sources", "take_note"];
const ARTICLES: [&str; 3] = ["a", "an", "the"];

/// The declaration order is the row order of the report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Metric {
    /// 1 if the turn's status is `Answered`.
    #[serde(rename = "finished")]
    Completion,
    /// 1 if every expected tool was called, and no tool that the case does not allow.
    #[serde(rename = "tools")]
    ToolSelection,
    /// 1 if the answer matches the case's patterns or contains its reference answer.
    #[serde(rename = "answer")]
    AnswerMatch,
    /// 1 if each of the case's `supporting_titles` is the title of a source.
    #[serde(rename = "sources")]
    SourceRecall,
    /// The fraction of claims that have a citation.
    #[serde(rename = "cited")]
    CitedFraction,
    /// The fraction of claims whose verdict is `Found` or `Calculated`.
    #[serde(rename = "found")]
    SupportedFraction,
    /// The fraction of claims without a warning, which reflects the rulings on their meaning.
    #[serde(rename = "unmarked")]
    UnmarkedFraction,
    #[serde(rename = "accuracy")]
    JudgeAccuracy,
    #[serde(rename = "completeness")]
    JudgeCompleteness,
    #[serde(rename = "citations")]
    JudgeCitations,
    #[serde(rename = "cost_usd")]
    CostUsd,
    #[serde(rename = "tokens")]
    TokenCount,
    #[serde(rename = "seconds")]
    DurationSeconds,
}

/// A metric that does not apply, or whose value is unknown, is omitted instead of being counted as 0.
pub type Scores = BTreeMap<Metric, f64>;

pub fn compute_scores(case: &Case, turn: &Turn, called_tools: &[String]) -> Scores {
    // Citations and Markdown escapes are removed so that they cannot match, or interrupt, an expected answer.
    let answer_text =
        footnote_markdown::render_markdown_with(&turn.answer, &|_| String::new()).replace(['\\', '*'], "");
    let is_supported = |checked: &CheckedClaim| matches!(checked.claim.verdict, Verdict::Found | Verdict::Calculated);
    let token_count = f64::from(turn.usage.input_tokens) + f64::from(turn.usage.output_tokens);
    let scores = [
        (Metric::Completion, Some(f64::from(turn.status == Status::Answered))),
        (Metric::ToolSelection, has_expected_tools(case, called_tools).map(f64::from)),
        (Metric::AnswerMatch, has_expected_answer(case, &answer_text).map(f64::from)),
        (Metric::SourceRecall, has_expected_sources(case, turn).map(f64::from)),
        (Metric::CitedFraction, compute_claim_fraction(turn, |checked| checked.claim.verdict != Verdict::Uncited)),
        (Metric::SupportedFraction, compute_claim_fraction(turn, is_supported)),
        (Metric::UnmarkedFraction, compute_claim_fraction(turn, |checked| checked.warning.is_none())),
        (Metric::CostUsd, turn.usage.cost_usd),
        (Metric::TokenCount, Some(token_count)),
        (Metric::DurationSeconds, Some(f64::from(turn.duration_ms) / 1000.0)),
    ];
    scores.into_iter().filter_map(|(metric, score)| Some((metric, score?))).collect()
}

/// Returns the fraction of claims other than remarks that satisfy `predicate`, or `None` if there are none.
fn compute_claim_fraction(turn: &Turn, predicate: impl Fn(&CheckedClaim) -> bool) -> Option<f64> {
    let statements: Vec<_> = turn.claims.iter().filter(|checked_claim| !checked_claim.claim.is_remark).collect();
    let match_count = statements.iter().filter(|checked_claim| predicate(checked_claim)).count();
    (!statements.is_empty()).then(|| match_count as f64 / statements.len() as f64)
}

/// Returns `None` if `case` has no `supporting_titles`.
fn has_expected_sources(case: &Case, turn: &Turn) -> Option<bool> {
    let is_source_title =
        |title: &String| turn.sources.iter().any(|source| source.title == normalize_whitespace(title));
    (!case.supporting_titles.is_empty()).then(|| case.supporting_titles.iter().all(is_source_title))
}

/// Returns `None` if `case` has no `expected_tools`.
fn has_expected_tools(case: &Case, called_tools: &[String]) -> Option<bool> {
    let expected_tools = case.expected_tools.as_ref()?;
    let is_listed = |tool: &str| expected_tools.iter().chain(&case.optional_tools).any(|name| name == tool);
    let is_allowed =
        |tool: &String| is_listed(tool) || (is_listed("web_search") && SEARCH_FOLLOW_UP_TOOLS.contains(&tool.as_str()));
    Some(expected_tools.iter().all(|tool| called_tools.contains(tool)) && called_tools.iter().all(is_allowed))
}

/// Returns `None` if `case` has neither patterns nor a reference answer.
fn has_expected_answer(case: &Case, answer_text: &str) -> Option<bool> {
    if !case.required_patterns.is_empty() || !case.forbidden_patterns.is_empty() {
        let matches_required = case.required_patterns.iter().all(|pattern| pattern.is_match(answer_text));
        let matches_forbidden = case.forbidden_patterns.iter().any(|pattern| pattern.is_match(answer_text));
        return Some(matches_required && !matches_forbidden && !answer_text.trim().is_empty());
    }
    let reference_answer = case.reference_answer.as_ref()?;
    let answer_words = split_normalized_words(answer_text);
    let contains_phrase = |phrase: &String| {
        let expected_words = split_normalized_words(phrase);
        !expected_words.is_empty() && answer_words.windows(expected_words.len()).any(|words| words == expected_words)
    };
    Some(contains_phrase(reference_answer) || case.aliases.iter().any(contains_phrase))
}

/// Splits `text` into lowercase words without punctuation, possessive suffixes and articles.
fn split_normalized_words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    footnote_text::split_words(&text)
        .map(|word| word.trim_end_matches("'s").replace(',', ""))
        .filter(|word| !ARTICLES.contains(&word.as_str()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn match_reference(reference_answer: &str, answer_text: &str) -> Option<bool> {
        has_expected_answer(&Case { reference_answer: Some(reference_answer.into()), ..Case::default() }, answer_text)
    }

    fn match_tools(expected_tools: &[&str], called_tools: &[&str]) -> Option<bool> {
        let to_strings = |names: &[&str]| names.iter().map(ToString::to_string).collect::<Vec<_>>();
        let case = Case { expected_tools: Some(to_strings(expected_tools)), ..Case::default() };
        has_expected_tools(&case, &to_strings(called_tools))
    }

    #[test]
    fn matches_reference_answer_only_as_consecutive_whole_words() {
        assert_eq!(match_reference("248171", "It is 248,171."), Some(true));
        assert_eq!(match_reference("The Beatles", "BEATLES’s first"), Some(true));
        for (reference, answer) in [("18", "25.18 billion"), ("no", "Not known"), ("Ada King", "Ada met a King")] {
            assert_eq!(match_reference(reference, answer), Some(false), "{reference:?} must not match {answer:?}");
        }
    }

    #[test]
    fn fails_tool_selection_for_missing_or_unexpected_tool() {
        assert_eq!(match_tools(&["web_search"], &["web_search", "read_page"]), Some(true));
        assert_eq!(match_tools(&["calculate"], &[]), Some(false));
        assert_eq!(match_tools(&[], &["read_page"]), Some(false));
    }
}
