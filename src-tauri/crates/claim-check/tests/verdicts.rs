//! Tests of the verdict on one sentence against one source.

use footnote_claim_check::{SourceIndex, check_sentence};
use footnote_domain::{Claim, Verdict, Verdict::*};
use footnote_extraction::parse_plain_text;

fn check_against_source(claim_text: &str, source_text: &str) -> Claim {
    check_sentence(claim_text, &[&SourceIndex::new(1, 1, parse_plain_text(source_text).into(), &[], "")])
}

/// Checks each claim of `cases` against `source_text`, and reports all unexpected verdicts together.
fn assert_verdicts(source_text: &str, cases: &[(&str, Verdict)]) {
    assert_cases(cases.iter().map(|(claim_text, expected)| (source_text, *claim_text, *expected)));
}

/// Each of `cases` is a source, a claim and the expected verdict.
fn assert_cases<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str, Verdict)>) {
    let mut failures = Vec::new();
    for (source_text, claim_text, expected) in cases {
        let Claim { verdict, reason, .. } = check_against_source(claim_text, source_text);
        if verdict != expected {
            failures
                .push(format!("{claim_text:?} on {source_text:?}: expected {expected:?}, got {verdict:?}, {reason:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Replaces the `#` in `template` with `source_value` to build the source, and with each of `cases` to build a claim.
fn assert_template(template: &str, source_value: &str, cases: &[(&str, Verdict)]) {
    for (claim_value, expected) in cases {
        assert_verdicts(&template.replace('#', source_value), &[(&template.replace('#', claim_value), *expected)]);
    }
}

#[test]
fn matches_numbers_by_value() {
    let spellings = [
        "$25.18 billion",
        "25,180 million dollars",
        "$25.18B",
        "USD 25.18bn",
        "$25,180,000,000",
        "25 180 000 000 dollars",
    ];
    for source_spelling in spellings {
        let source = format!("Norvale had revenue of {source_spelling} in the quarter.");
        let claims = spellings.map(|claim_spelling| format!("Norvale had revenue of {claim_spelling}."));
        assert_verdicts(&source, &claims.each_ref().map(|claim| (&**claim, Found)));
    }
}

#[test]
fn accepts_only_valid_rounding() {
    assert_verdicts(
        "Norvale had revenue of $25.18 billion. It employs 200 staff. Its margin was 19.8%. A ticket costs $41.",
        &[
            ("Norvale had revenue of $25.2 billion.", Found),
            ("Norvale had revenue of about $25 billion.", Found),
            ("Norvale had revenue of more than $25 billion.", Found),
            ("Norvale had revenue of more than $26 billion.", NotFound),
            ("Norvale had revenue of $25.1 billion.", Unclear),
            ("Norvale had revenue of $25.183 billion.", NotFound),
            ("Norvale had revenue of $25.18 million.", NotFound),
            ("Norvale had revenue of €25.18 billion.", NotFound),
            ("Norvale had revenue of $30 billion.", NotFound),
            ("Norvale employs two hundred staff.", Found),
            ("Norvale employs 20 staff.", NotFound),
            ("Norvale employs twenty staff.", NotFound),
            ("Norvale employs 2,000 staff.", NotFound),
            ("Its margin was 20 per cent.", Found),
            ("Its margin was 350%.", NotFound),
            ("A ticket costs $40.", Unclear),
            ("A ticket costs about $40.", Found),
        ],
    );
}

#[test]
fn requires_number_to_describe_same_subject() {
    let cases = [
        ("The Basic plan costs $20 a month.", Found),
        ("The Premium plan costs $40 a month.", Found),
        ("The Basic plan costs $40 a month.", Unclear),
        ("The Premium plan costs $20 a month.", Unclear),
        ("Basic costs $20 and Premium costs $40.", Found),
        ("Basic costs $40 and Premium costs $20.", Unclear),
    ];
    assert_verdicts("The Basic plan costs $20 a month. The Premium plan costs $40 a month.", &cases);
    assert_verdicts("The Basic plan costs $20 a month, while the Premium plan costs $40 a month.", &cases);
    assert_verdicts("Plan | Cost a month\nBasic | $20\nPremium | $40", &cases);
    assert_verdicts("Plan | Basic | Premium\nCost a month | $20 | $40", &cases);
    assert_verdicts(
        "The yard has 20 staff and 200 boats.",
        &[("The yard has 200 staff.", Unclear), ("The yard has 200 boats.", Found)],
    );
    assert_verdicts(
        "An adult ticket costs $10 and a child ticket costs $5. The gardens cover 75 plots.",
        &[
            ("A child ticket costs $10.", Unclear),
            ("A child ticket costs $5.", Found),
            ("A child ticket costs $75.", Unclear),
        ],
    );
    assert_verdicts(
        "The trail is 12 km long.",
        &[("The trail is 12 miles long.", NotFound), ("The trail is 12 kilometres long.", Found)],
    );
}

#[test]
fn compares_sign_unit_and_bound() {
    assert_template("The operating margin was # in 2024.", "5%", &[("-5%", Unclear), ("5%", Found)]);
    assert_template("The bank charges a fee of # on transfers.", ".5%", &[("5%", NotFound), ("0.5%", Found)]);
    assert_template("Children # travel free.", "under 5", &[("under 10", Unclear), ("under 5", Found)]);
    assert_template(
        "The kiln cools to # overnight.",
        "40 °F",
        &[("40 °C", NotFound), ("40 degrees Fahrenheit", Found)],
    );
    assert_template("The gate closes after #.", "30 seconds", &[("30 minutes", NotFound)]);
    assert_template(
        "The anchor weighs #.",
        "12 pounds",
        &[("12 kg", NotFound), ("12 tonnes", NotFound), ("12 lb", Found)],
    );
    assert_template("A ticket costs #.", "500 yen", &[("500 yuan", NotFound), ("¥500", Found)]);
    assert_template("A ticket costs #.", "500 CAD", &[("500 USD", NotFound), ("$500", Found)]);
    assert_template("A ticket costs #.", "US$5", &[("5 CAD", NotFound), ("$5 USD", Found), ("$5", Found)]);
    assert_template("The museum has # paintings.", "over 480", &[("over 400", Found)]);
    assert_template("Growth in Germany was # last year.", "–0.3%", &[("-0.3%", Found), ("0.3%", Unclear)]);
    assert_template("Growth in Germany was # last year.", "minus 5%", &[("-5%", Found)]);
    assert_verdicts("Group | Count | Share\nWomen | 120 | (48%)", &[("Women had a share of 48%.", Found)]);
    assert_verdicts("The margin fell 5% in 2024.", &[("The margin was -5% in 2024.", Found)]);
    assert_verdicts(
        "Results (in millions)\nItem | 2023 | 2024\nNet income | 200 | (300)",
        &[("Net income was $300 million in 2024.", Unclear), ("Net income was -$300 million in 2024.", Found)],
    );
}

#[test]
fn ignores_url_digits_and_separates_dates_from_amounts() {
    assert_verdicts(
        "The ferry sails every hour from the north quay, says ferry.example. In Q3, 150 people were hired. On May 5, \
         200 people came. In May 15 000 tourists came.",
        &[
            ("The ferry sails every hour from the north quay (https://ferry.example/news/48213).", Found),
            ("The ferry sails every hour from the north quay (https://other.example/).", Unclear),
            ("In May, 15,000 tourists came.", Found),
            ("In Q3 150 people were hired.", Found),
            ("On May 5 200 people came.", Found),
        ],
    );
}

#[test]
fn matches_identical_sentence_with_several_numbers() {
    let sentence = "Members who row weekly gave 61% of their votes to Ek in 2004; those who row at times gave 47%, and the rest 36%.";
    assert_verdicts(sentence, &[(sentence, Found)]);
}

#[test]
fn applies_table_headers_and_scale() {
    assert_verdicts(
        "Results (in millions)\nItem | 2023 | 2024\nRevenue | 23,350 | 25,180\nNet income | 1,853 | 2,167",
        &[
            ("Revenue was $25.18 billion in 2024.", Found),
            ("Revenue was $25.18 billion in 2023.", Unclear),
            ("Net income was $25.18 billion in 2024.", Unclear),
            ("Net income was $2.2 billion in 2024.", Found),
            ("Net income was $2.4 billion in 2024.", NotFound),
        ],
    );
    assert_verdicts(
        "Covered | Basic | Premium\nFillings | Yes | Yes\nBraces | No | Yes",
        &[
            ("Premium covers braces.", Found),
            ("Basic covers braces.", Unclear),
            ("Basic does not cover braces.", Found),
        ],
    );
}

#[test]
fn rejects_different_period_or_subject() {
    assert_verdicts(
        "Norvale earned $5 million in 2023. In 2024 it moved to Tarn, where Ostby is based. Sales rose 8% in the third quarter.",
        &[
            ("Norvale earned $5 million in 2023.", Found),
            ("In 2023, Norvale made $5m.", Found),
            ("Norvale earned $5 million in 2024.", Unclear),
            ("Ostby earned $5 million in 2023.", Unclear),
            ("Quillon earned $5 million in 2023.", Unclear),
            ("In 2023 the firm Quillon earned $5 million.", Unclear),
            ("Norvale moved to Tarn in 2023.", Unclear),
            ("Sales grew 8% in Q3.", Found),
            ("Sales grew 8% in Q2.", Unclear),
            ("Sales fell 8% in the third quarter.", Unclear),
            ("Penguins huddle through polar winters.", Unclear),
        ],
    );
    assert_verdicts(
        "Revenue rose from $10 million in 2023 to $12 million in 2024.",
        &[("Revenue was $12 million in 2024.", Found), ("Revenue was $10 million in 2024.", Unclear)],
    );
}

#[test]
fn detects_negation_mismatch() {
    let negated_sources = [
        "The dental plan does not cover braces.",
        "The dental plan doesn’t cover implants or braces.",
        "Braces are not covered by the dental plan.",
        "The dental plan covers fillings but not braces.",
        "The dental plan covers all treatment except braces.",
        "The dental plan no longer covers braces.",
        "The dental plan excludes braces.",
        "The dental plan does not cover:\n- whitening\n- braces",
    ];
    for source in negated_sources {
        assert_verdicts(
            source,
            &[("The dental plan covers braces.", Unclear), ("The dental plan does not cover braces.", Found)],
        );
    }
    assert_verdicts(
        "The dental plan covers braces for children. It not only pays for fillings but also for crowns.",
        &[
            ("The dental plan covers braces.", Found),
            ("The dental plan does not cover braces.", Unclear),
            ("The dental plan covers glasses for children.", Unclear),
            ("The dental plan covers braces for adults.", Unclear),
            ("The plan pays for fillings.", Found),
        ],
    );
}

#[test]
fn requires_verbatim_quotation() {
    assert_verdicts(
        "“We were wrong about the winter. It will not happen again,” the harbour master said of the ferry’s delays.",
        &[
            ("The harbour master said, \"we were wrong about the winter.\"", Found),
            ("The harbour master said “We were wrong … it will not happen again”.", Found),
            ("The harbour master said “we were mistaken about the winter”.", NotFound),
            ("The harbour master said 'we were mistaken about the winter'.", NotFound),
            ("The harbour master said 'we were wrong about the winter'.", Found),
            ("The harbour master said “we were wrong about this winter”.", Unclear),
            ("The harbour master said “we were not wrong about the winter”.", NotFound),
            ("The harbour master was wrong about the winter “ferry chaos”.", Found),
            ("The harbour master took a “wait and see” line on the ferry’s delays.", Unclear),
            ("The harbour master said so of the ferry in “The Harbour Gazette”.", Unclear),
        ],
    );
}

#[test]
fn compares_only_numbers_across_languages() {
    assert_verdicts(
        "Der Umsatz des Unternehmens stieg im dritten Quartal auf 25,18 Mrd. Dollar. Es beschäftigt derzeit 1.250 Menschen.",
        &[
            ("The company had revenue of $25.18 billion for the period.", Unclear),
            ("The company has a workforce of 1,250 people.", Unclear),
            ("The company had revenue of $26.18 billion for the period.", NotFound),
            ("The company is growing faster than it was before.", Unclear),
            ("Der Umsatz stieg im dritten Quartal auf 25.180 Millionen Dollar.", Found),
        ],
    );
    assert_verdicts(
        "渡轮去年运送了41万2000名乘客。港口计划明年扩建。",
        &[
            ("渡轮去年运送了41.2万名乘客。", Found),
            ("渡轮去年运送了51万名乘客。", NotFound),
            ("The ferry carried 412,000 passengers last year.", Unclear),
        ],
    );
}

#[test]
fn finds_figure_despite_different_wording_or_notation() {
    let cases = [
        ("The crossing takes 45 minutes.", "The trip lasts 45 minutes."),
        ("An adult single is £18.50.", "Fare: £18.50"),
        ("Mortality was 48·0% in the trial.", "Mortality was 48.0% in the trial."),
        ("Revenue in FY24 was $5 million.", "Revenue in fiscal 2024 was $5 million."),
        ("Revenue in fiscal 2024 was $5 million.", "FY2024 revenue was $5 million."),
        (
            "All figures are in millions of dollars.\nResearch spending was 4,302.",
            "Research spending was $4.3 billion.",
        ),
        ("Item | 2024 £000\nWages | 4,302", "Wages were £4.3 million in 2024."),
        ("Group | n (%)\nWomen | 120 (48)", "Women were 48% of the group."),
        ("The walk takes 2½ hours.", "The walk takes two and a half hours."),
        ("The fair runs from 14 May to 16 May.", "The fair runs 14–16 May."),
    ];
    assert_cases(cases.map(|(source_text, claim_text)| (source_text, claim_text, Found)));
}

#[test]
fn doubts_converted_or_derived_figure_without_reporting_it_missing() {
    let cases = [
        ("The trail is 42 km long.", "The trail is 26 miles long."),
        ("The crossing takes 105 minutes.", "The crossing takes 1 hour 45 minutes."),
        ("The crossing takes 1 hour 45 minutes.", "The crossing takes 105 minutes."),
        ("The crossing takes an hour and a half.", "The crossing takes 90 minutes."),
        ("The kiln cools to 104 °F.", "The kiln cools to 40 °C."),
        ("A ticket costs €47.", "A ticket costs €47 (about $51)."),
        ("A stamp costs 85p.", "A stamp costs £0.85."),
        ("The rate rose by 25 basis points.", "The rate rose by 0.25%."),
        ("The margin rose 130 basis points to 14.2%.", "The margin rose from 12.9% to 14.2%, by 1.3%."),
        ("The hazard ratio for death was 0.72.", "The hazard of death was 28% lower."),
        ("Mortality was 12.5% against 16.8%.", "Mortality differed by 4.3 points."),
        ("Mid-single-digit growth is expected.", "Growth of around 5% is expected."),
        ("The flat has 85 m² of space.", "The flat has 915 sq ft of space."),
        ("The mast is 6 ft 2 in tall.", "The mast is 188 cm tall."),
        ("She was born in 1950 and died in 2020.", "She died aged 69."),
        ("The dose is 500 mg twice a day.", "The dose is 1,000 mg a day."),
        ("The rate is 12.3 per 100,000.", "The rate is 123 per million."),
        ("渡轮去年运送了四十一万名乘客。", "The ferry carried 410,000 passengers."),
        ("Proof the loaf, bake it and let it cool.", "Allow about 2 hours 40 minutes for the loaf."),
        ("A third of the crew are women.", "33% of the crew are women."),
        ("Of 240 staff, 84 are women.", "35% of staff are women."),
        ("Sales rose from $80 million to $92 million.", "Sales rose 15% to $92 million."),
        ("The bus costs £13 and the train costs £31.", "The train costs £18 more than the bus."),
        ("Membership costs £19 a month.", "Membership costs £228 a year."),
        ("The yard was founded in 1987.", "The yard has built boats for over 35 years."),
        ("It serves Tarn, Ostby and Vik.", "It serves 3 ports."),
        ("Children travel free.", "Children pay £0."),
        ("Boats built 120 150 175 in those years.", "Boats built were 150."),
        ("Die Fähre hat fünfzehn Kabinen für die Gäste.", "The ferry has 15 cabins."),
        ("The yard has a pier 45 wide.", "Pickers number 45."),
    ];
    assert_cases(cases.map(|(source_text, claim_text)| (source_text, claim_text, Unclear)));
}

#[test]
fn applies_percentage_of_source_to_price_but_not_to_measure() {
    assert_cases([
        ("Students get 20% off the £45 fare.", "Students pay £36.", Unclear),
        ("Energy costs 61% less, and the crossing takes 35 minutes.", "The crossing takes 21 minutes.", NotFound),
    ]);
}

#[test]
fn doubts_figure_from_another_column_or_without_percent_sign() {
    assert_verdicts(
        "Outcome | Drug | Placebo\nNausea | 14% | 9%\nHeadache | 22% | 31%",
        &[
            ("Among adult volunteers taking placebo tablets, nausea affected 14%.", Unclear),
            ("Nausea was 9% with placebo.", Found),
        ],
    );
    assert_verdicts("Group | Mean age (n)\nWomen | 54 (21)", &[("Women were 21.0% of the group.", Unclear)]);
    assert_verdicts("Group | n (%)\nWomen | 21 (48)", &[("Women were 21% of the group.", Unclear)]);
}

#[test]
fn distinguishes_long_words_with_common_prefix() {
    assert_template("Adults take 10 mg of # each morning.", "hydrocortisone", &[("hydrocodone", Unclear)]);
    assert_template("Adults take 10 mg of # each morning.", "prednisolone", &[("prednisone", Unclear)]);
    assert_template("The yard # the crane.", "automated", &[("is automating", Found)]);
}

#[test]
fn matches_random_number_only_when_unchanged() {
    let mut rng = fastrand::Rng::with_seed(4);
    let number_formats = ["#", "$#", "#%", "# million", "# km", "about #", "€#bn", "-#"];
    for _ in 0..300 {
        let (number_format, number) = (rng.choice(number_formats).unwrap(), rng.u32(13..300));
        let build_sentence = |number: u32| {
            format!("The harbour fund reached {} under its new board.", number_format.replace('#', &number.to_string()))
        };
        assert_verdicts(
            &build_sentence(number),
            &[(&build_sentence(number), Found), (&build_sentence(number * 3 + 1), NotFound)],
        );
    }
}

#[test]
fn returns_verbatim_evidence_for_random_input() {
    let fragments = [
        "1", "20", ",", ".", "$", "%", "-", " ", " ", "\n", " | ", "\"", "“", "”", "not", "Q", "m", "万", "é", "May",
        "a", "half", "hundred", "…", "[", "]", "Ab",
    ];
    let mut rng = fastrand::Rng::with_seed(9);
    let mut generate_text = |length| (0..length).map(|_| rng.choice(fragments).unwrap()).collect::<String>();
    for _ in 0..3000 {
        let (claim, source) = (generate_text(12), generate_text(40));
        assert!(
            check_against_source(&claim, &source)
                .evidence
                .iter()
                .all(|evidence| source[evidence.span.clone()] == evidence.quote)
        );
    }
}

#[test]
fn reports_reason_for_each_kind_of_discrepancy() {
    let cases = [
        ("Sales rose in Tarn.", "Sales fell in Tarn.", "The source says “rose” where this says “fell”."),
        ("Ek won the race.", "Berg won the race.", "The source says “Ek” where this says “Berg”."),
        ("It moved to Tarn in 2024.", "It moved to Tarn in 2023.", "The closest passage is about another year."),
        ("It has over 40 seats.", "It has under 40 seats.", "The source has 40, which is the opposite bound."),
        (
            "A ticket costs $41.",
            "A ticket costs $50.",
            "The cited text does not have $50. For this, the source seems to give $41.",
        ),
    ];
    for (source_text, claim_text, expected) in cases {
        assert_eq!(check_against_source(claim_text, source_text).reason.as_deref(), Some(expected));
    }
}

#[test]
fn accepts_decimal_for_fraction_as_unclear() {
    assert_template("Add # cup of sugar to the dough.", "3/4", &[("0.75", Unclear), ("0.45", NotFound)]);
}

#[test]
fn accepts_temperature_without_degree_sign() {
    let template = "Bake the loaf at # until golden.";
    assert_template(
        template,
        "180C",
        &[("180 °C", Found), ("220 °C", NotFound), ("350 °F", Unclear), ("450 °F", NotFound)],
    );
    assert_template(template, "350 F", &[("180 °C", Unclear)]);
    assert_template(template, "180 °C", &[("180C", Found)]);
}

#[test]
fn accepts_other_si_prefix_as_unclear() {
    let template = "The test measured # at the peak.";
    assert_template(
        template,
        "2580 MHz",
        &[("2.58 GHz", Unclear), ("2.68 GHz", NotFound), ("2.58 kHz", NotFound), ("2.58 GPa", NotFound)],
    );
    assert_template(template, "1.45 kW", &[("1,450 W", Unclear)]);
    assert_template(template, "5 km", &[("5 mm", NotFound)]);
    assert_template(template, "$5 million", &[("$5 billion", NotFound)]);
}

#[test]
fn accepts_bounded_duration_as_unclear_unless_source_has_another() {
    let claim_text = "The probe found salt water over 20 years ago.";
    assert_cases([
        ("More than two decades ago, the probe found salt water.", claim_text, Unclear),
        ("The probe found salt water 14 years ago.", claim_text, NotFound),
    ]);
}
