//! Table-driven examples of the calculator's results and errors.

use std::time::{Duration, Instant};

use footnote_calculator::{CalculatorError, evaluate_expression, is_arithmetic};

/// Each row of `table` is `expression => expected`. Every row for which `is_expected` is false is reported.
fn assert_rows(table: &str, is_expected: fn(&Result<String, CalculatorError>, &str) -> bool) {
    let mut failures = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (expression, expected) = row.split_once("=> ").unwrap();
        let result = evaluate_expression(expression);
        if !is_expected(&result, expected) {
            failures.push(format!("{row}, but got {result:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn assert_results(table: &str) {
    assert_rows(table, |result, expected| result.as_deref() == Ok(expected));
}

/// In `table`, `expected` is a substring of the error message.
fn assert_errors(table: &str) {
    assert_rows(table, |result, expected| result.as_ref().is_err_and(|error| error.to_string().contains(expected)));
}

#[test]
fn computes_exact_arithmetic() {
    assert_results(
        "847 * 293 => 248171
        0.1 + 0.2 => 0.3
        0.15 * 25180000000 => 3777000000
        2^64 => 18446744073709551616
        2**64 / 10 => 1844674407370955161.6
        1/3 * 3 => 1
        -2^2 => -4
        (-2)^3 => -8
        2^3^2 => 512
        2^-2 => 0.25
        0^0 => 1
        (-1)^(10^30 + 1) => -1
        -7 // 2 => -4
        17 % 5 => 2
        17%5 => 2
        -7 % 3 => 2
        7 % -3 => -2
        5.5 mod 0.4 => 0.3
        7^1000 % 13 => 9
        25! => 15511210043330985984000000
        floor(10^30 + 0.5) => 1000000000000000000000000000000
        ceil(-2.5) => -2
        round(2.5) => 3
        round(-2.675, 2) => -2.68
        round(1250, -2) => 1300
        max(3, 9) - min(2,5) => 7
        sum([1, 2.5, abs(-3)]) => 6.5
        pow(2,100) => 1267650600228229401496703205376
        sqrt(144) + 5**3 => 137
        cbrt(-27) + root(32, 5) + 8^(2/3) => 3",
    );
}

#[test]
fn parses_informal_notation() {
    assert_results(
        "6 × 7 ÷ 2 − 1 => 20
        3 x 4 plus 10 divided by 5 = => 14
        math.sqrt(1e6) + 1_000 + .5 => 2000.5
        √16 + 3² + 10⁻¹ => 13.1
        15% of 412,000 => 61800
        30 / 15% of 200 => 1
        2/3 of 90 => 60
        200 * (1 + 15%) => 230
        200 * 15% - 5 => 25
        100%-15% => 0.85
        25.18 billion => 25180000000
        3 billion / 1.5 million => 2000
        sqrt(1,000,000) => 1000
        $1,200.50 + $3 => 1203.5",
    );
}

#[test]
fn marks_rounded_results_and_removes_rounding_noise() {
    assert_results(
        "2/3 => 0.666666666667 (rounded)
        sqrt(2) => 1.41421356237 (rounded)
        log(10) => 2.30258509299 (rounded)
        log(e) => 1
        log10(1000) => 3
        log2(2^500) => 500
        log(8, 4) => 1.5
        sin(pi) => 0
        cos(0) + acos(1) + asin(0) + atan(0) => 1
        sin(30°) + cos(60 degrees) + tan(pi/4) => 2
        degrees(asin(sin(radians(90)))) => 90
        sqrt(2)^2 - 2 => 0
        floor(sqrt(2)^2) => 2
        round(pi, 20) => 3.14159265358979323846
        sin(1e-30) => 1e-30 (rounded)
        sin(1e22) => -0.852200849767 (rounded)
        exp(-100) => 3.72007597602e-44 (rounded)
        exp(1e-15) - 1 => 1e-15 (rounded)
        sqrt(1e20 + 1) - 1e10 => 0.00000000005 (rounded)
        1 - exp(-1000) => 1 (rounded)
        (1 + 1e-9)^1e9 => 2.7182818271 (rounded)
        1000 * (1 + 5%/365)^(365 * 30) => 4481.22868852 (rounded)
        1e15 / 3 => 3.33333333333e14 (rounded)
        1000! => 4.02387260077e2567 (rounded)
        1e300 => 1e300
        6.626e-34 => 6.626e-34",
    );
}

#[test]
fn converts_units() {
    assert_results(
        "5 miles to km => 8.04672 km
        5 m => 5 m
        100 km / 2 hours => 50 km/hour
        60 mph * 30 min => 30 miles
        100 km/h in m/s => 27.7777777778 m/s (rounded)
        70 °F in °C => 21.1111111111 °C (rounded)
        -40 degrees Celsius to F => -40 °F
        300 K to °C => 26.85 °C
        12 in in cm => 30.48 cm
        2.54 cm in in => 1 inch
        5 ft + 6 in => 5.5 feet
        (1/2) mile to yards => 880 yards
        1.5 * 10^8 km / 2 => 75000000 km
        1 acre to square feet => 43560 feet^2
        1 ha / 100 m² => 100
        sqrt(16 m2) => 4 m
        1 GB / 100 Mbps => 80 s
        1 GiB to bytes => 1073741824 bytes
        2 kilowatt hours to MJ => 7.2 MJ
        60 kWh / 10 kW => 6 hours
        10 kg * 9.8 m/s^2 to N => 98 N
        1 nautical mile to metres => 1852 m
        1 gallon to litres => 3.785411784 L (US measure)
        1 year in days => 365.242198781 days (using the average year)
        2 years in months => 24 months
        $15 per hour * 2 days => 720
        asin(0.5) in degrees => 30 degrees
        round(10 km to miles, 1) => 6.2 miles
        max(1 mile, 2 km) => 2 km",
    );
}

#[test]
fn rejects_ambiguous_expressions() {
    assert_errors(
        "1,5 => with a point
        0,500 => with a point
        1.234,56 => with a point
        1.000.000 => one point
        max(1,500) => one number or two
        sum([1, 2,000]) => one number or two
        sqrt(1,5) => one argument
        25.18B => Write 25180000000
        5M => Write 5000000
        5m => Write 5000000
        $5 m => Write 5000000
        3k => Write 3000
        200 + 15% => 200 * (1 + 15%)
        200 - (15%) => 200 * (1 - 15%)
        15% 200 => percent or remainder
        17%-5 => percent or remainder
        2 3 => operator is missing
        1/2pi => operator is missing
        5 ft 3 in => operator is missing
        3 of 4 => percentage or a fraction
        1/2 mile => (1/2) mile
        60 mph * 1/2 hour => (1/2) mile
        1/2 million => (1/2) million
        5-10 million => both numbers
        5!! => not understood
        2024-01-15 => dates need the date tool
        100 USD to EUR => no exchange rates
        $5 + €5 => no exchange rates
        $5 in euros => no exchange rates
        30 °C - 20 °C in °F => temperatures
        30° + 1 => angle
        5 tons to kg => tonnes
        5 Mb to bytes => bits or bytes
        5 miles to km * 2 => must come last",
    );
}

#[test]
fn rejects_undefined_and_invalid_expressions() {
    assert_errors(
        "100 / 0 => Division by zero
        5 % 0 => Division by zero
        0^-1 => Division by zero
        1 / sin(pi) => Division by zero
        tan(90°) => no value
        sqrt(-1) => not a real number
        (-8)^(1/3) => cbrt
        log(0) => above zero
        asin(2) => from -1 to 1
        2.5! => whole number
        5 kg to km => Cannot convert kg to km
        1 rad/s to Hz => Cannot convert
        5 kg + 3 => a plain number
        exp(1e-200) - 1 => rounding error
        floor(1 - exp(-1000)) => rounding error
        sin(1e1000) => rounding error
        __import__('os') => code is not run
        2d6 => not understood
        0x10 => not understood
        a = 5 => not understood
        (1 + 2 => brackets
        => number is missing",
    );
}

#[test]
fn rejects_out_of_range_values_without_computing_them() {
    let start_time = Instant::now();
    assert_errors(
        "9^9^9^9 => too large
        0.5^1e100 => too small
        1e99999999 => too large
        exp(1e9) => too large
        1e4000 * 1e4000 => too large
        1000000! => from 0 to 1750
        (2 m)^1000 => powers up to 9",
    );
    assert!(start_time.elapsed() < Duration::from_secs(1));
}

#[test]
fn enforces_depth_and_length_limits_on_small_stack() {
    let assert_limits = || {
        let nest_calls = |depth| format!("{}1{}", "abs(".repeat(depth), ")".repeat(depth));
        assert_eq!(evaluate_expression(&nest_calls(40)).unwrap(), "1");
        for expression in [nest_calls(41), "(".repeat(1000), "-".repeat(1000), "1^".repeat(500)] {
            assert_eq!(evaluate_expression(&expression), Err(CalculatorError::NestingTooDeep { max_depth: 40 }));
        }
        assert_eq!(evaluate_expression(&["1"; 500].join("+")).unwrap(), "500");
        assert_eq!(
            evaluate_expression(&["1"; 501].join("+")),
            Err(CalculatorError::ExpressionTooLong { max_chars: 1000 })
        );
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(assert_limits).unwrap().join().unwrap();
}

#[test]
fn distinguishes_calculations_from_search_terms() {
    let calculations =
        "847 * 293|15% of 412,000|5 miles in km|sqrt(2)|2+2?|100/4|9 / 11|10 - 3|2024 - 1969|10-3=|5!|1 / 0";
    for text in calculations.split('|') {
        assert!(is_arithmetic(text), "{text}");
    }
    let search_terms = "|42|-5|15%|5 miles|60 km/h|25 billion|$15/hour|pi|e|2024-01-15|2024-11-15|9/11|1/15/2024|2024/25|24/7|\
        1939-1945|1939 – 1945|555-1234|(800) 555-1234|5-10 miles|10%-15%|2 in 1|3 of 4|1 to 10|C++|catch 22|Formula 1";
    for text in search_terms.split('|') {
        assert!(!is_arithmetic(text), "{text}");
    }
}
