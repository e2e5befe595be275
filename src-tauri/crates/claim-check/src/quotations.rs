//! Finds the quotations in a claim and locates them in the sources, where they must occur verbatim.

use footnote_domain::Span;
use footnote_text::{TextLocale, contains_word, split_words};

use crate::{
    passage_ref::PassageRef,
    sentence::Sentence,
    source_index::SourceIndex,
    terms::{Term, extract_verbatim_terms},
};

/// Each opening mark with the marks that can close it.
const QUOTATION_MARKS: [(char, &[char]); 10] = [
    ('\'', &['\'']),
    ('‚', &['‘', '’']),
    ('»', &['«']),
    ('"', &['"']),
    ('“', &['”', '"']),
    ('„', &['“', '”']),
    ('«', &['»']),
    ('‘', &['’']),
    ('「', &['」']),
    ('『', &['』']),
];
/// How far on each side of a candidate passage a quotation with omissions is searched for.
const OMISSION_MARGIN_BYTES: usize = 2000;
/// Words that present quoted text as someone's exact words.
const REPORTING_WORDS: &str = "said says saying told tells wrote writes stated states stating reads quoted quotes \
    words according described describes called calls calling added admitted warned noted notes concluded argued \
    declared announced explained put puts sagte sagt schrieb schreibt heißt laut nannte dit déclaré dijo";
/// Shorter quoted text can be a term or scare quotes even when it is attributed.
const MIN_ATTRIBUTED_QUOTATION_WORDS: usize = 3;
/// Shorter quoted text without attribution can be an idiom or a title.
const MIN_UNATTRIBUTED_QUOTATION_WORDS: usize = 6;

/// Quoted text of a claim.
pub struct Quotation {
    pub span: Span,
    pub kind: QuotationKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum QuotationKind {
    /// Presented as the exact words of a source.
    Verbatim,
    /// Can also be an idiom, a title or suggested wording.
    Ambiguous,
    /// A term or scare quotes, whose words are compared like any others.
    Term,
}

impl Quotation {
    /// `is_attributed` is whether the surrounding text presents `span` of `text` as someone's words.
    pub fn new(text: &str, span: Span, is_attributed: bool) -> Self {
        let quoted_text = &text[span.clone()];
        let word_count = extract_verbatim_terms(quoted_text).0.len();
        let kind = match (is_attributed, word_count) {
            (false, ..MIN_ATTRIBUTED_QUOTATION_WORDS) => QuotationKind::Term,
            (true, MIN_ATTRIBUTED_QUOTATION_WORDS..) => QuotationKind::Verbatim,
            (false, MIN_UNATTRIBUTED_QUOTATION_WORDS..) if !quoted_text.ends_with('?') => QuotationKind::Verbatim,
            _ => QuotationKind::Ambiguous,
        };
        Self { span, kind }
    }

