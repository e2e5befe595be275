//! Finds a source's number that a claim gives in another form: loosely rounded, rescaled or in another unit.

use footnote_text::{NumericValue, Unit, is_approximately_equal};

use crate::{
    calculation::SCALES,
    number_match::{NumberMatch, find_best_number},
    parsed_claim::ParsedClaim,
    passage_ref::{PassageRef, iter_passages},
    sentence::Sentence,
    source_index::SourceIndex,
};

/// The relative error of a conversion with a rounded factor, such as 1.6 km to the mile or 30 days to the month.
const MAX_CONVERSION_ERROR: f64 = 0.025;
/// The SI prefixes that are powers of 1,000, and the empty prefix.
const SI_PREFIXES: [(&str, f64); 9] =
    [("n", 1e-9), ("µ", 1e-6), ("μ", 1e-6), ("m", 1e-3), ("", 1.0), ("k", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12)];

/// `is_cross_language` is whether the words around the numbers cannot be compared.
pub fn find_converted_number<'a>(
    claim: &ParsedClaim,
    amount: &NumericValue,
    sources: &[&'a SourceIndex],
    is_cross_language: bool,
) -> Option<NumberMatch<'a>> {
    let exact_match = find_best_number(claim, amount, iter_passages(sources), |passage, number| {
        has_same_digits(claim, amount, passage, number, is_cross_language)
            || is_unit_conversion(claim, amount, passage, number)
            || is_prefix_conversion(claim, amount, passage, number)
            || is_decimal_of_fraction(amount, passage, number)
    });
    // A long text has a number near any other, so an inexact match needs words in common.
    exact_match.or_else(|| {
        find_best_number(claim, amount, iter_passages(sources), |passage, number| {
            is_loose_rounding(amount, passage, number) || is_rescaled(amount, passage, number)
        })
        .filter(|inexact_match| is_cross_language || inexact_match.context_score > 0.0)
    })
}

/// Whether the digits agree, and the numbers do not both spell out units or scales that differ.
fn has_same_digits(
    claim: &ParsedClaim,
    amount: &NumericValue,
    passage: PassageRef,
    number: &NumericValue,
    is_cross_language: bool,
) -> bool {
    let (claim_text, source_text) = (claim.get_text(&amount.span), &passage.get_text()[number.span.clone()]);
    let is_digit_or_separator = |character: char| character.is_ascii_digit() || ".,".contains(character);
    // The columns of a table without delimiters, "120 150 175", are parsed as one number.
    if source_text.split(' ').filter(|group| group.chars().all(is_digit_or_separator)).count() > 1
        && claim_text
            .split(|character| !is_digit_or_separator(character))
            .any(|digits| !digits.is_empty() && source_text.split(' ').any(|group| group == digits))
    {
        return true;
    }
    // "1.250" is either 1.25 or 1,250.
    let has_ambiguous_separator = |number: &NumericValue, other: &NumericValue| {
        is_approximately_equal(number.precision, 1e-3)
            && is_approximately_equal(number.unscaled_value * 1e3, other.unscaled_value)
    };
    let has_equal_digits = is_approximately_equal(amount.unscaled_value, number.unscaled_value)
        || has_ambiguous_separator(amount, number)
        || has_ambiguous_separator(number, amount);
    // A bound of a range only inherits its unit and scale, and "m" is meters, minutes or millions.
    let is_explicit = |text: &str| !text.trim_suffix('m').trim_end().chars().all(is_digit_or_separator);
    // A German "Billion" is an English trillion.
    let has_other_scale = amount.scale != number.scale && amount.scale.min(number.scale) > 1.0 && !is_cross_language;
    has_equal_digits
        && !(is_explicit(claim_text) && is_explicit(source_text) && (has_other_scale || has_other_unit(amount, number)))
}

/// Whether the numbers are one quantity with different SI prefixes on any unit symbol, like 2.58 GHz and 2580 MHz.
fn is_prefix_conversion(
    claim: &ParsedClaim,
    amount: &NumericValue,
    passage: PassageRef,
    number: &NumericValue,
) -> bool {
    iter_prefixed_units(&claim.text, amount).any(|(symbol, factor)| {
        iter_prefixed_units(passage.get_text(), number).any(|(source_symbol, source_factor)| {
            symbol == source_symbol
                && factor != source_factor
                && amount.can_represent(number.get_value() * source_factor / factor)
        })
    })
}

/// Iterates over the ways to split the word after the digits of `number` into a unit symbol and a prefix's factor.
fn iter_prefixed_units<'a>(text: &'a str, number: &NumericValue) -> impl Iterator<Item = (&'a str, f64)> {
    let following_text = text[number.span.start..]
        .trim_start_matches(|character: char| character.is_ascii_digit() || ".,".contains(character))
        .trim_start();
    let word = following_text.split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
    SI_PREFIXES
        .into_iter()
        .filter_map(move |(prefix, factor)| Some((word.strip_prefix(prefix)?, factor)))
        .filter(|(symbol, _)| !symbol.is_empty())
}

