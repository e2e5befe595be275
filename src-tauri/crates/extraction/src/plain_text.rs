//! Parses plain text into paragraphs, list items and pipe-separated table rows. The text itself is not modified.

use std::ops::RangeInclusive;

use footnote_domain::{Document, Part, PartKind};

/// The line lengths at which editors and mail clients hard-wrap text.
const WRAPPED_LINE_CHARS: RangeInclusive<usize> = 45..=100;

pub fn parse_plain_text(text: &str) -> Document {
    let mut parts: Vec<Part> = Vec::new();
    let mut line_end = 0;
    let mut follows_wrapped_line = false;
    for raw_line in text.split_inclusive(['\n', '\r', '\x0c']) {
        line_end += raw_line.len();
        let line = raw_line.trim();
        if line.is_empty() {
            // The LF of a CRLF is not a blank line.
            follows_wrapped_line &= raw_line == "\n" && text[..line_end].ends_with("\r\n");
            continue;
        }
        let start = line_end - raw_line.trim_start().len();
        let span = start..start + line.len();
        let kind = classify_line(line, parts.last().map(|part| part.kind));
        match parts.last_mut() {
            Some(previous) if follows_wrapped_line && kind == PartKind::Paragraph => previous.span.end = span.end,
            _ => parts.push(Part { kind, span }),
        }
        follows_wrapped_line = matches!(kind, PartKind::Paragraph | PartKind::ListItem)
            && WRAPPED_LINE_CHARS.contains(&line.chars().count());
    }
    Document { text: text.into(), parts, ..Document::default() }
}

fn classify_line(line: &str, previous_kind: Option<PartKind>) -> PartKind {
    if line.starts_with(['-', '*', '•']) {
        PartKind::ListItem
    } else if !line.contains(" | ") {
        PartKind::Paragraph
    } else if matches!(previous_kind, Some(PartKind::TableHeader | PartKind::TableRow)) {
        PartKind::TableRow
    } else {
        PartKind::TableHeader
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_wrapped_lines_with_any_line_ending() {
        let text =
            "Notice\n\nThe reading room will be closed for the whole of the month\nof May.\nRoom | Seats\nEast | 12\n";
        for line_ending in ["\n", "\r\n", "\r"] {
            let document = parse_plain_text(&text.replace('\n', line_ending));
            let kinds: Vec<_> = document.parts.iter().map(|part| part.kind).collect();
            assert_eq!(kinds, [PartKind::Paragraph, PartKind::Paragraph, PartKind::TableHeader, PartKind::TableRow]);
            assert!(document.text[document.parts[1].span.clone()].ends_with("of May."));
        }
    }
}
