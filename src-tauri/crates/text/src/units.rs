//! Currencies and units of measurement, and which of them are compatible.

/// The unit of a number. The string is the first spelling of its entry in `CURRENCIES` or `MEASURES`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Percent,
    Currency(&'static str),
    Measure(&'static str),
}

pub const PERCENT_SPELLINGS: &str = "% ％ percent pct prozent procent percentage";
/// One entry per currency, with its normalized spellings separated by spaces.
pub const CURRENCIES: &[&str] = &[
    "$ dollar dollars dolares",
    "usd",
    "cad",
    "aud",
    "nzd",
    "€ eur euro euros",
    "£ gbp",
    "¥",
    "jpy yen 円",
    "cny yuan rmb 元",
    "₹ inr rupee rupees rs",
    "chf franc francs",
];
/// One entry per unit, with its normalized spellings separated by spaces.
pub const MEASURES: &[&str] = &[
    "km kilometre kilometres kilometer kilometers kph",
    "mi mile miles mph meilen",
    "metre metres meter meters",
    "ft foot feet",
    "inch inches",
    "hectare hectares hektar",
    "acre acres",
    "gallon gallons",
    "oz ounce ounces",
    "cm centimetres centimeters",
    "mm millimetres millimeters",
    "kg kilogram kilograms kilos",
    "g gram grams",
    "mg milligram milligrams",
    "mcg μg microgram micrograms",
    "lb lbs",
    "pound pounds",
    "tonne tonnes ton tons tonnen",
    "℃",
    "℉",
    "seconds secs sekunden secondes segundos",
    "ml millilitres milliliters",
    "litre litres liter liters",
    "min mins minute minutes minuten minutos",
    "hour hours hr hrs stunde stunden heures horas",
    "day days tage tagen jours dias",
    "week weeks wochen semaines semanas",
    "month months monate monaten mois meses",
    "year years jahre jahren ans anos",
    "kw",
    "mw",
    "gw",
    "kwh",
    "mwh",
    "gwh",
    "twh",
    "mb",
    "gb",
    "tb",
];
/// For each dimension, its units with their size in a common base unit.
const DIMENSIONS: &[&[(&str, f64)]] = &[
    &[("mm", 1e-3), ("cm", 0.01), ("inch", 0.0254), ("ft", 0.3048), ("metre", 1.0), ("km", 1e3), ("mi", 1609.344)],
    &[
        ("mcg", 1e-6),
        ("mg", 1e-3),
        ("g", 1.0),
        ("oz", 28.3495),
        ("lb", 453.592),
        ("pound", 453.592),
        ("kg", 1e3),
        ("tonne", 1e6),
    ],
    &[("ml", 1e-3), ("litre", 1.0), ("gallon", 3.78541)],
    &[("ft²", 0.092903), ("m²", 1.0), ("acre", 4046.86), ("hectare", 1e4), ("km²", 1e6), ("mi²", 2.58999e6)],
    &[("kw", 1.0), ("mw", 1e3), ("gw", 1e6)],
    &[("kwh", 1.0), ("mwh", 1e3), ("gwh", 1e6), ("twh", 1e9)],
    &[("mb", 1.0), ("gb", 1e3), ("tb", 1e6)],
    &[
        ("seconds", 1.0 / 3600.0),
        ("min", 1.0 / 60.0),
        ("hour", 1.0),
        ("day", 24.0),
        ("week", 168.0),
        ("month", 730.5),
        ("year", 8766.0),
    ],
];
/// Each unit of length with its square.
const AREA_UNITS: [(&str, &str); 4] = [("ft", "ft²"), ("metre", "m²"), ("km", "km²"), ("mi", "mi²")];
/// Each ambiguous unit, with the specific units that it can denote.
const AMBIGUOUS_UNITS: [(&str, &[&str]); 3] =
    [("$", &["usd", "cad", "aud", "nzd"]), ("¥", &["jpy", "cny"]), ("pound", &["£", "lb"])];

/// Iterates over the factors that convert between two units of one dimension.
pub fn iter_conversion_factors() -> impl Iterator<Item = f64> {
    DIMENSIONS
        .iter()
        .flat_map(|units| units.iter().flat_map(|(_, size)| units.iter().map(move |(_, other)| size / other)))
}

impl Unit {
    /// Whether the units are equal, or one is an ambiguous spelling of the other.
    pub fn is_compatible_with(self, other: Self) -> bool {
        self == other || self.can_denote(other) || other.can_denote(self)
    }

    /// Converts `value` from this unit to `target`. Returns `None` unless both measure the same dimension.
    pub fn convert_value(self, value: f64, target: Self) -> Option<f64> {
        match (self.get_name(), target.get_name()) {
            ("℃", "℉") => Some(value * 1.8 + 32.0),
            ("℉", "℃") => Some((value - 32.0) / 1.8),
            (name, target_name) => DIMENSIONS.iter().find_map(|units| {
                let find_size = |name| units.iter().find(|(unit_name, _)| *unit_name == name).map(|(_, size)| size);
                Some(value * find_size(name)? / find_size(target_name)?)
            }),
        }
    }

    pub fn is_duration(self) -> bool {
        self.convert_value(1.0, Self::Measure("hour")).is_some()
    }

    /// Returns the unit of area whose side is this unit of length.
    pub(crate) fn to_square(self) -> Option<Self> {
        AREA_UNITS.iter().find(|(length, _)| *length == self.get_name()).map(|(_, area)| Self::Measure(area))
    }

    /// A length can denote an area, because words such as "carrés" are not parsed.
    fn can_denote(self, specific_unit: Self) -> bool {
        self.to_square() == Some(specific_unit)
            || AMBIGUOUS_UNITS.iter().any(|(name, specific_names)| {
                *name == self.get_name() && specific_names.contains(&specific_unit.get_name())
            })
    }

    fn get_name(self) -> &'static str {
        match self {
            Self::Percent => "%",
            Self::Currency(name) | Self::Measure(name) => name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Unit::Currency;

    #[test]
    fn matches_ambiguous_symbol_but_not_distinct_codes() {
        assert!(Currency("$").is_compatible_with(Currency("cad")));
        assert!(Currency("usd").is_compatible_with(Currency("$")));
        assert!(!Currency("usd").is_compatible_with(Currency("cad")));
    }
}
