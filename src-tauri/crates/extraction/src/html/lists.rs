//! Computes the numbers that a browser renders before list items. They are often the only place where a rank or a
//! clause number is stated.

use super::flat_dom::FlatDom;

/// Returns the node index and number of each item of the `<ol>` element `list`, or nothing unless it is decimal.
/// Removed items are counted too.
pub fn compute_item_numbers(dom: &FlatDom, list: usize) -> Vec<(usize, i64)> {
    if dom[list].get_attribute("type").is_some_and(|list_type| list_type != "1") {
        return Vec::new();
    }
    let parse_attribute =
        |index: usize, name| dom[index].get_attribute(name)?.trim().parse::<i32>().ok().map(i64::from);
    let items: Vec<usize> = dom.iter_children_including_removed(list).filter(|&index| dom[index].tag == "li").collect();
    let is_reversed = dom[list].get_attribute("reversed").is_some();
    let (default_start, step) = if is_reversed { (items.len() as i64, -1) } else { (1, 1) };
    let mut next_number = parse_attribute(list, "start").unwrap_or(default_start);
    let mut item_numbers = Vec::with_capacity(items.len());
    for item in items {
        let number = parse_attribute(item, "value").unwrap_or(next_number);
        item_numbers.push((item, number));
        next_number = number + step;
    }
    item_numbers
}

/// The prefix for an item that starts with `item_text`. It is empty if that text starts with `number` already, which
/// is common on pages that disable the browser's numbering.
pub fn format_item_prefix(number: i64, item_text: &str) -> String {
    let text = item_text.trim_start_matches(|c: char| c.is_whitespace() || "#([".contains(c));
    let has_literal_number = text
        .strip_prefix(&number.to_string())
        .is_some_and(|suffix| matches!(suffix.split_whitespace().next(), None | Some("." | ")" | "]")));
    if has_literal_number { String::new() } else { format!("{number}. ") }
}
