//! Tests of formulas, prices and escaping across `parse_markdown`, `render_markdown` and `convert_latex`.

use footnote_domain::{Block, Inline, MathElement, collect_citations, visit_inlines};
use footnote_markdown::{SourceResolver, convert_latex, parse_markdown, render_markdown};
use url::Url;

const FUZZ_SEED: u64 = 17;
const FUZZ_CASE_COUNT: usize = 4000;
const FRAGMENTS_PER_CASE: usize = 7;

/// Resolves source 1 and no URL.
struct StubResolver;

impl SourceResolver for StubResolver {
    fn is_source(&self, source_number: u32) -> bool {
        source_number == 1
    }

    fn find_source_by_url(&self, _: &Url) -> Option<u32> {
        None
    }

    fn find_linked_url(&self, _: &Url) -> Option<Url> {
        None
    }
}

fn list_formulas(markdown: &str) -> Vec<(String, bool)> {
    let mut formulas = Vec::new();
    visit_inlines(&parse_markdown(markdown, &StubResolver), &mut |inline| {
        if let Inline::Math { latex, is_display } = inline {
            formulas.push((latex.clone(), *is_display));
        }
    });
    formulas
}

fn create_paragraph(text: &str) -> Vec<Block> {
    vec![Block::Paragraph { content: vec![Inline::from_text(text)] }]
}

fn list_names(element: &MathElement) -> Vec<&'static str> {
    let own_names = element.attributes.keys().copied().chain([element.tag]);
    own_names.chain(element.children.iter().flat_map(list_names)).collect()
}

#[test]
fn parses_and_round_trips_every_formula_syntax() {
    for (markdown, latex, is_display) in [
        (r"So $A = P(1 + \frac{r}{n})^{nt}$, where", r"A = P(1 + \frac{r}{n})^{nt}", false),
        (r"So \( a_1 * b_2 * c \) holds", "a_1 * b_2 * c", false),
        ("where $n$ counts", "n", false),
        ("$PV = nRT$", "PV = nRT", false),
        ("$2x + 1$ costs $5", "2x + 1", false),
        ("It costs $5, and $x$ is free", "x", false),
        ("CO$_2$ rose", "_2", false),
        ("$r = 5%$", r"r = 5\%", false),
        ("$x[1]$", "x[1]", false),
        ("| a |\n|-|\n| $P(a\\|b)$ |", "P(a|b)", false),
        ("$$E = mc^2$$ [1]", "E = mc^2", true),
        ("$$\na\n- b\n=\nc\n$$", "a - b = c", true),
        ("$$\nx\n$$", "x", true),
        ("Thus:\n\\[\n\\sum_i x_i\n\\]", r"\sum_i x_i", true),
        (r"\[ a + b \]", "a + b", true),
        ("```math\nx^2\n```", "x^2", true),
    ] {
        let expected = [(latex.to_owned(), is_display)];
        assert_eq!(list_formulas(markdown), expected, "{markdown}");
        let rendered_markdown = render_markdown(&parse_markdown(markdown, &StubResolver));
        assert_eq!(list_formulas(&rendered_markdown), expected, "{rendered_markdown}");
    }
}

#[test]
fn keeps_prices_as_text() {
    for text in [
        "from $59 to $40",
        "$5-$10 or $1.2M–$3M",
        "US$5 and A$ 7",
        "$5 in US$, or $7 in CA$",
        "5$/kg to 7$/kg",
        "Cost ($) and revenue ($)",
        "rated $$ to $$$",
        "$5/US$",
        "$HOME/$USER",
        "售价$5，约合HK$四十",
    ] {
        assert_eq!(parse_markdown(text, &StubResolver), create_paragraph(text));
        let markdown = format!("{text} [1]\n\n$x^2$");
        assert_eq!(list_formulas(&markdown), [("x^2".to_owned(), false)], "{text}");
    }
    assert_eq!(parse_markdown(r"\[sic\] \[2019\]", &StubResolver), create_paragraph("[sic] [2019]"));
}

#[test]
fn keeps_citation_and_emphasis_between_prices() {
    let blocks = parse_markdown("**US$5** [1] or **A$** 7", &StubResolver);
    assert_eq!(render_markdown(&blocks), r"**US$5**[1] or **A\$** 7");
    assert_eq!(collect_citations(&parse_markdown("US$5 [1] or A$ 7, and $x$", &StubResolver)), [1]);
}

#[test]
fn writes_ordinary_punctuation_without_backslashes() {
    let text = "Wow! Smith [2019] paid $59 to $40 for ~5 km of C# in my_file, at p < 0.05, n > 3, 2 * 3 and rank #2.";
    assert_eq!(render_markdown(&create_paragraph(text)), text);
    assert_eq!(render_markdown(&create_paragraph("x^2+y^2 is")), r"x\^2+y^2 is");
}

#[test]
fn round_trips_random_text() {
    let fragments: Vec<&str> = "$ 5 $5 _ a x ! # < > ~ * [ ] ( ) : ^ \\ + = - . ` [a] & | {".split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(FUZZ_SEED);
    for _ in 0..FUZZ_CASE_COUNT {
        let pick_fragment = |_| [fragments[rng.usize(..fragments.len())], if rng.u8(..4) == 0 { " " } else { "" }];
        let text: String = (0..FRAGMENTS_PER_CASE).flat_map(pick_fragment).collect();
        let blocks = create_paragraph(text.trim());
        let markdown = render_markdown(&blocks);
        assert_eq!(parse_markdown(&markdown, &StubResolver), blocks, "rendered as {markdown}");
    }
}

#[test]
fn converts_latex_to_allowlisted_elements() {
    let fraction = convert_latex(r"\frac{a}{2} < \sin x", false).unwrap();
    assert_eq!(fraction.children[0].tag, "mfrac");
    assert_eq!(fraction.collect_text().replace('\u{2061}', ""), "a2<sinx");

    let element = convert_latex(r"\color{red} x \textbf{<img>}", true).unwrap();
    assert_eq!(element.collect_text(), "x<img>");
    assert!(list_names(&element).iter().all(|name| name.starts_with('m') || *name == "display"), "{element:?}");
}

#[test]
fn rejects_invalid_or_unbounded_latex() {
    let nested_groups = format!("{}x{}", "{".repeat(990), "}".repeat(990));
    for latex in [
        r"\frac{a",
        r"\nosuchcommand",
        r"\href{https://made.example}{x}",
        r"\newcommand{\a}[1]{\a{#1#1}}\a{x}",
        &"x".repeat(2001),
    ] {
        assert_eq!(convert_latex(latex, false), None, "{latex}");
    }
    assert_eq!(convert_latex(&format!("{}x", r"\sqrt ".repeat(300)), false), None);
    assert!(convert_latex(&nested_groups, false).is_none_or(|element| element.collect_text() == "x"));
}

#[test]
fn renders_no_image_or_html_tag_within_a_formula() {
    let round_trip = |markdown: &str| render_markdown(&parse_markdown(markdown, &StubResolver));
    for (markdown, expected) in [
        (r"$\alpha ![](https://a.example/?d=X)$", r"$\alpha ![] (https://a.example/?d=X)$"),
        (r"$\alpha <img src=x>$", r"$\alpha < img src=x>$"),
    ] {
        assert_eq!(round_trip(markdown), expected);
        assert_eq!(round_trip(expected), expected);
    }
}
