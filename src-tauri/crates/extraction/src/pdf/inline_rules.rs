//! Interprets the horizontal ruling lines that are part of the text: strikethroughs and drawn minus signs.

use std::ops::Range;

use hayro_interpret::kurbo::Rect;

use super::{
    glyph::Glyph,
    spans::{Layer, is_vertical_rule},
};

/// The heights above the baseline at which a line crosses the letters, unlike an underline or an overline.
const STRIKE_HEIGHTS_EM: Range<f64> = 0.15..0.48;
/// A longer overhang on either side of the text belongs to a grid line or a connector.
const MAX_STRIKE_OVERHANG_EM: f64 = 0.8;
/// The fraction of a strikethrough's length that has glyphs under it.
const MIN_STRIKE_COVERAGE_RATIO: f64 = 0.5;
const MINUS_LENGTHS_EM: Range<f64> = 0.35..0.85;
const MAX_MINUS_GAP_EM: f64 = 0.2;

/// Marks struck glyphs, inserts a glyph for each drawn minus sign, and removes those lines from `layer.rules`.
pub fn apply_inline_rules(layer: &mut Layer) {
    let (vertical_rules, mut rules): (Vec<Rect>, Vec<Rect>) = layer.rules.iter().copied().partition(is_vertical_rule);
    rules.sort_by(|a, b| a.center().y.total_cmp(&b.center().y));

    let mut crossed_glyphs_by_rule = vec![Vec::new(); rules.len()];
    let mut following_digit_by_rule = vec![None; rules.len()];
    let mut glyph_index = 0;
    for line in layer.glyphs.chunk_by(|a, b| a.baseline == b.baseline && a.font_size == b.font_size) {
        let Glyph { baseline, font_size, .. } = line[0];
        let count_rules_above =
            |height_em| rules.partition_point(|rule| rule.center().y < baseline - height_em * font_size);
        for rule_index in count_rules_above(STRIKE_HEIGHTS_EM.end)..count_rules_above(STRIKE_HEIGHTS_EM.start) {
            let rule = rules[rule_index];
            for (index, glyph) in (glyph_index..).zip(line) {
                if (rule.x0..rule.x1).contains(&glyph.left.midpoint(glyph.right)) {
                    crossed_glyphs_by_rule[rule_index].push(index);
                } else if is_minus_sign_of(rule, glyph) {
                    following_digit_by_rule[rule_index] = Some(index);
                }
            }
        }
        glyph_index += line.len();
    }

    let mut minus_signs = Vec::new();
    layer.rules.clone_from(&vertical_rules);
    for ((rule, mut crossed), digit_index) in rules.into_iter().zip(crossed_glyphs_by_rule).zip(following_digit_by_rule)
    {
        crossed.retain(|&index| !layer.glyphs[index].character.is_whitespace());
        // The tick mark of a chart's axis touches that axis.
        let is_tick_mark = || vertical_rules.iter().any(|axis| axis.inflate(1.0, 1.0).overlaps(rule));
        if is_strikethrough(rule, crossed.iter().map(|&index| &layer.glyphs[index])) {
            crossed.iter().for_each(|&index| layer.glyphs[index].is_struck = true);
        } else if let Some(index) = digit_index.filter(|_| crossed.is_empty() && !is_tick_mark()) {
            let digit = layer.glyphs[index];
            minus_signs.push((index, Glyph { character: '−', left: rule.x0, right: digit.left, ..digit }));
        } else {
            layer.rules.push(rule);
        }
    }
    minus_signs.sort_by_key(|(index, _)| *index);
    minus_signs.dedup_by_key(|(index, _)| *index);
    for (index, minus_sign) in minus_signs.into_iter().rev() {
        layer.glyphs.insert(index, minus_sign);
    }
}

fn is_minus_sign_of(rule: Rect, glyph: &Glyph) -> bool {
    glyph.character.is_ascii_digit()
        && MINUS_LENGTHS_EM.contains(&(rule.width() / glyph.font_size))
        && (glyph.left - rule.x1).abs() < MAX_MINUS_GAP_EM * glyph.font_size
}

fn is_strikethrough<'a>(rule: Rect, crossed_glyphs: impl Iterator<Item = &'a Glyph>) -> bool {
    let (mut left, mut right, mut covered_width, mut font_size) = (f64::MAX, f64::MIN, 0.0, 0.0f64);
    let mut has_alphanumeric = false;
    for glyph in crossed_glyphs {
        (left, right) = (left.min(glyph.left), right.max(glyph.right));
        covered_width += glyph.right - glyph.left;
        font_size = font_size.max(glyph.font_size);
        has_alphanumeric |= glyph.character.is_alphanumeric();
    }
    has_alphanumeric
        && (left - rule.x0).max(rule.x1 - right) < MAX_STRIKE_OVERHANG_EM * font_size
        && covered_width > MIN_STRIKE_COVERAGE_RATIO * rule.width()
}
