//! Splits text into the chunks and terms of the index.

use footnote_text::{TokenKind, is_stop_word, stem_word, tokenize};

/// A document is indexed in chunks of at most this size, so that a query's terms count only if they occur together.
const MAX_CHUNK_BYTES: usize = 2000;

/// Splits `text` at line breaks where it can, and otherwise at spaces.
pub fn split_into_chunks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let window = &text[..text.floor_char_boundary(MAX_CHUNK_BYTES)];
        let find_end = |separator| window.rfind(separator).filter(|offset| *offset > MAX_CHUNK_BYTES / 2);
        let is_last = window.len() == text.len();
        let end_offset = if is_last { None } else { find_end('\n').or_else(|| find_end(' ')) };
        let (chunk, remaining_text) = text.split_at(end_offset.unwrap_or(window.len()));
        text = remaining_text;
        (!chunk.is_empty()).then_some(chunk)
    })
}

/// Returns the terms of `text`, each followed by a space: the stem of each word but the stop words, each group of
/// digits, and each character and bigram of a script that is written without spaces.
pub fn extract_terms(text: &str) -> String {
    let mut terms = String::with_capacity(text.len());
    let tokens = tokenize(text);
    for (index, token) in tokens.iter().enumerate() {
        let word = &text[token.span.clone()];
        match token.kind {
            TokenKind::Letters if !is_stop_word(word) => terms.extend([&*stem_word(word), " "]),
            TokenKind::Digits => {
                let groups = token.normalized.split(|character: char| !character.is_ascii_digit());
                terms.extend(groups.clone().flat_map(|group| [group, " "]));
                // So that "412000" finds "412,000".
                if groups.clone().count() > 1 {
                    terms.extend(groups.chain([" "]));
                }
            }
            TokenKind::UnspacedChar => {
                terms.extend([word, " "]);
                if let Some(next) = tokens.get(index + 1)
                    && next.kind == TokenKind::UnspacedChar
                    && token.is_adjacent_to(next)
                {
                    terms.extend([&text[token.span.start..next.span.end], " "]);
                }
            }
            TokenKind::Letters | TokenKind::Symbol => {}
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If these terms change, raise the version in `TERMS_FIELD`, so that stored indexes are rebuilt.
    #[test]
    fn extracts_stems_digit_groups_and_bigrams() {
        assert_eq!(
            extract_terms("The Ferries carried 412,000 to Café 渡轮."),
            "ferri carri 412 000 412000 cafe 渡 渡轮 轮 "
        );
    }

    #[test]
    fn splits_any_text_into_bounded_chunks_without_loss() {
        let mut rng = fastrand::Rng::with_seed(3);
        for alphabet in [&["a", "é", "渡"][..], &["word", " "], &["line", " ", "渡", "\n"]] {
            let text: String = (0..5000).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            assert!(split_into_chunks(&text).all(|chunk| chunk.len() <= MAX_CHUNK_BYTES));
            assert_eq!(split_into_chunks(&text).collect::<String>(), text);
        }
    }
}
