//! The font table, which determines how the bytes of text are decoded.

use encoding_rs::{Encoding, WINDOWS_1252};
use rustc_hash::FxHashMap;

use crate::symbol_fonts::{decode_symbol, decode_symbol_text};

/// The code page of each `\fcharset` that does not use the document's.
const CHARSET_CODE_PAGES: [(i32, i32); 16] = [
    (0, 1252),
    (77, 10000),
    (89, 10007),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

#[derive(Default)]
pub struct Fonts {
    fonts_by_id: FxHashMap<i32, Font>,
    pub default_id: i32,
    pub default_encoding: Option<&'static Encoding>,
}

#[derive(Default)]
struct Font {
    name: String,
    encoding: Option<&'static Encoding>,
}

impl Fonts {
    pub fn append_name(&mut self, font_id: i32, text: &str) {
        self.fonts_by_id.entry(font_id).or_default().name.push_str(text.trim_matches([' ', ';']));
    }

    pub fn set_charset(&mut self, font_id: i32, charset: i32) {
        if let Some((_, code_page)) = CHARSET_CODE_PAGES.iter().find(|(known_charset, _)| *known_charset == charset) {
            self.set_code_page(font_id, *code_page);
        }
    }

    pub fn set_code_page(&mut self, font_id: i32, code_page: i32) {
        self.fonts_by_id.entry(font_id).or_default().encoding = find_encoding(code_page);
    }

    /// `font_id` is `None` for the default font.
    fn find_font(&self, font_id: Option<i32>) -> Option<&Font> {
        self.fonts_by_id.get(&font_id.unwrap_or(self.default_id))
    }

    pub fn decode_bytes(&self, font_id: Option<i32>, bytes: &[u8]) -> String {
        let font = self.find_font(font_id);
        let symbols = font.and_then(|font| bytes.iter().map(|byte| decode_symbol(&font.name, *byte)).collect());
        symbols.unwrap_or_else(|| {
            let encoding = font.and_then(|font| font.encoding).or(self.default_encoding).unwrap_or(WINDOWS_1252);
            encoding.decode_without_bom_handling(bytes).0.into()
        })
    }

    /// Decodes the parameters of `\u` control words, which can be codes of a symbol font.
    pub fn decode_code_units(&self, font_id: Option<i32>, code_units: &[u16]) -> String {
        let font_name = self.find_font(font_id).map_or("", |font| &font.name);
        decode_symbol_text(font_name, &String::from_utf16_lossy(code_units)).into()
    }
}

pub fn find_encoding(code_page: i32) -> Option<&'static Encoding> {
    codepage::to_encoding_no_replacement(code_page.try_into().ok()?)
}