    /// Like [`Self::new`], for a block quote, which without attribution can be the writer's summary at any length.
    pub fn from_block_quote(text: &str, span: Span, is_attributed: bool) -> Self {
        if is_attributed { Self::new(text, span, true) } else { Self { span, kind: QuotationKind::Ambiguous } }
    }
}

pub fn has_reporting_word(text: &str) -> bool {
    split_words(&text.to_lowercase()).any(|word| contains_word(REPORTING_WORDS, word))
}

/// Formats `quotation` as an entry of `Claim::missing_values`. This form is stored, and [`is_missing_quotation`]
/// recognizes it.
pub fn format_missing_quotation(quotation: &str) -> String {
    format!("“{quotation}”")
}

/// Whether an entry of `Claim::missing_values` is a quotation rather than a number.
pub fn is_missing_quotation(missing_value: &str) -> bool {
    missing_value.starts_with('“')
}

/// Returns the quoted spans of `text`, except titles such as “The Sea and the Mirror”, which are checked as names.
pub fn find_quotations(text: &str) -> Vec<Quotation> {
    let spans = find_quoted_spans(text).into_iter().filter(|span| !is_title_case(&text[span.clone()]));
    spans
        .map(|span| {
            // In "a scheme called “pay as you go”", the quoted text is a name.
            let preceding_text = text[..span.start].trim_end_matches(|character: char| !character.is_alphanumeric());
            let is_attributed =
                has_reporting_word(preceding_text.trim_end_matches("called")) || has_reporting_word(&text[span.end..]);
            Quotation::new(text, span, is_attributed)
        })
        .collect()
}

fn is_title_case(text: &str) -> bool {
    let content_words = Sentence::new(text, TextLocale::ENGLISH).words;
    text.starts_with(char::is_uppercase)
        && content_words.iter().all(|word| !text[word.span.clone()].starts_with(char::is_lowercase))
}

/// Returns the spans between the outermost pairs of quotation marks in `text`.
pub fn find_quoted_spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut previous_end = 0;
    for (offset, character) in text.char_indices() {
        let Some((_, closing_marks)) = QUOTATION_MARKS.iter().find(|(opening_mark, _)| *opening_mark == character)
        else {
            continue;
        };
        // The mark in 27" denotes inches.
        if offset < previous_end || text[..offset].ends_with(|previous: char| previous.is_ascii_alphanumeric()) {
            continue;
        }
        let start = offset + character.len_utf8();
        let is_apostrophe = matches!(character, '\'' | '‘')
            && (text[start..].starts_with(|next: char| next.is_ascii_digit() || next.is_whitespace())
                || (character == '\'' && text[..offset].ends_with(|previous: char| !" \n([—".contains(previous))));
        if is_apostrophe {
            continue;
        }
        if let Some(closing_span) = find_closing_mark(&text[start..], closing_marks) {
            spans.push(start..start + closing_span.start);
            previous_end = start + closing_span.end;
        }
    }
    spans
}

/// Returns the span of the first of `closing_marks` that is not followed by a letter, like the apostrophe in "it’s".
fn find_closing_mark(text: &str, closing_marks: &[char]) -> Option<Span> {
    text.match_indices(closing_marks)
        .map(|(offset, mark)| offset..offset + mark.len())
        .find(|span| !text[span.end..].starts_with(|next: char| next.is_ascii_alphabetic()))
}

/// Splits `quotation` at its ellipses and editorial brackets, and returns the terms of each non-empty fragment.
fn split_into_fragments(quotation: &str) -> Vec<Vec<Term>> {
    let mut segments = quotation.split('[');
    let first_segment = segments.next();
    // The letters after "]" are the remainder of an edited word, as in "[T]he".
    let later_segments = segments.map(|segment| match segment.split_once(']') {
        Some((_, following_text)) => following_text.trim_start_matches(char::is_alphabetic),
        None => segment,
    });
    first_segment
        .into_iter()
        .chain(later_segments)
        .flat_map(|segment| segment.split('…'))
        .flat_map(|segment| segment.split("..."))
        .map(|fragment| extract_verbatim_terms(fragment).0)
        .filter(|terms| !terms.is_empty())
        .collect()
}

/// Returns the span of `text` from the first to the last of `fragments`, if all of them occur in order.
fn locate_fragments(fragments: &[Vec<Term>], text: &str) -> Option<Span> {
    let (terms, spans) = extract_verbatim_terms(text);
    let mut first_index = None;
    let mut end_index = 0;
    for fragment in fragments {
        let index = end_index + terms[end_index..].windows(fragment.len()).position(|window| window == fragment)?;
        first_index.get_or_insert(index);
        end_index = index + fragment.len();
    }
    Some(spans[first_index?].start..spans[end_index - 1].end)
}

/// Returns the span of `quotation` in `text`, ignoring case and punctuation and allowing marked omissions.
pub fn locate_quotation(quotation: &str, text: &str) -> Option<Span> {
    locate_fragments(&split_into_fragments(quotation), text)
}

