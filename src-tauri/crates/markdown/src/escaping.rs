//! Decides which punctuation needs no backslash. comrak escapes every `$`, `[`, `_`, `!` and `#`, which makes Markdown
//! hard to read raw. A character is exempted only where CommonMark, GitHub, Obsidian and pandoc all read it as text.

use crate::markers::find_citation_markers;

/// A bracketed number from this one up is taken for a year and not for a source.
const MIN_YEAR: u32 = 1000;

#[derive(Clone, Copy)]
pub struct TextContext {
    /// Whether citations are written as `[1]`, so that the same characters in text must be told apart from them.
    pub has_bracketed_citations: bool,
    /// Whether the document has a formula, whose delimiter could close a price's dollar sign.
    pub has_formula: bool,
    pub is_link_label: bool,
    pub follows_citation: bool,
}

pub enum TextSegment<'a> {
    /// Left to comrak's escaping.
    Escapable(&'a str),
    /// Markdown that is written as it is.
    Verbatim(&'a str),
}

/// `text` is a maximal run of text: what precedes and follows it is markup, or the boundary of its block.
pub fn split_text(text: &str, context: TextContext) -> Vec<TextSegment<'_>> {
    if context.is_link_label {
        return vec![TextSegment::Escapable(text)];
    }
    let mut segments = Vec::new();
    let mut segment_start = 0;
    for (offset, character) in text.match_indices(|character: char| character.is_ascii_punctuation()) {
        let (before, after) = (&text[..offset], &text[offset + 1..]);
        let verbatim_text = match character {
            // comrak does not escape it, and pandoc reads "x^2+y^2" as a superscript.
            "^" if may_open_superscript(after) => r"\^",
            _ if is_inert(character, before, after, context) => character,
            _ => continue,
        };
        segments.extend((segment_start < offset).then(|| TextSegment::Escapable(&text[segment_start..offset])));
        segments.push(TextSegment::Verbatim(verbatim_text));
        segment_start = offset + 1;
    }
    segments.extend((segment_start < text.len()).then(|| TextSegment::Escapable(&text[segment_start..])));
    segments
}

/// Whether `character` is plain text between `before` and `after`.
fn is_inert(character: &str, before: &str, after: &str, context: TextContext) -> bool {
    let precedes_digit = after.starts_with(|next: char| next.is_ascii_digit());
    let is_inside_line = !before.trim_end().is_empty();
    match character {
        // A dollar sign before a digit cannot close a formula.
        "$" => precedes_digit && !context.has_formula,
        "_" => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
        "!" => after.starts_with(|next| next != '['),
        "#" => precedes_digit && is_inside_line || before.ends_with(char::is_alphanumeric),
        "<" => precedes_digit || after.starts_with([' ', '=']),
        ">" => is_inside_line,
        // A tilde after a space cannot close a strikethrough or a subscript.
        "~" => precedes_digit && before.ends_with(' '),
        "*" => is_inside_line && before.ends_with(' ') && after.starts_with(' '),
        "[" => is_plain_bracket(before, after, context),
        // Every opening bracket that it could complete a link with is escaped.
        "]" => before.rfind(['[', ']']).is_none_or(|offset| !resembles_citation(&before[offset..], context)),
        _ => false,
    }
}

/// Whether the `[` between `before` and `after` starts no link, definition, footnote, wiki link, callout or checkbox.
fn is_plain_bracket(before: &str, after: &str, context: TextContext) -> bool {
    let Some(end_offset) = after.find(['[', ']']) else { return false };
    let (label, remainder) = after.split_at(end_offset);
    let follows_markup = before.ends_with(['[', ']', '^']) || (before.is_empty() && context.follows_citation);
    !follows_markup
        && !resembles_citation(&format!("[{label}"), context)
        && label.starts_with(char::is_alphanumeric)
        && !label.eq_ignore_ascii_case("x")
        && remainder.strip_prefix(']').is_some_and(|following_text| !following_text.starts_with(['(', '[', '{', ':']))
}

/// Whether `unclosed_marker`, such as `[1`, could be taken for a citation once its bracket is closed.
fn resembles_citation(unclosed_marker: &str, context: TextContext) -> bool {
    context.has_bracketed_citations
        && !find_citation_markers(&format!("{unclosed_marker}]"), |number| number < MIN_YEAR).is_empty()
}

/// Whether a second caret can follow before the next space: in `after`, or in a footnote reference at its end.
fn may_open_superscript(after: &str) -> bool {
    !after.chars().find(|&next| next == '^' || next.is_whitespace()).is_some_and(char::is_whitespace)
}