/// Whether `number` is the numerator of a proper fraction such as "3/4", and `amount` is its decimal value.
fn is_decimal_of_fraction(amount: &NumericValue, passage: PassageRef, number: &NumericValue) -> bool {
    let Some(following_text) = passage.get_text()[number.span.end..].strip_prefix('/') else { return false };
    // A second slash makes it a date.
    let denominator_text =
        following_text.split(|character: char| !character.is_ascii_digit() && character != '/').next();
    denominator_text.and_then(|text| text.parse::<f64>().ok()).is_some_and(|denominator| {
        number.get_value() < denominator
            && amount.precision < 1.0
            && amount.can_represent(number.get_value() / denominator)
    })
}

fn has_other_unit(amount: &NumericValue, number: &NumericValue) -> bool {
    amount.unit.zip(number.unit).is_some_and(|(unit, other_unit)| !unit.is_compatible_with(other_unit))
}

fn is_loose_rounding(amount: &NumericValue, passage: PassageRef, number: &NumericValue) -> bool {
    let is_percent = |number: &NumericValue| number.unit == Some(Unit::Percent);
    let has_comparable_unit = is_percent(amount) == is_percent(number) || (number.unit.is_none() && passage.is_row());
    number.is_amount()
        && has_comparable_unit
        && !has_other_unit(amount, number)
        && (amount.can_loosely_represent(number.get_value())
            || passage.get_noted_scale().is_some_and(|scale| amount.can_loosely_represent(number.get_value() * scale)))
}

/// Whether one of the numbers omits a scale that a header or a distant note can state, or is in hundredths of the
/// other, like a fraction and a percentage, basis points and percent, or cents and dollars.
fn is_rescaled(amount: &NumericValue, passage: PassageRef, number: &NumericValue) -> bool {
    let value = number.get_value();
    let can_omit_source_scale = number.scale == 1.0 && (passage.is_row() || amount.scale > 1.0) && number.is_amount();
    let omits_scale = SCALES[1..].iter().any(|scale| {
        (can_omit_source_scale && amount.can_represent(value * scale))
            || (amount.scale == 1.0 && number.scale > 1.0 && amount.can_represent(value / scale))
    });
    let is_in_hundredths =
        matches!(
            (amount.unit, number.unit),
            (Some(Unit::Percent | Unit::Currency(_)), None) | (None, Some(Unit::Percent | Unit::Currency(_)))
        ) && [100.0, 0.01].iter().any(|factor| is_approximately_equal(amount.get_value(), value * factor));
    // "12.3 per 100,000" is 123 per million.
    let is_rate = passage.get_text()[number.span.end..].split_whitespace().take(2).any(|word| word == "per");
    let has_other_denominator = is_rate
        && number.unit.is_none()
        && [-3, -2, -1, 1, 2, 3]
            .iter()
            .any(|exponent| is_approximately_equal(amount.get_value(), value * 10f64.powi(*exponent)));
    !has_other_unit(amount, number) && (omits_scale || is_in_hundredths || has_other_denominator)
}

fn is_unit_conversion(claim: &ParsedClaim, amount: &NumericValue, passage: PassageRef, number: &NumericValue) -> bool {
    let source_unit = number.unit.or_else(|| parse_temperature_letter(&passage.get_text()[number.span.end..]));
    let Some((unit, source_unit)) = amount.unit.zip(source_unit) else { return false };
    let source_value = compute_compound_value(passage.get_sentence(), number);
    let Some(converted_value) = source_unit.convert_value(source_value, unit).map(f64::abs) else { return false };
    let claim_value = compute_compound_value(&claim.sentence, amount).abs();
    let is_compound = claim_value != amount.get_value() || source_value.abs() != number.get_value();
    (unit != source_unit || is_compound)
        && (amount.can_represent(converted_value)
            || (claim_value - converted_value).abs() <= claim_value * MAX_CONVERSION_ERROR)
}

/// Parses the unit of "180C" or "350 F" from the text after the digits. The number parser leaves it out, because "12C"
/// can also be a seat or a section.
fn parse_temperature_letter(following_text: &str) -> Option<Unit> {
    match following_text.trim_start_matches([' ', 'º']).split(|next: char| !next.is_alphanumeric()).next()? {
        "C" => Some(Unit::Measure("℃")),
        "F" => Some(Unit::Measure("℉")),
        _ => None,
    }
}

/// Returns the signed value of `number` plus that of an adjacent part in another unit, as in "1 hour 45 minutes".
fn compute_compound_value(sentence: &Sentence, number: &NumericValue) -> f64 {
    let parts =
        sentence.iter_amounts().filter(|part| is_compound_measure(part, number) || is_compound_measure(number, part));
    let value = number.get_value()
        + parts.filter_map(|part| part.unit?.convert_value(part.get_value(), number.unit?)).sum::<f64>();
    if number.is_negative { -value } else { value }
}

/// Whether `right` directly follows `left` and is its remainder in a smaller unit, unlike in "12 km (7.5 miles)".
pub fn is_compound_measure(left: &NumericValue, right: &NumericValue) -> bool {
    let unit_ratio = left.unit.zip(right.unit).and_then(|(unit, next_unit)| unit.convert_value(1.0, next_unit));
    (left.token_range.end..=left.token_range.end + 1).contains(&right.token_range.start)
        && left.unit != Some(Unit::Measure("℃"))
        && unit_ratio.is_some_and(|ratio| ratio > right.get_value())
}
