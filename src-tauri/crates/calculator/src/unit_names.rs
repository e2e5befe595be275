//! The accepted unit names. Only these are passed to fend, whose own lookup parses `mb` as millibit and `pm` as a
//! length. In the tables, `|` separates rows and a space separates columns.

use std::iter;

/// Columns: the canonical name (fend's singular), the plural to print, then other spellings. Case-insensitive.
const NAMED_UNITS: &str = "\
inch inches|foot feet ft|yard yards yd|mile miles mi|nautical_mile nautical_miles nmi|light_year light_years ly|au au|\
km km|kg kg|acre acres|hectare hectares ha|\
gallon gallons gal|quart quarts qt|pint pints|cup cups|fluid_ounce fluid_ounces floz fl_oz|tbsp tbsp tablespoon tablespoons|\
tsp tsp teaspoon teaspoons|\
ounce ounces oz|lb lb lbs pound pounds|stone stone stones|tonne tonnes metric_ton metric_tons|short_ton short_tons|\
troy_ounce troy_ounces ozt|carat carats|\
minute minutes min mins|hour hours h hr hrs|day days|week weeks|month months|year years yr yrs|decade decades|\
century centuries|\
knot knots|kWh kWh|cal cal|kcal kcal kilocalorie kilocalories|btu btu|hp hp horsepower|bar bar|millibar millibars mbar|\
atm atm|psi psi|mmHg mmHg|lbf lbf|ohm ohms|\
°C °C c celsius centigrade|°F °F f fahrenheit|kelvin kelvin kelvins|degree degrees deg °|radian radians rad|\
bit bits|byte bytes|kB kB kilobyte kilobytes|MB MB megabyte megabytes|GB GB gigabyte gigabytes|\
TB TB terabyte terabytes|PB PB petabyte petabytes|KiB KiB|MiB MiB|GiB GiB|TiB TiB|\
kilobit kilobits kbit|megabit megabits mbit|gigabit gigabits gbit";

/// Columns: the case-sensitive symbol, then the names. Each unit accepts `METRIC_PREFIXES`.
const METRIC_UNITS: &str = "\
m metre meter|g gram|s second sec|L litre liter|l|J joule|W watt|Wh|N newton|Pa pascal|V volt|A ampere amp|Ah|\
Hz hertz|eV|mol mole";

/// Columns: the symbol, then the name if it has one.
const METRIC_PREFIXES: &str = "n nano|µ micro|μ|m milli|c centi|d deci|h hecto|k kilo|M mega|G giga|T tera|P peta";

pub struct RateUnit {
    abbreviation: &'static str,
    pub numerator: &'static str,
    pub denominator: &'static str,
}

/// These are expanded to quotients, so that `60 mph * 2 hours` cancels to miles.
const RATE_UNITS: &[RateUnit] = &[
    RateUnit { abbreviation: "mph", numerator: "mile", denominator: "hour" },
    RateUnit { abbreviation: "kph", numerator: "km", denominator: "hour" },
    RateUnit { abbreviation: "kmh", numerator: "km", denominator: "hour" },
    RateUnit { abbreviation: "mpg", numerator: "mile", denominator: "gallon" },
    RateUnit { abbreviation: "kbps", numerator: "kilobit", denominator: "s" },
    RateUnit { abbreviation: "Mbps", numerator: "megabit", denominator: "s" },
    RateUnit { abbreviation: "Gbps", numerator: "gigabit", denominator: "s" },
];

/// `word` is an abbreviation as listed, or in lowercase.
pub fn find_rate(word: &str) -> Option<&'static RateUnit> {
    RATE_UNITS.iter().find(|rate| word == rate.abbreviation || word == rate.abbreviation.to_lowercase())
}

pub fn find_canonical_name(word: &str) -> Option<String> {
    find_metric_unit(word).or_else(|| find_named_unit(word).map(String::from))
}

pub fn get_plural_name(canonical_name: &str) -> &str {
    split_rows(NAMED_UNITS).find(|row| row[0] == canonical_name).map_or(canonical_name, |row| row[1])
}

fn split_rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.split('|').map(|row| row.split(' ').collect())
}

fn find_named_unit(word: &str) -> Option<&'static str> {
    // `Mb` and `mb` mean bits as often as bytes, and `Cal` often means kilocalories.
    if (word.len() == 2 && word.ends_with('b') && word != "lb") || word == "Cal" {
        return None;
    }
    let word = if word == "K" { "kelvin" } else { word };
    split_rows(NAMED_UNITS).find(|row| row.iter().any(|name| name.eq_ignore_ascii_case(word))).map(|row| row[0])
}

/// Returns the symbol, such as `km`, for either a symbol or a name such as `Kilometres`.
fn find_metric_unit(word: &str) -> Option<String> {
    let lowercase_word = word.to_lowercase();
    let singular_word = lowercase_word.trim_suffix('s');
    let empty_prefix = vec!["", ""];
    for prefix in iter::once(empty_prefix).chain(split_rows(METRIC_PREFIXES)) {
        let base_symbol = word.strip_prefix(prefix[0]);
        let base_name = prefix.get(1).and_then(|prefix_name| singular_word.strip_prefix(prefix_name));
        if base_symbol.is_none() && base_name.is_none() {
            continue;
        }
        let base_unit = split_rows(METRIC_UNITS)
            .find(|row| base_symbol == Some(row[0]) || base_name.is_some_and(|name| row[1..].contains(&name)));
        if let Some(row) = base_unit {
            return Some(format!("{}{}", prefix[0], row[0]));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        number::{Number, compute_power_of_ten},
        units::Unit,
    };

    #[test]
    fn resolves_every_named_unit_in_fend() {
        for row in split_rows(NAMED_UNITS) {
            let unit = Unit::from_canonical_name(row[0]);
            assert!(row.iter().all(|name| Unit::from_word(name) == Some(unit.clone())), "{row:?}");
            assert!(unit.convert_with_fend(1, &unit).is_some_and(|factor| factor.is_one()), "{row:?}");
        }
    }

    #[test]
    fn converts_every_prefixed_metric_unit_by_its_power_of_ten() {
        for row in split_rows(METRIC_UNITS) {
            let base_unit = Unit::from_canonical_name(row[0]);
            for (prefix, exponent) in split_rows(METRIC_PREFIXES).zip([-9, -6, -6, -3, -2, -1, 2, 3, 6, 9, 12, 15]) {
                let symbol = format!("{}{}", prefix[0], row[0]);
                let factor = Unit::from_word(&symbol).unwrap().convert_number(&Number::from_exact(1), &base_unit);
                assert_eq!(factor.map(|factor| factor.value), Ok(compute_power_of_ten(exponent)), "{symbol}");
            }
        }
    }
}
