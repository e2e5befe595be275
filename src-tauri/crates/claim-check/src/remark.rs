//! Guesses whether a sentence is advice, opinion or a transition rather than a statement of fact. The guess decides
//! only what is shown until a judge rules, because remarks are judged too.

use std::sync::LazyLock;

use regex::Regex;

use crate::parsed_claim::ParsedClaim;

/// The number of content words that makes a phrase a statement even without a name. A final period counts as one.
const MIN_STATEMENT_WORDS: usize = 4;
pub const COLONS: [char; 2] = [':', '：'];

/// Matches a question, the writer's own voice, a comment on the search, advice, a summary and the head of a memo.
static COMMENTARY_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"[?？]$|(?:^|, |\b\p{Ll}+ )I(?:['’]\w+)? \p{Ll}|",
        r"(?i)\b(?:me|my|ich|(?:you|we) (?:may|might|could|should)|if you|am besten|sollten sie|",
        r"(?:the|these|this|no) (?:\w+ )?(?:sources?|search|page|article|tables?)|",
        r"recommend|advisable|worth \w+ing|(?:best|better|good|safer) (?:bet|choice|fit|idea|option))\b|",
        r"^(?:please )?(?:here|overall|in short|in summary|ask|book|check|confirm|consider|contact|make sure|try)\b|",
        r"^(?:to|from|date|re|subject):",
    ))
    .unwrap()
});

pub fn is_commentary(claim: &ParsedClaim) -> bool {
    COMMENTARY_PATTERN.is_match(&claim.text)
}

/// Whether it is a label, an introduction or an attribution. `can_be_phrase` is whether a few words are a statement, as
/// they are in a list item or before a citation.
pub fn is_transition(claim: &ParsedClaim, can_be_phrase: bool) -> bool {
    let words = &claim.sentence.words;
    let is_full_sentence = claim.text.ends_with('.');
    let is_short = words.len() + usize::from(is_full_sentence) < MIN_STATEMENT_WORDS;
    if claim.text.ends_with(COLONS) {
        return !claim.has_own_citation || words.len() <= MIN_STATEMENT_WORDS;
    }
    let is_specific =
        words.len() > 1 && words.iter().any(|word| word.is_identifying() || (is_full_sentence && word.is_amount()));
    words.is_empty() || (is_short && (claim.text.starts_with("Source") || !(can_be_phrase || is_specific)))
}
