//! Groups glyphs into spans: runs of text on one line that contain no wide gap and no vertical ruling line.

use std::ops::Range;

use hayro_interpret::kurbo::Rect;

use super::{
    glyph::{Glyph, TEXT_CENTER_HEIGHT_EM},
    normalize::{normalize_text, to_combining_accent},
    scripts::contains_right_to_left,
};
use crate::emphasis::{STRIKETHROUGH_MARKER, format_subscript, format_superscript, to_superscript_char};

/// A wider gap between two glyphs is a space.
pub const MIN_WORD_GAP_EM: f64 = 0.13;
/// Replaces [`MIN_WORD_GAP_EM`] where the page draws a space glyph in the gap.
const MIN_EXPLICIT_SPACE_GAP_EM: f64 = 0.03;
/// A wider space may be a cell boundary in a dense table.
pub const MIN_CELL_GAP_EM: f64 = 0.45;
/// A gap this wide ends a span.
const MAX_WORD_GAP_EM: f64 = 0.9;
/// Replaces [`MAX_WORD_GAP_EM`] between two numbers, which are closer in a dense table than the words of a justified
/// line.
const MAX_NUMBER_GAP_EM: f64 = 0.5;
/// Replaces [`MAX_NUMBER_GAP_EM`] where the page draws a space glyph in the gap. A monospaced space is 0.6 em.
const MAX_SPACED_NUMBER_GAP_EM: f64 = 0.65;
/// A glyph that starts farther to the left of the span's right edge starts a new span.
const MAX_OVERLAP_EM: f64 = 1.5;
/// A larger baseline shift between two glyphs ends a span.
const MAX_BASELINE_SHIFT_EM: f64 = 0.75;

/// Replaces [`MAX_BASELINE_SHIFT_EM`] between the numerator and the denominator of a stacked fraction.
const MAX_FRACTION_SHIFT_EM: f64 = 1.3;
const MIN_FRACTION_SHIFT_EM: f64 = 0.5;
const MIN_FRACTION_OVERLAP_EM: f64 = 0.3;
/// The font size of a fraction's digits, relative to the first glyph of the span.
const MAX_FRACTION_SIZE_RATIO: f64 = 0.8;
const MAX_SUPERSCRIPT_SIZE_RATIO: f64 = 0.9;
const MIN_SUPERSCRIPT_RISE_EM: f64 = 0.2;
/// Replaces [`MIN_SUPERSCRIPT_RISE_EM`] for a glyph that is not smaller than its base.
const MIN_FULL_SIZE_SUPERSCRIPT_RISE_EM: f64 = 0.29;
const MIN_SUBSCRIPT_DROP_EM: f64 = 0.08;
const MAX_NOTE_MARKER_WIDTH_EM: f64 = 1.2;
const MAX_NUMERATOR_DIGITS: usize = 3;

const MIN_BOLD_WEIGHT_RATIO: f64 = 1.28;
const MIN_LARGER_SIZE_RATIO: f64 = 1.12;

/// The [`Span::draw_index`] of text that comes from OCR.
pub const UNKNOWN_DRAW_INDEX: usize = usize::MAX;

/// The content of a page at one text angle. Coordinates are in points from the top left corner.
#[derive(Clone)]
pub struct Layer {
    pub glyphs: Vec<Glyph>,
    /// The bounds of the ruling lines.
    pub rules: Vec<Rect>,
}

#[derive(Clone, Default)]
pub struct Span {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub style: TextStyle,
    /// The span's index in content stream order.
    pub draw_index: usize,
    pub cell_gaps: Vec<CellGap>,
}

/// A space wider than [`MIN_CELL_GAP_EM`], which may be a cell boundary in a dense table.
#[derive(Clone)]
pub struct CellGap {
    /// The index of this space among the spaces of the span's text.
    space_index: usize,
    x_range: Range<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct TextStyle {
    pub font_size: f64,
    /// The stroke thickness in thousandths of an em, or 0 if unknown.
    pub weight: f64,
}

impl TextStyle {
    pub fn is_bolder_than(self, other: Self) -> bool {
        other.weight > 0.0 && self.weight > MIN_BOLD_WEIGHT_RATIO * other.weight
    }

