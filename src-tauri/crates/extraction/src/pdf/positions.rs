//! Lists the characters of a page with their positions, for highlighting.

use hayro_interpret::{hayro_syntax::page::Page, kurbo::Rect};

use super::{annotations::Annotations, canvas::PageGlyph, page::PageInterpreter};

const ASCENT_EM: f64 = 0.85;
const DESCENT_EM: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub struct PageCharacter {
    pub character: char,
    /// In the coordinates of the displayed page, rotated by `-angle_degrees` so that the text is horizontal.
    pub bounds: Rect,
    pub angle_degrees: i32,
}

/// In points for a PDF.
#[derive(Default)]
pub struct PagePositions {
    /// In drawing order.
    pub characters: Vec<PageCharacter>,
    /// The form fields whose values are missing from `characters` and from the rendered page.
    pub undrawn_values: Vec<(Rect, String)>,
}

pub fn read_page_positions(page: &Page) -> PagePositions {
    let to_character = |PageGlyph { glyph, angle_degrees, .. }| {
        let top = glyph.baseline - ASCENT_EM * glyph.font_size;
        let bounds = Rect::new(glyph.left, top, glyph.right, glyph.baseline + DESCENT_EM * glyph.font_size);
        PageCharacter { character: glyph.character, bounds, angle_degrees }
    };
    let glyphs = PageInterpreter::default().list_glyphs(page);
    let undrawn_values = Annotations::from_page(page).list_undrawn_values(&glyphs);
    PagePositions { characters: glyphs.into_iter().map(to_character).collect(), undrawn_values }
}
