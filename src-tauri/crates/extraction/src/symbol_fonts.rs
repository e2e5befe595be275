//! Decodes text that is set in a symbol font, where the code of "m" draws "µ" and that of "ü" draws a check mark.

use std::borrow::Cow;

/// Adobe's Symbol encoding from 0x20 to 0x7E.
const SYMBOL_LOW_CHARS: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
/// Adobe's Symbol encoding from 0xA0 to 0xFE.
const SYMBOL_HIGH_CHARS: &str =
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";
/// Windows maps the codes of a symbol font to the Private Use Area, starting at this code point.
const PRIVATE_USE_OFFSET: u32 = 0xF000;

#[derive(Clone, Copy)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
    Wingdings2,
    Wingdings3,
    Webdings,
}

impl SymbolFont {
    fn from_name(font_name: &str) -> Option<Self> {
        let fonts = [
            ("Symbol", Self::Symbol),
            ("SymbolMT", Self::Symbol),
            ("Wingdings", Self::Wingdings),
            ("Wingdings-Regular", Self::Wingdings),
            ("Wingdings2", Self::Wingdings2),
            ("Wingdings3", Self::Wingdings3),
            ("Webdings", Self::Webdings),
        ];
        let letters = font_name.bytes().filter(|byte| *byte != b' ').map(|byte| byte.to_ascii_lowercase());
        let is_match = |name: &str| name.bytes().map(|byte| byte.to_ascii_lowercase()).eq(letters.clone());
        fonts.into_iter().find(|(name, _)| is_match(name)).map(|(_, font)| font)
    }

    /// `font_family` is a CSS list of names, of which the first counts.
    pub fn from_family(font_family: &str) -> Option<Self> {
        Self::from_name(font_family.split(',').next()?.trim_matches([' ', '"', '\'']))
    }

    /// Characters that the font lacks are kept, because they are drawn in another font.
    pub fn decode_text(self, text: &str) -> String {
        let decode_char = |character: char| {
            let code = get_private_use_code(character).or(u8::try_from(character).ok());
            code.filter(|_| !character.is_whitespace()).map_or(character, |code| self.decode_code(code))
        };
        text.chars().map(decode_char).collect()
    }

    /// Of the pictograph fonts, only the glyphs that state something are mapped: boxes, marks, arrows and faces.
    fn decode_code(self, code: u8) -> char {
        let get_char = |chars: &str, first_code: u8| chars.chars().nth(usize::from(code - first_code));
        let character = match (self, code) {
            (_, ..=0x20) => Some(char::from(code)),
            (Self::Symbol, 0xA0..) => get_char(SYMBOL_HIGH_CHARS, 0xA0),
            (Self::Symbol, _) => get_char(SYMBOL_LOW_CHARS, 0x20),
            (Self::Wingdings, 0x28 | 0x29) => Some('☎'),
            (Self::Wingdings, 0x2A | 0x2B) => Some('✉'),
            (Self::Wingdings, 0x4A..=0x4C) => get_char("☺😐☹", 0x4A),
            (Self::Wingdings, 0x6C | 0xA4) => Some('●'),
            (Self::Wingdings, 0x6D | 0xA1) => Some('○'),
            (Self::Wingdings, 0x6E) => Some('■'),
            (Self::Wingdings, 0x6F..=0x72 | 0xA8) | (Self::Wingdings2, 0x2A | 0xA3) | (Self::Webdings, 0x63) => {
                Some('☐')
            }
            (Self::Wingdings, 0x73..=0x77 | 0x9E | 0x9F | 0xA7 | 0xD8) => Some('•'),
            (Self::Wingdings, 0x78 | 0xFD) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => Some('☒'),
            (Self::Wingdings, 0x81..=0x8A) => get_char("①②③④⑤⑥⑦⑧⑨⑩", 0x81),
            (Self::Wingdings, 0x8C..=0x95) => get_char("❶❷❸❹❺❻❼❽❾❿", 0x8C),
            (Self::Wingdings, 0xAB) => Some('★'),
            (Self::Wingdings, 0xDF..=0xF4) => get_char("←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕", 0xDF),
            (Self::Wingdings, 0xFB) | (Self::Wingdings2, 0x4F) | (Self::Webdings, 0x72) => Some('✗'),
            (Self::Wingdings, 0xFC) | (Self::Wingdings2, 0x50) | (Self::Webdings, 0x61) => Some('✓'),
            (Self::Wingdings, 0xFE) | (Self::Wingdings2, 0x52) => Some('☑'),
            (Self::Wingdings3, 0x70..=0x75) => get_char("▲▼△▽◀▶", 0x70),
            (Self::Webdings, 0x33..=0x36) => get_char("◀▶▲▼", 0x33),
            _ => None,
        };
        character.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

/// Returns `None` unless `font_name` is a symbol font, and U+FFFD for a glyph that has no mapping.
pub fn decode_symbol(font_name: &str, code: u8) -> Option<char> {
    SymbolFont::from_name(font_name).map(|font| font.decode_code(code))
}

/// Returns `text` unchanged unless `font_name` is a symbol font.
pub fn decode_symbol_text<'a>(font_name: &str, text: &'a str) -> Cow<'a, str> {
    SymbolFont::from_name(font_name).map_or(text.into(), |font| font.decode_text(text).into())
}

/// Returns the font's own code for a `character` from U+F000 to U+F0FF.
pub fn get_private_use_code(character: char) -> Option<u8> {
    u32::from(character).checked_sub(PRIVATE_USE_OFFSET)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_only_text_in_symbol_fonts() {
        for (font_name, text, expected) in [
            ("Symbol", "75 m a D \u{F0A3}\u{F0B3}\u{F0B1}\u{F0B4} -2 ≈", "75 µ α Δ ≤≥±× −2 ≈"),
            ("wingdings", "üûþ¨àñ", "✓✗☑☐→⇧"),
            ("Wingdings 2", "PR£", "✓☑☐"),
            ("Segoe UI Symbol", "mg", "mg"),
        ] {
            assert_eq!(decode_symbol_text(font_name, text), expected);
        }
    }
}
