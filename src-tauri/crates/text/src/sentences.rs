//! The sentence splitter: Unicode sentence boundaries, except after abbreviations.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::{
    lexicon::{contains_word, is_non_english_month},
    stop_words::is_stop_word,
};

/// Abbreviations that never end a sentence. "g" and "e" end "e.g." and "i.e.".
const PREFIX_ABBREVIATIONS: &str = "Mr Mrs Ms Mx Dr Drs Prof Sen Rep Gov Gen Lt Col Maj Sgt Cpl Capt Adm Det Rev Hon Fr Hr \
    Sra Mme Mt vs v g e cf approx ca z bzw ggf inkl vgl sog evtl zzgl Nr";
/// Abbreviations that end a sentence only before a word that starts one.
const ABBREVIATIONS: &str = "St Ste Ft Jr Sr Inc Ltd Co Corp Bros Dept Ave Rd Fig Vol Art Sec Ch Eq Ref Abs Rs Ph Jan Feb \
    Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mio Mrd Tsd";
/// A single capital after one of these is a label, as in "vitamin D", and not an initial.
const LABELED_NOUNS: &str =
    "vitamin hepatitis type plan part group class grade zone series option category appendix war";
/// A number with a period after one of these is a German ordinal, as in "im 19. Jahrhundert".
const GERMAN_ORDINAL_DETERMINERS: &str = "am im vom zum zur beim der die das dem den des jede jeder jedes jeden";
/// The characters of Unicode's sentence break class `ATerm`.
const PERIODS: [char; 4] = ['.', '\u{2024}', '\u{fe52}', '\u{ff0e}'];
/// How much of each end of a gap after a period the segmenter is given.
const GAP_MARGIN_BYTES: usize = 64;

/// Returns the end offset of each sentence of `paragraph`, including its trailing whitespace. A sentence shorter than
/// `min_sentence_bytes` is joined to the next one.
pub fn find_sentence_ends(paragraph: &str, min_sentence_bytes: usize) -> Vec<usize> {
    // A line break inside a paragraph comes from line wrapping, but Unicode's rules treat it as a sentence boundary.
    let (shortened_text, removed_spans) = shorten_gaps(paragraph.replace(['\n', '\r'], " "));
    let mut removed_spans = removed_spans.into_iter().peekable();
    let mut end_offsets = Vec::new();
    let mut sentence_start = 0;
    let mut segment_end = 0;
    for segment in shortened_text.split_sentence_bounds() {
        segment_end += segment.len();
        while let Some(removed_span) = removed_spans.next_if(|span| span.start < segment_end) {
            segment_end += removed_span.len();
        }
        let is_long_enough = segment_end - sentence_start >= min_sentence_bytes;
        let following_text = &paragraph[segment_end..];
        if following_text.is_empty() || (is_long_enough && !ends_with_abbreviation(segment, following_text)) {
            end_offsets.push(segment_end);
            sentence_start = segment_end;
        }
    }
    end_offsets
}

/// Removes the middle of each long gap, meaning the non-alphanumeric characters after a period, and returns the rest
/// with the removed spans of `text`. The segmenter looks ahead to the next letter from every space or closing bracket
/// after a period (rule SB8), which is quadratic in the length of the gap.
fn shorten_gaps(text: String) -> (String, Vec<Range<usize>>) {
    let mut removed_spans = Vec::new();
    for (period_offset, period) in text.match_indices(PERIODS) {
        let gap_start = period_offset + period.len();
        let gap_length =
            text[gap_start..].find(|character: char| character.is_alphanumeric() || PERIODS.contains(&character));
        let gap_end = gap_length.map_or(text.len(), |length| gap_start + length);
        if gap_end - gap_start > 2 * GAP_MARGIN_BYTES {
            let start = text.floor_char_boundary(gap_start + GAP_MARGIN_BYTES);
            removed_spans.push(start..text.floor_char_boundary(gap_end - GAP_MARGIN_BYTES));
        }
    }
    if removed_spans.is_empty() {
        return (text, removed_spans);
    }
    let mut shortened_text = String::new();
    let mut offset = 0;
    for span in &removed_spans {
        shortened_text += &text[offset..span.start];
        offset = span.end;
    }
    (shortened_text + &text[offset..], removed_spans)
}

