//! Tests of the number parser through its public API.

use footnote_text::{NumberRole, NumericValue, Qualifier, TextLocale, Unit, parse_numbers};

fn parse_english(text: &str) -> Vec<NumericValue> {
    parse_numbers(text, TextLocale::ENGLISH)
}

fn parse_single_number(text: &str) -> NumericValue {
    let [number] = parse_english(text).try_into().unwrap_or_else(|_| panic!("expected exactly one number in {text:?}"));
    number
}

#[test]
fn parses_value_and_unit() {
    let cases = [
        ("$2.5bn", 2.5e9, Some(Unit::Currency("$"))),
        ("US$5", 5.0, Some(Unit::Currency("usd"))),
        ("$5 CAD", 5.0, Some(Unit::Currency("cad"))),
        ("20 per cent", 20.0, Some(Unit::Percent)),
        ("a 28-minute crossing", 28.0, Some(Unit::Measure("min"))),
        ("40 °F", 40.0, Some(Unit::Measure("℉"))),
        ("5m deep", 5.0, Some(Unit::Measure("metre"))),
        ("5m people", 5e6, None),
        ("two hundred and twenty-six", 226.0, None),
        ("half a million", 5e5, None),
        ("48·5%", 48.5, Some(Unit::Percent)),
        ("85 m²", 85.0, Some(Unit::Measure("m²"))),
        ("915 square feet", 915.0, Some(Unit::Measure("ft²"))),
        ("1 1/2 hours", 1.5, Some(Unit::Measure("hour"))),
        ("a quarter of a million", 2.5e5, None),
        ("2½ hours", 2.5, Some(Unit::Measure("hour"))),
        ("two and a half million", 2.5e6, None),
        ("41万5000", 415_000.0, None),
    ];
    for (text, expected_value, expected_unit) in cases {
        let number = parse_single_number(text);
        assert_eq!((number.get_value(), number.unit), (expected_value, expected_unit), "{text}");
    }
}

#[test]
fn ignores_article_and_pronoun() {
    assert_eq!(parse_english("A ferry is one of them"), []);
}

#[test]
fn classifies_role_by_context() {
    let cases = [
        ("built in 1987", NumberRole::Year),
        ("it offers 1987 seats", NumberRole::Amount),
        ("the Boeing 747", NumberRole::Label),
        ("COVID-19", NumberRole::Label),
        ("on 5 May", NumberRole::Label),
        ("am 15. Mai", NumberRole::Label),
        ("el 15 de mayo", NumberRole::Label),
        ("at 9.30 p.m.", NumberRole::Label),
        ("um 14 Uhr", NumberRole::Label),
        ("GPT-4.5", NumberRole::Label),
        ("in fiscal 2024 sales", NumberRole::Year),
        ("version 1.2.3", NumberRole::Label),
        ("twelve boats", NumberRole::SpelledAmount),
    ];
    for (text, expected_role) in cases {
        assert_eq!(parse_single_number(text).role, expected_role, "{text}");
    }
}

#[test]
fn shares_scale_and_currency_across_range() {
    let bounds: Vec<_> =
        parse_english("$10–12 million").iter().map(|number| (number.get_value(), number.unit)).collect();
    assert_eq!(bounds, [(10e6, Some(Unit::Currency("$"))), (12e6, Some(Unit::Currency("$")))]);
}

#[test]
fn parses_sign() {
    for (text, expected) in
        [("was -5%", true), ("mid-5%", false), ("Net income | (300)", true), ("Women | (48%)", false)]
    {
        assert_eq!(parse_single_number(text).is_negative, expected, "{text}");
    }
}

#[test]
fn parses_qualifier() {
    let cases = [
        ("about 40", Some(Qualifier::Approximate)),
        ("40+", Some(Qualifier::LowerBound)),
        ("no more than 40", Some(Qualifier::UpperBound)),
        ("exactly 40", None),
    ];
    for (text, expected) in cases {
        assert_eq!(parse_single_number(text).qualifier, expected, "{text}");
    }
}

#[test]
fn splits_scope_at_conjunction() {
    let text = "Basic costs $20 a month and Premium costs $40";
    let scopes: Vec<_> = parse_english(text).into_iter().map(|number| &text[number.scope]).collect();
    assert_eq!(scopes, ["Basic costs $20 a month ", "and Premium costs $40"]);
}

#[test]
fn accepts_only_valid_rounding() {
    let cases = [
        ("25.2", 25.18, true),
        ("25.1", 25.18, false),
        ("$40", 41.0, false),
        ("about $40", 41.0, true),
        ("400,000", 412_000.0, true),
        ("over 400", 480.0, true),
        ("over 400", 399.0, false),
    ];
    for (text, exact_value, expected) in cases {
        assert_eq!(parse_single_number(text).can_represent(exact_value), expected, "{text} for {exact_value}");
    }
}
