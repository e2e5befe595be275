//! Terms: the hashes by which the words of a claim and a source are compared.

use std::hash::{BuildHasher, Hash};

use footnote_domain::Span;
use footnote_text::{TokenKind, stem_word, tokenize};
use rustc_hash::FxBuildHasher;

/// The hash of a stem, a number's value, or another key that equivalent words have in common.
pub type Term = u64;

/// The term of a "%" or "percent" without a number, as in the column header "Share (%)".
pub const PERCENT_TERM: Term = 1;

pub fn hash_term(key: impl Hash) -> Term {
    FxBuildHasher.hash_one(key)
}

pub fn hash_stem(word: &str) -> Term {
    hash_term(stem_word(word))
}

pub fn hash_number(value: f64) -> Term {
    hash_term(value.to_bits())
}

/// January is 1.
pub fn hash_month(month: u8) -> Term {
    hash_term(("month", month))
}

/// Returns the unstemmed term and the span of each token of `text` except symbols, for verbatim comparison that ignores
/// only case, diacritics and punctuation.
pub fn extract_verbatim_terms(text: &str) -> (Vec<Term>, Vec<Span>) {
    tokenize(text)
        .into_iter()
        .filter(|token| token.kind != TokenKind::Symbol)
        .map(|token| (hash_term(&token.normalized), token.span))
        .unzip()
}
