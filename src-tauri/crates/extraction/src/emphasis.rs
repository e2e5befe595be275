//! Plain-text notation for the formatting that changes meaning: superscript, subscript and strikethrough.

pub const STRIKETHROUGH_MARKER: &str = "~~";

/// Maps a digit or sign to its Unicode superscript, so that 10⁶ is not extracted as 106.
pub fn to_superscript_char(character: char) -> char {
    translate_char(character, "0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
}

pub fn format_superscript(text: &str) -> String {
    // A lone "n" is an exponent, unlike the "n" of "2nd".
    if text == "n" { "ⁿ".into() } else { text.chars().map(to_superscript_char).collect() }
}

/// Uses Unicode subscripts only if `preceding_text` ends in a digit, where 101₂ would otherwise become 1012.
/// Elsewhere the digits stay ASCII, because queries spell CO₂ as `CO2`.
pub fn format_subscript(preceding_text: &str, text: &str) -> String {
    if !preceding_text.ends_with(|c: char| c.is_ascii_digit()) {
        return text.into();
    }
    text.chars().map(|character| translate_char(character, "0123456789", "₀₁₂₃₄₅₆₇₈₉")).collect()
}

/// Maps a character of `source_chars` to the one at the same index of `target_chars`. Others are unchanged.
fn translate_char(character: char, source_chars: &str, target_chars: &str) -> char {
    let mut pairs = source_chars.chars().zip(target_chars.chars());
    pairs.find(|(source, _)| *source == character).map_or(character, |(_, target)| target)
}

/// Wraps `text` in `~~`, inside any surrounding whitespace. Such text is visible but no longer valid.
pub fn format_strikethrough(text: &str) -> String {
    match text.trim() {
        "" => text.into(),
        content => text.replacen(content, &format!("{STRIKETHROUGH_MARKER}{content}{STRIKETHROUGH_MARKER}"), 1),
    }
}

/// Merges adjacent strikethrough runs. Word processors split runs at any position, even inside a number.
pub fn merge_strikethrough_runs(text: &str) -> String {
    text.replace("~~~~", "").replace("~~ ~~", " ")
}

pub fn format_checkbox(is_checked: bool) -> &'static str {
    if is_checked { "☒" } else { "☐" }
}
