//! Property tests of the calculator on random input.

use fastrand::Rng;
use footnote_calculator::{CalculatorError, evaluate_expression, is_arithmetic};

/// Numerator and positive denominator. Eight leaves of at most 999/10 cannot overflow.
type Fraction = (i128, i128);

/// Returns a random expression and its value, which is `None` after a division by zero.
fn generate_expression(rng: &mut Rng, depth: u32) -> (String, Option<Fraction>) {
    if depth == 0 {
        let tenths = rng.i128(-999..=999) / rng.i128(1..50);
        return (format!("{}", tenths as f64 / 10.0), Some((tenths, 10)));
    }
    let (left, left_value) = generate_expression(rng, depth - 1);
    let right_depth = rng.u32(0..depth);
    let (right, right_value) = generate_expression(rng, right_depth);
    let operator = rng.choice(["+", "-", "*", "/", "//", "%"]).unwrap();
    let value = left_value.zip(right_value).and_then(|((a, b), (c, d))| {
        let divide_and_floor = || (a * d * c.signum()).checked_div_euclid(b * c.abs());
        match operator {
            "+" => Some((a * d + c * b, b * d)),
            "-" => Some((a * d - c * b, b * d)),
            "*" => Some((a * c, b * d)),
            "/" => (c != 0).then(|| (a * d * c.signum(), b * c.abs())),
            "//" => Some((divide_and_floor()?, 1)),
            _ => Some((a * d - divide_and_floor()? * c * b, b * d)),
        }
    });
    (format!("({left} {operator} {right})"), value)
}

#[test]
fn matches_integer_fraction_arithmetic() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let (text, value) = generate_expression(&mut rng, 3);
        let Some((numerator, denominator)) = value else {
            assert_eq!(evaluate_expression(&text), Err(CalculatorError::DivisionByZero), "{text}");
            continue;
        };
        assert_eq!(evaluate_expression(&format!("{text} * {denominator}")), Ok(numerator.to_string()), "{text}");
        let actual: f64 = evaluate_expression(&text).unwrap().trim_end_matches(" (rounded)").parse().unwrap();
        assert!((actual - numerator as f64 / denominator as f64).abs() <= actual.abs() * 1e-11, "{text}");
    }
}

#[test]
fn handles_random_input_without_panicking() {
    let fragments: Vec<_> =
        "0|1|2|7|.|,|000|_|e|1e400|1e-400| | |+|-|*|/|//|^|%|!|(|)|[|]|²|⁻|√|°|$|€|π|é|💥|'|sqrt(|log(|\
        tan(|acos(|max(|round(|root(| of | in | to | per | km| °F| mph| million| square "
            .split('|')
            .collect();
    let mut rng = Rng::with_seed(2);
    for _ in 0..10_000 {
        let text: String = (0..rng.usize(1..9)).map(|_| *rng.choice(&fragments).unwrap()).collect();
        is_arithmetic(&text);
        if let Err(error) = evaluate_expression(&text) {
            let message = error.to_string();
            assert!(message.ends_with('.'), "{text}: {message}");
        }
    }
}
