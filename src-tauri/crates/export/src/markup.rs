//! Escapes text for HTML and XML.

/// Escapes `text` for element content or a double-quoted attribute. Control characters other than tab and line feed,
/// and the noncharacters U+FFFE and U+FFFF, become spaces, since XML cannot represent them.
pub fn escape_markup(text: &str) -> String {
    let is_invalid = |character: char| {
        character.is_control() && !matches!(character, '\t' | '\n') || matches!(character, '\u{fffe}' | '\u{ffff}')
    };
    quick_xml::escape::partial_escape(text.replace(is_invalid, " ")).replace('"', "&quot;")
}
