//! Writes out the operators that MathML expresses only through layout, such as fraction bars and exponents.

use super::flat_dom::FlatDom;

/// The text to write before and after the content of a node.
pub struct Affixes {
    pub prefix: String,
    pub suffix: &'static str,
}

/// Both affixes are empty for a node that is not part of a formula. `preceding_text` is the current line.
pub fn build_affixes(dom: &FlatDom, index: usize, preceding_text: &str) -> Affixes {
    let node = &dom[index];
    // The operator before each child element of the parent.
    let operators: &[&str] = match dom[node.parent].tag {
        "mfrac" => &["", "/"],
        "msup" => &["", "^"],
        "msub" => &["", "_"],
        "msubsup" => &["", "_", "^"],
        "mroot" => &["", "^(1/"],
        _ => &[],
    };
    let iter_child_elements = |parent| dom.iter_children(parent).filter(|&child| dom[child].is_element());
    let mut operands = operators.iter().zip(iter_child_elements(node.parent));
    let operator = operands.find(|(_, operand)| *operand == index).map(|(operator, _)| *operator);
    let is_compound = || node.stats.text_bytes > 1 && iter_child_elements(index).next().is_some();
    let opening_delimiter = match node.tag {
        "msqrt" => "√(",
        _ if operator.is_some() && is_compound() => "(",
        // A mixed number, such as 2 1/2.
        "mfrac" if preceding_text.ends_with(|c: char| c.is_ascii_digit()) => " ",
        _ => "",
    };
    let prefix = [operator.unwrap_or_default(), opening_delimiter].concat();
    let suffix = &"))"[..prefix.matches('(').count()];
    Affixes { prefix, suffix }
}
