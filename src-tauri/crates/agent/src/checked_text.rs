//! [`CheckedText`]: the text of Check mode, which sources are independent of it, and which sentences are left to check.

use std::collections::HashSet;

use footnote_claim_check::Fingerprint;
use footnote_domain::normalize_whitespace;
use footnote_sources::SourceRegistry;
use footnote_text::find_sentence_ends;
use itertools::Itertools;

use crate::word_overlap::collect_stems;

/// A line with fewer content words is taken for a title or a greeting. One fewer suffices before a full stop.
const MIN_SENTENCE_STEMS: usize = 3;
/// A longer attachment is a reference work and not a text to check.
const MAX_ATTACHED_TEXT_BYTES: usize = 400_000;

pub struct CheckedText<'a> {
    sources: &'a SourceRegistry,
    question: SplitText,
    /// The user's files and pasted texts that are sources.
    attachments: Vec<SplitText>,
}

struct SplitText {
    fingerprint: Fingerprint,
    /// Each sentence with its stems.
    sentences: Vec<(String, HashSet<String>)>,
}

impl SplitText {
    fn new(text: &str) -> Self {
        // A line that starts in lower case continues a wrapped sentence.
        let lines = text.lines().map(normalize_whitespace).coalesce(|line, next_line| {
            if next_line.starts_with(char::is_lowercase) {
                Ok(format!("{line} {next_line}"))
            } else {
                Err((line, next_line))
            }
        });
        let mut sentences = Vec::new();
        for line in lines {
            for (start, end) in [0].into_iter().chain(find_sentence_ends(&line, 0)).tuple_windows() {
                let sentence = line[start..end].trim();
                sentences.push((sentence.to_owned(), collect_stems(sentence)));
            }
        }
        Self { fingerprint: Fingerprint::from_text(text), sentences }
    }

    /// Returns the index of the sentence that is most like `claim_text`, if it has half of the claim's content words.
    fn find_sentence(&self, claim_text: &str) -> Option<usize> {
        self.match_sentence(claim_text).map(|(index, _)| index)
    }

    /// Like [`Self::find_sentence`], and also returns the number of common words.
    fn match_sentence(&self, claim_text: &str) -> Option<(usize, usize)> {
        let claim_stems = collect_stems(claim_text);
        let scores = self
            .sentences
            .iter()
            .map(|(_, stems)| (stems.intersection(&claim_stems).count(), usize::MAX - stems.len()));
        let (index, (common_count, _)) = scores.enumerate().max_by_key(|(_, score)| *score)?;
        (common_count > 0 && common_count * 2 >= claim_stems.len()).then_some((index, common_count))
    }
}

fn can_hold_claim(sentence: &str, stems: &HashSet<String>) -> bool {
    stems.len() + usize::from(sentence.ends_with(['.', '!', '。'])) >= MIN_SENTENCE_STEMS
}

impl<'a> CheckedText<'a> {
    pub fn new(question: &str, sources: &'a SourceRegistry) -> Self {
        let attachments = (1..=sources.count_sources() as u32)
            .filter(|number| sources.get_source(*number).is_some_and(|source| source.origin.is_from_user()))
            .filter_map(|number| sources.load_source_with_document(number))
            .filter(|(_, document)| document.text.len() <= MAX_ATTACHED_TEXT_BYTES)
            .map(|(_, document)| SplitText::new(&document.text));
        Self { sources, question: SplitText::new(question), attachments: attachments.collect() }
    }

    /// A request such as "Check this report on ferry passengers" shares words with a claim, but fewer than the report.
    fn is_from_question(&self, claim_text: &str) -> bool {
        let count_words =
            |text: &SplitText| text.match_sentence(claim_text).map_or(0, |(_, common_count)| common_count);
        let question_count = count_words(&self.question);
        question_count > 0 && self.attachments.iter().all(|text| count_words(text) <= question_count)
    }

    /// Whether source `source_number` may be evidence for `claim_text`. A claim that is not in the question was taken
    /// from an attachment, so for it neither an attachment nor a copy of one is.
    pub fn is_independent(&self, source_number: u32, claim_text: &str) -> bool {
        let Some((source, document)) = self.sources.load_source_with_document(source_number) else { return false };
        let is_copy_of = |text: &SplitText| text.fingerprint.is_copied_by(&document.text);
        if self.is_from_question(claim_text) {
            return !is_copy_of(&self.question);
        }
        !source.origin.is_from_user() && !self.attachments.iter().chain([&self.question]).any(is_copy_of)
    }

    /// Returns the sentences from which none of `claim_texts` was taken. They are those of the question, unless more of
    /// the claims are absent from it than present, and are in an attachment.
    pub fn list_unchecked_sentences(&self, claim_texts: &[String]) -> Vec<String> {
        let (question_claims, other_claims): (Vec<_>, Vec<_>) =
            claim_texts.iter().partition(|claim| self.is_from_question(claim));
        let count_claims =
            |text: &SplitText| other_claims.iter().filter(|claim| text.find_sentence(claim).is_some()).count();
        let attachment = self.attachments.iter().max_by_key(|text| count_claims(text));
        let text = attachment.filter(|text| count_claims(text) > question_claims.len()).unwrap_or(&self.question);

        let checked_sentences: HashSet<&String> =
            claim_texts.iter().filter_map(|claim| Some(&text.sentences[text.find_sentence(claim)?].0)).collect();
        let sentences = text
            .sentences
            .iter()
            .filter(|(sentence, stems)| can_hold_claim(sentence, stems) && !checked_sentences.contains(sentence));
        sentences.map(|(sentence, _)| sentence.clone()).unique().collect()
    }
}
