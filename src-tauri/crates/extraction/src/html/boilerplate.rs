//! Removes the boilerplate around the content of a page: menus, banners, buttons and comments.
//!
//! Tags and class names are unreliable, so an element is removed only if its share of the page's prose is small enough.

use footnote_text::contains_price;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    class_hints::{ClassHints, Hint, can_name_subject},
    consent,
    flat_dom::{FlatDom, Node, ROOT},
    tags,
};

/// With less prose than this outside the comments, the comments are the content.
const MIN_CONTENT_BYTES: usize = 300;
const MAX_DETAIL_BYTES: usize = 400;
const BANNER_TEXT_BYTES: std::ops::Range<usize> = 60..1500;
const MAX_BANNER_NODES: usize = 100;
const MIN_SECTION_BYTES: usize = 40;
/// The limit on the nodes of a section that are searched for controls.
const MAX_SEARCHED_SECTION_NODES: usize = 300;

pub fn remove_boilerplate(dom: &mut FlatDom, is_thread: bool) {
    let hints = compute_hints(dom);
    // Dialogs are removed first, because they can have more prose than a short page and would skew every percentage.
    dom.remove_nodes(&find_outermost_nodes(dom, |index| is_dialog(&dom[index]) && !is_section_of_text(dom, index)));
    dom.remove_nodes(&find_consent_banners(dom));

    let page_prose_bytes = dom[ROOT].stats.prose_bytes;
    let comments =
        find_outermost_nodes(dom, |index| hints[index] == Hint::Comments && dom[index].stats.landmark_count == 0);
    let comment_prose_bytes = sum_prose_bytes(dom, &comments);
    let are_comments_the_content = (is_thread && comment_prose_bytes * 100 > page_prose_bytes * 60)
        || page_prose_bytes - comment_prose_bytes < MIN_CONTENT_BYTES;
    if !are_comments_the_content {
        dom.remove_nodes_keeping_cells(&comments);
    }
    for hint in [Hint::Boilerplate, Hint::Layout, Hint::Detail] {
        dom.remove_nodes_keeping_cells(&find_minor_elements(dom, &hints, hint));
    }
}

/// Finds the elements with `hint` that have too little of the page's prose to be its content.
fn find_minor_elements(dom: &FlatDom, hints: &[Hint], hint: Hint) -> Vec<usize> {
    let page_prose_bytes = dom[ROOT].stats.prose_bytes;
    // Elements with the same tag and class, such as the cards of a listing, are measured together.
    let mut prose_bytes_by_class = FxHashMap::<_, usize>::default();
    for node in dom.iter_subtree(ROOT).filter(|&index| hints[index] == hint).map(|index| &dom[index]) {
        *prose_bytes_by_class.entry((node.tag, node.class)).or_default() += node.stats.prose_bytes;
    }
    let is_minor = |node: &Node| {
        let percent = prose_bytes_by_class[&(node.tag, node.class)] * 100 / page_prose_bytes.max(1);
        match hint {
            _ if node.stats.landmark_count > 0 => hint == Hint::Boilerplate && percent < 10,
            Hint::Boilerplate => percent < 75,
            Hint::Layout => percent < 55,
            _ => percent < 50 && node.stats.prose_bytes < MAX_DETAIL_BYTES,
        }
    };
    // A listing consists of links, so its footer can have most of its prose.
    let is_small_nav_or_footer = |node: &Node| {
        let is_small = node.stats.prose_bytes < 100 || node.stats.text_bytes * 2 < dom[ROOT].stats.text_bytes;
        matches!(node.tag, "nav" | "footer") && node.stats.landmark_count == 0 && is_small
    };
    let mut elements = find_outermost_nodes(dom, |index| {
        hints[index] == hint && (is_small_nav_or_footer(&dom[index]) || is_minor(&dom[index]))
    });
    // If the class names would remove nearly all of the prose, only semantic tags are trusted.
    if sum_prose_bytes(dom, &elements) * 100 > page_prose_bytes * 75 {
        elements.retain(|&index| matches!(dom[index].tag, "nav" | "footer" | "aside" | "header"));
    }
    elements
}