pub enum QuoteMatch<'a> {
    /// The passage in which the quotation starts.
    Found(PassageRef<'a>),
    /// The quotation has no words, or is in a source's title.
    Exempt,
    /// This passage has the quotation's content words in order, with other inflections or function words.
    Inexact(PassageRef<'a>),
    NotFound,
}

pub fn match_quotation<'a>(quotation: &str, sources: &[&'a SourceIndex]) -> QuoteMatch<'a> {
    let fragments = split_into_fragments(quotation);
    if fragments.is_empty() {
        return QuoteMatch::Exempt;
    }
    if let Some(passage) = sources.iter().find_map(|source| find_quoted_passage(quotation, &fragments, source)) {
        return QuoteMatch::Found(passage);
    }
    let mut titles = sources.iter().flat_map(|source| source.document.metadata.title.iter().chain([&source.label]));
    if titles.any(|title| locate_fragments(&fragments, title).is_some()) {
        return QuoteMatch::Exempt;
    }
    sources
        .iter()
        .find_map(|source| find_inexact_passage(quotation, source))
        .map_or(QuoteMatch::NotFound, QuoteMatch::Inexact)
}

fn find_inexact_passage<'a>(quotation: &str, source: &'a SourceIndex) -> Option<PassageRef<'a>> {
    let quoted_words = Sentence::new(quotation, source.locale).words;
    let postings = source.get_postings(quoted_words.first()?.term);
    postings.iter().map(|index| PassageRef { source, index: *index as usize }).find(|passage| {
        let mut words = passage.get_sentence().words.iter();
        // Adding or removing a negator changes the meaning.
        quoted_words
            .iter()
            .all(|quoted| words.any(|word| word.term == quoted.term && word.is_negated == quoted.is_negated))
    })
}

fn find_quoted_passage<'a>(
    quotation: &str,
    fragments: &[Vec<Term>],
    source: &'a SourceIndex,
) -> Option<PassageRef<'a>> {
    let text = &source.document.text;
    // A quotation can cross sentence boundaries, so the text around each candidate is searched too.
    let margin_bytes = if fragments.len() > 1 { OMISSION_MARGIN_BYTES } else { quotation.len() * 2 };
    find_candidate_passages(quotation, source).into_iter().find_map(|candidate_index| {
        let candidate_span = &source.passages[candidate_index].unit.span;
        let window_start = text.floor_char_boundary(candidate_span.start.saturating_sub(margin_bytes));
        let window_end = text.ceil_char_boundary(candidate_span.end + margin_bytes);
        let match_start = window_start + locate_fragments(fragments, &text[window_start..window_end])?.start;
        let index = source.passages.partition_point(|passage| passage.unit.span.end <= match_start);
        Some(PassageRef { source, index: index.min(source.passages.len() - 1) })
    })
}

/// Returns the indexes of the passages with the quotation's least frequent term that occurs in `source`, or of all
/// passages if the quotation has no content words.
fn find_candidate_passages(quotation: &str, source: &SourceIndex) -> Vec<usize> {
    let words = Sentence::new(quotation, source.locale).words;
    if words.is_empty() {
        return (0..source.passages.len()).collect();
    }
    let shortest_postings = words
        .iter()
        .map(|word| source.get_postings(word.term))
        .filter(|postings| !postings.is_empty())
        .min_by_key(|postings| postings.len());
    shortest_postings.unwrap_or_default().iter().map(|index| *index as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignores_inch_marks_apostrophes_and_titles() {
        let text =
            "A 27\" screen from the '90s shows ‘it’s late’ and 'Ek's gone' in the workers' “The Sea and the Mirror”.";
        let quotations: Vec<_> = find_quotations(text).into_iter().map(|quotation| &text[quotation.span]).collect();
        assert_eq!(quotations, ["it’s late", "Ek's gone"]);
    }

    #[test]
    fn locates_fragments_only_in_order() {
        let text = "Alas, the ferry was, he said, very late.";
        let span = locate_quotation("[T]he ferry was … very late", text).unwrap();
        assert_eq!(&text[span], "ferry was, he said, very late");
        assert_eq!(locate_quotation("very late … ferry", text), None);
    }
}
