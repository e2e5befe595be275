//! [`Glyph`]: the input of layout analysis.

/// The height above the baseline that counts as the vertical center of text.
pub const TEXT_CENTER_HEIGHT_EM: f64 = 0.3;

/// One decoded character with its position.
#[derive(Clone, Copy, Default)]
pub struct Glyph {
    pub character: char,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub font_size: f64,
    /// The stroke thickness in thousandths of an em, or 0 if unknown.
    pub weight: f64,
    pub is_struck: bool,
}
