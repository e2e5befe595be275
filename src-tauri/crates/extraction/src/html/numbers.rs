//! Restores the separators of numbers that only styling separates: the parts of a fraction, and the cents of a price.

use footnote_text::CURRENCY_SYMBOLS;

use super::flat_dom::FlatDom;

/// How many nodes from the start of an element are searched for the text that follows.
const MAX_LOOKAHEAD_NODES: usize = 8;
const MAX_PRICE_BYTES: usize = 24;
const FRACTION_SLASH: char = '⁄';

/// Returns what belongs between `preceding_text` and the element at `index`, if that starts a part of a number.
pub fn select_separator(dom: &FlatDom, index: usize, preceding_text: &str) -> Option<&'static str> {
    let node = &dom[index];
    let is_after_digit = preceding_text.ends_with(|c: char| c.is_ascii_digit());
    if node.is_block || !node.is_element() || !(is_after_digit || node.tag == "sup") {
        return None;
    }
    let following_nodes = || dom.nodes[index..].iter().take(MAX_LOOKAHEAD_NODES).take_while(|next| !next.is_block);
    let text: String = following_nodes().flat_map(|next| next.text.chars().take(MAX_LOOKAHEAD_NODES)).collect();
    let remainder = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digit_count = text.len() - remainder.len();
    if digit_count == 0 {
        return None;
    }
    let has_class_word = |words: &[&str]| {
        let mut class_words = node.class.split(|c: char| !c.is_ascii_alphabetic());
        class_words.any(|word| words.iter().any(|keyword| word.eq_ignore_ascii_case(keyword)))
    };

    let is_before_slash =
        remainder.strip_prefix(['/', FRACTION_SLASH]).is_some_and(|d| d.starts_with(char::is_numeric));
    // `10<sup>3</sup>/5` divides a power, so a slash after a superscript needs a lowered denominator.
    let has_fraction_markup = remainder.starts_with(FRACTION_SLASH)
        || has_class_word(&["frac", "sfrac", "fraction", "tion", "num", "numerator"])
        || (node.tag == "sup" && (node.stats.text_bytes > digit_count || following_nodes().any(|n| n.tag == "sub")));
    if is_before_slash && has_fraction_markup {
        let is_exponent = node.tag == "sup" && node.stats.text_bytes > digit_count;
        return (!is_exponent).then_some(if is_after_digit { " " } else { "" });
    }
    if !is_after_digit {
        return None;
    }
    if has_class_word(&["den", "denom", "denominator"]) {
        return Some("/");
    }
    if has_class_word(&["numerator"]) {
        return Some(" ");
    }

    let preceding_text =
        &preceding_text[preceding_text.floor_char_boundary(preceding_text.len().saturating_sub(MAX_PRICE_BYTES))..];
    let whole_part = preceding_text.rsplit(|c: char| !c.is_ascii_digit() && !",.".contains(c)).next()?;
    let is_currency = |c: char| CURRENCY_SYMBOLS.contains(c);
    let is_price = preceding_text[..preceding_text.len() - whole_part.len()].trim_end().ends_with(is_currency)
        || remainder.trim_start().starts_with(is_currency);
    let has_decimals = whole_part.rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() != 3);
    let is_raised_or_small = matches!(node.tag, "sup" | "small") || node.class.contains("sup");
    let is_cents = has_class_word(&["cents", "cent", "pence", "decimals"])
        || (is_price && (is_raised_or_small || has_class_word(&["fraction", "decimal", "frac", "minor"])));
    let separator = if whole_part.contains('.') { "," } else { "." };
    (is_cents && digit_count == 2 && !has_decimals).then_some(separator)
}