    pub fn is_larger_than(self, other: Self) -> bool {
        self.font_size > MIN_LARGER_SIZE_RATIO * other.font_size
    }

    pub fn is_more_prominent_than(self, other: Self) -> bool {
        self.is_larger_than(other) || (self.is_bolder_than(other) && !other.is_larger_than(self))
    }

    pub fn is_similar_to(self, other: Self) -> bool {
        !self.is_more_prominent_than(other) && !other.is_more_prominent_than(self)
    }
}

impl Span {
    pub fn get_center_y(&self) -> f64 {
        self.baseline - TEXT_CENTER_HEIGHT_EM * self.style.font_size
    }

    pub fn get_x_range(&self) -> Range<f64> {
        self.left..self.right
    }

    /// Reflects the span about the y axis.
    pub fn mirror_horizontally(&mut self) {
        (self.left, self.right) = (-self.right, -self.left);
        self.cell_gaps.clear();
    }

    /// Splits the span at each cell gap whose x range satisfies `is_boundary`.
    pub fn split_at_gaps(&self, is_boundary: impl Fn(&Range<f64>) -> bool) -> Vec<Self> {
        let build_segment =
            |text: &str, left, right| Self { text: text.into(), left, right, cell_gaps: Vec::new(), ..*self };
        let mut segments = Vec::new();
        let mut start_offset = 0;
        let mut left = self.left;
        for gap in self.cell_gaps.iter().filter(|gap| is_boundary(&gap.x_range)) {
            if let Some((space_offset, _)) = self.text.match_indices(' ').nth(gap.space_index) {
                segments.push(build_segment(&self.text[start_offset..space_offset], left, gap.x_range.start));
                start_offset = space_offset + 1;
                left = gap.x_range.end;
            }
        }
        segments.push(build_segment(&self.text[start_offset..], left, self.right));
        segments
    }

    /// Appends `next`. The result has the style and baseline of the span with the longer text.
    pub fn append_span(&mut self, next: &Self) {
        let font_size = self.style.font_size;
        if next.left - self.right > MIN_WORD_GAP_EM * font_size || next.left < self.right - font_size {
            self.text.push(' ');
        }
        if next.text.len() > self.text.len() {
            self.style = next.style;
            self.baseline = next.baseline;
        }
        self.text.push_str(&next.text);
        self.right = self.right.max(next.right);
    }
}

pub fn is_vertical_rule(rule: &Rect) -> bool {
    rule.height() > rule.width()
}

/// Returns the spans of `layer` in content stream order.
pub fn build_spans(layer: &Layer, is_page_right_to_left: bool) -> Vec<Span> {
    let vertical_rules: Vec<Rect> = layer.rules.iter().copied().filter(is_vertical_rule).collect();
    let mut spans = Vec::new();
    let mut builder = SpanBuilder::default();
    for (index, glyph) in layer.glyphs.iter().enumerate() {
        if glyph.character.is_whitespace() {
            builder.trailing_space_right = Some(glyph.right);
            continue;
        }
        if builder.should_end_before(glyph, &vertical_rules) {
            spans.extend(std::mem::take(&mut builder).into_span(spans.len(), is_page_right_to_left));
        }
        builder.add_glyph(*glyph, &layer.glyphs[index + 1..]);
    }
    spans.extend(builder.into_span(spans.len(), is_page_right_to_left));
    spans
}

#[derive(Default)]
struct SpanBuilder {
    text: String,
    /// Excludes whitespace.
    glyphs: Vec<Glyph>,
    right: f64,
    /// The right edge of a space glyph that was drawn after the last element of `glyphs`.
    trailing_space_right: Option<f64>,
    space_count: usize,
    /// Whether the last glyph was written as a superscript.
    is_in_superscript: bool,
    is_in_subscript: bool,
    cell_gaps: Vec<CellGap>,
}

impl SpanBuilder {
    fn should_end_before(&self, next: &Glyph, vertical_rules: &[Rect]) -> bool {
        let Some(previous) = self.glyphs.last() else { return false };
        let gap = next.left - self.right;
        let font_size = previous.font_size.max(next.font_size);

        let is_denominator = gap < -MIN_FRACTION_OVERLAP_EM * font_size
            && are_both_digits(previous, next)
            && font_size < MAX_FRACTION_SIZE_RATIO * self.glyphs[0].font_size;
        let max_shift_em = if is_denominator { MAX_FRACTION_SHIFT_EM } else { MAX_BASELINE_SHIFT_EM };
        if (next.baseline - previous.baseline).abs() > max_shift_em * font_size {
            return true;
        }

        let allowed_gaps = -MAX_OVERLAP_EM * font_size..self.select_max_gap_em(previous, next) * font_size;
        if !allowed_gaps.contains(&gap) {
            return true;
        }

        let center_y = next.baseline - TEXT_CENTER_HEIGHT_EM * font_size;
        let is_in_gap =
            |rule: &Rect| rule.x1 > self.right && rule.x0 < next.left && (rule.y0..rule.y1).contains(&center_y);
        gap > MIN_WORD_GAP_EM * font_size && vertical_rules.iter().any(is_in_gap)
    }

