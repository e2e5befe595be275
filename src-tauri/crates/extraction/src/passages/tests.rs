//! Tests of passage ranking and selection.

use footnote_domain::{Document, PartKind, Span};
use itertools::Itertools;

use super::*;
use crate::parse_plain_text;

const FACT: &str = "The lighthouse was automated in 1987.";

/// Returns a document with `fact` in the middle of 400 unrelated paragraphs.
fn build_padded_document(fact: &str) -> Document {
    let padding: String =
        (0..200).map(|index| format!("Choir rehearsal number {index} went on until late.\n\n")).collect();
    parse_plain_text(&format!("{padding}{fact}\n\n{padding}"))
}

fn build_table_document() -> Document {
    let mut document = build_padded_document("");
    document.push_part(PartKind::TableCaption, "In fathoms");
    document.push_part(PartKind::TableHeader, "Port | Depth");
    for index in 0..500 {
        document.push_part(PartKind::TableRow, &format!("Quay {index} | 3"));
    }
    document.push_part(PartKind::TableRow, "Ytterhavn | 14");
    document
}

fn select_spans(document: &Document, query: &str, budget_chars: usize, excluded_spans: &[Span]) -> Vec<Span> {
    Ranking::new(&[RankingInput { document, excluded_spans }], query.into())
        .select_passages(PassageBudget::from_exact_chars(budget_chars))
        .remove(0)
}

fn join_spans(document: &Document, spans: &[Span]) -> String {
    spans.iter().map(|span| &document.text[span.clone()]).join("…")
}

fn select_text(document: &Document, query: &str, budget_chars: usize) -> String {
    join_spans(document, &select_spans(document, query, budget_chars, &[]))
}

fn select_quotes(document: &Document, query: &str) -> Vec<Quote> {
    Ranking::new(&[RankingInput { document, excluded_spans: &[] }], query.into()).select_quotes(3)
}

#[test]
fn selects_answer_in_any_script() {
    for (fact, query) in [
        (FACT, "When did they automate lighthouses?"),
        ("Le phare a été automatisé en 1987.", "PHARE automatise"),
        ("这座灯塔于1987年实现自动化。", "灯塔什么时候自动化"),
        ("Маяк автоматизировали в 1987 году.", "когда автоматизирован маяк"),
    ] {
        assert!(select_text(&build_padded_document(fact), query, 200).contains(fact), "{query}");
    }
}

#[test]
fn skips_excluded_spans() {
    let document = build_padded_document(FACT);
    let first_spans = select_spans(&document, "lighthouse", 200, &[]);
    assert!(join_spans(&document, &first_spans).contains(FACT));
    let second_text = join_spans(&document, &select_spans(&document, "lighthouse", 200, &first_spans));
    assert!(!second_text.contains("1987") && second_text.contains("Choir"));
}

#[test]
fn selects_document_start_for_unspecific_query() {
    let document = build_padded_document(FACT);
    let text = select_text(&document, "Give me a gist", 300);
    assert!(text.len() > 200 && document.text.starts_with(&text), "{text}");
}

#[test]
fn includes_caption_and_header_with_table_row() {
    assert_eq!(select_text(&build_table_document(), "Ytterhavn", 42), "In fathoms\nPort | Depth…Ytterhavn | 14");
}

#[test]
fn splits_whole_document_into_parts_that_repeat_table_headers() {
    let document = build_table_document();
    let parts = split_into_parts(&document, 3000);
    assert!(is_whole_document(&document, &merge_spans(&document.text, parts.concat())));
    assert!(join_spans(&document, parts.last().unwrap()).starts_with("In fathoms\nPort | Depth…Quay"));
}

#[test]
fn divides_shared_budget_among_documents() {
    let strong_match =
        parse_plain_text(&"The yearly premium of the Gold plan is set out here, premium by premium.\n\n".repeat(200));
    let weak_match = build_padded_document("Silver costs 40 a year as premium.");
    let non_match = build_padded_document("Bronze has no fee.");
    let inputs =
        [&strong_match, &weak_match, &non_match].map(|document| RankingInput { document, excluded_spans: &[] });
    let budget = PassageBudget { shared_chars: 1500, ..PassageBudget::from_exact_chars(3000) };
    let spans_by_document = Ranking::new(&inputs, "yearly premium of the plan".into()).select_passages(budget);
    assert!(join_spans(&weak_match, &spans_by_document[1]).contains("Silver costs 40"));
    assert!(spans_by_document.iter().all(|spans| spans.iter().map(Span::len).sum::<usize>() >= 450));
}

#[test]
fn quotes_answer_instead_of_question_and_highlights_query_words() {
    let document = build_padded_document(&format!("When was the lighthouse automated?\n\n{FACT}"));
    let quotes = select_quotes(&document, "When was the lighthouse automated?");
    assert_eq!(join_spans(&document, &quotes[0].spans), FACT);
    assert_eq!(join_spans(&document, &quotes[0].highlights), "lighthouse…automated");
}

#[test]
fn returns_no_quotes_from_unrelated_document() {
    assert!(select_quotes(&build_padded_document(""), "When was the lighthouse automated?").is_empty());
}

#[test]
fn detects_duplicate_with_different_headline_and_punctuation() {
    let story =
        "The “Tern” ran aground at dawn – nobody was hurt.\n\nTugs freed her on the evening tide, said the port.";
    let duplicate = parse_plain_text(&format!("Ship stuck\n\n{}", story.replace(['“', '”'], "\"")));
    let duplicates = find_duplicates(&[&build_padded_document(""), &parse_plain_text(story), &duplicate]);
    let original_indexes: Vec<_> = duplicates.into_iter().map(|duplicate| duplicate.map(|(index, _)| index)).collect();
    assert_eq!(original_indexes, [None, None, Some(1)]);
}

#[test]
fn reports_shown_page_count_and_unreadable_pages() {
    let mut document = Document { unreadable_pages: vec![2], ..Document::default() };
    for text in ["Tides are high in March.", "", FACT, "Gulls nest on the roof."] {
        document.start_page();
        document.push_part(PartKind::Paragraph, text);
    }
    let spans = merge_spans(&document.text, document.parts[..2].iter().map(|part| part.span.clone()).collect());
    assert_eq!(
        compute_extent(&document, &spans).to_string(),
        "passages from 2 of 4 pages; page 2 has no text and was not read"
    );
    assert_eq!(split_spans_by_page(&document, &spans)[1], (Some(3), document.parts[1].span.clone()));
}

#[test]
fn stays_within_budget_on_random_input() {
    let fragments = ["tide", "Dr.", "é", "渡轮。", "end.", "\n", "\r\n", " ", " ", " | ", "A"];
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let text: String = (0..rng.usize(..900)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let budget_chars = rng.usize(..1500);
        let selected_text = select_text(&parse_plain_text(&text), "tide 渡轮", budget_chars);
        assert!(selected_text.replace('…', "").chars().count() <= budget_chars);
    }
}
