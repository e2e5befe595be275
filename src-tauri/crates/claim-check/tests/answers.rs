//! Tests of claim detection, citation scope and calculation tracing in whole answers.

use footnote_claim_check::{Calculation, CheckContext, CheckedAnswer, SourceIndex, check_answer, check_value};
use footnote_domain::{Block, Claim, Inline, OperandSource, Verdict, Verdict::*};
use footnote_extraction::parse_plain_text;
use footnote_markdown::{SourceResolver, parse_markdown, render_markdown};
use url::Url;

const SOURCE_TEXTS: [&str; 2] = [
    "The ferry carried 412,000 passengers in 2025. It sails every hour from the north quay. \
     “We have never cancelled a winter sailing,” the captain said.",
    "Boat | Crossing time | Seats\nDiesel | 35 min | 120\nElectric | 28 min | 150",
];
const QUESTION: &str = "Is it 512,000, and what is 15% of that?";

/// Resolves the source numbers of `SOURCE_TEXTS`, and no URLs.
struct StubResolver;

impl SourceResolver for StubResolver {
    fn is_source(&self, source_number: u32) -> bool {
        matches!(source_number, 1 | 2)
    }
    fn find_source_by_url(&self, _: &Url) -> Option<u32> {
        None
    }
    fn find_linked_url(&self, _: &Url) -> Option<Url> {
        None
    }
}

fn run_with_context<T>(calculations: &[Calculation], has_researched: bool, run: impl Fn(&CheckContext) -> T) -> T {
    let sources: Vec<_> = (1..)
        .zip(SOURCE_TEXTS)
        .map(|(number, text)| SourceIndex::new(number, number, parse_plain_text(text).into(), &[], ""))
        .collect();
    let context = CheckContext {
        get_source_index: &|source_number| sources.get(source_number as usize - 1),
        list_source_indexes: &|| sources.iter().collect(),
        calculations,
        questions: QUESTION,
        has_researched,
    };
    run(&context)
}

/// `calculations` has pairs of expression and value.
fn check_markdown(markdown: &str, calculations: &[(&str, &str)], has_researched: bool) -> CheckedAnswer {
    let calculations: Vec<_> =
        calculations.iter().map(|(expression, value)| Calculation::new(expression, value)).collect();
    run_with_context(&calculations, has_researched, |context| {
        check_answer(parse_markdown(markdown, &StubResolver), context)
    })
}

fn collect_claims(markdown: &str) -> Vec<Claim> {
    check_markdown(markdown, &[], true).claims
}

/// Omits the remarks.
fn collect_verdicts(markdown: &str) -> Vec<Verdict> {
    collect_claims(markdown).iter().filter(|claim| !claim.is_remark).map(|claim| claim.verdict).collect()
}

/// Checks each answer of `cases`, and reports all unexpected verdicts together.
fn assert_verdicts(cases: &[(&str, &[Verdict])]) {
    let failures = cases.iter().filter(|(markdown, expected)| collect_verdicts(markdown) != *expected);
    let messages: Vec<_> = failures
        .map(|(markdown, expected)| {
            let claims = collect_claims(markdown).into_iter();
            let actual: Vec<_> = claims.map(|claim| (claim.verdict, claim.is_remark, claim.reason)).collect();
            format!("{markdown:?}: expected {expected:?}, got {actual:?}")
        })
        .collect();
    assert!(messages.is_empty(), "{}", messages.join("\n"));
}

fn collect_operand_sources(claim: &Claim) -> Vec<&'static str> {
    let operands = claim.calculation_steps.iter().flat_map(|step| &step.inputs);
    operands
        .map(|operand| match operand.source {
            OperandSource::Source { .. } => "source",
            OperandSource::User => "user",
            OperandSource::Calculation => "calculation",
            OperandSource::Constant => "constant",
            OperandSource::Assumed => "assumed",
        })
        .collect()
}

