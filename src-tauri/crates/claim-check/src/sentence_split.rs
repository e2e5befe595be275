//! Splits a paragraph of the answer tree into sentences, including inside bold and italic nodes.

use footnote_domain::{Inline, to_plain_text};
use footnote_text::{find_sentence_ends, is_stop_word};

use crate::quotations::find_quoted_spans;

/// A shorter segment, such as the "1." of a list, is joined to the next sentence.
const MIN_SENTENCE_BYTES: usize = 4;

/// Partitions `content` into sentences. A citation belongs to the preceding sentence on either side of its period.
pub fn split_into_sentences(content: Vec<Inline>) -> Vec<Vec<Inline>> {
    let mut citation_offsets = Vec::new();
    collect_citation_offsets(&content, &mut 0, &mut citation_offsets);
    let split_offsets = find_split_offsets(&to_plain_text(&content), &citation_offsets);
    InlineSplitter { offset: 0, split_offsets: &split_offsets }.split_inlines(content)
}

/// Appends the offset of each citation in the plain text of `content`, which starts at `offset`.
fn collect_citation_offsets(content: &[Inline], offset: &mut usize, citation_offsets: &mut Vec<usize>) {
    for inline in content {
        match inline {
            Inline::Citation { .. } => citation_offsets.push(*offset),
            Inline::Strong { content } | Inline::Emphasis { content } => {
                collect_citation_offsets(content, offset, citation_offsets)
            }
            _ => *offset += to_plain_text(std::slice::from_ref(inline)).len(),
        }
    }
}

/// Returns the start of the next sentence if the citation at `offset` is next to a final period. Such a period ends a
/// sentence even after an abbreviation.
fn find_boundary_at_citation(text: &str, offset: usize) -> Option<usize> {
    let (preceding_text, following_text) = text.split_at(offset);
    let next_sentence = match following_text.strip_prefix(". ") {
        Some(next_sentence) => next_sentence,
        None if preceding_text.ends_with('.') => {
            following_text.strip_prefix(' ').filter(|next| next.starts_with(char::is_uppercase))?
        }
        None => return None,
    };
    Some(text.len() - next_sentence.trim_start().len())
}

/// Returns the sentence boundaries within `text`, including line breaks, except those inside a quotation.
fn find_split_offsets(text: &str, citation_offsets: &[usize]) -> Vec<usize> {
    let mut offsets: Vec<usize> =
        citation_offsets.iter().filter_map(|offset| find_boundary_at_citation(text, *offset)).collect();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        offsets.extend(find_sentence_ends(line, MIN_SENTENCE_BYTES).into_iter().map(|offset| line_start + offset));
        line_start += line.len();
    }
    let quoted_spans = find_quoted_spans(text);
    let is_quoted = |offset: usize| quoted_spans.iter().any(|span| span.start < offset && offset <= span.end);
    offsets.sort_unstable();
    offsets.dedup();
    offsets.retain(|offset| *offset < text.len() && !is_quoted(*offset) && !is_inside_name(text, *offset));
    offsets
}

/// Whether `offset` follows the exclamation mark of a name such as "Yahoo! Finance".
fn is_inside_name(text: &str, offset: usize) -> bool {
    let Some(preceding_text) = text[..offset].strip_suffix("! ") else { return false };
    let next_word = text[offset..].split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
    preceding_text.rsplit(' ').next().is_some_and(|word| word.starts_with(char::is_uppercase))
        && !is_stop_word(next_word)
}

struct InlineSplitter<'a> {
    /// The offset of the next inline in the paragraph's plain text.
    offset: usize,
    /// The sentence boundaries that have not been passed, in ascending order.
    split_offsets: &'a [usize],
}

impl InlineSplitter<'_> {
    /// Returns at least one sentence. The first and the last can be partial or empty.
    fn split_inlines(&mut self, content: Vec<Inline>) -> Vec<Vec<Inline>> {
        let mut sentences = vec![Vec::new()];
        for inline in content {
            match inline {
                Inline::Text { text } => self.split_text(text, &mut sentences),
                Inline::Strong { content } => {
                    self.split_formatted(content, |content| Inline::Strong { content }, &mut sentences)
                }
                Inline::Emphasis { content } => {
                    self.split_formatted(content, |content| Inline::Emphasis { content }, &mut sentences)
                }
                Inline::Citation { .. } => append_inline(&mut sentences, inline),
                _ => self.append_unsplittable(inline, &mut sentences),
            }
        }
        sentences
    }

    fn split_text(&mut self, mut text: String, sentences: &mut Vec<Vec<Inline>>) {
        while let [split_offset, later_offsets @ ..] = self.split_offsets
            && *split_offset < self.offset + text.len()
        {
            let remaining_text = text.split_off(split_offset.saturating_sub(self.offset));
            self.offset += text.len();
            append_inline(sentences, Inline::Text { text });
            sentences.push(Vec::new());
            text = remaining_text;
            self.split_offsets = later_offsets;
        }
        self.offset += text.len();
        append_inline(sentences, Inline::Text { text });
    }

    /// Splits the `content` of a bold or italic node, and applies `wrap_content` to the part in each sentence.
    fn split_formatted(
        &mut self,
        content: Vec<Inline>,
        wrap_content: fn(Vec<Inline>) -> Inline,
        sentences: &mut Vec<Vec<Inline>>,
    ) {
        for (index, mut part) in self.split_inlines(content).into_iter().enumerate() {
            if index > 0 {
                sentences.push(Vec::new());
            }
            // Markdown cannot close emphasis after whitespace, so the whitespace is moved out of the node.
            let trailing_whitespace = match part.last_mut() {
                Some(Inline::Text { text }) => text.split_off(text.trim_end().len()),
                _ => String::new(),
            };
            part.retain(|inline| !is_empty_text(inline));
            if !part.is_empty() {
                append_inline(sentences, wrap_content(part));
            }
            append_inline(sentences, Inline::from_text(trailing_whitespace));
        }
    }

    /// Appends an inline such as a link or a code span, and discards the boundaries inside it.
    fn append_unsplittable(&mut self, inline: Inline, sentences: &mut Vec<Vec<Inline>>) {
        if self.split_offsets.first().is_some_and(|split_offset| *split_offset <= self.offset) {
            sentences.push(Vec::new());
        }
        self.offset += to_plain_text(std::slice::from_ref(&inline)).len();
        let passed_count = self.split_offsets.partition_point(|split_offset| *split_offset < self.offset);
        self.split_offsets = &self.split_offsets[passed_count..];
        append_inline(sentences, inline);
    }
}

fn append_inline(sentences: &mut [Vec<Inline>], inline: Inline) {
    if !is_empty_text(&inline) {
        sentences.last_mut().expect("`sentences` is initialized with one element").push(inline);
    }
}

fn is_empty_text(inline: &Inline) -> bool {
    matches!(inline, Inline::Text { text } if text.is_empty())
}
