//! Interprets the CSS declarations that hide text, strike it through, raise it or set it in a symbol font.

use super::css::{self, Declaration, Dimension, Value};
use crate::symbol_fonts::SymbolFont;

const PIXELS_PER_EM: f32 = 16.0;
const MIN_VISIBLE_OPACITY: f32 = 0.05;
const MIN_VISIBLE_FONT_PIXELS: f32 = 2.0;
const MIN_RISE_EM: f32 = 0.3;
/// An offset of this value or less moves an element off the screen.
const OFFSCREEN_OFFSET_PIXELS: f32 = -999.0;

/// The effect of one block of declarations.
#[derive(Default)]
pub struct Style {
    /// The element takes up no space, like an inactive tab or a closed accordion.
    pub is_collapsed: bool,
    /// The element takes up space, but is hidden, clipped or off the screen.
    is_concealed: bool,
    is_transparent: bool,
    is_animated: bool,
    /// `display`, `visibility` or `opacity` is set to a visible value, which can override another rule.
    pub is_explicitly_visible: bool,
    /// Whether the font is too small to read. `None` if the size is inherited.
    pub has_tiny_font: Option<bool>,
    /// `None` if no text decoration is set.
    pub has_strikethrough: Option<bool>,
    pub is_superscript: bool,
    pub symbol_font: Option<SymbolFont>,
}

impl Style {
    /// Parses the value of a `style` attribute.
    pub fn from_attribute(declaration_list: &str) -> Self {
        Self::from_declarations(&css::parse_declarations(declaration_list))
    }

    pub fn from_declarations(declarations: &[Declaration]) -> Self {
        let mut style = Self::default();
        let mut is_relative = false;
        let mut has_zero_size = false;
        let mut has_hidden_overflow = false;
        for &Declaration { ref property, value } in declarations {
            match &**property {
                "display" => {
                    style.is_collapsed = value.is_keyword("none");
                    style.is_explicitly_visible = !style.is_collapsed;
                }
                "visibility" if value.is_keyword("hidden") || value.is_keyword("collapse") => style.is_concealed = true,
                "visibility" => style.is_explicitly_visible = true,
                "opacity" => {
                    let opacity = value.parse_dimension();
                    style.is_transparent = opacity.is_some_and(|opacity| opacity.number < MIN_VISIBLE_OPACITY);
                    style.is_explicitly_visible |= !style.is_transparent;
                }
                "font-size" => style.has_tiny_font = classify_font_size(value),
                "font" => style.has_tiny_font = Some(value.parse_leading_dimension().is_some_and(is_zero)),
                "left" | "right" | "top" | "text-indent" | "margin-left" | "margin-top" => {
                    style.is_concealed |= parse_pixels(value).is_some_and(|offset| offset <= OFFSCREEN_OFFSET_PIXELS);
                }
                "height" | "max-height" | "width" | "max-width" => {
                    has_zero_size |= parse_pixels(value).is_some_and(|size| size <= 1.0);
                }
                "text-decoration" | "text-decoration-line" => {
                    style.has_strikethrough = Some(value.contains_keyword("line-through"));
                }
                "vertical-align" => style.is_superscript = value.is_keyword("super"),
                "font-family" => style.symbol_font = SymbolFont::from_family(value.0),
                "position" => is_relative = value.is_keyword("relative"),
                "overflow" => has_hidden_overflow = value.is_keyword("hidden"),
                "clip" => style.is_concealed |= is_empty_clip_rect(value),
                "transform" if is_zero_scale(value) => style.is_concealed = true,
                "transform" | "transition" | "animation" | "will-change" => style.is_animated = true,
                _ => {}
            }
        }
        // Embedded video players keep their aspect ratio with zero height and a large padding.
        let has_padding = || declarations.iter().any(|declaration| declaration.property.contains("padding-"));
        style.is_collapsed |= has_zero_size && has_hidden_overflow && !has_padding();
        let is_rise = |declaration: &Declaration| {
            declaration.property == "top"
                && declaration.value.parse_dimension().is_some_and(|top| top.unit == "em" && top.number <= -MIN_RISE_EM)
        };
        style.is_superscript |= is_relative && declarations.iter().any(is_rise);
        style
    }

    /// A transparent element with an animation is about to fade in, so it counts as visible.
    pub fn is_invisible(&self) -> bool {
        self.is_concealed || (self.is_transparent && !self.is_animated)
    }
}

/// Returns `None` for a positive length whose unit depends on an unknown size, such as `1.5vw`.
fn parse_pixels(value: Value) -> Option<f32> {
    let Dimension { number, unit } = value.parse_dimension()?;
    match unit.as_str() {
        "em" | "rem" => Some(number * PIXELS_PER_EM),
        "" | "px" | "pt" | "%" => Some(number),
        _ => (number <= 0.0).then_some(number),
    }
}

/// The value for [`Style::has_tiny_font`].
fn classify_font_size(value: Value) -> Option<bool> {
    if parse_pixels(value).is_some_and(|size| size < MIN_VISIBLE_FONT_PIXELS) {
        return Some(true);
    }
    // A relative size does not override an inherited size of zero.
    let is_relative = value.parse_dimension().is_some_and(|size| matches!(size.unit.as_str(), "%" | "em"));
    if is_relative { None } else { Some(false) }
}

fn is_zero(dimension: Dimension) -> bool {
    dimension.number == 0.0
}

fn is_zero_scale(transform: Value) -> bool {
    transform.parse_function_arguments("scale").and_then(Value::parse_dimension).is_some_and(is_zero)
}

/// Matches the idioms `rect(0, 0, 0, 0)` and `rect(1px, 1px, 1px, 1px)` by their first argument.
fn is_empty_clip_rect(clip: Value) -> bool {
    let top = clip.parse_function_arguments("rect").and_then(Value::parse_leading_dimension);
    top.is_some_and(|top| (top.number == 1.0 && top.unit == "px") || is_zero(top))
}
