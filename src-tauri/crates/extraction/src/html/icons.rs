//! Replaces the icons that carry a value, such as the ticks and crosses of a comparison table, with words.

use super::{
    flat_dom::{FlatDom, Node, ROOT},
    hidden::is_for_screen_readers,
};

const YES: &str = "Yes";
const NO: &str = "No";
/// Distinguishes a cell with an unidentified icon from an empty one.
const UNKNOWN_ICON: &str = "(icon)";
/// A longer label is a description, and could carry instructions that the visitor does not see.
const MAX_LABEL_BYTES: usize = 40;
/// Only this many nodes of a cell or a list item are searched for an icon.
const MAX_SEARCHED_NODES: usize = 16;

/// The words in the class names, file names and ligatures of icons.
const YES_WORDS: [&str; 8] = ["check", "checkmark", "tick", "yes", "done", "true", "ok", "included"];
const NO_WORDS: [&str; 11] =
    ["times", "cross", "xmark", "x", "no", "not", "close", "cancel", "remove", "false", "excluded"];
/// The names of icon sets and of their variants. A name with any other word, such as `calendar-check` or
/// `translate-x`, is not that of a tick or a cross.
const NEUTRAL_WORDS: &str = "icon icons ico svg img is fa bi bx mdi ion ri ti lucide feather glyphicon dashicons octicon \
    mark sign circle square outline solid fill filled line bold thick small sm lg o alt green red gray grey";

/// Call this after hidden nodes are removed. Their text can still label an icon.
pub fn label_icons(dom: &mut FlatDom) {
    let mut labels = Vec::new();
    for index in dom.iter_subtree(ROOT) {
        match dom[index].tag {
            "td" | "th" => labels.extend(label_cell(dom, index)),
            "ul" => labels.extend(label_list_items(dom, index)),
            _ => {}
        }
    }
    for (index, label) in labels {
        dom.nodes[index].replacement_text = Some(label);
    }
}

fn label_cell<'a>(dom: &FlatDom<'a>, cell: usize) -> Option<(usize, &'a str)> {
    let symbol = find_symbol(dom, cell);
    if dom[cell].stats.text_bytes > symbol.map_or(0, |(icon, _)| dom[icon].stats.text_bytes) {
        return symbol;
    }
    let nodes = || (cell..dom[cell].end).take(MAX_SEARCHED_NODES).map(|index| &dom[index]);
    let find_screen_reader_text = || {
        let mut texts = nodes().filter(|node| is_for_screen_readers(&dom[node.parent])).map(|node| node.text.trim());
        texts.find(|text| is_label(text))
    };
    let visible_nodes = || dom.iter_subtree(cell).take(MAX_SEARCHED_NODES).map(|index| &dom[index]);
    if visible_nodes().any(|node| node.tag == "button") {
        return None;
    }
    let label = find_screen_reader_text()
        .or(symbol.map(|(_, word)| word))
        .or_else(|| visible_nodes().filter(|node| !node.is_in_link).find_map(get_label))
        .or_else(|| visible_nodes().any(|node| node.tag == "svg" && !node.is_in_link).then_some(UNKNOWN_ICON))?;
    Some((cell, label))
}

/// Ticks alone are bullets. They state a value only in a list that also has crosses.
fn label_list_items(dom: &FlatDom, list: usize) -> Vec<(usize, &'static str)> {
    let symbols: Vec<_> = dom.iter_children(list).filter_map(|item| find_symbol(dom, item)).collect();
    let has_word = |expected| symbols.iter().any(|(_, word)| *word == expected);
    if has_word(YES) && has_word(NO) { symbols } else { Vec::new() }
}

/// Returns the first tick or cross in `root` that is not a control, and its word.
fn find_symbol(dom: &FlatDom, root: usize) -> Option<(usize, &'static str)> {
    let mut nodes = dom.iter_subtree(root).take(MAX_SEARCHED_NODES).take_while(|&index| dom[index].tag != "button");
    nodes.find_map(|index| Some((index, classify_icon(dom, index)?)))
}

fn classify_icon(dom: &FlatDom, index: usize) -> Option<&'static str> {
    let node = &dom[index];
    if node.is_in_link {
        return None;
    }
    let is_empty = node.stats.text_bytes == 0;
    let source = match node.tag {
        "input" if node.get_attribute("type") == Some("checkbox") && node.get_attribute("disabled").is_some() => {
            return Some(if node.get_attribute("checked").is_some() { YES } else { NO });
        }
        "img" => node.get_attribute("src").filter(|url| !url.starts_with("data:")).unwrap_or_default(),
        "svg" => node.svg_name,
        // An icon font whose ligatures turn a name into a picture.
        "i" | "span" if node.class.contains("material-") => dom.nodes[index..node.end].get(1).map_or("", |n| n.text),
        "i" | "span" | "td" if is_empty => "",
        _ => return None,
    };
    let file_name = source.rsplit('/').next().unwrap_or_default().split(['?', '.']).next().unwrap_or_default();
    // The description of a picture, such as "Red Cross van", takes precedence over its file name.
    if node.tag == "img" && get_label(node).is_some_and(|label| classify_name(label).is_none()) {
        return None;
    }
    let names = get_label(node).into_iter().chain(node.get_attribute("data-icon")).chain([file_name]);
    names.chain(node.class.split_ascii_whitespace()).find_map(classify_name)
}

fn classify_name(name: &str) -> Option<&'static str> {
    let mut value = None;
    for word in name.split([' ', '-', '_', '#', '\n']).filter(|word| !word.is_empty()) {
        let is_word = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if NO_WORDS.into_iter().any(is_word) {
            value = Some(NO);
        } else if YES_WORDS.into_iter().any(is_word) {
            value = value.or(Some(YES));
        } else if !NEUTRAL_WORDS.split(' ').any(is_word) {
            return None;
        }
    }
    value
}

fn get_label<'a>(node: &Node<'a>) -> Option<&'a str> {
    let attributes = ["alt", "aria-label", "title"].into_iter().filter_map(|name| node.get_attribute(name));
    attributes.chain([node.svg_name]).map(str::trim).find(|text| is_label(text))
}

/// File names and fragment identifiers are not labels.
fn is_label(text: &str) -> bool {
    (1..=MAX_LABEL_BYTES).contains(&text.len())
        && !text.contains('#')
        && !(text.contains('.') && text.contains(char::is_alphabetic) && !text.contains(' '))
}