    fn select_max_gap_em(&self, previous: &Glyph, next: &Glyph) -> f64 {
        let is_number_end = matches!(previous.character, '0'..='9' | ')' | '%');
        let is_number_start = matches!(next.character, '0'..='9' | '(' | '$' | '-' | '−');
        if !(is_number_end && is_number_start) {
            MAX_WORD_GAP_EM
        } else if self.trailing_space_right.is_some() {
            MAX_SPACED_NUMBER_GAP_EM
        } else {
            MAX_NUMBER_GAP_EM
        }
    }

    /// `following` are the glyphs that are drawn after `glyph`.
    fn add_glyph(&mut self, glyph: Glyph, following: &[Glyph]) {
        let space_right = self.trailing_space_right.take();
        let previous = self.glyphs.last().copied();
        let was_struck = previous.is_some_and(|previous| previous.is_struck);
        if was_struck && !glyph.is_struck {
            self.text += STRIKETHROUGH_MARKER;
        }
        let start_offset = self.text.len();
        if let Some(previous) = previous {
            self.append_character(&previous, &glyph, following, space_right);
            self.right = self.right.max(glyph.right);
        } else {
            self.append_word_start(&glyph, following);
            self.right = glyph.right;
        }
        if glyph.is_struck && !was_struck {
            let start_offset = self.text.floor_char_boundary(start_offset);
            let space_bytes = usize::from(self.text[start_offset..].starts_with(' '));
            self.text.insert_str(start_offset + space_bytes, STRIKETHROUGH_MARKER);
        }
        self.glyphs.push(glyph);
    }

    /// A raised number directly before a figure is a footnote marker, which would otherwise become its first digit.
    fn append_word_start(&mut self, glyph: &Glyph, following: &[Glyph]) {
        let is_marker_of = |[base]: &[Glyph; 1]| {
            let is_adjacent = (0.0..MAX_NOTE_MARKER_WIDTH_EM * base.font_size).contains(&(base.left - glyph.left))
                && base.baseline - glyph.baseline < MAX_BASELINE_SHIFT_EM * base.font_size;
            is_adjacent
                && are_both_digits(glyph, base)
                && is_smaller_than(glyph, base)
                && is_superscript_of(glyph, base)
        };
        self.is_in_superscript =
            glyph.character.is_ascii_digit() && find_glyph_after_digits(glyph, following).is_some_and(is_marker_of);
        self.text.push(if self.is_in_superscript { to_superscript_char(glyph.character) } else { glyph.character });
    }