#[test]
fn applies_citation_to_preceding_sentences_of_paragraph() {
    assert_eq!(
        collect_verdicts("The ferry carried 412,000 passengers. It sails every hour. [1] It has 9 decks."),
        [Found, Found, Uncited]
    );
    assert_eq!(collect_verdicts("**It carried 412,000 passengers. It sails** every hour [1]."), [Found, Found]);
    assert_eq!(collect_verdicts("The ferry carried 412,000 passengers.\n\nIt sails every hour [1]."), [Uncited, Found]);
    assert_eq!(collect_verdicts("In short [1]:\n- 412,000 passengers\n- 900 passengers"), [Found, NotFound]);
    assert_eq!(collect_verdicts("The ferry carried 412,000 passengers [2]."), [NotFound]);
    assert_eq!(collect_verdicts("The ferry carried 412,000 passengers [7]."), [Uncited]);
}

#[test]
fn omits_evidence_from_non_matching_second_source() {
    let claim = check_markdown("The ferry carried 412,000 passengers [1][2].", &[], true).claims.remove(0);
    assert_eq!(claim.verdict, Found);
    assert_eq!(claim.evidence.iter().map(|evidence| evidence.source_number).collect::<Vec<_>>(), [1]);
}

#[test]
fn keeps_advice_and_transitions_as_remarks() {
    let markdown = "# Ferry in 2025\n\nHere is what I found:\n\nUnfortunately, I could not confirm 512,000. Shall I look \
        at the older reports?\n\n**Next steps**\n\nBook early to avoid long summer queues. You could search for \
        \"cheap winter ferry tickets for large families\".\n\n```\n41 + 1\n```";
    let claims = collect_claims(markdown);
    assert_eq!(claims.len(), 6);
    for claim in claims {
        assert!(claim.is_remark && claim.missing_values.is_empty(), "{claim:?}");
    }
}

#[test]
fn treats_fact_after_polite_opening_as_statement() {
    assert_verdicts(&[
        ("Unfortunately, the ferry sank and the route is closed for good.", &[Uncited]),
        ("Please note that the ferry does not run in winter.", &[Uncited]),
        ("I believe that it earned $7 million.", &[Uncited]),
        ("The quay was rebuilt after World War I ended.", &[Uncited]),
    ]);
}

#[test]
fn ends_sentence_at_cited_period() {
    assert_eq!(collect_claims("It is made by Acme Inc [1]. 45 boats exist in the U.S. [2] Ports vary [1].").len(), 3);
    assert_eq!(collect_claims("It is listed on Yahoo! Finance [1]. Visit Tarn! It is near.").len(), 3);
    assert_eq!(collect_claims("Ek et al. [1] counted the boats.").len(), 1);
}

#[test]
fn checks_figures_in_headings_and_header_rows() {
    assert_verdicts(&[
        ("## 412,000 passengers\n\nIt sails every hour [1].", &[Found, Found]),
        ("## 930,000 passengers\n\nIt sails every hour [1].", &[NotFound, Found]),
        ("## 2.1 Sailings\n\nIt sails every hour [1].\n\n## 14. Top 3 boats\n\n### Step 20: sail", &[Found]),
        ("| Boat | Seats (940 in all) |\n|---|---|\n| Diesel | 120 [2] |", &[NotFound, Found]),
    ]);
}

#[test]
fn checks_cited_block_quote_as_quotation() {
    assert_verdicts(&[
        ("The captain said:\n\n> We have never cancelled a winter sailing. [1]", &[Found]),
        ("The captain said:\n\n> We have never delayed a winter sailing. [1]", &[NotFound]),
        ("> We have never delayed a winter sailing.\n>\n> — The captain [1]", &[NotFound]),
        ("> Every hour the ferry sails from the north quay [1].", &[Unclear]),
        ("> **Note:** every hour the ferry sails from the north quay [1].", &[Found]),
    ]);
}

#[test]
fn reports_no_missing_value_that_another_source_has_unless_cited_directly() {
    assert!(collect_claims("The ferry carried 412,000 passengers.")[0].missing_values.is_empty());
    assert_eq!(collect_claims("The ferry carried 930,000 passengers.")[0].missing_values, ["930,000"]);
    assert_eq!(collect_verdicts("It carried 412,000 passengers. The diesel boat has 120 seats [2]."), [Unclear, Found]);
}

