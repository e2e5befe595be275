//! Parses the scale word and the unit that follow a number. In each function, `index` is the first token after the
//! part of the number that is already parsed, so it is at least 1.

use crate::{
    lexicon::WordClass,
    tokenizer::{Token, TokenKind},
    units::Unit,
};

/// A unit and the index of the first token after it.
pub struct UnitMatch {
    pub unit: Unit,
    pub end_index: usize,
}

/// Returns the multiplier of the scale word at `index`. The abbreviations "m", "b" and "t" are also units, so they need
/// more evidence, such as `has_currency`.
pub fn parse_scale(tokens: &[Token], index: usize, has_currency: bool) -> Option<f64> {
    let token = tokens.get(index)?;
    if let WordClass::Scale(scale) = token.class {
        return Some(scale);
    }
    let previous_token = &tokens[index - 1];
    let is_digit_suffix =
        previous_token.kind == TokenKind::Digits && (has_currency || previous_token.is_adjacent_to(token));
    if !is_digit_suffix {
        return None;
    }
    let is_counted_noun = |next: &Token| {
        next.is_any_of(&["people", "€"]) || (next.class == WordClass::Content && next.normalized.ends_with('s'))
    };
    match &*token.normalized {
        "k" => Some(1e3),
        "m" if has_currency || token.is_capitalized || tokens.get(index + 1).is_some_and(is_counted_noun) => Some(1e6),
        "b" if has_currency || token.is_capitalized => Some(1e9),
        "t" if has_currency => Some(1e12),
        _ => None,
    }
}

/// Parses the unit at `index`, skipping the punctuation in "a 28-minute crossing" and "25,18 Mrd. €".
pub fn parse_unit(tokens: &[Token], index: usize) -> Option<UnitMatch> {
    let has_square_prefix = tokens.get(index)?.is_any_of(&["sq", "square"]);
    let unit_match = parse_simple_unit(tokens, index + usize::from(has_square_prefix))?;
    let has_exponent = tokens.get(unit_match.end_index).is_some_and(|exponent| {
        exponent.is_any_of(&["²", "2"]) && tokens[unit_match.end_index - 1].is_adjacent_to(exponent)
    });
    Some(match unit_match.unit.to_square().filter(|_| has_square_prefix || has_exponent) {
        Some(unit) => UnitMatch { unit, end_index: unit_match.end_index + usize::from(has_exponent) },
        None => unit_match,
    })
}

fn parse_simple_unit(tokens: &[Token], index: usize) -> Option<UnitMatch> {
    let first_token = tokens.get(index)?;
    let follows_scale_word = matches!(tokens[index - 1].class, WordClass::Scale(_));
    let has_connector = first_token.is_any_of(&["-"]) || (follows_scale_word && first_token.is_any_of(&["."]));
    let unit_index = index + usize::from(has_connector);
    let token = tokens.get(unit_index)?;
    let next_token = tokens.get(unit_index + 1);

    let precedes_digits = next_token.is_some_and(|next| next.kind == TokenKind::Digits && token.is_adjacent_to(next));
    let (unit, token_count) = match (token.class, &*token.normalized) {
        // This currency symbol is the prefix of the next number.
        (WordClass::Unit(Unit::Currency(_)), _) if precedes_digits => return None,
        (WordClass::Unit(unit), _) => (unit, 1),
        (_, "m") => (Unit::Measure("metre"), 1),
        // "6 ft 2 in"
        (_, "in") if index > 1 && tokens[index - 2].class == WordClass::Unit(Unit::Measure("ft")) => {
            (Unit::Measure("inch"), 1)
        }
        (_, "°" | "degrees" | "grad") => match &*next_token?.normalized {
            "c" | "celsius" => (Unit::Measure("℃"), 2),
            "f" | "fahrenheit" => (Unit::Measure("℉"), 2),
            _ => return None,
        },
        (_, "per" | "pour" | "por") if next_token?.is_any_of(&["cent", "ciento", "cento"]) => (Unit::Percent, 2),
        _ => return None,
    };
    Some(UnitMatch { unit, end_index: unit_index + token_count })
}

/// Resolves `currency`, the token at `symbol_index`, to a specific currency by the code at `index` ("$5 USD") or by the
/// letters before the symbol ("US$5").
pub fn resolve_currency(tokens: &[Token], index: usize, symbol_index: usize, currency: Unit) -> UnitMatch {
    let symbol = &tokens[symbol_index];
    if symbol.kind == TokenKind::Symbol
        && let Some(code) = tokens.get(index).filter(|token| token.kind == TokenKind::Letters)
        && let Some(unit) = code.get_currency()
        && unit.is_compatible_with(currency)
    {
        return UnitMatch { unit, end_index: index + 1 };
    }
    let prefix = tokens[..symbol_index].last().filter(|token| token.is_adjacent_to(symbol));
    let unit = match prefix.map(|token| &*token.normalized) {
        Some("us") => Unit::Currency("usd"),
        Some("c" | "ca") => Unit::Currency("cad"),
        Some("a" | "au") => Unit::Currency("aud"),
        Some("nz") => Unit::Currency("nzd"),
        _ => currency,
    };
    UnitMatch { unit, end_index: index }
}