fn sum_prose_bytes(dom: &FlatDom, elements: &[usize]) -> usize {
    elements.iter().map(|&index| dom[index].stats.prose_bytes).sum()
}

/// Finds the nodes that satisfy `predicate` and have no ancestor that does.
fn find_outermost_nodes(dom: &FlatDom, predicate: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut matches: Vec<usize> = Vec::new();
    for index in dom.iter_subtree(ROOT) {
        if matches.last().is_none_or(|&last_match| !dom.contains_node(last_match, index)) && predicate(index) {
            matches.push(index);
        }
    }
    matches
}

fn is_dialog(node: &Node) -> bool {
    let is_consent_banner = node.tag == "div"
        && node.class != "section"
        && (is_consent_banner_name(node.id) || (is_consent_banner_name(node.class) && node.stats.prose_bytes < 1500));
    node.stats.landmark_count == 0
        && (is_consent_banner || node.tag == "dialog" || matches!(node.role, "dialog" | "alertdialog"))
}

/// Finds the small blocks around a button that ask for consent, whatever their names.
fn find_consent_banners(dom: &FlatDom) -> Vec<usize> {
    let is_banner = |&index: &usize| {
        let Node { stats, end, tag, .. } = dom[index];
        let collect_text = || dom.iter_subtree(index).map(|node| dom[node].text).collect::<String>().to_lowercase();
        matches!(tag, "div" | "section" | "aside" | "form")
            && BANNER_TEXT_BYTES.contains(&stats.text_bytes)
            && stats.landmark_count == 0
            && stats.prose_bytes < dom[ROOT].stats.prose_bytes
            && end - index <= MAX_BANNER_NODES
            && consent::is_consent_request(&collect_text())
    };
    let buttons = dom
        .iter_subtree(ROOT)
        .filter(|&index| consent::is_button(&dom[index]) && consent::is_accept_control(dom, index));
    let has_text = |&index: &usize| dom[index].stats.text_bytes >= BANNER_TEXT_BYTES.start;
    let containers = buttons.filter_map(|button| dom.iter_self_and_ancestors(button).take(4).find(has_text));
    containers.dedup().filter(is_banner).collect()
}

/// Whether the element at `index` is a passage of a text: prose or a table without controls and with few links, among
/// other passages. Its class and id then name its subject, as in `market-share` or `recommendations`.
fn is_section_of_text(dom: &FlatDom, index: usize) -> bool {
    let node = &dom[index];
    let stats = node.stats;
    if !node.is_block
        || stats.text_bytes < MIN_SECTION_BYTES
        || stats.link_bytes * 10 > stats.text_bytes
        || !node.role.is_empty()
        || node.tag == "dialog"
        || !(can_name_subject(node.class) && can_name_subject(node.id))
    {
        return false;
    }
    let descendants = || dom.iter_subtree(index).take(MAX_SEARCHED_SECTION_NODES).map(|index| &dom[index]);
    let is_control =
        |node: &Node| consent::is_button(node) || matches!(node.tag, "form" | "input" | "article" | "time");
    let is_titled = descendants().find(|node| node.is_text_block()).is_some_and(|block| tags::is_heading(block.tag));
    let has_figure = || descendants().any(|node| node.text.contains(|c: char| c.is_ascii_digit()));
    let is_in_text = || {
        let mut ancestors = dom.iter_self_and_ancestors(node.parent).take(2).map(|ancestor| &dom[ancestor]);
        let mut siblings = dom.iter_children(node.parent).take(MAX_SEARCHED_SECTION_NODES).map(|index| &dom[index]);
        ancestors.any(|ancestor| ancestor.tag == "article" || ancestor.is_main() || ancestor.is_article_body)
            || siblings.any(|sibling| matches!(sibling.tag, "p" | "h1") && sibling.stats.prose_bytes > 0)
    };
    (is_titled || (stats.link_count == 0 && has_figure())) && !descendants().any(is_control) && is_in_text()
}

