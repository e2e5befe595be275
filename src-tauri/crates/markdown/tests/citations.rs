//! Tests of citation and link handling across `parse_markdown` and `render_markdown`.

use footnote_domain::{Block, Inline, collect_citations, visit_inlines};
use footnote_markdown::{SourceResolver, is_same_page, parse_markdown, render_markdown};
use url::Url;

const FUZZ_SEED: u64 = 5;
const FUZZ_CASE_COUNT: usize = 2000;
const FRAGMENTS_PER_CASE: usize = 12;

/// Resolves sources 1 to 3, the URL of source 2, and one linked URL.
struct StubResolver;

impl SourceResolver for StubResolver {
    fn is_source(&self, source_number: u32) -> bool {
        (1..=3).contains(&source_number)
    }

    fn find_source_by_url(&self, url: &Url) -> Option<u32> {
        is_same_page(url, &"https://two.example/report".parse().unwrap()).then_some(2)
    }

    fn find_linked_url(&self, url: &Url) -> Option<Url> {
        (url.as_str() == "https://linked.example/").then(|| url.clone())
    }
}

fn normalize_markdown(text: &str) -> String {
    render_markdown(&parse_markdown(text, &StubResolver))
}

#[test]
fn normalizes_every_citation_syntax() {
    for (input, expected) in [
        ("Deep [1].", "Deep[1]."),
        ("Deep [1][2] [2].", "Deep[1][2]."),
        ("Deep [1, 3]", "Deep[1][3]"),
        ("Deep [1-3]", "Deep[1][2][3]"),
        ("Deep[^2] 深【3】", "Deep[2] 深[3]"),
        ("Deep [1, p. 4] [2, pp. 1–3; 3]", "Deep[1][2][3]"),
        ("Deep [Source 1] [sources 2, 3]", "Deep[1][2][3]"),
        ("深［1］［２］", "深[1][2]"),
        ("**Deep [1]**", "**Deep[1]**"),
        ("The [report](http://www.two.example/report/#p) agrees.", "The report[2] agrees."),
        ("Deep [1](https://two.example/report).", "Deep[2]."),
        ("| a |\n|--:|\n| 4 [3] |", "| a |\n| --: |\n| 4[3] |"),
    ] {
        assert_eq!(normalize_markdown(input), expected);
    }
}

#[test]
fn preserves_text_that_is_not_a_citation() {
    for text in [
        "Ruled in [2019]",
        "`rows[1]`",
        "```\nx[2]\n```",
        "No such source [4]",
        "[2-9]",
        "[3-1]",
        "from $59 to $40",
        "~5 to ~8",
    ] {
        assert_eq!(collect_citations(&parse_markdown(text, &StubResolver)), [0; 0], "{text}");
        assert_eq!(normalize_markdown(text).replace('\\', ""), text);
    }
}

#[test]
fn preserves_asterisks_between_operands() {
    for text in ["12*8*3 = 288", "2*3 + 4*5", "2**3 + 4**2", "(1+2)*3*(4)", "2*3*4*5*6", "2*x*3", "2*$5*3"] {
        let expected = [Block::Paragraph { content: vec![Inline::from_text(text)] }];
        assert_eq!(parse_markdown(text, &StubResolver), expected);
    }
    for text in ["**12** or *8*", "(**12**)", "共**12**个"] {
        assert_eq!(normalize_markdown(text), text);
    }
}

#[test]
fn round_trips_line_break_in_table_cell() {
    let table = |tag: &str| format!("| a |\n| --- |\n| b{tag}**c{tag}d** |");
    for tag in ["<br>", "<br/>", "<BR />"] {
        assert_eq!(normalize_markdown(&table(tag)), table("<br>"));
    }
}

#[test]
fn keeps_link_only_if_a_page_links_to_its_url() {
    assert_eq!(normalize_markdown("[more](https://linked.example/)"), "[more](https://linked.example/)");
    let create_paragraph = |text: &str| vec![Block::Paragraph { content: vec![Inline::from_text(text)] }];
    assert_eq!(
        parse_markdown("[study](https://made.example/up)", &StubResolver),
        create_paragraph("study (https://made.example/up)")
    );
    assert_eq!(parse_markdown("![alt](https://linked.example/)", &StubResolver), create_paragraph("alt"));
    assert_eq!(parse_markdown("<script>x()</script>", &StubResolver), create_paragraph("<script>x()</script>"));
}

#[test]
fn flattens_deep_nesting_without_losing_text() {
    assert!(normalize_markdown(&format!("{} kelp", ">".repeat(5000))).contains("kelp"));
    assert!(normalize_markdown(&format!("{0}kelp{0}", "*".repeat(5000))).contains("kelp"));
}

#[test]
fn renders_no_unresolved_link_or_image_for_random_input() {
    let fragments = [
        "[1]",
        "[9]",
        "(",
        ")",
        "[",
        "]",
        ":",
        "!",
        "*",
        "`",
        "\\",
        " ",
        "\n",
        "\n\n",
        "> ",
        "- ",
        "# ",
        "<b>",
        "word",
        "https://made.example/",
        "www.made.example",
        "[x](https://made.example/)",
    ];
    let options = comrak::Options::default();
    let mut rng = fastrand::Rng::with_seed(FUZZ_SEED);
    for _ in 0..FUZZ_CASE_COUNT {
        let input: String = (0..FRAGMENTS_PER_CASE).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let blocks = parse_markdown(&input, &StubResolver);
        visit_inlines(&blocks, &mut |inline| {
            assert!(
                !matches!(inline, Inline::Link { .. } | Inline::Citation { source_number: 4.. }),
                "unexpected {inline:?} in input {input:?}"
            )
        });
        let html = comrak::markdown_to_html(&render_markdown(&blocks), &options);
        assert!(!html.contains("<a ") && !html.contains("<img"), "input {input:?} rendered as {html}");
    }
}