    /// Appends the character of `glyph` in the form that its position relative to `previous` implies: as part of an
    /// accented letter, after a space, as a denominator or as a superscript. `space_right` is the right edge of a space
    /// glyph that was drawn between the two.
    fn append_character(&mut self, previous: &Glyph, glyph: &Glyph, following: &[Glyph], space_right: Option<f64>) {
        let was_in_superscript = std::mem::take(&mut self.is_in_superscript);
        let was_in_subscript = std::mem::take(&mut self.is_in_subscript);
        let character = glyph.character;
        let gap = glyph.left - self.right;
        let font_size = previous.font_size.max(glyph.font_size);
        let is_overlapping = glyph.left < previous.left.midpoint(previous.right);
        let has_explicit_space =
            space_right.is_some_and(|right| right > self.right && gap > MIN_EXPLICIT_SPACE_GAP_EM * font_size);

        if is_overlapping
            && character.is_alphabetic()
            && let Some(accent) = to_combining_accent(previous.character)
        {
            // The accent was drawn first, but a combining character must follow its base letter.
            self.text.pop();
            self.text.push(if character == 'ı' { 'i' } else { character });
            self.text.push(accent);
        } else if is_overlapping && let Some(accent) = to_combining_accent(character) {
            self.text.push(accent);
        } else if gap > MIN_WORD_GAP_EM * font_size || has_explicit_space {
            if gap > MIN_CELL_GAP_EM * font_size {
                self.cell_gaps.push(CellGap { space_index: self.space_count, x_range: self.right..glyph.left });
            }
            self.space_count += 1;
            self.text.push(' ');
            self.append_word_start(glyph, following);
        } else if is_overlapping
            && are_both_digits(previous, glyph)
            && glyph.baseline - previous.baseline > MIN_FRACTION_SHIFT_EM * font_size
        {
            self.text.push('/');
            self.text.push(character);
        } else if are_both_digits(previous, glyph) && is_smaller_than(glyph, previous) && is_numerator(glyph, following)
        {
            self.space_count += 1;
            self.text.push(' ');
            self.text.push(character);
        } else if (was_in_superscript && glyph.baseline == previous.baseline)
            || (is_superscript_of(glyph, previous) && !character.is_alphabetic() && self.has_trailing_number())
        {
            // As a plain digit, an exponent or a footnote marker would change the value of the number before it.
            self.is_in_superscript = true;
            self.text.push(to_superscript_char(if character == '–' { '-' } else { character }));
        } else if are_both_digits(previous, glyph)
            && ((was_in_subscript && glyph.baseline == previous.baseline) || is_subscript_of(glyph, previous))
        {
            self.is_in_subscript = true;
            self.text += &format_subscript("0", character.encode_utf8(&mut [0; 4]));
        } else if is_superscript_of(glyph, previous)
            && self.has_trailing_number()
            && following.first().is_none_or(|next| next.baseline != glyph.baseline || next.character == ' ')
        {
            self.text += &format_superscript(character.encode_utf8(&mut [0; 4]));
        } else if is_negative_exponent(previous, glyph, following) {
            self.text.push('^');
            self.text.push(character);
        } else {
            self.text.push(if character == '⁄' { '/' } else { character });
        }
    }

    fn has_trailing_number(&self) -> bool {
        self.text.trim_end_matches(['.', ',', '%', ')']).ends_with(|character: char| character.is_ascii_digit())
    }

