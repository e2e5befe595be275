//! Tests HTML extraction on malformed and pathological markup.

use std::time::{Duration, Instant};

use footnote_domain::Document;
use footnote_extraction::{ExtractError, Input};

fn extract_html(html: &str) -> Result<Document, ExtractError> {
    let url = "https://news.example/".parse().unwrap();
    let input = Input { body: html.as_bytes(), content_type: Some("text/html; charset=utf-8"), url: &url };
    footnote_extraction::extract_document(input, &|_, _| true)
}

#[test]
fn bounds_time_and_output_for_pathological_markup() {
    let attributes: String = (0..100_000).map(|n| format!(" a{n}")).collect();
    let pages = [
        format!("{}Tide", "<div>".repeat(200_000)),
        format!("{}Tide", "<table><tr><td>a<td>".repeat(50_000)),
        "<p>".to_owned() + &"<b>1</b>".repeat(100_000),
        format!("<p{attributes}>Tide"),
        format!("<p><b style='{}'>{}", "a:b;".repeat(50_000), "<p>Tide".repeat(50_000)),
        format!("<table>{}", "<tr><td colspan=4000000000 rowspan=0>Tide<td>1".repeat(3_000)),
        format!("<style>{}</style><p>Tide", "a:b{".repeat(200_000)),
        format!("<style>p{{{}}}</style><p>Tide", "a:b{}".repeat(200_000)),
    ];
    for page in pages {
        let start_time = Instant::now();
        let result = extract_html(&page).map(|document| document.text.len());
        assert!(matches!(result, Ok(..20_000_000) | Err(ExtractError::LimitExceeded { .. })), "{result:?}");
        // The limit allows for a debug build under load. Quadratic behavior would take many minutes.
        assert!(start_time.elapsed() < Duration::from_secs(60), "{}", &page[..40]);
    }
}

#[test]
fn extracts_deeply_nested_text() {
    assert_eq!(extract_html(&format!("{}Tide", "<div>".repeat(2_000))).unwrap().text, "Tide\n");
}

#[test]
fn finds_end_of_script_at_any_chunk_offset() {
    for length in 3_000..4_100 {
        let page = format!("<script>{}</script><p>Tide", "x".repeat(length));
        assert_eq!(extract_html(&page).unwrap().text, "Tide\n");
    }
}

#[test]
fn produces_valid_spans_for_random_markup() {
    let fragments: Vec<_> = "<p>,</p>,<a href=/x>,</a>,<table>,</table>,<tr>,<td>,<td>,<th colspan=3>,<td rowspan=0>,\
        <caption>,<li>,<br>,<pre>,</pre>,<h1>,<sup>,</sup>,<b hidden>,</b>,<nav>,<main>,<div class=comment>,</div>,\
        <noscript>,é渡, ,\n,\u{a0},\u{85},|,[1],$5,Word,A line that is long enough to count as prose \
        when the page is weighed and long enough to do so in full even when it stands alone."
        .split(',')
        .collect();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..2_000 {
        let html: String = (0..rng.usize(..80)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let Ok(document) = extract_html(&html) else { continue };
        let spans = document.parts.iter().map(|part| &part.span).chain(document.links.iter().map(|link| &link.span));
        for span in spans {
            assert!(document.text.get(span.clone()).is_some_and(|text| !text.trim().is_empty()), "{html:?}");
        }
        assert!(document.parts.is_sorted_by(|part, next_part| part.span.end < next_part.span.start), "{html:?}");
    }
}
