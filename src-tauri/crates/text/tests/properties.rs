//! Property tests on seeded random input.

use fastrand::Rng;
use footnote_domain::Span;
use footnote_text::{
    NumberParser, TextLocale, find_sentence_ends, find_word_spans, is_amount, normalize_word, parse_numbers, stem_word,
    tokenize,
};

const CASE_COUNT: usize = 2000;
const FRAGMENTS: &[&str] = &[
    "1", "20", "000", "４", "٣", ",", ".", ". ", "$", "US", "%", "-", "–", "+", "(", ")", " ", " ", " ", "\u{a0}",
    "\n", "\r\n", " | ", "'", "’", "n't", "Q", "m", "万", "千", "서", "ー", "ก", "é", "\u{301}", "\u{ad}", "ﬁ", "İ",
    "ой", "Я", "May", "Dr", "a", "half", "one", "twenty", "hundred", "and", "per", "°", "ing", "ies", "😀",
];

fn generate_texts(seed: u64) -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(seed);
    (0..CASE_COUNT).map(move |_| (0..rng.usize(..30)).map(|_| FRAGMENTS[rng.usize(..FRAGMENTS.len())]).collect())
}

fn assert_ordered_and_disjoint(text: &str, spans: impl IntoIterator<Item = Span>) {
    let mut previous_end = 0;
    for span in spans {
        assert!(previous_end <= span.start && !span.is_empty(), "{span:?} is empty or overlaps in {text:?}");
        assert!(text.get(span.clone()).is_some(), "{span:?} is not on character boundaries in {text:?}");
        previous_end = span.end;
    }
}

#[test]
fn tokenizes_every_non_whitespace_character_once() {
    let strip_whitespace = |text: &str| text.replace(char::is_whitespace, "");
    for text in generate_texts(1) {
        let tokens = tokenize(&text);
        assert_ordered_and_disjoint(&text, tokens.iter().map(|token| token.span.clone()));
        let concatenated_tokens: String = tokens.iter().map(|token| &text[token.span.clone()]).collect();
        assert_eq!(strip_whitespace(&concatenated_tokens), strip_whitespace(&text));
    }
}

#[test]
fn finds_words_that_cover_all_letters_and_no_whitespace() {
    let collect_alphanumerics = |text: &str| text.replace(|character: char| !character.is_alphanumeric(), "");
    for text in generate_texts(2) {
        let spans = find_word_spans(&text);
        assert_ordered_and_disjoint(&text, spans.clone());
        let concatenated_words: String = spans.into_iter().map(|span| &text[span]).collect();
        assert!(!concatenated_words.contains(char::is_whitespace), "{text:?}");
        assert_eq!(collect_alphanumerics(&concatenated_words), collect_alphanumerics(&text));
    }
}

#[test]
fn normalizes_idempotently_and_stems_ignoring_ascii_case() {
    for text in generate_texts(3) {
        for word in text.split_whitespace() {
            let normalized_word = normalize_word(word);
            assert_eq!(normalize_word(&normalized_word), normalized_word);
            assert_eq!(stem_word(&word.to_ascii_uppercase()), stem_word(word), "{word:?}");
        }
    }
}

#[test]
fn partitions_paragraph_into_sentences_of_minimum_length() {
    const MIN_SENTENCE_BYTES: usize = 8;
    for text in generate_texts(4) {
        let mut start_offset = 0;
        for end_offset in find_sentence_ends(&text, MIN_SENTENCE_BYTES) {
            assert!(text[start_offset..end_offset].len() >= MIN_SENTENCE_BYTES || end_offset == text.len(), "{text:?}");
            start_offset = end_offset;
        }
        assert_eq!(start_offset, text.len(), "{text:?}");
    }
}

#[test]
fn parses_disjoint_numbers_inside_their_scopes() {
    for text in generate_texts(5) {
        let numbers = parse_numbers(&text, TextLocale::from_text(&text));
        assert_ordered_and_disjoint(&text, numbers.iter().map(|number| number.span.clone()));
        for number in numbers {
            assert!(number.scope.start <= number.span.start && number.span.end <= number.scope.end, "{text:?}");
        }
    }
}

#[test]
fn round_trips_formatted_numbers_in_each_locale() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..CASE_COUNT {
        let (group_separator, decimal_separator) =
            rng.choice([(",", "."), (".", ","), (" ", ","), ("'", ".")]).unwrap();
        let mut groups = vec![rng.u32(1..1000).to_string()];
        groups.extend((0..rng.usize(..3)).map(|_| format!("{:03}", rng.u32(..1000))));
        let fraction = if rng.bool() { format!(".{:02}", rng.u32(..100)) } else { String::new() };
        let expected: f64 = (groups.concat() + &fraction).parse().unwrap();

        let cell = groups.join(group_separator) + &fraction.replace('.', decimal_separator);
        let parser = NumberParser::from_sample(&format!("1{decimal_separator}5"));
        assert_eq!(parser.parse_cell(&cell), Some(expected), "{cell}");
        assert!(is_amount(&cell), "{cell}");
    }
}