    /// Returns `None` if the normalized text is empty.
    fn into_span(mut self, draw_index: usize, is_page_right_to_left: bool) -> Option<Span> {
        let left = self.glyphs.first()?.left;
        if self.glyphs.last()?.is_struck {
            self.text += STRIKETHROUGH_MARKER;
        }
        let text = normalize_text(&self.text, is_page_right_to_left);
        if text.is_empty() {
            return None;
        }

        // The upper tercile by font size, so that superscripts and subscripts do not set the size or the baseline.
        let upper_tercile = self.glyphs.len() * 2 / 3;
        let (_, &mut Glyph { baseline, font_size, .. }, _) =
            self.glyphs.select_nth_unstable_by(upper_tercile, |a, b| a.font_size.total_cmp(&b.font_size));

        // The lower tercile by weight, so that a few bold words do not make the span bold.
        self.glyphs.retain(|glyph| glyph.character.is_alphanumeric());
        self.glyphs.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        let weight = self.glyphs.get(self.glyphs.len() / 3).map_or(0.0, |glyph| glyph.weight);

        // `CellGap::space_index` is invalid if normalization removed or reordered any space.
        let are_gaps_valid = text.matches(' ').count() == self.space_count && !contains_right_to_left(&text);
        let cell_gaps = if are_gaps_valid { self.cell_gaps } else { Vec::new() };
        let style = TextStyle { font_size, weight };
        Some(Span { text, left, right: self.right, baseline, style, draw_index, cell_gaps })
    }
}

fn are_both_digits(first: &Glyph, second: &Glyph) -> bool {
    first.character.is_ascii_digit() && second.character.is_ascii_digit()
}

fn is_smaller_than(glyph: &Glyph, base: &Glyph) -> bool {
    glyph.font_size < MAX_SUPERSCRIPT_SIZE_RATIO * base.font_size
}

fn is_superscript_of(glyph: &Glyph, base: &Glyph) -> bool {
    let rise = base.baseline - glyph.baseline;
    if is_smaller_than(glyph, base) {
        rise > MIN_SUPERSCRIPT_RISE_EM * base.font_size
    } else {
        glyph.font_size == base.font_size
            && glyph.left > base.left.midpoint(base.right)
            && rise > MIN_FULL_SIZE_SUPERSCRIPT_RISE_EM * base.font_size
    }
}

/// Whether `glyph` is the sign of the exponent of a unit or variable, as in s⁻¹, which would read as a subtraction. A
/// positive exponent needs no mark, and queries spell m² as `m2`.
fn is_negative_exponent(base: &Glyph, glyph: &Glyph, following: &[Glyph]) -> bool {
    matches!(glyph.character, '-' | '−' | '–')
        && base.character.is_alphabetic()
        && is_superscript_of(glyph, base)
        && following.first().is_some_and(|next| next.character.is_ascii_digit())
}

fn is_subscript_of(glyph: &Glyph, base: &Glyph) -> bool {
    is_smaller_than(glyph, base) && glyph.baseline - base.baseline > MIN_SUBSCRIPT_DROP_EM * base.font_size
}

/// Returns the first `COUNT` of `following` after the digits that continue `digit` on its baseline.
fn find_glyph_after_digits<'a, const COUNT: usize>(
    digit: &Glyph,
    following: &'a [Glyph],
) -> Option<&'a [Glyph; COUNT]> {
    let is_continuation = |next: &&Glyph| next.character.is_ascii_digit() && next.baseline == digit.baseline;
    following[following.iter().take(MAX_NUMERATOR_DIGITS).take_while(is_continuation).count()..].first_chunk()
}

/// Whether `digit` starts a fraction: a denominator of the same size follows, below it or after a slash.
fn is_numerator(digit: &Glyph, following: &[Glyph]) -> bool {
    let is_denominator = |glyph: &Glyph| {
        glyph.character.is_ascii_digit()
            && !is_smaller_than(digit, glyph)
            && glyph.baseline - digit.baseline > MIN_SUPERSCRIPT_RISE_EM * digit.font_size
    };
    find_glyph_after_digits(digit, following).is_some_and(|[next]| is_denominator(next) && next.left < digit.right)
        || find_glyph_after_digits(digit, following)
            .is_some_and(|[slash, next]| matches!(slash.character, '/' | '⁄') && is_denominator(next))
}
