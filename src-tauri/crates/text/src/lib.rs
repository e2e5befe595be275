//! The text primitives that the whole workspace shares: the tokenizer, stemmer, stop-word list, sentence splitter and
//! number parser. All offsets and spans are in bytes.

mod dates;
mod lexicon;
mod locale;
mod names;
mod ngrams;
mod normalize;
mod numbers;
mod sentences;
mod stemmer;
mod stop_words;
mod tokenizer;
mod units;
mod words;

pub use dates::{DateOrder, PartialDate, parse_date};
pub use lexicon::{WordClass, contains_word};
pub use locale::{TextLocale, detect_query_language};
pub use names::{parse_author, parse_byline};
pub use ngrams::{Ngram, for_each_ngram};
pub use normalize::normalize_word;
pub use numbers::{
    CURRENCY_SYMBOLS, NumberParser, NumberRole, NumericValue, Qualifier, Quantity, contains_price, is_amount,
    is_approximately_equal, is_quantity, is_year, parse_numbers, parse_numbers_in_tokens,
};
pub use sentences::find_sentence_ends;
pub use stemmer::{MAX_ASCII_STEM_CHARS, compute_full_stem, stem_word};
pub use stop_words::is_stop_word;
pub use tokenizer::{Token, TokenKind, tokenize};
pub use units::{Unit, iter_conversion_factors};
pub use words::{find_word_spans, split_words};
