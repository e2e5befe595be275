//! Tells formulas from other text between the same delimiters: prices (`US$5 or A$ 7`) and escapes (`\[sic\]`).

use std::sync::LazyLock;

use comrak::{Node, nodes::NodeValue};
use footnote_domain::{Inline, normalize_whitespace};
use regex::Regex;

/// A command, or a script that is not at the start of a word.
static LATEX_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\[a-zA-Z]|[_^]\{|(?:^|[^\[\s])\^[^\s\]]|(?:^|\w)_\w\b").unwrap());
/// Text that `LATEX_SYNTAX` does not match is no formula if it has one of these.
static PROSE_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        // An operand is missing at one end, as between the signs of "5$/kg to 7$/kg" or "$5-$x".
        r"^[/,.;:*$]|[-–+/,;:*=$]$",
        // Two words with no operator between them.
        r"\p{L}{2}\s+\w|\w\s+\p{L}{2}",
        // A script that has no spaces between words.
        r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]",
        // The prefix of the next currency, as in "$5/US$".
        r"^\d.*[-–/][A-Z]{1,3}$",
        // One word.
        r"^\p{L}{5,}$",
    ];
    Regex::new(&patterns.join("|")).unwrap()
});

/// The start of an HTML tag or of an autolink.
static TAG_START: LazyLock<Regex> = LazyLock::new(|| Regex::new("<([a-zA-Z/!?])").unwrap());

/// Inserts spaces, which LaTeX ignores, so that a Markdown viewer without math finds no image, link or HTML tag in
/// `latex`. Idempotent.
pub fn neutralize_markup(latex: &str) -> String {
    TAG_START.replace_all(latex, "< $1").replace("](", "] (")
}

pub fn is_math_node(node: Node) -> bool {
    matches!(node.data().value, NodeValue::Math(_) | NodeValue::MathBlock(_))
}

/// Returns `None` unless `node` is a math node whose content is a formula.
pub fn parse_formula(node: Node) -> Option<Inline> {
    match &node.data().value {
        NodeValue::MathBlock(block) if block.closed && !block.literal.trim().is_empty() => {
            Some(create_formula(&block.literal, true))
        }
        NodeValue::Math(math) => {
            let latex = math.literal.trim();
            let is_formula = if LATEX_SYNTAX.is_match(latex) || (math.display_math && latex.contains('=')) {
                true
            } else if math.display_math && math.latex {
                // "\[2019\]" has escaped brackets.
                latex.contains(['<', '>', '+']) && !PROSE_SYNTAX.is_match(latex)
            } else {
                // "$$ to $$$" is a price range.
                let is_padded_word =
                    latex.len() < math.literal.len() && !math.latex && latex.chars().all(char::is_alphabetic);
                !(latex.is_empty() || is_padded_word || follows_word(node) || PROSE_SYNTAX.is_match(latex))
                    && is_balanced(latex)
            };
            is_formula.then(|| create_formula(latex, math.display_math))
        }
        _ => None,
    }
}

/// Escapes each bare `%` and `$` in `latex`. Models mean a percent sign by `%`, where LaTeX would drop the rest of the
/// line as a comment.
pub fn create_formula(latex: &str, is_display: bool) -> Inline {
    let mut escaped_latex = String::new();
    let mut is_escaped = false;
    for character in normalize_whitespace(latex).chars() {
        if matches!(character, '%' | '$') && !is_escaped {
            escaped_latex.push('\\');
        }
        is_escaped = character == '\\' && !is_escaped;
        escaped_latex.push(character);
    }
    Inline::Math { latex: escaped_latex, is_display }
}

/// Returns the text that a math node stands for if it is no formula, with its delimiters.
pub fn format_as_text(node: Node) -> String {
    let (literal, has_backslashes, is_display, is_closed) = match &node.data().value {
        NodeValue::Math(math) => (math.literal.replace('\n', " "), math.latex, math.display_math, true),
        NodeValue::MathBlock(block) => (block.literal.replace('\n', " "), block.latex, true, block.closed),
        _ => return String::new(),
    };
    let (opener, closer) = match (has_backslashes, is_display) {
        (true, true) => ("[", "]"),
        (true, false) => ("(", ")"),
        (false, true) => ("$$", "$$"),
        (false, false) => ("$", "$"),
    };
    format!("{opener}{literal}{}", if is_closed { closer } else { "" })
}

/// Whether the opening delimiter of `node` ends a word or a number, as in "US$" and "5$".
fn follows_word(node: Node) -> bool {
    node.previous_sibling().is_some_and(|sibling| {
        matches!(&sibling.data().value, NodeValue::Text(text) if text.ends_with(|last: char| last.is_ascii_alphanumeric()))
    })
}

/// Either kind of bracket closes the other, as in the interval `[0, 1)`.
fn is_balanced(latex: &str) -> bool {
    let final_depth = latex.chars().try_fold(0_usize, |depth, character| match character {
        '(' | '[' => Some(depth + 1),
        ')' | ']' => depth.checked_sub(1),
        _ => Some(depth),
    });
    final_depth == Some(0)
}