#[test]
fn gives_same_claims_for_prefix_of_answer() {
    let blocks =
        ["Boats [2]", "- Diesel: 120 seats\n- Electric: 150 seats", "That makes 270 seats in all [2].", "Ask me."];
    let all_claims = collect_claims(&blocks.join("\n\n"));
    for block_count in 1..blocks.len() {
        let claims = collect_claims(&blocks[..block_count].join("\n\n"));
        assert_eq!(claims, all_claims[..claims.len()]);
    }
}

#[test]
fn checks_lone_value_under_its_label() {
    let check = |value| run_with_context(&[], true, |context| check_value("passengers", value, &[1], context));
    assert_eq!((&*check("412000").text, check("412000").verdict), ("passengers: 412000", Found));
    assert_eq!(check("930000").verdict, NotFound);
}

#[test]
fn accepts_earlier_calculation_only_if_made_on_cited_source() {
    let compute_verdict = |expression| {
        let mut calculation = Calculation::new(expression, "103000");
        calculation.mark_as_earlier_turn();
        let answer = parse_markdown("The ferry carried 103,000 passengers a quarter [1].", &StubResolver);
        run_with_context(&[calculation], true, |context| check_answer(answer.clone(), context).claims[0].verdict)
    };
    assert_eq!(compute_verdict("412000 / 4"), Calculated);
    assert_eq!(compute_verdict("515 * 200"), NotFound);
}

#[test]
fn requires_citations_only_after_research() {
    let markdown = "Paris has about 2 million inhabitants.";
    assert_eq!(collect_verdicts(markdown), [Uncited]);
    assert!(check_markdown(markdown, &[], false).claims.is_empty());
}

#[test]
fn never_reports_number_from_question_as_missing() {
    assert_eq!(collect_verdicts("The ferry carried 412,000 passengers, not 512,000 [1]."), [Found]);
    assert_eq!(collect_verdicts("The ferry carried 512,000 passengers [1]."), [Unclear]);
}

#[test]
fn makes_one_claim_of_each_table_cell() {
    let table = "| | Diesel | Electric |\n|---|---|---|\n| Crossing time [2] | 35 min | 28 min |\n\
        | Seats [2] | 150 | 120 |\n| Seats [2] | 120 | 179 |";
    assert_eq!(collect_verdicts(table), [Found, Found, Unclear, Unclear, Found, NotFound]);
    let claims = collect_claims(table);
    assert_eq!(claims[5].text, "Seats; Electric: 179");
    assert_eq!(claims[5].missing_values, ["179"]);
    assert!(claims[0].evidence[0].quote.starts_with("Diesel") && claims[1].evidence[0].quote.starts_with("Electric"));
}

#[test]
fn skips_row_numbers_and_links_source_cell_to_row() {
    let table =
        "| # | Boat | Seats | Source |\n|-|-|-|-|\n| 1 | Diesel | 120 | [2] |\n| 2 | Electric | 150<br>seated | [2] |";
    let CheckedAnswer { answer, claims } = check_markdown(table, &[], true);
    let texts: Vec<_> = claims.iter().map(|claim| &claim.text).collect();
    assert_eq!(texts, ["Boat: Diesel; Seats: 120", "Boat: Electric; Seats: 150; seated"]);
    let Block::Table { rows, .. } = &answer[0] else { panic!("expected a table, got {answer:?}") };
    assert!(matches!(rows[2][3][..], [Inline::Claim { index: 1, shows_warning: false, .. }]));
}

#[test]
fn applies_scale_of_column_header_and_accepts_total_row() {
    assert_verdicts(&[
        ("| Boat | Passengers (thousands) |\n|-|-|\n| Ferry | 412 [1] |", &[Found]),
        ("| Boat | Share |\n|-|-|\n| Diesel | 44% [2] |", &[Unclear]),
        (
            "| Boat [2] | Seats | Time |\n|-|-|-|\n| Diesel | 120 | – |\n| Electric | 150 | – |\n| Total | 270 | – |",
            &[Found, Found, Unclear],
        ),
    ]);
}