fn is_consent_banner_name(name: &str) -> bool {
    (name.contains("consent") && !name.contains("informed"))
        || (name.contains("cookie")
            && ["banner", "notice", "bar", "law", "popup"].iter().any(|word| name.contains(word)))
}

/// Returns the hint of each node, by index.
fn compute_hints(dom: &FlatDom) -> Vec<Hint> {
    let mut hints = vec![Hint::None; dom.nodes.len()];
    let mut class_hints = ClassHints::default();
    let mut code_end = 0;
    let mut article_end = 0;
    // For each node, the unlinked inline text of the nearest enclosing block.
    let mut line_bytes = vec![0; dom.nodes.len()];
    for index in dom.iter_subtree(ROOT) {
        let node = &dom[index];
        let parent = &dom[node.parent];
        line_bytes[index] =
            if node.is_block { node.inline_stats.count_unlinked_bytes() } else { line_bytes[node.parent] };
        match node.tag {
            // Syntax highlighting uses classes such as "comment" and "tag".
            "pre" | "code" => code_end = code_end.max(node.end),
            "article" | "main" | "section" => article_end = article_end.max(node.end),
            _ => {}
        }
        if !node.is_element() || node.stats.text_bytes == 0 || index < code_end || is_never_boilerplate(node) {
            continue;
        }
        let is_in_article = index < article_end;
        let is_in_sentence = !node.is_block && line_bytes[index] > node.stats.text_bytes + 40;
        let is_content = || node.is_in_cell_or_code || node.tag == "blockquote" || node.class.contains("faq");
        let is_section_header = || node.stats.link_count <= 1 && node.class.to_ascii_lowercase().contains("header");
        let has_price = || contains_price(&dom.collect_short_text(index));
        let id = if has_id_from_heading(node, parent) { "" } else { node.id };
        let name_hint = match class_hints.get_hint(node.class).max(class_hints.get_hint(id)) {
            hint if hint != Hint::None && is_section_of_text(dom, index) => Hint::None,
            hint => hint,
        };
        hints[index] = match classify_tag_and_role(node, parent, is_in_article).max(name_hint) {
            Hint::Detail | Hint::Layout if is_in_sentence => Hint::None,
            Hint::Detail if is_content() || has_price() => Hint::None,
            Hint::Layout if is_in_article && ((node.tag != "aside" && has_price()) || is_section_header()) => {
                Hint::None
            }
            hint => hint,
        };
    }
    hints
}

fn is_never_boilerplate(node: &Node) -> bool {
    let is_table_part = matches!(node.tag, "tr" | "td" | "th" | "thead" | "caption") && node.stats.link_count < 3;
    is_table_part || matches!(node.tag, "html" | "body") || node.is_main() || node.is_article_body
}

/// Documentation generators derive the id of a section from its heading, so the id does not indicate a role.
fn has_id_from_heading(node: &Node, parent: &Node) -> bool {
    let is_section = node.class == "section" || (node.tag == "section" && node.class.is_empty());
    is_section || node.tag == "dt" || tags::is_heading(node.tag) || tags::is_heading(parent.tag)
}

fn classify_tag_and_role(node: &Node, parent: &Node, is_in_article: bool) -> Hint {
    // Such a button contains the title of a section, for example a question of an FAQ.
    let is_accordion_title = || {
        tags::is_heading(parent.tag) || (node.get_attribute("aria-expanded").is_some() && node.stats.text_bytes > 20)
    };
    match (node.tag, node.role) {
        ("footer", _) if parent.tag == "blockquote" => Hint::None,
        ("nav" | "footer", _) | (_, "navigation" | "contentinfo" | "search" | "menu" | "menubar") => Hint::Boilerplate,
        ("aside", "note" | "doc-footnote") => Hint::None,
        ("aside", _) | (_, "banner" | "complementary") => Hint::Layout,
        ("header", _) if !is_in_article => Hint::Layout,
        ("button", _) if is_accordion_title() => Hint::None,
        ("button" | "label", _) => Hint::Layout,
        _ => Hint::None,
    }
}
