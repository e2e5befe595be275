//! Finds the text that the user selected in a source, so that a citation can lead to it.

use footnote_claim_check::{build_evidence, locate_quotation};
use footnote_domain::{EditError, Evidence, SourceSelection, Span};

use crate::{Result, engine::Engine};

impl Engine {
    pub fn locate_source_selection(&self, conversation_id: &str, selection: &SourceSelection) -> Result<Evidence> {
        let SourceSelection { source_number, snapshot_id, text, preceding_text } = selection;
        let document = self.history.load_snapshot(conversation_id, *snapshot_id)?;
        let span = locate_text(&document.text, preceding_text, text)
            .or_else(|| locate_text(&document.text, "", text))
            .or_else(|| locate_quotation(text, &document.text))
            .ok_or(EditError::SelectionNotFound { source_number: *source_number })?;
        Ok(build_evidence(*source_number, *snapshot_id, &document, span))
    }
}

/// Returns the span of the first occurrence of `text` after `preceding_text`. Whitespace is ignored, since the window
/// lays it out differently.
fn locate_text(document_text: &str, preceding_text: &str, text: &str) -> Option<Span> {
    let [haystack, prefix, needle] =
        [document_text, preceding_text, text].map(|text| text.split_whitespace().collect::<String>());
    let start_offset = haystack.find(&format!("{prefix}{needle}"))? + prefix.len();
    let skipped_count = haystack[..start_offset].chars().count();
    let visible_characters = document_text.char_indices().filter(|(_, character)| !character.is_whitespace());
    let spans = visible_characters.skip(skipped_count).take(needle.chars().count());
    spans.map(|(offset, character)| offset..offset + character.len_utf8()).reduce(|first, last| first.start..last.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locates_the_occurrence_after_the_preceding_text_regardless_of_whitespace() {
        let text = "Été: 5 km.\nWinter:  5\nkm.";
        assert_eq!(locate_text(text, "", "5 km"), Some(7..11));
        assert_eq!(locate_text(text, "Winter: ", " 5 km ").map(|span| &text[span]), Some("5\nkm"));
        assert_eq!(locate_text(text, "", "6 km"), None);
        assert_eq!(locate_text(text, "Winter", " "), None);
    }
}
