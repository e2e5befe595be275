//! Recognizes the note above a table that states the unit of its numbers, such as "(in thousands of euros)".

use footnote_domain::{Document, PartKind};
use footnote_text::{TokenKind, WordClass, is_year, tokenize};

const MAX_NOTE_BYTES: usize = 160;
/// The normalized tokens that introduce a unit.
const UNIT_PREFIXES: [&str; 6] = ["in", "en", "em", "в", ":", "("];

/// Turns the unit notes directly above each table into captions, so that they are shown with every quoted row.
pub fn mark_unit_notes_as_captions(document: &mut Document) {
    let mut is_above_table = false;
    for part in document.parts.iter_mut().rev() {
        if is_above_table && part.kind == PartKind::Paragraph && is_unit_note(&document.text[part.span.clone()]) {
            part.kind = PartKind::TableCaption;
        }
        is_above_table = matches!(part.kind, PartKind::TableCaption | PartKind::TableHeader | PartKind::TableRow);
    }
}

/// A text with an amount of its own is a statement, which must remain quotable.
pub(super) fn is_unit_note(text: &str) -> bool {
    if text.len() > MAX_NOTE_BYTES {
        return false;
    }
    let tokens = tokenize(text);
    let is_thousands_marker = |digits: &str| digits.starts_with("000");
    let mut numbers = tokens.iter().filter(|token| token.kind == TokenKind::Digits).map(|token| &*token.normalized);
    let has_unit = tokens.array_windows().any(|[previous, token]| {
        let is_prefix = previous.is_any_of(&UNIT_PREFIXES) || text[previous.span.clone()].ends_with(['$', '€', '£']);
        is_thousands_marker(&token.normalized)
            || (is_prefix && matches!(token.class, WordClass::Scale(_) | WordClass::Unit(_)))
    });
    (has_unit || text.strip_circumfix('(', ')').is_some())
        && numbers.all(|digits| is_year(digits) || is_thousands_marker(digits))
}