#[test]
fn traces_calculation_inputs_to_their_origins() {
    let calculations =
        [("0.15 * 412000", "61800"), ("61800 / 12", "5150"), ("412000 * 8.5", "3502000"), ("777000 * 1", "777000")];
    let cases: [(&str, Verdict, &[&str]); 4] = [
        ("15% of 412,000 is 61,800.", Calculated, &["user", "source"]),
        ("That is 5,150 a month.", Calculated, &["user", "source", "calculation", "constant"]),
        ("Fares came to about $3.5 million [1].", Unclear, &["source", "assumed"]),
        ("The ferry carried 777,000 passengers [1].", NotFound, &[]),
    ];
    for (markdown, expected_verdict, expected_sources) in cases {
        let claim = check_markdown(markdown, &calculations, true).claims.remove(0);
        assert_eq!(claim.verdict, expected_verdict, "{markdown}");
        assert_eq!(collect_operand_sources(&claim), expected_sources, "{markdown}");
    }
}

#[test]
fn traces_rounded_operand_to_calculation_in_either_order() {
    let conversion = ("150 miles to km", "241.4016 km");
    for (dependent, markdown, expected_sources) in [
        (("round(241/28,5)", "8.60714"), "That is 8.6.", &["source", "calculation", "source", "constant"][..]),
        (("242/28", "8.64285714286 (rounded)"), "That is 8.6.", &["assumed", "source"]),
        (("241.402+120", "361.402"), "That is 361.4.", &["source", "calculation", "source"]),
    ] {
        for calculations in [[conversion, dependent], [dependent, conversion]] {
            let claim = check_markdown(markdown, &calculations, true).claims.remove(0);
            assert_eq!(collect_operand_sources(&claim), expected_sources, "{calculations:?}");
        }
    }
}

#[test]
fn reports_assumed_operand_of_circular_calculations() {
    let inverse = [("412000 * 8.5", "3502000"), ("3502000 / 412000", "8.5")];
    let cycle = [("412000 * 8.5", "3502000"), ("3502000 / 2", "1751000"), ("1751000 * 2 / 412000", "8.5")];
    for calculations in [&inverse[..], &cycle] {
        let claim = check_markdown("Fares came to $3,502,000 [1].", calculations, true).claims.remove(0);
        assert!(collect_operand_sources(&claim).contains(&"assumed"), "{calculations:?}");
    }
}

#[test]
fn splits_all_capitals_name_only_at_citation() {
    assert_eq!(collect_claims("The VW ID. BUZZ sails every hour [1].").len(), 1);
    assert_eq!(collect_claims("It sails for Acme UK.[1] NASA owns it [1].").len(), 2);
    assert_eq!(collect_claims("It sails for Acme UK [1]. NASA owns it [1].").len(), 2);
}

#[test]
fn parses_calculation_literals_and_units() {
    let compute_verdict = |markdown, calculation| check_markdown(markdown, &[calculation], true).claims[0].verdict;
    let division = ("412_000 * 1e9 / 12", "3.43333333333e13 (rounded)");
    assert_eq!(compute_verdict("That is about 34.3 trillion.", division), Calculated);
    let conversion = ("12 miles to km", "19.312128 km");
    assert_eq!(compute_verdict("That is 19.3 km.", conversion), Calculated);
    assert_eq!(compute_verdict("That is 19.3 miles.", conversion), Uncited);
    assert_eq!(compute_verdict("That is 19.3 km.", ("12 * 1.609", "19.308")), Calculated);
}

#[test]
fn preserves_answer_text_when_marking_claims() {
    let fragments = [
        "It sails. ",
        "Dr. Ek ",
        "[1]",
        " [2] ",
        "**",
        "*",
        "`x. Y` ",
        "\n",
        "\n\n",
        "- ",
        "“A. B.” ",
        "41. ",
        "é? ",
        "Word ",
    ];
    let render_without_formatting =
        |blocks: &[_]| render_markdown(blocks).replace("&#32;", "").replace(['*', '_', '\\', ' ', '\n'], "");
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let markdown: String = (0..14).map(|_| rng.choice(fragments).unwrap()).collect();
        let expected = render_without_formatting(&parse_markdown(&markdown, &StubResolver));
        let actual = render_without_formatting(&check_markdown(&markdown, &[], true).answer);
        assert_eq!(actual, expected, "{markdown:?}");
    }
}