/// Whether the final period of `segment` belongs to an abbreviation, an initial, an ordinal or a name, so that the
/// sentence continues with `following_text`.
fn ends_with_abbreviation(segment: &str, following_text: &str) -> bool {
    let Some(text_before_period) = segment.trim_end().strip_suffix('.') else { return false };
    let mut words = text_before_period.rsplit([' ', '\u{a0}', '.', '(']);
    let last_word = words.next().unwrap_or_default();
    let previous_word = words.next().unwrap_or_default();
    let (next_word, remaining_text) = following_text
        .split_at(following_text.find(|next: char| !next.is_alphabetic()).unwrap_or(following_text.len()));

    // "VW ID. BUZZ", "the ID. SPACE VIZZION". Two acronyms alone are often a boundary, as in "in the US. NASA said".
    let word_after_next =
        remaining_text.strip_prefix(' ').and_then(|text| text.split(|next: char| !next.is_alphabetic()).next());
    let has_third_name_word =
        previous_word.starts_with(char::is_uppercase) || word_after_next.is_some_and(is_all_capitals);
    if last_word.len() == 2 && is_all_capitals(last_word) && is_all_capitals(next_word) && has_third_name_word {
        return true;
    }
    let previous_word = previous_word.to_lowercase();
    if matches!(last_word.len(), 1 | 2) && last_word.parse::<u8>().is_ok() {
        return contains_word(GERMAN_ORDINAL_DETERMINERS, &previous_word)
            || is_non_english_month(&next_word.to_lowercase());
    }
    let is_initial = last_word.chars().count() == 1
        && last_word.starts_with(char::is_uppercase)
        && !contains_word(LABELED_NOUNS, &previous_word);
    let starts_sentence = !remaining_text.starts_with('.')
        && (is_stop_word(next_word) || contains_word("He She They We These There However But", next_word));
    contains_word(PREFIX_ABBREVIATIONS, last_word)
        || ((is_initial || contains_word(ABBREVIATIONS, last_word)) && !starts_sentence)
}

/// Whether `word` has at least two letters, all of them uppercase, and is not a function word of uppercase prose.
fn is_all_capitals(word: &str) -> bool {
    word.chars().count() > 1 && word.chars().all(char::is_uppercase) && !is_stop_word(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_after_trailing_whitespace() {
        assert_eq!(find_sentence_ends("It sails. Yes. It docks.", 0), [10, 15, 24]);
    }

    #[test]
    fn ignores_abbreviations_and_line_wraps() {
        let paragraph = "Dr. Ek met\nProf. Berg in the U.S. Navy yard.";
        assert_eq!(find_sentence_ends(paragraph, 0), [paragraph.len()]);
    }

    #[test]
    fn splits_after_short_capitalized_word() {
        for (first, second) in [
            ("It docks in York Bay. ", "Boats wait."),
            ("It closes on Boxing Day. ", "Fares rise."),
            ("It opens in May. ", "Tickets sell out."),
            ("Salmon has vitamin D. ", "Adults need it."),
            ("It is sold in the U.S. ", "The price is low."),
            ("Ask J. A. Ek of Acme Inc. ", "He knows."),
            ("Sie fährt seit dem 3. Mai für ca. 2 Mio. Euro, z. B. Montags. ", "Das ist neu."),
        ] {
            let expected = [first.len(), first.len() + second.len()];
            assert_eq!(find_sentence_ends(&format!("{first}{second}"), 0), expected, "{first}");
        }
    }

    #[test]
    fn ignores_period_inside_all_capitals_name() {
        for sentence in ["VW's ID. SPACE VIZZION is a car.", "The VW ID. BUZZ is a van.", "See the ID. SPACE VIZZION."]
        {
            assert_eq!(find_sentence_ends(sentence, 0), [sentence.len()], "{sentence}");
        }
    }

    #[test]
    fn splits_between_acronyms_of_adjacent_sentences() {
        for (first, second) in [
            ("It is made in the US. ", "NASA buys it."),
            ("It was sold to Acme USA. ", "IBM UK objected."),
            ("Bring a Swedish ID. ", "A copy is not valid."),
            ("DO NOT OPEN. ", "KEEP DRY."),
            ("TURN IT ON. ", "KEEP DRY."),
        ] {
            let expected = [first.len(), first.len() + second.len()];
            assert_eq!(find_sentence_ends(&format!("{first}{second}"), 0), expected, "{first}");
        }
    }

    #[test]
    fn joins_short_sentence_to_next() {
        assert_eq!(find_sentence_ends("Wait. It sails today. Good.", 10), [22, 27]);
    }

    /// Without `shorten_gaps`, each gap takes 10^11 steps.
    #[test]
    fn splits_at_long_gaps_in_linear_time() {
        for gap in [" ", "\u{a0}", ")", "”"].map(|character| character.repeat(500_000)) {
            let sentence = format!("It sails.{gap} ");
            let expected = [sentence.len(), 2 * sentence.len(), 2 * sentence.len() + 9];
            assert_eq!(find_sentence_ends(&format!("{sentence}{sentence}$5 It is."), 0), expected);
            assert_eq!(find_sentence_ends(&format!("{sentence}today"), 0), [sentence.len() + 5]);
        }
    }
}
