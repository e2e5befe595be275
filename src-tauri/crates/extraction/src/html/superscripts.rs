//! Detects footnote markers and permalinks, which are omitted, and separates other superscripts and subscripts from a
//! preceding number.

use super::{flat_dom::FlatDom, style_sheet::StyleSheet};

const MAX_STYLED_SUPERSCRIPT_BYTES: usize = 8;

/// Gives the tag `sup` to each short `<span>` that a style raises, as word processors and e-books write exponents.
pub fn mark_styled_superscripts(dom: &mut FlatDom, style_sheet: &StyleSheet) {
    for node in &mut dom.nodes {
        if node.tag == "span"
            && (1..=MAX_STYLED_SUPERSCRIPT_BYTES).contains(&node.stats.text_bytes)
            && style_sheet.is_superscript(node)
        {
            node.tag = "sup";
        }
    }
}

/// Whether the node at `index` is a footnote marker such as `[3]` or a permalink such as `¶`.
pub fn is_reference_marker(dom: &FlatDom, index: usize) -> bool {
    let node = &dom[index];
    if !matches!(node.tag, "sup" | "a") || node.stats.text_bytes > 30 {
        return false;
    }
    let has_fragment = node.get_attribute("href").is_some_and(|href| href.contains('#'));
    if node.tag == "a" && !has_fragment {
        return false;
    }
    let text = dom.collect_short_text(index);
    let text = text.trim();
    let is_bracketed = text.starts_with('[') && text.ends_with(']');
    if node.tag == "sup" {
        let is_short_link = node.stats.link_bytes > 0 && node.stats.text_bytes <= 12;
        let is_part_of_longer_link = node.is_in_link && dom[node.parent].stats.text_bytes != node.stats.text_bytes;
        return is_bracketed || (is_short_link && !is_part_of_longer_link);
    }
    (is_bracketed && text.len() <= 5) || matches!(text, "¶" | "#" | "§" | "🔗") || node.role == "doc-noteref"
}

/// The separator between `preceding_text` and the `script_text` of an element whose `tag` is `sup` or `sub`.
pub fn select_separator(preceding_text: &str, tag: &str, script_text: &str) -> &'static str {
    let is_after_digit = preceding_text.ends_with(|c: char| c.is_ascii_digit());
    let is_number = script_text.trim_start_matches(['-', '−', '–', '+']).starts_with(|c: char| c.is_ascii_digit());
    match tag {
        "sub" if is_after_digit && is_number => "_",
        "sub" => "",
        _ if is_number && !preceding_text.is_empty() => "^",
        _ if is_after_digit && matches!(script_text, "n" | "x" | "k") => "^",
        _ => "",
    }
}
